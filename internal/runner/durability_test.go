package runner_test

import (
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
)

func TestAWaitingRunHoldsNoGoroutine(t *testing.T) {
	storetest.SQLiteOnly(t) // River starts its own goroutines meanwhile
	a := apptest.New(t, apptest.Setup{}).Serve()
	before := runtime.NumGoroutine()
	for range 50 {
		is(t, a.Play(asking), journal.Waiting)
		is(t, a.Play(`steps: {sleep: {wait: 3d}}`), journal.Waiting)
	}
	// The server's own, some twenty, may start after Serve returns. One for each run of either kind would be 50.
	testenv.Eventually(t, "the goroutines have ended", func() bool { return runtime.NumGoroutine() < before+40 })
}

func TestTheIntentIsOnDiskBeforeAWriteLeaves(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: shop(pay)})
	a, db := site.Open(), databaseOf(t, site)
	site.Shop.Set(mcptest.Tool{Name: "pay", Handle: func(call mcptest.Call) mcptest.Reply {
		if db.count(db.eventsWith(`"key":"`+call.Key+`"`)) != 1 {
			t.Errorf("the call %s came before its intent", call.Key)
		}
		return mcptest.Reply{Result: "paid"}
	}})
	is(t, a.Play(`steps: {each: {for_each: "{{ [1,2,3,4,5,6,7,8] }}", `+paying+`}}`), journal.Succeeded)
	equal(t, "calls", len(site.Shop.Calls("pay")), 8)
}

func TestAWriteWhoseIntentCannotBeSavedNeverLeaves(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: shop(pay)})
	a, db := site.Open(), databaseOf(t, site)
	id := a.Play(`steps: {pay: {action: shop.pay}}`).ID
	db.refuse("call_sent")
	_, err := a.Requests.Answer(a.Ctx, app.AnswerInput{ID: id, Decision: journal.Approve, Wait: apptest.Stay})
	if err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Fatalf("got %v", err)
	}
	equal(t, "calls", len(site.Shop.Calls("pay")), 0)

	ok(t, a.Close()) // as a command does after an error
	db.recover()
	is(t, site.Serve().Until(id, "run_ended"), journal.Succeeded)
	equal(t, "calls", len(site.Shop.Calls("pay")), 1)
}

func TestAStartThatCannotBeSavedIsRefused(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: shop(pay)})
	a, db := site.Open(), databaseOf(t, site)
	db.refuse("run_started")
	_, err := a.Runs.Start(a.Ctx, app.StartInput{Source: app.Source{File: "a.yaml", Source: paying}})
	equal(t, "refused, runs, calls", []any{err != nil, db.count("runs"), len(site.Shop.Calls("pay"))}, []any{true, 0, 0})
}

func TestAWritesOutcomeOutlastsABriefFailureOfTheDatabase(t *testing.T) {
	storetest.SQLiteOnly(t)
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: shop(pay)})
	a, db := site.Open(), databaseOf(t, site)
	// For 300 ms from the first try.
	db.do(`CREATE TRIGGER refusal BEFORE INSERT ON events WHEN instr(CAST(NEW.data AS TEXT), 'call_ended ')
		AND unixepoch('subsec') * 1000 < (SELECT updated_at + 300 FROM runs WHERE id = NEW.run)
		BEGIN SELECT RAISE(ABORT, 'not now'); END`)
	is(t, a.Play(paying), journal.Succeeded)
	equal(t, "calls", len(site.Shop.Calls("pay")), 1)
}

func TestAWriteWhoseOutcomeIsLostBecomesADoubt(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Tools: shop(held(pay, gate))})
	a, db := site.Open(), databaseOf(t, site)
	db.refuse("call_ended")
	id := a.Launch(paying)
	gate.Await(1)
	gate.Open()
	ok(t, a.Close()) // the run keeps a dead owner
	db.recover()

	b := site.Serve()
	asks(t, b.Until(id, "request_opened"), journal.Doubt)
	is(t, b.Decide(id, journal.Done), journal.Succeeded)
	equal(t, "calls", len(site.Shop.Calls("pay")), 1)
}

func TestCloseSeesAWriteToItsEndAndStartsNoOther(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Tools: shop(held(pay, gate))})
	a := site.Open()
	id := a.Launch(`steps: {one: {action: shop.pay, approval: false, next: two}, two: {action: shop.pay, approval: false}}`)
	gate.Await(1)
	var closing sync.WaitGroup
	closing.Go(func() { _ = a.Close() })
	is(t, a.Await(id), journal.Running) // closing ends the wait
	gate.Open()
	closing.Wait()
	equal(t, "calls", len(site.Shop.Calls("pay")), 1)

	is(t, site.Serve().Until(id, "run_ended"), journal.Succeeded)
	equal(t, "calls", len(site.Shop.Calls("pay")), 2)
}

func TestCloseCallsAModelCallOffForAnotherAppToMake(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Model: slowModel(gate)})
	a := site.Open()
	id := a.Launch(thinking)
	gate.Await(1)
	ok(t, a.Close())
	gate.Open()
	run := is(t, site.Serve().Until(id, "run_ended"), journal.Succeeded)
	equal(t, "answer, calls", []any{*run.Answer, run.Usage.Calls}, []any{"thought", 1})
	db := databaseOf(t, site)
	equal(t, "failures", db.count(db.eventsWith("model_failed")), 0)
}

func TestAppsThatShareDataMakeEachWriteOnce(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: shop(pay)})
	apps := []*apptest.App{site.Serve(), site.Serve(), site.Open()}
	var wg sync.WaitGroup
	for i := range 24 {
		id := apps[i%3].Play(`steps: {pay: {action: shop.pay}}`).Requests[0].ID
		for _, a := range apps {
			wg.Go(func() {
				run, err := a.Requests.Answer(a.Ctx, app.AnswerInput{ID: id, Decision: journal.Approve, Wait: apptest.Stay})
				if err == nil && run.Status != journal.Succeeded || err != nil && !strings.Contains(err.Error(), "approved by admin") {
					t.Errorf("got %+v, %v", run, err)
				}
			})
		}
	}
	wg.Wait()
	equal(t, "calls", len(site.Shop.Calls("pay")), 24)
}

func TestAWaitFiresATimerWhileOthersWrite(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{})
	a, b := site.Open(), site.Open()
	id, done := a.Launch(`steps: {sleep: {wait: 2500ms}}`), make(chan struct{})
	var wg sync.WaitGroup
	defer wg.Wait()
	defer close(done)
	wg.Go(func() {
		for _, err := b.Runs.Get(b.Ctx, app.RunInput{ID: id}); err == nil; _, err = b.Connections.PutSecret(b.Ctx, app.SecretInput{Name: "a", Value: "b"}) {
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	is(t, a.Await(id), journal.Succeeded)
}

func TestAStopFromElsewhereDuringAWriteLeavesNoDoubt(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Tools: shop(held(pay, gate))})
	a, b := site.Open(), site.Open()
	id := a.Launch(paying)
	gate.Await(1)
	equal(t, "requests", len(is(t, b.Halt(id), journal.Stopped).Requests), 0)
	gate.Open()
	ok(t, a.Close())
	equal(t, "requests", len(is(t, b.Read(id), journal.Stopped).Requests), 0)
	is(t, b.Continue(id), journal.Succeeded)
	equal(t, "calls", len(site.Shop.Calls("pay")), 1)
}

func TestAnAnswerFromElsewhereDuringAWriteLeavesNoDoubt(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Tools: shop(held(pay, gate))})
	a, b := site.Open(), site.Open()
	id := a.Launch(`steps: {both: {tasks: {free: {action: shop.pay, approval: false}, gated: {action: shop.pay}}}}`)
	gate.Await(1)
	_, err := b.Requests.Answer(b.Ctx, app.AnswerInput{ID: id, Decision: journal.Approve})
	ok(t, err)
	gate.Await(1) // the owner has read its mail
	gate.Open()
	is(t, b.Await(id), journal.Succeeded)
	equal(t, "calls", len(site.Shop.Calls("pay")), 2)
}

func TestAnAppThatLacksARunsModelLeavesTheRunAlone(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Model: slowModel(gate)})
	a := site.Open()
	id := a.Launch(thinking)
	gate.Await(1)
	ok(t, a.Close())
	gate.Open()

	bare := apptest.New(t, apptest.Setup{})
	bare.Options.DataDir, bare.Options.DatabaseURL, bare.Options.Config.Models = site.Options.DataDir, site.Options.DatabaseURL, nil
	b := bare.Serve()
	testenv.Eventually(t, "it says what it lacks", func() bool { return strings.Contains(b.Logged.String(), "no model is configured") })
	is(t, site.Open().Await(id), journal.Succeeded)
}
