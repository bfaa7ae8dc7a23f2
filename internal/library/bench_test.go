package library_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pawl/internal/config"
	"pawl/internal/extract"
	"pawl/internal/library"
	"pawl/internal/library/search"
	"pawl/internal/model"
	"pawl/internal/secret"
	"pawl/internal/store"
)

// BenchmarkSearch searches 100,000 stored passages of 120 words, whose frequencies are those of a language.
func BenchmarkSearch(b *testing.B) {
	const documents, passages, dimensions = 100, 1000, 768
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded
	zipf := rand.NewZipf(random, 1.05, 2, 100_000)
	words := func(n int) string {
		var text strings.Builder
		for range n {
			fmt.Fprintf(&text, "w%x ", zipf.Uint64())
		}
		return text.String()
	}
	vector := func() []float32 {
		v := make([]float32, dimensions)
		for i := range v {
			v[i] = random.Float32() - 0.5
		}
		return v
	}
	reply, _ := json.Marshal(map[string]any{"data": []any{map[string]any{"embedding": vector()}}})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(reply) }))
	defer server.Close()
	secrets := secret.NewResolver(nil)
	embedder := model.NewEmbedder(&config.Embedding{Model: config.Model{API: "openai", Name: "fixed", URL: server.URL}}, secrets)

	s, err := store.OpenSQLite(b.Context(), b.TempDir())
	must(err)
	defer func() { must(s.Close()) }()
	must(s.Library.PutCollection(store.Knowledge, "k", nil, nil, store.AuditEntry{}))
	c, err := s.Library.Collection(b.Context(), store.Knowledge, "k")
	must(err)
	for i := range int64(documents) {
		var text strings.Builder
		vectors := make([][]byte, passages)
		for j := range vectors {
			text.WriteString("# " + words(3) + "\n" + words(117) + "\n")
			vectors[j] = search.Quantize(vector())
		}
		l := library.New(library.Options{Store: s})
		draft, err := l.Prepare(b.Context(), extract.File{Name: fmt.Sprint(i, ".md"), Data: []byte(text.String())})
		must(err)
		must(l.Put(c, draft, store.AuditEntry{}))
		stored, err := s.Library.Passages(b.Context(), c.ID, i*passages, (i+1)*passages, passages)
		must(err)
		must(s.Library.PutVectors(c, store.Embedding{Model: embedder.Identity(), Below: (i + 1) * passages}, stored, vectors))
		c, err = s.Library.Collection(b.Context(), store.Knowledge, "k")
		must(err)
	}

	for _, mode := range []struct {
		name     string
		words    int
		embedder *model.Embedder
	}{{"question", 8, nil}, {"mail", 300, nil}, {"hybrid question", 8, embedder}, {"hybrid mail", 300, embedder}} {
		b.Run(mode.name, func(b *testing.B) {
			l := library.New(library.Options{Store: s, Embedder: mode.embedder, Log: slog.Default()})
			find := func() {
				result, err := l.Search(b.Context(), library.Query{Kind: store.Knowledge, Collections: []string{"k"}, Text: words(mode.words), Limit: 5})
				if err != nil || len(result.Passages) != 5 || result.Warning != "" || c.Passages != documents*passages {
					b.Fatalf("%+v, %v, among %d passages", result, err, c.Passages)
				}
			}
			start := time.Now()
			find()
			first := time.Since(start)
			for b.Loop() {
				find()
			}
			b.ReportMetric(float64(first.Milliseconds()), "first-ms")
		})
	}
}
