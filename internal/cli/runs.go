package cli

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/progress"
	"pawl/internal/cli/screen"
	"pawl/internal/journal"
)

func runsCommand(e *env) *cobra.Command {
	var in app.RunsInput
	var cmd *cobra.Command
	cmd = command("runs", "List runs, newest first", func(ctx context.Context, _ []string) error {
		runs, next, err := collect(ctx, e, api.Runs, e.limit(cmd),
			func(page app.Page) app.RunsInput { in.Page = page; return in },
			func(l *app.RunList) ([]app.ListedRun, string) { return l.Runs, l.Next })
		if err != nil {
			return err
		}
		return e.print(app.RunList{Runs: runs, Next: next}, func() {
			e.out.Print(runTable(runs)...)
			e.noteMore(next)
		})
	})
	cmd.Flags().StringVar(&in.Workflow, "workflow", "", "only runs of the workflow `NAME`")
	cmd.Flags().StringVar((*string)(&in.Status), "status", "", "only runs of this `STATUS`")
	cmd.Flags().StringArrayVar(&in.Field, "field", nil, "only runs in which a field has a value, as `FIELD=VALUE`")
	listFlags(cmd, &in.Period)
	return cmd
}

func runTable(runs []app.ListedRun) []screen.Line {
	if len(runs) == 0 {
		return []screen.Line{{"No runs."}}
	}
	lines := []screen.Line{{screen.Dim("RUN"), screen.Dim("WORKFLOW"), screen.Dim("STATUS"), screen.Dim("STARTED")}}
	for _, run := range runs {
		detail := run.Reason
		switch {
		case run.Open > 0:
			detail = english.Plural(run.Open, "open request", "")
		case run.Queued != "":
			detail = "queued: " + run.Queued
		case run.Error != nil:
			detail = run.Error.Message
		case run.Retry != nil:
			detail = "next try " + progress.When(run.Retry.At) + ": " + run.Retry.Error.Message
		case !run.WakesAt.IsZero():
			detail = "wakes " + progress.When(run.WakesAt)
		}
		if failed := journal.FailedItems(run.FailedItems); failed != "" {
			detail = failed + label("·", detail)
		}
		name := screen.Line{run.Workflow}
		if run.Test {
			name = append(name, screen.Dim(" (test)"))
		}
		if len(run.Demo) > 0 {
			name = append(name, screen.Dim(" (demo)"))
		}
		lines = append(lines, screen.Line{
			run.ID, name, progress.Tint(run.Status, string(run.Status)), humanize.Time(run.StartedAt), screen.Dim(screen.Brief(detail, 50)),
		})
	}
	return screen.Table(lines)
}
