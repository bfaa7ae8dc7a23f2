package check

import (
	"cmp"
	"fmt"
	"slices"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A site is the scope that a step's expressions have at a path and below it.
type site struct {
	path workflow.Path
	node *node
	scope
}

func (c *checker) noteSite(n *node, s scope, at place) {
	c.sites = append(c.sites, site{at.path, n, s})
}

// A Site is a place where expressions are written.
type Site struct {
	expression.Site
	Step string // its nested id; empty outside of steps
	// OwnResult says that the name `result` is the step's own, and not that of a page or a lookup.
	OwnResult bool
	// TriggerItem says that the name `item` is what the trigger found.
	TriggerItem bool
}

// SiteAt returns the names that can be read at a path, which need not be in the file yet.
func (r Report) SiteAt(path workflow.Path) *Site {
	var found *site
	for i, s := range r.checker.sites {
		if leadsTo(s.path, path) && (found == nil || len(s.path) > len(found.path)) {
			found = &r.checker.sites[i]
		}
	}
	if found == nil {
		return &Site{}
	}
	n := found.node
	out := &Site{Step: n.at.step, TriggerItem: found.flow == nil && r.checker.workflow.Trigger.Type.Polls()}
	out.Names = r.checker.namesIn(found.scope)
	switch under := func(key string) bool { return leadsTo(n.at.in(key).path, path) }; {
	case n.Agent != nil && under("agent"):
		out.Language = expression.Mentions
	case n.Code != nil && under("code"):
		out.Language = expression.JavaScript
		out.Names = slices.DeleteFunc(out.Names, func(name expression.Name) bool { return !slices.Contains(n.Code.Input, name.Name) })
	case under("result"):
		out.OwnResult = true
	}
	return out
}

func leadsTo(start, path workflow.Path) bool {
	return len(start) <= len(path) && slices.EqualFunc(start, path[:len(start)], func(a, b any) bool { return a == b || fmt.Sprint(a) == fmt.Sprint(b) })
}

var localHelp = map[string]string{
	"result":          "What came back",
	"input":           "The flow's arguments",
	"arguments":       "The arguments of the call",
	"idempotency_key": "The key that was sent with the write",
	"page":            "The number of the page",
	"since":           "The time from which to look for new items",
	"cursor":          "Where the last poll left off",
	"items":           "The items that this poll found",
}

func (c *checker) namesIn(s scope) (names []expression.Name) {
	for l := s.locals; l != nil; l = l.outer {
		if s.local(l.name) != l {
			continue
		}
		name := expression.Name{Name: l.name, Field: l.field, Help: cmp.Or(localHelp[l.name], "The current item"), Schema: c.shapes[l.field].schema}
		if l.name == "input" && s.flow != nil {
			name.Schema = (&value.Field{Type: value.JSON, Schema: c.catalog.tools[s.tool].Schema}).JSONSchema()
		}
		names = append(names, name)
	}
	for _, name := range s.names {
		if field := s.fields[name]; s.local(name) == nil {
			names = append(names, expression.Name{Name: name, Field: field, Help: field.Description, Schema: c.shapes[field].schema, Sample: field.Default})
		}
	}
	return names
}
