package check

import "pawl/internal/workflow"

// checks holds what is particular to each kind of step. A kind's file step_NAME.go adds its entry.
var checks = map[*workflow.Kind]func(*checker, *node){}

func (c *checker) checkStep(n *node) *node {
	c.noteSite(n, n.scope, n.at)
	c.checkWhen(n, n.When)
	if n.Approval != nil {
		c.checkApprover(n, n.Approval.By, n.Approval.Quorum, n.at.in("approval", "by"))
		c.checkShown(n, n.Approval.Show, n.at.in("approval", "show"))
		c.typeOf(n, n.Approval.Message, n.at.in("approval", "message"), nil)
	}
	if check := checks[n.Kind()]; check != nil {
		check(c, n)
	} else {
		// The parser has reported it. What it was meant to fill is not known, so blame no reader.
		for field := range n.names {
			n.fills.add(field)
		}
	}
	return n
}

func (c *checker) checkAssignments(n *node, assignments []workflow.Assignment, at place) {
	c.noteSite(n, n.scope, at)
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
