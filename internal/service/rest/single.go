package rest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"pawl/internal/egress"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
)

// A Single is a request on a connection of its own, to an address that the operator has named. It needs no Client.
type Single struct {
	Method, URL string
	Reach       egress.Reach // of the connection that names the URL
	Header      http.Header
	Body        []byte
	Tokens      service.Tokens
	Limit       int // of the reply's bytes that are read
}

// Send makes the request at most once, and returns a reply of any status. No error names the URL, which may hold a credential.
func (r Single) Send(ctx context.Context) (*Reply, error) {
	req, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil || req.URL.Host == "" {
		return nil, errors.New("the connection's address is not a URL")
	}
	// These services are called seldom, and a connection that died while idle would mean a doubt.
	client := r.Reach.Client(r.URL)
	defer client.CloseIdleConnections()
	req.Header = r.Header
	req.Header.Set("User-Agent", "Pawl")
	resp, err := Once(client, service.SendBy(ctx)).WithToken(r.Tokens)(req)
	if errors.Is(err, egress.ErrUnsent) {
		return nil, attempt.Fail(tool.Unsent, "%s: %w", req.URL.Host, err)
	} else if err != nil {
		return nil, attempt.Fail(tool.Unknown, "%s gave no reply: %w", req.URL.Host, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(r.Limit)+1))
	return &Reply{Status: resp.StatusCode, Header: resp.Header, URL: req.URL, Body: body[:min(len(body), r.Limit)], Cut: err != nil || len(body) > r.Limit}, nil
}
