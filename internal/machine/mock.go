package machine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A test run gets its mocks here, after the same decision that every call passes. No write of a
// test run is ever commanded.

const mockModel = "mock"

var noMocks = &journal.Mocks{}

// mocks is nil unless the run is a test.
func (m *Machine) mocks() *journal.Mocks {
	if !m.start.Test {
		return nil
	}
	return cmp.Or(m.start.Mocks, noMocks)
}

// mockedRetries ends the round of a mock that always loses its reply and one that always says retry.
const mockedRetries = 100

// forStep returns the mocks under the most exact key: a step's path, its id, or "*".
func forStep[T any](mocks map[string]journal.Replies[T], path string) (string, []T) {
	for _, key := range []string{path, path[strings.LastIndexByte(path, '/')+1:], "*"} {
		if list, ok := mocks[key]; ok {
			return key, list
		}
	}
	return "", nil
}

// next uses up the next of the mocks that apply. Those for certain arguments go before the others.
func next[T any](n *node, key string, mocks []T, applies func(T) (yes, particular bool)) (mock T, found bool) {
	var general, particular []int
	for i, mock := range mocks {
		if yes, exact := applies(mock); yes && exact {
			particular = append(particular, i)
		} else if yes {
			general = append(general, i)
		}
	}
	if len(particular) == 0 {
		particular = general
	}
	if len(particular) == 0 {
		return mock, false
	}
	key += " #" + strconv.Itoa(particular[0]+1)
	mock = mocks[particular[min(n.m.mocked[key], len(particular)-1)]]
	n.emit(&journal.Mocked{Key: key})
	return mock, true
}

func (m *Machine) countMock(key string) int {
	if m.mocked == nil {
		m.mocked = map[string]int{}
	}
	m.mocked[key]++
	return m.mocked[key]
}

func (m *Machine) matches(when, arguments map[string]any) bool {
	if m.mocks().Recorded {
		return value.Equal(when, arguments)
	}
	for name, v := range when {
		if !value.Equal(v, arguments[name]) {
			return false
		}
	}
	return true
}

// clock returns what now() gives in a pass that starts at this time.
func (m *Machine) clock(p *pass) time.Time {
	if m.mocks() == nil {
		return p.started
	}
	key, times := forStep(m.mocks().Now, p.path())
	if len(times) == 0 {
		return p.started
	}
	return times[min(m.countMock("now "+key), len(times))-1].UTC()
}

// mock settles an attempt of a test run, unless it is a read that the real service is to answer.
func (c *call) mock(arguments map[string]any) bool {
	mocks := c.m.mocks()
	if mocks == nil {
		return false
	}
	mock, found := next(&c.node, c.name, mocks.Tools[c.name], func(mock journal.ToolMock) (bool, bool) {
		return c.m.matches(mock.When, arguments), mock.When != nil
	})
	outcome := tool.Outcome{Status: tool.Done, Result: mock.Result, Mark: c.mockMark(mock)}
	switch {
	case !found && (!c.writes || mocks.Recorded):
		return false
	case !found && c.spec.Bucket:
		outcome.Result = pretended[c.name]
	case !found && c.holdCase():
		return true
	case !found:
		outcome = tool.Outcome{Status: tool.Rejected, Error: "not called, since it writes and this is a test run: give it a mock"}
	case mock.Lost:
		outcome = tool.Outcome{Status: tool.Unknown, Error: "the mock lost the reply"}
	case mock.Error != "":
		outcome = tool.Outcome{Status: tool.Rejected, Error: mock.Error, Code: mock.Status}
	case mock.Declared:
		outcome.Result = c.spec.Pretend(arguments)
	case mock.Echo:
		echoed := map[string]any{}
		own, _ := mock.Result.(map[string]any)
		maps.Copy(echoed, arguments)
		maps.Copy(echoed, own)
		outcome.Result = echoed
	}
	if !mocks.Recorded {
		outcome.Result = c.spec.Possible(outcome.Result)
	}
	outcome.Files = value.StoredIn(nil, mock.Result) // the store gives a run none but its own
	if c.writes {
		c.emit(&journal.CallSent{Key: cmp.Or(mock.IdempotencyKey, c.key()), SendBy: c.m.now})
	}
	c.since = c.halts()
	c.returned(Outcome{Tool: outcome})
	return true
}

// search searches knowledge, or takes the mocks of its collections if any has one.
func (n *node) search(command SearchKnowledge) {
	var found []string
	for _, name := range command.Collections {
		if text, mocked := cmp.Or(n.m.mocks(), noMocks).Knowledge[name]; mocked {
			found = append(found, text)
		}
	}
	if found == nil {
		n.command(command)
		return
	}
	n.since = n.halts()
	n.m.frames[n.id].(receiver).returned(Outcome{Tool: tool.Outcome{Status: tool.Done, Result: strings.Join(found, "\n\n")}})
}

// consult calls a model, or takes its mock. The agent is nil for the trigger's judge.
func (n *node) consult(command CallModel, a *agent) {
	mock, found := n.modelMock(cmp.Or(command.Step, "trigger"), a)
	if !found {
		command.Request.NeedsPrice, command.Ceilings = n.countsCost(), n.modelCeilings()
		command.Request.Model, command.Request.NoFallback = cmp.Or(n.m.start.Model, command.Request.Model), n.m.start.Model != ""
		if n.admitted(command) {
			n.command(command)
		}
		return
	}
	outcome := Outcome{Failure: &chat.Failure{Cause: chat.Permanent, Message: mock.Error}}
	if mock.Error == "" {
		outcome = Outcome{Reply: mockReply(mock, len(n.m.frames), a)}
	}
	n.since = n.halts()
	n.m.frames[n.id].(receiver).returned(outcome)
}

func (n *node) modelMock(path string, a *agent) (mock journal.ModelMock, found bool) {
	mocks := n.m.mocks()
	if mocks == nil {
		return mock, false
	}
	basis, held := "", n.m.root.fields
	if a != nil {
		held = a.chain.fields
	}
	if mocks.Recorded && a != nil {
		basis = a.basis()
	} else if mocks.Recorded {
		basis = n.m.program.Workflow.Trigger.Responsibility
	}
	key, list := forStep(mocks.Models, path)
	if key != path && !mocks.Recorded && a != nil && len(list) > 0 {
		key += " in " + path // each item or task that shares a list starts at its beginning
	}
	return next(n, "model "+key, list, func(mock journal.ModelMock) (bool, bool) {
		return mock.Basis == basis && held.hold(mock.When), mock.When != nil
	})
}

// hold reports whether the fields have these values, of which nil stands for empty.
func (f *fields) hold(values map[string]any) bool {
	for name, want := range values {
		field, held := f.lookup(name)
		if field == nil || filled(field, held) != (want != nil) || want != nil && !value.Equal(held.Value, want) {
			return false
		}
	}
	return true
}

func mockReply(mock journal.ModelMock, seq int, a *agent) *chat.Reply {
	reply := &chat.Reply{Model: mockModel, Text: mock.Text}
	calls := slices.Clip(mock.Calls)
	if mock.Fields != nil || mock.NoValue != nil {
		calls = append(calls, journal.MockCall{Tool: finishTool, With: map[string]any{"fields": mock.Fields, "no_value": mock.NoValue}})
	}
	for i, wish := range calls {
		call := chat.Call{ID: "mock_" + strconv.Itoa(seq) + "_" + strconv.Itoa(i), Name: wish.Tool}
		if wish.With != nil {
			call.Arguments = value.Format(wish.With)
		}
		if a != nil {
			for name, real := range a.toolTable().real {
				if real == wish.Tool {
					call.Name = name
				}
			}
		}
		reply.Calls = append(reply.Calls, call)
	}
	return reply
}

// mock answers a request of a test run, if there is a mock that fits it. Otherwise it stays open
// for whoever runs the test.
func (r *request) mock() {
	key, list := forStep(r.m.mocks().Answers, r.Step)
	mock, found := next(&r.node, "answer "+key, list, func(mock journal.AnswerMock) (bool, bool) {
		decision := r.mockDecision(mock)
		fits := slices.Contains(r.Kind.Decisions(), decision) || decision == journal.Expire && r.ExpiresAt != nil
		return fits && cmp.Or(mock.Tool, r.Tool) == r.Tool && r.m.matches(mock.When, r.Arguments), mock.When != nil || mock.Tool != ""
	})
	answer := journal.Answer{Decision: r.mockDecision(mock), By: "mock", Result: mock.Result}
	if !found || answer.Decision == journal.Retry && r.m.countMock("retries") > mockedRetries {
		return
	}
	if mock.Decision != "" || answer.Decision == journal.Reply {
		answer.Text = mock.Text
	}
	if c, ok := r.parent.(*call); ok && r.Kind == journal.Approval && len(mock.Arguments) > 0 {
		var err error
		if answer.Arguments, err = c.edit(r.Arguments, mock.Arguments); err != nil {
			return // a refused edit leaves the request open
		}
	}
	if r.Form != nil && answer.Decision == journal.Approve {
		filled, err := r.Fill(mock.Arguments)
		if err != nil {
			return
		} else if len(mock.Arguments) > 0 {
			answer.Arguments = filled
		}
	}
	r.emit(&journal.RequestAnswered{Answer: answer, Mocked: true})
}

func (r *request) mockDecision(mock journal.AnswerMock) journal.Decision {
	switch word := journal.Decision(strings.ToLower(mock.Text)); {
	case mock.Decision != "":
		return mock.Decision
	case len(mock.Arguments) > 0:
		return journal.Approve
	case r.Kind == journal.Question && !slices.Contains([]journal.Decision{journal.Approve, journal.Deny, journal.Expire}, word):
		return journal.Reply
	default:
		return word
	}
}

// basis digests all that an agent's outcome rests on: its definition and the values that it is shown.
func (a *agent) basis() string {
	step, shown := a.step.Agent, &page{room: a.m.limits.ValueBytes}
	for _, name := range slices.Concat(inputNames(step), step.Output) {
		field, held := a.lookup(name)
		shown.line(string(value.Encode(field.Schema)))
		shown.field(name, field, held)
	}
	if graph := graphOf(a.pass); graph != nil {
		graph.handovers(shown, a.chain.index)
	}
	a.recount(shown)
	if a.notice != nil {
		shown.line(a.notice.message + strconv.FormatBool(a.notice.confirmed))
	}
	// Approvals and limits are the gateway's business. The model never sees them.
	definition := *step
	definition.Tools = nil
	for _, binding := range a.grant {
		shown.line(binding.Tool + strings.Join(slices.Sorted(maps.Keys(binding.Fixed)), " "))
	}
	return fingerprint(a.rules() + string(value.Encode(definition)) + string(value.Encode(a.skills())) + shown.String())
}
