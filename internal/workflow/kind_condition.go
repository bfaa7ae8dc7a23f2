package workflow

import (
	"cmp"
	"slices"
	"strings"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// A Condition is a step that chooses a path by a field or an expression. It needs neither if its rules
// compare nothing.
type Condition struct {
	Field      string               `json:"field"`
	Expression *expression.Template `json:"expression,omitempty"`
	Rules      []Rule               `json:"rules,omitempty"`
	Otherwise  string               `json:"otherwise"`
}

// A Rule matches when all its comparisons hold, and then its When.
type Rule struct {
	Comparisons []Comparison         `json:"comparisons"`
	When        *expression.Template `json:"when,omitempty"`
	Next        string               `json:"next"`
	Label       string               `json:"label,omitempty"`
	// Open says that it names no target yet, which is an error. Next is then Abort, so that check finds no more.
	Open bool `json:"-"`
}

// ConditionKind describes Condition.
var ConditionKind = &Kind{
	Name: "condition",
	Keys: Keys{
		{Name: "condition", Holds: FieldNames, about: "The field, or the expression, whose value the rules compare."},
		{Name: "rules", shape: listOf(defined("rule")), about: "The first that matches gives the path."},
		{Name: "otherwise", Holds: Target, about: "The step that follows if no rule matches."},
	},
	Chooses: []string{"otherwise"},
	parse:   func(p *parser, step *Step, s slot) { step.Condition = p.condition(s) },
	hints: map[string]string{
		"next":  "a condition has no next: its paths are each rule's next, and otherwise",
		"label": "a condition has no label: its paths are each rule's next, and otherwise",
	},
}

func (*Condition) kind() *Kind { return ConditionKind }

func (*Condition) contents() Contents { return Contents{} }

func (c *Condition) summary() Summary { return Summary{Look: "choice", Line: c.Subject() + "?"} }

// Subject returns what the rules compare, as it is written but without braces.
func (c *Condition) Subject() string { return cmp.Or(c.Field, bare(c.Expression)) }

// Compares reports whether any rule looks at the subject.
func (c *Condition) Compares() bool {
	return slices.ContainsFunc(c.Rules, func(rule Rule) bool { return rule.Comparisons != nil })
}

// Test returns a rule's When without its braces, or "".
func (r Rule) Test() string { return bare(r.When) }

func bare(t *expression.Template) string {
	source := Source(t)
	if inner, ok := strings.CutPrefix(source, "{{"); ok && strings.Index(source, "}}") == len(source)-2 {
		return strings.TrimSpace(strings.TrimSuffix(inner, "}}"))
	}
	return source
}

func (c *Condition) paths() []Arrow {
	paths := make([]Arrow, 0, len(c.Rules)+1)
	for i, rule := range c.Rules {
		paths = append(paths, Arrow{Key: "rules", Rule: i, Target: rule.Next})
	}
	return append(paths, Arrow{Key: "otherwise", Target: c.Otherwise})
}

var ruleKeys = slices.Concat(comparisonKeys, Keys{
	{Name: "when", Holds: Templates, about: "An expression that has to be true, beside any comparisons."},
	nextKey, labelKey,
})

func (p *parser) condition(s slot) *Condition {
	c, subject := &Condition{Otherwise: cmp.Or(p.name(s.get("otherwise")), p.exit)}, s.get("condition")
	if subject.is(syntax.Text) && strings.Contains(subject.Text, "{{") {
		c.Expression = p.template(subject, nil, standInText)
		if name, whole := c.Expression.Field(); whole {
			c.Field, c.Expression = name, nil
		}
	} else {
		c.Field = p.name(subject)
	}
	c.Rules = each(p, s.get("rules"), func(rule slot) (Rule, bool) { return p.rule(rule, p.fields[c.Field]) })
	if subject.blank() && (c.Compares() || c.Rules == nil) {
		p.wrong(subject, "a name")
	}
	return c
}

func (p *parser) rule(s slot, field *value.Field) (Rule, bool) {
	if !s.is(syntax.Map) {
		p.wrong(s, "a map such as {is: VALUE, next: STEP}")
		return Rule{}, false
	}
	known := p.keys(s, "a rule", ruleKeys)
	rule := Rule{Comparisons: p.comparisons(s, field), When: p.filter(s.get("when")), Next: p.name(s.get("next")), Label: p.text(s.get("label"))}
	if known && rule.Comparisons == nil && rule.When == nil {
		p.report(s.place(), codeBadValue, "the rule compares nothing; add when or one of %s, or use otherwise", strings.Join(comparisonKeys.Names(), ", "))
	}
	if known && !s.get("next").given() {
		p.report(s.place(), codeBadValue, "the rule needs next: the step to take when it matches")
	}
	rule.Open, rule.Next = rule.Next == "", cmp.Or(rule.Next, Abort)
	return rule, true
}
