package workflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

var (
	triggerTypes = []string{"manual", "form", "webhook", "email", "schedule"}
	triggerKeys  = []string{"type", "next", "form", "by", "when", "responsibility"}
)

func (t TriggerType) keys() []string {
	switch t {
	case Webhook:
		return []string{"secret", "key", "reset"}
	case Email:
		return []string{"account", "folder"}
	case Schedule:
		return []string{"cron", "every", "timezone", "missed", "overlap"}
	}
	return nil
}

// External reports whether all that the trigger fills comes from outside.
func (t TriggerType) External() bool { return t == Email || t == Form || t == Webhook }

// Fields returns the trigger's own fields.
func (t TriggerType) Fields() Fields {
	switch t {
	case Webhook:
		return Fields{"payload": {Type: value.JSON, External: true, Description: "The body of the request"}}
	case Email:
		return Fields{
			"from":        {Type: value.Text, External: true, Description: "The sender's address"},
			"to":          {Type: value.Text, External: true, Description: "To whom the mail was sent"},
			"reply_to":    {Type: value.Text, External: true, Description: "Where a reply goes: the Reply-To address, or else the sender's"},
			"message_id":  {Type: value.Text, External: true, Description: "The id by which mail.reply finds the mail"},
			"subject":     {Type: value.Text, External: true, Description: "The subject of the mail"},
			"body":        {Type: value.Text, External: true, Description: "The text of the mail"},
			"attachments": {Type: value.File, External: true, Collect: true, Description: "The files attached to the mail"},
		}
	case Schedule:
		return Fields{"scheduled_at": {Type: value.Date, Description: "The time for which the run was scheduled"}}
	}
	return nil
}

// trigger reads the trigger into w, whose declared fields it completes.
func (p *parser) trigger(w *Workflow, root slot) {
	s := root.get("trigger")
	written := s.get("type")
	if s.given() && s.Scalar() {
		written, s = s, slot{key: s.key}
	}
	t := Trigger{
		Type:           word(p, written, Manual, triggerTypes...),
		Next:           p.name(s.get("next")),
		Form:           p.names(s.get("form")),
		By:             p.starters(s.get("by")),
		When:           p.filter(s.get("when")),
		Responsibility: p.prose(s.get("responsibility")),
	}
	known := p.triggerKeys(s, t.Type)
	switch t.Type {
	case Webhook:
		t.Secret, t.Key = p.name(s.get("secret")), p.eventKey(s.get("key"))
		if t.Reset = p.filter(s.get("reset")); t.Reset != nil && !s.get("key").given() {
			p.report(s.get("reset").keyPlace(), codeBadValue, `reset frees an event's key, so the trigger needs one, such as key: "{{ payload.id }}"`)
		}
	case Email:
		t.Account, t.Folder = p.name(s.get("account")), p.text(s.get("folder"))
	case Schedule:
		p.schedule(&t, s)
		if byCron := !s.get("cron").blank(); known && byCron == s.get("every").given() {
			p.report(s.keyPlace(), codeBadValue, `a schedule needs either cron, such as "0 9 * * 1-5", or every, such as 15m`)
		}
	}
	w.Trigger = t

	own := t.Type.Fields()
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if declared := root.get("fields").get(name); declared.Node != nil {
			p.report(declared.keyPlace(), codeDuplicate, "the %s trigger has its own field %s; remove this one, or rename it", t.Type, name)
		}
		if w.Fields == nil {
			w.Fields = Fields{}
		}
		w.Fields[name] = own[name]
	}
	for _, name := range t.Form {
		if f := w.Fields[name]; f != nil && t.Type.External() {
			f.External = true
		}
	}
}

func (p *parser) triggerKeys(s slot, t TriggerType) (ok bool) {
	if s.is(syntax.List) {
		p.report(s.place(), codeBadValue, "a workflow has exactly one trigger; write it without a dash")
		return false
	}
	ok = true
	known := slices.Concat(triggerKeys, t.keys())
	for _, entry := range p.entries(s) {
		if slices.Contains(known, entry.name) {
			continue
		}
		ok = false
		owner := slices.IndexFunc(triggerTypes, func(other string) bool { return slices.Contains(TriggerType(other).keys(), entry.name) })
		if owner < 0 {
			p.unknown(entry, "this trigger", known)
		} else {
			p.report(entry.keyPlace(), codeUnknownKey, "%s belongs to a trigger of type %s, and this one is %s", entry.name, triggerTypes[owner], t)
		}
	}
	return ok
}

func (p *parser) eventKey(s slot) *expression.Template {
	if !s.given() {
		return nil
	}
	if !s.is(syntax.Text) || !strings.Contains(s.Text, "{{") {
		p.wrong(s, `an expression that differs between events, such as "{{ payload.id }}"`)
		return nil
	}
	return p.formula(s, standInText)
}

func (p *parser) schedule(t *Trigger, s slot) {
	t.Cron = strings.TrimSpace(p.text(s.get("cron")))
	t.Missed = word(p, s.get("missed"), "once", "once", "skip")
	t.Overlap = word(p, s.get("overlap"), "skip", "skip", "allow")
	if t.Every = p.period(s.get("every"), 0); t.Every != 0 && t.Every < value.Duration(time.Second) {
		p.wrong(s.get("every"), "at least 1s")
	}
	t.Timezone = cmp.Or(p.name(s.get("timezone")), "UTC")
	if _, err := value.Zone(t.Timezone); err != nil {
		p.wrong(s.get("timezone"), "the name of a time zone, such as Europe/Berlin")
		t.Timezone = "UTC"
	}
	if t.Cron != "" {
		if _, err := ParseCron(t.Cron, t.Timezone); err != nil {
			p.report(s.get("cron").place(), codeBadValue, `cron takes minute, hour, day, month and weekday, as in "0 9 * * 1-5": %v`, err)
		}
	}
}
