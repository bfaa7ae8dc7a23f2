package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pawl/internal/engine"
	"pawl/internal/store"
	"pawl/internal/value"
)

// A ListedWorkflow is a workflow as one caller may see it: a developer its draft, anyone else its
// published version alone.
type ListedWorkflow struct {
	ID          string    `json:"id"` // its first name; either finds it
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Status      string    `json:"status" enum:"generating,failed,draft,published,modified"`
	Version     *int      `json:"version"`
	Active      bool      `json:"active"`
	Trigger     string    `json:"trigger" enum:"@triggers"`
	UpdatedBy   string    `json:"updated_by"`
	UpdatedAt   time.Time `json:"updated_at"`
	// DraftHash is for developers, to guard a deletion.
	DraftHash string `json:"etag,omitempty"`
	// ChangedTools tells developers how the published version's tools have changed since: publish
	// again to take that up. A list goes by pawl.yaml alone, and a single workflow asks its services too.
	ChangedTools []string `json:"changed_tools,omitempty"`
	// Outdated tells developers what the published version pins that has since changed.
	Outdated []engine.Outdated `json:"outdated,omitempty"`
}

// A Workflow is a ListedWorkflow with its text.
type Workflow struct {
	ListedWorkflow
	Source string             `json:"source"`          // empty for all but developers
	Bytes  []byte             `json:"bytes,omitempty"` // as they were saved, if that was not UTF-8
	Hash   string             `json:"etag"`
	Form   []engine.FormField `json:"form"` // of the published version
}

// ETag identifies the text.
func (w *Workflow) ETag() string { return w.Hash }

func listed(w *store.Workflow, shown *store.Edition, drafts bool) ListedWorkflow {
	l := ListedWorkflow{
		ID: w.ID, Name: shown.Name, Description: shown.Description, Status: "published", Active: w.Active,
		Trigger: shown.Trigger, UpdatedBy: shown.By, UpdatedAt: shown.At,
	}
	if w.Published.Number > 0 {
		l.Version = &w.Published.Number
	}
	if drafts {
		l.DraftHash = w.Draft.Hash
	}
	switch {
	case !drafts:
	case w.Design != "":
		l.Status = w.Design
	case w.Published.Number == 0:
		l.Status = "draft"
	case w.Draft.Hash != w.Published.Hash:
		l.Status = "modified"
	}
	return l
}

// WorkflowsInput selects workflows.
type WorkflowsInput struct {
	Search    string `json:"search,omitempty"` // in the name and the description
	Status    string `json:"status,omitempty" enum:"generating,failed,draft,published,modified"`
	Sort      string `json:"sort,omitempty" enum:"name,updated"` // name (the default), or updated for the newest first
	Published bool   `json:"published,omitempty"`                // leave drafts aside, as for a caller who cannot see them
	Page
}

// WorkflowList is a page of workflows.
type WorkflowList struct {
	Workflows []ListedWorkflow `json:"workflows"`
	Next      string           `json:"next,omitempty"`
}

// List lists workflows. It searches and sorts only what the caller may see.
func (a Workflows) List(ctx context.Context, in WorkflowsInput) (*WorkflowList, error) {
	caller, err := authorize(ctx, readWorkflows, nil)
	if err != nil {
		return nil, err
	}
	key := func(l ListedWorkflow) string { return value.Fold(l.Name) + " " + l.ID }
	order := func(a, b string) int { return strings.Compare(a, b) }
	switch in.Sort {
	case "", "name":
	case "updated":
		key = func(l ListedWorkflow) string { return l.UpdatedAt.Format("20060102150405.000 ") + l.ID }
		order = func(a, b string) int { return strings.Compare(b, a) }
	default:
		return nil, invalid("sort is name or updated, not %s", value.Brief(in.Sort))
	}
	stored, err := a.store.Workflows.List(ctx)
	drafts, search := may(caller, editWorkflows) && !in.Published, value.Fold(in.Search)
	found, programs := []ListedWorkflow{}, map[string]string{}
	for _, w := range stored {
		programs[w.ID] = w.Published.Program
		l := listed(w, &w.Published.Edition, false)
		if drafts {
			l = listed(w, &w.Draft, true)
		}
		wanted := l.Status == cmp.Or(in.Status, l.Status) && strings.Contains(value.Fold(l.Name+"\n"+l.Description), search)
		if wanted && (drafts || l.Version != nil) && (in.Cursor == "" || order(key(l), in.Cursor) > 0) && !a.hidden(ctx, w) {
			found = append(found, l)
		}
	}
	slices.SortFunc(found, func(a, b ListedWorkflow) int { return order(key(a), key(b)) })
	list := &WorkflowList{}
	list.Workflows, list.Next = trim(in.Page, found, key)
	if err == nil && drafts {
		err = a.markChanges(ctx, list.Workflows, programs)
	}
	return list, err
}

// WorkflowInput selects a workflow, and perhaps one of its versions.
type WorkflowInput struct {
	Name    string `json:"name"`
	Version int    `json:"version,omitempty"` // for developers
}

// Get returns a workflow with its text.
func (a Workflows) Get(ctx context.Context, in WorkflowInput) (*Workflow, error) {
	act := readWorkflows
	if in.Version != 0 {
		act = editWorkflows
	}
	caller, err := authorize(ctx, act, nil)
	if err != nil {
		return nil, err
	}
	drafts := may(caller, editWorkflows)
	stored, err := a.store.Workflows.Get(ctx, in.Name, drafts)
	if err != nil {
		return nil, err
	}
	if a.hidden(ctx, stored) {
		return nil, noWorkflow(in.Name)
	}
	if !drafts {
		in.Version = stored.Published.Number
	}
	shown, err := a.edition(ctx, stored.ID, in.Version)
	if err != nil {
		return nil, err
	}
	w := &Workflow{ListedWorkflow: listed(stored, shown, in.Version == 0), Hash: shown.Hash, Form: []engine.FormField{}}
	if in.Version != 0 {
		w.Version = &in.Version
	}
	if drafts { // the text holds every instruction and fixed value
		if w.Source = text(shown.Source); !utf8.Valid(shown.Source) {
			w.Bytes = shown.Source
		}
	}
	if stored.Published.Number > 0 {
		program, err := a.runner.Program(ctx, stored.Published.Program)
		if err != nil {
			return nil, err
		}
		w.Form = engine.FormFields(program.Workflow)
		if drafts {
			w.Outdated, w.ChangedTools = a.engine.Survey(ctx).Outdated(program), a.engine.ChangedLiveTools(ctx, program)
		}
	}
	return w, nil
}

// edition returns a version, or for 0 the draft.
func (a Workflows) edition(ctx context.Context, id string, number int) (*store.Edition, error) {
	if number == 0 {
		return a.store.Workflows.Draft(ctx, id)
	}
	version, err := a.store.Workflows.Version(ctx, id, number)
	if err != nil {
		return nil, err
	}
	return &version.Edition, nil
}

// text returns a source unchanged if it is UTF-8, and otherwise as well as it can be read.
func text(source []byte) string {
	if decoded, err := value.DecodeText(source); err == nil && !utf8.Valid(source) {
		return string(decoded)
	}
	return string(source)
}

// markChanges marks a page of workflows by what pawl.yaml and the library say.
func (a Workflows) markChanges(ctx context.Context, page []ListedWorkflow, programs map[string]string) error {
	survey := a.engine.Survey(ctx)
	for i, w := range page {
		if w.Version == nil {
			continue
		}
		program, err := a.runner.Program(ctx, programs[w.ID])
		if err != nil {
			return err
		}
		page[i].ChangedTools, page[i].Outdated = a.engine.Snapshot().ChangedTools(program), survey.Outdated(program)
	}
	return nil
}
