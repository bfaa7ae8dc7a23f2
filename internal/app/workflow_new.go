package app

import (
	"cmp"
	"context"
	"strings"

	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
	"pawl/internal/workflow/edit"
)

// CreateInput is a new workflow: a copy of an example, a file, or else blank.
type CreateInput struct {
	Name    string `json:"name,omitempty"` // by default that of the example or the file
	Example string `json:"example,omitempty"`
	File    string `json:"file,omitempty"` // its name
	Content []byte `json:"content,omitempty"`
	Replace bool   `json:"replace,omitempty"` // the draft of a workflow that has the name
	Key     string `json:"-" header:"Idempotency-Key"`
}

// Create makes a draft.
func (a Workflows) Create(ctx context.Context, in CreateInput) (*Saved, error) {
	return once(ctx, a.store, "/workflows\n", in.Key, in, a.createWorkflow, a.sameDraft(ctx))
}

func (a Workflows) createWorkflow(ctx context.Context, in CreateInput) (*Saved, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	name, source, err := a.firstDraft(in)
	if err = cmp.Or(err, engine.CheckName(name)); err != nil {
		return nil, err
	}
	switch stored, err := a.store.Workflows.Get(ctx, name, true); {
	case fault.CodeOf(err) == fault.NotFound:
		return a.save(ctx, name, source, store.Absent, "workflow.save", nil)
	case err != nil:
		return nil, err
	case in.Replace:
		return a.save(ctx, stored.ID, source, stored.Draft.Hash, "workflow.save", nil)
	default:
		return nil, workflowTaken(fault.Conflict, name, stored)
	}
}

func workflowTaken(code fault.Code, name string, w *store.Workflow) error {
	state := "its draft is published"
	if w.Draft.Hash != w.Published.Hash {
		state = "its draft has unpublished edits"
	}
	return taken(code, "a workflow called "+name, described(w.Draft.Description), changed(w.Draft.At, w.Draft.By), state)
}

func (a Workflows) firstDraft(in CreateInput) (name string, source []byte, err error) {
	name = strings.TrimSpace(in.Name)
	switch source = in.Content; {
	case in.Example != "":
		if source = exampleSources()[in.Example]; source == nil {
			return "", nil, fault.New(fault.NotFound, "there is no example %s", value.Brief(in.Example))
		}
	case in.File == "" && source == nil:
		source = []byte("name: blank\n")
	default:
		doc := a.engine.Parse(in.File, source)
		if doc.Workflow == nil {
			return "", nil, invalid("%s cannot be read as a workflow: line %d: %s", cmp.Or(in.File, "the file"), doc.Diagnostics[0].Line, doc.Diagnostics[0].Message)
		}
		return withName(name, doc.Workflow.Name, source)
	}
	if name = cmp.Or(name, in.Example); name == "" {
		return "", nil, invalid("give the workflow a name")
	}
	return withName(name, in.Example, source)
}

// withName gives a text the wanted name, if there is one and it differs from its own.
func withName(wanted, own string, source []byte) (string, []byte, error) {
	if wanted == "" || wanted == own {
		return own, source, nil
	}
	source, err := edit.Apply(source, edit.Op{Verb: edit.Set, Path: workflow.Path{"name"}, Value: value.Encode(wanted)})
	if err != nil {
		return "", nil, invalid("%v", err)
	}
	return wanted, source, nil
}
