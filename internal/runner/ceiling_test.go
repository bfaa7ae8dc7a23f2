package runner_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/store"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

const publicThinking = `{description: Thinks., trigger: form, steps: {think: {agent: Think.}}, %s}`

// costly uses 10,000 tokens a call, which cost a cent.
var costly = apptest.Setup{
	Model: func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: "thought", InputTokens: 9000, OutputTokens: 1000}
	},
	ModelKeys: "price: {input: 1, output: 1}",
}

// submit sends the form of w, and returns its run once that rests.
func submit(t *testing.T, a *apptest.App) *machine.Run {
	t.Helper()
	_, err := a.Engine.Triggers.Submit(t.Context(), "w", engine.Submission{})
	ok(t, err)
	list, err := a.Runs.List(a.Ctx, app.RunsInput{})
	ok(t, err)
	return a.Await(list.Runs[0].ID)
}

func waitsAt(t *testing.T, run *machine.Run, ceiling store.Queued) *machine.Run {
	t.Helper()
	equal(t, "what it waits for", []any{run.Status, run.Queued, run.AtCeiling}, []any{journal.Running, ceiling.Reason(), true})
	return run
}

func TestAnonymousStartsWaitAtTheDefaultCeiling(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { anonymousStartsWait(t, "") })
	t.Run("Postgres", func(t *testing.T) { anonymousStartsWait(t, storetest.StartPostgres(t, "fsync=off").Database(t)) })
}

func anonymousStartsWait(t *testing.T, database string) {
	t.Parallel()
	notices := make(chan string, 8)
	admins := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		notices <- string(body)
	}))
	defer admins.Close()
	setup := costly
	setup.DatabaseURL, setup.Config = database, fmt.Sprintf("limits: {anonymous_tokens: 20000}\nnotify: {admins: {webhook: %q, secret: whsec_dGhpcnR5LXR3by1ieXRlcy1vZi10ZXN0LXNlY3JldCE=}}", admins.URL)
	site := apptest.New(t, setup)
	a := site.Serve()
	a.Install("w", fmt.Sprintf(publicThinking, ""))
	is(t, submit(t, a), journal.Succeeded)
	is(t, submit(t, a), journal.Succeeded)
	waived, stopped := waitsAt(t, submit(t, a), store.ForDailySpend), waitsAt(t, submit(t, a), store.ForDailySpend)
	if notice := <-notices; !strings.Contains(notice, `"budget.reached"`) || !strings.Contains(notice, "20,000 tokens or $25 a day") {
		t.Errorf("the notice is %s", notice)
	}
	is(t, a.Await(start(t, a, nil)), journal.Succeeded) // a person's

	ok(t, a.Close())
	a = site.Serve()
	raised := waitsAt(t, submit(t, a), store.ForDailySpend)
	census, err := a.Engine.Store.Census(t.Context())
	ok(t, err)
	equal(t, "the runs that are counted, and the calls", []int{census.Queued[store.ForDailySpend], len(site.Model.Requests())}, []int{3, 3})

	is(t, a.Halt(stopped.ID), journal.Stopped)
	is(t, a.Continue(waived.ID), journal.Succeeded)
	waitsAt(t, a.Read(raised.ID), store.ForDailySpend)
	settings := *site.Options.Config
	settings.Limits.AnonymousTokens = 100_000
	_, err = a.Engine.Reconfigure(&settings)
	ok(t, err)
	is(t, a.Until(raised.ID, "run_ended"), journal.Succeeded)
	testenv.Eventually(t, "the outbox is empty", func() bool {
		health, err := a.Engine.Store.Outbox.ChannelHealth(t.Context(), "admins")
		return err == nil && health.Waiting == 0
	})
	equal(t, "further notices", len(notices), 0)
}

func TestAWorkflowsOwnCeilingHoldsUntilTheNextDay(t *testing.T) {
	t.Parallel()
	for perDay, ceiling := range map[string]store.Queued{"{runs: 2}": store.ForDailyRuns, "{tokens: 20000}": store.ForDailySpend, "{cost: 0.02}": store.ForDailySpend} {
		site := apptest.New(t, costly)
		a := site.Serve()
		a.Install("w", fmt.Sprintf(publicThinking, "budget: {per_day: "+perDay+"}"))
		is(t, submit(t, a), journal.Succeeded)
		is(t, a.Await(start(t, a, nil)), journal.Succeeded)
		id := waitsAt(t, a.Await(start(t, a, nil)), ceiling).ID
		stored, err := a.Engine.Store.Run(t.Context(), id)
		ok(t, err)
		equal(t, "when it is due", stored.WakeAt, time.Now().UTC().Truncate(24*time.Hour).Add(24*time.Hour))

		db := databaseOf(t, site)
		db.do(`UPDATE spending SET day = day - 1`)
		db.do(`UPDATE runs SET wake_at = wake_at - 86400000 WHERE wake_at IS NOT NULL`)
		is(t, a.Await(id), journal.Succeeded)
		equal(t, "the calls", len(site.Model.Requests()), 3)
	}
}

func TestPublishingAHigherCeilingLetsRunsGoOn(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, costly).Serve()
	const source = `{description: Rests., steps: {rest: {wait: 0}}, budget: {per_day: {runs: %d}}}`
	a.Install("w", fmt.Sprintf(source, 1))
	is(t, a.Await(start(t, a, nil)), journal.Succeeded)
	sam := apptest.As(t, "sam", auth.Requester)
	run, err := a.Runs.RunWorkflow(sam, app.RunWorkflowInput{Name: "w", Wait: apptest.Stay})
	ok(t, err)
	equal(t, "its steps", len(waitsAt(t, run, store.ForDailyRuns).Steps), 0)
	_, err = a.Runs.Resume(sam, app.ResumeInput{ID: run.ID})
	equal(t, "a requester's resume", fault.CodeOf(err), fault.Forbidden)

	a.Install("w", fmt.Sprintf(source, 2))
	is(t, a.Until(run.ID, "run_ended"), journal.Succeeded)
}

func TestProcessesShareACeilingThoughTheirCallsStartTogether(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Model: func(modeltest.Request) modeltest.Reply {
		gate.Pass()
		return modeltest.Reply{Text: "thought", InputTokens: 12_000}
	}})
	nodes := []*apptest.App{site.Serve(), site.Serve()}
	nodes[0].Install("w", `{description: Thinks., steps: {think: {agent: `+strings.Repeat("word ", 10_000)+`}}, budget: {per_day: {tokens: 25000}}}`)
	for i := range 10 {
		start(t, nodes[i%2], nil)
	}
	gate.Await(3)
	testenv.Eventually(t, "the others wait", func() bool {
		census, err := nodes[0].Engine.Store.Census(t.Context())
		return err == nil && census.Queued[store.ForDailySpend] == 7
	})
	equal(t, "the calls", len(site.Model.Requests()), 3)
	gate.Open()
}

func TestPlansWaitAtTheirCeiling(t *testing.T) {
	t.Parallel()
	var nodes []any
	for i := range 8 {
		nodes = append(nodes, map[string]any{"id": fmt.Sprint("t", i), "task": "Work."})
	}
	site := apptest.New(t, apptest.Setup{Config: "limits: {plan_calls: 3}", Model: func(r modeltest.Request) modeltest.Reply {
		if r.Offers("plan_start") && r.Turn() == 0 {
			return modeltest.Use("plan_start", string(value.Encode(map[string]any{"nodes": nodes, "background": false})))
		}
		return modeltest.Say("done")
	}})
	a := site.Open()
	run := waitsAt(t, a.Play(`{steps: {lead: {agent: Plan., tools: [plan.start]}}}`), store.ForPlanCalls)
	equal(t, "the calls", len(site.Model.Requests()), 1+3)
	waitsAt(t, a.Continue(run.ID), store.ForPlanCalls)
	equal(t, "the calls after a resume", len(site.Model.Requests()), 1+6)
	is(t, a.Continue(run.ID), journal.Succeeded)
	equal(t, "the calls in all", len(site.Model.Requests()), 1+8+1)

	outside, err := a.Runs.StartPlan(a.Ctx, app.PlanInput{Plan: engine.Plan{Nodes: nodes}, Wait: apptest.Stay})
	ok(t, err)
	is(t, a.Halt(waitsAt(t, outside, store.ForPlanCalls).ID), journal.Stopped)
}

func TestARunStopsWhileOneCallIsUnderWayAndAnotherIsAtTheCeiling(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	a := apptest.New(t, apptest.Setup{Model: slowModel(gate)}).Open()
	id := a.Launch(`{budget: {per_day: {tokens: 1}}, steps: {both: {tasks: {a: {agent: One.}, b: {agent: Two.}}}}}`)
	gate.Await(1)
	equal(t, "the reason", is(t, a.Halt(id), journal.Stopped).Queued, "")
	testenv.Eventually(t, "it is put away", func() bool { return fmt.Sprint(a.Engine.Runner.Occupancy()) == "0 0 0" })
}

func TestAPersonsPlainRunIsNotCounted(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, costly)
	a := site.Open()
	a.Install("w", fmt.Sprintf(publicThinking, ""))
	is(t, a.Await(start(t, a, nil)), journal.Succeeded)
	equal(t, "the tabs", databaseOf(t, site).count("spending"), 0)
}

func TestALargeRunGoesOnFromItsCeiling(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, costly).Open()
	run := a.Play(`{budget: {per_day: {tokens: 1}}, steps: {each: {for_each: "{{ [` + strings.Repeat("0, ", 2*machine.MostSteps) + `0] }}", steps: {rest: {wait: 0}}, next: one},
  one: {agent: One., next: two}, two: {agent: Two.}}}`)
	is(t, a.Continue(waitsAt(t, run, store.ForDailySpend).ID), journal.Succeeded)
}
