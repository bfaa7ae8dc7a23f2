package app

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pawl/internal/diagram"
	"pawl/internal/engine"
	"pawl/internal/workflow"
	"pawl/internal/workflow/syntax"
)

// An Outlined is all that the builder shows of a text.
type Outlined struct {
	engine.Checked
	// These are left out if the text cannot be read.
	Document     json.RawMessage `json:"document,omitempty"` // the text as data
	Canvas       *diagram.Canvas `json:"canvas,omitempty"`
	Surroundings *Surroundings   `json:"surroundings,omitempty"`
}

// Outline reads a text for the builder, whatever its errors.
func (a Builder) Outline(ctx context.Context, in Source) (*Outlined, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	doc := a.engine.Parse(in.File, []byte(in.Source))
	checked, program := a.engine.Check(ctx, doc)
	out := &Outlined{Checked: *checked, Surroundings: a.surroundings(doc.Workflow, checked.Report)}
	file, err := syntax.Read(in.Source, a.limits().WorkflowBytes)
	if err == nil && file.Root != nil {
		out.Document = file.Root.JSON()
	}
	if doc.Workflow == nil {
		return out, nil
	}
	facts := diagram.Facts{Specs: slices.Collect(maps.Values(program.Tools)), Plan: doc.Plan, Uses: checked.Report.Uses()}
	partOf, flows := doc.PartFinder(), doc.Workflow.FlowTools()
	for i, p := range out.Diagnostics {
		if p.Step == "" { // the trigger and the flows have cards all the same
			out.Diagnostics[i].Part = partOf(p.Diagnostic)
			p.Step = cardOfPart(doc.Workflow, flows, out.Diagnostics[i].Part)
		}
		facts.Problems = append(facts.Problems, p.Diagnostic)
	}
	out.Canvas = diagram.NewCanvas(doc.Workflow, facts)
	paths := map[string]workflow.Path{}
	for _, card := range out.Canvas.Cards {
		paths[card.ID] = card.Path
	}
	for i, p := range out.Diagnostics {
		if p.OnlyInText() {
			out.Diagnostics[i].Part = nil
		} else if p.Step != "" {
			out.Diagnostics[i].Part = paths[p.Step]
		}
		if flow, ok := strings.CutSuffix(p.Step, "/"+workflow.Result); ok && slices.Contains(flows, flow) {
			out.Diagnostics[i].Part = paths[flow]
		}
	}
	if out.Document != nil {
		for _, card := range out.Canvas.Cards {
			card.Wording = file.Commented(card.Path...)
		}
		for _, field := range out.Canvas.Fields {
			field.Wording = file.Commented(field.Path...)
		}
	}
	return out, nil
}

func cardOfPart(w *workflow.Workflow, flows []string, part workflow.Path) string {
	switch {
	case len(part) == 1:
		return diagram.TriggerCard
	case len(part) > 1 && part[0] == "flows":
		return flows[slices.IndexFunc(w.Flows, func(f *workflow.Flow) bool { return f.Name == part[1] })]
	}
	return ""
}

// Canvas draws the workflow as it was when a run started.
func (a Runs) Canvas(ctx context.Context, in Identified) (*diagram.Canvas, error) {
	if _, err := authorize(ctx, inspectRuns, nil); err != nil {
		return nil, err
	}
	run, err := a.store.Run(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	program, err := a.runner.Program(ctx, run.Program)
	if err != nil {
		return nil, err
	}
	return diagram.NewCanvas(program.Workflow, diagram.Facts{Specs: slices.Collect(maps.Values(program.Tools))}), nil
}
