package model

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
	"pawl/internal/config"
	"pawl/internal/secret"
)

func withTool(schema string) chat.Request {
	request := hello()
	request.Tools = []chat.Tool{{Name: "look", Schema: []byte(schema)}}
	return request
}

// serveGPT is a proxy that passes chat completions, and perhaps /responses, on to OpenAI.
func serveGPT(t *testing.T, passesResponses bool) (p *provider, paths *[]string) {
	paths = new([]string)
	return serve(t, func(w http.ResponseWriter, r *http.Request, body gjson.Result) {
		*paths = append(*paths, r.URL.Path)
		name, effort := body.Get("model").Str, body.Get("reasoning_effort")
		switch responses := r.URL.Path == "/responses"; {
		case responses && !passesResponses:
			http.NotFound(w, r)
		case responses && effort.Exists():
			refuse(w, 400, "Unsupported parameter: 'reasoning_effort'.")
		case responses:
			_, _ = io.WriteString(w, calling("openai-responses", "look", "{}"))
		case effort.Str == "none" && name == "gpt-6-astra":
			refuse(w, 400, "Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
		case effort.Str != "none" && body.Get("tools").Exists():
			refuse(w, 400, "Function tools with reasoning_effort are not supported for "+name+
				" in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.")
		default:
			_, _ = io.WriteString(w, calling("openai-chat", "look", "{}"))
		}
	}), paths
}

func TestGPTCallsToolsThroughAProxy(t *testing.T) {
	const completions, responses = "/chat/completions", "/responses"
	for passes, want := range map[bool][]string{
		true:  {completions, responses, responses},
		false: {completions, responses, completions, completions},
	} {
		server, paths := serveGPT(t, passes)
		m := server.model("openai-chat")
		m.Name = "gpt-5.6-terra"
		pool := poolOf(m)
		succeed(t, pool, after(t, withTool("{}"), succeed(t, pool, withTool("{}"))))
		if !slices.Equal(*paths, want) {
			t.Errorf("the requests went to %v, want %v", *paths, want)
		}

		for _, m.Name = range []string{"gpt-5.6-terra", "gpt-6-astra"} {
			if m.Options = nil; m.Name != "gpt-6-astra" {
				m.Options = map[string]any{"reasoning_effort": "low"}
			}
			if !passes { // the operator's effort is not lowered unasked
				failWith(t, poolOf(m), withTool("{}"), chat.Permanent, "models.default.url", "pass /responses")
			} else if succeed(t, poolOf(m), withTool("{}")); m.Options != nil && server.sent().Get("reasoning.effort").Str != "low" {
				t.Errorf("the effort is lost: %s", server.sent())
			}
		}
	}
}

func TestARequestThatAPolicyStoppedIsNotSentAgain(t *testing.T) {
	request := hello()
	request.Messages = append(request.Messages, chat.Message{Reply: &chat.Reply{Calls: []chat.Call{{ID: "c", Name: "read_file"}}}},
		chat.Message{Results: []chat.Result{{CallID: "c", Image: &chat.Image{MediaType: "image/png"}}}})
	for _, code := range []string{"misalignment_policy_violation", "bio_policy", "cyber_policy"} {
		problem := `{"code":"` + code + `","message":"Stopped"}`
		for _, stopped := range []*provider{
			answering(t, 400, `{"error":`+problem+`}`),
			answering(t, 403, `{"error":`+problem+`}`),
			answering(t, 200, events(`{"type":"error",`+problem[1:])),
			answering(t, 200, events(`{"type":"response.failed","response":{"status":"failed","error":`+problem+`}}`)),
		} {
			spare := answering(t, 200, saying("anthropic", "Fine."))
			first, down := stopped.model("openai-responses"), answering(t, 503, "").model("gemini")
			first.Fallback, down.Fallback = []string{"spare"}, []string{"default", "spare"}
			pool := New(map[string]config.Model{"default": first, "down": down, "spare": spare.model("anthropic")}, secret.NewResolver(nil))
			for _, request.Model = range []string{"default", "down"} {
				failWith(t, pool, request, chat.Permanent, code, "instructions")
			}
			if stopped.requests() != 2 || spare.requests() != 0 {
				t.Errorf("%s: two calls made %d requests, and %d to the fallback", code, stopped.requests(), spare.requests())
			}
		}
	}
}

func TestGeminiGoesOnAfterAContinuation(t *testing.T) {
	const usage = `"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":3}}`
	hops := map[string]string{
		"": events(`{"candidates":[{"content":{"parts":[{"text":"One, "}]},"finishReason":"CONTINUATION","continuationToken":"MQ=="}],` + usage),
		"MQ==": events(`{"candidates":[{"content":{"parts":[{"text":"two, "}]},"continuationToken":"Mg=="}]}`, // a checkpoint
			`{"candidates":[{"finishReason":"CONTINUATION"}],`+usage),
		"Mg==": events(`{"candidates":[{"content":{"parts":[{"text":"three."}]},"finishReason":"STOP"}],` + usage),
	}
	server := serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
		if body.Get("contents.#").Int() != 1 {
			refuse(w, 400, "the request has changed")
			return
		}
		_, _ = io.WriteString(w, hops[body.Get("continuationToken").Str])
	})
	reply := succeed(t, poolOf(server.model("gemini")), hello())
	if reply.Text != "One, two, three." || reply.Usage.InputTokens != 30 || reply.Usage.OutputTokens != 9 {
		t.Errorf("got %+v", reply)
	}

	stuck := answering(t, 200, hops[""])
	if failWith(t, poolOf(stuck.model("gemini")), hello(), chat.CutOff); stuck.requests() != 2 {
		t.Errorf("%d requests with the same token", stuck.requests())
	}
}

func TestVertexGetsOnlyTheIDsThatItGave(t *testing.T) {
	for _, id := range []string{"", `"id":"v1",`} {
		server := answering(t, 200, strings.Replace(calling("gemini", "look", "{}"), `"name"`, id+`"name"`, 1))
		m := server.model("gemini")
		m.URL += "/v1/publishers/google"
		succeed(t, poolOf(m), after(t, hello(), succeed(t, poolOf(m), hello())))
		want := map[bool]string{true: `[]`, false: `["v1","v1"]`}[id == ""]
		if got := server.sent().Get("[contents.1.parts.0.functionCall.id,contents.2.parts.0.functionResponse.id]").Raw; got != want {
			t.Errorf("the ids are %s, want %s", got, want)
		}
	}
}

func TestGemini3GetsAnImageInsideItsResult(t *testing.T) {
	server := answering(t, 200, calling("gemini", "read_file", "{}"))
	m := server.model("gemini")
	m.Name = "gemini-3.7-flash"
	request := after(t, hello(), succeed(t, poolOf(m), hello()))
	request.Messages[2].Results[0].Image = &chat.Image{MediaType: "image/png", Data: []byte("png")}
	succeed(t, poolOf(m), request)
	if sent := server.sent(); sent.Get("contents.2.parts.0.functionResponse.parts.0.inlineData.data").Str != "cG5n" || strings.Count(sent.Raw, "cG5n") != 1 {
		t.Errorf("sent %s", sent)
	}
}

// Until August 2026, llama.cpp made a grammar only of patterns with both anchors and no shorthand.
func TestLlamaCppGetsSchemasThatItCanConvert(t *testing.T) {
	for pattern, words := range map[string]string{
		`[a-z]`:  "JSON schema conversion failed: Pattern must start with '^' and end with '$'",
		`^\\d+$`: "Failed to initialize samplers: failed to parse grammar",
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
			if body.Get("tools.0.function.parameters.properties.id.pattern").Exists() {
				refuse(w, 400, words)
				return
			}
			_, _ = io.WriteString(w, saying("openai-chat", "Fine."))
		})
		pool := poolOf(server.model("openai-chat"))
		for range 2 {
			succeed(t, pool, withTool(fmt.Sprintf(`{"properties":{"id":{"type":"string","pattern":"%s"}}}`, pattern)))
		}
		mentions(t, server.sent().Get("tools.0.function.parameters.properties.id.description").Str, pattern)
		if server.requests() != 3 {
			t.Errorf("%d requests", server.requests())
		}
	}
}
