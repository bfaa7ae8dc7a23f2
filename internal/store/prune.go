package store

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// pruneSize is how many runs one transaction deletes, while all other writes wait.
	pruneSize = 32
	// grace outlasts any start, fork or publishing that has the id of a file or program and has yet
	// to commit its use of it.
	grace = time.Hour
)

// Pruned counts what was deleted.
type Pruned struct {
	Runs     int
	Contents int // files and programs
}

// Prune deletes the runs that ended longer ago than age, unless that is 0, and the files and
// programs that nothing has used for an hour. Then it gives the space back.
func (s *Store) Prune(ctx context.Context, now time.Time, age time.Duration) (p Pruned, err error) {
	if err := s.checkFormat(ctx); err != nil { // a newer Pawl may have uses that this one cannot see
		return p, err
	}
	if age > 0 {
		if err := s.Evaluations.prune(ctx, now.Add(-age)); err != nil {
			return p, err
		}
		if p.Runs, err = s.pruneRuns(ctx, now, now.Add(-age)); err != nil {
			return p, err
		}
	}
	if p.Contents, err = s.pruneContents(ctx, now.Add(-grace)); err != nil {
		return p, err
	}
	if err := s.Signals.prune(ctx, now); err != nil {
		return p, err
	}
	if err := errors.Join(s.Spending.prune(now), s.Triggers.pruneUpdates(now)); err != nil {
		return p, err
	}
	return p, s.dialect.shrink(ctx, s)
}

// A request's id is its run's with a number, so the primary key finds a run's requests.
const (
	requestsOfRun = `requests.id > $1 AND requests.id < ($1 || 'z')`
	prunable      = `status NOT IN ('running', 'waiting') AND owner IS NULL AND posted = taken AND updated_at < $2 AND ` + holdsNoSample
)

func (s *Store) pruneRuns(ctx context.Context, now, before time.Time) (count int, err error) {
	for after := ""; ; {
		ids, err := all(ctx, s.reader, column[string], `SELECT id FROM runs WHERE id > $1 AND `+prunable+` AND id < $3 ORDER BY id LIMIT $4`,
			after, before.UnixMilli(), firstID(before), pruneSize)
		if err != nil || len(ids) == 0 {
			return count, err
		}
		removed, err := s.removeRuns(ids, now, before)
		if err != nil {
			return count, err
		}
		count, after = count+removed, ids[len(ids)-1]
	}
}

// RemoveRuns deletes runs at once, as Prune would. One that has not ended, or has an open doubt, stays.
func (s *Store) RemoveRuns(ids []string) error {
	for some := range slices.Chunk(ids, pruneSize) {
		if _, err := s.removeRuns(some, time.Now(), time.Now().Add(grace)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) removeRuns(ids []string, now, before time.Time) (removed int, err error) {
	err = s.write(func(ctx context.Context, tx *session) error {
		removed = 0
		for _, id := range ids {
			gone, err := s.removeRun(ctx, tx, id, now, before)
			if err != nil {
				return err
			}
			removed += gone
		}
		return nil
	})
	return removed, err
}

// removeRun looks at the run again, since it may just have been resumed.
func (s *Store) removeRun(ctx context.Context, tx *session, id string, now, before time.Time) (int, error) {
	programs, err := all(ctx, tx, column[string], `DELETE FROM runs WHERE id = $1 AND `+prunable+`
		AND NOT EXISTS (SELECT 1 FROM requests WHERE `+requestsOfRun+` AND open) RETURNING program`, id, before.UnixMilli())
	if err != nil || len(programs) == 0 {
		return 0, err
	}
	if err := queueForPruning(ctx, tx, now, `SELECT file AS id FROM file_uses WHERE run = $2 UNION SELECT CAST($3 AS TEXT)`, id, programs[0]); err != nil {
		return 0, err
	}
	for _, rows := range []string{`events WHERE run = $1`, `requests WHERE ` + requestsOfRun, `audience WHERE run = $1`, `run_views WHERE run = $1`,
		`file_uses WHERE run = $1`, `waits WHERE run = $1`, `deliveries WHERE run = $1`, `sent_mails WHERE run = $1`, `reply_waits WHERE run = $1`,
		`inbox AS requests WHERE ` + requestsOfRun, `gateway_calls WHERE run = $1`,
		`receipts WHERE made = $1 AND expires_at IS NULL`} {
		if err := tx.do(ctx, `DELETE FROM `+rows, id); err != nil {
			return 0, err
		}
	}
	if err := removeExchange(ctx, tx, id); err != nil {
		return 0, err
	}
	return 1, s.noteChange(ctx, tx, id)
}

// queueForPruning notes that the files or programs which a query selects may be unused from now on. The
// query's arguments start at $2.
func queueForPruning(ctx context.Context, tx *session, now time.Time, ids string, args ...any) error {
	return tx.do(ctx, `INSERT INTO loose (id, since) SELECT DISTINCT id, CAST($1 AS BIGINT) FROM (`+ids+`) AS selected WHERE TRUE
		ON CONFLICT (id) DO UPDATE SET since = excluded.since`, append([]any{now.UnixMilli()}, args...)...)
}

// pruneContents looks for uses outside the transaction, where a long search holds nobody up. A use
// that it misses comes of storing the content again or of a user that it saw, and when content is
// stored or loses a user, its time in loose starts anew.
func (s *Store) pruneContents(ctx context.Context, before time.Time) (count int, err error) {
	ids, err := all(ctx, s.reader, column[string], `SELECT id FROM loose WHERE since < $1`, before.UnixMilli())
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	used, err := all(ctx, s.reader, column[string], `SELECT program FROM runs UNION SELECT program FROM versions
		UNION SELECT id FROM loose WHERE EXISTS (SELECT 1 FROM file_uses WHERE file = id)`)
	if err != nil {
		return 0, err
	}
	slices.Sort(used)
	for _, id := range ids {
		if err := ctx.Err(); err != nil {
			return count, err
		}
		_, inUse := slices.BinarySearch(used, id)
		var removed int64
		err := s.write(func(ctx context.Context, tx *session) (err error) {
			removed, err = tx.exec(ctx, `DELETE FROM loose WHERE id = $1 AND since < $2`, id, before.UnixMilli())
			if err != nil || removed == 0 || inUse {
				removed = 0
				return err
			}
			for _, rows := range []string{`files WHERE id = $1`, `file_chunks WHERE file = $1`, `programs WHERE id = $1`} {
				if err := tx.do(ctx, `DELETE FROM `+rows, id); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return count, err
		}
		count += int(removed)
	}
	return count, nil
}
