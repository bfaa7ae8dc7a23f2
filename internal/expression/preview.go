package expression

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"pawl/internal/value"
)

// A Preview is what a template gives with a site's samples. It has a value, a problem, or neither if a sample is missing.
type Preview struct {
	Value   *string `json:"value,omitempty"` // shortened; a text is as it is, and anything else JSON
	Type    string  `json:"type,omitempty"`  // in words
	Problem string  `json:"problem,omitempty"`
	Missing string  `json:"missing,omitempty"` // what has no sample
}

// Preview evaluates a template as it stands, even if its last braces are still open.
func (s *Site) Preview(source any) Preview {
	if text, ok := source.(string); ok {
		if _, open := openHole(text); open {
			source = text + " }}"
		}
	}
	t, err := Parse(source)
	if err != nil {
		return Preview{Problem: err.Error()}
	}
	if s.Language == Mentions && slices.ContainsFunc(t.Holes(), func(hole *Template) bool { _, ok := hole.Path(); return !ok }) {
		return Preview{Problem: "an instruction computes nothing; name a field or one of its keys"}
	}
	declared, faults := t.Type(func(name string) *value.Field {
		field, _ := samples{s}.Lookup(name)
		return field
	})
	if len(faults) > 0 {
		return Preview{Problem: faults[0].Message}
	}
	out := Preview{Type: declared.String()}
	for _, read := range t.Reads() {
		if s.name(read.Name).Sample == nil && !read.Guarded {
			out.Missing = read.Name
			return out
		}
	}
	e := whileTyping(samples{s})
	v, err := e.eval(t.root)
	switch empty, _ := errors.AsType[*EmptyError](err); {
	case e.steps > maxSteps:
		out.Problem = "this is too much work to show while you type; try the step to see its value"
	case empty != nil && slices.ContainsFunc(slices.Collect(maps.Keys(runFunctions())), func(name string) bool { return empty.Field == name+"()" }):
		out.Missing = empty.Field
	case err != nil:
		out.Problem = err.Error()
	default:
		if out.Value = new(shorten(v, 300)); declared.Of == value.JSON {
			out.Type = typeWord(v)
		}
	}
	return out
}

// typeWord names the type of a value, or is empty for nil.
func typeWord(v any) string {
	return map[kind]string{text: "text", number: "number", boolean: "boolean", date: "date", duration: "duration", list: "list", object: "object"}[kindOf(v)]
}

// shorten writes the first bytes of a value, in a time that does not grow with the rest.
func shorten(v any, most int) string {
	written, isText := v.(string)
	if !isText {
		written = string(appendUpTo(nil, v, most))
	}
	if len(written) > most {
		return strings.ToValidUTF8(written[:most], "") + "…"
	}
	return written
}

func appendUpTo(b []byte, v any, most int) []byte {
	switch v := v.(type) {
	case string:
		return value.Append(b, v[:min(len(v), most)])
	case []any:
		b = append(b, '[')
		for i := 0; i < len(v) && len(b) <= most; i++ {
			b = appendUpTo(append(b, ", "[:min(i, 1)*2]...), v[i], most)
		}
		return append(b, ']')
	case map[string]any:
		b = append(b, '{')
		for i, key := range slices.Sorted(maps.Keys(v)) {
			if len(b) > most {
				break
			}
			b = appendUpTo(append(b, ", "[:min(i, 1)*2]...), key, most)
			b = appendUpTo(append(b, ": "...), v[key], most)
		}
		return append(b, '}')
	}
	return value.Append(b, v)
}
