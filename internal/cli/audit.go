package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/store"
	"pawl/internal/value"
)

func auditCommand(e *env) *cobra.Command {
	var in app.AuditInput
	var cmd *cobra.Command
	cmd = command("audit", "Read the audit log, newest first", func(ctx context.Context, _ []string) error {
		entries, next, err := collect(ctx, e, api.Audit, e.limit(cmd),
			func(page app.Page) app.AuditInput { in.Page = page; return in },
			func(l *app.AuditLog) ([]store.AuditEntry, string) { return l.Entries, l.Next })
		if err != nil {
			return err
		}
		return e.print(app.AuditLog{Entries: entries, Next: next}, func() {
			e.out.Print(tableOf(entries, "The log has no such lines.", auditRow)...)
			e.noteMore(next)
		})
	})
	cmd.Flags().StringVar(&in.Actor, "actor", "", "only what the user `NAME` did")
	cmd.Flags().StringVar(&in.Action, "action", "", "only this `ACTION`, such as request.approve, or all of request")
	cmd.Flags().StringVar(&in.Subject, "subject", "", "only what was done to this `ID` or name")
	listFlags(cmd, &in.Period)
	return cmd
}

func auditRow(d store.AuditEntry) screen.Line {
	detail := d.Summary
	if d.Detail != nil && detail == "" {
		detail = screen.Brief(value.Format(d.Detail), 60)
	}
	return screen.Line{screen.Dim(d.At.Local().Format(time.DateTime)), cmp.Or(d.Actor, "-"), d.Action, d.Subject, screen.Dim(detail)}
}
