package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/config"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func toolsCommand(e *env) *cobra.Command {
	return command("tools [SERVICE|TOOL]", "List the tools that workflows can use, or show what one takes", func(ctx context.Context, args []string) error {
		name := strings.Join(args, "")
		service, operation := tool.Split(name)
		catalog, err := call(ctx, e, api.Tools, app.ToolsInput{Service: service})
		if err != nil {
			return err
		}
		if operation != "" && operation != "*" && catalog.Services[0].Error == "" {
			return e.showTool(catalog.Services[0], name)
		}
		return e.print(catalog, func() {
			for i, service := range catalog.Services {
				if i > 0 {
					e.out.Say()
				}
				e.out.Print(serviceLines(service)...)
			}
		})
	})
}

func (e *env) showTool(service engine.Service, name string) error {
	var names []string
	for _, spec := range service.Tools {
		if names = append(names, spec.Name); spec.Name == name {
			return e.print(spec, func() { e.out.Print(toolLines(spec, effect(spec))...) })
		}
	}
	for _, offered := range service.Triggers {
		if names = append(names, offered.Name); offered.Name == name {
			parameters := &tool.Spec{Name: name, Description: offered.Description, Schema: offered.Schema}
			return e.print(offered, func() { e.out.Print(toolLines(parameters, triggerMark)...) })
		}
	}
	if near := value.Nearest(name, names); near != "" {
		return fault.New(fault.NotFound, "there is no tool %s; did you mean %s?", name, near)
	}
	return fault.New(fault.NotFound, "there is no tool %s; pawl tools %s lists that service's", name, service.Name)
}

var triggerMark = screen.Dim("trigger")

func toolLines(spec *tool.Spec, mark any) []screen.Line {
	required, _ := spec.Resolved()["required"].([]any)
	var parameters []screen.Line
	for _, name := range slices.Sorted(maps.Keys(spec.Properties())) {
		field, need := spec.FieldFor(name, ""), ""
		kind := cmp.Or(strings.Join(field.Options, " | "), strings.Join(spec.Parameter(name).Types, " or "), "any")
		if slices.Contains(required, any(name)) {
			need = "required"
		}
		parameters = append(parameters, screen.Line{"  " + argumentName(name), screen.Brief(kind, 40), screen.Warn(need), screen.Dim(screen.Brief(field.Description, 120))})
	}
	heading := []screen.Line{{screen.Bold(spec.Name), "  ", mark}, {"  ", indent, strings.TrimSpace(spec.Description)}}
	if len(parameters) == 0 {
		return heading
	}
	return slices.Concat(heading, []screen.Line{nil, {screen.Dim("Parameters")}}, screen.Table(parameters))
}

func effect(spec *tool.Spec) any {
	switch {
	case spec.Nested:
		return screen.Dim("runs")
	case spec.Writes():
		return screen.Warn("writes")
	}
	return screen.Dim("reads")
}

func isDemo(spec *tool.Spec) bool { return spec.Demo }

func serviceLines(service engine.Service) []screen.Line {
	heading := screen.Line{screen.Bold(service.Name)}
	if slices.ContainsFunc(service.Tools, isDemo) {
		heading = append(heading, screen.Dim("  "+tool.DescribeDemos(service.Name)))
	}
	if len(service.Accounts) > 0 && !slices.Equal(service.Accounts, []string{config.DefaultAccount}) {
		heading = append(heading, screen.Dim("  accounts: "+strings.Join(service.Accounts, ", ")))
	}
	if service.Error != "" {
		return []screen.Line{heading, {"  ", screen.Margin("  "), screen.Bad(service.Error)}}
	}
	if len(service.Tools)+len(service.Triggers) == 0 {
		return []screen.Line{heading, {screen.Dim("  no tools yet")}}
	}
	var lines []screen.Line
	add := func(name string, mark any, description string) {
		sentence, _, _ := strings.Cut(description, ". ")
		lines = append(lines, screen.Line{"  " + name, mark, screen.Brief(sentence, 70)})
	}
	for _, spec := range service.Tools {
		add(spec.Name, effect(spec), spec.Description)
	}
	for _, offered := range service.Triggers {
		add(offered.Name, triggerMark, offered.Description)
	}
	return append([]screen.Line{heading}, screen.Table(lines)...)
}

// toolNames returns the tools and wildcards that a workflow names.
func toolNames(w *workflow.Workflow) (names []string) {
	for step := range w.AllSteps() {
		contents := step.Contents()
		if contents.Call != nil {
			names = append(names, contents.Call.Tool)
		}
		for _, binding := range contents.Tools {
			names = append(names, binding.Tool)
			for _, member := range w.Toolsets[binding.Tool] {
				names = append(names, member.Tool)
			}
		}
	}
	return names
}

// specsBeside returns every tool of the named tools' services, leaving out a service that does not answer.
func (e *env) specsBeside(ctx context.Context, names []string) (specs []*tool.Spec) {
	asked := map[string]bool{"": true}
	for _, name := range names {
		if service, _ := tool.Split(name); !asked[service] {
			asked[service] = true
			if catalog, err := call(ctx, e, api.Tools, app.ToolsInput{Service: service}); err == nil {
				specs = append(specs, catalog.Services[0].Tools...)
			}
		}
	}
	return specs
}

func (e *env) noteDemo(ctx context.Context, tools []string) {
	noted := map[string]bool{}
	called := func(name string) bool { return strings.HasPrefix(name, "workflow.") } // none is a demo, and listing them reads them all
	for _, spec := range e.specsBeside(ctx, slices.DeleteFunc(slices.Clone(tools), called)) {
		if service, _ := tool.Split(spec.Name); spec.Demo && !noted[service] {
			noted[service] = true
			e.note(screen.Dim("This run uses " + tool.DescribeDemos(service) + "."))
		}
	}
}
