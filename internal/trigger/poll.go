package trigger

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

func init() {
	sources[workflow.Poll] = source{run: (*live).poll}
	sources[workflow.App] = source{begin: (*Keeper).refuseRival, run: (*live).poll}
}

// longestBackoff bounds the pause after failures, unless the trigger's interval is longer.
const longestBackoff = 15 * time.Minute

// refuseRival keeps two workflows from taking each other's items.
func (k *Keeper) refuseRival(ctx context.Context, w *workflow.Workflow, previous store.Trigger) (string, error) {
	own, err := k.listOf(previous.Workflow, w)
	if err != nil || !own.Exclusive {
		return "", err
	}
	triggers, err := k.Store.Triggers.List(ctx)
	for _, t := range triggers {
		if t.Kind != string(workflow.App) || t.Workflow == previous.Workflow {
			continue
		}
		program, err := k.Program(ctx, t.Program)
		if err != nil {
			return "", err
		}
		if other, err := k.listOf(t.Workflow, program.Workflow); err == nil && other.Exclusive && other.origin == own.origin {
			return "", fault.New(fault.Conflict, "%s gives each event to one reader, and the workflow %s already follows this account: use another account, or remove that workflow or its trigger",
				w.Trigger.On, program.Workflow.Name)
		}
	}
	return "", err
}

// poll reads a list again and again. Each poll is whole in itself, so after an error the next one
// simply finds what has no run yet.
func (l *live) poll(ctx context.Context, w *workflow.Workflow) error {
	p, err := l.poller(w)
	if err != nil {
		return err
	}
	every := p.list.every
	healthy := l.stored.FailingSince.IsZero() && !l.stored.CheckedAt.Before(l.stored.Since)
	if healthy && p.position.Seeded {
		delay.Sleep(ctx, min(time.Until(l.stored.NextAt), every))
	}
	for failures := 0; ctx.Err() == nil; {
		began := time.Now()
		p.next = began.Add(every)
		switch again, err := p.once(ctx, began); {
		case ctx.Err() != nil:
		case errors.Is(err, errUnsaved), errors.Is(err, store.ErrRetired):
			return err
		case err != nil:
			l.report(ctx, l.stored.Activation, err)
			p.next = time.Now().Add(delay.Backoff(min(every, recheck), min(failures, 10), max(every, longestBackoff)))
			healthy, p.recent = false, nil
			failures++
		case again:
			continue
		case !healthy:
			if err := p.save(store.SeenChanges{}); err != nil {
				return err
			}
			healthy, failures = true, 0
		}
		if ctx.Err() == nil {
			l.checks.note(l.stored.Activation, store.Check{At: time.Now(), Next: p.next})
		}
		delay.Sleep(ctx, time.Until(p.next))
	}
	return nil
}

// quietChecks gathers the times of all triggers' polls, so that one that finds nothing writes nothing.
type quietChecks struct {
	mu      sync.Mutex
	pending map[store.Activation]store.Check
}

func (q *quietChecks) note(a store.Activation, c store.Check) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.pending == nil {
		q.pending = map[store.Activation]store.Check{}
	}
	q.pending[a] = c
}

func (q *quietChecks) take() map[store.Activation]store.Check {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer clear(q.pending)
	return maps.Clone(q.pending)
}

// saveChecks commits the gathered times now and then, and once more as ctx ends.
func (k *Keeper) saveChecks(ctx context.Context) {
	for ctx.Err() == nil {
		delay.Sleep(ctx, recheck)
		if checks := k.checks.take(); len(checks) > 0 {
			if err := k.Store.Triggers.Checked(checks); err != nil {
				k.Log.Error("note the times of polls", "error", err)
			}
		}
	}
}
