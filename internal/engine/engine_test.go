package engine_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pawl/internal/config"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/service/configured"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

const paying = `
fields: {amount: number}
trigger: {form: [amount]}
steps: {pay: {action: bank.pay, with: {amount: "{{ amount }}"}}}`

// A rig is an engine whose helpers fail the test on an error.
type rig struct {
	*engine.Engine
	t *testing.T
}

var ok = testenv.OK

func load(t *testing.T, text string) *config.Config {
	t.Helper()
	file := filepath.Join(t.TempDir(), config.DefaultFile)
	ok(t, os.WriteFile(file, []byte(text), 0o600))
	c, err := configured.Load(file)
	ok(t, err)
	return c
}

func open(t *testing.T, dataDir, settings string) rig {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Options{Config: load(t, settings), DataDir: dataDir, Log: io.Discard})
	ok(t, err)
	t.Cleanup(func() { ok(t, e.Close()) })
	return rig{e, t}
}

func bankAt(server *mcptest.Server) string {
	return "services: {bank: {mcp: {url: '" + server.URL + "'}}}\n"
}

func (r rig) start(source string, input map[string]any) *runner.Watcher {
	r.t.Helper()
	program, err := r.Compile(r.t.Context(), r.Parse("test.yaml", []byte(source)), engine.Trial{})
	ok(r.t, err)
	start, err := r.Runs.ByHand("", program, engine.Values{Input: input}, nil, engine.Trial{})
	ok(r.t, err)
	watcher, err := r.Runs.Start(r.t.Context(), program, runner.Launch{Start: start})
	ok(r.t, err)
	return watcher
}

// await stays with a run until it ends or needs a person.
func (r rig) await(watcher *runner.Watcher, want journal.Status) *machine.Run {
	r.t.Helper()
	defer watcher.Close()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	run, err := watcher.Await(ctx, func(machine.Summary) bool { return false })
	if ok(r.t, err); run.Status != want {
		r.t.Fatalf("want a run that is %s, got %s", want, value.Encode(run))
	}
	return run
}

func (r rig) stored(run *machine.Run) *store.Run {
	r.t.Helper()
	stored, err := r.Store.Run(r.t.Context(), run.ID)
	ok(r.t, err)
	return stored
}

func (r rig) approve(run *machine.Run, changes map[string]any) *machine.Run {
	r.t.Helper()
	request, err := r.Runner.Request(r.t.Context(), run.Requests[0].ID)
	ok(r.t, err)
	ok(r.t, r.Runs.Answer(r.t.Context(), request, engine.Answer{Answer: journal.Answer{Decision: journal.Approve, By: "test", Arguments: changes}}))
	return r.await(r.Runner.Carry(run.ID), journal.Succeeded)
}

func paid(t *testing.T, bank *mcptest.Server, want string) {
	t.Helper()
	var amounts []string
	for _, call := range bank.Calls("pay") {
		amounts = append(amounts, value.Format(call.Arguments["amount"]))
	}
	if got := strings.Join(amounts, " "); got != want {
		t.Fatalf("the bank paid %q, want %q", got, want)
	}
}

func TestARunWaitsForItsApprovalAcrossARestart(t *testing.T) {
	t.Parallel()
	bank, dir := mcptest.Start(t, mcptest.Tool{Name: "pay"}), t.TempDir()
	first := open(t, dir, bankAt(bank))
	run := first.await(first.start(paying, map[string]any{"amount": "5"}), journal.Waiting)
	ok(t, first.Close())
	paid(t, bank, "")

	open(t, dir, bankAt(bank)).approve(run, map[string]any{"amount": "7"})
	paid(t, bank, "7")
}

func TestARunIsStoppedResumedAndForked(t *testing.T) {
	t.Parallel()
	bank := mcptest.Start(t, mcptest.Tool{Name: "pay"})
	e := open(t, t.TempDir(), bankAt(bank))
	run := e.await(e.start(paying, map[string]any{"amount": "5"}), journal.Waiting)

	ok(t, e.Runs.Stop(t.Context(), e.stored(run), "test"))
	if run = e.await(e.Runner.Carry(run.ID), journal.Stopped); *run.Reason != "Stopped by test." {
		t.Errorf("the reason is %q", *run.Reason)
	}
	ok(t, e.Runs.Resume(t.Context(), e.stored(run), "test", nil))
	e.approve(e.await(e.Runner.Carry(run.ID), journal.Waiting), nil)
	if err := e.Runs.Resume(t.Context(), e.stored(run), "test", nil); fault.CodeOf(err) != fault.Conflict {
		t.Errorf("resuming a run that has succeeded: %v", err)
	}

	fork, err := e.Runs.Fork(t.Context(), engine.Fork{Run: run.ID, From: "pay", Changes: engine.Values{Input: map[string]any{"amount": "9"}}})
	ok(t, err)
	e.approve(e.await(fork, journal.Waiting), nil)
	paid(t, bank, "5 9")
}

func TestAWorkflowWithAnUnknownToolDoesNotCompile(t *testing.T) {
	t.Parallel()
	e := open(t, t.TempDir(), bankAt(mcptest.Start(t, mcptest.Tool{Name: "pays"})))
	_, err := e.Compile(t.Context(), e.Parse("test.yaml", []byte(paying)), engine.Trial{})
	if fault.CodeOf(err) != fault.Invalid || !strings.Contains(err.Error(), "bank.pay") {
		t.Errorf("the error is %v", err)
	}
}
