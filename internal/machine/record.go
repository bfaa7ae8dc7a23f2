package machine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/value"
)

// A Recording is what a run did, and the mocks that would make it do so again.
type Recording struct {
	Run   *Run
	Start *journal.RunStarted
	Calls []Made
	Asked []journal.Request
	Mocks *journal.Mocks
}

// Made is a call of a service's tool.
type Made struct {
	Step      string         `json:"step,omitempty"`
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitempty"` // as they were sent, or else as they were asked for
	Status    journal.Status `json:"status,omitempty"`
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// Record reads a run's events. Of a call or step that was tried more than once, it keeps how that ended.
func Record(id string, program *Program, limits Limits, events []journal.Event) (*Recording, error) {
	m := Empty(id, program, limits)
	mocks := &journal.Mocks{
		Recorded: true, Tools: map[string]journal.Replies[journal.ToolMock]{}, Models: map[string]journal.Replies[journal.ModelMock]{},
		Answers: map[string]journal.Replies[journal.AnswerMock]{}, Now: map[string]journal.Replies[time.Time]{},
		Waits: map[string]journal.Replies[journal.WaitMock]{},
	}
	bases, overcome := map[*agent]string{}, newSetbacks()
	for _, e := range events {
		var a *agent
		if p, ok := m.frame(e.Of).(*pass); ok {
			a, _ = p.work.(*agent)
		}
		replied, isReply := e.Body.(*journal.ModelReplied)
		if _, failed := e.Body.(*journal.ModelFailed); (isReply || failed) && a != nil && bases[a] == "" {
			bases[a] = a.basis()
		}
		if isReply && a != nil {
			mocks.Models[a.path()] = append(mocks.Models[a.path()], mockOf(&replied.Reply, a.toolTable().real, bases[a]))
		} else if isReply {
			mocks.Models["trigger"] = append(mocks.Models["trigger"], mockOf(&replied.Reply, nil, program.Workflow.Trigger.Responsibility))
		}
		overcome.note(m, e, mocks, bases)
		if err := m.Apply(e); err != nil {
			return nil, err
		}
	}
	if m.root == nil {
		return nil, m.damaged()
	}
	mocks.Starter, mocks.Seed, mocks.Request = m.starter(), m.seed(), m.hookRequest()
	mocks.Run = m.recordRun()
	recording := &Recording{Run: m.View(), Start: new(*m.start), Mocks: mocks}
	recording.Start.Chat, mocks.History = m.talk.Chat(), m.talk.history
	waits := m.waits(journal.Root)
	for _, f := range m.frames {
		switch f := f.(type) {
		case *pass:
			mocks.Now[f.path()] = append(mocks.Now[f.path()], f.now)
			if l, ok := f.work.(*listener); ok {
				l.record(mocks)
			}
			if a, ok := f.work.(*agent); ok && f.status == journal.Failed && f.err.Code == codeModel && !overcome.kept[f.err] {
				mocks.Models[f.path()] = append(mocks.Models[f.path()], a.failureMock(bases))
			}
		case *request:
			recording.request(f, overcome.denied[f])
		case *call:
			if f.spec != nil && !f.spec.Nested {
				recording.call(f, f.currentStatus(waits), overcome)
			}
		}
	}
	return recording, nil
}

// BeforeLastStep returns a run's events up to where it first came to its last top-level step, and that step.
func BeforeLastStep(program *Program, events []journal.Event) (before []journal.Event, step string) {
	step = cmp.Or(events[0].Body.(*journal.RunStarted).From, program.Workflow.Trigger.Next)
	first := map[string]int{}
	for i, e := range events {
		if started, ok := e.Body.(*journal.StepStarted); ok && e.Of == journal.Root {
			step = started.Step
			first[step] = cmp.Or(first[step], i)
		}
	}
	return events[:max(first[step], 1)], step
}

func mockOf(reply *chat.Reply, tools map[string]string, basis string) journal.ModelMock {
	mock := journal.ModelMock{Text: reply.Text, Basis: basis}
	for _, wish := range reply.Calls {
		call := journal.MockCall{Tool: cmp.Or(tools[wish.Name], wish.Name), With: wish.Arguments}
		if arguments, err := parseArguments(wish.Arguments); err == nil {
			call.With = arguments
		}
		mock.Calls = append(mock.Calls, call)
	}
	return mock
}

func (r *Recording) request(f *request, keep bool) {
	r.Asked = append(r.Asked, f.Request)
	// An earlier request of the same call or step was overtaken by a stop, a retry or a resume.
	latest := true
	switch owner := f.parent.(type) {
	case *call:
		latest = owner.asked == f || owner.doubt == f
	case *pass:
		latest = owner.asked == f || f.Kind == journal.Approval && f.Answer != nil && f.Answer.Decision == journal.Approve
	}
	if f.Answer == nil || !latest && !keep {
		return
	}
	mock := journal.AnswerMock{Tool: f.Tool, Decision: f.Answer.Decision, Text: f.Answer.Text, Result: f.Answer.Result}
	if c, ok := f.parent.(*call); ok && f.Tool != "" {
		mock.When = c.arguments
		if f.Kind == journal.Doubt {
			mock.When = f.Arguments
		} else if f.Edits > 0 {
			mock.Arguments = changes(c.arguments, f.Arguments)
		}
	}
	if f.Form != nil {
		mock.When = f.offered
	}
	if f.Form != nil && f.Edits > 0 {
		mock.Arguments = changes(f.offered, f.Arguments)
		for _, input := range f.Form {
			if v := mock.Arguments[input.Name]; v != nil && input.Type == value.JSON {
				mock.Arguments[input.Name] = string(value.Encode(v)) // as it is typed, or a text would be read as JSON
			}
		}
	}
	r.Mocks.Answers[f.Step] = append(r.Mocks.Answers[f.Step], mock)
}

func changes(before, after map[string]any) map[string]any {
	changed := map[string]any{}
	for _, arguments := range []map[string]any{before, after} {
		for name := range arguments {
			if !value.Equal(before[name], after[name]) {
				changed[name] = after[name]
			}
		}
	}
	return changed
}

func (r *Recording) call(c *call, status journal.Status, overcome *setbacks) {
	r.Calls = append(r.Calls, Made{Step: c.pass.path(), Tool: c.name, Arguments: c.current(), Status: status})
	if c.allowed() != nil { // a replay uses no allowance, and takes this one for the approval that it was
		path := c.pass.path()
		r.Asked = append(r.Asked, journal.Request{Kind: journal.Approval, Step: path, Tool: c.name})
		r.Mocks.Answers[path] = append(r.Mocks.Answers[path], journal.AnswerMock{Tool: c.name, Decision: journal.Approve, When: c.arguments})
	}
	if earlier := overcome.refused[c]; earlier != nil {
		r.Mocks.Tools[c.name] = append(r.Mocks.Tools[c.name], earlier...)
	}
	lost := journal.ToolMock{When: c.current(), Lost: true}
	if overcome.lookups[c] > 0 {
		lost.IdempotencyKey = c.sentAs
	}
	for range overcome.resent[c] {
		path := c.pass.path()
		r.Mocks.Tools[c.name] = append(r.Mocks.Tools[c.name], lost)
		r.Mocks.Answers[path] = append(r.Mocks.Answers[path], journal.AnswerMock{Tool: c.name, Decision: journal.Retry, When: c.current()})
	}
	mock := journal.ToolMock{When: c.current(), Result: c.result}
	if c.spec.Bucket && !c.writes {
		mock.BucketMark = new(c.mark)
	}
	switch {
	case c.doubt != nil, c.verified:
		mock = lost
	case status == journal.Failed && !overcome.kept[c.err]:
		mock = c.failureMock()
	case status != journal.Succeeded:
		return
	}
	r.Mocks.Tools[c.name] = append(r.Mocks.Tools[c.name], mock)
}
