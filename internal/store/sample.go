package store

import (
	"context"
	"database/sql"
	"time"

	"pawl/internal/workflow"
)

// Samples keeps track of the test runs that hold a draft's samples. No list shows those runs, and
// the retention leaves them.
type Samples struct {
	*database
	runs *Store
}

const holdsNoSample = `NOT EXISTS (SELECT 1 FROM samples WHERE samples.run = runs.id)`

// A Sample says that a run has tried a step, or has a value for a field.
type Sample struct {
	Run string
	Of  workflow.Name // as it was then
}

// At returns when the sample was made.
func (s Sample) At() time.Time { return timeOf(s.Run) }

// A Rename is one that a draft has seen.
type Rename struct {
	workflow.Rename
	At time.Time
}

// List returns a workflow's samples, newest first.
func (s *Samples) List(ctx context.Context, id string) ([]Sample, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (found Sample, err error) {
		err = rows.Scan(&found.Run, &found.Of.Field, &found.Of.Name)
		return found, err
	}, `SELECT run, is_field, name FROM samples WHERE workflow = $1 ORDER BY run DESC`, id)
}

// Holding notes, together with a new run, whose samples it holds.
func (s *Samples) Holding(id string, names ...workflow.Name) Write {
	return Write{apply: func(ctx context.Context, tx *session, run string) error {
		for _, of := range names {
			if err := tx.do(ctx, `INSERT INTO samples (run, is_field, name, workflow) VALUES ($1, $2, $3, $4)`, run, of.Field, of.Name, id); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Remove deletes samples, and the runs that then hold none.
func (s *Samples) Remove(samples []Sample) error {
	if len(samples) == 0 {
		return nil
	}
	runs := make([]string, len(samples))
	err := s.write(func(ctx context.Context, tx *session) error {
		for i, old := range samples {
			runs[i] = old.Run
			if err := tx.do(ctx, `DELETE FROM samples WHERE run = $1 AND is_field = $2 AND name = $3`, old.Run, old.Of.Field, old.Of.Name); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.runs.RemoveRuns(runs)
}

// Renames lists those of a workflow, oldest first.
func (s *Samples) Renames(ctx context.Context, id string) ([]Rename, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (r Rename, err error) {
		err = rows.Scan(moment{&r.At}, &r.Was.Field, &r.Was.Name, &r.To)
		return r, err
	}, `SELECT at, is_field, was, name FROM renames WHERE workflow = $1 ORDER BY number`, id)
}

// noteRenames follows the update of the workflow's row, whose lock keeps the numbers apart.
func noteRenames(ctx context.Context, tx *session, id string, e Edition) error {
	for _, r := range e.Renames {
		err := tx.do(ctx, `INSERT INTO renames (workflow, number, at, is_field, was, name)
			VALUES ($1, (SELECT COUNT(*) FROM renames WHERE workflow = $1), $2, $3, $4, $5)`, id, millis(e.At), r.Was.Field, r.Was.Name, r.To)
		if err != nil {
			return err
		}
	}
	return nil
}
