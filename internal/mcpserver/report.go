package mcpserver

import (
	"encoding/json"
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

const (
	adviceToWait   = "The run goes on in the background. To get its summary, call workflow_status with wait."
	adviceToResume = "If the plan does not move, the process that ran it has gone: call workflow_resume."
	adviceOnWrites = "These writes stay made. To go on without repeating them, call workflow_resume: a new start would write again."
	adviceToAsk    = "The run waits for a person, and no tool can decide for them. Ask the user to run `pawl inbox`."
)

// A report tells a model how a run stands.
type report map[string]any

func reportOf(run *machine.Run, results bool) report {
	var answer string
	if run.Answer != nil {
		answer = *run.Answer
	}
	r := report(machine.Report(run.ID, run.Status, tasksOf(run), answer, results))
	if run.Version != nil { // a published workflow
		r["answer"], r["fields"] = answer, run.Fields
	}
	if len(run.Demo) > 0 {
		r["demo"] = "This run uses " + tool.DescribeDemos(run.Demo...) + "."
	}
	if run.Error != nil {
		r["error"] = run.Error.Message
	}
	if run.Writes != nil {
		r["writes"], r["advice"] = run.Writes, adviceOnWrites
	}
	if run.FailedItems > 0 {
		r["failed_items"] = run.FailedItems
	}
	if run.Reason != nil {
		r["reason"] = *run.Reason
	}
	var requests []any
	for _, open := range run.Requests {
		request := map[string]any{"id": open.ID, "kind": string(open.Kind), "task": taskName(open.Step)}
		if open.Tool != "" {
			request["tool"] = open.Tool
		}
		if open.Tool != "" && !open.Withheld {
			request["arguments"] = open.Arguments
		}
		requests = append(requests, request)
	}
	if requests != nil {
		r["requests"], r["advice"] = requests, adviceToAsk
	}
	return r
}

// advise says what to do next about a run that has not ended.
func (r report) advise(advice string) report {
	if status, _ := r["status"].(string); !journal.Status(status).Ended() {
		earlier, _ := r["advice"].(string)
		r["advice"] = strings.TrimSpace(earlier + " " + advice)
	}
	return r
}

func (r report) json() json.RawMessage { return value.Encode(map[string]any(r)) }

func taskName(step string) string { return strings.TrimPrefix(step, workflow.PlanStep+"/") }

// tasksOf returns the latest pass of each of a plan's tasks, or of each step of any other run.
func tasksOf(run *machine.Run) []machine.Step {
	var tasks []machine.Step
	for _, step := range run.Steps {
		if step.ID == workflow.PlanStep {
			continue
		}
		step.ID = taskName(step.ID)
		if at := slices.IndexFunc(tasks, func(task machine.Step) bool { return task.ID == step.ID }); at >= 0 {
			tasks[at] = step
		} else if !strings.Contains(step.ID, "/") {
			tasks = append(tasks, step)
		}
	}
	return tasks
}
