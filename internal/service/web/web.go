// Package web is the service that searches the web and reads its pages and feeds.
package web

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"time"

	"pawl/internal/extract"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

type client struct {
	*service.Operations
	setup  *service.Setup
	rest   *rest.Client
	reader extract.Reader
}

// New returns the service for an account.
func New(setup *service.Setup) service.Service {
	c := &client{setup: setup, rest: rest.NewClient(setup), reader: extract.Reader{CacheDir: filepath.Join(setup.DataDir, "cache")}}
	c.Operations = setup.Offer(service.Operation{
		Name: "search", ReadOnly: true, Run: c.search,
		Returns:     `{"results":[{"title":"string","url":"string","snippet":"string"}]}`,
		Description: "Searches the web. Returns results, each with a title, a url and a short snippet; fetch a url to read its page.",
		Schema: `{"type":"object","properties":{
			"query":{"type":"string","minLength":1,"maxLength":400,"description":"What to look for, as typed into a search engine"},
			"limit":{"type":"integer","minimum":1,"maximum":20,"description":"The most results to return; 8 if left out"}
		},"required":["query"],"additionalProperties":false}`,
	}, service.Operation{
		Name: "fetch", ReadOnly: true, Fetches: true, Run: c.fetch,
		Returns:     `"string"`,
		Description: "Reads a web page and returns its main content as Markdown. It runs no scripts. Give a URL exactly as you found it.",
		Schema: `{"type":"object","properties":{
			"url":{"type":"string","format":"uri","description":"The page's whole address"}
		},"required":["url"],"additionalProperties":false}`,
	}, service.Operation{
		Name: "feed", ReadOnly: true, Fetches: true, Run: c.feed,
		Returns:     `{"title":"string","link":"string","items":[{"id":"string","title":"string","link":"string","published":"string","summary":"string","content":"string","*":"any"}],"*":"any"}`,
		Description: "Reads an RSS, Atom or JSON feed. Returns its title, link and items, each with an id, title, link, published, summary and content.",
		Schema: `{"type":"object","properties":{
			"url":{"type":"string","format":"uri","description":"The feed's whole address"}
		},"required":["url"],"additionalProperties":false}`,
	})
	return c
}

func (c *client) Close() error { return errors.Join(c.rest.Close(), c.reader.Close()) }

func (c *client) fetch(ctx context.Context, call tool.Call) tool.Outcome {
	text, err := c.read(ctx, value.Format(call.Arguments["url"]))
	if err != nil {
		return failure(err)
	}
	return service.Done(text)
}

// patience is the longest wait that is worth a page or a search. Past it the call fails, so that an
// agent can look elsewhere.
const patience = time.Minute

func failure(err error) tool.Outcome {
	outcome := attempt.Outcome(err)
	if outcome.Wait > patience {
		outcome.Error += " (it asks for a wait of " + outcome.Wait.Round(time.Second).String() + ")"
		outcome.Status, outcome.Wait = tool.Rejected, 0
	}
	return outcome
}

func (c *client) get(ctx context.Context, address, accept string) (*rest.Reply, error) {
	u, err := rest.ParseURL(address)
	if err != nil {
		return nil, err
	}
	return c.rest.Do(ctx, rest.Request{URL: u, Header: http.Header{"Accept": {accept}}})
}

func (c *client) feed(ctx context.Context, call tool.Call) tool.Outcome {
	const accept = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5"
	reply, err := c.get(ctx, value.Format(call.Arguments["url"]), accept)
	if err != nil {
		return failure(err)
	}
	feed, err := extract.Feed(extract.File{Name: "the feed", MediaType: reply.Header.Get("Content-Type"), Data: reply.Body, Address: reply.URL})
	if err != nil {
		return failure(err)
	}
	return service.Done(feed)
}

func (c *client) read(ctx context.Context, address string) (string, error) {
	reply, err := c.get(ctx, address, "text/markdown, text/html;q=0.9, */*;q=0.5")
	if err != nil {
		return "", err
	}
	page := reply.MediaType() == "text/html" || reply.MediaType() == "application/xhtml+xml"
	if text, isText := reply.Text(); isText && !page {
		return text, nil
	}
	text, err := c.reader.Read(ctx, extract.File{
		Name: "the page", MediaType: reply.MediaType(), Encoding: extract.Charset(reply.Header.Get("Content-Type")), Data: reply.Body, Address: reply.URL,
	})
	return text.WithNote(), err
}
