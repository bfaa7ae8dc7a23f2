package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/check"
	"pawl/internal/machine"
	"pawl/internal/service/configured"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Problem is a diagnostic with the line that it points at.
type Problem struct {
	workflow.Diagnostic
	Excerpt string `json:"excerpt,omitempty"`
	// Part is the path of the part whose form can mend it, which is empty for the settings. Only an outline has it.
	Part workflow.Path `json:"part,omitzero"`
}

// A Checked is what is known of a workflow before it runs.
type Checked struct {
	Diagnostics []Problem   `json:"diagnostics"`
	Form        []FormField `json:"form"`

	Report check.Report `json:"-"`
}

// A FormField is a field that a start may fill.
type FormField struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
	*value.Field
}

// OK reports whether nothing blocks running or publishing.
func (c *Checked) OK() bool {
	return !slices.ContainsFunc(c.Diagnostics, func(p Problem) bool { return p.Severity == workflow.Error })
}

// An Unfit is the error of a workflow that does not pass check.
type Unfit struct{ Diagnostics []Problem }

func (u *Unfit) Error() string {
	var lines []string
	for _, p := range u.Diagnostics {
		if p.Severity == workflow.Error {
			lines = append(lines, strings.TrimPrefix(p.Step+": ", ": ")+fmt.Sprintf("%s (%s)", p.Message, p.Code))
		}
	}
	return strings.Join(lines, "\n")
}

// Unwrap gives the error its code.
func (u *Unfit) Unwrap() error { return invalid("the workflow has errors") }

// Parse reads a workflow's or a plan's text as far as it can. The file's name is for messages.
func (e *Engine) Parse(file string, source []byte) *workflow.Document {
	return workflow.ParseWithin(file, source, e.Snapshot().Config.Limits.Workflow())
}

// Check reports every problem in a workflow. Its program is fit to run only if the report is OK.
func (e *Engine) Check(ctx context.Context, doc *workflow.Document) (*Checked, *machine.Program) {
	return e.checkFor(ctx, doc, Trial{})
}

// checkFor is Check for a run that may have mocks in the place of services and models.
func (e *Engine) checkFor(ctx context.Context, doc *workflow.Document, t Trial) (*Checked, *machine.Program) {
	s := e.Acquire()
	defer s.Release()
	tools, shared := toolsOf{e.toolbox(s), doc.Workflow}, e.pinner(ctx)
	setting := check.Setting{Library: shared, Catalog: tools, BuiltIn: configured.Known(), Models: s.Models.Names()}
	if t.Mocks != nil {
		setting.Catalog, setting.AnyModel = newStandIns(tools, t), len(t.Mocks.Models) > 0
		setting.AnyBucket, setting.AnyTrigger, shared.mocked = true, true, t.Mocks.Knowledge
	}
	report := check.Check(ctx, doc, setting)
	checked := &Checked{Diagnostics: Problems(doc, report.Diagnostics), Form: []FormField{}, Report: report}
	if checked.OK() {
		checked.Form = FormFields(doc.Workflow)
	} else if e.caughtUp(ctx, s) { // what it lacks may just have been connected on another node
		return e.checkFor(ctx, doc, t)
	}
	return checked, &machine.Program{Workflow: doc.Workflow, Tools: report.Tools, Pins: shared.pins, Called: tools.pinned(report.Tools)}
}

// Problems gives diagnostics their lines.
func Problems(doc *workflow.Document, diagnostics []workflow.Diagnostic) []Problem {
	list := make([]Problem, len(diagnostics))
	for i, d := range diagnostics {
		list[i] = Problem{Diagnostic: d, Excerpt: doc.Excerpt(d)}
	}
	return list
}

// Compile returns the program of a workflow that passes check, and otherwise an *Unfit.
func (e *Engine) Compile(ctx context.Context, doc *workflow.Document, t Trial) (*machine.Program, error) {
	checked, program := e.checkFor(ctx, doc, t)
	if !checked.OK() {
		return nil, &Unfit{checked.Diagnostics}
	}
	return program, nil
}
