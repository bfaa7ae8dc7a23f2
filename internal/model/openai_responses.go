package model

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// openaiResponses is OpenAI's Responses API. Nothing is stored there: reasoning travels encrypted.
type openaiResponses struct{}

func (openaiResponses) traits(_, _ string) traits { return traits{maxTools: openaiMaxTools} }

func (openaiResponses) settings(m *model, e endpoint) map[string]any {
	settings := map[string]any{"model": m.name(), "stream": true, "store": false}
	if !strings.HasPrefix(m.name(), "gpt-4") && !strings.HasPrefix(m.name(), "gpt-3") { // these do not reason
		settings["include"] = []string{"reasoning.encrypted_content"}
	}
	if m.MaxTokens > 0 {
		settings["max_output_tokens"] = m.MaxTokens
	}
	if merge(settings, m.Options); e.route == viaResponses {
		fromChatOptions(settings)
	}
	return settings
}

// fromChatOptions rewrites the options that were written for chat completions.
func fromChatOptions(settings map[string]any) {
	for key, value := range maps.Clone(settings) {
		switch key {
		case "reasoning_effort":
			settings["reasoning"] = map[string]any{"effort": value}
		case "verbosity":
			settings["text"] = map[string]any{"verbosity": value}
		case "max_tokens", "max_completion_tokens":
			settings["max_output_tokens"] = value
		case "stream_options", "seed":
		default:
			continue
		}
		delete(settings, key)
	}
}

// constraint is not strict, since a strict schema may have no optional property.
func (openaiResponses) constraint(schema json.RawMessage) map[string]any {
	return map[string]any{"text": map[string]any{"format": map[string]any{"type": "json_schema", "name": "reply", "schema": schema, "strict": false}}}
}

func (openaiResponses) target(base *url.URL, e endpoint) target {
	return bearerTarget(base.JoinPath("responses"), e.key)
}

type responsesItem struct {
	Type      string          `json:"type"`
	ID        json.RawMessage `json:"id,omitempty"`
	Role      string          `json:"role,omitempty"`
	Status    string          `json:"status,omitempty"`
	Phase     json.RawMessage `json:"phase,omitempty"`
	Content   any             `json:"content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Output    *string         `json:"output,omitempty"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	Strict bool `json:"strict"` // on by default, which makes every property required
}

func (openaiResponses) conversation(p *prompt) any {
	var body struct {
		Instructions string          `json:"instructions,omitempty"`
		Input        []any           `json:"input"`
		Tools        []responsesTool `json:"tools,omitempty"`
	}
	body.Instructions = p.system
	for _, t := range p.turns {
		for _, piece := range t.pieces {
			body.Input = append(body.Input, responsesPiece(piece))
		}
		for _, result := range t.results {
			body.Input = append(body.Input, responsesItem{Type: "function_call_output", CallID: result.CallID, Output: new(resultText(result))})
		}
		for _, image := range t.images {
			part := object{{"type", `"input_image"`}, {"detail", `"auto"`}, {"image_url", quoted(dataURL(image))}}
			body.Input = append(body.Input, responsesItem{Type: "message", Role: "user", Content: []object{part}})
		}
		if t.text != "" {
			body.Input = append(body.Input, responsesItem{Type: "message", Role: "user", Content: t.text})
		}
	}
	for _, tool := range p.tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", function: function{tool.Name, tool.Description, tool.Schema}})
	}
	return &body
}

func responsesPiece(p piece) any {
	switch id := p.own.raw("id"); p.kind {
	case callKind:
		return responsesItem{Type: "function_call", ID: id, CallID: p.call.ID, Name: p.call.Name, Arguments: p.call.Arguments}
	case textKind:
		item := responsesItem{Type: "message", Role: "assistant", Phase: p.own.raw("phase"), Content: p.text}
		if id != nil { // an item with an id goes back in the form in which it came
			item.ID, item.Status = id, "completed"
			item.Content = []object{{{"type", `"output_text"`}, {"text", quoted(p.text)}, {"annotations", "[]"}}}
		}
		return item
	}
	return p.own
}

func (openaiResponses) reader(a *answer) func(gjson.Result) {
	var items []gjson.Result
	return func(event gjson.Result) {
		switch event.Get("type").Str {
		case "response.output_text.delta":
			a.live.show(event.Get("delta").Str)
		case "response.output_item.done":
			items = append(items, event.Get("item"))
			a.size += len(event.Raw)
		case "response.completed", "response.incomplete", "response.failed":
			readResponse(a, event.Get("response"), items)
		case "error":
			a.abort(event)
		case "":
			if event.Get("output").Exists() {
				readResponse(a, event, nil)
			}
		}
	}
}

func readResponse(a *answer, response gjson.Result, items []gjson.Result) {
	usage := response.Get("usage")
	a.closed, a.size = true, 0 // the items are counted again as they are taken
	a.tokens = tokens{
		input: usage.Get("input_tokens").Int(), output: usage.Get("output_tokens").Int(),
		cached:  usage.Get("input_tokens_details.cached_tokens").Int(),
		written: usage.Get("input_tokens_details.cache_write_tokens").Int(),
		cost:    reportedCost(usage),
	}
	switch status, reason := response.Get("status").Str, response.Get("incomplete_details.reason").Str; {
	case status == "completed":
		a.end(complete, status)
	case reason == "max_output_tokens":
		a.end(outOfTokens, reason)
	case reason == "content_filter":
		a.end(declined, reason)
	case status != "":
		a.end(botched, strings.TrimSpace(status+" "+reason))
	}
	if problem := response.Get("error"); problem.IsObject() {
		a.abort(problem)
	}
	if output := response.Get("output").Array(); len(output) > len(items) {
		items = output
	}
	// Ids tie reasoning to the item after it. Without the reasoning they would point at nothing.
	reasoned := slices.ContainsFunc(items, isReasoning)
	for _, item := range items {
		if d := readItem(a, item); d != nil && reasoned {
			a.keep(d, "id", item.Get("id"))
		}
	}
}

// isReasoning reports whether an item is reasoning that can be sent back without being stored.
func isReasoning(item gjson.Result) bool {
	return item.Get("type").Str == "reasoning" && (item.Get("encrypted_content").Str != "" || item.Get("content.0").Exists())
}

func readItem(a *answer, item gjson.Result) (d *draft) {
	switch kind := item.Get("type").Str; {
	case kind == "function_call":
		d = a.beginCall(item.Get("call_id").Str, item.Get("name").Str)
		a.grow(&d.text, argumentsOf(item.Get("arguments")))
	case kind == "message":
		d = a.begin(textKind)
		a.keep(d, "phase", item.Get("phase"))
		for _, part := range item.Get("content").Array() {
			a.grow(&d.text, part.Get("text").Str)
			if refusal := part.Get("refusal").Str; refusal != "" {
				a.end(declined, refusal)
			}
		}
	case isReasoning(item):
		a.keepAll(item)
	}
	return d
}
