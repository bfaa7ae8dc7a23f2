package library

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"pawl/internal/library/search"
	"pawl/internal/store"
)

// An index is a collection in this process's memory. It reads what has been added before each
// search, and learns of a removal only when it finds a passage that the store no longer has.
type index struct {
	sync.RWMutex
	loaded
}

type loaded struct {
	search.Index
	id             string
	terms, vectors int64 // the passages below these numbers are loaded
}

type indexKey struct {
	kind store.CollectionKind
	name string
}

// A Query is a search of some collections of one kind.
type Query struct {
	Kind        store.CollectionKind
	Collections []string
	Text        string
	Hint        string // more words, which count for less
	Limit       int
}

// A Result holds the best passages, the best first.
type Result struct {
	Passages []Found
	Hybrid   bool   // vectors had a part in it
	Warning  string // why they had none, or not for every passage
}

// A Found is a passage with its source.
type Found struct {
	store.Passage
	Collection string
	Score      float64
}

// Source names where a passage of a document stands.
func (f Found) Source() string {
	return strings.TrimSuffix(f.Collection+": "+f.Document.Name+" > "+f.Section, " > ")
}

// triesBeforeReload bounds how often a search ranks again to get past removed passages.
const triesBeforeReload = 3

// Search ranks passages by their words and, while the embedding model answers, by their meaning.
func (l *Library) Search(ctx context.Context, q Query) (*Result, error) {
	var collections []*store.Collection
	for _, name := range slices.Compact(slices.Sorted(slices.Values(q.Collections))) { // one order of locks for all
		c, err := l.Store.Library.Collection(ctx, q.Kind, name)
		if err != nil {
			return nil, err
		}
		collections = append(collections, c)
	}
	result, query := &Result{}, search.Query{Text: q.Text, Hint: q.Hint}
	if l.Embedder != nil {
		query.Vector, result.Warning = l.embedQuery(ctx, q, collections)
		result.Hybrid = query.Vector != nil
	}
	indexes := make([]*index, len(collections))
	for try, complete := 1, false; !complete; try++ {
		var err error
		for i, c := range collections {
			if indexes[i], err = l.load(ctx, c, try > triesBeforeReload); err != nil {
				return nil, err
			}
		}
		if result.Passages, complete, err = l.fetch(ctx, collections, indexes, rank(indexes, query, q.Limit)); err != nil {
			return nil, err
		}
		complete = complete || try > triesBeforeReload
	}
	return result, nil
}

func rank(indexes []*index, q search.Query, limit int) []search.Hit {
	ranked := make([]*search.Index, len(indexes))
	for i, x := range indexes {
		x.RLock()
		defer x.RUnlock()
		ranked[i] = &x.Index
	}
	return search.Rank(ranked, q, limit)
}

func (l *Library) fetch(ctx context.Context, collections []*store.Collection, indexes []*index, hits []search.Hit) (found []Found, complete bool, _ error) {
	for _, hit := range hits {
		c, x := collections[hit.Index], indexes[hit.Index]
		passages, err := l.Store.Library.Passages(ctx, c.ID, hit.Number, hit.Number+1, 1)
		if err != nil {
			return nil, false, err
		}
		if len(passages) > 0 {
			found = append(found, Found{passages[0], c.Name, hit.Score})
			continue
		}
		x.Lock()
		x.Drop(hit.Number)
		x.Unlock()
	}
	return found, len(found) == len(hits), nil
}

// load brings a collection's index up to c. It starts afresh once a fifth of it has been removed.
func (l *Library) load(ctx context.Context, c *store.Collection, afresh bool) (*index, error) {
	key := indexKey{c.Kind, c.Name}
	cached, _ := l.indexes.LoadOrStore(key, &index{loaded: loaded{id: c.ID}})
	x := cached.(*index)
	embedded := l.embedded(c)
	x.RLock()
	stale := afresh || x.id != c.ID || x.terms <= c.Numbered && 4*int64(x.Len()) > 5*c.Passages
	current := x.terms >= c.Numbered && x.vectors >= embedded
	x.RUnlock()
	if stale { // searches under way keep the old one
		x = &index{loaded: loaded{id: c.ID}}
		l.indexes.Store(key, x)
	} else if current {
		return x, nil
	}

	x.Lock()
	defer x.Unlock()
	err := l.Store.Library.Terms(ctx, c.ID, x.terms, func(number int64, terms []byte) {
		for x.terms = number; len(terms) > 0; x.terms++ {
			size, head := binary.Uvarint(terms)
			x.Add(x.terms, terms[head:][:size])
			terms = terms[head+int(size):]
		}
	})
	if err != nil {
		return nil, err
	}
	x.terms = max(x.terms, c.Numbered)
	if x.vectors >= embedded {
		return x, nil
	}
	err = l.Store.Library.Vectors(ctx, c.ID, c.Model, x.vectors, embedded, func(number int64, vector []byte) {
		x.AddVector(number, bytes.Clone(vector))
		x.vectors = number + 1
	})
	if err == nil {
		x.vectors = embedded
	}
	return x, err
}
