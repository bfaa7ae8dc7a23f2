// Package openapi makes a service of an OpenAPI 3.0 or 3.1 or a Swagger 2.0 document.
package openapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"pawl/internal/config"
	"pawl/internal/egress"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	remoteAge       = 10 * time.Minute
	downloadTimeout = time.Minute
)

// A Client is a service.Service. It reads its document when first asked for tools.
type Client struct {
	setup   *service.Setup
	rest    *rest.Client
	inline  bool          // the setting is the document itself
	turn    chan struct{} // held to read the document
	current atomic.Pointer[loaded]
}

// loaded is the document at one moment.
type loaded struct {
	version    string   // differs when the document may have changed
	from       *url.URL // nil for a file
	server     string
	security   []any // of the document as a whole
	specs      []*tool.Spec
	operations map[string]*operation // by the tool's name
	schemes    map[string]object
	scopes     map[string][]string
}

// New returns a client, and reads nothing.
func New(setup *service.Setup) *Client {
	return &Client{setup: setup, rest: rest.NewClient(setup), inline: config.Inline(setup.Settings[config.OpenAPI]), turn: make(chan struct{}, 1)}
}

// Close drops the idle connections.
func (c *Client) Close() error { return c.rest.Close() }

// Tools returns the document's operations.
func (c *Client) Tools(ctx context.Context) ([]*tool.Spec, error) {
	l, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	return l.specs, nil
}

func (c *Client) load(ctx context.Context) (*loaded, error) {
	source, shown := "", "its document"
	if !c.inline {
		var err error
		shown = c.setup.Settings[config.OpenAPI]
		if source, err = c.setup.Get(ctx, config.OpenAPI); err != nil {
			return nil, err
		}
	}
	l, err := c.loadFrom(ctx, source)
	if err != nil {
		return nil, fault.New(fault.Invalid, "service %s: read %s: %s", c.setup.Name, c.setup.Secrets.Redact(shown), c.setup.Secrets.Redact(err.Error()))
	}
	return l, nil
}

func (c *Client) loadFrom(ctx context.Context, source string) (_ *loaded, err error) {
	l := &loaded{version: fmt.Sprint(source, time.Now().Truncate(remoteAge).Unix())}
	if c.inline {
		l.version = ""
	} else if strings.Contains(source, "://") {
		l.from, err = rest.ParseURL(source)
	} else if info, statErr := os.Stat(c.setup.Config.Path(source)); statErr != nil {
		err = errors.Unwrap(statErr)
	} else if l.version = fmt.Sprint(source, info.Size(), info.ModTime()); info.Size() > int64(c.setup.Config.Limits.FileBytes) {
		err = errors.New("it is larger than limits.file_bytes in pawl.yaml")
	}
	if old := c.current.Load(); err != nil || old != nil && old.version == l.version {
		return old, err
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if old := c.current.Load(); old != nil && old.version == l.version {
		return old, nil
	}
	data, err := c.read(ctx, source, l.from)
	if err == nil {
		err = c.fill(l, data)
	}
	if err == nil {
		c.current.Store(l)
	}
	return l, err
}

func (c *Client) read(ctx context.Context, source string, from *url.URL) (_ []byte, err error) {
	if c.inline {
		return []byte(c.setup.Settings[config.OpenAPI]), nil
	} else if from == nil {
		return os.ReadFile(c.setup.Config.Path(source))
	}
	r := rest.Request{URL: from}
	if r.Base, err = c.rest.Base(ctx, ""); err != nil {
		return nil, err
	}
	if err := c.rest.Credit(ctx, &r); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	reply, err := c.rest.Download(ctx, r, source)
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

func (c *Client) fill(l *loaded, data []byte) error {
	d, err := parse(data)
	if err != nil {
		return err
	}
	operations, err := d.operations(c.setup.Account)
	if err != nil {
		return err
	}
	l.server, l.security, l.schemes, l.scopes = server(d.root), listAt(d.root, "security"), d.schemes, scopesOf(operations)
	for _, name := range sortedKeys(c.setup.Credentials) {
		if l.schemes[name] == nil {
			return fmt.Errorf("it has no security scheme %s, which %s.credentials names; it has: %s", name, c.setup.Path, strings.Join(sortedKeys(l.schemes), ", "))
		}
	}
	l.specs, l.operations = []*tool.Spec{}, map[string]*operation{}
	room := 4 * c.setup.Config.Limits.FileBytes // each tool repeats the schemas that it shares
	for _, op := range operations {
		op.define()
		name := c.setup.Name + "." + op.name
		listed := func(names []string) bool { return slices.Contains(names, op.name) || slices.Contains(names, name) }
		op.withHeaders = listed(c.setup.WithHeaders) || slices.Contains(c.setup.WithHeaders, "*")
		spec := &tool.Spec{
			Name: name, Description: c.setup.Secrets.Redact(op.description), Schema: value.Encode(c.setup.Secrets.RedactValue(op.schema)),
			ReadOnly: op.method == http.MethodGet || op.method == http.MethodHead || listed(c.setup.ReadOnly), Result: op.resultSchema(),
		}
		if room -= len(spec.Schema); room < 0 {
			return fmt.Errorf("its tools' schemas take more than %s: keep only the paths that you need", humanize.Bytes(uint64(4*c.setup.Config.Limits.FileBytes)))
		}
		l.specs, l.operations[name], op.schema, op.replies, op.translator = append(l.specs, spec), op, nil, nil, nil
	}
	for _, name := range c.setup.WithHeaders {
		if name != "*" && l.operations[name] == nil && l.operations[c.setup.Name+"."+name] == nil {
			return fmt.Errorf(`it has no operation %s, which %s.with_headers names: write a tool's name, or "*" for all`, name, c.setup.Path)
		}
	}
	return nil
}

// trusted resolves an address in the document, or returns "" if credentials may not go there. A
// document from a URL can change at any time, so it may point only at its own host or at base.
func (l *loaded) trusted(base *url.URL, address string) string {
	u, err := url.Parse(address)
	if err == nil && base != nil {
		u = base.ResolveReference(u)
	}
	if err != nil || address == "" || !u.IsAbs() || l.from != nil && !egress.SameOrigin(l.from, u) && (base == nil || !egress.SameOrigin(base, u)) {
		return ""
	}
	return u.String()
}

// base returns the account's url, or else the document's server.
func (c *Client) base(ctx context.Context, l *loaded, server string) (*url.URL, error) {
	base, err := c.rest.Base(ctx, "")
	if base != nil || err != nil {
		return base, err
	}
	address := l.trusted(l.from, server)
	if anonymous := c.setup.Credentials == nil && c.setup.Headers == nil && c.setup.Query == nil && c.setup.OAuth == nil; address == "" && anonymous {
		address = server
	}
	if base, err = rest.ParseURL(address); err != nil {
		return nil, fault.New(fault.Invalid, "write the API's address as %s.url %s; the document gives %q", c.setup.Path, c.setup.Where(), server)
	}
	return base, nil
}

// Call makes one request.
func (c *Client) Call(ctx context.Context, call tool.Call) tool.Outcome {
	l := c.current.Load()
	reply, err := c.send(ctx, l, call)
	if err != nil {
		return attempt.Outcome(err)
	}
	result, err := c.result(ctx, l.operations[call.Spec.Name], reply)
	if err != nil {
		return attempt.Outcome(err)
	}
	return service.Done(result)
}

func (c *Client) send(ctx context.Context, l *loaded, call tool.Call) (*rest.Reply, error) {
	if l == nil || l.operations[call.Spec.Name] == nil {
		return nil, attempt.Fail(tool.Unsent, "the document no longer has %s", call.Spec.Name)
	}
	op := l.operations[call.Spec.Name]
	for name := range call.Arguments { // the run's schema may be older than the document
		if !slices.ContainsFunc(op.parameters, func(p parameter) bool { return p.argument == name }) {
			return nil, fmt.Errorf("the document no longer gives %s the parameter %s", call.Spec.Name, name)
		}
	}
	base, err := c.base(ctx, l, op.server)
	if err != nil {
		return nil, err
	}
	arguments, err := op.withUploads(ctx, call.Arguments, c.setup.Config.Limits.FileBytes)
	if err != nil {
		return nil, err
	}
	r, err := op.request(base, arguments)
	if err == nil {
		err = c.authorize(ctx, l, op, &r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Spec.Name, err)
	}
	r.Writes, r.Key, r.Chain = call.Writes || call.Spec.Writes(), call.Key, call.Chain
	return c.rest.Download(ctx, r, c.named(l, base)...)
}

// named returns the addresses that pawl.yaml gives. A server that only the document names is guarded.
func (c *Client) named(l *loaded, base *url.URL) []string {
	if c.setup.Settings["url"] != "" || l.from != nil && egress.SameOrigin(l.from, base) {
		return []string{base.String()}
	}
	return nil
}

// Test reads the document, and calls the first GET that takes credentials and needs no argument.
func (c *Client) Test(ctx context.Context) (string, error) {
	l, err := c.load(ctx)
	if err != nil {
		return "", err
	}
	var chosen *tool.Spec
	for _, spec := range l.specs {
		op := l.operations[spec.Name]
		if op.method == http.MethodGet && !op.needsArguments && (chosen == nil || len(op.security) > 0 && len(l.operations[chosen.Name].security) == 0) {
			chosen = spec
		}
	}
	if chosen == nil {
		_, err := c.base(ctx, l, l.server)
		return fmt.Sprintf("%d tools; the server was not tried, since no GET does without arguments", len(l.specs)), err
	}
	_, err = c.send(ctx, l, tool.Call{Spec: chosen})
	return fmt.Sprintf("%d tools; %s answered", len(l.specs), chosen.Name), err
}
