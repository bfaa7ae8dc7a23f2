package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/fault"
)

func versionsCommand(e *env) *cobra.Command {
	return command("versions NAME", "List a workflow's versions, newest first", func(ctx context.Context, args []string) error {
		versions, _, err := collect(ctx, e, api.Versions, 0,
			func(page app.Page) app.VersionsInput { return app.VersionsInput{Name: args[0], Page: page} },
			func(l *app.VersionList) ([]app.Version, string) { return l.Versions, l.Next })
		if err != nil {
			return err
		}
		w, err := call(ctx, e, api.Workflow, app.WorkflowInput{Name: args[0]})
		if err != nil {
			return err
		}
		return e.print(app.VersionList{Versions: versions}, func() {
			e.out.Print(tableOf(versions, "No versions.", func(v app.Version) screen.Line {
				return screen.Line{v.Version, v.Name, v.PublishedBy, screen.Dim(humanize.Time(v.PublishedAt))}
			})...)
			for _, change := range w.ChangedTools {
				e.out.Say(change, " To take that up, publish again: ", e.commandLine("publish", shellWord(w.ID)))
			}
			for _, newer := range w.Outdated {
				e.out.Say(newer.Message, " To take that up: ", e.commandLine("republish", shellWord(w.ID)))
			}
		})
	})
}

func versionNumber(text string) (int, error) {
	number, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(text), "v"))
	if err != nil || number < 1 {
		return 0, fault.New(fault.Invalid, "%q is no version; pawl versions lists their numbers", text)
	}
	return number, nil
}

func diffCommand(e *env) *cobra.Command {
	return command("diff NAME [FROM] [TO]", "Compare two versions; by default the published one with the draft", func(ctx context.Context, args []string) (err error) {
		in := app.DiffInput{Name: args[0]}
		for i, text := range args[1:] {
			if *[]*int{&in.From, &in.To}[i], err = versionNumber(text); err != nil {
				return err
			}
		}
		diff, err := call(ctx, e, api.Diff, in)
		if err != nil {
			return err
		}
		return e.print(diff, func() { e.out.File(diff.Diff) })
	})
}

func restoreCommand(e *env) *cobra.Command {
	var guard app.Guard
	cmd := command("restore NAME VERSION", "Make an earlier version the draft", func(ctx context.Context, args []string) error {
		number, err := versionNumber(args[1])
		if err != nil {
			return err
		}
		saved, err := call(ctx, e, api.Restore, app.RestoreInput{Name: args[0], Version: number, Guard: guard})
		if err != nil {
			return err
		}
		return e.print(saved, func() {
			e.out.Say("The draft is now version ", number, ". To publish it: ", e.commandLine("publish", shellWord(saved.ID)))
		})
	})
	return ifMatchFlag(cmd, &guard, "pull")
}
