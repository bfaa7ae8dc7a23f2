package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/sample"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
	"pawl/internal/workflow/edit"
)

// StepInput selects a step of a draft, or of the text that an editor has not saved yet.
type StepInput struct {
	Name   string        `json:"name"`
	Step   string        `json:"step,omitempty"` // its nested id; without it or Part, the trigger
	Part   workflow.Path `json:"part,omitempty"` // or its place, such as ["steps", "pay"]
	Source string        `json:"source,omitempty"`
	Edits  []edit.Op     `json:"edits,omitempty"`
}

// A StepSample is the real values around a step.
type StepSample struct {
	Inputs []sample.Node `json:"inputs"` // every name that it can read, or that the trigger fills
	// Result has result, or for a step that has none the fields that it filled.
	Result []sample.Node `json:"result"`
	// From is where Result comes from: a run, a try, or the tool's schema, which has no values.
	From      string         `json:"from,omitempty" enum:"run,try,schema"`
	Mocked    bool           `json:"mocked,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"` // of the call, each cut to a line
	Answer    string         `json:"answer,omitempty"`
	Next      string         `json:"next,omitempty"` // where a condition led
	Error     string         `json:"error,omitempty"`
	Run       string         `json:"run,omitempty"`
	At        time.Time      `json:"at,omitzero"`
}

// site finds a step. Samples are parts of runs, so they are for those who may read all runs.
func (a *core) site(ctx context.Context, in StepInput) (t engine.Try, err error) {
	if _, err := authorize(ctx, inspectRuns, nil); err != nil {
		return t, err
	}
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return t, err
	}
	if in.Source == "" {
		draft, err := a.store.Workflows.Draft(ctx, stored.ID)
		if err != nil {
			return t, err
		}
		in.Source = string(draft.Source)
	}
	if len(in.Edits) > 0 {
		if in.Source, err = (Builder{a}).edited(ctx, PreviewInput{in.Source, in.Edits}); err != nil {
			return t, err
		}
	}
	doc := a.engine.ParseStored(stored.ID, []byte(in.Source))
	if doc.Workflow == nil {
		return t, &engine.Unfit{Diagnostics: engine.Problems(doc, doc.Diagnostics)}
	}
	site := doc.Workflow.Site(cmp.Or(in.Step, doc.Part(in.Part).Step))
	if site.ID == "" && len(in.Part) > 1 {
		return t, fault.New(fault.NotFound, "%s has no step at %s", stored.ID, in.Part)
	}
	return engine.Try{Workflow: stored.ID, Document: doc, Site: site, By: auth.Name(ctx)}, nil
}

// Sample returns a step's inputs and its result.
func (a Workflows) Sample(ctx context.Context, in StepInput) (*StepSample, error) {
	out, err := a.sample(ctx, in)
	if err != nil {
		return nil, err
	}
	return out.opened(), nil
}

func (a Workflows) sample(ctx context.Context, in StepInput) (*StepSample, error) {
	t, err := a.step(ctx, in)
	if err != nil {
		return nil, err
	}
	around, err := a.engine.Samples.Around(ctx, t.Workflow, t.Site)
	if err != nil {
		return nil, err
	}
	return a.present(ctx, t, around), nil
}

func (a Workflows) step(ctx context.Context, in StepInput) (engine.Try, error) {
	t, err := a.site(ctx, in)
	if err == nil && t.Site.Step == nil && t.Site.ID != "" {
		var ids []string
		for step := range t.Document.Workflow.AllSteps() {
			ids = append(ids, step.ID)
		}
		err = fault.New(fault.NotFound, "%s has no step %s; one within another is named as outer/inner. It has: %.300s", t.Workflow, t.Site.ID, strings.Join(ids, ", "))
	}
	return t, err
}

func (a Workflows) present(ctx context.Context, t engine.Try, around *sample.Sample) *StepSample {
	out, step := &StepSample{Inputs: []sample.Node{}, Result: []sample.Node{}}, t.Site.Step
	names := slices.Sorted(maps.Keys(t.Site.Fields))
	if step == nil {
		names = nil
		for _, field := range engine.FormFields(t.Document.Workflow) {
			names = append(names, field.Name)
		}
	}
	for _, name := range names {
		out.Inputs = append(out.Inputs, fieldNode(name, t.Site.Fields[name], around.Fields[name]))
	}
	if pass := around.Pass; pass != nil {
		out.From, out.Run, out.At, out.Mocked, out.Answer = "run", around.From.Run, pass.At, pass.Mocked, pass.Answer
		if around.From.ByHand {
			out.From = "try"
		}
		if step.Condition != nil {
			out.Next = pass.Next
		}
		if pass.Error != nil {
			out.Error = pass.Error.Message
		}
		out.Arguments = maps.Clone(pass.Arguments)
		for name, v := range out.Arguments {
			if node := sample.Root(name, v); node.Type == value.Text || value.Size(v) > 400 {
				out.Arguments[name] = node.Text
			}
		}
		if pass.Result != nil {
			out.Result = append(out.Result, resultNode(step, around.Result))
			return out
		}
		for _, name := range slices.Sorted(maps.Keys(pass.Fills)) {
			if field := t.Site.Fields[name]; field != nil {
				out.Result = append(out.Result, fieldNode(name, field, pass.Fills[name].Value))
			}
		}
	}
	if step != nil && step.Action != nil && step.Action.Pages == nil {
		program, _ := a.engine.Samples.Alone(ctx, t.Document, t.Site) // its tool is known before its arguments are
		if spec := program.Tools[step.Action.Tool]; spec != nil && spec.Result != nil {
			out.From, out.Result = "schema", []sample.Node{resultNode(step, tool.Example("result", spec.ResultSchema()))}
		}
	}
	return out
}

func fieldNode(name string, field *value.Field, v any) sample.Node {
	node := sample.Root(name, v)
	node.Shape = tool.Shape{Type: field.Type, Options: field.Options, Collect: field.Collect}
	return node
}

func resultNode(step *workflow.Step, v any) sample.Node {
	node := sample.Root("result", v)
	node.Field = sample.FieldName(step.ID+" result", "step")
	return node
}

func (s *StepSample) opened() *StepSample {
	for i, node := range s.Inputs {
		s.Inputs[i] = node.WithKeys()
	}
	for i, node := range s.Result {
		if s.Result[i] = node.Opened(); s.From == "schema" {
			s.Result[i] = s.Result[i].Blank()
		}
	}
	return s
}

// NodesInput selects a node of a step's sample.
type NodesInput struct {
	StepInput
	Result bool  `json:"result,omitempty"` // it is in the result, not among the inputs
	Under  []int `json:"under"`            // its position in each level
	Offset int   `json:"offset,omitempty"`
}

// Nodes are some of those under one node.
type Nodes struct {
	Nodes []sample.Node `json:"nodes"`
}

// SampleNodes returns the next nodes under one of a sample's.
func (a Workflows) SampleNodes(ctx context.Context, in NodesInput) (*Nodes, error) {
	s, err := a.sample(ctx, in.StepInput)
	if err != nil {
		return nil, err
	}
	roots := s.Inputs
	if in.Result {
		roots = s.Result
	}
	if len(in.Under) > 0 && in.Under[0] >= 0 && in.Under[0] < len(roots) {
		if node, found := roots[in.Under[0]].Under(in.Under[1:]); found {
			if node.Nodes = node.Page(in.Offset); in.Result && s.From == "schema" {
				node = node.Blank()
			}
			return &Nodes{node.Nodes}, nil
		}
	}
	return nil, fault.New(fault.NotFound, "the sample has no such value; it may have changed")
}
