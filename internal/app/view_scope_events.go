package app

import (
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
)

// entries returns events as the caller may see them. One that they may not see keeps its place, as
// a hidden one, so that every viewer counts a run's events alike and can take a stream up again.
func (s viewScope) entries(whole []runner.Entry) []runner.Entry {
	if s.as == machine.Developer {
		return whole
	}
	entries := make([]runner.Entry, len(whole))
	for i, e := range whole {
		if body := s.body(e); body != nil {
			entries[i] = runner.Entry{Seq: e.Seq, At: e.At, Type: e.Type, Of: e.Of, Step: e.Step, Tool: e.Tool, Data: body}
		} else {
			entries[i] = runner.Entry{Seq: e.Seq, At: e.At, Type: runner.Hidden, Data: struct{}{}}
		}
	}
	return entries
}

// update also keeps back what a model is saying, which may quote anything that it has read.
func (s viewScope) update(whole runner.Update) (seen runner.Update, anything bool) {
	if s.as == machine.Developer {
		return whole, true
	}
	return runner.Update{Entries: s.entries(whole.Entries)}, len(whole.Entries) > 0
}

func (s viewScope) body(e runner.Entry) journal.Body {
	switch {
	case e.Request != nil && s.reads(e.Request):
		if opened, ok := e.Data.(*journal.RequestOpened); ok {
			return &journal.RequestOpened{Request: opened.Request}
		}
		return e.Data
	case s.as == machine.Starter:
		return s.progress(e)
	}
	switch b := e.Data.(type) {
	case *journal.RunStarted:
		return &journal.RunStarted{Test: b.Test, Starter: b.Starter}
	case *journal.RunEnded:
		return &journal.RunEnded{Status: b.Status}
	case *journal.RunResumed:
		return b
	}
	return nil
}

// progress returns what a run's starter sees of an event, or nil.
func (s viewScope) progress(e runner.Entry) journal.Body {
	switch b := e.Data.(type) {
	case *journal.RunResumed, *journal.StepStarted, *journal.TimerFired, *journal.Told, *journal.RequestWithdrawn:
		return b
	case *journal.RunStarted:
		return &journal.RunStarted{Test: b.Test, Starter: b.Starter, ByHand: b.ByHand, Fields: b.Fields, Fork: b.Fork, From: b.From}
	case *journal.RunEnded:
		return &journal.RunEnded{Status: b.Status, Reason: b.Reason, Error: machine.StatedError(b.Error), By: b.By}
	case *journal.BranchStarted:
		return &journal.BranchStarted{Index: b.Index, Continues: b.Continues}
	case *journal.BranchEnded:
		return &journal.BranchEnded{Status: b.Status, Error: machine.BareError(b.Error)}
	case *journal.StepEnded:
		return &journal.StepEnded{Status: b.Status, Next: b.Next, Error: machine.BareError(b.Error), FailedItems: b.FailedItems, TimedOut: b.TimedOut}
	case *journal.WaitOpened:
		return &journal.WaitOpened{Event: b.Event, Until: b.Until}
	case *journal.WaitEnded:
		return b
	case *journal.TimerSet:
		return &journal.TimerSet{Until: b.Until, Retry: machine.BareError(b.Retry)}
	case *journal.CallOpened:
		return &journal.CallOpened{Index: b.Index, Tool: b.Tool}
	case *journal.CallEnded:
		return &journal.CallEnded{Status: b.Status, Error: machine.BareError(b.Error)}
	case *journal.RequestOpened:
		outline, _ := s.request(&b.Request)
		return &journal.RequestOpened{Request: outline}
	case *journal.RequestAnswered:
		return &journal.RequestAnswered{Answer: verdict(b.Answer)}
	}
	return nil
}
