package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/app"
	"pawl/internal/journal"
)

func denyCommand(e *env) *cobra.Command {
	var reason string
	s := &runSession{env: e}
	cmd := command("deny ID…", "Deny requests, and carry their runs on", func(ctx context.Context, args []string) error {
		if len(args) > 1 {
			return s.answerMany(ctx, args, app.OneAnswer{Decision: journal.Deny, Reason: reason})
		}
		return s.answer(ctx, app.AnswerInput{ID: args[0], Decision: journal.Deny, Reason: reason})
	})
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in a `TEXT` that the journal keeps and the agent reads")
	return s.on(cmd)
}
