package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
)

// Runs starts, answers, stops and resumes runs.
//
// All but Start and Fork only leave a letter in the run's mailbox. A serving process then takes
// the run up; in any other, the caller does with Runner.Carry.
type Runs struct{ engine *Engine }

// Start starts a run of a program, which it stores first unless the launch names it already. It
// returns after the run's first commit, with a watcher that the caller closes.
func (r Runs) Start(ctx context.Context, program *machine.Program, launch runner.Launch) (_ *runner.Watcher, err error) {
	e, s := r.engine, r.engine.Snapshot()
	launch.Start.Chain = chainOf(ctx)
	if loop := s.overlong(launch.Start.Chain); loop != "" {
		return nil, fault.New(fault.Conflict, "%s", loop)
	}
	e.rehearse(launch.Workflow, &launch.Start)
	w := program.Workflow
	models := modelsOf(program, w.Steps)
	if launch.Start.Filter && w.Trigger.Responsibility != "" {
		models = append(models, "default")
	}
	if err = e.modelsReady(w, models); err != nil && e.caughtUp(ctx, s) { // it may just have been connected on another node
		err = e.modelsReady(w, models)
	}
	if err != nil && launch.Start.Mocks == nil {
		return nil, err
	}
	if launch.Program == "" {
		if launch.Program, err = e.Runner.Freeze(program); err != nil {
			return nil, err
		}
	}
	return e.Runner.Start(ctx, launch)
}

// Stop stops a run. A write that is under way is still seen to its end. An ended run stays as it is.
func (r Runs) Stop(ctx context.Context, run *store.Run, by string) error {
	if run.Status.Ended() && run.Posted <= run.Taken {
		return nil
	}
	if _, err := r.engine.Runner.View(ctx, run.ID); err != nil { // a run that this Pawl cannot read is left alone
		return err
	}
	stop := &journal.RunEnded{Status: journal.Stopped, Reason: "Stopped by " + by + ".", By: by}
	return r.post(run.ID, stop, store.AuditEntry{Actor: by, Action: "run.stop", Subject: run.ID})
}

// Resume lets a run go on after a failure, a denial or a stop. The receipt may be nil.
func (r Runs) Resume(ctx context.Context, run *store.Run, by string, receipt *store.Receipt) error {
	if run.Evaluation != "" {
		return fault.New(fault.Conflict, "run %s is a case of evaluation %s, and stays as it was scored; to go on from one of its steps, fork it", run.ID, run.Evaluation)
	}
	if run.Status == journal.Succeeded {
		return fault.New(fault.Conflict, "run %s has succeeded; to do part of it again, fork it from a step", run.ID)
	}
	err := r.engine.Runner.Read(ctx, run.ID, func(loaded *runner.Loaded) error { return r.engine.ready(loaded, "") })
	if err != nil || !run.Status.Ended() {
		return err
	}
	return r.post(run.ID, &journal.RunResumed{By: by}, store.AuditEntry{Actor: by, Action: "run.resume", Subject: run.ID, Receipt: receipt.ForRun(run.ID)})
}

func (r Runs) post(run string, letter journal.Body, audit store.AuditEntry) error {
	return r.engine.Store.Mailbox.Post(run, journal.Event{At: time.Now(), Of: journal.Root, Body: letter}, audit)
}

// A Fork is a new run from one step of another, with the fields as they were there.
type Fork struct {
	Run, From string
	Changes   Values
	By        string
	Receipt   *store.Receipt
}

// Fork starts a fork, and returns as Start does.
func (r Runs) Fork(ctx context.Context, f Fork) (*runner.Watcher, error) {
	e := r.engine
	loaded, err := e.Runner.Load(ctx, f.Run)
	if err != nil {
		return nil, err
	}
	fields, _, err := loaded.Machine.Fork(loaded.Events, f.From)
	if err != nil {
		return nil, err
	}
	w := loaded.Program.Workflow
	changes, err := e.Snapshot().fill(w, slices.Sorted(maps.Keys(w.Fields)), f.Changes)
	if err = cmp.Or(err, e.ready(loaded, f.From)); err != nil {
		return nil, err
	}
	for _, change := range changes {
		fields = append(slices.DeleteFunc(fields, func(w journal.Write) bool { return w.Field == change.Field }), change)
	}
	origin := loaded.Events[0].Body.(*journal.RunStarted)
	return e.Runner.Start(ctx, runner.Launch{
		Program: loaded.Run.Program, Workflow: loaded.Run.Workflow, Version: loaded.Run.Version, Receipt: f.Receipt, Again: loaded.Run.Restored > 0,
		Start: journal.RunStarted{
			Test: origin.Test, Mocks: origin.Mocks, Starter: f.By, ByHand: true, Fields: fields, Fork: f.Run, From: f.From,
			Request: origin.Request, AutomaticSenders: origin.AutomaticSenders, Origin: loaded.Machine.Origin(f.From), Files: loaded.Machine.Files(),
			Chat: loaded.Machine.Talk().Chat(),
		},
	})
}
