package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

// An ending is why a model stopped.
type ending int

const (
	unfinished ending = iota
	complete
	outOfTokens
	outOfWindow
	paused   // the provider goes on if it is sent the continuation
	declined // by the model, or by a content filter
	botched  // the provider could not finish, or could not read the model's own call
)

// An answer is a reply while it arrives.
type answer struct {
	drafts  []*draft
	size    int
	tokens  tokens
	ending  ending
	reason  string       // the provider's words for the ending
	problem gjson.Result // an error inside the stream
	closed  bool         // the last event has come
	live    live

	continuation string // Gemini's token for the rest of the reply
	asked        int    // bytes of the prompt
	fromLlamaCpp bool
	fromOllama   bool // though over OpenAI's API
	otherAPI     bool // the server does not speak the API in which it was asked

	// settle, if set, completes the drafts once the stream is over.
	settle func()
}

// A draft is a piece of a reply while it arrives.
type draft struct {
	kind     kind
	id, name string
	text     []byte // or a call's arguments
	own      object
}

func (a *answer) take(event gjson.Result, add func(gjson.Result)) {
	add(event)
	if problem := event.Get("error"); problem.IsObject() || problem.Str != "" {
		a.abort(problem)
	}
}

func (a *answer) abort(problem gjson.Result) { a.problem, a.closed = problem, true }

func (a *answer) end(e ending, reason string) { a.ending, a.reason = e, reason }

func (a *answer) tooLarge() bool { return a.size > maxReply || len(a.drafts) > maxPieces }

func (a *answer) begin(k kind) *draft {
	d := &draft{kind: k}
	a.drafts = append(a.drafts, d)
	return d
}

func (a *answer) beginCall(id, name string) *draft {
	d := a.begin(callKind)
	d.id, d.name = id, name
	a.size += len(id) + len(name)
	return d
}

// grow appends to a text that the answer keeps.
func (a *answer) grow(text *[]byte, more string) {
	*text = append(*text, more...)
	a.size += len(more)
}

// say appends to the text that people read.
func (a *answer) say(d *draft, more string) {
	a.grow(&d.text, more)
	a.live.show(more)
}

// keep notes a key that the provider needs back with d, if there is a value.
func (a *answer) keep(d *draft, key string, value gjson.Result) {
	if value.Type != gjson.Null && value.Raw != `""` {
		d.own.set(key, value.Raw)
		a.size += len(value.Raw)
	}
}

// keepAll notes every key of a block that the provider needs back.
func (a *answer) keepAll(block gjson.Result) *draft {
	d := a.begin(ownKind)
	d.own = parseObject(block.Raw)
	a.size += len(block.Raw)
	return d
}

// judge returns why an answer that was read to its end is no reply, or nil.
func (m *model) judge(a *answer) *chat.Failure {
	if a.settle != nil {
		a.settle()
	}
	switch {
	case a.ending == outOfTokens, a.ending == paused:
		limit := "its default"
		if m.MaxTokens > 0 {
			limit = fmt.Sprint(m.MaxTokens)
		}
		if a.problem.Exists() {
			limit += "; " + m.explain(a.problem)
		}
		return fail(chat.CutOff, "the reply was cut off by max_tokens (%s): raise %s", limit, m.setting("max_tokens"))
	case a.problem.Exists():
		return m.classify(0, a.problem)
	case a.ending == outOfWindow:
		return m.tooLong("it fills the model's window (%s)", a.reason)
	case a.ending == declined:
		return fail(chat.Permanent, "the request was refused (%s): change the step's instructions or input, or %s",
			m.quote(a.reason), m.setting("name"))
	case a.ending == botched:
		return m.passing("the provider could not complete the reply (%s)", m.quote(a.reason))
	case a.ending == unfinished:
		return fail(chat.Passing, "the reply ended without a finish reason (if that lasts, check that the server at %s speaks %s)", m.setting("url"), m.API)
	case !slices.ContainsFunc(a.drafts, (*draft).saysSomething):
		return m.passing("the reply is empty")
	}
	return nil
}

func (d *draft) saysSomething() bool {
	return d.kind == callKind || d.kind == textKind && len(bytes.TrimSpace(d.text)) > 0
}

// reply returns a complete answer in no provider's form.
func (m *model) reply(a *answer, p *prompt, history []chat.Message) *chat.Reply {
	reply := &chat.Reply{Model: m.label}
	var text strings.Builder
	for _, d := range a.drafts {
		switch d.kind {
		case textKind:
			text.Write(d.text)
		case callKind:
			name, arguments := p.realCall(d.name, string(d.text))
			reply.Calls = append(reply.Calls, chat.Call{
				ID: m.secrets.Redact(d.id), Name: m.secrets.Redact(name), Arguments: m.secrets.Redact(arguments),
			})
		}
	}
	reply.Text = m.secrets.Redact(text.String())
	makeUnique(reply.Calls, history)
	// Signed reasoning cannot be redacted, so it is dropped if it holds a secret.
	if native := p.native(a.drafts); m.secrets.Redact(string(native)) == string(native) {
		reply.Native = native
	}
	return reply
}

// madeUpID matches the ids of makeUnique. Nine letters and digits suit every provider.
var madeUpID = regexp.MustCompile(`^call\d{5}$`)

// makeUnique replaces the ids that are empty or already used.
func makeUnique(calls []chat.Call, history []chat.Message) {
	if len(calls) == 0 {
		return
	}
	used := map[string]bool{"": true}
	for _, message := range history {
		if message.Reply != nil {
			for _, call := range message.Reply.Calls {
				used[call.ID] = true
			}
		}
	}
	for i := range calls {
		for n := len(used); used[calls[i].ID]; n++ {
			calls[i].ID = fmt.Sprintf("call%05d", n)
		}
		used[calls[i].ID] = true
	}
}

// argumentsOf returns the text of a call's arguments, which come as a string or as JSON.
func argumentsOf(value gjson.Result) string {
	if value.Type == gjson.JSON {
		return value.Raw
	}
	return value.String()
}

func isObject(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && json.Valid([]byte(text))
}
