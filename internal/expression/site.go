package expression

import (
	"encoding/json"
	"slices"
	"time"

	"pawl/internal/value"
)

// A Site is a place in a workflow where someone types, with the names that can be read there.
type Site struct {
	Names    []Name // the innermost first
	Language Language
	Time     time.Time // what now() gives
}

// A Language is what a site's text is written in.
type Language uint8

// The languages.
const (
	Templates  Language = iota
	Mentions            // an instruction, whose braces only look values up
	JavaScript          // the names are its variables
)

// A Name can be read at a site.
type Name struct {
	Name  string
	Field *value.Field
	Help  string
	// Schema is that of its value, if that says more than the field does.
	Schema map[string]any
	Sample any // nil if there is none
}

func (s *Site) name(name string) *Name {
	if i := slices.IndexFunc(s.Names, func(n Name) bool { return n.Name == name }); i >= 0 {
		return &s.Names[i]
	}
	return nil
}

// samples is the Env of a site's samples.
type samples struct{ *Site }

func (s samples) Now() time.Time { return s.Time }
func (samples) Starter() string  { return "" }

func (s samples) Lookup(name string) (*value.Field, value.Cell) {
	if n := s.name(name); n != nil {
		return n.Field, value.Cell{Value: n.Sample}
	}
	return nil, value.Cell{}
}

// outlines is an Env whose values are blank, and have the keys that are declared. So the evaluator
// can tell which keys an expression's value has, before there is any sample.
type outlines struct{ samples }

func (o outlines) Lookup(name string) (*value.Field, value.Cell) {
	n := o.name(name)
	switch {
	case n == nil:
		return nil, value.Cell{}
	case n.Schema != nil:
		return n.Field, value.Cell{Value: blankOf(n.Schema)}
	case n.Field.Type == value.Date && !n.Field.Collect:
		return n.Field, value.Cell{Value: "2000-01-01"}
	}
	return n.Field, value.Cell{Value: blankOf(n.Field.JSONSchema())}
}

func (outlines) Seed() string { return "" }

func (outlines) Run() map[string]any { return map[string]any{"id": "", "url": "", "workflow": ""} }

func (outlines) Handled() map[string]any {
	return map[string]any{"step": "", "code": "", "message": "", "status": json.Number("0")}
}

func (outlines) Request() map[string]any {
	return map[string]any{"method": "", "query": map[string]any{}, "headers": map[string]any{}}
}

func blankOf(schema map[string]any) any { return blank(value.Outline(schema, schema)) }

// blank returns a value of an outline, with all its keys and one item in each list. It is nil if the outline does not say.
func blank(of any) any {
	outline, _ := of.(map[string]any)
	switch outline["type"] {
	case "object":
		properties, _ := outline["properties"].(map[string]any)
		object := make(map[string]any, len(properties))
		for key, inner := range properties {
			object[key] = blank(inner)
		}
		return object
	case "array":
		return []any{blank(outline["items"])}
	case "string":
		return ""
	case "number", "integer":
		return json.Number("0")
	case "boolean":
		return false
	}
	return nil
}

// typingSteps bounds an evaluation that is made at each keystroke.
const typingSteps = 1_000_000

func whileTyping(env Env) *evaluator { return &evaluator{env: env, steps: maxSteps - typingSteps} }

// probe returns what some code gives with the samples, and with the outlines. Either is nil if it gives nothing.
func (s *Site) probe(code string) (sample, declared any) {
	hole, err := compile(code)
	if err != nil {
		return nil, nil
	}
	in := func(env Env) any {
		if v, err := whileTyping(env).eval(hole.args[0]); err == nil {
			return v
		}
		return nil
	}
	return in(samples{s}), in(outlines{samples{s}})
}
