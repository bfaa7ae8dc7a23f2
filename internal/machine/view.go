package machine

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
)

// A Run is a run as people and programs see it.
type Run struct {
	ID       string         `json:"id"`
	Workflow string         `json:"workflow"`
	Version  *int           `json:"version"` // nil for a file or a draft
	Test     bool           `json:"test"`
	Demo     []string       `json:"demo,omitempty"` // the services whose built-in demos it uses
	Status   journal.Status `json:"status"`
	Queued   string         `json:"queued,omitempty"` // why a running run is not working yet
	Answer   *string        `json:"answer"`
	Reason   *string        `json:"reason"`
	Error    *journal.Error `json:"error"`

	Response *journal.Response `json:"response,omitempty"` // that a respond step gave

	// AtCeiling says that it is queued until the next day, unless its ceiling is raised or a developer resumes it.
	AtCeiling bool `json:"at_ceiling,omitempty"`

	Fields   map[string]any    `json:"fields"`
	NoValue  map[string]string `json:"no_value"`
	External []string          `json:"external"`
	Steps    []Step            `json:"steps"`
	Requests []journal.Request `json:"requests"`
	Waits    []Wait            `json:"waits,omitempty"` // the first 100
	Usage    Usage             `json:"usage"`

	FailedItems int      `json:"failed_items,omitempty"` // that on_item_error: skip has passed over, in all steps
	Writes      []string `json:"writes,omitempty"`       // of a run that has ended unfinished: the tool and step of each that it made

	Conversation string `json:"conversation,omitempty"` // in which it replies

	Starter   string    `json:"starter,omitempty"`
	Fork      string    `json:"fork_of,omitempty"`
	StartedAt time.Time `json:"started_at"`
	UpdatedAt time.Time `json:"updated_at"`
	WakesAt   time.Time `json:"wakes_at,omitzero"` // its next timer; a request's deadline is not one
	Retry     *Retry    `json:"retry,omitempty"`   // the next, if it waits to try something again
	Events    int       `json:"events"`

	RetryHeld bool   `json:"retry_held,omitempty"` // a doubt was answered with retry, and the call is sent once the run is resumed
	SeenAs    Viewer `json:"seen_as,omitempty" enum:"starter,approver"`

	Cut Cut `json:"cut,omitzero"` // of a large run
}

// A Viewer says how much of a run someone sees.
type Viewer string

// The viewers.
const (
	Developer Viewer = "" // all of it
	Starter   Viewer = "starter"
	Approver  Viewer = "approver"
)

// A Step is one pass of a step.
type Step struct {
	ID        string         `json:"id"`
	Status    journal.Status `json:"status"`
	Answer    string         `json:"answer,omitempty"`
	Error     *journal.Error `json:"error,omitempty"`
	Usage     Usage          `json:"usage,omitzero"`
	StartedAt time.Time      `json:"started_at,omitzero"`
	EndedAt   time.Time      `json:"ended_at,omitzero"`

	FailedItems int `json:"failed_items,omitempty"`
}

// Usage is what model calls consumed.
type Usage struct {
	Calls        int          `json:"model_calls"`
	InputTokens  int64        `json:"input_tokens"`
	OutputTokens int64        `json:"output_tokens"`
	CachedTokens int64        `json:"cached_tokens,omitempty"`
	Cost         *json.Number `json:"cost"` // nil if no call has a known price
	Unpriced     int          `json:"unpriced_calls,omitempty"`
}

// UsageOf returns usage as people and programs see it.
func UsageOf(u chat.Usage) Usage {
	usage := Usage{Calls: u.Calls, InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, CachedTokens: u.CachedTokens, Unpriced: u.Unpriced}
	if u.Unpriced == 0 || u.Unpriced < u.Calls {
		usage.Cost = new(json.Number(u.Cost.String()))
	}
	return usage
}

// A Summary is what a list shows of a run, beside its name and status.
type Summary struct {
	Workflow string         `json:"workflow"`
	Topic    string         `json:"topic,omitempty"` // its mail's subject, or the first value of its form
	Demo     []string       `json:"demo,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Error    *journal.Error `json:"error,omitempty"`
	Usage    Usage          `json:"usage"`
	Open     int            `json:"open_requests"`
	WakesAt  time.Time      `json:"wakes_at,omitzero"`
	Retry    *Retry         `json:"retry,omitempty"`
	Events   int            `json:"events"`

	FailedItems int `json:"failed_items,omitempty"`
}

// Summary returns the run's summary after an Advance. Unlike View, it does not grow with the run.
func (m *Machine) Summary() Summary {
	summary := Summary{
		Workflow: m.program.Workflow.Name, Demo: m.program.Demos(), Topic: m.topic(), Reason: m.reason, Error: m.root.err,
		Usage: UsageOf(m.usage), Open: len(m.open), Events: len(m.frames) - 1, FailedItems: m.failedItems, WakesAt: m.timers.next(),
		Retry: m.nextRetry(),
	}
	return summary
}

// View returns the run as its events so far leave it.
func (m *Machine) View() *Run {
	waits := m.waits(journal.Root)
	run := m.outline(m.standing(waits))
	run.Steps, _ = m.steps(0, m.passes, waits)
	run.Requests = slices.AppendSeq(run.Requests, m.OpenRequests(0))
	return run
}

// Standing returns the run's status and its next timer from the journal alone, for a caller that does not advance it.
func (m *Machine) Standing() (status journal.Status, wakesAt time.Time) {
	return m.standing(m.waits(journal.Root))
}

func (m *Machine) standing(waits map[int]bool) (status journal.Status, wakesAt time.Time) {
	for _, f := range m.frames {
		if f == nil {
			continue
		}
		if n := f.base(); !n.until.IsZero() && !n.ended() && !n.halted() {
			wakesAt = earlier(wakesAt, n.until)
		}
	}
	return m.root.currentStatus(waits), wakesAt
}

// outline is a view without steps and requests.
func (m *Machine) outline(status journal.Status, wakesAt time.Time) *Run {
	run := &Run{
		Status: status, WakesAt: wakesAt, RetryHeld: slices.ContainsFunc(m.doubts, func(r *request) bool { return r.ended() && r.held() }),
		ID: m.id, Workflow: m.program.Workflow.Name, Demo: m.program.Demos(), Error: m.root.err, Usage: UsageOf(m.usage), FailedItems: m.failedItems,
		Fields: map[string]any{}, NoValue: map[string]string{}, External: []string{}, Steps: []Step{}, Requests: []journal.Request{},
		Conversation: m.talk.Conversation(), Response: m.response, Waits: m.Signals().Waits(), Retry: m.nextRetry(),
		Starter: m.start.Starter, Fork: m.start.Fork, StartedAt: m.began, UpdatedAt: m.last, Events: len(m.frames) - 1,
	}
	if answer, _ := m.root.answer(); answer != "" {
		run.Answer = &answer
	}
	if m.root.ended() && m.root.status != journal.Succeeded {
		run.Writes = m.root.writes()
	}
	if m.reason != "" {
		run.Reason = new(m.reason)
	}
	for _, name := range slices.Sorted(maps.Keys(m.root.fields.declared)) {
		switch field, held := m.root.fields.lookup(name); {
		case filled(field, held):
			run.Fields[name] = held.Value
			run.External = append(run.External, externalIf(held.Mark, name)...)
		case held.Reason != "":
			run.NoValue[name] = held.Reason
		}
	}
	return run
}

func (m *Machine) steps(after, limit int, waits map[int]bool) (steps []Step, next int) {
	steps = make([]Step, 0, min(limit, m.passes))
	for id := min(after, len(m.frames)) + 1; id < len(m.frames); id++ {
		p, _ := m.frames[id].(*pass)
		switch r := m.stub(id); {
		case p == nil && (r == nil || r.step == nil):
		case len(steps) == limit:
			return steps, id - 1
		case p != nil:
			steps = append(steps, p.view(waits))
		default:
			steps = append(steps, r.view())
		}
	}
	for _, f := range m.frames {
		if p, ok := f.(*pass); ok {
			steps = append(steps, p.unstarted()...)
		}
	}
	return steps, 0
}

// unstarted returns those of the pass's tasks that have not started.
func (p *pass) unstarted() (steps []Step) {
	if p.step.Tasks == nil || p.status == journal.Skipped || p.status == journal.Denied {
		return nil
	}
	for i, task := range p.work.(*tasks).chains {
		if task == nil || task.pass == nil {
			steps = append(steps, Step{ID: p.path() + "/" + p.step.Tasks.Tasks[i].ID, Status: journal.Waiting})
		}
	}
	return steps
}

func (p *pass) view(waits map[int]bool) Step {
	step := Step{ID: p.path(), Status: p.currentStatus(waits), Answer: p.answer, StartedAt: p.started, EndedAt: p.finished}
	if p.status != journal.Succeeded {
		step.Error = p.err
	}
	if each, ok := p.work.(*forEach); ok {
		step.FailedItems = len(each.skipped)
	}
	if p.usage.Calls > 0 {
		step.Usage = UsageOf(p.usage)
	}
	return step
}

func (n *node) currentStatus(waits map[int]bool) journal.Status {
	switch {
	case n.ended():
		return n.status
	case n.halted():
		return journal.Stopped
	case waits[n.id]:
		return journal.Waiting
	default:
		return journal.Running
	}
}

// waits tells, from the journal alone, which unfinished frames from the given one on wait for a person
// or a timer: those that do so themselves, and those whose unfinished children all do.
func (m *Machine) waits(from int) map[int]bool {
	waits := map[int]bool{}
	for _, f := range innermostFirst(m.frames[from:]) {
		n := f.base()
		if c, ok := f.(*call); ok && c.branch != nil && c.branch.parent != f && !c.branch.ended() {
			continue // the branch that it has taken up speaks for it
		}
		below, hasChildren := waits[n.id]
		_, isRequest := f.(*request)
		p, isPass := f.(*pass)
		waiting := below || !hasChildren && (isRequest || !n.until.IsZero() || isPass && p.listens())
		if isPass && waiting && p.step.Agent != nil {
			waiting = !p.work.(*agent).thinking()
		}
		waits[n.id] = waiting

		parent := n.parent
		if c, ok := parent.(*call); ok && c.ended() && !n.halted() {
			parent = c.parent // a plan in the background outlives its call, and so does a branch that is taken up again
		}
		if parent != nil {
			siblings, seen := waits[parent.base().id]
			waits[parent.base().id] = waiting && (siblings || !seen)
		}
	}
	return waits
}

// innermostFirst returns the unfinished frames, each before those that hold it. Their ids do not
// give that order, since a later pass may have taken up a branch.
func innermostFirst(frames []frame) []frame {
	var levels [][]frame
	for _, f := range frames {
		if f == nil || f.base().ended() {
			continue
		}
		depth := 0
		for range f.base().lineage() {
			if depth++; depth > len(levels) {
				levels = append(levels, nil)
			}
		}
		levels[depth-1] = append(levels[depth-1], f)
	}
	slices.Reverse(levels)
	return slices.Concat(levels...)
}

// Describe returns the path of the step that an event is about, and its tool if it is about a call.
func (m *Machine) Describe(e journal.Event) (step, tool string) {
	for _, id := range []int{e.Seq, e.Of} {
		if f := m.frame(id); f != nil {
			return f.base().describe()
		}
		if r := m.stub(id); r != nil {
			return r.path, r.tool
		}
	}
	return "", ""
}

func (n *node) describe() (step, tool string) {
	for f := range n.lineage() {
		switch f := f.(type) {
		case *call:
			tool = cmp.Or(tool, f.name) // the read of a verify lies within its write
		case *pass:
			return f.path(), tool
		}
	}
	return "", ""
}
