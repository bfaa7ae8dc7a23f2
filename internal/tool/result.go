package tool

import (
	"encoding/json"
	"fmt"
	"maps"

	"pawl/internal/value"
)

// Returns is the schema of a result that is written as an app file's `returns` is, in JSON: a type's name, a list
// of one shape, or an object of shapes. The key "*" admits other keys. It panics on a faulty text.
func Returns(shape string) json.RawMessage {
	decoded, err := value.Decode([]byte(shape))
	if err != nil {
		panic(fmt.Sprintf("the shape %s: %v", shape, err))
	}
	return value.Encode(schemaOfShape(decoded))
}

func schemaOfShape(shape any) map[string]any {
	switch shape := shape.(type) {
	case []any:
		return map[string]any{"type": "array", "items": schemaOfShape(shape[0])}
	case map[string]any:
		properties := map[string]any{}
		for key, inner := range shape {
			if key != "*" {
				properties[key] = schemaOfShape(inner)
			}
		}
		return map[string]any{"type": "object", "properties": properties, "additionalProperties": shape["*"] != nil}
	}
	switch shape {
	case "any":
		return map[string]any{}
	case "file":
		return schemaOfShape(map[string]any{"id": "string", "name": "string", "media_type": "string", "size": "integer"})
	}
	return map[string]any{"type": shape}
}

// Example returns a made-up value that has just the keys which a schema declares. Name is its key.
func Example(name string, schema map[string]any) any {
	if options, _ := schema["enum"].([]any); len(options) > 0 {
		return options[0]
	}
	switch schema["type"] {
	case "object":
		example := map[string]any{}
		properties, _ := schema["properties"].(map[string]any)
		for key, property := range properties {
			inner, _ := property.(map[string]any)
			example[key] = Example(key, inner)
		}
		return example
	case "array":
		if items, _ := schema["items"].(map[string]any); len(items) > 0 {
			return []any{Example(name, items)}
		}
		return []any{}
	case "number", "integer":
		return json.Number("1")
	case "boolean":
		return true
	case nil:
		return nil
	}
	switch schema["format"] {
	case "date":
		return "2030-01-01"
	case "date-time":
		return "2030-01-01T09:00:00Z"
	}
	return "test-" + name
}

// Pretend returns a result for a call that is not made. It has the keys that the tool declares, and no
// others. One that is named and typed like an argument has that argument's value.
func (s *Spec) Pretend(arguments map[string]any) any {
	schema := s.ResultSchema()
	if schema == nil {
		return map[string]any{}
	}
	result := Example("result", schema)
	object, _ := result.(map[string]any)
	for key, example := range object {
		if example == nil || fmt.Sprintf("%T", arguments[key]) == fmt.Sprintf("%T", example) {
			object[key] = arguments[key]
		}
	}
	return result
}

// Possible returns a mocked result without the keys that the tool declares it never gives.
func (s *Spec) Possible(result any) any { return possible(result, s.ResultSchema()) }

func possible(v any, schema map[string]any) any {
	if schema == nil {
		return v
	}
	switch v := v.(type) {
	case []any:
		items, _ := schema["items"].(map[string]any)
		kept := make([]any, len(v))
		for i, item := range v {
			kept[i] = possible(item, items)
		}
		return kept
	case map[string]any:
		properties, _ := schema["properties"].(map[string]any)
		kept := maps.Clone(v)
		for key, held := range v {
			inner, declared := properties[key].(map[string]any)
			kept[key] = possible(held, inner)
			// An MCP server's files are put beside what it declares.
			if !declared && schema["additionalProperties"] == false && value.StoredIn(nil, held) == nil {
				delete(kept, key)
			}
		}
		return kept
	}
	return v
}
