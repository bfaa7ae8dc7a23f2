package expression

import (
	"maps"
	"slices"
	"strings"

	"pawl/internal/value"
)

// A Template is a JSON value whose strings may hold {{ … }}. It is safe for concurrent use.
type Template struct {
	source any
	root   *node
	sparse bool // see Library
}

// Parse compiles a template. Its error is an *Error. Names and types are checked by Type.
func Parse(v any) (*Template, error) {
	root, err := parseValue(v)
	if err != nil {
		return nil, err
	}
	return &Template{source: v, root: root}, nil
}

func parseValue(v any) (*node, error) {
	if !hasHole(v) {
		return literal(v), nil
	}
	n := &node{op: opTemplateList}
	var items []any
	switch v := v.(type) {
	case string:
		return parseText(v)
	case []any:
		items = v
	case map[string]any:
		n.op, n.texts = opTemplateObject, slices.Sorted(maps.Keys(v))
		for _, key := range n.texts {
			items = append(items, v[key])
		}
	}
	for _, item := range items {
		child, err := parseValue(item)
		if err != nil {
			return nil, err
		}
		n.args = append(n.args, child)
	}
	return n, nil
}

func hasHole(v any) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, "{{")
	case []any:
		return slices.ContainsFunc(v, hasHole)
	case map[string]any:
		for _, item := range v {
			if hasHole(item) {
				return true
			}
		}
	}
	return false
}

func parseText(text string) (*node, error) {
	n := &node{op: opText}
	for {
		before, code, after, err := cutHole(text)
		if err != nil {
			return nil, err
		}
		n.texts = append(n.texts, before)
		if len(before) == len(text) {
			break
		}
		hole, err := compile(code)
		if err != nil {
			return nil, err
		}
		n.args, text = append(n.args, hole), after
	}
	switch {
	case len(n.args) == 1 && n.texts[0] == "" && n.texts[1] == "":
		return n.args[0], nil
	case slices.ContainsFunc(n.texts, func(s string) bool { return strings.Contains(s, "://") }):
		n.op = opTextWithURL
	}
	return n, nil
}

// cutHole splits text around its first {{ … }}. Without one, before is all of it.
func cutHole(text string) (before, code, after string, err error) {
	before, rest, found := strings.Cut(text, "{{")
	if !found {
		return text, "", "", nil
	}
	var quote byte
	depth := 0
	for i := 0; i < len(rest); i++ {
		switch c := rest[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			} else if c == '\\' && quote != '`' {
				i++
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case strings.HasPrefix(rest[i:], "}}"):
			return before, rest[:i], rest[i+2:], nil
		case strings.HasPrefix(rest[i:], "//"), strings.HasPrefix(rest[i:], "/*"):
			// expr would drop the rest as a comment, and a // b would silently be a.
			return "", "", "", errorf(codeSyntax, "%s: an expression has no %s; divide with /, and put text in quotes", excerpt("{{"+rest), rest[i:i+2])
		}
	}
	if quote != 0 {
		return "", "", "", errorf(codeSyntax, "%s: the quote %c is not closed", excerpt("{{"+rest), quote)
	}
	return "", "", "", errorf(codeSyntax, `%s is not closed by }}; for the braces themselves, write {{ "{{" }}`, excerpt("{{"+rest))
}

// excerpt shortens source text for a message.
func excerpt(source string) string {
	return strings.Join(strings.Fields(value.Shorten(source, 80)), " ")
}

// Source returns the value that the template was parsed from.
func (t *Template) Source() any { return t.source }

// MarshalJSON writes the source.
func (t *Template) MarshalJSON() ([]byte, error) { return value.Encode(t.source), nil }

// UnmarshalJSON parses a source.
func (t *Template) UnmarshalJSON(data []byte) error {
	source, err := value.Decode(data)
	if err != nil {
		return err
	}
	t.source = source
	t.root, err = parseValue(source)
	return err
}

// Constant returns the value of a template that holds no {{ … }}.
func (t *Template) Constant() (any, bool) { return t.root.value, t.root.op == opLiteral }

// Fixed returns a text without its {{ … }}.
func (t *Template) Fixed() string {
	if text, ok := t.root.value.(string); ok {
		return text
	}
	return strings.Join(t.root.texts, "")
}

// Field returns the name in a template that is one bare name and nothing else.
func (t *Template) Field() (string, bool) {
	if t.root.op != opHole || t.root.args[0].op != opField {
		return "", false
	}
	return t.root.args[0].name, true
}

// A Read is a field that a template reads.
type Read struct {
	Name    string
	Guarded bool // every read of it has a fallback
}

// Reads lists the fields that the template may read, in the order of their first reads.
func (t *Template) Reads() []Read {
	var reads []Read
	index := map[string]int{}
	t.root.walkFields(false, func(field *node, guarded bool) {
		if i, seen := index[field.name]; seen {
			reads[i].Guarded = reads[i].Guarded && guarded
			return
		}
		index[field.name] = len(reads)
		reads = append(reads, Read{Name: field.name, Guarded: guarded})
	})
	return reads
}

// Parts lists what the template reads of one name, such as order.id or order.items[0].
func (t *Template) Parts(name string) []string { return t.root.parts(name, nil) }

// Calls reports whether the template calls a function anywhere.
func (t *Template) Calls(function string) (found bool) {
	t.root.walk(func(n *node) { found = found || n.op == opCall && n.name == function })
	return found
}

// Path returns the start of a template that only looks a value up: payload for {{ payload.items[0] }},
// or error() for {{ error().status }}.
func (t *Template) Path() (start string, ok bool) {
	if t.root.op != opHole {
		return "", false
	}
	n := t.root.args[0].start()
	return n.String(), n.op == opField || n.op == opCall && (n.name == "error" || n.name == "request" || n.name == "run")
}
