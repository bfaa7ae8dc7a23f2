package app

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"pawl/internal/journal"
	"pawl/internal/store"
	"pawl/internal/trial"
)

// ReplayInput selects the runs to replay a workflow's draft against.
type ReplayInput struct {
	Name string `json:"name"`
	Last int    `json:"last,omitempty"` // how many of the newest real runs; by default 20
	// Offline calls no model for an agent step that has changed, and reports its recording as missing.
	Offline bool `json:"offline,omitempty"`
	Guard
}

// A Replay says what the draft would have done.
type Replay struct {
	Runs      []trial.Comparison `json:"runs"`
	Same      int                `json:"same"`
	Different int                `json:"different"`
	Missing   int                `json:"missing"` // with no difference up to where a recording is missing
}

const (
	replayRuns, maxReplayRuns = 20, 1000
	replaysAtOnce             = 4
)

// Replay runs the draft against recorded runs. It calls no tool and stores nothing.
func (a Workflows) Replay(ctx context.Context, in ReplayInput) (*Replay, error) {
	draft, err := a.reviewed(ctx, in.Name, in.Guard)
	if err != nil {
		return nil, err
	}
	if in.Last = cmp.Or(in.Last, replayRuns); in.Last < 0 || in.Last > maxReplayRuns {
		return nil, invalid("a replay takes 1 to %d runs", maxReplayRuns)
	}
	runs, err := a.store.Runs(ctx, store.RunFilter{Workflow: draft.stored.ID, Test: new(false), Limit: in.Last})
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(run *store.Run) bool { return run.Status == journal.Running })
	replay := &Replay{Runs: make([]trial.Comparison, len(runs))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(replaysAtOnce)
	for i, run := range runs {
		group.Go(func() (err error) {
			replay.Runs[i], err = a.engine.Runs.Replay(ctx, run.ID, draft.program, in.Offline)
			return cmp.Or(err, ctx.Err())
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, run := range replay.Runs {
		switch {
		case len(run.Differences) > 0:
			replay.Different++
		case run.Missing != "":
			replay.Missing++
		default:
			replay.Same++
		}
	}
	return replay, nil
}
