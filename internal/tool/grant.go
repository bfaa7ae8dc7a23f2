package tool

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/value"
)

// A Grant is all that one pass of a step may call.
type Grant []Binding

// A Binding is a tool with the terms of its use, every expression in them evaluated.
type Binding struct {
	Tool string `json:"tool"`
	// Fixed values replace whatever the caller sends. A nil one keeps its parameter out.
	Fixed    map[string]any `json:"fixed,omitempty"`
	External []string       `json:"external,omitempty"` // the fixed values made from external content
	Composed []string       `json:"composed,omitempty"` // the values that the step gives, of those that a model composed
	Host     string         `json:"host,omitempty"`     // the one that the author wrote into the URL of a fetch
	Limits   []Test         `json:"limits,omitempty"`
	Approval Approval       `json:"approval,omitzero"`
	Mark     value.Mark     `json:"mark,omitempty"`    // of the fixed values and limits, which a refusal may quote
	Buckets  Buckets        `json:"buckets,omitempty"` // all that a bucket tool may reach
}

// A Test compares one argument.
type Test struct {
	Parameter string `json:"parameter"`
	value.Comparison
	Mark value.Mark `json:"mark,omitempty"` // of the operand
}

// Approval says when a call needs a person's consent, and whose.
type Approval struct {
	Required   *bool  `json:"required,omitempty"` // nil: if the tool writes
	Unless     []Test `json:"unless,omitempty"`
	Allowances bool   `json:"allowances,omitempty"` // it may be given ahead of time
	Policy
}

// Policy says who decides a request, and by when.
type Policy struct {
	By       []string       `json:"by,omitempty"`
	Quorum   int            `json:"quorum,omitempty"`
	Timeout  value.Duration `json:"timeout,omitempty"`
	Remind   value.Duration `json:"remind,omitempty"` // how often
	Escalate Escalation     `json:"escalate,omitzero"`
	Show     []string       `json:"show,omitempty"` // fields that its approvers see too

	Message     string     `json:"message,omitempty"` // the author's own, with its fields put in
	MessageMark value.Mark `json:"message_mark,omitempty"`
}

// An Escalation lets more people decide a request that has waited too long.
type Escalation struct {
	After value.Duration `json:"after"`
	To    []string       `json:"to"`
}

// Find returns the binding of a tool, or nil.
func (g Grant) Find(name string) *Binding {
	for i := range g {
		if g[i].Tool == name {
			return &g[i]
		}
	}
	return nil
}

// Fill returns the arguments with the fixed values put in.
func (b *Binding) Fill(arguments map[string]any) map[string]any {
	filled := make(map[string]any, len(arguments)+len(b.Fixed))
	maps.Copy(filled, arguments)
	for name, v := range b.Fixed {
		if v == nil {
			delete(filled, name)
		} else {
			filled[name] = v
		}
	}
	if key := b.Buckets.Scope(filled).Key; key != "" {
		filled[KeyParameter] = key
	}
	return filled
}

// Admit checks filled arguments against the fixed values, the schema and the limits.
func (b *Binding) Admit(spec *Spec, arguments map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(b.Fixed)) {
		if !value.Equal(arguments[name], b.Fixed[name]) {
			return fmt.Errorf("%s is fixed and cannot be changed", name)
		}
	}
	if err := b.refuseLookalikes(arguments); err != nil {
		return err
	}
	if err := spec.Validate(arguments); err != nil {
		return fmt.Errorf("the arguments do not fit %s: %w", spec.Name, err)
	}
	if spec.Bucket {
		if err := b.Buckets.admit(spec, arguments); err != nil {
			return err
		}
	}
	for _, limit := range b.Limits {
		if !limit.holds(arguments) {
			return fault.About(limit.Parameter, "is outside its limit: it must meet %s: %s", limit.Op, value.Format(limit.Operand))
		}
	}
	return nil
}

// refuseLookalikes keeps "Amount" from riding beside a guarded "amount": many servers read keys in
// any letter case, and would take the one that was not checked.
func (b *Binding) refuseLookalikes(arguments map[string]any) error {
	guarded := slices.Sorted(maps.Keys(b.Fixed))
	for _, test := range slices.Concat(b.Limits, b.Approval.Unless) {
		guarded = append(guarded, test.Parameter)
	}
	if name := lookalike(guarded, arguments); name != "" {
		return fmt.Errorf("an argument differs from %q only in letter case", name)
	}
	return nil
}

func lookalike(guarded []string, arguments map[string]any) string {
	for _, name := range guarded {
		for given := range arguments {
			if given != name && strings.EqualFold(given, name) {
				return name
			}
		}
	}
	return ""
}

// holds counts a comparison that cannot be made as not met, which is the safe side for both
// limits and unless.
func (t Test) holds(arguments map[string]any) bool {
	ok, err := t.Holds(value.JSON, arguments[t.Parameter])
	return ok && err == nil
}
