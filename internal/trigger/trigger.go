// Package trigger turns what happens outside into events: it keeps schedules, watches mailboxes, polls lists,
// checks webhooks, and notes how well each trigger works.
//
// An event's run and its trigger's cursor are committed together, and only if the cursor is still
// where the event was read. So any number of keepers may share a database, though one is enough.
package trigger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/secret"
	"pawl/internal/service"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

const (
	// Grace is how long a trigger may fail before people hear of it.
	Grace = time.Minute
	// recheck is the time between looks at what announces no change, such as a secret or the wall clock.
	recheck = 30 * time.Second
	// rest follows each look at the list of triggers, since a busy database changes all the time.
	rest = 200 * time.Millisecond
)

// An Event is what starts one run.
type Event struct {
	Key        string // the same whenever the event is seen again
	Checkpoint store.Checkpoint

	At     time.Time      // when it happened
	Fields map[string]any // the trigger's own, unless they are to be read from Mail
	Mail   *service.Arrival
	Chain  tool.Chain // the runs that led to it, unless Mail tells

	Files   []service.Upload // those that Fields name
	Discard string           // why its run is only listed, and does no work
}

// Options hold what a Keeper works with.
type Options struct {
	Store   *store.Store
	Catalog *service.Catalog
	Secrets *secret.Resolver
	Log     *slog.Logger
	RunsURL string // with a run's id after it, that run's page

	Program func(ctx context.Context, id string) (*machine.Program, error)
	// Start commits an event's run together with its checkpoint.
	Start func(ctx context.Context, t store.Trigger, e Event) error
	// Reply gives a mail to the runs that wait for it, and reports whether any has it.
	Reply func(ctx context.Context, a *service.Arrival) (bool, error)
	// Call makes a workflow's reading call at its service's pace, and returns the files that the result names.
	Call func(ctx context.Context, workflow string, call tool.Call) (tool.Outcome, []service.Upload)
	// Unhealthy is called at each failure of a trigger that has not worked for the Grace, and at
	// each tick that is held.
	Unhealthy func(workflow string, since time.Time, cause error) error
}

// A Keeper keeps the published workflows' triggers going.
type Keeper struct {
	Options

	checks quietChecks
}

// Run keeps the live triggers of some types going, and follows what is published, until ctx ends. It may be
// called again afterwards.
func (k *Keeper) Run(ctx context.Context, wanted func(workflow.TriggerType) bool) {
	var working sync.WaitGroup
	defer working.Wait()
	working.Go(func() { k.saveChecks(ctx) })
	running := map[store.Activation]context.CancelFunc{}
	for {
		republished, changed := k.Store.Triggers.Republished(), k.Store.Changed()
		triggers, err := k.Store.Triggers.List(ctx)
		if err == nil {
			triggers = slices.DeleteFunc(triggers, func(t store.Trigger) bool { return !wanted(workflow.TriggerType(t.Kind)) })
			running = k.reconcile(ctx, &working, running, triggers)
		} else if ctx.Err() == nil {
			k.Log.Error("list the triggers", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-republished:
		case <-changed:
			delay.Sleep(ctx, rest)
		case <-time.After(5 * time.Second):
		}
	}
}

func (k *Keeper) reconcile(ctx context.Context, working *sync.WaitGroup, before map[store.Activation]context.CancelFunc, triggers []store.Trigger) map[store.Activation]context.CancelFunc {
	now := map[store.Activation]context.CancelFunc{}
	for _, t := range triggers {
		if stop, ok := before[t.Activation]; ok {
			now[t.Activation] = stop
			delete(before, t.Activation)
		} else if t.Version != 0 {
			own, stop := context.WithCancel(ctx)
			now[t.Activation] = stop
			working.Go(func() { k.keep(own, t.Activation) })
		}
	}
	for _, stop := range before {
		stop()
	}
	return now
}

// keep starts from the stored cursor, and does so again after each error.
func (k *Keeper) keep(ctx context.Context, a store.Activation) {
	for failures := 0; ctx.Err() == nil; {
		stored, err := k.Store.Triggers.Get(ctx, a.Workflow)
		if fault.CodeOf(err) == fault.NotFound || err == nil && stored.Activation != a {
			return
		}
		began := time.Now()
		if err == nil {
			err = (&live{k, stored}).run(ctx)
		}
		if ctx.Err() != nil || errors.Is(err, store.ErrRetired) {
			continue
		}
		if time.Since(began) > recheck {
			failures = 0
		}
		k.report(ctx, a, err)
		delay.Sleep(ctx, delay.Backoff(time.Second, failures, recheck))
		failures++
	}
}

// report notes the outcome of a check.
func (k *Keeper) report(ctx context.Context, a store.Activation, cause error) {
	var err error
	if cause == nil {
		err = k.Store.Triggers.Works(a)
	} else {
		err = k.failed(ctx, a, cause)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrRetired) {
		k.Log.Error("note a trigger's health", "workflow", a.Workflow, "error", err)
	}
}

func (k *Keeper) failed(ctx context.Context, a store.Activation, cause error) error {
	problem := k.describe(cause)
	k.Log.Warn("a trigger does not work", "workflow", a.Workflow, "error", problem)
	if err := k.Store.Triggers.Failed(a, problem); err != nil {
		return err
	}
	stored, err := k.Store.Triggers.Get(ctx, a.Workflow)
	if err != nil || stored.FailingSince.IsZero() || time.Since(stored.FailingSince) < Grace {
		return err
	}
	return k.Unhealthy(a.Workflow, stored.FailingSince, cause)
}

// Refused notes why a post started no run: once a second at most, since anyone can cause that.
func (k *Keeper) Refused(ctx context.Context, workflow string, cause error) {
	if stored, err := k.Store.Triggers.Get(ctx, workflow); err == nil && time.Since(stored.RefusedAt) > time.Second {
		_ = k.Store.Triggers.Refused(stored.Activation, k.describe(cause)) // the sender is told in any case
	}
}

// describe returns text that both databases can hold.
func (k *Keeper) describe(err error) string {
	return value.Storable(fmt.Sprintf("%.1000s", k.Secrets.Redact(err.Error())))
}

// A live trigger is one activation at work.
type live struct {
	*Keeper
	stored store.Trigger // its Cursor follows each checkpoint
}

// run returns an error, if only that of its context.
func (l *live) run(ctx context.Context) error {
	program, err := l.Program(ctx, l.stored.Program)
	if err != nil {
		return err
	}
	if run := sources[program.Workflow.Trigger.Type].run; run != nil {
		err = run(l, ctx, program.Workflow)
	} else if err = l.Store.Triggers.Works(l.stored.Activation); err == nil {
		<-ctx.Done()
	}
	return cmp.Or(err, ctx.Err())
}

func (l *live) checkpoint(cursor string, next time.Time) store.Checkpoint {
	return store.Checkpoint{Activation: l.stored.Activation, From: l.stored.Cursor, Cursor: cursor, NextAt: next}
}

func (l *live) move(c store.Checkpoint) error {
	err := l.Store.Triggers.Move(c)
	if err == nil {
		l.stored.Cursor = c.Cursor
	}
	return err
}

// fire starts an event's run, unless it has one.
func (l *live) fire(ctx context.Context, e Event) error {
	e.Key = Key(l.stored.Workflow, l.stored.Kind, e.Key)
	_, err := l.Store.RunByKey(ctx, e.Key)
	if fault.CodeOf(err) != fault.NotFound {
		if err != nil {
			return err
		}
		return l.move(e.Checkpoint)
	}
	if err := l.Start(ctx, l.stored, e); err != nil {
		return err
	}
	l.stored.Cursor = e.Checkpoint.Cursor
	return nil
}

// Key returns the key under which one event of a workflow starts its run, whichever version is published.
func Key(workflow string, event ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", workflow, event)))
}
