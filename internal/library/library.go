// Package library holds what workflows share: knowledge, buckets and skills.
package library

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"pawl/internal/extract"
	"pawl/internal/model"
	"pawl/internal/secret"
	"pawl/internal/store"
)

// Options are what a Library works with.
type Options struct {
	Store     *store.Store
	Secrets   *secret.Resolver
	Embedder  *model.Embedder                    // nil to search by words alone
	Client    func(context.Context) *http.Client // for Git
	Log       *slog.Logger
	CacheDir  string
	SyncEvery time.Duration
}

// A Library is safe for concurrent use. It checks no permission.
type Library struct {
	Options
	reader   extract.Reader
	rendered *lru.Cache[string, [][]byte]

	indexes sync.Map // by kind and name, each an *index
	outage  outage

	tending sync.Once
	stop    context.CancelFunc
	work    sync.WaitGroup
	added   chan struct{} // passages await their vectors
}

// New returns a library. It loads and starts nothing until that is needed.
func New(o Options) *Library {
	rendered, _ := lru.New[string, [][]byte](16) // only a size below 1 is an error
	return &Library{Options: o, reader: extract.Reader{CacheDir: o.CacheDir}, rendered: rendered, stop: func() {}, added: make(chan struct{}, 1)}
}

// Read returns what a document says.
func (l *Library) Read(ctx context.Context, f extract.File) (extract.Text, error) {
	return l.reader.Read(ctx, f)
}

// PageImages returns pictures of some pages of a run's PDF. The latest are kept, since an agent sends them again with each turn.
func (l *Library) PageImages(ctx context.Context, fileID string, pages []int) ([][]byte, error) {
	key := fmt.Sprint(fileID, pages)
	if images, kept := l.rendered.Get(key); kept {
		return images, nil
	}
	data, err := l.Store.File(ctx, fileID)
	if err != nil {
		return nil, err
	}
	images, err := l.reader.PageImages(ctx, data, pages)
	if err == nil {
		l.rendered.Add(key, images)
	}
	return images, err
}

// Tend keeps skills in sync and passages embedded, from now until Close.
func (l *Library) Tend() {
	l.tending.Do(func() {
		var ctx context.Context
		ctx, l.stop = context.WithCancel(context.Background())
		l.work.Go(func() { repeat(ctx, min(l.SyncEvery, time.Minute), nil, l.syncDue) })
		if l.Embedder != nil {
			l.work.Go(func() { repeat(ctx, time.Minute, l.added, l.embedAll) })
		}
	})
}

func repeat(ctx context.Context, pause time.Duration, sooner <-chan struct{}, round func(context.Context)) {
	for ctx.Err() == nil {
		round(ctx)
		select {
		case <-ctx.Done():
		case <-sooner:
		case <-time.After(pause):
		}
	}
}

// Close ends the work in the background.
func (l *Library) Close() error {
	l.tending.Do(func() {})
	l.stop()
	l.work.Wait()
	return l.reader.Close()
}
