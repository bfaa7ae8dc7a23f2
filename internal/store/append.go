package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"pawl/internal/journal"
)

var (
	// ErrLost is the answer to a process that appends to a run which another has taken.
	ErrLost = errors.New("another process has taken the run")
	// ErrStarted is the answer to a start whose key has been used.
	ErrStarted = errors.New("a run was already started under this key")
)

// A Hold is a process's claim on a run. The claim is made by the first append, and is good until
// an append releases it or finds it lost. One that fails otherwise may be made again. A Hold takes
// one append at a time.
type Hold struct {
	store   *Store
	run     Run
	claimed bool
	// Contested says that an earlier owner may still be alive.
	Contested bool
}

// A Batch is what one append commits.
type Batch struct {
	Events []journal.Event
	RunState
	Taken   int  // the number of the last letter that the journal reflects
	Release bool // give the run up, unless another letter has come
	With    []Write
}

// Create returns the hold on a run that its first append will make.
func (s *Store) Create(ctx context.Context, run Run) (_ *Hold, err error) {
	if run.Files, err = s.stageLarge(ctx, run.Files); err != nil {
		return nil, err
	}
	return &Hold{store: s, run: run}, s.enlist(ctx)
}

// Take returns a hold on a run as it was read, or nil if another process owns it and is alive.
// The caller sees to it that this process has no other hold on the run.
func (s *Store) Take(ctx context.Context, run *Run) (*Hold, error) {
	if run.Owner != "" && run.Owner != s.owner {
		if alive, err := s.dialect.alive(ctx, run.Owner); alive || err != nil {
			return nil, err
		}
	}
	return &Hold{store: s, run: *run, Contested: !s.dialect.certain()}, s.enlist(ctx)
}

func (s *database) enlist(ctx context.Context) error {
	s.enlisting.Lock()
	defer s.enlisting.Unlock()
	if s.enlisted {
		return nil
	}
	err := s.dialect.enlist(ctx, s.owner)
	s.enlisted = err == nil
	return err
}

// Append commits events, together with the run's state and its requests. It returns the number
// of the run's last letter.
func (h *Hold) Append(b Batch) (posted int, err error) {
	data, err := journal.Encode(b.Events)
	if err != nil {
		return 0, err
	}
	next := h.run
	next.Seq, next.Taken, next.RunState = next.Seq+len(b.Events), b.Taken, b.RunState
	if next.Bytes += len(data); !h.claimed {
		next.Epoch++
	}
	with := writes(slices.Concat(h.run.With, b.With))
	for _, hook := range h.store.hooks {
		with = append(with, hook.Appending(&h.run, b.Events)...)
	}
	err = h.store.writeAt(h.row(), func(ctx context.Context, tx *session) (err error) {
		if h.run.Seq == 0 {
			if err = h.insert(ctx, tx, &next, b); err == nil {
				err = trackWaits(ctx, tx, &h.run, b.Events)
			}
		} else if err = trackWaits(ctx, tx, &h.run, b.Events); err == nil { // first, so that the update finds any letter that it posts
			err = h.update(ctx, tx, &next, b)
		}
		if err == nil && len(b.Events) > 0 {
			err = tx.do(ctx, `INSERT INTO events (run, seq, data) VALUES ($1, $2, $3)`, next.ID, h.run.Seq+1, data)
		}
		if err == nil && b.Taken > h.run.Taken {
			err = tx.do(ctx, `DELETE FROM letters WHERE run = $1 AND number <= $2`, next.ID, b.Taken)
		}
		if err == nil && next.Evaluation == "" {
			err = trackRequests(ctx, tx, &next, b.Events)
		}
		if err == nil {
			err = h.store.noteChange(ctx, tx, next.ID)
		}
		if err == nil {
			err = with.apply(ctx, tx, next.ID)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	next.Files, next.With = nil, nil
	h.run, h.claimed = next, true
	with.committed()
	if slices.ContainsFunc(b.Events, concernsInbox) {
		h.store.Requests.asked.send()
	}
	return next.Posted, nil
}

// Bytes returns the size of the journal as last committed.
func (h *Hold) Bytes() int { return h.run.Bytes }

// row names what the next append locks first.
func (h *Hold) row() string {
	switch {
	case h.run.Seq > 0:
		return h.run.ID
	case h.run.Receipt != nil:
		return h.run.Receipt.ID
	}
	return cmp.Or(h.run.Key, h.run.ID)
}

func (h *Hold) insert(ctx context.Context, tx *session, r *Run, b Batch) error {
	owner := sql.NullString{String: h.store.owner, Valid: !b.Release}
	err := tx.require(ctx, ErrStarted, nil, `INSERT INTO runs (id, program, workflow, version, test, starter, start_key, started_at,
			updated_at, status, summary, seq, owner, epoch, posted, taken, wake_at, terms, cost, queued, queued_because, bytes, unpriced, evaluation)
		VALUES ($1, $2, $3, $4, $5, $6, NULLIF($7, ''), $8, $9, $10, $11, $12, $13, $14, 0, 0, $15, $16, $17, $18, $19, $20, $21, $22)
		ON CONFLICT (start_key) WHERE start_key IS NOT NULL DO NOTHING`,
		r.ID, r.Program, r.Workflow, r.Version, r.Test, r.Starter, r.Key, millis(r.StartedAt),
		millis(b.UpdatedAt), string(b.Status), string(b.Summary), r.Seq, owner, r.Epoch, millis(b.WakeAt), b.Terms, b.Cost, string(b.Queued), b.Because, r.Bytes, b.Unpriced,
		r.Evaluation)
	if err == nil && r.Restored > 0 {
		err = tx.do(ctx, `UPDATE runs SET restored = $2 WHERE id = $1`, r.ID, r.Restored)
	}
	if err == nil {
		err = keepFiles(ctx, tx, r)
	}
	if err == nil {
		err = r.Receipt.ForRun(r.ID).commit(ctx, tx)
	}
	return err
}

func (h *Hold) update(ctx context.Context, tx *session, r *Run, b Batch) error {
	const update = `UPDATE runs SET updated_at = $6, summary = $7, seq = $8, terms = $9, bytes = $10, unpriced = $19, taken = $5, status = $11, epoch = $12,
			wake_at = $13, cost = $14, queued = $15, queued_because = $16, owner = CASE WHEN $17 AND posted = $5 THEN NULL ELSE $18 END
		WHERE id = $1 AND epoch = $2 AND seq = $3 AND taken = $4`
	args := []any{
		r.ID, h.run.Epoch, h.run.Seq, h.run.Taken, b.Taken, millis(b.UpdatedAt), string(b.Summary), r.Seq, b.Terms, r.Bytes,
		string(b.Status), r.Epoch, millis(b.WakeAt), b.Cost, string(b.Queued), b.Because, b.Release, h.store.owner, b.Unpriced,
	}
	if tx.pipeline == nil { // RETURNING costs SQLite a temporary table, and is needed only if a letter has come
		changed, err := tx.exec(ctx, update+` AND posted = $5`, args...)
		if r.Posted = b.Taken; changed > 0 || err != nil {
			return err
		}
	}
	return tx.require(ctx, ErrLost, &r.Posted, update+` RETURNING posted`, args...)
}
