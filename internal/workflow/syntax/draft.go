package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Draft is a copy of a file's tree that may be changed. Change its nodes in place, and move an
// entry only within its own collection: what they were copied from decides which text is kept.
type Draft struct {
	Root *Node

	file *File
	// copies maps each node under an anchor to its copy at the anchor, not at an alias.
	copies map[*Node]*Node
	// unended is whether the text lacked the final line break that file has.
	unended bool
}

// NewDraft reads a text as Read does.
func NewDraft(text string, aliasBytes int) (*Draft, error) {
	d := &Draft{copies: map[*Node]*Node{}, unended: text != "" && lineStart(text, len(text)) < len(text)}
	if d.unended {
		text += lineBreak(text)
	}
	var err error
	if d.file, err = read(&File{text: text, exact: true}, aliasBytes); err != nil {
		return nil, err
	}
	d.Root = d.copy(d.file.Root, false)
	return d, nil
}

func (d *Draft) copy(n *Node, anchored bool) *Node {
	if n == nil {
		return nil
	}
	c := &Node{Kind: n.Kind, Text: n.Text, origin: n}
	if anchored = anchored || n.anchor != ""; anchored && d.copies[n] == nil {
		d.copies[n] = c
	}
	for _, e := range n.Entries {
		c.Entries = append(c.Entries, &Entry{Key: d.copy(e.Key, anchored), Value: d.copy(e.Value, anchored), origin: e})
	}
	return c
}

// now returns what has become of one of the file's nodes.
func (d *Draft) now(n *Node) *Node {
	if c := d.copies[n]; c != nil {
		return c
	}
	return n
}

// Assign gives n the content of value. The entries that stay keep their text, and those of a map
// their order too.
func (n *Node) Assign(value *Node) {
	old := n.Entries
	if n.Kind != value.Kind {
		old = nil
	}
	n.Kind, n.Text, n.Entries = value.Kind, value.Text, nil
	switch n.Kind {
	case Map:
		n.assignMap(old, value)
	case List:
		n.assignList(old, value)
	}
}

func (n *Node) assignMap(old []*Entry, value *Node) {
	has := map[string]bool{}
	for _, e := range old {
		if v := value.Get(e.Key.Text); v != nil && !has[e.Key.Text] {
			e.Value.Assign(v)
			n.Entries, has[e.Key.Text] = append(n.Entries, e), true
		}
	}
	for _, e := range value.Entries {
		if !has[e.Key.Text] {
			n.Entries, has[e.Key.Text] = append(n.Entries, NewEntry(NewText(e.Key.Text), e.Value)), true
		}
	}
}

// assignList pairs equal items first, then those that are most alike, and then what is left at the same index.
func (n *Node) assignList(old []*Entry, value *Node) {
	unused := map[string][]int{}
	for i, e := range old {
		text := string(e.Value.JSON())
		unused[text] = append(unused[text], i)
	}
	n.Entries, old = make([]*Entry, len(value.Entries)), slices.Clone(old)
	for i := 0; i < len(value.Entries) && len(old) > 0; i++ {
		if text := string(value.Entries[i].Value.JSON()); len(unused[text]) > 0 {
			j := unused[text][0]
			n.Entries[i], old[j], unused[text] = old[j], nil, unused[text][1:]
		}
	}
	n.pairAlike(old, value)
	for i, e := range value.Entries {
		if n.Entries[i] == nil && i < len(old) && old[i] != nil {
			n.Entries[i] = old[i]
			n.Entries[i].Value.Assign(e.Value)
		} else if n.Entries[i] == nil {
			n.Entries[i] = NewEntry(nil, e.Value)
		}
	}
}

// pairAlike fills a list's open places with the old maps that share the most entries with theirs. So an item
// that was changed as well as moved keeps its own comments, and does not get those of a removed one.
func (n *Node) pairAlike(old []*Entry, value *Node) {
	const mostPairs = 1 << 14
	if len(old)*len(value.Entries) > mostPairs {
		return
	}
	type pair struct{ now, was, shared int }
	var pairs []pair
	for i, e := range value.Entries {
		for j, was := range old {
			if n.Entries[i] == nil && was != nil {
				pairs = append(pairs, pair{i, j, sharedEntries(e.Value, was.Value)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.shared - a.shared })
	for _, p := range pairs {
		if p.shared > 0 && n.Entries[p.now] == nil && old[p.was] != nil {
			n.Entries[p.now], old[p.was] = old[p.was], nil
			n.Entries[p.now].Value.Assign(value.Entries[p.now].Value)
		}
	}
}

func sharedEntries(a, b *Node) (count int) {
	if a.Kind != Map || b.Kind != Map {
		return 0
	}
	for _, e := range a.Entries {
		if other := b.Get(e.Key.Text); other != nil && Equal(e.Value, other) {
			count++
		}
	}
	return count
}

// NewEntry returns an entry for a draft, with a copy of value. The key is nil for a list's item.
func NewEntry(key, value *Node) *Entry {
	e := &Entry{Key: key, Value: &Node{}}
	e.Value.Assign(value)
	return e
}

// Equal reports whether two nodes hold the same, in the same order. Merged keys have no order.
func Equal(a, b *Node) bool {
	switch {
	case a.Kind != b.Kind || len(a.Entries) != len(b.Entries):
		return false
	case a.Kind == Bool:
		return strings.EqualFold(a.Text, b.Text)
	case a.Scalar():
		return a.Kind == Null || a.Text == b.Text
	}
	unordered := a.merges() || b.merges()
	for i, e := range a.Entries {
		other := b.Entries[i]
		if e.Key != nil && e.Key.Text != other.Key.Text {
			if other = b.Entry(e.Key.Text); !unordered || other == nil {
				return false
			}
		}
		if !Equal(e.Value, other.Value) {
			return false
		}
	}
	return true
}

func (n *Node) merges() bool {
	return slices.ContainsFunc(n.written, func(e *Entry) bool { return e.merge })
}

// Text returns the file's text with the draft's changes. It reads that text again, and returns an
// error if it does not hold exactly what the draft does.
func (d *Draft) Text(aliasBytes int) (string, error) {
	// A block of text would swallow a comment that is indented below it, so there is a second try.
	for _, careful := range []bool{false, true} {
		text := newWriter(d, careful).document()
		candidates := []string{text}
		if d.unended {
			candidates = []string{strings.TrimSuffix(text, lineBreak(text)), text}
		}
		for _, candidate := range candidates {
			f, err := Read(candidate, aliasBytes)
			if bad, ok := errors.AsType[*Error](err); ok && bad.TooLarge {
				return "", err
			}
			if err == nil && Equal(d.Root, f.Root) && (f.json || !d.file.json) {
				return candidate, nil
			}
		}
	}
	return "", d.obstacle()
}

// obstacle says why the draft could not be written.
func (d *Draft) obstacle() error {
	present := map[*Node]bool{}
	var inherited *Node
	d.Root.Walk(func(n *Node) {
		present[n.origin] = present[n.origin] || d.copies[n.origin] == n
		if was := n.origin; was != nil && was.merges() && !Equal(n, was) {
			inherited = was
		}
	})
	for _, anchor := range d.file.anchors {
		if now := d.copies[anchor]; now != nil && (!present[anchor] || !Equal(now, anchor)) {
			return fmt.Errorf("the anchor &%s on line %d is used elsewhere too, and this would change those places; edit it in the text", anchor.anchor, anchor.Line)
		}
	}
	if inherited != nil {
		return fmt.Errorf("the map on line %d gets keys by <<, which cannot be taken from it alone; edit it in the text", inherited.Line)
	}
	return errors.New("this part of the file is written in a way that the change would spoil; edit it in the text")
}

// Walk visits n and every value in it.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, e := range n.Entries {
		e.Value.Walk(visit)
	}
}
