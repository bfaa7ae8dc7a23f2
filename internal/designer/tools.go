package designer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/service"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// Parts of the tools' schemas. They are flat, and each edit makes or changes, because that is what
// small models get right.
const (
	text    = `{"type":"string"}`
	names   = `{"type":"array","items":{"type":"string"}}`
	titled  = `"id":{"type":"string","description":"A short name, such as triage"},"title":{"type":"string","maxLength":40,"description":"Two to four words"}`
	placed  = `"after":{"type":"string","description":"To put a new step between others: the step before it, or trigger"}`
	onwards = `"next":{"type":"string","description":"The step that follows, or end. Empty for none"}`
	briefed = `"instruction":` + text + `,"input":{"type":"array","items":{"type":"string"},"description":"The fields that it reads"},` +
		`"output":{"type":"array","items":{"type":"string"},"description":"The fields that it fills"},` +
		`"tools":{"type":"array","items":{"type":"string"},"description":"All the tools that it may call, each as service.name"},"knowledge":` + names
)

func schema(properties string, required ...string) string {
	return `{"type":"object","properties":{` + properties + `},"required":` + string(value.Encode(append([]string{}, required...))) + `,"additionalProperties":false}`
}

func (d *Designer) operations() []service.Operation {
	reads := func(name, description, schema string, run work) service.Operation {
		return service.Operation{Name: name, Description: description, Schema: schema, ReadOnly: true, Run: run.outcome}
	}
	edits := func(name, description, schema string, plan planner) service.Operation {
		return service.Operation{Name: name, Description: description, Schema: schema, Idempotent: true, Run: d.editing(plan.edit, editReport).outcome}
	}
	return []service.Operation{
		reads("list_tools", "List a service's tools. Given one tool's name, show its whole schema.", schema(`"service":`+text, "service"), d.listTools),
		reads("read", "Show the draft as it is now, and what check reports.", schema(""), d.read),
		{Name: "build", Description: guideOn("build"), Schema: buildSchema(anyTool), Idempotent: true, Run: d.editing((*revision).build, buildReport).outcome},
		edits("set_trigger", "Say what starts the workflow.", schema(`"type":{"type":"string","enum":["manual","form","email","webhook","schedule"]},`+
			`"form":{"type":"array","items":{"type":"string"},"description":"The fields that are given at the start"},`+
			`"responsibility":{"type":"string","description":"Only to sort out mail or events: which belong here"},`+
			`"cron":{"type":"string","description":"Only for a schedule"},"timezone":{"type":"string","description":"Only for a schedule"}`, "type"), (*plan).setTrigger),
		edits("set_field", guideOn("set_field"), schema(`"name":`+text+`,"type":{"type":"string","enum":["text","number","boolean","choice","date","json","file"]},`+
			`"description":`+text+`,"options":{"type":"array","items":{"type":"string"},"description":"Only for a choice"},`+
			`"optional":{"type":"boolean","description":"It may be read while it is empty"},"collect":{"type":"boolean","description":"It is a list that grows"}`, "name", "type"), (*plan).setField),
		edits("set_agent", guideOn("set_agent"), schema(titled+","+briefed+","+onwards+","+placed, "id"), (*plan).setAgent),
		edits("set_action", guideOn("set_action"), schema(titled+`,"tool":{"type":"string","description":"As service.name"},`+
			`"with":{"type":"object","description":"The arguments, such as {\"id\": \"{{ order_id }}\"}"},`+
			`"result":{"type":"object","description":"The fields to fill, such as {\"order\": \"{{ result }}\"}"},`+onwards+","+placed, "id"), (*plan).setAction),
		edits("set_condition", guideOn("set_condition"), schema(titled+`,"field":`+text+
			`,"rules":{"type":"array","items":`+schema(`"test":{"type":"string","enum":["is","is_not","is_empty","below","at_most","above","at_least","before","after","contains"]},`+
			`"value":{"type":["string","number","boolean"]},"next":`+text, "test", "next")+`},"otherwise":{"type":"string","description":"The step for all else, or end"},`+placed, "id"), (*plan).setCondition),
		edits("set_task", guideOn("set_task"), schema(`"step":{"type":"string","description":"The step that holds the tasks. It is made if need be"},`+
			titled+","+briefed+`,"deps":{"type":"array","items":{"type":"string"},"description":"The tasks that must be done first"}`, "step", "id"), (*plan).setTask),
		edits("bind_tool", guideOn("bind_tool"), schema(`"step":`+text+`,"tool":{"type":"string","description":"As service.name"},`+
			`"fixed":{"type":"object","description":"Arguments that the agent cannot change, such as {\"to\": \"{{ from }}\"}"},`+
			`"limits":{"type":"object","description":"Such as {\"amount\": {\"above\": 0, \"at_most\": 500}}"},`+
			`"approval":{"type":"boolean","description":"Leave it out for the default. true: a person approves each call. false: propose that nobody does"},`+
			`"approvers":{"type":"array","items":{"type":"string"},"description":"Only if they were named: the groups or users who approve"},`+
			`"reason":{"type":"string","description":"Only for a proposal: why"}`, "step", "tool"), (*plan).bindTool),
		edits("remove", "Remove a step or task, one tool of a step, or a field.", schema(`"step":`+text+`,"tool":`+text+`,"field":`+text), (*plan).remove),
		edits("edit", guideOn("edit"), schema(`"op":{"type":"string","enum":["add","set","unset","rename","connect","disconnect"]},"path":`+names+
			`,"value":{"description":"For add and set"},"to":{"type":"string","description":"For rename, connect and disconnect"},`+
			`"on":{"type":"array","items":{"type":"string"},"description":"For a new step: the path that is to lead to it"},"reason":{"type":"string","description":"Only for a proposal: why"}`, "op", "path"), (*plan).edit),

		// The run's own actions, which its model does not get.
		reads("review", "Say how the draft stands.", schema(""), d.review),
		{Name: "describe", Description: "Write the workflow's description, prompt and skill.", Schema: schema(`"description":` + text + `,"prompt":` + text + `,"basis":` + text), Idempotent: true, Run: work(d.describe).outcome},
		{Name: "close", Description: "End the turn.", Schema: schema(""), Idempotent: true, Run: work(d.close).outcome},
	}
}

// A work is what a tool does.
type work func(context.Context, tool.Call) (any, error)

func (w work) outcome(ctx context.Context, call tool.Call) tool.Outcome {
	result, err := w(ctx, call)
	switch {
	case err == nil:
		return service.Done(result)
	case fault.CodeOf(err) == fault.Internal: // another try is safe, since a call's key is saved with its edit
		return service.Fail(tool.Unsent, "%v", err)
	}
	return service.Fail(tool.Rejected, "%v", err)
}

// turnOf returns the turn whose run makes a call. A model has no say in which draft it edits.
func (d *Designer) turnOf(ctx context.Context, call tool.Call) (*turn, error) {
	run, _ := journal.SplitID(call.Key)
	t, err := decoded(d.Store.Designs.TurnOf(ctx, run))
	if err == nil && t.UndoneBy != "" {
		return nil, fault.New(fault.Conflict, "%s has undone this turn", t.UndoneBy)
	}
	return t, err
}

func (d *Designer) inspectTurn(ctx context.Context, call tool.Call) (*turn, Inspected, error) {
	t, err := d.turnOf(ctx, call)
	if err != nil {
		return nil, Inspected{}, err
	}
	draft, err := d.Store.Workflows.Draft(ctx, t.Workflow)
	if err != nil {
		return nil, Inspected{}, err
	}
	return t, d.Host.Inspect(ctx, t.Workflow, draft.Source), nil
}

func (d *Designer) read(ctx context.Context, call tool.Call) (any, error) {
	_, now, err := d.inspectTurn(ctx, call)
	if err != nil {
		return nil, err
	}
	return shown(now), nil
}

func shown(now Inspected) string {
	source, _ := value.DecodeText(now.Source) // check says if it is no text
	if now.Workflow != nil && now.empty() {   // a small model would copy the example in check's advice
		return strings.TrimSpace(string(source)) + "\n\nIt has no steps yet."
	}
	return strings.TrimSpace(string(source)) + "\n\n" + problems(now)
}

func problems(now Inspected) string {
	const most = 20
	var lines []string
	for _, p := range now.Problems {
		if p.Code != "no-description" { // that is written last
			lines = append(lines, fmt.Sprintf("- %s%s: %s", p.Severity, strings.TrimSuffix(" in "+p.Step, " in "), p.Message))
		}
	}
	if len(lines) == 0 {
		return "check reports nothing."
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(a[2], b[2]) }) // errors first
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("- and %d more", len(lines)-most))
	}
	return "check reports:\n" + strings.Join(lines, "\n")
}

func (now Inspected) empty() bool { return now.Workflow == nil || len(now.Workflow.Steps) == 0 }

func (now Inspected) faulty() bool {
	return slices.ContainsFunc(now.Problems, func(p workflow.Diagnostic) bool { return p.Severity == workflow.Error })
}

func (d *Designer) review(ctx context.Context, call tool.Call) (any, error) {
	t, now, err := d.inspectTurn(ctx, call)
	if err != nil {
		return nil, err
	}
	b, state := basis{outline: "It has no steps."}, "unchanged"
	if !now.empty() {
		if b, err = d.basisOf(ctx, t, now.Workflow); err != nil {
			return nil, err
		}
	}
	switch w, edited := now.Workflow, len(t.Stretches) > 0; {
	case now.empty() && t.SumsUp:
	case now.empty():
		state = "empty"
	case edited && now.faulty():
		state = "faulty"
	case edited, b.due, w.Description == "", t.Skill != "" && t.Skill != w.Skill:
		state = "changed"
	}
	result := b.result(state)
	result["draft"] = shown(now)
	return result, nil
}

func (d *Designer) close(ctx context.Context, call tool.Call) (any, error) {
	_, err := d.revise(ctx, func() (*turn, error) { return d.turnOf(ctx, call) }, store.AuditEntry{Action: "design.close"}, func(r *revision) (err error) {
		if r.inspect(r.source).empty() {
			return fault.New(fault.Conflict, "the agent built no step; say more in the design chat")
		}
		r.Closed, r.closes, r.Done = true, true, nil
		r.Reply, err = d.reply(ctx, r.Run)
		return err
	})
	return "Closed.", err
}

func (d *Designer) listTools(ctx context.Context, call tool.Call) (any, error) {
	wanted := strings.TrimSpace(call.Arguments["service"].(string))
	name, _ := tool.Split(wanted)
	if services := d.Host.Services(); !slices.Contains(services, name) {
		return nil, fault.New(fault.NotFound, "there is no service %s; there are: %s", value.Brief(name), strings.Join(services, ", "))
	}
	specs, err := d.Host.Tools(ctx, name)
	if err != nil {
		return nil, fault.New(fault.Conflict, "the tools of %s cannot be listed: %v", name, err)
	}
	var lines []string
	for _, spec := range specs {
		if spec.Name == wanted {
			return fmt.Sprintf("%s: %s\n%s", signature(spec), spec.Description, spec.Schema), nil
		}
		about := strings.Join(strings.Fields(spec.Description), " ")
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %.200s", signature(spec), about), ": "))
	}
	if host, ok := d.Host.(check.TriggerCatalog); ok {
		for _, t := range host.Triggers(name) {
			lines = append(lines, fmt.Sprintf("%s: %.200s", strings.TrimSuffix(signature(t.Parameters()), "reads")+"is a trigger of type app", t.Description))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "It has no tools."), nil
}

// signature returns a tool as shop.refund(amount: number, note?: string), writes.
func signature(spec *tool.Spec) string {
	var s struct {
		Properties map[string]struct{ Type any }
		Required   []string
	}
	_ = value.Unmarshal(spec.Schema, &s) // what does not fit this is in the whole schema
	var parameters []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		kind, _ := s.Properties[name].Type.(string)
		if !slices.Contains(s.Required, name) {
			name += "?"
		}
		parameters = append(parameters, strings.TrimSuffix(name+": "+kind, ": "))
	}
	effect := "reads"
	if spec.Nested {
		effect = "runs steps"
	} else if spec.Writes() {
		effect = "writes"
	}
	return fmt.Sprintf("%s(%s), %s", spec.Name, strings.Join(parameters, ", "), effect)
}
