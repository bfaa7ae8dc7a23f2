package runner_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/engine"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
	"pawl/internal/testenv"
)

func start(t *testing.T, a *apptest.App, input map[string]any) string {
	run, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: "w", Values: engine.Values{Input: input}})
	if err != nil {
		t.Error(err)
		return ""
	}
	return run.ID
}

func read(t *testing.T, a *apptest.App, id string) *machine.Run {
	t.Helper()
	run, err := a.Engine.Runner.View(t.Context(), id)
	ok(t, err)
	return run
}

func TestAWorkflowThatHangsLeavesSlotsToOthers(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Tools: shop(held(look, gate), pay), Config: "limits: {active_runs: 16}"})
	a := site.Serve()
	payment := a.Play(`steps: {pay: {action: shop.pay}}`).ID
	a.Install("w", looking)
	ids := startMany(t, a, 40)
	gate.Await(14)
	last := start(t, a, nil)
	equal(t, "the reason", read(t, a, last).Queued, store.ForSlot.Reason())

	_, err := a.Requests.Answer(a.Ctx, app.AnswerInput{ID: payment, Decision: journal.Approve})
	ok(t, err)
	is(t, a.Until(payment, "run_ended"), journal.Succeeded)
	is(t, a.Until(a.Launch(`steps: {sleep: {wait: 50ms}}`), "run_ended"), journal.Succeeded)
	equal(t, "runs that hang", len(site.Shop.Calls("look")), 14)
	gate.Open()
	for _, id := range append(ids, last) {
		equal(t, "the reason afterwards", is(t, a.Until(id, "run_ended"), journal.Succeeded).Queued, "")
	}
}

func TestLargeRunsWaitOnDiskAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Model: slowModel(gate), Config: "limits: {active_bytes: 400kB}"})
	a := site.Serve()
	a.Install("w", `{fields: {text: text}, trigger: {form: [text]}, steps: {think: {agent: Think.}}}`)
	var ids []string
	for range 12 {
		ids = append(ids, start(t, a, map[string]any{"text": strings.Repeat("x", 200_000)}))
	}
	gate.Await(4)
	equal(t, "the reason", read(t, a, ids[11]).Queued, store.ForMemory.Reason())
	ok(t, a.Close())

	a = site.Serve()
	occupancy := func() string { return fmt.Sprint(a.Engine.Runner.Occupancy()) }
	testenv.Eventually(t, "four work and eight queue", func() bool { return occupancy() == "4 400000 8" })
	is(t, a.Play(`{fields: {n: number}, steps: {one: {set: {n: 1}}}}`), journal.Succeeded)
	gate.Open()
	for _, id := range ids {
		is(t, a.Until(id, "run_ended"), journal.Succeeded)
	}
	testenv.Eventually(t, "all is given back", func() bool { return occupancy() == "0 0 0" })
}

func TestRunsWaitForAModelWithoutASlotAndWorkflowsTakeTurns(t *testing.T) {
	t.Parallel()
	asked, step := make(chan string, 32), make(chan struct{})
	site := apptest.New(t, apptest.Setup{ModelKeys: "concurrency: 1", Model: func(r modeltest.Request) modeltest.Reply {
		asked <- r.Text()
		<-step
		return modeltest.Say("thought")
	}})
	release := sync.OnceFunc(func() { close(step) })
	defer release()
	a := site.Serve()
	a.Install("w", thinking)
	ids := append(startMany(t, a, 20), a.Launch(`{name: other, steps: {think: {agent: Hurry.}}}`))
	testenv.Eventually(t, "only the run that calls has a slot", func() bool {
		active, _, _ := a.Engine.Runner.Occupancy()
		census, err := a.Engine.Store.Census(t.Context())
		return err == nil && active == 1 && census.Queued[store.ForModel] == 20
	})
	equal(t, "the reason", read(t, a, ids[20]).Queued, "the model default has as many calls under way as it may (the model's concurrency)")
	release()
	for _, id := range ids {
		equal(t, "the reason afterwards", is(t, a.Until(id, "run_ended"), journal.Succeeded).Queued, "")
	}
	<-asked
	<-asked
	equal(t, "the other workflow's call is the third", strings.Contains(<-asked, "Hurry."), true)
}

const keyed = `
fields: {who: text, n: number}
trigger: {form: [who, n]}
concurrency: {key: "{{ who }}", limit: %d}
steps: %s`

func TestRunsWithOneKeyGoInOrderThroughStopsAndResumes(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{})
	a, b := site.Serve(), site.Serve()
	a.Install("w", fmt.Sprintf(keyed, 1, `{ask: {confirm: "Go on?", timeout: 1d, on_confirm: end}}`))
	var ids []string
	for n, node := range []*apptest.App{a, b, a, b} {
		ids = append(ids, start(t, node, map[string]any{"who": "ann", "n": fmt.Sprint(n)}))
	}
	asks(t, a.Until(start(t, a, map[string]any{"who": "kim", "n": "0"}), "request_opened"), journal.Confirmation)
	turnOf := func(going int, queued ...int) {
		t.Helper()
		testenv.Eventually(t, "its turn has come", func() bool { return len(read(t, a, ids[going]).Requests) == 1 })
		for _, i := range queued {
			testenv.Eventually(t, "the others queue", func() bool { return read(t, b, ids[i]).Queued == store.ForKey.Reason() })
			equal(t, "requests of a queued run", len(read(t, b, ids[i]).Requests), 0)
		}
	}
	approve := func(i int) {
		t.Helper()
		_, err := b.Requests.Answer(b.Ctx, app.AnswerInput{ID: ids[i], Decision: journal.Approve})
		ok(t, err)
	}
	turnOf(0, 1, 2, 3)
	is(t, a.Halt(ids[1]), journal.Stopped)
	turnOf(0, 2, 3)
	is(t, a.Halt(ids[0]), journal.Stopped)
	turnOf(2, 3)
	_, err := a.Runs.Resume(a.Ctx, app.ResumeInput{ID: ids[0]})
	ok(t, err)
	turnOf(2, 0, 3)
	approve(2)
	turnOf(0, 3)
	approve(0)
	turnOf(3)
}

func TestAKeysLimitHoldsAcrossProcesses(t *testing.T) {
	t.Parallel()
	var working, most atomic.Int32
	site := apptest.New(t, apptest.Setup{Tools: shop(mcptest.Tool{Name: "pay", Handle: func(mcptest.Call) mcptest.Reply {
		if now := working.Add(1); now > 2 {
			most.Store(now)
		}
		return mcptest.Reply{Result: "paid"}
	}}, mcptest.Tool{Name: "done", Handle: func(mcptest.Call) mcptest.Reply {
		working.Add(-1)
		return mcptest.Reply{Result: "done"}
	}})})
	nodes := []*apptest.App{site.Serve(), site.Serve()}
	nodes[0].Install("w", fmt.Sprintf(keyed, 2, `{pay: {action: shop.pay, approval: false, next: done}, done: {action: shop.done, approval: false}}`))
	ids := make([]string, 30)
	var starts sync.WaitGroup
	for i := range ids {
		starts.Go(func() { ids[i] = start(t, nodes[i%2], map[string]any{"who": "ann", "n": "1"}) })
	}
	starts.Wait()
	for _, id := range ids {
		is(t, nodes[0].Until(id, "run_ended"), journal.Succeeded)
	}
	equal(t, "runs at once beyond the limit", most.Load(), int32(0))
	db := databaseOf(t, site)
	testenv.Eventually(t, "the queue is empty", func() bool { return db.count(`key_queues`) == 0 })
}
