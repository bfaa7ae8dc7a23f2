package machine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// shownWaits bounds the waits in a run's view.
const shownWaits = 100

// A Wait is an event or a reply that a step waits for.
type Wait struct {
	Step    string    `json:"step"`
	Event   string    `json:"event,omitempty"`
	Key     string    `json:"key,omitempty"`
	ReplyTo string    `json:"reply_to,omitempty"` // a mail's message_id
	Until   time.Time `json:"until,omitzero"`
}

// Signals is what a run has of events and replies.
type Signals struct{ m *Machine }

// Signals returns that part of the run.
func (m *Machine) Signals() Signals { return Signals{m} }

// Waits returns the first of the run's open waits.
func (s Signals) Waits() (waits []Wait) {
	for _, l := range s.m.listeners {
		if w := l.opened; !l.halted() {
			waits = append(waits, Wait{Step: l.path(), Event: w.Event, Key: w.Key, ReplyTo: w.ReplyTo, Until: w.Until})
		}
		if len(waits) == shownWaits {
			break
		}
	}
	return waits
}

// A signal is one that has reached the run, and that no wait has taken.
type signal struct {
	*journal.Signalled
	seq int
}

// Untaken returns how many signals the run keeps for later waits.
func (s Signals) Untaken() int { return len(s.m.signals) }

func (m *Machine) noteSignal(seq int, s *journal.Signalled) {
	m.signals = append(m.signals, signal{s, seq})
	for _, stored := range s.Files {
		m.files = append(m.files, tool.File{Stored: stored, Mark: value.External})
	}
}

func (m *Machine) takeSignal(seq int) *journal.Signalled {
	at := slices.IndexFunc(m.signals, func(s signal) bool { return s.seq == seq })
	taken := m.signals[at].Signalled
	m.signals = without(m.signals, at)
	return taken
}

// offer gives the signal that was just journaled to the oldest wait that takes it.
func (m *Machine) offer(s *journal.Signalled) {
	if at := slices.IndexFunc(m.listeners, func(l *listener) bool { return l.takes(s) && !l.halted() }); at >= 0 {
		m.listeners[at].emit(&journal.WaitEnded{Signal: m.Seq()})
	}
}

// noteFollowUp remembers which mail a reminder follows, since a reply to that one may have come before the reminder left.
func (m *Machine) noteFollowUp(f frame, ended *journal.CallEnded) {
	c, _ := f.(*call)
	if c == nil || c.name != "mail.reply" {
		return
	}
	result, _ := ended.Result.(map[string]any)
	id, _ := result["message_id"].(string)
	first, _ := c.current()["message_id"].(string)
	if m.followUps == nil {
		m.followUps = map[string]string{}
	}
	m.followUps[id] = cmp.Or(m.followUps[first], first)
}

// ExpectsReply reports whether the run waits for a reply, or may yet come to do so.
func (s Signals) ExpectsReply() bool {
	return !s.m.root.ended() && s.m.program.waitsIn(s.m.Ahead(""), forReply)
}

// WaitsForReplies reports whether any step waits for a reply.
func (p *Program) WaitsForReplies() bool { return p.waitsIn(p.Workflow.Steps, forReply) }

// WaitsForEvents reports whether any step waits for an event.
func (p *Program) WaitsForEvents() bool {
	return p.waitsIn(p.Workflow.Steps, func(w *workflow.Wait) bool { return w.Event != "" })
}

func forReply(w *workflow.Wait) bool { return w.ReplyTo != nil }

// waitsIn looks for a wait among steps, and in the flows and workflows that they may call.
func (p *Program) waitsIn(steps []*workflow.Step, wanted func(*workflow.Wait) bool) bool {
	seen := map[*workflow.Flow]bool{}
	var holds func(*workflow.Step) bool
	calls := func(b workflow.Binding) bool {
		if called := p.Called[b.Tool]; called != nil {
			return called.waitsIn(called.Workflow.Steps, wanted)
		}
		_, flow := p.flow(b.Tool)
		if flow == nil || seen[flow] {
			return false
		}
		seen[flow] = true
		return slices.ContainsFunc(flow.Steps, holds)
	}
	holds = func(step *workflow.Step) bool {
		switch {
		case step.Wait != nil:
			return wanted(step.Wait)
		case step.Action != nil:
			return calls(step.Action.Binding)
		case step.Agent != nil:
			return slices.ContainsFunc(p.bindings(step), calls)
		}
		return slices.ContainsFunc(step.Contents().Children(), holds)
	}
	return slices.ContainsFunc(steps, holds)
}

// itemPath returns the positions of the items that hold a frame, the outermost first.
func (n *node) itemPath() (path string) {
	for item, each := n.item(); item != nil; item, each = each.item() {
		path = strconv.Itoa(item.index) + "." + path
	}
	return path
}

// callsAround yields the names of the calls of flows and workflows that hold a frame, the innermost first, with their chains.
func (n *node) callsAround(yield func(string, *chain) bool) {
	for f := range n.lineage() {
		if c, ok := f.(*chain); ok && c.started != nil && c.plan == nil {
			if sum := sha256.Sum256(c.position()); !yield(hex.EncodeToString(sum[:8]), c) {
				return
			}
		}
	}
}

// standsAt reports whether a wait in this frame takes the callbacks that were handed out at a place.
func (n *node) standsAt(place journal.CallbackPlace) bool {
	if item := n.itemPath(); !strings.HasPrefix(item, place.Item) && !strings.HasPrefix(place.Item, item) {
		return false
	}
	for name := range n.callsAround {
		if name == place.Call {
			return true
		}
	}
	return place.Call == ""
}

// Callback returns the address at which a post becomes an event of this run.
func (e env) Callback(event string) (string, error) {
	if m := e.at.m; !m.program.waitsIn(m.program.Workflow.Steps, forEvent(event)) {
		return "", fmt.Errorf("no step waits for the event %s, so a callback would lead nowhere", value.Brief(event))
	} else if m.start.Secret == "" {
		return "", errors.New("this run takes no callbacks")
	}
	_, address := e.at.callback(event)
	return address, nil
}

// callback returns the address that this frame hands out for an event, and its key among the mocks.
func (n *node) callback(event string) (key, address string) {
	m, place := n.m, journal.CallbackPlace{Item: n.itemPath()}
	for name, c := range n.callsAround {
		if c.program.waitsIn(c.graph.Steps(), forEvent(event)) { // one that only hands the address out leaves it to whatever waits later
			place.Call = name
			break
		}
	}
	key = strings.TrimSuffix(event+"/"+strings.TrimSuffix(place.Item+place.Call, "."), "/")
	mocked := m.runMock().Callbacks
	return key, cmp.Or(mocked[key], mocked[event], m.limits.CallbacksURL+m.id+"/"+m.start.CallbackPath(event, place))
}

func forEvent(event string) func(*workflow.Wait) bool {
	return func(w *workflow.Wait) bool { return w.Event == event && event != "" }
}
