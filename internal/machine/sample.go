package machine

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"time"

	"pawl/internal/journal"
	"pawl/internal/value"
)

// Samples are the values that went through a run.
type Samples struct {
	Start  *journal.RunStarted
	At     time.Time
	Fields map[string]value.Cell // that it started with
	Inputs map[string]value.Cell // of each flow's first call, by tool
	Passes map[string]*Sample    // each step's first, by its nested id in the file
}

// A Sample is what came of one pass.
type Sample struct {
	Tool      string // of an action
	Arguments map[string]any
	Result    *value.Cell // what an action or a wait read as result, if it got that far
	Mocked    bool

	Fills  map[string]value.Cell // the fields that it changed, as they were afterwards
	Answer string
	Next   string
	Error  *journal.Error
	At     time.Time
}

// Sampled reads a run's events, or the first of them.
func Sampled(id string, program *Program, events iter.Seq[journal.Event]) (*Samples, error) {
	m, mocked := Empty(id, program, Limits{}), map[*pass]bool{}
	s := &Samples{Inputs: map[string]value.Cell{}, Passes: map[string]*Sample{}}
	places := map[string][]int{} // of Passes
	for e := range events {
		if err := m.Apply(e); err != nil {
			return nil, err
		}
		switch e.Body.(type) {
		case *journal.RunStarted:
			s.Start, s.At, s.Fields = m.start, e.At, m.root.fields.since(0)
		case *journal.Mocked:
			if c, ok := m.frame(e.Of).(*call); ok && c.pass.step.Action != nil {
				mocked[c.pass] = true
			} else if p, ok := m.frame(e.Of).(*pass); ok {
				mocked[p] = true
			}
		case *journal.BranchStarted:
			if c, ok := m.frame(e.Of).(*call); ok && c.runsFlow() && s.Inputs[c.name].Value == nil {
				s.Inputs[c.name] = c.branch.fields.held
			}
		case *journal.StepEnded:
			p := m.frame(e.Of).(*pass)
			id, place := p.writtenID(), p.place()
			// Items end in any order, and the values of one have to be shown together.
			if id != "" && (s.Passes[id] == nil || p.err == nil && (s.Passes[id].Error != nil || slices.Compare(place, places[id]) < 0)) {
				s.Passes[id], places[id] = p.sample(mocked[p]), place
			}
		}
	}
	return s, nil
}

// since returns the fields that this layer has written after an event.
func (f *fields) since(seq int) map[string]value.Cell {
	changed := map[string]value.Cell{}
	for name := range f.cells {
		if _, held := f.lookup(name); f.cells[name].seq > seq {
			changed[name] = held
		}
	}
	return changed
}

// runsFlow reports whether the call is one of the run's own flows.
func (c *call) runsFlow() bool {
	program, flow := c.pass.chain.program.flow(c.name)
	return flow != nil && program == c.m.program
}

// writtenID is the step's nested id in the run's own file. It is empty within a plan or a called workflow.
func (p *pass) writtenID() string {
	outer := ""
	switch owner := p.chain.parent.(type) {
	case nil:
		return p.step.ID
	case *pass:
		outer = owner.writtenID()
	case *call:
		if owner.runsFlow() {
			outer = owner.name
		}
	}
	if outer == "" {
		return ""
	}
	return outer + "/" + p.step.ID
}

// place is the position of each task or item around the pass, the outermost first.
func (p *pass) place() []int {
	if owner, ok := p.chain.parent.(*pass); ok {
		return append(owner.place(), p.chain.index)
	}
	return nil
}

func (p *pass) sample(mocked bool) *Sample {
	s := &Sample{Mocked: mocked, Fills: p.chain.fields.since(p.id), Answer: p.answer, Next: p.next, Error: p.err, At: p.finished}
	switch work := p.work.(type) {
	case *action:
		if s.Tool = p.step.Action.Tool; work.call != nil {
			s.Arguments, s.Result = work.call.current(), work.whole()
		}
	case *listener:
		if work.got != nil {
			s.Result = &value.Cell{Value: work.got.Payload, Mark: value.External}
		}
	}
	return s
}

// whole returns the result of the action's call or of all its pages, or nil.
func (a *action) whole() *value.Cell {
	if a.call.status != journal.Succeeded {
		return nil
	} else if a.pages == nil {
		return &value.Cell{Value: a.call.result, Mark: a.call.mark}
	}
	all := listing{}
	for i, c := range a.pages {
		items, mark, err := a.step.Action.Pages.ItemsOf(a.pageEnv(i))
		if err != nil {
			return &value.Cell{Value: c.result, Mark: c.mark} // the page that items does not fit
		}
		all.items, all.mark = append(all.items, items...), all.mark|mark|c.mark
	}
	return new(all.result(len(a.pages)))
}

func (l *listing) result(pages int) value.Cell {
	return value.Cell{Value: map[string]any{"items": append([]any{}, l.items...), "pages": json.Number(strconv.Itoa(pages))}, Mark: l.mark}
}
