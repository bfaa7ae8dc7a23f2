package workflow

import (
	"maps"
	"slices"
)

type shape = map[string]any

// JSONSchema describes the workflow file for editors. Which keys go where comes from the parser's
// own lists. It takes all that the parser takes, and leaves values to `pawl check`.
func JSONSchema() map[string]any {
	root := object(workflowKeys, nil)
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "Pawl workflow"
	root["patternProperties"], root["required"] = shape{"^x-": shape{}}, []string{"steps"}
	comparisons := comparisonKeys()
	root["definitions"] = shape{
		"step":    stepShape(false),
		"task":    stepShape(true),
		"trigger": triggerShape(),
		"field":   or(oneWordOf(fieldTypes...), object(fieldKeys, shape{"type": about("What it holds.", oneWordOf(fieldTypes...))})),
		"flow":    object(flowKeys, shape{"result": about("What the flow returns.", shape{})}),
		"binding": or(scalar, object(bindingKeys, nil)),
		"rule":    object(slices.Concat(comparisons, nextKeys), nil),
		"tests":   mapOf(object(comparisons, nil)),
		"approval": or(flag, object(approvalKeys, shape{
			"timeout": about("How long the request stays open before it is denied. 7d by default.", scalar),
		})),
	}
	return root
}

func stepShape(task bool) shape {
	var names []shape
	var rules []shape
	for _, k := range kinds {
		if task && k.chooses {
			continue
		}
		names = append(names, shape{"required": []string{k.key}})
		rules = append(rules, shape{"if": names[len(names)-1], "then": object(keysOfKinds(task, k), nil)})
	}
	offered := object(keysOfKinds(task, kinds...), nil) // so that an editor offers the kinds in a step that has none yet
	offered["allOf"], offered["anyOf"] = rules, append(names, shape{"required": []string{"use"}})
	return offered
}

func triggerShape() shape {
	known := triggerKeys
	for _, t := range triggerTypes {
		known = slices.Concat(known, TriggerType(t).keys())
	}
	types := oneWordOf(triggerTypes...)
	return or(types, object(known, shape{
		"type": about("What starts a run.", types),
		"by":   about("The users or groups who may start it by hand. It is hidden from all others but developers.", or(scalar, listOf(scalar))),
		"when": about("An expression. An event for which it is false starts no work.", scalar),
	}))
}

// object takes these keys alone. Each has its usual meaning, unless special gives another.
func object(keys []string, special shape) shape {
	properties := shape{}
	for _, key := range keys {
		properties[key] = meaningOf(key)
	}
	maps.Copy(properties, special)
	return shape{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
}

var (
	scalar = shape{"type": []string{"string", "number", "boolean", "null"}}
	flag   = or(shape{"type": "boolean"}, scalar) // yes and off are read too
)

func or(shapes ...shape) shape  { return shape{"anyOf": shapes} }
func defined(name string) shape { return shape{"allOf": []shape{{"$ref": "#/definitions/" + name}}} }
func mapOf(values shape) shape {
	return shape{"type": []string{"object", "null"}, "additionalProperties": values}
}
func listOf(item shape) shape         { return or(shape{"type": "array", "items": item}, item) }
func oneWordOf(words ...string) shape { return shape{"enum": words} }

func about(description string, s shape) shape {
	s = maps.Clone(s)
	s["description"] = description
	return s
}
