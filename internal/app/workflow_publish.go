package app

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/store"
)

// Publish checks the draft and makes it the next version. Runs that have started keep theirs.
func (a Workflows) Publish(ctx context.Context, in Guarded) (*Saved, error) {
	return once(ctx, a.store, "/publish/"+in.Name+"\n", in.Key, in, a.publish, func(made string) (*Saved, error) {
		id, digits, _ := strings.Cut(made, "/")
		number, _ := strconv.Atoi(digits)
		return a.sameText(ctx, id, number)
	})
}

func (a Workflows) publish(ctx context.Context, in Guarded) (*Saved, error) {
	c, err := a.reviewed(ctx, in.Name, in.Guard)
	if err == nil {
		err = a.warn(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	number, err := a.release(ctx, c, false)
	if err != nil {
		return nil, err
	}
	w, err := a.Get(ctx, WorkflowInput{Name: c.stored.ID, Version: number})
	if err != nil {
		return nil, err
	}
	return &Saved{*w, c.checked.Diagnostics}, nil
}

// release stores a candidate that passes check as the next version, and returns its number.
func (a Workflows) release(ctx context.Context, c *candidate, again bool) (number int, err error) {
	if err := a.engine.Publishable(c.program); err != nil {
		return 0, err
	}
	id, number := c.stored.ID, c.stored.Published.Number+1
	version := store.Version{Number: number, Again: again, Edition: engine.EditionOf(auth.Name(ctx), id, c.doc, c.text.Source)}
	if version.Cursor, err = a.engine.Triggers.Cursor(ctx, id, c.program.Workflow); err != nil {
		return 0, err
	}
	if version.Program, err = a.runner.Freeze(c.program); err != nil {
		return 0, err
	}
	for _, permit := range c.program.Permits() {
		version.Permits = append(version.Permits, permit.Permit)
	}
	d := making(ctx, id+"/"+strconv.Itoa(number), "workflow.publish", id, map[string]any{"version": number})
	if err := a.store.Workflows.Publish(id, version, d); err != nil {
		return 0, err
	}
	a.engine.Ceilings.Review(ctx)
	return number, nil
}

// Activate lets a deactivated workflow start runs again.
func (a Workflows) Activate(ctx context.Context, in Named) (*Workflow, error) {
	return a.activate(ctx, in.Name, true, "workflow.activate")
}

// Deactivate keeps a workflow from starting runs. Those that have started go on.
func (a Workflows) Deactivate(ctx context.Context, in Named) (*Workflow, error) {
	return a.activate(ctx, in.Name, false, "workflow.deactivate")
}

func (a Workflows) activate(ctx context.Context, name string, active bool, action string) (*Workflow, error) {
	stored, err := a.developing(ctx, name)
	if err != nil {
		return nil, err
	}
	if stored.Published.Number == 0 {
		return nil, fault.New(fault.Conflict, "%s is not published", stored.ID)
	}
	if err := a.store.Workflows.Activate(stored.ID, active, auditEntry(ctx, action, stored.ID, nil)); err != nil {
		return nil, err
	}
	return a.Get(ctx, WorkflowInput{Name: stored.ID})
}

// Delete deletes a workflow's draft and versions, and keeps its runs.
func (a Workflows) Delete(ctx context.Context, in Removal) (*Named, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	guard := func(hash string) error { return in.check("the draft of "+stored.ID, hash) }
	if err := a.store.Workflows.Remove(stored.ID, guard, auditEntry(ctx, "workflow.delete", stored.ID, nil)); err != nil {
		return nil, err
	}
	return &Named{stored.ID}, a.engine.Samples.Forget(context.WithoutCancel(ctx), stored.ID)
}

// VersionsInput selects a workflow's versions.
type VersionsInput struct {
	Name string `json:"name"`
	Page
}

// VersionList is a page of versions, newest first.
type VersionList struct {
	Versions []Version `json:"versions"`
	Next     string    `json:"next,omitempty"`
}

// A Version is one publishing of a workflow.
type Version struct {
	Version     int       `json:"version"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	PublishedBy string    `json:"published_by"`
	PublishedAt time.Time `json:"published_at"`
}

// Versions lists a workflow's versions.
func (a Workflows) Versions(ctx context.Context, in VersionsInput) (*VersionList, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	below, err := strconv.Atoi(cmp.Or(in.Cursor, strconv.Itoa(math.MaxInt32)))
	if err != nil {
		return nil, invalid("the cursor is not that of a list of versions")
	}
	namesakes, err := a.store.Users.Namesakes(ctx)
	if err != nil {
		return nil, err
	}
	versions, err := a.store.Workflows.Versions(ctx, stored.ID, below, in.size()+1)
	list := &VersionList{Versions: []Version{}}
	versions, list.Next = trim(in.Page, versions, func(v *store.Version) string { return strconv.Itoa(v.Number) })
	for _, v := range versions {
		list.Versions = append(list.Versions, Version{v.Number, v.Name, v.Description, namesakes.At(v.At, v.By), v.At})
	}
	return list, err
}

// DiffInput selects two texts of a workflow.
type DiffInput struct {
	Name string `json:"name"`
	From int    `json:"from,omitempty"` // a version; by default the published one
	To   int    `json:"to,omitempty"`   // a version; by default the draft
}

// A Diff is in the unified format, and empty if the texts are the same.
type Diff struct {
	Diff string `json:"diff"`
}

// Diff compares two texts of a workflow.
func (a Workflows) Diff(ctx context.Context, in DiffInput) (*Diff, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	after, err := a.edition(ctx, stored.ID, in.To)
	if err != nil {
		return nil, err
	}
	diff, err := a.diff(ctx, stored.ID, cmp.Or(in.From, stored.Published.Number), in.To, after)
	return &Diff{diff}, err
}

// diff compares a version, or for 0 nothing, with the text of the version to, or for 0 of the draft.
func (a Workflows) diff(ctx context.Context, id string, from, to int, after *store.Edition) (_ string, err error) {
	before := &store.Edition{}
	if from != 0 {
		if before, err = a.edition(ctx, id, from); err != nil {
			return "", err
		}
	}
	label := func(number int, otherwise string) string {
		if number == 0 {
			return otherwise
		}
		return "version " + strconv.Itoa(number)
	}
	return udiff.Unified(label(from, "nothing"), label(to, "draft"), text(before.Source), text(after.Source)), nil
}
