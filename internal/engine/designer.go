package engine

import (
	"context"

	"pawl/internal/check"
	"pawl/internal/designer"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/tool"
)

// drafting is what the designer sees of an Engine.
type drafting struct{ engine *Engine }

func (d drafting) Services() []string { return d.engine.toolbox(d.engine.Snapshot()).Services() }

func (d drafting) Tools(ctx context.Context, service string) ([]*tool.Spec, error) {
	s := d.engine.Acquire()
	defer s.Release()
	return d.engine.toolbox(s).Tools(ctx, service)
}

func (d drafting) Triggers(service string) []*tool.Trigger {
	offered, _ := d.engine.Snapshot().Catalog.Triggers(service, "") // listing its tools tells of an error
	return offered
}

func (d drafting) Library(ctx context.Context) check.Library { return d.engine.pinner(ctx) }

func (d drafting) Inspect(ctx context.Context, id string, source []byte) designer.Inspected {
	doc := d.engine.ParseStored(id, source)
	checked, program := d.engine.Check(ctx, doc)
	inspected := designer.Inspected{Document: doc, Tools: program.Tools, Uses: checked.Report.Uses}
	for _, p := range checked.Diagnostics {
		inspected.Problems = append(inspected.Problems, p.Diagnostic)
	}
	return inspected
}

func (d drafting) Edition(_ context.Context, id string, source []byte) (store.Edition, error) {
	return EditionOf("", id, d.engine.ParseStored(id, source), source), fault.WithinLimit("the workflow", len(source), d.engine.Snapshot().Config.Limits.WorkflowBytes)
}

func (d drafting) Stop(ctx context.Context, id, by string) error {
	run, err := d.engine.Store.Run(ctx, id)
	if err != nil {
		return err
	}
	return d.engine.Runs.Stop(ctx, run, by)
}
