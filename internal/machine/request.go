package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"pawl/internal/evidence"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// patience is how long a request stays open where the workflow does not say.
const patience = value.Duration(7 * 24 * time.Hour)

// A request waits for a person. It ends answered, or withdrawn with no Answer.
type request struct {
	node
	journal.Request
	offered map[string]any      // its Arguments before any edit
	private evidence.ByArgument // see RequestOpened
	nudged  bool                // the clock's answer is on its way
}

// ask opens a request on behalf of a pass. Its Starter is the run's, unless it is given.
func (n *node) ask(p *pass, r journal.Request, policy tool.Policy) {
	m := n.m
	r.ID, r.Run, r.Workflow, r.Step = journal.RequestID(m.id, len(m.frames)), m.id, m.program.Workflow.Name, p.path()
	r.CreatedAt, r.Starter, r.By, r.Quorum = m.now, cmp.Or(r.Starter, m.start.Starter), policy.By, policy.Quorum
	if r.Items == nil {
		r.Items = p.items(false)
	}
	r.Demo = p.demosOf(r.Tool)
	if r.Kind != journal.Doubt {
		r.ExpiresAt = new(m.now.Add(time.Duration(cmp.Or(policy.Timeout, patience))))
	}
	if policy.Remind > 0 && !m.start.Test {
		r.RemindsAt, r.RemindEvery = m.now.Add(time.Duration(policy.Remind)), policy.Remind
	}
	if escalate := policy.Escalate; escalate.To != nil && !m.start.Test {
		r.EscalatesAt, r.EscalateTo = m.now.Add(time.Duration(escalate.After)), escalate.To
	}
	if m.start.Test {
		if len(r.By) > 0 || r.Quorum > 1 {
			r.Waived = &journal.Waived{By: r.By, Quorum: r.Quorum}
		}
		r.Test, r.By, r.Quorum = true, nil, 0
	}
	if len(r.By) > 0 {
		r.OriginStarters = append([]string{}, m.start.Origin.Starters...)
	}
	r.History = m.history(&r, n)
	reword(&r, policy)
	opened := &journal.RequestOpened{Request: r}
	opened.Request.Evidence, opened.Evidence = r.Evidence.Split()
	n.emit(opened)
	if m.start.Test {
		m.frames[len(m.frames)-1].(*request).mock()
	}
}

func (m *Machine) openRequest(parent frame, e journal.Event, opened *journal.RequestOpened) *request {
	r := &request{Request: opened.Request, offered: opened.Request.Arguments, private: opened.Evidence}
	if len(r.By) > 0 && r.OriginStarters == nil { // format 1
		r.OriginStarters = m.start.Origin.Starters
	}
	m.attach(r, parent, e)
	r.since = r.halts()
	if m.open = append(m.open, r.id); r.Kind == journal.Doubt {
		m.doubts = append(m.doubts, r)
	}
	return r
}

func (r *request) apply(e journal.Event) {
	if answered, ok := e.Body.(*journal.RequestAnswered); ok {
		r.nudged = false
		if r.Take(answered.Answer); r.Answer == nil {
			return
		}
		r.noteDenial(e.At)
	}
	if i, open := slices.BinarySearch(r.m.open, r.id); open {
		r.m.open = without(r.m.open, i)
	}
	r.end(journal.Succeeded, nil)
}

func (r *request) advance() {
	if r.interrupted() && r.Kind != journal.Doubt {
		r.windUp()
		return
	}
	next := earlier(r.RemindsAt, r.EscalatesAt)
	if r.ExpiresAt != nil {
		next = earlier(next, *r.ExpiresAt)
	}
	switch due := r.Due(r.m.now); {
	case r.nudged || next.IsZero():
	case due.Decision != "":
		r.nudged = true
		r.m.commands = append(r.m.commands, Nudge{Request: r.ID, Answer: due})
	default:
		r.wakeAt(next)
	}
}

func (r *request) windUp() {
	if r.Kind == journal.Doubt {
		r.advance() // it outlasts a stop, and so do its reminders
	} else {
		r.emit(&journal.RequestWithdrawn{})
	}
}

// void reports whether the request was withdrawn, or approved before a stop or a failure.
func (r *request) void() bool {
	return r.ended() && (r.Answer == nil || r.Answer.Decision == journal.Approve && r.interrupted())
}

func (r *request) denial() *journal.Error {
	if r.Answer.Decision == journal.Expire {
		return failure(codeDenied, "nobody answered in time")
	}
	return failure(codeDenied, "%s", r.Answer)
}

// Edit returns an open approval's arguments with a person's changes put in, checked as the
// originals were. A change to nil drops its argument.
func (m *Machine) Edit(r *journal.Request, changes map[string]any) (map[string]any, error) {
	_, seq := journal.SplitID(r.ID)
	open, _ := m.frame(seq).(*request)
	if open == nil || r.Kind != journal.Approval || r.Tool == "" {
		return nil, fault.New(fault.Invalid, "request %s has no arguments to edit", r.ID)
	}
	edited, err := open.parent.(*call).edit(r.Arguments, changes)
	if err != nil {
		return nil, fault.Restate("the edit is refused, and request "+r.ID+" stays open", err)
	}
	return edited, nil
}

func (c *call) edit(arguments, changes map[string]any) (map[string]any, error) {
	if c.unsure != nil { // a service that knows its key would answer for the earlier arguments
		return nil, fmt.Errorf("%s was sent once with these arguments, so it can only be sent again as it is, or denied", c.name)
	}
	edited, err := c.spec.Edit(arguments, changes)
	if err != nil {
		return nil, err
	}
	if action := c.pass.step.Action; action != nil {
		for _, name := range slices.Sorted(maps.Keys(edited)) {
			_, given := arguments[name] // as the params of a statement are, though the step does not name them
			if !given && !slices.ContainsFunc(action.With, func(a workflow.Assignment) bool { return a.Name == name }) {
				return nil, fmt.Errorf("the step gives no %s, and only what comes from fields can be changed", name)
			}
		}
	}
	return edited, c.binding().Admit(c.spec, edited)
}

func externalIf(mark value.Mark, names ...string) []string {
	if mark&value.External == 0 {
		return nil
	}
	return names
}
