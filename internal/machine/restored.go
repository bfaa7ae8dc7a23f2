package machine

import (
	"slices"

	"pawl/internal/journal"
	"pawl/internal/tool"
)

// A resend is a call that was sent on a person's word that it had not been made.
type resend struct {
	call  *call
	doubt int // the request that they answered
}

// holdRestored turns a write into a doubt if the run may have made it in a database that is lost,
// and reports whether it did. An idempotent write is held too: its key may have been another then.
func (c *call) holdRestored() bool {
	restored := c.m.Restored
	if restored == 0 || !c.writes || c.m.start.Test || c.doubt != nil && c.doubt.id > restored {
		return false
	}
	if slices.ContainsFunc(c.m.resends, func(r resend) bool { return r.doubt > restored && r.precedes(c) }) {
		return false // the lost run never got this far
	}
	c.emit(&journal.CallMissed{Status: tool.Unknown, Error: "the database was restored from a backup, and the call may have been made after that was taken"})
	c.raiseDoubt()
	return true
}

// precedes reports whether c is the resent call, or could start only once that had ended.
func (r resend) precedes(c *call) bool {
	for f := range r.call.lineage() {
		if f == frame(c) {
			return true
		}
		for above := range c.lineage() {
			if n := above.base(); n.parent == f {
				return n.id > r.doubt && sequential(f)
			}
		}
		if branch, ok := f.(*chain); ok && branch.plan != nil {
			return false // its agent may have gone on meanwhile
		}
	}
	return false
}

// sequential reports whether a frame starts no child while one that it started earlier is under way.
func sequential(f frame) bool {
	p, ok := f.(*pass)
	return !ok || p.step.Tasks == nil && (p.step.ForEach == nil || p.step.ForEach.Concurrency == 1)
}
