package engine

import (
	"context"
	"errors"
	"io"
	"time"

	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/workflow"
)

// Response waits for the answer of the run that a post has started. It is nil if the run ends
// without one, or does not give it in time. It is read from the journal, so a repeat of the post gets
// the same on any node.
func (t Triggers) Response(ctx context.Context, accepted *Accepted) *journal.Response {
	w := t.workflowOf(ctx, accepted)
	if w == nil || w.Responses() == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(w.Trigger.Patience()))
	defer cancel()
	var response *journal.Response
	// The run is on disk whatever fails here, and a caller who was told of a failure would post again.
	_ = t.engine.Runner.Follow(ctx, accepted.ID, 0, func(u runner.Update) error {
		for _, entry := range u.Entries {
			if ended, ok := entry.Data.(*journal.StepEnded); ok && ended.Response != nil {
				response = ended.Response
				return errors.New("answered")
			}
		}
		return nil
	})
	return response
}

// workflowOf returns the run's own version, which for a repeat may not be the published one, or nil.
func (t Triggers) workflowOf(ctx context.Context, accepted *Accepted) *workflow.Workflow {
	id := accepted.program
	if accepted.keyed {
		if run, err := t.engine.Store.Run(ctx, accepted.ID); err == nil {
			id = run.Program
		}
	}
	if id == "" {
		return nil
	}
	program, err := t.engine.Runner.Program(ctx, id)
	if err != nil {
		return nil
	}
	return program.Workflow
}

// ResponseFile returns the size of a response's file, and what writes it.
func (t Triggers) ResponseFile(ctx context.Context, run, id string) (int64, func(io.Writer) error, error) {
	size, err := t.engine.Store.RunFileSize(ctx, run, id)
	return size, func(to io.Writer) error { return t.engine.Store.CopyFile(ctx, to, id, size) }, err
}
