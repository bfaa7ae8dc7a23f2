package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/workflow"
)

// isFile tells a file from the name of a stored workflow.
func isFile(arg string) bool {
	info, err := os.Stat(arg)
	return err == nil && !info.IsDir() || arg == stdinName || strings.ContainsAny(arg, `/\`) ||
		slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(arg)))
}

func pushCommand(e *env) *cobra.Command {
	var in app.SaveInput
	cmd := command("push FILE", "Save a file as its workflow's draft", func(ctx context.Context, args []string) error {
		saved, err := e.push(ctx, args[0], in)
		if err != nil {
			return err
		}
		e.log.Print(diagnosticLines(saved.Diagnostics)...)
		return e.print(saved, func() {
			e.out.Say("Saved the draft of ", screen.Bold(saved.Name), ". ", verdict(saved.Diagnostics))
		})
	})
	pushFlags(cmd, &in)
	return cmd
}

func pushFlags(cmd *cobra.Command, in *app.SaveInput) {
	cmd.Flags().StringVar(&in.Name, "as", "", "the workflow's `NAME`, if the file renames it")
	newFlag(ifMatchFlag(cmd, &in.Guard, "pull"), &in.IfNoneMatch)
}

func (e *env) push(ctx context.Context, file string, in app.SaveInput) (*app.Saved, error) {
	settings, err := e.config()
	if err != nil {
		return nil, err
	}
	if in.Source, err = e.readFile(ctx, file, settings.Limits.WorkflowBytes); err != nil {
		return nil, err
	}
	if doc := workflow.Parse(displayName(file), in.Source); doc.Workflow != nil {
		in.Name = cmp.Or(in.Name, doc.Workflow.Name)
	} else if in.Name == "" {
		// With no name to go by, it might replace another workflow's draft.
		_, err := e.parse(app.Source{File: displayName(file), Source: string(in.Source)})
		return nil, err
	}
	e.keepData()
	saved, err := call(ctx, e, api.Save, in)
	if err != nil {
		return nil, err
	}
	for i := range saved.Diagnostics {
		saved.Diagnostics[i].File = displayName(file)
	}
	return saved, nil
}

func pullCommand(e *env) *cobra.Command {
	var in app.WorkflowInput
	cmd := command("pull NAME", "Print a workflow's draft, byte for byte", func(ctx context.Context, args []string) error {
		in.Name = args[0]
		w, err := call(ctx, e, api.Workflow, in)
		if err != nil {
			return err
		}
		if w.Source == "" && w.Status == "published" {
			return fault.New(fault.Forbidden, "only a developer may read the text of %s", w.ID)
		}
		return e.print(w, func() { e.out.File(cmp.Or(string(w.Bytes), w.Source)) })
	})
	cmd.Flags().IntVar(&in.Version, "version", 0, "print version `N` instead")
	return cmd
}

func publishCommand(e *env) *cobra.Command {
	var in app.SaveInput
	var dry bool
	cmd := command("publish FILE|NAME", "Check a workflow and make it the next version", func(ctx context.Context, args []string) error {
		if dry && isFile(args[0]) {
			return fault.New(fault.Invalid, "--dry-run takes the NAME of a stored workflow: push the file first")
		} else if dry {
			return e.review(ctx, args[0])
		}
		draft := app.Guarded{Name: args[0], Guard: in.Guard}
		if isFile(args[0]) {
			saved, err := e.push(ctx, args[0], in)
			if err != nil {
				return err
			}
			if !passes(saved.Diagnostics) {
				return &engine.Unfit{Diagnostics: saved.Diagnostics}
			}
			draft = app.Guarded{Name: saved.ID, Guard: app.Guard{IfMatch: saved.Hash}}
		}
		published, err := call(ctx, e, api.Publish, draft)
		if err != nil {
			return err
		}
		e.log.Print(diagnosticLines(published.Diagnostics)...)
		return e.print(published, func() { e.out.Say("Published ", screen.Bold(published.Name), " as version ", *published.Version, ".") })
	})
	cmd.Flags().BoolVar(&dry, "dry-run", false, "only show what would be published, with an ETag for --if-match")
	pushFlags(cmd, &in)
	return cmd
}

func passes(diagnostics []engine.Problem) bool {
	return (&engine.Checked{Diagnostics: diagnostics}).OK()
}
