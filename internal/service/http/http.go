// Package http is the service that makes any HTTP request.
package http

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	commonParameters = `"headers":{"type":"object","additionalProperties":{"type":["string","number","boolean"]},"description":"Request headers, by name"},
		"as_file":{"type":"boolean","description":"Returns the body as a file with its exact bytes, to be saved or sent on"}`
	bodyParameter = `"body":{"description":"Text is sent as it is, and so is ` + service.FileArgument + `. An object with such files among its values is sent as a multipart form. Anything else is sent as JSON, or as a form if the Content-Type header says so"}`
	replyShape    = `{"status":"integer","headers":"object","body":"any"}`
	returns       = " Returns status, headers and body; a JSON body is parsed. A status of 400 or more is an error."
)

type client struct {
	*service.Operations
	setup *service.Setup
	rest  *rest.Client
}

// New returns the service for an account.
func New(setup *service.Setup) service.Service {
	c := &client{setup: setup, rest: rest.NewClient(setup)}
	operations := []service.Operation{{
		Name: "get", ReadOnly: true, Fetches: true, Run: c.call,
		Returns:     replyShape,
		Description: "Reads a URL with HTTP GET, following redirects." + returns,
		Schema:      `{"type":"object","properties":{` + c.target() + `},"required":["url"],"additionalProperties":false}`,
	}, {
		Name: "request", Run: c.call,
		Returns:     replyShape,
		Description: "Sends an HTTP request that may change something. It is sent once and follows no redirect." + returns,
		Schema: `{"type":"object","properties":{
			"method":{"type":"string","enum":["POST","PUT","PATCH","DELETE","GET","HEAD","OPTIONS"]},` + c.target() + `,` + bodyParameter + `
		},"required":["method","url"],"additionalProperties":false}`,
	}}
	if len(setup.ReadOnly) > 0 {
		operations = append(operations, c.queryOperation())
	}
	c.Operations = setup.Offer(operations...)
	return c
}

// target describes the parameters that each of the tools has.
func (c *client) target() string {
	about := "The whole address, starting with https:// or http://"
	if c.setup.Settings["url"] != "" {
		about = "A path below the service's own address, starting with /, or a whole address"
	}
	return `"url":{"type":"string","format":"uri","description":"` + about + `"},` + commonParameters
}

// address returns the account's url, or nil, and that of a call.
func (c *client) address(ctx context.Context, call tool.Call) (base, address *url.URL, err error) {
	if base, err = c.rest.Base(ctx, ""); err != nil {
		return nil, nil, err
	}
	text := value.Format(call.Arguments["url"])
	if tool.Host(text) != tool.OwnHost {
		address, err = rest.ParseURL(text)
		return base, address, err
	} else if base == nil {
		return nil, nil, fmt.Errorf("%s is only a path, and %s has no url: give the whole address, starting with https://", value.Brief(text), c.setup.Name)
	}
	given, err := rest.ParseURL("https://host" + strings.TrimSpace(text))
	if err != nil {
		return nil, nil, err
	}
	address = new(*base)
	if given.Path != "/" { // which stands for the url itself, as a webhook's must be called
		address = rest.Below(base, cmp.Or(given.RawPath, given.EscapedPath()))
	}
	if address.RawQuery = strings.Trim(base.RawQuery+"&"+given.RawQuery, "&"); !rest.Under(base, address) {
		return nil, nil, fmt.Errorf("%s leads out of the url of %s", value.Brief(text), c.setup.Name)
	}
	return base, address, nil
}

func (c *client) Close() error { return c.rest.Close() }

func (c *client) call(ctx context.Context, call tool.Call) tool.Outcome {
	reply, err := c.send(ctx, call)
	if err != nil {
		return attempt.Outcome(err)
	}
	var body any
	if asFile, _ := call.Arguments["as_file"].(bool); asFile {
		body, err = reply.Keep(ctx)
	} else {
		body, err = reply.Value(ctx, c.setup.Config.Limits.ValueBytes)
	}
	if err != nil {
		return attempt.Outcome(err)
	}
	return service.Done(map[string]any{"status": json.Number(strconv.Itoa(reply.Status)), "headers": reply.Headers(), "body": body})
}

func (c *client) send(ctx context.Context, call tool.Call) (_ *rest.Reply, err error) {
	r := rest.Request{Header: http.Header{}, Tokens: c.setup.Tokens, Writes: call.Spec.Writes(), Key: call.Key, Chain: call.Chain}
	r.Method, _ = call.Arguments["method"].(string)
	if r.Base, r.URL, err = c.address(ctx, call); err != nil {
		return nil, err
	}
	headers, _ := call.Arguments["headers"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if !r.Writes && overridesMethod(name) {
			return nil, fmt.Errorf("the header %s could turn a read into a write: use %s.request", name, c.setup.Name)
		}
		if err := rest.SetHeader(r.Header, name, value.Format(headers[name])); err != nil {
			return nil, err
		}
	}
	if body := call.Arguments["body"]; body != nil {
		if err := setBody(ctx, &r, body, c.setup.Config.Limits.FileBytes); err != nil {
			return nil, fmt.Errorf("body: %w", err)
		}
	}

	if !rest.Under(r.Base, r.URL) {
		return c.rest.Download(ctx, r)
	}
	if err := c.rest.Credit(ctx, &r); err != nil {
		return nil, err
	}
	if basic, err := c.setup.BasicAuth(ctx); err != nil {
		return nil, err
	} else if basic != "" {
		r.Credentials.Set("Authorization", basic)
	}
	return c.rest.Download(ctx, r, r.Base.String())
}

func overridesMethod(header string) bool {
	return slices.Contains([]string{"x-http-method-override", "x-http-method", "x-method-override"}, strings.ToLower(header))
}

// Test reads the account's url. Any answer but a refusal of the credentials shows that it is there.
func (c *client) Test(ctx context.Context) (string, error) {
	base, err := c.rest.Base(ctx, "")
	if base == nil {
		return "it has no url, so there is nothing to reach", err
	}
	reply, err := c.send(ctx, tool.Call{Spec: &tool.Spec{ReadOnly: true}, Arguments: map[string]any{"url": base.String()}})
	if e, ok := errors.AsType[*rest.Refusal](err); ok && (e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed) {
		return fmt.Sprintf("%s answered %d, which says nothing of the credentials", base.Host, e.Status), nil
	} else if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s answered %d", base.Host, reply.Status), nil
}
