package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// These fit everywhere. What has been reported already gets them, so that it is reported once.
var (
	anything = expression.Type{Of: value.JSON}
	untyped  = &value.Field{Type: value.JSON}
)

// typeOf checks a template, and notes what the step reads by it into a carrier.
func (c *checker) typeOf(n *node, template *expression.Template, at place, into *carrier) expression.Type {
	c.noteSite(n, n.scope, at)
	if template == nil {
		return anything
	}
	sound := true
	for _, r := range template.Reads() {
		field := c.readable(n, r.Name, at)
		if field == nil {
			sound = false
			continue
		}
		n.read(r.Name, at, r.Guarded, into)
		if s, declared := c.shapes[field]; declared {
			c.checkKeys(template, r.Name, s, at)
		}
	}
	for _, external := range []string{"error", "request"} {
		if template.Calls(external) {
			c.outside.source(fromRead, &carrier{label: external + "()"}).feed(into)
		}
	}
	if n.flow != nil && n.flow.Params != nil {
		template = withParameters(template)
		sound = c.checkParameters(n, template, at) && sound
	}
	t, problems := template.Type(func(name string) *value.Field {
		if key, ok := strings.CutPrefix(name, parameterPrefix); ok && n.flow != nil {
			return cmp.Or(n.flow.Params[key], untyped)
		}
		return cmp.Or(n.lookup(name), untyped)
	})
	for _, problem := range problems {
		c.fail(at, problem.Code, "%s", asWritten(problem.Message))
	}
	if !sound || len(problems) > 0 {
		return anything
	}
	return t
}

func constantOf(template *expression.Template) (any, bool) {
	if template == nil {
		return nil, false
	}
	return template.Constant()
}

// source returns the field that is a template's whole value, or nil.
func (s scope) source(template *expression.Template) *value.Field {
	if template == nil {
		return nil
	}
	name, _ := template.Field()
	return s.lookup(name)
}

func isList(v any) bool {
	_, ok := v.([]any)
	return ok
}

func describe(t expression.Type) string {
	switch {
	case t.List && t.Of == value.JSON:
		return "a list"
	case t.List:
		return "a " + t.String()
	case t.Of == value.Text || t.Of == value.JSON:
		return string(t.Of)
	}
	return "a " + string(t.Of)
}

// fits says why a template of that type cannot be put in a field.
func fits(template *expression.Template, t expression.Type, field *value.Field) (err error) {
	v, constant := constantOf(template)
	switch {
	case constant && field.Collect:
		_, err = field.Entries(v)
	case constant:
		_, err = field.Coerce(v)
	case !t.Fits(field):
		err = fmt.Errorf("it is %s, where %s is needed", describe(t), describe(expression.Type{Of: field.Type}))
	}
	return err
}

func (c *checker) checkWhen(n *node, when *expression.Template) { c.checkFilter(n, "when", when) }

func (c *checker) checkFilter(n *node, key string, test *expression.Template) {
	c.checkPredicate(n, test, n.at, key)
}

func (c *checker) checkPredicate(n *node, test *expression.Template, holder place, key string) {
	if test == nil {
		return
	}
	at := holder.in(key)
	if t := c.typeOf(n, test, at, nil); t.List || t.Of != value.Boolean && t.Of != value.JSON {
		c.fail(at, "type-mismatch", `%s takes a test, not %s; put all of it in one pair of braces, as in "{{ amount > 0 }}"`, key, describe(t))
	}
}

func (c *checker) checkApprover(n *node, by *expression.Template, quorum int, at place) {
	if by == nil {
		return
	}
	c.audiences = append(c.audiences, audience{by, quorum, at})
	names := &carrier{}
	if t := c.typeOf(n, by, at, names); !slices.Contains([]value.Type{value.Text, value.Choice, value.JSON}, t.Of) {
		c.fail(at, "type-mismatch", "by takes a name or a list of names, and this is made of %s", describe(expression.Type{Of: t.Of}))
	}
	c.outside.afterwards(func() {
		if names.external {
			c.fail(at, "external-approver", "external content could choose who decides: %s; write the names out, or choose between them with a condition", names.chain("by"))
		}
	})
}

// checkShown checks an approval's `show`. A field that is still empty is simply not shown.
func (c *checker) checkShown(n *node, names []string, at place) {
	for i, name := range names {
		c.readable(n, name, at.in(i))
	}
}

// checkComparison checks a test of the field called subject, which is nil if its type is not known.
// It returns the operand's type.
func (c *checker) checkComparison(n *node, comparison workflow.Comparison, field *value.Field, subject string, at place) (t expression.Type, ok bool) {
	t, field = c.typeOf(n, comparison.Operand, at, nil), cmp.Or(field, untyped)
	op := comparison.Op
	want := expression.Type{Of: cmp.Or(op.Subject(), field.Type), List: op == value.OneOf}
	if op == value.IsEmpty {
		want.Of = value.Boolean
	}
	var err error
	if operand, constant := constantOf(comparison.Operand); constant || !slices.Contains(value.Ops(field.Type), op) {
		err = value.Comparison{Op: op, Operand: operand}.Check(field)
	} else if !compares(t, want) {
		err = fmt.Errorf("%s takes %s here, not %s", op, describe(want), describe(t))
	}
	if err != nil {
		c.fail(at, "type-mismatch", "%s cannot be tested like this: %v", subject, err)
	}
	return t, err == nil
}

// compares is stricter than Fits: a limit converts nothing, and a rule should not have to.
func compares(operand, want expression.Type) bool {
	switch {
	case operand == anything || want == anything:
		return true
	case operand.List != want.List:
		return false
	case operand.Of == value.Text || operand.Of == value.Choice:
		return want.Of != value.Number && want.Of != value.Boolean
	}
	return operand.Of == want.Of || operand.Of == value.JSON || want.Of == value.JSON
}
