package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/value"
)

// keptDatabase was written by the first version. Every later one has to open it and finish its runs.
const keptDatabase = "testdata/first-version.db"

const (
	keptKey    = "VGhpcyBrZXkgb3BlbnMgdGVzdCBkYXRhLCBhbG9uZS4="
	keptSecret = "a secret from long ago"
)

// A request that the test answers has a century, and the times that it waits for pass in half a minute.
// A question has a week, which cannot be set: after that the test sees it expire, and the agent goes on.
var keptRuns = []struct {
	name, steps string
	asks        string // the kinds of its open requests
	pays        string // what reaches the bank afterwards
}{
	{"approval", `a: {action: bank.pay, with: {for: approval, amount: 9007199254740993}, approval: {by: [finance], quorum: 2, timeout: 36500d}}`, "approval", "approval"},
	{"confirmation", `a: {confirm: Pay, timeout: 36500d, on_confirm: b}, b: {action: workflow.pay, with: {for: confirmation}}`, "confirmation", "confirmation"},
	{"doubt", `a: {action: bank.send, approval: false, next: b}, b: {action: workflow.pay, with: {for: doubt}}`, "doubt", "doubt"},
	{"question", `a: {agent: ASK, ask: true, timeout: 1h, tools: [workflow.pay]}`, "question", "question"},
	{"nested", `a: {for_each: "{{ ['one', 'two'] }}", steps: {b: {tasks: {c: {action: flow.inner, with: {for: "{{ item }}"}}, d: {agent: ASK, ask: true, tools: [workflow.pay]}}}}}`,
		"approval approval question question", "one two question question"},
	{"plan", `a: {agent: PLAN, tools: [plan.start, {tool: bank.pay, approval: {timeout: 36500d}}]}`, "approval", "plan"},
	{"stopped", `a: {action: flow.inner, with: {for: stopped}}`, "", "stopped"},
	{"wait", `a: {wait: 30s, next: b}, b: {action: workflow.pay, with: {for: wait}}`, "", "wait"},
	{"called", `a: {for_each: "{{ [1] }}", steps: {b: {action: workflow.wait}}}`, "", "wait"},
	{"backoff", `a: {action: bank.look, retry: {attempts: 2, backoff: 30s}, next: b}, b: {action: workflow.pay, with: {for: backoff}}`, "", "backoff"},
	{"overload", `a: {agent: OVERLOAD, next: b}, b: {action: workflow.pay, with: {for: overload}}`, "", "overload"},
	{"deadline", `a: {action: bank.pay, with: {for: never}, approval: {timeout: 30s}, on_deny: b}, b: {action: workflow.pay, with: {for: deadline}}`, "approval", "deadline"},
	{"silence", `a: {confirm: Pay, timeout: 30s, on_timeout: confirm, on_confirm: b}, b: {action: workflow.pay, with: {for: silence}}`, "confirmation", "silence"},
	{"escalation", `a: {action: bank.pay, with: {for: escalation}, approval: {by: [board], remind: 30s, escalate: {after: 30s, to: [finance]}, timeout: 36500d}}`, "approval", "escalation"},
}

// keptProject is the world around the database, in which some calls failed back then.
func keptProject(t *testing.T, backThen bool) (*project, *mcptest.Server) {
	p := newProject(t)
	p.env = append(p.env, "PAWL_KEY="+keptKey)
	bank := mcptest.Start(t, mcptest.Tool{Name: "pay"},
		mcptest.Tool{Name: "send", Handle: func(mcptest.Call) mcptest.Reply { return mcptest.Reply{Drop: true} }},
		mcptest.Tool{Name: "look", ReadOnly: true, Handle: func(mcptest.Call) mcptest.Reply {
			if backThen {
				return mcptest.Reply{Error: "closed"}
			}
			return mcptest.Reply{Result: "open"}
		}})
	p.configure("services", "bank", map[string]any{"mcp": map[string]any{"url": bank.URL, "headers": map[string]any{"Authorization": "${secret:bank}"}}})
	p.model(func(r modeltest.Request) modeltest.Reply {
		switch first := r.Turn() == 0; {
		case strings.Contains(r.Text(), "OVERLOAD") && backThen:
			return modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"30"}}}
		case r.Offers("ask_user") && first:
			return modeltest.Use("ask_user", `{"question": "Shall I pay?"}`)
		case r.Offers("ask_user") && r.Turn() == 1:
			return modeltest.Use("workflow_pay", `{"for": "question"}`)
		case r.Offers("plan_start") && first:
			return modeltest.Use("plan_start", `{"background": false, "nodes": [{"id": "pay", "task": "Pay.", "tools": ["bank.pay"]}]}`)
		case r.Offers("bank_pay") && first:
			return modeltest.Use("bank_pay", `{"for": "plan"}`)
		}
		return modeltest.Say("Done.")
	})
	return p, bank
}

// look brings a run up to date, once it rests.
func (h *host) look(run *machine.Run) *machine.Run {
	h.t.Helper()
	for {
		now, err := api.Run.Call(h.t.Context(), h.admin, app.RunInput{ID: run.ID, Wait: app.Wait{For: value.Duration(time.Second)}})
		h.must(err)
		if *run = *now; run.Status != journal.Running {
			return run
		}
	}
}

func TestTheFirstVersionsRunsAreFinished(t *testing.T) {
	t.Parallel()
	p, bank := keptProject(t, false)
	data, err := os.ReadFile(keptDatabase)
	if err := errors.Join(err, os.Mkdir(filepath.Join(p.dir, ".pawl"), 0o700)); err != nil {
		t.Fatal(err)
	}
	p.write(filepath.Join(".pawl", "pawl.db"), string(data))

	var list struct {
		Runs []struct{ ID, Workflow string }
	}
	p.pawl("runs", "--json").exits(0).decode(&list)
	equal(t, "the number of runs", len(list.Runs), len(keptRuns))
	runs, want := map[string]*machine.Run{}, []string{"today"}
	for _, listed := range list.Runs {
		runs[listed.Workflow] = p.run(0, "status", listed.ID)
	}
	for _, c := range keptRuns {
		var asks []string
		for _, r := range runs[c.name].Requests {
			asks = append(asks, string(r.Kind))
		}
		slices.Sort(asks)
		equal(t, "what "+c.name+" asks", strings.Join(asks, " "), c.asks)
		equal(t, "whether "+c.name+" waits", runs[c.name].Status == journal.Waiting, c.name != "stopped")
		want = append(want, strings.Fields(c.pays)...)
	}
	p.pawl("knowledge", "search", "handbook", "parcel").exits(0).says("within 30 days")

	h := p.host()
	response, err := http.Post(h.URL+api.Prefix+"/session", "application/json", strings.NewReader(`{"name": "admin", "password": "a long password"}`))
	h.must(err)
	h.must(response.Body.Close())
	equal(t, "signing in with the old password", response.StatusCode, http.StatusOK)
	h.admin = api.Remote(h.URL, strings.TrimSpace(p.pawl("token", "create", "--user", "admin").exits(0).stdout.String()))
	signer := api.Remote(h.URL, h.token("second", auth.Approver, "finance"))

	p.run(3, "resume", runs["stopped"].ID)
	for _, c := range keptRuns {
		run := h.finish(runs[c.name], signer)
		equal(t, "the end of "+c.name, run.Status, journal.Succeeded)
		equal(t, "the field of "+c.name, value.Format(run.Fields["sum"]), "9007199254740993.1")
	}
	p.run(0, "run", "pay", "--set", "for=today")
	h.stderr.expect(t, "workflow=tick")

	var paid []string
	for _, call := range bank.Calls("pay") {
		paid = append(paid, value.Format(call.Arguments["for"]))
		equal(t, "the secret", call.Header.Get("Authorization"), keptSecret)
		if amount, given := call.Arguments["amount"]; given {
			equal(t, "the amount", value.Format(amount), "9007199254740993")
		}
	}
	slices.Sort(paid)
	slices.Sort(want)
	equal(t, "the payments", paid, want)
	equal(t, "the repeats of the doubted write", len(bank.Calls("send")), 0)
}

// finish says yes to whatever a run asks of a person, and leaves the rest to the clock.
func (h *host) finish(run *machine.Run, signer *api.Client) *machine.Run {
	h.t.Helper()
	open := func(r journal.Request) bool {
		return !r.Overdue(time.Now().Add(time.Minute)) && (len(r.EscalateTo) == 0 || r.Escalated)
	}
	for end := time.Now().Add(patience); !h.look(run).Status.Ended() && time.Now().Before(end); {
		i := slices.IndexFunc(run.Requests, open)
		if i < 0 {
			_, err := api.Run.Call(h.t.Context(), h.admin, app.RunInput{ID: run.ID, Wait: app.Wait{For: value.Duration(time.Minute), After: run.Events}})
			h.must(err)
			continue
		}
		r, client := run.Requests[i], h.admin
		if len(r.By) > 0 {
			client = signer
		}
		_, err := api.Answer.Call(h.t.Context(), client, app.AnswerInput{ID: r.ID, Decision: r.Kind.Decisions()[0], Text: "Yes."})
		h.must(err)
	}
	return run
}
