package check

import (
	"regexp"
	"slices"
	"strings"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func (c *checker) checkStep(n *node) *node {
	c.checkWhen(n, n.When)
	if n.Approval != nil {
		c.checkApprover(n, n.Approval.By, n.Approval.Quorum, n.at.in("approval", "by"))
		c.checkShown(n, n.Approval.Show, n.at.in("approval", "show"))
	}
	switch {
	case n.Agent != nil:
		c.checkAgent(n)
	case n.Action != nil:
		c.checkAction(n)
	case n.Set != nil:
		c.checkAssignments(n, n.Set.Fields, n.at.in("set"))
	case n.Condition != nil:
		c.checkCondition(n)
	case n.Confirm != nil:
		c.checkConfirm(n)
	case n.Wait != nil:
		c.checkWait(n)
	case n.Tasks != nil:
		c.checkTasks(n)
	case n.ForEach != nil:
		c.checkForEach(n)
	default:
		// The parser has reported it. What it was meant to fill is not known, so blame no reader.
		for field := range n.names {
			n.fills.add(field)
		}
	}
	return n
}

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
	hasFile := false
	for i, name := range a.Input {
		at := n.at.in("input", i)
		if field := c.readable(n, name, at); field != nil {
			n.read(name, at, false, mind)
			hasFile = hasFile || field.Type == value.File
		}
	}
	for i, name := range a.Output {
		at := n.at.in("output", i)
		field := c.fill(n, name, at, mind)
		if field == nil {
			continue
		}
		n.read(name, at, true, mind) // it is shown what its outputs hold so far
		if field.Type == value.File && !hasFile {
			c.fail(at, "type-mismatch", "%s holds a file, and an agent can only pass on a file that it was given; add a file field to its input", name)
		}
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
				c.warn(n.at.in("agent"), "plain-braces", "an instruction is not evaluated, so %s would get no value for %s; write {{ %s }} to show it the whole, or set a field to that part first",
					n.ID, value.Brief(text), read.Name)
			}
		}
	}
}

// checkMeans checks what an agent draws on beside fields and tools.
func (c *checker) checkMeans(n *node) {
	a := n.Agent
	if models := c.setting.Models; a.Model != "default" && !slices.Contains(models, a.Model) && !c.setting.AnyModel {
		c.fail(n.at.in("model"), "bad-value", "no model is named %s; %s", a.Model, c.suggest(a.Model, models, "add it under models in pawl.yaml"))
	}
	if trigger := c.workflow.Trigger.Type; a.Ask != nil && len(a.Ask.To) == 0 && trigger != workflow.Manual {
		c.fail(n.at.in("ask"), "unattended-ask", "the %s trigger starts this run, so nobody is there to answer; say whom to ask; in YAML, write ask: {to: [GROUP]}", trigger)
	}
}

func (c *checker) checkAssignments(n *node, assignments []workflow.Assignment, at place) {
	for _, a := range assignments {
		content, at := &carrier{}, at.in(a.Name)
		content.feed(n.answer)
		t := c.typeOf(n, a.Value, at, content)
		if field := c.fill(n, a.Name, at.key(), content); field != nil {
			if err := fits(a.Value, t, field); err != nil {
				c.fail(at, "type-mismatch", "this value does not fit %s: %v", a.Name, err)
			}
		}
	}
}

func (c *checker) checkCondition(n *node) {
	name, rules, at := n.Condition.Field, n.Condition.Rules, n.at.in("condition")
	var field *value.Field
	if name != "" {
		field = c.readable(n, name, at)
	}
	switch {
	case field == nil:
	case field.Collect:
		c.fail(at, "type-mismatch", `a condition tests one value, and %s collects many; first set a field to what matters, such as "{{ len(%[1]s) }}", and test that`, name)
		field = nil
	case field.Type == value.JSON || field.Type == value.File:
		c.fail(at, "type-mismatch", "a condition cannot test %s, which is %s; first set a field of another type to the part that matters, and test that", name, field.Type)
		field = nil
	case n.local(name) == nil:
		n.tested = n.numbers[name]
	}
	n.emptyRule = len(rules)
	for i, rule := range rules {
		for _, comparison := range rule.Comparisons {
			c.checkComparison(n, comparison, field, name, n.at.in("rules", i, string(comparison.Op)))
		}
		if len(rule.Comparisons) == 1 && takesEmpty(rule.Comparisons[0]) {
			n.emptyRule = min(n.emptyRule, i)
		}
	}
}

// onEmpty says whether a comparison holds for an empty field, if that can be known.
func onEmpty(comparison workflow.Comparison) (holds, known bool) {
	operand, constant := constantOf(comparison.Operand)
	holds, err := value.Comparison{Op: comparison.Op, Operand: operand}.Holds(value.JSON, nil)
	return holds, err == nil && (constant || comparison.Op != value.IsEmpty)
}

func takesEmpty(comparison workflow.Comparison) bool {
	holds, known := onEmpty(comparison)
	return known && holds
}

func needsValue(comparison workflow.Comparison) bool {
	holds, known := onEmpty(comparison)
	return known && !holds
}

func (c *checker) checkConfirm(n *node) {
	message := &carrier{label: "the message of " + n.ID, track: &n.asked, landed: []*point{n.done}}
	c.typeOf(n, n.Confirm.Message, n.at.in("confirm"), message)
	c.checkApprover(n, n.Confirm.By, 0, n.at.in("by"))
	if name := n.Confirm.Output; name != "" {
		at := n.at.in("output", 0)
		if field := c.fill(n, name, at, message); field != nil && field.Type != value.Text && field.Type != value.JSON {
			c.fail(at, "type-mismatch", "a confirmation's output gets its message, which is text, but %s is %s; name a text field", name, field.Type)
		}
	}
}

func (c *checker) checkWait(n *node) {
	at := n.at.in("wait")
	if t := c.typeOf(n, n.Wait.For, at, nil); t.List || t.Of == value.Boolean || t.Of == value.File {
		c.fail(at, "type-mismatch", "wait takes a length of time such as 3d, a number of seconds, or a date, not %s", describe(t))
	}
}

func (c *checker) checkForEach(n *node) {
	each, at := n.ForEach, n.at.in("for_each")
	item := &carrier{label: each.As + " (the item of " + n.ID + ")"}
	t := c.typeOf(n, each.List, at, item)
	if v, constant := constantOf(each.List); !t.List && (t.Of != value.JSON || constant && !isList(v)) {
		c.fail(at, "type-mismatch", "for_each takes a list, not %s; give it a field that collects, or json that holds a list", describe(t))
		t = anything
	}
	if n.lookup(each.As) != nil {
		c.fail(n.at.in("as"), "duplicate", "%s is already the name of a field or an outer item; give this item another with as: NAME", each.As)
	}
	if each.Failed != "" {
		c.checkFailed(n, t, item)
	}
	inner := n.with(each.As, c.itemField(n, t), item)
	entrance := newNode(&workflow.Step{ID: n.ID, Next: first(each.Steps)}, inner, n.at, n)
	n.start.lead(entrance.start)
	n.body = c.checkBody(entrance, each.Steps, n.at.in("steps"), nil)
	for _, step := range n.body.nodes {
		step.answer.feed(n.answer)
	}
}

// checkFailed checks the field that collects a for_each's failed items.
func (c *checker) checkFailed(n *node, list expression.Type, item *carrier) {
	name, at := n.ForEach.Failed, n.at.in("failed")
	switch field, entry := c.fill(n, name, at, item), (expression.Type{Of: list.Of}); {
	case field == nil:
	case !field.Collect:
		c.fail(at, "type-mismatch", "%s gets an entry for each item that fails; give the field collect: true", name)
	case !entry.Fits(field):
		c.fail(at, "type-mismatch", "each item is %s, which does not fit %s; make that field's type json, or that of the items", describe(entry), name)
	}
}

func (c *checker) itemField(n *node, list expression.Type) *value.Field {
	if field := n.source(n.ForEach.List); field != nil && field.Collect {
		return &value.Field{Type: field.Type, Options: field.Options, Schema: field.Schema}
	}
	if list.Of == value.Choice { // whose options are not known
		return &value.Field{Type: value.Text}
	}
	return &value.Field{Type: list.Of}
}
