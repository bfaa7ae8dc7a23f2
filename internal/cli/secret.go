package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/store"
)

func secretCommand(e *env) *cobra.Command {
	var in app.SecretInput
	add := command("add NAME", "Store a secret, read from standard input", func(ctx context.Context, args []string) error {
		in.Name = args[0]
		return e.addSecret(ctx, in)
	})
	newFlag(add, &in.IfNoneMatch).Example = "  pawl secret add shop < token.txt"
	return group("secret", "Keep the secrets that pawl.yaml names as ${secret:NAME}", add,
		command("list", "List the secrets' names", e.listSecrets),
		command("remove NAME", "Delete a secret", e.removeSecret),
		rotateCommand(e), resetCommand(e))
}

// readSecret asks for a value without showing it, or reads it from standard input.
func (e *env) readSecret(ctx context.Context, what, name string) (text string, err error) {
	if keyboard := screen.NewKeyboard(os.Stdin, e.log); keyboard != nil {
		text, err = keyboard.Secret(ctx, what, screen.Bold(name), " (not shown): ")
	} else {
		text, err = e.readText(ctx, stdinName)
	}
	if errors.Is(err, io.EOF) {
		err = context.Canceled
	}
	return strings.TrimRight(text, "\r\n"), err
}

func (e *env) addSecret(ctx context.Context, in app.SecretInput) (err error) {
	if in.Value, err = e.readSecret(ctx, "Value of ", in.Name); err != nil {
		return err
	}
	e.keepData()
	named, err := call(ctx, e, api.PutSecret, in)
	if err != nil {
		return err
	}
	return e.print(named, func() { e.out.Say("Stored. In pawl.yaml it is ${secret:", named.Name, "}.") })
}

func (e *env) listSecrets(ctx context.Context, _ []string) error {
	list, err := call(ctx, e, api.Secrets, app.None{})
	if err != nil {
		return err
	}
	return e.print(list, func() {
		e.out.Print(tableOf(list.Secrets, "No secrets.", func(s store.SecretName) screen.Line {
			return screen.Line{s.Name, screen.Dim("stored " + humanize.Time(s.UpdatedAt))}
		})...)
	})
}

func (e *env) removeSecret(ctx context.Context, args []string) error {
	named, err := call(ctx, e, api.RemoveSecret, app.Named{Name: args[0]})
	if err != nil {
		return err
	}
	return e.print(named, func() { e.out.Say("Removed ", named.Name, ".") })
}
