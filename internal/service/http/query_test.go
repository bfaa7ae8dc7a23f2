package http_test

import (
	"fmt"
	"net/http"
	"testing"

	"pawl/internal/gateway/gatewaytest"
)

func startAPI(t *testing.T, settings string) *gatewaytest.Project {
	server := gatewaytest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		_, _ = fmt.Fprintf(w, "%s %s by %d:%d", r.Method, r.RequestURI, len(user), len(password))
	})
	return gatewaytest.New(t, "services: {api: {kind: http, url: '%s/v2', %s}}", server.URL, settings)
}

func TestAPathGoesBelowTheServicesAddress(t *testing.T) {
	p := startAPI(t, "user: ada, password: long-password")
	p.Want("api.get", get("/a%2Fb/c d?q=1"), `"GET /v2/a%2Fb/c%20d?q=1 by 3:13"`)
	p.Want("api.request", post("/"), `"POST /v2 by`)
	p.Want("api.get", get("/a/../../admin"), "rejected", "leads out")
	p.Want("api.get", get("//example.com/a"), "rejected", "is not a URL")
	p.Want("http.get", get("/a"), "rejected", "http has no url")
	startAPI(t, "password: long-password").Want("api.get", get("/a"), "by 13:0")
}

func TestQueryPostsOnlyWhereThatReads(t *testing.T) {
	p := startAPI(t, "read_only: [/graphql, 'sets/*/search']")
	p.Want("api.query", `{"url": "/sets/7/search", "body": {"query": "a gene's mutation"}}`, `"POST /v2/sets/7/search by`)
	p.Want("api.query", `{"url": "/graphql", "body": {"query": "{ me { id } }", "variables": {"a": "mutation"}}}`, `"POST /v2/graphql by`)
	for _, url := range []string{"/sets/7", "/sets/7/delete/search", "/sets/7%2Fdelete/search", "https://example.com/v2/graphql"} {
		p.Want("api.query", get(url), "rejected", "not among the read_only paths")
	}
	for _, body := range []string{`{"query": "# a\nmutation { pay }"}`, `"{\"query\": \"{a}\"}"`, `[{"query": "{a}"}]`, `{"query": "{a}", "extensions": {}}`} {
		p.Want("api.query", `{"url": "/graphql", "body": `+body+`}`, "rejected for GraphQL")
	}
}
