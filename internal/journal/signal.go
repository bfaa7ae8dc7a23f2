package journal

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"pawl/internal/value"
)

// MaxKey bounds the bytes of an event's key.
const MaxKey = 1000

// EventKey returns the one spelling of a key, so that a wait and an event meet however each has written it.
func EventKey(v any) (string, error) {
	switch v.(type) {
	case nil:
		return "", nil
	case map[string]any, []any:
		return "", fmt.Errorf("an event's key is a text or a number, not %s", value.Brief(v))
	}
	key := norm.NFC.String(strings.TrimSpace(value.Format(v)))
	// Spreadsheets and many languages write the number 7 as 7.0.
	whole, fraction, _ := strings.Cut(key, ".")
	if digits := strings.TrimPrefix(whole, "-"); digits != "" && fraction != "" && strings.Trim(digits, "0123456789")+strings.Trim(fraction, "0") == "" {
		return whole, nil
	}
	return key, nil
}

// WaitOpened says what a step waits for: an event with a key, or a reply to a mail.
type WaitOpened struct {
	Event   string    `json:"event,omitempty"`
	Key     string    `json:"key,omitempty"`
	ReplyTo string    `json:"reply_to,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

// Signalled is an event, a callback or a reply that has reached a run. The run keeps it until a wait takes it.
type Signalled struct {
	Event string `json:"event,omitempty"`
	Key   string `json:"key,omitempty"`
	// A Callback has no key. It is for the waits at the place that gave its address out.
	Callback bool `json:"callback,omitempty"`
	CallbackPlace
	// Answers holds the ids of the mails that a reply counts for.
	Answers []string `json:"answers,omitempty"`

	Payload any            `json:"payload,omitempty"`
	Files   []value.Stored `json:"files,omitempty"` // those in Payload
	By      string         `json:"by,omitempty"`
	SentAt  time.Time      `json:"sent_at"`
}

// WaitEnded closes a wait. With neither part set, its branch has been stopped.
type WaitEnded struct {
	Signal   int  `json:"signal,omitempty"` // the Seq of the one that it took
	TimedOut bool `json:"timed_out,omitempty"`
}

// A CallbackPlace is where in a run the address of a callback was given out.
type CallbackPlace struct {
	Call string `json:"call,omitempty"` // of a flow or a workflow that itself waits for the event
	Item string `json:"item,omitempty"` // the positions of the items, such as "2." or "2.0."
}

// CallbackPath returns what follows the run's id in the address of a callback.
func (s *RunStarted) CallbackPath(event string, at CallbackPlace) string {
	return url.PathEscape(event) + "/" + s.callbackToken(event, at)
}

// VisitorToken returns the secret part of the address of the visitor's page, or "" if the run has none.
func (s *RunStarted) VisitorToken() string {
	if !s.Visitor {
		return ""
	}
	return s.callbackToken("", CallbackPlace{}) // no event is nameless
}

// CallbackPlace reports whether the last part of a callback's address is the run's own, and for which place.
func (s *RunStarted) CallbackPlace(event, token string) (at CallbackPlace, ok bool) {
	at.Item = token[:strings.LastIndexByte(token, '.')+1]
	if call, _, inCall := strings.Cut(token[len(at.Item):], "-"); inCall {
		at.Call = call
	}
	return at, s.Secret != "" && hmac.Equal([]byte(token), []byte(s.callbackToken(event, at)))
}

func (s *RunStarted) callbackToken(event string, at CallbackPlace) string {
	place := at.Item
	if at.Call != "" {
		place += at.Call + "-"
	}
	mac := hmac.New(sha256.New, []byte(s.Secret))
	mac.Write([]byte(event + "\n" + place))
	return place + hex.EncodeToString(mac.Sum(nil)[:16])
}

// A WaitMock is how one wait for an event or a reply ends.
type WaitMock struct {
	Result  any  `json:"result,omitempty"`
	Timeout bool `json:"timeout,omitempty"`
}

// UnmarshalJSON also takes the word timeout.
func (m *WaitMock) UnmarshalJSON(data []byte) error {
	type plain WaitMock
	if bytes.HasPrefix(data, []byte("{")) {
		return strictly(data, (*plain)(m))
	}
	var word string
	if m.Timeout = json.Unmarshal(data, &word) == nil && word == "timeout"; !m.Timeout {
		return errors.New("write timeout, or {result: …}")
	}
	return nil
}

// Awaited says to a person what a wait is for.
func Awaited(event, key, replyTo string) string {
	switch {
	case event == "" && replyTo == "":
		return "a reply"
	case event == "":
		return "a reply to the mail " + replyTo
	case key == "":
		return "the event " + event
	}
	return "the event " + event + " with the key " + key
}
