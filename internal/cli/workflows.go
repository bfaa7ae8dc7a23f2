package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
)

func workflowsCommand(e *env) *cobra.Command {
	var in app.WorkflowsInput
	cmd := command("workflows", "List the stored workflows", func(ctx context.Context, _ []string) error {
		return listAll(ctx, e, api.Workflows, func(page app.Page) app.WorkflowsInput { in.Page = page; return in }, "workflows",
			func(l *app.WorkflowList) ([]app.ListedWorkflow, string) { return l.Workflows, l.Next }, workflowRow)
	})
	cmd.Flags().StringVar(&in.Search, "search", "", "only those with this `TEXT` in their name or description")
	return cmd
}

func workflowRow(w app.ListedWorkflow) screen.Line {
	version := ""
	if w.Version != nil {
		if version = fmt.Sprint("version ", *w.Version); !w.Active {
			version += ", deactivated"
		}
		if len(w.ChangedTools) > 0 {
			version += ", tools changed: publish again"
		} else if len(w.Outdated) > 0 {
			version += ", outdated: republish"
		}
	}
	return screen.Line{w.Name, w.Status, version, w.Trigger, screen.Dim(screen.Brief(w.Description, 50))}
}

func discardCommand(e *env) *cobra.Command {
	var guard app.Guard
	cmd := change(e, "discard NAME", "Drop a workflow's unpublished edits", "The draft of %s is its published version again.",
		api.Discard, func(name string) app.Guarded { return app.Guarded{Name: name, Guard: guard} })
	return ifMatchFlag(cmd, &guard, "pull")
}

func activateCommand(e *env) *cobra.Command {
	return change(e, "activate NAME", "Let a deactivated workflow start runs again", "%s is active.", api.Activate, byName)
}

func deactivateCommand(e *env) *cobra.Command {
	return e.namingCallers(change(e, "deactivate NAME", "Keep a workflow from starting runs", "%s starts no more runs. Those under way go on.", api.Deactivate, byName))
}

func deleteCommand(e *env) *cobra.Command {
	return e.namingCallers(guardedChange(e, "delete NAME", "Delete a workflow and its versions", "Deleted %s. Its runs are kept.", api.DeleteWorkflow, "pull"))
}

// namingCallers makes a command that takes a workflow out of use say which others still run it.
func (e *env) namingCallers(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		found, unknown := call(cmd.Context(), e, api.Callers, byName(args[0]))
		if err := run(cmd, args); err != nil || unknown != nil { // nothing may keep a workflow from being stopped
			return err
		}
		for _, caller := range found.Callers {
			e.note(caller, " calls it, and goes on running its own copy.")
		}
		return nil
	}
	return cmd
}
