// Package machine turns a definition and a run's events into its state and its next commands.
//
// It is pure: it has no clock, randomness, I/O or goroutine, and depends on no map's order. A run is
// a tree of frames. Each frame has two methods that keep to their own side: apply folds an event
// into the state and decides nothing, and advance looks at the state, decides, and changes it only
// by emitting events. Since advance reads nothing but state, a run that was folded from its journal
// goes on just as the one that wrote it.
//
// The caller gets a machine from Start or Load, and then repeats:
//
//  1. Call Advance, and do the Work that it returns.
//  2. If the machine is Busy, go back to 1. Otherwise wait for an outcome, a letter or the time Due.
//  3. Hand an outcome to Return, and a letter to Deliver.
//
// Once the machine is Idle and its events are on disk, the caller may drop it.
package machine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/tool"
)

// quota bounds the events of one Advance, so that a long run saves as it goes and notices a stop.
const quota = 4096

// Limits are the operator's bounds on a run, as they are today. They may differ after a restart, so
// what they decide is journaled, and is not decided again.
type Limits struct {
	ValueBytes      int
	ShownCharacters int
	Items           int
	Depth           int
	ToolCall        time.Duration
	ModelCall       time.Duration

	RunsURL      string // no bound, but as changeable: with a run's id after it, that run's page
	CallbacksURL string // likewise, the start of its callbacks
}

// A Machine is one run. It is not safe for concurrent use.
type Machine struct {
	// Contested says that the run's previous owner may still be alive, and about to send a write. Like
	// Restored it is not in the journal, so the caller sets it before the first Advance.
	Contested bool
	// Restored is the last event of a run that may have gone on in a database that is lost, or 0.
	// Its writes are doubts until a person says that one which came before them was not made.
	Restored int
	// Gate, if set, is asked before each call of a tool or a model.
	Gate Gate

	id      string
	program *Program
	limits  Limits
	retries retries

	start  *journal.RunStarted
	root   *chain
	frames []frame // at the Seq of the event that opened each; nil at other events, and once it is compacted
	stubs  []*stub // likewise, of those that are
	open   []int   // the open requests, in order
	doubts []*request
	passes int
	meter
	past    past
	resends []resend
	reason  string
	mocked  map[string]int // how often each list of mocks was used
	began   time.Time
	last    time.Time

	talk Talk

	concurrencyKey string
	response       *journal.Response
	failedItems    int             // that for_each steps have skipped
	repaired       map[string]bool // the models whose replies have had to be repaired

	files   []tool.File
	columns []string // see tool.Call

	listeners []*listener // the open waits, oldest first
	signals   []signal
	followUps map[string]string // for each of its reminders, the id of the first mail

	sighted *tool.Sightings // see urls
	unread  []exchange
	trail   trail // nil unless the program may ask

	// None of this is in the journal; advance works it out again after a restart.
	now       time.Time
	queue     []frame
	flying    map[int]bool
	gated     map[int]bool // the calls that the gate holds
	timers    agenda
	deadlines agenda // of requests
	events    []journal.Event
	commands  []Command
	counting  counting

	viewed struct { // by Steps
		events int
		waits  map[int]bool
	}
}

// Work is what a machine wants done. It is handed out once, and the machine goes on as if its events
// were saved. So a caller that cannot save them must drop the machine, and Load another.
type Work struct {
	// Events must be appended to the journal in this order, after those of all earlier Work, since
	// a Seq is a position there. Several Works may share a commit, and the caller may Advance while
	// one is under way. Nobody may be told of an event before it is on disk: a crash would take it back.
	Events []journal.Event

	// Commands are to be started in this order, and may run at the same time.
	//
	// A Durable one must wait until these Events and all earlier ones are on disk, and must be dropped
	// if that fails. They record that the write is about to be made, which is all that keeps the next
	// owner from making it again.
	//
	// Any other may start at once, since a crash only makes the run ask again.
	Commands []Command
}

// Empty returns a machine to which the caller applies a run's events, from the first on.
func Empty(id string, program *Program, limits Limits) *Machine {
	return &Machine{id: id, program: program, limits: limits, frames: make([]frame, 1, 32)}
}

// Start returns the machine of a new run. Its first event comes with the first Work.
func Start(id string, program *Program, limits Limits, start *journal.RunStarted, now time.Time) *Machine {
	m := Empty(id, program, limits)
	m.tick(now)
	m.emit(journal.Root, start)
	return m
}

// Load returns the machine that a run's events leave behind. It takes all of them, in order, and the
// program that the run started with. It decides nothing, so the caller need not own the run.
func Load(id string, program *Program, limits Limits, events []journal.Event) (*Machine, error) {
	m := Empty(id, program, limits)
	for _, e := range events {
		if err := m.Apply(e); err != nil {
			return nil, err
		}
	}
	if m.root == nil {
		return nil, m.damaged()
	}
	return m, nil
}

// Apply folds in the next event from the journal, for a caller that follows a run. The events in a
// machine's own Work are applied already.
func (m *Machine) Apply(e journal.Event) error {
	_, starts := e.Body.(*journal.RunStarted)
	if e.Seq != len(m.frames) || starts != (e.Seq == journal.Root) || !starts && m.frame(e.Of) == nil {
		return m.damaged()
	}
	m.apply(e)
	return nil
}

// Seq returns the number of the run's last event.
func (m *Machine) Seq() int { return len(m.frames) - 1 }

// Started returns the run's first event.
func (m *Machine) Started() *journal.RunStarted { return m.start }

// Renew makes a machine that was kept from earlier go on as one that is loaded anew would: under the
// limits of today, and with its held calls asking the gate again.
func (m *Machine) Renew(limits Limits) {
	m.limits = limits
	m.wakeAll(slices.Collect(maps.Keys(m.gated)))
}

func (m *Machine) damaged() error {
	return fmt.Errorf("the journal of run %s is damaged at event %d", m.id, len(m.frames))
}

func (m *Machine) apply(e journal.Event) {
	m.frames = append(m.frames, nil)
	m.last = e.At
	if start, ok := e.Body.(*journal.RunStarted); ok {
		m.begin(e, start)
		return
	}
	f := m.frames[e.Of]
	m.retries.note(e)
	switch b := e.Body.(type) {
	case *journal.Mocked:
		m.countMock(b.Key)
		return
	case *journal.Signalled:
		m.noteSignal(e.Seq, b)
		return
	case *journal.TimerSet:
		f.base().until = b.Until
	case *journal.TimerFired:
		f.base().until = time.Time{}
	case *journal.ModelReplied:
		m.spend(f, b.Usage, e.At, b.Took)
	case *journal.ModelFailed:
		m.spend(f, b.Usage, e.At, b.Took)
	case *journal.CallMissed:
		m.spend(f, chat.Usage{}, e.At, b.Took)
	case *journal.CodeRan:
		m.spend(f, chat.Usage{}, e.At, b.Took)
	case *journal.CallEnded:
		m.spend(f, chat.Usage{}, e.At, b.Took)
		m.noteResult(b)
		m.noteFollowUp(f, b)
	}
	if m.trail != nil {
		m.noteSighting(f, e)
	}
	f.apply(e)
	if m.talk.Conversation() != "" {
		m.talk.note(f, e)
	}
	m.wake(f)
}

// emit applies a new event at once, so that what is decided next sees it, and adds it to the Work.
func (m *Machine) emit(of int, body journal.Body) {
	e := journal.Event{Seq: len(m.frames), At: m.now, Of: of, Body: body}
	m.events = append(m.events, e)
	m.apply(e)
}

// tick keeps the machine's time as the journal keeps it, so that a reloaded run sees the same.
func (m *Machine) tick(now time.Time) { m.now = now.UTC().Truncate(time.Millisecond) }

func (m *Machine) frame(id int) frame {
	if id < 0 || id >= len(m.frames) {
		return nil
	}
	return m.frames[id]
}

func (m *Machine) wake(f frame) {
	if n := f.base(); !n.queued {
		n.queued = true
		m.queue = append(m.queue, f)
	}
}

func (m *Machine) wakeAll(ids []int) {
	slices.Sort(ids)
	for _, id := range ids {
		m.wake(m.frames[id])
	}
}

// halt wakes every frame that has something under way, so that those below a branch that has just
// ended wind it up.
func (m *Machine) halt() {
	ids := slices.Collect(maps.Keys(m.flying))
	ids = slices.AppendSeq(ids, maps.Keys(m.gated))
	for _, timer := range m.timers {
		ids = append(ids, timer.id)
	}
	for _, l := range m.listeners {
		ids = append(ids, l.id)
	}
	m.wakeAll(append(ids, m.open...))
}

// Advance takes the run as far as it can go without outside help, or else leaves it Busy. The
// caller owes another Advance after each Return or Deliver, at the time Due, and while it is Busy.
func (m *Machine) Advance(now time.Time) Work {
	m.tick(now)
	m.wakeAll(m.deadlines.appendDue(m.timers.appendDue(nil, m.now), m.now))
	m.enforceBudget()
	for len(m.queue) > 0 && len(m.events) < quota {
		f := m.queue[0]
		m.queue[0], m.queue = nil, m.queue[1:]
		m.visit(f)
	}
	m.endHeldCase()
	return m.Flush()
}

// Flush returns the work that Return and Deliver have left, and starts nothing new. It takes the
// place of Advance while the caller shuts down, or is too far ahead of the disk.
func (m *Machine) Flush() Work {
	work := Work{m.events, m.commands}
	m.events, m.commands = nil, nil
	return work
}

func (m *Machine) visit(f frame) {
	n := f.base()
	n.queued = false
	n.clearAlarm()
	delete(m.gated, n.id)
	switch {
	case n.ended():
	case n.halted():
		f.windUp()
	case n.flying():
	case n.until.IsZero():
		f.advance()
	case m.now.Before(n.until):
		n.wakeAt(n.until)
	default:
		n.emit(&journal.TimerFired{})
	}
}

// Deliver journals what someone else put in the run's mailbox, unless the run has moved past it.
// The caller delivers letters in order, and removes each in the commit that saves the next Work:
// earlier, a crash would lose it; later, a crash would deliver it twice.
func (m *Machine) Deliver(letter journal.Event, now time.Time) {
	m.tick(now)
	var applies bool
	switch b := letter.Body.(type) {
	case *journal.Signalled:
		if m.root.status != journal.Succeeded {
			m.emit(journal.Root, b)
			m.offer(b)
		}
	case *journal.RequestAnswered:
		_, applies = slices.BinarySearch(m.open, letter.Of)
	case *journal.RunEnded:
		applies = !m.root.ended()
	case *journal.RunResumed:
		applies = m.root.ended() && m.root.status != journal.Succeeded
	}
	if applies {
		m.emit(letter.Of, letter.Body)
	}
}

// Busy reports whether Advance has more to do at once.
func (m *Machine) Busy() bool { return len(m.queue) > 0 }

// Idle reports whether the run can be put away until a timer, a letter or the gate wakes it.
func (m *Machine) Idle() bool { return !m.Busy() && len(m.flying) == 0 }

// Status returns the run's status after an Advance.
func (m *Machine) Status() journal.Status {
	switch {
	case m.root.ended():
		return m.root.status
	case m.Idle() && len(m.gated) == 0:
		return journal.Waiting
	default:
		return journal.Running
	}
}

// Due returns when Advance next has something to do by itself, or the zero time. It holds only after
// an Advance. A caller that drops the machine must store it, or nothing wakes the run.
func (m *Machine) Due() time.Time { return earlier(m.timers.next(), m.deadlines.next()) }

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
