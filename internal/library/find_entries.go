package library

import (
	"context"
	"math"
	"strings"

	"pawl/internal/library/search"
	"pawl/internal/store"
)

// An EntryQuery selects a bucket's entries: those with a key, else the best for a text, else all.
type EntryQuery struct {
	Bucket, Key, Text string
	WithinKey         bool  // Text searches the entries with Key
	Below             int64 // the number of the last entry of the page before, or Newest
	Limit             int
}

const maxRankedEntries = 100

// FindEntries returns the best entries for a text, and otherwise the newest, and whether older ones follow.
func (l *Library) FindEntries(ctx context.Context, q EntryQuery) (entries []store.Passage, older bool, err error) {
	if q.WithinKey && strings.TrimSpace(q.Text) != "" {
		entries, err = l.searchKey(ctx, q)
		return entries, false, err
	}
	if q.Key != "" || strings.TrimSpace(q.Text) == "" {
		entries, err = l.Entries(ctx, q.Bucket, q.Key, q.Below, q.Limit+1)
		return entries[:min(len(entries), q.Limit)], len(entries) > q.Limit, err
	}
	result, err := l.Search(ctx, Query{Kind: store.Bucket, Collections: []string{q.Bucket}, Text: q.Text, Limit: min(q.Limit, maxRankedEntries)})
	if err != nil {
		return nil, false, err
	}
	for _, found := range result.Passages {
		entries = append(entries, found.Passage)
	}
	return entries, false, nil
}

// searchKey ranks one key's entries by their words, in an index that no other entry has a part in.
func (l *Library) searchKey(ctx context.Context, q EntryQuery) (best []store.Passage, _ error) {
	entries, err := l.Entries(ctx, q.Bucket, q.Key, Newest, math.MaxInt32)
	var analyzer search.Analyzer
	var index search.Index
	for i, entry := range entries {
		index.Add(int64(i), analyzer.Terms(searchable(entry)))
	}
	for _, hit := range search.Rank([]*search.Index{&index}, search.Query{Text: q.Text}, q.Limit) {
		best = append(best, entries[hit.Number])
	}
	return best, err
}
