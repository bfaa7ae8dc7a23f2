package app

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"time"

	"pawl/internal/auth"
	"pawl/internal/store"
	"pawl/internal/telemetry"
)

// operations is what an App needs in order to serve and to shut down.
type operations struct {
	log       *slog.Logger
	telemetry *telemetry.Telemetry

	lasting  context.Context // until Close
	end      context.CancelFunc
	chores   sync.WaitGroup
	draining sync.Once
	closing  sync.Once
	closeErr error
}

func (a *App) operate(ctx context.Context, o Options) (err error) {
	if o.Log == nil {
		o.Log = os.Stderr
	}
	a.log = telemetry.NewLogger(o.Log, o.Config.Log)
	a.lasting, a.end = context.WithCancel(context.Background())
	a.telemetry, err = telemetry.New(ctx, a.log, a.models.Describe)
	return err
}

// Log returns the logger that pawl.yaml describes.
func (a *App) Log() *slog.Logger { return a.log }

// Serve makes this process take up every run that can move, keep the triggers going, log and count
// what runs do, and apply the retention. It returns at once, and all that lasts until Close.
func (a *App) Serve(context.Context) {
	a.noteServing(a.lasting)
	a.telemetry.Serve(a.store, a.runner, a.triggerStatus)
	a.runner.Sweep()
	a.courier.Start()
	a.library.Tend()
	if a.node != nil {
		a.node.Serve(a.lead)
	} else {
		a.chores.Go(func() { a.lead(a.lasting) })
	}
}

// lead does what one node does for all, until ctx ends.
func (a *App) lead(ctx context.Context) {
	var duties sync.WaitGroup
	duties.Go(func() { a.triggers.Run(ctx) })
	duties.Go(func() { a.retain(ctx, time.Duration(a.config.Retention)) })
	duties.Wait()
}

// retain deletes what nothing uses, and runs too unless age is 0.
func (a *App) retain(ctx context.Context, age time.Duration) {
	pause := min(max(cmp.Or(age/10, time.Hour), time.Second), time.Hour)
	for {
		pruned, err := a.store.Prune(ctx, time.Now(), age)
		if pruned != (store.Pruned{}) {
			a.log.Info("retention applied", "runs", pruned.Runs, "files_and_definitions", pruned.Contents)
		}
		if err != nil && ctx.Err() == nil {
			a.log.Error("apply the retention", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// A Download is an answer that is a file. Whoever gets one closes it.
type Download struct {
	io.ReadCloser
	Size int64
}

// Backup returns a copy of the database as it is now. The key of the secrets is not in it.
func (a *App) Backup(ctx context.Context, _ None) (*Download, error) {
	if _, err := auth.Require(ctx, auth.Admin); err != nil {
		return nil, err
	}
	if err := a.store.Log(auditEntry(ctx, "data.backup", "", nil)); err != nil {
		return nil, err
	}
	snapshot, err := a.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return &Download{snapshot, snapshot.Size}, nil
}

// Metrics returns the handler of Prometheus's scrapes.
func (a *App) Metrics(ctx context.Context) (http.Handler, error) {
	if _, err := auth.Require(ctx, auth.Developer); err != nil {
		return nil, err
	}
	return a.telemetry.Metrics(), nil
}

// Traced returns a handler whose requests are traced, if tracing is on.
func (a *App) Traced(h http.Handler) http.Handler { return a.telemetry.Traced(h) }

// Ping reports whether the database answers, and the key still opens its secrets. It needs no caller.
func (a *App) Ping(ctx context.Context) error {
	if err := a.store.Ping(ctx); err != nil {
		return err
	}
	_, err := a.vault.Check(ctx)
	return err
}
