// Package diagram draws a workflow: as Mermaid, as SVG, as the web app's canvas, or its tasks as rows of text.
package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pawl/internal/tool"
	"pawl/internal/workflow"
)

const (
	textLength = 44 // characters in a row of a card
	shownTools = 4  // on a card, beside those without approval
)

// A Diagram is a workflow as cards and arrows.
type Diagram struct {
	title string
	root  *graph
}

type graph struct {
	nodes []*node
	edges []*edge
}

// A kind says how a node or an edge looks.
type kind string

const (
	plain    kind = "plain"
	agent    kind = "agent"
	action   kind = "action"
	choice   kind = "choice"
	terminal kind = "terminal" // where a path starts or ends
	failure  kind = "failure"
	loop     kind = "loop"
	use      kind = "use" // of a flow
)

type node struct {
	kind     kind
	title    string
	lines    []string
	warnings []string
	inner    *graph // of tasks, a for_each or a flow
	box      *box   // if its size is given
}

type edge struct {
	from, to *node
	kind     kind
	label    string
	slot     *box // for its label, if that size is given
}

func (g *graph) add(n *node) *node {
	g.nodes = append(g.nodes, n)
	return n
}

func (g *graph) connect(from, to *node, kind kind, label string) {
	g.edges = append(g.edges, &edge{from: from, to: to, kind: kind, label: label})
}

type builder struct {
	workflow *workflow.Workflow
	specs    map[string]*tool.Spec
	known    []string
	uses     map[*node][]string // the tools named on a card, or inside it
}

func newBuilder(w *workflow.Workflow, specs []*tool.Spec) *builder {
	b := &builder{workflow: w, specs: map[string]*tool.Spec{}, uses: map[*node][]string{}}
	for _, spec := range slices.Concat(specs, w.FlowSpecs()) {
		b.specs[spec.Name], b.known = spec, append(b.known, spec.Name)
	}
	slices.Sort(b.known)
	return b
}

// New returns a workflow's diagram. A tool that is not among specs is taken to write.
func New(w *workflow.Workflow, specs []*tool.Spec) *Diagram {
	b, root := newBuilder(w, specs), &graph{}
	start := root.add(trigger(w.Trigger))
	root.connect(start, b.chain(root, w.Steps, w.Trigger.Next, ""), plain, "")
	flows := map[string]*node{}
	for i, name := range w.FlowTools() {
		flow := w.Flows[i]
		flows[name] = root.add(&node{kind: use, title: brief(flow.Name), lines: texts(name), inner: &graph{}})
		if len(flow.Steps) > 0 {
			b.chain(flows[name].inner, flow.Steps, flow.Steps[0].ID, workflow.Result)
		}
		b.gather(flows[name])
	}
	for _, n := range root.nodes {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(b.uses[n]))) {
			if flows[name] != nil {
				root.connect(n, flows[name], use, "calls")
			}
		}
	}
	return &Diagram{title: brief(w.Name), root: root}
}

func trigger(t workflow.Trigger) *node {
	n := &node{kind: terminal, title: string(t.Type), lines: texts(t.Cron, t.Responsibility, prefixed("when ", workflow.Source(t.When)), prefixed("by ", strings.Join(t.By, ", ")))}
	if t.Every > 0 {
		n.lines = append(n.lines, "every "+t.Every.String())
	}
	return n
}

// chain adds steps and their paths, and returns the first. A step without next leads to last.
func (b *builder) chain(g *graph, steps []*workflow.Step, first, last string) *node {
	cards := map[string]*node{}
	for _, step := range steps {
		cards[step.ID] = g.add(b.card(step))
	}
	// Each path to an end gets its own, which spares the picture long arrows.
	target := func(id string) *node {
		switch {
		case cards[id] != nil:
			return cards[id]
		case id == workflow.End, id == last:
			return g.add(&node{kind: terminal, title: id})
		case id == workflow.Abort:
			return g.add(&node{kind: failure, title: id})
		}
		return g.add(&node{kind: failure, title: brief(id), lines: texts("no such step")})
	}
	loops := workflow.NewGraph(steps, first)
	for _, step := range steps {
		if last != "" && step.Next == "" && step.Kind().Chooses == nil {
			g.connect(cards[step.ID], target(last), plain, "")
		}
		looping := false
		for _, path := range step.Paths() {
			kind, label := pathLook(step, path)
			if _, back := loops.Head(step.ID, path.Target); back && path.Chooses {
				looping, kind, label = true, loop, fmt.Sprintf("%s, up to %d rounds", label, step.Rounds)
			} else if loops.Back(step.ID, path.Target) {
				kind = loop
			}
			if isOpen(step, path) {
				g.connect(cards[step.ID], g.add(&node{kind: failure, title: "no target"}), kind, label)
			} else if path.Key != "on_limit" || looping {
				g.connect(cards[step.ID], target(path.Target), kind, label)
			}
		}
	}
	return target(first)
}

func isOpen(step *workflow.Step, path workflow.Arrow) bool {
	return path.Key == "rules" && step.Condition.Rules[path.Rule].Open
}

func pathLook(step *workflow.Step, path workflow.Arrow) (kind, string) {
	switch path.Key {
	case "next":
		return plain, brief(step.Label)
	case "rules":
		rule := step.Condition.Rules[path.Rule]
		var tests []string
		for _, c := range rule.Comparisons {
			tests = append(tests, inWords(c))
		}
		if rule.When != nil {
			tests = append(tests, rule.Test())
		}
		return plain, brief(cmp.Or(rule.Label, strings.Join(tests, " and ")))
	case "on_confirm":
		return plain, "confirmed"
	case "on_deny":
		return failure, "denied"
	case "on_timeout":
		return failure, "timed out"
	case "on_error":
		return failure, "on error"
	case "on_limit":
		return failure, fmt.Sprintf("after round %d", step.Rounds)
	}
	return plain, path.Key
}

func inWords(c workflow.Comparison) string {
	test := strings.ReplaceAll(string(c.Op), "_", " ") + " " + workflow.Source(c.Operand)
	return cmp.Or(map[string]string{"is empty true": "is empty", "is empty false": "is filled"}[test], test)
}

func (b *builder) card(step *workflow.Step) *node {
	summary, contents := step.Summary(), step.Contents()
	n := &node{kind: cmp.Or(kind(summary.Look), plain), title: brief(cmp.Or(step.Title, step.ID)), lines: texts(summary.Line)}
	if contents.Call != nil {
		b.tools(n, "", b.bindings(contents))
	} else {
		b.tools(n, "uses ", b.bindings(contents))
	}
	switch step.Kind().Nests() {
	case "tasks":
		n.inner = b.tasks(contents.Tasks)
	case "steps":
		if n.inner = (&graph{}); len(contents.Steps) > 0 {
			b.chain(n.inner, contents.Steps, contents.Steps[0].ID, "")
		}
	}
	n.lines = append(n.lines, termsOf(step)...)
	b.gather(n)
	return n
}

// bindings keeps the wildcard of a service that is not known, which would otherwise stand for nothing.
func (b *builder) bindings(contents workflow.Contents) []workflow.Binding {
	known := b.known
	for _, binding := range contents.Tools {
		for _, member := range append([]workflow.Binding{binding}, b.workflow.Toolsets[binding.Tool]...) {
			prefix, wild := strings.CutSuffix(member.Tool, "*")
			if wild && !slices.ContainsFunc(known, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
				known = slices.Sorted(slices.Values(append(slices.Clip(known), member.Tool)))
			}
		}
	}
	return b.workflow.ToolsOf(contents, known)
}

// Whether a tool's calls wait for approval, from the most notable down.
const (
	waived   = "waived"
	partly   = "partly"
	asked    = "asked"
	needless = "needless"
)

func (b *builder) consent(binding workflow.Binding) string {
	spec, approval := b.specs[binding.Tool], binding.Approval
	switch writes := spec == nil || spec.Asks(); {
	case writes && approval != nil && !approval.Required:
		return waived
	case writes && approval != nil && len(approval.Unless) > 0:
		return partly
	case approval != nil && approval.Required, approval == nil && spec != nil && writes:
		return asked
	}
	return needless
}

func (b *builder) tools(n *node, verb string, bindings []workflow.Binding) {
	var lines []string
	for _, binding := range bindings {
		b.uses[n] = append(b.uses[n], binding.Tool)
		switch name := brief(binding.Tool); b.consent(binding) {
		case waived:
			n.warnings = append(n.warnings, name+" without approval")
		case partly:
			n.warnings = append(n.warnings, name+" at times without approval")
		case asked:
			lines = append(lines, verb+name+", with approval")
		default:
			lines = append(lines, verb+name)
		}
	}
	if len(lines) > shownTools+1 {
		lines = append(lines[:shownTools], fmt.Sprintf("and %d more tools", len(lines)-shownTools))
	}
	n.lines = append(n.lines, lines...)
}

func (b *builder) gather(n *node) {
	if n.inner != nil {
		for _, member := range n.inner.nodes {
			b.uses[n] = append(b.uses[n], b.uses[member]...)
		}
	}
}

func (b *builder) tasks(tasks []*workflow.Step) *graph {
	g, cards := &graph{}, map[string]*node{}
	for _, task := range tasks {
		cards[task.ID] = g.add(b.card(task))
	}
	for _, task := range tasks {
		for _, dep := range task.Deps {
			if cards[dep] != nil {
				g.connect(cards[dep], cards[task.ID], plain, "")
			}
		}
	}
	return g
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func texts(all ...string) (lines []string) {
	for _, text := range all {
		if text != "" {
			lines = append(lines, brief(text))
		}
	}
	return lines
}

// brief returns the start of a user's text on one row, with nothing in it that does not show.
func brief(text string) string {
	row := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(row) > textLength {
		return strings.TrimSpace(string(row[:textLength-1])) + "…"
	}
	return string(row)
}
