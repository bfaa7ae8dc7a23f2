// Package engine runs workflows. It opens the database and wires the runner to the models, the
// services and the library; it compiles workflows, and starts, stops and resumes their runs.
//
// It knows nothing of users or roles. Where it takes a name, such as who stopped a run, it only
// records it: the caller has decided that they may.
package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"pawl/internal/cluster"
	"pawl/internal/config"
	"pawl/internal/designer"
	"pawl/internal/egress"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/library"
	"pawl/internal/machine"
	"pawl/internal/model"
	"pawl/internal/runner"
	"pawl/internal/secret"
	"pawl/internal/store"
	"pawl/internal/telemetry"
	"pawl/internal/throttle"
)

// Options say where an Engine keeps its data.
type Options struct {
	Config      *config.Config
	DataDir     string
	DatabaseURL string    // of a Postgres database; empty for SQLite in DataDir
	Address     string    // the host and port at which this process serves, if it does
	Log         io.Writer // standard error by default
}

// An Engine is one process's share in running workflows. It is safe for concurrent use.
type Engine struct {
	Runs     Runs
	Triggers Triggers
	Samples  Samples
	Ceilings Ceilings
	Chats    Chats
	Signals  Signals

	Connections Connections
	Allowances  Allowances
	Gateways    Gateways
	Evaluations Evaluations

	Store     *store.Store
	Vault     *secret.Vault
	Runner    *runner.Runner
	Throttle  *throttle.Throttle
	Library   *library.Library
	Designer  *designer.Designer
	Telemetry *telemetry.Telemetry
	Log       *slog.Logger

	// Hear deals with what people send in Slack and Telegram, and returns what to tell them at once. It is set before Serve.
	Hear func(context.Context, *Heard) (reply string, err error)

	current atomic.Pointer[Snapshot]
	secrets *secret.Resolver
	dataDir string
	address string
	node    *cluster.Node // nil on SQLite
	demo    *Demo         // nil unless it is one

	reconfiguring sync.Mutex
	retiring      sync.WaitGroup // old snapshots
	closed        chan struct{}

	lasting  context.Context // until Drain
	end      context.CancelFunc
	chores   sync.WaitGroup
	draining sync.Once
	closing  sync.Once
	closeErr error
}

// Open opens the database. It starts no service and advances no run until it is asked to.
func Open(ctx context.Context, o Options) (_ *Engine, err error) {
	e := &Engine{dataDir: o.DataDir, address: o.Address, closed: make(chan struct{}), Log: telemetry.NewLogger(cmp.Or[io.Writer](o.Log, os.Stderr), o.Config.Log)}
	if o.DatabaseURL != "" {
		e.Store, err = store.OpenPostgres(ctx, o.DatabaseURL)
	} else {
		e.Store, err = store.OpenSQLite(ctx, o.DataDir)
	}
	if err != nil {
		return nil, err
	}
	if err := e.wire(ctx, o); err != nil {
		return nil, errors.Join(err, e.Store.Close())
	}
	return e, nil
}

func (e *Engine) wire(ctx context.Context, o Options) error {
	e.Samples = newSamples(e)
	e.Runs, e.Triggers, e.Ceilings, e.Connections = Runs{e}, Triggers{e}, Ceilings{e}, Connections{e}
	e.Chats, e.Signals, e.Allowances = Chats{e}, Signals{e}, Allowances{e}
	e.Gateways.engine = e
	e.Evaluations.engine = e
	e.lasting, e.end = context.WithCancel(context.Background())
	e.Vault = secret.NewVault(e.Store.Secrets, o.keyFile())
	e.secrets = secret.NewResolver(e.Vault)
	e.Designer = designer.New(drafting{e}, e.Store)
	e.Library = library.New(library.Options{
		Store: e.Store, Secrets: e.secrets, Log: e.Log, Embedder: model.NewEmbedder(o.Config.Embedding, e.secrets),
		Client: func(ctx context.Context) *http.Client {
			return egress.Client(e.Snapshot().Config.Allowed(ctx, e.secrets)...)
		},
		CacheDir: filepath.Join(o.DataDir, "cache"), SyncEvery: o.Config.Skills.SyncEvery(),
	})
	stored, err := e.readStored(ctx, storedSet{})
	if err != nil {
		return err
	}
	first, err := e.newSnapshot(ctx, o.Config, stored, &Snapshot{})
	if err != nil {
		return err
	}
	e.current.Store(first)
	e.Store.AddHook(notices{e})
	e.Store.AddHook(failures{e.Store})
	describe := func(name string) (api, model string) { return e.Snapshot().Models.Describe(name) }
	if e.Telemetry, err = telemetry.New(ctx, e.Log, describe); err != nil {
		return err
	}
	opened := func(h store.ServiceHold) []store.Write { return e.Snapshot().Courier.BreakerOpened(h) }
	if e.Throttle, err = throttle.Open(ctx, throttle.Options{Store: e.Store, Log: e.Log, Opened: opened}); err != nil {
		return err
	}
	running := runner.Options{
		ActiveRuns: o.Config.Limits.ActiveRuns, ActiveBytes: o.Config.Limits.ActiveBytes, Log: e.Log, Observe: e.Telemetry.Observe,
		Limits:   func() machine.Limits { return e.Snapshot().Limits },
		Throttle: e.Throttle, Target: func(c machine.Command) (throttle.Target, bool) { return e.Snapshot().target(c) },
		Meter:     e.Ceilings.meter,
		Exchanged: func(c journal.Chat, x journal.Exchange) []store.Write { return e.Snapshot().Courier.Exchanged(c, x) },
	}
	if e.Store.Postgres() == nil {
		e.Runner = runner.New(e.Store, world{e}, running)
	} else if e.node, e.Runner, err = cluster.Join(ctx, e.Store, world{e}, running); err != nil {
		e.Throttle.Close()
		return err
	}
	e.Designer.Runner = e.Runner
	e.chores.Go(func() { e.followStored(e.lasting) })
	return nil
}

// keyFile is empty where a generated key would open secrets on one node only.
func (o Options) keyFile() string {
	file := filepath.Join(o.DataDir, "key")
	if _, err := os.Stat(file); err != nil && o.DatabaseURL != "" {
		return ""
	}
	return file
}

// Drain starts no more work, waits for the writing calls that are under way, and leaves every run
// for another process to take up. What does not move a run can still be done.
func (e *Engine) Drain() {
	e.draining.Do(func() {
		e.reconfiguring.Lock() // from here on the snapshot stays
		e.end()
		e.reconfiguring.Unlock()
		if e.node != nil {
			e.node.Leave()
		}
		e.Runner.Close()
	})
}

// Close drains the engine, and closes all that it has opened.
func (e *Engine) Close() error {
	e.closing.Do(func() {
		e.Drain()
		e.Throttle.Close()
		e.chores.Wait()
		close(e.closed)
		e.retiring.Wait()
		last := e.Snapshot()
		last.Courier.Close()
		e.Telemetry.Close()
		e.closeErr = errors.Join(e.Library.Close(), last.Catalog.Close(), e.Store.Close())
	})
	return e.closeErr
}

func invalid(format string, args ...any) error { return fault.New(fault.Invalid, format, args...) }
