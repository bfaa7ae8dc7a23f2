package machine

import "pawl/internal/journal"

// A case of an evaluation goes as far as it can without a person and without a write. It never makes
// up an answer or a result, on which the rest of the run would then be scored.

// holdCase has a write without a mock wait as if for an approval, unless a mock has just given it one.
func (c *call) holdCase() bool {
	if c.m.start.Evaluation == "" || c.asked != nil {
		return false
	}
	c.request(journal.Approval, journal.AskToCall(c.name, ""))
	return true
}

// endHeldCase ends a case once all of its branches have ended or are waiting for a person.
func (m *Machine) endHeldCase() {
	if m.start.Evaluation == "" || len(m.open) == 0 || m.root.ended() || len(m.queue)+len(m.flying)+len(m.gated)+len(m.timers) > 0 {
		return
	}
	m.emit(journal.Root, &journal.RunEnded{Status: journal.Stopped, Reason: "A case of an evaluation ends where the run would write or wait for a person."})
}
