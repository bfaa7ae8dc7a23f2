// Package rest makes the HTTP requests of built-in services, and says what each one proves.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"pawl/internal/egress"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A Request is what a call asks of a server.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	Writes bool       // it is sent at most once
	Key    string     // the Idempotency-Key of a write
	Chain  tool.Chain // the one that led to a write's run

	// Credentials, Keys and Tokens are sent only to addresses under Base.
	Base        *url.URL
	Credentials http.Header
	Keys        url.Values // credentials in the query
	Tokens      service.Tokens
	TokenHeader string // carries a token as it is, in place of Authorization
}

// A Client reaches public addresses, those in network.allow, and those that its account names.
type Client struct {
	setup *service.Setup

	mu      sync.Mutex
	clients map[string]*http.Client // by the trusted address
}

// NewClient returns a client for an account.
func NewClient(setup *service.Setup) *Client {
	return &Client{setup: setup, clients: map[string]*http.Client{}}
}

// Reaching returns an HTTP client that also reaches addresses which the account names.
func (c *Client) Reaching(ctx context.Context, named ...string) *http.Client {
	reach := egress.Reach{Limit: c.setup.Reach.Limit, Allow: c.setup.Config.Allowed(ctx, c.setup.Secrets)}
	key := strings.Join(slices.Concat(named, []string{"and"}, reach.Allow), " ")
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clients[key] == nil {
		c.clients[key] = reach.Client(named...)
	}
	return c.clients[key]
}

// Close drops the idle connections.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, client := range c.clients {
		client.CloseIdleConnections()
	}
	return nil
}

// Do makes a request, which may also reach the named addresses. Once it has left, any error is an *attempt.Error.
func (c *Client) Do(ctx context.Context, r Request, named ...string) (*Reply, error) {
	reply, err := r.do(ctx, c.Reaching(ctx, named...), "value_bytes", c.setup.Config.Limits.ValueBytes)
	return reply, c.advised(ctx, r, err)
}

// Download is Do for a reply that may be a file, of up to limits.file_bytes.
func (c *Client) Download(ctx context.Context, r Request, named ...string) (*Reply, error) {
	reply, err := r.do(ctx, c.Reaching(ctx, named...), "file_bytes", c.setup.Config.Limits.FileBytes)
	return reply, c.advised(ctx, r, err)
}

func (r Request) do(ctx context.Context, client *http.Client, limit string, maxBytes int) (*Reply, error) {
	req, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), r.URL.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "Pawl")
	send := r.following(client)
	if r.Writes {
		req.Header.Set("Idempotency-Key", r.Key)
		req.Header.Set(tool.ChainHeader, r.Chain.Next().String())
		send = Once(client, service.SendBy(ctx))
	}
	maps.Copy(req.Header, r.Header)
	credited := r.credited()
	if credited {
		maps.Copy(req.Header, r.Credentials)
		setKeys(req.URL, r.Keys)
		send = send.movingToken(r.TokenHeader).WithToken(r.Tokens)
	}

	resp, err := send(req)
	if err != nil {
		return nil, r.unanswered(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if credited {
		resp.Header.Del("Set-Cookie") // it may stand for the credentials
	}
	return r.read(resp, limit, maxBytes)
}

func (r Request) credited() bool {
	return Under(r.Base, r.URL) && (len(r.Credentials) > 0 || len(r.Keys) > 0 || r.Tokens != nil)
}

// setKeys replaces parameters of the same names, which a link from an earlier reply has in redacted form.
func setKeys(u *url.URL, keys url.Values) {
	if len(keys) == 0 {
		return
	}
	pairs := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		return pair == "" || keys.Has(name)
	})
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		pairs = append(pairs, Pairs(name, keys.Get(name))...)
	}
	u.RawQuery = strings.Join(pairs, "&")
}

// following returns the sender of a read, which follows redirects.
func (r Request) following(guarded *http.Client) Sender {
	client := *guarded
	client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		req.Header.Del("Referer") // its query may hold a key
		if Under(r.Base, r.URL) && !Under(r.Base, req.URL) {
			for name := range r.Credentials {
				req.Header.Del(name)
			}
			req.Header.Del("Authorization")
			req.Header.Del(r.TokenHeader)
		} else if Under(r.Base, r.URL) {
			setKeys(req.URL, r.Keys)
		}
		return guarded.CheckRedirect(req, via)
	}
	return func(req *http.Request) (*http.Response, error) {
		resp, err := client.Do(req)
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err // without the URL, which may hold a key
		}
		return resp, err
	}
}

func (r Request) unanswered(err error) error {
	status := tool.Unknown
	if fault.CodeOf(err) != fault.Internal { // an address or a setting, which another try will not mend
		refusal, _ := errors.AsType[*fault.Error](err)
		return refusal
	} else if errors.Is(err, egress.ErrUnsent) {
		status = tool.Unsent
	}
	cause := strings.ReplaceAll(err.Error(), context.DeadlineExceeded.Error(), "the server did not answer in time")
	return attempt.Fail(status, "%s: %s", r.URL.Host, cause)
}

// ParseURL reads an address that a call or a setting gives.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil && strings.Contains(text, "://"):
		return nil, fmt.Errorf("%s is not a URL: %w", value.Brief(text), errors.Unwrap(err))
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, fmt.Errorf("%s is not a URL that starts with http:// or https://", value.Brief(text))
	case u.User != nil:
		return nil, errors.New("a URL may not hold a user or a password: send them in a header")
	}
	u.RawQuery = escapeExcept(u.RawQuery, "%:/?[]@!$&'()*+,;=") // net/http would send a space as it is
	return u, nil
}

// Under reports whether u is base or lies below it, however a server reads its path.
func Under(base, u *url.URL) bool {
	if base == nil || !egress.SameOrigin(base, u) {
		return false
	}
	prefix := strings.TrimSuffix(base.Path, "/") + "/"
	return prefix == "/" || strings.HasPrefix(u.Path+"/", prefix) && !Climbs(u.Path)
}

// Climbs reports whether some server would find a way upwards in a decoded path.
func Climbs(path string) bool {
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	return slices.ContainsFunc(segments, func(segment string) bool { return segment == ".." || strings.HasPrefix(segment, "..;") })
}

// Below returns base with an escaped path added to its own.
func Below(base *url.URL, path string) *url.URL {
	u := *base
	u.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + escapeExcept(path, "%/:@!$&'()*+,;=")
	var err error
	if u.Path, err = url.PathUnescape(u.RawPath); err != nil { // a % that stands for itself
		u.Path = u.RawPath
	}
	return &u
}

// Escape percent-encodes all but the unreserved characters, which is right in every part of a URL.
func Escape(text string) string { return escapeExcept(text, "") }

func escapeExcept(text, kept string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0 || strings.IndexByte(kept, c) >= 0 {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}

// SetHeader sets a header, unless it could add another or change how the request travels.
func SetHeader(header http.Header, name, text string) error {
	switch strings.ToLower(name) {
	case "accept-encoding": // net/http asks for what it can decode
		return nil
	case "host", "content-length", "transfer-encoding", "connection", "upgrade", "te", "trailer", "expect", "proxy-authorization":
		return fmt.Errorf("the header %s cannot be set", name)
	}
	switch text = strings.TrimSpace(text); {
	case !httpguts.ValidHeaderFieldName(name):
		return fmt.Errorf("%s is not a header's name", value.Brief(name))
	case !httpguts.ValidHeaderFieldValue(text):
		return fmt.Errorf("the header %s holds a line break or another control character", name)
	}
	header.Set(name, text)
	return nil
}

// Headers returns the headers that pawl.yaml gives an account.
func (c *Client) Headers(ctx context.Context) (http.Header, error) {
	header := http.Header{}
	for name, text := range c.setup.Headers {
		text, err := c.setup.Secrets.Setting(ctx, name, text)
		if err == nil {
			err = SetHeader(header, name, text)
		}
		if err != nil {
			return nil, fault.New(fault.Invalid, "%s.headers.%s: %v", c.setup.Path, name, err)
		}
	}
	return header, nil
}

// longKey is the length from which a value in an account's query is taken for a key, whatever its name.
const longKey = 16

// Keys returns the query that pawl.yaml gives an account. Keys have names such as appid, so every
// value is a secret but a short one that is written out, as in units: metric.
func (c *Client) Keys(ctx context.Context) (url.Values, error) {
	keys := url.Values{}
	for name, written := range c.setup.Query {
		text, err := c.setup.Secrets.Setting(ctx, name, written)
		if text != written || len(text) >= longKey {
			text, err = c.setup.Secrets.Secret(ctx, written)
		}
		if err != nil {
			return nil, fault.New(fault.Invalid, "%s.query.%s: %v", c.setup.Path, name, err)
		}
		keys.Set(name, text)
	}
	return keys, nil
}

// Credit gives a request the headers and the query of its account.
func (c *Client) Credit(ctx context.Context, r *Request) (err error) {
	if r.Credentials, err = c.Headers(ctx); err == nil {
		r.Keys, err = c.Keys(ctx)
	}
	return err
}

// Base returns the account's url, or else fallback. It is nil if both are empty.
func (c *Client) Base(ctx context.Context, fallback string) (*url.URL, error) {
	text, err := c.setup.Get(ctx, "url")
	if text = cmp.Or(text, fallback); err != nil || text == "" {
		return nil, err
	}
	base, err := ParseURL(text)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s.url: %v", c.setup.Path, err)
	}
	return base, nil
}
