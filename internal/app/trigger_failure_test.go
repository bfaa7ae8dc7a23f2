package app_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/engine"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/testenv"
)

func failing(name, trigger string) string {
	return "name: " + name + "\ntrigger: {" + trigger + "}\nsteps: {give_up: {wait: 0, next: abort}}"
}

func fail(t *testing.T, a *apptest.App, in app.RunWorkflowInput) *machine.Run {
	t.Helper()
	in.Wait = apptest.Stay
	run, err := a.Runs.RunWorkflow(a.Ctx, in)
	apptest.OK(t, err)
	return apptest.Is(t, run, journal.Failed)
}

// reported waits until a workflow has dealt with all failures, and returns the runs that it was told of.
func reported(t *testing.T, a *apptest.App, workflow string, least int) (ids []string) {
	t.Helper()
	runsOf(t, a, workflow, least)
	testenv.Eventually(t, "no failure is queued", func() bool {
		queued, err := a.Engine.Store.Triggers.Failures(t.Context(), workflow)
		return err == nil && len(queued) == 0
	})
	for _, run := range runsOf(t, a, workflow, least) {
		ids = append(ids, run.Fields["failure"].(map[string]any)["id"].(string))
	}
	slices.Sort(ids)
	return ids
}

func TestEachFailureStartsOneRunAcrossServers(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, database string) {
		site := apptest.New(t, apptest.Setup{DatabaseURL: database})
		a := site.Open()
		a.Install("job", failing("Nightly job", ""))
		a.Install("other", failing("other", ""))
		fail(t, a, app.RunWorkflowInput{Name: "job"}) // before anything watches
		a.Install("watch", triggered("watch", "type: failure, workflows: [Nightly job]"))
		first := fail(t, a, app.RunWorkflowInput{Name: "job"}) // while no server runs
		fail(t, a, app.RunWorkflowInput{Name: "other"})
		fail(t, a, app.RunWorkflowInput{Name: "job", Trial: engine.Trial{Test: true}})

		site.Serve()
		b := site.Serve()
		want := []string{first.ID, apptest.Is(t, a.Continue(first.ID), journal.Failed).ID}
		for range 4 {
			want = append(want, fail(t, b, app.RunWorkflowInput{Name: "job"}).ID)
		}
		if diff := cmp.Diff(want, reported(t, a, "watch", len(want))); diff != "" {
			t.Error(diff)
		}

		// A crash between starting the run and dropping the failure leaves it queued.
		stored, err := a.Engine.Store.Run(t.Context(), first.ID)
		apptest.OK(t, err)
		hold, err := a.Engine.Store.Take(t.Context(), stored)
		apptest.OK(t, err)
		_, err = hold.Append(store.Batch{RunState: stored.RunState, Taken: stored.Taken, Release: true, With: []store.Write{a.Engine.Store.Triggers.NoteFailure(stored, first.Events)}})
		apptest.OK(t, err)
		if diff := cmp.Diff(want, reported(t, a, "watch", len(want))); diff != "" {
			t.Error(diff)
		}

		run := runsOf(t, a, "watch", 1)[0]
		got := fmt.Sprint(run.Fields["failure"], run.External)
		if want := fmt.Sprintf("map[code:aborted id:%s message:step give_up led to abort status:0 step:give_up url:%s%[1]s workflow:job] [failure]",
			first.ID, a.Engine.Snapshot().Limits.RunsURL); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestFailureTriggersThatFailComeToAnEnd(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{Config: "limits: {depth: 4}"}).Serve()
	a.Install("job", failing("job", ""))
	a.Install("all", failing("all", "type: failure"))
	a.Install("ping", failing("ping", "type: failure, workflows: [job, ping, pong]"))
	a.Install("pong", failing("pong", "type: failure, workflows: [ping]"))
	job := fail(t, a, app.RunWorkflowInput{Name: "job"})

	apptest.Is(t, runsOf(t, a, "pong", 2)[1], journal.Discarded)
	if all, pings, pongs := reported(t, a, "all", 1), reported(t, a, "ping", 2), reported(t, a, "pong", 2); !slices.Equal(all, []string{job.ID}) || len(pings) != 2 || len(pongs) != 2 {
		t.Errorf("all was told of %v, ping of %v and pong of %v", all, pings, pongs)
	}
}
