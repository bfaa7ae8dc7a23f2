package app

import (
	"context"

	"pawl/internal/fault"
	"pawl/internal/store"
)

// sampleOf returns the values around a step of a draft, by its nested id. They are empty if there are none yet.
func (a *core) sampleOf(ctx context.Context, workflow, step string) (*store.Sample, error) {
	if _, err := authorize(ctx, inspectRuns, nil); err != nil {
		return nil, err
	}
	stored, err := a.developing(ctx, workflow)
	if err != nil {
		return nil, err
	}
	sample, err := a.store.Samples.Get(ctx, stored.ID, step)
	if fault.CodeOf(err) == fault.NotFound {
		return &store.Sample{Fields: map[string]any{}}, nil
	}
	return sample, err
}
