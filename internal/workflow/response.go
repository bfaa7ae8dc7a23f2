package workflow

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"pawl/internal/value"
)

// How long a webhook's caller is held for an answer.
const (
	defaultHold = value.Duration(30 * time.Second)
	longestHold = value.Duration(10 * time.Minute)
)

// Patience returns how long a webhook's caller is held for an answer.
func (t Trigger) Patience() value.Duration { return cmp.Or(t.Hold, defaultHold) }

// ResponseStatus reads the status of a response, which has to suit what else that has.
func ResponseStatus(v any, body, redirect bool) (int, error) {
	status, err := strconv.Atoi(strings.TrimSpace(value.Format(v)))
	switch {
	case err != nil || status < 200 || status > 599:
		return 0, fmt.Errorf("%s is no HTTP status from 200 to 599", value.Brief(v))
	case redirect && !slices.Contains([]int{301, 302, 303, 307, 308}, status):
		return 0, fmt.Errorf("a redirect takes 301, 302, 303, 307 or 308, not %d", status)
	case body && slices.Contains([]int{204, 205, 304}, status):
		return 0, fmt.Errorf("an answer with %d has no body", status)
	}
	return status, nil
}

// RedirectAddress reads the address of a redirect.
func RedirectAddress(v any) (string, error) {
	address, err := url.Parse(strings.TrimSpace(value.Format(v)))
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "" {
		return "", fmt.Errorf("%s is no address that starts with https:// or http://", value.Brief(v))
	}
	return address.String(), nil
}

// HeaderName returns a header's name as a response has it.
func HeaderName(written string) string { return strings.ToLower(strings.TrimSpace(written)) }

// ownHeaders start the names of the headers that only Pawl may set.
var ownHeaders = []string{
	// What a browser keeps or allows for the whole origin.
	"set-cookie", "set-login", "clear-site-data", "strict-transport-security", "alt-svc", "accept-ch", "nel", "report-to", "reporting-endpoints",
	"service-worker", "access-control-allow-credentials", "www-authenticate",
	// What keeps a body from acting as a page.
	"content-security-policy", "x-content-type-options", "refresh",
	// What frames the message, or commands a proxy in front.
	"content-length", "content-encoding", "transfer-encoding", "connection", "keep-alive", "trailer", "upgrade", "proxy",
	"x-accel", "x-sendfile", "x-lighttpd", "x-reproxy",
}

func ownHeader(name string) bool {
	return slices.ContainsFunc(ownHeaders, func(own string) bool { return strings.HasPrefix(strings.TrimSuffix(name, "2")+"-", own+"-") })
}
