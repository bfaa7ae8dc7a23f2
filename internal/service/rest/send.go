package rest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"time"

	"pawl/internal/egress"
	"pawl/internal/service"
)

// A Sender puts one request on the wire.
type Sender func(*http.Request) (*http.Response, error)

// Once returns a sender that sends as egress.Send does, and nothing after the moment by, unless
// that is zero.
func Once(client *http.Client, by time.Time) Sender {
	return func(req *http.Request) (*http.Response, error) {
		if by.IsZero() {
			return egress.Send(client, req)
		}
		late := fmt.Errorf("%w: %w", egress.ErrUnsent, service.ErrLate)
		if service.Late(service.WithSendBy(req.Context(), by)) {
			return nil, late
		}
		ctx, cancel := context.WithCancelCause(req.Context()) // a new connection may take long
		timer := time.AfterFunc(time.Until(by), func() { cancel(service.ErrLate) })
		defer timer.Stop()
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { timer.Stop() }}
		return egress.Send(client, req.WithContext(httptrace.WithClientTrace(ctx, trace)))
	}
}

// WithToken adds an access token, if tokens is not nil. A 401 proves that the request was refused,
// so it is sent once more with a new token, even if it writes.
func (send Sender) WithToken(tokens service.Tokens) Sender {
	if tokens == nil {
		return send
	}
	try := func(req *http.Request, token string, err error) (*http.Response, error) {
		req = req.Clone(req.Context())
		if err == nil && req.GetBody != nil {
			req.Body, err = req.GetBody()
		}
		if err != nil {
			return nil, unsent{err}
		}
		if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
		return send(req)
	}
	return func(req *http.Request) (*http.Response, error) {
		token, err := tokens.Token(req.Context())
		resp, err := try(req, token, err)
		// A 401 from where a redirect led says nothing about the token.
		if err != nil || resp.StatusCode != http.StatusUnauthorized || resp.Request.Response != nil && resp.Request.Header.Get("Authorization") == "" {
			return resp, err
		}
		_, _ = io.CopyN(io.Discard, resp.Body, 64<<10) // so that the connection can be used again
		_ = resp.Body.Close()
		token, err = tokens.Renew(req.Context(), token)
		return try(req, token, err)
	}
}

// movingToken sends a bearer token in another header, if one is named.
func (send Sender) movingToken(header string) Sender {
	return func(req *http.Request) (*http.Response, error) {
		if token, found := strings.CutPrefix(req.Header.Get("Authorization"), "Bearer "); found && header != "" {
			req.Header.Del("Authorization")
			req.Header.Set(header, token)
		}
		return send(req)
	}
}

// unsent is an egress.ErrUnsent in the words of its cause.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

func (unsent) Is(target error) bool { return target == egress.ErrUnsent }
