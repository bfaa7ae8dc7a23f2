package check

import (
	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// An audience is a `by`.
type audience struct {
	by     *expression.Template
	quorum int // 0 for a confirmation, which takes no role
	at     place
}

// A Headcount says how many users a list of names takes in, or how many approvers.
type Headcount func(names []string, approvers bool) int

// Understaffed warns of each written-out `by` that too few users could answer or start. It is apart from
// Check, since a file is no worse for being checked on a machine without users.
func (r Report) Understaffed(count Headcount) []workflow.Diagnostic {
	c := &checker{doc: r.checker.doc, said: map[workflow.Diagnostic]bool{}}
	for _, a := range r.checker.audiences {
		written, constant := a.by.Constant()
		if !constant {
			continue
		}
		entries, isList := written.([]any)
		if !isList {
			entries = []any{written}
		}
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = value.Format(entry)
		}
		if needed, found := max(a.quorum, 1), count(names, a.quorum > 0); found < needed {
			c.warn(a.at, "no-approver", "this takes %d of %s, and %d can answer, so it would wait until its deadline; mend the name, or add people under Users or with pawl user add NAME --role approver --group %s",
				needed, listing(names, "or"), found, names[0])
		}
	}
	if w := c.doc.Workflow; w != nil && len(w.Trigger.By) > 0 && count(w.Trigger.By, false) == 0 {
		c.warn(place{}.in("trigger", "by"), "no-starter", "no user is among %s, so only developers can start this by hand; mend the name, or add people under Users or with pawl user add NAME --role requester --group %s",
			listing(w.Trigger.By, "or"), w.Trigger.By[0])
	}
	return c.diagnostics
}
