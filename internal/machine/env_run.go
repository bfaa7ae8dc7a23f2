package machine

import (
	"cmp"
	"fmt"

	"pawl/internal/expression"
	"pawl/internal/journal"
)

var _ expression.RunEnv = env{}

func (e env) Starter() string { return e.at.m.starter() }

func (m *Machine) starter() string {
	return cmp.Or(cmp.Or(m.start.Mocks, noMocks).Starter, m.start.Starter)
}

func (e env) Request() map[string]any { return e.at.m.hookRequest().Value() }

func (m *Machine) hookRequest() *journal.HookRequest {
	return cmp.Or(cmp.Or(m.start.Mocks, noMocks).Request, m.start.Request)
}

func (e env) Run() map[string]any {
	m := e.at.m
	return map[string]any{"id": m.shownID(), "url": m.shownURL(), "workflow": m.program.Workflow.Name}
}

func (m *Machine) runMock() journal.RunMock { return cmp.Or(m.start.Mocks, noMocks).Run }

// shownID is the run's id wherever that becomes a value, which a saved test must be able to repeat.
func (m *Machine) shownID() string { return cmp.Or(m.runMock().ID, m.id) }

func (m *Machine) shownURL() string { return cmp.Or(m.runMock().URL, m.limits.RunsURL+m.shownID()) }

// Seed names the evaluation by where it stands in the run.
func (e env) Seed() string { return fmt.Sprintf("%s %q%s", e.at.m.seed(), e.place, e.at.position()) }

// position says where a frame stands in the run. The numbers of events would not do: they
// differ in a fork, in a replay, and with the order in which parallel branches move.
func (n *node) position() (position []byte) {
	for f := range n.lineage() {
		switch f := f.(type) {
		case *pass:
			position = fmt.Appendf(position, " %q %d", f.path(), f.lap)
		case *call:
			position = fmt.Appendf(position, " %d", f.number)
		}
	}
	return position
}

// seed is the id of the run, or of the first run that it was forked from.
func (m *Machine) seed() string {
	return cmp.Or(cmp.Or(m.start.Mocks, noMocks).Seed, m.start.Origin.Seed, m.id)
}
