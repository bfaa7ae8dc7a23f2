package workflow

import (
	"pawl/internal/expression"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// The targets that are not steps. An empty target means that the step has no such path.
const (
	End    = "end"
	Abort  = "abort"
	Result = "result" // in a flow
)

// A Step is one step or task. Exactly one of its kinds is set.
type Step struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	Note  string `json:"-"` // no run ever sees it

	Agent     *Agent     `json:"agent,omitempty"`
	Action    *Action    `json:"action,omitempty"`
	Set       *Set       `json:"set,omitempty"`
	Condition *Condition `json:"condition,omitempty"`
	Confirm   *Confirm   `json:"confirm,omitempty"`
	Wait      *Wait      `json:"wait,omitempty"`
	Tasks     *Tasks     `json:"tasks,omitempty"`
	ForEach   *ForEach   `json:"for_each,omitempty"`

	Timeout value.Duration `json:"timeout,omitempty"` // of work; a confirmation's is in Confirm
	Retry   Retry          `json:"retry,omitzero"`
	// Approval lets the step start. It is nil on an action, whose approval is that of its call.
	Approval *Approval `json:"approval,omitempty"`

	Next    string `json:"next,omitempty"`
	Label   string `json:"label,omitempty"`
	OnError string `json:"on_error,omitempty"`
	OnDeny  string `json:"on_deny,omitempty"`
	Rounds  int    `json:"rounds"`
	OnLimit string `json:"on_limit"`

	// A task has these in place of paths.
	Deps []string             `json:"deps,omitempty"`
	When *expression.Template `json:"when,omitempty"`
}

// Retry says how often a failing step is tried. The zero value means once.
type Retry struct {
	Attempts int            `json:"attempts"` // the first one included
	Backoff  value.Duration `json:"backoff"`  // before the second attempt; it doubles after each
}

// An Agent is a step that a model carries out.
type Agent struct {
	// Instruction is plain text: each {{ field }} has become the field's name, and is in Input.
	Instruction string            `json:"instruction"`
	Input       []string          `json:"input,omitempty"`
	Output      []string          `json:"output,omitempty"`
	Tools       []Binding         `json:"tools,omitempty"` // as written; see Workflow.Expand
	MaxCalls    int               `json:"max_calls"`
	Model       string            `json:"model"`
	Ask         *Ask              `json:"ask,omitempty"`
	Knowledge   []string          `json:"knowledge,omitempty"`
	Skills      []string          `json:"skills,omitempty"`
	Buckets     map[string]Access `json:"buckets,omitempty"`
	Use         string            `json:"use,omitempty"`

	adopted bool // see Adopt
}

// Ask lets an agent put questions to people.
type Ask struct {
	To []string `json:"to,omitempty"` // empty: whoever started the run
}

// Access says what an agent may do with a bucket.
type Access struct {
	Read  bool `json:"read,omitempty"`
	Write bool `json:"write,omitempty"`
}

// An Action is a step that calls one tool.
type Action struct {
	Binding              // its Fixed is empty
	With    []Assignment `json:"with,omitempty"`
	Result  []Assignment `json:"result,omitempty"`
}

// A Set is a step that fills fields. Every value is worked out from the fields as they were
// before the step.
type Set struct {
	Fields []Assignment `json:"fields"`
}

// An Assignment gives a field or a parameter a value.
type Assignment struct {
	Name  string               `json:"name"`
	Value *expression.Template `json:"value"`
}

// A Condition is a step that chooses a path by one field.
type Condition struct {
	Field     string `json:"field"`
	Rules     []Rule `json:"rules,omitempty"`
	Otherwise string `json:"otherwise"`
}

// A Rule matches when all its comparisons hold.
type Rule struct {
	Comparisons []Comparison `json:"comparisons"`
	Next        string       `json:"next"`
	Label       string       `json:"label,omitempty"`
}

// A Comparison is a value.Comparison whose operand may be an expression.
type Comparison struct {
	Op      value.Op             `json:"op"`
	Operand *expression.Template `json:"operand"`
}

// A Confirm is a step that asks a person to choose between OnConfirm and the step's OnDeny.
type Confirm struct {
	Message   *expression.Template `json:"message"`
	By        *expression.Template `json:"by,omitempty"`
	Timeout   value.Duration       `json:"timeout,omitempty"` // 0 leaves it to the run
	OnTimeout string               `json:"on_timeout"`        // "confirm" or "deny"
	Skip      string               `json:"skip,omitempty"`    // likewise
	Output    string               `json:"output,omitempty"`
	OnConfirm string               `json:"on_confirm,omitempty"`
}

// A Wait is a step that sleeps.
type Wait struct {
	For *expression.Template `json:"for"` // yields a duration's text, a number of seconds, or a date
}

// Tasks is a step that runs a dependency graph.
type Tasks struct {
	Tasks       []*Step `json:"tasks"`
	Concurrency int     `json:"concurrency"`
}

// A ForEach is a step that runs its own steps once per item.
type ForEach struct {
	List        *expression.Template `json:"list"`
	As          string               `json:"as"`
	Steps       []*Step              `json:"steps"`
	Concurrency int                  `json:"concurrency"`
	SkipFailed  bool                 `json:"skip_failed,omitempty"` // on_item_error: skip
	Failed      string               `json:"failed,omitempty"`      // the field that collects the skipped items
}

// A Binding is a tool with the terms of its use, as written.
type Binding struct {
	Tool     string       `json:"tool"`
	Fixed    []Assignment `json:"fixed,omitempty"`
	Limits   []Test       `json:"limits,omitempty"`
	Approval *Approval    `json:"approval,omitempty"` // nil: if the tool writes
}

// A Test compares one argument.
type Test struct {
	Parameter string `json:"parameter"`
	Comparison
}

// Approval is `approval: true`, `approval: false`, or a policy, which implies true.
type Approval struct {
	Required bool                 `json:"required"`
	By       *expression.Template `json:"by,omitempty"` // yields a name or a list of names
	Quorum   int                  `json:"quorum"`
	Timeout  value.Duration       `json:"timeout"`
	Remind   value.Duration       `json:"remind,omitempty"`
	Escalate tool.Escalation      `json:"escalate,omitzero"`
	Show     []string             `json:"show,omitempty"`
	Unless   []Test               `json:"unless,omitempty"`
}
