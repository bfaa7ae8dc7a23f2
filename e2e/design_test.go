package e2e

import (
	"os"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/testenv"
)

const refundSkill = `---
name: refunds
description: How to handle a request for a refund.
allowed-tools: shop.cancel
---
Look the order up. If it was delivered damaged, refund what the customer asks, but never more than 500.
`

var holds = testenv.Holds

func (p *process) design(status int) *app.Design {
	p.t.Helper()
	design := &app.Design{}
	p.exits(status).decode(design)
	return design
}

var (
	summarises = modeltest.Use("finish", `{"fields": {"description": "Refunds damaged orders.", "prompt": "Refund only what was damaged."}}`)
	generates  = modeltest.Turns(
		modeltest.Use("read_skill", `{"name": "refunds", "file": "tone.md"}`).And("draft_list_tools", `{"service": "shop"}`).And("shop_refund", `{"amount": 1}`),
		modeltest.Use("draft_set_trigger", `{"type": "manual", "form": ["order_id"]}`).
			And("draft_set_task", `{"step": "work", "id": "look", "title": "Look up", "instruction": "Look the order up.", "input": ["order_id"], "tools": ["shop.get_order"]}`).
			And("draft_set_task", `{"step": "work", "id": "pay", "title": "Refund", "instruction": "Pay the refund.", "deps": ["look"]}`).
			And("draft_bind_tool", `{"step": "pay", "tool": "shop.refund", "fixed": {"order": "{{ order_id }}"}, "limits": {"amount": {"at_most": 500}}}`),
		modeltest.Use("draft_set_field", `{"name": "order_id", "type": "text"}`),
		modeltest.Say("It looks the order up, then refunds."))
)

func shopOf(p *project) *mcptest.Server {
	return p.service("shop", mcptest.Tool{Name: "get_order", ReadOnly: true}, mcptest.Tool{Name: "cancel"},
		mcptest.Tool{Name: "refund", Schema: `{"type":"object","properties":{"order":{"type":"string"},"amount":{"type":"number"}}}`})
}

func TestASkillInGitBecomesAWorkflowWhoseBindingsHold(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	shop, git := shopOf(p), p.repository()
	git.commit("skills/refunds/SKILL.md", refundSkill)
	git.commit("skills/refunds/tone.md", "Be brief and kind.")
	refines := modeltest.Turns(modeltest.Use("draft_bind_tool", `{"step": "pay", "tool": "shop.refund", "limits": {"amount": {"at_most": 200}}}`), modeltest.Say("It is 200 now."))
	pays := modeltest.Turns(
		modeltest.Use("read_skill", `{"name": "refunds"}`).And("shop_cancel", `{}`).And("shop_get_order", `{}`).And("shop_refund", `{"amount": 300}`),
		modeltest.Use("shop_refund", `{"amount": 150, "order": "B-2"}`), modeltest.Say("Paid."))
	model := p.model(func(r modeltest.Request) modeltest.Reply {
		switch text := r.Text(); {
		case strings.Contains(r.System, "Write its description"):
			return summarises
		case r.Offers("draft_edit") && strings.Contains(text, "Pay at most 200."):
			return refines(r)
		case r.Offers("draft_edit"):
			return generates(r)
		case r.Offers("shop_refund"):
			return pays(r)
		}
		return modeltest.Say("It came damaged.")
	})
	last := func() modeltest.Request { return model.Requests()[len(model.Requests())-1] }

	p.pawl("skill", "add", git.URL, "--path", "skills/refunds", "--secret", "git").exits(0)
	design := p.pawl("design", "Handle refunds for our shop.", "--skill", "refunds", "--json").design(0)
	equal(t, "the design", []string{design.ID, design.Status, design.Description, design.Turns[0].Message}, []string{"refunds", "draft", "Refunds damaged orders.", "Handle refunds for our shop."})
	holds(t, "what the agent saw", model.Requests()[3].Text(), "never more than 500", "Be brief and kind.", "shop.refund(amount?: number, order?: string), writes",
		`there is no tool named "shop_refund"`, "error in work/look", "check reports nothing.")
	source := p.pawl("pull", "refunds").exits(0).stdout.String()
	holds(t, "the draft", source, "skill: refunds", "prompt: Refund only what was damaged.")
	p.pawl("check", p.write("refunds.yaml", source), "--json").exits(0).says(`"diagnostics":[]`)

	p.pawl("design", "--in", "refunds", "Pay at most 200.").exits(0).says("at_most: 500", "at_most: 200", "It is 200 now.")
	holds(t, "the chat", last().Text(), "Handle refunds for our shop.", "It looks the order up, then refunds.")
	p.pawl("run", "refunds", "--set", "order_id=A-1").exits(1).says("not published")
	p.pawl("publish", "refunds").exits(0)

	run := p.run(3, "run", "refunds", "--set", "order_id=A-1")
	approval := request(t, run, journal.Approval)
	holds(t, "what the paying task saw", last().Text(), "Refund only what was damaged.", "It came damaged.", "never more than 500",
		`no tool named "shop_cancel"`, `no tool named "shop_get_order"`, "amount is outside its limit")
	equal(t, "the calls so far", len(shop.Calls("refund"))+len(shop.Calls("cancel"))+len(shop.Calls("get_order")), 0)
	p.run(0, "approve", approval.ID)
	equal(t, "the refunds", len(shop.Calls("refund")), 1)
	equal(t, "the refund", shop.Calls("refund")[0].Arguments, map[string]any{"amount": 150, "order": "A-1"})
}

func TestADesignOutlivesItsProcess(t *testing.T) {
	t.Parallel()
	p, thinking := newProject(t), newGate(t)
	shopOf(p)
	model := p.model(func(r modeltest.Request) modeltest.Reply {
		switch {
		case !r.Offers("draft_edit"):
			return summarises
		case r.Turn() == 0:
			return modeltest.Use("draft_set_action", `{"id": "pay", "title": "Pay", "tool": "shop.refund"}`)
		case r.Turn() == 1:
			thinking.pass()
			return modeltest.Use("draft_bind_tool", `{"step": "pay", "tool": "shop.refund", "approval": false, "reason": "You asked."}`)
		}
		return modeltest.Say("Please decide.")
	})
	p.start("design", "Pay unasked", "--name", "pay").until(thinking.reached).signal(os.Kill).wait()
	p.pawl("workflows").exits(0).says("generating")
	thinking.open()

	server := p.host().signIn()
	desk := server.desk(server.token("colleague", "developer"))
	desk.pawl("design", "--in", "pay").exits(0).says("Pay unasked", "+    action: shop.refund", "Proposal 1-1 (open)", "You asked.", "--accept 1-1")
	equal(t, "the model calls, of which one was cut off", len(model.Requests()), 5)
	desk.pawl("design", "--in", "pay", "--accept", "1-1").exits(0).says("Proposal 1-1 is decided", "To publish it")
	desk.pawl("pull", "pay").exits(0).says("approval: false")
	desk.pawl("design", "--in", "pay", "--undo", "1").exits(1).says("steps.pay has been changed since")
	server.signal(os.Interrupt).exits(0)
}

func TestADesignEditLandsOnceAcrossACrash(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	adds := modeltest.Turns(modeltest.Use("draft_edit", `{"op": "add", "path": ["steps", "a", "tools", "-"], "value": "http.get"}`), modeltest.Say("Added."))
	p.model(func(r modeltest.Request) modeltest.Reply {
		if r.Offers("draft_edit") {
			return adds(r)
		}
		return summarises
	})
	p.pawl("push", p.write("w.yaml", "steps: {a: {agent: Fetch.}}")).exits(0)
	p.crashAfter(`SELECT 1 FROM design_turns WHERE revision > 0`, "design", "--in", "w", "Let it fetch.")
	p.pawl("design", "--in", "w").exits(0).says("Added.")
	equal(t, "how often the tool is bound", strings.Count(p.pawl("pull", "w").stdout.String(), "http.get"), 1)
}
