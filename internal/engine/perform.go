package engine

import (
	"context"
	"errors"
	"time"

	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/sandbox"
	"pawl/internal/store"
	"pawl/internal/tool"
)

// world performs the commands of real runs.
type world struct{ engine *Engine }

func (w world) Perform(ctx context.Context, command machine.Command, say func(string)) (o machine.Outcome) {
	var err error
	if s := w.engine.Snapshot(); s.callsStored(command) { // a key that was changed on another node may be revoked at once
		w.engine.caughtUp(ctx, s)
	}
	ctx = store.Patient(ctx) // a step must not fail because its secret or file was briefly out of reach
	s := w.engine.Acquire()
	defer s.Release()
	switch c := command.(type) {
	case machine.CallModel:
		if o.Failure = w.loadImages(ctx, c.Request); o.Failure != nil {
			return o
		}
		if o.Reply = w.engine.play(c.Request); o.Reply == nil {
			o.Reply, o.Failure, o.Took = s.Models.Call(ctx, c.Request, c.Timeout, say)
		}
		return o
	case machine.CallTool:
		o.Tool = w.engine.callTool(ctx, s, c)
		return o
	case machine.FindAllowances: // if they cannot be read, the call asks
		o.Allowances, err = w.engine.Store.Allowances.Covering(ctx, c.Permit, c.Arguments, time.Now())
	case machine.CountRun: // the meter has done that
	case machine.RunCode:
		return runCode(ctx, c)
	case machine.Recall:
		o.History, err = w.engine.Store.Conversations.History(ctx, c.Conversation, c.Run, c.Count)
	case machine.ReadPlan:
		o.Plan, err = w.engine.agentPlan(ctx, c)
	default:
		err = w.useLibrary(ctx, c, &o)
	}
	if o.Tool.Status = tool.Done; err != nil {
		o.Tool = tool.Outcome{Status: tool.Rejected, Error: err.Error()}
	}
	return o
}

func (w world) Ready(run *runner.Loaded) error { return w.engine.ready(run, "") }

func runCode(ctx context.Context, c machine.RunCode) machine.Outcome {
	result, err := sandbox.Run(ctx, sandbox.Job{
		Source: c.Source, Names: c.Names, Inputs: c.Inputs, Now: c.Now, Seed: c.Seed, Owner: c.Run, Timeout: c.Timeout, ResultBytes: c.ResultBytes,
	})
	outcome := &machine.CodeOutcome{Values: result.Values, Log: result.Log}
	if err != nil {
		outcome.Error = err.Error()
	}
	if failure, ok := errors.AsType[*sandbox.Error](err); ok {
		outcome.Cause = string(failure.Cause)
	}
	return machine.Outcome{Code: outcome, Took: result.Took}
}
