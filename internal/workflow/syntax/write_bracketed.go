package syntax

import (
	"slices"
	"strings"
)

// A spacing is what surrounds one entry in brackets, without the comma.
type spacing struct {
	above  string // whole lines, each after its line break
	before string // spaces, after a line break if the entry starts a line
	after  string // a comment on its line
}

// split cuts the text between two entries into what belongs to the first and to the second.
func split(between string) (after string, next spacing, comma bool) {
	if at := skipBlank(between, 0); at < len(between) {
		between, comma = between[:at]+between[at+1:], true
	}
	first := lineEnd(between, 0)
	if first == len(between) {
		return "", spacing{before: between}, comma
	}
	last := len(strings.TrimSuffix(between[:lineStart(between, len(between))-1], "\r"))
	return between[:first], spacing{above: between[first:last], before: between[last:]}, comma
}

// inline returns the new text of a value in brackets. If its entry starts a line, before is that
// line's break and indentation.
func (w *writer) inline(n *Node, before string) string {
	was := n.origin
	if w.stays(n) {
		return w.text[was.body:was.end]
	}
	if text, ok := w.reword(n); ok {
		return text
	}
	switch {
	case patchable(n, bracketed):
		return w.bracketed(n)
	case n.Kind == Text:
		return w.quote(n.Text, was.style, true)
	}
	return w.spread(n, before)
}

// bracketed returns the new text of a collection in [ ] or { }.
func (w *writer) bracketed(n *Node) string {
	was, entries := n.origin, w.toWrite(n)
	spacings := make(map[*Entry]*spacing, len(was.written))
	opening := &spacing{}
	previous, at := opening, was.body+1
	for _, e := range was.written {
		s := &spacing{}
		previous.after, *s, _ = split(w.text[at:e.start])
		spacings[e], previous, at = s, s, e.Value.end
	}
	var closing spacing
	var finalComma bool
	previous.after, closing, finalComma = split(w.text[at : was.end-1])

	var out strings.Builder
	if slices.EqualFunc(entries, was.written, func(e, old *Entry) bool { return e.origin == old }) {
		at = was.body
		for _, e := range entries {
			out.WriteString(w.text[at:e.origin.start] + w.bracketedEntry(e, spacings[e.origin].before))
			at = e.origin.Value.end
		}
		return out.String() + w.text[at:was.end]
	}

	first, usual := spacings[was.written[0]].before, spacings[was.written[len(was.written)-1]].before
	if len(was.written) == 1 && !startsLine(usual) {
		usual = w.comma[1:]
	}
	out.WriteString(w.text[was.body:was.body+1] + opening.after)
	commented := strings.Contains(opening.after, "#") // the last line ends in a comment
	place := func(s spacing) {
		if commented = commented && s.above == "" || strings.Contains(s.above, "#"); commented && !startsLine(s.before) {
			s.before = w.newline + strings.Repeat(" ", was.Column)
		}
		out.WriteString(s.above + s.before)
	}
	kept, next, orphans := surviving(entries), 0, ""
	skipRemoved := func() {
		for ; next < len(was.written) && !kept[was.written[next]]; next++ {
			if above := withoutHead(spacings[was.written[next]].above); strings.Contains(above, "#") {
				orphans += above
			}
		}
	}
	for i, e := range entries {
		s := spacing{before: usual}
		if e.origin != nil {
			skipRemoved()
			next++
			if s = *spacings[e.origin]; e.origin == was.written[0] {
				s.before = usual
			}
		}
		if i == 0 {
			s.before = first
		}
		s.above, orphans = orphans+s.above, ""
		place(s)
		if near := was.written[max(next-1, 0)].Value; e.origin == nil && near.Kind == e.Value.Kind && near.depth > 1 &&
			len(near.written) > 0 && !startsLine(w.text[near.start:near.end]) {
			s.before = "" // on one line, like its neighbour
		}
		out.WriteString(w.bracketedEntry(e, s.before))
		if i < len(entries)-1 || finalComma {
			out.WriteByte(',')
		}
		out.WriteString(s.after)
		commented = strings.Contains(s.after, "#")
	}
	skipRemoved()
	if closing.above = orphans + closing.above; len(entries) > 0 || commented || closing.above != "" {
		place(closing)
	}
	return out.String() + w.text[was.end-1:was.end]
}

// withoutHead returns the lines above an entry, but for the comments right above it, which are its own.
func withoutHead(above string) string {
	for start := lineStart(above, len(above)); start > 0 && strings.Contains(above[start:], "#"); start = lineStart(above, len(above)) {
		above = strings.TrimSuffix(above[:start-1], "\r")
	}
	return above
}

func startsLine(before string) bool { return strings.ContainsAny(before, "\r\n") }

func (w *writer) bracketedEntry(e *Entry, before string) string {
	if e.origin == nil {
		return w.flowKey(e) + w.spread(e.Value, before)
	}
	was := e.origin.Value
	if e.Key == nil {
		return w.text[was.start:was.body] + w.inline(e.Value, before)
	}
	between := w.text[e.origin.Key.end:was.body]
	if was.start == was.end && !w.stays(e.Value) || between == ":" && !w.file.json && !w.stays(e.Value) {
		between = w.colon
	}
	return w.key(e, true) + between + w.inline(e.Value, before)
}
