package store

import (
	"context"
	"fmt"

	"pawl/internal/journal"
)

// RunStart returns a run's first event, without reading the rest of its journal.
func (s *Store) RunStart(ctx context.Context, run string) (journal.RunStarted, error) {
	data, err := one(ctx, s.reader, "run "+run, column[[]byte], `SELECT data FROM events WHERE run = $1 AND seq = 1`, run)
	if err != nil {
		return journal.RunStarted{}, err
	}
	events, err := journal.Decode(nil, 1, data)
	if err != nil {
		return journal.RunStarted{}, fmt.Errorf("read the start of run %s: %w", run, err)
	}
	return *events[0].Body.(*journal.RunStarted), nil
}

// ReleaseKey lets a key start another run. The run that has it is not changed otherwise.
func (s *Store) ReleaseKey(key string) error {
	return s.write(func(ctx context.Context, tx *session) error {
		return tx.do(ctx, `UPDATE runs SET start_key = NULL WHERE start_key = $1`, key)
	})
}

// ReleaseDiscardedKey is ReleaseKey, if the key's run is discarded and nobody has asked to resume it.
func (s *Store) ReleaseDiscardedKey(key string) error {
	return s.write(func(ctx context.Context, tx *session) error {
		return tx.do(ctx, `UPDATE runs SET start_key = NULL WHERE start_key = $1 AND status = 'discarded' AND posted = taken`, key)
	})
}
