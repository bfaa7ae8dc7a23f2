package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
)

// Expect is what a test's run must come to. Whatever it leaves out may be anything, except that the
// run must succeed unless Status says otherwise.
type Expect struct {
	Status         journal.Status `json:"status,omitempty"`
	Path           []string       `json:"path,omitzero"`    // the top-level steps, in order
	Fields         map[string]any `json:"fields,omitempty"` // nil for an empty field
	Answer         *string        `json:"answer,omitempty"`
	AnswerContains string         `json:"answer_contains,omitempty"`
	AnswerMatches  string         `json:"answer_matches,omitempty"` // a regular expression
	Reason         string         `json:"reason,omitempty"`         // a part of it
	Error          string         `json:"error,omitempty"`          // its code, or a part of its message
	// Response is that of a respond step. Only the keys and headers that it has are compared.
	Response *journal.Response `json:"response,omitempty"`
	// Calls and Requests list them all, in any order. Of a call's arguments, only those listed are compared.
	Calls    []machine.Made `json:"calls,omitzero"`
	Requests []Asked        `json:"requests,omitzero"`
	// Called lists some of the calls. There may be others.
	Called []machine.Made `json:"called,omitzero"`
}

// Asked describes a request.
type Asked struct {
	Kind      journal.Kind   `json:"kind,omitempty"`
	Step      string         `json:"step,omitempty"`
	Tool      string         `json:"tool,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"` // some of them
	// Whom a real run would ask.
	By     []string `json:"by,omitempty"`
	Quorum int      `json:"quorum,omitempty"`
}

func describesRequest(want Asked, got journal.Request) bool {
	policy := cmp.Or(got.Waived, &journal.Waived{})
	return cmp.Or(want.Kind, got.Kind) == got.Kind && cmp.Or(want.Step, got.Step) == got.Step && cmp.Or(want.Tool, got.Tool) == got.Tool &&
		HasArguments(got.Arguments, want.Arguments) && (want.By == nil || slices.Equal(want.By, policy.By)) && (want.Quorum == 0 || want.Quorum == max(policy.Quorum, 1))
}

func describesResponse(want, got *journal.Response) bool {
	if got == nil {
		return false
	}
	for name, text := range want.Headers {
		if got.Headers[strings.ToLower(name)] != text {
			return false
		}
	}
	if want.Files != nil && !slices.EqualFunc(want.Files, got.Files, func(a, b value.Stored) bool { return a.Name == b.Name }) {
		return false
	}
	return cmp.Or(want.Status, got.Status) == got.Status && cmp.Or(want.Redirect, got.Redirect) == got.Redirect &&
		(want.Body == nil || same(got.Body, want.Body)) && (want.File == nil || got.File != nil && got.File.Name == want.File.Name)
}

// Path returns the top-level steps that a run took.
func Path(run *machine.Run) []string {
	path := []string{}
	for _, step := range run.Steps {
		if !strings.Contains(step.ID, "/") {
			path = append(path, step.ID)
		}
	}
	return path
}

// Fit reads the expected values as their fields read what people type. It refuses a field that the
// workflow lacks, which would always pass for empty.
func (e *Expect) Fit(fields map[string]*value.Field) (err error) {
	for _, name := range slices.Sorted(maps.Keys(e.Fields)) {
		switch field, want := fields[name], e.Fields[name]; {
		case field == nil:
			return Unknown("expect.fields", name, slices.Sorted(maps.Keys(fields)))
		case want == nil, patternOf(want) != "", field.Type == value.JSON, field.Type == value.File:
		case field.Collect:
			e.Fields[name], err = field.Entries(want)
		default:
			e.Fields[name], err = field.Coerce(want)
		}
		if err != nil {
			return fault.New(fault.Invalid, "expect.fields.%s: %v", name, err)
		}
	}
	return e.checkPatterns()
}

// Unknown returns the error for a name under a key of a test that stands for nothing.
func Unknown(key, name string, known []string) error {
	return fault.New(fault.Invalid, "%s: the workflow has no %s%s", key, value.Brief(name), value.Suggest(name, known))
}

// A Check is the verdict on one expectation.
type Check struct {
	Name     string   `json:"name"`            // a key of expect, or else a field or a tool
	Field    bool     `json:"field,omitempty"` // it is a field's
	Failures []string `json:"failures,omitempty"`
	// ModelGraded says that a model has given the verdict, for this Reason.
	ModelGraded bool   `json:"model_graded,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

// Verify returns each way in which a run falls short, in words.
func (e *Expect) Verify(run *machine.Run, calls []machine.Made, requests []journal.Request) (failures []string) {
	for _, check := range e.Checks(run, calls, requests) {
		failures = append(failures, check.Failures...)
	}
	return failures
}

// Checks returns a verdict on each thing that is expected. The first is on the status.
func (e *Expect) Checks(run *machine.Run, calls []machine.Made, requests []journal.Request) (checks []Check) {
	begin := func(name string, expected bool) bool {
		if expected {
			checks = append(checks, Check{Name: name})
		}
		return expected
	}
	fail := func(format string, args ...any) {
		last := &checks[len(checks)-1]
		last.Failures = append(last.Failures, fmt.Sprintf(format, args...))
	}
	want := cmp.Or(journal.Status(value.Fold(string(e.Status))), journal.Succeeded)
	if e.Status == "" && e.Error != "" {
		want = journal.Failed
	}
	if begin("status", true) && run.Status != want {
		fail("status: got %s, want %s%s", run.Status, want, why(run))
	}
	if path := Path(run); begin("path", e.Path != nil) && !slices.Equal(path, e.Path) {
		fail("path: got %s\n      want %s", strings.Join(path, " → "), strings.Join(e.Path, " → "))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Fields)) {
		checks = append(checks, Check{Name: name, Field: true})
		if got := run.Fields[name]; !same(got, e.Fields[name]) {
			fail("field %s: got %s, want %s", name, brief(got), brief(e.Fields[name]))
		}
	}
	switch answer := text(run.Answer); {
	case !begin("answer", e.Answer != nil || e.AnswerContains+e.AnswerMatches != ""):
	case e.Answer != nil && strings.TrimSpace(answer) != strings.TrimSpace(*e.Answer):
		fail("answer: got %s, want %s", brief(answer), brief(*e.Answer))
	case !strings.Contains(answer, e.AnswerContains):
		fail("answer: got %s, which lacks %s", brief(answer), brief(e.AnswerContains))
	case !matches(answer, e.AnswerMatches):
		fail("answer: got %s, which does not match %s", brief(answer), brief(e.AnswerMatches))
	}
	if begin("reason", e.Reason != "") && !strings.Contains(text(run.Reason), e.Reason) {
		fail("reason: got %s, which lacks %s", brief(text(run.Reason)), brief(e.Reason))
	}
	if err := run.Error; begin("error", e.Error != "") && (err == nil || err.Code != e.Error && !strings.Contains(err.Message, e.Error)) {
		fail("error: got %s, want %s", cmp.Or(strings.TrimPrefix(why(run), ": "), "none"), brief(e.Error))
	}
	if begin("response", e.Response != nil) && !describesResponse(e.Response, run.Response) {
		fail("response: got %s, want %s", brief(run.Response), brief(e.Response))
	}
	if begin("calls", e.Calls != nil) {
		lacking, extra := unpaired(e.Calls, made(calls), describesCall)
		for _, call := range lacking {
			fail("calls: none like %s", brief(call))
		}
		for _, call := range extra {
			fail("calls: %s also called %s with %s", call.Step, call.Tool, brief(call.Arguments))
		}
	}
	if begin("called", e.Called != nil) {
		lacking, _ := unpaired(e.Called, made(calls), describesCall)
		for _, call := range lacking {
			fail("called: none like %s", brief(call))
		}
	}
	if begin("requests", e.Requests != nil) {
		lacking, extra := unpaired(e.Requests, requests, describesRequest)
		for _, r := range lacking {
			fail("requests: none like %s", value.Encode(r))
		}
		for _, r := range extra {
			about := ""
			if r.Waived != nil {
				about = " with " + brief(r.Waived)
			}
			if r.Tool != "" {
				about += ", for " + r.Tool + " " + brief(r.Arguments)
			}
			fail("requests: %s also opened a request of kind %s%s", r.Step, r.Kind, about)
		}
	}
	return checks
}

// made returns the calls that reached their tool or its mock.
func made(calls []machine.Made) []machine.Made {
	return slices.DeleteFunc(slices.Clone(calls), func(c machine.Made) bool { return c.Status != journal.Succeeded && c.Status != journal.Failed })
}

func describesCall(want, got machine.Made) bool {
	return HasArguments(got.Arguments, want.Arguments) &&
		cmp.Or(want.Tool, got.Tool) == got.Tool && cmp.Or(want.Step, got.Step) == got.Step && cmp.Or(want.Status, got.Status) == got.Status
}

// HasArguments reports whether a call's arguments include the wanted ones.
func HasArguments(got, want map[string]any) bool {
	for name, v := range want {
		if !same(got[name], v) {
			return false
		}
	}
	return true
}

// same lets a text be expected as YAML reads it without quotes, and no entries as an empty list.
func same(got, want any) bool {
	if list, ok := want.([]any); ok && got == nil {
		return len(list) == 0
	}
	if pattern := patternOf(want); pattern != "" {
		return got != nil && matches(value.Format(got), pattern)
	}
	_, isText := got.(string)
	return value.Equal(got, want) || isText && want != nil && got == value.Format(want)
}

func why(run *machine.Run) string {
	switch {
	case run.Error != nil:
		return fmt.Sprintf(": %s: %s (%s)", run.Error.Step, run.Error.Message, run.Error.Code)
	case len(run.Requests) > 0:
		return fmt.Sprintf(": no mock under answers.%s fits its %s", run.Requests[0].Step, run.Requests[0].Kind)
	case run.Reason != nil:
		return ": " + *run.Reason
	}
	return ""
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

func brief(v any) string {
	if v == nil {
		return "empty"
	}
	const most = 300
	shown := []rune(string(value.Encode(v)))
	if len(shown) > most {
		shown = append(shown[:most], '…')
	}
	return string(shown)
}
