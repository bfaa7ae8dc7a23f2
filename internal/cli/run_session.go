package cli

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/progress"
	"pawl/internal/cli/screen"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

const (
	// soon is how near a run's next move must be for a command to stay for it.
	soon = time.Minute
	// glance is how often a command looks at a running run, to say when and why it queues.
	glance = 2 * time.Second
)

// A runSession is a command's time with a run: it carries the run on, shows its progress and asks what
// it asks.
type runSession struct {
	*env
	wait       durationFlag
	plans      bool               // draw plans even without a terminal
	definition *workflow.Workflow // nil if the command has not read it

	asks   atomic.Bool
	passed sync.Map      // the ids of requests that this person is done with
	nudge  chan struct{} // passed has grown
}

// on adds the flags of a runSession to its command.
func (s *runSession) on(cmd *cobra.Command) *cobra.Command {
	s.nudge = make(chan struct{}, 1)
	cmd.Flags().Var(&s.wait, "wait", "also stay this long for deadlines and for answers from elsewhere")
	return cmd
}

func (s *runSession) watched() bool { return s.log.Terminal() && !s.json }

// first returns the Wait for the use case that sets the run going. To show progress, the command
// needs the run's id at once.
func (s *runSession) first() app.Wait {
	if s.watched() || s.plans {
		return app.Wait{}
	}
	return app.Wait{For: value.Duration(glance)}
}

// with stays with a run for as long as it moves, prints it, and sets the exit status.
func (s *runSession) with(ctx context.Context, run *machine.Run) (err error) {
	id := run.ID
	if s.first().For == 0 {
		run, err = s.attend(ctx, run)
	} else {
		run, err = s.carry(ctx, run)
	}
	if ctx.Err() != nil {
		run, err = s.letGo(context.WithoutCancel(ctx), id)
	}
	if err == nil {
		err = s.whole(context.WithoutCancel(ctx), run)
	}
	if err != nil {
		s.note("Run ", id, " is kept. To go on: ", s.commandLine("resume", id))
		return err
	}
	switch run.Status {
	case journal.Succeeded, journal.Discarded:
	case journal.Running, journal.Waiting:
		s.status = exitWaiting
	default:
		s.status = exitFailed
	}
	if s.json && ctx.Err() != nil && !run.Status.Ended() {
		s.note("To go on: ", s.commandLine("resume", id))
	}
	return s.print(run, func() { s.out.Print(s.runLines(run, !s.watched() || !s.out.Terminal())...) })
}

// letGo returns an interrupted run as this process leaves it.
func (s *runSession) letGo(ctx context.Context, id string) (*machine.Run, error) {
	s.note(screen.Warn("Interrupted."), " Any write under way is seen to its end; interrupt again to quit at once.")
	if err := s.close(); err != nil {
		return nil, err
	}
	return call(ctx, s.env, api.Run, app.RunInput{ID: id})
}

// attend is carry, with progress on the screen and questions at the keyboard.
func (s *runSession) attend(ctx context.Context, run *machine.Run) (_ *machine.Run, err error) {
	client, err := s.client(ctx)
	if err != nil {
		return nil, err
	}
	board := progress.Show(ctx, client, run.ID, s.log, progress.Options{OnlyPlans: !s.watched(), Definition: s.definition})
	defer board.Close()

	asking, stopAsking := context.WithCancel(ctx)
	var asker sync.WaitGroup
	if keyboard := s.keyboard(); keyboard != nil {
		s.asks.Store(true)
		asker.Go(func() { s.askAll(asking, board, keyboard) })
	}
	if run, err = s.await(ctx, run.ID, glance, 0); err == nil {
		run, err = s.carry(ctx, run)
	}
	stopAsking()
	asker.Wait()
	if err == nil {
		board.CatchUp(run.Events)
	}
	return run, err
}

func (s *runSession) carry(ctx context.Context, run *machine.Run) (_ *machine.Run, err error) {
	until := time.Now().Add(time.Duration(s.wait))
	for queued := ""; err == nil && ctx.Err() == nil; {
		if err = s.allRequests(ctx, run); err != nil {
			break
		}
		patience := s.patience(run, until)
		if patience <= 0 {
			break
		}
		if run.Queued != queued && run.Queued != "" {
			s.note(screen.Warn("Queued:"), " "+run.Queued+".")
		}
		queued = run.Queued
		run, err = s.await(ctx, run.ID, patience, run.Events)
	}
	return run, err
}

// allRequests completes a waiting run's requests, where it takes all of them to know whether to stay.
func (s *runSession) allRequests(ctx context.Context, run *machine.Run) error {
	if run.Status != journal.Waiting || slices.ContainsFunc(run.Requests, s.toAsk) || !s.asks.Load() && len(run.Requests) > 0 {
		return nil
	}
	client, err := s.client(ctx)
	if err != nil {
		return err
	}
	return client.AllRequests(ctx, run)
}

func (s *runSession) toAsk(r journal.Request) bool {
	return s.asks.Load() && !r.Withheld && !s.hasPassed(r.ID)
}

// patience returns how much longer the run is worth staying with.
func (s *runSession) patience(run *machine.Run, until time.Time) time.Duration {
	wakesBy := func(t time.Time) bool { return !run.WakesAt.IsZero() && !run.WakesAt.After(t) }
	switch {
	case run.Status.Ended():
		return 0
	case run.Status == journal.Running && !run.AtCeiling:
		return glance
	case wakesBy(time.Now().Add(soon)), slices.ContainsFunc(run.Requests, s.toAsk):
		return soon
	case len(run.Requests) > 0, wakesBy(until):
		return time.Until(until)
	}
	return 0
}

// await carries the run until it rests with more events than after, the time is up, or a nudge comes.
func (s *runSession) await(ctx context.Context, id string, patience time.Duration, after int) (*machine.Run, error) {
	errNudged := errors.New("nudged")
	waiting, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-s.nudge:
			cancel(errNudged)
		case <-waiting.Done():
		}
	}()
	run, err := call(waiting, s.env, api.Run, app.RunInput{ID: id, Wait: app.Wait{For: value.Duration(patience), After: after}})
	if errors.Is(context.Cause(waiting), errNudged) {
		return s.await(ctx, id, patience, 0)
	}
	return run, err
}

// passOver keeps a request from being asked, or from holding the command, any longer.
func (s *runSession) passOver(id string) {
	s.passed.Store(id, true)
	select {
	case s.nudge <- struct{}{}:
	default:
	}
}

func (s *runSession) hasPassed(id string) bool {
	_, passed := s.passed.Load(id)
	return passed
}

type durationFlag value.Duration

func (d *durationFlag) Type() string { return "DURATION" }

func (d *durationFlag) String() string {
	if *d == 0 {
		return ""
	}
	return value.Duration(*d).String()
}

func (d *durationFlag) Set(text string) error {
	parsed, err := value.ParseDuration(text)
	*d = durationFlag(parsed)
	return err
}
