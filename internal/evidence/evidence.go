// Package evidence finds where a value has stood: in a field, a file's text or a tool's result. It is
// pure, and errs towards finding nothing.
package evidence

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/value"
)

// A Kind says what an entry tells of a value.
type Kind string

// The kinds. A Source has one of the first five.
const (
	Field       Kind = "field"
	File        Kind = "file"
	Result      Kind = "result"
	Instruction Kind = "instruction" // an agent's
	Fixed       Kind = "fixed"       // by the workflow
	Computed    Kind = "computed"    // by the workflow; if from what a model wrote, entries for those fields follow
	Edited      Kind = "edited"      // by an approver
	Unseen      Kind = "unseen"      // one part of an argument stood nowhere, though others did
	Unchecked   Kind = "unchecked"   // there was too much to search
	Withheld    Kind = "withheld"    // it stands only where approvers cannot look
)

// A Source is something that no model wrote.
type Source struct {
	Kind     Kind   `json:"kind"`
	Name     string `json:"name"` // of the field, the file or the tool
	Value    any    `json:"value,omitempty"`
	External bool   `json:"external,omitempty"`
	Private  bool   `json:"private,omitempty"` // approvers may not read it

	// Sent holds the arguments that a model chose for the call. Its result does not vouch for them, nor does
	// a later field, which may hold that result. If the call Writes, no later source does.
	Sent   map[string]any `json:"sent,omitempty"`
	Writes bool           `json:"writes,omitempty"`
}

// An Entry is one thing that is known of where an argument came from.
type Entry struct {
	Kind    Kind   `json:"kind"`
	Source  string `json:"source"`
	Path    string `json:"path,omitempty"` // within the source, such as lines[0].price
	Part    string `json:"part,omitempty"` // of an argument that is a list or an object
	Excerpt string `json:"excerpt"`
	// Highlight is where the value starts and ends in Excerpt, in Unicode code points.
	Highlight []int `json:"highlight,omitempty"`
	External  bool  `json:"external,omitempty"`
	Private   bool  `json:"private,omitempty"` // approvers are not shown the words round it
	// Loose says that the source could also be read otherwise, as 03/04/2026 can.
	Loose bool `json:"loose,omitempty"`
}

const (
	maxParts   = 50 // of one argument
	maxEntries = 4  // for one part
	leafCost   = 100
)

// A Corpus is a list of sources, oldest first, made ready for several searches.
type Corpus struct{ sources []prepared }

type prepared struct {
	Source
	held, sent []leaf
}

// Read prepares sources, which are in the order in which they came about.
func Read(sources ...Source) *Corpus {
	c := &Corpus{}
	for _, s := range sources {
		c.sources = append(c.sources, prepared{s, leaves(s.Value, true), leaves(s.Sent, true)})
	}
	return c
}

// Find returns where a value stands, once for each name of a source. The list is empty if no part of it does.
func (c *Corpus) Find(v any) []Entry { return c.FindBeside(v, nil) }

// FindBeside is Find for a value of which the workflow has fixed some parts. Those are in fixed, at the same paths.
func (c *Corpus) FindBeside(v, fixed any) []Entry {
	parts, entries, seen := leaves(v, false), []Entry{}, false
	isFixed := map[string]bool{}
	for _, part := range leaves(fixed, false) {
		isFixed[part.path.String()] = true
	}
	for _, part := range parts[:min(len(parts), maxParts)] {
		if at := part.path.String(); isFixed[at] {
			entries, seen = append(entries, Entry{Kind: Fixed, Source: "workflow", Part: at}), true
			continue
		}
		found := c.find(part, "")
		if seen = seen || len(found) > 0; len(found) == 0 {
			found = []Entry{{Kind: Unseen, Source: "model", Part: part.path.String(), Excerpt: value.Brief(part.value)}}
		}
		slices.SortStableFunc(found, func(a, b Entry) int { return rank(a) - rank(b) })
		entries = append(entries, found[:min(len(found), maxEntries)]...)
	}
	if !seen {
		entries = entries[:0]
	}
	if len(parts) > maxParts {
		entries = append(entries, Entry{Kind: Unchecked, Source: "run", Excerpt: strconv.Itoa(len(parts)-maxParts) + " more values"})
	}
	return entries
}

func rank(e Entry) int {
	if e.Private {
		return 1
	}
	return 0
}

// Sent reports whether a model has given any part of a value to a tool.
func (c *Corpus) Sent(v any) bool {
	parts := leaves(v, false)
	return slices.ContainsFunc(parts[:min(len(parts), maxParts)], func(part leaf) bool {
		want := wantedOf(part)
		return slices.ContainsFunc(c.sources, func(s prepared) bool { return s.echoes(want) })
	})
}

func (s prepared) echoes(want wanted) bool {
	_, at := want.among(s.sent)
	return at.found()
}

func (c *Corpus) find(part leaf, only string) (entries []Entry) {
	want, sent := wantedOf(part), false
	for _, s := range c.sources {
		echo := s.echoes(want)
		if sent = sent || echo; echo && s.Writes {
			break
		}
		if echo || sent && s.Kind == Field {
			continue
		}
		listed := slices.IndexFunc(entries, func(e Entry) bool { return e.Source == s.Name && e.Kind == s.Kind && e.Private == s.Private })
		if only != "" && s.Name != only || listed >= 0 && !entries[listed].Loose {
			continue
		}
		in, at := want.among(s.held)
		if !at.found() {
			continue
		}
		e := Entry{Kind: s.Kind, Source: s.Name, Path: in.path.String(), Part: part.path.String(), External: s.External, Private: s.Private, Loose: at.loose}
		if s.Kind == Instruction {
			e.Path = ""
		}
		if e.Excerpt, e.Highlight = excerpt(in.text, at); listed >= 0 {
			entries[listed] = e
		} else {
			entries = append(entries, e)
		}
	}
	return entries
}

// Take takes the cost of searching a value out of some room, if it fits. A byte of text costs 1.
func Take(v any, room *int) bool {
	left := *room
	var fits func(v any) bool
	fits = func(v any) bool {
		left -= leafCost
		switch v := v.(type) {
		case string:
			left -= len(v)
		case []any:
			return !slices.ContainsFunc(v, func(item any) bool { return !fits(item) })
		case map[string]any:
			for _, item := range v {
				if !fits(item) {
					return false
				}
			}
		}
		return left >= 0
	}
	if !fits(v) || left < 0 {
		return false
	}
	*room = left
	return true
}

// A leaf is one text, number or boolean within a value.
type leaf struct {
	path         *path
	value        any
	text, folded string
}

// leaves leaves out what is blank. With keys, it takes those too that are data, such as an id or an address.
func leaves(v any, keys bool) (all []leaf) {
	var walk func(v any, at *path)
	walk = func(v any, at *path) {
		switch v := v.(type) {
		case nil:
		case []any:
			for i, item := range v {
				walk(item, &path{outer: at, index: i})
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if keys && strings.ContainsAny(key, "@0123456789") {
					walk(key, at)
				}
				walk(v[key], &path{outer: at, key: cmp.Or(key, `""`)})
			}
		case json.Number:
			all = append(all, leaf{at, v, string(v), string(v)})
		default:
			if text := value.Format(v); strings.TrimSpace(text) != "" {
				all = append(all, leaf{at, v, text, fold(text)})
			}
		}
	}
	walk(v, nil)
	return all
}

// A path is spelled out only for the few leaves that match.
type path struct {
	outer *path
	key   string
	index int
}

func (p *path) String() string {
	switch {
	case p == nil:
		return ""
	case p.key == "":
		return p.outer.String() + "[" + strconv.Itoa(p.index) + "]"
	case p.outer == nil:
		return p.key
	}
	return p.outer.String() + "." + p.key
}
