package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const defaultResults = 8

// A hit is one result, in the words of any engine.
type hit struct{ Title, URL, Content, Description string }

// found is the reply of any engine.
type found struct {
	Results      []hit
	Web          struct{ Results []hit } // Brave's, left out if there are none
	Unresponsive [][]string              `json:"unresponsive_engines"` // SearXNG's: each a name and a reason
}

func (c *client) search(ctx context.Context, call tool.Call) tool.Outcome {
	limit := defaultResults
	if n, ok := call.Arguments["limit"].(json.Number); ok {
		asked, _ := n.Float64() // the schema admits 5.0
		limit = int(asked)
	}
	hits, err := c.find(ctx, value.Format(call.Arguments["query"]), limit)
	if err != nil {
		return failure(err)
	}
	results := make([]any, len(hits))
	for i, h := range hits {
		results[i] = map[string]any{"title": h.Title, "url": h.URL, "snippet": h.Content}
	}
	return service.Done(map[string]any{"results": results})
}

func (c *client) find(ctx context.Context, query string, limit int) ([]hit, error) {
	engine := c.setup.Settings["search"]
	r, err := c.request(ctx, engine, query, limit)
	if err != nil {
		return nil, err
	}
	reply, err := c.rest.Do(ctx, r, r.Base.String())
	if err != nil {
		return nil, explain(engine, err)
	}
	var f found
	if err := json.Unmarshal(reply.Body, &f); err != nil {
		return nil, fmt.Errorf("%s does not answer as %s does: %w", r.Base.Host, engine, err)
	}
	for _, h := range f.Web.Results { // Brave writes its texts as HTML
		f.Results = append(f.Results, hit{Title: html.UnescapeString(h.Title), URL: h.URL, Content: html.UnescapeString(h.Description)})
	}
	f.Results = slices.DeleteFunc(f.Results, func(h hit) bool { return h.URL == "" }) // SearXNG lists other things too
	if len(f.Results) == 0 && len(f.Unresponsive) > 0 {
		return nil, attempt.Fail(tool.Unknown, "SearXNG found nothing, and some of its engines did not answer: %v", f.Unresponsive)
	}
	return f.Results[:min(limit, len(f.Results))], nil
}

// explain says what to do about a refusal, or how long to wait. Brave sends no Retry-After, and counts by the second.
func explain(engine string, err error) error {
	switch e, answered := errors.AsType[*rest.Refusal](err); {
	case !answered:
	case engine == "searxng" && e.Status == http.StatusForbidden:
		return errors.New("SearXNG answered 403 Forbidden: add json to search.formats in its settings.yml")
	case engine == "searxng" && e.Status == http.StatusTooManyRequests: // its limiter lets only browsers through
		return errors.New("SearXNG answered 429 Too Many Requests: add Pawl's address to pass_ip in its limiter.toml, or turn server.limiter off")
	case e.Status == http.StatusTooManyRequests:
		return e.Fail("%v", e)
	}
	return err
}

// literal parts a word from a leading !, : or <, which SearXNG reads as a command. With !! it would
// redirect the query to another site.
func literal(query string) string {
	words := strings.FieldsFunc(query, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	for i, word := range words {
		plain := strings.TrimLeft(word, "!:<")
		signs := strings.Split(strings.TrimSuffix(word, plain), "")
		words[i] = strings.TrimSpace(strings.Join(append(signs, plain), " "))
	}
	return strings.Join(words, " ")
}

// LacksEngine returns an error if an account can fetch pages, but not search.
func LacksEngine(setup *service.Setup) error {
	if setup.Settings["search"] == "" {
		return fmt.Errorf("no search engine is set: connect one, or write services.%s.search in pawl.yaml, as searxng, brave or tavily", setup.Name)
	}
	return nil
}

func (c *client) request(ctx context.Context, engine, query string, limit int) (r rest.Request, err error) {
	if err := LacksEngine(c.setup); err != nil {
		return r, err
	}
	key, err := c.setup.Get(ctx, "key")
	if err != nil {
		return r, err
	}
	if r.Base, err = c.rest.Base(ctx, map[string]string{"brave": "https://api.search.brave.com", "tavily": "https://api.tavily.com"}[engine]); err != nil {
		return r, err
	} else if r.Base == nil {
		return r, fmt.Errorf("%s.url is empty", c.setup.Path)
	}
	r.URL, r.Header, r.Credentials = rest.Below(r.Base, "/search"), http.Header{"Accept": {"application/json"}}, http.Header{}
	switch engine {
	case "searxng":
		r.URL.RawQuery = url.Values{"q": {literal(query)}, "format": {"json"}}.Encode()
	case "brave":
		r.URL = rest.Below(r.Base, "/res/v1/web/search")
		r.URL.RawQuery = url.Values{"q": {query}, "count": {strconv.Itoa(limit)}, "text_decorations": {"false"}, "result_filter": {"web"}}.Encode()
		err = rest.SetHeader(r.Credentials, "X-Subscription-Token", key)
	case "tavily":
		r.Method, r.Body = http.MethodPost, value.Encode(map[string]any{"query": query, "max_results": limit})
		r.Header.Set("Content-Type", "application/json")
		err = rest.SetHeader(r.Credentials, "Authorization", "Bearer "+key)
	}
	return r, err
}

// Test makes one search.
func (c *client) Test(ctx context.Context) (string, error) {
	if c.setup.Settings["search"] == "" {
		return "it can fetch pages, and has no search engine", nil
	}
	_, err := c.find(ctx, "ratchet and pawl", 1)
	return c.setup.Settings["search"] + " answered a search", err
}
