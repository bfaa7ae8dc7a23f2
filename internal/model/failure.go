package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
	"pawl/internal/fault"
	"pawl/internal/value"
)

const (
	maxQuote      = 600 // bytes of a provider's words in a message
	maxRetryAfter = 24 * time.Hour
)

// Servers share no code for these cases, so they are told by their words, in lower case.
var (
	tooLongWords = []string{
		"context_length_exceeded", "exceeds the context window", // OpenAI
		"maximum context length", "maximum model length", // vLLM, OpenRouter, DeepSeek, Mistral
		"prompt is too long", "exceed context limit", // Anthropic
		"exceeds the maximum number of tokens",                                                        // Gemini
		"exceed_context_size", "exceeds the available context size", "context size has been exceeded", // llama.cpp
		"exceeds the context length", "prompt too long", "longer than the context length", // Ollama
		"greater than the context length", "context length of only", // LM Studio
		"reduce the length of the messages", // Groq
		"maximum prompt length",             // xAI
		"exceeded model token limit",        // Moonshot
		"range of input length",             // Alibaba
		"input is too long",                 // Bedrock
		"request too large",                 // more than a whole minute's tokens, so waiting is no use
		"context length exceeded", "context window exceeded",
	}
	quotaWords = []string{
		"insufficient_quota", "billing_hard_limit", "billing_error", "credit balance is too low",
		"insufficient balance", "exceeded_current_quota", "perday", "limit: 0,",
		"spend_limit_reached", "spend_limit_exceeded", "usage_limit_exceeded", "billing_not_active", "credit_balance_exhausted",
	}
	keyWords     = []string{"api_key_invalid", "invalid_api_key", "api key not valid", "incorrect api key", "authentication_error"}
	modelWords   = []string{"model_not_found", "model not exist", "invalid model", "not a valid model", "unknown model", "model_decommissioned", "does not support tools", "does not support chat"}
	filterWords  = []string{"content_filter", "content_policy", "invalid_prompt", "data_inspection_failed", "flagged"}
	botchedWords = []string{
		"tool_use_failed", "output_parse_failed", // Groq
		"error parsing tool call",                                             // Ollama
		"failed to parse tool call arguments", "failed to parse input at pos", // llama.cpp
	}
	memoryWords = []string{"requires more system memory", "out of memory", "unable to allocate"}

	// Refusals that Pawl has a way round.
	responsesWords = []string{"function tools with reasoning_effort", "only supported in v1/responses"}
	grammarWords   = []string{"json schema conversion failed", "failed to parse grammar"}
	signatureWords = []string{"invalid `signature` in `", "bound to a different conversation"}
)

// A request that OpenAI has stopped with one of these codes must not be retried automatically.
var policyCodes = []string{"misalignment_policy_violation", "bio_policy", "cyber_policy"}

// The status that an error inside a stream would have had before it, by its type or code.
var streamStatus = map[string]int{
	"invalid_request_error": http.StatusBadRequest, "data_residency_mismatch": http.StatusBadRequest,
	"authentication_error": http.StatusUnauthorized, "permission_error": http.StatusForbidden,
	"not_found_error": http.StatusNotFound, "request_too_large": http.StatusRequestEntityTooLarge,
	"rate_limit_error": http.StatusTooManyRequests, "rate_limit_exceeded": http.StatusTooManyRequests,
	"server_error": http.StatusInternalServerError,
}

// ollamaLacksModel matches Ollama's words for a model that has not been pulled.
var ollamaLacksModel = regexp.MustCompile(`model ['"].*['"] not found`)

func fail(cause chat.Cause, format string, args ...any) *chat.Failure {
	return &chat.Failure{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

func mentionsAny(text string, words []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// byPolicy reports whether a request must go neither to this model again nor to another.
func byPolicy(failure *chat.Failure) bool { return chat.StoppedByPolicy(failure.Message) }

// passing returns a failure of the provider's own, against which only another model helps.
func (m *model) passing(format string, args ...any) *chat.Failure {
	failure := fail(chat.Passing, format, args...)
	if len(m.Fallback) == 0 && m.section == "" {
		failure.Message += " (if that lasts, set " + m.setting("fallback") + ")"
	}
	return failure
}

func (m *model) tooLong(format string, args ...any) *chat.Failure {
	advice := "name a model that reads more in " + m.setting("name")
	if c := m.connection.Load(); m.Window > 0 || c != nil && c.onOllama() {
		advice = "raise " + m.setting("window") + ", or " + advice
	}
	return fail(chat.TooLong, "the conversation is too long: %s (%s)", fmt.Sprintf(format, args...), advice)
}

// refused reads and closes a response with an error status.
func (m *model) refused(response *http.Response) *chat.Failure {
	body, _ := io.ReadAll(response.Body) // the status says enough if the body breaks off
	_ = response.Body.Close()
	problem := gjson.Parse(quoted(string(body)))
	if json.Valid(body) {
		problem = gjson.ParseBytes(body)
		for _, path := range []string{"0", "error"} { // Gemini puts its error in a list
			if inner := problem.Get(path); inner.IsObject() {
				problem = inner
			}
		}
	}
	failure := m.classify(response.StatusCode, problem)
	if failure.Cause == chat.Passing {
		failure.RetryAfter = cmp.Or(retryAfter(response.Header), failure.RetryAfter)
	}
	return failure
}

// classify says what a provider's error means. The status is 0 for an error inside a stream.
func (m *model) classify(status int, problem gjson.Result) (failure *chat.Failure) {
	said := m.explain(problem)
	if status != 0 {
		said = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, said), ": ")
	}
	refusal := chat.Refusal{Said: said}
	defer func() { failure.Refusal = refusal }()
	code := problem.Get("code")
	if status == 0 && code.Num >= http.StatusBadRequest && code.Num < 600 { // OpenRouter's and Gemini's
		status = int(code.Num)
	}
	status = cmp.Or(status, streamStatus[code.Str], streamStatus[problem.Get("type").Str])
	says := func(words []string) bool { return mentionsAny(problem.Raw, words) }
	mend := func(advice string, settings ...any) *chat.Failure {
		return fail(chat.Permanent, "%s (%s)", said, fmt.Sprintf(advice, settings...))
	}
	switch {
	case says(botchedWords): // first, because such an error quotes whatever the model wrote
		refusal.Kind = chat.UnreadCall
		return m.passing("the server could not read the model's call: %s", said)
	case says(policyCodes):
		return fail(chat.Permanent, "%s, so it is not sent again: %s (review the step's instructions and input)",
			chat.PolicyRefusal, strings.TrimPrefix(code.Str+": "+said, ": "))
	case says(tooLongWords) || status == http.StatusRequestEntityTooLarge:
		return m.tooLong("%s", said)
	case says(quotaWords) || status == http.StatusPaymentRequired:
		return mend("the quota is used up; add credit, raise the spending limit or change %s", m.setting("key"))
	case says(memoryWords):
		return fail(chat.Passing, "%s (lower %s, or name a smaller model in %s)", said, m.setting("window"), m.setting("name"))
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError, status == 0 && !says(keyWords) && !says(filterWords):
		failure = m.passing("%s", said)
		if status == http.StatusTooManyRequests && m.section == "" {
			failure = fail(chat.Passing, "%s (if that lasts, lower %s)", said, m.setting("concurrency"))
		}
		for _, delay := range problem.Get("details.#.retryDelay").Array() { // Gemini's RetryInfo
			failure.RetryAfter = wait(strings.TrimSuffix(delay.Str, "s"), time.Second)
		}
		return failure
	case says(filterWords):
		return mend("change the step's instructions or input, or %s", m.setting("name"))
	case ollamaLacksModel.MatchString(said):
		return mend("run `ollama pull %s`, or change %s", m.name(), m.setting("name"))
	case says(modelWords):
		return mend("check %s, which is %q", m.setting("name"), m.name())
	case says(keyWords) || status == http.StatusUnauthorized || status == http.StatusForbidden:
		return mend("check %s", m.setting("key"))
	case status == http.StatusNotFound:
		return mend("check %s, which is %q, and %s", m.setting("name"), m.name(), m.setting("url"))
	case status < http.StatusBadRequest || status == http.StatusMethodNotAllowed:
		return mend("check %s", m.setting("url"))
	}
	refusal.Kind = chat.Unexplained
	return mend("check the name, max_tokens and options of %s %s", m.place(), m.Where())
}

// explain returns the words for people in a provider's error.
func (m *model) explain(problem gjson.Result) string {
	said := cmp.Or(problem.Get("message").Str, problem.Get("error").Str, problem.Get("detail").String())
	if said == "" || !problem.IsObject() {
		said = problem.String()
	}
	if upstream := problem.Get("metadata.raw").Str; upstream != "" && problem.IsObject() { // OpenRouter
		said += ": " + upstream
	}
	return m.quote(said)
}

// quote makes a provider's words fit a message. It redacts first: a cut key would not be found.
func (m *model) quote(words string) string {
	words = strings.Join(strings.Fields(m.secrets.Redact(words)), " ")
	return strings.ToValidUTF8(value.Shorten(words, maxQuote), "")
}

// lost says what it means that a request or its response did not get through.
func (m *model) lost(ctx context.Context, err error) *chat.Failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok { // its URL may hold a key
		err = wrapped.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	dial, _ := errors.AsType[*net.OpError](err)
	c := m.connection.Load()
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, errTooLarge):
		return fail(chat.Permanent, "%v: lower %s", err, m.setting("max_tokens"))
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fail(chat.Passing, "no complete reply in time: raise limits.model_call in pawl.yaml if the model is slow")
	case ctx.Err() != nil:
		return fail(chat.Passing, "the call was cancelled")
	case untrusted, notTLS, errors.Is(err, http.ErrSchemeMismatch), fault.CodeOf(err) == fault.Forbidden:
		return fail(chat.Permanent, "%v: check %s", err, m.setting("url"))
	case dial != nil && dial.Op == "dial" && c != nil && c.onOllama():
		return fail(chat.Passing, "Ollama does not answer (%v): start it with `ollama serve`, or check %s", err, m.setting("url"))
	}
	return fail(chat.Passing, "%v: check that the server at %s is up", err, m.setting("url"))
}

func retryAfter(header http.Header) time.Duration {
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(max(time.Until(at), 0), maxRetryAfter)
	}
	return cmp.Or(wait(header.Get("Retry-After-Ms"), time.Millisecond), wait(header.Get("Retry-After"), time.Second))
}

func wait(number string, unit time.Duration) time.Duration {
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(unit), float64(maxRetryAfter)))
	}
	return 0
}
