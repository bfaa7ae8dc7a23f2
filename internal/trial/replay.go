package trial

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
)

// A World performs what a recording does not hold, short of calling a tool. It may decline.
type World func(machine.Command) (outcome machine.Outcome, performed bool)

// A Comparison says how a draft would have fared in the place of one run.
type Comparison struct {
	Run         string         `json:"run"`
	Was         journal.Status `json:"was"`
	Differences []Difference   `json:"differences"`
	// Missing says where the replay had to end for want of a recording.
	Missing    string        `json:"missing,omitempty"`
	WantsModel bool          `json:"wants_model,omitempty"` // what is missing is a model's reply
	Usage      machine.Usage `json:"usage"`                 // of the agent steps that have changed
}

// A Difference is one thing that the draft would do otherwise.
type Difference struct {
	Kind    string `json:"kind"` // path, field, call, request or outcome
	Step    string `json:"step,omitempty"`
	Message string `json:"message"`
}

// Replay runs a program on a recorded run's input, results and answers, in memory and on that run's clock.
func Replay(old *machine.Recording, draft *machine.Program, limits machine.Limits, world World) (Comparison, error) {
	comparison := Comparison{Run: old.Run.ID, Was: old.Run.Status, Differences: []Difference{}}
	start, missing := restart(old, draft)
	if comparison.Missing = missing; missing != "" {
		return comparison, nil
	}
	now := old.Run.StartedAt
	m := machine.Start(old.Run.ID, draft, limits, start, now)
	var events []journal.Event
	for {
		work := m.Advance(now)
		events = append(events, work.Events...)
		for _, command := range work.Commands {
			if lacks := perform(m, command, world, now); comparison.Missing == "" {
				_, ofModel := command.(machine.CallModel)
				comparison.Missing, comparison.WantsModel = lacks, ofModel && lacks != ""
			}
		}
		if m.Busy() {
			continue
		}
		if now = m.Summary().WakesAt; now.IsZero() {
			break
		}
	}
	replayed, err := machine.Record(old.Run.ID, draft, limits, events)
	if err != nil {
		return comparison, err
	}
	comparison.Usage = replayed.Run.Usage
	comparison.compare(old, replayed, draft)
	return comparison, nil
}

func perform(m *machine.Machine, command machine.Command, world World, now time.Time) (missing string) {
	switch c := command.(type) {
	case machine.Cancel, machine.Nudge:
		return ""
	case machine.CallTool:
		return fmt.Sprintf("%s: no result of %s is recorded for %s", journal.Place(c.Step), c.Call.Spec.Name, brief(c.Call.Arguments))
	}
	outcome, performed := world(command)
	if call, ok := command.(machine.CallModel); ok && (!performed || outcome.Failure != nil && outcome.Failure.Cause == chat.Permanent) {
		return cmp.Or(journal.Place(call.Step), "trigger") + ": no reply is recorded for the step as it now is, and no model answered"
	}
	outcome.ID = machine.CommandID(command)
	m.Return(outcome, now)
	return ""
}

// restart returns the recorded start as the draft takes it.
func restart(old *machine.Recording, draft *machine.Program) (start *journal.RunStarted, missing string) {
	w, mocks := draft.Workflow, *old.Mocks
	start = new(*old.Start)
	start.Test, start.Mocks, start.Fields = true, &mocks, nil
	if start.From != "" {
		return nil, "the run is a fork, so its start is not recorded"
	}
	for _, write := range old.Start.Fields {
		field := w.Fields[write.Field]
		var err error
		switch {
		case field == nil:
			continue
		case write.Value == nil:
		case field.Collect:
			write.Value, err = field.AllEntries(write.Value)
		default:
			write.Value, err = field.Coerce(write.Value)
		}
		if err != nil {
			return nil, fmt.Sprintf("the recorded input no longer fits: %s: %v", write.Field, err)
		}
		start.Fields = append(start.Fields, write)
	}
	for _, name := range w.Trigger.Form {
		given := slices.ContainsFunc(start.Fields, func(write journal.Write) bool { return write.Field == name })
		if field := w.Fields[name]; !given && !field.Optional && field.Default == nil {
			return nil, "no input is recorded for the field " + name
		}
	}
	// Where the draft newly asks about a call that was made then, the replay goes on as if approved.
	mocks.Answers = maps.Clone(mocks.Answers)
	for _, call := range old.Calls {
		answers := slices.Clip(mocks.Answers[call.Step])
		answered := slices.ContainsFunc(answers, func(a journal.AnswerMock) bool { return a.Tool == call.Tool && value.Equal(a.When, call.Arguments) })
		if call.Status == journal.Succeeded && !answered {
			mocks.Answers[call.Step] = append(answers, journal.AnswerMock{Tool: call.Tool, When: call.Arguments, Decision: journal.Approve})
		}
	}
	return start, ""
}

func (c *Comparison) differs(kind, step, format string, args ...any) {
	c.Differences = append(c.Differences, Difference{Kind: kind, Step: step, Message: fmt.Sprintf(format, args...)})
}

// compare reports what the replay did otherwise. What it merely did not get to is no difference,
// nor is what the recorded run did not get to.
func (c *Comparison) compare(old, replayed *machine.Recording, draft *machine.Program) {
	was, is := old.Run, replayed.Run
	cutShort := was.Status == journal.Waiting || was.Status == journal.Stopped
	if c.Missing == "" && len(is.Requests) > 0 {
		c.Missing = fmt.Sprintf("%s: no answer to its %s is recorded", journal.Place(is.Requests[0].Step), is.Requests[0].Kind)
	}
	if c.Missing == "" && len(is.Waits) > 0 {
		c.Missing = journal.Place(is.Waits[0].Step) + ": no end of its wait is recorded"
	}
	whole := c.Missing == ""

	before, after := Path(was), Path(is)
	if cutShort {
		after = after[:min(len(after), len(before))]
	}
	if !slices.Equal(before, after) && (whole || len(after) > len(before) || !slices.Equal(before[:len(after)], after)) {
		c.differs("path", "", "%s", pathChange(before, after))
	}
	reached := func(step string) bool {
		top, _, _ := strings.Cut(step, "/")
		return !cutShort || slices.Contains(before, top)
	}
	lost, added := unpaired(old.Calls, replayed.Calls, func(a, b machine.Made) bool { return a.Tool == b.Tool && value.Equal(a.Arguments, b.Arguments) })
	for _, call := range added {
		at := slices.IndexFunc(lost, func(other machine.Made) bool { return other.Tool == call.Tool && other.Step == call.Step })
		if at >= 0 {
			c.differs("call", call.Step, "%s with %s, not %s", call.Tool, brief(call.Arguments), brief(lost[at].Arguments))
			lost = slices.Delete(lost, at, at+1)
		} else if reached(call.Step) {
			c.differs("call", call.Step, "a new call of %s with %s", call.Tool, brief(call.Arguments))
		}
	}
	dropped, asked := unpaired(old.Asked, replayed.Asked, func(a, b journal.Request) bool { return a.Kind == b.Kind && a.Step == b.Step && a.Tool == b.Tool })
	for _, r := range asked {
		if reached(r.Step) {
			c.differs("request", r.Step, "a new %s", strings.TrimSpace(string(r.Kind)+" "+r.Tool))
		}
	}
	for _, r := range dropped {
		stillCalled := slices.ContainsFunc(replayed.Calls, func(call machine.Made) bool { return call.Step == r.Step && call.Tool == r.Tool })
		stillAsked := slices.ContainsFunc(replayed.Asked, func(other journal.Request) bool { return other.Step == r.Step && other.Kind == r.Kind })
		if r.Kind == journal.Approval && stillCalled && !stillAsked {
			c.differs("request", r.Step, "%s is no longer put to a person", r.Tool)
		}
	}
	finished := whole && !cutShort
	for _, call := range lost {
		if finished {
			c.differs("call", call.Step, "no call of %s with %s", call.Tool, brief(call.Arguments))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(draft.Workflow.Fields)) {
		a, b := was.Fields[name], is.Fields[name]
		// A field may be written again later, so only the same stretch of two runs can be compared.
		if !value.Equal(a, b) && (finished || slices.Equal(Path(was), Path(is)) && a != nil && b != nil) {
			c.differs("field", "", "%s is %s, not %s", name, brief(b), brief(a))
		}
	}
	if finished && outcome(was) != outcome(is) {
		c.differs("outcome", "", "%s, not %s", outcome(is), outcome(was))
	} else if finished && !reflect.DeepEqual(was.Answer, is.Answer) {
		c.differs("outcome", "", "the answer is %s, not %s", brief(text(is.Answer)), brief(text(was.Answer)))
	}
	if finished && !bytes.Equal(value.Encode(was.Response), value.Encode(is.Response)) {
		c.differs("outcome", "", "the response is %s, not %s", brief(is.Response), brief(was.Response))
	}
	if cutShort && len(c.Differences) == 0 {
		c.Missing = "" // the recording ends where the run did
	}
}

func outcome(run *machine.Run) string {
	switch {
	case run.Error != nil:
		return fmt.Sprintf("%s at %s (%s)", run.Status, journal.Place(run.Error.Step), run.Error.Code)
	case run.FailedItems > 0:
		return fmt.Sprintf("%s with %s", run.Status, journal.FailedItems(run.FailedItems))
	}
	return string(run.Status)
}

// pathChange shows two paths from the last step that they share.
func pathChange(before, after []string) string {
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	rest := func(path []string) string {
		path = append(slices.Clone(path[max(shared-1, 0):]), "end")
		if len(path) > 6 {
			path = append(path[:5], "…")
		}
		return strings.Join(path, " → ")
	}
	return rest(after) + ", not " + rest(before)
}
