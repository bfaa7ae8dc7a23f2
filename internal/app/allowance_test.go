package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

const allowingRefund = `
name: refund
description: Pays back.
fields: {amount: number, note: {type: text, optional: true}}
trigger: {form: [amount]}
steps:
  pay: {action: shop.refund, with: {amount: "{{ amount }}"}, approval: {by: [finance], allowances: true}}
`

var refundTool = mcptest.Tool{Name: "refund", Schema: `{"type":"object","properties":{"amount":{"type":"number"},"currency":{"type":"string"}}}`}

// A till is an installation with a published workflow named refund.
type till struct {
	*apptest.App
	site *apptest.Site
	t    *testing.T
}

func newTill(t *testing.T, source string, setup apptest.Setup) *till {
	if setup.Tools == nil {
		setup.Tools = []mcptest.Tool{refundTool}
	}
	site := apptest.New(t, setup)
	a := site.Open()
	a.Install("refund", source)
	return &till{a, site, t}
}

func (d *till) member(name, group string) context.Context {
	return auth.With(d.t.Context(), &auth.Caller{Name: name, Roles: []auth.Role{auth.Approver, auth.Requester}, Groups: []string{group}})
}

func (d *till) answer(name, id string, decision journal.Decision, changes map[string]any) error {
	_, err := d.Requests.Answer(d.member(name, "finance"), app.AnswerInput{ID: id, Decision: decision, Arguments: changes, Wait: apptest.Stay})
	return err
}

// allow proposes terms as the admin, and has them signed.
func (d *till) allow(terms engine.Terms, signers ...string) string {
	d.t.Helper()
	terms.Workflow = "refund"
	a, err := d.Allowances.Add(d.Ctx, app.AllowanceInput{Terms: terms})
	apptest.OK(d.t, err)
	for _, name := range signers {
		apptest.OK(d.t, d.answer(name, a.Request, journal.Approve, nil))
	}
	return a.ID
}

func (d *till) refundAs(ctx context.Context, amount string) *machine.Run {
	d.t.Helper()
	run, err := d.Runs.RunWorkflow(ctx, app.RunWorkflowInput{Name: "refund", Values: engine.Values{Input: map[string]any{"amount": json.Number(amount)}}, Wait: apptest.Stay})
	apptest.OK(d.t, err)
	return run
}

// expect starts refunds, each given as its amount, with a question mark if it must ask.
func (d *till) expect(refunds ...string) (last *machine.Run) {
	d.t.Helper()
	for _, refund := range refunds {
		amount, asks := strings.CutSuffix(refund, "?")
		before := len(d.site.Shop.Calls("refund"))
		last = d.refundAs(d.Ctx, amount)
		if paid := len(d.site.Shop.Calls("refund")) > before; paid == asks || (len(last.Requests) == 1) != asks {
			d.t.Fatalf("%s: the run is %s with %d requests, and has paid: %v", refund, last.Status, len(last.Requests), paid)
		}
	}
	return last
}

func (d *till) is(id string, status store.AllowanceStatus) *app.Allowance {
	d.t.Helper()
	a, err := d.Allowances.Get(d.Ctx, app.Identified{ID: id})
	if apptest.OK(d.t, err); a.Status != status {
		d.t.Fatalf("the allowance is %s (%s), want %s", a.Status, a.Reason, status)
	}
	return a
}

func atMost(amount string) map[string]map[value.Op]any {
	return map[string]map[value.Op]any{"amount": {value.AtMost: amount}}
}

func refused(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("got %v (%s), want %s with %q", err, fault.CodeOf(err), code, words)
	}
}

func TestAnAllowanceCoversOnlyWithinItsBounds(t *testing.T) {
	d := newTill(t, allowingRefund, apptest.Setup{})
	id := d.allow(engine.Terms{Limits: atMost("30"), Calls: 4, Totals: map[string]any{"amount": "50,3"}, Per: "1d"}, "fay")
	d.expect("30.01?", "30", "-100?", "20.31?", "20.1", "0.2", "0.01?", "0")
	d.expect("0?")
	if a := d.is(id, store.Active); a.Used.Calls != 4 || a.Used.Totals["amount"] != "50.3" || a.Uses != 4 {
		t.Errorf("it has counted %+v", a.Used)
	}
	uses, err := d.Engine.Store.AuditEntries(t.Context(), store.AuditFilter{Action: "allowance.use", Limit: 10})
	if apptest.OK(t, err); len(uses) != 4 || !strings.Contains(value.Format(uses[3].Detail), `"arguments":{"amount":30}`) || !strings.Contains(value.Format(uses[3].Detail), `"signers":["fay"]`) {
		t.Errorf("the audit log has %+v", uses)
	}
	replayed, err := d.Workflows.Replay(d.Ctx, app.ReplayInput{Name: "refund"})
	if apptest.OK(t, err); replayed.Same != 9 {
		t.Errorf("a replay finds %s", value.Format(replayed))
	}
}

func TestAnAllowanceIsSignedUnderTheCallsPolicy(t *testing.T) {
	d := newTill(t, strings.Replace(allowingRefund, "allowances:", "quorum: 2, allowances:", 1), apptest.Setup{})
	terms := app.AllowanceInput{Terms: engine.Terms{Workflow: "refund", Step: "pay"}}
	eve := d.member("eve", "sales")
	_, err := d.Allowances.Add(eve, terms)
	refused(t, err, fault.NotFound, "may propose")
	a, err := d.Allowances.Add(d.member("ann", "finance"), terms)
	apptest.OK(t, err)
	refused(t, d.answer("ann", a.Request, journal.Approve, nil), fault.Forbidden, "someone else")
	_, err = d.Requests.Answer(d.Ctx, app.AnswerInput{ID: a.Request, Decision: journal.Approve})
	refused(t, err, fault.Forbidden, "not among them")
	refused(t, d.answer("fay", a.Request, journal.Approve, map[string]any{"calls": "9"}), fault.Invalid, "no arguments to edit")
	apptest.OK(t, d.answer("fay", a.Request, journal.Approve, nil))
	d.is(a.ID, store.Pending)
	d.expect("1?")
	apptest.OK(t, d.answer("gus", a.ID, journal.Approve, nil))
	if signed := d.is(a.ID, store.Active); !slices.Equal(signed.Signers, []string{"fay", "gus"}) || signed.Calls != 100 {
		t.Errorf("it is %+v", signed)
	}
	d.expect("1")
	apptest.Is(t, d.refundAs(d.member("Fay", "finance"), "1"), journal.Waiting)
	apptest.Is(t, d.refundAs(d.member("ann", "finance"), "1"), journal.Succeeded)

	_, err = d.Allowances.Revoke(eve, app.Identified{ID: a.ID})
	refused(t, err, fault.NotFound, "no allowance")
	if list, err := d.Allowances.List(eve, app.AllowancesInput{}); err != nil || len(list.Allowances) > 0 {
		t.Errorf("an outsider lists %+v, %v", list, err)
	}
	_, err = d.Allowances.Revoke(d.member("bob", "finance"), app.Identified{ID: a.ID})
	apptest.OK(t, err)
	d.is(a.ID, store.Revoked)
	d.expect("1?")
}

func TestAProposalCanBeDeniedOrWithdrawn(t *testing.T) {
	d := newTill(t, allowingRefund, apptest.Setup{})
	denied, withdrawn := d.allow(engine.Terms{}), d.allow(engine.Terms{})
	apptest.OK(t, d.answer("fay", denied, journal.Deny, nil))
	d.is(denied, store.Denied)
	_, err := d.Allowances.Revoke(d.Ctx, app.Identified{ID: withdrawn})
	apptest.OK(t, err)
	apptest.Is(t, d.Read(withdrawn), journal.Stopped)
	d.Continue(withdrawn)
	refused(t, d.answer("fay", withdrawn, journal.Approve, nil), fault.Conflict, "cannot be signed")
	d.expect("1?")
}

func TestAnAllowanceEndsWithWhatSteersItsCall(t *testing.T) {
	const source = `
name: refund
description: Pays back.
fields: {amount: number, fee: {type: number, default: 1}, done: text}
trigger: {form: [amount]}
steps:
  vet: {condition: amount, rules: [{below: 100, next: pay}], otherwise: end}
  pay: {action: shop.refund, with: {amount: "{{ amount + fee }}"}, approval: {by: [finance], allowances: true}, next: after}
  after: {set: {done: paid}}
`
	d := newTill(t, source, apptest.Setup{})
	id := d.allow(engine.Terms{}, "fay")
	d.Install("refund", strings.NewReplacer("Pays back", "Refunds", "done", "ended", "after", "last", "pay: {", "pay: {title: Pay, ").Replace(source))
	d.is(id, store.Active)
	d.expect("1")
	for _, change := range [][2]string{{"below: 100", "below: 900"}, {"default: 1", "default: 2"}, {"+ fee", "* fee"}, {"[finance]", "[finance, ops]"}, {", allowances: true", ""}} {
		changed := strings.Replace(source, change[0], change[1], 1)
		apptest.Is(t, d.Play(strings.Replace(changed, "amount: number", "amount: {type: number, default: 1}", 1)), journal.Waiting)
		d.Install("refund", changed)
		d.is(id, store.Ended)
		d.expect("1?")
		d.Install("refund", source)
		d.expect("1?")
		id = d.allow(engine.Terms{}, "fay")
	}
	fork, err := d.Runs.Resume(d.Ctx, app.ResumeInput{ID: d.expect("1").ID, From: "pay", Wait: apptest.Stay})
	if apptest.OK(t, err); len(fork.Requests) != 1 {
		t.Errorf("a fork past the condition is %s, and has not asked", fork.Status)
	}
}

func TestASpotCheckThatIsDeniedOrEditedSuspends(t *testing.T) {
	d := newTill(t, allowingRefund, apptest.Setup{})
	for decision, changes := range map[journal.Decision]map[string]any{journal.Deny: nil, journal.Approve: {"amount": "2"}} {
		id := d.allow(engine.Terms{Limits: atMost("30"), SpotCheck: "100 %"}, "fay")
		apptest.OK(t, d.answer("gus", d.expect("5?").ID, journal.Approve, nil))
		apptest.OK(t, d.answer("gus", d.expect("50?").ID, decision, changes))
		d.is(id, store.Active)
		apptest.OK(t, d.answer("gus", d.expect("5?").ID, decision, changes))
		d.is(id, store.Suspended)
	}
}

func TestADeniedCallIsNotResumedUnderAnAllowance(t *testing.T) {
	d := newTill(t, allowingRefund, apptest.Setup{})
	run := d.expect("5?")
	apptest.OK(t, d.answer("gus", run.ID, journal.Deny, nil))
	d.allow(engine.Terms{}, "fay")
	apptest.Is(t, d.Continue(run.ID), journal.Waiting)
}

func TestAnAllowanceExpiresAndARestoreSuspendsIt(t *testing.T) {
	d := newTill(t, allowingRefund, apptest.Setup{})
	id := d.allow(engine.Terms{Expires: "1h"}, "fay")
	later, err := d.Engine.Store.Allowances.Get(t.Context(), id, d.is(id, store.Active).ExpiresAt)
	if apptest.OK(t, err); later.Status != store.Expired {
		t.Errorf("at its end it is %s", later.Status)
	}
	apptest.OK(t, d.Engine.Store.BeginRecovery(store.AuditEntry{}))
	d.is(id, store.Suspended)
	d.expect("1?")
	apptest.OK(t, d.Engine.Store.EndRecovery(false, true, store.AuditEntry{}))
	d.expect("1")
}

func TestAnAllowanceDemandsEvidence(t *testing.T) {
	d := newTill(t, `
name: refund
fields: {amount: {type: number, external: true}}
trigger: {form: [amount]}
steps:
  pay: {agent: "Pay back <{{ amount }}>.", tools: [shop.get_order, {tool: shop.refund, approval: {by: [finance], allowances: true}}]}`, apptest.Setup{
		Tools: []mcptest.Tool{refundTool, {Name: "get_order", ReadOnly: true, Handle: func(mcptest.Call) mcptest.Reply {
			return mcptest.Reply{Result: map[string]any{"total": "19,99 EUR"}}
		}}},
		Model: func(r modeltest.Request) modeltest.Reply {
			switch {
			case r.Turn() == 0:
				return modeltest.Use("shop_get_order", `{}`)
			case r.Turn() == 1 && strings.Contains(r.Text(), "24.5"):
				return modeltest.Use("shop_refund", `{"amount": 24.5}`)
			case r.Turn() == 1:
				return modeltest.Use("shop_refund", `{"amount": 19.99}`)
			}
			return modeltest.Say("Done.")
		},
	})
	d.allow(engine.Terms{Evidence: map[string]string{"amount": "shop.get_order"}}, "fay")
	d.expect("19.99", "24.5?")
}

func TestAnAllowanceIsForTheApproversThatARunWorksOut(t *testing.T) {
	d := newTill(t, strings.Replace(allowingRefund, "[finance]", `"{{ amount < 10 ? 'finance' : 'board' }}"`, 1), apptest.Setup{})
	_, err := d.Allowances.Add(d.Ctx, app.AllowanceInput{Terms: engine.Terms{Workflow: "refund"}})
	refused(t, err, fault.Invalid, "with `by`")
	d.allow(engine.Terms{By: []string{"finance"}}, "fay")
	d.expect("9", "10?")
}

func TestFaultyTermsAreExplained(t *testing.T) {
	d := newTill(t, allowingRefund, apptest.Setup{})
	for words, terms := range map[string]engine.Terms{
		"only for shop.refund in step pay": {Step: "other"},
		"no parameter":                     {Limits: map[string]map[value.Op]any{"amuont": {value.AtMost: "1"}}},
		"is no comparison":                 {Limits: map[string]map[value.Op]any{"amount": {"max": "1"}}},
		"ambiguous":                        {Limits: atMost("1.500")},
		"compares a number":                {Limits: map[string]map[value.Op]any{"currency": {value.AtMost: "1"}}},
		"has no total":                     {Totals: map[string]any{"currency": "1"}},
		"above 0":                          {Totals: map[string]any{"amount": "-1"}},
		"always expires":                   {Expires: "never"},
		"within a year":                    {Expires: "400d"},
		"such as 5%":                       {SpotCheck: "0.05"},
		"a tool or a field":                {Evidence: map[string]string{"amount": "shop.other"}},
	} {
		terms.Workflow = "refund"
		_, err := d.Allowances.Add(d.Ctx, app.AllowanceInput{Terms: terms})
		refused(t, err, fault.Invalid, words)
	}
}

// Two processes each start runs at once, whose items all find the allowance with room before any is counted.
func TestConcurrentCallsPassNoCap(t *testing.T) {
	d := newTill(t, `
name: refund
fields: {amount: number}
trigger: {form: [amount]}
steps:
  each:
    for_each: [1, 2, 3, 4, 5]
    concurrency: 5
    steps:
      pay: {action: shop.refund, with: {amount: "{{ amount }}"}, approval: {by: [finance], allowances: true}}`, apptest.Setup{})
	d.allow(engine.Terms{Step: "pay", Totals: map[string]any{"amount": "50"}}, "fay")
	nodes, runs := []*till{d, {d.site.Open(), d.site, t}}, make([]*machine.Run, 8)
	var all sync.WaitGroup
	for i := range runs {
		all.Go(func() { runs[i] = nodes[i%2].refundAs(d.Ctx, "7") })
	}
	all.Wait()
	asked := 0
	for _, run := range runs {
		testenv.Eventually(t, "the run settles", func() bool { run = d.Read(run.ID); return run.Status != journal.Running })
		asked += len(slices.DeleteFunc(run.Requests, func(r journal.Request) bool { return r.Kind != journal.Approval }))
	}
	if paid := len(d.site.Shop.Calls("refund")); paid != 7 || asked != 33 {
		t.Errorf("%d were paid and %d ask, want 7 and 33", paid, asked)
	}
}
