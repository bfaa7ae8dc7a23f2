package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

const planService = "plan"

// PlanTools describes the four tools by which a model runs plans.
func PlanTools() []*tool.Spec {
	byID := json.RawMessage(`{"type":"object","properties":{"id":{"type":"string","description":"The plan's id"}},"required":["id"],"additionalProperties":false}`)
	return []*tool.Spec{
		{Name: "plan.resume", Nested: true, Schema: byID, Description: "Redo a failed or stopped plan's unfinished tasks. Finished tasks keep their results."},
		{Name: "plan.start", Nested: true, Schema: json.RawMessage(planSchema), Description: "Run tasks as a dependency graph. " +
			"Each task is a fresh agent that sees only its own text and a short handover from each direct dependency. " +
			"Tasks that do not depend on each other run at once. Give nodes, or a file."},
		{Name: "plan.status", Nested: true, Schema: byID, Description: "Show a plan's progress and its failed tasks, and its summary once it has ended."},
		{Name: "plan.stop", Nested: true, Schema: byID, Description: "Stop a plan. Finished tasks keep their results."},
	}
}

const planSchema = `{"type":"object","properties":{
"nodes":{"type":"array","description":"At most 128 tasks","items":{"type":"object","properties":{
"id":{"type":"string","description":"A short, unique name"},
"task":{"type":"string","description":"The whole task, with all the context that it needs and the result that you want"},
"deps":{"type":"array","items":{"type":"string"},"description":"The ids of the tasks whose handovers it needs"},
"tools":{"type":"array","items":{"type":"string"},"description":"The names of the tools that it may call. It has none unless you list them"},
"model":{"type":"string","description":"Leave this out, unless you were told of other models"}},"required":["id","task"]}},
"file":{"type":"string","description":"A plan file inside the project folder"},
"background":{"type":"boolean","description":"true, the default: get the id now, and one summary when the plan ends. false: wait, and get every task's result"}},
"additionalProperties":false}`

// A Plan is a task graph that a model wrote or named.
type Plan struct {
	Nodes any    `json:"nodes,omitempty"`
	File  string `json:"file,omitempty"` // inside the project folder
}

// PlanInput starts a plan as a run of its own.
type PlanInput struct {
	Plan
	Wait
	Key string `json:"-" header:"Idempotency-Key"`
}

// StartPlan runs a plan for an outside model. Its tasks may name the tools under mcp.tools in
// pawl.yaml, and get them on the terms that stand there.
func (a *App) StartPlan(ctx context.Context, in PlanInput) (*machine.Run, error) {
	return once(ctx, a, "/plans\n", in.Key, in, a.startPlan, a.sameRun(ctx, in.Wait))
}

func (a *App) startPlan(ctx context.Context, in PlanInput) (*machine.Run, error) {
	caller, err := auth.Require(ctx, auth.Developer)
	if err != nil {
		return nil, err
	}
	offered, specs, err := a.outsideGrant(ctx)
	if err != nil {
		return nil, err
	}
	w, err := a.readPlan(ctx, in.Plan, offered)
	if err != nil {
		return nil, err
	}
	program := &machine.Program{Workflow: w, Tools: map[string]*tool.Spec{}}
	for _, task := range w.Steps[0].Tasks.Tasks {
		for _, binding := range task.Agent.Tools {
			program.Tools[binding.Tool] = specs[binding.Tool]
		}
	}
	return a.launch(ctx, program, journal.RunStarted{Starter: caller.Name}, in.Wait)
}

// PlanToolNames lists the tools that the tasks of an outside model's plan may name.
func (a *App) PlanToolNames(ctx context.Context, _ None) ([]string, error) {
	if _, err := auth.Require(ctx, auth.Developer); err != nil {
		return nil, err
	}
	_, specs, err := a.outsideGrant(ctx)
	return append([]string{}, slices.Sorted(maps.Keys(specs))...), err
}

func (a *App) outsideGrant(ctx context.Context) (map[string]workflow.Binding, map[string]*tool.Spec, error) {
	type object = map[string]any
	step := object{"agent": "Stands for every task.", "tools": append([]any{}, a.config.MCP.Tools...)}
	program, err := a.compile(ctx, workflow.Parse("mcp", value.Encode(object{"steps": object{"tools": step}})), Trial{})
	if err != nil {
		return nil, nil, invalid("mend mcp.tools in pawl.yaml: %v", err)
	}
	w, offered := program.Workflow, map[string]workflow.Binding{}
	for _, binding := range w.Expand(w.Steps[0].Agent.Tools, slices.Sorted(maps.Keys(program.Tools))) {
		offered[binding.Tool] = binding
	}
	return offered, program.Tools, nil
}

// agentPlan reads the plan of an agent's plan.start. The machine gives each task the agent's own bindings.
func (a *App) agentPlan(ctx context.Context, c machine.ReadPlan) (*workflow.Workflow, error) {
	offered := map[string]workflow.Binding{}
	for name, spec := range c.Tools {
		offered[name] = workflow.Binding{Tool: spec.Name}
	}
	file, _ := c.Arguments["file"].(string)
	return a.readPlan(ctx, Plan{Nodes: c.Arguments["nodes"], File: file}, offered)
}

// readPlan parses and checks a plan, and puts the offered binding in the place of each tool's name.
func (a *App) readPlan(ctx context.Context, plan Plan, offered map[string]workflow.Binding) (_ *workflow.Workflow, err error) {
	if (plan.Nodes == nil) == (plan.File == "") {
		return nil, invalid("give either nodes or a file")
	}
	if plan.File != "" {
		if plan.Nodes, err = a.planFile(plan.File); err != nil {
			return nil, err
		}
	}
	doc := workflow.ParsePlan(workflow.PlanStep, plan.Nodes)
	named := map[*workflow.Step][]workflow.Binding{}
	var tasks []*workflow.Step
	if w := doc.Workflow; w != nil && len(w.Steps) > 0 && w.Steps[0].Tasks != nil {
		tasks = slices.DeleteFunc(slices.Clone(w.Steps[0].Tasks.Tasks), func(task *workflow.Step) bool { return task.Agent == nil })
	}
	for _, task := range tasks {
		named[task], task.Agent.Tools = task.Agent.Tools, nil // they are checked against the offer, not the catalog
	}
	_, err = a.compile(ctx, doc, Trial{})
	problems := []error{err}
	for _, task := range tasks {
		task.Agent.Tools, err = pick(task.ID, named[task], offered)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return doc.Workflow, nil
}

func pick(task string, named []workflow.Binding, offered map[string]workflow.Binding) ([]workflow.Binding, error) {
	names := slices.Sorted(maps.Keys(offered))
	var picked []workflow.Binding
	for _, wanted := range named {
		at := slices.IndexFunc(names, func(name string) bool { return name == wanted.Tool || offered[name].Tool == wanted.Tool })
		if at < 0 {
			return nil, fault.New(fault.Forbidden, "task %s may not use the tool %q; the tools on offer are: %s", task, wanted.Tool, cmp.Or(strings.Join(names, ", "), "none"))
		}
		if binding := offered[names[at]]; !slices.ContainsFunc(picked, func(b workflow.Binding) bool { return b.Tool == binding.Tool }) {
			picked = append(picked, binding)
		}
	}
	return picked, nil
}

// GoalInput asks an agent to split a goal into a plan.
type GoalInput struct {
	Goal  string   `json:"goal"`
	Tools []string `json:"tools,omitempty"` // what the agent and its tasks may call
	Wait
	Key string `json:"-" header:"Idempotency-Key"`
}

const planner = `Reach the goal by a plan. Split it into a few tasks that each have one clear result, let those that do not need each other run at once, ` +
	`and end with one task that depends on the others and writes the final result. A task sees nothing but its own text and the handovers ` +
	`of its direct dependencies, so put all that it needs into its text. Call plan_start with background false. If a task fails, ` +
	`try plan_resume once. Then reply with the final result, or say what is missing.`

// StartGoal starts a run in which an agent splits a goal into tasks and runs them.
func (a *App) StartGoal(ctx context.Context, in GoalInput) (*machine.Run, error) {
	return once(ctx, a, "/goals\n", in.Key, in, a.startGoal, a.sameRun(ctx, in.Wait))
}

func (a *App) startGoal(ctx context.Context, in GoalInput) (*machine.Run, error) {
	if _, err := auth.Require(ctx, auth.Developer); err != nil {
		return nil, err
	}
	if strings.TrimSpace(in.Goal) == "" {
		return nil, invalid("the goal is empty")
	}
	type object = map[string]any
	source := value.Encode(object{
		"name": "goal", "description": "An agent splits a goal into tasks and runs them.",
		"fields": object{"goal": "text"}, "trigger": object{"form": []any{"goal"}},
		"steps": object{"planner": object{"agent": planner, "input": []any{"goal"}, "tools": append([]string{"plan.*"}, in.Tools...)}},
	})
	return a.startText(ctx, StartInput{Source: Source{File: "goal", Source: string(source)}, Values: Values{Input: object{"goal": in.Goal}}, Wait: in.Wait})
}
