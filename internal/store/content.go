package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"
)

// ContentID returns the id of a file or program: its hash, so that equal content is kept once.
func ContentID(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// put also restarts the content's time in loose, or a pruning under way could delete it.
func put(ctx context.Context, tx *session, table, id string, data []byte) error {
	if data == nil {
		data = []byte{} // nil would be NULL
	}
	if err := queueForPruning(ctx, tx, time.Now(), `SELECT CAST($2 AS TEXT) AS id`, id); err != nil {
		return err
	}
	return tx.do(ctx, `INSERT INTO `+table+` (id, data) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, data)
}

// PutProgram stores the definition that runs keep, and returns its id.
func (s *Store) PutProgram(data []byte) (string, error) {
	id := ContentID(data)
	return id, s.write(func(ctx context.Context, tx *session) error { return put(ctx, tx, "programs", id, data) })
}

// Program returns what PutProgram stored.
func (s *Store) Program(ctx context.Context, id string) ([]byte, error) {
	return one(ctx, s.reader, "definition "+id, column[[]byte], `SELECT data FROM programs WHERE id = $1`, id)
}

// File returns a file that a run was started with.
func (s *Store) File(ctx context.Context, id string) ([]byte, error) {
	return one(ctx, s.reader, "file "+id, column[[]byte], `SELECT data FROM files WHERE id = $1`, id)
}

// keepFiles stores a new run's files and the record that it uses them, in the transaction that
// makes the run. So a start that is refused leaves none behind.
func keepFiles(ctx context.Context, tx *session, r *Run) error {
	if r.Origin != "" {
		if err := tx.do(ctx, `INSERT INTO file_uses (run, file) SELECT CAST($1 AS TEXT), file FROM file_uses WHERE run = $2`, r.ID, r.Origin); err != nil {
			return err
		}
	}
	if len(r.Files) == 0 {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(r.Files)) { // in one order, so that two starts cannot deadlock
		if err := put(ctx, tx, "files", id, r.Files[id]); err != nil {
			return err
		}
		if err := tx.do(ctx, `INSERT INTO file_uses (run, file) VALUES ($1, $2) ON CONFLICT DO NOTHING`, r.ID, id); err != nil {
			return err
		}
	}
	return nil
}
