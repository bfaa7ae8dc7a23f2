package store

import (
	"context"
	"database/sql"
)

// An EvaluationCase is numbered from 1.
type EvaluationCase struct {
	Number int
	Name   string
	Data   []byte
}

// Case returns the data of one case.
func (s *Evaluations) Case(ctx context.Context, id string, number int) ([]byte, error) {
	return one(ctx, s.reader, "case of evaluation "+id, column[[]byte], `SELECT data FROM evaluation_cases WHERE evaluation = $1 AND number = $2`, id, number)
}

// Cases lists the cases after one number and up to another, without their data.
func (s *Evaluations) Cases(ctx context.Context, id string, after, until int) ([]EvaluationCase, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (c EvaluationCase, err error) {
		err = rows.Scan(&c.Number, &c.Name)
		return c, err
	}, `SELECT number, name FROM evaluation_cases WHERE evaluation = $1 AND number > $2 AND number <= $3 ORDER BY number`, id, after, until)
}

// An EvaluationScore is how one candidate did on one case.
type EvaluationScore struct {
	Case, Candidate int
	Outcome         string // written only
	Data            []byte
}

// Scores lists the scores of the cases after one number and up to another.
func (s *Evaluations) Scores(ctx context.Context, id string, after, until int) ([]EvaluationScore, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (score EvaluationScore, err error) {
		err = rows.Scan(&score.Case, &score.Candidate, &score.Data)
		return score, err
	}, `SELECT number, candidate, data FROM evaluation_scores WHERE evaluation = $1 AND number > $2 AND number <= $3 ORDER BY number`, id, after, until)
}

// Done counts an evaluation's scores.
func (s *Evaluations) Done(ctx context.Context, id string) (int, error) {
	return one(ctx, s.reader, "evaluation "+id, column[int], `SELECT COUNT(*) FROM evaluation_scores WHERE evaluation = $1`, id)
}

// AddScore stores a score, unless its case has one. The error may be ErrNotRunning.
func (s *Evaluations) AddScore(e *Evaluation, score EvaluationScore) error {
	return s.asOwner(e, `INSERT INTO evaluation_scores (evaluation, number, candidate, outcome, data) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		e.ID, score.Case, score.Candidate, score.Outcome, score.Data)
}

// DecidedRuns lists a workflow's real runs in which an approval was answered, newest first.
func (s *Evaluations) DecidedRuns(ctx context.Context, workflow, before string, limit int) ([]string, error) {
	var q query
	q.where(true, `workflow = ? AND kind = 'approval' AND NOT test AND NOT open AND answers > 0`, workflow)
	q.where(before != "", `run < ?`, before)
	text := `SELECT DISTINCT run FROM requests` + q.text + ` ORDER BY run DESC LIMIT ` + q.bind(limit)
	return all(ctx, s.reader, column[string], text, q.args...)
}
