package machine

import (
	"bytes"

	"pawl/internal/journal"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// recordRun returns the names and addresses that are this run's own. Its recorded calls and replies hold them.
func (m *Machine) recordRun() journal.RunMock {
	mock := journal.RunMock{ID: m.shownID(), URL: m.shownURL()}
	if owner := m.talk.owner(); m.talk.sender() != "" && owner != m.talk.sender() {
		mock.Owner = owner
	}
	events := m.callbackEvents()
	if len(events) > 0 {
		mock.Callbacks = map[string]string{}
	}
	for _, f := range m.frames {
		switch f := f.(type) {
		case *pass:
			for event := range events {
				key, address := f.callback(event)
				mock.Callbacks[key] = address
			}
		case *chain:
			if p := f.plan; p != nil && p.chain == f {
				if mock.Plans == nil {
					mock.Plans = map[string]journal.Replies[string]{}
				}
				mock.Plans[p.starter.path()] = append(mock.Plans[p.starter.path()], p.name())
			}
		}
	}
	return mock
}

// callbackEvents returns the events for which the run may have handed out an address.
func (m *Machine) callbackEvents() map[string]bool {
	if m.start.Secret == "" || !bytes.Contains(value.Encode(m.program), []byte("callback(")) {
		return nil
	}
	events := map[string]bool{}
	m.program.waitsIn(m.program.Workflow.Steps, func(w *workflow.Wait) bool {
		if w.Event != "" {
			events[w.Event] = true
		}
		return false
	})
	return events
}
