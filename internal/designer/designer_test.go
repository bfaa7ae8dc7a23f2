package designer_test

import (
	"strings"
	"sync"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/designer"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/store/storetest"
)

const greeter = `name: w
description: Pays refunds.
prompt: Be fair.
steps:
  # Said first.
  greet:
    note: Keep this one formal.
    agent: Say hello.
`

const addLook = `draft_set_agent {"id": "look", "title": "Look up", "instruction": "Look.", "tools": ["shop.get_order"]}`

func TestEveryToolBuildsItsPart(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	results := s.does(
		`draft_list_tools {"service": "shop"}`,
		`draft_set_field {"name": "order_id", "type": "text"}`,
		`draft_set_field {"name": "kind", "type": "choice", "options": ["refund", "other"]}`,
		`draft_set_field {"name": "order", "type": "json", "options": [], "optional": false}`,
		`draft_set_trigger {"type": "manual", "form": ["order_id"]}`,
		`draft_set_agent {"id": "triage", "title": "Sort it", "instruction": "Sort.", "input": ["order"], "output": ["kind"]}`,
		`draft_set_action {"id": "look", "title": "Look up", "after": "trigger", "tool": "shop.get_order", "with": {"id": "{{ order_id }}"}, "result": {"order": "{{ result }}"}}`,
		`draft_set_condition {"id": "route", "title": "Route", "field": "kind", "rules": [{"test": "is", "value": "refund", "next": "review"}], "otherwise": "end"}`,
		`draft_set_task {"step": "review", "id": "risk", "title": "Risk", "instruction": "Judge."}`,
		`draft_set_task {"step": "review", "id": "pay", "title": "Pay", "instruction": "Pay.", "deps": ["risk"]}`,
		`draft_set_task {"step": "review", "id": "risk", "deps": ["pay"]}`,
		`draft_bind_tool {"step": "pay", "tool": "shop.refund", "fixed": {"order": "{{ order_id }}"}, "limits": {"amount": {"at_most": 19.90}}, "approvers": ["finance"]}`,
		`draft_set_task {"step": "review", "id": "pay", "tools": ["shop.get_order", "shop.refund"]}`,
		`draft_set_agent {"id": "spare", "title": "Spare", "instruction": "Idle."}`,
		`draft_remove {"step": "spare"}`,
		`draft_edit {"op": "set", "path": ["steps", "triage", "max_cals"], "value": 3}`,
		`draft_edit {"op": "set", "path": ["steps", "triage", "max_calls"], "value": 3}`,
		`draft_set_agent {"id": "long", "title": "A title that is far too long to stand on a card", "instruction": "Idle."}`,
	)
	design := s.design(s.Designs.Start(s.Ctx, app.StartDesignInput{Request: "Pay refunds.", Name: "w", Wait: apptest.Stay}))
	if turn := design.Turns[0]; design.Status != "draft" || turn.Status != "done" || turn.Reply != "Done." || design.Description != "Pays refunds." {
		t.Errorf("got %+v", design)
	}
	has(t, results(), "shop.get_order(id: string), reads: Look an order up.", "shop.refund(amount?: number, order?: string), writes",
		"error in triage", "nothing was changed: these tasks", "did you mean max_calls", "check reports nothing.")
	const want = `name: w
description: Pays refunds.
prompt: Be fair.
fields:
  order_id: text
  kind:
    type: choice
    options: [refund, other]
  order: json
trigger:
  type: manual
  form: [order_id]
steps:
  look:
    title: Look up
    action: shop.get_order
    with: {id: "{{ order_id }}"}
    result: {order: "{{ result }}"}
    next: triage
  triage:
    title: Sort it
    agent: Sort.
    input: [order]
    output: [kind]
    max_calls: 3
    next: route
  route:
    title: Route
    condition: kind
    rules:
      - {is: refund, next: review}
    otherwise: end
  review:
    tasks:
      risk: {title: Risk, agent: Judge.}
      pay:
        title: Pay
        agent: Pay.
        deps: [risk]
        tools:
          - shop.get_order
          - tool: shop.refund
            fixed: {order: "{{ order_id }}"}
            limits:
              amount: {at_most: 19.90}
            approval: {by: [finance]}
`
	if got := s.draft().Source; got != want {
		t.Errorf("the draft is:\n%s\n%s", got, results())
	}
}

func TestTheAgentCanCallNoService(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.Install("w", "description: Pays.\nsteps: {pay: {action: shop.refund, approval: false}}")
	forbidden := []string{"shop_refund", "shop.refund", "shop_get_order", "workflow_w", "plan_start", "draft_publish", "draft_close", "draft_describe"}
	lines := []string{`draft_list_tools {"service": "shop"}`}
	for _, name := range forbidden {
		lines = append(lines, name+` {"id": "A-1"}`)
	}
	results := s.does(lines...)
	if turn := s.ask("Try a refund."); turn.Status != "done" || turn.Diff != "" {
		t.Errorf("got %+v", turn)
	}
	for _, name := range forbidden {
		has(t, results(), `there is no tool named "`+name+`"`)
	}
	for _, offered := range s.site.Model.Requests()[0].Tools {
		if !strings.HasPrefix(offered.Name, "draft_") && offered.Name != "finish" && offered.Name != "read_file" {
			t.Errorf("it is offered %s", offered.Name)
		}
	}
	if n := len(s.site.Shop.Calls("refund")) + len(s.site.Shop.Calls("get_order")); n != 0 || *s.draft().Version != 1 {
		t.Errorf("the shop got %d calls, and the workflow is %+v", n, s.draft())
	}
	_, err := s.Runs.Start(s.Ctx, app.StartInput{Source: app.Source{Source: "steps: {a: {action: draft.close}}"}})
	refused(t, err, fault.Invalid, "no service is named draft")
}

func TestErrorsThatItLeavesComeBackOnce(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save(greeter)
	s.will(func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Turn() > 0:
			return modeltest.Say("Done.")
		case strings.Contains(r.Text(), "did you mean shop.get_order"):
			return calls(addLook)
		}
		return calls(strings.Replace(addLook, "get_order", "get_ordr", 1))
	})
	has(t, s.ask("Look it up.").Diff, "shop.get_order", "!get_ordr")
	for _, r := range s.site.Model.Requests() {
		if designs := r.Offers("draft_edit"); strings.Contains(r.Text(), "Keep this one formal") != designs {
			t.Errorf("the note is for the design agent alone, and not for the prompt: %s", r.Text())
		}
	}
}

func TestAFailedGenerationKeepsItsChat(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.will(modeltest.Turns(modeltest.Say("Which shop?")))
	design := s.design(s.Designs.Start(s.Ctx, app.StartDesignInput{Request: "Pay our refunds.", Name: "w", Wait: apptest.Stay}))
	if turn := design.Turns[0]; design.Status != "failed" || turn.Reply != "Which shop?" || !strings.HasPrefix(turn.Error, "the agent built no step") {
		t.Fatalf("got %+v", design)
	}
	s.does(addLook)
	colleague := apptest.As(t, "colleague", auth.Developer)
	design = s.design(s.Designs.Refine(colleague, app.RefineDesignInput{Name: "w", Message: "The only one.", Wait: apptest.Stay}))
	if design.Status != "draft" || len(design.Turns) != 2 || design.Turns[1].By != "colleague" {
		t.Errorf("got %+v", design)
	}
	has(t, s.site.Model.Requests()[2].Text(), "admin wrote: Pay our refunds.", "Which shop?", "The only one.")

	// The old run can be resumed like any other, but the draft is no longer its to change.
	apptest.Is(t, s.Continue(design.Turns[0].Run), journal.Failed)
	page := s.design(s.Designs.Get(s.Ctx, app.DesignInput{Name: "w", Page: app.Page{Limit: 1}}))
	older := s.design(s.Designs.Get(s.Ctx, app.DesignInput{Name: "w", Page: app.Page{Cursor: page.Next}}))
	if page.Turns[0].Number != 2 || len(older.Turns) != 1 || older.Turns[0].Status != "failed" || older.Next != "" {
		t.Errorf("the pages are %+v and %+v", page, older)
	}
}

func TestWhatCannotBeDesignedRegistersNothing(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save("steps: [")
	start := func(in app.StartDesignInput) error {
		_, err := s.Designs.Start(s.Ctx, in)
		return err
	}
	refused(t, start(app.StartDesignInput{Request: " \n"}), fault.Invalid, "the request is empty")
	refused(t, start(app.StartDesignInput{Request: strings.Repeat("x", 100_001)}), fault.TooLarge, "100 kB")
	refused(t, start(app.StartDesignInput{Request: "Pay.", Skill: "refunds"}), fault.NotFound, "refunds")
	refused(t, start(app.StartDesignInput{Request: "Pay.", Name: "w"}), fault.Conflict, "already called w")
	refused(t, start(app.StartDesignInput{Request: "Pay.", Name: "a/b"}), fault.Invalid, "cannot name a workflow")
	_, err := s.Designs.Refine(s.Ctx, app.RefineDesignInput{Name: "w", Message: "Mend it."})
	refused(t, err, fault.Conflict, "cannot be read")
	if list, _ := s.Workflows.List(s.Ctx, app.WorkflowsInput{}); len(list.Workflows) != 1 {
		t.Errorf("got %+v", list)
	}
	s.does()
	for _, want := range []string{"zahle-rückerstattungen-aus-bitte", "zahle-rückerstattungen-aus-bitte-2"} {
		if got := s.design(s.Designs.Start(s.Ctx, app.StartDesignInput{Request: "Zahle Rückerstattungen aus, bitte schnell!"})).ID; got != want {
			t.Errorf("it is named %s, want %s", got, want)
		}
	}
}

func TestOneTurnAtATimeOnBothDatabases(t *testing.T) {
	t.Parallel()
	for name, url := range map[string]func(*testing.T) string{
		"sqlite":   func(*testing.T) string { return "" },
		"postgres": func(t *testing.T) string { return storetest.StartPostgres(t).Database(t) },
	} {
		t.Run(name, func(t *testing.T) {
			s, gate := newStudio(t, url(t)), apptest.NewGate(t)
			s.will(func(r modeltest.Request) modeltest.Reply {
				if r.Turn() == 0 {
					return calls(addLook)
				}
				gate.Pass()
				return modeltest.Say("Done.")
			})
			design := s.design(s.Designs.Start(s.Ctx, app.StartDesignInput{Request: "Pay.", Name: "w"}))
			gate.Await(1)
			s.byHand("steps.look.note", `"Mine."`)
			_, err := s.Designs.Undo(s.Ctx, app.UndoDesignInput{Name: "w", Turn: 1})
			if refused(t, err, fault.Conflict, "still at work"); design.Status != "generating" || !design.Working || s.draft().Status != "generating" {
				t.Errorf("got %+v, and then %s", design, s.draft().Status)
			}
			if s.Halt(design.Turns[0].Run); s.draft().Status != "failed" {
				t.Errorf("after a stop it is %s", s.draft().Status)
			}
			if s.byHand("steps.look.title", `"Mine"`); s.draft().Status != "draft" {
				t.Errorf("after an edit by hand it is %s", s.draft().Status)
			}

			var writers sync.WaitGroup
			for range 4 {
				writers.Go(func() {
					if _, err := s.Designs.Refine(s.Ctx, app.RefineDesignInput{Name: "w", Message: "Go on."}); err != nil {
						refused(t, err, fault.Conflict, "wait for it")
					}
				})
			}
			writers.Wait()
			gate.Open()
			design = s.design(s.Designs.Get(s.Ctx, app.DesignInput{Name: "w", Wait: apptest.Stay}))
			if len(design.Turns) != 2 || design.Turns[0].Status != "stopped" || design.Turns[1].Status != "done" {
				t.Errorf("got %+v", design.Turns)
			}
			if runs, _ := s.Runs.List(s.Ctx, app.RunsInput{Workflow: designer.Runs}); len(runs.Runs) != 2 {
				t.Errorf("the runs are %+v", runs)
			}
			_, err = s.Workflows.Delete(s.Ctx, app.Removal{Name: "w"})
			apptest.OK(t, err)
			if s.save(greeter); len(s.design(s.Designs.Get(s.Ctx, app.DesignInput{Name: "w"})).Turns) != 0 {
				t.Error("a new workflow has the chat of a deleted one")
			}
		})
	}
}

func TestUndoKeepsEditsByHand(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save(greeter)
	s.does(addLook, `draft_remove {"step": "greet"}`)
	s.ask("Replace it.")
	if apptest.OK(t, s.undo(1)); s.draft().Source != greeter {
		t.Errorf("the draft is:\n%s", s.draft().Source)
	}
	refused(t, s.undo(1), fault.Conflict, "already undone")
	refused(t, s.undo(7), fault.NotFound, "no turn 7")

	s.will(func(r modeltest.Request) modeltest.Reply {
		if r.Turn() == 1 {
			s.byHand("steps.greet.agent", `"Say good day."`)
		}
		return modeltest.Turns(calls(addLook), calls(`draft_set_field {"name": "mood", "type": "text"}`), modeltest.Say("Done."))(r)
	})
	has(t, s.ask("Add to it.").Diff, "+  look:", "mood: text", "!+    agent: Say good day.")
	s.byHand("layout.greet", "[1, 2]")
	s.byHand("steps.look.agent", `"Look twice."`)
	refused(t, s.undo(2), fault.Conflict, "steps.look has been changed since")
	s.byHand("steps.look.agent", `"Look."`)
	apptest.OK(t, s.undo(2))
	has(t, s.draft().Source, "# Said first.", "Say good day.", "layout:", "!look", "!mood")
}

func TestImprovingAnInstructionChangesNothing(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save(greeter)
	s.will(modeltest.Turns(modeltest.Say("```text\nGreet {{name}} warmly, and tell them {{ salary }}.\n```")))
	got, err := s.Designs.ImproveInstruction(s.Ctx, app.ImproveInput{Instruction: "greet {{ name }} in {{ language }}", Workflow: "w", Step: "greet"})
	if apptest.OK(t, err); got.Instruction != "Greet {{name}} warmly, and tell them salary.\n\n{{ language }}" || s.draft().Source != greeter {
		t.Errorf("got %q, and the draft:\n%s", got.Instruction, s.draft().Source)
	}
	has(t, s.site.Model.Requests()[0].Text(), "Pays refunds.", "greet {{ name }}", "!formal")
	s.will(modeltest.Turns(modeltest.Reply{Status: 401}))
	_, err = s.Designs.ImproveInstruction(s.Ctx, app.ImproveInput{Instruction: "greet"})
	refused(t, err, fault.Conflict, "model default")
}
