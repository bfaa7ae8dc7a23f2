package engine

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"pawl/internal/config"
	"pawl/internal/gateway"
	"pawl/internal/machine"
	"pawl/internal/model"
	"pawl/internal/notify"
	"pawl/internal/secret"
	"pawl/internal/service"
	"pawl/internal/service/configured"
	"pawl/internal/throttle"
	"pawl/internal/trigger"
)

// A Snapshot is one configuration with all that is built from it. It never changes: Reconfigure
// puts another in its place.
type Snapshot struct {
	Config  *config.Config
	Limits  machine.Limits
	Models  *model.Pool
	Catalog *service.Catalog
	Courier *notify.Courier

	file     *config.Config // without the stored connections
	stored   storedSet
	problems map[config.ID]error

	gateway *gateway.Gateway
	keeper  *trigger.Keeper

	users    atomic.Int64  // those who have acquired it, and the engine while it is the current one
	replaced chan struct{} // closed when it no longer is
	drained  chan struct{} // closed when its last user has released it
}

// newSnapshot shares what has not changed with the one before, unless pawl.yaml has been read again.
func (e *Engine) newSnapshot(ctx context.Context, file *config.Config, stored storedSet, before *Snapshot) (*Snapshot, error) {
	if before.file != file {
		before = &Snapshot{}
	}
	c, problems := stored.merge(ctx, file, e.secrets)
	s, err := e.build(c, e.secrets, before)
	if err == nil {
		s.file, s.stored, s.problems = file, stored, problems
	}
	return s, err
}

func (e *Engine) build(c *config.Config, secrets *secret.Resolver, before *Snapshot) (*Snapshot, error) {
	catalog, err := configured.NextCatalog(before.Catalog, c, secrets, e.dataDir, planKind, e.Signals.kind(), e.Designer.Kind(), e.Library.BucketKind(), e.Library.KnowledgeKind())
	if err != nil {
		return nil, err
	}
	address := cmp.Or(c.Server.URL, "http://"+cmp.Or(e.address, c.Server.Listen))
	s := &Snapshot{
		Config: c, Models: before.Models.Next(c.Models, secrets), Catalog: catalog, gateway: gateway.New(catalog, secrets, c.Limits.ValueBytes),
		replaced: make(chan struct{}), drained: make(chan struct{}),
		Limits: machine.Limits{
			ValueBytes: c.Limits.ValueBytes, ShownCharacters: c.Limits.ShownCharacters, Items: c.Limits.Items, Depth: c.Limits.Depth,
			ToolCall: time.Duration(c.Limits.ToolCall), ModelCall: time.Duration(c.Limits.ModelCall),
			RunsURL: address + "/runs/", CallbacksURL: address + CallbacksPath,
		},
	}
	s.users.Store(1)
	s.Courier = notify.New(notify.Options{Config: c, Store: e.Store, Gateway: s.gateway, Secrets: secrets, Log: e.Log})
	s.keeper = &trigger.Keeper{Options: trigger.Options{
		Store: e.Store, Catalog: catalog, Secrets: e.secrets, Log: e.Log, Start: e.startEvent, Unhealthy: e.triggerUnhealthy,
		RunsURL: s.Limits.RunsURL, Call: e.poller(s), Reply: e.Signals.reply,
		Program: func(ctx context.Context, id string) (*machine.Program, error) { return e.Runner.Program(ctx, id) },
	}}
	return s, nil
}

// triggerUnhealthy goes by the channels of the moment, since a mailbox's watch may outlast its snapshot.
func (e *Engine) triggerUnhealthy(workflow string, since time.Time, cause error) error {
	return e.Snapshot().Courier.TriggerUnhealthy(workflow, since, cause)
}

// target returns where a command's call needs a place, if it does.
func (s *Snapshot) target(command machine.Command) (t throttle.Target, paced bool) {
	switch c := command.(type) {
	case machine.CallTool:
		return s.gateway.Target(c.Call)
	case machine.CallModel:
		t.Model, t.Pace.Concurrency = s.Models.Concurrency(c.Request.Model)
	}
	return t, t.Pace.Concurrency > 0
}

// Snapshot returns the settings that hold now, to be read. To reach a service, use Acquire.
func (e *Engine) Snapshot() *Snapshot { return e.current.Load() }

// Acquire returns the settings that hold now, and keeps their services open until Release.
func (e *Engine) Acquire() *Snapshot {
	for {
		s := e.current.Load()
		if users := s.users.Load(); users > 0 && s.users.CompareAndSwap(users, users+1) {
			return s
		}
	}
}

// Release ends one Acquire.
func (s *Snapshot) Release() {
	if s.users.Add(-1) == 0 {
		close(s.drained)
	}
}
