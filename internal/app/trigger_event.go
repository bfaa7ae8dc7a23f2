package app

import (
	"context"

	"slices"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/secret"
	"pawl/internal/service/mail"
	"pawl/internal/store"
	"pawl/internal/telemetry"
	"pawl/internal/trigger"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func (a *App) newKeeper(secrets *secret.Resolver) *trigger.Keeper {
	return &trigger.Keeper{Options: trigger.Options{
		Store: a.store, Catalog: a.catalog, Secrets: secrets, Log: a.log,
		Program: a.runner.Program, Start: a.startEvent, Unhealthy: a.courier.TriggerUnhealthy,
	}}
}

// triggerCursor says what a workflow's trigger lacks, and where it is to begin.
func (a *App) triggerCursor(ctx context.Context, id string, w *workflow.Workflow) (string, error) {
	if a.demo && w.Trigger.Type == workflow.Email {
		return "", nil
	}
	previous, err := a.store.Trigger(ctx, id)
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return "", err
	}
	return a.triggers.Begin(ctx, w, previous.Cursor)
}

// accept starts an event's run. Unlike a person's start, it is not refused for want of a model:
// the event would be lost, while a failed run can be resumed.
func (a *App) accept(ctx context.Context, launch runner.Launch) (id string, err error) {
	launch.Start.Filter = true
	a.rehearse(launch.Workflow, &launch.Start)
	watcher, err := a.runner.Start(ctx, launch)
	if err != nil {
		return "", err
	}
	defer watcher.Close()
	telemetry.Link(ctx, watcher.ID)
	return watcher.ID, nil
}

func (a *App) startEvent(ctx context.Context, t store.Trigger, e trigger.Event) error {
	program, err := a.runner.Program(ctx, t.Program)
	if err != nil {
		return err
	}
	launch := runner.Launch{Program: t.Program, Workflow: t.Workflow, Version: t.Version, Key: e.Key, Mark: &e.Mark}
	if e.Mail != nil {
		launch.Start, err = a.mailStart(program.Workflow, e.Mail)
	} else {
		launch.Start, err = a.ownStart(program.Workflow, map[string]any{"scheduled_at": scheduledAt(program.Workflow, e.ScheduledAt)})
	}
	if err == nil {
		_, err = a.accept(ctx, launch)
	}
	return err
}

// scheduledAt writes a time in the schedule's zone, so that its day is the one that people mean.
func scheduledAt(w *workflow.Workflow, at time.Time) string {
	if zone, err := time.LoadLocation(w.Trigger.Timezone); err == nil {
		at = at.In(zone)
	}
	return at.Format(time.RFC3339Nano)
}

// ownStart fills the trigger's own fields alone. Its form is for starts by hand.
func (a *App) ownStart(w *workflow.Workflow, event map[string]any) (start journal.RunStarted, err error) {
	fields := form(w)
	for i := range fields {
		fields[i].Required = false
	}
	start.Fields, err = a.fillForm(w, fields, Values{Input: event})
	return start, err
}

// mailStart discards a mail that cannot be taken, so that it is listed and holds up no other.
func (a *App) mailStart(w *workflow.Workflow, arrival *mail.Arrival) (start journal.RunStarted, err error) {
	event, discard, err := a.readMail(arrival.Raw)
	if limit := a.config.Limits.FileBytes; arrival.TooLarge {
		err = withinLimit("it", limit+1, limit)
	} else if err == nil {
		start, err = a.ownStart(w, event)
	}
	if knownCode(err) != "" {
		discard = "The mail was refused: " + err.Error()
		delete(event, "body")
		delete(event, "attachments")
		if start, err = a.ownStart(w, event); knownCode(err) != "" {
			start, err = a.ownStart(w, nil)
		}
	}
	start.Discard = discard
	return start, err
}

// public returns the launch of a workflow that takes posts of a kind. Any other does not exist, for their senders.
func (a *App) public(ctx context.Context, name string, kind workflow.TriggerType) (runner.Launch, *workflow.Workflow, error) {
	stored, err := a.store.Workflow(ctx, name, false)
	if fault.CodeOf(err) == fault.NotFound || err == nil && (!stored.Active || stored.Published.Trigger != string(kind)) {
		err = notPublic(kind)
	}
	if err != nil {
		return runner.Launch{}, nil, err
	}
	program, err := a.runner.Program(ctx, stored.Published.Program)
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

// Accepted names the run that an event has started.
type Accepted struct {
	ID string `json:"id"`
}

// Hook starts a run for a post to a workflow's webhook. It needs the webhook's secret, and no caller.
func (a *App) Hook(ctx context.Context, name string, post trigger.Post) (_ *Accepted, err error) {
	launch, w, err := a.public(ctx, name, workflow.Webhook)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			a.triggers.Refused(ctx, launch.Workflow, err)
		}
	}()
	delivery, err := a.triggers.Receive(ctx, w.Trigger, post)
	if err != nil {
		return nil, err
	}
	launch.Start, err = a.opening(w, Values{Input: map[string]any{"payload": delivery.Payload}}, nil)
	if err != nil && fault.CodeOf(err) != fault.Invalid {
		return nil, err
	}
	event, key := eventFields{w.Fields, launch.Start.Fields}, delivery.ID
	if err == nil && w.Trigger.Key != nil {
		key, err = event.key(w.Trigger)
	}
	// A sender's other events, such as a ping, need not have what this workflow's own have.
	if err != nil && !event.unwanted(w.Trigger) {
		return nil, err
	}
	if key != "" {
		launch.Key = trigger.Key(launch.Workflow, "webhook", key)
	}
	id, err := a.accept(ctx, launch)
	return &Accepted{id}, err
}

// eventFields are what a trigger's expressions see before there is a run.
type eventFields struct {
	declared workflow.Fields
	writes   []journal.Write
}

func (e eventFields) Lookup(name string) (*value.Field, value.Cell) {
	field := e.declared[name]
	if i := slices.IndexFunc(e.writes, func(w journal.Write) bool { return w.Field == name }); i >= 0 {
		return field, value.Cell{Value: e.writes[i].Value}
	} else if field != nil {
		return field, value.Cell{Value: field.Default}
	}
	return nil, value.Cell{}
}

func (eventFields) Now() time.Time { return time.Now() }

func (eventFields) Starter() string { return "" }

func (e eventFields) key(t workflow.Trigger) (string, error) {
	v, _, err := t.Key.Eval(e)
	if err != nil {
		return "", invalid("the trigger's key: %v", err)
	}
	if v == nil {
		return "", nil
	}
	return value.Format(v), nil
}

func (e eventFields) unwanted(t workflow.Trigger) bool {
	if t.When == nil {
		return false
	}
	holds, _, err := t.When.Eval(e)
	return err == nil && holds == false
}
