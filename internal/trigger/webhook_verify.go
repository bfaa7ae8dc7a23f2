package trigger

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"pawl/internal/fault"
	"pawl/internal/workflow"
)

// tolerance is how far a signed time may be from this machine's.
const tolerance = 5 * time.Minute

// ErrBasic wants a challenge in its answer, since some senders give their password only when asked.
var ErrBasic = fault.New(fault.Unauthenticated, "the user and password of basic authentication are missing, or are not the webhook's secret")

// first returns the first of these headers that the post has.
func (p Post) first(headers ...string) string {
	for _, name := range headers {
		if text := strings.TrimSpace(p.Header.Get(name)); text != "" {
			return text
		}
	}
	return ""
}

// query takes a semicolon as text, and leaves out a parameter that cannot be read.
func (p Post) query() url.Values {
	_, raw, _ := strings.Cut(p.Target, "?")
	query, _ := url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B"))
	return query
}

// proofOf returns the proof by which a post is judged, and the post's claim to it.
func proofOf(t workflow.Trigger, p Post, secrets []string) (proof, *claim) {
	by, c := proofs[t.Verify], &claim{Post: p}
	switch t.Verify {
	case workflow.InQuery:
		c.text = p.query().Get(t.VerifyName)
		return by, c
	case workflow.InHeader, workflow.ByHMAC:
		by.headers = []string{t.VerifyName}
	case "":
		for _, name := range usualProofs {
			// Beside a signature, Authorization may be meant for a proxy.
			if by, c.text = proofs[name], p.first(proofs[name].headers...); c.text != "" && (by.signs || by.fitsOne(c, secrets)) {
				return by, c
			}
		}
		return proof{}, &claim{Post: p}
	}
	c.text = p.first(by.headers...)
	return by, c
}

func (by proof) fitsOne(c *claim, secrets []string) bool {
	return slices.ContainsFunc(secrets, func(secret string) bool { return by.fits(c, secret) })
}

// verify reads the body of a post that has its proof. Its refusals are for the sender, and for the trigger's health.
func verify(t workflow.Trigger, p Post, secrets []string) (by proof, c *claim, err error) {
	by, c = proofOf(t, p, secrets)
	refuse := func(format string, args ...any) (proof, *claim, error) {
		return by, c, fault.New(fault.Unauthenticated, format, args...)
	}
	carrier := "the query parameter " + t.VerifyName
	if by.headers != nil {
		carrier = by.headers[max(slices.IndexFunc(by.headers, func(name string) bool { return p.first(name) != "" }), 0)]
	}
	switch {
	case c.text == "" && t.Verify == "":
		return refuse("send the webhook's secret as Authorization: Bearer SECRET, or sign the body as Standard Webhooks or GitHub do%s", otherProof(p))
	case t.Verify == "basic" && !by.fitsOne(c, secrets):
		return by, c, ErrBasic
	case c.text == "":
		return refuse("%s is missing%s", carrier, otherProof(p))
	case !by.signs && !by.fitsOne(c, secrets):
		return refuse("%s does not hold the webhook's secret", carrier)
	}
	if c.body, err = p.Body(); err != nil || !by.signs {
		return by, c, err
	}
	if fits := by.fitsOne(c, secrets); !fits && t.Verify == "twilio" {
		return refuse("%s does not fit the webhook's secret and an address under %s: check the auth token, and that server.url in pawl.yaml is where Twilio calls", carrier, p.Origin)
	} else if !fits {
		return refuse("%s does not fit the body and the webhook's secret", carrier)
	}
	if by.stamp != nil {
		if at := unixTime(by.stamp(c)); p.At.Sub(at).Abs() > tolerance {
			return refuse("the post was signed at %s, more than five minutes from the server's time: it is an old one, or a clock is wrong", at.UTC().Format(time.RFC3339))
		}
	}
	return by, c, nil
}

// otherProof names the vendor whose signature a refused post has, or returns "".
func otherProof(p Post) string {
	for _, name := range slices.Sorted(maps.Keys(proofs)) {
		if by := proofs[name]; by.signs && p.first(by.headers...) != "" {
			return "; this post is signed for a trigger with verify: " + name
		}
	}
	return ""
}
