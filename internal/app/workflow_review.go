package app

import (
	"context"
	"strconv"

	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

// A Review is what publishing a draft would do now.
type Review struct {
	ID      string `json:"id"`
	Version int    `json:"version"` // the number that it would get
	// Hash covers the text, the version before it, and every skill, agent, workflow and tool that it would pin.
	Hash        string           `json:"etag"`
	DraftHash   string           `json:"draft_etag"` // of the text alone
	Diff        string           `json:"diff"`       // against the published version
	Diagnostics []engine.Problem `json:"diagnostics"`
	Obstacles   []string         `json:"obstacles"` // why it would be refused although it passes check

	Renewed      []engine.Outdated `json:"renewed"`       // what it takes up
	Outdated     []engine.Outdated `json:"outdated"`      // what stays old, until the workflows that it calls are republished
	ChangedTools []string          `json:"changed_tools"` // since the published version
}

// ETag identifies all that would be published.
func (r *Review) ETag() string { return r.Hash }

// A candidate is a text that has been checked, to become the next version.
type candidate struct {
	stored  *store.Workflow
	text    *store.Edition
	doc     *workflow.Document
	checked *engine.Checked
	program *machine.Program
}

// candidate checks a version, or for 0 the draft.
func (a Workflows) candidate(ctx context.Context, stored *store.Workflow, number int) (*candidate, error) {
	text, err := a.edition(ctx, stored.ID, number)
	if err != nil {
		return nil, err
	}
	c := &candidate{stored: stored, text: text, doc: a.engine.ParseStored(stored.ID, text.Source)}
	c.checked, c.program = a.engine.Check(ctx, c.doc)
	return c, nil
}

func (c *candidate) etag() string {
	pinned := ""
	if c.checked.OK() {
		pinned = c.program.Revision()
	}
	return store.Digest([]byte(c.text.Hash + "\n" + strconv.Itoa(c.stored.Published.Number) + "\n" + pinned))
}

// reviewed returns a draft that passes check, and still has the ETag that the guard expects: its own, or its review's.
func (a Workflows) reviewed(ctx context.Context, name string, guard Guard) (*candidate, error) {
	stored, err := a.developing(ctx, name)
	if err != nil {
		return nil, err
	}
	c, err := a.candidate(ctx, stored, 0)
	if err != nil {
		return nil, err
	}
	if want := guard.expects(true); want != "" && want != c.text.Hash && want != c.etag() {
		return nil, fault.New(fault.Stale, "the draft of %s, or something that it uses, has changed since you read it; nothing was published", stored.ID)
	}
	if !c.checked.OK() {
		return nil, &engine.Unfit{Diagnostics: c.checked.Diagnostics}
	}
	return c, nil
}

// warn adds the warnings that concern only a published workflow.
func (a Workflows) warn(ctx context.Context, c *candidate) error {
	headcount, err := a.identity.Headcount(ctx)
	if err != nil {
		return err
	}
	c.checked.Diagnostics = append(c.checked.Diagnostics, engine.Problems(c.doc, c.checked.Report.Understaffed(headcount))...)
	c.checked.Diagnostics = append(c.checked.Diagnostics, a.engine.Unwatchable(ctx, c.doc)...)
	return nil
}

// Review says what Publish would do, and stores nothing.
func (a Workflows) Review(ctx context.Context, in Named) (*Review, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	c, err := a.candidate(ctx, stored, 0)
	if err != nil {
		return nil, err
	}
	r := &Review{
		ID: stored.ID, Version: stored.Published.Number + 1, Hash: c.etag(), DraftHash: c.text.Hash,
		Obstacles: []string{}, Renewed: []engine.Outdated{}, Outdated: []engine.Outdated{}, ChangedTools: []string{},
	}
	if r.Diff, err = a.diff(ctx, stored.ID, stored.Published.Number, 0, c.text); err != nil {
		return nil, err
	}
	var published *machine.Program
	if stored.Published.Number > 0 {
		if published, err = a.runner.Program(ctx, stored.Published.Program); err != nil {
			return nil, err
		}
		r.ChangedTools = append(r.ChangedTools, a.engine.ChangedLiveTools(ctx, published)...) // which may explain an error
	}
	if c.checked.OK() {
		if published != nil {
			r.Renewed = append(r.Renewed, engine.Renewed(published, c.program)...)
		}
		err = a.reviewProgram(ctx, c, r)
	}
	r.Diagnostics = c.checked.Diagnostics
	return r, err
}

func (a Workflows) reviewProgram(ctx context.Context, c *candidate, r *Review) error {
	r.Obstacles = append(r.Obstacles, a.engine.Obstacles(ctx, c.program)...)
	if err := a.store.Workflows.NameFree(ctx, c.stored.ID, c.doc.Workflow.Name); err != nil {
		r.Obstacles = append(r.Obstacles, err.Error())
	}
	r.Outdated = append(r.Outdated, a.engine.Survey(ctx).Outdated(c.program)...)
	return a.warn(ctx, c)
}
