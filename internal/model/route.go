package model

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pawl/internal/chat"
)

const (
	ollamaPort        = "11434"
	ollamaFingerprint = "fp_ollama" // in each reply of its copy of OpenAI's API
)

// A route is a way to call a model. Many servers sit behind OpenAI's chat API, and only their
// answers tell which needs another way than the configured one.
type route int32

const (
	asConfigured     route = iota
	viaOllama              // Ollama's own API
	ollamaViaChat          // Ollama, behind a proxy that passes only /v1
	viaResponses           // OpenAI's newer models reason and call tools only there
	withoutReasoning       // the same, behind a proxy that passes only chat completions
	simpleSchemas          // llama.cpp could not make a grammar of the tools
)

// take sets the API of an endpoint that is to be called by this route.
func (m *model) take(e *endpoint, r route) {
	if r == asConfigured && m.isOllama(e.url) {
		r = viaOllama
	}
	switch e.route, e.window = r, 0; r {
	case asConfigured:
		e.api = apis[m.API]
	case viaOllama:
		e.api, e.window = ollama{}, max(m.Window, int(m.widened.Load()))
	case viaResponses:
		e.api = openaiResponses{}
	default:
		e.api = openaiChat{}
	}
}

// isOllama reports whether the settings show that Ollama serves the model at this address.
func (m *model) isOllama(address string) bool {
	u, err := url.Parse(address)
	return m.API == "ollama" || m.API == "openai-chat" && err == nil && u.Port() == ollamaPort
}

func (e endpoint) onOllama() bool { return e.route == viaOllama || e.route == ollamaViaChat }

// detour returns the route that an outcome calls for. No route leads back to an earlier one.
func (c *connection) detour(a *answer, failure *chat.Failure) route {
	first := c.route == asConfigured && c.api == openaiChat{}
	switch {
	case first && a.mayBeTruncated():
		return viaOllama
	case first && failure != nil && mentionsAny(failure.Refusal.Said, responsesWords):
		return viaResponses
	case first && failure != nil && mentionsAny(failure.Refusal.Said, grammarWords):
		return simpleSchemas
	case c.route == viaOllama && a.otherAPI:
		return ollamaViaChat
	case c.route == viaResponses && a.otherAPI:
		return withoutReasoning
	}
	return c.route
}

// reach makes a call by the connection's route, and by each detour that this leads to. A detour is
// kept for later calls once it has reached the model.
func (m *model) reach(ctx context.Context, c *connection, request chat.Request, onText func(string)) (*answer, *prompt, *chat.Failure) {
	for start := c.route; ; {
		try := m.try
		if c.route == viaOllama {
			try = m.fit
		}
		a, p, failure := try(ctx, c, request, onText)
		next := c.detour(a, failure)
		if next == c.route {
			if c.route != start && (failure == nil || failure.Cause == chat.TooLong) {
				m.route.Store(int32(c.route))
			} else if failure != nil && c.route == withoutReasoning && strings.Contains(failure.Refusal.Said, "reasoning_effort") {
				failure.Message += "; or let the server at " + m.setting("url") + " pass /responses"
			}
			return a, p, failure
		}
		e := c.endpoint
		m.take(&e, next)
		var err error
		if c, err = m.open(e); err != nil {
			return a, p, fail(chat.Permanent, "%v", err)
		}
	}
}

// How a proxy refuses a path that it does not pass.
var unservedStatuses = []int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}

// lacksAPI reports whether a refusal may mean that nothing is served at the request's path. Ollama's
// own 404 is about the model.
func lacksAPI(response *http.Response, failure *chat.Failure) bool {
	return response != nil && slices.Contains(unservedStatuses, response.StatusCode) &&
		!byPolicy(failure) && !ollamaLacksModel.MatchString(failure.Refusal.Said)
}
