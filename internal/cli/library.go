package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
)

// removeCommand deletes something from the library. With part, a second argument deletes only that
// part of it.
func removeCommand(e *env, use, short string, whole *api.Route[app.RemoveInput, *app.Named], part func(ctx context.Context, name, item string) (*app.Named, error)) *cobra.Command {
	var in app.RemoveInput
	cmd := command(use, short, func(ctx context.Context, args []string) (err error) {
		var named *app.Named
		if len(args) > 1 {
			named, err = part(ctx, args[0], args[1])
		} else {
			in.Name = args[0]
			named, err = call(ctx, e, whole, in)
		}
		if err != nil {
			return err
		}
		return e.print(named, func() { e.out.Say("Removed ", named.Name, ".") })
	})
	cmd.Flags().BoolVar(&in.Force, "force", false, "even though a published workflow uses it")
	if part == nil { // a document or an entry has no ETag
		ifMatchFlag(cmd, &in.Guard, "show")
	}
	return cmd
}

// syncCommand embeds a collection.
func syncCommand(e *env, route *api.Route[app.Named, *app.Collection]) *cobra.Command {
	return command("sync NAME", "Embed what the embedding model has not yet", func(ctx context.Context, args []string) error {
		c, err := call(ctx, e, route, app.Named{Name: args[0]})
		if err != nil {
			return err
		}
		return e.print(c, func() {
			if c.Search == "text" {
				e.out.Say("pawl.yaml has no embedding model, so ", c.Name, " is searched by its words.")
			} else {
				e.out.Say("All of ", c.Name, " is embedded.")
			}
		})
	})
}
