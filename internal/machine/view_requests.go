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

// Background returns what has to be known beside a request that is still to be acted on: its history
// up to now, and whether a retry would have to wait for the run to be resumed.
func (m *Machine) Background(id string) (history journal.History, held bool) {
	_, seq := journal.SplitID(id)
	r, ok := m.frame(seq).(*request)
	if !ok {
		return history, false
	}
	return r.view().History, r.held()
}

// view brings an open request's history up to date: calls beside its own may have written since.
func (r *request) view() journal.Request {
	view := r.Request
	if !r.ended() {
		view.History = r.m.history(&view, r.parent.base())
	}
	return view
}

// held reports whether the request is a doubt whose call cannot be sent again until a resume.
func (r *request) held() bool {
	c, ok := r.parent.(*call)
	return ok && c.doubt == r && c.halted() && (r.Answer == nil || r.Answer.Decision == journal.Retry)
}
