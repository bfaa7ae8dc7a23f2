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

	"github.com/tidwall/gjson"

	"pawl/internal/secret"
)

const (
	maxReply  = 8 << 20 // of text, arguments and reasoning
	maxPieces = 4096    // calls and blocks in a reply

	// closeWait is how long a server may take to end a stream after its last event. A stream that
	// is read to its end leaves a connection that can be used again.
	closeWait = 100 * time.Millisecond
)

var (
	errTooLarge = errors.New("the reply is larger than 8 MiB or 4,096 calls")
	errGarbled  = errors.New("the server sent something that is not JSON")
)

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
	events := newEventScanner(body)
	for !a.closed && !a.tooLarge() {
		if err := events.scan(); errors.Is(err, io.EOF) || err != nil && a.ending != unfinished {
			return nil // a connection lost after the finish reason takes nothing from the reply
		} else if err != nil {
			return err
		}
		switch data := bytes.TrimSpace(events.data); {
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
	return nil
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
