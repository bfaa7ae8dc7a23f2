package app

import (
	"context"
	"time"

	"pawl/internal/journal"
	"pawl/internal/library"
	"pawl/internal/store"
	"pawl/internal/value"
)

// BucketList is a page of buckets.
type BucketList struct {
	Buckets []Collection `json:"buckets"`
	Next    string       `json:"next,omitempty"`
}

// Buckets lists the buckets.
func (a Library) Buckets(ctx context.Context, in Page) (*BucketList, error) {
	list, next, err := a.collections(ctx, store.Bucket, in)
	return &BucketList{list, next}, err
}

// Bucket returns a bucket.
func (a Library) Bucket(ctx context.Context, in Named) (*Collection, error) {
	return a.collection(ctx, store.Bucket, in.Name)
}

// PutBucket makes or describes a bucket.
func (a Library) PutBucket(ctx context.Context, in CollectionInput) (*Collection, error) {
	return a.putCollection(ctx, store.Bucket, in)
}

// RemoveBucket deletes a bucket with its entries.
func (a Library) RemoveBucket(ctx context.Context, in RemoveInput) (*Named, error) {
	return a.removeCollection(ctx, store.Bucket, in)
}

// SyncBucket embeds the entries that have no vector of the configured model.
func (a Library) SyncBucket(ctx context.Context, in Named) (*Collection, error) {
	return a.embedCollection(ctx, store.Bucket, in.Name)
}

// An Entry is one item of a bucket.
type Entry struct {
	ID       string    `json:"id"`
	Key      string    `json:"key,omitempty"`
	Text     string    `json:"text"` // the value, as JSON unless it is a text
	Value    any       `json:"value"`
	External bool      `json:"external"`
	Run      string    `json:"run,omitempty"`      // that wrote it, or else
	AddedBy  string    `json:"added_by,omitempty"` // the person who did
	AddedAt  time.Time `json:"added_at"`
}

func entryOf(p store.Passage) Entry {
	d, v := p.Document, library.ValueOf(p)
	e := Entry{ID: d.Name, Key: d.Key, Text: value.Format(v), Value: v, External: d.Mark&value.External != 0, AddedBy: d.By, AddedAt: d.At}
	if d.By == "" {
		e.Run, _ = journal.SplitID(d.Name)
	}
	return e
}

// EntriesInput selects a bucket's entries: those with a key, else the best for a query, else all.
type EntriesInput struct {
	Name  string `json:"name"`
	Key   string `json:"key,omitempty"`
	Query string `json:"query,omitempty"`
	Page
}

// EntryList is a page of entries: the best first for a query, and otherwise the newest.
type EntryList struct {
	Entries []Entry `json:"entries"`
	Next    string  `json:"next,omitempty"`
}

// Entries lists or searches a bucket.
func (a Library) Entries(ctx context.Context, in EntriesInput) (*EntryList, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	below, err := in.below()
	if err != nil {
		return nil, err
	}
	passages, older, err := a.library.FindEntries(ctx, library.EntryQuery{Bucket: in.Name, Key: in.Key, Text: in.Query, Below: below, Limit: in.size()})
	list := &EntryList{Entries: project(passages, entryOf)}
	if older {
		list.Next = passageCursor(passages[len(passages)-1])
	}
	return list, err
}

// AddEntryInput is an entry that a person writes.
type AddEntryInput struct {
	Name     string `json:"name"`
	Text     string `json:"text,omitempty"`
	Value    any    `json:"value,omitempty"` // any JSON, in place of text
	Key      string `json:"key,omitempty"`
	Replace  bool   `json:"replace,omitempty"`  // all that the key holds
	External bool   `json:"external,omitempty"` // the text comes from outside

	RequestKey string `json:"-" header:"Idempotency-Key"`
}

// AddEntry adds an entry to a bucket.
func (a Library) AddEntry(ctx context.Context, in AddEntryInput) (*Entry, error) {
	c, err := a.findCollection(ctx, store.Bucket, in.Name)
	if err != nil {
		return nil, err
	}
	entry := library.Entry{Key: in.Key, Value: in.Value, Mark: externalIf(in.External)}
	if in.Value == nil {
		entry.Value, err = library.Note(in.Text)
	} else if in.Text != "" {
		err = invalid("give either text or value")
	}
	if err != nil {
		return nil, err
	}
	written := func(id string) (*Entry, error) {
		d, err := a.store.Library.Document(ctx, c, id)
		d.IsJSON = true
		return new(entryOf(store.Passage{Text: string(value.Encode(entry.Value)), Document: d})), err
	}
	return once(ctx, a.store, "/entries/"+c.ID+"\n", in.RequestKey, in, func(ctx context.Context, in AddEntryInput) (*Entry, error) {
		entry.ID = store.NewID(time.Now())
		change := library.Change{Add: []library.Entry{entry}}
		if in.Replace {
			change.Remove = []string{in.Key}
		}
		if _, err := a.library.Change(c, change, making(ctx, entry.ID, "bucket.write", in.Name, map[string]any{"item": entry.ID})); err != nil {
			return nil, err
		}
		return written(entry.ID)
	}, written)
}

func externalIf(external bool) value.Mark {
	if external {
		return value.External
	}
	return 0
}

// EntryInput selects an entry.
type EntryInput struct {
	Name string `json:"name"`
	ID   string `json:"id"`
}

// RemoveEntry deletes an entry.
func (a Library) RemoveEntry(ctx context.Context, in EntryInput) (*Named, error) {
	return a.removeDocument(ctx, store.Bucket, in.Name, in.ID)
}
