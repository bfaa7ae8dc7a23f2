package check

import (
	"slices"
	"strings"
	"unicode"

	"pawl/internal/tool"
	"pawl/internal/workflow"
)

// checkMain checks the trigger and the workflow's own steps.
func (c *checker) checkMain() {
	w, at := c.workflow, place{}.in("trigger")
	s := scope{frame: c.newFrame(w.Fields)}
	trigger := newNode(&workflow.Step{ID: "trigger", Next: w.Trigger.Next}, s, at, nil)
	c.noteSite(trigger, s, place{})
	for _, name := range sortedKeys(w.Trigger.Type.Fields()) {
		c.fill(trigger, name, at, nil)
	}
	for i, name := range w.Trigger.Form {
		c.fill(trigger, name, at.in("form", i), nil)
	}
	for i, source := range s.always {
		if source != nil && w.Trigger.Type.External() && trigger.fills.has(i) {
			source.label = s.names[i] + " (from the " + string(w.Trigger.Type) + " trigger)"
		}
	}
	if w.Trigger.Type.Polls() {
		c.checkPolled(at)
	} else if key := w.Trigger.Key; key != nil {
		c.typeOf(trigger, key, at.in("key"), nil)
	}
	c.checkWhen(trigger, w.Trigger.When)
	c.checkFilter(trigger, "reset", w.Trigger.Reset)
	c.typeOf(trigger, w.Concurrency.Key, place{}.in("concurrency", "key"), nil)
	trigger.reads = slices.DeleteFunc(trigger.reads, func(r read) bool { return trigger.fills.has(r.field) })
	c.checkFilled(c.checkBody(trigger, w.Steps, place{}.in("steps"), nil))
}

func first(steps []*workflow.Step) string {
	if len(steps) == 0 {
		return ""
	}
	return steps[0].ID
}

// A call is a place where a step can use a flow.
type call struct {
	flow *frame
	at   place
}

// declareFlows makes the flows known as tools, before any step names one.
func (c *checker) declareFlows() []*frame {
	frames := make([]*frame, len(c.workflow.Flows))
	for i, spec := range c.workflow.FlowSpecs() {
		flow := c.workflow.Flows[i]
		f := c.newFrame(flow.Fields)
		f.flow, f.tool, f.place = flow, spec.Name, place{}.in("flows", flow.Name)
		f.input, f.result = &carrier{label: "the input of " + f.tool}, &carrier{label: "the result of " + f.tool}
		f.failure = &carrier{label: "an error of " + f.tool}
		f.input.feed(f.failure)
		for _, source := range f.always {
			source.feed(f.failure)
		}
		for _, param := range flow.Params {
			if param.External {
				c.outside.source(fromField, f.input)
			}
		}
		frames[i], c.flows[f.tool] = f, f
		c.catalog.add("flow", spec)
	}
	return frames
}

func (c *checker) checkFlows(frames []*frame) {
	numbers := make(map[*frame]int, len(frames))
	for i, f := range frames {
		numbers[f] = i
		c.checkFlow(f)
	}
	calls := make(network, len(frames))
	for i, f := range frames {
		for _, made := range f.calls {
			calls.link(&edge{from: i, to: numbers[made.flow], at: made.at})
		}
	}
	calls.walk(calls.nodes(), everyEdge, func(cycle []*edge) {
		c.fail(cycle[len(cycle)-1].at, "cycle", "a flow cannot call itself, not even through others: %s; remove one of these calls",
			spellRoute(cycle, func(i int) string { return frames[i].tool }))
	})
}

func (c *checker) checkFlow(f *frame) {
	flow, at := f.flow, f.place
	if strings.TrimSpace(flow.Description) == "" {
		c.warn(at.key(), workflow.CodeNoDescription, "the flow %s has no description; add one, since a model chooses its tools by it", flow.Name)
	}
	if normal := tool.Normalize(flow.Name); !strings.ContainsFunc(normal, unicode.IsLetter) {
		c.warn(at.key(), "no-description", "the flow %s is the tool %s, which tells a model nothing; put the letters a to z in its name", flow.Name, f.tool)
	}
	if len(flow.Steps) == 0 {
		c.fail(at.key(), "open-flow", "the flow %s has no steps; add at least one under steps", flow.Name)
	}
	if flow.Result == nil {
		c.fail(at.key(), "open-flow", `the flow %s has no result; say what its caller gets; in YAML, write result: "{{ FIELD }}"`, flow.Name)
	}
	s := scope{frame: f}.with("input", untyped, f.input)
	entrance := newNode(&workflow.Step{ID: f.tool, Next: first(flow.Steps)}, s, at, nil)
	c.noteSite(entrance, s, at)
	result := child(nil, &workflow.Step{ID: workflow.Result}, s, at)
	c.typeOf(result, flow.Result, at.in("result"), f.result)
	c.checkFilled(c.checkBody(entrance, flow.Steps, at.in("steps"), result))
}
