package throttle_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
	"pawl/internal/testenv"
	"pawl/internal/throttle"
)

var is, ok = apptest.Is, apptest.OK

const (
	paying  = `steps: {pay: {action: crm.pay, approval: false}}`
	looking = `steps: {look: {action: crm.look}}`
)

// crm returns a site with the service crm, whose tools pay and look both do what handle says.
func crm(t *testing.T, setup apptest.Setup, settings string, handle func(mcptest.Call) mcptest.Reply) (*apptest.Site, *mcptest.Server) {
	server := mcptest.Start(t, mcptest.Tool{Name: "pay", Handle: handle}, mcptest.Tool{Name: "look", ReadOnly: true, Handle: handle})
	bank := mcptest.Start(t, mcptest.Tool{Name: "pay"})
	setup.Config += fmt.Sprintf("\nservices: {bank: {mcp: {url: %q}}, crm: {mcp: {url: %q}, %s}}", bank.URL, server.URL, settings)
	return apptest.New(t, setup), server
}

func through(gate *apptest.Gate) func(mcptest.Call) mcptest.Reply {
	return func(mcptest.Call) mcptest.Reply {
		gate.Pass()
		return mcptest.Reply{Result: "done"}
	}
}

func start(t *testing.T, a *apptest.App, workflow string, count int) []string {
	ids := make([]string, count)
	var starting sync.WaitGroup
	for i := range ids {
		starting.Go(func() {
			if run, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: workflow}); err != nil {
				t.Error(err)
			} else {
				ids[i] = run.ID
			}
		})
	}
	if starting.Wait(); t.Failed() {
		t.FailNow()
	}
	return ids
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func census(t *testing.T, a *apptest.App) *store.Census {
	c, err := a.Engine.Store.Census(t.Context())
	ok(t, err)
	return c
}

func allEnd(t *testing.T, a *apptest.App, ids []string) {
	t.Helper()
	testenv.Eventually(t, "no run is running", func() bool { return census(t, a).Runs[journal.Running] == 0 })
	for _, id := range ids {
		is(t, a.Until(id, "run_ended"), journal.Succeeded)
	}
}

// putAway waits until that many runs queue for a service, and only that many others have a slot.
func putAway(t *testing.T, a *apptest.App, queued, working int) {
	t.Helper()
	testenv.Eventually(t, "the runs that wait are put away", func() bool {
		active, _, _ := a.Engine.Runner.Occupancy()
		return active == working && census(t, a).Queued[store.ForService] == queued
	})
}

func awaitReason(t *testing.T, a *apptest.App, id, reason string) {
	t.Helper()
	testenv.Eventually(t, "the run says "+reason, func() bool {
		run, err := a.Engine.Store.Run(t.Context(), id)
		return err == nil && strings.Contains(run.WhyQueued(), reason)
	})
}

func TestOnlyWritesWithAPlaceHaveAnIntentOnDisk(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site, server := crm(t, apptest.Setup{}, "", through(gate))
	a := site.Serve()
	a.Install("w", paying)
	ids := start(t, a, "w", 1200)
	gate.Await(30)
	putAway(t, a, 1200-30, 30)
	intents := 0
	for _, id := range ids {
		events, err := a.Engine.Store.Events(t.Context(), id, 0)
		ok(t, err)
		if events[len(events)-1].Type() == "call_sent" {
			intents++
		}
	}
	equal(t, "writes that a kill would leave in doubt", intents, 30)
	gate.Open()
	allEnd(t, a, ids[:20])
	equal(t, "writes", len(server.Calls("pay")), 1200)
	awaitPlaces(t, a, throttle.Load{})
}

func TestCallsThatHangHoldUpNoOtherWorkflow(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site, _ := crm(t, apptest.Setup{}, "", func(c mcptest.Call) mcptest.Reply {
		if c.Arguments["urgent"] == nil {
			gate.Pass()
		}
		return done(c)
	})
	a := site.Serve()
	elsewhere := is(t, a.Play(`steps: {pay: {action: bank.pay}}`), journal.Waiting).ID
	same := is(t, a.Play(`steps: {pay: {action: crm.pay, with: {urgent: true}}}`), journal.Waiting).ID
	a.Install("w", looking)
	start(t, a, "w", 1100)
	gate.Await(30)
	is(t, a.Decide(elsewhere, journal.Approve), journal.Succeeded)
	is(t, a.Decide(same, journal.Approve), journal.Succeeded)
	putAway(t, a, 1100-30, 30)
}

func TestWaitingIsFairCostsNoTimeAndCanBeStopped(t *testing.T) {
	t.Parallel()
	called, step := make(chan any, 8), make(chan struct{})
	site, _ := crm(t, apptest.Setup{}, "concurrency: 1", func(c mcptest.Call) mcptest.Reply {
		called <- c.Arguments["by"]
		<-step
		return mcptest.Reply{Result: "done"}
	})
	a := site.Serve()
	a.Install("many", `steps: {pay: {action: crm.pay, with: {by: many}, approval: false}}`)
	a.Install("one", `{budget: {time: 1s}, steps: {pay: {action: crm.pay, with: {by: one}, approval: false, timeout: 1s}}}`)
	ids := start(t, a, "many", 4)
	order := fmt.Sprint(<-called)
	putAway(t, a, 3, 1)
	ids = append(ids, start(t, a, "one", 1)...)
	putAway(t, a, 4, 1)
	stopped := start(t, a, "one", 1)[0]
	putAway(t, a, 5, 1) // by now the run before it has waited for longer than its timeout
	if run := is(t, a.Read(stopped), journal.Running); !strings.Contains(run.Queued, "crm has as many calls") {
		t.Errorf("the reason is %q", run.Queued)
	}
	equal(t, "the reason once stopped", is(t, a.Halt(stopped), journal.Stopped).Queued, "")
	equal(t, "the load", a.Engine.Throttle.Loads()["crm"], throttle.Load{UnderWay: 1, Waiting: 4})
	close(step)
	allEnd(t, a, ids)
	order += fmt.Sprintf(" %v %v %v %v", <-called, <-called, <-called, <-called)
	equal(t, "the order", order, "many many one many many")
	is(t, a.Continue(stopped), journal.Succeeded)
}

func TestWritesInARowShareCommitsWhenAllPlacesAreTaken(t *testing.T) {
	t.Parallel()
	site, _ := crm(t, apptest.Setup{}, "concurrency: 1", nil)
	a := site.Open()
	var commits commitCounter
	a.Engine.Store.AddHook(&commits)
	is(t, a.Play(paying), journal.Succeeded) // this takes the lease
	const pay = `action: crm.pay, approval: false`
	commits.Store(0)
	is(t, a.Play(`steps: {a: {`+pay+`, next: b}, b: {`+pay+`, next: c}, c: {`+pay+`}}`), journal.Succeeded)
	equal(t, "commits", commits.Load(), 4)
}

func TestARunsWritesInARowGiveWayAfterTheirTurn(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site, server := crm(t, apptest.Setup{}, "concurrency: 1", through(gate))
	a := site.Serve()
	const pay = `action: crm.pay, with: {by: first}, approval: false`
	first := a.Launch(`steps: {a: {` + pay + `, next: b}, b: {` + pay + `}}`)
	gate.Await(1)
	other := a.Launch(`steps: {pay: {action: crm.pay, with: {by: other}, approval: false}}`)
	putAway(t, a, 1, 1) // which takes longer than a turn
	gate.Open()
	allEnd(t, a, []string{first, other})
	equal(t, "the second write", server.Calls("pay")[1].Arguments["by"], "other")
}

type commitCounter struct {
	store.Hook
	atomic.Int32
}

func (c *commitCounter) Appending(*store.Run, []journal.Event) []store.Write {
	c.Add(1)
	return nil
}

// arrivals notes when calls come, and how many are under way at most.
type arrivals struct {
	mu             sync.Mutex
	times          []time.Time
	underWay, most int
}

func (a *arrivals) handle(then func(mcptest.Call) mcptest.Reply) func(mcptest.Call) mcptest.Reply {
	count := func(n int) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.underWay += n; n > 0 {
			a.times, a.most = append(a.times, time.Now()), max(a.most, a.underWay)
		}
	}
	return func(c mcptest.Call) mcptest.Reply {
		count(1)
		defer count(-1)
		return then(c)
	}
}

// spaced fails if any call came sooner after a moment than the rate allows.
func (a *arrivals) spaced(t *testing.T, since time.Time, count int, interval time.Duration) {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	equal(t, "calls", len(a.times), count)
	for i, at := range a.times {
		if at.Sub(since) < time.Duration(i)*interval {
			t.Errorf("call %d came after %s", i+1, at.Sub(since))
		}
	}
}

func done(mcptest.Call) mcptest.Reply { return mcptest.Reply{Result: "done"} }

func TestAServicesRateCoversItsAccountsAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	var calls arrivals
	site, _ := crm(t, apptest.Setup{}, "rate: 240/min, accounts: {a: {}, b: {}, free: {rate: 1000/s}}", calls.handle(done))
	began := time.Now()
	for _, account := range []string{"a", "b", "a", "b"} {
		a := site.Open()
		is(t, a.Play(`{accounts: {crm: `+account+`}, `+looking+`}`), journal.Succeeded)
		ok(t, a.Close())
	}
	calls.spaced(t, began, 4, 250*time.Millisecond)
}

func TestAnAppsOwnRateLetsItsCallsThrough(t *testing.T) {
	t.Parallel()
	const file = `{name: crm, title: CRM, url: "https://crm.example", rate: 50/s, test: {steps: [{value: 1}], result: fine},
  tools: {look: {description: Looks., effect: read, steps: [{value: 1}], result: found, returns: string}}}`
	a := apptest.New(t, apptest.Setup{Config: "services: {crm: {app: " + file + "}}"}).Serve()
	a.Install("w", looking)
	allEnd(t, a, start(t, a, "w", 3))
}

func TestRunsThatWaitKeepTheirOrderOverARestart(t *testing.T) {
	t.Parallel()
	called, step := make(chan string, 32), make(chan struct{})
	site, _ := crm(t, apptest.Setup{}, "concurrency: 1", func(c mcptest.Call) mcptest.Reply {
		called <- fmt.Sprint(c.Arguments["n"])
		<-step
		return done(c)
	})
	a := site.Serve()
	var ids []string
	for n := range 9 {
		ids = append(ids, a.Launch(fmt.Sprintf(`{name: w, steps: {look: {action: crm.look, with: {n: %d}}}}`, n)))
		awaitPlaces(t, a, throttle.Load{UnderWay: 1, Waiting: n})
		time.Sleep(time.Millisecond) // the journal's times are no finer
	}
	<-called
	putAway(t, a, 8, 1)
	ok(t, a.Close())

	a = site.Serve()
	awaitPlaces(t, a, throttle.Load{UnderWay: 1, Waiting: 8})
	<-called // the place that was free goes to whichever is loaded first
	close(step)
	allEnd(t, a, ids)
	var order []string
	for range 8 {
		order = append(order, <-called)
	}
	if !slices.IsSorted(order) {
		t.Errorf("the order is %v", order)
	}
}

func awaitPlaces(t *testing.T, a *apptest.App, want throttle.Load) {
	t.Helper()
	testenv.Eventually(t, fmt.Sprintf("the load is %+v", want), func() bool { return a.Engine.Throttle.Loads()["crm"] == want })
}

func TestARunSaysThatItsServiceIsGoneAndGoesOnWhenItIsBack(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site, _ := crm(t, apptest.Setup{}, "concurrency: 1", through(gate))
	a := site.Serve()
	a.Launch(looking)
	gate.Await(1)
	id := a.Launch(looking)
	putAway(t, a, 1, 1)
	_, err := a.Engine.Reconfigure(apptest.New(t, apptest.Setup{}).Options.Config)
	ok(t, err)
	awaitReason(t, a, id, "no service crm is configured here")
	gate.Open()
	_, err = a.Engine.Reconfigure(site.Options.Config)
	ok(t, err)
	equal(t, "the reason afterwards", is(t, a.Until(id, "run_ended"), journal.Succeeded).Queued, "")
}
