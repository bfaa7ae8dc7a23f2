package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
	"pawl/internal/config"
	"pawl/internal/secret"
)

var allAPIs = []string{"openai-chat", "openai-responses", "anthropic", "gemini"}

const testKey = "sk-test-4f9a0c7d1e5b"

// A provider is a server on loopback that remembers its last request.
type provider struct {
	url string

	mu      sync.Mutex
	count   int
	request *http.Request
	body    []byte
}

func serve(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, body gjson.Result)) *provider {
	t.Helper()
	p := &provider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !json.Valid(body) {
			t.Errorf("the request is not JSON: %s", body)
		}
		p.mu.Lock()
		p.count, p.request, p.body = p.count+1, r, body
		p.mu.Unlock()
		handle(w, r, gjson.ParseBytes(body))
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

// answering returns a provider that always gives this response. Headers come as name and value.
func answering(t testing.TB, status int, body string, headers ...string) *provider {
	return serve(t, func(w http.ResponseWriter, _ *http.Request, _ gjson.Result) {
		w.Header().Set("Content-Type", "text/event-stream")
		if json.Valid([]byte(body)) {
			w.Header().Set("Content-Type", "application/json")
		}
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func refuse(w http.ResponseWriter, status int, words string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, `{"error":`+quoted(words)+`}`)
}

func (p *provider) last() (*http.Request, gjson.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.request, gjson.ParseBytes(p.body)
}

func (p *provider) sent() gjson.Result {
	_, body := p.last()
	return body
}

func (p *provider) requests() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.count
}

func (p *provider) model(api string) config.Model {
	return config.Model{API: api, URL: p.url, Name: "small", Key: testKey}
}

func poolOf(m config.Model) *Pool {
	return New(map[string]config.Model{"default": m}, secret.NewResolver(nil))
}

func hello() chat.Request {
	return chat.Request{Model: "default", System: "Be brief.", Messages: []chat.Message{{Text: "Hello."}}}
}

// after returns the request that follows a reply, which has been through a journal.
func after(t testing.TB, request chat.Request, reply *chat.Reply) chat.Request {
	t.Helper()
	stored, err := json.Marshal(reply)
	var restored chat.Reply
	if err != nil || json.Unmarshal(stored, &restored) != nil || string(restored.Native) != string(reply.Native) {
		t.Fatalf("the reply does not survive JSON (%v): %s", err, stored)
	}
	next := chat.Message{Text: "Go on."}
	for _, call := range reply.Calls {
		next.Results = append(next.Results, chat.Result{CallID: call.ID, Name: call.Name, Text: "done"})
	}
	request.Messages = append(request.Messages[:len(request.Messages):len(request.Messages)], chat.Message{Reply: &restored}, next)
	return request
}

func succeed(t testing.TB, p *Pool, request chat.Request) *chat.Reply {
	t.Helper()
	reply, failure, _ := p.Call(t.Context(), request, patience, nil)
	if failure != nil {
		t.Fatalf("%s failure: %v", failure.Cause, failure)
	}
	return reply
}

func failWith(t *testing.T, p *Pool, request chat.Request, cause chat.Cause, words ...string) chat.Failure {
	t.Helper()
	reply, failure, _ := p.Call(t.Context(), request, patience, nil)
	if failure == nil || reply != nil {
		t.Fatalf("got the reply %+v, want a %s failure", reply, cause)
	}
	if failure.Cause != cause {
		t.Errorf("the cause is %s, want %s: %v", failure.Cause, cause, failure)
	}
	mentions(t, failure.Message, words...)
	return *failure
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from: %s", word, text)
		}
	}
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// saying returns a complete stream with this text in each API.
func saying(api, text string) string {
	return fmt.Sprintf(map[string]string{
		"openai-chat": events(`{"choices":[{"delta":{"content":%s}}]}`, `{"choices":[{"delta":{},"finish_reason":"stop"}]}`, "[DONE]"),
		"openai-responses": events(`{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":%s}]}}`,
			`{"type":"response.completed","response":{"status":"completed"}}`),
		"anthropic": events(`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":%s}}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`),
		"gemini": events(`{"candidates":[{"content":{"parts":[{"text":%s}]}}]}`, `{"candidates":[{"finishReason":"STOP"}]}`),
	}[api], quoted(text))
}

// calling returns a complete reply with one call in each API.
func calling(api, name, arguments string) string {
	if strings.HasPrefix(api, "openai") {
		arguments = quoted(arguments)
	}
	return fmt.Sprintf(map[string]string{
		"openai-chat":      `{"choices":[{"message":{"tool_calls":[{"id":"c1","function":{"name":%q,"arguments":%s}}]},"finish_reason":"tool_calls"}]}`,
		"openai-responses": `{"status":"completed","output":[{"type":"function_call","call_id":"c1","name":%q,"arguments":%s}]}`,
		"anthropic":        `{"type":"message","content":[{"type":"tool_use","id":"c1","name":%q,"input":%s}],"stop_reason":"tool_use"}`,
		"gemini":           `{"candidates":[{"content":{"parts":[{"functionCall":{"name":%q,"args":%s}}]},"finishReason":"STOP"}]}`,
	}[api], name, arguments)
}

func forEachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range allAPIs {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

// walk visits every value in a document, with its key.
func walk(value gjson.Result, visit func(key string, value gjson.Result)) {
	if value.Type != gjson.JSON {
		return
	}
	value.ForEach(func(key, inner gjson.Result) bool {
		visit(key.Str, inner)
		walk(inner, visit)
		return true
	})
}

const patience = time.Minute
