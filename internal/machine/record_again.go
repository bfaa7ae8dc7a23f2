package machine

import (
	"slices"
	"strings"

	"pawl/internal/journal"
)

// setbacks keeps the failures that a recording must play again although they were overcome: those
// of a branch that the same call, made again, took up. Without them that call would write anew.
// And it counts the lost attempts that a verify looked for, since those reads are among the run's calls.
type setbacks struct {
	count   map[int]int // by frame, the failures since the last resume that are not kept yet
	kept    map[*journal.Error]bool
	refused map[*call][]journal.ToolMock
	denied  map[*request]bool
	lookups map[*call]int // the reads of a write's verify
	resent  map[*call]int // those of them that another attempt followed
}

func newSetbacks() *setbacks {
	return &setbacks{map[int]int{}, map[*journal.Error]bool{}, map[*call][]journal.ToolMock{}, map[*request]bool{}, map[*call]int{}, map[*call]int{}}
}

// note takes an event before the machine does.
func (s *setbacks) note(m *Machine, e journal.Event, mocks *journal.Mocks, bases map[*agent]string) {
	switch b := e.Body.(type) {
	case *journal.RunResumed:
		clear(s.count)
	case *journal.CallEnded, *journal.StepEnded:
		s.count[e.Of]++
	case *journal.CallOpened:
		if write, ok := m.frame(e.Of).(*call); ok {
			s.lookups[write]++
		}
	case *journal.CallSent:
		if write, ok := m.frame(e.Of).(*call); ok && s.lookups[write] > 0 {
			s.resent[write] = s.lookups[write]
		}
	case *journal.TimerSet:
		if b.Retry != nil {
			s.count[e.Of]++
		}
	case *journal.BranchStarted:
		if branch := m.frame(b.Continues); branch != nil {
			s.keep(branch, mocks, bases)
		}
	}
}

func (s *setbacks) keep(branch frame, mocks *journal.Mocks, bases map[*agent]string) {
	for _, f := range branch.base().m.frames[branch.base().id:] {
		if f == nil || f.base().err == nil || s.kept[f.base().err] || !f.base().within(branch) {
			continue
		}
		times := max(s.count[f.base().id], 1)
		delete(s.count, f.base().id)
		s.kept[f.base().err] = true
		switch f := f.(type) {
		case *pass:
			if a, ok := f.work.(*agent); ok && f.err.Code == codeModel {
				mocks.Models[f.path()] = append(mocks.Models[f.path()], slices.Repeat([]journal.ModelMock{a.failureMock(bases)}, times)...)
			} else if f.status == journal.Denied {
				s.denied[f.asked] = true
			}
		case *call:
			if f.status == journal.Denied {
				s.denied[f.asked] = true
			} else if f.status == journal.Failed && f.doubt == nil {
				s.refused[f] = append(s.refused[f], slices.Repeat([]journal.ToolMock{f.failureMock()}, times)...)
			}
		}
	}
}

func (a *agent) failureMock(bases map[*agent]string) journal.ModelMock {
	return journal.ModelMock{Error: a.err.Message, Basis: bases[a]}
}

func (c *call) failureMock() journal.ToolMock {
	return journal.ToolMock{When: c.current(), Error: strings.TrimPrefix(c.err.Message, c.name+": "), Status: c.err.Status}
}
