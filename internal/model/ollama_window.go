package model

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

const (
	ollamaPort        = "11434"
	ollamaFingerprint = "fp_ollama" // in each reply of its copy of OpenAI's API

	smallestWindow = 4096  // Ollama's default on a machine with little video memory
	widestWindow   = 32768 // that Pawl asks for by itself, since a window costs memory
	replyRoom      = 1024  // tokens
)

// ollamaState is what has been learnt about a server that may be Ollama.
type ollamaState struct {
	seen       atomic.Bool  // a reply bore its fingerprint
	onlyCompat atomic.Bool  // its own API is not served at this address
	window     atomic.Int64 // the widest that a call has needed, if the server's own was too small
}

// isOllama reports whether the model is known to be served by Ollama at this address.
func (m *model) isOllama(address string) bool {
	if m.API != "openai-chat" {
		return m.API == "ollama"
	}
	u, err := url.Parse(address)
	return m.ollama.seen.Load() || err == nil && u.Port() == ollamaPort
}

// route chooses the API of an endpoint, and the window to ask for.
func (m *model) route(e *endpoint) {
	switch e.api = apis[m.API]; {
	case m.ollama.onlyCompat.Load():
		e.api = openaiChat{}
	case m.isOllama(e.url):
		e.api, e.window = ollama{}, max(m.Window, int(m.ollama.window.Load()))
	}
}

// lacksOllamaAPI reports whether a response to Ollama's own API comes from something else, such as
// a proxy that passes only /v1. Ollama's own 404 is about the model.
func lacksOllamaAPI(response *http.Response, failure *chat.Failure) bool {
	return response != nil && (response.StatusCode == http.StatusMethodNotAllowed ||
		response.StatusCode == http.StatusNotFound && !ollamaLacksModel.MatchString(failure.Message))
}

// rerouted reports whether a call showed that it has to be made again, over the other API.
func (m *model) rerouted(c *connection, a *answer) bool {
	switch {
	case c.api == ollama{}:
		if a.otherAPI {
			m.ollama.onlyCompat.Store(true)
		}
		return a.otherAPI
	case a.mayBeTruncated() && !m.ollama.onlyCompat.Load():
		m.ollama.seen.Store(true)
		return true
	}
	return false
}

// mayBeTruncated reports whether Ollama answered over OpenAI's API a conversation that may not
// have fitted. No token is shorter than a byte.
func (a *answer) mayBeTruncated() bool { return a.fromOllama && a.asked+a.size > smallestWindow }

// fit makes a call to Ollama, in a wider window each time that it does not fit. Unless the operator
// has set one, the first is the server's own, because any other loads the model anew.
func (m *model) fit(ctx context.Context, c *connection, request chat.Request, onText func(string)) (*answer, *prompt, *chat.Failure) {
	options, _ := json.Marshal(m.Options) // they have been encoded before
	fixed := m.Window > 0 || gjson.GetBytes(options, "options.num_ctx").Exists()
	var spent tokens
	for {
		a, p, failure := m.try(ctx, c, request, onText)
		if limit := gjson.GetBytes(c.withTools, "options.num_predict").Int(); a.ending == outOfTokens && (limit <= 0 || a.tokens.output < limit) {
			failure = fail(chat.TooLong, "the conversation and its reply fill the window of %d tokens", a.tokens.input+a.tokens.output)
		}
		used := a.tokens
		spent.input, spent.output = spent.input+used.input, spent.output+used.output
		if a.tokens = spent; failure == nil || failure.Cause != chat.TooLong {
			if failure == nil && int64(c.window) > m.ollama.window.Load() {
				m.ollama.window.Store(int64(c.window))
			}
			return a, p, failure
		}
		wider := c.endpoint
		wider.window = 2 * max(c.window, smallestWindow)
		for wider.window < max(a.asked/usualTokenBytes, int(used.input+used.output))+replyRoom {
			wider.window *= 2
		}
		// A model that has written that much is going round in circles.
		if fixed || wider.window > widestWindow || used.output > 2*smallestWindow {
			if used.output > used.input {
				failure.Cause = chat.CutOff
			}
			if !strings.Contains(failure.Message, m.setting("window")) {
				failure.Message += fmt.Sprintf(": raise %s, or choose a model that reads more", m.setting("window"))
			}
			return a, p, failure
		}
		var err error
		if c, err = m.open(wider); err != nil {
			return a, p, fail(chat.Permanent, "%v", err)
		}
	}
}

// truncated returns a failure if Ollama, reached only over OpenAI's API, counted too few tokens to
// have read the whole conversation.
func (m *model) truncated(a *answer) *chat.Failure {
	if !a.mayBeTruncated() || a.tokens.input == 0 || a.tokens.input*mostTokenBytes >= int64(a.asked) {
		return nil
	}
	return fail(chat.TooLong, "Ollama read only %d of about %d tokens: let the server at %s pass /api/chat, or raise OLLAMA_CONTEXT_LENGTH there",
		a.tokens.input, a.asked/usualTokenBytes, m.setting("url"))
}

// runsLocally reports whether Ollama runs the model itself, and so for nothing.
func (m *model) runsLocally(e endpoint) bool {
	return m.isOllama(e.url) && hostOf(e.url) != "ollama.com" && !strings.HasSuffix(e.name, ":cloud") && !strings.HasSuffix(e.name, "-cloud")
}
