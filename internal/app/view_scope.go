package app

import (
	"context"
	"slices"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/value"
)

// A viewScope is what one caller may see of one run. All that a use case tells of a run passes through
// one. Its methods copy what may be seen, and never strip what may not, so that a part which is added
// to a run later stays hidden until it is named here.
type viewScope struct {
	caller *auth.Caller
	as     machine.Viewer
}

// viewScopeOf decides what a caller sees of a run. Someone who is neither a developer nor its starter sees
// only what belongs to the requests that they may answer, which may be none.
func viewScopeOf(caller *auth.Caller, run, starter string) viewScope {
	switch caller = caller.In(run); {
	case may(caller, inspectRuns):
		return viewScope{caller, machine.Developer}
	case starter == caller.Name:
		return viewScope{caller, machine.Starter}
	}
	return viewScope{caller, machine.Approver}
}

// visibleRun returns a run of which the caller may see anything. Any other does not exist, for them.
func (a *core) visibleRun(ctx context.Context, id string) (viewScope, *store.Run, error) {
	caller, err := authorize(ctx, readRuns, nil)
	if err != nil {
		return viewScope{}, nil, err
	}
	run, err := a.store.Run(ctx, id)
	if err != nil {
		return viewScope{}, nil, err
	}
	s := viewScopeOf(caller, id, run.Starter)
	visible, err := a.visible(ctx, s, id)
	if err == nil && !visible {
		err = fault.New(fault.NotFound, "there is no run %s", id)
	}
	return s, run, err
}

func (a *core) visible(ctx context.Context, s viewScope, run string) (bool, error) {
	if s.as != machine.Approver {
		return true, nil
	}
	return a.store.Requests.WasAsked(ctx, run, s.caller.Addresses(), s.reads)
}

// readVisible is Runner.Read, for a run of which the caller may see anything.
func (a *core) readVisible(ctx context.Context, id string, see func(viewScope, *runner.Loaded) error) error {
	s, _, err := a.visibleRun(ctx, id)
	if err != nil {
		return err
	}
	return a.runner.Read(ctx, id, func(loaded *runner.Loaded) error { return see(s, loaded) })
}

// reads reports whether the caller may see the whole of a request.
func (s viewScope) reads(r *journal.Request) bool {
	return s.as == machine.Developer || s.caller.MayAnswer(r, "") == nil
}

// request returns as much of a request as the caller may see, and whether that is anything. A
// starter learns for whom their run waits, but not with what.
func (s viewScope) request(r *journal.Request) (journal.Request, bool) {
	if s.reads(r) {
		return *r, true
	}
	if s.as != machine.Starter {
		return journal.Request{}, false
	}
	outline := journal.Request{
		ID: r.ID, Run: r.Run, Workflow: r.Workflow, Kind: r.Kind, Step: r.Step, Tool: r.Tool, CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt,
		Starter: r.Starter, By: r.By, Quorum: r.Quorum, Signatures: r.Signatures, EscalateTo: r.Deputies(), Escalated: r.Escalated,
		Demo: r.Demo, Made: r.Made, SignedFor: r.SignedFor, Withheld: true,
	}
	if r.Answer != nil {
		outline.Answer = new(verdict(*r.Answer))
	}
	return outline, true
}

// verdict is an answer without its content.
func verdict(a journal.Answer) journal.Answer {
	return journal.Answer{Decision: a.Decision, By: a.By, For: a.For}
}

// requests returns the ids of the requests, open or closed, that the caller may read.
func (s viewScope) requests(loaded *runner.Loaded) (ids []string) {
	for r := range loaded.Machine.Requests() {
		if s.reads(r) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// fields returns the fields that the caller may see. An approver's are those behind their requests,
// with the value of the latest.
func (s viewScope) fields(loaded *runner.Loaded) []machine.Field {
	if s.as != machine.Approver {
		return loaded.Machine.Fields()
	}
	ids := s.requests(loaded)
	sources, fields := loaded.Machine.Sources(loaded.Journal(), ids...), []machine.Field{}
	for _, id := range slices.Backward(ids) {
		for _, field := range sources[id] {
			if !slices.ContainsFunc(fields, func(f machine.Field) bool { return f.Name == field.Name }) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// run returns a run as the caller may see it, but for an approver's fields.
func (s viewScope) run(whole *machine.Run) *machine.Run {
	if s.as == machine.Developer {
		return whole
	}
	run := &machine.Run{
		ID: whole.ID, Workflow: whole.Workflow, Version: whole.Version, Test: whole.Test, Status: whole.Status, SeenAs: s.as,
		Fields: map[string]any{}, NoValue: map[string]string{}, External: []string{}, Steps: []machine.Step{}, Requests: []journal.Request{},
		Starter: whole.Starter, StartedAt: whole.StartedAt, UpdatedAt: whole.UpdatedAt, WakesAt: whole.WakesAt, Events: whole.Events,
		RetryHeld: whole.RetryHeld, Queued: whole.Queued, AtCeiling: whole.AtCeiling, Demo: whole.Demo,
	}
	for _, r := range whole.Requests {
		if seen, ok := s.request(&r); ok {
			run.Requests = append(run.Requests, seen)
		}
	}
	if s.as == machine.Starter {
		run.Answer, run.Reason, run.Error, run.Fork = whole.Answer, whole.Reason, machine.StatedError(whole.Error), whole.Fork
		run.Fields, run.NoValue, run.External, run.FailedItems = whole.Fields, whole.NoValue, whole.External, whole.FailedItems
		run.Writes, run.Conversation, run.Response, run.Retry = whole.Writes, whole.Conversation, whole.Response, whole.Retry.Bare()
		for _, w := range whole.Waits {
			run.Waits = append(run.Waits, machine.Wait{Step: w.Step, Event: w.Event, Until: w.Until})
		}
		run.Steps, run.Cut = s.steps(whole.Steps), whole.Cut
	} else if whole.Cut != (machine.Cut{}) { // which parts are cut would tell of what they may not see
		run.Cut = machine.AllCut(run.ID)
		run.Cut.Steps = ""
	}
	return run
}

// view returns a run as the caller may see it. An approver's fields take reading its journal, so
// for a large run they are left to be asked for.
func (s viewScope) view(ctx context.Context, whole *machine.Run, from *runner.Runner) (*machine.Run, error) {
	run, err := withFirstTimes(ctx, s.run(whole), from)
	if err != nil || s.as != machine.Approver || run.Cut.Fields != "" {
		return run, err
	}
	return run, from.Read(ctx, run.ID, func(loaded *runner.Loaded) error {
		run.SetFields(s.fields(loaded))
		return nil
	})
}

// steps returns steps as the caller may see them. An approver sees none.
func (s viewScope) steps(whole []machine.Step) []machine.Step {
	if s.as == machine.Developer {
		return whole
	}
	steps := []machine.Step{}
	if s.as == machine.Starter {
		for _, step := range whole {
			steps = append(steps, machine.Step{
				ID: step.ID, Status: step.Status, Error: machine.BareError(step.Error), StartedAt: step.StartedAt, EndedAt: step.EndedAt,
				FailedItems: step.FailedItems,
			})
		}
	}
	return steps
}

// summary returns what a list may show of a run.
func (s viewScope) summary(whole machine.Summary) machine.Summary {
	if s.as == machine.Developer {
		return whole
	}
	summary := machine.Summary{Workflow: whole.Workflow, Demo: whole.Demo, WakesAt: whole.WakesAt, Events: whole.Events}
	if s.as == machine.Starter {
		summary.Topic, summary.Reason, summary.Error, summary.Open = whole.Topic, whole.Reason, machine.StatedError(whole.Error), whole.Open
		summary.FailedItems, summary.Retry = whole.FailedItems, whole.Retry.Bare()
	}
	return summary
}

// files returns the run's files that the caller may download. For anyone but a developer, those are the
// ones in a field or an argument that they see, and not all that a tool has returned.
func (s viewScope) files(loaded *runner.Loaded) []value.Stored {
	var seen []any
	if s.as == machine.Starter {
		for _, write := range loaded.Machine.Started().Fields {
			seen = append(seen, write.Value)
		}
		for _, field := range loaded.Machine.Fields() {
			seen = append(seen, field.Value)
		}
	}
	for _, fields := range loaded.Machine.Sources(loaded.Journal(), s.requests(loaded)...) {
		for _, field := range fields {
			seen = append(seen, field.Value)
		}
	}
	for e := range loaded.Journal() {
		if opened, ok := e.Body.(*journal.RequestOpened); ok && s.reads(loaded.Machine.RequestOf(e)) {
			seen = append(seen, opened.Request.Arguments)
		}
	}
	visible, files := map[value.Stored]bool{}, []value.Stored{}
	for _, file := range value.StoredIn(nil, seen) {
		visible[file] = true
	}
	if s.as == machine.Starter {
		for _, file := range loaded.Machine.Talk().Response().Attachments() {
			visible[file] = true
		}
	}
	for _, file := range loaded.Machine.Files() {
		if shown, named := visible[file.Stored]; shown || !named && s.as == machine.Developer {
			files, visible[file.Stored] = append(files, file.Stored), false // each once
		}
	}
	return files
}
