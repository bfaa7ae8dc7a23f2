package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"pawl/internal/secret"
)

const (
	maxReply  = 8 << 20   // of text, arguments and reasoning
	maxPieces = 4096      // calls and blocks in a reply
	maxStream = 256 << 20 // each token comes in an envelope of some hundred bytes
	maxError  = 64 << 10

	// closeWait is how long a server may take to end a stream after its last event. A stream that
	// is read to its end leaves a connection that can be used again.
	closeWait = 100 * time.Millisecond
)

var (
	errTooLarge = errors.New("the reply is larger than 8 MiB or 4,096 calls")
	errGarbled  = errors.New("the server sent something that is not JSON")
)

// guard returns a client that bounds each response, before an SDK reads it whole. It has no time
// limit, and follows no redirect, which would carry the key to another address.
func guard(client *http.Client) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: transport(func(request *http.Request) (*http.Response, error) {
			response, err := client.Transport.RoundTrip(lean(request))
			if err != nil {
				return nil, err
			}
			if response.StatusCode >= http.StatusMultipleChoices {
				response.Body = readCloser{io.LimitReader(response.Body, maxError), response.Body}
			} else {
				response.Body = http.MaxBytesReader(nil, response.Body, maxStream)
			}
			return response, nil
		}),
	}
}

// lean returns a request without the SDK's wrapper round the body, which makes net/http send the
// headers in a packet of their own, and without its headers that describe this machine.
func lean(request *http.Request) *http.Request {
	plain := *request
	plain.Header = make(http.Header, 8)
	for name, values := range request.Header {
		if !strings.HasPrefix(name, "X-Stainless-") {
			plain.Header[name] = values
		}
	}
	if body, err := request.GetBody(); err == nil {
		_ = request.Body.Close()
		plain.Body = body
	}
	return &plain
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

type readCloser struct {
	io.Reader
	io.Closer
}

// read hands each event of a response to add, and closes it. A reply in plain JSON is one event.
func read(response *http.Response, a *answer, add func(gjson.Result)) error {
	defer func() { _ = response.Body.Close() }()
	body := bufio.NewReaderSize(response.Body, 1024)
	first, err := body.Peek(1)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
	case strings.Contains(response.Header.Get("Content-Type"), "ndjson"):
		err = readLines(body, a, add)
	case first[0] == '{', first[0] == '[', first[0] <= ' ' && strings.Contains(response.Header.Get("Content-Type"), "json"):
		err = readWhole(readCloser{body, response.Body}, a, add)
	default:
		err = readEvents(readCloser{body, response.Body}, a, add)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || errors.Is(err, bufio.ErrTooLong) || a.tooLarge() {
		return errTooLarge
	}
	return err
}

func readWhole(body io.ReadCloser, a *answer, add func(gjson.Result)) error {
	data, err := io.ReadAll(http.MaxBytesReader(nil, body, 2*maxReply))
	if err != nil {
		return err
	}
	if !json.Valid(data) {
		return errGarbled
	}
	for _, event := range gjson.ParseBytes(data).Array() { // Gemini's stream without events is an array
		a.take(event, add)
	}
	return nil
}

// readLines reads Ollama's stream, which has an event on each line.
func readLines(body io.Reader, a *answer, add func(gjson.Result)) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 2*maxReply)
	for !a.closed && !a.tooLarge() && lines.Scan() {
		if !json.Valid(lines.Bytes()) {
			return cmp.Or(lines.Err(), errGarbled)
		}
		a.take(gjson.Parse(lines.Text()), add)
	}
	return lines.Err()
}

func readEvents(body io.ReadCloser, a *answer, add func(gjson.Result)) error {
	// The decoder drops a last event that no blank line follows.
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(body, strings.NewReader("\n\n")))})
	for !a.closed && !a.tooLarge() && events.Next() {
		switch data := bytes.TrimSpace(events.Event().Data); {
		case string(data) == "[DONE]":
			a.closed = true
		case json.Valid(data):
			a.take(gjson.ParseBytes(data), add)
		case len(data) > 0:
			return errGarbled
		}
	}
	if a.closed {
		defer time.AfterFunc(closeWait, func() { _ = body.Close() }).Stop()
		_, _ = io.Copy(io.Discard, body)
	}
	if a.ending != unfinished { // a connection lost after the finish reason takes nothing from the reply
		return nil
	}
	return events.Err()
}

// live shows a reply's text as it arrives.
type live struct {
	onText  func(string)
	secrets *secret.Resolver
	key     string
	held    string // may be the start of the key, which can be redacted only when it is whole
	started bool
	muted   bool // the text is JSON, so only what finish gets is shown
}

func (l *live) show(text string) {
	if l.onText == nil || l.muted || text == "" {
		return
	}
	l.started = true
	text = l.secrets.Redact(l.held + text)
	cut := max(len(text)-len(l.key), 0)
	for !strings.HasPrefix(l.key, text[cut:]) {
		cut++
	}
	if l.held = text[cut:]; cut > 0 {
		l.onText(text[:cut])
	}
}

// finish shows the rest of a reply, which is all of it if it came in one piece.
func (l *live) finish(whole string) {
	if l.muted = false; !l.started {
		l.show(whole)
	}
	l.flush()
}

func (l *live) flush() {
	if l.held != "" {
		l.onText(l.held)
	}
}
