package cluster_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/cluster"
	"pawl/internal/engine"
	"pawl/internal/identity"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/runner"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

var is, ok = apptest.Is, apptest.OK

func TestCluster(t *testing.T) {
	server := storetest.StartPostgres(t, "fsync=off")
	for name, test := range map[string]func(*testing.T, apptest.Setup){
		"one node leads at a time":               oneLeads,
		"text reaches a follower on another":     textIsRelayed,
		"what one node stores, another serves":   nodesAgree,
		"a full node's runs go to one with room": runsSpill,
		"runs with one key go in order":          keysHold,
		"a far timer outlasts its node":          farTimerFires,
		"a node without the model passes it on":  lackingNodePasses,
		"no node generates a key of its own":     noKeyIsGenerated,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, apptest.Setup{DatabaseURL: server.Database(t)})
		})
	}
}

func keysHold(t *testing.T, setup apptest.Setup) {
	var mu sync.Mutex
	var calls []string
	setup.Tools = []mcptest.Tool{{Name: "pay", Handle: func(c mcptest.Call) mcptest.Reply {
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, value.Format(c.Arguments["n"]))
		return mcptest.Reply{Result: "paid"}
	}}}
	site := apptest.New(t, setup)
	nodes := []*apptest.App{site.Serve(), site.Serve()}
	const pay = `action: shop.pay, with: {n: "{{ n }}"}, approval: false`
	nodes[0].Install("w", `{fields: {n: number}, trigger: {form: [n]}, concurrency: {limit: 1},
  steps: {first: {`+pay+`, next: rest}, rest: {wait: 20ms, next: second}, second: {`+pay+`}}}`)
	var last string
	var want []string
	for i := range 10 {
		node, n := nodes[i%2], strconv.Itoa(i)
		run, err := node.Runs.RunWorkflow(node.Ctx, app.RunWorkflowInput{Name: "w", Values: engine.Values{Input: map[string]any{"n": n}}})
		ok(t, err)
		last, want = run.ID, append(want, n, n)
	}
	is(t, nodes[0].Until(last, "run_ended"), journal.Succeeded)
	if mu.Lock(); !slices.Equal(calls, want) {
		t.Errorf("got the calls %v", calls)
	}
	mu.Unlock()
}

func oneLeads(t *testing.T, setup apptest.Setup) {
	type term struct {
		context.Context
		leave func()
	}
	terms := make(chan term, 10)
	for range 3 {
		s, err := store.OpenPostgres(t.Context(), setup.DatabaseURL)
		ok(t, err)
		t.Cleanup(func() { ok(t, s.Close()) })
		node, _, err := cluster.Join(t.Context(), s, nil, runner.Options{ActiveRuns: 1, Log: slog.New(slog.DiscardHandler)})
		ok(t, err)
		t.Cleanup(node.Leave)
		node.Serve(func(ctx context.Context) {
			terms <- term{ctx, node.Leave}
			<-ctx.Done()
		})
	}
	next := func(after term) term {
		t.Helper()
		select {
		case next := <-terms:
			if after.Context != nil {
				testenv.Eventually(t, "the term before has ended", func() bool { return after.Err() != nil })
			}
			return next
		case <-time.After(time.Minute):
			t.Fatal("nobody leads")
			return term{}
		}
	}
	first := next(term{})
	first.leave()
	second := next(first)
	// A leader that is deposed, as after a freeze, ends its duties.
	conn, err := pgx.Connect(t.Context(), setup.DatabaseURL)
	ok(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `DELETE FROM river_leader`)
	ok(t, err)
	if third := next(second); third.Err() != nil || len(terms) > 0 {
		t.Errorf("the third term has ended (%v), or %d more have begun", third.Err(), len(terms))
	}
}

func textIsRelayed(t *testing.T, setup apptest.Setup) {
	// Text is relayed only once it has been asked for, so the model talks until some has arrived.
	heard, said := make(chan struct{}), strings.Repeat("\"Zoë\" <says> ", 1000) // more than fits a message
	setup.Model = func(modeltest.Request) modeltest.Reply { return modeltest.Say(said) }
	setup.Tools = []mcptest.Tool{{Name: "look", ReadOnly: true, Handle: func(mcptest.Call) mcptest.Reply {
		select {
		case <-heard:
			return mcptest.Reply{Result: "enough"}
		case <-time.After(100 * time.Millisecond):
			return mcptest.Reply{Result: "more"}
		}
	}}}
	site := apptest.New(t, setup)
	a, b := site.Serve(), site.Serve()
	id := a.Launch(`{fields: {want: text}, steps: {
		think: {agent: Think., next: look},
		look: {action: shop.look, result: {want: "{{ result }}"}, next: again},
		again: {condition: want, rules: [{is: more, next: think}], rounds: 100}}}`)
	var text string
	enough := sync.OnceFunc(func() { close(heard) })
	ok(t, b.Runs.Follow(b.Ctx, app.EventsInput{ID: id}, func(u runner.Update) error {
		if text += u.Text.Text; strings.Contains(text, said) {
			enough()
		}
		return nil
	}))
	if !strings.Contains(text, said) {
		t.Errorf("no reply came whole among %d bytes of text", len(text))
	}
}

func nodesAgree(t *testing.T, setup apptest.Setup) {
	site := apptest.New(t, setup)
	a := site.Serve()
	site.Options.DataDir = t.TempDir()
	b := site.Serve()

	link, err := a.Identity.FirstAdmin(a.Ctx)
	ok(t, err)
	session, err := b.People.SignIn(t.Context(), identity.SignInInput{Link: link.Secret})
	ok(t, err)
	caller, err := a.Identity.Authenticate(t.Context(), session.Secret, store.Session)
	ok(t, err)
	_, err = b.People.SignOut(auth.With(t.Context(), caller), app.None{})
	ok(t, err)
	if _, err = a.Identity.Authenticate(t.Context(), session.Secret, store.Session); err == nil {
		t.Error("a session outlasts its sign-out")
	}

	_, err = a.Library.PutKnowledge(a.Ctx, app.CollectionInput{Name: "rules"})
	ok(t, err)
	for _, text := range []string{"Refunds take a week.", "Refunds take a day."} {
		_, err = a.Library.AddDocument(a.Ctx, app.AddDocumentInput{DocumentInput: app.DocumentInput{Name: "rules", Document: "refunds.txt"}, Data: []byte(text)})
		ok(t, err)
		if found, err := b.Library.SearchKnowledge(b.Ctx, app.SearchInput{Name: "rules", Query: "refunds"}); err != nil || len(found.Passages) != 1 || found.Passages[0].Text != text {
			t.Errorf("found %+v, %v", found, err)
		}
	}

	polled := make(chan *app.Inbox)
	go func() {
		inbox, _ := b.Requests.Inbox(b.Ctx, app.InboxInput{Wait: apptest.Stay.For})
		polled <- inbox
	}()
	run, err := a.Runs.Start(a.Ctx, app.StartInput{
		Source: app.Source{File: "a.yaml", Source: `{fields: {note: file}, trigger: {form: [note]}, steps: {ask: {confirm: "Go on?", on_confirm: end}}}`},
		Values: engine.Values{Input: map[string]any{"note": map[string]any{"name": "note.txt", "content": "aGk="}}},
	})
	ok(t, err)
	is(t, b.Decide((<-polled).Requests[0].ID, journal.Approve), journal.Succeeded)
	file, _ := value.StoredOf(is(t, a.Await(run.ID), journal.Succeeded).Fields["note"])
	content, err := b.Runs.File(b.Ctx, app.RunFileInput{ID: run.ID, File: file.ID})
	ok(t, err)
	var data strings.Builder
	if err := content.Copy(&data); data.String() != "hi" {
		t.Errorf("the file holds %q, %v", data.String(), err)
	}
}

func runsSpill(t *testing.T, setup apptest.Setup) {
	gate := apptest.NewGate(t)
	setup.Config, setup.Tools = "limits: {active_runs: 2}", []mcptest.Tool{{Name: "pay", Handle: func(mcptest.Call) mcptest.Reply {
		gate.Pass()
		return mcptest.Reply{Result: "paid"}
	}}}
	site := apptest.New(t, setup)
	a, b := site.Serve(), site.Serve()
	var ids []string
	for range 8 {
		ids = append(ids, a.Launch(`steps: {pay: {action: shop.pay, approval: false}}`))
	}
	gate.Await(4)
	gate.Open()
	for _, id := range ids {
		is(t, b.Until(id, "run_ended"), journal.Succeeded)
	}
	if calls := len(site.Shop.Calls("pay")); calls != len(ids) {
		t.Errorf("%d calls", calls)
	}
}

func farTimerFires(t *testing.T, setup apptest.Setup) {
	site := apptest.New(t, setup)
	a := site.Serve()
	id := a.Launch(`steps: {rest: {wait: 11s}}`) // too far off for a job
	b := site.Serve()
	ok(t, a.Close())
	is(t, b.Until(id, "run_ended"), journal.Succeeded)
}

func lackingNodePasses(t *testing.T, setup apptest.Setup) {
	bare, gate := apptest.New(t, setup), apptest.NewGate(t)
	bare.Options.Config.Models = nil
	setup.Model = func(modeltest.Request) modeltest.Reply {
		gate.Pass()
		return modeltest.Say("thought")
	}
	site := apptest.New(t, setup)
	a, b := site.Open(), bare.Serve()
	id := a.Launch(`steps: {think: {agent: Think.}}`)
	gate.Await(1)
	ok(t, a.Close())
	gate.Open()
	testenv.Eventually(t, "it says what it lacks", func() bool { return strings.Contains(b.Logged.String(), "no model is configured") })
	is(t, site.Serve().Until(id, "run_ended"), journal.Succeeded)
}

func noKeyIsGenerated(t *testing.T, setup apptest.Setup) {
	site := apptest.New(t, setup)
	ok(t, os.Remove(filepath.Join(site.Options.DataDir, "key")))
	a := site.Open()
	if _, err := a.Connections.PutSecret(a.Ctx, app.SecretInput{Name: "a", Value: "b"}); err == nil || !strings.Contains(err.Error(), "set PAWL_KEY") {
		t.Errorf("got %v", err)
	}
}
