package expression

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/value"
)

// maxOptions bounds a list of options. Typing on narrows it.
const maxOptions = 200

// A Completion is what may be typed at a cursor.
type Completion struct {
	Options []Option `json:"options"`
	// Rest is the start of the text after the cursor, which an option replaces too.
	Rest string `json:"rest,omitempty"`
	Call *Help  `json:"call,omitempty"` // the function within whose brackets the cursor is
}

// An Option is a field, a key or a function.
type Option struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`           // field, key or function
	Type     string `json:"type,omitempty"` // in words; of a function, its signature
	Help     string `json:"help,omitempty"`
	Sample   string `json:"sample,omitempty"`   // shortened
	Replaces string `json:"replaces,omitempty"` // the end of the text before the cursor
	Insert   string `json:"insert"`             // goes before the cursor
	Closing  string `json:"closing,omitempty"`  // goes after it

	sample any
}

// Complete lists what may be typed between two texts. Outside of braces that is nothing.
func (s *Site) Complete(before, after string) Completion {
	out := Completion{Options: []Option{}}
	code, open := openHole(before)
	if s.Language == JavaScript {
		code, open = before[strings.LastIndex(before, "\n")+1:], true
	}
	if !open || len(code) > maxSource {
		return out
	}
	c := scan(code)
	out.Rest = after[:len(after)-len(strings.TrimLeftFunc(after, inWord))]
	if c.quote >= 0 {
		out.Options = append(out.Options, s.quotedKeys(&c)...)
		out.Rest = restOfKey.FindString(after)
	} else {
		out.Options = append(out.Options, s.words(&c)...)
	}
	if s.Language == JavaScript {
		return out
	}
	for _, l := range slices.Backward(c.levels) {
		if help, found := helps()[l.callee]; found && out.Call == nil {
			out.Call = &help
		}
	}
	ahead, _, _ := strings.Cut(after, "{{")
	for i := range out.Options {
		o := &out.Options[i]
		if o.Kind == "function" && strings.HasPrefix(after[len(out.Rest):], "(") {
			o.Insert, o.Closing = o.Name, ""
		}
		if !strings.Contains(ahead, "}}") && len(c.levels) == 1 {
			o.Closing += " }}"
		}
		if o.Replaces == code {
			o.Insert = " " + o.Insert
		}
	}
	return out
}

var restOfKey = regexp.MustCompile(`^[^"'\[\]{}\n]*["']\]`)

// words completes a name, or what follows a dot.
func (s *Site) words(c *cursor) []Option {
	head, word := cutWord(c.operand(c.level(), len(c.code)))
	holder, dotted := strings.CutSuffix(head, ".")
	switch {
	case head == "#":
		return nil
	case !dotted && head == "" && (word != "" && Identifier(word) || word == "" && expectsOperand(c.code)):
		return matching(slices.Concat(c.variables(), s.fields(), s.functions(0)), word, word)
	case !dotted:
		return nil
	}
	holder, optional := strings.CutSuffix(holder, "?")
	sample, blank := s.probe(c.inContext(cmp.Or(holder, "#")))
	options := matching(slices.Concat(keys(sample, blank), s.functions(cmp.Or(kindOf(blank)&^null, kindOf(sample)))), word, word)
	for i := range options {
		if o := &options[i]; o.Kind == "key" && !Identifier(o.Name) {
			if o.Insert = subscript(o.Name); holder == "" {
				o.Insert = "#" + o.Insert
			}
			if !optional {
				o.Replaces = "." + word
			}
		}
	}
	return options
}

// expectsOperand reports whether code ends in something other than a whole operand.
func expectsOperand(code string) bool {
	head, word := cutWord(strings.TrimSpace(code))
	if word != "" {
		return Keyword(word) && !slices.Contains([]string{"true", "false", "nil", "let", "result", "input"}, word)
	}
	return strings.TrimRight(head, ")]}\"'`#") == head
}

// quotedKeys completes a key that is written as in row["Wished for"].
func (s *Site) quotedKeys(c *cursor) []Option {
	inner := c.level()
	if len(c.levels) == 1 || inner.start != c.quote || c.code[c.quote-1] != '[' {
		return nil
	}
	holder := strings.TrimSuffix(c.operand(&c.levels[len(c.levels)-2], c.quote-1), "?.")
	options := matching(keys(s.probe(c.inContext(holder))), c.code[c.quote+1:], c.code[c.quote-1:])
	for i := range options {
		options[i].Insert = subscript(options[i].Name)
	}
	c.levels = c.levels[:len(c.levels)-1] // each option closes it
	return options
}

func subscript(key string) string { return "[" + string(value.Encode(key)) + "]" }

var declaration = regexp.MustCompile(`\blet\s+([\pL_][\pL\d_]*)\s*=`)

func (c *cursor) variables() (options []Option) {
	for _, l := range c.levels {
		for _, match := range declaration.FindAllStringSubmatch(l.lets, -1) {
			options = append(options, Option{Name: match[1], Kind: "field", Insert: match[1]})
		}
	}
	return options
}

func (s *Site) fields() []Option {
	options := make([]Option, len(s.Names))
	for i, n := range s.Names {
		options[i] = Option{Name: n.Name, Kind: "field", Type: Type{n.Field.Type, n.Field.Collect}.String(), Help: n.Help, Insert: n.Name, sample: n.Sample}
	}
	return options
}

// keys lists the keys that a value has in its sample or is declared to have.
func keys(sample, blank any) []Option {
	found, _ := sample.(map[string]any)
	declared, _ := blank.(map[string]any)
	names := slices.AppendSeq(slices.Collect(maps.Keys(found)), maps.Keys(declared))
	slices.Sort(names)
	var options []Option
	for _, name := range slices.Compact(names) {
		options = append(options, Option{Name: name, Kind: "key", Type: cmp.Or(typeWord(found[name]), typeWord(declared[name])), Insert: name, sample: found[name]})
	}
	return options
}

// functions lists the functions, or the methods of a kind of value.
func (s *Site) functions(receiver kind) (options []Option) {
	if s.Language != Templates {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(helps())) {
		bare, method := strings.CutPrefix(name, ".")
		// A date's methods take text too, but few texts are dates.
		if method != (receiver != 0) || method && functions()[name][0].param(0)&^text&receiver == 0 {
			continue
		}
		help := helps()[name]
		o := Option{Name: bare, Kind: "function", Type: help.Signature, Help: help.Text, Insert: bare + "(", Closing: ")"}
		if strings.HasSuffix(help.Signature, "()") {
			o.Insert, o.Closing = bare+"()", ""
		}
		options = append(options, o)
	}
	return options
}

// matching keeps the options that hold a word, in any case. Those that start with it come first.
func matching(all []Option, word, replaces string) []Option {
	var whole, starting, holding []Option
	for _, o := range all {
		switch at := strings.Index(strings.ToLower(o.Name), strings.ToLower(word)); {
		case o.Name == word:
			whole = append(whole, o)
		case at == 0:
			starting = append(starting, o)
		case at > 0:
			holding = append(holding, o)
		}
	}
	found := slices.Concat(whole, starting, holding)
	found = found[:min(len(found), maxOptions)]
	for i := range found {
		if found[i].Replaces = replaces; found[i].sample != nil {
			found[i].Sample = shorten(found[i].sample, 60)
		}
	}
	return found
}

// Readable lists each name, and after it the keys of its value.
func (s *Site) Readable() []Option {
	const keysOfEach = 50
	options := []Option{}
	for _, field := range s.fields() {
		all := []Option{field}
		if n := s.name(field.Name); n.Field.Type == value.JSON {
			for _, key := range keys(s.probe(n.Name)) {
				if key.Insert = n.Name + "." + key.Name; !Identifier(key.Name) {
					key.Insert = n.Name + subscript(key.Name)
				}
				if all = append(all, key); len(all) > keysOfEach {
					break
				}
			}
		}
		options = append(options, matching(all, "", "")...)
	}
	return options
}
