package check

import (
	"slices"

	"pawl/internal/value"
	"pawl/internal/workflow"
)

func init() { checks[workflow.ConfirmKind] = (*checker).checkConfirm }

func (c *checker) checkConfirm(n *node) {
	message := &carrier{label: "the message of " + n.ID, track: &n.asked, landed: []*point{n.done}}
	c.typeOf(n, n.Confirm.Message, n.at.in("confirm"), message)
	c.checkApprover(n, n.Confirm.By, 0, n.at.in("by"))
	if trigger := c.workflow.Trigger.Type; n.Confirm.Visitor && trigger != workflow.Form {
		c.fail(n.at.in("visitor").key(), "bad-value", "visitor asks whoever sent a form, and this trigger is %s; remove it, and whoever started the run is asked", trigger)
	}
	c.checkVisitorStays(n)
	if name := n.Confirm.Output; name != "" {
		at := n.at.in("output", 0)
		if field := c.fill(n, name, at, message); field != nil && field.Type != value.Text && field.Type != value.JSON {
			c.fail(at, "type-mismatch", "a confirmation's output gets its message, which is text, but %s is %s; name a text field", name, field.Type)
		}
	}
	n.denied = slices.Clone(n.fills)
	for i, name := range n.Confirm.Form {
		c.checkInput(n, name, n.at.in("form", i))
	}
}

// checkVisitorStays warns of a question for a form's visitor who has had their last page.
func (c *checker) checkVisitorStays(n *node) {
	c.outside.afterwards(func() { // the paths are linked by then
		if c.workflow.AsksVisitor(n.Step) && !c.workflow.Trigger.Closed() && n.alwaysAfter(responds) {
			c.warn(n.at.key(), "unheard", "an answer is the visitor's last page, and every path to %s has answered already; ask before the respond step", n.ID)
		}
	})
}

// checkInput checks a field of a confirmation's form. It keeps whatever it holds from outside.
func (c *checker) checkInput(n *node, name string, at place) {
	content := &carrier{}
	if c.workflow.Trigger.Type == workflow.Chat && n.Confirm.By == nil || n.Confirm.Visitor { // its sender may be a stranger
		c.outside.source(fromRead, &carrier{label: "the form of " + n.ID}).feed(content)
	}
	switch field := c.fill(n, name, at, content); {
	case field == nil:
	case field.Collect || field.Type == value.File:
		c.fail(at, "type-mismatch", "a confirmation's form takes no file and no field that collects; remove %s", name)
	case name == n.Confirm.Output:
		c.fail(at, "bad-value", "%s gets the question, so the form cannot fill it too; use two fields", name)
	default: // a yes that nobody gives fills nothing
		n.read(name, at, n.Confirm.OnTimeout != "confirm" && n.Confirm.Skip != "confirm", content)
	}
}
