package workflow

import (
	"pawl/internal/expression"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// A TriggerType says what starts a workflow.
type TriggerType string

// A triggerKind describes a type of trigger. One with keys or fields has a file trigger_TYPE.go.
type triggerKind struct {
	name     TriggerType
	keys     Keys // beside those of every trigger
	external bool // all that it fills comes from outside
	byHand   bool // people start it, so anyone may unless `by` names them
	attended bool // whoever started the run is there to answer an agent's question

	// Each of these may be nil.
	fields func() Fields // its own, new for each caller
	// parse reads its keys. Unless known, the map has a stray key, which may be a missing one misspelt.
	parse  func(p *parser, t *Trigger, s slot, known bool)
	detail func(t Trigger) string // what it watches, or when it fires
}

// The types that have neither keys nor fields.
const (
	Manual TriggerType = "manual"
	Form   TriggerType = "form"
)

// triggerKinds lists the types, in the order in which messages name them.
var triggerKinds = []*triggerKind{
	{name: Manual, byHand: true, attended: true},
	{name: Form, byHand: true, external: true, attended: true},
	webhookTrigger, emailTrigger, scheduleTrigger, failureTrigger, pollTrigger, appTrigger, chatTrigger,
}

// A Trigger starts runs and fills their first fields. It has the keys of all types side by side.
type Trigger struct {
	Type           TriggerType          `json:"type"`
	Next           string               `json:"next"`
	Form           []string             `json:"form,omitempty"`
	By             []string             `json:"by,omitempty"` // the users and groups who may start it by hand
	When           *expression.Template `json:"when,omitempty"`
	Responsibility string               `json:"responsibility,omitempty"`

	Secret   string               `json:"secret,omitempty"`
	Key      *expression.Template `json:"key,omitempty"`
	Reset    *expression.Template `json:"reset,omitempty"` // an event for which it holds frees its key
	Account  string               `json:"account,omitempty"`
	Folder   string               `json:"folder,omitempty"`
	Cron     string               `json:"cron,omitempty"`
	Every    value.Duration       `json:"every,omitempty"`
	Timezone string               `json:"timezone,omitempty"`
	Missed   string               `json:"missed,omitempty"`
	Overlap  string               `json:"overlap,omitempty"`

	Workflows []string `json:"workflows,omitempty"`

	History int      `json:"history,omitempty"`
	Public  bool     `json:"public,omitempty"`
	Origins []string `json:"origins,omitempty"` // as browsers send them
	Via     string   `json:"via,omitempty"`

	OldSecret  string   `json:"old_secret,omitempty"`
	Verify     string   `json:"verify,omitempty"`      // one of Proofs, InHeader, InQuery or ByHMAC
	VerifyName string   `json:"verify_name,omitempty"` // of that header or parameter
	Methods    []string `json:"methods,omitempty"`

	Hold value.Duration `json:"hold,omitempty"`

	On       string               `json:"on,omitempty"`
	Action   string               `json:"action,omitempty"`
	With     []Assignment         `json:"with,omitempty"`
	Pages    *tool.Paging         `json:"pages,omitempty"` // with a poll's items
	MaxPages int                  `json:"max_pages,omitempty"`
	Order    tool.Order           `json:"order,omitempty"`
	At       *expression.Template `json:"at,omitempty"`
	Cursor   *expression.Template `json:"cursor,omitempty"`
}

// TriggerTypes returns the names of all types of trigger.
func TriggerTypes() []string {
	names := make([]string, len(triggerKinds))
	for i, k := range triggerKinds {
		names[i] = string(k.name)
	}
	return names
}

func (t TriggerType) kind() *triggerKind {
	for _, k := range triggerKinds {
		if k.name == t {
			return k
		}
	}
	return &triggerKind{}
}

// KeysOf returns the keys that are written in a trigger of this type.
func (t TriggerType) KeysOf(trigger *syntax.Node) Keys {
	return written(trigger, t.kind().keys, TriggerKeys)
}

// External reports whether all that the trigger fills comes from outside.
func (t TriggerType) External() bool { return t.kind().external }

// Attended reports whether whoever started a run is there to answer an agent's question.
func (t TriggerType) Attended() bool { return t.kind().attended }

// Fields returns the trigger's own fields.
func (t TriggerType) Fields() Fields {
	if fields := t.kind().fields; fields != nil {
		return fields()
	}
	return nil
}

// Detail says what the trigger watches, or when it fires. It may be "".
func (t Trigger) Detail() string {
	if detail := t.Type.kind().detail; detail != nil {
		return detail(t)
	}
	return ""
}
