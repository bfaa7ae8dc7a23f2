package machine

import (
	"fmt"
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/value"
)

// namedWrites bounds the writes that an error lists.
const namedWrites = 20

// start starts the call's flow, workflow or plan. If its step has made the same call before, and
// that wrote and then failed, it goes on from there instead: starting anew would write again.
func (c *call) start(started *journal.BranchStarted) {
	switch earlier := c.unfinished(started); {
	case earlier == nil:
		c.emit(started)
	case !earlier.ended():
		c.refuse(codeRefused, "the same call is under way already")
	case doubted(earlier.err) && !c.resumed:
		c.fail(earlier.err)
	default:
		c.emit(&journal.BranchStarted{Continues: earlier.id})
	}
}

// unfinished returns the branch of the same call made earlier, if it has written and has failed or
// been stopped. One that is under way again counts only where there is no other. A plan need not
// have written, because plan.resume could later set it going beside its copy.
func (c *call) unfinished(started *journal.BranchStarted) (found *chain) {
	for _, earlier := range c.earlierCalls() {
		b := earlier.branch
		same := b != nil && earlier.name == c.name && b.setBack() && value.Equal(inputOf(b.started), inputOf(started))
		if !same || b.plan == nil && len(b.writes()) == 0 {
			continue
		}
		if found = b; b.ended() {
			return b
		}
	}
	return found
}

// earlierCalls returns the calls of an agent's earlier turns, or of an action's failed passes.
func (c *call) earlierCalls() (calls []*call) {
	a, ok := c.pass.work.(*agent)
	if !ok {
		return c.pass.chain.failedCalls[c.pass.step.ID]
	}
	for _, t := range a.turns[:len(a.turns)-1] {
		calls = append(calls, t.calls...)
	}
	return calls
}

// setBack reports whether a call's branch has gone wrong, and has not given a result since.
func (c *chain) setBack() bool {
	if c.status == journal.Succeeded {
		// Its steps are done, but its result could not be made, or not be kept.
		return c.plan == nil && (c.caller.status != journal.Succeeded || c.caller.pass.status == journal.Failed)
	}
	return c.setbacks > 0
}

// inputOf returns what a branch is started with, without the marks.
func inputOf(started *journal.BranchStarted) any {
	if started.Plan != nil {
		return string(value.Encode(started.Plan.Steps))
	}
	given := []any{started.Value}
	for _, w := range started.Fields {
		given = append(given, w.Field, w.Value)
	}
	return given
}

// takeUp makes the call await the branch of an earlier one. Within a pass the branch keeps its parent.
// From an earlier pass it moves here, since nothing goes on under a pass that has ended.
func (c *call) takeUp(b *chain) {
	if b.caller.pass != c.pass {
		b.parent = c
	}
	c.branch, b.caller = b, c
	if b.plan != nil {
		b.plan.reported = false
	}
	if b.status != journal.Succeeded {
		b.reopen()
	}
}

// writes names the writes that were made in a branch, or may have been. It leaves their arguments
// out, since those may be hidden from whoever called.
func (c *chain) writes() (names []string) {
	add := func(tool, path string, wrote, unclear bool) {
		name := tool + " in " + strings.TrimPrefix(journal.Place(path), journal.Place(c.prefix))
		if wrote {
			names = append(names, name)
		} else if unclear {
			names = append(names, "perhaps "+name)
		}
	}
	for id := c.id; id < len(c.m.frames); id++ {
		if made, ok := c.m.frames[id].(*call); ok && made.within(c) {
			add(made.name, made.pass.path(), made.madeWrite(), made.unclear)
		} else if r := c.m.stub(id); r != nil && (r.wrote || r.unclear) && r.each.within(c) {
			add(r.tool, r.path, r.wrote, r.unclear)
		}
	}
	slices.Sort(names)
	if more := len(names) - namedWrites; more > 0 {
		names = append(names[:namedWrites], fmt.Sprintf("and %d more", more))
	}
	return names
}

// madeWrite is wrote, but also counts an entry in a bucket.
func (c *call) madeWrite() bool {
	return c.wrote() || c.name == entryTool && c.status == journal.Succeeded
}

// failBranch fails a call of a flow or workflow. Its error names the writes that were made, unless
// it is on its way to an outer call, which then names them with its own.
func (c *call) failBranch(err *journal.Error) {
	_, byAgent := c.pass.work.(*agent)
	if names := c.branch.writes(); len(names) > 0 && !doubted(err) && (byAgent || !c.inCall()) {
		message := strings.TrimRight(err.Message, ". \n") + ". These writes of " + c.name + " were made, and stay made: " + strings.Join(names, ", ")
		if byAgent {
			message += ". The same call again goes on from where it failed. With other arguments it starts anew, and writes again."
		}
		err = new(*err)
		err.Message = message
	}
	c.emit(&journal.CallEnded{Status: journal.Failed, Mark: c.branch.met, Error: err})
}

func (c *call) inCall() bool {
	for f := range c.pass.lineage() {
		if _, ok := f.(*call); ok {
			return true
		}
	}
	return false
}
