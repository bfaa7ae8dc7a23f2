// Package runner advances runs: it feeds each machine, saves its events and performs its commands.
//
// It saves before it acts, and waits for the disk only where it must: before a writing call, and
// before it tells anyone anything. A run that waits is put away whole.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/throttle"
	"pawl/internal/value"
)

// ErrClosed is the answer to a start while Pawl shuts down.
var ErrClosed = errors.New("shutting down")

// A World performs the commands that reach outside a run. It is called concurrently.
type World interface {
	// Perform carries out any command but Cancel and Nudge, and hands a model's text to say as it
	// comes. It must return soon after ctx ends, since the run is not given up before, and must send a
	// write at most once. The runner fills in the outcome's ID. It also sets the time limit and Took,
	// except for a model call, which may have to queue.
	Perform(ctx context.Context, command machine.Command, say func(text string)) machine.Outcome
	// Ready says what this process lacks to carry a run on. It is asked before a stored run that has
	// not ended is advanced, and an error leaves the run as it is.
	Ready(run *Loaded) error
}

// An Observer is told when a run is started or taken up here, and may read its Journal. It returns
// nil, or a function for each further batch of events that reaches the disk. Neither may block.
type Observer func(run *Loaded) func(events []journal.Event)

// Options set a Runner up.
type Options struct {
	Limits      func() machine.Limits // asked whenever a run is started or loaded
	ActiveRuns  int                   // the most that it advances at once; others queue
	ActiveBytes int                   // likewise, of their journals
	Log         *slog.Logger
	Observe     Observer
	Meter       Meter
	Peers       Peers // nil on one machine
	// Throttle, unless nil, gives each call a place before it is made, if Target says that it needs one.
	Throttle *throttle.Throttle
	Target   func(machine.Command) (_ throttle.Target, paced bool)
	// Exchanged, unless nil, returns what is to be committed with each change of a message's exchange.
	Exchanged func(journal.Chat, journal.Exchange) []store.Write
}

// A Runner advances the runs that this process takes up. It is safe for concurrent use.
type Runner struct {
	store    *store.Store
	world    World
	options  Options
	programs *programs

	mu       sync.Mutex
	drivers  map[string]*driver
	watchers map[string][]*Watcher
	drafts   map[string][]*draft // by conversation
	replicas replicas
	slots    slots
	awaiting map[string]awaited // of the runs that have no driver
	backoffs map[string]backoff
	sweeping bool
	closed   bool

	closing chan struct{}
	working sync.WaitGroup
	pool    workerPool
	alarm   alarm
}

// New returns a runner that advances only the runs that it is asked to, until Sweep is called.
func New(s *store.Store, world World, o Options) *Runner {
	r := &Runner{
		store: s, world: world, options: o, programs: newPrograms(),
		drivers: map[string]*driver{}, watchers: map[string][]*Watcher{}, drafts: map[string][]*draft{}, closing: make(chan struct{}),
		slots:    slots{limit: usage{o.ActiveRuns, o.ActiveBytes}, byWorkflow: map[string]usage{}, queued: map[string]bool{}},
		backoffs: map[string]backoff{}, awaiting: map[string]awaited{}, replicas: replicas{byRun: map[string]*replica{}},
		alarm: alarm{reset: make(chan struct{}, 1)}, pool: make(workerPool),
	}
	changed := s.Changed()
	r.working.Go(func() { r.collectMail(changed) })
	return r
}

// Close starts no new work, waits for the writing calls that are under way, and puts every run
// away so that any process can take it up.
func (r *Runner) Close() {
	r.mu.Lock()
	if !r.closed {
		r.closed = true
		close(r.closing)
	}
	r.mu.Unlock()
	r.working.Wait()
	r.mu.Lock()
	awaited := len(r.awaiting) > 0
	clear(r.awaiting)
	if r.mu.Unlock(); awaited {
		r.recallAll()
	}
}

// A Launch describes a new run.
type Launch struct {
	Program  string // from Freeze
	Workflow string // its id, if it is a stored one
	Version  int
	Key      string         // a second launch with this key gets the first one's run
	With     []store.Write  // committed with the run, which does not start if one fails
	Receipt  *store.Receipt // likewise; if it exists, the error is store.ErrRepeated
	Start    journal.RunStarted
	// Supersedes lets it take its key over from a run that was discarded.
	Supersedes bool
	// Again says that its event may have had a run in a database that is lost.
	Again bool
}

// Start starts a run, and returns once that is on disk. The caller closes the watcher.
func (r *Runner) Start(ctx context.Context, launch Launch) (*Watcher, error) {
	program, err := r.Program(ctx, launch.Program)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	run := store.Run{
		ID: store.NewID(now), Program: launch.Program, Workflow: cmp.Or(launch.Workflow, program.Workflow.Name),
		Version: launch.Version, Test: launch.Start.Test, Evaluation: launch.Start.Evaluation,
		Starter: launch.Start.Starter, Key: launch.Key, StartedAt: now, With: launch.With, Receipt: launch.Receipt,
	}
	run.Origin = launch.Start.Fork
	if launch.Again {
		run.Restored = journal.Root
	}
	if program.WaitsForEvents() {
		launch.Start.Secret = rand.Text()
	}
	run.Files = takeUploads(&launch.Start)
	hold, err := r.store.Create(ctx, run)
	if err != nil {
		return nil, err
	}
	created := make(chan error, 1)
	d := r.newDriver(run.ID)
	d.run, d.hold, d.created = &run, hold, created
	d.machine = machine.Start(run.ID, program, r.options.Limits(), &launch.Start, now)
	d.machine.Restored = run.Restored
	d.observe = r.options.Observe(&Loaded{Run: &run, Program: program, Machine: d.machine})
	// Nobody else can know of a new run, so only a key, write or receipt that may be refused makes its reads
	// wait, and files, its own or its origin's, which are not there before its first commit.
	if launch.Key == "" && launch.With == nil && launch.Receipt == nil && run.Files == nil && run.Origin == "" {
		d.state.begin(running)
	}
	run.Files = nil // the hold has them until then
	ticket := run.Ticket()
	for _, write := range launch.Start.Fields {
		ticket.Bytes += value.Size(write.Value)
	}
	d.takeSlot(ticket)

	r.mu.Lock()
	w, started := r.watch(run.ID, true), r.spawn(d)
	r.mu.Unlock()
	if err = ErrClosed; started {
		err = <-created
	}
	if err == nil {
		return w, nil
	}
	w.Close()
	if !errors.Is(err, store.ErrStarted) {
		return nil, err
	}
	first, err := r.store.RunByKey(context.WithoutCancel(ctx), launch.Key)
	switch {
	case fault.CodeOf(err) == fault.NotFound: // the key has just been released
		return r.Start(ctx, launch)
	case err != nil:
		return nil, err
	case launch.Supersedes && first.Status == journal.Discarded && first.Posted == first.Taken:
		if err := r.store.ReleaseDiscardedKey(launch.Key); err != nil {
			return nil, err
		}
		return r.Start(ctx, launch)
	}
	return r.Carry(first.ID), nil
}

// takeUploads takes the files' bytes out of a start, which the run keeps in memory.
func takeUploads(start *journal.RunStarted) map[string][]byte {
	files := maps.Clone(start.Uploads)
	if start.Uploads = nil; !slices.ContainsFunc(start.Fields, func(w journal.Write) bool { return len(w.Uploads) > 0 }) {
		return files
	} else if files == nil {
		files = map[string][]byte{}
	}
	start.Fields = slices.Clone(start.Fields)
	for i, write := range start.Fields {
		maps.Copy(files, write.Uploads)
		start.Fields[i].Uploads = nil
	}
	return files
}

// Wake makes a run move if it can: it reads its mail here, or is taken up here unless a living
// process owns it.
func (r *Runner) Wake(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wake(id)
}

func (r *Runner) wake(id string) {
	if d := r.drivers[id]; d != nil {
		signal(d.mail)
	} else {
		r.spawn(r.newDriver(id))
	}
}

// spawn starts a driver, unless the runner is closed. The caller holds r.mu, and has seen that the run
// has no driver: the store does not tell two holds of one process apart.
func (r *Runner) spawn(d *driver) bool {
	if r.closed {
		return false
	}
	r.drivers[d.id], d.places.awaited = d, r.awaiting[d.id]
	delete(r.awaiting, d.id)
	r.working.Add(1)
	r.pool.start(func() {
		defer r.working.Done()
		r.retire(d, d.drive())
		if peers := r.options.Peers; peers != nil && d.state.gaveUp() && !d.run.WakeAt.IsZero() {
			peers.Schedule(d.id, d.run.WakeAt)
		}
	})
	return true
}

// retire hands the watchers the run as its driver left it, unless it was woken in the meantime.
func (r *Runner) retire(d *driver, err error) {
	if d.created != nil {
		d.created <- err
	}
	if d.created != nil || errors.Is(err, store.ErrLost) {
		err = nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.drivers, d.id)
	r.keepPlaces(d)
	large := d.state.gaveUp() && d.machine.Large()
	if large && err == nil && len(d.parked) == 0 { // only a machine that is loaded anew gives those commands again
		r.keepSpare(d.run, d.machine)
	}
	r.vacate(d)
	r.noteOutcome(d.id, err)
	if r.drivers[d.id] != nil || err == nil && len(d.mail)+len(d.recalled) > 0 && r.spawn(r.newDriver(d.id)) {
		return
	}
	left := &departure{err: err}
	if d.state.gaveUp() {
		if !large { // or the next driver would change it under the watchers' eyes
			left.run, left.machine = d.run, d.machine
		}
		if d.state.is(released) {
			r.alarm.advance(d.run.WakeAt)
		}
	}
	for _, w := range r.watchers[d.id] {
		w.left.Store(left)
		signal(w.moved)
	}
}

// signal leaves a token on a channel of capacity 1.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
