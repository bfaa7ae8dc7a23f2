package tool

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/value"
)

// A Form is what an editor needs to know of a tool.
type Form struct {
	Writes bool `json:"writes"`
	Asks   bool `json:"asks"` // for approval, by default
	Inputs
	Result []Input `json:"result,omitempty"` // its keys, if they are declared
}

// Inputs are the parameters of a tool, or the keys of an object among them.
type Inputs struct {
	Parameters []Input `json:"parameters"` // in the order written
	Open       bool    `json:"open"`       // it may take others
	Others     Shape   `json:"others"`     // what those have to be
}

// A Shape is what a value has to be. A list's type and options are those of its entries.
type Shape struct {
	Type    value.Type `json:"type"`
	Options []string   `json:"options,omitempty"`
	Collect bool       `json:"collect,omitempty"`
}

// An Input is one parameter.
type Input struct {
	Name string `json:"name"`
	Shape
	Description string  `json:"description,omitempty"`
	Required    bool    `json:"required,omitempty"`
	Choices     bool    `json:"choices,omitempty"` // the service can list what it may name
	Default     any     `json:"default,omitempty"`
	Within      *Inputs `json:"within,omitempty"` // of an object
	Entry       *Input  `json:"entry,omitempty"`  // of a list of objects or of lists
	Lone        bool    `json:"lone,omitempty"`   // a list's one entry may stand for it
	Time        bool    `json:"time,omitempty"`   // a date needs its time of day
}

// ChoicesKeyword marks a parameter in a schema whose service can list what it may name.
const ChoicesKeyword = "x-choices"

// ResultSchema returns Result decoded, or nil.
func (s *Spec) ResultSchema() map[string]any {
	decoded, _ := value.Decode(s.Result)
	schema, _ := decoded.(map[string]any)
	return schema
}

// Forms returns the form of each tool, by its name.
func Forms(specs []*Spec) map[string]Form {
	forms := make(map[string]Form, len(specs))
	for _, s := range specs {
		order := keyOrder{}
		order.note(gjson.ParseBytes(s.Schema))
		inputs := order.inputs(unwrap(s.Resolved()))
		inputs.Open = s.Open()
		order.note(gjson.ParseBytes(s.Result))
		forms[s.Name] = Form{s.Writes(), s.Asks(), inputs, order.inputs(s.ResultSchema()).Parameters}
	}
	return forms
}

// Open reports whether the tool may take parameters that it does not list. A schema that lists some and
// is silent on others admits a misspelt one, which the tool would then ignore. So it counts as closed.
func (s *Spec) Open() bool { return open(s.Resolved(), s.Properties() == nil) }

func open(schema map[string]any, ifSilent bool) bool {
	more, said := schema["additionalProperties"]
	widens := func(key string) bool { return schema[key] != nil }
	return said && more != any(false) || !said && ifSilent ||
		slices.ContainsFunc([]string{"patternProperties", "allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas"}, widens)
}

// A keyOrder has the written order of each list of properties in a schema, which resolving it loses.
type keyOrder map[string][]string

func sortedID(names []string) string {
	return string(value.Encode(slices.Sorted(slices.Values(names))))
}

func (o keyOrder) note(written gjson.Result) {
	for key, inner := range written.ForEach {
		if key.Str == "properties" {
			var names []string
			for name := range inner.ForEach {
				names = append(names, name.Str)
			}
			if id := sortedID(names); o[id] == nil {
				o[id] = names
			}
		}
		if inner.Type == gjson.JSON {
			o.note(inner)
		}
	}
}

func (o keyOrder) inputs(schema map[string]any) Inputs {
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	inputs := Inputs{Parameters: []Input{}, Open: open(schema, len(properties) == 0), Others: shapeOf(unwrap(schema["additionalProperties"]))}
	names := slices.Sorted(maps.Keys(properties))
	if written := o[sortedID(names)]; written != nil {
		names = written
	}
	for _, name := range names {
		input := o.input(unwrap(properties[name]))
		input.Name, input.Required = name, slices.Contains(required, any(name))
		inputs.Parameters = append(inputs.Parameters, input)
	}
	return inputs
}

func (o keyOrder) input(schema map[string]any) Input {
	input := Input{Shape: shapeOf(schema), Default: schema["default"], Choices: schema[ChoicesKeyword] == true, Time: schema["format"] == "date-time"}
	input.Description, _ = schema["description"].(string)
	p, items := parameterOf(schema), unwrap(schema["items"])
	lone := items != nil && len(p.Types) > 1 && slices.Contains(p.Types, "array") && p.only(append(typesOf(items), "array")...)
	switch {
	case p.only("array"), lone:
		entry := o.input(items)
		input.Shape, input.Time, input.Lone = Shape{entry.Type, entry.Options, true}, entry.Time, lone
		if entry.Collect || entry.Within != nil {
			input.Entry = &entry
		}
	case p.only("object"):
		input.Within = new(o.inputs(schema))
	}
	if input.Type == value.JSON && takesFile(schema, input.Description) {
		input.Type = value.File
	}
	return input
}

// takesFile knows how services declare a file of the run: as its object or its name, which they say in words.
func takesFile(schema map[string]any, description string) bool {
	types, _ := schema["type"].([]any)
	return slices.Contains(types, "object") && slices.Contains(types, "string") && parameterOf(schema).only("object", "string", "array") &&
		strings.Contains(strings.ToLower(description), "file")
}

// unwrap makes one schema of a choice between several: of one and null, or of objects. Objects stand for
// the whole choice if they come first, since what follows is mostly the same as a text of JSON.
func unwrap(schema any) map[string]any {
	object, _ := schema.(map[string]any)
	for _, key := range []string{"anyOf", "oneOf", "allOf"} {
		written, _ := object[key].([]any)
		var options []map[string]any
		for _, option := range written {
			if !slices.Equal(typesOf(option), []string{"null"}) {
				options = append(options, unwrap(option))
			}
		}
		if len(options) == 1 || len(options) > 1 && parameterOf(options[0]).only("object") && object["properties"] == nil {
			merged := maps.Clone(object)
			delete(merged, key)
			for name, inner := range join(options) {
				if merged[name] == nil {
					merged[name] = inner
				}
			}
			return merged
		}
	}
	return object
}

// join gives the first of some schemas the keys of all. It requires those that each one with keys requires.
func join(options []map[string]any) map[string]any {
	if len(options) == 1 {
		return options[0]
	}
	joined, properties := maps.Clone(options[0]), map[string]any{}
	required, _ := joined["required"].([]any)
	for _, option := range options {
		own, _ := option["properties"].(map[string]any)
		needed, _ := option["required"].([]any)
		if own != nil {
			required = slices.DeleteFunc(slices.Clone(required), func(name any) bool { return !slices.Contains(needed, name) })
		}
		for name, schema := range own {
			if earlier, later := optionsOf(unwrap(properties[name])), optionsOf(unwrap(schema)); earlier != nil && later != nil {
				properties[name] = map[string]any{"enum": slices.Concat(earlier, later)}
			} else if properties[name] == nil {
				properties[name] = schema
			}
		}
	}
	joined["properties"], joined["required"] = properties, required
	return joined
}

func optionsOf(schema map[string]any) []any {
	if only, fixed := schema["const"]; fixed {
		return []any{only}
	}
	listed, _ := schema["enum"].([]any)
	return listed
}

func shapeOf(schema map[string]any) Shape {
	var options []string
	for _, option := range optionsOf(schema) {
		if text, ok := option.(string); ok && !slices.Contains(options, text) {
			options = append(options, text)
		} else if !ok && option != nil {
			options = nil
			break
		}
	}
	switch p := parameterOf(schema); {
	case options != nil:
		return Shape{Type: value.Choice, Options: options}
	case p.only("string") && (schema["format"] == "date" || schema["format"] == "date-time"):
		return Shape{Type: value.Date}
	case p.only("string"):
		return Shape{Type: value.Text}
	case p.only("number", "integer"):
		return Shape{Type: value.Number}
	case p.only("boolean"):
		return Shape{Type: value.Boolean}
	}
	return Shape{Type: value.JSON}
}
