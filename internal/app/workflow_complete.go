package app

import (
	"context"
	"crypto/sha256"
	"time"

	"pawl/internal/check"
	"pawl/internal/expression"
	"pawl/internal/sample"
	"pawl/internal/value"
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
	text, err := a.typedIn(ctx, in.PreviewInput)
	if err != nil {
		return nil, err
	}
	site := text.report.SiteAt(in.Path)
	site.Time = time.Now().UTC().Truncate(time.Second)
	if err := a.giveSamples(ctx, site, text.workflow, in); err != nil {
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

// A checkedText is kept for a moment, since each keystroke asks about the same one.
type checkedText struct {
	workflow *workflow.Workflow
	report   check.Report
	at       time.Time
}

const (
	keptTexts     = 8
	keptTextBytes = 1 << 20
	keptTextAge   = 30 * time.Second // a tool's schema may change meanwhile
)

func (a Builder) typedIn(ctx context.Context, in PreviewInput) (*checkedText, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	key := sha256.Sum256(value.Encode(in))
	if text, found := a.typed.Get(key); found && time.Since(text.at) < keptTextAge {
		return text, nil
	}
	source, err := a.edited(ctx, in)
	if err != nil {
		return nil, err
	}
	doc := a.engine.Parse("", []byte(source))
	checked, _ := a.engine.Check(ctx, doc)
	text := &checkedText{doc.Workflow, checked.Report, time.Now()}
	if len(source) <= keptTextBytes && ctx.Err() == nil { // a check that was cut short lacks tools
		a.typed.Add(key, text)
	}
	return text, nil
}

// giveSamples gives a site's names their values. Samples are parts of runs, so they are for those who may read all runs.
func (a Builder) giveSamples(ctx context.Context, site *check.Site, w *workflow.Workflow, in TypingInput) error {
	around := &sample.Sample{}
	if in.Workflow != "" && w != nil {
		if _, err := authorize(ctx, inspectRuns, nil); err != nil {
			return err
		}
		stored, err := a.developing(ctx, in.Workflow)
		if err != nil {
			return err
		}
		if around, err = a.engine.Samples.Around(ctx, stored.ID, w.Site(site.Step)); err != nil {
			return err
		}
	}
	for i, name := range site.Names {
		switch v := around.Fields[name.Name]; {
		case name.Name == "result" && site.OwnResult:
			site.Names[i].Sample = around.Result
		case v != nil:
			site.Names[i].Sample = v
		case name.Name == workflow.ItemField && site.TriggerItem:
			site.Names[i].Sample = in.Item
		}
	}
	return nil
}
