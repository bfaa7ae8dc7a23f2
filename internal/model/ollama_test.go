package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
	"pawl/internal/config"
)

// An ollamaServer keeps to the rules in Ollama's source (server/prompt.go and the runners), with a
// token for every four bytes. Its reply is the start of the oldest message that the model saw.
type ollamaServer struct {
	*provider
	trained   int  // the widest window of the model
	replySize int  // tokens
	onlyV1    bool // behind a proxy
	windows   []int
}

// ollamaProperty is all that Ollama reads of a schema (api/types.go).
type ollamaProperty struct {
	AnyOf       []ollamaProperty          `json:"anyOf,omitempty"`
	Type        any                       `json:"type,omitempty"`
	Items       any                       `json:"items,omitempty"`
	Description string                    `json:"description,omitempty"`
	Enum        []any                     `json:"enum,omitempty"`
	Properties  map[string]ollamaProperty `json:"properties,omitempty"`
	Required    []string                  `json:"required,omitempty"`
}

func serveOllama(t *testing.T) *ollamaServer {
	s := &ollamaServer{trained: 131072, replySize: 10}
	s.provider = serve(t, func(w http.ResponseWriter, r *http.Request, body gjson.Result) {
		own, window := r.URL.Path == "/api/chat", smallestWindow
		if own && s.onlyV1 || !own && r.URL.Path != "/v1/chat/completions" {
			http.NotFound(w, r)
			return
		}
		if name := body.Get("model").Str; name != "small" {
			refuse(w, http.StatusNotFound, "model '"+name+"' not found")
			return
		}
		for _, call := range body.Get("messages.#.tool_calls|@flatten").Array() {
			if call.Get("function.arguments").IsObject() != own {
				refuse(w, http.StatusBadRequest, "cannot unmarshal the arguments")
				return
			}
		}
		if asked := body.Get("options.num_ctx"); own && asked.Exists() {
			window = min(int(asked.Int()), s.trained)
		}
		s.windows = append(s.windows, window)
		seen := body.Get(`messages.#(role!="system")#.content`).Array()
		size := func() (n int) {
			for _, content := range seen {
				n += len(content.Str) / 4
			}
			return n + 1
		}
		if size() > window && own && body.Get("truncate").Raw == "false" {
			refuse(w, http.StatusBadRequest, "the input length exceeds the context length")
			return
		}
		for size() > window && len(seen) > 1 {
			seen = seen[1:]
		}
		input, output, reason := min(size(), window), s.replySize, "stop"
		if input+output > window && own && body.Get("shift").Raw == "false" {
			output, reason = window-input, "length"
		}
		if limit := int(body.Get("options.num_predict").Int()); limit > 0 && output > limit {
			output, reason = limit, "length"
		}
		text := quoted(seen[0].Str[:min(len(seen[0].Str), 6)])
		if own {
			w.Header().Set("Content-Type", "application/x-ndjson")
			_, _ = fmt.Fprintf(w, `{"message":{"content":%s},"done":false}`+"\n"+`{"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d}`+"\n", text, reason, input, output)
		} else {
			_, _ = fmt.Fprintf(w, events(`{"system_fingerprint":"fp_ollama","choices":[{"delta":{"content":%s},"finish_reason":%q}]}`,
				`{"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, "[DONE]"), text, reason, input, output)
		}
	})
	s.url += "/v1"
	return s
}

// conversationOf returns a request that starts with "Input.", and is about this many tokens long.
func conversationOf(tokens int) chat.Request {
	half := strings.Repeat("word", tokens/2)
	return chat.Request{Messages: []chat.Message{
		{Text: "Input." + half},
		{Reply: &chat.Reply{Model: "default", Calls: []chat.Call{{ID: "c1", Name: "look", Arguments: `{"id":1}`}}}},
		{Results: []chat.Result{{CallID: "c1", Name: "look", Text: half}}},
	}}
}

func TestOllamaDropsNoInput(t *testing.T) {
	for api, want := range map[string][]int{
		"ollama":      {4096, 4096, 8192, 8192, 8192, 32768},
		"openai-chat": {4096, 4096, 4096, 8192, 8192, 8192, 32768}, // it is known by its first long reply
	} {
		s := serveOllama(t)
		pool := poolOf(s.model(api))
		for _, tokens := range []int{100, 5700, 100, 20000} {
			if reply := succeed(t, pool, conversationOf(tokens)); reply.Text != "Input." {
				t.Errorf("%s: of %d tokens, the model saw first %q", api, tokens, reply.Text)
			}
		}
		if !slices.Equal(s.windows, want) {
			t.Errorf("%s: the windows were %v, want %v", api, s.windows, want)
		}
		failWith(t, pool, conversationOf(40000), chat.TooLong, "exceeds the context length", "raise models.default.window")
	}
}

func TestOllamaIsKnownByItsPort(t *testing.T) {
	m := &model{Model: config.Model{API: "openai-chat", Window: 9000}}
	for url, want := range map[string]endpoint{
		"http://127.0.0.1:11434/v1": {api: ollama{}, window: 9000},
		"http://127.0.0.1:8080/v1":  {api: openaiChat{}},
	} {
		e := endpoint{url: url}
		if m.take(&e, asConfigured); e.api != want.api || e.window != want.window {
			t.Errorf("%s: got %T with a window of %d", url, e.api, e.window)
		}
	}
}

func TestOllamaKeepsToItsLimits(t *testing.T) {
	s := serveOllama(t)
	m := s.model("ollama")
	m.Window = 5000
	succeed(t, poolOf(m), conversationOf(4500))
	failWith(t, poolOf(m), conversationOf(5700), chat.TooLong, "models.default.window")
	if !slices.Equal(s.windows, []int{5000, 5000}) {
		t.Errorf("the windows were %v", s.windows)
	}

	s.trained = 8192
	failWith(t, poolOf(s.model("ollama")), conversationOf(9000), chat.TooLong, "a model that reads more")

	s.replySize = 3000 // Ollama would make room for the reply by forgetting the input
	if reply := succeed(t, poolOf(s.model("ollama")), conversationOf(2000)); reply.Usage.OutputTokens <= 3000 || reply.Usage.Unpriced != 0 {
		t.Errorf("both attempts should count, for nothing: %+v", reply.Usage)
	}
	failWith(t, poolOf(m), conversationOf(2200), chat.CutOff, "window of 5000 tokens", "models.default.window")
	m.MaxTokens = 50
	failWith(t, poolOf(m), conversationOf(100), chat.CutOff, "models.default.max_tokens")

	m.Name = "absent"
	failWith(t, poolOf(m), hello(), chat.Permanent, "ollama pull absent")
}

func TestOllamaIsNotRunning(t *testing.T) {
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	m := config.Model{API: "ollama", URL: stopped.URL, Name: "small", URLSetting: "OLLAMA_HOST"}
	failWith(t, poolOf(m), hello(), chat.Passing, "ollama serve", "OLLAMA_HOST", strings.TrimPrefix(stopped.URL, "http://"))
}

func TestOllamaHasNoMemoryForAWiderWindow(t *testing.T) {
	p := serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
		if body.Get("options.num_ctx").Exists() {
			refuse(w, 500, "model requires more system memory (9 GiB) than is available (8 GiB)")
		} else {
			refuse(w, 400, "the input length exceeds the context length")
		}
	})
	failWith(t, poolOf(p.model("ollama")), conversationOf(5000), chat.TooLong, "more system memory", "a smaller model")
}

func TestOllamaBreaksARepetitionOff(t *testing.T) {
	p := answering(t, 200, strings.Repeat(`{"message":{"content":"la"},"done":false}`+"\n", 31), "Content-Type", "application/x-ndjson")
	failWith(t, poolOf(p.model("ollama")), hello(), chat.Passing, "repeating", "models.default.fallback")
}

func TestOllamaBehindAProxyOfV1(t *testing.T) {
	for _, api := range []string{"ollama", "openai-chat"} {
		s := serveOllama(t)
		s.onlyV1 = true
		pool := poolOf(s.model(api))
		if reply := succeed(t, pool, conversationOf(3000)); reply.Text != "Input." {
			t.Errorf("the model saw first %q", reply.Text)
		}
		failWith(t, pool, conversationOf(5700), chat.TooLong, "/api/chat", "OLLAMA_CONTEXT_LENGTH")
	}
}

func TestOllamaTakesOptionsInOpenAIsWords(t *testing.T) {
	s := serveOllama(t)
	m := s.model("ollama")
	m.MaxTokens = 99
	m.Options = map[string]any{"temperature": 0.2, "reasoning_effort": "none", "stop": "END", "stream_options": nil,
		"keep_alive": "1h", "options": map[string]any{"top_k": 5}}
	succeed(t, poolOf(m), hello())
	want := `{"options":{"num_predict":99,"stop":["END"],"temperature":0.2,"top_k":5},"think":false,"keep_alive":"1h"}`
	if got := s.sent().Get("{options,think,keep_alive,temperature}").Raw; got != want {
		t.Errorf("got %s", got)
	}
}

func TestOllamaCallsAndReasoningGoBack(t *testing.T) {
	p := answering(t, http.StatusOK, `{"message":{"thinking":"Hm."}}
{"message":{"tool_calls":[{"id":"a","function":{"name":"look","arguments":{"id":1}}},{"function":{"name":"look","arguments":{"id":2}}}]}}
{"done":true,"done_reason":"stop"}
`, "Content-Type", "application/x-ndjson")
	pool := poolOf(p.model("ollama"))
	succeed(t, pool, after(t, hello(), succeed(t, pool, hello())))
	got := p.sent().Get(`messages.[2.thinking,2.tool_calls.#.function.arguments,3.tool_name,3.tool_call_id]`).Raw
	if got != `["Hm.",[{"id":1},{"id":2}],"look","a"]` {
		t.Errorf("got %s", got)
	}
}

func TestOllamaReadsAllOfASchema(t *testing.T) {
	schema := adaptSchema(`{"$defs":{"line":{"type":"object","properties":{"n":{"type":"integer","minimum":1}}}},"properties":{`+
		`"line":{"$ref":"#/$defs/line"},"any":true,"kind":{"oneOf":[{"const":"a"},{"allOf":[{"type":"null"}]}]}}}`, fewKeywords)
	var read ollamaProperty
	if err := json.Unmarshal([]byte(schema), &read); err != nil {
		t.Fatal(err)
	}
	seen, _ := json.Marshal(read.Properties)
	if want := `{"any":{},"kind":{"anyOf":[{"enum":["a"]},{"type":"null"}]},` +
		`"line":{"type":"object","properties":{"n":{"type":"integer","description":"{\"minimum\":1}"}}}}`; string(seen) != want {
		t.Errorf("the model sees %s", seen)
	}
}

func TestLookAroundIsLeftToTheGateway(t *testing.T) {
	const schema = `{"properties":{"a":{"type":"string","pattern":"^(?!x).+$"},"b":{"type":"string","pattern":"^[a-z]+$"},` +
		`"c":{"not":{"pattern":"(?<=x)y"}},"d":{"oneOf":[{"pattern":"^(?=a)"},{"pattern":"^(?=b)"}]},` +
		`"e":{"patternProperties":{"^(?!_)":{}},"additionalProperties":false},"pattern":{"type":"string"}}}`
	for _, api := range []string{"openai-chat", "openai-responses"} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
			if strings.Contains(body.Get("tools").Raw, "(?") {
				refuse(w, http.StatusBadRequest, "Invalid JSON schema: regex lookaround is not supported.")
				return
			}
			_, _ = io.WriteString(w, saying(api, "Fine."))
		})
		succeed(t, poolOf(server.model(api)), withTool(schema))
	}
	for d := openDialect; d <= fewKeywords; d++ {
		adapted := adaptSchema(schema, d)
		if strings.Contains(adapted, "(?") || !strings.Contains(adapted, "^[a-z]+$") || !gjson.Get(adapted, "properties.pattern").Exists() {
			t.Errorf("dialect %d: %s", d, adapted)
		}
		if err := compile(t, adapted).Validate(decode(t, `{"a":"y","c":"z","d":"a","e":{"k":1}}`)); err != nil {
			t.Errorf("dialect %d refuses what the original takes: %v", d, err)
		}
	}
}
