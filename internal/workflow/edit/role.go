package edit

import (
	"slices"

	"pawl/internal/workflow/syntax"
)

// A role says what a place in the file holds.
type role uint8

const (
	other role = iota
	top
	trigger
	fieldMap
	paramMap
	field
	chain // steps that paths connect
	step
	graph // tasks
	plan  // the nodes of a plan file
	task
	flowMap
	flow
	toolsetMap
	toolList
	binding
	ruleList
	rule
	nameList
	policy // approval or ask
	retry
)

var stepParts = map[string]role{
	"steps": chain, "tasks": graph, "tools": toolList, "rules": ruleList, "retry": retry,
	"approval": policy, "ask": policy, "input": nameList, "output": nameList, "deps": nameList,
	"knowledge": nameList, "skills": nameList, "by": nameList,
}

// parts holds the roles of fixed keys, and members those of entries that the author names or lists.
var (
	parts = map[role]map[string]role{
		top:     {"fields": fieldMap, "trigger": trigger, "steps": chain, "flows": flowMap, "toolsets": toolsetMap, "nodes": plan},
		trigger: {"form": nameList, "by": nameList},
		field:   {"options": nameList},
		step:    stepParts,
		task:    stepParts,
		flow:    {"params": paramMap, "fields": fieldMap, "steps": chain},
		binding: {"approval": policy},
		policy:  {"by": nameList, "to": nameList, "show": nameList},
		rule:    {"one_of": nameList},
	}
	members = map[role]role{
		fieldMap: field, paramMap: field, chain: step, graph: task, plan: task, flowMap: flow,
		toolsetMap: toolList, toolList: binding, ruleList: rule,
	}
)

// shorthand holds the key that a lone scalar stands for, as in `amount: number`.
var shorthand = map[role]string{field: "type", trigger: "type", binding: "tool", retry: "attempts"}

// order holds the usual order of keys, in which a new key finds its place.
var order = map[role][]string{
	top: {"name", "description", "prompt", "skill", "fields", "trigger", "steps", "flows", "toolsets", "accounts", "budget", "layout"},
	step: {
		"title", "note", "agent", "action", "set", "condition", "confirm", "wait", "tasks", "for_each", "as", "use", "input",
		"output", "tools", "with", "result", "limits", "rules", "otherwise", "steps", "max_calls", "model", "ask", "knowledge",
		"skills", "buckets", "by", "skip", "concurrency", "on_item_error", "failed", "approval", "timeout", "retry", "rounds", "on_limit",
		"on_timeout", "on_confirm", "on_error", "on_deny", "next", "label",
	},
	flow: {"description", "params", "schema", "strict", "fields", "steps", "result"},
	trigger: {
		"type", "account", "folder", "secret", "key", "reset", "cron", "every", "timezone", "missed", "overlap", "form", "by", "when",
		"responsibility", "next",
	},
	rule: {
		"is", "is_not", "one_of", "is_empty", "above", "at_least", "below", "at_most", "after", "before", "contains", "matches",
		"next", "label",
	},
}

func (r role) child(key string) role {
	if member, ok := members[r]; ok {
		return member
	}
	return parts[r][key]
}

// listed reports whether the role is that of a list, for which one item may stand.
func (r role) listed() bool { return r == toolList || r == ruleList || r == nameList || r == plan }

// usualIndex returns where a new key goes in a map: after the last key that usually comes before it.
func (r role) usualIndex(n *syntax.Node, key string) int {
	rank := slices.Index(order[r], key)
	if rank < 0 {
		return len(n.Entries)
	}
	for i, e := range slices.Backward(n.Entries) {
		if slices.Index(order[r], e.Key.Text) < rank {
			return i + 1
		}
	}
	return 0
}
