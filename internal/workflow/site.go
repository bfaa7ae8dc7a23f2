package workflow

import (
	"maps"
	"slices"
	"strings"

	"pawl/internal/value"
)

// A Site is where a step stands in its workflow.
type Site struct {
	ID   string // nested
	Step *Step  // nil for the trigger, and for a step that is not there
	Flow string // as a tool, if the step is in one
	// Fields has all that the step can read, the items of the loops around it and a flow's input included.
	Fields Fields
	// Before has the steps that can lead to it, and those that enclose it, each after its own.
	Before []Earlier
}

// An Earlier is a step that starts before another.
type Earlier struct {
	ID       string
	Step     *Step
	Encloses bool
}

// Site finds a step by its nested id. The empty id is the trigger's.
func (w *Workflow) Site(id string) Site {
	site, steps, start, prefix := Site{ID: id, Fields: Fields{}}, w.Steps, w.Trigger.Next, ""
	path := strings.Split(id, "/")
	if flow := slices.Index(w.FlowTools(), path[0]); flow >= 0 {
		site.Flow, site.Fields["input"] = path[0], &value.Field{Type: value.JSON}
		maps.Copy(site.Fields, w.Flows[flow].Fields)
		steps, start, prefix, path = w.Flows[flow].Steps, "", path[0]+"/", path[1:]
	} else if maps.Copy(site.Fields, w.Fields); id == "" {
		return site
	}
	tasks := false
	for i, name := range path {
		at := slices.IndexFunc(steps, func(s *Step) bool { return s.ID == name })
		for _, step := range leadingTo(steps, start, name, tasks) {
			site.Before = append(site.Before, Earlier{ID: prefix + step.ID, Step: step})
		}
		if at < 0 {
			break
		} else if i == len(path)-1 {
			site.Step = steps[at]
			break
		}
		outer := steps[at]
		site.Before = append(site.Before, Earlier{prefix + name, outer, true})
		if each := outer.ForEach; each != nil {
			site.Fields[each.As] = each.itemField(site.Fields)
		}
		steps, start, prefix, tasks = outer.Contents().Children(), "", prefix+name+"/", outer.Tasks != nil
	}
	return site
}

func (f *ForEach) itemField(fields Fields) *value.Field {
	if kind, _ := f.List.Type(func(name string) *value.Field { return fields[name] }); kind.List {
		return &value.Field{Type: kind.Of}
	}
	return &value.Field{Type: value.JSON}
}

// leadingTo lists the steps from which one is reached without going round a loop. All others come
// before a step that nothing leads to yet.
func leadingTo(steps []*Step, start, id string, tasks bool) (before []*Step) {
	if len(steps) == 0 {
		return nil
	} else if start == "" {
		start = steps[0].ID
	}
	graph, sources := NewGraph(steps, start), map[string][]string{}
	for _, step := range steps {
		sources[step.ID] = append(sources[step.ID], step.Deps...)
		for _, path := range step.Paths() {
			if graph.Step(path.Target) != nil && !graph.Back(step.ID, path.Target) {
				sources[path.Target] = append(sources[path.Target], step.ID)
			}
		}
	}
	seen := map[string]bool{id: true}
	var visit func(id string)
	visit = func(id string) {
		if step := graph.Step(id); step != nil && !seen[id] {
			seen[id] = true
			for _, source := range sources[id] {
				visit(source)
			}
			before = append(before, step)
		}
	}
	for _, source := range sources[id] {
		visit(source)
	}
	if len(before) == 0 && id != start && !tasks {
		for _, step := range steps {
			visit(step.ID)
		}
	}
	return before
}

// Idle returns a workflow of a site's fields, which does nothing with them.
func (w *Workflow) Idle(site Site) *Workflow {
	return &Workflow{Name: w.Name, Fields: site.Fields, Trigger: Trigger{Type: Manual, Next: "sample"}, Steps: []*Step{idle("sample")}}
}

func idle(id string) *Step { return &Step{ID: id, Set: &Set{}} }

// Alone returns the document as if it had only the step at a site, whose fields all come with the start.
// Where the step leads on, an idle step stands in. Only the problems that bear on the step are kept.
func (d *Document) Alone(site Site) *Document {
	w, step := d.Workflow.Idle(site), *site.Step
	step.Deps, step.When, step.Approval = nil, nil, nil
	w.Steps, w.Trigger.Next, w.Trigger.Form = []*Step{&step}, step.ID, slices.Sorted(maps.Keys(site.Fields))
	w.Accounts, w.Budget, w.Prompt, w.Skill = maps.Clone(d.Workflow.Accounts), d.Workflow.Budget, d.Workflow.Prompt, d.Workflow.Skill
	if own := d.Workflow.Trigger; own.Type != Chat && site.Flow == "" {
		// A step may use its account, or answer its request.
		own.Next, own.Form, own.When, own.Responsibility = w.Trigger.Next, w.Trigger.Form, nil, ""
		w.Trigger = own
	}
	for inner := range w.AllSteps() {
		if c := inner.Contents(); len(c.Tools) > 0 || inner.Agent != nil || c.Call != nil && strings.HasPrefix(c.Call.Tool, "flow.") {
			w.Flows, w.Toolsets = d.Workflow.Flows, d.Workflow.Toolsets
		}
	}
	for _, path := range step.Paths() {
		if path.Target != End && path.Target != Abort && !slices.ContainsFunc(w.Steps, func(s *Step) bool { return s.ID == path.Target }) {
			w.Steps = append(w.Steps, idle(path.Target))
		}
	}
	alone := *d
	alone.Workflow, alone.Diagnostics = w, slices.DeleteFunc(slices.Clone(d.Diagnostics), func(found Diagnostic) bool {
		within := strings.HasPrefix(found.Step+"/", site.ID+"/") || w.Flows != nil && strings.HasPrefix(found.Step, "flow.")
		return found.Step != "" && !within
	})
	return &alone
}
