package engine

import (
	"cmp"
	"context"
	"sync"
	"time"

	"pawl/internal/delay"
	"pawl/internal/service/mail"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

// Serve makes this process take up every run that can move, keep the triggers going, log and count
// what runs do, and apply the retention. It returns at once, and all that lasts until Close.
func (e *Engine) Serve() {
	e.noteServing(e.lasting)
	e.logProblems(e.Snapshot(), nil)
	e.Telemetry.Serve(e.Store, e.Runner, e.Throttle, e.Triggers.Status)
	e.Runner.Sweep()
	e.Snapshot().Courier.Queued()
	e.Library.Tend()
	e.chores.Go(func() { e.Gateways.logUnfit(e.lasting) })
	e.chores.Go(func() { e.Evaluations.adopt(e.lasting) })
	if e.node != nil {
		e.node.Serve(e.lead)
	} else {
		e.chores.Go(func() { e.lead(e.lasting) })
	}
}

// noteServing comes before the triggers start. If it fails, their runs go on asking before they write.
func (e *Engine) noteServing(ctx context.Context) {
	if err := e.Store.NoteServing(ctx); err != nil {
		e.Log.Error("note the end of the restored database's gap", "error", err)
	}
	if recovery, err := e.Store.Recovery(ctx); err == nil && recovery.Open {
		e.Log.Warn("the database was restored, so writes that may have been made since its backup wait for a person: see `pawl recovery status`",
			"runs", recovery.Runs, "notices", recovery.Notices)
	}
}

// lead does what one node does for all, until ctx ends. After a change to what they use, the triggers go on
// from their checkpoints, as under a new leader.
func (e *Engine) lead(ctx context.Context) {
	var duties sync.WaitGroup
	defer duties.Wait()
	duties.Go(func() { e.index(ctx) })
	duties.Go(func() {
		e.whileSame(ctx, func(_, _ *Snapshot) bool { return false }, func(term context.Context, s *Snapshot) {
			s.keeper.Run(term, func(t workflow.TriggerType) bool { return t != workflow.Email })
		})
	})
	if e.watches(workflow.Email) {
		duties.Go(func() { e.whileSame(ctx, sameMail, watchMail) })
	}
	duties.Go(func() { e.whileSame(ctx, sameBots, e.listen) })
	sameFile := func(a, b *Snapshot) bool { return a.file == b.file }
	duties.Go(func() { e.whileSame(ctx, sameFile, func(term context.Context, _ *Snapshot) { e.Ceilings.keep(term) }) })
	e.whileSame(ctx, sameFile, func(term context.Context, s *Snapshot) { e.retain(term, time.Duration(s.Config.Retention)) })
}

func sameMail(a, b *Snapshot) bool { return a.Catalog.Same(b.Catalog, mail.Name) }

func watchMail(ctx context.Context, s *Snapshot) {
	var replies sync.WaitGroup
	defer replies.Wait()
	replies.Go(func() { s.keeper.WatchReplies(ctx) })
	s.keeper.Run(ctx, func(t workflow.TriggerType) bool { return t == workflow.Email })
}

// whileSame does a duty until ctx ends, and begins it anew with each snapshot that is not the same to it.
// The duty may use only the services that same compares.
func (e *Engine) whileSame(ctx context.Context, same func(a, b *Snapshot) bool, duty func(context.Context, *Snapshot)) {
	for ctx.Err() == nil {
		first := e.Acquire()
		term, end := context.WithCancel(ctx)
		var doing sync.WaitGroup
		doing.Go(func() { duty(term, first) })
		held := first
		for term.Err() == nil {
			select {
			case <-term.Done():
			case <-held.replaced:
				next := e.Acquire()
				if same(held, next) {
					held, next = next, held
				} else {
					end()
				}
				next.Release()
			}
		}
		end()
		doing.Wait()
		held.Release()
	}
}

// index keeps the index of runs up to date.
func (e *Engine) index(ctx context.Context) {
	for delay.Sleep(ctx, 10*time.Second) {
		if err := e.Store.IndexRuns(ctx, time.Now()); err != nil && ctx.Err() == nil {
			e.Log.Error("index runs", "error", err)
		}
	}
}

// retain deletes what nothing uses, and runs too unless age is 0.
func (e *Engine) retain(ctx context.Context, age time.Duration) {
	pause := min(max(cmp.Or(age/10, time.Hour), time.Second), time.Hour)
	for ; ctx.Err() == nil; delay.Sleep(ctx, pause) {
		pruned, err := e.Store.Prune(ctx, time.Now(), age)
		if pruned != (store.Pruned{}) {
			e.Log.Info("retention applied", "runs", pruned.Runs, "files_and_definitions", pruned.Contents)
		}
		if err != nil && ctx.Err() == nil {
			e.Log.Error("apply the retention", "error", err)
		}
	}
}

// CheckKey fails if the key is not that of the stored secrets. A server calls it before it starts.
func (e *Engine) CheckKey(ctx context.Context) error {
	closed, err := e.Vault.Check(ctx)
	if len(closed) > 0 {
		e.Log.Warn("some secrets were stored under another key: store them again with `pawl secret add`", "secrets", closed)
	}
	return err
}

// Ping reports whether the database answers, and the key still opens its secrets.
func (e *Engine) Ping(ctx context.Context) error {
	if err := e.Store.Ping(ctx); err != nil {
		return err
	}
	_, err := e.Vault.Check(ctx)
	return err
}
