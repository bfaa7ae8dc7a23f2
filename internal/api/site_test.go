package api_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/identity"
	"pawl/internal/machine"
	"pawl/internal/service/configured"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

type object = map[string]any

// A site is a server on loopback, with a shop whose refund writes.
type site struct {
	t        testing.TB
	url, dir string
	database string
	shop     *mcptest.Server
	app      *app.App
	admin    *person
	stop     func()
}

// newSite takes more of pawl.yaml, in which $URL and $HOST are the site's own.
func newSite(t testing.TB, settings ...string) *site {
	t.Helper()
	listener := listen(t, "127.0.0.1:0")
	s := &site{t: t, url: "http://" + listener.Addr().String(), dir: t.TempDir(), shop: mcptest.Start(t, mcptest.Tool{Name: "refund"})}
	if s.database = storetest.Shared(t); s.database != "" {
		apptest.WriteKey(t, s.dir)
	}
	text := strings.Join(settings, "\n")
	if !strings.Contains(text, "services:") {
		text += "\n" + `services: {shop: {mcp: {url: "` + s.shop.URL + `"}}}`
	}
	must(t, os.WriteFile(filepath.Join(s.dir, "pawl.yaml"), []byte(strings.NewReplacer("$URL", s.url, "$HOST", listener.Addr().String()).Replace(text)), 0o600))
	s.serve(listener)
	s.admin = s.user("root", auth.Admin)
	return s
}

func listen(t testing.TB, address string) net.Listener {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	return listener
}

func (s *site) serve(listener net.Listener) {
	settings, err := configured.Load(filepath.Join(s.dir, "pawl.yaml"))
	must(s.t, err)
	opened, err := engine.Open(s.t.Context(), engine.Options{Config: settings, DataDir: s.dir, DatabaseURL: s.database, Log: io.Discard})
	must(s.t, err)
	local := app.New(opened)
	opened.Serve()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- api.Serve(ctx, listener, api.NewServer(local, settings)) }()
	s.app, s.stop = local, sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		must(s.t, <-ended)
		must(s.t, local.Engine.Close())
	})
	s.t.Cleanup(s.stop)
}

func (s *site) restart() {
	s.stop()
	s.serve(listen(s.t, strings.TrimPrefix(s.url, "http://")))
}

// operator acts as someone at the machine.
func (s *site) operator() context.Context {
	return auth.With(s.t.Context(), &auth.Caller{Name: "operator", Roles: []auth.Role{auth.Admin}})
}

// A person sends requests with a token, with cookies or with neither.
type person struct {
	*site
	token, tokenID string
	http           *http.Client
}

func (s *site) user(name string, role auth.Role, groups ...string) *person {
	s.t.Helper()
	issued, err := s.app.People.CreateToken(s.operator(), identity.TokenInput{User: name, Roles: []auth.Role{role}, Groups: groups})
	must(s.t, err)
	p := s.nobody()
	p.token, p.tokenID = issued.Secret, issued.ID
	return p
}

func (s *site) nobody() *person {
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &person{site: s, http: &http.Client{Jar: jar, CheckRedirect: stay}}
}

func (p *person) client() *api.Client { return api.Remote(p.url, p.token) }

// open sends "METHOD /path", and leaves the answer unread. Headers come as name, value, name, value.
func (p *person) open(line, body string, headers ...string) *http.Response {
	p.t.Helper()
	method, address, _ := strings.Cut(line, " ")
	if strings.HasPrefix(address, "/") {
		address = p.url + api.Prefix + address
	}
	request, err := http.NewRequestWithContext(p.t.Context(), method, address, strings.NewReader(body))
	must(p.t, err)
	if p.token != "" {
		request.Header.Set("Authorization", "Bearer "+p.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := p.http.Do(request)
	must(p.t, err)
	return response
}

// send holds every answer to what the OpenAPI document says of it.
func (p *person) send(line, body string, headers ...string) *reply {
	p.t.Helper()
	response := p.open(line, body, headers...)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(p.t, err)
	r := &reply{t: p.t, line: line, status: response.StatusCode, header: response.Header, text: string(data)}
	if media := r.header.Get("Content-Type"); strings.HasSuffix(media, "json") {
		r.json, err = value.Decode(data)
		must(p.t, err)
		if err := schemaOf(p.t, response.Request, r.status).Validate(r.json); err != nil {
			p.t.Errorf("%s: the answer is not as described: %v\n%s", line, err, data)
		}
	}
	return r
}

func (p *person) ok(line, body string, headers ...string) *reply {
	p.t.Helper()
	return p.send(line, body, headers...).is(http.StatusOK)
}

func (p *person) get(path string) *reply {
	p.t.Helper()
	return p.ok("GET "+path, "")
}

func (p *person) publish(name, source string) {
	p.t.Helper()
	p.ok("PUT /workflows/"+name, source)
	p.ok("POST /workflows/"+name+"/publish", "")
}

func (p *person) start(workflow, input string) *machine.Run {
	p.t.Helper()
	return p.ok("POST /workflows/"+workflow+"/runs?wait=20s", `{"input": `+input+`}`).run()
}

func (p *person) answer(run *machine.Run, body string) *reply {
	p.t.Helper()
	return p.send("POST /requests/"+run.Requests[0].ID+"/answer?wait=20s", body)
}

type reply struct {
	t      testing.TB
	line   string
	status int
	header http.Header
	text   string
	json   any
}

// is requires a status, and texts in the body.
func (r *reply) is(status int, texts ...string) *reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: status %d, want %d: %s", r.line, r.status, status, r.text)
	}
	for _, text := range texts {
		if !strings.Contains(r.text, text) {
			r.t.Errorf("%s: the answer lacks %q: %s", r.line, text, r.text)
		}
	}
	return r
}

// at follows keys such as runs.id, through every item of a list.
func (r *reply) at(path string) any { return pick(r.json, strings.Split(path, ".")) }

func pick(v any, keys []string) any {
	if len(keys) == 0 {
		return v
	}
	if items, ok := v.([]any); ok {
		picked := []any{}
		for _, item := range items {
			picked = append(picked, pick(item, keys))
		}
		return picked
	}
	holder, _ := v.(object)
	return pick(holder[keys[0]], keys[1:])
}

func (r *reply) has(path string, want any) *reply {
	r.t.Helper()
	equal(r.t, r.line+": "+path, r.at(path), want)
	return r
}

func (r *reply) run() *machine.Run {
	run := &machine.Run{}
	must(r.t, value.Unmarshal([]byte(r.text), run))
	return run
}

func list(items ...string) []string { return append([]string{}, items...) }

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if got, want := value.Encode(got), value.Encode(want); !bytes.Equal(got, want) {
		t.Errorf("%s is %s, want %s", what, got, want)
	}
}

var must = testenv.OK

func fails(t testing.TB, err error, code fault.Code, text string) {
	t.Helper()
	if err == nil || fault.CodeOf(err) != code || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v (%s), want %s with %q", err, fault.CodeOf(err), code, text)
	}
}

// described holds the OpenAPI document.
type described struct {
	operations map[string]object // by pattern
	routes     *http.ServeMux

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

var description = sync.OnceValue(func() *described {
	document, _ := value.Decode(api.OpenAPI())
	d := &described{operations: map[string]object{}, routes: http.NewServeMux(), compiler: jsonschema.NewCompiler()}
	_ = d.compiler.AddResource("urn:api", document)
	for path, methods := range document.(object)["paths"].(object) {
		for method, operation := range methods.(object) {
			d.operations[strings.ToUpper(method)+" "+path] = operation.(object)
			d.routes.Handle(strings.ToUpper(method)+" "+api.Prefix+path, http.NotFoundHandler())
		}
	}
	return d
})

func schemaOf(t testing.TB, r *http.Request, status int) *jsonschema.Schema {
	d, place := description(), "/components/schemas/ProblemDetails"
	if _, pattern := d.routes.Handler(r); status == http.StatusOK {
		method, path, _ := strings.Cut(pattern, " "+api.Prefix)
		place = "/paths/" + url.PathEscape(strings.ReplaceAll(path, "/", "~1")) + "/" + strings.ToLower(method) + "/responses/200/content/application~1json/schema"
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	schema, err := d.compiler.Compile("urn:api#" + place)
	must(t, err)
	return schema
}

// refund returns a workflow that pays once someone approves, on the given terms.
func refund(name, approval string) string {
	return "name: " + name + `
description: Pays a refund.
fields: {amount: number, note: {type: text, optional: true}}
trigger: {form: [amount, note]}
steps:
  pay:
    action: shop.refund
    with: {amount: "{{ amount }}"}
    approval: ` + approval + "\n"
}

// echo is a workflow that ends at once.
const echo = `name: echo
description: Copies a number.
fields: {given: number, copy: number, note: {type: text, optional: true}}
trigger: {form: [given, note]}
steps:
  keep: {set: {copy: "{{ given }}"}}
`
