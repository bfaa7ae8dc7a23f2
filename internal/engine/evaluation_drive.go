package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"pawl/internal/delay"
	"pawl/internal/evaluation"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
)

const (
	casesAtOnce = 4
	// outageCases is how many cases in a row may be unscored before a candidate's others are left for later.
	outageCases = 4
)

// A round is one go through the cases that have no score.
type round struct {
	id     string
	number int
}

// adopt takes over the evaluations whose processes have died, until ctx ends.
func (v *Evaluations) adopt(ctx context.Context) {
	for ; ctx.Err() == nil; delay.Sleep(ctx, 5*time.Second) {
		ids, err := v.engine.Store.Evaluations.Running(ctx)
		for _, id := range ids {
			err = cmp.Or(err, v.Carry(ctx, id))
		}
		if err != nil && ctx.Err() == nil && fault.CodeOf(err) != fault.NotFound {
			v.engine.Log.Error("take evaluations over", "error", err)
		}
	}
}

// Carry runs an evaluation in the background, unless it has ended or a living process does so.
func (v *Evaluations) Carry(ctx context.Context, id string) error {
	e := v.engine
	row, err := e.Store.Evaluations.Get(ctx, id)
	if err != nil {
		return err
	}
	if ours, err := e.Store.Evaluations.Claim(ctx, row); !ours || err != nil {
		return err
	}
	e.reconfiguring.Lock() // so that no chore begins once Drain has
	defer e.reconfiguring.Unlock()
	key := round{id, row.Round}
	if _, driven := v.driving.LoadOrStore(key, true); !driven && e.lasting.Err() == nil {
		e.chores.Go(func() {
			defer v.driving.Delete(key)
			err := v.drive(e.lasting, row)
			if err != nil && e.lasting.Err() == nil && !errors.Is(err, store.ErrNotRunning) && fault.CodeOf(err) != fault.NotFound {
				e.Log.Error("run an evaluation", "evaluation", id, "error", err)
			}
		})
	}
	return nil
}

// drive takes one candidate after another, so that a local server need not swap models, and their times compare.
func (v *Evaluations) drive(ctx context.Context, row *store.Evaluation) error {
	evaluations := v.engine.Store.Evaluations
	var plan evaluation.Plan
	if err := journal.Unmarshal(row.Plan, &plan); err != nil {
		return err
	}
	scores, err := evaluations.Scores(ctx, row.ID, 0, plan.Cases)
	if err != nil {
		return err
	}
	scored := map[[2]int]bool{}
	for _, s := range scores {
		scored[[2]int{s.Candidate, s.Case}] = true
	}
	for i, candidate := range plan.Candidates {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(v.atOnce(candidate.Model))
		var unscored atomic.Int32
		for number := 1; number <= plan.Cases && ctx.Err() == nil; number++ {
			if scored[[2]int{i, number}] {
				continue
			}
			group.Go(func() (err error) {
				score := evaluation.Score{Problem: fmt.Sprintf("not tried, since %d cases in a row could not be scored", outageCases)}
				if unscored.Load() < outageCases {
					t := caseTrial{v, row, plan, candidate, fmt.Sprintf("evaluation %s %d %d %d", row.ID, row.Round, i, number)}
					if score, err = t.score(ctx, number); err != nil {
						return err
					}
				}
				if score.Settle(); score.Outcome != evaluation.Unscored {
					unscored.Store(0)
				} else if score.Run != "" {
					unscored.Add(1)
				}
				return evaluations.AddScore(row, store.EvaluationScore{Case: number, Candidate: i, Outcome: string(score.Outcome), Data: journal.Marshal(score)})
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	_, results, err := v.Results(ctx, row)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	return evaluations.Finish(row, journal.Marshal(results))
}

// atOnce sends Ollama one case at a time: it would queue the others, and that would count as their time.
func (v *Evaluations) atOnce(model string) int {
	models := v.engine.Snapshot().Models
	if api, _ := models.Describe(model); api == "ollama" {
		return 1
	}
	_, calls := models.Concurrency(model)
	return min(cmp.Or(calls, casesAtOnce), casesAtOnce)
}

// A caseTrial is one candidate's go at one case.
type caseTrial struct {
	*Evaluations
	row       *store.Evaluation
	plan      evaluation.Plan
	candidate evaluation.Candidate
	key       string // of its run
}

func (t caseTrial) score(ctx context.Context, number int) (score evaluation.Score, err error) {
	e := t.engine
	data, err := e.Store.Evaluations.Case(ctx, t.row.ID, number)
	if err != nil {
		return score, err
	}
	program, err := e.Runner.Program(ctx, t.candidate.Program)
	if err != nil {
		return score, err
	}
	c, start, err := t.opening(data, program, t.plan.Starter)
	if err != nil {
		return evaluation.Score{Problem: "the case does not fit the workflow: " + err.Error()}, nil //nolint:nilerr // the others still run
	}
	if t.candidate.Override {
		start.Model = t.candidate.Model
	}
	recording, score, err := t.run(ctx, program, runner.Launch{Program: t.candidate.Program, Version: t.candidate.Version, Key: t.key, Start: start})
	if err != nil || score.Problem != "" {
		return score, err
	}
	var questions []evaluation.Question
	score.Checks, questions = c.Check(recording)
	for i := 0; i < len(questions) && err == nil && score.Problem == ""; i++ {
		err = t.grade(ctx, &score, questions[i], fmt.Sprintf("%s judge %d", t.key, i))
	}
	return score, err
}

func (t caseTrial) grade(ctx context.Context, score *evaluation.Score, q evaluation.Question, key string) error {
	e := t.engine
	program := &machine.Program{Workflow: e.Parse("judge.yaml", []byte(evaluation.JudgeWorkflow)).Workflow}
	start, err := e.Runs.ByHand(t.plan.Starter, program, Values{Input: q.Input()}, nil, Trial{Test: true, Mocks: &journal.Mocks{}})
	if err != nil {
		score.Problem = "the judge cannot be asked: " + err.Error()
		return nil
	}
	start.Model = t.plan.Judge
	recording, measured, err := t.run(ctx, program, runner.Launch{Key: key, Start: start})
	if err == nil {
		score.Grade(q, recording.Run, measured)
	}
	return err
}

// run starts a run, or finds the one that has its key, and sees it to its end.
func (t caseTrial) run(ctx context.Context, program *machine.Program, launch runner.Launch) (_ *machine.Recording, measured evaluation.Score, err error) {
	e := t.engine
	launch.Workflow, launch.Start.Evaluation, launch.With = t.row.Workflow, t.row.ID, []store.Write{e.Store.Evaluations.Holding(t.row)}
	if launch.Program == "" {
		if launch.Program, err = e.Runner.Freeze(program); err != nil {
			return nil, measured, err
		}
	}
	watcher, err := e.Runner.Start(ctx, launch)
	if err != nil {
		return nil, measured, err
	}
	defer watcher.Close()
	run, err := watcher.Await(ctx, always)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, measured, err
	} else if !run.Status.Ended() {
		return nil, measured, fmt.Errorf("run %s is still %s", run.ID, run.Status)
	}
	loaded, err := e.Runner.Load(ctx, run.ID)
	if err != nil {
		return nil, measured, err
	}
	recording, err := machine.Record(run.ID, loaded.Program, e.Snapshot().Limits, loaded.Events)
	return recording, evaluation.Measure(run.ID, loaded.Events), err
}
