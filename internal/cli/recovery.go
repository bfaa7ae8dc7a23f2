package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/progress"
	"pawl/internal/cli/screen"
	"pawl/internal/store"
)

func recoveryCommand(e *env) *cobra.Command {
	var in app.EndRecoveryInput
	end := command("end", "Send or drop the held notices, or say that the database was only moved", func(ctx context.Context, _ []string) error {
		return e.showRecovery(call(ctx, e, api.EndRecovery, in))
	})
	end.Flags().StringVar(&in.Notices, "notices", "", "`send` or drop the notices that are held")
	end.Flags().BoolVar(&in.Moved, "moved", false, "the original did nothing after it was copied, so no further write has to ask")
	return group("recovery", "Deal with a database that was restored from a backup",
		command("status", "Say whether it was restored, and what waits because of that", func(ctx context.Context, _ []string) error {
			return e.showRecovery(call(ctx, e, api.Recovery, app.None{}))
		}),
		command("begin", "Say that it was restored, as from a snapshot, where Pawl cannot tell", func(ctx context.Context, _ []string) error {
			return e.showRecovery(call(ctx, e, api.BeginRecovery, app.None{}))
		}), end)
}

func (e *env) showRecovery(r *store.Recovery, err error) error {
	if err != nil {
		return err
	}
	return e.print(r, func() {
		if r.RestoredAt.IsZero() {
			e.out.Say("Nothing waits because of a restore.")
			return
		}
		e.out.Say(screen.Warn("The database was restored "+progress.When(r.RestoredAt)), ". A write that may have been made since its backup is a doubt in `pawl inbox`.")
		e.out.Say(fmt.Sprintf("Unfinished runs that ask before they write: %d. Held notices: %d.", r.Runs, r.Notices))
		if r.Open {
			e.note("Users, tokens and workflows are as they were then: revoke again what was revoked since.")
			e.note("Then run `pawl recovery end --notices send` or `--notices drop`. If the data was only moved, run `pawl recovery end --moved`.")
		}
	})
}
