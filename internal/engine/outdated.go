package engine

import (
	"context"
	"maps"
	"slices"

	"pawl/internal/check"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/tool"
)

// An Outdated is a skill, a library agent or a called workflow that has changed since a version pinned it.
type Outdated struct {
	Kind    check.Shared `json:"kind"`
	Name    string       `json:"name"`
	Pinned  string       `json:"pinned"`
	Latest  string       `json:"latest"`
	Via     string       `json:"via,omitempty"` // the called workflow that holds it
	Message string       `json:"message"`
}

// CalledWorkflow is the kind of an Outdated that is not in the library.
const CalledWorkflow check.Shared = "workflow"

// Renewed lists what two programs both pin, at different revisions.
func Renewed(was, now *machine.Program) (list []Outdated) {
	compare := func(kind check.Shared, pinned, latest map[string]machine.Pin) {
		for _, name := range slices.Sorted(maps.Keys(pinned)) {
			if pin, kept := latest[name]; kept && pin.Revision != pinned[name].Revision {
				message := "The " + string(kind) + " " + name + " has changed."
				list = append(list, Outdated{Kind: kind, Name: name, Pinned: pinned[name].Revision, Latest: pin.Revision, Message: message})
			}
		}
	}
	compare(check.Skill, was.Pins.Skills, now.Pins.Skills)
	compare(check.Agent, was.Pins.Agents, now.Pins.Agents)
	compare(CalledWorkflow, calledPins(was), calledPins(now))
	return list
}

func calledPins(program *machine.Program) map[string]machine.Pin {
	pins := map[string]machine.Pin{}
	for name, called := range program.Called {
		pins[calledName(name)] = machine.Pin{Revision: called.Revision()}
	}
	return pins
}

func calledName(toolName string) string {
	_, name := tool.Split(toolName)
	return name
}

// A Survey holds programs against the library and the published workflows, and reads each of those once.
type Survey struct {
	library *pinner
	asked   map[[2]string]bool
	live    map[string]*machine.Program
}

// Survey returns one for a single request.
func (e *Engine) Survey(ctx context.Context) *Survey {
	return &Survey{e.pinner(ctx), map[[2]string]bool{}, map[string]*machine.Program{}}
}

// Outdated lists what a program holds at an old revision, itself or in the workflows that it calls.
func (s *Survey) Outdated(program *machine.Program) []Outdated {
	s.read(check.Skill, program.Pins.Skills)
	s.read(check.Agent, program.Pins.Agents)
	latest := &machine.Program{Pins: s.library.pins, Called: map[string]*machine.Program{}}
	var within []Outdated
	for _, name := range slices.Sorted(maps.Keys(program.Called)) {
		live := s.published(calledName(name))
		// Workflows that call each other always hold an earlier version, however often they are published.
		if live != nil && (live.Workflow.Name == program.Workflow.Name || calls(live, program.Workflow.Name)) {
			continue
		}
		if live != nil {
			latest.Called[name] = live
		}
		for _, o := range s.Outdated(program.Called[name]) {
			o.Via = calledName(name)
			if o.Message = "The " + string(o.Kind) + " " + o.Name + ", which " + o.Via + " uses, has changed."; !slices.Contains(within, o) {
				within = append(within, o)
			}
		}
	}
	return append(Renewed(program, latest), within...)
}

// read pins the latest revisions. What has been removed has none.
func (s *Survey) read(kind check.Shared, pins map[string]machine.Pin) {
	for name := range pins {
		if key := [2]string{string(kind), name}; !s.asked[key] {
			s.asked[key] = true
			_, _ = s.library.Find(kind, name)
		}
	}
}

// published returns what a caller would pin now, or nil if no active workflow has the name.
func (s *Survey) published(name string) *machine.Program {
	if _, known := s.live[name]; !known {
		e, ctx := s.library.engine, s.library.ctx
		s.live[name] = nil
		if w, err := e.Store.Workflows.Get(ctx, name, false); err == nil && w.Active && w.Published.Name == name {
			s.live[name], _ = e.Runner.Program(ctx, w.Published.Program)
		}
	}
	return s.live[name]
}

// Callees names the workflows that a program calls directly.
func Callees(program *machine.Program) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(program.Called)) {
		names = append(names, calledName(name))
	}
	return names
}

// Callers lists the other published workflows that hold a copy of one, directly or not.
func (e *Engine) Callers(ctx context.Context, w *store.Workflow) ([]string, error) {
	callers, err := e.publishedWhere(ctx, func(p *machine.Program) bool { return calls(p, w.ID) || calls(p, w.Published.Name) })
	return slices.DeleteFunc(callers, func(name string) bool { return name == w.Published.Name }), err
}

func calls(p *machine.Program, workflow string) bool {
	for name, called := range p.Called {
		if calledName(name) == workflow || calls(called, workflow) {
			return true
		}
	}
	return false
}
