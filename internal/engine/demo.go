package engine

import (
	"maps"
	"slices"

	"pawl/internal/chat"
	"pawl/internal/config"
	"pawl/internal/journal"
	"pawl/internal/service/shop"
	"pawl/internal/workflow"
)

// A Demo is what stands in for a model that a demo does not have.
type Demo struct {
	// Script plays the agents of the Scripted workflows, whose runs are real. It returns nil for any other.
	Script   func(chat.Request) *chat.Reply
	Scripted []string
	Mocks    map[string]*journal.Mocks // by workflow; those run as test runs
}

// SetDemo makes this the engine of a demo, which publishes workflows without a mail account. It is
// called before anything is served.
func (e *Engine) SetDemo(demo *Demo) { e.demo = demo }

// InDemo reports whether this is the engine of a demo.
func (e *Engine) InDemo() bool { return e.demo != nil }

// Scripted reports whether this is a demo that has no model. One that is connected takes over at once.
func (e *Engine) Scripted() bool {
	return e.InDemo() && e.Snapshot().Models.Ready(config.DefaultModel) != nil
}

// Mocked reports whether a workflow is an example that such a demo runs as a test run.
func (e *Engine) Mocked(workflow string) bool { return e.Scripted() && e.demo.Mocks[workflow] != nil }

// Refunds returns what the demo shop has paid.
func (e *Engine) Refunds() ([]shop.Refund, error) { return shop.Refunds(e.dataDir) }

// modelsReady is that of the snapshot, but for a workflow whose agents the script plays.
func (e *Engine) modelsReady(w *workflow.Workflow, names []string) error {
	if e.Scripted() && slices.Contains(e.demo.Scripted, w.Name) {
		return nil
	}
	return e.Snapshot().modelsReady(w, names)
}

// play returns the script's reply, or nil.
func (e *Engine) play(request chat.Request) *chat.Reply {
	if !e.Scripted() {
		return nil
	}
	return e.demo.Script(request)
}

// rehearse turns a start of a Mocked workflow into a test run. One that brings its own mocks borrows
// only the replies that it lacks.
func (e *Engine) rehearse(name string, start *journal.RunStarted) {
	if !e.Mocked(name) {
		return
	}
	switch lent := e.demo.Mocks[name]; {
	case start.Mocks == nil:
		start.Test, start.Mocks = true, lent
	case lent.Models != nil:
		own := *start.Mocks
		own.Models = maps.Clone(lent.Models)
		maps.Copy(own.Models, start.Mocks.Models)
		start.Mocks = &own
	}
}
