package machine

import "pawl/internal/journal"

// RequestOf returns the request that an event opens or is about, as it stands now, or else nil.
func (m *Machine) RequestOf(e journal.Event) *journal.Request {
	for _, id := range []int{e.Seq, e.Of} {
		if r, ok := m.frame(id).(*request); ok {
			return &r.Request
		}
	}
	return nil
}

// Request returns one of the run's requests as people see it, and whether it is a doubt whose retry
// has to wait for the run to be resumed.
func (m *Machine) Request(id string) (view journal.Request, held bool) {
	_, seq := journal.SplitID(id)
	if r, ok := m.frame(seq).(*request); ok {
		return r.view(), r.held()
	}
	return view, false
}

// view brings an open request up to date: calls beside its own may have written since it opened,
// and a doubt of format 1 does not state its quorum.
func (r *request) view() journal.Request {
	view := r.Request
	if r.ended() {
		return view
	}
	view.History = r.m.history(&view, r.parent.base())
	if c, ok := r.parent.(*call); ok && r.Kind == journal.Doubt && !r.Test {
		view.Quorum = c.binding().Approval.Quorum
	}
	return view
}

// held reports whether the request is a doubt whose call cannot be sent again until a resume.
func (r *request) held() bool {
	c, ok := r.parent.(*call)
	return ok && c.doubt == r && c.halted() && (r.Answer == nil || r.Answer.Decision == journal.Retry)
}
