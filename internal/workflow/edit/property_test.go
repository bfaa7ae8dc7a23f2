package edit_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"pawl/internal/workflow"
	"pawl/internal/workflow/edit"
)

// A tree is the test's own model of a document. A scalar has its JSON, and no brackets.
type tree struct {
	key      string
	json     string
	brackets string
	children []*tree
	parent   *tree
}

func (n *tree) String() string {
	if n.brackets == "" {
		return n.json
	}
	parts := make([]string, len(n.children))
	for i, child := range n.children {
		if parts[i] = child.String(); n.brackets == "{}" {
			parts[i] = quoted(child.key) + ":" + parts[i]
		}
	}
	return n.brackets[:1] + strings.Join(parts, ",") + n.brackets[1:]
}

func (n *tree) path() workflow.Path {
	switch {
	case n.parent == nil:
		return nil
	case n.parent.brackets == "[]":
		return append(n.parent.path(), slices.Index(n.parent.children, n))
	}
	return append(n.parent.path(), n.key)
}

func (n *tree) under(other *tree) bool { return n != nil && (n == other || n.parent.under(other)) }

func (n *tree) all() []*tree {
	all := []*tree{n}
	for _, child := range n.children {
		all = append(all, child.all()...)
	}
	return all
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// reread returns a text's tree as the YAML library alone sees it.
func reread(y *yaml.Node) *tree {
	n := &tree{json: y.Value}
	switch y.Tag {
	case "!!map":
		n.brackets = "{}"
		for i := 0; i < len(y.Content); i += 2 {
			n.children = append(n.children, reread(y.Content[i+1]))
			n.children[i/2].key = y.Content[i].Value
		}
	case "!!seq":
		n.brackets = "[]"
		for _, item := range y.Content {
			n.children = append(n.children, reread(item))
		}
	case "!!null":
		n.json = "null"
	case "!!str":
		n.json = quoted(y.Value)
	}
	return n
}

var awkward = []string{
	"word", "two plain words", "größe 大きさ", "", " padded ", "a: b", "a #b", "{{ x }}", "it's", `say "hi"`, `back\slash`,
	"- dash", "yes", "null", "true", "007", "1.10", "2026-01-01", "a, b", "[x]", "*star", "&and", "!bang", "|", "colon:",
	"one\ntwo", "one\ntwo\n", "one\n\n  two\n", "kept\n\n", " lead\nx", "tab\there", "esc\x1b", "cr\r\nlf", "sep\u2028", "<<", "---",
}

// An author makes up documents, and writes them in a mix of styles. Each line has an owner.
type author struct {
	*rand.Rand
	json   bool
	unit   string
	serial int
	lines  []string
	owners []*tree
}

func (a *author) chance(n int) bool { return a.IntN(n) == 0 }

func (a *author) name() string {
	a.serial++
	return []string{"k", "key ", "ü", "k: ", "#"}[a.IntN(10)%5*a.IntN(2)] + strconv.Itoa(a.serial)
}

func (a *author) tree(depth int) *tree {
	switch n := a.IntN(10); {
	case depth > 0 && n < 6:
		t := &tree{brackets: []string{"{}", "[]"}[n%2]}
		for range a.IntN(5) {
			t.insert(len(t.children), a.name(), a.tree(depth-1))
		}
		return t
	case a.chance(4):
		return &tree{json: []string{"null", "true", "19.90", "9007199254740993"}[a.IntN(4)]}
	}
	return &tree{json: quoted(awkward[a.IntN(len(awkward))])}
}

func (n *tree) insert(index int, key string, child *tree) {
	child.key, child.parent = key, n
	n.children = slices.Insert(n.children, index, child)
}

func (a *author) line(owner *tree, text string) {
	a.lines, a.owners = append(a.lines, text), append(a.owners, owner)
}

func (a *author) write(text string) { a.lines[len(a.lines)-1] += text }

func (a *author) comment() string {
	a.serial++
	return fmt.Sprintf("# note %d, [with]: signs", a.serial)
}

func (a *author) endLine() {
	if !a.json && a.chance(3) {
		a.write("  " + a.comment())
	}
}

func (a *author) above(owner *tree, indent string) {
	for !a.json && a.chance(4) {
		if a.chance(2) {
			a.line(owner, "")
		} else {
			a.line(owner, indent+a.comment())
		}
	}
}

var bare = regexp.MustCompile(`^\pL[\pL\d ]*[\pL\d]$`)

func (a *author) text(text string) string {
	switch {
	case a.json:
	case bare.MatchString(text) && text != "null" && text != "true" && !a.chance(4):
		return text
	case strconv.CanBackquote(text) && !strings.Contains(text, "\u2028") && a.chance(2):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return quoted(text)
}

func (a *author) flow(n *tree, indent string, spread bool) {
	var text string
	if n.brackets == "" {
		if n.json[0] == '"' && json.Unmarshal([]byte(n.json), &text) == nil {
			a.write(a.text(text))
		} else {
			a.write(n.json)
		}
		return
	}
	a.write(n.brackets[:1])
	spread = spread && len(n.children) > 0
	for i, child := range n.children {
		if spread {
			a.endLine()
			a.above(n, indent+a.unit)
			a.line(child, indent+a.unit)
		} else if i > 0 {
			a.write(" ")
		}
		if n.brackets == "{}" {
			a.write(a.text(child.key) + ": ")
		}
		a.flow(child, indent+a.unit, spread && !a.chance(3))
		if i < len(n.children)-1 || !a.json && a.chance(5) {
			a.write(",")
		}
	}
	if spread {
		a.endLine()
		a.line(n, indent)
	}
	a.write(n.brackets[1:])
}

// block writes a collection with an entry a line, the first on the current line if afterDash.
func (a *author) block(n *tree, indent string, afterDash bool) {
	for i, child := range n.children {
		if i > 0 || !afterDash {
			a.above(n, indent)
			a.line(child, indent)
		} else {
			a.owners[len(a.owners)-1] = child
		}
		if n.brackets == "{}" {
			a.write(a.text(child.key) + ":")
		} else {
			a.write("-")
		}
		a.value(child, indent)
	}
}

func (a *author) value(n *tree, indent string) {
	item := n.parent.brackets == "[]"
	switch open := len(n.children) > 0 && !a.chance(3); {
	case open && item && !a.chance(4):
		a.write(" ")
		a.block(n, indent+"  ", true)
	case open && !item && n.brackets == "[]" && a.chance(2):
		a.endLine()
		a.block(n, indent, false)
	case open:
		a.endLine()
		a.block(n, indent+a.unit, false)
	case n.json == `"one\ntwo\n"` || n.json == `"two plain words"` && a.chance(2):
		header, lines := " |", []string{"one", "two"}
		if n.json != `"one\ntwo\n"` {
			header, lines = " >-", []string{"two", "plain words"}
		}
		a.write(header)
		a.endLine()
		for _, line := range lines {
			a.line(n, indent+a.unit+line)
		}
	case n.json == `"two plain words"`:
		a.write(" two plain")
		a.line(n, indent+a.unit+"words")
	case n.json == "null" && a.chance(2):
		a.endLine()
	default:
		a.write(" ")
		a.flow(n, indent+" ", a.chance(3))
		a.endLine()
	}
}

// change makes one random change to the model. It returns the operation, the collection that holds
// the change, and the part whose own lines may go.
func (a *author) change(root *tree) (op edit.Op, holder, gone *tree) {
	all := root.all()
	n := all[a.IntN(len(all))]
	value := a.tree(2)
	if n == root || n.brackets != "" && a.chance(2) {
		key, index := a.name(), a.IntN(len(n.children)+1)
		op = edit.Op{Verb: edit.Add, Value: json.RawMessage(value.String())}
		if n.brackets == "{}" && index > 0 {
			op.After = n.children[index-1].key
		} else if n.brackets == "{}" {
			index = len(n.children)
		}
		n.insert(index, key, value)
		op.Path = value.path()
		return op, n, nil
	}
	op.Path, holder = n.path(), n.parent
	index := slices.Index(holder.children, n)
	holder.children = slices.Delete(holder.children, index, index+1)
	switch verb := a.IntN(4); {
	case verb == 0:
		op.Verb = edit.Remove
	case verb == 1:
		op.Verb, op.Index = edit.Move, a.IntN(len(holder.children)+1)
		holder.insert(op.Index, n.key, n)
		return op, holder, nil
	case verb == 2 && holder.brackets == "{}":
		op.Verb, op.To = edit.Rename, a.name()
		holder.insert(index, op.To, n)
	default:
		op.Verb, op.Value = edit.Set, json.RawMessage(value.String())
		holder.insert(index, n.key, value)
	}
	return op, holder, n
}

var notes = regexp.MustCompile(`# note \d+,`)

// checkLines verifies that the lines outside holder are as they were, that those of the changed
// part's neighbours differ at most by a dash or a comma, and that only that part lost comments.
func (a *author) checkLines(t *testing.T, edited string, op edit.Op, holder, gone *tree) {
	rest := strings.Split(edited, "\n")
	loosely := func(line string) string { return strings.ReplaceAll(strings.TrimLeft(line, " \t-"), ",", "") }
	present := map[string]bool{}
	for _, line := range rest {
		present[loosely(line)] = true
	}
	for i, line := range a.lines {
		owner, below := a.owners[i], i
		for below < len(a.lines)-1 && strings.HasPrefix(strings.TrimSpace(a.lines[below]), "#") {
			below++
		}
		if op.Verb == edit.Remove && a.owners[below] == gone { // the comments right above a part are its own
			owner = gone
		}
		for _, note := range notes.FindAllString(line, -1) {
			if !strings.Contains(edited, note) && (op.Verb == edit.Rename || !owner.under(gone)) {
				t.Errorf("lost %q", note)
			}
		}
		switch {
		case strings.TrimSpace(line) == "" && owner.under(holder), holder.under(owner), owner.under(gone):
		case owner.under(holder):
			if !present[loosely(line)] {
				t.Errorf("changed a neighbour's line %q", line)
			}
		default:
			at := slices.Index(rest, line)
			if at < 0 {
				t.Errorf("changed or moved the line %q", line)
			}
			rest = rest[at+1:]
		}
	}
}

func TestRandomEditsTouchOnlyTheirOwnLines(t *testing.T) {
	for seed := range uint64(1500) {
		a := &author{Rand: rand.New(rand.NewPCG(seed, 1))}
		a.json, a.unit = a.chance(5), strings.Repeat(" ", 2+a.IntN(3))
		root := &tree{brackets: "{}"}
		for range 1 + a.IntN(3) {
			root.insert(0, a.name(), a.tree(3))
		}
		if a.json {
			a.line(root, "")
			a.flow(root, "", true)
		} else {
			a.block(root, "", false)
		}
		source := strings.Join(a.lines, "\n") + "\n"

		op, holder, gone := a.change(root)
		ops := []edit.Op{op}
		for seed%2 == 1 && len(ops) < 6 {
			op, _, _ := a.change(root)
			ops = append(ops, op)
		}
		edited, err := edit.Apply([]byte(source), ops...)
		var document yaml.Node
		if err == nil {
			err = yaml.Load(edited, &document)
		}
		switch {
		case err != nil:
			t.Error(err)
		case reread(document.Content[0]).String() != root.String():
			t.Errorf("got  %s\nwant %s", reread(document.Content[0]), root)
		case a.json && !json.Valid(edited):
			t.Error("the file is no longer JSON")
		case len(ops) == 1:
			a.checkLines(t, string(edited), op, holder, gone)
		}
		if t.Failed() {
			batch, _ := json.Marshal(ops)
			t.Fatalf("seed %d, %s\n%s\nbecame\n%s", seed, batch, source, edited)
		}
	}
}
