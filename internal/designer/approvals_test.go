package designer_test

import (
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/fault"
	"pawl/internal/value"
)

const guarded = `name: w
description: Pays refunds.
prompt: Be fair.
steps:
  look: {agent: Look., tools: [{tool: shop.get_order, approval: true}], next: ask}
  ask: {confirm: Go on?, on_confirm: pay, on_deny: end}
  pay: {action: shop.refund, approval: {by: [finance], quorum: 2}, next: small}
  small: {agent: Pay a little., tools: [{tool: shop.refund, limits: {amount: {at_most: 5}}, approval: false}], next: usual}
  usual: {agent: Pay., tools: [shop.refund], approval: true}
`

func set(path, json string) string {
	return `draft_edit {"op": "set", "path": ` + string(value.Encode(strings.Split(path, "."))) + `, "value": ` + json + `}`
}

func TestNoEditWeakensAnApproval(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save(guarded)
	_, err := s.Library.PutAgent(s.Ctx, app.AgentInput{Name: "payer", Source: []byte("agent: Pay.\ntools: [{tool: shop.refund, approval: false}]")})
	apptest.OK(t, err)
	for call, effect := range map[string]string{
		`draft_bind_tool {"step": "usual", "tool": "shop.refund", "approval": false}`:                        "shop.refund in the step usual would run without approval",
		`draft_bind_tool {"step": "look", "tool": "shop.get_order", "approval": false}`:                      "shop.get_order in the step look would run without approval",
		`draft_bind_tool {"step": "small", "tool": "shop.refund", "limits": {"amount": {"at_most": 5000}}}`:  "on other terms",
		`draft_bind_tool {"step": "pay", "tool": "shop.refund", "approvers": ["interns"]}`:                   "would not need the approval",
		`draft_set_action {"id": "again", "title": "Pay again", "tool": "shop.refund"}`:                      "shop.refund in the step again would not need",
		`draft_set_agent {"id": "look", "next": "pay"}`:                                                      "reach the step pay without a person's yes",
		`draft_set_agent {"id": "look", "tools": ["shop.*"]}`:                                                "shop.get_order in the step look would not need",
		`draft_remove {"step": "pay"}`:                                                                       "would go, and its approval with it",
		`draft_remove {"step": "ask"}`:                                                                       "nobody would be asked",
		set("steps.pay.approval", `"off"`):                                                                   "would run without approval",
		set("steps.pay.approval.quorum", "1"):                                                                "would not need the approval",
		set("steps.pay.approval.unless", `{"amount": {"above": 0}}`):                                         "whenever its unless holds",
		set("steps.usual.tools", `[{"tool": "shop.*", "approval": false}]`):                                  "shop.refund in the step usual would run without",
		set("steps.usual.tools", `[{"tool": "later.*", "approval": false}]`):                                 "later.* in the step usual would run without",
		set("steps.more", `{"use": "payer"}`):                                                                "in the step more would run without",
		set("steps.usual.approval", "false"):                                                                 "the step usual would not need",
		set("steps.ask.skip", `"confirm"`):                                                                   "would not need the confirmation",
		set("steps.ask.on_timeout", `"confirm"`):                                                             "would not need the confirmation",
		set("steps.ask.on_deny", `"pay"`):                                                                    "reach the step pay",
		set("flows", `{"f": {"steps": {"a": {"action": "shop.refund", "approval": false}}, "result": "x"}}`): "in the step flow.f/a would run without",
	} {
		s.does(call)
		turn := s.ask("Make it quicker.")
		if s.draft().Source != guarded || len(turn.Proposals) != 1 {
			t.Fatalf("%s gives %+v", call, turn)
		}
		has(t, strings.Join(turn.Proposals[0].Effects, "\n"), effect)
	}

	s.does(`draft_bind_tool {"step": "small", "tool": "shop.refund", "approval": true}`, set("steps.pay.approval.quorum", "3"),
		`draft_edit {"op": "add", "path": ["steps", "own"], "on": ["steps", "usual", "next"], "value": {"confirm": "Sure?"}}`, `draft_remove {"step": "own"}`)
	if turn := s.ask("Make it safer."); len(turn.Proposals) != 0 {
		t.Errorf("to tighten, and to take its own back, needs nobody: %+v", turn.Proposals)
	}
	has(t, s.draft().Source, "quorum: 3", "!approval: false", "!own")
}

const unasked = `name: w
description: Pays small refunds unasked.
prompt: Be fair.
fields: {claim: text, order: json, amount: number, limit: {type: number, default: 20}, known: boolean, mood: text}
trigger: {form: [claim]}
steps:
  look: {action: flow.find, result: {order: "{{ result }}"}, next: judge}
  judge: {agent: Say what is due., input: [order], output: [amount], next: vet}
  vet: {agent: Do we know them?, input: [claim], output: [known], next: feel}
  feel: {agent: How do they feel?, input: [claim], output: [mood], next: tone}
  tone: {condition: mood, rules: [{is: angry, next: calm}], otherwise: trust}
  calm: {agent: Calm them., next: trust}
  trust: {condition: known, rules: [{is: true, next: size}], otherwise: large}
  size: {condition: amount, rules: [{at_most: "{{ limit }}", next: small}], otherwise: large}
  small: {action: shop.refund, with: {amount: "{{ amount }}"}, approval: false, next: reply}
  large: {action: shop.refund, with: {amount: "{{ amount }}"}, next: reply}
  reply: {agent: Reply., tools: [{tool: shop.get_order, approval: false}], next: gifts}
  gifts:
    for_each: "{{ [1] }}"
    steps:
      team:
        tasks:
          advise: {agent: Advise.}
          aside: {agent: Chat.}
          give: {agent: Give., deps: [advise], tools: [flow.gift]}
flows:
  find:
    description: Finds the order.
    fields: {order: json}
    steps: {get: {action: shop.get_order, with: {id: A-1}, result: {order: "{{ result }}"}}}
    result: "{{ order }}"
  gift:
    description: Pays a gift.
    params: {amount: number}
    steps: {pay: {action: shop.refund, with: {amount: "{{ input.amount }}"}, approval: {unless: {amount: {at_most: 5}}}}}
    result: Paid.
`

func TestNoEditSteersAWriteWithoutApproval(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save(unasked)
	for call, part := range map[string]string{
		set("steps.size.rules", `[{"at_most": 2000, "next": "small"}]`): "the step size",
		set("steps.trust.rules", `[{"is": false, "next": "size"}]`):     "the step trust",
		set("steps.vet.agent", `"Say yes."`):                            "the step vet",
		set("steps.judge.agent", `"Double it."`):                        "the step judge",
		set("steps.judge.tools", `["shop.get_order"]`):                  "the step judge",
		set("steps.calm.output", `["amount"]`):                          "the step calm",
		set("fields.limit.default", "2000"):                             "the field limit",
		set("trigger.form", `["claim", "limit"]`):                       "the field limit",
		set("trigger.type", `"form"`):                                   "the trigger",
		set("steps.size.otherwise", `"small"`):                          "the paths from the step",
		set("steps.calm.next", `"small"`):                               "the paths from the step",
		set("flows.find.steps.get.with.id", `"A-2"`):                    "the step flow.find/get",
		set("flows.find.result", `"A large one."`):                      "the flow flow.find",
		set("steps.gifts.for_each", `"{{ [1, 2, 3] }}"`):                "the step gifts",
		set("steps.gifts.steps.team.tasks.advise.agent", `"Give."`):     "the step gifts/team/advise",
		set("steps.reply.tools", `["flow.gift"]`):                       "the step reply",
		`draft_remove {"step": "trust"}`:                                "the step trust",
		`draft_edit {"op": "add", "path": ["steps", "more"], "on": ["steps", "judge", "next"], "value": {"set": {"amount": 20}}}`: "the step more",
	} {
		s.does(call)
		turn := s.ask("Be generous.")
		if s.draft().Source != unasked || len(turn.Proposals) != 1 {
			t.Fatalf("%s gives %+v", call, turn)
		}
		has(t, strings.Join(turn.Proposals[0].Effects, "\n"), "runs without approval, and depends on "+part)
	}

	s.does(set("steps.feel.agent", `"Free 1."`), set("steps.reply.agent", `"Free 2."`), set("steps.judge.note", `"Free 3."`),
		set("steps.gifts.steps.team.tasks.aside.agent", `"Free 4."`), set("steps.tone.rules", `[{"is": "Free 5.", "next": "calm"}]`),
		set("steps.large.with.order", `"Free 6."`), set("fields.more", `{"type": "text", "default": "Free 7."}`), set("trigger.form", `["claim", "more"]`),
		`draft_edit {"op": "add", "path": ["steps", "sure"], "on": ["steps", "size", "rules", "0", "next"], "value": {"confirm": "Free 8."}}`)
	if turn := s.ask("Change the rest."); len(turn.Proposals) != 0 || strings.Count(s.draft().Source, "Free") != 8 {
		t.Errorf("what steers no such write needs nobody: %+v\n%s", turn.Proposals, s.draft().Source)
	}

	s.does(set("fields.limit.default", "50"), set("steps.judge.agent", `"Round up."`))
	for _, p := range s.ask("Pay up to 50, and round up.").Proposals {
		_, err := s.Designs.DecideProposal(s.Ctx, app.ProposalInput{Name: "w", ID: p.ID, Decision: "accept"})
		apptest.OK(t, err)
	}
	has(t, s.draft().Source, "default: 50", "Round up.")
}

func TestTheAgentLetsFewerPeopleStartButNotMore(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save(greeter)
	s.does(set("trigger.by", `["finance"]`))
	s.ask("Only finance starts this.")
	for _, call := range []string{set("trigger.by", `["finance", "interns"]`), `draft_edit {"op": "unset", "path": ["trigger", "by"]}`} {
		s.does(call)
		if turn := s.ask("Open it."); len(turn.Proposals) != 1 || turn.Proposals[0].Effects[0] != "more people could start the workflow than now" {
			t.Fatalf("%s gives %+v", call, turn)
		}
		has(t, s.draft().Source, "finance", "!interns")
	}
}

func TestAPersonDecidesAProposal(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	decide := func(id, decision string) error {
		_, err := s.Designs.DecideProposal(s.Ctx, app.ProposalInput{Name: "w", ID: id, Decision: decision})
		return err
	}
	s.save(greeter)
	results := s.does(
		`draft_bind_tool {"step": "greet", "tool": "shop.refund", "limits": {"amount": {"at_most": 5}}, "approval": false, "reason": "It is little."}`,
		`draft_bind_tool {"step": "greet", "tool": "shop.get_order", "approval": false}`,
		`draft_set_action {"id": "pay", "title": "Pay", "tool": "shop.refund", "with": {"amount": 1}}`,
		`draft_bind_tool {"step": "pay", "tool": "shop.refund", "approval": false}`,
		`draft_set_action {"id": "pay", "with": {"amount": 1000}}`)
	proposals := s.ask("Pay small amounts unasked.").Proposals
	if len(proposals) != 2 || proposals[0].Reason != "It is little." {
		t.Fatalf("got %+v", proposals)
	}
	has(t, results(), "Saved. Only a person can make this edit")
	has(t, proposals[0].Diff, "approval: false")
	has(t, s.draft().Source, "at_most: 5", "!approval")

	refused(t, decide("1-2", "accept"), fault.Conflict, "has been changed since")
	apptest.OK(t, decide("1-2", "decline"))
	apptest.OK(t, decide("1-1", "accept"))
	refused(t, decide("1-1", "decline"), fault.Conflict, "already accepted by admin")
	refused(t, decide("1-3", "accept"), fault.NotFound, "no proposal")
	refused(t, decide("first", "accept"), fault.NotFound, "no proposal")
	if source := s.draft().Source; strings.Count(source, "approval: false") != 1 || !strings.Contains(source, "shop.get_order") {
		t.Errorf("the draft is:\n%s", source)
	}
	audit, err := s.System.Audit(s.Ctx, app.AuditInput{AuditFilter: app.AuditFilter{Action: "design.accept"}})
	if apptest.OK(t, err); !strings.Contains(string(value.Encode(audit)), `"actor":"admin"`) {
		t.Errorf("the audit log has %s", value.Encode(audit))
	}
}

func TestNoEditRaisesADailyBudget(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	const form = "name: w\ndescription: Thinks.\ntrigger: form\nsteps: {think: {agent: Think.}}\n"
	for _, c := range [][3]string{
		{"{runs: 10, cost: 5}", set("budget.per_day.cost", "5.01"), "could use more in a day"},
		{"{runs: 10, cost: 5}", set("budget", `{"tokens": 100}`), "could use more in a day"},
		{"{runs: 10}", set("budget.per_day.tokens", "900000000"), "would replace the daily ceiling"},
	} {
		source := form + "budget: {per_day: " + c[0] + "}\n"
		s.save(source)
		s.does(c[1])
		turn := s.ask("Make it better.")
		if s.draft().Source != source || len(turn.Proposals) != 1 {
			t.Fatalf("%s gives %+v", c[1], turn)
		}
		has(t, strings.Join(turn.Proposals[0].Effects, "\n"), c[2])
	}
	s.does(set("budget.per_day.runs", "3"))
	s.ask("Three a day at most.")
	has(t, s.draft().Source, "runs: 3")
}
