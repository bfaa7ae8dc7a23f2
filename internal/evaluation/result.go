package evaluation

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"pawl/internal/chat"
	"pawl/internal/machine"
)

// A Plan is what an evaluation is to run, beside its cases.
type Plan struct {
	Source     string      `json:"source,omitempty"` // the file of its cases; empty if they are from runs
	Cases      int         `json:"cases"`
	Judge      string      `json:"judge,omitempty"` // the model that grades
	Starter    string      `json:"starter"`
	StartedAt  time.Time   `json:"started_at"`
	Candidates []Candidate `json:"candidates"`
}

// A Candidate is one text of the workflow with one model.
type Candidate struct {
	Subject
	Program  string `json:"program"`
	Override bool   `json:"override,omitempty"` // Model takes the place of the workflow's own
}

// A Subject names a candidate.
type Subject struct {
	Model   string `json:"model"`
	Version int    `json:"version,omitempty"` // 0 for a draft or a file
	Hash    string `json:"etag"`              // of the workflow's text
}

// Text names the text of the workflow.
func (s Subject) Text() string {
	if s.Version == 0 {
		return "draft"
	}
	return "v" + strconv.Itoa(s.Version)
}

// A Share is how many of the scored cases passed.
type Share struct {
	Cases    int        `json:"cases"`
	Passed   int        `json:"passed"`
	Share    float64    `json:"share"`
	Interval [2]float64 `json:"interval"` // Wilson's, at 95%
	// ModelGraded counts the cases among them that a model had a say in.
	ModelGraded int `json:"model_graded,omitempty"`
}

func (s *Share) count(passed, graded bool) {
	if s.Cases++; passed {
		s.Passed++
	}
	if graded {
		s.ModelGraded++
	}
	const z = 1.959964
	n := float64(s.Cases)
	s.Share = float64(s.Passed) / n
	middle, spread := s.Share+z*z/(2*n), z*math.Sqrt(s.Share*(1-s.Share)/n+z*z/(4*n*n))
	for i, end := range []float64{middle - spread, middle + spread} {
		s.Interval[i] = math.Abs(math.Round(end/(1+z*z/n)*1e4)) / 1e4
	}
}

// A Part is the share of one field or other expectation.
type Part struct {
	Name  string `json:"name"`
	Field bool   `json:"field,omitempty"`
	Share
}

// A Result sums up one candidate's scores.
type Result struct {
	Subject
	Share
	Unscored   int           `json:"unscored"`
	Problem    string        `json:"problem,omitempty"` // of the first case that is unscored
	Fields     []Part        `json:"fields"`
	Usage      machine.Usage `json:"usage"`
	JudgeUsage machine.Usage `json:"judge_usage"`
	Seconds    float64       `json:"seconds"` // of the scored cases together
}

// Sum returns a candidate's result.
func Sum(of Subject, scores []Score) Result {
	r := Result{Subject: of, Share: Share{Interval: [2]float64{0, 1}}, Fields: []Part{}}
	var usage, judging chat.Usage
	for _, s := range scores {
		if usage, judging = usage.Plus(s.Usage), judging.Plus(s.JudgeUsage); s.Outcome == Unscored {
			r.Unscored, r.Problem = r.Unscored+1, cmp.Or(r.Problem, s.Problem)
			continue
		}
		graded := false
		for _, check := range s.Checks {
			at := slices.IndexFunc(r.Fields, func(p Part) bool { return p.Name == check.Name && p.Field == check.Field })
			if at < 0 {
				at, r.Fields = len(r.Fields), append(r.Fields, Part{Name: check.Name, Field: check.Field})
			}
			r.Fields[at].count(check.Failures == nil, check.ModelGraded)
			graded = graded || check.ModelGraded
		}
		r.count(s.Outcome == Passed, graded)
		r.Seconds += s.Seconds
	}
	r.Usage, r.JudgeUsage, r.Seconds = machine.UsageOf(usage), machine.UsageOf(judging), math.Round(r.Seconds*1000)/1000
	return r
}
