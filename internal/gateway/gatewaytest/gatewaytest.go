// Package gatewaytest calls the services of a pawl.yaml through a gateway, for tests.
package gatewaytest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pawl/internal/config"
	"pawl/internal/gateway"
	"pawl/internal/secret"
	"pawl/internal/service"
	"pawl/internal/service/configured"
	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A Project is a folder with a pawl.yaml.
type Project struct {
	*service.Catalog
	Dir    string
	SendBy time.Time        // of the next calls
	Files  []service.Upload // of the run that makes them

	Unreadable bool // the store of those files is down

	t       testing.TB
	gateway *gateway.Gateway
	limits  config.Limits
	secrets *secret.Resolver
}

// New returns a project that ends with the test.
func New(t testing.TB, settings string, args ...any) *Project {
	t.Helper()
	p := &Project{t: t, Dir: t.TempDir()}
	cfg, err := configured.Load(p.Write(config.DefaultFile, fmt.Sprintf(settings, args...)))
	if err != nil {
		t.Fatal(err)
	}
	secrets := secret.NewResolver(nil)
	if p.Catalog, err = configured.Catalog(cfg, secrets, filepath.Join(p.Dir, "data")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	p.gateway, p.limits, p.secrets = gateway.New(p.Catalog, secrets, cfg.Limits.ValueBytes), cfg.Limits, secrets
	return p
}

// Write saves a file, and returns its path.
func (p *Project) Write(name, text string) string {
	p.t.Helper()
	path := filepath.Join(p.Dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return path
}

// Give adds a file to those of the run, and returns it in JSON.
func (p *Project) Give(name, mediaType, data string) string {
	file := value.Stored{ID: fmt.Sprint(len(p.Files) + 1), Name: name, MediaType: mediaType, Size: int64(len(data))}
	p.Files = append(p.Files, service.Upload{Stored: file, Data: []byte(data)})
	return value.Format(file.Value())
}

// Spec returns a tool.
func (p *Project) Spec(name string) *tool.Spec {
	p.t.Helper()
	owner, _ := tool.Split(name)
	specs, err := p.Tools(p.t.Context(), owner, "")
	at := slices.IndexFunc(specs, func(s *tool.Spec) bool { return s.Name == name })
	if at < 0 {
		p.t.Fatalf("there is no tool %s: %v", name, err)
	}
	return specs[at]
}

// Want makes an approved call with the key k1. Its status, a space and its result or error must hold each text.
func (p *Project) Want(name, arguments string, texts ...string) string {
	p.t.Helper()
	call := tool.Call{Spec: p.Spec(name), Grant: tool.Grant{{Tool: name}}, Key: "k1"}
	if err := value.Unmarshal([]byte(arguments), &call.Arguments); err != nil {
		p.t.Fatal(err)
	}
	call.Approved = call.Arguments
	files := servertest.Files(p.Files...)
	files.Limit, files.Redact = p.limits.FileBytes, p.secrets.Redact
	if p.Unreadable {
		files.Read = func(string) ([]byte, error) { return nil, io.ErrUnexpectedEOF }
	}
	outcome := p.gateway.Call(service.WithFiles(p.t.Context(), files), call, p.SendBy)
	if files.Made != nil {
		p.Files = append(p.Files, files.Made...)
	}
	got := string(outcome.Status) + " " + outcome.Error
	if outcome.Status == tool.Done {
		got += value.Format(outcome.Result)
	}
	testenv.Holds(p.t, name+" "+arguments, got, texts...)
	return got
}

// A Server records the requests that it gets.
type Server struct {
	URL, Host string

	t        testing.TB
	mu       sync.Mutex
	requests []string
}

// Serve starts a server. Without a handler it answers 204.
func Serve(t testing.TB, handle http.HandlerFunc) *Server {
	s := &Server{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var seen strings.Builder
		seen.WriteString(r.Method + " " + r.RequestURI + "\n")
		_ = r.Header.Write(&seen)
		body, _ := io.ReadAll(r.Body)
		seen.Write(body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.mu.Lock()
		s.requests = append(s.requests, strings.ReplaceAll(seen.String(), "\r\n", "\n"))
		s.mu.Unlock()
		if handle == nil {
			w.WriteHeader(http.StatusNoContent)
		} else {
			handle(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL, s.Host = server.URL, server.Listener.Addr().String()
	return s
}

// Got requires a number of requests since it was last called, and texts in the last of them.
func (s *Server) Got(count int, texts ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.requests) != count {
		s.t.Errorf("the server got %d requests, want %d: %q", len(s.requests), count, s.requests)
	} else if count > 0 {
		testenv.Holds(s.t, "the request", s.requests[count-1], texts...)
	}
	s.requests = nil
}
