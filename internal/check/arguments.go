package check

import (
	"cmp"
	"slices"

	"pawl/internal/expression"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A use is one tool in the hands of one step.
type use struct {
	*node
	signature *signature // nil if the tool is not known
	arguments []*argument
	named     map[string]*argument
}

// An argument is a value that the author gave a parameter.
type argument struct {
	name    string
	at      place
	content *carrier
	value   any // as the tool gets it, if it is a sound constant
}

func newUse(n *node, s *signature) *use {
	return &use{node: n, signature: s, named: map[string]*argument{}}
}

// parameter returns what the tool says of a parameter, and reports one that it does not have.
func (c *checker) parameter(u *use, name string, at place) *parameter {
	s := u.signature
	if s == nil {
		return nil
	}
	p := s.parameters[name]
	if p == nil && !s.Open() && !slices.Contains(s.required, name) {
		advice := "it takes none"
		if len(s.names) > 0 {
			advice = c.suggest(name, s.names, "it takes "+listing(s.names, "and"))
		}
		c.fail(at.key(), "unknown-key", "%s has no parameter %s; %s", s.Name, name, advice)
	}
	return p
}

// checkArguments checks the values under with or fixed. Those already given are passed over.
func (c *checker) checkArguments(u *use, assignments []workflow.Assignment, at place) {
	c.noteSite(u.node, u.scope, at)
	for _, given := range assignments {
		if u.named[given.Name] != nil {
			continue
		}
		a := &argument{name: given.Name, at: at.in(given.Name), content: &carrier{}}
		t := c.typeOf(u.node, given.Value, a.at, a.content)
		v, _ := constantOf(given.Value)
		switch p := c.parameter(u, a.name, a.at); {
		case p == nil:
			a.value = v
		case p.SQL && v == nil:
			c.checkStatement(u, a, given.Value, assignments)
		case !p.takes(t):
			c.fail(a.at, "type-mismatch", "%s takes %s as %s, but this is %s", u.signature.Name, p.describe(), a.name, describe(t))
		case v != nil:
			if err := p.validate(p.Adapt(v)); err != nil {
				c.fail(a.at, "type-mismatch", "%s does not take this as %s: %v", u.signature.Name, a.name, err)
			} else {
				a.value = p.Adapt(v)
			}
		}
		u.arguments, u.named[a.name] = append(u.arguments, a), a
	}
}

// checkStatement checks SQL with holes, which give the tool its params.
func (c *checker) checkStatement(u *use, a *argument, statement *expression.Template, beside []workflow.Assignment) {
	const name = tool.ParamsParameter
	if err := statement.CheckSQL(); err != nil {
		c.fail(a.at, "bad-value", "%v", err)
	} else if u.named[name] != nil || slices.ContainsFunc(beside, func(other workflow.Assignment) bool { return other.Name == name }) {
		c.fail(a.at, "bad-value", "each {{ … }} in the statement is a parameter already; remove %s", name)
	}
	params := &argument{name: name, at: a.at, content: a.content}
	u.arguments, u.named[name], a.content = append(u.arguments, params), params, &carrier{}
}

// checkTerms checks the limits and the approval of the binding that is written at a place.
func (c *checker) checkTerms(u *use, b workflow.Binding, at place) {
	c.checkVerify(u, b, at.in("verify"))
	for _, limit := range b.Limits {
		if c.checkTest(u, limit, at.in("limits", limit.Parameter)) {
			c.checkWithin(u, limit, at.in("limits", limit.Parameter))
		}
	}
	if b.Approval != nil {
		c.checkApprover(u.node, b.Approval.By, b.Approval.Quorum, at.in("approval", "by"))
		c.checkShown(u.node, b.Approval.Show, at.in("approval", "show"))
		c.typeOf(u.node, b.Approval.Message, at.in("approval", "message"), nil)
		if b.Approval.Allowances && u.Action != nil && u.signature != nil && !u.signature.Writes() {
			c.fail(at.in("approval", "allowances").key(), "bad-value", "allowances cover only a tool's writes, and %s makes none itself; remove allowances", u.signature.Name)
		}
		for _, test := range b.Approval.Unless {
			c.checkTest(u, test, at.in("approval", "unless", test.Parameter))
		}
	}
}

// checkTest reports whether the test is sound, and of a parameter that is known.
func (c *checker) checkTest(u *use, test workflow.Test, at place) bool {
	p := c.parameter(u, test.Parameter, at)
	at = at.in(string(test.Op))
	t, ok := c.checkComparison(u.node, test.Comparison, nil, test.Parameter, at)
	if !ok || p == nil {
		return false
	}
	compared := expression.Type{Of: cmp.Or(test.Op.Subject(), t.Of), List: t.List && test.Op != value.OneOf}
	if test.Op != value.IsEmpty && !p.holds(compared) {
		c.fail(at, "type-mismatch", "%s compares %s here, but %s takes %s as %s", test.Op, describe(compared), u.signature.Name, p.describe(), test.Parameter)
		return false
	}
	operand, _ := constantOf(test.Operand)
	operands, _ := operand.([]any)
	if test.Op != value.OneOf {
		operands = nil
	}
	if test.Op == value.Is && operand != nil {
		operands = []any{operand}
	}
	for _, v := range operands {
		if err := p.validate(v); err != nil {
			c.fail(at, "type-mismatch", "the %s of %s can never be %s: %v", test.Parameter, u.signature.Name, value.Brief(v), err)
			return false
		}
	}
	return true
}

// checkWithin reports a limit that would refuse every call.
func (c *checker) checkWithin(u *use, limit workflow.Test, at place) {
	a := u.named[limit.Parameter]
	if a == nil && u.Action != nil && needsValue(limit.Comparison) && !slices.Contains(u.signature.required, limit.Parameter) {
		c.fail(at.key(), "missing-value", "%s has a limit but no value, so the call would be refused; give it a value or remove the limit; in YAML, values go under with", limit.Parameter)
	}
	operand, constant := constantOf(limit.Operand)
	if a == nil || a.value == nil || !constant {
		return
	}
	if holds, err := (value.Comparison{Op: limit.Op, Operand: operand}).Holds(value.JSON, a.value); !holds || err != nil {
		c.fail(a.at, "bad-value", "%s is outside the limit on %s (%s: %s), so the call would be refused; change the value or the limit",
			value.Brief(a.value), a.name, limit.Op, value.Format(operand))
	}
}
