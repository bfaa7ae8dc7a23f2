package app

import (
	"context"
	"strconv"

	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
)

// StartInput starts a run of a workflow or plan file.
type StartInput struct {
	Source
	engine.Values
	Mail []byte `json:"mail,omitempty"` // a saved mail, for an email trigger
	engine.Trial
	Wait
	Key string `json:"-" header:"Idempotency-Key"`
}

// Start checks a workflow and starts a run of it.
func (a Runs) Start(ctx context.Context, in StartInput) (*machine.Run, error) {
	return once(ctx, a.store, "/runs\n", in.Key, in, a.startText, a.sameRun(ctx, in.Wait))
}

func (a Runs) startText(ctx context.Context, in StartInput) (*machine.Run, error) {
	caller, err := authorize(ctx, runAnything, nil)
	if err != nil {
		return nil, err
	}
	program, err := a.engine.Compile(ctx, a.engine.Parse(in.File, []byte(in.Source.Source)), in.Trial)
	if err != nil {
		return nil, err
	}
	start, err := a.engine.Runs.ByHand(caller.Name, program, in.Values, in.Mail, in.Trial)
	if err != nil {
		return nil, err
	}
	return a.launch(ctx, program, runner.Launch{Start: start}, in.Wait)
}

// RunWorkflowInput starts a run of a stored workflow.
type RunWorkflowInput struct {
	Name string `json:"name"`
	engine.Values
	Mail         []byte `json:"mail,omitempty"`
	engine.Trial        // of the draft
	Key          string `json:"-" header:"Idempotency-Key"`
	Wait
}

// RunWorkflow starts a run of a workflow's published version, or a test run of its draft.
func (a Runs) RunWorkflow(ctx context.Context, in RunWorkflowInput) (*machine.Run, error) {
	caller, stored, err := a.findWorkflow(ctx, starting(in.Test), in.Name)
	if err != nil {
		return nil, err
	}
	// A repeat gets its run under either of the workflow's names.
	name := in.Name
	in.Name = stored.ID
	return once(ctx, a.store, stored.ID+"\n"+strconv.FormatBool(in.Test), in.Key, in, func(ctx context.Context, in RunWorkflowInput) (*machine.Run, error) {
		if err := a.authorizePublished(ctx, startWorkflow, name, stored); err != nil {
			return nil, err
		}
		return a.startStored(ctx, caller, stored, in)
	}, a.sameRun(ctx, in.Wait))
}

func (a Runs) startStored(ctx context.Context, caller *auth.Caller, stored *store.Workflow, in RunWorkflowInput) (*machine.Run, error) {
	program, launch, err := a.storedProgram(ctx, stored, in.Trial)
	if err != nil {
		return nil, err
	}
	launch.Start, err = a.engine.Runs.ByHand(caller.Name, program, in.Values, in.Mail, in.Trial)
	if err != nil {
		return nil, err
	}
	return a.launch(ctx, program, launch, in.Wait)
}

// storedProgram returns a workflow's published version, or for a test run its draft.
func (a *core) storedProgram(ctx context.Context, stored *store.Workflow, t engine.Trial) (*machine.Program, runner.Launch, error) {
	if t.Test {
		program, err := a.engine.DraftProgram(ctx, stored, t)
		return program, runner.Launch{Workflow: stored.ID}, err
	}
	program, err := a.engine.LiveProgram(ctx, stored)
	return program, runner.Launch{Program: stored.Published.Program, Workflow: stored.ID, Version: stored.Published.Number}, err
}

func (a Runs) launch(ctx context.Context, program *machine.Program, launch runner.Launch, wait Wait) (*machine.Run, error) {
	launch.Receipt = receipt(ctx)
	watcher, err := a.engine.Runs.Start(ctx, program, launch)
	if err != nil {
		return nil, err
	}
	return wait.on(ctx, watcher)
}
