package library

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"pawl/internal/library/search"
	"pawl/internal/model"
	"pawl/internal/store"
)

const (
	embedBatch = 32 // the most that some servers take
	embedBytes = 1500

	batchTime   = 2 * time.Minute
	queryTime   = 10 * time.Second
	backlogTime = 2 * time.Second // that a search spends on passages without vectors
	outageTime  = 30 * time.Second
)

// An outage spares searches the wait for a model that has just failed.
type outage struct {
	sync.Mutex
	err   error
	until time.Time
}

func (o *outage) current() error {
	o.Lock()
	defer o.Unlock()
	if time.Now().After(o.until) {
		return nil
	}
	return o.err
}

func (o *outage) note(err error) {
	o.Lock()
	defer o.Unlock()
	o.err, o.until = err, time.Now().Add(outageTime)
}

// embedded returns the number below which a collection's passages have the configured model's vectors.
func (l *Library) embedded(c *store.Collection) int64 {
	if l.Embedder == nil || c.Model != l.Embedder.Identity() {
		return 0
	}
	return c.Below
}

// Mode says how a collection is searched: text, hybrid, or embedding while it is on the way there.
func (l *Library) Mode(c *store.Collection) string {
	switch {
	case l.Embedder == nil:
		return "text"
	case l.embedded(c) < c.Numbered:
		return "embedding"
	}
	return "hybrid"
}

// Embed gives every passage of a collection its vector, and brings c up to date. What it has done
// is kept if it fails.
func (l *Library) Embed(ctx context.Context, c *store.Collection) error {
	for l.Mode(c) == "embedding" {
		passages, err := l.Store.Library.Passages(ctx, c.ID, l.embedded(c), c.Numbered, embedBatch)
		if err != nil {
			return err
		}
		to, texts := store.Embedding{Model: l.Embedder.Identity(), Below: c.Numbered}, make([]string, len(passages))
		for i, p := range passages {
			texts[i], to.Below = searchable(p), p.Number+1
		}
		vectors, err := l.vectors(ctx, texts, model.ForDocument, batchTime)
		if err != nil {
			return err
		}
		if err := l.Store.Library.PutVectors(c, to, passages, vectors); err != nil {
			return err
		}
		now, err := l.Store.Library.Collection(ctx, c.Kind, c.Name)
		if err != nil {
			return err
		}
		*c = *now
	}
	return nil
}

// vectors embeds the texts' beginnings, and shorter ones for a model whose window is too small.
func (l *Library) vectors(ctx context.Context, texts []string, purpose model.Purpose, timeout time.Duration) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for size := embedBytes; ; size /= 2 {
		for i := range texts {
			texts[i] = search.Clip(texts[i], size)
		}
		embeddings, err := l.Embedder.Embed(ctx, texts, purpose)
		if errors.Is(err, model.ErrTooLong) && size > embedBytes/8 {
			continue
		}
		vectors := make([][]byte, len(embeddings))
		for i, embedding := range embeddings {
			vectors[i] = search.Quantize(embedding)
		}
		return vectors, err
	}
}

// embedQuery returns a query's vector, or why there is none. It also works off a little of any
// backlog, so that a bucket stays embedded where no server runs.
func (l *Library) embedQuery(ctx context.Context, q Query, collections []*store.Collection) (vector []byte, warning string) {
	text := strings.TrimSpace(storable(q.Text + "\n" + q.Hint))
	if text == "" {
		return nil, ""
	}
	var vectors [][]byte
	err := l.outage.current()
	if err == nil {
		if vectors, err = l.vectors(ctx, []string{text}, model.ForQuery, queryTime); err != nil && ctx.Err() == nil {
			l.outage.note(err)
			l.Log.Warn("searching by words alone", "error", err)
		}
	}
	if err != nil {
		return nil, fmt.Sprintf("searched by words alone: %v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, backlogTime)
	defer cancel()
	for _, c := range collections {
		if c.Numbered-l.embedded(c) > 8*embedBatch || l.Embed(ctx, c) != nil {
			warning = "some passages of " + c.Name + " are not embedded yet, and were searched by their words alone"
		}
	}
	return vectors[0], warning
}

// embedAll takes turns with other servers, which would each pay for the same vectors.
func (l *Library) embedAll(ctx context.Context) {
	for _, kind := range []store.CollectionKind{store.Bucket, store.Knowledge} {
		err := l.Store.Exclusively(ctx, "embed "+string(kind), func() error {
			collections, err := l.Store.Library.Collections(ctx, kind)
			for _, c := range collections {
				err = errors.Join(err, l.Embed(ctx, c))
			}
			return err
		})
		if err != nil && ctx.Err() == nil {
			l.Log.Warn("embed passages", "error", err)
		}
	}
}
