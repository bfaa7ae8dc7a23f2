package designer

import (
	"fmt"
	"maps"
	"slices"

	"pawl/internal/value"
	"pawl/internal/workflow"
)

// An effect is one way in which an edit leaves people less to decide.
type effect struct {
	Text  string `json:"text"`
	Terms string `json:"terms,omitempty"` // what would hold then, so that a later change of it is noticed
}

func texts(effects []effect) []string {
	all := make([]string, len(effects))
	for i, e := range effects {
		all[i] = e.Text
	}
	return all
}

func merged(effects, more []effect) []effect {
	return append(effects, slices.DeleteFunc(more, func(e effect) bool { return slices.Contains(effects, e) })...)
}

// weakened compares what two drafts mean, so it does not matter which edit led from one to the other.
func (r *revision) weakened(before, after []byte) []effect {
	was, now := controlsOf(r.inspect(before)), controlsOf(r.inspect(after))
	return slices.Concat(was.callsWeakened(now), was.stepsWeakened(now), was.opened(now), was.steered(now), was.raised(now))
}

// opened reports a change of a trigger's `by` that lets more people start the workflow.
func (c controls) opened(now controls) []effect {
	was, w := c.draft.Workflow, now.draft.Workflow
	if was == nil || w == nil || len(was.Trigger.By)+len(w.Trigger.By) == 0 {
		return nil
	}
	if everyone := len(was.Trigger.By) == 0 && was.Trigger.Offered(); everyone || w.Trigger.Within(was.Trigger.By) {
		return nil
	}
	return []effect{{"more people could start the workflow than now", terms(w.Trigger.By)}}
}

// controls are the places at which a draft asks people.
type controls struct {
	draft   Inspected
	uses    map[string]use // by "TOOL in the step ID"
	steps   map[string]*workflow.Step
	reached map[string]bool // false for a step that only a person's yes leads to
}

// A use is a tool in one step.
type use struct {
	workflow.Binding
	With []workflow.Assignment
	step string
	// Neither holds for a tool that is not known just now.
	writes, reads bool
}

func controlsOf(draft Inspected) controls {
	c := controls{draft: draft, uses: map[string]use{}, steps: map[string]*workflow.Step{}, reached: map[string]bool{}}
	w := draft.Workflow
	if w == nil {
		return c
	}
	// A wildcard also counts as itself, since its service may not answer just now.
	known := slices.Collect(maps.Keys(draft.Tools))
	for _, members := range w.Toolsets {
		known = append(known, toolNames(members)...)
	}
	for step := range w.AllSteps() {
		known = append(known, toolNames(step.Contents().Tools)...)
	}
	slices.Sort(known)
	for id, step := range allSteps(w) {
		c.steps[id] = step
		contents := step.Contents()
		for _, b := range w.ToolsOf(contents, known) {
			spec := draft.Tools[b.Tool]
			c.uses[b.Tool+" in the step "+id] = use{b, contents.With, id, spec != nil && spec.Asks(), spec != nil && !spec.Asks()}
		}
	}
	for _, l := range lists(w) {
		c.follow(l.prefix, l.start, true)
	}
	return c
}

// follow notes the steps that a path leads to, and whether a run can get there unasked.
func (c controls) follow(prefix, id string, unasked bool) {
	step := c.steps[prefix+id]
	if was, seen := c.reached[prefix+id]; step == nil || seen && (was || !unasked) {
		return
	}
	c.reached[prefix+id] = unasked
	for _, path := range step.Paths() {
		confirms := step.Confirm != nil && !step.Confirm.Visitor && step.Confirm.Skip != "confirm" && step.Confirm.OnTimeout != "confirm"
		needsYes := confirms && path.Key == "on_confirm" || asks(step.Approval) && path.Key != "on_deny" && path.Key != "on_error"
		c.follow(prefix, path.Target, unasked && !needsYes)
	}
}

func asks(a *workflow.Approval) bool { return a != nil && a.Required }

// usual is the approval of a tool that writes, where the draft says nothing.
var usual = &workflow.Approval{Required: true, Quorum: 1}

func (u use) approval() *workflow.Approval {
	if u.Approval == nil && u.writes {
		return usual
	}
	return u.Approval
}

func (u use) waived() bool {
	return u.Approval != nil && (!u.Approval.Required || len(u.Approval.Unless) > 0)
}

// strict reports whether it asks more than its tool would by itself, so that to remove it and add
// it again would lose something.
func (u use) strict() bool { return asks(u.Approval) && (!u.writes || !upholds(usual, u.Approval)) }

// upholds reports whether an approval asks at least the people that another does.
func upholds(a, other *workflow.Approval) bool {
	return !asks(other) || asks(a) && a.Quorum >= other.Quorum && (other.By == nil || alike(a.By, other.By) && alike(a.Escalate, other.Escalate))
}

func alike(a, b any) bool { return terms(a) == terms(b) }

func terms(v any) string { return string(value.Encode(v)) }

func (c controls) callsWeakened(now controls) (effects []effect) {
	stricter := map[string][]*workflow.Approval{}
	for _, name := range slices.Sorted(maps.Keys(c.uses)) {
		if u := c.uses[name]; u.strict() {
			stricter[u.Tool] = append(stricter[u.Tool], u.Approval)
			if _, stays := now.uses[name]; !stays {
				effects = append(effects, effect{Text: name + " would go, and its approval with it"})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.uses)) {
		u := now.uses[name]
		was, existed := c.uses[name]
		held := stricter[u.Tool] // a new use must ask as one of the others does
		if existed {
			held = []*workflow.Approval{was.approval()}
		}
		say := func(format string) { effects = append(effects, effect{fmt.Sprintf(format, name), terms(u)}) }
		switch {
		case existed && alike(u, was):
		case u.waived() && existed && was.waived():
			say("%s would run without approval on other terms than now")
		case u.waived() && u.Approval.Required:
			say("%s would run without approval whenever its unless holds")
		case u.waived():
			say("%s would run without approval")
		case asks(u.Approval) && u.Approval.Allowances && (!existed || !asks(was.Approval) || !was.Approval.Allowances):
			say("%s could be approved ahead of time, by an allowance")
		case len(held) > 0 && !slices.ContainsFunc(held, func(other *workflow.Approval) bool { return upholds(u.approval(), other) }):
			say("%s would not need the approval that the draft asks for now")
		}
	}
	return effects
}

func (c controls) stepsWeakened(now controls) (effects []effect) {
	for _, id := range slices.Sorted(maps.Keys(c.steps)) {
		was, step := c.steps[id], now.steps[id]
		say := func(format string) { effects = append(effects, effect{Text: fmt.Sprintf(format, id)}) }
		unasked, reached := c.reached[id]
		switch {
		case step == nil && (asks(was.Approval) || was.Confirm != nil):
			say("the step %s would go, and nobody would be asked there")
		case step == nil:
		case !upholds(step.Approval, was.Approval):
			say("the step %s would not need the approval that it needs now")
		case was.Confirm != nil && !confirmsAsBefore(step.Confirm, was.Confirm):
			say("the step %s would not need the confirmation that it needs now")
		case reached && !unasked && now.reached[id]:
			say("a run could reach the step %s without a person's yes")
		}
	}
	return effects
}

func confirmsAsBefore(now, was *workflow.Confirm) bool {
	kept := func(now, was string) bool { return now != "confirm" || was == "confirm" }
	return now != nil && kept(now.Skip, was.Skip) && kept(now.OnTimeout, was.OnTimeout) && (was.Visitor || !now.Visitor) &&
		(was.By == nil || alike(now.By, was.By))
}
