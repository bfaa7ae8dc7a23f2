package app

import (
	"context"
	"time"

	"pawl/internal/check"
	"pawl/internal/expression"
	"pawl/internal/workflow"
)

// TypingInput is a place in a workflow's text, as it would be after some edits, and what is being typed there.
type TypingInput struct {
	PreviewInput
	Path     workflow.Path `json:"path"`               // such as ["steps", "pay", "with", "amount"]
	Workflow string        `json:"workflow,omitempty"` // whose samples give the values
	Item     any           `json:"item,omitempty"`     // stands for the trigger's item, where there is no sample of it
	Before   string        `json:"before,omitempty"`   // the text before the cursor
	After    string        `json:"after,omitempty"`
	Value    any           `json:"value,omitempty"`    // a template to evaluate
	Readable bool          `json:"readable,omitempty"` // list all that can be read there
}

// Typing is the help for someone who types an expression.
type Typing struct {
	expression.Completion
	Preview  *expression.Preview `json:"preview,omitempty"`
	Readable []expression.Option `json:"readable,omitempty"`
}

// Complete lists what may be typed at a cursor, and evaluates a template with the draft's samples. It calls no tool.
func (a Builder) Complete(ctx context.Context, in TypingInput) (*Typing, error) {
	source, err := a.edited(ctx, in.PreviewInput)
	if err != nil {
		return nil, err
	}
	checked, _ := a.engine.Check(ctx, a.engine.Parse("", []byte(source)))
	site := checked.Report.SiteAt(in.Path)
	site.Time = time.Now().UTC().Truncate(time.Second)
	if err := a.giveSamples(ctx, site, in); err != nil {
		return nil, err
	}
	out := &Typing{Completion: site.Complete(in.Before, in.After)}
	if in.Value != nil {
		out.Preview = new(site.Preview(in.Value))
	}
	if in.Readable {
		out.Readable = site.Readable()
	}
	return out, nil
}

func (a Builder) giveSamples(ctx context.Context, site *check.Site, in TypingInput) error {
	give := func(name string, v any) {
		for i := range site.Names {
			if site.Names[i].Name == name && v != nil {
				site.Names[i].Sample = v
			}
		}
	}
	if site.TriggerItem {
		give(workflow.ItemField, in.Item)
	}
	if in.Workflow == "" {
		return nil
	}
	sample, err := a.sampleOf(ctx, in.Workflow, site.Step)
	if err != nil {
		return err
	}
	for i, name := range site.Names {
		if v := sample.Fields[name.Name]; v != nil {
			site.Names[i].Sample = v
		}
	}
	switch {
	case site.Step == "" && site.TriggerItem:
		give(workflow.ItemField, sample.Result)
	case site.ResultOf != "" && site.ResultOf == sample.Tool:
		give("result", sample.Result)
	}
	return nil
}
