package check

import (
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// checkVerify checks the read that settles a doubt about the write of a binding.
func (c *checker) checkVerify(write *use, b workflow.Binding, at place) {
	v, n := b.Verify, write.node
	knowsWrite := n.with("arguments", untyped, &carrier{}).with("idempotency_key", &value.Field{Type: value.Text}, &carrier{})
	if v == nil { // or not finished yet
		c.noteSite(n, knowsWrite.with("result", untyped, nil), at)
		c.noteSite(n, knowsWrite, at.in("with"))
		return
	}
	switch s := write.signature; {
	case c.standsForSeveral(b.Tool):
		c.fail(at.key(), "bad-value", "verify belongs to one tool, and %s stands for several; bind that tool by its name", b.Tool)
		return
	case s != nil && s.Nested:
		c.fail(at.key(), "bad-value", "%s is never in doubt, only the writes within it are; put verify on those", s.Name)
	}
	if c.standsForSeveral(v.Tool) {
		c.fail(at.in("action"), "unknown-tool", "verify calls one tool, and %s stands for several; name the one", v.Tool)
		return
	}
	c.checkToolName(v.Tool, at.in("action"))
	read, outer := newUse(n, c.reach(v.Tool)), n.scope
	defer func() { n.scope = outer }()
	n.scope = knowsWrite
	c.checkArguments(read, v.With, at.in("with"))
	c.checkRequired(read, at.in("action"))
	c.checkReads(read, at.in("action"), "verify calls a tool without asking anyone")
	if read.signature != nil {
		c.checkBucket(read, false, at.in("action"))
	}
	n.scope = n.with("result", c.shaped(read.signature.result()), &carrier{})
	if t := c.typeOf(n, v.DoneIf, at.in("done_if"), nil); t.List || t.Of != value.Boolean && t.Of != value.JSON {
		c.fail(at.in("done_if"), "type-mismatch", "done_if must be true or false, but this is %s", describe(t))
	} else if len(v.DoneIf.Parts("result")) == 0 {
		c.fail(at.in("done_if"), "bad-value", "done_if does not read result, so it cannot tell whether the write happened")
	}
	c.typeOf(n, v.Result, at.in("result"), nil)
}

func (c *checker) standsForSeveral(name string) bool {
	_, operation := tool.Split(name)
	_, isToolset := c.workflow.Toolsets[name]
	return isToolset || operation == "*"
}
