package app

import (
	"cmp"
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/unicode/norm"

	"pawl/internal/check"
	"pawl/internal/engine"
	"pawl/internal/extract"
	"pawl/internal/fault"
	"pawl/internal/library"
	"pawl/internal/store"
)

// KnowledgeList is a page of knowledge collections.
type KnowledgeList struct {
	Collections []Collection `json:"collections"`
	Next        string       `json:"next,omitempty"`
}

// KnowledgeCollections lists the knowledge collections.
func (a Library) KnowledgeCollections(ctx context.Context, in Page) (*KnowledgeList, error) {
	list, next, err := a.collections(ctx, store.Knowledge, in)
	return &KnowledgeList{list, next}, err
}

// Knowledge returns a knowledge collection.
func (a Library) Knowledge(ctx context.Context, in Named) (*Collection, error) {
	return a.collection(ctx, store.Knowledge, in.Name)
}

// PutKnowledge makes or describes a knowledge collection.
func (a Library) PutKnowledge(ctx context.Context, in CollectionInput) (*Collection, error) {
	return a.putCollection(ctx, store.Knowledge, in)
}

// RemoveKnowledge deletes a collection with its documents.
func (a Library) RemoveKnowledge(ctx context.Context, in RemoveInput) (*Named, error) {
	return a.removeCollection(ctx, store.Knowledge, in)
}

// SyncKnowledge embeds the passages that have no vector of the configured model.
func (a Library) SyncKnowledge(ctx context.Context, in Named) (*Collection, error) {
	return a.embedCollection(ctx, store.Knowledge, in.Name)
}

// A Document is a file in a knowledge collection.
type Document struct {
	Name     string    `json:"name"`
	Size     int64     `json:"size"`
	Passages int64     `json:"passages"`
	Warning  string    `json:"warning,omitempty"` // about a part that could not be read
	AddedBy  string    `json:"added_by"`
	AddedAt  time.Time `json:"added_at"`
}

func documentOf(d store.Document) Document {
	return Document{d.Name, d.Size, d.Passages, d.Warning, d.By, d.At}
}

// DocumentInput selects a document. Its name may have slashes.
type DocumentInput struct {
	Name     string `json:"name"`
	Document string `json:"document"`
}

// AddDocumentInput is a file for a collection.
type AddDocumentInput struct {
	DocumentInput
	Data []byte `json:"-" body:"application/octet-stream"`
	Key  string `json:"-" header:"Idempotency-Key"`

	IfNoneMatch string `json:"-" header:"If-None-Match"` // * to replace no document
}

func (in AddDocumentInput) besideJSON() []byte { return in.Data }

// An AddedDocument is a document, and what adding it did.
type AddedDocument struct {
	Document
	Change string `json:"change"` // added, replaced or unchanged
}

// AddDocument reads a file into a collection, which it makes if need be. It replaces a document of
// the same name. The passages can be found by their words at once, and are embedded later.
func (a Library) AddDocument(ctx context.Context, in AddDocumentInput) (*AddedDocument, error) {
	return once(ctx, a.store, "/documents/"+in.Name+"/"+in.Document+"\n", in.Key, in, a.addDocument, func(change string) (*AddedDocument, error) {
		c, err := a.findCollection(ctx, store.Knowledge, in.Name)
		if err != nil {
			return nil, err
		}
		d, err := a.store.Library.Document(ctx, c, norm.NFC.String(in.Document))
		return &AddedDocument{documentOf(d), change}, err
	})
}

func (a Library) addDocument(ctx context.Context, in AddDocumentInput) (*AddedDocument, error) {
	_, err := authorize(ctx, editLibrary, nil)
	name := norm.NFC.String(in.Document)
	if err = cmp.Or(err, checkSharedName(check.Knowledge, in.Name), library.CheckDocumentName(name), fault.WithinLimit(name, len(in.Data), a.limits().FileBytes)); err != nil {
		return nil, err
	}
	draft, err := a.library.Prepare(ctx, extract.File{Name: name, Data: in.Data})
	if err != nil {
		return nil, err
	}
	c, err := a.library.Shelve(ctx, in.Name, auditEntry(ctx, "knowledge.save", in.Name, nil))
	if err != nil {
		return nil, err
	}
	change := "added"
	draft.OnlyNew = in.IfNoneMatch == "*"
	if old, err := a.store.Library.Document(ctx, c, name); err == nil && old.Hash == draft.Hash {
		return &AddedDocument{documentOf(old), "unchanged"}, nil
	} else if err == nil && draft.OnlyNew {
		return nil, taken(fault.Stale, "a document called "+name, humanize.Bytes(uint64(old.Size)), changed(old.At, old.By))
	} else if err == nil {
		change = "replaced"
	}
	if err := a.library.Put(c, draft, making(ctx, change, "knowledge.add", in.Name, map[string]any{"item": name})); err != nil {
		return nil, err
	}
	return &AddedDocument{documentOf(draft.Document), change}, nil
}

// RemoveDocument deletes a document.
func (a Library) RemoveDocument(ctx context.Context, in DocumentInput) (*Named, error) {
	return a.removeDocument(ctx, store.Knowledge, in.Name, norm.NFC.String(in.Document))
}

// DocumentsInput selects a collection's documents.
type DocumentsInput struct {
	Name string `json:"name"`
	Page
}

// DocumentList is a page of documents, newest first.
type DocumentList struct {
	Documents []Document `json:"documents"`
	Next      string     `json:"next,omitempty"`
}

// Documents lists a collection's documents.
func (a Library) Documents(ctx context.Context, in DocumentsInput) (*DocumentList, error) {
	c, err := a.findCollection(ctx, store.Knowledge, in.Name)
	below, badCursor := in.below()
	if err = cmp.Or(err, badCursor); err != nil {
		return nil, err
	}
	firsts, err := a.store.Library.FirstPassages(ctx, c.ID, "", below, in.size()+1)
	list := &DocumentList{Documents: []Document{}}
	firsts, list.Next = trim(in.Page, firsts, passageCursor)
	for _, p := range firsts {
		list.Documents = append(list.Documents, documentOf(p.Document))
	}
	return list, err
}

// A Passage is a piece of a document, with its source.
type Passage struct {
	Document string  `json:"document"`
	Section  string  `json:"section"` // the headings above it, or a PDF's page
	Text     string  `json:"text"`
	Score    float64 `json:"score,omitempty"` // orders the results of one search
}

// PassagesInput selects a document's passages.
type PassagesInput struct {
	DocumentInput
	Page
}

// PassageList is a page of a document's passages, in their order.
type PassageList struct {
	Passages []Passage `json:"passages"`
	Next     string    `json:"next,omitempty"`
}

// Passages shows what was read from a document.
func (a Library) Passages(ctx context.Context, in PassagesInput) (*PassageList, error) {
	c, err := a.findCollection(ctx, store.Knowledge, in.Name)
	after, badCursor := in.below()
	if err = cmp.Or(err, badCursor); err != nil {
		return nil, err
	}
	d, err := a.store.Library.Document(ctx, c, norm.NFC.String(in.Document))
	if err != nil {
		return nil, err
	}
	from := d.Number
	if after != library.Newest {
		from = max(from, after+1)
	}
	passages, err := a.store.Library.Passages(ctx, c.ID, from, d.Number+d.Passages, in.size()+1)
	list := &PassageList{Passages: []Passage{}}
	passages, list.Next = trim(in.Page, passages, passageCursor)
	for _, p := range passages {
		list.Passages = append(list.Passages, Passage{Document: d.Name, Section: p.Section, Text: p.Text})
	}
	return list, err
}

// SearchInput is a search to try.
type SearchInput struct {
	Name  string `json:"name"`
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"` // by default as many as an agent gets; at most 100
}

// A SearchResult holds the best passages, the best first.
type SearchResult struct {
	Passages []Passage `json:"passages"`
	Hybrid   bool      `json:"hybrid"` // meaning counted, beside words
	Warning  string    `json:"warning,omitempty"`
}

// SearchKnowledge searches a collection as an agent does.
func (a Library) SearchKnowledge(ctx context.Context, in SearchInput) (*SearchResult, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	limit := min(cmp.Or(max(in.Limit, 0), engine.ShownPassages), pageSize)
	found, err := a.library.Search(ctx, library.Query{Kind: store.Knowledge, Collections: []string{in.Name}, Text: in.Query, Limit: limit})
	if err != nil {
		return nil, err
	}
	result := &SearchResult{Passages: []Passage{}, Hybrid: found.Hybrid, Warning: found.Warning}
	for _, p := range found.Passages {
		result.Passages = append(result.Passages, Passage{p.Document.Name, p.Section, p.Text, p.Score})
	}
	return result, nil
}
