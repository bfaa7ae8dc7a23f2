package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Library keeps knowledge, buckets, skills and saved agents.
type Library struct{ *database }

// A CollectionKind tells knowledge from buckets. Each has its own names.
type CollectionKind string

// The kinds.
const (
	Knowledge CollectionKind = "knowledge collection"
	Bucket    CollectionKind = "bucket"
)

// A Collection is a knowledge collection or a bucket.
type Collection struct {
	ID          string // differs from that of an earlier collection of the same name
	Kind        CollectionKind
	Name        string
	Description string
	Documents   int64
	Passages    int64
	Numbered    int64 // the number that the next passage gets
	Embedding
	UpdatedAt time.Time
	Header    []string // of the table that was last imported into a bucket
}

const collectionColumns = `id, kind, name, description, documents, passages, numbered, embedder, embedded, updated_at, header`

func scanCollection(rows *sql.Rows) (*Collection, error) {
	var c Collection
	var header []byte
	err := rows.Scan(&c.ID, &c.Kind, &c.Name, &c.Description, &c.Documents, &c.Passages, &c.Numbered, &c.Model, &c.Below, moment{&c.UpdatedAt}, &header)
	if err == nil {
		err = json.Unmarshal(header, &c.Header)
	}
	return &c, err
}

// Collection finds a collection by its name.
func (s *Library) Collection(ctx context.Context, kind CollectionKind, name string) (*Collection, error) {
	return one(ctx, s.reader, string(kind)+" named "+name, scanCollection,
		`SELECT `+collectionColumns+` FROM collections WHERE kind = $1 AND name = $2`, string(kind), name)
}

// Collections lists those of a kind, in no order.
func (s *Library) Collections(ctx context.Context, kind CollectionKind) ([]*Collection, error) {
	return all(ctx, s.reader, scanCollection, `SELECT `+collectionColumns+` FROM collections WHERE kind = $1`, string(kind))
}

// PutCollection makes a collection, or changes its description if one is given. If was is given,
// the stored one must still have its id and description, or be absent if was has no id.
func (s *Library) PutCollection(kind CollectionKind, name string, description *string, was *Collection, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		now, stale := time.Now(), Stale("the "+string(kind)+" "+name)
		if was != nil && was.ID != "" {
			return tx.require(ctx, stale, nil, `UPDATE collections SET description = COALESCE($1, description) WHERE id = $2 AND description = $3`,
				description, was.ID, was.Description)
		}
		return tx.require(ctx, stale, nil, `INSERT INTO collections (`+collectionColumns+`) VALUES ($1, $2, $3, COALESCE($4, ''), 0, 0, 0, '', 0, $5, '[]')
			ON CONFLICT (kind, name) DO UPDATE SET description = COALESCE($4, collections.description) WHERE $6`,
			NewID(now), string(kind), name, description, millis(now), was == nil)
	})
}

// RemoveCollection deletes a collection with all that it holds, unless check refuses.
func (s *Library) RemoveCollection(c *Collection, check func(*Collection) error, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		err := removeIf(ctx, tx, string(c.Kind)+" named "+c.Name, scanCollection, check, `DELETE FROM collections WHERE id = $1 RETURNING `+collectionColumns, c.ID)
		if err == nil {
			err = erase(ctx, tx, c.ID, 0, 1<<62)
		}
		return err
	})
}

// hold reads a collection and keeps other writers from it until the commit, so that passages are
// committed in the order of their numbers.
func hold(ctx context.Context, tx *session, c *Collection) (*Collection, error) {
	return one(ctx, tx, string(c.Kind)+" named "+c.Name, scanCollection,
		`UPDATE collections SET updated_at = $1 WHERE id = $2 RETURNING `+collectionColumns, millis(time.Now()), c.ID)
}

// erase deletes all that is kept about a range of passages.
func erase(ctx context.Context, tx *session, collection string, from, below int64) error {
	for _, table := range []string{"documents", "passages", "terms", "vectors"} {
		if err := tx.do(ctx, `DELETE FROM `+table+` WHERE collection = $1 AND number >= $2 AND number < $3`, collection, from, below); err != nil {
			return err
		}
	}
	return nil
}

// An Embedding says how far a collection's passages have vectors.
type Embedding struct {
	Model string
	Below int64 // a passage's number
}

// Terms visits the terms of each document from a passage's number on. They hold only during the visit.
func (s *Library) Terms(ctx context.Context, collection string, from int64, visit func(number int64, terms []byte)) error {
	return s.reader.each(ctx, numbered(visit), `SELECT number, data FROM terms WHERE collection = $1 AND number >= $2 ORDER BY number`, collection, from)
}

// Vectors visits one model's vectors in a range of passages, as Terms does.
func (s *Library) Vectors(ctx context.Context, collection, model string, from, below int64, visit func(number int64, vector []byte)) error {
	return s.reader.each(ctx, numbered(visit), `SELECT number, data FROM vectors WHERE collection = $1 AND number >= $2 AND number < $3
		AND EXISTS (SELECT 1 FROM collections WHERE id = $1 AND embedder = $4) ORDER BY number`, collection, from, below, model)
}

func numbered(visit func(int64, []byte)) func(*sql.Rows) error {
	var number int64
	var data sql.RawBytes
	return func(rows *sql.Rows) error {
		err := rows.Scan(&number, &data)
		if err == nil {
			visit(number, data)
		}
		return err
	}
}

// PutVectors moves a collection's embedding on, unless someone else has since c was read. Another
// model's vectors are deleted.
func (s *Library) PutVectors(c *Collection, to Embedding, passages []Passage, vectors [][]byte) error {
	return s.write(func(ctx context.Context, tx *session) error {
		moved, err := tx.exec(ctx, `UPDATE collections SET embedder = $1, embedded = $2 WHERE id = $3 AND embedder = $4 AND embedded = $5`,
			to.Model, to.Below, c.ID, c.Model, c.Below)
		if err == nil && moved > 0 && to.Model != c.Model {
			err = tx.do(ctx, `DELETE FROM vectors WHERE collection = $1`, c.ID)
		}
		for i := 0; err == nil && moved > 0 && i < len(passages); i++ { // a passage may have been removed meanwhile
			err = tx.do(ctx, `INSERT INTO vectors (collection, number, data)
				SELECT collection, number, $3 FROM passages WHERE collection = $1 AND number = $2`, c.ID, passages[i].Number, vectors[i])
		}
		return err
	})
}
