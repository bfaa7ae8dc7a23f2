package trigger

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"pawl/internal/delay"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func init() { sources[workflow.Schedule] = source{run: (*live).tick} }

// A place is a schedule's cursor: its next tick, and the rule that gave it.
type place struct {
	Rule string    `json:"rule"`
	Due  time.Time `json:"due"`
	Held *Hold     `json:"held,omitempty"`
}

// A schedule is a trigger's times since it was published or activated.
type schedule struct {
	workflow.Trigger
	cron  *workflow.Cron // nil for an interval
	since time.Time
}

func newSchedule(t workflow.Trigger, since time.Time) (s schedule, err error) {
	if s = (schedule{Trigger: t, since: since}); t.Cron != "" {
		s.cron, err = workflow.ParseCron(t.Cron, t.Timezone)
	}
	return s, err
}

func (s schedule) next(after time.Time) time.Time {
	if s.cron != nil {
		return s.cron.Next(after).UTC()
	}
	return after.Add(time.Duration(s.Every))
}

func (s schedule) first() place {
	return place{Rule: s.Detail(), Due: s.next(s.since.Truncate(time.Second))}
}

// resume returns where to go on from a cursor. A tick that an earlier rule still owes stays due.
func (s schedule) resume(cursor string) place {
	var p place
	if value.Unmarshal([]byte(cursor), &p) != nil || p.Rule != s.Detail() && p.Due.After(s.since) {
		first := s.first()
		p.Rule, p.Due = first.Rule, first.Due
	}
	return p
}

// pass takes a place that is due, and returns the last tick up to now and the place after that.
func (s schedule) pass(p place, now time.Time) (last time.Time, after place) {
	last, after = p.Due, place{Rule: s.Detail(), Due: s.next(p.Due)}
	if p.Rule != s.Detail() {
		after = s.first()
	}
	if s.cron == nil && after.Due.Before(now) {
		after.Due = after.Due.Add(now.Sub(after.Due).Truncate(time.Duration(s.Every)))
	}
	for !after.Due.After(now) {
		last, after.Due = after.Due, s.next(after.Due)
	}
	return last, after
}

// missed tells a tick that nobody was there for from one that is merely a little late.
func (s schedule) missed(p place, now time.Time) bool {
	return p.Rule != s.Detail() || now.Sub(p.Due) > min(max(s.next(p.Due).Sub(p.Due)/2, time.Second), time.Minute)
}

func (l *live) tick(ctx context.Context, w *workflow.Workflow) error {
	s, err := newSchedule(w.Trigger, l.stored.Since)
	if err != nil {
		return err
	}
	p := s.resume(l.stored.Cursor)
	if p.Due.After(time.Now()) {
		err = l.move(l.checkpointAt(p))
	}
	for err == nil && ctx.Err() == nil {
		// A timer stands still while the machine sleeps, and does not see the clock being set.
		switch now := time.Now(); {
		case !p.Due.After(now):
			p, err = l.strike(ctx, s, p, now)
		case p.Held == nil:
			delay.Sleep(ctx, min(p.Due.Sub(now), recheck))
		default:
			if p, err = l.release(ctx, s, p); err == nil && p.Held != nil {
				delay.Sleep(ctx, min(p.Due.Sub(now), holdRecheck))
			}
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (l *live) checkpointAt(p place) store.Checkpoint {
	return l.checkpoint(string(value.Encode(p)), p.Due)
}

// obstacle returns the unfinished run that keeps a tick from starting its own, or nil.
func (l *live) obstacle(ctx context.Context, s schedule) (*store.Run, error) {
	if s.Overlap != "skip" {
		return nil, nil
	}
	return l.Store.Triggers.LastRun(ctx, l.stored.Workflow, true)
}

// strike deals with all the ticks that are due or held as one, whose key is that of the first that is due.
func (l *live) strike(ctx context.Context, s schedule, p place, now time.Time) (place, error) {
	last, after := s.pass(p, now)
	switch unfinished, err := l.obstacle(ctx, s); {
	case err != nil:
		return p, err
	case unfinished != nil && p.Held != nil:
		after.Held = &Hold{Run: unfinished.ID, Since: p.Held.Since, Last: last}
		return after, l.hold(after)
	case unfinished != nil && waitsForPerson(unfinished):
		after.Held = &Hold{Run: unfinished.ID, Since: p.Due, Last: last}
		return after, l.hold(after)
	case s.Missed == "skip" && s.missed(p, now):
		return after, l.skip(after, last, "it was missed")
	case unfinished != nil:
		return after, l.skip(after, last, "run "+unfinished.ID+" had not ended")
	}
	return after, l.start(ctx, s, after, p.Due, last)
}

// release makes up for the held ticks as for missed ones, once nothing is in their way.
func (l *live) release(ctx context.Context, s schedule, p place) (place, error) {
	if unfinished, err := l.obstacle(ctx, s); err != nil || unfinished != nil {
		return p, err
	}
	held := p.Held
	if p.Held = nil; s.Missed == "skip" {
		return p, l.skip(p, held.Last, "it was missed while run "+held.Run+" waited")
	}
	return p, l.start(ctx, s, p, held.Since, held.Last)
}

// start starts one run for the ticks from first to last.
func (l *live) start(ctx context.Context, s schedule, after place, first, last time.Time) error {
	return l.fire(ctx, Event{Key: strconv.FormatInt(first.UnixMilli(), 10), Checkpoint: l.checkpointAt(after), At: last, Fields: TickFields(s.Trigger, last)})
}

func (l *live) skip(after place, tick time.Time, reason string) error {
	if err := l.move(l.checkpointAt(after)); err != nil {
		return err
	}
	return l.Store.Triggers.Refused(l.stored.Activation, fmt.Sprintf("the tick of %s was skipped: %s", tick.Format(time.RFC3339), reason))
}

// TickFields returns a tick's fields. Its time is in the schedule's zone, so that the day is the one that people mean.
func TickFields(t workflow.Trigger, at time.Time) map[string]any {
	if zone, err := time.LoadLocation(t.Timezone); err == nil {
		at = at.In(zone)
	}
	return map[string]any{"scheduled_at": at.Format(time.RFC3339Nano)}
}
