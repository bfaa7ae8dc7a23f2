package app

import (
	"context"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/store"
)

// noWorkflow reads as the store's error does for a name that nothing has.
func noWorkflow(name string) error { return fault.New(fault.NotFound, "there is no workflow %s", name) }

// findWorkflow checks only the caller's roles. A start goes on to authorizePublished under once, so that
// a repeat gets its run even if that start would now be refused.
func (a *core) findWorkflow(ctx context.Context, act action, name string) (*auth.Caller, *store.Workflow, error) {
	caller, err := authorize(ctx, act, nil)
	if err != nil {
		return nil, nil, err
	}
	stored, err := a.store.Workflows.Get(ctx, name, may(caller, editWorkflows))
	return caller, stored, err
}

// findPublished is findWorkflow and authorizePublished.
func (a *core) findPublished(ctx context.Context, act action, name string) (*auth.Caller, *store.Workflow, error) {
	caller, stored, err := a.findWorkflow(ctx, act, name)
	if err == nil {
		err = a.authorizePublished(ctx, act, name, stored)
	}
	return caller, stored, err
}

// starting returns the action of a start, or of a test run of a draft.
func starting(test bool) action {
	if test {
		return runAnything
	}
	return startWorkflow
}

// authorizePublished authorizes an action on a workflow's published version, which the caller has called name.
func (a *core) authorizePublished(ctx context.Context, act action, name string, stored *store.Workflow) error {
	if caller, err := authorize(ctx, act, nil); err != nil || may(caller, runAnything) || stored.Published.Number == 0 {
		return err
	}
	return a.authorizeProgram(ctx, act, name, stored.Published.Program)
}

func (a *core) authorizeProgram(ctx context.Context, act action, name, id string) error {
	program, err := a.runner.Program(ctx, id)
	if err == nil {
		_, err = authorize(ctx, act, published{name, program.Workflow.Trigger})
	}
	return err
}

// hidden reports whether a workflow's `by` keeps it from the caller. So does a version that cannot be read.
func (a Workflows) hidden(ctx context.Context, stored *store.Workflow) bool {
	return a.authorizePublished(ctx, readWorkflows, stored.ID, stored) != nil
}

// mayResume lets a starter take an ended run up again only while they could start it anew.
func (a Runs) mayResume(ctx context.Context, caller *auth.Caller, run *store.Run) error {
	if may(caller, runAnything) {
		return nil
	}
	stored, err := a.store.Workflows.Get(ctx, run.Workflow, false)
	if err == nil {
		err = a.authorizePublished(ctx, resumeAnew, run.Workflow, stored)
	} else if fault.CodeOf(err) == fault.NotFound {
		err = a.authorizeProgram(ctx, resumeAnew, run.Workflow, run.Program)
	}
	if code := fault.CodeOf(err); code == fault.NotFound || code == fault.Forbidden {
		return fault.New(fault.Forbidden, "%s may no longer start %s, so a developer has to resume run %s", caller.Name, run.Workflow, run.ID)
	}
	return err
}
