package store

import (
	"context"
	"database/sql"
	"time"

	"pawl/internal/fault"
	"pawl/internal/value"
)

// A Document is a file in a knowledge collection, or an entry in a bucket.
type Document struct {
	Number   int64 // of its first passage
	Passages int64
	Name     string
	Key      string
	Mark     value.Mark
	IsJSON   bool // an entry's text is the JSON of its value, and not itself the value
	Size     int64
	Hash     string
	Warning  string
	By       string
	At       time.Time
	OnlyNew  bool // written only: it may replace none
}

// A Passage is a piece of a document.
type Passage struct {
	Number   int64
	Section  string
	Text     string
	Document Document
}

const (
	documentColumns = `d.number, d.passages, d.name, d.entry_key, d.mark, d.is_json, d.size, d.hash, d.warning, d.added_by, d.added_at`
	passageRows     = `SELECT p.number, p.section, p.body, ` + documentColumns + ` FROM passages AS p JOIN documents AS d ON d.collection = p.collection`
	itsDocument     = ` AND d.number = (SELECT MAX(number) FROM documents WHERE collection = p.collection AND number <= p.number)`

	rowsAtOnce = 32
)

func (d *Document) columns() []any {
	return []any{&d.Number, &d.Passages, &d.Name, &d.Key, &d.Mark, &d.IsJSON, &d.Size, &d.Hash, &d.Warning, &d.By, moment{&d.At}}
}

func scanDocument(rows *sql.Rows) (d Document, err error) {
	err = rows.Scan(d.columns()...)
	return d, err
}

func scanPassage(rows *sql.Rows) (p Passage, err error) {
	err = rows.Scan(append([]any{&p.Number, &p.Section, &p.Text}, p.Document.columns()...)...)
	return p, err
}

// Document finds a document by its name.
func (s *Library) Document(ctx context.Context, c *Collection, name string) (Document, error) {
	return findDocument(ctx, s.reader, c, name)
}

func findDocument(ctx context.Context, s *session, c *Collection, name string) (Document, error) {
	return one(ctx, s, name+" in "+c.Name, scanDocument, `SELECT `+documentColumns+` FROM documents AS d WHERE collection = $1 AND name = $2`, c.ID, name)
}

// FirstPassages lists the documents below a number, newest first, each by its first passage. With a
// key it lists only those that have it.
func (s *Library) FirstPassages(ctx context.Context, collection, key string, below int64, limit int) ([]Passage, error) {
	text, args := firstPassages(collection, key, below, limit)
	return all(ctx, s.reader, scanPassage, text, args...)
}

func firstPassages(collection, key string, below int64, limit int) (string, []any) {
	var q query
	q.where(true, `d.collection = ? AND d.number < ?`, collection, below)
	q.where(key != "", `d.entry_key = ? AND d.entry_key <> ''`, key)
	text := passageRows + ` AND d.number = p.number` + q.text + ` ORDER BY d.number DESC LIMIT ` + q.bind(limit)
	return text, q.args
}

// Passages lists the passages in a range of numbers.
func (s *Library) Passages(ctx context.Context, collection string, from, below int64, limit int) ([]Passage, error) {
	return all(ctx, s.reader, scanPassage, passageRows+itsDocument+`
		WHERE p.collection = $1 AND p.number >= $2 AND p.number < $3 ORDER BY p.number LIMIT $4`, collection, from, below, limit)
}

// PutDocument adds a document with its passages and their terms. One of the same name is replaced
// in a knowledge collection, and stays as it is in a bucket.
func (s *Library) PutDocument(c *Collection, d Document, passages []Passage, terms []byte, audit AuditEntry) error {
	return s.write(func(ctx context.Context, tx *session) error {
		c, err := hold(ctx, tx, c)
		if err != nil {
			return err
		}
		old, err := findDocument(ctx, tx, c, d.Name)
		switch {
		case err == nil && c.Kind == Bucket:
			return nil
		case err == nil && d.OnlyNew:
			err = fault.New(fault.Stale, "there is already a document called %s", d.Name)
		case err == nil:
			err = removeDocument(ctx, tx, c, old)
		case fault.CodeOf(err) == fault.NotFound:
			err = nil
		}
		if err == nil {
			err = insertDocument(ctx, tx, c, d, len(passages), terms)
		}
		if err == nil {
			err = insertNumbered(ctx, tx, c, insertedPassage, passages, func(p Passage) []any { return []any{p.Section, p.Text} })
		}
		if err != nil {
			return err
		}
		return audit.log(ctx, tx)
	})
}

func insertDocument(ctx context.Context, tx *session, c *Collection, d Document, passages int, terms []byte) error {
	if err := insertNumbered(ctx, tx, c, insertedDocument, []Document{d}, func(d Document) []any { return d.inserted(passages) }); err != nil {
		return err
	}
	if err := tx.do(ctx, `INSERT INTO `+insertedTerms+` VALUES ($1, $2, $3)`, c.ID, c.Numbered, terms); err != nil {
		return err
	}
	return tx.do(ctx, `UPDATE collections SET documents = documents + 1, passages = passages + $1, numbered = numbered + $1 WHERE id = $2`, passages, c.ID)
}

// RemoveDocument deletes a document or an entry.
func (s *Library) RemoveDocument(c *Collection, name string, audit AuditEntry) error {
	return s.audited(audit, func(ctx context.Context, tx *session) error {
		if _, err := hold(ctx, tx, c); err != nil {
			return err
		}
		d, err := findDocument(ctx, tx, c, name)
		if err != nil {
			return err
		}
		return removeDocument(ctx, tx, c, d)
	})
}

func removeDocument(ctx context.Context, tx *session, c *Collection, d Document) error {
	if err := erase(ctx, tx, c.ID, d.Number, d.Number+d.Passages); err != nil {
		return err
	}
	return tx.do(ctx, `UPDATE collections SET documents = documents - 1, passages = passages - $1 WHERE id = $2`, d.Passages, c.ID)
}
