package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/runner"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
)

const payingAtOnce = `steps: {pay: {action: bank.pay, with: {amount: 1}, approval: false}}`

func (r rig) reconfigure(settings string) []string {
	r.t.Helper()
	needRestart, err := r.Reconfigure(load(r.t, settings))
	ok(r.t, err)
	return needRestart
}

// hold returns a handler's body that reports its arrival, and returns once release is called.
func hold(t *testing.T) (handle func(), arrived <-chan struct{}, release func()) {
	arrivals, released := make(chan struct{}, 10), make(chan struct{})
	return func() {
		arrivals <- struct{}{}
		select {
		case <-released:
		case <-t.Context().Done():
		}
	}, arrivals, func() { close(released) }
}

func TestAWriteUnderWayFinishesOnTheOldServiceWhichIsThenClosed(t *testing.T) {
	t.Parallel()
	handle, arrived, release := hold(t)
	oldBank := mcptest.Start(t, mcptest.Tool{Name: "pay", Handle: func(mcptest.Call) mcptest.Reply {
		handle()
		return mcptest.Reply{Result: "paid"}
	}})
	newBank := mcptest.Start(t, mcptest.Tool{Name: "pay"})
	e := open(t, t.TempDir(), bankAt(oldBank))
	old, slow := e.Snapshot(), e.start(payingAtOnce, nil)
	<-arrived

	e.reconfigure(bankAt(newBank))
	e.await(e.start(payingAtOnce, nil), journal.Succeeded)
	release()
	e.await(slow, journal.Succeeded)
	paid(t, oldBank, "1")
	paid(t, newBank, "1")

	testenv.Eventually(t, "the old service is closed", func() bool {
		_, err := old.Catalog.Tools(t.Context(), "bank", "")
		return err != nil
	})
}

func TestAMovingRunWhoseServiceIsRemovedFailsAndCanBeResumed(t *testing.T) {
	t.Parallel()
	handle, arrived, release := hold(t)
	bank := mcptest.Start(t, mcptest.Tool{Name: "pay"}, mcptest.Tool{Name: "look", ReadOnly: true, Handle: func(mcptest.Call) mcptest.Reply {
		handle()
		return mcptest.Reply{Result: "fine"}
	}})
	e := open(t, t.TempDir(), bankAt(bank))
	moving := e.start(`steps: {look: {action: bank.look, next: pay}, pay: {action: bank.pay, with: {amount: 1}, approval: false}}`, nil)
	<-arrived
	e.reconfigure("")
	release()
	run := e.await(moving, journal.Failed)
	paid(t, bank, "")

	e.reconfigure(bankAt(bank))
	ok(t, e.Runs.Resume(t.Context(), e.stored(run), "test", nil))
	e.await(e.Runner.Carry(run.ID), journal.Succeeded)
	paid(t, bank, "1")
}

func TestModelsAndLimitsChangeButNotWhatNeedsARestart(t *testing.T) {
	t.Parallel()
	const looping = `
fields: {all: {type: json, default: [1, 2, 3]}}
steps: {each: {for_each: "{{ all }}", steps: {think: {agent: Think.}}}}`
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return modeltest.Say("done") })
	models := "models: {default: {api: openai-chat, name: scripted, url: '" + model.URL + "'}}\n"
	e := open(t, t.TempDir(), "")

	if kept := e.reconfigure(models + "limits: {items: 2}"); kept != nil {
		t.Errorf("%v need a restart", kept)
	}
	e.await(e.start(looping, nil), journal.Failed)
	kept := e.reconfigure(models + "limits: {active_runs: 1}\nserver: {url: 'https://pawl.example'}")
	if !slices.Equal(kept, []string{"limits.active_runs", "server"}) || e.Snapshot().Config.Server.URL != "" {
		t.Errorf("%v need a restart, and the server is %+v", kept, e.Snapshot().Config.Server)
	}
	e.await(e.start(looping, nil), journal.Succeeded)
	if n := len(model.Requests()); n != 3 {
		t.Errorf("the model was called %d times", n)
	}
}

func TestANoticeUnderWayIsSentOnceAndTheNextGoesToTheNewAddress(t *testing.T) {
	t.Parallel()
	const asking = "steps: {sure: {confirm: 'Go on?', timeout: 1d}}"
	channel := func(url string) string {
		return fmt.Sprintf("notify: {team: {webhook: %q, secret: whsec_dGhpcnR5LXR3by1ieXRlcy1vZi10ZXN0LXNlY3JldCE=}}", url)
	}
	handle, arrived, release := hold(t)
	oldHook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		handle()
	}))
	t.Cleanup(oldHook.Close)
	newHook := servertest.StartAPI(t, servertest.Answer{Code: 200})
	e := open(t, t.TempDir(), "")

	e.reconfigure(channel(oldHook.URL))
	e.await(e.start(asking, nil), journal.Waiting)
	<-arrived
	e.reconfigure(channel(newHook.URL))
	second := e.await(e.start(asking, nil), journal.Waiting)
	release()
	if run := newHook.Next(t).JSON["data"].(map[string]any)["run"]; run != second.ID {
		t.Errorf("the new address heard of run %v first, want %s", run, second.ID)
	}
	if ok(t, e.Close()); len(arrived)+len(newHook.Requests) > 0 {
		t.Error("a notice was sent twice")
	}
}

func TestNoRunIsLostWhileTheSettingsKeepChanging(t *testing.T) {
	t.Parallel()
	const runs = 30
	bank := mcptest.Start(t, mcptest.Tool{Name: "pay"})
	e, settings := open(t, t.TempDir(), bankAt(bank)), load(t, bankAt(bank))
	e.Serve()
	var changes sync.WaitGroup
	var started []*runner.Watcher
	for range runs {
		changes.Go(func() {
			if _, err := e.Reconfigure(settings); err != nil {
				t.Error(err)
			}
		})
		started = append(started, e.start(payingAtOnce, nil))
	}
	changes.Wait()
	for _, watcher := range started {
		e.await(watcher, journal.Succeeded)
	}
	if n := len(bank.Calls("pay")); n != runs {
		t.Errorf("the bank paid %d times, want %d", n, runs)
	}
}
