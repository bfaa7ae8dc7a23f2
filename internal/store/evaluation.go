package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"pawl/internal/fault"
)

// Evaluations keeps evaluations, with their cases and scores.
type Evaluations struct{ *database }

// The statuses of an evaluation.
const (
	EvaluationRunning   = "running"
	EvaluationFinished  = "finished"
	EvaluationCancelled = "cancelled"
)

// An Evaluation is run by one process, its owner. It belongs to nobody once that has died.
type Evaluation struct {
	ID, Workflow, Status string
	Round                int
	Owner                string
	UpdatedAt            time.Time
	Plan, Results        []byte
}

const evaluationQuery = `SELECT id, workflow, status, round, owner, updated_at, plan, results FROM evaluations`

func scanEvaluation(rows *sql.Rows) (*Evaluation, error) {
	var e Evaluation
	return &e, rows.Scan(&e.ID, &e.Workflow, &e.Status, &e.Round, &e.Owner, moment{&e.UpdatedAt}, &e.Plan, &e.Results)
}

// Create stores an evaluation that this process is to run, and keeps its programs from being pruned.
func (s *Evaluations) Create(ctx context.Context, e *Evaluation, cases []EvaluationCase, programs []string, d AuditEntry) error {
	if err := s.enlist(ctx); err != nil {
		return err
	}
	return s.audited(d, func(ctx context.Context, tx *session) error {
		err := tx.do(ctx, `INSERT INTO evaluations (id, workflow, status, round, owner, updated_at, plan) VALUES ($1, $2, 'running', 0, $3, $4, $5)`,
			e.ID, e.Workflow, s.owner, millis(time.Now()), e.Plan)
		for i := 0; i < len(cases) && err == nil; i++ {
			err = tx.do(ctx, `INSERT INTO evaluation_cases (evaluation, number, name, data) VALUES ($1, $2, $3, $4)`, e.ID, i+1, cases[i].Name, cases[i].Data)
		}
		for i := 0; i < len(programs) && err == nil; i++ {
			err = tx.do(ctx, `INSERT INTO file_uses (run, file) VALUES ($1, $2) ON CONFLICT DO NOTHING`, e.ID, programs[i])
		}
		return err
	})
}

// Get returns one.
func (s *Evaluations) Get(ctx context.Context, id string) (*Evaluation, error) {
	return one(ctx, s.reader, "evaluation "+id, scanEvaluation, evaluationQuery+` WHERE id = $1`, id)
}

// List lists them, or those of one workflow, newest first.
func (s *Evaluations) List(ctx context.Context, workflow, before string, limit int) ([]*Evaluation, error) {
	var q query
	q.where(workflow != "", `workflow = ?`, workflow)
	q.where(true, `id < ?`, cmp.Or(before, lastID))
	text := evaluationQuery + q.text + ` ORDER BY id DESC LIMIT ` + q.bind(limit)
	return all(ctx, s.reader, scanEvaluation, text, q.args...)
}

// Running returns the ids of those that have not ended.
func (s *Evaluations) Running(ctx context.Context) ([]string, error) {
	return all(ctx, s.reader, column[string], `SELECT id FROM evaluations WHERE status = 'running'`)
}

// Abandoned reports whether an evaluation has yet to end, and no living process runs it.
func (s *Evaluations) Abandoned(ctx context.Context, e *Evaluation) (bool, error) {
	if e.Status != EvaluationRunning || e.Owner == s.owner {
		return false, nil
	}
	alive, err := s.dialect.alive(ctx, e.Owner)
	return !alive, err
}

// Claim reports whether this process is to run an evaluation, which it takes over if it is abandoned.
func (s *Evaluations) Claim(ctx context.Context, e *Evaluation) (bool, error) {
	if abandoned, err := s.Abandoned(ctx, e); !abandoned || err != nil {
		return e.Status == EvaluationRunning && e.Owner == s.owner, err
	}
	if err := s.enlist(ctx); err != nil {
		return false, err
	}
	var changed int64
	err := s.writeAt(e.ID, func(ctx context.Context, tx *session) (err error) {
		changed, err = tx.exec(ctx, `UPDATE evaluations SET owner = $3 WHERE id = $1 AND owner = $2`, e.ID, e.Owner, s.owner)
		return err
	})
	return changed > 0, err
}

// ErrNotRunning is the answer to a process whose evaluation has been cancelled, deleted or taken over.
var ErrNotRunning = fault.New(fault.Conflict, "this process no longer runs the evaluation")

// Holding is a write that fails unless this process still runs this round of an evaluation.
func (s *Evaluations) Holding(e *Evaluation) Write {
	return Write{apply: func(ctx context.Context, tx *session, _ string) error {
		return tx.require(ctx, ErrNotRunning, nil, `UPDATE evaluations SET updated_at = $4 WHERE id = $1 AND round = $2 AND owner = $3 AND status = 'running'`,
			e.ID, e.Round, s.owner, millis(time.Now()))
	}}
}

// asOwner makes a change while Holding.
func (s *Evaluations) asOwner(e *Evaluation, query string, args ...any) error {
	return s.writeAt(e.ID, func(ctx context.Context, tx *session) error {
		if err := s.Holding(e).apply(ctx, tx, ""); err != nil {
			return err
		}
		return tx.do(ctx, query, args...)
	})
}

// Finish ends an evaluation whose cases all have their scores.
func (s *Evaluations) Finish(e *Evaluation, results []byte) error {
	return s.asOwner(e, `UPDATE evaluations SET status = 'finished', results = $2 WHERE id = $1`, e.ID, results)
}

// Cancel ends an evaluation, unless it has ended. No run of it starts afterwards.
func (s *Evaluations) Cancel(id string, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		return tx.do(ctx, `UPDATE evaluations SET status = 'cancelled', updated_at = $2 WHERE id = $1 AND status = 'running'`, id, millis(time.Now()))
	})
}

// Reopen has this process begin the next round of an ended evaluation, in which its unscored cases are tried again.
func (s *Evaluations) Reopen(ctx context.Context, e *Evaluation, d AuditEntry) error {
	if err := s.enlist(ctx); err != nil {
		return err
	}
	return s.audited(d, func(ctx context.Context, tx *session) error {
		changed, err := tx.exec(ctx, `UPDATE evaluations SET status = 'running', round = round + 1, owner = $3, results = NULL, updated_at = $4
			WHERE id = $1 AND round = $2 AND status <> 'running'`, e.ID, e.Round, s.owner, millis(time.Now()))
		if changed == 0 || err != nil {
			return err
		}
		return tx.do(ctx, `DELETE FROM evaluation_scores WHERE evaluation = $1 AND outcome = 'unscored'`, e.ID)
	})
}

// Runs returns the ids of an evaluation's runs: all, or only those that have not ended.
func (s *Evaluations) Runs(ctx context.Context, id string, ended bool) ([]string, error) {
	return all(ctx, s.reader, column[string], `SELECT id FROM runs WHERE evaluation = $1 AND evaluation <> '' AND ($2 OR status IN ('running', 'waiting'))`, id, ended)
}

// Remove deletes an evaluation, but not its runs.
func (s *Evaluations) Remove(id string, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error { return removeEvaluation(ctx, tx, id, `TRUE`) })
}

func removeEvaluation(ctx context.Context, tx *session, id, condition string) error {
	removed, err := tx.exec(ctx, `DELETE FROM evaluations WHERE id = $1 AND `+condition, id)
	if removed == 0 || err != nil {
		return err
	}
	if err := queueForPruning(ctx, tx, time.Now(), `SELECT file AS id FROM file_uses WHERE run = $2`, id); err != nil {
		return err
	}
	for _, rows := range []string{`evaluation_cases WHERE evaluation = $1`, `evaluation_scores WHERE evaluation = $1`, `file_uses WHERE run = $1`} {
		if err := tx.do(ctx, `DELETE FROM `+rows, id); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes those that ended before a time, since their cases hold what the runs of that time held.
func (s *Evaluations) prune(ctx context.Context, before time.Time) error {
	ids, err := all(ctx, s.reader, column[string], `SELECT id FROM evaluations WHERE status <> 'running' AND updated_at < $1`, millis(before))
	for i := 0; i < len(ids) && err == nil; i++ {
		err = s.writeAt(ids[i], func(ctx context.Context, tx *session) error {
			return removeEvaluation(ctx, tx, ids[i], `status <> 'running'`)
		})
	}
	return err
}
