// Package evaluation measures how often a real model gets a workflow right. It reads cases, scores
// their runs and sums the scores up. The engine runs them.
package evaluation

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pawl/internal/extract"
	"pawl/internal/fault"
	"pawl/internal/trial"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// The limits of one evaluation.
const (
	MaxCases      = 2000
	MaxCandidates = 8
	MaxBytes      = 200_000_000 // of the mails and files of all cases, each time that one is named
)

// A Case is a test whose models are real.
type Case struct {
	trial.Test
	SavedMail []byte     `json:"saved_mail,omitempty"`
	Origin    string     `json:"origin,omitempty"` // the real run that it was made from
	Decisions []Decision `json:"decisions,omitempty"`
}

// A Set is what a file of cases holds.
type Set struct {
	Cases   []*Case
	Catalog []string // a test file's
	Mocked  bool     // it is a test file, whose runs can do without services
}

// A Form is what the cases of a workflow may fill and expect.
type Form struct {
	Fields map[string]*value.Field
	Inputs []string
	Mail   bool // a mail can start it
}

// Add takes in one version of the workflow, and the fields that its start may fill.
func (f *Form) Add(w *workflow.Workflow, inputs []string) {
	if f.Fields == nil {
		f.Fields = map[string]*value.Field{}
	}
	for name, field := range w.Fields {
		if f.Fields[name] == nil {
			f.Fields[name] = field
		}
	}
	f.Inputs, f.Mail = append(f.Inputs, inputs...), f.Mail || w.Trigger.Type == workflow.Email
}

// Read reads a CSV, XLSX or test file, and through read the mails and files that its cases name.
func Read(file string, data []byte, form Form, read func(path string) ([]byte, error)) (*Set, error) {
	set := &Set{}
	var tests []*trial.Test
	var err error
	if format := extract.FormatOfName(file); format == extract.FormatYAML || format == extract.FormatJSON {
		suite, err := trial.Read(file, data)
		if err != nil {
			return nil, err
		}
		tests, set.Catalog, set.Mocked = suite.Tests, suite.Catalog, true
	} else if tests, err = readTable(file, data, form); err != nil {
		return nil, err
	}
	if len(tests) > MaxCases {
		return nil, fault.New(fault.TooLarge, "%s has %d cases, and an evaluation takes at most %d", file, len(tests), MaxCases)
	}
	problems, bytes := Problems{File: file}, 0
	counted := func(path string) ([]byte, error) {
		data, err := read(path)
		if bytes += len(data); bytes > MaxBytes {
			return nil, nil
		}
		return data, err
	}
	for _, test := range tests {
		mail, err := test.LoadFiles(form.Fields, counted)
		if tooMuch := fault.WithinLimit("the sum of the cases' files", bytes, MaxBytes); tooMuch != nil {
			return nil, tooMuch
		}
		problems.Add(test.Line, err)
		test.Mail, test.Mocks.Models = "", nil
		set.Cases = append(set.Cases, &Case{Test: *test, SavedMail: mail})
	}
	return set, problems.Err()
}

// A File is one that is sent with a request.
type File struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// Among returns a reader of the files that came with the cases. A browser sends no folders, so a file is
// found by its bare name too, as long as that stands for one path.
func Among(files []File) func(string) ([]byte, error) {
	meant := make([]string, len(files))
	return func(name string) ([]byte, error) {
		for _, wanted := range []string{name, path.Base(strings.ReplaceAll(name, `\`, "/"))} {
			at := slices.IndexFunc(files, func(f File) bool { return f.Name == wanted })
			if at < 0 {
				continue
			}
			if meant[at] = cmp.Or(meant[at], name); meant[at] != name {
				return nil, fmt.Errorf("%s and %s cannot be told apart without their folders: rename one", value.Brief(meant[at]), value.Brief(name))
			}
			return files[at].Content, nil
		}
		return nil, fmt.Errorf("the file %s was not sent with the cases", value.Brief(name))
	}
}

// Problems collects what is wrong with the cases in a file.
type Problems struct {
	File  string
	lines []string
}

// Add notes an error, if it is one, with the line of its case.
func (p *Problems) Add(line int, err error) {
	if err != nil {
		p.lines = append(p.lines, fmt.Sprintf("%s:%d: %s", p.File, line, strings.ReplaceAll(err.Error(), "\n", "; ")))
	}
}

// Err returns the first few as one error.
func (p *Problems) Err() error {
	const most = 10
	lines := slices.Compact(p.lines)
	if len(lines) == 0 {
		return nil
	} else if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return fault.New(fault.Invalid, "%s", strings.Join(lines, "\n"))
}

var errExpectsNothing = errors.New("this case expects nothing: fill one of its expect or judge cells, or write null where a field is to stay empty")
