package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"pawl/internal/fault"
)

func backupCommand(e *env) *cobra.Command {
	cmd := command("backup FILE", "Copy the database to a new file, also while Pawl is running", e.backup)
	cmd.Long = cmd.Short + ".\n\nTo restore it, put it into an empty data folder as pawl.db, together with the key of the secrets.\n" +
		"What may have happened since the backup then waits for a person: see `pawl recovery`."
	return cmd
}

func (e *env) backup(ctx context.Context, args []string) error {
	name := args[0]
	if _, err := os.Lstat(name); err == nil {
		return fault.New(fault.Invalid, "%s exists: name a new file", name)
	}
	if _, err := os.Stat(e.dataDir()); errors.Is(err, fs.ErrNotExist) && os.Getenv("PAWL_URL")+os.Getenv("PAWL_DATABASE_URL") == "" {
		return fault.New(fault.NotFound, "there is no data folder %s: name it with --data", e.dataDir())
	}
	// Only a whole copy gets the name.
	part, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".part-*")
	if err != nil {
		return fault.New(fault.Invalid, "write %s: %v", name, errors.Unwrap(err))
	}
	defer os.Remove(part.Name())
	size, err := e.download(ctx, part)
	if err = errors.Join(err, part.Close()); err != nil {
		return err
	}
	if err := os.Rename(part.Name(), name); err != nil {
		return err
	}
	return e.print(map[string]any{"file": name, "bytes": size}, func() {
		e.out.Say("Wrote ", name, " (", humanize.Bytes(uint64(size)), ").")
		e.note("The key of the secrets is not in it. Keep PAWL_KEY, or the data folder's file `key`, in another place.")
	})
}

func (e *env) download(ctx context.Context, into *os.File) (int64, error) {
	client, err := e.client(ctx)
	if err != nil {
		return 0, err
	}
	backup, err := client.Backup(ctx)
	if err != nil {
		return 0, err
	}
	defer backup.Close()
	size, err := io.Copy(into, backup)
	if err != nil {
		return 0, fmt.Errorf("copy the backup: %w", err)
	}
	return size, into.Sync()
}
