package expression

import (
	"slices"
	"strings"
	"unicode"
)

// A cursor is what the unfinished code before it says about what may follow.
type cursor struct {
	code   string
	levels []level // the whole code, and then each bracket that is still open
	quote  int     // where the text starts that is still open, or -1
}

// A level is the code within one bracket. Its numbers are offsets in the code.
type level struct {
	callee   string // of a call; a method's starts with a dot
	piped    string // what a pipe gives that call
	start    int
	argument int    // how many commas it has had
	first    string // what stands before the first of them
	lets     string // what stands before its last semicolon, and that
	from     int    // where the expression after the last comma or semicolon starts
	pipe     int    // where that has its last pipe, or 0
	chain    int    // where the operand starts that reaches to the end, such as a.b[0].c; or -1
}

// openHole returns the code of a {{ that the text leaves open.
func openHole(text string) (code string, open bool) {
	for strings.Contains(text, "{{") {
		_, _, after, err := cutHole(text)
		if err != nil {
			_, code, _ = strings.Cut(text, "{{")
			return code, true
		}
		text = after
	}
	return "", false
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// cutWord splits off the word in which a text ends.
func cutWord(text string) (head, word string) {
	head = strings.TrimRightFunc(text, inWord)
	return head, text[len(head):]
}

func scan(code string) cursor {
	c, escaped := cursor{code: code, levels: []level{{chain: -1}}, quote: -1}, false
	for i, r := range code {
		l := c.level()
		if c.quote >= 0 {
			if r == rune(code[c.quote]) && !escaped {
				c.quote = -1
			} else {
				escaped = r == '\\' && !escaped && code[c.quote] != '`'
			}
			continue
		}
		next := code[i+1:] // of the characters for which it matters
		switch {
		case strings.ContainsRune(")]}", r):
			c.levels = c.levels[:max(1, len(c.levels)-1)]
		case strings.HasPrefix(code[i:], ".."), r == '.' && strings.HasSuffix(code[:i], "."):
			l.chain = -1
		case inWord(r), strings.ContainsRune("#.\"'`([{", r), r == '?' && strings.HasPrefix(next, "."):
			c.extend(i, r)
		case r == ',':
			if l.argument++; l.argument == 1 {
				l.first = code[l.start:i]
			}
			l.from, l.pipe, l.chain = i+1, 0, -1
		case r == ';':
			l.lets, l.from, l.pipe, l.chain = code[l.start:i+1], i+1, 0, -1
		case r == '|' && !strings.HasPrefix(next, "|") && !strings.HasSuffix(code[:i], "|"):
			l.pipe, l.chain = i, -1
		default:
			l.chain = -1
		}
	}
	return c
}

func (c *cursor) level() *level { return &c.levels[len(c.levels)-1] }

// extend adds a character to the operand, which may open a text or a bracket.
func (c *cursor) extend(i int, r rune) {
	l := c.level()
	if l.chain < 0 {
		l.chain = i
	}
	switch r {
	case '"', '\'', '`':
		c.quote = i
	case '(', '[', '{':
		inner := level{start: i + 1, from: i + 1, chain: -1}
		if head, word := cutWord(c.code[l.chain:i]); r == '(' && strings.HasSuffix(head, ".") {
			inner.callee = "." + word
		} else if r == '(' {
			inner.callee = word
			if l.pipe > 0 && strings.TrimSpace(c.code[l.pipe+1:l.chain]) == "" {
				inner.piped = c.code[l.from:l.pipe]
			}
		}
		c.levels = append(c.levels, inner)
	}
}

// operand returns the operand of a level, up to an offset.
func (c *cursor) operand(l *level, end int) string {
	if l.chain < 0 {
		return ""
	}
	return c.code[l.chain:end]
}

// list returns the list whose items the level's predicate gets, or "" if it is in none.
func (l *level) list() string {
	for _, f := range functions()[l.callee] {
		if f.param(1) == predicate && l.piped != "" {
			return l.piped
		} else if f.param(1) == predicate {
			return l.first
		}
	}
	return ""
}

// inContext returns code that gives what an operand would give at the cursor: it has the same
// variables, and in a predicate the list's first item.
func (c *cursor) inContext(operand string) string {
	for _, level := range slices.Backward(c.levels) {
		operand = level.lets + operand
		if list := level.list(); list != "" {
			operand = "map(take((" + list + "), 1), (" + operand + "))[0]"
		}
	}
	return operand
}
