package machine

import (
	"encoding/json"
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// confine evaluates the keys to which an agent is held, and tells each of its bucket tools what it may
// reach: the bucket that is fixed, or else those under the step's buckets.
func (a *agent) confine(granted *journal.Granted) (err *journal.Error) {
	if granted.Keys, err = a.heldKeys(); err != nil {
		return err
	}
	if a.chain.program.plan != nil {
		return nil // its bindings are those of the agent that started the plan
	}
	for i := range granted.Grant {
		binding := &granted.Grant[i]
		spec := a.chain.program.spec(binding.Tool)
		if !spec.Bucket {
			continue
		}
		if key, fixed := binding.Fixed[tool.KeyParameter]; fixed && key == nil && spec.ReadOnly { // or it would read all entries
			return failure(codeExpression, "the fixed value of key for %s is empty", binding.Tool)
		}
		names := a.buckets(func(access workflow.Access) bool { return access.Allows(spec.Writes()) })
		if fixed := tool.BucketOf(binding.Fixed); fixed != "" {
			names = []string{fixed}
		}
		binding.Buckets = tool.Buckets{}
		for _, name := range names {
			binding.Buckets[name] = granted.Keys[name]
		}
		a.keepPrivate(binding)
	}
	for _, name := range a.buckets(func(access workflow.Access) bool { return access.Key == nil }) {
		if !a.private(name) {
			continue
		} else if granted.Keys == nil {
			granted.Keys = tool.Buckets{}
		}
		granted.Keys[name] = tool.Scope{Key: a.m.talk.owner()}
	}
	return nil
}

// keepPrivate holds a bucket tool to the entries of the conversation's owner, where its own key does not.
func (a *agent) keepPrivate(binding *tool.Binding) {
	key, fixed := binding.Fixed[tool.KeyParameter]
	private := false
	for name, scope := range binding.Buckets {
		if !a.private(name) {
			continue
		}
		if private = true; !fixed && scope.Key == "" {
			binding.Buckets[name] = tool.Scope{Key: a.m.talk.owner()}
		}
	}
	if private && key != nil && slices.Contains(binding.External, tool.KeyParameter) {
		binding.Fixed[tool.KeyParameter] = a.ownKey(value.Format(key))
	}
}

// private reports whether a chat keeps its owners' entries in a bucket apart. An agent tells whatever it can read.
func (a *agent) private(bucket string) bool {
	access := a.step.Agent.Buckets[bucket]
	keepsApart := func(w *workflow.Workflow) bool {
		return w.Trigger.Type == workflow.Chat && (w.Trigger.Public || access.Write || w.AgentsWrite(bucket))
	}
	return !access.Shared && (keepsApart(a.m.program.Workflow) || keepsApart(a.chain.program.Workflow))
}

// ownKey stands for a key from outside, since anyone can say another's name.
func (a *agent) ownKey(key string) string { return a.m.talk.owner() + "/" + strings.TrimSpace(key) }

func (a *agent) heldKeys() (keys tool.Buckets, _ *journal.Error) {
	for _, name := range a.buckets(func(access workflow.Access) bool { return access.Key != nil }) {
		what := "the key of the bucket " + name
		v, mark, err := a.env().eval(what, a.step.Agent.Buckets[name].Key)
		if err != nil {
			return nil, err
		}
		key := strings.TrimSpace(value.Storable(value.Format(v)))
		switch v.(type) {
		case []any, map[string]any, bool:
			return nil, failure(codeExpression, "%s must be a text or a number, and is %s", what, value.Brief(v))
		}
		if v == nil || key == "" { // which would stand for all keys
			return nil, failure(codeExpression, "%s is empty", what)
		}
		if mark&value.External != 0 && a.private(name) {
			key = a.ownKey(key)
		}
		if keys == nil {
			keys = tool.Buckets{}
		}
		keys[name] = tool.Scope{Key: key, Mark: mark}
	}
	return keys, nil
}

// A Note is a bucket's entry that an agent has written for the conversation or its owner alone.
type Note struct{ Bucket, Entry string }

// Notes returns those that the run has written, or may have.
func (t *Talk) Notes() (notes []Note) {
	t.m.mustBeWhole()
	for _, f := range t.m.frames {
		c, ok := f.(*call)
		if !ok || c.name != entryTool && (c.spec == nil || !c.spec.Bucket || !c.writes) {
			continue
		}
		a, byAgent := c.pass.work.(*agent)
		bucket := tool.BucketOf(c.current())
		if !byAgent || a.step.Agent.Buckets[bucket].Shared {
			continue
		}
		key, _ := c.current()[tool.KeyParameter].(string)
		entry := c.key()
		if c.name == entryTool {
			key, entry = a.keys[bucket].Key, journal.RequestID(t.m.id, c.id)
		}
		if key == t.owner() || key == t.Conversation() || strings.HasPrefix(key, a.ownKey("")) {
			notes = append(notes, Note{bucket, entry})
		}
	}
	return notes
}

// keepNulls puts back the arguments of an action that must not be left out for being null: a value to
// store, and the key of a read, which is then refused and does not return all entries.
func keepNulls(arguments map[string]any, with []workflow.Assignment, spec *tool.Spec) {
	for _, a := range with {
		if arguments[a.Name] == nil && (a.Name == tool.ValueParameter || a.Name == tool.KeyParameter && spec.ReadOnly) {
			arguments[a.Name] = nil
		}
	}
}

// storedMark returns the mark of what a call would write to a bucket.
func (c *call) storedMark() value.Mark {
	if !c.spec.Bucket {
		return 0
	}
	return c.argumentsMark() | c.binding().Buckets.Scope(c.current()).Mark
}

// pretended are the results of a test run's writes that have no mock: those of an empty bucket.
var pretended = map[string]any{
	"bucket.add":    map[string]any{"added": true},
	"bucket.put":    map[string]any{"replaced": false},
	"bucket.remove": map[string]any{"removed": json.Number("0")},
}

func (c *call) mockMark(mock journal.ToolMock) value.Mark {
	switch {
	case mock.BucketMark != nil:
		return *mock.BucketMark
	case c.writes:
		return 0
	}
	return value.External
}
