package app

import (
	"context"

	"pawl/internal/engine"
	"pawl/internal/workflow"
)

// TryInput selects a step, and gives the fields before it sample values.
type TryInput struct {
	StepInput
	engine.Values
	Mail []byte `json:"mail,omitempty"` // a saved mail, for an email trigger
}

func (in TryInput) gives() bool { return len(in.Names()) > 0 || in.Mail != nil }

// GiveSample keeps values as the samples of their fields.
func (a Workflows) GiveSample(ctx context.Context, in TryInput) (*StepSample, error) {
	t, err := a.step(ctx, in.StepInput)
	if err == nil {
		err = a.engine.Samples.Give(ctx, t, in.Values, in.Mail)
	}
	if err != nil {
		return nil, err
	}
	return a.Sample(ctx, in.StepInput)
}

// Try runs one step of a draft by itself, with its writes mocked. Of a poll or app trigger it fetches the newest item.
func (a Workflows) Try(ctx context.Context, in TryInput) (*StepSample, error) {
	if _, err := authorize(ctx, runAnything, nil); err != nil {
		return nil, err
	}
	t, err := a.step(ctx, in.StepInput)
	switch {
	case err != nil:
		return nil, err
	case t.Site.Step == nil && !in.gives() && t.Document.Workflow.Trigger.Type.Polls():
		found, err := Builder(a).Sample(ctx, SampleInput{Source: Source{Source: string(t.Document.Source)}})
		if err != nil {
			return nil, err
		}
		in.Input = map[string]any{workflow.ItemField: found.Item}
		fallthrough
	case t.Site.Step == nil:
		return a.GiveSample(ctx, in)
	case in.gives():
		if err := a.engine.Samples.Give(ctx, t, in.Values, in.Mail); err != nil {
			return nil, err
		}
	}
	around, err := a.engine.Samples.Try(ctx, t)
	if err != nil {
		return nil, err
	}
	return a.present(ctx, t, around).opened(), nil
}

// ForgetSamples deletes all that has been tried and given for a workflow.
func (a Workflows) ForgetSamples(ctx context.Context, in Named) (*Named, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	return &Named{stored.ID}, a.engine.Samples.Forget(ctx, stored.ID)
}
