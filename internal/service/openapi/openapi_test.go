package openapi_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"pawl/internal/gateway/gatewaytest"
	"pawl/internal/service/oauth/oauthtest"
	"pawl/internal/testenv"
)

func billing(t *testing.T, settings string) (*gatewaytest.Project, *gatewaytest.Server) {
	document, err := os.ReadFile("testdata/billing.yaml")
	if err != nil {
		t.Fatal(err)
	}
	server := gatewaytest.Serve(t, nil)
	p := gatewaytest.New(t, "services: {b: {openapi: api.yaml, url: '%s/v2/', %s}}", server.URL, settings)
	p.Write("api.yaml", "\ufeff"+strings.ReplaceAll(string(document), "\n", "\r\n"))
	return p, server
}

func TestOperationsBecomeTools(t *testing.T) {
	p, _ := billing(t, "read_only: [post_search]")
	specs, err := p.Tools(t.Context(), "b", "")
	var got []string
	for _, spec := range specs {
		got = append(got, fmt.Sprint(spec.Name, map[bool]string{true: "!"}[spec.Writes()]))
	}
	const want = "b.batch! b.invoices_list b.get_invoices_id b.update! b.delete_invoices_id! b.post_search b.upload! b.import!"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, %v", got, err)
	}
	list := p.Spec("b.invoices_list")
	testenv.Holds(t, "list", list.Description+string(list.Schema), "List invoices. Newest first.{", `{"exclusiveMinimum":0,"type":"integer"}`, "!X-Key")
	testenv.Holds(t, "update", string(p.Spec("b.update").Schema),
		`"required":["id","amount"]`, `"body_id":{"maximum":9007199254740993`, `"query_id"`, `"type":["string","null"]`, `"$ref":"#/$defs/Line"`,
		`"description":"The number"`, "!created", "!Idempotency", "!x-unit")
}

func TestBodies(t *testing.T) {
	p, server := billing(t, "credentials: {key: the-api-key, bearer: the-token}")
	p.Want("b.update", `{"id": "a/b?c", "query_id": "q", "body_id": 9007199254740993, "amount": 1.10, "note": null, "line": {"part": {"count": 1}}}`, `done {"status":204}`)
	server.Got(1, "PUT /v2/invoices/a%2Fb%3Fc?id=q\n", "Idempotency-Key: k1", `{"amount":1.10,"id":9007199254740993,"line":{"part":{"count":1}},"note":null}`)
	p.Want("b.batch", `{"body": [{"count": 2}]}`, "done")
	server.Got(1, "Authorization: Bearer the-token", `[{"count":2}]`, "!X-Key")
	p.Want("b.post_search", `{"q": "a&b", "tags": [1, 2], "meta": {"k": "v"}, "raw": {"k": 1}}`, "done")
	server.Got(1, "x-www-form-urlencoded", "\nmeta%5Bk%5D=v&q=a%26b&raw=%7B%22k%22%3A1%7D&tags=1&tags=2", "X-Key: the-api-key")
	p.Want("b.upload", `{"note": "hi", "scan": "text"}`, "done")
	server.Got(1, "multipart/form-data; boundary=", "name=\"note\"\n\nhi\n", `name="scan"; filename="scan"`)
	p.Want("b.import", `{"body": "a,b"}`, "done")
	server.Got(1, "Content-Type: text/csv", "\na,b")

	p.Want("b.update", `{"id": "1", "amount": 1, "line": {"part": {"count": "many"}}}`, "rejected the arguments do not fit")
	for _, id := range []string{"", ".", "..", "../admin"} {
		p.Want("b.get_invoices_id", `{"id": "`+id+`"}`, "would name another path")
	}
	server.Got(0)
}

func TestARunUploadsItsOwnFilesOnly(t *testing.T) {
	p, server := billing(t, "credentials: {key: the-api-key}")
	file := p.Give("a \"b\"\r\nX: y.pdf", "application/pdf", "%PDF")
	p.Want("b.upload", `{"scan": `+file+`}`, "done")
	server.Got(1, `name="scan"; filename="a \"b\" X: y.pdf"`, "Content-Type: application/pdf\n\n%PDF\n")
	p.Want("b.import", `{"body": `+file+`}`, "done")
	server.Got(1, "\n%PDF")
	p.Want("b.upload", `{"scan": `+strings.Replace(file, `"1"`, `"2"`, 1)+`}`, "rejected ", "not a file that this run was given")
	server.Got(0)
}

// The expected texts are those of the table of styles in OpenAPI 3.1.1, with an object's keys in order.
func TestStyles(t *testing.T) {
	for _, c := range [][5]string{
		{"path, style: matrix", "/;c=a%20b\n", "/;c=x,y\n", "/;c=G,2,R,1\n"},
		{"path, style: matrix, explode: true", "/;c=a%20b\n", "/;c=x;c=y\n", "/;G=2;R=1\n"},
		{"path, style: label", "/.a%20b\n", "/.x,y\n", "/.G,2,R,1\n"},
		{"path, style: label, explode: true", "/.a%20b\n", "/.x.y\n", "/.G=2.R=1\n"},
		{"path", "/a%20b\n", "/x,y\n", "/G,2,R,1\n"},
		{"path, explode: true", "/a%20b\n", "/x,y\n", "/G=2,R=1\n"},
		{"query", "?c=a%20b\n", "?c=x&c=y\n", "?G=2&R=1\n"},
		{"query, explode: false", "?c=a%20b\n", "?c=x,y\n", "?c=G,2,R,1\n"},
		{"query, style: spaceDelimited", "?c=a%20b\n", "?c=x%20y\n", "?c=G%202%20R%201\n"},
		{"query, style: pipeDelimited", "?c=a%20b\n", "?c=x%7Cy\n", "?c=G%7C2%7CR%7C1\n"},
		{"query, style: deepObject, explode: true", "?c=a%20b\n", "?c%5B%5D=x&c%5B%5D=y\n", "?c%5BG%5D=2&c%5BR%5D=1\n"},
		{"query, content: {application/json: {}}", "?c=%22a%20b%22\n", "?c=%5B%22x%22%2C%22y%22%5D\n", "?c=%7B%22G%22%3A2%2C%22R%22%3A1%7D\n"},
		{"header", "\nC: a b\n", "\nC: x,y\n", "\nC: G,2,R,1\n"},
		{"header, explode: true", "\nC: a b\n", "\nC: x,y\n", "\nC: G=2,R=1\n"},
		{"cookie, explode: false", "Cookie: c=a%20b\n", "Cookie: c=x,y\n", "Cookie: c=G,2,R,1\n"},
	} {
		server := gatewaytest.Serve(t, nil)
		p := gatewaytest.New(t, "services: {a: {openapi: api.yaml, url: '%s'}}", server.URL)
		path := map[bool]string{true: "/{c}", false: "/"}[strings.HasPrefix(c[0], "path")]
		p.Write("api.yaml", "openapi: 3.1.0\npaths: {'"+path+"': {get: {operationId: op, parameters: [{name: c, in: "+c[0]+"}]}}}")
		for i, v := range []string{`"a b"`, `["x", "y"]`, `{"R": 1, "G": 2}`} {
			p.Want("a.op", `{"c": `+v+`}`, "done")
			server.Got(1, c[i+1])
		}
		if c[0] == "header" {
			p.Want("a.op", `{"c": "a\r\nB: c"}`, "rejected ", "line break")
		}
	}
}

func TestSecuritySchemes(t *testing.T) {
	p, server := billing(t, "credentials: {key: the-api-key}")
	p.Want("b.invoices_list", `{}`, "done")
	server.Got(1, "X-Key: the-api-key")
	p.Want("b.delete_invoices_id", `{"id": "1"}`, "it needs basic, or cookie and query: set that under services.b.credentials")
	account, _ := p.Account("b", "")
	if found, err := account.Test(t.Context()); found != "8 tools; b.invoices_list answered" {
		t.Errorf("got %q, %v", found, err)
	}

	p, server = billing(t, "credentials: {query: a&b-key, cookie: the-session}")
	p.Want("b.delete_invoices_id", `{"id": "1"}`, "done")
	server.Got(1, "/invoices/1?key=a%26b-key\n", "Cookie: sid=the-session")
	p, server = billing(t, "credentials: {basic: 'ann:open sesame'}")
	p.Want("b.delete_invoices_id", `{"id": "1"}`, "done")
	server.Got(1, "Authorization: Basic YW5uOm9wZW4gc2VzYW1l")
}

func TestOAuthComesFromTheDocumentAndARefusedWriteIsSentAgain(t *testing.T) {
	paid := 0
	provider := oauthtest.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paid++
		_, _ = w.Write([]byte("paid by " + r.Header.Get("Authorization")))
	}))
	p := gatewaytest.New(t, "services: {a: {openapi: api.yaml, url: '%s', oauth: {client_id: %s, client_secret: %s}}}", provider.URL, oauthtest.ClientID, oauthtest.ClientSecret)
	p.Write("api.yaml", `{"openapi": "3.1.0", "paths": {"/pay": {"post": {"security": [{"o": ["pay"]}]}}},
		"components": {"securitySchemes": {"o": {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/token", "scopes": {"pay": "", "admin": ""}}}}}}}`)
	p.Want("a.post_pay", `{}`, "done paid by Bearer [redacted]")
	p.Want("a.post_pay", `{}`, "done")
	provider.Expire(false)
	p.Want("a.post_pay", `{}`, "done paid by Bearer [redacted]")
	if asked := provider.Granted("client_credentials"); paid != 3 || len(asked) != 2 || asked[0].Get("scope") != "pay" {
		t.Errorf("%d payments after %v", paid, asked)
	}
}

func TestADocumentCannotSendPawlElsewhere(t *testing.T) {
	other := gatewaytest.Serve(t, nil)
	document := func(server string) string {
		return `{"openapi": "3.1.0", "servers": [{"url": "` + server + `"}], "paths": {"/me": {"get": {}}}}`
	}
	host := gatewaytest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(document(r.URL.Query().Get("at"))))
	})

	const settings = "services: {a: {openapi: '%s/doc?at=%s', headers: {X-Api-Key: the-api-key}}}\nnetwork: {allow: ['%s']}"
	gatewaytest.New(t, settings, host.URL, "/v1", other.Host).Want("a.get_me", `{}`, "done")
	host.Got(2, "GET /v1/me", "the-api-key")
	gatewaytest.New(t, settings, host.URL, other.URL, other.Host).Want("a.get_me", `{}`, "write the API's address as services.a.url")

	p := gatewaytest.New(t, "services: {a: {openapi: api.json}}")
	p.Write("api.json", document(other.URL))
	p.Want("a.get_me", `{}`, "not a public address")
	other.Got(0)
}

func TestDocumentsThatCannotBeUsed(t *testing.T) {
	p := gatewaytest.New(t, "services: {a: {openapi: api.yaml}}")
	withSchema := func(ref string) string {
		return "openapi: 3.0.0\nloop: {$ref: '#/loop'}\npaths: {/a: {get: {parameters: [{name: q, in: query, schema: {items: {$ref: '" + ref + "'}}}]}}}"
	}
	for _, c := range [][2]string{
		{"swagger: '1.2'", "or a Swagger 2 one"},
		{"", "not an OpenAPI 3 document"},
		{"openapi: 3.0.0\npaths: [a", "read api.yaml: line 2"},
		{withSchema("pawl.yaml#/services"), `GET /a: the $ref "pawl.yaml#/services" is not a path inside the document`},
		{withSchema("#/nothing"), "points at nothing"},
		{withSchema("#/loop"), "leads in a circle"},
	} {
		p.Write("api.yaml", c[0]) // it is read again when it changes
		_, err := p.Tools(t.Context(), "a", "")
		testenv.Holds(t, c[0], fmt.Sprint(err), c[1])
	}
	p, _ = billing(t, "credentials: {kee: x}")
	_, err := p.Tools(t.Context(), "b", "")
	testenv.Holds(t, "a wrong scheme", fmt.Sprint(err), "no security scheme kee", "basic, bearer, cookie, key, query")
}
