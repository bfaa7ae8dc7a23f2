package model

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

// refusing returns a provider that refuses the requests for which words returns any, and answers the others with lookReply.
func refusing(t *testing.T, status int, words func(body gjson.Result) string) *provider {
	return serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
		if said := words(body); said != "" {
			refuse(w, status, said)
			return
		}
		_, _ = io.WriteString(w, saying("openai-chat", lookReply))
	})
}

func wantLook(t *testing.T, pool *Pool, request chat.Request) {
	t.Helper()
	if reply := succeed(t, pool, request); len(reply.Calls) != 1 || reply.Calls[0].Name != "look" {
		t.Errorf("got %+v, want a call of look", reply)
	}
}

func constrained(tools ...chat.Tool) chat.Request {
	request := job(tools...)
	request.Constrain = true
	return request
}

func TestAServerWithNeitherToolsNorSchemasIsAskedInWords(t *testing.T) {
	p := refusing(t, http.StatusBadRequest, func(body gjson.Result) string {
		switch {
		case body.Get("tools").Exists():
			return "`tool calling` is not supported with this model"
		case body.Get("response_format").Exists():
			return "This model does not support response format `json_schema`."
		}
		return ""
	})
	pool := poolOf(p.model("openai-chat"))
	wantLook(t, pool, job(lookTool, endTool))
	if wantLook(t, pool, job(lookTool, endTool)); p.requests() != 4 {
		t.Errorf("it took %d requests, want 3 and then 1", p.requests())
	}
}

func TestARefusedTemperatureIsLeftOut(t *testing.T) {
	for _, setting := range []string{"", "schema"} {
		p := refusing(t, http.StatusBadRequest, func(body gjson.Result) string {
			if body.Get("temperature").Exists() {
				return "Unsupported value: 'temperature' does not support 0 with this model."
			}
			return ""
		})
		m := p.model("openai-chat")
		m.ToolCalls = setting
		pool := poolOf(m)
		wantLook(t, pool, constrained(lookTool, endTool))
		if wantLook(t, pool, constrained(lookTool, endTool)); p.requests() != 3 {
			t.Errorf("it took %d requests, want 2 and then 1", p.requests())
		}
		m.Options = map[string]any{"temperature": 0.5}
		failWith(t, poolOf(m), constrained(lookTool, endTool), chat.Permanent, "temperature", "options")
	}
}

func TestACallThatTheServerCannotReadIsASlip(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
	}{
		{http.StatusBadRequest, `{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`},
		{http.StatusInternalServerError, `{"error":"error parsing tool call: raw='{', err=unexpected end of JSON input"}`},
		{http.StatusOK, events(`{"error":{"code":500,"message":"Failed to parse input at pos 13: look("}}`)},
	} {
		p := answering(t, c.status, c.body)
		pool := poolOf(p.model("openai-chat"))
		for _, key := range []string{"tools", "response_format"} {
			if failWith(t, pool, job(lookTool, endTool), chat.Passing, "could not read the model's call"); !p.sent().Get(key).Exists() {
				t.Errorf("after %s there is no %s", c.body, key)
			}
		}
	}
}

func TestOneBadSchemaDoesNotEndConstrainedReplies(t *testing.T) {
	odd := chat.Tool{Name: "odd", Schema: []byte(`{"properties":{"id":{"type":"string","pattern":"^\\p{L}$"}}}`)}
	refusingPatterns := func(words string) *Pool {
		return poolOf(refusing(t, http.StatusBadRequest, func(body gjson.Result) string {
			if strings.Contains(body.Get("response_format").Raw, `"pattern":`) {
				return words
			}
			return ""
		}).model("openai-chat"))
	}
	pool := refusingPatterns("Invalid schema for response_format 'reply': it is not a 'regex'.")
	succeed(t, pool, constrained(odd, endTool))
	wantLook(t, pool, constrained(lookTool, endTool))

	// llama.cpp takes the same schema in fewer keywords.
	wantLook(t, refusingPatterns(`"json_schema": JSON schema conversion failed: unknown escape`), constrained(odd, lookTool, endTool))
}

func TestAFixedWayThatIsRefusedHasOneMend(t *testing.T) {
	m := answering(t, http.StatusInternalServerError, `{"error":{"message":"tools param requires --jinja flag"}}`).model("openai-chat")
	m.ToolCalls = "native"
	const want = "model default: HTTP 500: tools param requires --jinja flag (remove models.default.tool_calls in pawl.yaml)"
	if got := failWith(t, poolOf(m), job(lookTool, endTool), chat.Permanent).Message; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAShortReplyThatFillsTheWindowIsNoLoop(t *testing.T) {
	for _, c := range []struct {
		output, limit int
		greedy        bool
	}{{30, 0, true}, {30, 30, false}, {3000, 0, false}} {
		p := answering(t, http.StatusOK, fmt.Sprintf(`{"message":{"content":"{"},"done":true,"done_reason":"length","eval_count":%d}`, c.output))
		m := p.model("ollama")
		m.MaxTokens, m.Window = c.limit, 4096
		pool := poolOf(m)
		for range 2 {
			failWith(t, pool, job(endTool), chat.CutOff)
		}
		if p.sent().Get("options.temperature").Exists() != c.greedy {
			t.Errorf("%+v: %s", c, p.sent().Get("options").Raw)
		}
	}
}

// Anthropic refuses an open object, and an enum beside a list of types.
func TestAnthropicGetsNoSchemaThatItRefuses(t *testing.T) {
	const id = "output_config.format.schema.properties.call.anyOf.0.properties.arguments.properties.id"
	for property, want := range map[string]string{
		`{"type":["string","null"],"enum":["a",null]}`: `{"enum":["a",null]}`,
		`{"type":"object"}`:                            "",
		`{}`:                                           "",
		`{"type":"object","properties":{},"additionalProperties":{"type":"string"}}`: "",
	} {
		p := answering(t, http.StatusOK, saying("anthropic", lookReply))
		look := chat.Tool{Name: "look", Schema: []byte(`{"properties":{"id":` + property + `}}`)}
		wantLook(t, poolOf(p.model("anthropic")), constrained(look, endTool))
		if sent := p.sent(); sent.Get(id).Raw != want || sent.Get("output_config").Exists() != (want != "") {
			t.Errorf("%s: %s", property, sent.Get("output_config").Raw)
		}
	}
}
