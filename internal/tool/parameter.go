package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/value"
)

// A Parameter is what Pawl needs to know of one property of a tool's schema.
type Parameter struct {
	Types []string // JSON Schema's names, but for null; empty if the schema does not say plainly
	URL   bool
	SQL   bool // see Spec.BindsSQL
}

// Parameter describes one of the tool's parameters.
func (s *Spec) Parameter(name string) Parameter {
	property, _ := s.Properties()[name].(map[string]any)
	format, _ := property["format"].(string)
	p := parameterOf(property)
	p.URL = format == "uri" || format == "url" || strings.EqualFold(name, "url")
	p.SQL = s.BindsSQL && name == SQLParameter
	return p
}

func parameterOf(schema map[string]any) Parameter {
	return Parameter{Types: slices.DeleteFunc(typesOf(schema), func(t string) bool { return t == "null" })}
}

// Resolved returns the schema with each $ref replaced by its target. The caller must not change it.
func (s *Spec) Resolved() map[string]any {
	s.resolve.Do(func() { s.resolved = (&value.Field{Type: value.JSON, Schema: s.Schema}).JSONSchema() })
	return s.resolved
}

// Properties returns the resolved schema of each parameter, or nil if the tool lists none.
func (s *Spec) Properties() map[string]any {
	properties, _ := s.Resolved()["properties"].(map[string]any)
	return properties
}

// typesOf returns nil if the schema, or one of its alternatives, admits any type.
func typesOf(schema any) []string {
	object, _ := schema.(map[string]any)
	var types []string
	listed, _ := object["type"].([]any)
	for _, t := range append([]any{object["type"]}, listed...) {
		if name, ok := t.(string); ok {
			types = append(types, name)
		}
	}
	if types != nil {
		return types
	}
	alternatives, ok := object["anyOf"].([]any)
	if !ok {
		alternatives, _ = object["oneOf"].([]any)
	}
	for _, alternative := range alternatives {
		own := typesOf(alternative)
		if own == nil {
			return nil
		}
		types = append(types, own...)
	}
	return types
}

func (p Parameter) only(types ...string) bool {
	return len(p.Types) > 0 && !slices.ContainsFunc(p.Types, func(t string) bool { return !slices.Contains(types, t) })
}

// Adapt turns a number or boolean into text where the parameter takes nothing else.
func (p Parameter) Adapt(v any) any {
	switch v.(type) {
	case json.Number, bool:
		if p.only("string") {
			return value.Format(v)
		}
	}
	return v
}

// FieldFor describes the input in which a person edits an argument.
func (s *Spec) FieldFor(name string, argument any) *value.Field {
	property, _ := s.Properties()[name].(map[string]any)
	field := &value.Field{Type: value.JSON}
	field.Description, _ = property["description"].(string)
	switch argument.(type) {
	case json.Number:
		field.Type = value.Number
	case bool:
		field.Type = value.Boolean
	case string:
		field.Type = value.Text
		options, _ := property["enum"].([]any)
		for _, option := range options {
			if text, ok := option.(string); ok {
				field.Type, field.Options = value.Choice, append(field.Options, text)
			}
		}
	}
	return field
}

// read takes text that a person typed as the parameter's type, or else as that of the value it replaces.
func (p Parameter) read(text string, old any) (any, error) {
	field := value.Field{Type: value.JSON}
	_, wasText := old.(string)
	switch {
	case p.only("number", "integer"):
		field.Type = value.Number
	case p.only("boolean"):
		field.Type = value.Boolean
	case p.only("string"), wasText, old == nil && !json.Valid([]byte(text)) && !p.only("array", "object"):
		return text, nil
	}
	return field.Parse(text)
}

// Edit returns arguments with a person's changes put in. A change to nil drops its argument.
func (s *Spec) Edit(arguments, changes map[string]any) (map[string]any, error) {
	edited := map[string]any{}
	maps.Copy(edited, arguments)
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		_, declared := s.Properties()[name]
		old, given := arguments[name]
		if !declared && !given {
			return nil, fmt.Errorf("%s has no parameter %q; it has: %s", s.Name, name, strings.Join(slices.Sorted(maps.Keys(s.Properties())), ", "))
		}
		switch change := changes[name].(type) {
		case nil:
			delete(edited, name)
		case string:
			v, err := s.Parameter(name).read(change, old)
			if err != nil {
				mistakes = append(mistakes, fault.InField(name, err))
			}
			edited[name] = v
		default:
			edited[name] = change
		}
	}
	return edited, errors.Join(mistakes...)
}

// Without returns the schema less the given parameters.
func (s *Spec) Without(hidden map[string]any) json.RawMessage {
	if len(hidden) == 0 || s.Properties() == nil {
		return s.Schema
	}
	decoded, _ := value.Decode(s.Schema)
	schema, _ := decoded.(map[string]any)
	if schema["$ref"] != nil { // only then are references given up, since a recursive one loses detail
		schema = maps.Clone(s.Resolved())
	}
	isHidden := func(name any) bool {
		_, found := hidden[value.Format(name)]
		return found
	}
	properties, _ := schema["properties"].(map[string]any)
	properties = maps.Clone(properties)
	maps.DeleteFunc(properties, func(name string, _ any) bool { return isHidden(name) })
	schema["properties"] = properties
	if required, ok := schema["required"].([]any); ok {
		schema["required"] = slices.DeleteFunc(slices.Clone(required), isHidden)
	}
	return value.Encode(schema)
}
