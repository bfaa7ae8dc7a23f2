package check

import (
	"regexp"
	"slices"
	"strings"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func init() { checks[workflow.AgentKind] = (*checker).checkAgent }

func (c *checker) checkAgent(n *node) {
	c.adopt(n)
	a := n.Agent
	mind := &carrier{label: "the agent " + n.ID}
	n.listener, n.answer = mind, mind
	n.asked.readAt(n.start, mind)
	n.asked.replaced.add(n.done.number)
	if strings.TrimSpace(a.Instruction) == "" && a.Use == "" {
		c.warn(n.at.in("agent").key(), "no-instruction", "%s has no instruction; say after agent: what it should do", n.ID)
	}
	c.checkBraces(n)
	hasFile := len(a.Tools) > 0 // which may return one
	for i, name := range a.Input {
		at := n.at.in("input", i)
		if field := c.readable(n, name, at); field != nil {
			n.read(name, at, false, mind)
			hasFile = hasFile || field.Type == value.File
		}
	}
	for _, part := range a.Parts {
		c.typeOf(n, part.Value, n.at.in("agent"), mind)
	}
	for i, name := range a.Output {
		at := n.at.in("output", i)
		field := c.fill(n, name, at, mind)
		if field == nil {
			continue
		}
		n.read(name, at, true, mind) // it is shown what its outputs hold so far
		if field.Type == value.File && !hasFile {
			c.fail(at, "type-mismatch", "%s holds a file, and an agent can only pass on a file that it was given or that a tool returns; add a file field to its input, or give it a tool", name)
		}
	}
	if c.workflow.AsksVisitor(n.Step) {
		c.outside.source(fromRead, &carrier{label: "the visitor's answer to " + n.ID}).feed(mind)
		c.checkVisitorStays(n)
	}
	c.checkTools(n, mind)
	c.checkMeans(n)
	c.checkShared(n, mind)
}

var braces = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// checkBraces warns of an expression in an instruction, where the agent is not shown what it reads.
func (c *checker) checkBraces(n *node) {
	for _, text := range braces.FindAllString(n.Agent.Instruction, -1) {
		template, err := expression.Parse(text)
		if err != nil {
			continue
		}
		for _, read := range template.Reads() {
			exists := n.fields[read.Name] != nil || n.local(read.Name) != nil
			if exists && !slices.Contains(n.Agent.Input, read.Name) && !slices.Contains(n.Agent.Output, read.Name) {
				c.warn(n.at.in("agent"), "plain-braces", "an instruction computes nothing, so %s would get no value for %s; write {{ %s }} to show it the field, or set a field to that value first",
					n.ID, value.Brief(text), read.Name)
			}
		}
	}
}

// checkMeans checks what an agent draws on beside fields and tools.
func (c *checker) checkMeans(n *node) {
	a := n.Agent
	if models := c.setting.Models; a.Model != "default" && !slices.Contains(models, a.Model) && !c.setting.AnyModel {
		c.fail(n.at.in("model"), "bad-value", "no model is named %s; %s", a.Model, c.suggest(a.Model, models, "connect it, or add it under models in pawl.yaml"))
	}
	if trigger := c.workflow.Trigger.Type; a.Ask != nil && len(a.Ask.To) == 0 && !trigger.Attended() {
		c.fail(n.at.in("ask"), "unattended-ask", "the %s trigger starts this run, so nobody is there to answer; say whom to ask; in YAML, write ask: {to: [GROUP]}", trigger)
	}
}
