package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
)

func republishCommand(e *env) *cobra.Command {
	var in app.RepublishInput
	var dry bool
	cmd := command("republish [NAME…]", "Publish outdated workflows again, each after those that it calls", func(ctx context.Context, args []string) (err error) {
		var list *app.Republication
		if in.Workflows = args; dry {
			list, err = call(ctx, e, api.Outdated, in.OutdatedInput)
		} else {
			list, err = call(ctx, e, api.Republish, in)
		}
		if err != nil {
			return err
		}
		for _, w := range list.Workflows {
			if w.Error != "" {
				e.status = exitFailed
			}
		}
		return e.print(list, func() { e.showRepublication(list, dry) })
	})
	cmd.Flags().BoolVar(&dry, "dry-run", false, "only list them, in order")
	return ifMatchFlag(cmd, &in.Guard, "republish --dry-run")
}

func (e *env) showRepublication(list *app.Republication, dry bool) {
	if len(list.Workflows) == 0 {
		e.out.Say("Nothing is outdated.")
	}
	for _, w := range list.Workflows {
		switch {
		case dry:
			e.out.Say("Would publish ", screen.Bold(w.Name), " as version ", w.Version+1, ".")
		case w.Error != "":
			e.out.Say(screen.Bold(w.Name), screen.Warn(" stays at version "), w.Version, ": ", w.Error)
		default:
			e.out.Say("Published ", screen.Bold(w.Name), " as version ", w.Version, ".")
		}
		for _, o := range w.Outdated {
			e.out.Say("  ", screen.Dim(o.Message))
		}
	}
}

// review prints what publishing a draft would do.
func (e *env) review(ctx context.Context, name string) error {
	r, err := call(ctx, e, api.Review, app.Named{Name: name})
	if err != nil {
		return err
	}
	fit := passes(r.Diagnostics) && len(r.Obstacles) == 0
	if !fit {
		e.status = exitFailed
	}
	return e.print(r, func() {
		e.log.Print(diagnosticLines(r.Diagnostics)...)
		if r.Diff != "" {
			e.out.Document(r.Diff)
		}
		for _, o := range r.Renewed {
			e.out.Say(o.Message, " This version takes that up.")
		}
		for _, o := range r.Outdated {
			e.out.Say(o.Message, " To take that up, first: ", e.commandLine("republish", shellWord(o.Via)))
		}
		for _, change := range r.ChangedTools {
			e.out.Say(change)
		}
		for _, obstacle := range r.Obstacles {
			e.out.Say(screen.Warn("It cannot be published yet: "), obstacle)
		}
		if fit {
			e.out.Say("To publish just this as version ", r.Version, ": ", e.commandLine("publish", shellWord(r.ID), "--if-match", r.Hash))
		}
	})
}
