package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// stopPatience is how long Stop waits to see its effect, if the caller does not say.
const stopPatience = value.Duration(10 * time.Second)

// ownRun returns a run that the caller may stop or resume.
func (a *App) ownRun(ctx context.Context, id string) (*auth.Caller, *store.Run, error) {
	s, run, err := a.visibleRun(ctx, id)
	if err == nil && s.as == machine.Approver {
		err = fault.New(fault.Forbidden, "only a developer or whoever started run %s may do this", id)
	}
	return s.caller, run, err
}

// Stop stops a run. A write that is under way is still seen to its end. An ended run stays as it is.
func (a *App) Stop(ctx context.Context, in RunInput) (*machine.Run, error) {
	caller, run, err := a.ownRun(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if !run.Status.Ended() || run.Posted > run.Taken {
		if _, err := a.runner.Load(ctx, in.ID); err != nil { // a run that this Pawl cannot read is left alone
			return nil, err
		}
		stop := &journal.RunEnded{Status: journal.Stopped, Reason: "Stopped by " + caller.Name + ".", By: caller.Name}
		if err := a.store.Post(in.ID, journal.Event{At: time.Now(), Of: journal.Root, Body: stop}, auditEntry(ctx, "run.stop", in.ID, nil)); err != nil {
			return nil, err
		}
	}
	return Wait{For: cmp.Or(in.For, stopPatience)}.on(ctx, a.runner.Carry(in.ID))
}

// ResumeInput takes a run up again, or with From forks it.
type ResumeInput struct {
	ID   string `json:"id"`
	From string `json:"from,omitempty"` // a top-level step
	Values
	Wait
	Key string `json:"-" header:"Idempotency-Key"`
}

// Resume goes on after a crash, a failure, a denial or a stop, and starts a discarded event anyway.
// With From it starts a new run from that step, with the fields as they were there.
func (a *App) Resume(ctx context.Context, in ResumeInput) (*machine.Run, error) {
	return once(ctx, a, "/resume/"+in.ID+"\n", in.Key, in, a.resume, a.sameRun(ctx, in.Wait))
}

func (a *App) resume(ctx context.Context, in ResumeInput) (*machine.Run, error) {
	if in.From != "" {
		return a.fork(ctx, in)
	}
	caller, run, err := a.ownRun(ctx, in.ID)
	switch {
	case err != nil:
		return nil, err
	case len(in.names()) > 0:
		return nil, invalid("only a fork can change fields: name the step to start it from")
	case run.Status == journal.Succeeded:
		return nil, fault.New(fault.Conflict, "run %s has succeeded; to do part of it again, fork it from a step", in.ID)
	}
	loaded, err := a.runner.Load(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if err := a.ready(loaded, ""); err != nil {
		return nil, err
	}
	if run.Status.Ended() {
		if err := a.mayResume(ctx, caller, run, loaded.Program); err != nil {
			return nil, err
		}
		letter := journal.Event{At: time.Now(), Of: journal.Root, Body: &journal.RunResumed{By: caller.Name}}
		d := auditEntry(ctx, "run.resume", in.ID, nil)
		d.Receipt = receipt(ctx).ForRun(in.ID)
		if err := a.store.Post(in.ID, letter, d); err != nil {
			return nil, err
		}
	}
	return in.on(ctx, a.runner.Carry(in.ID))
}

// ready says what this process lacks to carry a run on from a step, or from where it stands. To
// find that out half-way would send the run down an error path for a mere slip in the set-up.
func (a *App) ready(loaded *runner.Loaded, from string) error {
	if loaded.Run.Test {
		return nil // its mocks may be all that it needs
	}
	return a.readyFor(loaded.Program, loaded.Machine.Ahead(from))
}

// readyForAll reports whether this process could carry a run on from anywhere, which spares reading its journal.
func (a *App) readyForAll(ctx context.Context, id string) bool {
	run, err := a.store.Run(ctx, id)
	if err != nil {
		return false
	}
	program, err := a.runner.Program(ctx, run.Program)
	return err == nil && a.readyFor(program, program.Workflow.Steps) == nil
}

func (a *App) readyFor(program *machine.Program, steps []*workflow.Step) error {
	return cmp.Or(a.toolsReady(program), a.modelsReady(program.Workflow, modelsOf(program, steps)))
}

func (a *App) toolsReady(program *machine.Program) (err error) {
	for _, name := range slices.Sorted(maps.Keys(program.Tools)) {
		if called := program.Called[name]; called != nil {
			err = cmp.Or(err, a.toolsReady(called))
		} else if spec := program.Tools[name]; !spec.Nested {
			err = cmp.Or(err, a.designer.Gateway(spec, a.gateway).Ready(spec))
		}
	}
	return err
}

// ForkInput selects where a fork would start.
type ForkInput struct {
	ID   string `json:"id"`
	From string `json:"from"`
}

// A ForkPreview is what to know before forking a run.
type ForkPreview struct {
	Repeats []machine.Repeat `json:"repeats"`
	Fields  []FormField      `json:"fields"` // those that a fork may change
}

// PreviewFork lists the writes that a fork may repeat.
func (a *App) PreviewFork(ctx context.Context, in ForkInput) (*ForkPreview, error) {
	_, loaded, err := a.forkable(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	preview := &ForkPreview{Fields: []FormField{}}
	fields := loaded.Program.Workflow.Fields
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		preview.Fields = append(preview.Fields, FormField{Name: name, Field: fields[name]})
	}
	_, preview.Repeats, err = loaded.Machine.Fork(loaded.Events, in.From)
	return preview, err
}

func (a *App) forkable(ctx context.Context, id string) (*auth.Caller, *runner.Loaded, error) {
	caller, err := auth.Require(ctx, auth.Developer)
	if err != nil {
		return nil, nil, err
	}
	loaded, err := a.runner.Load(ctx, id)
	return caller, loaded, err
}

func (a *App) fork(ctx context.Context, in ResumeInput) (*machine.Run, error) {
	caller, loaded, err := a.forkable(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	fields, _, err := loaded.Machine.Fork(loaded.Events, in.From)
	if err != nil {
		return nil, err
	}
	w := loaded.Program.Workflow
	changes, err := a.fill(w, slices.Sorted(maps.Keys(w.Fields)), in.Values)
	if err = cmp.Or(err, a.ready(loaded, in.From)); err != nil {
		return nil, err
	}
	for _, change := range changes {
		fields = append(slices.DeleteFunc(fields, func(w journal.Write) bool { return w.Field == change.Field }), change)
	}
	origin := loaded.Events[0].Body.(*journal.RunStarted)
	watcher, err := a.runner.Start(ctx, runner.Launch{
		Program: loaded.Run.Program, Workflow: loaded.Run.Workflow, Version: loaded.Run.Version, Receipt: receipt(ctx), Again: loaded.Run.Restored > 0,
		Start: journal.RunStarted{Test: origin.Test, Mocks: origin.Mocks, Starter: caller.Name, ByHand: true, Fields: fields, Fork: in.ID, From: in.From, AutomaticSenders: origin.AutomaticSenders, Origin: loaded.Machine.Origin()},
	})
	if err != nil {
		return nil, err
	}
	return in.on(ctx, watcher)
}
