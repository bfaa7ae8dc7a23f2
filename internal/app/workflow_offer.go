package app

import (
	"context"
	"slices"

	"pawl/internal/engine"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

// An Offer is a workflow that can be started, as it is published.
type Offer struct {
	ID          string             `json:"id"`
	Name        string             `json:"name"`
	Description string             `json:"description"`
	Form        []engine.FormField `json:"form"`
	TakesMail   bool               `json:"takes_mail,omitempty"` // a saved mail can start it
	Chat        bool               `json:"chat,omitempty"`       // it takes messages
	Mocked      bool               `json:"mocked,omitempty"`     // it is an example in a demo that has no model
}

// OfferList is a page of offers.
type OfferList struct {
	Workflows []Offer `json:"workflows"`
	Next      string  `json:"next,omitempty"`
}

// Offers lists the workflows that the caller can start, with their forms.
func (a Workflows) Offers(ctx context.Context, in Page) (*OfferList, error) {
	if _, err := authorize(ctx, startWorkflow, nil); err != nil {
		return nil, err
	}
	stored, err := a.store.Workflows.List(ctx)
	if err != nil {
		return nil, err
	}
	stored = slices.DeleteFunc(stored, func(w *store.Workflow) bool {
		return !w.Active || a.authorizePublished(ctx, startWorkflow, w.ID, w) != nil
	})
	list := &OfferList{Workflows: []Offer{}}
	stored, list.Next = byName(in, stored, func(w *store.Workflow) string { return w.ID })
	for _, w := range stored {
		offer, err := a.offer(ctx, w)
		if err != nil {
			return nil, err
		}
		list.Workflows = append(list.Workflows, *offer)
	}
	return list, nil
}

// Offer returns a workflow that the caller can start, with its form.
func (a Workflows) Offer(ctx context.Context, in Named) (*Offer, error) {
	_, stored, err := a.findPublished(ctx, startWorkflow, in.Name)
	if err != nil {
		return nil, err
	}
	return a.offer(ctx, stored)
}

func (a Workflows) offer(ctx context.Context, stored *store.Workflow) (*Offer, error) {
	program, err := a.engine.LiveProgram(ctx, stored)
	if err != nil {
		return nil, err
	}
	w := program.Workflow
	return &Offer{
		ID: stored.ID, Name: stored.Published.Name, Description: stored.Published.Description, Form: engine.FormFields(w),
		TakesMail: w.Trigger.Type == workflow.Email, Chat: w.Trigger.Type == workflow.Chat, Mocked: a.engine.Mocked(stored.ID),
	}, nil
}
