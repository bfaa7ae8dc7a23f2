package tool

import (
	"net/url"
	"slices"
	"strings"

	"pawl/internal/value"
)

// The parameters of a tool that Fetches.
const (
	URLParameter     = "url"
	HeadersParameter = "headers"
)

// A Provenance says where the URL and the headers of a fetch came from.
type Provenance struct {
	URL, Headers value.Mark
	Known        bool // that exact URL stood in the workflow, the start's input or a service's reply
}

// Leak says how a reading call could carry data out to whoever wrote some external content, or
// returns "". Such a call needs approval whatever its binding says.
func (c Call) Leak() string {
	from, binding := c.Provenance, c.Grant.Find(c.Spec.Name)
	if !c.Spec.Fetches || (from.URL|from.Headers)&value.External == 0 {
		return ""
	}
	headers, _ := c.Arguments[HeadersParameter].(map[string]any)
	switch {
	case from.URL == 0 || from.Known || binding.pinsHost(c.Arguments):
	case from.URL&value.Composed != 0:
		return "A model composed this URL with external content in play, so it could carry data out."
	default:
		return "This URL was built from external content and stood nowhere as a whole, so it could carry data out."
	}
	if from.Headers&value.Composed != 0 && len(headers) > 0 && binding.authored(HeadersParameter, c.Arguments) == nil {
		return "A model composed these headers with external content in play, so they could carry data out."
	}
	return ""
}

// authored returns the tests that a parameter meets, and whose operands are the author's own.
func (b *Binding) authored(parameter string, arguments map[string]any) (tests []Test) {
	for _, t := range slices.Concat(b.Limits, b.Approval.Unless) {
		if t.Parameter == parameter && t.Mark == 0 && t.holds(arguments) && slices.Contains([]value.Op{value.Is, value.OneOf, value.Matches, value.Contains}, t.Op) {
			tests = append(tests, t)
		}
	}
	return tests
}

// pinsHost reports whether the author chose the URL's host. A pattern does if it would refuse the
// URL with any one letter of its domain changed: ^https://example\.com admits example.com.other.net,
// but does not choose it.
func (b *Binding) pinsHost(arguments map[string]any) bool {
	address, _ := arguments[URLParameter].(string)
	host := Host(address)
	tests := b.authored(URLParameter, arguments)
	switch {
	case host != "" && host == b.Host, slices.ContainsFunc(tests, func(t Test) bool { return t.Op == value.Is || t.Op == value.OneOf }):
		return true
	case host == "" || host == OwnHost || tests == nil:
		return false
	}
	start := strings.Index(address, "://") + len("://")
	name, _, _ := strings.Cut(host, ":")
	if len(name) > maxHost || !strings.HasPrefix(address[start:], name) {
		return false
	}
	name = strings.TrimSuffix(name, ".")
	for at, dots := len(name)-1, 0; at >= 0 && dots < 2; at-- {
		if name[at] == '.' {
			dots++
			continue
		}
		other, ok := neighbour(name[at])
		changed := map[string]any{URLParameter: address[:start+at] + other + address[start+at+1:]}
		if !ok || name[at] != '-' && !slices.ContainsFunc(tests, func(t Test) bool { return !t.holds(changed) }) {
			return false
		}
	}
	return true
}

const maxHost = 254

// neighbour returns another character of the same class, if a plain host name may hold this one.
func neighbour(c byte) (string, bool) {
	for _, class := range []string{"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789", "-"} {
		if at := strings.IndexByte(class, c); at >= 0 {
			return string(class[(at+len(class)/2)%len(class)]), true
		}
	}
	return "", false
}

// OwnHost is the Host of a path alone, which goes to the service's own address.
const OwnHost = "/"

// Host returns the host and port of a URL, or "" if it is none or names a user.
func Host(address string) string {
	if address = strings.TrimSpace(address); strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") {
		return OwnHost
	}
	u, err := url.Parse(address)
	if err != nil || u.User != nil || u.Scheme == "" {
		return ""
	}
	return u.Host
}
