package runner_test

import (
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

func TestTheSweepFiresTheTimerOfAnAppThatHasGone(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{})
	server, a := site.Serve(), site.Open()
	id := a.Launch(`steps: {sleep: {wait: 500ms}}`)
	ok(t, a.Close())
	is(t, server.Until(id, "run_ended"), journal.Succeeded)
}

func TestTheSweepDeliversMailWhoseSenderDied(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{})
	server := site.Serve()
	run := server.Play(asking)
	open, where := store.OpenSQLite, site.Options.DataDir
	if site.Options.DatabaseURL != "" {
		open, where = store.OpenPostgres, site.Options.DatabaseURL
	}
	s, err := open(t.Context(), where)
	ok(t, err)
	request, err := s.Requests.Get(t.Context(), run.Requests[0].ID)
	ok(t, err)
	ok(t, s.Requests.Answer(request, journal.Answer{Decision: journal.Approve}, time.Now()))
	ok(t, s.Close())
	is(t, server.Until(run.ID, "run_ended"), journal.Succeeded)
}

func TestADeadlineThatPassesWhilePawlIsDownFiresOnce(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: shop(pay, look)})
	a := site.Open()
	run := a.Play(`steps: {pay: {action: shop.pay, approval: {timeout: 1s}, on_deny: look}, look: {action: shop.look}}`)
	ok(t, a.Close())
	time.Sleep(time.Until(*run.Requests[0].ExpiresAt))

	site.Serve()
	b := site.Serve()
	_, err := b.Requests.Answer(b.Ctx, app.AnswerInput{ID: run.Requests[0].ID, Decision: journal.Approve})
	equal(t, "a late answer", fault.CodeOf(err), fault.Conflict)
	is(t, b.Until(run.ID, "run_ended"), journal.Succeeded)
	equal(t, "calls", []int{len(site.Shop.Calls("pay")), len(site.Shop.Calls("look"))}, []int{0, 1})
}

// startMany starts runs of the published workflow w.
func startMany(t *testing.T, a *apptest.App, n int) []string {
	ids := make([]string, n)
	var wg sync.WaitGroup
	for worker := range 50 {
		wg.Go(func() {
			for i := worker; i < n; i += 50 {
				run, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: "w"})
				if err != nil {
					t.Error(err)
					return
				}
				ids[i] = run.ID
			}
		})
	}
	wg.Wait()
	return ids
}

func TestThousandsDueAtOnceAllMovePastDamagedOnes(t *testing.T) {
	t.Parallel()
	const runs, damaged = 2000, 600
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Tools: shop(held(look, gate)), Config: "limits: {active_runs: 1}"})
	a, db := site.Open(), databaseOf(t, site)
	a.Launch(looking)
	a.Install("w", `{fields: {n: number}, steps: {one: {set: {n: 1}}}}`)
	startMany(t, a, runs)
	ok(t, a.Close())
	gate.Open()
	equal(t, "left to do", db.count(`runs WHERE status = 'running' AND owner IS NULL`), runs+1)
	db.do(`UPDATE events SET data = 'nonsense' WHERE run IN (SELECT id FROM runs WHERE workflow = 'w' ORDER BY wake_at LIMIT ` + strconv.Itoa(damaged) + `)`)

	site.Options.Config.Limits.ActiveRuns = 100
	server := site.Serve()
	testenv.Eventually(t, "all have ended", func() bool { return db.count(`runs WHERE status = 'succeeded'`) == runs+1-damaged })
	equal(t, "the damage is logged", strings.Count(server.Logged.String(), "advance a run") >= damaged, true)
}

func TestRunsPastTheCapQueueOnDiskAndStillTakeStopsAndAnswers(t *testing.T) {
	t.Parallel()
	gate := apptest.NewGate(t)
	site := apptest.New(t, apptest.Setup{Tools: shop(held(look, gate), pay), Config: "limits: {active_runs: 2}"})
	a, db := site.Open(), databaseOf(t, site)
	gated, withdrawn := a.Play(`steps: {pay: {action: shop.pay}}`).ID, a.Play(asking).ID
	a.Install("w", `steps: {look: {action: shop.look}}`)
	ids := startMany(t, a, 2)
	gate.Await(2)
	ids = append(ids, startMany(t, a, 20)...)
	late := a.Launch(`steps: {pay: {action: shop.pay, approval: false, timeout: 1s}}`)
	queued := time.Now()
	equal(t, "on disk and unowned", db.count(`runs WHERE status = 'running' AND owner IS NULL`), 21)

	is(t, a.Halt(ids[2]), journal.Stopped)
	equal(t, "requests", len(is(t, a.Halt(withdrawn), journal.Stopped).Requests), 0)
	run, err := a.Requests.Answer(a.Ctx, app.AnswerInput{ID: gated, Decision: journal.Approve, Wait: app.Wait{For: value.Duration(time.Until(queued.Add(1200 * time.Millisecond)))}})
	ok(t, err)
	equal(t, "requests", len(is(t, run, journal.Running).Requests), 0)
	equal(t, "calls", []int{len(site.Shop.Calls("look")), len(site.Shop.Calls("pay"))}, []int{2, 0})

	gate.Open()
	for _, id := range append(ids[3:], ids[0], ids[1], gated, late) {
		is(t, a.Until(id, "run_ended"), journal.Succeeded)
	}
	equal(t, "calls", []int{len(site.Shop.Calls("look")), len(site.Shop.Calls("pay"))}, []int{21, 2})
}

func TestAWaitOnAnOverdueRequestSeesTheTimeoutPathToItsEnd(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Tools: shop(look)})
	a := site.Open()
	var last *machine.Run
	var ids []string
	for range 8 {
		last = a.Play(`steps: {ask: {confirm: "Go on?", timeout: 3s, on_deny: look}, look: {action: shop.look}}`)
		ids = append(ids, last.ID)
	}
	ok(t, a.Close())
	time.Sleep(time.Until(*last.Requests[0].ExpiresAt))
	b := site.Open()
	for _, id := range ids {
		is(t, b.Await(id), journal.Succeeded)
	}
}
