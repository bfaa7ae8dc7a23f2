package workflow

import (
	"cmp"
	"slices"
	"strings"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// A Respond is a step that answers whoever called the webhook or sent the form.
type Respond struct {
	Status   *expression.Template `json:"status,omitempty"`
	Headers  []Assignment         `json:"headers,omitempty"`
	Body     *expression.Template `json:"body,omitempty"`
	Files    *expression.Template `json:"files,omitempty"`
	Redirect *expression.Template `json:"redirect,omitempty"`
}

var respondKeys = Keys{
	{Name: "status", about: "An HTTP status. 200 by default, and 303 with redirect."},
	{Name: "headers", shape: mapOf(scalar), about: "Headers, by name."},
	{Name: "body", shape: shape{}, about: "A text, a file, or any other value, which is sent as JSON."},
	{Name: "files", shape: shape{}, about: "A file, or a list of them, that a chat or a form shows with the answer."},
	{Name: "redirect", about: "The address to which the caller is sent."},
}

// RespondKind describes Respond.
var RespondKind = &Kind{
	Name: "respond",
	Keys: Keys{
		{Name: "respond", Holds: Templates, shape: object(respondKeys), about: "The answer to the caller of the webhook or form."},
	},
	parse: func(p *parser, step *Step, s slot) { step.Respond = p.respond(s.get("respond")) },
	hints: map[string]string{
		"status": "status goes within respond", "headers": "headers goes within respond",
		"body": "body goes within respond", "redirect": "redirect goes within respond", "files": "files goes within respond",
	},
}

func (*Respond) kind() *Kind { return RespondKind }

func (*Respond) contents() Contents { return Contents{} }

func (r *Respond) summary() Summary {
	text := strings.TrimSpace(Source(r.Status) + " " + Source(r.Redirect) + Source(cmp.Or(r.Body, r.Files)))
	return Summary{Line: strings.TrimSuffix("respond · "+text, " · "), Text: text}
}

// Responses returns the workflow's respond steps.
func (w *Workflow) Responses() (all []*Respond) {
	for step := range w.AllSteps() {
		if step.Respond != nil {
			all = append(all, step.Respond)
		}
	}
	return all
}

// AsksVisitor reports whether a step may put a question to whoever sent the workflow's form.
func (w *Workflow) AsksVisitor(step *Step) bool {
	asksBack := step.Agent != nil && step.Agent.Ask != nil && len(step.Agent.Ask.To) == 0
	return w.Trigger.Type == Form && (asksBack || step.Confirm != nil && step.Confirm.Visitor)
}

// KeepsVisitor reports whether the sender of the workflow's form has an answer or a question to wait for.
func (w *Workflow) KeepsVisitor() bool {
	for step := range w.AllSteps() {
		if step.Respond != nil || w.AsksVisitor(step) {
			return true
		}
	}
	return false
}

func (p *parser) respond(s slot) *Respond {
	if !vacant(s) && !s.is(syntax.Map) {
		p.wrong(s, `a map, such as {body: "{{ field }}"}`)
		return &Respond{}
	}
	p.keys(s, "respond", respondKeys)
	optional := func(key string, standIn any) *expression.Template {
		if !s.get(key).given() {
			return nil
		}
		p.warnOfCut(s.get(key))
		return p.template(s.get(key), nil, standIn)
	}
	r := &Respond{Body: optional("body", standInText), Redirect: optional("redirect", "https://example.com"), Status: optional("status", "200")}
	if r.Files = optional("files", nil); r.Files != nil && r.Redirect != nil {
		p.report(s.get("files").keyPlace(), codeBadValue, "nobody sees the files of a redirect; remove files or redirect")
	}
	if r.Body != nil && r.Redirect != nil {
		p.report(s.get("body").keyPlace(), codeBadValue, "nobody sees the body of a redirect; remove body or redirect")
	}
	for _, entry := range p.entries(s.get("headers")) {
		name := HeaderName(entry.name)
		switch {
		case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
			p.report(entry.keyPlace(), codeBadValue, "%q cannot be the name of a header; use letters, digits and hyphens", short(entry.name))
		case name == "location" && r.Redirect != nil:
			p.report(entry.keyPlace(), codeBadValue, "redirect sets Location; remove one of them")
		case ownHeader(name):
			p.report(entry.keyPlace(), codeBadValue, "a run cannot set %s, since that header acts on Pawl's own site or connection; remove it", entry.name)
		case slices.ContainsFunc(r.Headers, func(a Assignment) bool { return HeaderName(a.Name) == name }):
			p.report(entry.keyPlace(), codeDuplicate, "%s appears twice in headers; remove one", entry.name)
		case !entry.given():
			p.report(entry.place(), codeMissingValue, "%s has no value in headers; give it one, or remove it", entry.name)
		default:
			r.Headers = append(r.Headers, Assignment{Name: entry.name, Value: p.template(entry, &value.Field{Type: value.Text}, standInText)})
		}
	}
	return r
}
