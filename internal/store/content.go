package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"time"
)

// ContentID returns the id of a file or program: its hash, so that equal content is kept once.
func ContentID(data []byte) string { return Digest(data) }

// Digest returns the hash that is stored as an id or an ETag.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// ContentIDOf is ContentID for content that was written to a SHA-256 hash.
func ContentIDOf(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)[:16]) }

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
