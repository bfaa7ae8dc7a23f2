package cli

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/store"
)

func migrateCommand(e *env) *cobra.Command {
	var url string
	cmd := command("migrate", "Move this machine's data from SQLite to an empty Postgres database", func(ctx context.Context, _ []string) error {
		return e.migrate(ctx, url)
	})
	cmd.Long = cmd.Short + ".\n\nStop the server first. Waiting runs, secrets and all else move, and the data folder is not used again."
	cmd.Flags().StringVar(&url, "to", "", "the database's `URL`; its password may be in $PGPASSWORD")
	return cmd
}

// migrate always moves this machine's data, whatever PAWL_URL and PAWL_DATABASE_URL say.
func (e *env) migrate(ctx context.Context, url string) error {
	if url == "" {
		return fault.New(fault.Invalid, "pawl migrate needs --to postgres://USER@HOST/DATABASE")
	}
	moved, err := store.Move(ctx, e.dataDir(), url, store.AuditEntry{Actor: auth.Name(ctx), Action: "data.migrate"})
	if err != nil {
		return err
	}
	return e.print(moved, func() {
		count := func(table string) string { return table + ": " + strconv.FormatInt(moved.Rows[table], 10) }
		e.out.Say("Moved to Postgres (", count("workflows"), ", ", count("runs"), ", ", count("users"), ", ", count("secrets"), ").")
		if moved.Mended > 0 {
			e.note("Texts in which U+FFFD now stands for bytes that Postgres cannot hold: " + strconv.Itoa(moved.Mended) + ".")
		}
		key := filepath.Join(e.dataDir(), "key")
		if _, err := os.Stat(key); err == nil && os.Getenv("PAWL_KEY") == "" {
			e.note("On every node, set PAWL_DATABASE_URL, and set PAWL_KEY to the content of " + key + ".")
		} else {
			e.note("On every node, set PAWL_DATABASE_URL and the same PAWL_KEY.")
		}
	})
}
