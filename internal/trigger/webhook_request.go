package trigger

import (
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A header with one of these in its name holds a credential: the sender's, or one that a proxy has added.
var credentialHeaders = []string{"authorization", "cookie", "jwt", "access-token", "accesstoken", "api-key"}

// request returns what a run may know of a post. A proxy may repeat the address in a header, so the
// secrets are taken out of all that is left.
func (k *Keeper) request(t workflow.Trigger, p Post) *journal.HookRequest {
	clean := func(text string) string { return value.Storable(k.Secrets.Redact(text)) }
	r := &journal.HookRequest{Method: p.Method, Query: map[string]any{}, Headers: map[string]string{}}
	for name, texts := range p.query() {
		if t.Verify == workflow.InQuery && name == t.VerifyName {
			continue
		}
		entries := make([]any, len(texts))
		for i, text := range texts {
			entries[i] = clean(text)
		}
		if r.Query[clean(name)] = entries; len(entries) == 1 {
			r.Query[clean(name)] = entries[0]
		}
	}
	for name, texts := range p.Header {
		if name = strings.ToLower(name); !holdsProof(t, name) {
			r.Headers[name] = clean(strings.Join(texts, ", "))
		}
	}
	return r
}

func holdsProof(t workflow.Trigger, header string) bool {
	is := func(name string) bool { return strings.EqualFold(name, header) }
	for _, by := range proofs {
		if slices.ContainsFunc(by.headers, is) {
			return true
		}
	}
	return t.Verify != workflow.InQuery && is(t.VerifyName) ||
		slices.ContainsFunc(credentialHeaders, func(part string) bool { return strings.Contains(header, part) })
}
