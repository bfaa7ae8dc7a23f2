package check

import (
	"slices"

	"pawl/internal/tool"
	"pawl/internal/workflow"
)

func init() { checks[workflow.ActionKind] = (*checker).checkAction }

func (c *checker) checkAction(n *node) {
	a, at := n.Action, n.at.in("action")
	u := newUse(n, nil)
	service, _ := tool.Split(a.Tool)
	switch {
	case a.Tool == "":
	case c.standsForSeveral(a.Tool):
		c.fail(at, "unknown-tool", "an action calls one tool, and %s stands for several; name the one", a.Tool)
	case service == "plan":
		c.fail(at, "unknown-tool", "only an agent can use %s; give it to an agent, or write the plan as a step with tasks", a.Tool)
	default:
		c.checkToolName(a.Tool, at)
		u.signature = c.reach(a.Tool)
	}
	c.checkArguments(u, a.With, n.at.in("with"))
	c.checkTerms(u, a.Binding, n.at)
	if u.signature != nil {
		c.checkRequired(u, at)
		c.checkBucket(u, false, at)
		n.answer = c.call(u, nil, at)
		c.checkConsent(u, nil, a.Approval, n.at.in("approval"))
	}
	gives := u.signature.result()
	if at := n.at.in("pages"); a.Pages != nil {
		gives = shape{} // it has a result of its own
		c.checkReads(u, at.key(), "pages calls a tool again and again")
		c.checkPages(u, a.Pages, n.answer, at.in("items"), at)
	} else {
		c.noteSite(n, c.pageScope(n.scope, gives), at)
	}
	outer, result := n.scope, n.answer
	n.scope, n.answer = n.with("result", c.shaped(gives), result), &carrier{}
	result.feed(n.answer)
	c.checkAssignments(n, a.Result, n.at.in("result"))
	n.scope = outer
}

func (c *checker) checkRequired(u *use, at place) {
	if u.signature == nil {
		return
	}
	missing := slices.DeleteFunc(slices.Clone(u.signature.required), func(name string) bool { return u.named[name] != nil })
	if len(missing) > 0 {
		c.fail(at, "missing-value", "%s needs a value for %s; in YAML, add it under with", u.signature.Name, listing(missing, "and"))
	}
}
