package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"
)

// A chatReader puts a reply together from the chunks of the many servers of this API.
type chatReader struct {
	*answer
	text, extra *draft
	calls       []*openCall

	reasoning, reasoningContent, refusal []byte
	details                              []*detail
}

type openCall struct {
	*draft
	index     string // as JSON, or "" if the server gave none
	announced bool   // its name has come again since its last arguments
}

// A detail is one of OpenRouter's reasoning_details, which arrive in fragments.
type detail struct {
	keys object
	text []byte
}

func newChatReader(a *answer) *chatReader {
	r := &chatReader{answer: a}
	r.extra, r.text = a.begin(ownKind), a.begin(textKind)
	a.settle = r.keepReasoning
	return r
}

func (openaiChat) reader(a *answer) func(gjson.Result) {
	r := newChatReader(a)
	return func(chunk gjson.Result) {
		chunk.ForEach(func(key, value gjson.Result) bool {
			switch key.Str {
			case "choices":
				value.Get("0").ForEach(r.choice)
			case "usage":
				r.count(value)
			case "system_fingerprint":
				a.fromOllama = value.Str == ollamaFingerprint
			case "timings":
				a.fromLlamaCpp = true
			case "x_groq":
				r.count(value.Get("usage"))
			}
			return true
		})
	}
}

func (r *chatReader) choice(key, value gjson.Result) bool {
	switch {
	case key.Str == "delta" || key.Str == "message":
		value.ForEach(r.delta)
	case key.Str == "error" && value.IsObject():
		r.abort(value)
	case key.Str == "finish_reason" && value.Str != "":
		r.end(chatEnding(value.Str), value.Str)
	}
	return true
}

func chatEnding(reason string) ending {
	switch reason {
	case "length", "max_tokens":
		return outOfTokens
	case "model_length", "model_context_window_exceeded":
		return outOfWindow
	case "error", "abort", "network_error", "insufficient_system_resource":
		return botched
	}
	switch { // Gemini adds its own reason after a colon
	case strings.Contains(strings.ToLower(reason), "malformed"):
		return botched
	case strings.HasPrefix(reason, "content_filter"), reason == "sensitive", reason == "refusal":
		return declined
	}
	return complete
}

func (r *chatReader) delta(key, value gjson.Result) bool {
	switch key.Str {
	case "content":
		r.say(r.text, value.Str)
		if value.IsArray() { // Mistral's reasoning models
			for _, part := range value.Array() {
				r.say(r.text, part.Get("text").Str)
			}
		}
	case "tool_calls":
		for i, fragment := range value.Array() {
			r.call(fragment, i > 0)
		}
	case "refusal":
		r.grow(&r.refusal, value.Str)
	case "reasoning":
		r.grow(&r.reasoning, value.Str)
	case "reasoning_content":
		r.grow(&r.reasoningContent, value.Str)
	case "reasoning_details":
		for _, fragment := range value.Array() {
			r.detail(fragment)
		}
	case "extra_content":
		r.keep(r.extra, key.Str, value)
	}
	return true
}

// call adds a fragment to the call that it continues, or starts one. Servers repeat or omit both
// the index and the id, so a name, and arguments that start afresh, count too.
func (r *chatReader) call(fragment gjson.Result, followsAnother bool) {
	if r.tooLarge() {
		return
	}
	function := fragment.Get("function")
	id, name, arguments := fragment.Get("id").Str, function.Get("name").Str, argumentsOf(function.Get("arguments"))
	var index string
	if given := fragment.Get("index"); given.Type == gjson.Number {
		index = given.Raw
	}
	c := r.latest(index, id)
	switch {
	case c == nil:
	case name != "" && c.name != "" && (followsAnother || id != "" && c.id != "" && id != c.id):
		c = nil
	case name != "" && c.name != "" && name != c.name:
		if id == "" && c.id != "" && len(c.text) == 0 { // the name itself comes in parts
			r.size += len(name)
			c.name, name = c.name+name, ""
		} else {
			c = nil
		}
	case (name != "" || c.announced) && strings.HasPrefix(arguments, "{") && isObject(string(c.text)):
		if id != "" && id == c.id && arguments == string(c.text) { // said again, not to be done again
			return
		}
		name, c = c.name, nil
	}
	if c == nil {
		if id == "" && name == "" && arguments == "" {
			return
		}
		c = &openCall{draft: r.beginCall(id, name), index: index}
		r.calls = append(r.calls, c)
	}
	c.id, c.name = cmp.Or(c.id, id), cmp.Or(c.name, name)
	c.announced = arguments == "" && (c.announced || name != "")
	r.grow(&c.text, arguments)
	r.keep(c.draft, "extra_content", fragment.Get("extra_content"))
}

// latest returns the last call with this index, preferring one with this id.
func (r *chatReader) latest(index, id string) (found *openCall) {
	for _, c := range slices.Backward(r.calls) {
		if index != "" && c.index != index {
			continue
		}
		if id == "" || c.id == id {
			return c
		}
		found = cmp.Or(found, c)
	}
	return found
}

// textKey returns the key under which a detail's text comes in fragments, if it does.
func (d *detail) textKey() string {
	switch d.keys.get("type") {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	}
	return ""
}

func (r *chatReader) detail(fragment gjson.Result) {
	d := &detail{keys: parseObject(fragment.Raw)}
	keys, textKey := d.keys, d.textKey()
	if n := len(r.details); n > 0 && textKey != "" && textKey == r.details[n-1].textKey() &&
		keys.get("index") == r.details[n-1].keys.get("index") {
		d = r.details[n-1]
	} else {
		r.details = append(r.details, d)
		r.size += len(fragment.Raw)
	}
	for _, m := range keys {
		if m.key == textKey {
			r.grow(&d.text, gjson.Parse(m.value).Str)
		} else if m.value != "null" && m.value != `""` && m.value != d.keys.get(m.key) {
			d.keys.set(m.key, m.value)
			r.size += len(m.value)
		}
	}
}

// keepReasoning notes the reasoning under the key that the server used, and so takes back.
func (r *chatReader) keepReasoning() {
	if len(r.refusal) > 0 {
		r.end(declined, string(r.refusal))
	}
	var details []string
	for _, d := range r.details {
		if len(d.text) > 0 {
			d.keys.set(d.textKey(), quoted(string(d.text)))
		}
		details = append(details, d.keys.String())
	}
	switch {
	case len(details) > 0:
		r.extra.own.set("reasoning_details", jsonList(details))
	case len(r.reasoningContent) > 0:
		r.extra.own.set("reasoning_content", quoted(string(r.reasoningContent)))
	case len(r.reasoning) > 0 && len(r.calls) > 0: // read again only between a call and its result
		r.extra.own.set("reasoning", quoted(string(r.reasoning)))
	}
}

func (r *chatReader) count(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	var t tokens
	var total int64
	usage.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "prompt_tokens":
			t.input = value.Int()
		case "completion_tokens":
			t.output = value.Int()
		case "total_tokens":
			total = value.Int()
		case "prompt_tokens_details":
			t.cached, t.written = max(t.cached, value.Get("cached_tokens").Int()), value.Get("cache_write_tokens").Int()
		case "prompt_cache_hit_tokens", "cached_tokens":
			t.cached = max(t.cached, value.Int())
		}
		return true
	})
	t.output = max(t.output, total-t.input) // xAI and Gemini count reasoning only in the total
	t.cost = reportedCost(usage)
	r.tokens = t
}

// reportedCost reads OpenRouter's and xAI's statement of what a call cost.
func reportedCost(usage gjson.Result) decimal.NullDecimal {
	if !strings.Contains(usage.Raw, `"cost`) {
		return decimal.NullDecimal{}
	}
	if ticks := usage.Get("cost_in_usd_ticks"); ticks.Type == gjson.Number {
		return decimal.NewNullDecimal(decimal.New(max(ticks.Int(), 0), -10))
	}
	given := usage.Get("cost")
	cost := given.Num
	if usage.Get("is_byok").Bool() { // with the operator's own key, the cost is only OpenRouter's fee
		cost += usage.Get("cost_details.upstream_inference_cost").Num
	}
	if given.Type != gjson.Number || cost < 0 || cost > 1e9 {
		return decimal.NullDecimal{}
	}
	return decimal.NewNullDecimal(decimal.NewFromFloat(cost).Round(12))
}
