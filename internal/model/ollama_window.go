package model

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

// In tokens.
const (
	smallestWindow = 4096  // Ollama's default on a machine with little video memory
	widestWindow   = 32768 // that Pawl asks for by itself, since a window costs memory
	replyRoom      = 1024
	endlessReply   = 8192 // a model that has written as much is going round in circles
)

// fit makes a call to Ollama, in a wider window each time that it does not fit. Unless the operator
// has set one, the first is the server's own, because any other loads the model anew.
func (m *model) fit(ctx context.Context, c *connection, request chat.Request, onText func(string)) (*answer, *prompt, *chat.Failure) {
	var spent tokens
	var tooLong *chat.Failure
	for {
		a, p, failure := m.try(ctx, c, request, onText)
		used, filled := a.tokens, c.filledWindow(a)
		spent = spent.plus(used)
		a.tokens = spent
		if filled {
			failure = m.tooLong("with its reply, it fills the window of %d tokens", used.input+used.output)
		}
		switch {
		case failure == nil:
			if tooLong != nil && int64(c.window) > m.widened.Load() {
				m.widened.Store(int64(c.window))
			}
			return a, p, nil
		case tooLong != nil && mentionsAny(failure.Refusal.Said, memoryWords):
			return a, p, fail(chat.TooLong, "%s; with a window of %d: %s", tooLong.Message, c.window, failure.Message)
		case failure.Cause != chat.TooLong:
			return a, p, failure
		}
		tooLong = failure

		wider := c.endpoint
		wider.window = 2 * max(c.window, smallestWindow)
		for wider.window < max(a.asked/usualTokenBytes, int(used.input+used.output))+replyRoom {
			wider.window *= 2
		}
		if m.hasFixedWindow() || wider.window > widestWindow || used.output > endlessReply {
			if used.output > used.input {
				failure.Cause = chat.CutOff
			}
			return a, p, failure
		}
		var err error
		if c, err = m.open(wider); err != nil {
			return a, p, fail(chat.Permanent, "%v", err)
		}
	}
}

// filledWindow reports whether Ollama cut a reply off before its token limit.
func (c *connection) filledWindow(a *answer) bool {
	if c.route != viaOllama || a.ending != outOfTokens {
		return false
	}
	limit := gjson.GetBytes(c.withTools, "options.num_predict").Int()
	return limit <= 0 || a.tokens.output < limit
}

func (m *model) hasFixedWindow() bool {
	options, _ := json.Marshal(m.Options) // they have been encoded before
	return m.Window > 0 || gjson.GetBytes(options, "options.num_ctx").Exists()
}

// mayBeTruncated reports whether Ollama answered over OpenAI's API a conversation that may not
// have fitted. No token is shorter than a byte.
func (a *answer) mayBeTruncated() bool { return a.fromOllama && a.asked+a.size > smallestWindow }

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
