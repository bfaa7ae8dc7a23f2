package cli

import (
	"context"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/journal"
)

func replayCommand(e *env) *cobra.Command {
	var in app.ReplayInput
	var strict bool
	cmd := command("replay NAME", "Run the draft against recorded runs, and report what would differ", func(ctx context.Context, args []string) error {
		in.Name = args[0]
		replay, err := call(ctx, e, api.Replay, in)
		if err != nil {
			return err
		}
		if strict && replay.Same < len(replay.Runs) {
			e.status = exitFailed
		}
		return e.print(replay, func() { e.out.Print(replayLines(replay)...) })
	})
	cmd.Flags().IntVar(&in.Last, "last", 20, "how many of the newest real runs, `N`")
	cmd.Flags().BoolVar(&in.Offline, "offline", false, "call no model, not even for an agent step that has changed")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 unless every run is the same to its end")
	return cmd
}

func replayLines(replay *app.Replay) (lines []screen.Line) {
	if len(replay.Runs) == 0 {
		return []screen.Line{{"There is no real run of this workflow to replay."}}
	}
	calls := 0
	for _, run := range replay.Runs {
		calls += run.Usage.Calls
		if len(run.Differences) > 0 || run.Missing != "" {
			lines = append(lines, screen.Line{screen.Bold(run.Run), screen.Dim(" " + string(run.Was))})
		}
		for _, d := range run.Differences {
			place := d.Kind
			if d.Step != "" {
				place += " in " + journal.Place(d.Step)
			}
			lines = append(lines, screen.Line{"  ", screen.Warn(place + ": "), screen.Margin("    "), d.Message})
		}
		if run.Missing != "" {
			lines = append(lines, screen.Line{"  ", screen.Dim("ends early: "), screen.Margin("    "), run.Missing})
		}
	}
	summary := screen.Line{english.Plural(len(replay.Runs), "run", ""), ": ", replay.Same, " the same, ", replay.Different, " different, ", replay.Missing, " without a recording."}
	if calls > 0 {
		summary = append(summary, " Changed steps made ", english.Plural(calls, "model call", ""), ".")
	}
	return append(lines, summary)
}
