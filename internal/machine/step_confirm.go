package machine

import (
	"time"

	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func init() {
	works[workflow.ConfirmKind] = func(p *pass) work { return confirm{p} }
}

// starterPatience is a confirmation's default time to answer in a run that a person started, and so
// may be watching. With a form, in a chat and in any other run it waits as long as an approval.
const starterPatience = value.Duration(time.Minute)

type confirm struct{ *pass }

// A notice tells the next agent what was asked and decided.
type notice struct {
	message   string
	mark      value.Mark
	confirmed bool
}

func (c confirm) apply(e journal.Event) {
	ended, ok := e.Body.(*journal.StepEnded)
	if !ok || ended.Status == journal.Failed || ended.Answer == "" {
		return
	}
	c.chain.notice = &notice{ended.Answer, ended.Mark, ended.Status == journal.Succeeded}
	c.answer = "" // the message is no answer of the run's
}

func (c confirm) reopen() {}

func (c confirm) advance() {
	step := c.step.Confirm
	if c.asked != nil && !c.asked.ended() {
		return
	}
	v, mark, err := c.env().eval("confirm", step.Message)
	if err != nil {
		c.fail(err)
		return
	}
	ended := &journal.StepEnded{Status: journal.Succeeded, Next: step.OnConfirm, Answer: value.Format(v), Mark: mark}
	switch r := c.asked; {
	case step.Skip == "deny":
		ended.Error = failure(codeDenied, "denied without asking, by skip")
	case step.Skip != "":
	case r == nil || r.Answer == nil:
		c.question(ended.Answer, mark)
		return
	case r.Answer.Decision == journal.Deny, r.Answer.Decision == journal.Expire && step.OnTimeout == "deny":
		ended.Error = r.denial()
	}
	if step.Output != "" {
		write, err := c.m.fill(c.chain.fields, step.Output, ended.Answer, mark)
		if err != nil {
			c.fail(err)
			return
		}
		ended.Writes = []journal.Write{write}
	}
	if r := c.asked; ended.Error == nil && r != nil && r.Answer.Decision == journal.Approve {
		ended.Writes = append(ended.Writes, c.corrections(r)...)
	}
	if ended.Error != nil {
		ended.Status, ended.Next = journal.Denied, c.step.OnDeny
	}
	c.branch(ended)
}

// corrections returns what the person has changed in the form. A value that they correct keeps its
// mark, since most of it may still be from outside.
func (c confirm) corrections(r *request) (writes []journal.Write) {
	for _, name := range c.step.Confirm.Form {
		if _, held := c.chain.fields.lookup(name); !value.Equal(held.Value, r.Arguments[name]) {
			writes = append(writes, journal.Write{Field: name, Value: r.Arguments[name], Mark: held.Mark | strangersMark(r.Answer.By)})
		}
	}
	return writes
}

func (c confirm) question(message string, mark value.Mark) {
	by, err := c.env().people(c.step.Confirm.By)
	if err != nil {
		c.fail(err)
		return
	}
	request := journal.Request{Kind: journal.Confirmation, Message: message, External: externalIf(mark, "message"), Starter: c.visitor()}
	for _, name := range c.step.Confirm.Form {
		field, held := c.chain.fields.lookup(name)
		request.Form = append(request.Form, journal.Input{Name: name, Field: field})
		if held.Value == nil {
			continue
		} else if request.Arguments == nil {
			request.Arguments = map[string]any{}
		}
		request.Arguments[name], request.External = held.Value, append(request.External, externalIf(held.Mark, name)...)
	}
	request.Evidence = c.formEvidence(request.Arguments)
	policy := tool.Policy{By: by, Timeout: c.step.Confirm.Timeout}
	if policy.Timeout == 0 && request.Form == nil && c.m.start.Starter != "" && c.m.talk.Conversation() == "" {
		policy.Timeout = starterPatience
	}
	c.ask(c.pass, request, policy)
}
