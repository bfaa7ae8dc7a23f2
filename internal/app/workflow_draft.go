package app

import (
	"cmp"
	"context"

	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/workflow/edit"
)

// SaveInput is a draft to save.
type SaveInput struct {
	Name   string `json:"name"`
	Source []byte `json:"-" body:"application/yaml"`
	Guard
	Key string `json:"-" header:"Idempotency-Key"`
}

func (in SaveInput) besideJSON() []byte {
	return append(append(in.Guard.besideJSON(), '\n'), in.Source...)
}

// A Saved is a draft with what check says of it.
type Saved struct {
	Workflow
	Diagnostics []engine.Problem `json:"diagnostics"`
}

// Save stores a draft byte for byte, whatever its errors.
func (a Workflows) Save(ctx context.Context, in SaveInput) (*Saved, error) {
	return once(ctx, a.store, "/save/"+in.Name+"\n", in.Key, in, a.saveText, a.sameDraft(ctx))
}

func (a Workflows) saveText(ctx context.Context, in SaveInput) (*Saved, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	stored, err := a.store.Workflows.Get(ctx, in.Name, true)
	switch {
	case err == nil && in.onlyNew():
		err = workflowTaken(fault.Stale, in.Name, stored)
	case err == nil:
		in.Name = stored.ID
	case fault.CodeOf(err) == fault.NotFound:
		err = engine.CheckName(in.Name)
	}
	if err != nil {
		return nil, err
	}
	return a.save(ctx, in.Name, in.Source, in.expects(stored != nil), "workflow.save", nil)
}

func (a Workflows) save(ctx context.Context, id string, source []byte, was, action string, detail any) (*Saved, error) {
	if err := fault.WithinLimit("the workflow", len(source), a.limits().WorkflowBytes); err != nil {
		return nil, err
	}
	doc := a.engine.ParseStored(id, source)
	edition := engine.EditionOf(auth.Name(ctx), id, doc, source)
	edition.Renames = a.engine.Samples.Renames(ctx, id, doc)
	if err := a.store.Workflows.SaveDraft(id, edition, was, making(ctx, id, action, id, detail)); err != nil {
		return nil, err
	}
	w, err := a.Get(ctx, WorkflowInput{Name: id})
	if err != nil {
		return nil, err
	}
	// Another save may have followed already. This caller's next one must then be refused.
	w.Source, w.Hash = text(source), store.Digest(source)
	checked, _ := a.engine.Check(ctx, doc)
	return &Saved{*w, checked.Diagnostics}, nil
}

// developing returns a workflow to a developer.
func (a *core) developing(ctx context.Context, name string) (*store.Workflow, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	return a.store.Workflows.Get(ctx, name, true)
}

// EditInput is edits to make to a draft, all or none.
type EditInput struct {
	Name  string    `json:"name"`
	Edits []edit.Op `json:"edits"`
	Guard
	Key string `json:"-" header:"Idempotency-Key"`
}

// Edit changes only the lines of a draft that the edits concern.
func (a Workflows) Edit(ctx context.Context, in EditInput) (*Saved, error) {
	return once(ctx, a.store, "/edits/"+in.Name+"\n", in.Key, in, a.edit, a.sameDraft(ctx))
}

func (a Workflows) edit(ctx context.Context, in EditInput) (*Saved, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	for {
		draft, err := a.store.Workflows.Draft(ctx, stored.ID)
		if err != nil {
			return nil, err
		}
		was, source := cmp.Or(in.expects(true), draft.Hash), draft.Source
		if was == draft.Hash {
			if source, err = edit.Apply(source, in.Edits...); err != nil {
				return nil, err
			}
		}
		saved, err := a.save(ctx, stored.ID, source, was, "workflow.edit", nil)
		if fault.CodeOf(err) != fault.Stale || in.expects(true) != "" {
			return saved, err
		}
	}
}

// RestoreInput selects a version to make the draft.
type RestoreInput struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Guard
	Key string `json:"-" header:"Idempotency-Key"`
}

// Restore makes an earlier version the draft. It publishes nothing.
func (a Workflows) Restore(ctx context.Context, in RestoreInput) (*Saved, error) {
	return once(ctx, a.store, "/restore/"+in.Name+"\n", in.Key, in, a.restoreVersion, a.sameDraft(ctx))
}

func (a Workflows) restoreVersion(ctx context.Context, in RestoreInput) (*Saved, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	return a.restore(ctx, stored, in.Version, in.Guard, "workflow.restore")
}

// Guarded selects a draft or a user to change.
type Guarded struct {
	Name string `json:"name"`
	Guard
	Key string `json:"-" header:"Idempotency-Key"`
}

// Discard drops a workflow's unpublished edits.
func (a Workflows) Discard(ctx context.Context, in Guarded) (*Saved, error) {
	return once(ctx, a.store, "/discard/"+in.Name+"\n", in.Key, in, a.discard, a.sameDraft(ctx))
}

func (a Workflows) discard(ctx context.Context, in Guarded) (*Saved, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	if stored.Published.Number == 0 {
		return nil, fault.New(fault.Conflict, "%s was never published, so its draft is all there is: delete the workflow instead", stored.ID)
	}
	return a.restore(ctx, stored, stored.Published.Number, in.Guard, "workflow.discard")
}

func (a Workflows) restore(ctx context.Context, stored *store.Workflow, number int, guard Guard, action string) (*Saved, error) {
	version, err := a.store.Workflows.Version(ctx, stored.ID, number)
	if err != nil {
		return nil, err
	}
	return a.save(ctx, stored.ID, version.Source, guard.expects(true), action, map[string]any{"version": number})
}
