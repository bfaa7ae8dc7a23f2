package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/fault"
	"pawl/internal/value"
)

func bucketCommand(e *env) *cobra.Command {
	var description, key string
	var external, isJSON, replace bool
	var add *cobra.Command
	var guard app.Guard
	add = command("add NAME", "Make a bucket", func(ctx context.Context, args []string) error {
		in := app.CollectionInput{Name: args[0], Guard: guard}
		if add.Flags().Changed("description") {
			in.Description = &description
		}
		e.keepData()
		bucket, err := call(ctx, e, api.PutBucket, in)
		if err != nil {
			return err
		}
		return e.print(bucket, func() { e.out.Say("In an agent step it is buckets: {", bucket.Name, ": {read: true, write: true}}.") })
	})
	newFlag(add, &guard.IfNoneMatch).Flags().StringVar(&description, "description", "", "`TEXT` that tells agents what it holds")

	list := command("list [NAME]", "List the buckets, or one's entries, newest first", func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			return e.listEntries(ctx, app.EntriesInput{Name: args[0], Key: key})
		}
		return listAll(ctx, e, api.Buckets, wholePage, "buckets", func(l *app.BucketList) ([]app.Collection, string) { return l.Buckets, l.Next },
			func(c app.Collection) screen.Line { return collectionRow(c, "entry", "entries") })
	})
	list.Flags().StringVar(&key, "key", "", "only the entries with this `KEY`")

	write := command("write NAME TEXT", "Add an entry", func(ctx context.Context, args []string) error {
		in := app.AddEntryInput{Name: args[0], Text: args[1], Key: key, Replace: replace, External: external}
		if isJSON {
			v, err := value.Decode([]byte(in.Text))
			if err != nil {
				return fault.New(fault.Invalid, "the value is not JSON: %v", err)
			}
			in.Text, in.Value = "", v
		}
		entry, err := call(ctx, e, api.AddEntry, in)
		if err != nil {
			return err
		}
		return e.print(entry, func() { e.out.Say("Added ", entry.ID, ".") })
	})
	write.Flags().StringVar(&key, "key", "", "a `KEY` to look it up by")
	write.Flags().BoolVar(&isJSON, "value", false, "the text is a value in JSON, such as an object")
	write.Flags().BoolVar(&replace, "replace", false, "replace what the key holds")
	write.Flags().BoolVar(&external, "external", false, "the text comes from outside")

	return group("bucket", "Keep what workflows remember from run to run", add, list, write, importCommand(e), exportCommand(e),
		command("search NAME QUERY…", "Search a bucket's entries", func(ctx context.Context, args []string) error {
			return e.listEntries(ctx, app.EntriesInput{Name: args[0], Query: strings.Join(args[1:], " ")})
		}),
		syncCommand(e, api.SyncBucket),
		removeCommand(e, "remove NAME [ENTRY]", "Delete a bucket, or one entry", api.RemoveBucket, func(ctx context.Context, name, id string) (*app.Named, error) {
			return call(ctx, e, api.RemoveEntry, app.EntryInput{Name: name, ID: id})
		}))
}

func (e *env) listEntries(ctx context.Context, in app.EntriesInput) error {
	return listAll(ctx, e, api.Entries, func(page app.Page) app.EntriesInput { in.Page = page; return in }, "entries",
		func(l *app.EntryList) ([]app.Entry, string) { return l.Entries, l.Next },
		func(entry app.Entry) screen.Line {
			origin := humanize.Time(entry.AddedAt)
			if entry.External {
				origin += ", external"
			}
			return screen.Line{entry.ID, screen.Dim(origin), screen.Brief(cmp.Or(entry.Key, "-"), 30), screen.Brief(entry.Text, 200)}
		})
}
