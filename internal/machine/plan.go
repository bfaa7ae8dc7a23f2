package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A plan is a task graph that an agent started. It is a branch of the agent's own run, so it shares
// that run's budget, stops with it, and can hold nothing but the agent's own bindings.
type plan struct {
	*chain
	starter  *agent
	mockedID string     // by which the mocked replies of its agent know it
	mark     value.Mark // of what the agent had read when it wrote the plan
	reported bool       // the agent has been told how it ended
}

func (p *plan) running() bool { return !p.ended() }

func (p *plan) name() string { return cmp.Or(p.mockedID, journal.RequestID(p.m.id, p.id)) }

func (a *agent) servePlan(c *call) {
	if c.name == "plan.start" {
		a.readPlan(c)
		return
	}
	p := a.findPlan(c.current()["id"])
	if p == nil {
		c.refuse(codeRefused, "you have started no plan with the id %s", value.Encode(c.current()["id"]))
		return
	}
	switch {
	case c.name == "plan.resume" && p.ended() && p.status != journal.Succeeded:
		if doubted(p.err) {
			c.fail(p.err)
			return
		}
		p.emit(&journal.PlanResumed{})
	case c.name == "plan.stop" && p.running():
		if p.unsettled() {
			c.refuse(codeRefused, "the plan cannot be stopped while one of its writes is under way or in doubt")
			return
		}
		p.finish(journal.Stopped, nil)
	}
	c.succeed(p.report(false))
}

func (a *agent) findPlan(id any) *plan {
	if at := slices.IndexFunc(a.plans, func(p *plan) bool { return p.name() == id }); at >= 0 {
		return a.plans[at]
	}
	return nil
}

func (a *agent) readPlan(c *call) {
	if c.tooDeep() {
		return
	}
	tools := map[string]*tool.Spec{}
	for name, real := range a.toolTable().real {
		tools[name] = a.chain.program.spec(real)
	}
	c.command(ReadPlan{ID: c.id, Arguments: c.current(), Tools: tools})
}

func (c *call) planRead(o Outcome) {
	if c.interrupted() {
		return
	}
	if o.Plan == nil {
		c.refuse(codeRefused, "%s", o.Tool.Error)
		return
	}
	a := c.pass.work.(*agent)
	o.Plan.Prompt = a.chain.program.Workflow.Prompt
	for _, task := range o.Plan.Steps[0].Tasks.Tasks {
		for _, binding := range task.Agent.Tools {
			if a.grant.Find(binding.Tool) == nil {
				c.refuse(codeRefused, "task %s may not use %s, which is not among your own tools", task.ID, binding.Tool)
				return
			}
		}
		if task.Agent.Model == "default" {
			task.Agent.Model = a.step.Agent.Model
		}
	}
	c.start(&journal.BranchStarted{Plan: o.Plan, Mark: a.seen | c.argumentsMark()})
}

func (a *agent) startPlan(c *call, e journal.Event, started *journal.BranchStarted) {
	p := &plan{starter: a, mark: started.Mark}
	if key, ids := forStep(a.m.runMock().Plans, a.path()); a.m.mocked["plan "+key] < len(ids) {
		p.mockedID = ids[a.m.countMock("plan "+key)-1]
	}
	p.chain = &chain{
		program: &Program{Workflow: started.Plan, outer: a.chain.program, plan: p},
		first:   started.Plan.Steps[0],
		prefix:  a.path() + "/",
		fields:  &fields{},
		met:     started.Mark,
		plan:    p,
	}
	a.m.attach(p.chain, c, e)
	c.branch, a.plans = p.chain, append(a.plans, p)
}

func (c *call) awaitPlan(p *plan) {
	switch {
	case c.current()["background"] != false:
		c.succeed(map[string]any{"id": p.name(), "status": string(journal.Running)}, 0)
	case p.running():
	case doubted(p.err):
		c.fail(p.err)
	default:
		c.succeed(p.report(true))
	}
}

// heard notes that a call's result told the agent how a plan ended, so no summary need follow.
func (a *agent) heard(c *call) {
	for _, p := range a.plans {
		own := c.branch == p.chain && c.current()["background"] == false
		if p.ended() && (own || c.name == "plan.stop" && c.current()["id"] == p.name()) {
			p.reported = true
		}
	}
}

// reportPlans gives the agent one summary of each plan that has ended, and reports whether there was any.
func (a *agent) reportPlans() (bool, *journal.Error) {
	news := false
	for _, p := range a.plans {
		if p.running() || p.reported {
			continue
		}
		if doubted(p.err) {
			return false, p.err
		}
		report, mark := p.report(false)
		summary := excerpt(p.name(), value.Format(report), mark, 0, a.window.Characters)
		a.emit(&journal.Prompted{Text: "The plan " + p.name() + " has ended:\n" + summary, Mark: mark, Plan: p.id})
		news = true
	}
	return news, nil
}

// unsettled reports whether a write of the plan's has no known outcome yet.
func (p *plan) unsettled() bool {
	for _, f := range p.m.frames[p.id:] {
		if c, ok := f.(*call); ok && !c.ended() && (c.intent != nil || c.unclear) && c.within(p.chain) {
			return true
		}
	}
	return false
}

// report describes the plan to its agent.
func (p *plan) report(results bool) (any, value.Mark) {
	var marks value.Mark
	var steps []Step
	if p.pass != nil {
		graph, waits := p.pass.work.(*tasks), p.m.waits(p.id)
		for i, task := range graph.chains {
			step := Step{ID: p.first.Tasks.Tasks[i].ID, Status: journal.Waiting}
			if task != nil && task.pass != nil && !graph.redo[i] {
				step = task.pass.view(waits)
				step.ID = task.first.ID
				marks |= task.pass.mark
			}
			if step.Error != nil {
				marks |= p.met
			}
			steps = append(steps, step)
		}
	}
	answer, _ := p.answer()
	report := Report(p.name(), cmp.Or(p.status, journal.Running), steps, answer, results)
	if p.ended() && p.status != journal.Succeeded {
		if names := p.writes(); len(names) > 0 {
			report["writes"] = "These were made, and stay made: " + strings.Join(names, ", ") + ". The same plan again goes on from where it ended."
		}
	}
	return report, marks
}

// Report tells a model how a plan stands: its progress and failed tasks, its summary once it has
// ended, and with results every task's answer.
func Report(id string, status journal.Status, tasks []Step, answer string, results bool) map[string]any {
	done := 0
	listed, failed := []any{}, []any{}
	for _, task := range tasks {
		entry := map[string]any{"id": task.ID, "status": string(task.Status)}
		if task.Status == journal.Succeeded || task.Status == journal.Skipped {
			done++
		}
		if task.Error != nil {
			entry["error"] = task.Error.Message
			failed = append(failed, task.ID)
		}
		if results && task.Answer != "" {
			entry["result"] = task.Answer
		}
		listed = append(listed, entry)
	}
	progress := fmt.Sprintf("%d of %d tasks done", done, len(tasks))
	report := map[string]any{"id": id, "status": string(status), "progress": progress, "tasks": listed, "failed": failed}
	if status.Ended() {
		report["summary"] = strings.TrimSpace(fmt.Sprintf("%s: %s, %d failed.\n\n%s", status, progress, len(failed), answer))
	}
	return report
}
