package api

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"pawl/internal/app"
	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/value"
)

const eventsMedia = "text/event-stream"

// An event is named by its entry's type, except for these.
const (
	requestEvent = "USER_INPUT_REQUIRED"
	textEvent    = "text"    // a piece of what a model is saying
	endEvent     = "end"     // the run has ended
	problemEvent = "problem" // why the stream ends before the run
)

// keepAlive is well within the minute after which proxies drop a silent connection.
const keepAlive = 15 * time.Second

// streamBuffer is about the most that a stream holds for a reader who is slow.
const streamBuffer = 64 << 10

type followInput struct {
	app.EventsInput
	Last int `json:"-" header:"Last-Event-ID"`
}

var follow = handle[followInput, runner.Entry]("followRun", "GET /runs/{id}/events", "Follow a run's events", followRun, eventsMedia)

func followRun(x *exchange, in followInput) error {
	if err := x.app.Runs.CanFollow(x.ctx, in.ID); err != nil {
		return err
	}
	in.After = max(in.After, in.Last)
	x.stream(func(ctx context.Context, s *stream) error { return x.app.Runs.Follow(ctx, in.EventsInput, s.report) })
	return nil
}

// stream answers with the events that follow sends, and then with how it has ended.
func (x *exchange) stream(follow func(context.Context, *stream) error) {
	if x.request.Method == http.MethodHead {
		x.writer.Header().Set("Content-Type", eventsMedia)
	} else if s, err := x.tended(follow); err != nil {
		_ = s.write(appendEvent(nil, problemEvent, problemOf(x.request, err)))
	} else {
		_ = s.write(appendEvent(nil, endEvent, app.None{}))
	}
}

// tended keeps a stream open while follow sends. The caller then writes how it has ended.
func (x *exchange) tended(follow func(context.Context, *stream) error) (*stream, error) {
	x.writer.Header().Set("Content-Type", eventsMedia)
	x.writer.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	s := &stream{exchange: x}
	ctx, end := context.WithCancelCause(x.ctx)
	var tending sync.WaitGroup
	tending.Go(func() { end(s.tend(ctx)) })
	err := follow(ctx, s)
	end(err)
	if tending.Wait(); err != nil {
		return s, context.Cause(ctx)
	}
	return s, nil
}

// A stream is an exchange that two goroutines write to.
type stream struct {
	*exchange
	mu      sync.Mutex
	written time.Time
}

// tend keeps a quiet stream open, until its caller may no longer have it.
func (s *stream) tend(ctx context.Context) error {
	for {
		if err := s.send(nil); err != nil {
			return err
		}
		if !delay.Sleep(ctx, 2*recheckAfter) {
			return ctx.Err()
		}
	}
}

func (s *stream) report(update runner.Update) error {
	var data []byte
	if update.Text.Text != "" {
		data = appendEvent(data, textEvent, update.Text)
	}
	for _, entry := range update.Entries {
		name := entry.Type
		if _, asks := entry.Data.(*journal.RequestOpened); asks {
			name = requestEvent
		}
		data = appendEvent(fmt.Appendf(data, "id: %d\n", entry.Seq), name, entry)
		if len(data) > streamBuffer {
			if err := s.send(data); err != nil {
				return err
			}
			data = nil
		}
	}
	return s.send(data)
}

func appendEvent(data []byte, name string, content any) []byte {
	return fmt.Appendf(data, "event: %s\ndata: %s\n\n", name, value.Encode(content))
}

func (s *stream) send(data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch err := s.recheck(); {
	case err != nil:
		return err
	case len(data) > 0:
		return s.write(data)
	case time.Since(s.written) > keepAlive:
		return s.write([]byte(":\n\n"))
	}
	return nil
}

func (s *stream) write(data []byte) error {
	s.written = time.Now()
	if _, err := s.writer.Write(data); err != nil {
		return err
	}
	return http.NewResponseController(s.writer).Flush()
}

// How often, and for how long, Follow tries to get back to a server.
const (
	reconnectPause = 250 * time.Millisecond
	reconnectLimit = 2 * time.Minute
)

// Follow reports a run's events and its models' text as they come, until the run ends. It outlasts
// a restart of the server, and reports each event once.
func (c *Client) Follow(ctx context.Context, in app.EventsInput, report func(runner.Update) error) error {
	if c.local != nil {
		ctx, err := c.acting(ctx)
		if err != nil {
			return err
		}
		return c.local.Runs.Follow(ctx, in, report)
	}
	return c.stream(ctx, follow, func() any { return &followInput{EventsInput: in} }, func(name string, data []byte) (err error) {
		var update runner.Update
		if name == textEvent {
			err = value.Unmarshal(data, &update.Text)
		} else {
			update.Entries = make([]runner.Entry, 1)
			if err = value.Unmarshal(data, &update.Entries[0]); err == nil {
				in.After = update.Entries[0].Seq
			}
		}
		if err != nil {
			return err
		}
		return report(update)
	})
}

// stream takes a route's events until their end. After a break it asks again, with the input as it is by then.
func (c *Client) stream(ctx context.Context, route *endpoint, input func() any, take func(name string, data []byte) error) error {
	var connected time.Time
	for {
		response, err := c.send(ctx, route, input())
		if err == nil {
			err = readEvents(response.Body, take)
			connected = time.Now()
			_ = response.Body.Close()
		}
		if fault.CodeOf(err) != Unavailable || time.Since(connected) > reconnectLimit {
			return err
		}
		if !delay.Sleep(ctx, reconnectPause+time.Since(connected)/10) {
			return ctx.Err()
		}
	}
}

// readEvents reads a stream as this server writes it, with an event's data on its last line.
func readEvents(body io.Reader, take func(name string, data []byte) error) error {
	reader := bufio.NewReader(body)
	for name := ""; ; {
		line, err := reader.ReadString('\n')
		if err != nil {
			return fault.New(Unavailable, "the server's stream of events broke off: %v", err)
		}
		switch key, content, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case key == "event":
			name = content
		case key != "data":
		case name == endEvent:
			return nil
		case name == problemEvent:
			var p ProblemDetails
			err = value.Unmarshal([]byte(content), &p)
			return cmp.Or(err, p.err())
		default:
			if err := take(name, []byte(content)); err != nil {
				return err
			}
		}
	}
}
