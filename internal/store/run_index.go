package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// The index of runs is made in the background, so a run that ends within settleTime pays nothing
// for it. Runs are indexed in blocks, in the order of their ids. Each block has a Bloom filter for
// searches and tallies for sums. A query scans whatever the index lacks: the runs after the last
// block, and the blocks with a run in changed_runs. So it is right however far behind the index is.
const (
	blockRuns = 512
	// settleTime is the age from which a change to a run is noted in changed_runs. Runs are indexed at
	// twice that age, which leaves time for slow commits and for the clocks of other nodes.
	settleTime = time.Minute
	lastID     = "zzzzzzzzzzzzzzzzz" // after every id
)

// TallyGrain is a step of the clock at which blocks end where runs are many. So Tallies is fastest from a
// multiple of it, such as midnight in nearly any time zone.
const TallyGrain = 30 * time.Minute

// A span is the runs from one id up to another.
type span struct{ from, until string }

// A block is a numbered span. Numbers count from 0, without gaps.
type block struct {
	number int
	span
}

const blockQuery = `SELECT number, COALESCE((SELECT until_id FROM run_blocks WHERE number = b.number - 1), ''), until_id FROM run_blocks AS b `

func scanBlock(rows *sql.Rows) (b block, err error) {
	err = rows.Scan(&b.number, &b.from, &b.until)
	return b, err
}

// spanOf returns the runs from the start of one block to the end of another. It is empty unless both exist.
func (s *database) spanOf(ctx context.Context, first, last int) (span, error) {
	ends, err := all(ctx, s.reader, scanBlock, blockQuery+`WHERE number IN ($1, $2) ORDER BY number`, first, last)
	if len(ends) == 0 || ends[len(ends)-1].number != last {
		return span{}, err
	}
	return span{ends[0].from, ends[len(ends)-1].until}, err
}

// nextBlock returns the runs that are in no block yet.
func (s *database) nextBlock(ctx context.Context) (block, error) {
	last, err := all(ctx, s.reader, scanBlock, blockQuery+`ORDER BY number DESC LIMIT 1`)
	if len(last) == 0 {
		return block{0, span{"", lastID}}, err
	}
	return block{last[0].number + 1, span{last[0].until, lastID}}, err
}

// blocksOf returns the blocks of the runs that a query selects.
func (s *database) blocksOf(ctx context.Context, runs string, args ...any) ([]block, error) {
	return all(ctx, s.reader, scanBlock, blockQuery+`WHERE until_id IN
		(SELECT (SELECT MIN(until_id) FROM run_blocks WHERE until_id > run) FROM (`+runs+`) AS selected)`, args...)
}

// noteChange comes in every transaction that changes what the index has of a run.
func (s *database) noteChange(ctx context.Context, tx *session, run string) error {
	indexed, _ := s.indexed.Load().(string) // later than the other only if the clock was set back
	if run >= max(firstID(time.Now().Add(-settleTime)), indexed) {
		return nil
	}
	return tx.do(ctx, `INSERT INTO changed_runs (run, changes) VALUES ($1, 1) ON CONFLICT (run) DO UPDATE SET changes = changed_runs.changes + 1`, run)
}

// IndexRuns brings the index up to date, as far as runs are old enough by now.
func (s *Store) IndexRuns(ctx context.Context, now time.Time) error {
	return s.Exclusively(ctx, "index runs", func() error {
		// Changes come first. Those of runs in no block are then forgotten before the runs are read.
		if err := s.indexChanges(ctx); err != nil {
			return err
		}
		for {
			blocks, err := s.newBlocks(ctx, firstID(now.Add(-2*settleTime)))
			if err != nil || len(blocks) == 0 {
				return err
			}
			if err := s.index(ctx, blocks); err != nil {
				return err
			}
		}
	})
}

// newBlocks returns the next complete blocks of runs before an id, up to the end of a segment.
func (s *Store) newBlocks(ctx context.Context, before string) (blocks []block, _ error) {
	next, err := s.nextBlock(ctx)
	s.indexed.Store(next.from)
	for err == nil && (len(blocks) == 0 || next.number%segmentBlocks != 0) {
		var ends []string
		ends, err = all(ctx, s.reader, column[string], `SELECT id FROM runs WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 1 OFFSET $3`, next.from, before, blockRuns)
		if len(ends) == 0 {
			break
		}
		until := endAtGrain(next.from, ends[0])
		blocks = append(blocks, block{next.number, span{next.from, until}})
		next.number, next.from = next.number+1, until
	}
	return blocks, err
}

// endAtGrain ends a block early if it crosses just one multiple of TallyGrain. Where it crosses more, runs
// are too few for counting them to be slow.
func endAtGrain(from, until string) string {
	mark := timeOf(until).Truncate(TallyGrain)
	if end := firstID(mark); from < end && from >= firstID(mark.Add(-TallyGrain)) {
		return end
	}
	return until
}

func (s *Store) indexChanges(ctx context.Context) error {
	type change struct {
		run   string
		count int
	}
	for after := ""; ; {
		changes, err := all(ctx, s.reader, func(rows *sql.Rows) (c change, err error) {
			err = rows.Scan(&c.run, &c.count)
			return c, err
		}, `SELECT run, changes FROM changed_runs WHERE run > $1 ORDER BY run LIMIT $2`, after, blockRuns)
		if err != nil || len(changes) == 0 {
			return err
		}
		last := changes[len(changes)-1].run
		blocks, err := s.blocksOf(ctx, `SELECT run FROM changed_runs WHERE run > $1 AND run <= $2`, after, last)
		if err != nil {
			return err
		}
		segments := map[int][]block{}
		for _, b := range blocks {
			segments[b.number/segmentBlocks] = append(segments[b.number/segmentBlocks], b)
		}
		for segment, blocks := range segments {
			if err := cmp.Or(s.index(ctx, blocks), s.pruneFilters(ctx, segment)); err != nil {
				return err
			}
		}
		err = s.write(func(ctx context.Context, tx *session) (err error) {
			for _, c := range changes { // one that has changed again stays
				err = cmp.Or(err, tx.do(ctx, `DELETE FROM changed_runs WHERE run = $1 AND changes = $2`, c.run, c.count))
			}
			return err
		})
		if err != nil {
			return err
		}
		after = last
	}
}

// index stores the filters and then the tallies of some blocks of one segment. A crash between
// the two leaves only bits that will be set again.
func (s *Store) index(ctx context.Context, blocks []block) error {
	if err := s.saveFilters(ctx, blocks); err != nil {
		return err
	}
	tallies := make([][]WorkflowTally, len(blocks))
	for i, b := range blocks {
		counted, err := s.count(ctx, b.span, "")
		if err != nil {
			return err
		}
		tallies[i] = byWorkflow(counted)
	}
	return s.write(func(ctx context.Context, tx *session) (err error) {
		for i, b := range blocks {
			err = cmp.Or(err, tx.do(ctx, `INSERT INTO run_blocks (number, until_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, b.number, b.until))
			err = cmp.Or(err, tx.do(ctx, `DELETE FROM run_tallies WHERE block = $1`, b.number))
			for _, t := range tallies[i] {
				err = cmp.Or(err, tx.do(ctx, `INSERT INTO run_tallies (block, workflow, runs, succeeded, failed, cost, decided, waited, unpriced)
					VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, b.number, t.Workflow, t.Runs, t.Succeeded, t.Failed, t.Cost, t.Decided, t.Waited, t.Unpriced))
			}
		}
		return err
	})
}
