package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/sample"
	"pawl/internal/value"
)

func tryCommand(e *env) *cobra.Command {
	var flags runFlags
	var show, forget bool
	cmd := command("try NAME [STEP]", "Run one step of a draft with its writes mocked, or without STEP sample its trigger", func(ctx context.Context, args []string) error {
		if forget && len(args) > 1 {
			return fault.New(fault.Invalid, "--forget deletes the samples of all steps, so it takes no STEP")
		} else if forget {
			named, err := call(ctx, e, api.ForgetSamples, app.Named{Name: args[0]})
			if err != nil {
				return err
			}
			return e.print(named, func() { e.out.Say("Deleted the samples of ", named.Name, ".") })
		}
		in := app.TryInput{StepInput: app.StepInput{Name: args[0], Step: strings.Join(args[1:], "")}}
		found, err := call(ctx, e, api.StepSample, in.StepInput)
		if err == nil && !show {
			var form []engine.FormField
			for _, input := range found.Inputs {
				form = append(form, engine.FormField{Name: input.Key, Field: &value.Field{Type: input.Type, Collect: input.Collect}})
			}
			if in.Values, in.Mail, err = e.fromFlags(ctx, flags, form); err == nil {
				found, err = call(ctx, e, api.TryStep, in)
			}
		}
		if err != nil {
			return err
		}
		if found.Error != "" && !show {
			e.status = exitFailed
		}
		return e.print(found, func() { e.out.Print(sampleLines(found)...) })
	})
	cmd.Example = "  pawl try report read --set sheet=sales.csv\n  pawl try report each/mail --show"
	flags.on(cmd)
	cmd.Flags().BoolVar(&show, "show", false, "only show the sample that the step has")
	cmd.Flags().BoolVar(&forget, "forget", false, "delete all that has been tried and entered for the workflow")
	return cmd
}

func sampleLines(s *app.StepSample) []screen.Line {
	lines := append([]screen.Line{{screen.Bold("Inputs")}}, screen.Table(nodeLines(s.Inputs))...)
	if s.From != "" {
		source := map[string]string{"run": "from run " + s.Run, "try": "from a try", "schema": "as the tool declares it"}[s.From]
		if s.Mocked {
			source += ", mocked"
		}
		lines = append(append(lines, screen.Line{screen.Bold("Result"), " ", screen.Dim(source)}), screen.Table(nodeLines(s.Result))...)
	}
	if s.Answer != "" {
		lines = append(lines, screen.Line{screen.Dim("Answer: "), s.Answer})
	}
	if s.Next != "" {
		lines = append(lines, screen.Line{screen.Dim("Leads to: "), s.Next})
	}
	if s.Error != "" {
		lines = append(lines, screen.Line{screen.Bad("Failed: "), s.Error})
	}
	return lines
}

// nodeLines shows only the first entry of a list, since the others are mostly like it.
func nodeLines(nodes []sample.Node) (lines []screen.Line) {
	for _, node := range nodes {
		lines = append(lines, screen.Line{"  " + node.Expression, screen.Dim(string(node.Type)), screen.Brief(node.Text, 80)})
		if len(node.Nodes) > 0 && strings.HasSuffix(node.Nodes[0].Expression, "[0]") {
			node.Nodes = node.Nodes[:1]
		}
		lines = append(lines, nodeLines(node.Nodes)...)
	}
	return lines
}
