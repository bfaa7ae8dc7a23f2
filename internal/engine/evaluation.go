package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"pawl/internal/evaluation"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// Evaluations runs evaluations. Each case is a test run with a key of its own, so whoever takes an
// evaluation over finds the runs that were under way, and repeats none that has ended.
type Evaluations struct {
	engine  *Engine
	driving sync.Map // of round
}

// An Evaluated is one text of the workflow that is to be evaluated.
type Evaluated struct {
	Version int
	Hash    string
	Program *machine.Program
}

// FormOf returns what the cases of some versions of a workflow may fill and expect.
func FormOf(versions ...*workflow.Workflow) (form evaluation.Form) {
	for _, w := range versions {
		var inputs []string
		for _, field := range FormFields(w) {
			inputs = append(inputs, field.Name)
		}
		form.Add(w, inputs)
	}
	return form
}

// TrialOf returns the terms on which a workflow is checked for some cases.
func TrialOf(set *evaluation.Set, read func(string) ([]byte, error)) (Trial, error) {
	t := Trial{Test: true}
	if !set.Mocked {
		return t, nil
	}
	t.Mocks = &journal.Mocks{Tools: map[string]journal.Replies[journal.ToolMock]{}, Knowledge: map[string]string{}}
	for _, c := range set.Cases {
		maps.Copy(t.Mocks.Tools, c.Mocks.Tools)
		maps.Copy(t.Mocks.Knowledge, c.Mocks.Knowledge)
	}
	for _, name := range set.Catalog {
		data, err := read(name)
		if err != nil {
			return t, invalid("catalog: %v", err)
		}
		tools, err := ReadCatalog(name, data)
		if err != nil {
			return t, err
		}
		t.Catalog = append(t.Catalog, tools...)
	}
	return t, nil
}

// A NewEvaluation tries each text with each model, or without any with its own.
type NewEvaluation struct {
	ID, Workflow string
	Plan         evaluation.Plan // without its candidates
	Texts        []Evaluated
	Models       []string
	Cases        []*evaluation.Case
	Audit        store.AuditEntry
}

// Start refuses an evaluation unless all of it can run, and otherwise stores it and begins.
func (v *Evaluations) Start(ctx context.Context, n NewEvaluation) error {
	e := v.engine
	if count := len(n.Texts) * max(len(n.Models), 1); count > evaluation.MaxCandidates {
		return invalid("these models and versions make %d combinations, and an evaluation takes at most %d", count, evaluation.MaxCandidates)
	}
	cases, problems := make([]store.EvaluationCase, len(n.Cases)), evaluation.Problems{File: cmp.Or(n.Plan.Source, "the runs")}
	for i, c := range n.Cases {
		cases[i] = store.EvaluationCase{Name: value.Storable(c.Name), Data: journal.Marshal(c)}
		for _, text := range n.Texts {
			if c.Origin == "" { // a run whose input no longer fits is unscored, since nobody can mend it
				_, _, err := v.opening(cases[i].Data, text.Program, n.Plan.Starter)
				problems.Add(c.Line, err)
			}
		}
	}
	if err := problems.Err(); err != nil {
		return err
	}
	if err := v.modelsReady(ctx, n); err != nil {
		return err
	}
	var programs []string
	for _, text := range n.Texts {
		program, err := e.Runner.Freeze(text.Program)
		if err != nil {
			return err
		}
		programs = append(programs, program)
		own := cmp.Or(strings.Join(modelsOf(text.Program, text.Program.Workflow.Steps), "+"), "default")
		for i := range max(len(n.Models), 1) {
			c := evaluation.Candidate{Subject: evaluation.Subject{Model: own, Version: text.Version, Hash: text.Hash}, Program: program}
			if len(n.Models) > 0 {
				c.Model = n.Models[i]
			}
			c.Override = len(n.Models) > 0
			n.Plan.Candidates = append(n.Plan.Candidates, c)
		}
	}
	n.Plan.Cases = len(cases)
	if err := e.Store.Evaluations.Create(ctx, &store.Evaluation{ID: n.ID, Workflow: n.Workflow, Plan: journal.Marshal(n.Plan)}, cases, programs, n.Audit); err != nil {
		return err
	}
	return v.Carry(ctx, n.ID)
}

func (v *Evaluations) modelsReady(ctx context.Context, n NewEvaluation) error {
	s := v.engine.Snapshot()
	var err error
	for _, text := range n.Texts {
		models := n.Models
		if len(models) == 0 {
			models = modelsOf(text.Program, text.Program.Workflow.Steps)
		}
		err = cmp.Or(err, s.modelsReady(text.Program.Workflow, models))
	}
	if err == nil && (n.Plan.Judge != "default" || slices.ContainsFunc(n.Cases, func(c *evaluation.Case) bool { return c.Judge != "" })) {
		if err = s.Models.Ready(n.Plan.Judge); err != nil {
			err = invalid("the judge: %v", err)
		}
	}
	if err != nil && v.engine.caughtUp(ctx, s) { // it may just have been connected on another node
		return v.modelsReady(ctx, n)
	}
	return err
}

// opening reads a stored case as one text of the workflow takes it, and returns the first event of its run.
func (v *Evaluations) opening(data []byte, program *machine.Program, starter string) (c *evaluation.Case, start journal.RunStarted, err error) {
	c, w := &evaluation.Case{}, program.Workflow
	if err := journal.Unmarshal(data, c); err != nil {
		return nil, start, err
	}
	if c.Origin == "" {
		start, err = v.engine.Runs.ByHand(starter, program, Values{Input: c.Input}, c.SavedMail, Trial{Test: true, Mocks: &c.Mocks, Course: c.Course})
		return c, start, cmp.Or(err, c.Expect.Fit(w.Fields))
	}
	// The workflow may have lost a field, a step or a tool since the run.
	inputs := FormOf(w).Inputs
	maps.DeleteFunc(c.Input, func(name string, _ any) bool { return !slices.Contains(inputs, name) })
	start, err = v.engine.Runs.ByHand(starter, program, Values{Input: c.Input}, nil, Trial{Test: true, Course: c.Course})
	start.Mocks = &c.Mocks
	return c, start, cmp.Or(err, v.engine.Snapshot().withMockedFiles(&start))
}

// Results sums an evaluation's scores up, for each candidate.
func (v *Evaluations) Results(ctx context.Context, row *store.Evaluation) (plan evaluation.Plan, results []evaluation.Result, err error) {
	if err := journal.Unmarshal(row.Plan, &plan); err != nil {
		return plan, nil, err
	}
	if len(row.Results) > 0 {
		err = journal.Unmarshal(row.Results, &results)
		return plan, results, err
	}
	stored, err := v.engine.Store.Evaluations.Scores(ctx, row.ID, 0, plan.Cases)
	scores := make([][]evaluation.Score, len(plan.Candidates))
	for _, s := range stored {
		var score evaluation.Score
		err = cmp.Or(err, journal.Unmarshal(s.Data, &score))
		scores[s.Candidate] = append(scores[s.Candidate], score)
	}
	for i, c := range plan.Candidates {
		results = append(results, evaluation.Sum(c.Subject, scores[i]))
	}
	return plan, results, err
}

// Cancel ends an evaluation, and stops the runs that it has under way.
func (v *Evaluations) Cancel(ctx context.Context, id string, audit store.AuditEntry) error {
	if err := v.engine.Store.Evaluations.Cancel(id, audit); err != nil {
		return err
	}
	return v.stopRuns(ctx, id, audit.Actor)
}

// Remove deletes an evaluation with its runs.
func (v *Evaluations) Remove(ctx context.Context, id string, audit store.AuditEntry) error {
	e := v.engine
	if err := e.Store.Evaluations.Remove(id, audit); err != nil {
		return err
	}
	if err := v.stopRuns(ctx, id, audit.Actor); err != nil {
		return err
	}
	runs, err := e.Store.Evaluations.Runs(ctx, id, true)
	if err != nil {
		return err
	}
	return e.Store.RemoveRuns(runs)
}

func (v *Evaluations) stopRuns(ctx context.Context, id, by string) error {
	e := v.engine
	runs, err := e.Store.Evaluations.Runs(ctx, id, false)
	for i := 0; i < len(runs) && err == nil; i++ {
		var run *store.Run
		if run, err = e.Store.Run(ctx, runs[i]); err == nil {
			err = e.Runs.Stop(ctx, run, by)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for i := 0; i < len(runs) && err == nil; i++ {
		watcher := e.Runner.Carry(runs[i])
		_, err = watcher.Await(ctx, always)
		watcher.Close()
	}
	if fault.CodeOf(err) == fault.NotFound { // it was deleted meanwhile
		return nil
	}
	return err
}

func always(machine.Summary) bool { return true }
