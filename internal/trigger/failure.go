package trigger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

func init() { sources[workflow.Failure] = source{run: (*live).takeFailures} }

// takeFailures works off the workflow's queue, to which a failure is added in its own commit. An
// entry is dropped only after its run has started; its key keeps a crash or a rival from starting another.
func (l *live) takeFailures(ctx context.Context, w *workflow.Workflow) error {
	for checked := (time.Time{}); ctx.Err() == nil; {
		noted, changed := l.Store.Triggers.FailureNoted(), l.Store.Changed()
		failures, err := l.Store.Triggers.Failures(ctx, l.stored.Workflow)
		if err != nil {
			return err
		}
		for _, f := range failures {
			if err := l.takeFailure(ctx, w.Trigger.Workflows, f); err != nil && fault.CodeOf(err) != fault.NotFound { // retention may have removed the run
				return err
			}
			if err := l.Store.Triggers.DropFailure(l.stored.Workflow, f); err != nil {
				return err
			}
		}
		if time.Since(checked) > recheck {
			l.report(ctx, l.stored.Activation, nil)
			checked = time.Now()
		}
		if len(failures) > 0 {
			continue
		}
		select {
		case <-ctx.Done():
		case <-noted:
		case <-changed:
			delay.Sleep(ctx, rest)
		case <-time.After(5 * time.Second):
		}
	}
	return nil
}

func (l *live) takeFailure(ctx context.Context, names []string, f store.Failure) error {
	run, err := l.Store.Run(ctx, f.Run)
	if err != nil {
		return err
	}
	named, err := l.among(ctx, names, run.Workflow)
	if err != nil || !named && len(names) > 0 {
		return err
	}
	start, err := l.Store.RunStart(ctx, f.Run)
	// What a failure has led to is reported only where it is named, and then limits.depth ends a circle.
	if err != nil || !named && start.Chain.Failure {
		return err
	}
	chain := tool.Chain{Runs: 1, Failure: true}
	if start.Chain.Failure {
		chain = start.Chain.Next()
	}
	events, err := l.Store.Events(ctx, f.Run, f.Seq-1)
	if err != nil || len(events) == 0 {
		return err
	}
	cause := *cmp.Or(events[0].Body.(*journal.RunEnded).Error, &journal.Error{})
	cause.Message = fmt.Sprintf("%.10000s", cause.Message)
	failure := cause.Value()
	failure["id"], failure["url"], failure["workflow"] = run.ID, l.RunsURL+run.ID, run.Workflow
	return l.fire(ctx, Event{
		Key: fmt.Sprint(f.Run, " ", f.Seq), Checkpoint: l.checkpoint("", time.Time{}),
		At: events[0].At, Fields: map[string]any{"failure": failure, "failure_summary": l.summary(run, &cause)}, Chain: chain,
	})
}

// summary has only the words of Pawl and of the workflow's author. A model may have named a nested step.
func (l *live) summary(run *store.Run, cause *journal.Error) string {
	text := "A run of " + run.Workflow + " failed"
	if step, _, _ := strings.Cut(cause.Step, "/"); step != "" {
		text += " at the step " + step
	}
	if text += ": " + machine.BareError(cause).Message; cause.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", cause.Status)
	}
	return text + ". " + l.RunsURL + run.ID
}

// among reports whether one of some names is a workflow's id, or its name.
func (l *live) among(ctx context.Context, names []string, id string) (bool, error) {
	if slices.Contains(names, id) {
		return true, nil
	}
	for _, name := range names {
		stored, err := l.Store.Workflows.Get(ctx, name, true)
		if fault.CodeOf(err) != fault.NotFound && (err != nil || stored.ID == id) {
			return err == nil, err
		}
	}
	return false, nil
}
