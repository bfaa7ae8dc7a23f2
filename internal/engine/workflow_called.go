package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const workflowService = "workflow"

// A callable is a published workflow as a tool.
type callable struct {
	spec    *tool.Spec
	program *machine.Program
}

// workflowTools describes each published, active workflow as a tool.
func (t toolbox) workflowTools(ctx context.Context) ([]*tool.Spec, error) {
	stored, err := t.engine.Store.Workflows.List(ctx)
	if err != nil {
		return nil, err
	}
	var specs []*tool.Spec
	for _, w := range stored {
		spec, err := t.workflowTool(ctx, w)
		if err != nil {
			return nil, err
		}
		if spec != nil {
			specs = append(specs, spec)
		}
	}
	slices.SortFunc(specs, func(a, b *tool.Spec) int { return strings.Compare(a.Name, b.Name) })
	return specs, nil
}

// Tool finds a published workflow, so that a check reads only those that it calls.
func (t toolsOf) Tool(ctx context.Context, name string) (spec *tool.Spec) {
	if service, called := tool.Split(name); service == workflowService && t.workflow.Account(service) == "" {
		if w, err := t.engine.Store.Workflows.Get(ctx, called, false); err == nil && w.Published.Name == called {
			spec, _ = t.workflowTool(ctx, w) // listing them tells of an error
		}
	}
	return spec
}

// workflowTool returns nil for a workflow that cannot be called.
func (t toolbox) workflowTool(ctx context.Context, w *store.Workflow) (*tool.Spec, error) {
	name := workflowService + "." + w.Published.Name
	if seen, ok := t.listed[name]; ok || !w.Active {
		return seen.spec, nil
	}
	program, err := t.engine.Runner.Program(ctx, w.Published.Program)
	// One that is as deep as the limit cannot be called, which also keeps a workflow that calls
	// its own last version from growing with each publishing.
	if err != nil || depthOf(program) >= t.Config.Limits.Depth {
		return nil, err
	}
	description := cmp.Or(w.Published.Description, "Run the workflow "+w.Published.Name+".")
	fields := slices.DeleteFunc(FormFields(program.Workflow), func(f FormField) bool { return program.Workflow.FilledByPawl(f.Name) })
	spec := &tool.Spec{Name: name, Description: description, Schema: FormSchema(fields), Nested: true}
	t.listed[name] = callable{spec, program}
	return spec, nil
}

func depthOf(program *machine.Program) (depth int) {
	for _, called := range program.Called {
		depth = max(depth, 1+depthOf(called))
	}
	return depth
}

// pinned returns the programs of the workflows among a run's tools: the very ones that were checked.
func (t toolbox) pinned(tools map[string]*tool.Spec) map[string]*machine.Program {
	pinned := map[string]*machine.Program{}
	for name, called := range t.listed {
		if tools[name] != nil {
			pinned[name] = called.program
		}
	}
	return pinned
}

// FormSchema returns the JSON Schema of a form's values.
func FormSchema(form []FormField) []byte {
	properties, required := map[string]any{}, []any{}
	for _, f := range form {
		properties[f.Name] = f.JSONSchema()
		if f.Required {
			required = append(required, f.Name)
		}
	}
	return value.Encode(map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
