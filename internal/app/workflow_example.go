package app

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"pawl/examples"
	"pawl/internal/engine"
	"pawl/internal/expression"
	"pawl/internal/store"
	"pawl/internal/trial"
	"pawl/internal/workflow"
)

// An Example is a workflow that comes with Pawl.
type Example struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Trigger     string        `json:"trigger" enum:"@triggers"`
	Steps       int           `json:"steps"`
	Kinds       []string      `json:"kinds"` // of its steps at every depth, in the order written
	Needs       []engine.Need `json:"needs"`
}

// ExampleList holds every example, by name.
type ExampleList struct {
	Examples []Example `json:"examples"`
}

func exampleSources() map[string][]byte {
	sources := map[string][]byte{}
	for _, pattern := range []string{"*.yaml", "*/*.yaml"} {
		files, _ := fs.Glob(examples.Files, pattern) // it is well formed
		for _, file := range files {
			if !strings.HasSuffix(file, trial.Suffix) {
				sources[strings.TrimSuffix(path.Base(file), ".yaml")], _ = examples.Files.ReadFile(file)
			}
		}
	}
	return sources
}

// Examples lists the workflows that a new one can start from, with what each needs of this server.
func (a Workflows) Examples(ctx context.Context, _ None) (*ExampleList, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	s, err := a.engine.Current(ctx)
	if err != nil {
		return nil, err
	}
	users, err := a.store.Users.List(ctx, "", 0)
	if err != nil {
		return nil, err
	}
	list, sources := &ExampleList{Examples: []Example{}}, exampleSources()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		w := a.engine.ParseStored(name, sources[name]).Workflow
		if w == nil {
			continue
		}
		example := Example{Name: name, Description: w.Description, Trigger: string(w.Trigger.Type), Steps: len(w.Steps)}
		for step := range w.AllSteps() {
			example.Kinds = append(example.Kinds, step.Kind().Name)
		}
		example.Needs = append([]engine.Need{}, slices.Concat(a.engine.Needs(ctx, s, w), groupNeeds(w, users))...)
		list.Examples = append(list.Examples, example)
	}
	return list, nil
}

// groupNeeds lists those whom a workflow's approvals and confirmations name outright.
func groupNeeds(w *workflow.Workflow, users []*store.User) []engine.Need {
	var names []string
	add := func(by *expression.Template) {
		if by == nil {
			return
		}
		written, ok := by.Source().([]any)
		if !ok {
			written = []any{by.Source()}
		}
		for _, each := range written {
			if name, ok := each.(string); ok && !strings.Contains(name, "{{") {
				names = append(names, name)
			}
		}
	}
	for step := range w.AllSteps() {
		for _, binding := range append(w.ToolsOf(step.Contents(), nil), workflow.Binding{Approval: step.Approval}) {
			if binding.Approval != nil {
				add(binding.Approval.By)
			}
		}
		if step.Confirm != nil {
			add(step.Confirm.By)
		}
	}
	return project(distinct(names), func(name string) engine.Need {
		if slices.ContainsFunc(users, func(u *store.User) bool { return u.Name == name || slices.Contains(u.Groups, name) }) {
			return engine.NewNeed("group", name, nil)
		}
		return engine.NewNeed("group", name, errors.New("nobody is in the group "+name+", which decides its requests"))
	})
}
