package evaluation

import (
	"maps"
	"slices"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/trial"
)

// An Outcome is how a case went.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Unscored says nothing of the model's answers, as when its provider was down.
	Unscored Outcome = "unscored"
)

// A Score is how one candidate did on one case.
type Score struct {
	Outcome Outcome       `json:"outcome" enum:"passed,failed,unscored"`
	Run     string        `json:"run,omitempty"`
	Checks  []trial.Check `json:"checks,omitempty"`
	Problem string        `json:"problem,omitempty"` // why it is unscored
	Usage   chat.Usage    `json:"usage"`
	Seconds float64       `json:"seconds"` // in calls of models, tools and code
	// JudgeUsage is what the grading took.
	JudgeUsage chat.Usage `json:"judge_usage,omitzero"`
}

// Measure begins the score of an ended run with what it took, and with any problem that keeps it from being scored.
func Measure(run string, events []journal.Event) Score {
	s := Score{Run: run}
	var took time.Duration
	unanswered := map[int]string{} // by frame, until it gets its answer
	for _, e := range events {
		switch b := e.Body.(type) {
		case *journal.ModelReplied:
			s.Usage, took = s.Usage.Plus(b.Usage), took+b.Took
			delete(unanswered, e.Of)
		case *journal.ModelFailed:
			s.Usage, took = s.Usage.Plus(b.Usage), took+b.Took
			if unanswered[e.Of] = b.Message; b.Cause == chat.CutOff || b.Cause == chat.TooLong { // those are the model's own failings
				delete(unanswered, e.Of)
			}
		case *journal.CallMissed:
			if took += b.Took; b.Took > 0 { // a mock's takes no time
				unanswered[e.Of] = "a service did not answer: " + b.Error
			}
		case *journal.CallEnded:
			if took += b.Took; b.Status == journal.Succeeded || b.Took > 0 {
				delete(unanswered, e.Of)
			}
		case *journal.CodeRan:
			took += b.Took
		case *journal.RunEnded:
			if b.By != "" {
				s.Problem = b.Reason
			}
		}
	}
	if s.Seconds = took.Round(time.Millisecond).Seconds(); len(unanswered) > 0 {
		s.Problem = unanswered[slices.Min(slices.Collect(maps.Keys(unanswered)))]
	}
	return s
}

// Check compares a run with what its case expects, and returns what is left for the judge.
func (c *Case) Check(r *machine.Recording) (checks []trial.Check, questions []Question) {
	run, expect := *r.Run, c.Expect
	held := slices.DeleteFunc(slices.Clone(r.Asked), func(asked journal.Request) bool { return asked.Answer != nil })
	if run.Status == journal.Stopped && len(held) > 0 {
		run.Status, run.Requests = journal.Waiting, held
	}
	// Without a word on the status, any will do but a failure. A run that made the calls which people approved may even fail later.
	approved := c.Decisions != nil && !slices.ContainsFunc(c.Decisions, func(d Decision) bool { return d.Denied })
	if expect.Status == "" && expect.Error == "" && (run.Status != journal.Failed || approved) {
		expect.Status = run.Status
	}
	decided, questions := checkDecisions(c.Decisions, r.Calls)
	if c.Judge != "" {
		questions = append(questions, c.question(r, &run))
	}
	return append(expect.Checks(&run, r.Calls, r.Asked), decided...), questions
}

// Settle gives a score its outcome.
func (s *Score) Settle() {
	switch s.Outcome = Passed; {
	case s.Problem != "":
		s.Outcome, s.Checks = Unscored, nil
	case slices.ContainsFunc(s.Checks, func(c trial.Check) bool { return c.Failures != nil }):
		s.Outcome = Failed
	}
}
