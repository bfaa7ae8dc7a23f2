package check

import (
	"slices"
	"strings"

	"pawl/internal/value"
	"pawl/internal/workflow"
)

func init() { checks[workflow.RespondKind] = (*checker).checkRespond }

func (c *checker) checkRespond(n *node) {
	r, at := n.Respond, n.at.in("respond")
	status := c.typeOf(n, r.Status, at.in("status"), nil)
	if v, constant := constantOf(r.Status); constant {
		if _, err := workflow.ResponseStatus(v, r.Body != nil, r.Redirect != nil); err != nil {
			c.fail(at.in("status"), "bad-value", "status: %v", err)
		}
	} else if !status.Fits(&value.Field{Type: value.Number}) {
		c.fail(at.in("status"), "type-mismatch", "status takes a number such as 200, not %s", describe(status))
	}
	redirect := c.typeOf(n, r.Redirect, at.in("redirect"), nil)
	if v, constant := constantOf(r.Redirect); constant {
		if _, err := workflow.RedirectAddress(v); err != nil {
			c.fail(at.in("redirect"), "bad-value", "redirect: %v", err)
		}
	} else if redirect.List || !slices.Contains([]value.Type{value.Text, value.Choice, value.JSON}, redirect.Of) {
		c.fail(at.in("redirect"), "type-mismatch", "redirect takes an address, not %s", describe(redirect))
	}
	if body := c.typeOf(n, r.Body, at.in("body"), nil); body.List && body.Of == value.File {
		c.fail(at.in("body"), "type-mismatch", "a body holds one file, and this is a list of them; choose one, as in {{ files[0] }}, or in a chat or a form give them as files")
	}
	if files := c.typeOf(n, r.Files, at.in("files"), nil); r.Files != nil {
		if _, constant := constantOf(r.Files); constant || files.Of != value.File && files.Of != value.JSON {
			c.fail(at.in("files"), "type-mismatch", `files takes a file or a list of them, such as "{{ chart }}", not %s`, describe(files))
		}
	}
	for _, header := range r.Headers {
		c.typeOf(n, header.Value, at.in("headers", header.Name), nil)
		if workflow.HeaderName(header.Name) == "content-type" && strings.Contains(workflow.Source(header.Value), "json") && r.Body.Splices() {
			c.fail(at.in("body"), "bad-value", `a quote in a value would break this JSON; write the body as a map, such as body: {name: "{{ name }}"}`)
		}
	}
	c.outside.afterwards(func() { c.checkHeard(n) }) // the paths are linked by then
}

// checkHeard warns of an answer that does not reach anyone.
func (c *checker) checkHeard(n *node) {
	trigger := c.workflow.Trigger
	switch {
	case trigger.Type != workflow.Webhook && trigger.Type != workflow.Form && trigger.Type != workflow.Chat:
		c.warn(n.at.key(), "unheard", "only a webhook or a form has a caller who waits for an answer, and this trigger is %s; change the trigger, or remove %s", trigger.Type, n.ID)
	case trigger.Closed():
		c.warn(n.at.key(), "unheard", "a form with by has no public page, so its answer shows only on the run's page; remove by, or remove %s", n.ID)
	case n.parent != nil && n.parent.ForEach != nil:
		c.warn(n.at.key(), "unheard", "a run answers once, so only the first item to reach %s does; move it after %s", n.ID, n.parent.ID)
	case trigger.Type == workflow.Form && n.Respond.Headers != nil:
		c.warn(n.at.in("respond", "headers").key(), "unheard", "a form shows its answer in its own page, which takes no headers; remove them")
	case trigger.Type == workflow.Webhook && n.Respond.Files != nil:
		c.warn(n.at.in("respond", "files").key(), "unheard", "only a chat or a form shows files; give a webhook's caller one file as the body")
	case n.alwaysAfter(responds):
		c.warn(n.at.key(), "unheard", "a run answers once, and every path to %s has answered already; remove it", n.ID)
	case trigger.Type == workflow.Webhook && n.alwaysAfter(c.outwaitsCaller):
		c.warn(n.at.key(), "unheard", "a caller is held for %s, and every path to %s waits longer; move it before the wait, or raise the trigger's hold", trigger.Patience(), n.ID)
	}
}

func responds(n *node) bool { return n.Respond != nil }

func (c *checker) outwaitsCaller(n *node) bool {
	if n.Wait == nil || n.Wait.Listens() { // whose event may come at once
		return false
	}
	v, _ := constantOf(n.Wait.For)
	length, err := value.ParseDuration(value.Format(v))
	return err == nil && length >= c.workflow.Trigger.Patience()
}

// alwaysAfter reports whether every path to a step leads through the success of a step of some sort.
func (n *node) alwaysAfter(sort func(*node) bool) bool {
	if n.home == nil || !n.reachable {
		return false
	}
	around := n.home.paths.walk([]int{0}, func(e *edge) bool { return !e.fills || !sort(n.home.nodes[e.from]) }, nil)
	return !slices.Contains(around, n.number)
}
