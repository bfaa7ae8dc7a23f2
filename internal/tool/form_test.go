package tool_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/tool"
	"pawl/internal/value"
)

func TestAFormListsParametersAsTheyAreWritten(t *testing.T) {
	spec := &tool.Spec{Name: "crm.find", Schema: []byte(`{"$ref": "#/$defs/query", "$defs": {
		"query": {"required": ["text"], "properties": {
			"text": {"type": "string", "description": "What to find"},
			"limit": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": 10},
			"since": {"type": ["string", "null"], "format": "date"},
			"kinds": {"type": "array", "items": {"enum": ["lead", "deal", null]}},
			"to": {"type": ["string", "array"], "items": {"type": "string"}},
			"scan": {"type": ["object", "string"], "description": "A file of this run, or its name"},
			"at": {"type": "string", "format": "date-time"},
			"grid": {"type": "array", "items": {"type": "array", "items": {"type": "string"}}},
			"parents": {"type": "array", "items": {"anyOf": [
				{"oneOf": [{"type": "object", "required": ["kind", "page"], "properties": {"kind": {"const": "page"}, "page": {"type": "string"}}},
					{"type": "object", "required": ["kind"], "properties": {"kind": {"const": "top"}}}]}, {"type": "string"}]}},
			"either": {"type": ["string", "number"]},
			"flags": {"type": "object", "additionalProperties": {"type": "boolean"}},
			"filter": {"anyOf": [{"$ref": "#/$defs/filter"}, {"type": "null"}]}}},
		"filter": {"type": "object", "properties": {"not": {"$ref": "#/$defs/filter"}, "name": {"type": "string"}}}}}`)}
	anything, text, texts := tool.Shape{Type: value.JSON}, tool.Shape{Type: value.Text}, tool.Shape{Type: value.Text, Collect: true}
	want := tool.Form{Writes: true, Asks: true, Result: []tool.Input{}, Inputs: tool.Inputs{Others: anything, Parameters: []tool.Input{
		{Name: "text", Shape: text, Description: "What to find", Required: true},
		{Name: "limit", Shape: tool.Shape{Type: value.Number}, Default: json.Number("10")},
		{Name: "since", Shape: tool.Shape{Type: value.Date}},
		{Name: "kinds", Shape: tool.Shape{Type: value.Choice, Options: []string{"lead", "deal"}, Collect: true}},
		{Name: "to", Shape: texts, Lone: true},
		{Name: "scan", Shape: tool.Shape{Type: value.File}, Description: "A file of this run, or its name"},
		{Name: "at", Shape: tool.Shape{Type: value.Date}, Time: true},
		{Name: "grid", Shape: texts, Entry: &tool.Input{Shape: texts}},
		{Name: "parents", Shape: tool.Shape{Type: value.JSON, Collect: true}, Entry: &tool.Input{Shape: anything, Within: &tool.Inputs{Others: anything, Parameters: []tool.Input{
			{Name: "kind", Shape: tool.Shape{Type: value.Choice, Options: []string{"page", "top"}}, Required: true},
			{Name: "page", Shape: text},
		}}}},
		{Name: "either", Shape: anything},
		{Name: "flags", Shape: anything, Within: &tool.Inputs{Parameters: []tool.Input{}, Open: true, Others: tool.Shape{Type: value.Boolean}}},
		{Name: "filter", Shape: anything, Within: &tool.Inputs{Others: anything, Parameters: []tool.Input{
			{Name: "not", Shape: anything, Within: &tool.Inputs{Parameters: []tool.Input{}, Open: true, Others: anything}},
			{Name: "name", Shape: text},
		}}},
	}}}
	if diff := cmp.Diff(want, tool.Forms([]*tool.Spec{spec})[spec.Name]); diff != "" {
		t.Error(diff)
	}
}

func TestAFormSaysWhetherAToolWritesAndTakesOtherParameters(t *testing.T) {
	forms := tool.Forms([]*tool.Spec{
		{Name: "any", ReadOnly: true, Schema: []byte(`{"type": "object"}`)},
		{Name: "flow", Nested: true, Schema: []byte(`{"properties": {"a": {}}}`)},
		{Name: "patterns", Schema: []byte(`{"properties": {"a": {}}, "patternProperties": {"^x": {}}}`)},
	})
	for name, want := range map[string][2]bool{"any": {false, true}, "flow": {false, false}, "patterns": {true, true}} {
		if got := [2]bool{forms[name].Writes, forms[name].Open}; got != want {
			t.Errorf("%s: writes and open are %v, want %v", name, got, want)
		}
	}
}
