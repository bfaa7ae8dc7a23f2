package machine

import (
	"time"

	"pawl/internal/journal"
)

// A Retry is a failed call or step that the run waits to try again.
type Retry struct {
	Error *journal.Error `json:"error"`
	Tool  string         `json:"tool,omitempty"`
	At    time.Time      `json:"at"`
}

// retries knows which frames sleep because something has failed.
type retries struct {
	causes map[int]*journal.Error // by frame
	// last is the failure in the event before. The journal does not repeat it in the timer that follows.
	last *journal.Error
	of   int
}

func (r *retries) note(e journal.Event) {
	cause := r.last
	if r.of != e.Of {
		cause = nil
	}
	r.last, r.of = nil, e.Of
	switch b := e.Body.(type) {
	case *journal.ModelFailed:
		r.last = failure(codeModel, "%s", b.Message)
	case *journal.CallMissed:
		if b.Until.IsZero() { // else the timer only outwaits a process that may still send
			r.last = failure(codeTool, "%s", b.Error)
		}
	case *journal.TimerFired:
		delete(r.causes, e.Of)
	case *journal.TimerSet:
		if b.Retry != nil {
			cause = b.Retry
		}
		if r.causes == nil && cause != nil {
			r.causes = map[int]*journal.Error{}
		}
		if delete(r.causes, e.Of); cause != nil {
			r.causes[e.Of] = cause
		}
	}
}

// nextRetry returns the retry that is due first, or nil.
func (m *Machine) nextRetry() *Retry {
	var first *node
	for id := range m.retries.causes {
		f := m.frame(id)
		if f == nil || f.base().ended() || f.base().halted() {
			continue
		}
		if n := f.base(); first == nil || n.until.Before(first.until) || n.until.Equal(first.until) && n.id < first.id {
			first = n
		}
	}
	if first == nil {
		return nil
	}
	cause := *m.retries.causes[first.id]
	retry := &Retry{Error: &cause, At: first.until}
	cause.Step, retry.Tool = first.describe()
	return retry
}

// Bare returns the retry, which may be nil, with a BareError.
func (r *Retry) Bare() *Retry {
	if r == nil {
		return nil
	}
	return &Retry{Error: BareError(r.Error), Tool: r.Tool, At: r.At}
}
