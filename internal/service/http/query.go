package http

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// queryOperation is offered by an account that lists paths at which a POST only reads.
func (c *client) queryOperation() service.Operation {
	return service.Operation{
		Name: "query", ReadOnly: true, Run: c.query, Returns: replyShape,
		Description: "Sends a POST that only reads, such as a search, to one of these paths: " + strings.Join(c.setup.ReadOnly, ", ") + "." + returns,
		Schema:      `{"type":"object","properties":{` + c.target() + `,` + bodyParameter + `},"required":["url"],"additionalProperties":false}`,
	}
}

func (c *client) query(ctx context.Context, call tool.Call) tool.Outcome {
	base, address, err := c.address(ctx, call)
	if err == nil {
		err = c.onlyReads(base, address, call.Arguments["body"])
	}
	if err != nil {
		return attempt.Outcome(err)
	}
	call.Arguments = maps.Clone(call.Arguments)
	call.Arguments["method"] = http.MethodPost
	return c.call(ctx, call)
}

var mutation = regexp.MustCompile(`\bmutation\b`)

func (c *client) onlyReads(base, address *url.URL, body any) error {
	below := strings.TrimPrefix(address.Path, strings.TrimSuffix(base.Path, "/"))
	listed := func(pattern string) bool {
		matches, _ := path.Match(path.Clean("/"+pattern), path.Clean("/"+below))
		return matches
	}
	if !rest.Under(base, address) || !slices.ContainsFunc(c.setup.ReadOnly, listed) {
		return fmt.Errorf("%s is not among the read_only paths of %s (%s): use %[2]s.request", value.Brief(address.Path), c.setup.Name, strings.Join(c.setup.ReadOnly, ", "))
	}
	// GraphQL reads and writes at one address, and a stored operation does not show which it does.
	fields, _ := body.(map[string]any)
	query, _ := fields["query"].(string)
	others := slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(key string) bool { return key != "query" && key != "variables" && key != "operationName" })
	if strings.Contains(strings.ToLower(address.Host+address.Path), "graphql") && (query == "" || mutation.MatchString(query) || others || address.RawQuery != "") {
		return errors.New("for GraphQL, give the body {query, variables}, without the word mutation; to write, use " + c.setup.Name + ".request")
	}
	return nil
}
