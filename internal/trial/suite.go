// Package trial tests workflows: against the expectations in a test file, and against recorded runs.
package trial

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/value"
	"pawl/internal/workflow"
	"pawl/internal/workflow/syntax"
)

// Suffix ends the name of a test file. What stands before it names the workflow's file.
const Suffix = ".test.yaml"

// Stem returns what stands before a test file's suffix, or "" if the name is not that of one.
func Stem(file string) string {
	for _, suffix := range []string{Suffix, ".test.yml"} {
		if at := len(file) - len(suffix); at >= 0 && strings.EqualFold(file[at:], suffix) {
			return file[:at]
		}
	}
	return ""
}

const aliasBytes = 10 << 20

// A Suite is one test file.
type Suite struct {
	Workflow string        `json:"workflow,omitempty"` // its file, if that has another name
	Catalog  []string      `json:"catalog,omitempty"`  // files that `pawl tools --json` wrote
	Mocks    journal.Mocks `json:"mocks,omitzero"`     // for every test that has none of the same key
	Tests    []*Test       `json:"tests"`
}

// A Test is one run and what it must come to.
type Test struct {
	Name  string         `json:"name"`
	Input map[string]any `json:"input,omitempty"`
	Mail  string         `json:"mail,omitempty"` // a file, or its text
	Course
	Mocks  journal.Mocks `json:"mocks,omitzero"`
	Expect Expect        `json:"expect"`
	Judge  string        `json:"judge,omitempty"` // a criterion in words, which only an evaluation grades

	Line int `json:"-"`
}

// A Course says where a test run begins and ends, if not where a start by hand does.
type Course struct {
	Event bool   `json:"event,omitempty"` // the trigger's filters apply to the input
	From  string `json:"from,omitempty"`  // the top-level step to begin at; the input may then fill any field
	Until string `json:"until,omitempty"` // the one to stop before
}

// Fits refuses a step that is not one of the workflow's top-level steps.
func (c Course) Fits(w *workflow.Workflow) error {
	ids := make([]string, len(w.Steps))
	for i, step := range w.Steps {
		ids[i] = step.ID
	}
	switch {
	case c.From != "" && !slices.Contains(ids, c.From):
		return Unknown("from", c.From, ids)
	case c.Until != "" && !slices.Contains(ids, c.Until):
		return Unknown("until", c.Until, ids)
	}
	return nil
}

// Malformed is the error of a file that is not a test file as it stands.
type Malformed []workflow.Diagnostic

func (m Malformed) Error() string {
	lines := make([]string, len(m))
	for i, d := range m {
		lines[i] = fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message)
	}
	return strings.Join(lines, "\n")
}

// Unwrap gives the error its code.
func (Malformed) Unwrap() error { return fault.New(fault.Invalid, "the test file has errors") }

// Read parses a test file. Each test comes back with the suite's mocks put in.
func Read(file string, source []byte) (*Suite, error) {
	text, err := value.DecodeText(source)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s: %v", file, err)
	}
	parsed, err := syntax.Read(string(text), aliasBytes)
	if at, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, Malformed{{Severity: workflow.Error, Code: "syntax", File: file, Line: at.Line, Column: at.Column, Message: at.Message}}
	} else if err != nil {
		return nil, err
	}
	r := &reader{file: file}
	suite := &Suite{}
	r.decode(parsed.Root, reflect.ValueOf(suite).Elem(), "the file")
	if len(r.problems) == 0 && len(suite.Tests) == 0 {
		r.report(parsed.Root, "there are no tests: list them under tests")
	}
	if r.problems != nil {
		return nil, r.problems
	}
	for i, node := range parsed.Root.Get("tests").Items() {
		test := suite.Tests[i]
		if test.Line = node.Line; test.Name == "" {
			test.Name = fmt.Sprintf("test %d", i+1)
		}
		own, shared := &test.Mocks, suite.Mocks
		own.Tools, own.Models = overlay(shared.Tools, own.Tools), overlay(shared.Models, own.Models)
		own.Answers, own.Now = overlay(shared.Answers, own.Answers), overlay(shared.Now, own.Now)
		own.Waits = overlay(shared.Waits, own.Waits)
		own.Request, own.Knowledge = cmp.Or(own.Request, shared.Request), overlay(shared.Knowledge, own.Knowledge)
		if own.History == nil {
			own.History = shared.History
		}
		own.Starter, own.Seed = cmp.Or(own.Starter, shared.Starter), cmp.Or(own.Seed, shared.Seed)
		if reflect.ValueOf(own.Run).IsZero() {
			own.Run = shared.Run
		}
	}
	return suite, nil
}

func overlay[V any](under, over map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}
