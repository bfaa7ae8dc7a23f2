package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/store"
)

func (d *driver) perform(command machine.Command) {
	switch c := command.(type) {
	case machine.Cancel:
		if cancel := d.flights[c.ID]; cancel != nil {
			cancel()
		}
	case machine.Nudge:
		d.dispatch(func() func() error {
			err := d.nudge(c)
			return func() error {
				d.nudges--
				return cmp.Or(err, d.readMail())
			}
		})
	case machine.CallModel:
		d.fly(c.ID, c, 0, func(text string) { d.say(d.id, Text{Step: c.Step, Text: text}) })
	case machine.CallTool:
		d.fly(c.ID, c, c.Timeout, nil)
	case machine.ReadFile:
		d.fly(c.ID, c, d.options.Limits.ToolCall, nil)
	case machine.SearchKnowledge:
		d.fly(c.ID, c, d.options.Limits.ToolCall, nil)
	case machine.ReadSkill:
		d.fly(c.ID, c, d.options.Limits.ToolCall, nil)
	case machine.SearchBucket:
		d.fly(c.ID, c, d.options.Limits.ToolCall, nil)
	case machine.AddToBucket:
		d.fly(c.ID, c, d.options.Limits.ToolCall, nil)
	case machine.ReadPlan:
		d.fly(c.ID, c, d.options.Limits.ToolCall, nil)
	default:
		panic(fmt.Sprintf("%T is no command that the runner knows", c)) // drive leaves the run as it is on disk
	}
}

// fly performs a command in the world. A write whose intent is on disk is sent and awaited come
// what may, since to drop it would leave a needless doubt.
func (d *driver) fly(id int, command machine.Command, timeout time.Duration, say func(string)) {
	writes := machine.Durable(command)
	if d.draining && !writes {
		return
	}
	started := time.Now()
	ctx, cancel := context.WithCancel(context.Background())
	if !writes {
		if d.flights == nil {
			d.flights = map[int]context.CancelFunc{}
		}
		d.flights[id] = cancel
	}
	d.dispatch(func() func() error {
		defer cancel()
		var outcome machine.Outcome
		if _, timesItself := command.(machine.CallModel); timesItself {
			outcome = d.world.Perform(ctx, command, say)
		} else {
			limited, release := context.WithDeadline(ctx, started.Add(timeout))
			defer release()
			outcome = d.world.Perform(limited, command, say)
			outcome.Took = time.Since(started)
		}
		outcome.ID = id
		calledOff := errors.Is(ctx.Err(), context.Canceled)
		return func() error { //nolint:unparam // other reports can fail
			delete(d.flights, id)
			if !d.draining || !calledOff || outcome.Reply != nil {
				d.machine.Return(outcome, time.Now())
			}
			return nil
		}
	})
}

func (d *driver) callOff() {
	for _, cancel := range d.flights {
		cancel()
	}
}

// nudge answers a request in the name of the clock, unless a person was quicker.
func (r *Runner) nudge(n machine.Nudge) error {
	for {
		request, err := r.store.Request(context.Background(), n.Request)
		if err == nil {
			now, answer := time.Now(), n.Answer
			if due := request.Due(now); due.Decision != "" {
				answer = due // something more pressing may have come due meanwhile
			}
			err = r.store.Answer(request, answer, now)
		}
		if fault.CodeOf(err) == fault.Conflict {
			return nil
		}
		if !errors.Is(err, store.ErrAnswered) {
			return err
		}
	}
}
