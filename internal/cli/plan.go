package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
)

func planCommand(e *env) *cobra.Command {
	var tools []string
	s := &runSession{env: e, plans: true}
	cmd := command("plan GOAL", "Have an agent split a goal into tasks, and run them", func(ctx context.Context, args []string) error {
		e.keepData()
		e.noteDemo(ctx, tools)
		run, err := call(ctx, e, api.StartGoal, app.GoalInput{Goal: args[0], Tools: tools, Wait: s.first()})
		if err != nil {
			return err
		}
		return s.with(ctx, run)
	})
	cmd.Example = `  pawl plan "Compare orders A-1001 and A-1002" --tool shop.get_order`
	cmd.Flags().StringArrayVar(&tools, "tool", nil, "let the tasks call the tool `NAME`, or SERVICE.* for all of a service's")
	return s.on(cmd)
}
