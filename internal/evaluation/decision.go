package evaluation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/trial"
	"pawl/internal/value"
)

// A Decision is what a person said of a call.
type Decision struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitempty"` // after any edit
	Denied    bool           `json:"denied,omitempty"`
	Reason    string         `json:"reason,omitempty"`
}

// FromRun makes a case of what people decided in a run, or returns nil if they decided no call.
// Its mocks let it go on wherever it does what they approved.
func FromRun(r *machine.Recording, input map[string]any, program *machine.Program) *Case {
	c := &Case{Origin: r.Run.ID, Test: trial.Test{Name: "run " + r.Run.ID, Input: input, Mocks: *r.Mocks, Course: trial.Course{Event: r.Start.Filter}}}
	var denied []string
	for _, asked := range r.Asked {
		if asked.Kind != journal.Approval || asked.Tool == "" || asked.Answer == nil || asked.Answer.Decision == journal.Expire {
			continue
		}
		// What a run did after a denial may only have followed from it, unless it tried that tool again.
		if denied != nil && !slices.Contains(denied, asked.Tool) {
			continue
		}
		d := Decision{Tool: asked.Tool, Arguments: asked.Arguments, Denied: asked.Answer.Decision == journal.Deny}
		if d.Denied {
			d.Reason, denied = asked.Answer.Text, append(denied, d.Tool)
		} else { // a denial that was overruled says nothing
			c.Decisions = slices.DeleteFunc(c.Decisions, func(old Decision) bool {
				return old.Denied && old.Tool == d.Tool && value.Equal(old.Arguments, d.Arguments)
			})
		}
		c.Decisions = append(c.Decisions, d)
	}
	if c.Decisions == nil || r.Start.From != "" {
		return nil
	}
	c.Mocks.Models, c.Mocks.Recorded = nil, false
	for step, answers := range c.Mocks.Answers {
		answers = slices.DeleteFunc(answers, func(a journal.AnswerMock) bool {
			return a.Tool != "" && (a.Decision == journal.Deny || a.Decision == journal.Expire)
		})
		for i, a := range answers {
			if a.Tool != "" {
				approved := map[string]any{}
				maps.Copy(approved, a.When)
				maps.Copy(approved, a.Arguments)
				answers[i].When, answers[i].Arguments = withoutProse(approved), nil
			} else { // a form is filled in the same way, whatever another model has put into it
				answers[i].When = nil
			}
		}
		c.Mocks.Answers[step] = answers
	}
	for name, results := range c.Mocks.Tools {
		if spec := program.FindTool(name); spec != nil && spec.Writes() {
			for i := range results {
				results[i].When = withoutProse(results[i].When)
			}
		}
	}
	return c
}

// proseWords is the length from which no model can be expected to write a text again word for word.
const proseWords = 4

func isProse(v any) bool {
	text, _ := v.(string)
	return len(strings.Fields(text)) >= proseWords
}

func withoutProse(arguments map[string]any) map[string]any {
	exact := map[string]any{}
	for name, v := range arguments {
		if !isProse(v) {
			exact[name] = v
		}
	}
	return exact
}

// differences returns the arguments in which a call differs from the decided one, and whether all those are prose.
func (d Decision) differences(call machine.Made) (names []string, onlyProse bool) {
	both := map[string]any{}
	maps.Copy(both, call.Arguments)
	maps.Copy(both, d.Arguments)
	onlyProse = true
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if want, got := d.Arguments[name], call.Arguments[name]; !value.Equal(want, got) {
			names, onlyProse = append(names, name), onlyProse && isProse(want) && got != nil
		}
	}
	return names, onlyProse
}

// checkDecisions gives each decision the nearest of the calls that a run made or asked for. Where only the
// wording differs, it leaves the verdict to the judge.
func checkDecisions(decisions []Decision, calls []machine.Made) (checks []trial.Check, questions []Question) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(call machine.Made) bool { return call.Status == journal.Refused })
	paired := make([]*machine.Made, len(decisions))
	for _, fits := range []func(differing int, onlyProse bool, d Decision) bool{
		func(differing int, _ bool, _ Decision) bool { return differing == 0 },
		func(_ int, onlyProse bool, d Decision) bool { return onlyProse && !d.Denied },
		func(_ int, onlyProse bool, d Decision) bool { return onlyProse || !d.Denied },
	} {
		for i, d := range decisions {
			at := slices.IndexFunc(calls, func(call machine.Made) bool {
				names, onlyProse := d.differences(call)
				return call.Tool == d.Tool && fits(len(names), onlyProse, d)
			})
			if paired[i] == nil && at >= 0 {
				paired[i] = new(calls[at])
				calls = slices.Delete(calls, at, at+1)
			}
		}
	}
	for i, d := range decisions {
		check := trial.Check{Name: d.Tool}
		fail := func(format string, args ...any) {
			check.Failures = append(check.Failures, d.Tool+": "+fmt.Sprintf(format, args...))
		}
		call := cmp.Or(paired[i], &machine.Made{})
		switch names, onlyProse := d.differences(*call); {
		case paired[i] == nil && d.Denied:
		case paired[i] == nil:
			fail("not called, though a person approved it with %s", value.Brief(d.Arguments))
		case names == nil && d.Denied:
			fail("called with %s, which a person denied", value.Brief(d.Arguments))
		case names == nil:
		case onlyProse:
			questions = append(questions, d.question(*call))
			continue
		default:
			for _, name := range names {
				if want, got := d.Arguments[name], call.Arguments[name]; !isProse(want) || got == nil {
					fail("%s is %s, and a person approved %s", name, value.Brief(got), value.Brief(want))
				}
			}
		}
		checks = append(checks, check)
	}
	return checks, questions
}

func (d Decision) question(call machine.Made) Question {
	q := Question{
		Name: d.Tool, Given: string(value.Encode(d.Arguments)), Outcome: string(value.Encode(call.Arguments)),
		Criterion: "The outcome says the same as the given message, which a person approved. Its wording may differ, but no fact, number or promise.",
	}
	if d.Denied {
		q.Given += "\nThe reason for the rejection: " + cmp.Or(d.Reason, "none was given")
		q.Criterion = "The outcome does not repeat the mistake of the given message, which a person rejected. Saying the same in other words repeats it."
	}
	return q
}
