package syntax

import (
	"cmp"
	"strings"
)

// A stretch is the lines of one entry of an indented collection, and those that lead up to them.
type stretch struct {
	gap  string // blank lines and the comments among them, which stay in their place
	head string // the comments right above the entry, which move and go with it
	end  int
}

// indented returns the new text for text[from:to], the lines of a collection that has an entry a
// line. Comments above its first entry count as that entry's down from floor.
func (w *writer) indented(n *Node, floor int) (from, to int, lines string) {
	written := n.origin.written
	first := written[0].start
	indent := strings.Repeat(" ", first-lineStart(w.text, first))
	afterDash := strings.TrimSpace(w.text[first-len(indent):first]) != ""
	stretches := make(map[*Entry]*stretch, len(written))
	for i, e := range written {
		start := lineStart(w.text, e.start)
		head := w.headStart(start, max(to, floor))
		if i == 0 {
			from, to = head, head
		}
		s := &stretch{gap: w.text[min(to, head):head], head: w.text[head:start], end: w.entryEnd(e, len(indent))}
		stretches[e], to = s, s.end
	}
	lines = w.arrange(n, stretches, indent)
	if afterDash {
		return first, to, strings.TrimPrefix(lines, indent)
	}
	return from, to, lines
}

// headStart returns the start of the comment lines right above the line at start.
func (w *writer) headStart(start, floor int) int {
	for start > floor {
		above := lineStart(w.text, len(strings.TrimSuffix(w.text[:start-1], "\r")))
		if !strings.HasPrefix(strings.TrimLeft(w.text[above:start], " \t"), "#") || above < floor {
			break
		}
		start = above
	}
	return start
}

// entryEnd returns the offset after an entry's lines, and after the comments indented below them.
func (w *writer) entryEnd(e *Entry, indent int) int {
	end := nextLine(w.text, e.Value.end)
	for at := end; at < len(w.text); at = nextLine(w.text, at) {
		line := w.text[at:lineEnd(w.text, at)]
		depth := len(indentation(line))
		if depth == len(line) {
			continue
		}
		if line[depth] != '#' || depth <= indent {
			break
		}
		end = nextLine(w.text, at)
	}
	return end
}

// arrange writes the entries of an indented collection in their new order.
func (w *writer) arrange(n *Node, stretches map[*Entry]*stretch, indent string) string {
	var out strings.Builder
	written, entries := n.origin.written, w.toWrite(n)
	kept := surviving(entries)
	next := 0 // of the places in written, the first that is not yet filled or given up
	gap := func() {
		if text := stretches[written[next]].gap; out.Len() > 0 || strings.Contains(text, "#") {
			out.WriteString(text)
		}
	}
	skipRemoved := func() {
		for ; next < len(written) && !kept[written[next]]; next++ {
			if strings.Contains(stretches[written[next]].gap, "#") {
				gap()
			}
		}
	}
	for _, e := range entries {
		if e.origin != nil {
			skipRemoved()
			gap()
			next++
			out.WriteString(stretches[e.origin].head + indent + w.entry(e, indent, stretches[e.origin].end))
			continue
		}
		blankLine := ""
		if near := stretches[written[min(max(next, 1), len(written)-1)]]; near.gap != "" && !e.Value.Scalar() && !w.careful {
			blankLine = w.newline
		}
		neighbour := written[max(next-1, 0)].Value
		text := w.freshEntry(e, indent, neighbour, n.origin.depth+1)
		if next == 0 && kept[written[0]] {
			out.WriteString(text + blankLine)
		} else if out.Len() == 0 {
			out.WriteString(text)
		} else {
			out.WriteString(blankLine + text)
		}
	}
	skipRemoved()
	return out.String()
}

// entry returns the new text of an entry that was written from its key or dash up to end.
func (w *writer) entry(e *Entry, indent string, end int) string {
	n, was := e.Value, e.origin.Value
	lead, after := "-", e.origin.start+1
	if e.Key != nil {
		after = colonEnd(w.text, e.origin.Key.end)
		lead = w.key(e, false) + w.text[e.origin.Key.end:after]
	}
	if w.stays(n) {
		return lead + w.text[after:end]
	}
	if text, ok := w.reword(n); ok {
		return lead + w.text[after:was.body] + text + w.text[was.end:end]
	}
	if patchable(n, bracketed) {
		if text := w.bracketed(n); !outgrown(len(indent+lead), w.text[was.body:was.end], text) || flat(n) {
			return lead + w.text[after:was.body] + text + w.text[was.end:end]
		}
	}
	// The value is written anew. Comments beside it stay, and so do the lines below it.
	notes, below := comments(w.text[after:was.body]), w.text[nextLine(w.text, was.end):end]
	switch {
	case patchable(n, indented):
		from, to, lines := w.indented(n, nextLine(w.text, after))
		if len(n.Entries) > 0 {
			return lead + w.text[after:from] + lines + w.text[to:end]
		}
		notes, below = comments(w.text[after:from]), lines+w.text[to:end]
		if from > lineStart(w.text, from) && lines != "" {
			below = indent + below
		}
	case was.style == block:
		notes = append(notes, comments(w.text[was.body:lineEnd(w.text, was.body)])...)
	case was.style != indented:
		notes = append(notes, comments(w.text[was.end:lineEnd(w.text, was.end)])...)
	}
	if was.anchor != "" {
		lead += " &" + was.anchor
	}
	text := w.value(e, indent, was, was.depth)
	if len(notes) > 0 {
		spaces := indentation(notes[0])
		text = text[:lineEnd(text, 0)] + cmp.Or(spaces, " ") + notes[0][len(spaces):] + text[lineEnd(text, 0):]
		for _, note := range notes[1:] {
			text += indent + strings.TrimSpace(note) + w.newline
		}
	}
	return lead + text + below
}

// outgrown reports whether a value that fitted its line no longer does, and has no anchor or alias to lose.
func outgrown(column int, was, now string) bool {
	return column+len(was) <= lineWidth && column+len(now) > lineWidth && !strings.ContainsAny(was, "\n&*")
}
