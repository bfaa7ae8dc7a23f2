package apps

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"pawl/internal/delay"
	"pawl/internal/service"
	"pawl/internal/service/rest"
	"pawl/internal/value"
)

const (
	// socketPatience is the time for connecting, between pings, and for the answer to one.
	socketPatience = 20 * time.Second
	maxEnvelope    = 4 << 20
	// backlog is how many envelopes may wait their turn. Slack sends a further one again, since it is not acknowledged.
	backlog = 256
)

type slackMessenger struct{ messenger }

// A delivery is an envelope with the socket on which to acknowledge it.
type delivery struct {
	slackEnvelope
	socket *websocket.Conn
}

// Listen keeps a Socket Mode connection. Slack renews it every few hours, and the old one is read until the new one is open.
func (s slackMessenger) Listen(ctx context.Context, l service.Listener) error {
	var working sync.WaitGroup
	defer working.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// A press has three seconds, and must not wait for a message's files.
	lanes := map[string]chan delivery{"interactive": make(chan delivery, backlog), "events_api": make(chan delivery, backlog)}
	for _, lane := range lanes {
		working.Go(func() { fail(takeEach(ctx, lane, l)) })
	}
	for ctx.Err() == nil {
		socket, err := s.dial(ctx)
		if err != nil {
			fail(err)
			break
		}
		opened := time.Now()
		current, retire := context.WithCancel(ctx)
		working.Go(func() { keepAlive(ctx, socket) })
		working.Go(func() {
			defer retire()
			if err := readEach(ctx, socket, lanes, l.Connected, retire); current.Err() == nil {
				fail(fmt.Errorf("the connection to Slack has ended: %w", err))
			}
		})
		<-current.Done()
		delay.Sleep(ctx, time.Until(opened.Add(2*time.Second))) // Slack opens about 50 connections a minute
	}
	return context.Cause(ctx)
}

func takeEach(ctx context.Context, lane <-chan delivery, l service.Listener) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case d := <-lane:
			if in := d.incoming(); in.Sender != "" {
				if err := l.Take(ctx, in); err != nil {
					return err
				}
			}
			d.acknowledge(ctx)
		}
	}
}

// acknowledge may fail, and Slack then sends the envelope again.
func (d delivery) acknowledge(ctx context.Context) {
	_ = d.socket.Write(ctx, websocket.MessageText, value.Encode(object{"envelope_id": d.ID}))
}

func readEach(ctx context.Context, socket *websocket.Conn, lanes map[string]chan delivery, connected, renew func()) error {
	defer func() { _ = socket.CloseNow() }()
	for {
		_, data, err := socket.Read(ctx)
		if err != nil {
			return err
		}
		d := delivery{socket: socket}
		_ = value.Unmarshal(data, &d.slackEnvelope) // other kinds of event have other shapes, and are only acknowledged
		switch {
		case d.Type == "hello":
			connected()
		case d.Type == "disconnect" && (d.Reason == "warning" || d.Reason == "refresh_requested"):
			renew()
			time.AfterFunc(socketPatience, func() { _ = socket.CloseNow() })
		case d.Type == "disconnect" && d.Reason == "link_disabled":
			return errors.New("turn on Socket Mode in the Slack app's settings")
		case d.Type == "disconnect":
			return errors.New(d.Reason)
		case lanes[d.Type] != nil:
			select {
			case lanes[d.Type] <- d:
			default:
			}
		case d.ID != "":
			d.acknowledge(ctx)
		}
	}
}

// keepAlive closes a socket whose other end has silently gone.
func keepAlive(ctx context.Context, socket *websocket.Conn) {
	defer func() { _ = socket.CloseNow() }()
	for err := error(nil); err == nil && delay.Sleep(ctx, socketPatience); {
		limited, cancel := context.WithTimeout(ctx, socketPatience)
		err = socket.Ping(limited)
		cancel()
	}
}

func (s slackMessenger) dial(ctx context.Context) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, socketPatience)
	defer cancel()
	address, base, err := s.socketAddress(ctx)
	if err != nil {
		return nil, err
	}
	socket, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: s.rest.Reaching(ctx, base.String())}) //nolint:bodyclose // Dial does
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // without the URL, which holds a ticket
	}
	if err != nil {
		return nil, fmt.Errorf("connect to Slack: %w", err)
	}
	socket.SetReadLimit(maxEnvelope)
	return socket, nil
}

// socketAddress is not among the app's tools, since those have only the bot's token.
func (s slackMessenger) socketAddress(ctx context.Context) (address string, base *url.URL, err error) {
	settings, err := s.settings(ctx, true)
	if err != nil {
		return "", nil, err
	}
	base = s.app.Head().bases(value.Format(settings["url"]))[""]
	reply, err := s.rest.Do(ctx, rest.Request{
		Method: http.MethodPost, URL: rest.Below(base, "/apps.connections.open"), Header: http.Header{"Content-Type": {rest.FormType}},
		Base: base, Credentials: http.Header{"Authorization": {"Bearer " + value.Format(settings[slackAppToken])}},
	}, base.String())
	if err != nil {
		return "", nil, err
	}
	var opened struct{ URL, Error string }
	if _ = value.Unmarshal(reply.Body, &opened); !strings.HasPrefix(opened.URL, "ws") {
		return "", nil, fmt.Errorf("no connection was opened, since Slack answered %.100q: %s.%s must be an app-level token (xapp-…) with the scope connections:write, and Socket Mode must be on",
			opened.Error, s.setup.Path, slackAppToken)
	}
	return opened.URL, base, nil
}

func (s slackMessenger) Whisper(ctx context.Context, press service.Incoming, text string) error {
	if text == "" {
		return nil
	}
	_, user, _ := strings.Cut(press.Sender, "/")
	_, err := s.own(ctx, "whisper", "", object{"to": press.Place.Chat, "thread": press.Place.Thread, "user": user, "text": text})
	return err
}
