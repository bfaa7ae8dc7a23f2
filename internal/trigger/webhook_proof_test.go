package trigger

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"pawl/internal/workflow"
)

// Each vector's name says which SDK signed or accepted it, with this secret and at this time.
const vectorSecret, vectorTime = "whsec_dGhpcnR5LXR3by1ieXRlcy1vZi10ZXN0LXNlY3JldCE=", 1_800_000_000

func TestProofsAgreeWithTheVendorsSDKs(t *testing.T) {
	var vectors []struct {
		Name, Verify, ID, Query, Body string
		Headers                       map[string]string
		Timed                         bool
	}
	data, err := os.ReadFile("testdata/proofs.json")
	if err == nil {
		err = json.Unmarshal(data, &vectors)
	}
	if err != nil || len(vectors) == 0 {
		t.Fatal("read the vectors: ", err)
	}
	for _, v := range vectors {
		try := func(what, want string, change func(*Post), secrets ...string) {
			p := Post{Origin: "https://pawl.example", Target: "/hooks/in" + v.Query, At: time.Unix(vectorTime, 0), Header: http.Header{}, Limit: 1000}
			p.Body = func() ([]byte, error) { return []byte(v.Body), nil }
			for name, text := range v.Headers {
				p.Header.Set(name, text)
			}
			change(&p)
			by, c, err := verify(workflow.Trigger{Verify: v.Verify}, p, secrets)
			got, d := fmt.Sprint(err), &Delivery{}
			if err == nil && d.read(p, c.body) == nil {
				payload, _ := d.Payload.(map[string]any)
				got = "id " + by.id(c, payload) + "."
			}
			if !strings.Contains(got, want) {
				t.Errorf("%s, %s: got %q, want %q", v.Name, what, got, want)
			}
		}
		taken, asItIs := "id "+v.ID+".", func(*Post) {}
		try("as it is", taken, asItIs, vectorSecret)
		try("by the old secret", taken, asItIs, "the new one", vectorSecret)
		try("by another secret", "does not fit", asItIs, "another")
		try("with more in its body", "does not fit", func(p *Post) {
			p.Body = func() ([]byte, error) { return []byte(v.Body + "&x=1"), nil }
		}, vectorSecret)
		try("unsigned", "is missing", func(p *Post) { p.Header, p.Body = nil, nil }, vectorSecret)
		if v.Timed {
			for late, want := range map[time.Duration]string{5 * time.Minute: taken, 301 * time.Second: "five minutes", -301 * time.Second: "five minutes"} {
				try(fmt.Sprint(late, " late"), want, func(p *Post) { p.At = p.At.Add(late) }, vectorSecret)
			}
		}
		if v.Verify == "twilio" {
			try("behind a proxy", taken, func(p *Post) { p.Origin = "http://pawl.example" }, vectorSecret)
			try("at another address", "server.url", func(p *Post) { p.Origin = "https://other.example" }, vectorSecret)
		}
	}
}

func TestEveryWordOfVerifyHasAProof(t *testing.T) {
	for _, name := range append([]string{workflow.InHeader, workflow.InQuery, workflow.ByHMAC}, workflow.Proofs...) {
		if proofs[name].fits == nil {
			t.Errorf("%s has none", name)
		}
	}
}

// The key, the body and the signature are the second case of RFC 4231.
func TestAnyVendorsHMAC(t *testing.T) {
	const inHex = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
	for signature, fits := range map[string]bool{
		inHex: true, "sha256=" + strings.ToUpper(inHex): true, "W9zBRr9gdU5qBCQmCJV1x1oAPwidJzmDnexYuWTsOEM=": true,
		inHex[:62]: false, "Jefe": false, "sha256=": false, "": false,
	} {
		p := Post{Header: http.Header{"Linear-Signature": {signature}}, Body: func() ([]byte, error) { return []byte("what do ya want for nothing?"), nil }}
		if _, _, err := verify(workflow.Trigger{Verify: workflow.ByHMAC, VerifyName: "Linear-Signature"}, p, []string{"Jefe"}); (err == nil) != fits {
			t.Errorf("%q: %v", signature, err)
		}
	}
}
