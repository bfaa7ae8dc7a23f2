package model

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEachAPIIsAddressedAsByItsSDK(t *testing.T) {
	const stream = ":streamGenerateContent?alt=sse"
	for _, c := range []struct{ api, base, name, want string }{
		{"openai-chat", "http://h", "m", "http://h/chat/completions"},
		{"openai-chat", "http://h/a%2Fb/v1/?api-version=1", "m", "http://h/a%2Fb/v1/chat/completions?api-version=1"},
		{"openai-responses", "http://h/v1", "m", "http://h/v1/responses"},
		{"anthropic", "http://h", "m", "http://h/v1/messages"},
		{"anthropic", "http://h/claude/v1/?team=a", "m", "http://h/claude/v1/messages?team=a"},
		{"ollama", "http://h/v1", "m", "http://h/api/chat"},
		{"ollama", "http://h/llm/?team=a", "m", "http://h/llm/api/chat?team=a"},
		{"gemini", "http://h", "m", "http://h/v1beta/models/m" + stream},
		{"gemini", "http://h/v1/", "models/m", "http://h/v1/models/m" + stream},
		{"gemini", "http://h/?team=a", "tunedModels/m", "http://h/v1beta/tunedModels/m" + stream + "&team=a"},
		{"gemini", "http://h/v1beta1/publishers/google/", "m", "http://h/v1beta1/publishers/google/models/m" + stream},
		{"gemini", "https://aiplatform.googleapis.com/v1/projects/p/locations/l", "m",
			"https://aiplatform.googleapis.com/v1/projects/p/locations/l/publishers/google/models/m" + stream},
	} {
		base, _ := url.Parse(c.base)
		if got := apis[c.api].target(base, endpoint{name: c.name}).url.String(); got != c.want {
			t.Errorf("%s at %s: got %s, want %s", c.api, c.base, got, c.want)
		}
	}
}

func TestARequestHasItsAPIsHeaders(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		server := answering(t, http.StatusOK, saying(api, "Fine."))
		succeed(t, poolOf(server.model(api)), hello())
		want := map[string]string{"Content-Type": "application/json", "Authorization": "Bearer " + testKey, "X-Goog-Api-Key": "", "Anthropic-Version": ""}
		switch api {
		case "anthropic":
			want["Anthropic-Version"] = "2026-10-21"
		case "gemini":
			want["Authorization"], want["X-Goog-Api-Key"] = "", testKey
		}
		request, _ := server.last()
		for name, value := range want {
			if got := request.Header.Get(name); got != value {
				t.Errorf("%s is %q, want %q", name, got, value)
			}
		}
	})
}

func TestEventsAreReadByTheStandard(t *testing.T) {
	const stream = "\uFEFFdata: one\n\n: a comment\n\nevent: x\nid: 1\ndata:two\ndata\ndata:  three: 3\n\n\nretry: 5\ndatum: no\n\ndata: last"
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		text := strings.ReplaceAll(stream, "\n", lineEnd)
		for _, reader := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text)), strings.NewReader(text + lineEnd)} {
			var got []string
			for events := newEventScanner(reader); events.scan() == nil; {
				got = append(got, string(events.data))
			}
			if want := []string{"one", "two\n\n three: 3", "last"}; !slices.Equal(got, want) {
				t.Errorf("with %q: got %q, want %q", lineEnd, got, want)
			}
		}
	}
}
