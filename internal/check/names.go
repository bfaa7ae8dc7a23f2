package check

import (
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Scope is the names that can be read at a path and below it, as far as no other scope lies there.
type Scope struct {
	Path   workflow.Path `json:"path"`
	Nested bool          `json:"nested,omitempty"` // the names of the scope around it can be read too
	Names  []Name        `json:"names"`
}

// A Name is a field, an item, or a flow's input.
type Name struct {
	Name string `json:"name"`
	tool.Shape
	Description string `json:"description,omitempty"`
	Declared    bool   `json:"declared,omitempty"` // under fields
}

// Scopes lists the scope of the workflow, of each flow and of each body, an outer one before those in it.
func (r Report) Scopes() []Scope {
	c, scopes := r.checker, []Scope{}
	for _, entrance := range c.entrances {
		s := Scope{Path: workflow.Path{}, Names: []Name{}}
		switch item := entrance.locals; {
		case entrance.parent != nil:
			s.Path, s.Nested = entrance.at.in("steps").path, true
			s.Names = append(s.Names, nameOf(item.name, item.field, "The current item"))
		case entrance.flow != nil:
			s.Path = entrance.place.path
			s.Names = append(c.declared(entrance.frame, nil), nameOf(item.name, item.field, "The flow's arguments"))
		default:
			brought := c.workflow.Trigger.Type.Fields()
			for _, name := range sortedKeys(brought) {
				s.Names = append(s.Names, nameOf(name, brought[name], brought[name].Description))
			}
			s.Names = append(s.Names, c.declared(entrance.frame, brought)...)
		}
		scopes = append(scopes, s)
	}
	return scopes
}

func nameOf(name string, f *value.Field, description string) Name {
	return Name{Name: name, Shape: tool.Shape{Type: f.Type, Options: f.Options, Collect: f.Collect}, Description: description}
}

func (c *checker) declared(f *frame, except workflow.Fields) (names []Name) {
	for _, key := range c.doc.Keys(f.place.in("fields").path...) {
		if field := f.fields[key]; field != nil && except[key] == nil {
			name := nameOf(key, field, field.Description)
			name.Declared = true
			names = append(names, name)
		}
	}
	return names
}
