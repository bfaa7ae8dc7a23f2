package model

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

func TestErrorsHaveTheRightCause(t *testing.T) {
	says := func(message string) string { return `{"error":{"message":` + quoted(message) + `}}` }
	cases := []struct {
		status int
		body   string
		cause  chat.Cause
		names  string
	}{
		{408, "", chat.Passing, "HTTP 408"},
		{409, says("Busy"), chat.Passing, "Busy"},
		{429, says("You exceeded your current quota, please check your plan"), chat.Passing, "429"},
		{502, "<html>Bad gateway</html>", chat.Passing, "Bad gateway"},
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, chat.Passing, "Overloaded"},
		{200, events(`{"type":"error","error":{"message":"Overloaded"}}`), chat.Passing, "Overloaded"},
		{200, `{"error":"out of memory"}`, chat.Passing, "out of memory"},
		{200, "", chat.Passing, "finish reason"},
		{200, `data: {"choices":[{"del`, chat.Passing, "not JSON"},
		{301, "", chat.Permanent, "models.default.url"},
		{401, says("Wrong key " + testKey), chat.Permanent, "models.default.key"},
		{403, `{"detail":"Not allowed"}`, chat.Permanent, "models.default.key"},
		{400, `[{"error":{"message":"API key not valid. Please pass a valid API key."}}]`, chat.Permanent, "models.default.key"},
		{404, `{"error":"model 'small' not found"}`, chat.Permanent, "models.default.name"},
		{400, says("Model Not Exist"), chat.Permanent, "models.default.name"},
		{400, says("Unsupported parameter: temperature"), chat.Permanent, "options"},
		{400, `{"error":{"code":"content_filter","message":"Filtered"}}`, chat.Permanent, "instructions"},
		{402, says("Pay"), chat.Permanent, "quota"},
		{429, `{"error":{"code":"insufficient_quota","message":"No credit"}}`, chat.Permanent, "quota"},
		{200, events(`{"type":"error","error":{"code":"insufficient_quota","message":"No credit"}}`), chat.Permanent, "quota"},
		{429, `{"type":"error","error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, chat.Permanent, "spending limit"},
		{429, `{"error":{"code":"project_spend_limit_exceeded"}}`, chat.Permanent, "spending limit"},
		{429, says("Slow down"), chat.Passing, "models.default.concurrency"},
		{503, says("Down"), chat.Passing, "models.default.fallback"},
		{200, events(`{"type":"error","error":{"type":"invalid_request_error","message":"Bad"}}`), chat.Permanent, "options"},
		{200, events(`{"type":"error","error":{"type":"permission_error","message":"No"}}`), chat.Permanent, "models.default.key"},
		{200, events(`{"error":{"code":402,"message":"Pay"}}`), chat.Permanent, "quota"},
		{400, says("input is too long"), chat.TooLong, "models.default.name"},
		{413, "", chat.TooLong, "too long"},
		{400, says("This model's maximum context length is 8192 tokens."), chat.TooLong, "8192"},
		{400, says("prompt is too long: 213462 tokens > 200000 maximum"), chat.TooLong, "213462"},
		{400, says("The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)"), chat.TooLong, "1196265"},
		{500, says("the request exceeds the available context size, try increasing it"), chat.TooLong, "context size"},
		{200, events(`{"type":"error","error":{"code":"context_length_exceeded","message":"Shorten it"}}`), chat.TooLong, "Shorten"},
	}
	forEachAPI(t, func(t *testing.T, api string) {
		for _, c := range cases {
			server := answering(t, c.status, c.body)
			failure := failWith(t, poolOf(server.model(api)), hello(), c.cause, "model default: ", c.names)
			if server.requests() != 1 || strings.Contains(failure.Message, testKey) {
				t.Errorf("%d requests, and the message is: %v", server.requests(), failure)
			}
		}
		failWith(t, poolOf(answering(t, 200, "<html>", "Content-Type", "text/html").model(api)), hello(), chat.Permanent, "models.default.url")
	})
}

func TestRetryAfter(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		for _, c := range []struct {
			header, value, body string
			least, most         time.Duration
		}{
			{"Retry-After", "7", "", 7 * time.Second, 7 * time.Second},
			{"Retry-After-Ms", "250", "", 250 * time.Millisecond, 250 * time.Millisecond},
			{"Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), "", 50 * time.Minute, time.Hour},
			{"Retry-After", "Mon, 02 Jan 2006 15:04:05 GMT", "", 0, 0},
			{"Retry-After", "1e300", "", maxRetryAfter, maxRetryAfter},
			{"Retry-After", "soon", `{"error":{"details":[{"violations":[]},{"retryDelay":"1.5s"}]}}`, 1500 * time.Millisecond, 1500 * time.Millisecond},
		} {
			got := failWith(t, poolOf(answering(t, 429, c.body, c.header, c.value).model(api)), hello(), chat.Passing).RetryAfter
			if got < c.least || got > c.most {
				t.Errorf("%s: %s gives %v", c.header, c.value, got)
			}
		}
	})
}

func TestOnlyAFinishedReplyCounts(t *testing.T) {
	endings := map[string]struct{ normal, cutOff, refused, botched string }{
		"openai-chat": {`"stop"`, `"length"`, `"content_filter"`, `"error"`},
		"openai-responses": {`"completed"`, `"incomplete","incomplete_details":{"reason":"max_output_tokens"}`,
			`"incomplete","incomplete_details":{"reason":"content_filter"}`, `"failed"`},
		"anthropic": {`"end_turn"`, `"max_tokens"`, `"refusal"`, `"schema_enforcement_failed"`},
		"gemini":    {`"STOP"`, `"MAX_TOKENS"`, `"SAFETY"`, `"MALFORMED_FUNCTION_CALL"`},
	}
	forEachAPI(t, func(t *testing.T, api string) {
		e := endings[api]
		ended := func(text, reason string) *Pool {
			m := answering(t, 200, strings.Replace(saying(api, text), e.normal, reason, 1)).model(api)
			m.MaxTokens = 77
			return poolOf(m)
		}
		failWith(t, ended("Half", e.cutOff), hello(), chat.CutOff, "77", "models.default.max_tokens")
		failWith(t, ended("No", e.refused), hello(), chat.Permanent, "refused")
		failWith(t, ended("Hm", e.botched), hello(), chat.Passing, "could not complete")
		failWith(t, ended("Half", "null"), hello(), chat.Passing, "without a finish reason")
		failWith(t, ended(" \n", e.normal), hello(), chat.Passing, "empty")
		failWith(t, ended(strings.Repeat("x", maxReply+1), e.normal), hello(), chat.Permanent, "8 MiB")

		dropping := serve(t, func(w http.ResponseWriter, _ *http.Request, _ gjson.Result) {
			w.Header().Set("Content-Length", "9999")
			_, _ = io.WriteString(w, strings.SplitAfter(saying(api, "Half"), "\n\n")[0])
		})
		failWith(t, poolOf(dropping.model(api)), hello(), chat.Passing, "unexpected EOF")
	})
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	chunk := events(`{"choices":[{"delta":{"reasoning_content":"` + strings.Repeat("x", 1<<16) + `"}}]}`)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request, _ gjson.Result) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, chunk)
		}
	})
	failWith(t, poolOf(server.model("openai-chat")), hello(), chat.Permanent, "8 MiB")
}

func TestAStreamThatStaysOpenAfterItsEndIsAReply(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request, _ gjson.Result) {
		_, _ = io.WriteString(w, saying("openai-chat", "Fine."))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	succeed(t, poolOf(server.model("openai-chat")), hello())
}

func TestTheCallerEndsACall(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		server := serve(t, func(_ http.ResponseWriter, r *http.Request, _ gjson.Result) { <-r.Context().Done() })
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		_, failure, _ := poolOf(server.model(api)).Call(ctx, hello(), patience, nil)
		if failure == nil || failure.Cause != chat.Passing {
			t.Fatalf("got %+v", failure)
		}
		mentions(t, failure.Message, "limits.model_call")
	})
}

func TestAConversationFarPastTheWindowIsNotSent(t *testing.T) {
	server := answering(t, 200, saying("openai-chat", "Fine."))
	m := server.model("openai-chat")
	m.Window = 1000
	succeed(t, poolOf(m), chat.Request{System: strings.Repeat("word ", 900)})
	failWith(t, poolOf(m), chat.Request{System: strings.Repeat("word ", 2000)}, chat.TooLong, "models.default.window")
	if server.requests() != 1 {
		t.Errorf("%d requests", server.requests())
	}
}
