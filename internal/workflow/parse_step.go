package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// A kind is the key that names a step's kind, with the other keys that go with it.
type kind struct {
	key     string
	keys    []string
	chooses bool // between paths, and so has no next
}

var (
	kinds = []kind{
		{key: "agent", keys: []string{"input", "output", "tools", "max_calls", "model", "ask", "knowledge", "skills", "buckets", "use"}},
		{key: "action", keys: []string{"with", "result", "limits"}},
		{key: "set"},
		{key: "condition", keys: []string{"rules", "otherwise"}, chooses: true},
		{key: "confirm", keys: []string{"by", "on_timeout", "skip", "output", "on_confirm"}, chooses: true},
		{key: "wait"},
		{key: "tasks", keys: []string{"concurrency"}},
		{key: "for_each", keys: []string{"as", "steps", "concurrency", "on_item_error", "failed"}},
	}
	stepKeys = []string{"title", "note", "timeout", "retry", "approval"}
	nextKeys = []string{"next", "label"}
	pathKeys = []string{"on_error", "on_deny", "rounds", "on_limit"}
	taskKeys = []string{"deps", "when"}
)

const kindList = "agent, action, set, condition, confirm, wait, tasks or for_each"

// chain reads steps that paths connect. A condition without otherwise leads to exit.
func (p *parser) chain(s slot, exit string) []*Step {
	return p.nested(s, []string{End, Abort, exit}, func(step *Step, s slot) {
		p.work(step, s, false)
		step.OnError, step.OnDeny = p.name(s.get("on_error")), p.name(s.get("on_deny"))
		step.Rounds = p.count(s.get("rounds"), 1, step.Rounds)
		step.OnLimit = cmp.Or(p.name(s.get("on_limit")), step.OnLimit)
		if step.Condition != nil {
			step.Condition.Otherwise = cmp.Or(step.Condition.Otherwise, exit)
		} else if step.Confirm == nil {
			step.Next, step.Label = p.name(s.get("next")), p.text(s.get("label"))
		}
	})
}

func (p *parser) tasks(s slot) *Tasks {
	graph := s.get("tasks")
	if vacant(graph) {
		p.report(graph.place(), codeBadValue, "there are no tasks; add at least one")
	} else if len(graph.Entries) > MaxTasks {
		p.report(graph.place(), codeTooLarge, "there are %d tasks; the most in one graph is %d", len(graph.Entries), MaxTasks)
	}
	return &Tasks{
		Concurrency: p.count(s.get("concurrency"), 1, 16),
		Tasks: p.nested(graph, nil, func(task *Step, s slot) {
			p.work(task, s, true)
			task.Deps, task.When = p.names(s.get("deps")), p.filter(s.get("when"))
			if text := s.get("agent"); text.given() && utf8.RuneCountInString(text.Text) > MaxTaskLength {
				p.report(text.place(), codeTooLarge, "the task has %d characters; the most is %d", utf8.RuneCountInString(text.Text), MaxTaskLength)
			}
		}),
	}
}

// nested reads a map of steps or tasks, one level below what is being read.
func (p *parser) nested(s slot, reserved []string, read func(*Step, slot)) []*Step {
	outer := p.step
	p.depth++
	defer func() { p.step, p.depth = outer, p.depth-1 }()
	var steps []*Step
	for _, entry := range p.entries(s) {
		if p.step = entry.name; outer != "" {
			p.step = outer + "/" + entry.name
		}
		if !p.admit(entry) {
			break
		}
		if err := CheckStepID(entry.name, reserved...); err != nil {
			p.report(entry.keyPlace(), codeBadValue, "%v", err)
		}
		step := &Step{ID: entry.name, Rounds: 3, OnLimit: Abort}
		read(step, entry)
		steps = append(steps, step)
	}
	return steps
}

// admit counts a step against the limits.
func (p *parser) admit(s slot) bool {
	refuse := func(format string, limit int) {
		p.refusal = new(p.diagnostic(Error, s.keyPlace(), codeTooLarge, fmt.Sprintf(format, limit)))
	}
	switch p.steps++; {
	case p.refusal != nil:
	case p.steps > p.limits.Steps:
		refuse("the workflow has more than %d steps; move some to another workflow and call that", p.limits.Steps)
	case p.depth > p.limits.Nesting:
		refuse("steps lie more than %d deep within each other; move some to a flow", p.limits.Nesting)
	}
	return p.refusal == nil
}

// work reads all of a step or task but the way in which it is connected.
func (p *parser) work(step *Step, s slot, task bool) {
	step.Title, step.Note = p.prose(s.get("title")), p.text(s.get("note"))
	step.Retry = p.retry(s.get("retry"))
	switch p.kindOf(s, task) {
	case "agent":
		step.Agent = p.agent(s)
	case "action":
		step.Action = p.action(s)
	case "set":
		step.Set = p.set(s.get("set"))
	case "condition":
		step.Condition = p.condition(s)
	case "confirm":
		step.Confirm = p.confirm(s)
	case "wait":
		step.Wait = p.wait(s.get("wait"))
	case "tasks":
		step.Tasks = p.tasks(s)
	case "for_each":
		step.ForEach = p.forEach(s)
	}
	if step.Confirm == nil {
		step.Timeout = p.period(s.get("timeout"), 0)
	}
	if step.Action == nil {
		step.Approval = p.approval(s.get("approval"), false)
	}
}

// kindOf checks a step's keys, and returns the one that names its kind, or "".
func (p *parser) kindOf(s slot, task bool) string {
	if !s.is(syntax.Map) {
		p.report(s.place(), codeBadValue, "a step is a map with one of the keys %s, not %s", kindList, describe(s))
		return ""
	}
	entries := p.entries(s)
	var found []kind
	for _, entry := range entries {
		if i := slices.IndexFunc(kinds, func(k kind) bool { return k.key == entry.name }); i >= 0 {
			if found = append(found, kinds[i]); len(found) > 1 {
				p.report(entry.keyPlace(), codeBadValue, "a step has one kind, and this has %s and %s; split it into two steps", found[0].key, entry.name)
			}
		}
	}
	if found == nil && s.get("use").given() {
		found = kinds[:1] // a library agent needs no instruction of its own
	}
	switch known := p.stepKeys(entries, found, task); {
	case found == nil && known:
		p.report(s.keyPlace(), codeBadValue, "the step does not say what it does; add one of the keys %s", kindList)
	case found == nil:
	case task && found[0].chooses:
		p.report(s.get(found[0].key).keyPlace(), codeBadValue, "a task has no paths to choose from, so it cannot be a %s step; use when or approval", found[0].key)
	default:
		return found[0].key
	}
	return ""
}

// stepKeys reports whether all keys suit the kinds that were found, or any kind if none was.
func (p *parser) stepKeys(entries []slot, found []kind, task bool) (ok bool) {
	if found == nil {
		found = kinds
	}
	known := keysOfKinds(task, found...)
	ok = true
	for _, entry := range entries {
		if slices.Contains(known, entry.name) {
			continue
		}
		ok = false
		if why := misplaced(entry.name, found[0].key, task); why != "" {
			p.report(entry.keyPlace(), codeUnknownKey, "%s", why)
		} else {
			p.unknown(entry, "this step", known)
		}
	}
	return ok
}

func keysOfKinds(task bool, found ...kind) []string {
	known := append(make([]string, 0, 32), stepKeys...)
	for _, k := range found {
		known = append(append(known, k.key), k.keys...)
	}
	switch {
	case task:
		return append(known, taskKeys...)
	case found[0].chooses:
		return append(known, pathKeys...)
	}
	return append(append(known, nextKeys...), pathKeys...)
}

// misplaced explains a key that is right elsewhere, and returns "" for any other.
func misplaced(key, kind string, task bool) string {
	switch {
	case slices.Contains(taskKeys, key):
		return key + " belongs to a task under `tasks`; a step follows paths, and a condition chooses between them"
	case task && (slices.Contains(nextKeys, key) || slices.Contains(pathKeys, key)):
		return "a task has no " + key + ": it has deps in place of paths"
	case slices.Contains(nextKeys, key) && kind == "condition":
		return "a condition has no " + key + ": its paths are each rule's next, and otherwise"
	case slices.Contains(nextKeys, key):
		return "a confirmation has no " + key + ": its paths are on_confirm and on_deny"
	case key == "fixed" && kind == "action":
		return "an action has no fixed: its parameters go under with"
	case (key == "fixed" || key == "limits") && kind == "agent":
		return key + " belongs to one tool: write tools: [{tool: NAME, " + key + ": …}]"
	}
	var owners []string
	for _, k := range kinds {
		if slices.Contains(k.keys, key) {
			owners = append(owners, k.key)
		}
	}
	if owners == nil {
		return ""
	}
	return key + " belongs to a step of kind " + strings.Join(owners, " or ") + ", and this one is " + kind
}

func (p *parser) retry(s slot) Retry {
	if !s.given() {
		return Retry{}
	}
	attempts := s
	if !s.Scalar() {
		attempts = s.get("attempts")
		if p.keys(s, "retry", "attempts", "backoff") && !attempts.given() {
			p.report(s.place(), codeBadValue, "retry needs attempts, which counts the first one too")
		}
	}
	retry := Retry{Attempts: p.count(attempts, 1, 1), Backoff: value.Duration(time.Second)}
	if backoff, ok := p.duration(s.get("backoff")); ok {
		retry.Backoff = backoff
	}
	return retry
}
