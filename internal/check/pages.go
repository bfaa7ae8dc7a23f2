package check

import (
	"pawl/internal/expression"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// checkPages checks how a tool is paged. What its templates read goes into the carrier of its result.
func (c *checker) checkPages(u *use, paging *tool.Paging, result *carrier, itemsAt, at place) {
	outer := u.scope
	defer func() { u.scope = outer }()
	u.scope = c.pageScope(outer, u.signature.result())
	c.noteSite(u.node, u.scope, at)
	if t := c.typeOf(u.node, paging.Items, itemsAt, result); !t.List && t.Of != value.JSON {
		c.fail(itemsAt, "type-mismatch", "items must give a list, but this is %s", describe(t))
	}
	if paging.Next == nil {
		return
	}
	next, _ := paging.Next.Source().(map[string]any)
	for _, name := range sortedKeys(next) {
		at := at.in("next", name)
		argument, err := expression.Parse(next[name])
		if err != nil {
			continue // the parser has said so
		}
		c.typeOf(u.node, argument, at, result)
		if p := c.parameter(u, name, at); p != nil && p.SQL {
			if err := argument.CheckSQL(); err != nil {
				c.fail(at, "bad-value", "%v", err)
			}
		}
	}
}

func (c *checker) pageScope(s scope, result shape) scope {
	return s.with("page", &value.Field{Type: value.Number}, &carrier{}).with("arguments", untyped, &carrier{}).with("result", c.shaped(result), &carrier{})
}

// checkReads refuses a tool that may write, where calls are made without anyone asking for each.
func (c *checker) checkReads(u *use, at place, rule string) {
	if s := u.signature; s != nil && (!s.ReadOnly || s.Nested) {
		c.fail(at, "bad-value", "%s, and %s may write; use a tool that only reads", rule, s.Name)
	}
}
