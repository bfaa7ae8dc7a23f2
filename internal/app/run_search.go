package app

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/value"
)

// RunsInput selects runs.
type RunsInput struct {
	Workflow string         `json:"workflow,omitempty"`
	Status   journal.Status `json:"status,omitempty"`
	Test     *bool          `json:"test,omitempty"`
	Field    []string       `json:"field,omitempty"`  // each NAME=VALUE
	Search   string         `json:"search,omitempty"` // a part of any short value, or a run's id
	Period
	Page
}

// A Period selects by time. Each end is a date, an instant, or how long ago, such as 7d.
type Period struct {
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"` // a day is included whole
}

func (p Period) read() (since, until time.Time, err error) {
	if since, err = pointInTime("since", p.Since, 0); err == nil {
		until, err = pointInTime("until", p.Until, 24*time.Hour)
	}
	return since, until, err
}

func pointInTime(name, text string, intoDay time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := value.ParseDuration(text); err == nil {
		return time.Now().Add(-time.Duration(ago)), nil
	}
	at, err := value.ParseDate(text)
	if err != nil {
		return at, invalid("%s: %v", name, err)
	}
	if !strings.Contains(text, ":") {
		at = at.Add(intoDay)
	}
	return at, nil
}

// RunList is a page of runs, newest first.
type RunList struct {
	Runs []ListedRun `json:"runs"`
	Next string      `json:"next,omitempty"`
}

// A ListedRun is a run without its fields and steps.
type ListedRun struct {
	ID string `json:"id"`
	machine.Summary
	Version   *int           `json:"version"`
	Test      bool           `json:"test"`
	Status    journal.Status `json:"status"`
	Queued    string         `json:"queued,omitempty"` // why a running run is not working yet
	Starter   string         `json:"starter,omitempty"`
	StartedAt time.Time      `json:"started_at"`
	UpdatedAt time.Time      `json:"updated_at"`
}

var runStatuses = []journal.Status{
	journal.Running, journal.Waiting, journal.Succeeded, journal.Failed, journal.Denied, journal.Stopped, journal.Discarded,
}

const (
	maxFieldFilters = 4
	maxSearchBytes  = 1000
)

// List lists the runs that the caller may see.
func (a Runs) List(ctx context.Context, in RunsInput) (*RunList, error) {
	caller, err := authorize(ctx, readRuns, nil)
	if err != nil {
		return nil, err
	}
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	if !may(caller, inspectRuns) {
		filter.Viewer, filter.Audience, filter.Named = caller.Name, caller.Addresses(), caller.Since
	}
	filter.Workflow = a.runsKey(ctx, in.Workflow, may(caller, editWorkflows))
	runs, err := a.visibleRuns(ctx, caller, filter)
	if err != nil {
		return nil, err
	}
	namesakes, err := a.store.Users.Namesakes(ctx)
	if err != nil {
		return nil, err
	}
	list := &RunList{Runs: []ListedRun{}}
	runs, list.Next = trim(in.Page, runs, func(r *store.Run) string { return r.ID })
	for _, r := range runs {
		listed := ListedRun{ID: r.ID, Test: r.Test, Status: r.Status, Starter: namesakes.In(r.ID, r.Starter), StartedAt: r.StartedAt, UpdatedAt: r.UpdatedAt}
		if listed.Queued = r.WhyQueued(); r.Version > 0 {
			listed.Version = &r.Version
		}
		if err := json.Unmarshal(r.Summary, &listed.Summary); err != nil {
			return nil, err
		}
		listed.Summary = viewScopeOf(caller, r.ID, r.Starter).summary(listed.Summary)
		list.Runs = append(list.Runs, listed)
	}
	return list, nil
}

// visibleRuns fills a page with the runs that the store finds and that the caller could have found.
func (a Runs) visibleRuns(ctx context.Context, caller *auth.Caller, filter store.RunFilter) (runs []*store.Run, _ error) {
	for {
		found, err := a.store.Runs(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, r := range found {
			switch findable, err := a.findable(ctx, viewScopeOf(caller, r.ID, r.Starter), r.ID, filter); {
			case err != nil:
				return nil, err
			case findable:
				runs = append(runs, r)
			}
			if filter.Before = r.ID; len(runs) == filter.Limit {
				return runs, nil
			}
		}
		if len(found) < filter.Limit {
			return runs, nil
		}
	}
}

// findable keeps an approver's search to the fields that they see, or it would tell them the others.
func (a Runs) findable(ctx context.Context, s viewScope, run string, filter store.RunFilter) (bool, error) {
	visible, err := a.visible(ctx, s, run)
	if !visible || s.as != machine.Approver || filter.Text == "" && len(filter.Fields) == 0 {
		return visible, err
	}
	seen := map[string]any{}
	err = a.runner.Read(ctx, run, func(loaded *runner.Loaded) error {
		for _, field := range s.fields(loaded) {
			seen[field.Name] = field.Value
		}
		return nil
	})
	return err == nil && filter.Finds(run, seen), err
}

// runsKey returns what a workflow's runs are kept under: its id if it is stored, and else its name.
func (a Runs) runsKey(ctx context.Context, name string, drafts bool) string {
	if name != "" {
		if stored, err := a.store.Workflows.Get(ctx, name, drafts); err == nil {
			return stored.ID
		}
	}
	return name
}

func (in RunsInput) filter() (f store.RunFilter, err error) {
	f = store.RunFilter{Status: in.Status, Test: in.Test, Text: in.Search, Fields: map[string]string{}, Before: in.Cursor, Limit: in.size() + 1}
	if in.Status != "" && !slices.Contains(runStatuses, in.Status) {
		return f, invalid("%q is no status; a run is one of %s", in.Status, runStatuses)
	}
	if len(in.Search) > maxSearchBytes {
		return f, invalid("a search takes at most %d bytes of text", maxSearchBytes)
	}
	if len(in.Field) > maxFieldFilters {
		return f, invalid("a search takes at most %d fields", maxFieldFilters)
	}
	for _, pair := range in.Field {
		name, text, ok := strings.Cut(pair, "=")
		if !ok || len(pair) > maxSearchBytes {
			return f, invalid("field %s is not NAME=VALUE, with a short value", value.Brief(pair))
		}
		name = strings.TrimSpace(name)
		if _, repeated := f.Fields[name]; repeated {
			return f, invalid("field %s is given more than once, but holds one value", value.Brief(name))
		}
		f.Fields[name] = text
	}
	f.Since, f.Until, err = in.read()
	return f, err
}
