package workflow

import (
	"slices"
	"strings"

	"pawl/internal/expression"
	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// Webhook starts a run for each request to its address.
const Webhook TriggerType = "webhook"

// Proofs are the words that verify takes.
var Proofs = []string{"stripe", "slack", "shopify", "svix", "twilio", "jira", "github", "bearer", "basic"}

// The keys that verify takes in their place, each with the name under which the secret or its signature comes.
const (
	InHeader = "header"
	InQuery  = "query"
	ByHMAC   = "hmac"
)

var (
	verifyKeys = Keys{
		{Name: InHeader, about: "The header that holds the secret."},
		{Name: InQuery, about: "The query parameter that holds the secret."},
		{Name: ByHMAC, about: "The header that holds the body's HMAC-SHA256, in hex or Base64."},
	}
	hookMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
)

var webhookTrigger = &triggerKind{
	name: Webhook,
	keys: Keys{
		{Name: "secret", about: "The stored secret with which senders sign."},
		{Name: "old_secret", about: "A stored secret that is taken too, while senders change to the new one."},
		{Name: "verify", shape: or(oneWordOf(Proofs...), scalar, object(verifyKeys)), about: "How a sender proves that it has the secret."},
		{Name: "methods", List: true, about: "The HTTP methods that it takes. The default is POST."},
		{Name: "hold", about: "How long a caller waits for a respond step. 30s by default, and at most 10m."},
		eventKeyKey,
		{Name: "reset", Holds: Templates, about: "An expression. An event for which it is true frees its key for the next one."},
	},
	external: true,
	fields: func() Fields {
		return Fields{"payload": {Type: value.JSON, External: true, Description: "The body of the request"}}
	},
	parse: (*parser).webhook,
}

func (p *parser) webhook(t *Trigger, s slot, _ bool) {
	t.Secret, t.OldSecret, t.Key = p.secretName(s.get("secret")), p.secretName(s.get("old_secret")), p.eventKey(s.get("key"), "payload")
	t.Verify, t.VerifyName = p.verify(s.get("verify"))
	for _, written := range p.names(s.get("methods")) {
		if method := strings.ToUpper(written); !slices.Contains(hookMethods, method) {
			p.report(s.get("methods").place(), codeBadValue, "a method must be %s, not %s", either(hookMethods), short(written))
		} else if !slices.Contains(t.Methods, method) {
			t.Methods = append(t.Methods, method)
		}
	}
	if t.Hold = p.period(s.get("hold"), 0); t.Hold > longestHold {
		p.report(s.get("hold").place(), codeBadValue, "hold is at most %s; for a later answer, have the caller post again with the same Idempotency-Key", longestHold)
	}
	if t.Reset = p.filter(s.get("reset")); t.Reset != nil && !s.get("key").given() {
		p.report(s.get("reset").keyPlace(), codeBadValue, `reset frees an event's key, so the trigger needs one, such as key: "{{ payload.id }}"`)
	}
}

// HookMethods returns those that a webhook takes.
func (t Trigger) HookMethods() []string {
	if t.Methods == nil {
		return []string{"POST"}
	}
	return t.Methods
}

func (p *parser) secretName(s slot) string {
	written := p.name(s)
	if name, ok := strings.CutPrefix(written, "${secret:"); ok {
		p.report(s.place(), codeBadValue, "%s takes the bare name of a stored secret: %s", s.name, short(strings.TrimSuffix(name, "}")))
	}
	return written
}

func (p *parser) verify(s slot) (proof, name string) {
	if !s.is(syntax.Map) {
		if s.is(syntax.Text) && verifyKeys.Get(s.Text) != nil {
			p.report(s.place(), codeBadValue, "verify needs the name under which the secret comes: write {%s: NAME}", s.Text)
			return "", ""
		}
		return word(p, s, "", Proofs...), ""
	}
	if !p.keys(s, "verify", verifyKeys) {
		return "", ""
	} else if len(s.Entries) != 1 {
		p.report(s.place(), codeBadValue, "verify takes one of {hmac: HEADER}, {header: NAME} and {query: NAME}")
		return "", ""
	}
	place := slotOf(s.Entries[0])
	unfit := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	if name = p.needName(place); place.name != InQuery && strings.ContainsFunc(name, unfit) {
		p.wrong(place, "a header's name alone, such as X-Api-Key")
	}
	return place.name, name
}

var eventKeyKey = Key{Name: "key", Holds: Templates, about: "What identifies an event, so that a repeat starts no second run."}

func (p *parser) eventKey(s slot, field string) *expression.Template {
	if !s.given() {
		return nil
	}
	if !s.is(syntax.Text) || !strings.Contains(s.Text, "{{") {
		p.wrong(s, `an expression that differs between events, such as "{{ `+field+`.id }}"`)
		return nil
	}
	return p.formula(s, standInText)
}
