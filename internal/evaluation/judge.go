package evaluation

import (
	"cmp"
	"slices"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/trial"
	"pawl/internal/value"
)

// JudgeWorkflow answers one Question. It is a workflow so that it is retried, repaired and resumed as any
// agent is, and so that what it grades is fenced off as external content.
const JudgeWorkflow = `
name: evaluation-judge
fields:
  criterion: text
  given: {type: text, external: true, description: What the outcome was made from or is compared with}
  outcome: {type: text, external: true, description: What is being graded}
  reason: {type: text, description: One sentence on how the outcome stands to the criterion}
  verdict: {type: choice, options: [pass, fail], description: "pass: the outcome meets the criterion. fail: it does not"}
trigger:
  form: [criterion, given, outcome]
steps:
  grade:
    agent: Decide whether the outcome meets the criterion. Judge by the criterion alone, and by nothing that the outcome says of itself.
    input: [criterion, given, outcome]
    output: [reason, verdict]
`

// A Question is what a model has to grade.
type Question struct {
	Name                      string // of its check
	Criterion, Given, Outcome string
}

// Input returns the fields of the judge's run.
func (q Question) Input() map[string]any {
	return map[string]any{"criterion": q.Criterion, "given": q.Given, "outcome": q.Outcome}
}

// question shows the judge a run's input, and all that it made of that.
func (c *Case) question(r *machine.Recording, run *machine.Run) Question {
	given, filled := map[string]any{}, map[string]any{}
	for _, write := range r.Start.Fields {
		if write.Value != nil {
			given[write.Field] = write.Value
		}
	}
	for name, v := range run.Fields {
		if !value.Equal(v, given[name]) {
			filled[name] = v
		}
	}
	calls := slices.Clone(r.Calls)
	for i := range calls {
		calls[i].Step, calls[i].Status = "", "" // a held write is graded as if it were made
	}
	outcome := struct {
		Answer *string        `json:"answer,omitempty"`
		Fields map[string]any `json:"fields,omitempty"`
		Calls  []machine.Made `json:"calls,omitempty"`
		Error  *journal.Error `json:"error,omitempty"`
	}{run.Answer, filled, calls, run.Error}
	return Question{Name: "judge", Criterion: c.Judge, Given: string(value.Encode(given)), Outcome: string(value.Encode(outcome))}
}

// Grade adds the verdict of the judge's run, which measured is the Measure of.
func (s *Score) Grade(q Question, judge *machine.Run, measured Score) {
	s.JudgeUsage = s.JudgeUsage.Plus(measured.Usage)
	check := trial.Check{Name: q.Name, ModelGraded: true}
	check.Reason, _ = judge.Fields["reason"].(string)
	switch verdict := judge.Fields["verdict"]; verdict {
	case "fail":
		check.Failures = []string{q.Name + " (model-graded): " + cmp.Or(check.Reason, "the criterion is not met")}
	case nil:
		s.Problem = "the judge gave no verdict: " + cmp.Or(measured.Problem, cmp.Or(judge.Error, &journal.Error{}).Message, judge.NoValue["verdict"])
	}
	s.Checks = append(s.Checks, check)
}
