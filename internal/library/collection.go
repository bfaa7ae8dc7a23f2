package library

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"path"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"pawl/internal/extract"
	"pawl/internal/fault"
	"pawl/internal/library/search"
	"pawl/internal/store"
	"pawl/internal/value"
)

// A Draft is a document that has been read, and is ready to be stored.
type Draft struct {
	store.Document
	passages []store.Passage
	terms    []byte
}

// Prepare reads a file and cuts it into passages.
func (l *Library) Prepare(ctx context.Context, f extract.File) (*Draft, error) {
	return l.prepareAs(ctx, f.Name, f)
}

func (l *Library) prepareAs(ctx context.Context, name string, f extract.File) (*Draft, error) {
	text, err := l.reader.Read(ctx, f)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if hash.Write(f.Data); text.Markdown != string(bytes.TrimSpace(f.Data)) { // so that a file which is now read differently is replaced
		hash.Write([]byte(text.Markdown))
	}
	sum := hash.Sum(nil)
	d := &Draft{Document: store.Document{Name: name, Size: int64(len(f.Data)), Hash: hex.EncodeToString(sum[:16]), Warning: text.Warning}}
	var analyzer search.Analyzer
	for _, p := range search.Split(text.Markdown) {
		d.add(&analyzer, store.Passage{Section: p.Section, Text: p.Text})
	}
	if len(d.passages) == 0 {
		return nil, fault.New(fault.Invalid, "%s holds no text", f.Name)
	}
	return d, nil
}

func (d *Draft) add(analyzer *search.Analyzer, p store.Passage) {
	p.Document = d.Document
	terms := analyzer.Terms(searchable(p))
	d.passages, d.terms = append(d.passages, p), append(binary.AppendUvarint(d.terms, uint64(len(terms))), terms...)
	d.Passages++
}

// searchable is a passage with the names above it, which often say what its own words do not.
func searchable(p store.Passage) string {
	title := p.Document.Key
	if p.Document.Hash != "" { // a file; an entry's name is only an id
		title = strings.TrimSuffix(p.Document.Name, path.Ext(p.Document.Name))
	}
	if p.Document.IsJSON {
		p.Text = words(ValueOf(p))
	}
	return strings.TrimSpace(title + "\n" + p.Section + "\n" + p.Text)
}

// Put stores a draft in a collection.
func (l *Library) Put(c *store.Collection, d *Draft, audit store.AuditEntry) error {
	d.By, d.At = audit.Actor, time.Now().UTC().Truncate(time.Millisecond)
	if err := l.Store.Library.PutDocument(c, d.Document, d.passages, d.terms, audit); err != nil {
		return err
	}
	l.awaitVectors()
	return nil
}

func (l *Library) awaitVectors() {
	select {
	case l.added <- struct{}{}:
	default:
	}
}

// Entries lists a bucket's entries below a number, newest first: all, or those with a key.
func (l *Library) Entries(ctx context.Context, bucket, key string, below int64, limit int) ([]store.Passage, error) {
	c, err := l.Store.Library.Collection(ctx, store.Bucket, bucket)
	if err != nil {
		return nil, err
	}
	return l.Store.Library.FirstPassages(ctx, c.ID, cleanKey(key), below, limit)
}

// Newest is the number below which all passages lie.
const Newest = math.MaxInt64

// Remove deletes a collection unless check refuses, and frees its index.
func (l *Library) Remove(c *store.Collection, check func(*store.Collection) error, audit store.AuditEntry) error {
	defer l.indexes.Delete(indexKey{c.Kind, c.Name})
	return l.Store.Library.RemoveCollection(c, check, audit)
}

func cleanKey(key string) string { return norm.NFC.String(storable(key)) }

func storable(text string) string { return strings.TrimSpace(value.Storable(text)) }
