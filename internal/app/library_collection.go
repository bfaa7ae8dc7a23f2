package app

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"

	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/store"
)

// A Collection is a knowledge collection or a bucket.
type Collection struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Count       int64     `json:"count"` // of its documents or entries
	Passages    int64     `json:"passages"`
	Search      string    `json:"search"` // text, hybrid, or embedding while some passages have no vector yet
	UpdatedAt   time.Time `json:"updated_at"`
	Hash        string    `json:"etag"`              // it changes with the description, and not with the content
	Columns     []string  `json:"columns,omitempty"` // of the table that was last imported into a bucket, in order
	UsedBy      []string  `json:"used_by,omitzero"`  // published workflows; left out of lists
}

// ETag identifies the description.
func (c *Collection) ETag() string { return c.Hash }

// CollectionInput makes a collection, or describes one anew.
type CollectionInput struct {
	Name        string  `json:"name"`
	Description *string `json:"description,omitempty"`
	Guard
}

var (
	collectionActions = map[store.CollectionKind]string{store.Knowledge: "knowledge", store.Bucket: "bucket"}
	collectionItems   = map[store.CollectionKind]string{store.Knowledge: "document", store.Bucket: "entry"}
)

func (a Library) collectionOf(c *store.Collection) Collection {
	return Collection{
		Name: c.Name, Description: c.Description, Count: c.Documents, Passages: c.Passages, Search: a.library.Mode(c),
		UpdatedAt: c.UpdatedAt, Columns: c.Header, Hash: store.Digest([]byte(c.ID + c.Description)),
	}
}

// findCollection finds a collection for a developer.
func (a Library) findCollection(ctx context.Context, kind store.CollectionKind, name string) (*store.Collection, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	return a.store.Library.Collection(ctx, kind, name)
}

func (a Library) collections(ctx context.Context, kind store.CollectionKind, p Page) ([]Collection, string, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, "", err
	}
	stored, err := a.store.Library.Collections(ctx, kind)
	list := make([]Collection, len(stored))
	for i, c := range stored {
		list[i] = a.collectionOf(c)
	}
	list, next := byName(p, list, func(c Collection) string { return c.Name })
	return list, next, err
}

func (a Library) collection(ctx context.Context, kind store.CollectionKind, name string) (*Collection, error) {
	stored, err := a.findCollection(ctx, kind, name)
	if err != nil {
		return nil, err
	}
	c := a.collectionOf(stored)
	c.UsedBy, err = a.engine.UsedBy(ctx, check.Shared(kind), name)
	return &c, err
}

func (a Library) putCollection(ctx context.Context, kind store.CollectionKind, in CollectionInput) (*Collection, error) {
	_, err := authorize(ctx, editLibrary, nil)
	if err = cmp.Or(err, checkSharedName(check.Shared(kind), in.Name)); err == nil && in.Description != nil {
		err = fault.WithinLimit("the description", len(*in.Description), 4000)
	}
	var was *store.Collection
	if err == nil && in.Guard != (Guard{}) {
		was, err = a.guardedCollection(ctx, kind, in)
	}
	if err == nil {
		err = a.store.Library.PutCollection(kind, in.Name, in.Description, was, auditEntry(ctx, collectionActions[kind]+".save", in.Name, nil))
	}
	if err != nil {
		return nil, err
	}
	return a.collection(ctx, kind, in.Name)
}

// guardedCollection returns the collection for which the guard holds, or an empty one if there is none.
func (a Library) guardedCollection(ctx context.Context, kind store.CollectionKind, in CollectionInput) (*store.Collection, error) {
	what := "the " + string(kind) + " " + in.Name
	c, err := a.store.Library.Collection(ctx, kind, in.Name)
	if fault.CodeOf(err) == fault.NotFound {
		return &store.Collection{}, in.check(what, "")
	}
	if err != nil {
		return nil, err
	}
	if in.onlyNew() {
		users, err := a.engine.UsedBy(ctx, check.Shared(kind), in.Name)
		held := english.Plural(int(c.Documents), collectionItems[kind], "")
		return nil, cmp.Or(err, taken(fault.Stale, "a "+string(kind)+" called "+in.Name, described(c.Description), held, usedBy(users)))
	}
	return c, in.check(what, a.collectionOf(c).Hash)
}

func (a Library) removeCollection(ctx context.Context, kind store.CollectionKind, in RemoveInput) (*Named, error) {
	c, err := a.findCollection(ctx, kind, in.Name)
	if err == nil {
		err = a.removable(ctx, check.Shared(kind), in)
	}
	if err != nil {
		return nil, err
	}
	guard := func(c *store.Collection) error {
		return in.check("the "+string(kind)+" "+in.Name, a.collectionOf(c).Hash)
	}
	return &Named{in.Name}, a.library.Remove(c, guard, auditEntry(ctx, collectionActions[kind]+".remove", in.Name, nil))
}

func (a Library) embedCollection(ctx context.Context, kind store.CollectionKind, name string) (*Collection, error) {
	c, err := a.findCollection(ctx, kind, name)
	if err != nil {
		return nil, err
	}
	if err := a.library.Embed(ctx, c); err != nil {
		return nil, invalid("%v", err)
	}
	return a.collection(ctx, kind, name)
}

func (a Library) removeDocument(ctx context.Context, kind store.CollectionKind, name, document string) (*Named, error) {
	c, err := a.findCollection(ctx, kind, name)
	if err != nil {
		return nil, err
	}
	return &Named{document}, a.store.Library.RemoveDocument(c, document, auditEntry(ctx, collectionActions[kind]+".remove_item", name, map[string]any{"item": document}))
}

func passageCursor(p store.Passage) string { return strconv.FormatInt(p.Number, 10) }
