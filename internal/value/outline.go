package value

import (
	"maps"
	"slices"
)

// An outline stops at this depth, and lists no further object's keys once it has this many.
const outlineDepth, outlineKeys = 6, 400

// Outline reduces a JSON Schema to the keys and types that it declares. References into root are
// followed, and alternatives are joined. It is nil if the schema declares nothing.
func Outline(root, schema any) map[string]any {
	o := &outliner{root: root, keys: outlineKeys}
	if out := o.outline([]any{schema}, outlineDepth); len(out) > 0 {
		return out
	}
	return nil
}

type outliner struct {
	root any
	keys int
}

// parts returns the schemas, and all those that they refer to or combine.
func (o *outliner) parts(schemas []any) (parts []map[string]any) {
	const most = 100
	followed := map[string]bool{}
	for queue := slices.Clone(schemas); len(queue) > 0 && len(parts) < most; queue = queue[1:] {
		part, _ := queue[0].(map[string]any)
		if ref, ok := part["$ref"].(string); ok && !followed[ref] {
			followed[ref], queue = true, append(queue, resolve(o.root, ref))
		}
		for _, key := range []string{"allOf", "anyOf", "oneOf"} {
			others, _ := part[key].([]any)
			queue = append(queue, others...)
		}
		parts = append(parts, part)
	}
	return parts
}

func (o *outliner) outline(schemas []any, depth int) map[string]any {
	out, types, properties := map[string]any{}, map[string]bool{}, map[string][]any{}
	var items []any
	open, closed := false, true
	for _, part := range o.parts(schemas) {
		listed, several := part["type"].([]any)
		if !several {
			listed = []any{part["type"]}
		}
		for _, kind := range listed {
			if kind, ok := kind.(string); ok && kind != "null" {
				types[kind] = true
			}
		}
		for _, key := range []string{"enum", "format"} {
			if out[key] == nil && part[key] != nil {
				out[key] = part[key]
			}
		}
		own, _ := part["properties"].(map[string]any)
		for name, property := range own {
			properties[name] = append(properties[name], property)
		}
		others := part["additionalProperties"]
		open = open || others != nil && others != false || part["patternProperties"] != nil
		closed = closed && (own == nil || others == false)
		if part["items"] != nil {
			items = append(items, part["items"])
		}
	}
	if len(properties) > 0 {
		types["object"] = true
	}
	if len(types) == 1 {
		out["type"] = slices.Collect(maps.Keys(types))[0]
	}
	if depth == 0 || o.keys <= 0 {
		return out
	}
	if items != nil {
		out["items"] = o.outline(items, depth-1)
	}
	if o.keys -= len(properties); len(properties) > 0 {
		outlined := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			outlined[name] = o.outline(properties[name], depth-1)
		}
		if out["properties"] = outlined; open || closed {
			out["additionalProperties"] = open
		}
	}
	return out
}
