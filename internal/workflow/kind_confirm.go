package workflow

import (
	"pawl/internal/expression"
	"pawl/internal/value"
)

// A Confirm is a step that asks a person to choose between OnConfirm and the step's OnDeny.
type Confirm struct {
	Message   *expression.Template `json:"message"`
	By        *expression.Template `json:"by,omitempty"`
	Visitor   bool                 `json:"visitor,omitempty"` // it is the next page of whoever sent the form
	Timeout   value.Duration       `json:"timeout,omitempty"` // 0 leaves it to the run
	OnTimeout string               `json:"on_timeout"`        // "confirm" or "deny"
	Skip      string               `json:"skip,omitempty"`    // likewise
	Output    string               `json:"output,omitempty"`
	Form      []string             `json:"form,omitempty"`
	OnConfirm string               `json:"on_confirm,omitempty"`
}

// ConfirmKind describes Confirm.
var ConfirmKind = &Kind{
	Name: "confirm",
	Keys: Keys{
		{Name: "confirm", Holds: Templates, about: "A question to which a person says yes or no."},
		{Name: "form", Holds: FieldNames, List: true, about: "The fields that the person fills or corrects as they confirm."},
		byKey,
		{Name: "visitor", shape: flag, about: "Ask whoever sent the public form, on its next page."},
		{Name: "on_timeout", shape: oneWordOf("confirm", "deny"), about: "The answer if nobody gives one. deny by default."},
		{Name: "skip", shape: oneWordOf("confirm", "deny"), about: "Take this answer without asking."},
		outputKey,
		{Name: "on_confirm", Holds: Target, about: "The step that follows a yes."},
	},
	Chooses: []string{"on_confirm", "on_deny"},
	parse:   func(p *parser, step *Step, s slot) { step.Confirm = p.confirm(s) },
	hints: map[string]string{
		"next":  "a confirmation has no next: its paths are on_confirm and on_deny",
		"label": "a confirmation has no label: its paths are on_confirm and on_deny",
	},
}

func (*Confirm) kind() *Kind { return ConfirmKind }

func (*Confirm) contents() Contents { return Contents{} }

func (c *Confirm) summary() Summary {
	return Summary{Look: "choice", Line: "confirm · " + Source(c.Message), Text: Source(c.Message)}
}

func (c *Confirm) paths() []Arrow { return []Arrow{{Key: "on_confirm", Target: c.OnConfirm}} }

func (p *parser) confirm(s slot) *Confirm {
	message := s.get("confirm")
	if message.blank() || !message.Scalar() {
		p.wrong(message, "the question to ask")
		message.Node = nil
	}
	p.warnOfCut(message)
	c := &Confirm{
		Message:   p.template(message, &value.Field{Type: value.Text}, standInText),
		By:        p.people(s.get("by")),
		Visitor:   p.flag(s.get("visitor"), false),
		Timeout:   p.period(s.get("timeout"), 0),
		OnTimeout: word(p, s.get("on_timeout"), "deny", "confirm", "deny"),
		Skip:      word(p, s.get("skip"), "", "confirm", "deny"),
		Form:      p.names(s.get("form")),
		OnConfirm: p.name(s.get("on_confirm")),
	}
	if c.Visitor && s.get("by").given() {
		p.report(s.get("by").keyPlace(), codeBadValue, "by names who answers, and visitor asks whoever sent the form; keep one of them")
	}
	output := p.names(s.get("output"))
	if len(output) > 1 {
		p.report(s.get("output").place(), codeBadValue, "a confirmation has one output, which gets its message")
	}
	if len(output) > 0 {
		c.Output = output[0]
	}
	return c
}
