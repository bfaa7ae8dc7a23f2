package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ollama is Ollama's own chat API. Its copy of OpenAI's cannot be given a window, nor be told to
// refuse a conversation that does not fit: it drops the oldest messages without a word.
type ollama struct{}

func (ollama) traits(_, _ string) traits { return traits{schemas: fewKeywords} }

func (ollama) settings(m *model, e endpoint) map[string]any {
	sampling := map[string]any{}
	if e.window > 0 {
		sampling["num_ctx"] = e.window
	}
	if m.MaxTokens > 0 {
		sampling["num_predict"] = m.MaxTokens
	}
	settings := map[string]any{"model": e.name, "stream": true, "truncate": false, "shift": false, "options": sampling}
	return merge(settings, ollamaOptions(m.Options))
}

// ollamaOptions puts the options that Ollama takes in OpenAI's words into its own.
func ollamaOptions(given map[string]any) map[string]any {
	options, sampling := map[string]any{}, map[string]any{}
	encoded, _ := json.Marshal(given) // an error is reported when the settings are encoded
	for key, value := range given {
		switch key {
		case "temperature", "top_p", "seed", "frequency_penalty", "presence_penalty":
			sampling[key] = value
		case "max_tokens":
			sampling["num_predict"] = value
		case "stop":
			if sampling[key] = value; gjson.GetBytes(encoded, key).Type == gjson.String {
				sampling[key] = []any{value}
			}
		case "response_format":
			options["format"] = gjson.GetBytes(encoded, "response_format.json_schema.schema").Value()
			if gjson.GetBytes(encoded, "response_format.type").Str == "json_object" {
				options["format"] = "json"
			}
		case "reasoning", "reasoning_effort", "stream_options":
		default:
			options[key] = value
		}
	}
	if effort := cmp.Or(gjson.GetBytes(encoded, "reasoning.effort").Str, gjson.GetBytes(encoded, "reasoning_effort").Str); effort == "none" {
		options["think"] = false
	} else if effort != "" {
		options["think"] = effort
	}
	own, _ := given["options"].(map[string]any)
	maps.Copy(sampling, own)
	options["options"] = sampling
	return options
}

func (ollama) constraint(schema json.RawMessage) map[string]any {
	return map[string]any{"format": schema}
}

func (ollama) target(base *url.URL, e endpoint) target {
	return bearerTarget(withoutV1(base).JoinPath("api/chat"), e.key)
}

type ollamaMessage struct {
	Role     string          `json:"role"`
	Content  string          `json:"content"`
	Thinking json.RawMessage `json:"thinking,omitempty"`
	Images   [][]byte        `json:"images,omitempty"`
	Calls    []ollamaCall    `json:"tool_calls,omitempty"`
	Tool     string          `json:"tool_name,omitempty"`
	CallID   string          `json:"tool_call_id,omitempty"`
}

type ollamaCall struct {
	ID       string `json:"id"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

func (ollama) conversation(p *prompt) any {
	var body struct {
		Messages []ollamaMessage `json:"messages"`
		Tools    []chatTool      `json:"tools,omitempty"`
	}
	add := func(m ollamaMessage) { body.Messages = append(body.Messages, m) }
	if p.system != "" {
		add(ollamaMessage{Role: "system", Content: p.system})
	}
	for _, t := range p.turns {
		if len(t.pieces) > 0 {
			add(ollamaReply(t.pieces))
		}
		for _, result := range t.results {
			add(ollamaMessage{Role: "tool", Tool: result.Name, CallID: result.CallID, Content: resultText(result)})
		}
		user := ollamaMessage{Role: "user", Content: t.caption()}
		for _, image := range t.images {
			user.Images = append(user.Images, image.Data)
		}
		if user.Content != "" {
			add(user)
		}
	}
	for _, tool := range p.tools {
		// Ollama drops the description of a schema as a whole.
		description := strings.TrimSpace(tool.Description + "\n" + gjson.GetBytes(tool.Schema, "description").Str)
		body.Tools = append(body.Tools, chatTool{"function", function{tool.Name, description, tool.Schema}})
	}
	return &body
}

func ollamaReply(pieces []piece) ollamaMessage {
	m := ollamaMessage{Role: "assistant"}
	for _, p := range pieces {
		switch p.kind {
		case textKind:
			m.Content += p.text
		case callKind:
			call := ollamaCall{ID: p.call.ID}
			call.Function.Name, call.Function.Arguments = p.call.Name, []byte(p.call.Arguments)
			m.Calls = append(m.Calls, call)
		case ownKind:
			m.Thinking = p.own.raw("reasoning")
		}
	}
	return m
}

// reader keeps reasoning in the form of openaiChat, so that a conversation can change between the two.
func (ollama) reader(a *answer) func(gjson.Result) {
	r := newChatReader(a)
	a.settle = func() {
		if r.keepReasoning(); a.ending == unfinished && a.size > 0 {
			a.end(botched, "Ollama broke it off, as it does when a model keeps repeating one token")
		}
	}
	return func(chunk gjson.Result) {
		a.otherAPI = a.otherAPI || chunk.Get("choices").Exists()
		message := chunk.Get("message")
		r.say(r.text, message.Get("content").Str)
		r.grow(&r.reasoning, message.Get("thinking").Str)
		for _, call := range message.Get("tool_calls").Array() {
			d := r.beginCall(call.Get("id").Str, call.Get("function.name").Str)
			r.grow(&d.text, argumentsOf(call.Get("function.arguments")))
			r.calls = append(r.calls, &openCall{draft: d})
		}
		if chunk.Get("done").Bool() {
			reason := chunk.Get("done_reason").Str
			a.end(chatEnding(reason), reason)
			a.tokens = tokens{input: chunk.Get("prompt_eval_count").Int(), output: chunk.Get("eval_count").Int()}
		}
	}
}

// Ollama reads a tool's schema into a structure with these keys, and drops all others.
var ollamaKeywords = []string{"type", "description", "enum", "anyOf", "items", "properties", "required"}

// Keywords that tell a model nothing it needs.
var idleKeywords = []string{"title", "$schema", "$id", "$comment"}

// simplify rewrites a schema without references in Ollama's keywords. What they cannot say goes
// into the description.
func simplify(text string, depth int) string {
	s := parseObject(text)
	if depth > maxSchemaDepth {
		return "{}"
	}
	for _, branch := range gjson.Parse(s.get("allOf")).Array() {
		if inner := parseObject(branch.Raw); inner.get("properties") != "" {
			absorb(&s, []object{inner}, true)
			s.fill(member{"type", `"object"`})
		} else {
			s.fill(inner...)
		}
	}
	s.take("allOf")
	if s.get("oneOf") != "" && s.get("anyOf") == "" {
		s.set("anyOf", s.take("oneOf"))
	}
	if only := s.take("const"); only != "" {
		s.set("enum", jsonList([]string{only}))
	}
	var kept, rest object
	for _, m := range s {
		switch {
		case slices.Contains(ollamaKeywords, m.key):
			kept = append(kept, m)
		case !slices.Contains(idleKeywords, m.key) && (m.key != "additionalProperties" || strings.HasPrefix(m.value, `{"`)):
			rest = append(rest, m)
		}
	}
	if len(rest) > 0 {
		describe(&kept, rest.String())
	}
	eachSubschema(kept, func(inner string) string { return simplify(inner, depth+1) })
	return kept.String()
}
