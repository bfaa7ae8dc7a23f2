package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/workflow"
)

// ready says what this process lacks to carry a run on from a step, or from where it stands. To
// find that out half-way would send the run down an error path for a mere slip in the set-up.
func (e *Engine) ready(loaded *runner.Loaded, from string) error {
	if loaded.Run.Test {
		return nil // its mocks may be all that it needs
	}
	return e.readyFor(loaded.Program, loaded.Machine.Ahead(from))
}

// readyForAll reports whether this process could carry a run on from anywhere, which spares reading its journal.
func (e *Engine) readyForAll(ctx context.Context, id string) bool {
	run, err := e.Store.Run(ctx, id)
	if err != nil {
		return false
	}
	program, err := e.Runner.Program(ctx, run.Program)
	return err == nil && e.readyFor(program, program.Workflow.Steps) == nil
}

func (e *Engine) readyFor(program *machine.Program, steps []*workflow.Step) error {
	s := e.Snapshot()
	err := cmp.Or(e.toolsReady(program), e.modelsReady(program.Workflow, modelsOf(program, steps)))
	if err != nil && e.caughtUp(e.lasting, s) { // it may just have been connected on another node
		return e.readyFor(program, steps)
	}
	return err
}

func (e *Engine) toolsReady(program *machine.Program) (err error) {
	for _, name := range slices.Sorted(maps.Keys(program.Tools)) {
		if called := program.Called[name]; called != nil {
			err = cmp.Or(err, e.toolsReady(called))
		} else if spec := program.Tools[name]; !spec.Nested {
			err = cmp.Or(err, e.Snapshot().gateway.Ready(spec))
		}
	}
	return err
}

func (s *Snapshot) modelsReady(w *workflow.Workflow, names []string) error {
	ready := s.Models.Ready
	if w.Budget.CountsCost() {
		ready = s.Models.Priced
	}
	for _, name := range names {
		if err := ready(name); err != nil {
			return err
		}
	}
	return nil
}

// modelsOf returns the models that some of a workflow's steps may call, through flows and other workflows too.
func modelsOf(program *machine.Program, steps []*workflow.Step) []string {
	w, models := program.Workflow, map[string]bool{}
	flows, entered := w.FlowTools(), map[string]bool{}
	var visit func([]*workflow.Step)
	enter := func(name string) {
		if entered[name] {
			return
		}
		entered[name] = true
		if i := slices.Index(flows, name); i >= 0 {
			visit(w.Flows[i].Steps)
		} else if called := program.Called[name]; called != nil {
			for _, model := range modelsOf(called, called.Workflow.Steps) {
				models[model] = true
			}
		}
	}
	visit = func(steps []*workflow.Step) {
		for _, step := range steps {
			contents := step.Contents()
			if contents.Model != "" {
				models[contents.Model] = true
			}
			for _, binding := range w.ToolsOf(contents, nil) {
				enter(binding.Tool)
			}
			visit(contents.Children())
		}
	}
	visit(steps)
	return slices.Sorted(maps.Keys(models))
}
