package app

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"pawl/internal/engine"
	"pawl/internal/evaluation"
	"pawl/internal/journal"
	"pawl/internal/store"
)

// An Evaluation is the report so far.
type Evaluation struct {
	ID       string `json:"id"`
	Workflow string `json:"workflow"`
	// Status is interrupted while the process that ran it is gone, and no other has taken it over.
	Status    string              `json:"status" enum:"running,interrupted,finished,cancelled"`
	Source    string              `json:"source,omitempty"` // the file of its cases; empty if they are from runs
	Judge     string              `json:"judge"`            // the model that grades
	Starter   string              `json:"starter"`
	StartedAt time.Time           `json:"started_at"`
	UpdatedAt time.Time           `json:"updated_at"`
	Done      int                 `json:"done"` // of Total, which is each case for each result
	Total     int                 `json:"total"`
	Complete  bool                `json:"complete"` // it has finished, and no case is unscored
	Results   []evaluation.Result `json:"results"`
}

// Interrupted is the status of an evaluation that no process runs.
const Interrupted = "interrupted"

func (a Evaluations) report(ctx context.Context, row *store.Evaluation) (*Evaluation, error) {
	plan, results, err := a.engine.Evaluations.Results(ctx, row)
	if err != nil {
		return nil, err
	}
	namesakes, err := a.store.Users.Namesakes(ctx)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{
		ID: row.ID, Workflow: row.Workflow, Status: row.Status, Source: plan.Source, Judge: plan.Judge, Starter: namesakes.In(row.ID, plan.Starter),
		StartedAt: plan.StartedAt, UpdatedAt: row.UpdatedAt, Total: plan.Cases * len(results), Results: results,
	}
	e.Complete = row.Status == store.EvaluationFinished
	for _, r := range results {
		e.Done, e.Complete = e.Done+r.Cases+r.Unscored, e.Complete && r.Unscored == 0
	}
	abandoned, err := a.store.Evaluations.Abandoned(ctx, row)
	if abandoned {
		e.Status = Interrupted
	}
	return e, err
}

func (a Evaluations) find(ctx context.Context, id string) (*store.Evaluation, error) {
	if _, err := authorize(ctx, evaluate, nil); err != nil {
		return nil, err
	}
	return a.store.Evaluations.Get(ctx, id)
}

// EvaluationInput selects an evaluation. With a wait, the use case sees that it runs, and stays until it has
// ended or its `done` is more than `after`.
type EvaluationInput struct {
	ID string `json:"id"`
	Wait
}

// Get returns an evaluation's report so far.
func (a Evaluations) Get(ctx context.Context, in EvaluationInput) (*Evaluation, error) {
	row, err := a.find(ctx, in.ID)
	if err == nil && in.For > 0 {
		err = a.engine.Evaluations.Carry(ctx, in.ID)
	}
	const pause = 100 * time.Millisecond
	for deadline := time.Now().Add(time.Duration(in.For)); err == nil && row.Status == store.EvaluationRunning && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			ctx, deadline = context.WithoutCancel(ctx), time.Time{} // a wait that is cut short still gives the report
		case <-time.After(pause):
		}
		if done, _ := a.store.Evaluations.Done(context.WithoutCancel(ctx), in.ID); done > in.After {
			deadline = time.Time{}
		}
		row, err = a.store.Evaluations.Get(context.WithoutCancel(ctx), in.ID)
	}
	if err != nil {
		return nil, err
	}
	return a.report(ctx, row)
}

// EvaluationsInput selects evaluations.
type EvaluationsInput struct {
	Workflow string `json:"workflow,omitempty"`
	Page
}

// An EvaluationList is a page of evaluations, newest first.
type EvaluationList struct {
	Evaluations []*Evaluation `json:"evaluations"`
	Next        string        `json:"next,omitempty"`
}

// List lists evaluations with their results.
func (a Evaluations) List(ctx context.Context, in EvaluationsInput) (*EvaluationList, error) {
	if _, err := authorize(ctx, evaluate, nil); err != nil {
		return nil, err
	}
	rows, err := a.store.Evaluations.List(ctx, Runs(a).runsKey(ctx, in.Workflow, true), in.Cursor, in.size()+1)
	if err != nil {
		return nil, err
	}
	rows, next := trim(in.Page, rows, func(row *store.Evaluation) string { return row.ID })
	list := &EvaluationList{Evaluations: make([]*Evaluation, len(rows)), Next: next}
	for i := 0; i < len(rows) && err == nil; i++ {
		list.Evaluations[i], err = a.report(ctx, rows[i])
	}
	return list, err
}

// CasesInput selects a page of an evaluation's cases.
type CasesInput struct {
	ID string `json:"id"`
	Page
}

// A ScoredCase is a case with its scores so far.
type ScoredCase struct {
	Number int         `json:"number"`
	Name   string      `json:"name"`
	Scores []CaseScore `json:"scores"`
}

// A CaseScore belongs to one of the evaluation's results.
type CaseScore struct {
	Result int `json:"result"` // its index
	evaluation.Score
}

// A CaseList is a page of cases, in their order.
type CaseList struct {
	Cases []ScoredCase `json:"cases"`
	Next  string       `json:"next,omitempty"`
}

// Cases lists an evaluation's cases.
func (a Evaluations) Cases(ctx context.Context, in CasesInput) (*CaseList, error) {
	if _, err := a.find(ctx, in.ID); err != nil {
		return nil, err
	}
	after, err := strconv.Atoi(cmp.Or(in.Cursor, "0"))
	if err != nil || after < 0 || after > evaluation.MaxCases {
		return nil, invalid("the cursor is not one of this list")
	}
	cases, err := a.store.Evaluations.Cases(ctx, in.ID, after, after+in.size()+1)
	if err != nil {
		return nil, err
	}
	list := &CaseList{Cases: []ScoredCase{}}
	cases, list.Next = trim(in.Page, cases, func(c store.EvaluationCase) string { return strconv.Itoa(c.Number) })
	for _, c := range cases {
		list.Cases = append(list.Cases, ScoredCase{c.Number, c.Name, []CaseScore{}})
	}
	scores, err := a.store.Evaluations.Scores(ctx, in.ID, after, after+len(cases))
	for _, stored := range scores {
		score, c := CaseScore{Result: stored.Candidate}, &list.Cases[stored.Case-after-1]
		err = cmp.Or(err, journal.Unmarshal(stored.Data, &score.Score))
		c.Scores = append(c.Scores, score)
	}
	return list, err
}

// Cancel ends an evaluation, which keeps its scores so far.
func (a Evaluations) Cancel(ctx context.Context, in Identified) (*Evaluation, error) {
	row, err := a.find(ctx, in.ID)
	if err == nil && row.Status == store.EvaluationRunning {
		err = a.engine.Evaluations.Cancel(ctx, in.ID, auditEntry(ctx, "evaluation.cancel", in.ID, nil))
	}
	if err != nil {
		return nil, err
	}
	return a.Get(ctx, EvaluationInput{ID: in.ID})
}

// Resume runs the cases that have no score: after a crash, a cancellation or a provider's outage.
func (a Evaluations) Resume(ctx context.Context, in Identified) (*Evaluation, error) {
	row, err := a.find(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	report, err := a.report(ctx, row)
	if err != nil || report.Complete {
		return report, err
	}
	if row.Status != store.EvaluationRunning {
		err = a.store.Evaluations.Reopen(ctx, row, auditEntry(ctx, "evaluation.resume", in.ID, nil))
	}
	if err = cmp.Or(err, a.engine.Evaluations.Carry(ctx, in.ID)); err != nil {
		return nil, err
	}
	return a.Get(ctx, EvaluationInput{ID: in.ID})
}

// Remove deletes an evaluation with its cases and runs.
func (a Evaluations) Remove(ctx context.Context, in Identified) (None, error) {
	if _, err := a.find(ctx, in.ID); err != nil {
		return None{}, err
	}
	return None{}, a.engine.Evaluations.Remove(ctx, in.ID, auditEntry(ctx, "evaluation.delete", in.ID, nil))
}

// A CaseTable is a CSV file with no cases yet.
type CaseTable struct {
	File   string `json:"file"` // a name for it
	Source string `json:"source"`
}

// Table returns the header of a table of cases for a workflow's draft.
func (a Evaluations) Table(ctx context.Context, in Named) (*CaseTable, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	draft, err := a.engine.ParsedDraft(ctx, stored.ID)
	if err == nil {
		err = parsed(draft)
	}
	if err != nil {
		return nil, err
	}
	return &CaseTable{stored.ID + "-cases.csv", engine.FormOf(draft.Workflow).Header()}, nil
}
