package model

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
	"pawl/internal/config"
	"pawl/internal/model/modeltest"
	"pawl/internal/secret"
)

func TestReadySaysWhatToSet(t *testing.T) {
	mentions(t, fmt.Sprint(New(nil, secret.NewResolver(nil)).Ready("default")),
		"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "PAWL_MODEL=ollama/granite3.3:2b", "models.default")
	local := config.Model{API: "openai-chat", URL: "http://127.0.0.1:1/v1", Name: "small"}
	if err := poolOf(local).Ready(""); err != nil {
		t.Error(err)
	}
	mentions(t, fmt.Sprint(poolOf(local).Ready("fast")), "models.fast", "configured: default")
	for want, change := range map[string]func(*config.Model){
		"PAWL_TEST_UNSET":              func(m *config.Model) { m.Key = "${PAWL_TEST_UNSET}" },
		"vendor":                       func(m *config.Model) { m.Key = "${secret:vendor}" },
		"the team's key":               func(m *config.Model) { m.Key, m.KeySetting = "${PAWL_TEST_UNSET}", "the team's key" },
		"line break":                   func(m *config.Model) { m.Key = "a\nb" },
		"models.default.url":           func(m *config.Model) { m.URL = "localhost:8080" },
		"models.default.api":           func(m *config.Model) { m.API = "other" },
		"models.default.headers.a b":   func(m *config.Model) { m.Headers = map[string]string{"a b": "c"} },
		"models.default.options.tools": func(m *config.Model) { m.Options = map[string]any{"tools": 1} },
	} {
		m := local
		change(&m)
		mentions(t, fmt.Sprint(poolOf(m).Ready("default")), want)
	}
}

func TestRequestsCarryTheSettingsAndNothingFromTheEnvironment(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "GOOGLE_GENAI_API_VERSION"} {
		t.Setenv(name, "ambient")
	}
	wire := map[string]struct{ path, keyHeader, limit string }{
		"openai-chat":      {"/v1/chat/completions", "Authorization", "max_tokens"},
		"openai-responses": {"/v1/responses", "Authorization", "max_output_tokens"},
		"anthropic":        {"/v1/messages", "Authorization", "max_tokens"},
		"gemini":           {"/v1/models/small:streamGenerateContent?alt=sse", "X-Goog-Api-Key", "generationConfig.maxOutputTokens"},
	}
	forEachAPI(t, func(t *testing.T, api string) {
		server := answering(t, 200, saying(api, "Fine."))
		m := config.Model{API: api, URL: server.url + "/v1", Name: "small", Key: "${PAWL_TEST_KEY}", MaxTokens: 77,
			Headers: map[string]string{"X-Team": "${PAWL_TEST_TEAM:-blue}"},
			Options: map[string]any{"generationConfig": map[string]any{"seed": 5}, "stream_options": nil}}
		pool := poolOf(m)
		for _, key := range []string{testKey, testKey + "-rotated"} {
			t.Setenv("PAWL_TEST_KEY", key+"\n")
			succeed(t, pool, hello())
			request, body := server.last()
			if request.RequestURI != wire[api].path || !strings.HasSuffix(request.Header.Get(wire[api].keyHeader), key) || request.Header.Get("X-Team") != "blue" {
				t.Errorf("got %s with %v", request.RequestURI, request.Header)
			}
			if body.Get(wire[api].limit).Int() != 77 || body.Get("generationConfig.seed").Int() != 5 || body.Get("stream_options").Exists() {
				t.Errorf("got %s", body.Raw)
			}
			mentions(t, body.Raw, "Be brief.", "Hello.")
		}
		m.Key = ""
		succeed(t, poolOf(m), hello())
		if request, _ := server.last(); strings.Contains(fmt.Sprint(request.Header), "ambient") {
			t.Errorf("got %v", request.Header)
		}
	})
}

func TestFallback(t *testing.T) {
	cut := modeltest.Reply{Text: "Half", Finish: "error"}
	for name, c := range map[string]struct {
		replies [3]modeltest.Reply
		want    string
	}{
		"not needed":          {[3]modeltest.Reply{modeltest.Say("Hi")}, "default after 1 requests, 1 counted"},
		"in order":            {[3]modeltest.Reply{cut, {Status: 401}, modeltest.Say("Hi")}, "c after 3 requests, 2 counted"},
		"not for a wrong key": {[3]modeltest.Reply{{Status: 401}}, "permanent 0s after 1 requests, 0 counted"},
		"not for a cut-off":   {[3]modeltest.Reply{{Finish: "length"}}, "cut-off 0s after 1 requests, 1 counted"},
		"all fail": {[3]modeltest.Reply{{Status: 429, Header: http.Header{"Retry-After": {"9"}}}, cut, {Status: 401}},
			"passing 9s after 3 requests, 1 counted"},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply { return c.replies[len(r.Model)-1] })
			pool := New(map[string]config.Model{
				"default": {API: "openai-chat", URL: server.URL, Name: "i", Fallback: []string{"b", "c"}},
				"b":       {API: "openai-chat", URL: server.URL, Name: "ii", Fallback: []string{"default"}},
				"c":       {API: "openai-chat", URL: server.URL, Name: "iii"},
			}, secret.NewResolver(nil))
			var outcome string
			var usage chat.Usage
			if reply, failure, _ := pool.Call(t.Context(), hello(), patience, nil); failure != nil {
				outcome, usage = fmt.Sprint(failure.Cause, " ", failure.RetryAfter), failure.Usage
			} else {
				outcome, usage = reply.Model, reply.Usage
			}
			if got := fmt.Sprintf("%s after %d requests, %d counted", outcome, len(server.Requests()), usage.Calls); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAnEchoedKeyIsRedacted(t *testing.T) {
	server := answering(t, 200, events(
		`{"choices":[{"delta":{"reasoning_content":"`+testKey+`","content":"It is `+testKey[:7]+`"}}]}`,
		`{"choices":[{"delta":{"content":"`+testKey[7:]+`, yes"}}]}`,
		fragment(0, "1", "a", `{"key":"`+testKey+`"}`), `{"choices":[{"finish_reason":"stop"}]}`))
	var shown string
	reply, _, _ := poolOf(server.model("openai-chat")).Call(t.Context(), hello(), patience, func(text string) { shown += text })
	if want := "It is " + secret.Redacted + ", yes"; reply.Text != want || shown != want || strings.Contains(reply.Calls[0].Arguments+string(reply.Native), testKey) {
		t.Errorf("got %+v, shown as %q", reply, shown)
	}
}

func TestTextIsShownBeforeTheReplyEnds(t *testing.T) {
	seen := make(chan struct{})
	server := serve(t, func(w http.ResponseWriter, _ *http.Request, _ gjson.Result) {
		first, rest, _ := strings.Cut(saying("openai-chat", "Fine."), "\n\n")
		_, _ = io.WriteString(w, first+"\n\n")
		w.(http.Flusher).Flush()
		<-seen
		_, _ = io.WriteString(w, rest)
	})
	if _, failure, _ := poolOf(server.model("openai-chat")).Call(t.Context(), hello(), patience, func(string) { close(seen) }); failure != nil {
		t.Fatal(failure)
	}
}

// The clock is simulated, which a socket would not follow, so the transport is replaced.
func TestASlowModelIsWaitedFor(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		synctest.Test(t, func(t *testing.T) {
			pool := poolOf(config.Model{API: api, URL: "http://127.0.0.1:1", Name: "small"})
			pool.models["default"].connection.Store(&connection{endpoint: endpoint{url: "http://127.0.0.1:1", key: "old",
				http: &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
					time.Sleep(8 * time.Minute)
					body, w := io.Pipe()
					go func() {
						time.Sleep(8 * time.Minute)
						_, _ = io.WriteString(w, saying(api, "At last."))
						_ = w.CloseWithError(r.Context().Err())
					}()
					return &http.Response{StatusCode: http.StatusOK, Body: body}, r.Context().Err()
				})}}})
			if reply, failure, _ := pool.Call(t.Context(), hello(), 20*time.Minute, nil); failure != nil || reply.Text != "At last." {
				t.Errorf("got %+v, %v", reply, failure)
			}
		})
	})
}

func TestConcurrentCallsShareConnections(t *testing.T) {
	const callers, rounds = 8, 25
	forEachAPI(t, func(t *testing.T, api string) {
		var mu sync.Mutex
		sockets := map[string]bool{}
		pool := poolOf(serve(t, func(w http.ResponseWriter, r *http.Request, body gjson.Result) {
			mu.Lock()
			sockets[r.RemoteAddr] = true
			mu.Unlock()
			_, _ = io.WriteString(w, saying(api, body.Get(paths[api].tools).Get("0.name").Str))
			w.(http.Flusher).Flush()
		}).model(api))
		var group sync.WaitGroup
		for i := range callers {
			group.Go(func() {
				request := chat.Request{Tools: []chat.Tool{{Name: fmt.Sprint("tool", i)}}}
				for range rounds {
					if reply, failure, _ := pool.Call(t.Context(), request, patience, nil); failure != nil || reply.Text != request.Tools[0].Name {
						t.Errorf("got %+v, %v", reply, failure)
					}
				}
			})
		}
		group.Wait()
		if len(sockets) > callers*rounds/4 {
			t.Errorf("%d calls took %d connections", callers*rounds, len(sockets))
		}
	})
}

func TestAScriptedConversation(t *testing.T) {
	server := modeltest.Start(t, modeltest.Turns(modeltest.Use("a", `{"n":1}`).And("b", ""), modeltest.Say("Done.")))
	pool, request := poolOf(config.Model{API: "openai-chat", URL: server.URL, Name: "small"}), hello()
	request.Tools = []chat.Tool{{Name: "a", Description: "Adds."}}
	request = after(t, request, succeed(t, pool, request))
	reply, seen := succeed(t, pool, request), server.Requests()[1]
	if reply.Text != "Done." || reply.Usage.InputTokens != modeltest.InputTokens || len(seen.Results()) != 2 || !seen.Offers("a") || seen.Offers("b") {
		t.Errorf("got %+v for %+v", reply, seen)
	}
	mentions(t, seen.Text(), "Be brief.", "Hello.", `{"n":1}`, "Adds.")
	request.Messages[2].Results = nil
	failWith(t, pool, request, chat.Permanent, "do not pair up")
}

// BenchmarkCall times a short agent's third turn, with the server's work in the same process.
func BenchmarkCall(b *testing.B) {
	server := httptest.NewServer(modeltest.Handler(modeltest.Turns(modeltest.Use("lookup", `{"order":"A-1001"}`))))
	defer server.Close()
	pool, request := poolOf(config.Model{API: "openai-chat", URL: server.URL, Name: "small", Key: testKey}), hello()
	for _, name := range []string{"lookup", "refund", "finish"} {
		request.Tools = append(request.Tools, chat.Tool{Name: name, Description: "Works on an order.",
			Schema: []byte(`{"type":"object","properties":{"order":{"type":"string","description":"The order's number."}},"required":["order"]}`)})
	}
	for range 2 {
		request = after(b, request, succeed(b, pool, request))
	}
	b.ReportAllocs()
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, failure, _ := pool.Call(b.Context(), request, patience, nil); failure != nil {
				b.Error(failure)
			}
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
}
