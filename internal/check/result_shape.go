package check

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pawl/internal/expression"
	"pawl/internal/value"
)

// A shape is the JSON Schema that a tool or a trigger declares for what it gives. The zero one says nothing.
type shape struct {
	giver  string
	schema map[string]any
}

func shapeOf(giver string, schema json.RawMessage) shape {
	decoded, _ := value.Decode(schema) // nil if there is none
	s := shape{giver: giver}
	s.schema, _ = decoded.(map[string]any)
	return s
}

// result is the shape of a tool's result. The signature may be nil.
func (s *signature) result() shape {
	if s == nil || s.Result == nil {
		return shape{}
	}
	return shapeOf(s.Name, s.Result)
}

// item is the shape of the items of the list that a template picks from the result.
func (s shape) item(items *expression.Template) shape {
	if items == nil {
		return shape{}
	} else if start, ok := items.Path(); !ok || start != "result" {
		return shape{}
	}
	if found, lacking := follow(s.schema, items.Parts("result")[0]+"[0]"); lacking == "" {
		return shape{s.giver, found}
	}
	return shape{}
}

// shaped returns a field for a name that holds a value of that shape.
func (c *checker) shaped(s shape) *value.Field {
	if s.schema == nil {
		return untyped
	}
	field := &value.Field{Type: value.JSON} // one of its own, by which its shape is found
	c.shapes[field] = s
	return field
}

// checkKeys warns of each key that a template reads of a name, and that its shape does not have.
func (c *checker) checkKeys(template *expression.Template, name string, s shape, at place) {
	for _, part := range template.Parts(name) {
		holder, key := follow(s.schema, part)
		properties, _ := holder["properties"].(map[string]any)
		known, verb := slices.Sorted(maps.Keys(properties)), "does not declare"
		if holder["additionalProperties"] == false {
			verb = "never gives"
		}
		switch {
		case key == "":
		case holder["type"] == "string":
			c.warn(at, "unknown-key", "%s never gives %s; in that place it has a text, which has no keys", s.giver, part)
		default:
			c.warn(at, "unknown-key", "%s %s %s; %s", s.giver, verb, part, c.suggest(key, known, "in that place it has "+listing(known, "and")))
		}
	}
}

// follow returns the schema at a path such as result.rows[0].id, or else the first key that is not declared, and the schema that lacks it.
func follow(schema map[string]any, path string) (found map[string]any, lacking string) {
	path, _, cut := strings.Cut(path, `["`) // such a key may hold anything
	for _, step := range strings.Split(strings.ReplaceAll(path, "[", ".["), ".")[1:] {
		properties, _ := schema["properties"].(map[string]any)
		inner, listed := properties[step]
		if strings.HasPrefix(step, "[") {
			inner = schema["items"]
		} else if others := schema["additionalProperties"]; !listed && (others == false || others == nil && len(properties) > 0 || schema["type"] == "string") {
			return schema, step
		}
		schema, _ = inner.(map[string]any)
	}
	if cut {
		return nil, ""
	}
	return schema, ""
}
