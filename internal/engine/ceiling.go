package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"pawl/internal/chat"
	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/value"
)

// Ceilings keeps what workflows and plans may spend in a day.
type Ceilings struct{ engine *Engine }

// A ceiling is one limit as it stands for one run today.
type ceiling struct {
	counter store.Counter
	most    store.Spend
	setting string // that raises it
}

// ceilingOf reads a stored workflow's per_day from its published version, so that a new one also holds for the runs that wait.
func (c Ceilings) ceilingOf(ctx context.Context, run *store.Run, kind store.Queued, day store.Day) (ceiling, error) {
	e := c.engine
	limits, counter := e.Snapshot().Config.Limits, store.Counter{Subject: string(kind) + " " + run.Workflow, Day: day}
	if kind == store.ForPlanCalls {
		counter.Subject = string(kind) + " " + run.ID
		return ceiling{counter, store.Spend{Count: int64(limits.PlanCalls)}, "limits.plan_calls"}, nil
	}
	own, err := e.Runner.Program(ctx, run.Program)
	latest := own
	if err == nil && run.Version > 0 {
		var stored *store.Workflow
		if stored, err = e.Store.Workflows.Get(ctx, run.Workflow, false); err == nil {
			latest, err = e.Runner.Program(ctx, stored.Published.Program)
		} else if fault.CodeOf(err) == fault.NotFound {
			err = nil
		}
	}
	if err != nil {
		return ceiling{}, err
	}
	switch perDay := latest.Workflow.Budget.PerDay; {
	case kind == store.ForDailyRuns:
		return ceiling{counter, store.Spend{Count: perDay.Runs}, "budget.per_day"}, nil
	case perDay.Spends():
		dollars, _ := decimal.NewFromString(string(perDay.Cost)) // zero if there is none
		return ceiling{counter, store.Spend{Tokens: perDay.Tokens, Cost: billionths(dollars)}, "budget.per_day"}, nil
	case machine.Anonymous(own.Workflow, run.Starter):
		return ceiling{counter, store.Spend{Tokens: int64(limits.AnonymousTokens), Cost: billionths(limits.AnonymousCost)}, "limits.anonymous_tokens and limits.anonymous_cost, or the workflow's budget.per_day"}, nil
	}
	return ceiling{counter: counter}, nil
}

func billionths(dollars decimal.Decimal) int64 {
	return decimal.Min(dollars, decimal.New(1, 9)).Shift(9).Ceil().IntPart()
}

func (c ceiling) String() string {
	var parts []string
	if c.most.Count > 0 {
		parts = append(parts, humanize.Comma(c.most.Count))
	}
	if c.most.Tokens > 0 {
		parts = append(parts, humanize.Comma(c.most.Tokens)+" tokens")
	}
	if c.most.Cost > 0 {
		parts = append(parts, "$"+decimal.New(c.most.Cost, -9).String())
	}
	return fmt.Sprintf("%s a day (%s)", strings.Join(parts, " or "), c.setting)
}

func waiversOf(run string, kind store.Queued, day store.Day) store.Counter {
	return store.Counter{Subject: "waived " + string(kind) + " " + run, Day: day}
}

// meter is the runner's Meter. A model call is charged an estimate of its input first, so that calls
// which start together, on any nodes, see each other. A crash leaves that estimate counted.
func (c Ceilings) meter(ctx context.Context, run *store.Run, command machine.Command, perform func() machine.Outcome) (machine.Outcome, store.Queued) {
	counts, day, one := machine.CeilingsOf(command), store.DayOf(time.Now()), store.Spend{Count: 1}
	var planCounter, spendCounter store.Counter
	var estimate store.Spend
	var ok bool
	if counts.Runs {
		if _, ok = c.charge(ctx, run, store.ForDailyRuns, day, one); !ok {
			return machine.Outcome{}, store.ForDailyRuns
		}
	}
	if counts.Plan {
		if planCounter, ok = c.charge(ctx, run, store.ForPlanCalls, day, one); !ok {
			return machine.Outcome{}, store.ForPlanCalls
		}
	}
	if counts.Spend {
		const tokenBytes = 5 // more than is usual, since too high an estimate would hold up other calls for nothing
		request := command.(machine.CallModel).Request
		estimate = spendOf(c.engine.Snapshot().Models.Estimate(request.Model, int64(len(value.Encode(request))/tokenBytes)))
		if spendCounter, ok = c.charge(ctx, run, store.ForDailySpend, day, estimate); !ok {
			if counts.Plan {
				c.correct(planCounter, store.Spend{Count: -1})
			}
			return machine.Outcome{}, store.ForDailySpend
		}
	}
	outcome := perform()
	if counts.Spend && outcome.Reply != nil {
		c.correct(spendCounter, spendOf(outcome.Reply.Usage).Minus(estimate))
	} else if counts.Spend {
		c.correct(spendCounter, spendOf(outcome.Failure.Usage).Minus(estimate))
	}
	return outcome, ""
}

func spendOf(u chat.Usage) store.Spend {
	return store.Spend{Tokens: u.Tokens(), Cost: billionths(u.Cost)}
}

func (c Ceilings) correct(counter store.Counter, by store.Spend) {
	if err := c.engine.Store.Spending.Charge(counter, by, store.Spend{}); err != nil {
		c.engine.Log.Error("count what a model call has used", "error", err)
	}
}

// charge reports whether a run may go on. After an error it may not, and Review lets it try again.
func (c Ceilings) charge(ctx context.Context, run *store.Run, kind store.Queued, day store.Day, amount store.Spend) (store.Counter, bool) {
	e := c.engine
	limit, err := c.ceilingOf(ctx, run, kind, day)
	if err == nil {
		err = e.Store.Spending.Charge(limit.counter, amount, limit.most)
	}
	if errors.Is(err, store.ErrCeiling) {
		var waivers store.Spend
		if waivers, err = e.Store.Spending.Spent(ctx, waiversOf(run.ID, kind, day)); err == nil && waivers.Count == 0 {
			err = store.ErrCeiling
		} else if err == nil && kind == store.ForPlanCalls { // each waiver allows as many calls again
			limit.most.Count *= 1 + waivers.Count
			err = e.Store.Spending.Charge(limit.counter, amount, limit.most)
		} else if err == nil {
			err = e.Store.Spending.Charge(limit.counter, amount, store.Spend{})
		}
	}
	allowed := err == nil
	if errors.Is(err, store.ErrCeiling) {
		err = e.Snapshot().Courier.CeilingReached(run, kind, limit.counter, limit.String())
	}
	if err != nil && ctx.Err() == nil {
		e.Log.Error("keep a ceiling", "run", run.ID, "error", err)
	}
	return limit.counter, allowed
}

// Waive lets a run that waits at a ceiling go on past it today. The caller then carries the run.
func (c Ceilings) Waive(run *store.Run, by string, receipt *store.Receipt) error {
	audit := store.AuditEntry{Actor: by, Action: "run.waive", Subject: run.ID, Detail: map[string]any{"ceiling": run.Queued}, Receipt: receipt.ForRun(run.ID)}
	return c.engine.Store.Spending.Waive(run, waiversOf(run.ID, run.Queued, store.DayOf(time.Now())), audit)
}

// Review wakes the runs whose ceiling is no longer reached, as after it was raised.
func (c Ceilings) Review(ctx context.Context) {
	waiting, err := c.engine.Store.Spending.Waiting(ctx)
	for _, run := range waiting {
		err = cmp.Or(c.review(ctx, run), err)
	}
	if err != nil && ctx.Err() == nil {
		c.engine.Log.Error("look at the runs that wait at a ceiling", "error", err)
	}
}

func (c Ceilings) review(ctx context.Context, run *store.Run) error {
	spending, day := c.engine.Store.Spending, store.DayOf(time.Now())
	limit, err := c.ceilingOf(ctx, run, run.Queued, day)
	if err != nil {
		return err
	}
	if run.Queued == store.ForPlanCalls {
		waivers, err := spending.Spent(ctx, waiversOf(run.ID, run.Queued, day))
		if limit.most.Count *= 1 + waivers.Count; err != nil {
			return err
		}
	}
	if spent, err := spending.Spent(ctx, limit.counter); err != nil || spent.Reached(limit.most) {
		return err
	}
	ids, err := spending.Release(run)
	slices.Sort(ids)
	c.engine.Runner.Hasten(ids)
	return err
}

// keep reviews now and then, for whatever another process has changed.
func (c Ceilings) keep(ctx context.Context) {
	for ctx.Err() == nil {
		c.Review(ctx)
		delay.Sleep(ctx, 10*time.Second)
	}
}
