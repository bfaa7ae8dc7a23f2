package app_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mail/mailtest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
)

// A backer backs up a site that nobody has open. Its result points the site at the restored copy.
type backer func(site *apptest.Site) (restore func())

func eachWayToRestore(t *testing.T, test func(t *testing.T, database string, backUp backer)) {
	storetest.SQLiteOnly(t) // it brings its own Postgres
	t.Parallel()
	t.Run("backup", func(t *testing.T) {
		t.Parallel()
		test(t, "", func(site *apptest.Site) func() {
			a := site.Open()
			download, err := a.System.Backup(a.Ctx, app.None{})
			apptest.OK(t, err)
			data, err := io.ReadAll(download)
			apptest.OK(t, err)
			apptest.OK(t, download.Close())
			apptest.OK(t, a.Close())
			// Written over the old file, it has that one's identity.
			return func() { apptest.OK(t, os.WriteFile(filepath.Join(site.Options.DataDir, "pawl.db"), data, 0o600)) }
		})
	})
	t.Run("copy", func(t *testing.T) {
		t.Parallel()
		test(t, "", func(site *apptest.Site) func() {
			copied := t.TempDir()
			apptest.OK(t, os.CopyFS(copied, os.DirFS(site.Options.DataDir)))
			return func() { site.Options.DataDir = copied }
		})
	})
	t.Run("pg_dump", func(t *testing.T) {
		t.Parallel()
		server := storetest.StartPostgres(t, "fsync=off")
		test(t, server.Database(t), func(site *apptest.Site) func() {
			restore := server.Dump(t, site.Options.DatabaseURL)
			return func() { site.Options.DatabaseURL = restore() }
		})
	})
}

func restoreDoubt(t *testing.T, run *machine.Run) string {
	t.Helper()
	if len(run.Requests) != 1 || run.Requests[0].Kind != journal.Doubt || !strings.Contains(run.Requests[0].Message, "restored from a backup") {
		t.Fatalf("want one doubt about the restore, got a run that is %s with %+v", run.Status, run.Requests)
	}
	return run.Requests[0].ID
}

func recoveryIs(t *testing.T, a *apptest.App, want store.Recovery) {
	t.Helper()
	got, err := a.System.Recovery(a.Ctx, app.None{})
	apptest.OK(t, err)
	if got.RestoredAt = (time.Time{}); *got != want {
		t.Fatalf("the recovery is %+v, want %+v", got, want)
	}
}

func paidTimes(t *testing.T, shop *mcptest.Server, want int) {
	t.Helper()
	if got := len(shop.Calls("pay")); got != want {
		t.Fatalf("%d payments, want %d", got, want)
	}
}

func TestARestoredDatabasePaysNoMailAgain(t *testing.T) {
	eachWayToRestore(t, func(t *testing.T, database string, backUp backer) {
		imap, shop := mailtest.Dovecot(t), mcptest.Start(t, mcptest.Tool{Name: "pay"})
		config := fmt.Sprintf("services: {mail: {address: %s, password: %q, imap: %q}, shop: {mcp: {url: %q}}}", mailtest.Address, mailtest.Password, imap.URL, shop.URL)
		site := apptest.New(t, apptest.Setup{DatabaseURL: database, Config: config})
		a := site.Open()
		a.Install("refund", "{name: refund, trigger: {type: email}, steps: {pay: {action: shop.pay, approval: false}}}")
		apptest.OK(t, a.Close())
		restore := backUp(site)

		a = site.Serve()
		recoveryIs(t, a, store.Recovery{})
		for i := range 5 {
			imap.Deliver(t, titled(fmt.Sprint("mail", i)))
		}
		runsOf(t, a, "refund", 5)
		apptest.OK(t, a.Close())
		paidTimes(t, shop, 5)

		restore()
		a = site.Serve()
		runs := runsOf(t, a, "refund", 5)
		recoveryIs(t, a, store.Recovery{Open: true, Runs: 5})
		for _, run := range runs {
			apptest.Is(t, a.Decide(restoreDoubt(t, run), journal.Done), journal.Succeeded)
		}
		paidTimes(t, shop, 5)
		imap.File(t, "", titled("later"), time.Now().Add(time.Second)) // the server keeps whole seconds
		apptest.Is(t, runsOf(t, a, "refund", 6)[5], journal.Succeeded)
		paidTimes(t, shop, 6)
	})
}

const threePayments = `steps:
  ask: {confirm: "Pay?", timeout: 1d, on_confirm: one}
  one: {action: shop.pay, approval: false, next: two}
  two: {action: shop.pay, approval: false, next: three}
  three: {action: shop.pay, approval: false}`

func TestARestoredRunAsksUntilAWriteWasNotMade(t *testing.T) {
	eachWayToRestore(t, func(t *testing.T, database string, backUp backer) {
		site := apptest.New(t, apptest.Setup{DatabaseURL: database, Tools: []mcptest.Tool{{Name: "pay", Idempotent: true}}})
		a := site.Open()
		waiting, stopped := a.Play(threePayments).ID, a.Halt(a.Play(threePayments).ID).ID
		apptest.OK(t, a.Close())
		backUp(site)()

		a = site.Open()
		run := a.Decide(restoreDoubt(t, a.Decide(waiting, journal.Approve)), journal.Done)
		paidTimes(t, site.Shop, 0)
		apptest.OK(t, a.Close())
		a = site.Open() // opening it again is no second restore
		apptest.Is(t, a.Decide(restoreDoubt(t, run), journal.Retry), journal.Succeeded)
		paidTimes(t, site.Shop, 2)
		restoreDoubt(t, a.Decide(a.Continue(stopped).ID, journal.Approve))
		apptest.Is(t, a.Decide(a.Play(threePayments).ID, journal.Approve), journal.Succeeded)
		paidTimes(t, site.Shop, 5)
	})
}

func beginRecovery(t *testing.T, a *apptest.App) {
	t.Helper()
	_, err := a.System.BeginRecovery(a.Ctx, app.None{})
	apptest.OK(t, err)
}

func TestAWriteThatWasNotMadeClearsOnlyThoseThatWaitedForIt(t *testing.T) {
	t.Parallel()
	const pay = `{action: shop.pay, approval: false}`
	for steps, doubts := range map[string]int{
		`for_each: "{{ [1, 2, 3] }}", concurrency: 1, steps: {pay: ` + pay + `}`: 1,
		`for_each: "{{ [1, 2, 3] }}", concurrency: 2, steps: {pay: ` + pay + `}`: 3,
		`agent: Pay thrice., tools: [{tool: shop.pay, approval: false}]`:         4, // the lost run's model may have made other calls
		`tasks: {a: ` + pay + `, b: ` + pay + `, c: ` + pay + `}`:                3,
	} {
		pays := func(n string) modeltest.Reply { return modeltest.Use("shop_pay", `{"n": `+n+`}`) }
		site := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{{Name: "pay"}}, Model: modeltest.Turns(pays("1"), pays("2"), pays("3"), modeltest.Say("Paid."))})
		a := site.Open()
		run := a.Play(`steps: {ask: {confirm: "Pay?", timeout: 1d, on_confirm: all}, all: {` + steps + `, next: last}, last: ` + pay + `}`)
		beginRecovery(t, a)
		asked := 0
		for run = a.Decide(run.ID, journal.Approve); len(run.Requests) > 0; asked++ {
			run = a.Decide(run.Requests[0].ID, journal.Retry)
			testenv.Eventually(t, "the run rests", func() bool { run = a.Await(run.ID); return run.Status != journal.Running })
		}
		if apptest.Is(t, run, journal.Succeeded); asked != doubts {
			t.Errorf("%s: %d doubts, want %d", steps, asked, doubts)
		}
		paidTimes(t, site.Shop, 4)
	}
}

func TestAWriteThatTheLostRunCouldGoRoundClearsNoOther(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{{Name: "pay"}}})
	a := site.Open()
	run := a.Play(`steps: {first: {action: shop.pay, next: last, on_deny: last}, last: {action: shop.pay, approval: false}}`)
	beginRecovery(t, a)
	run = a.Decide(restoreDoubt(t, a.Decide(run.ID, journal.Approve)), journal.Retry)
	apptest.Is(t, a.Decide(restoreDoubt(t, run), journal.Fail), journal.Failed)
	fork, err := a.Runs.Resume(a.Ctx, app.ResumeInput{ID: run.ID, From: "last", Wait: apptest.Stay})
	apptest.OK(t, err)
	restoreDoubt(t, fork)
	paidTimes(t, site.Shop, 1)
}

func TestATickFromBeforeTheRestoreAsks(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{{Name: "pay"}}})
	rent := func(every string) string {
		return "{name: rent, trigger: {type: schedule, overlap: allow, every: " + every + "}, steps: {pay: {action: shop.pay, approval: false}}}"
	}
	a := site.Serve()
	a.Install("rent", rent("1s"))
	triggerOnce(t, a, "rent", "works", healthy)
	apptest.OK(t, a.Close())
	a = site.Open()
	before := len(runsOf(t, a, "rent", 0))
	time.Sleep(time.Until(triggerOnce(t, a, "rent", "works", healthy).NextAt.Add(time.Millisecond))) // the time that is lost
	a.Install("rent", rent("1h"))                                                                    // it still owes that tick
	beginRecovery(t, a)
	a.Engine.Serve()
	restoreDoubt(t, runsOf(t, a, "rent", before+1)[before])
}

func TestHeldNoticesAndAMovedDatabase(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		end            app.EndRecoveryInput
		sent, stillAsk int
	}{{app.EndRecoveryInput{Notices: "drop"}, 0, 1}, {app.EndRecoveryInput{Notices: "send"}, 1, 1}, {app.EndRecoveryInput{Moved: true}, 1, 0}} {
		var down atomic.Bool
		var sent atomic.Int32
		hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); down.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else if strings.Contains(string(body), "run.failed") {
				sent.Add(1)
			}
		}))
		t.Cleanup(hook.Close)
		site := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{{Name: "pay"}}, Config: "notify:" + hookChannel("hook", hook.URL, "events: [failure]")})
		down.Store(true)
		a := site.Open()
		waiting := a.Play(threePayments).ID
		a.Play(failingFlow)
		apptest.OK(t, a.Close())
		a = site.Open()
		beginRecovery(t, a)
		down.Store(false)
		a.Engine.Serve()
		_, err := a.Connections.TestChannel(a.Ctx, app.ChannelInput{Name: "hook"})
		apptest.OK(t, err)
		recoveryIs(t, a, store.Recovery{Open: true, Runs: 1, Notices: 1})
		if _, err := a.System.EndRecovery(a.Ctx, app.EndRecoveryInput{}); err == nil || !strings.Contains(err.Error(), "send or drop") {
			t.Fatalf("got %v", err)
		}

		_, err = a.System.EndRecovery(a.Ctx, c.end)
		apptest.OK(t, err)
		recoveryIs(t, a, store.Recovery{Runs: c.stillAsk})
		testenv.Eventually(t, "the outbox is empty", func() bool {
			list, err := a.Connections.Channels(a.Ctx, app.None{})
			return err == nil && list.Channels[0].Waiting == 0
		})
		if diff := cmp.Diff([]int{c.sent, c.stillAsk}, []int{int(sent.Load()), len(a.Decide(waiting, journal.Approve).Requests)}); diff != "" {
			t.Errorf("%+v: notices and doubts: %s", c.end, diff)
		}
	}
}
