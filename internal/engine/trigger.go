package engine

import (
	"cmp"
	"context"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/service"
	"pawl/internal/store"
	"pawl/internal/telemetry"
	"pawl/internal/trigger"
	"pawl/internal/workflow"
)

// Triggers starts runs for what comes from outside: posts, forms, mails, polled items and the ticks of schedules.
type Triggers struct{ engine *Engine }

// Unwatched reports whether a trigger is left alone, as a demo leaves mailboxes.
func (t Triggers) Unwatched(stored store.Trigger) bool {
	return !t.engine.watches(workflow.TriggerType(stored.Kind))
}

func (e *Engine) watches(t workflow.TriggerType) bool { return !e.InDemo() || t != workflow.Email }

func (e *Engine) triggerLacks(ctx context.Context, s *Snapshot, w *workflow.Workflow) error {
	if !e.watches(w.Trigger.Type) {
		return nil
	}
	return s.keeper.Lacks(ctx, w)
}

// Status returns starting, healthy, blocked, failing or deactivated.
func (t Triggers) Status(stored store.Trigger) string {
	switch {
	case stored.Version == 0, t.Unwatched(stored):
		return "deactivated"
	case !stored.FailingSince.IsZero():
		return "failing"
	case trigger.HoldOf(stored) != nil:
		return "blocked"
	case stored.CheckedAt.Before(stored.Since):
		return "starting"
	}
	return "healthy"
}

// Cursor says what a workflow's trigger lacks, and where it is to begin.
func (t Triggers) Cursor(ctx context.Context, id string, w *workflow.Workflow) (string, error) {
	if !t.engine.watches(w.Trigger.Type) {
		return "", nil
	}
	previous, err := t.engine.Store.Triggers.Get(ctx, id)
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return "", err
	}
	s := t.engine.Acquire()
	defer s.Release()
	return s.keeper.Begin(ctx, w, previous)
}

// accept starts an event's run. Unlike a person's start, it is not refused for want of a model:
// the event would be lost, while a failed run can be resumed.
func (e *Engine) accept(ctx context.Context, launch runner.Launch) (id string, err error) {
	launch.Start.Filter = true
	chain := cmp.Or(chainOf(ctx), launch.Start.Chain)
	loop := e.Snapshot().overlong(chain)
	launch.Start.Chain, launch.Start.Discard = chain, cmp.Or(launch.Start.Discard, loop)
	if loop != "" && !chain.Failure { // people hear of it once an hour at most
		if err := e.Snapshot().Courier.TriggerUnhealthy(launch.Workflow, time.Now().Truncate(time.Hour), fault.New(store.TriggerLoop, "%s", loop)); err != nil {
			return "", err
		}
	}
	e.rehearse(launch.Workflow, &launch.Start)
	watcher, err := e.Runner.Start(ctx, launch)
	if err != nil {
		return "", err
	}
	defer watcher.Close()
	telemetry.Link(ctx, watcher.ID)
	return watcher.ID, nil
}

func (e *Engine) startEvent(ctx context.Context, t store.Trigger, event trigger.Event) error {
	program, err := e.Runner.Program(ctx, t.Program)
	if err != nil {
		return err
	}
	launch := runner.Launch{Program: t.Program, Workflow: t.Workflow, Version: t.Version, Key: event.Key, With: []store.Write{event.Checkpoint.Write()}}
	if launch.Again, err = e.Store.MayHaveHadRun(ctx, event.At); err != nil {
		return err
	}
	if event.Mail != nil {
		launch.Start, err = e.Snapshot().mailStart(program.Workflow, event.Mail)
	} else if program.Workflow.Trigger.Type.Polls() {
		launch.Start, err = e.Snapshot().itemStart(program.Workflow, event)
	} else {
		launch.Start.Chain = event.Chain
		launch.Start.Fields, err = e.Snapshot().ownFields(program.Workflow, event.Fields)
	}
	if err == nil {
		_, err = e.accept(ctx, launch)
	}
	return err
}

// ownFields fills the trigger's own fields alone. Its form is for starts by hand.
func (s *Snapshot) ownFields(w *workflow.Workflow, event map[string]any) ([]journal.Write, error) {
	fields := FormFields(w)
	for i := range fields {
		fields[i].Required = false
	}
	return s.fillForm(w, fields, Values{Input: event})
}

// mailStart discards a mail that cannot be taken, so that it is listed and holds up no other.
func (s *Snapshot) mailStart(w *workflow.Workflow, arrival *service.Arrival) (journal.RunStarted, error) {
	event, start, err := s.readMail(arrival.Raw)
	if limit := s.Config.Limits.FileBytes; arrival.TooLarge {
		err = fault.WithinLimit("it", limit+1, limit)
	} else if err == nil {
		start.Fields, err = s.ownFields(w, event)
	}
	if knownCode(err) != "" {
		start.Discard = "The mail was refused: " + err.Error()
		delete(event, "body")
		delete(event, "attachments")
		if start.Fields, err = s.ownFields(w, event); knownCode(err) != "" {
			start.Fields, err = s.ownFields(w, nil)
		}
	}
	return start, err
}

// public returns the launch of a workflow that takes posts of a kind. Any other does not exist, for their senders.
func (e *Engine) public(ctx context.Context, name string, kind workflow.TriggerType) (runner.Launch, *workflow.Workflow, error) {
	stored, err := e.Store.Workflows.Get(ctx, name, false)
	if fault.CodeOf(err) == fault.NotFound || err == nil && (!stored.Active || stored.Published.Trigger != string(kind)) {
		err = notPublic(kind)
	}
	if err != nil {
		return runner.Launch{}, nil, err
	}
	program, err := e.Runner.Program(ctx, stored.Published.Program)
	if err != nil {
		return runner.Launch{}, nil, err
	}
	if program.Workflow.Trigger.Closed() {
		return runner.Launch{}, nil, notPublic(kind)
	}
	return runner.Launch{Program: stored.Published.Program, Workflow: stored.ID, Version: stored.Published.Number}, program.Workflow, nil
}

func notPublic(kind workflow.TriggerType) error {
	return fault.New(fault.NotFound, "there is no %s at this address", kind)
}
