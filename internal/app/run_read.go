package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/telemetry"
	"pawl/internal/value"
)

// A Wait says how long a use case stays with a run. It returns the run once that has ended, needs
// a person or sleeps past the time, or else when the time is up. Meanwhile it sees that the run moves.
type Wait struct {
	For value.Duration `json:"-" query:"wait"`
	// After is a run's `events`: stay until it has more than these.
	After int `json:"-" query:"after"`
}

// on returns the run as the caller may see it, and closes the watcher.
func (w Wait) on(ctx context.Context, watcher *runner.Watcher) (*machine.Run, error) {
	defer watcher.Close()
	caller, err := authorize(ctx, beSignedIn, nil)
	if err != nil {
		return nil, err
	}
	telemetry.Link(ctx, watcher.ID)
	if before, ok := ctx.Value(waitingKey{}).(func()); ok && w.For > 0 {
		before()
	}
	deadline := time.Now().Add(time.Duration(w.For))
	waiting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	run, err := watcher.Await(waiting, func(s machine.Summary) bool {
		return s.Events <= w.After || s.Open == 0 && !s.WakesAt.IsZero() && s.WakesAt.Before(deadline)
	})
	if errors.Is(err, store.ErrUnwritable) { // whoever started the run has not been told its id yet
		err = fmt.Errorf("%w; once that is mended, go on with `pawl resume %s`", err, watcher.ID)
	}
	if err != nil {
		return nil, err
	}
	return viewScopeOf(caller, run.ID, run.Starter).view(context.WithoutCancel(ctx), run, watcher.Runner())
}

// RunInput selects a run.
type RunInput struct {
	ID string `json:"id"`
	Wait
}

// Get returns a run. Its starter is numbered if their name has passed to another.
func (a Runs) Get(ctx context.Context, in RunInput) (*machine.Run, error) {
	run, err := a.readRun(ctx, in)
	if err != nil || run.Starter == "" {
		return run, err
	}
	if caller, err := authorize(ctx, beSignedIn, nil); err != nil || caller.In(run.ID).Name == run.Starter {
		return run, err // the name is still theirs
	}
	namesakes, err := a.store.Users.Namesakes(context.WithoutCancel(ctx)) // a wait that is cut short still gives the run
	shown := *run
	shown.Starter = namesakes.In(run.ID, run.Starter)
	return &shown, err
}

func (a Runs) readRun(ctx context.Context, in RunInput) (*machine.Run, error) {
	s, _, err := a.visibleRun(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if in.For > 0 {
		return in.on(ctx, a.runner.Carry(in.ID))
	}
	run, err := a.runner.View(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return s.view(ctx, run, a.runner)
}

// EventsInput selects a run's events after one of them.
type EventsInput struct {
	ID    string `json:"id"`
	After int    `json:"after,omitempty"`
}

// EventList is a run's journal, or a page of a large run's.
type EventList struct {
	Events []runner.Entry `json:"events"`
	Next   int            `json:"next,omitempty"` // the `after` of the next page
}

// Events returns a run's events so far.
func (a Runs) Events(ctx context.Context, in EventsInput) (*EventList, error) {
	s, _, err := a.visibleRun(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	entries, more, err := a.runner.Entries(ctx, in.ID, in.After, maxPageSize)
	if err != nil {
		return nil, err
	}
	list := &EventList{Events: s.entries(entries)}
	if more {
		list.Next = entries[len(entries)-1].Seq
	}
	return list, nil
}

// CanFollow says why Follow would refuse, if it would.
func (a Runs) CanFollow(ctx context.Context, id string) error {
	_, _, err := a.visibleRun(ctx, id)
	return err
}

// Follow reports a run's events and its models' text as they come, until the run ends. It does not
// move the run.
func (a Runs) Follow(ctx context.Context, in EventsInput, report func(runner.Update) error) error {
	s, _, err := a.visibleRun(ctx, in.ID)
	if err != nil {
		return err
	}
	return a.runner.Follow(ctx, in.ID, in.After, func(whole runner.Update) error {
		if seen, anything := s.update(whole); anything {
			return report(seen)
		}
		return nil
	})
}

// RunFields is a run's fields.
type RunFields struct {
	Fields []machine.Field `json:"fields"`
}

// Fields returns a run's fields, each with the event that wrote it.
func (a Runs) Fields(ctx context.Context, in Identified) (*RunFields, error) {
	list := &RunFields{}
	return list, a.readVisible(ctx, in.ID, func(s viewScope, loaded *runner.Loaded) error {
		list.Fields = s.fields(loaded)
		return nil
	})
}
