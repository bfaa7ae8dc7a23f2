package trigger

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"pawl/internal/value"
)

// A proof is one way in which a sender shows that it has a webhook's secret.
type proof struct {
	// headers carry it. The first that a post has is its claim.
	headers []string
	// signs says that fits needs the body. Otherwise a wrong claim is refused before that is read.
	signs bool
	fits  func(p *claim, secret string) bool

	// Each of these may be nil.
	stamp func(p *claim) string // the Unix time that is signed with it
	id    func(p *claim, payload map[string]any) string
	// answer returns what the sender wants in place of the run's id, or nil.
	answer func(p *claim, payload map[string]any) *Answer
}

// A claim is a post with what it offers as its proof.
type claim struct {
	Post
	text string
	body []byte
}

// proofs has a row for each of workflow.Proofs, and for those that take a name.
var proofs = map[string]proof{
	"stripe": {
		headers: []string{"Stripe-Signature"}, signs: true,
		fits: func(p *claim, secret string) bool { // there is a v1 for each secret while one is rolled
			return among(listed(p.text, "v1="), hex.EncodeToString(sign(sha256.New, secret, stripeStamp(p)+".", p.body)))
		},
		stamp: stripeStamp,
		id:    func(_ *claim, payload map[string]any) string { return textAt(payload, "id") },
	},
	"slack": {
		headers: []string{"X-Slack-Signature"}, signs: true,
		fits: func(p *claim, secret string) bool {
			return same(p.text, "v0="+hex.EncodeToString(sign(sha256.New, secret, "v0:"+slackStamp(p)+":", p.body)))
		},
		stamp: slackStamp,
		id: func(p *claim, payload map[string]any) string {
			return cmp.Or(textAt(payload, "event_id"), textAt(payload, "trigger_id"), p.text)
		},
		answer: slackAnswer,
	},
	"shopify": {
		headers: []string{"X-Shopify-Hmac-Sha256", "Shopify-Hmac-Sha256"}, signs: true,
		fits: func(p *claim, secret string) bool {
			return same(p.text, base64.StdEncoding.EncodeToString(sign(sha256.New, secret, "", p.body)))
		},
		id: func(p *claim, _ map[string]any) string {
			if event := p.first("X-Shopify-Event-Id"); event != "" { // one event may come under several topics
				return p.first("X-Shopify-Topic") + " " + event
			}
			return p.first("X-Shopify-Webhook-Id", "Shopify-Webhook-Id")
		},
	},
	"svix": {
		headers: []string{"Svix-Signature", "Webhook-Signature"}, signs: true,
		fits: func(p *claim, secret string) bool {
			signer, err := webhooks.NewWebhook(secret)
			if err != nil { // it is not in base64
				signer, _ = webhooks.NewWebhookRaw([]byte(secret))
			}
			signature, err := signer.Sign(svixID(p, nil), unixTime(svixStamp(p)), p.body)
			return err == nil && svixID(p, nil) != "" && among(strings.Fields(p.text), signature)
		},
		stamp: svixStamp, id: svixID,
	},
	"twilio": {
		headers: []string{"X-Twilio-Signature"}, signs: true, fits: signedByTwilio,
		id: func(p *claim, _ map[string]any) string { return cmp.Or(p.first("I-Twilio-Idempotency-Token"), p.text) },
		answer: func(*claim, map[string]any) *Answer { // it takes any answer for instructions
			return &Answer{MediaType: "text/xml", Body: "<Response/>"}
		},
	},
	"jira": {
		headers: []string{"X-Hub-Signature"}, signs: true, fits: signedAsWebSub,
		id: func(p *claim, _ map[string]any) string { return p.first("X-Atlassian-Webhook-Identifier") },
	},
	"github": {headers: []string{"X-Hub-Signature-256"}, signs: true, fits: signedAsWebSub},
	"bearer": {headers: []string{"Authorization"}, fits: func(p *claim, secret string) bool {
		scheme, token, _ := strings.Cut(p.text, " ")
		return strings.EqualFold(scheme, "Bearer") && same(strings.TrimSpace(token), secret)
	}},
	"basic": {headers: []string{"Authorization"}, fits: func(p *claim, secret string) bool {
		user, password, ok := (&http.Request{Header: p.Header}).BasicAuth()
		return ok && among([]string{user + ":" + password, password}, secret)
	}},
	"hmac": {signs: true, fits: func(p *claim, secret string) bool {
		signature, given := sign(sha256.New, secret, "", p.body), strings.TrimPrefix(p.text, "sha256=")
		return same(strings.ToLower(given), hex.EncodeToString(signature)) || same(given, base64.StdEncoding.EncodeToString(signature))
	}},
	"header": {fits: func(p *claim, secret string) bool { return same(p.text, secret) }},
	"query": {fits: func(p *claim, secret string) bool { // the + of base64 is often pasted unescaped
		return among([]string{p.text, strings.ReplaceAll(p.text, " ", "+")}, secret)
	}},
}

// usualProofs are those of a webhook without verify.
var usualProofs = []string{"bearer", "github", "svix"}

// usualID is the id of a delivery whose proof has none of its own.
func usualID(p *claim) string {
	return p.first("Webhook-Id", "X-GitHub-Delivery", "Idempotency-Key")
}

func stripeStamp(p *claim) string { return strings.Join(listed(p.text, "t="), ",") }
func slackStamp(p *claim) string  { return p.first("X-Slack-Request-Timestamp") }
func svixStamp(p *claim) string   { return p.first("Svix-Timestamp", "Webhook-Timestamp") }

func svixID(p *claim, _ map[string]any) string { return p.first("Svix-Id", "Webhook-Id") }

func signedAsWebSub(p *claim, secret string) bool {
	return same(p.text, "sha256="+hex.EncodeToString(sign(sha256.New, secret, "", p.body)))
}

// slackAnswer is empty for a command or a button, since Slack would show the person any body.
func slackAnswer(_ *claim, payload map[string]any) *Answer {
	switch payload["type"] {
	case "url_verification":
		return &Answer{Handshake: true, MediaType: "application/json", Body: value.Format(map[string]any{"challenge": payload["challenge"]})}
	case "event_callback":
		return nil
	}
	return &Answer{Handshake: payload["ssl_check"] != nil}
}

func sign(algorithm func() hash.Hash, secret, prefix string, body []byte) []byte {
	mac := hmac.New(algorithm, []byte(secret))
	mac.Write([]byte(prefix))
	mac.Write(body)
	return mac.Sum(nil)
}

// same takes a time that tells nothing of either text, not even its length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return hmac.Equal(x[:], y[:])
}

func among(texts []string, wanted string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return same(text, wanted) })
}

// listed returns what follows a prefix in each entry of a list with commas.
func listed(list, prefix string) (found []string) {
	for entry := range strings.SplitSeq(list, ",") {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(entry), prefix); ok {
			found = append(found, rest)
		}
	}
	return found
}

// unixTime reads anything but a number as a time long past.
func unixTime(stamp string) time.Time {
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(seconds, 0)
}

func textAt(payload map[string]any, key string) string { text, _ := payload[key].(string); return text }
