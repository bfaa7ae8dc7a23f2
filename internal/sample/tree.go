package sample

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pawl/internal/expression"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Node is one value in a tree. However large the value, a node is small.
type Node struct {
	Key        string `json:"key"`
	Expression string `json:"expression"` // that reads it
	Field      string `json:"field"`      // a name for a field that holds it
	tool.Shape        // of that field
	Text       string `json:"text,omitempty"`  // the value's start, or how much it holds; empty if there is none
	Size       int    `json:"size,omitempty"`  // how many nodes are under it
	Nodes      []Node `json:"nodes,omitempty"` // the first of them, or none until they are asked for

	held any
}

// What one answer holds.
const (
	shownText    = 400
	shownEntries = 20
	shownKeys    = 100
	openLevels   = 3
	openNodes    = 300
)

// Root returns the node of a name that expressions can read.
func Root(name string, v any) Node { return nodeOf(name, name, name, v) }

var dateStart = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

func nodeOf(key, reads, field string, v any) Node {
	n := Node{Key: key, Expression: reads, Field: field, Shape: tool.Shape{Type: value.JSON}, held: v}
	switch v := v.(type) {
	case bool:
		n.Type, n.Text = value.Boolean, value.Format(v)
	case json.Number:
		n.Type, n.Text = value.Number, string(v)
	case string:
		n.Type, n.Text = value.Text, start(v)
		if len(v) < 40 && dateStart.MatchString(v) {
			if _, err := value.ParseDate(v); err == nil {
				n.Type = value.Date
			}
		}
	case []any:
		n.Text = count(len(v), "item")
		if len(v) > 0 && !slices.ContainsFunc(v, func(entry any) bool { _, is := value.StoredOf(entry); return !is }) {
			n.Type, n.Collect = value.File, true
		}
	case map[string]any:
		n.Text = count(len(v), "key")
		if file, is := value.StoredOf(v); is {
			n.Type, n.Text = value.File, file.Name
		}
	}
	n.Size, _ = n.inner()
	return n
}

func start(text string) string { return cmp.Or(value.Shorten(text, shownText), `""`) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// inner returns how many nodes are under this one, and makes any of them. A text has what can be read
// out of it, since many tools answer with nothing else.
func (n Node) inner() (size int, at func(int) Node) {
	switch v := n.held.(type) {
	case []any:
		return len(v), func(i int) Node {
			return nodeOf(strconv.Itoa(i), fmt.Sprintf("%s[%d]", n.Expression, i), n.Field+"_item", v[i])
		}
	case map[string]any:
		var keys []string
		return len(v), func(i int) Node {
			if keys == nil {
				keys = slices.Sorted(maps.Keys(v))
			}
			return nodeOf(keys[i], member(n.Expression, keys[i]), FieldName(keys[i], n.Field), v[keys[i]])
		}
	case string:
		text := strings.TrimSpace(v)
		if (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text)) {
			return 1, func(int) Node {
				parsed, _ := value.Decode([]byte(text))
				return nodeOf("as JSON", "fromJSON("+n.Expression+")", n.Field, parsed)
			}
		} else if strings.Contains(text, "\n") {
			return 1, func(int) Node {
				separator := "\n"
				if strings.Contains(text, "\r\n") {
					separator = "\r\n"
				}
				var lines []any
				for line := range strings.SplitSeq(text, separator) {
					lines = append(lines, line)
				}
				return nodeOf("as lines", fmt.Sprintf("split(trim(%s), %q)", n.Expression, separator), "lines", lines)
			}
		}
	}
	return 0, nil
}

func member(of, key string) string {
	if expression.Identifier(key) && !expression.Keyword(key) {
		return of + "." + key
	}
	return of + "[" + strconv.Quote(key) + "]"
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// FieldName makes unit_price of "Unit Price" and of unitPrice.
func FieldName(key, outer string) string {
	words := strings.FieldsFunc(wordStart.ReplaceAllString(start(key), "$1 $2"), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := strings.ToLower(strings.Join(words, "_"))
	if workflow.CheckFieldName(name) != nil {
		return strings.TrimSuffix(outer+"_"+name, "_")
	}
	return name
}

// Page returns the nodes under this one, from an offset on.
func (n Node) Page(offset int) []Node {
	size, at := n.inner()
	most := shownKeys
	if _, list := n.held.([]any); list {
		most = shownEntries
	}
	nodes := []Node{}
	for i := max(offset, 0); i < size && len(nodes) < most; i++ {
		nodes = append(nodes, at(i))
	}
	return nodes
}

// Under returns the node that some positions lead to.
func (n Node) Under(positions []int) (_ Node, found bool) {
	for _, i := range positions {
		size, at := n.inner()
		if i < 0 || i >= size {
			return n, false
		}
		n = at(i)
	}
	return n, true
}

// Opened returns the node with its first levels. Of a list, only the first entry is opened.
func (n Node) Opened() Node {
	room, level := openNodes, []*Node{&n}
	for range openLevels {
		var next []*Node
		for _, parent := range level {
			if _, text := parent.held.(string); text || room <= 0 || parent.Type == value.File && !parent.Collect {
				continue
			}
			parent.Nodes = parent.Page(0)
			room -= len(parent.Nodes)
			for i := range parent.Nodes {
				if _, list := parent.held.([]any); !list || i == 0 {
					next = append(next, &parent.Nodes[i])
				}
			}
		}
		level = next
	}
	return n
}

// WithKeys returns the node with those under it, if it is a small object such as a loop's item.
func (n Node) WithKeys() Node {
	if _, object := n.held.(map[string]any); object && n.Type == value.JSON && n.Size <= shownEntries {
		n.Nodes = n.Page(0)
	}
	return n
}

// Blank returns the node without its values, for those that are made up.
func (n Node) Blank() Node {
	n.Text, n.Nodes = "", slices.Clone(n.Nodes)
	for i, inner := range n.Nodes {
		n.Nodes[i] = inner.Blank()
	}
	return n
}
