package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/value"
)

func resumeCommand(e *env) *cobra.Command {
	var from string
	var sets []string
	s := &runSession{env: e}
	cmd := command("resume RUN", "Go on after a crash, a failure or a stop, or fork a run", func(ctx context.Context, args []string) (err error) {
		in := app.ResumeInput{ID: args[0], From: from, Wait: s.first()}
		if in.Values, err = e.prepareFork(ctx, app.ForkInput{ID: in.ID, From: from}, sets); err != nil {
			return err
		}
		run, err := call(ctx, e, api.Resume, in)
		if err != nil {
			return err
		}
		return s.with(ctx, run)
	})
	cmd.Flags().StringVar(&from, "from", "", "start a new run at this top-level `STEP`, with the fields as they were there")
	cmd.Flags().StringArrayVar(&sets, "set", nil, "with --from: change a field, as `FIELD=VALUE`")
	return s.on(cmd)
}

// prepareFork returns a fork's changes, once the person has seen the writes that it may repeat.
func (e *env) prepareFork(ctx context.Context, fork app.ForkInput, sets []string) (engine.Values, error) {
	if fork.From == "" {
		if len(sets) > 0 {
			return engine.Values{}, fault.New(fault.Invalid, "--set needs --from STEP: only a fork can change fields")
		}
		return engine.Values{}, nil
	}
	preview, err := call(ctx, e, api.PreviewFork, fork)
	if err != nil {
		return engine.Values{}, err
	}
	values, err := e.values(ctx, nil, sets, preview.Fields)
	if err != nil || len(preview.Repeats) == 0 {
		return values, err
	}
	e.note(screen.Warn("The new run may repeat these writes:"))
	for _, repeat := range preview.Repeats {
		e.log.Say("  ", screen.Margin("    ┆ "), journal.Place(repeat.Step), ": ", screen.Bold(repeat.Tool), " ", value.Format(repeat.Arguments))
	}
	if keyboard := e.keyboard(); keyboard != nil {
		word, _ := keyboard.Decide(ctx, "Start it? [y]es, [n]o: ") // no answer is no yes
		if word = strings.ToLower(word); ctx.Err() != nil || word != "y" && word != "yes" {
			return values, fault.New(fault.Conflict, "no run was started")
		}
	}
	return values, nil
}
