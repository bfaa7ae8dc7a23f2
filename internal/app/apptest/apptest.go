// Package apptest sets up real Apps for tests: a project folder with its pawl.yaml and its data, a
// scripted model and an MCP server, all on this machine.
package apptest

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/config"
	"pawl/internal/engine"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/runner"
	"pawl/internal/service/configured"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

// patience only bounds a test that has gone wrong.
const patience = time.Minute

// Stay waits until a run ends, needs a person or sleeps for long.
var Stay = app.Wait{For: value.Duration(patience)}

// A Setup says what a Site has. Every part may be left out.
type Setup struct {
	Model       func(modeltest.Request) modeltest.Reply // the model `default`, whose key is "model-key"
	ModelKeys   string                                  // more of its settings, such as "concurrency: 1"
	Tools       []mcptest.Tool                          // the service `shop`
	Config      string                                  // the rest of pawl.yaml
	DatabaseURL string
}

// A Site is one installation. Several Apps may be open on it, as several processes would be.
type Site struct {
	Options engine.Options
	Model   *modeltest.Server
	Shop    *mcptest.Server
	t       testing.TB
}

// New returns a site that ends with the test.
func New(t testing.TB, setup Setup) *Site {
	t.Helper()
	s, dir, text := &Site{t: t}, t.TempDir(), setup.Config+"\n"
	if setup.Model != nil {
		s.Model = modeltest.Start(t, setup.Model)
		text += "models: {default: {api: openai-chat, name: scripted, key: model-key, url: '" + s.Model.URL + "', " + setup.ModelKeys + "}}\n"
	}
	if setup.Tools != nil {
		s.Shop = mcptest.Start(t, setup.Tools...)
		text += "services: {shop: {mcp: {url: '" + s.Shop.URL + "'}}}\n"
	}
	file := filepath.Join(dir, config.DefaultFile)
	OK(t, os.WriteFile(file, []byte(text), 0o600))
	settings, err := configured.Load(file)
	OK(t, err)
	s.Options = engine.Options{Config: settings, DataDir: filepath.Join(dir, ".pawl"), DatabaseURL: setup.DatabaseURL}
	if setup.DatabaseURL == "" {
		s.Options.DatabaseURL = storetest.Shared(t)
	}
	if s.Options.DatabaseURL != "" {
		WriteKey(t, s.Options.DataDir)
	}
	return s
}

// WriteKey gives a data folder a key for secrets, which Pawl generates only on SQLite.
func WriteKey(t testing.TB, dataDir string) {
	t.Helper()
	OK(t, os.MkdirAll(dataDir, 0o700))
	OK(t, os.WriteFile(filepath.Join(dataDir, "key"), bytes.Repeat([]byte("A"), 43), 0o600))
}

// An App has short forms of the common use cases. They act as an admin, and fail the test on an error.
type App struct {
	*app.App
	Ctx    context.Context // the admin's
	Logged *Log            // empty if the site's Options have a Log of their own
	t      testing.TB
}

// Open opens an App as a command would. It is closed with the test, if not before.
func (s *Site) Open() *App {
	s.t.Helper()
	options, log := s.Options, &Log{}
	if options.Log == nil {
		options.Log = log
	}
	opened, err := engine.Open(s.t.Context(), options)
	OK(s.t, err)
	s.t.Cleanup(func() { OK(s.t, opened.Close()) })
	return &App{app.New(opened), As(s.t, "admin", auth.Admin), log, s.t}
}

// Serve opens an App as a server would.
func (s *Site) Serve() *App {
	s.t.Helper()
	a := s.Open()
	a.Engine.Serve()
	return a
}

// Close closes the engine, as a process does when it ends.
func (a *App) Close() error { return a.Engine.Close() }

// As returns a context that acts as a user.
func As(t testing.TB, name string, roles ...auth.Role) context.Context {
	return auth.With(t.Context(), &auth.Caller{Name: name, Roles: roles})
}

func (a *App) run(run *machine.Run, err error) *machine.Run {
	a.t.Helper()
	OK(a.t, err)
	return run
}

// Launch starts a workflow's text, and returns the run's id at once.
func (a *App) Launch(source string) string {
	a.t.Helper()
	return a.run(a.Runs.Start(a.Ctx, app.StartInput{Source: app.Source{File: "test.yaml", Source: source}})).ID
}

// Play starts a workflow's text, and stays with the run.
func (a *App) Play(source string) *machine.Run {
	a.t.Helper()
	return a.Await(a.Launch(source))
}

// Await stays with a run, and sees that it moves.
func (a *App) Await(id string) *machine.Run {
	a.t.Helper()
	return a.run(a.Runs.Get(a.Ctx, app.RunInput{ID: id, Wait: Stay}))
}

// Read returns a run without moving it.
func (a *App) Read(id string) *machine.Run {
	a.t.Helper()
	return a.run(a.Runs.Get(a.Ctx, app.RunInput{ID: id}))
}

// Decide answers a request, or a run's only one, and stays with the run.
func (a *App) Decide(id string, decision journal.Decision) *machine.Run {
	a.t.Helper()
	return a.run(a.Requests.Answer(a.Ctx, app.AnswerInput{ID: id, Decision: decision, Wait: Stay}))
}

// Halt stops a run.
func (a *App) Halt(id string) *machine.Run {
	a.t.Helper()
	return a.run(a.Runs.Stop(a.Ctx, app.RunInput{ID: id, Wait: Stay}))
}

// Continue resumes a run, and stays with it.
func (a *App) Continue(id string) *machine.Run {
	a.t.Helper()
	return a.run(a.Runs.Resume(a.Ctx, app.ResumeInput{ID: id, Wait: Stay}))
}

// Install saves and publishes a workflow.
func (a *App) Install(name, source string) {
	a.t.Helper()
	_, err := a.Workflows.Save(a.Ctx, app.SaveInput{Name: name, Source: []byte(source)})
	OK(a.t, err)
	_, err = a.Workflows.Publish(a.Ctx, app.Guarded{Name: name})
	OK(a.t, err)
}

// Until returns the run once an event of a type, such as run_ended, is on disk. It does not move the run.
func (a *App) Until(id, eventType string) *machine.Run {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(a.Ctx, patience)
	defer cancel()
	found := false
	err := a.Runs.Follow(ctx, app.EventsInput{ID: id}, func(u runner.Update) error {
		for _, e := range u.Entries {
			if e.Type == eventType {
				found = true
				cancel()
			}
		}
		return nil
	})
	if !found {
		a.t.Fatalf("no %s (%v): %s\n%s", eventType, err, value.Encode(a.Read(id)), a.Logged)
	}
	return a.Read(id)
}

// Is fails the test unless the run has a status.
func Is(t testing.TB, run *machine.Run, status journal.Status) *machine.Run {
	t.Helper()
	if run.Status != status {
		t.Fatalf("want a run that is %s, got %s", status, value.Encode(run))
	}
	return run
}

// OK fails the test on an error.
var OK = testenv.OK

// A Log keeps what an App logs.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
