package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/engine"
)

func examplesCommand(e *env) *cobra.Command {
	return command("examples [NAME]", "List the examples with what each needs, or copy one to a draft", func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			e.keepData()
			saved, err := call(ctx, e, api.CreateWorkflow, app.CreateInput{Example: args[0]})
			if err != nil {
				return err
			}
			return e.print(saved, func() {
				e.out.Print(screen.Line{"Made the draft ", screen.Bold(saved.Name), ". ", screen.Dim("pawl pull " + saved.Name + " gives its file.")})
			})
		}
		list, err := call(ctx, e, api.Examples, app.None{})
		if err != nil {
			return err
		}
		return e.print(list, func() {
			for _, example := range list.Examples {
				e.out.Print(exampleLines(example)...)
			}
		})
	})
}

func exampleLines(example app.Example) []screen.Line {
	lines := []screen.Line{{screen.Bold(example.Name), "  ", example.Description}}
	byState := map[string][]string{}
	for _, need := range example.Needs {
		byState[need.State] = append(byState[need.State], need.Kind+" "+need.Name)
	}
	add := func(label any, state string) {
		if names := byState[state]; names != nil {
			lines = append(lines, screen.Line{"  ", label, strings.Join(names, ", ")})
		}
	}
	add(screen.Good("has    "), engine.NeedReady)
	add(screen.Dim("demo   "), engine.NeedDemo)
	add(screen.Warn("lacks  "), engine.NeedMissing)
	return lines
}
