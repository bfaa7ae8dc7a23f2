package workflow

import (
	"cmp"
	"slices"
	"strings"

	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

func (p *parser) agent(s slot) *Agent {
	a := &Agent{
		Instruction: p.prose(s.get("agent")),
		Input:       p.names(s.get("input")),
		Output:      p.names(s.get("output")),
		Tools:       p.bindings(s.get("tools")),
		MaxCalls:    p.count(s.get("max_calls"), 0, 6),
		Model:       cmp.Or(p.name(s.get("model")), "default"),
		Ask:         p.ask(s.get("ask")),
		Knowledge:   p.names(s.get("knowledge")),
		Skills:      p.names(s.get("skills")),
		Buckets:     byName(p, s.get("buckets"), p.access),
		Use:         p.name(s.get("use")),
	}
	for _, key := range agentKeys {
		if a.Use != "" && s.get(key).given() {
			p.report(s.get(key).keyPlace(), codeUnknownKey, "a step with use takes its %s from the library agent; remove one of the two keys", key)
		}
	}
	if p.doc.Plan {
		return a
	}
	var read map[string]bool
	a.Instruction = ReplaceMentions(a.Instruction, func(_, name string) string {
		if read == nil {
			read = map[string]bool{}
			for _, input := range a.Input {
				read[input] = true
			}
		}
		if !read[name] {
			a.Input, read[name] = append(a.Input, name), true
		}
		return "`" + name + "`"
	})
	return a
}

func (p *parser) ask(s slot) *Ask {
	if s.is(syntax.Map) {
		p.keys(s, "ask", "to")
		return &Ask{To: p.names(s.get("to"))}
	}
	if p.flag(s, false) {
		return &Ask{}
	}
	return nil
}

func (p *parser) access(s slot) Access {
	if p.keys(s, "a bucket", "read", "write") && vacant(s) {
		p.report(s.place(), codeBadValue, "say what the agent may do with %s: {read: true, write: true}", short(s.name))
	}
	return Access{Read: p.flag(s.get("read"), false), Write: p.flag(s.get("write"), false)}
}

func (p *parser) action(s slot) *Action {
	a := &Action{
		Binding: Binding{
			Tool:     p.needName(s.get("action")),
			Limits:   p.tests(s.get("limits")),
			Approval: p.approval(s.get("approval"), true),
		},
		With:   p.assignments(s.get("with"), nil),
		Result: p.fills(s.get("result")),
	}
	if a.Tool == "" {
		return nil
	}
	return a
}

// fills reads the values that a step gives to fields.
func (p *parser) fills(s slot) []Assignment {
	if p.fields == nil {
		return p.assignments(s, Fields{})
	}
	return p.assignments(s, p.fields)
}

func (p *parser) set(s slot) *Set {
	if vacant(s) {
		p.report(s.place(), codeBadValue, "set fills no field; in YAML, write set: {FIELD: VALUE}")
	}
	return &Set{Fields: p.fills(s)}
}

func (p *parser) condition(s slot) *Condition {
	c := &Condition{Field: p.needName(s.get("condition")), Otherwise: p.name(s.get("otherwise"))}
	c.Rules = each(p, s.get("rules"), func(rule slot) (Rule, bool) { return p.rule(rule, p.fields[c.Field]) })
	return c
}

func (p *parser) rule(s slot, field *value.Field) (Rule, bool) {
	if !s.is(syntax.Map) {
		p.wrong(s, "a map such as {is: VALUE, next: STEP}")
		return Rule{}, false
	}
	ops := comparisonKeys()
	known := p.keys(s, "a rule", slices.Concat(ops, nextKeys)...)
	rule := Rule{Comparisons: p.comparisons(s, field), Next: p.name(s.get("next")), Label: p.text(s.get("label"))}
	if known && rule.Comparisons == nil {
		p.report(s.place(), codeBadValue, "the rule compares nothing; add one of %s, or use otherwise", strings.Join(ops, ", "))
	}
	if known && !s.get("next").given() {
		p.report(s.place(), codeBadValue, "the rule needs next: the step to take when it matches")
	}
	rule.Next = cmp.Or(rule.Next, Abort)
	return rule, true
}

func (p *parser) confirm(s slot) *Confirm {
	message := s.get("confirm")
	if message.blank() || !message.Scalar() {
		p.wrong(message, "the question to ask")
		message.Node = nil
	}
	p.warnOfCut(message)
	c := &Confirm{
		Message:   p.template(message, &value.Field{Type: value.Text}, standInText),
		By:        p.people(s.get("by")),
		Timeout:   p.period(s.get("timeout"), 0),
		OnTimeout: word(p, s.get("on_timeout"), "deny", "confirm", "deny"),
		Skip:      word(p, s.get("skip"), "", "confirm", "deny"),
		OnConfirm: p.name(s.get("on_confirm")),
	}
	output := p.names(s.get("output"))
	if len(output) > 1 {
		p.report(s.get("output").place(), codeBadValue, "a confirmation has one output, which gets its message")
	}
	if len(output) > 0 {
		c.Output = output[0]
	}
	return c
}

func (p *parser) wait(s slot) *Wait {
	switch {
	case s.is(syntax.Number) && !strings.HasPrefix(s.Text, "-"), s.is(syntax.Text) && strings.Contains(s.Text, "{{"):
		return &Wait{For: p.template(s, nil, "0s")}
	case !s.is(syntax.Text):
		p.wrong(s, `a length of time such as 3d, a date, or "{{ field }}"`)
		return &Wait{For: constant("0s")}
	}
	if _, err := value.ParseDuration(s.Text); err == nil {
		return &Wait{For: constant(s.Text)}
	}
	date, err := value.ParseMoment(s.Text)
	switch {
	case err == nil:
		return &Wait{For: constant(date.String())}
	case strings.Count(s.Text, "/")+strings.Count(s.Text, "-")+strings.Count(s.Text, ".") > 1:
		p.report(s.place(), codeBadValue, "wait: %v", err)
	default:
		p.duration(s)
	}
	return &Wait{For: constant("0s")}
}

func (p *parser) forEach(s slot) *ForEach {
	list, steps := s.get("for_each"), s.get("steps")
	if !list.is(syntax.Text) && !list.is(syntax.List) {
		p.wrong(list, `a list, or an expression such as "{{ orders }}"`)
		list.Node = nil
	}
	if vacant(steps) {
		p.report(steps.or(s).place(), codeBadValue, "for_each needs steps, which it runs once per item")
	}
	loop := &ForEach{
		List:        p.formula(list, []any{}),
		As:          cmp.Or(p.name(s.get("as")), DefaultItem),
		Steps:       p.chain(steps, End),
		Concurrency: p.count(s.get("concurrency"), 1, 4),
		SkipFailed:  word(p, s.get("on_item_error"), "fail", "fail", "skip") == "skip",
		Failed:      p.name(s.get("failed")),
	}
	if loop.Failed != "" && !loop.SkipFailed {
		p.report(s.get("failed").place(), codeBadValue, "failed collects the items that are skipped, and here the first failure fails the step; add on_item_error: skip")
	}
	if err := CheckFieldName(loop.As); err != nil {
		p.report(s.get("as").place(), codeBadValue, "%v", err)
	}
	return loop
}

// DefaultItem is the name of a for_each's item unless `as` gives another.
const DefaultItem = "item"
