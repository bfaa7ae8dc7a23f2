package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// Limits bound a workflow file. A part that is zero has its default.
type Limits struct {
	Bytes   int // of the file, and again of what its aliases add
	Steps   int // at any depth, tasks included
	Nesting int // of steps within steps
}

// The default Limits, and the fixed ones of a graph of tasks.
const (
	DefaultBytes   = 10 << 20
	DefaultSteps   = 2000
	DefaultNesting = 16

	MaxTasks      = 128
	MaxTaskLength = 16000 // in characters
)

const maxDiagnostics = 10000

// The codes that the parser reports.
const (
	codeSyntax       = "syntax"
	codeUnknownKey   = "unknown-key"
	codeBadValue     = "bad-value"
	codeDuplicate    = "duplicate"
	codeMissingValue = "missing-value"
	codeTooLarge     = "too-large"
)

// A parser builds a definition, and goes on after each problem that it reports.
type parser struct {
	doc    *Document
	file   *syntax.File
	limits Limits

	step    string   // the nested id of what is being read
	fields  Fields   // those in scope
	locals  []string // the other names in scope: items, and a flow's input
	exit    string   // where the chain that is being read ends well
	steps   int
	depth   int
	refusal *Diagnostic // of the first step past a limit

	namesOnly bool // a tool is its name, and no binding
}

// Parse reads a workflow file or a plan file, in YAML or JSON, within the default limits.
func Parse(file string, source []byte) *Document { return ParseWithin(file, source, Limits{}) }

// ParseWithin is Parse within other limits.
func ParseWithin(file string, source []byte, limits Limits) *Document {
	p := newParser(file, source, limits)
	if root, ok := p.read(); ok {
		p.parse(root)
	}
	return p.finish()
}

// refuseByHead spares a large file the reading if its start alone is past a limit on steps, since a
// tree takes many times the bytes of its text.
func (p *parser) refuseByHead(text string) bool {
	for size := 256 << 10; 4*size <= len(text) && p.refusal == nil; size *= 4 {
		head := newParser(p.doc.File, nil, p.limits)
		if head.file = syntax.ReadHead(text, size, p.limits.Bytes); head.file != nil {
			head.parse(head.root())
		}
		p.refusal = head.refusal
	}
	return p.refusal != nil
}

func (p *parser) parse(root slot) {
	switch {
	case root.is(syntax.List), root.Get("nodes") != nil && root.Get("steps") == nil:
		p.workflow(p.planAsWorkflow(root, planFileKeys))
	case root.is(syntax.Map):
		p.workflow(root)
	case root.given():
		p.report(root.place(), codeBadValue, "a workflow is a map with keys such as name, fields and steps, not %s", describe(root))
	default:
		p.report(syntax.Place{Line: 1, Column: 1}, codeBadValue, "the file is empty; %s", addAStep)
	}
}

const addAStep = "add a step; in YAML, write steps: {greet: {agent: Say hello.}}"

func newParser(file string, source []byte, limits Limits) *parser {
	return &parser{
		doc: &Document{File: file, Source: source},
		limits: Limits{
			Bytes:   cmp.Or(limits.Bytes, DefaultBytes),
			Steps:   cmp.Or(limits.Steps, DefaultSteps),
			Nesting: cmp.Or(limits.Nesting, DefaultNesting),
		},
	}
}

func (p *parser) decode() (text string, ok bool) {
	d, start := p.doc, syntax.Place{Line: 1, Column: 1}
	if len(d.Source) > p.limits.Bytes {
		p.report(start, codeTooLarge, "the file has %d bytes; the most is %d", len(d.Source), p.limits.Bytes)
		return "", false
	}
	decoded, err := value.DecodeText(d.Source)
	if err != nil {
		p.report(start, codeSyntax, "%v", err)
		return "", false
	}
	text = string(decoded)
	d.lines = sync.OnceValue(func() [][]rune { return splitLines(text) })
	return text, true
}

func (p *parser) read() (root slot, ok bool) {
	text, ok := p.decode()
	if !ok || p.refuseByHead(text) {
		return slot{}, false
	}
	var err error
	p.file, err = syntax.Read(text, p.limits.Bytes)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		code := codeSyntax
		if bad.TooLarge {
			code = codeTooLarge
		}
		p.report(bad.Place, code, "%s", bad.Message)
		return slot{}, false
	}
	return p.root(), true
}

func (p *parser) root() slot { return slot{Node: p.file.Root, name: "the workflow"} }

func (p *parser) finish() *Document {
	if p.refusal != nil {
		p.doc.Workflow, p.doc.Diagnostics = nil, append(p.doc.Diagnostics, *p.refusal)
	}
	slices.SortStableFunc(p.doc.Diagnostics, byPlace)
	p.doc.Diagnostics = slices.Compact(p.doc.Diagnostics) // the repeats in a long list share a place
	return p.doc
}

func (p *parser) report(at syntax.Place, code, format string, args ...any) {
	p.note(Error, at, code, format, args...)
}

func (p *parser) note(severity Severity, at syntax.Place, code, format string, args ...any) {
	if p.full() {
		return
	}
	if len(p.doc.Diagnostics) == maxDiagnostics {
		severity, code = Error, codeTooLarge
		format, args = "the file has more than %d problems; the others are not listed", []any{maxDiagnostics}
	}
	p.doc.Diagnostics = append(p.doc.Diagnostics, p.diagnostic(severity, at, code, fmt.Sprintf(format, args...)))
}

func (p *parser) diagnostic(severity Severity, at syntax.Place, code, message string) Diagnostic {
	return Diagnostic{
		Severity: severity, Code: code, File: p.doc.File, Line: at.Line, Column: at.Column, Step: printable(p.step), Message: printable(message),
	}
}

func (p *parser) full() bool { return len(p.doc.Diagnostics) > maxDiagnostics }

// TopKeys are those of the workflow itself, in their usual order.
var TopKeys = Keys{
	{Name: "name", about: "The workflow's name. The file's by default."},
	descriptionKey,
	{Name: "prompt", about: "Text that every agent gets before its own instruction."},
	{Name: "skill", about: "The skill that the workflow follows."},
	fieldsKey,
	{Name: "trigger", shape: defined("trigger"), about: "What starts a run. A person, by default."},
	stepsKey,
	{Name: "flows", shape: mapOf(defined("flow")), about: "Chains of steps that agents and actions call as tools."},
	{Name: "toolsets", shape: mapOf(listOf(defined("binding"))), about: "Named lists of tools."},
	{Name: "accounts", shape: mapOf(shape{}), about: "The account to use for each service."},
	{Name: "budget", shape: object(budgetKeys), about: "The most that one run may use, and all runs in a day."},
	{Name: "concurrency", shape: object(concurrencyKeys), about: "How many runs with one key may be unfinished at a time. Others wait their turn."},
	{Name: "layout", shape: shape{}, about: "Where the builder draws the steps."},
}

func (p *parser) workflow(root slot) {
	known := true
	for _, s := range p.entries(root) {
		// An x- key is a place for anchors.
		if TopKeys.Get(s.name) == nil && !strings.HasPrefix(s.name, "x-") {
			p.unknown(s, "a workflow", TopKeys)
			known = false
		}
	}
	w := &Workflow{
		Name:        cmp.Or(p.name(root.get("name")), nameOfFile(p.doc.File)),
		Description: p.prose(root.get("description")),
		Prompt:      p.prose(root.get("prompt")),
		Skill:       p.name(root.get("skill")),
		Fields:      p.declarations(root.get("fields")),
		Budget:      p.budget(root.get("budget")),
		Concurrency: p.concurrency(root.get("concurrency")),
	}
	p.trigger(w, root)
	p.fields, p.locals = w.Fields, nil
	steps := root.get("steps")
	if w.Steps = p.chain(steps, End); known && vacant(steps) {
		p.report(steps.or(root).place(), codeBadValue, "%s", noSteps)
	}
	if w.Trigger.Next == "" && len(w.Steps) > 0 {
		w.Trigger.Next = w.Steps[0].ID
	}
	w.Trigger.Next = cmp.Or(w.Trigger.Next, End)
	w.Toolsets = byName(p, root.get("toolsets"), p.bindings)
	w.Accounts = byName(p, root.get("accounts"), p.needName)
	p.flows(w, root.get("flows"))
	p.doc.root, p.doc.Workflow = root, w
}

func nameOfFile(file string) string {
	name := filepath.Base(file)
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), "workflow")
}

var concurrencyKeys = Keys{
	{Name: "key", Holds: Templates, about: "An expression of the trigger's fields. Without it, all runs share one key."},
	{Name: "limit", about: "The number of runs. 1 by default."},
}

func (p *parser) concurrency(s slot) (c Concurrency) {
	if !s.given() {
		return c
	}
	p.keys(s, "concurrency", concurrencyKeys)
	if key := s.get("key"); key.given() {
		c.Key = p.formula(key, standInText)
	}
	c.Limit = p.count(s.get("limit"), 1, 1)
	return c
}
