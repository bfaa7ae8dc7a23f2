// Package designer holds the design agent: an ordinary run whose only tools read and edit one draft.
//
// Each message of a workflow's design chat is a turn, and each turn one run. Its tools are a
// hidden service, so no workflow can name them, and they can reach no service.
package designer

import (
	"context"
	"fmt"
	"time"

	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/runner"
	"pawl/internal/service"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

// Service begins the names of the design agent's tools. pawl.yaml cannot give it to another.
const Service = "draft"

// A Host shows the designer what exists around a draft.
type Host interface {
	// Services and Tools list what a workflow may use.
	check.Catalog
	// Inspect parses and checks a draft.
	Inspect(ctx context.Context, id string, source []byte) Inspected
	// Edition returns a draft as it is stored, or says that it is too large.
	Edition(ctx context.Context, id string, source []byte) (store.Edition, error)
	Library(ctx context.Context) check.Library
	Stop(ctx context.Context, run, by string) error
}

// An Inspected is a draft with what check says of it.
type Inspected struct {
	*workflow.Document
	Problems []workflow.Diagnostic
	Tools    map[string]*tool.Spec
	Uses     func() []workflow.Use
}

// A Designer is safe for concurrent use. It checks no permission.
type Designer struct {
	Host  Host
	Store *store.Store
	// Runner is set before the first turn. It is made after the catalog, which holds the designer's tools.
	Runner *runner.Runner
	tools  *service.Operations
}

// New returns a designer.
func New(host Host, s *store.Store) *Designer {
	d := &Designer{Host: host, Store: s}
	d.tools = (&service.Setup{Name: Service}).Offer(d.operations()...)
	specs, _ := d.tools.Tools(context.Background()) // a fixed list
	for _, spec := range specs {
		spec.InOrder = true
	}
	return d
}

// Kind describes the service that holds the design agent's tools.
func (d *Designer) Kind() *service.Kind {
	return &service.Kind{Implicit: Service, Own: true, Hidden: true, New: func(*service.Setup) service.Service { return d.tools }}
}

// A revision is a turn and its workflow's draft, while both are being changed.
type revision struct {
	*turn
	source []byte
	closes bool
	// inspect checks each text once, since that may have to ask services for their tools.
	inspect func(source []byte) Inspected
}

// revise commits a change to a turn and to its draft, and tries again if someone else was quicker.
func (d *Designer) revise(ctx context.Context, find func() (*turn, error), audit store.AuditEntry, change func(*revision) error) (*revision, error) {
	for {
		t, err := find()
		if err != nil {
			return nil, err
		}
		draft, err := d.Store.Workflows.Draft(ctx, t.Workflow)
		if err != nil {
			return nil, err
		}
		inspected := map[string]Inspected{}
		r := &revision{turn: t, source: draft.Source, inspect: func(source []byte) Inspected {
			if _, done := inspected[string(source)]; !done {
				inspected[string(source)] = d.Host.Inspect(ctx, t.Workflow, source)
			}
			return inspected[string(source)]
		}}
		if err := change(r); err != nil {
			return nil, err
		}
		if audit.Subject, audit.Detail = t.Workflow, map[string]any{"turn": t.Number, "run": t.Run}; audit.Actor == "" {
			audit.Actor = t.By
		}
		commit := store.DesignChange{Was: draft.Hash, Closes: r.closes, AuditEntry: audit}
		if string(r.source) != string(draft.Source) {
			edition, err := d.Host.Edition(ctx, t.Workflow, r.source)
			if err != nil {
				return nil, err
			}
			edition.By, edition.At, commit.Draft = audit.Actor, time.Now(), &edition
		}
		switch err := d.Store.Designs.SaveTurn(t.encoded(), commit); {
		case err == nil:
			return r, nil
		case fault.CodeOf(err) != fault.Stale:
			return nil, fmt.Errorf("save the draft: %w", err)
		}
	}
}
