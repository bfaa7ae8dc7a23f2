package model

import (
	"encoding/json"
	"net/url"
	"strings"
)

const openaiMaxTools = 128

// openaiChat is OpenAI's Chat Completions API, which most other servers speak too.
type openaiChat struct{}

func (openaiChat) traits(name, _ string) traits {
	t := traits{
		maxTools: openaiMaxTools,
		gemini:   strings.HasPrefix(strings.TrimPrefix(name, "models/"), "gemini-"),
		bound:    bindsThinking(name),
		deepseek: strings.HasPrefix(name, "deepseek-"),
		mistral:  strings.Contains(name, "stral"), // also Codestral, Devstral, Magistral and Ministral
	}
	if t.gemini {
		t.schemas = noRefs
	}
	return t
}

func (openaiChat) settings(m *model, e endpoint) map[string]any {
	settings := map[string]any{"model": m.name(), "stream": true, "stream_options": map[string]any{"include_usage": true}}
	if m.MaxTokens > 0 {
		key := "max_tokens" // the only one that some servers know, and OpenAI's newer models refuse it
		if host := hostOf(e.url); host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com") || makerOf(m.name()) == "openai" {
			key = "max_completion_tokens"
		}
		settings[key] = m.MaxTokens
	}
	if e.route == withoutReasoning {
		settings["reasoning_effort"] = "none"
	}
	return merge(settings, m.Options)
}

func (openaiChat) constraint(schema json.RawMessage) map[string]any {
	return map[string]any{"response_format": map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "reply", "schema": schema}}}
}

func (openaiChat) target(base *url.URL, e endpoint) target {
	return bearerTarget(base.JoinPath("chat/completions"), e.key)
}

type chatMessage struct {
	Role             string          `json:"role"`
	Content          any             `json:"content"` // text, or a list of parts
	Calls            []chatCall      `json:"tool_calls,omitempty"`
	CallID           string          `json:"tool_call_id,omitempty"`
	Reasoning        json.RawMessage `json:"reasoning,omitempty"`
	ReasoningContent json.RawMessage `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	Extra            json.RawMessage `json:"extra_content,omitempty"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

func (openaiChat) conversation(p *prompt) any {
	var body struct {
		Messages []chatMessage `json:"messages"`
		Tools    []chatTool    `json:"tools,omitempty"`
	}
	body.Messages = make([]chatMessage, 0, len(p.turns)+1)
	add := func(m chatMessage) { body.Messages = append(body.Messages, m) }
	if p.system != "" {
		add(chatMessage{Role: "system", Content: p.system})
	}
	for _, t := range p.turns {
		if len(t.pieces) > 0 {
			add(chatReply(t.pieces, p.traits))
		}
		for _, result := range t.results {
			add(chatMessage{Role: "tool", CallID: result.CallID, Content: resultText(result)})
		}
		if t.text == "" && len(t.images) == 0 {
			continue
		}
		if n := len(body.Messages); p.mistral && n > 0 && body.Messages[n-1].Role == "tool" {
			add(chatMessage{Role: "assistant", Content: "I have the results."})
		}
		add(chatMessage{Role: "user", Content: chatContent(t)})
	}
	for _, tool := range p.tools {
		body.Tools = append(body.Tools, chatTool{"function", function{tool.Name, tool.Description, tool.Schema}})
	}
	return &body
}

// chatContent returns a user's turn. A tool's own message cannot hold an image.
func chatContent(t turn) any {
	if len(t.images) == 0 {
		return t.text
	}
	parts := []object{{{"type", `"text"`}, {"text", quoted(t.caption())}}}
	for _, image := range t.images {
		parts = append(parts, object{{"type", `"image_url"`}, {"image_url", `{"url":` + quoted(dataURL(image)) + `}`}})
	}
	return parts
}

func chatReply(pieces []piece, t traits) chatMessage {
	m, text := chatMessage{Role: "assistant"}, ""
	for _, p := range pieces {
		switch p.kind {
		case textKind:
			text += p.text
		case callKind:
			call := chatCall{ID: p.call.ID, Type: "function", Extra: p.own.raw("extra_content")}
			call.Function.Name, call.Function.Arguments = p.call.Name, p.call.Arguments
			m.Calls = append(m.Calls, call)
		case ownKind:
			m.Reasoning, m.ReasoningContent = p.own.raw("reasoning"), p.own.raw("reasoning_content")
			m.ReasoningDetails, m.Extra = p.own.raw("reasoning_details"), p.own.raw("extra_content")
		}
	}
	m.Content = text
	if t.deepseek && m.ReasoningContent == nil {
		m.ReasoningContent = json.RawMessage(`""`)
	}
	if t.gemini && len(m.Calls) > 0 && m.Calls[0].Extra == nil && m.Extra == nil {
		m.Calls[0].Extra = json.RawMessage(`{"google":{"thought_signature":` + foreignSignature + `}}`)
	}
	return m
}
