// Package sample works out the real values around a step of a draft, from earlier runs, and lays them out as trees.
package sample

import (
	"slices"
	"time"

	"pawl/internal/expression"
	"pawl/internal/machine"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Source is a run's samples, under the names that the draft has now.
type Source struct {
	Run string
	machine.Samples
	ByHand bool // it only tried a step, or holds values that someone gave
}

// A Sample is the values around one step. They are shared, and must not be changed.
type Sample struct {
	Fields map[string]any // all that has a value when the step starts
	Tool   string         // that gave Result
	Result any            // of an action or a wait

	Marks map[string]value.Mark // of Fields
	Pass  *machine.Sample       // nil if the step has not run
	From  *Source               // of Pass
	Used  []*Source             // those that Fields come from
}

// Around follows the way to a step. Sources are newest first. An earlier action's result goes through
// the mappings that it has now, so a value that is mapped is there without another try.
func Around(site workflow.Site, sources []*Source) *Sample {
	w := &way{site: site, cells: map[string]value.Cell{}, since: map[string]time.Time{}}
	for name, field := range site.Fields {
		w.cells[name] = value.Cell{Value: field.Default}
	}
	for _, source := range slices.Backward(sources) {
		w.begin(source)
	}
	for _, earlier := range site.Before {
		if earlier.Encloses {
			w.enter(earlier.Step.ForEach)
		} else {
			w.pass(Latest(earlier.ID, earlier.Step, sources))
			w.assign(earlier.Step)
		}
	}
	s := &Sample{Fields: map[string]any{}, Marks: map[string]value.Mark{}, Used: w.used}
	for name, held := range w.cells {
		if held.Value != nil {
			s.Fields[name], s.Marks[name] = held.Value, held.Mark
		}
	}
	s.Take(Latest(site.ID, site.Step, sources))
	return s
}

// Take makes a pass, which may be nil, the step's own.
func (s *Sample) Take(pass *machine.Sample, from *Source) {
	if s.Pass, s.From, s.Tool, s.Result = pass, from, "", nil; pass != nil && pass.Result != nil {
		s.Tool, s.Result = pass.Tool, pass.Result.Value
	}
}

// Latest returns a step's newest pass, unless that was a call of another tool. One that gave something goes before one that failed.
func Latest(id string, step *workflow.Step, sources []*Source) (pass *machine.Sample, from *Source) {
	tool := ""
	if step != nil && step.Action != nil {
		tool = step.Action.Tool
	}
	for _, source := range sources {
		switch found := source.Passes[id]; {
		case found == nil, step != nil && found.Tool != tool:
		case Gave(found):
			return found, source
		case pass == nil:
			pass, from = found, source
		}
	}
	return pass, from
}

// Gave reports whether a pass has anything to show but an error.
func Gave(pass *machine.Sample) bool { return pass.Error == nil || pass.Result != nil }

// A way holds the fields as the steps before a site leave them. It is the Env of their expressions.
type way struct {
	site  workflow.Site
	cells map[string]value.Cell
	since map[string]time.Time // when a value was given by hand, which only a later pass replaces
	now   time.Time            // of the newest value so far
	used  []*Source

	last   *machine.Sample       // of the step that is being passed; may be nil
	before map[string]value.Cell // the fields that it has changed, as they were
}

func (w *way) Lookup(name string) (*value.Field, value.Cell) {
	if name == "result" && w.last != nil && w.last.Result != nil {
		return &value.Field{Type: value.JSON}, *w.last.Result
	} else if held, changed := w.before[name]; changed {
		return w.site.Fields[name], held
	}
	return w.site.Fields[name], w.cells[name]
}

func (w *way) Now() time.Time { return w.now }

func (w *way) Starter() string { return "" }

func (w *way) use(source *Source, at time.Time) {
	if !slices.Contains(w.used, source) {
		w.used = append(w.used, source)
	}
	if at.After(w.now) {
		w.now = at
	}
}

// put sets a field unless it is gone, no longer takes the value, or was given later.
func (w *way) put(name string, held value.Cell, at time.Time) {
	field := w.site.Fields[name]
	if field == nil || w.since[name].After(at) {
		return
	}
	var err error
	if field.Collect && held.Value != nil {
		held.Value, err = field.AllEntries(held.Value)
	} else if held.Value != nil {
		held.Value, err = field.Coerce(held.Value)
	}
	if err == nil {
		w.cells[name] = held
	}
}

func (w *way) begin(source *Source) {
	fields := source.Fields
	if input, called := source.Inputs[w.site.Flow]; !source.ByHand && w.site.Flow != "" {
		if fields = nil; called {
			fields = map[string]value.Cell{"input": input}
		}
	}
	for name, held := range fields {
		if held.Value != nil {
			w.use(source, source.At)
			if w.put(name, held, source.At); source.ByHand {
				w.since[name] = source.At
			}
		}
	}
}

// enter takes the first item of a loop, whose pass is also the one that a run's samples have.
func (w *way) enter(each *workflow.ForEach) {
	if w.last, w.before = nil, nil; each == nil {
		return
	}
	v, mark, _ := each.List.Eval(w)
	if list, _ := v.([]any); len(list) > 0 {
		w.put(each.As, value.Cell{Value: list[0], Mark: mark}, w.now)
	}
}

func (w *way) pass(pass *machine.Sample, from *Source) {
	if w.last, w.before = pass, map[string]value.Cell{}; pass == nil {
		return
	}
	w.use(from, pass.At)
	for name, held := range pass.Fills {
		w.before[name] = w.cells[name]
		w.put(name, held, pass.At)
	}
}

// assign works out a step's own expressions anew. A step that has not run may be on another branch, so it replaces nothing.
func (w *way) assign(step *workflow.Step) {
	var assignments []workflow.Assignment
	switch gave := w.last != nil && w.last.Result != nil; {
	case step.Set != nil:
		assignments = step.Set.Fields
	case step.Action != nil && gave:
		assignments = step.Action.Result
	case step.Wait != nil && gave:
		assignments = step.Wait.Result
	}
	for _, a := range assignments {
		field, old := w.Lookup(a.Name)
		if field == nil || w.last == nil && old.Value != nil {
			continue
		}
		if held, ok := w.value(a.Value, field, old); ok {
			w.before[a.Name] = old
			w.put(a.Name, held, w.now)
		}
	}
}

func (w *way) value(template *expression.Template, field *value.Field, old value.Cell) (value.Cell, bool) {
	v, mark, err := template.Eval(w)
	if err == nil && field.Collect {
		var added []any
		added, err = field.Entries(v)
		earlier, _ := old.Value.([]any)
		v, mark = slices.Concat(earlier, added), mark|old.Mark
	}
	return value.Cell{Value: v, Mark: mark}, err == nil
}
