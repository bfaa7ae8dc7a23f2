package machine

import "pawl/internal/journal"

// visitor names whoever sent the run's form, or is "" if they have no page. They are not the run's
// starter, since they get only the requests that the author has addressed to them.
func (m *Machine) visitor() string {
	if !m.start.Visitor {
		return ""
	}
	return "visitor:" + m.id
}

// visitor returns the run's visitor, if the pass's step asks them.
func (p *pass) visitor() string {
	if !p.chain.program.Workflow.AsksVisitor(p.step) {
		return ""
	}
	return p.m.visitor()
}

// Response returns what a respond step has given, or nil.
func (t *Talk) Response() *journal.Response { return t.m.response }

// AskedOfVisitor returns the open confirmations and questions that are for the sender of the run's form, oldest first.
func (t *Talk) AskedOfVisitor() (asked []string) {
	for _, id := range t.m.open {
		if r := t.m.frames[id].(*request); t.m.start.Visitor && r.Starter == t.m.visitor() && r.ForSender() {
			asked = append(asked, r.ID)
		}
	}
	return asked
}
