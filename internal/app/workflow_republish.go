package app

import (
	"context"
	"slices"

	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/value"
)

// OutdatedInput selects outdated workflows.
type OutdatedInput struct {
	// Workflows are by default all. Those that they call are always included.
	Workflows []string `json:"workflows,omitempty"`
}

// RepublishInput selects workflows to publish again.
type RepublishInput struct {
	OutdatedInput
	Guard
}

// A Republication lists outdated workflows, each after those that it calls.
type Republication struct {
	Workflows []*Republished `json:"workflows"`
	Hash      string         `json:"etag"`
}

// ETag identifies the list, with the revisions that it would take up.
func (r *Republication) ETag() string { return r.Hash }

// A Republished is one workflow of a Republication.
type Republished struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Version  int               `json:"version"` // the one that is published
	Outdated []engine.Outdated `json:"outdated"`
	Error    string            `json:"error,omitempty"` // why it was left as it is

	stored  *store.Workflow
	program *machine.Program
}

// Outdated lists what Republish would publish.
func (a Workflows) Outdated(ctx context.Context, in OutdatedInput) (*Republication, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	stored, err := a.store.Workflows.List(ctx)
	if err != nil {
		return nil, err
	}
	unseen, wanted := map[string]*store.Workflow{}, []string{}
	for _, w := range stored {
		if w.Active {
			if unseen[w.Published.Name] = w; len(in.Workflows) == 0 {
				wanted = append(wanted, w.Published.Name)
			}
		}
	}
	for _, name := range in.Workflows {
		w, err := a.store.Workflows.Get(ctx, name, true)
		if err != nil {
			return nil, err
		}
		if !w.Active {
			return nil, fault.New(fault.Conflict, "%s is not active: publish or activate it", w.ID)
		}
		wanted = append(wanted, w.Published.Name)
	}
	list, survey := &Republication{Workflows: []*Republished{}}, a.engine.Survey(ctx)
	var add func(names []string) error
	add = func(names []string) error {
		for _, name := range names {
			w := unseen[name]
			if delete(unseen, name); w == nil {
				continue
			}
			program, err := a.runner.Program(ctx, w.Published.Program)
			if err == nil {
				err = add(engine.Callees(program))
			}
			if err != nil {
				return err
			}
			if outdated := survey.Outdated(program); len(outdated) > 0 {
				list.Workflows = append(list.Workflows, &Republished{ID: w.ID, Name: name, Version: w.Published.Number, Outdated: outdated, stored: w, program: program})
			}
		}
		return nil
	}
	err = add(wanted)
	list.Hash = store.Digest(value.Encode(list.Workflows))
	return list, err
}

// Republish gives the published text of each outdated workflow a new version, and leaves its draft
// alone. One that fails holds up only those that call it.
func (a Workflows) Republish(ctx context.Context, in RepublishInput) (*Republication, error) {
	list, err := a.Outdated(ctx, in.OutdatedInput)
	if err == nil {
		err = in.check("the list of outdated workflows", list.Hash)
	}
	if err != nil {
		return nil, err
	}
	failed := map[string]bool{}
	for _, w := range list.Workflows {
		callees := engine.Callees(w.program)
		if i := slices.IndexFunc(callees, func(name string) bool { return failed[name] }); i >= 0 {
			err = fault.New(fault.Conflict, "it calls %s, which must be published first", callees[i])
		} else {
			err = a.republish(ctx, w)
		}
		if fault.CodeOf(err) == fault.Internal && err != nil {
			return nil, err
		}
		if err != nil {
			w.Error, failed[w.Name] = err.Error(), true
		}
	}
	return list, nil
}

func (a Workflows) republish(ctx context.Context, w *Republished) error {
	// A demo may have become a real service, which nobody should take up in passing.
	if changes := a.engine.Snapshot().ChangedTools(w.program); len(changes) > 0 {
		return fault.New(fault.Conflict, "its tools have changed too, so publish it by itself. %s", changes[0])
	}
	c, err := a.candidate(ctx, w.stored, w.Version)
	if err != nil {
		return err
	}
	if !c.checked.OK() {
		return &engine.Unfit{Diagnostics: c.checked.Diagnostics}
	}
	for _, taken := range engine.Renewed(w.program, c.program) {
		if taken.Kind != engine.CalledWorkflow && !slices.Contains(w.Outdated, taken) {
			return fault.New(fault.Stale, "the %s %s has just changed: try again", taken.Kind, taken.Name)
		}
	}
	version, err := a.release(ctx, c, true)
	if err == nil {
		w.Version = version
	}
	return err
}

// Callers names the published workflows that call one.
type Callers struct {
	Callers []string `json:"callers"`
}

// Callers lists those that would keep their copy of a workflow if it were deactivated or deleted.
func (a Workflows) Callers(ctx context.Context, in Named) (*Callers, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	callers, err := a.engine.Callers(ctx, stored)
	return &Callers{callers}, err
}
