package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/app"
	"pawl/internal/fault"
	"pawl/internal/journal"
)

func approveCommand(e *env) *cobra.Command {
	var sets []string
	s := &runSession{env: e}
	cmd := command("approve ID…", "Approve requests, and carry their runs on", func(ctx context.Context, args []string) error {
		if len(args) > 1 && len(sets) > 0 {
			return fault.New(fault.Invalid, "--set changes one request's arguments, so give one id")
		}
		if len(args) > 1 {
			return s.answerMany(ctx, args, app.OneAnswer{Decision: journal.Approve})
		}
		changes := map[string]any{}
		for _, set := range sets {
			name, text, err := splitSet(set)
			if err != nil {
				return err
			}
			if changes[name] != nil {
				return fault.New(fault.Invalid, "--set gives %s more than once", name)
			}
			changes[name] = text
		}
		return s.answer(ctx, app.AnswerInput{ID: args[0], Decision: journal.Approve, Arguments: changes, DecimalPoint: true})
	})
	cmd.Flags().StringArrayVar(&sets, "set", nil, "change an argument or fill a field of the form first, as `ARG=VALUE`")
	return s.on(cmd)
}
