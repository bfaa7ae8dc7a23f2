package app

import (
	"context"

	"pawl/internal/service/shop"
)

// A Demo says whether this server is `pawl demo`, and if so what its shop has recorded.
type Demo struct {
	On       bool          `json:"on"`
	Scripted bool          `json:"scripted,omitempty"` // it has no model, and a script plays the shop's agents
	Refunds  []shop.Refund `json:"refunds,omitempty"`  // oldest first
}

// Demo reads the shop's own ledger, and not what runs say of it.
func (a System) Demo(ctx context.Context, _ None) (*Demo, error) {
	if _, err := authorize(ctx, monitor, nil); err != nil {
		return nil, err
	}
	if !a.engine.InDemo() {
		return &Demo{}, nil
	}
	refunds, err := a.engine.Refunds()
	return &Demo{true, a.engine.Scripted(), refunds}, err
}
