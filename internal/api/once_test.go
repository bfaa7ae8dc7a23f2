package api_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/model/modeltest"
	"pawl/internal/store/storetest"
)

const keyHeader = "Idempotency-Key"

// A maker is a request that makes one thing. With ? in it changed, it is another request.
type maker struct {
	query, body string
	ifMatch     bool   // it has no body, so If-Match tells two requests apart
	counted     string // the list that grows by one: of runs, or of the audit lines of an action
	same        string // the key that every reply agrees on
}

// makers has a line for each POST that makes something. In a path, the workflow, run, user and
// collection exist, and a request is named by its run.
var makers = map[string]maker{
	"POST /runs":                       {body: `{"file": "?.yaml", "source": "steps: {a: {wait: 0s}}"}`, counted: "runs", same: "id"},
	"POST /events/{name}":              {body: `{"key": "?"}`, counted: "event", same: "runs"},
	"POST /plans":                      {body: `{"nodes": [{"id": "a", "task": "Do ?."}]}`, counted: "runs", same: "id"},
	"POST /goals":                      {body: `{"goal": "Do ?."}`, counted: "runs", same: "id"},
	"POST /workflows/{name}/runs":      {body: `{"input": {"amount": 1, "note": "?"}}`, counted: "runs", same: "id"},
	"POST /workflows/{name}/chat":      {body: `{"message": "Hi ?."}`, counted: "runs", same: "conversation"},
	"POST /chat":                       {body: `{"source": "{trigger: chat, steps: {a: {wait: 0s}}}", "message": "Hi ?."}`, counted: "runs", same: "conversation"},
	"POST /runs/{id}/resume":           {body: `{"from": "pay", "input": {"note": "?"}}`, counted: "runs", same: "id"},
	"POST /requests/{id}/answer":       {query: "?wait=20s", body: `{"decision": "approve", "reason": "?"}`, counted: "request", same: "id"},
	"POST /designs":                    {query: "?wait=20s", body: `{"request": "Do ?."}`, counted: "runs", same: "id"},
	"POST /workflows/{name}/design":    {query: "?wait=20s", body: `{"message": "Do ?."}`, counted: "runs", same: "turns.run"},
	"POST /workflows":                  {body: `{"name": "new?"}`, counted: "workflow", same: "id"},
	"POST /workflows/{name}/edits":     {body: `{"edits": [{"op": "add", "path": ["fields", "more"], "value": {"type": "text", "description": "?"}}]}`, counted: "workflow", same: "etag"},
	"POST /workflows/{name}/publish":   {ifMatch: true, counted: "workflow", same: "version"},
	"POST /workflows/{name}/discard":   {ifMatch: true, counted: "workflow", same: "etag"},
	"POST /workflows/{name}/restore":   {body: `{"version": 1}`, ifMatch: true, counted: "workflow", same: "etag"},
	"POST /buckets/{name}/entries":     {body: `{"text": "Note ?."}`, counted: "bucket", same: "id"},
	"POST /buckets/{name}/import":      {body: "name,amount\nA?,1\n", counted: "bucket", same: "added"},
	"POST /knowledge/{name}/documents": {query: "?document=a.md", body: "Text ?.", counted: "knowledge", same: "name"},
	"POST /skills":                     {body: `{"name": "s", "files": {"SKILL.md": "RG8gaXQu", "a?.md": "RG8gaXQu"}}`, counted: "skill", same: "name"},
	"POST /evaluations":                {body: `{"source": "steps: {a: {wait: 0s}}", "cases": {"name": "?.yaml", "content": "dGVzdHM6IFt7fV0="}}`, counted: "evaluation", same: "id"},
	"POST /tokens":                     {body: `{"user": "ci", "roles": ["requester"], "label": "?"}`, counted: "token", same: "token"},
	"POST /allowances":                 {body: `{"workflow": "allowing", "calls": 1, "step": "pay"}`, counted: "allowance", same: "id"},
	"POST /gateways/{name}/calls":      {query: "?wait=1ms", body: `{"tool": "shop_refund", "arguments": {"amount": 1, "note": "?"}}`, counted: "runs", same: "run"},
	"POST /users/{name}/link":          {counted: "link", same: "token"},
}

// harmless holds every other POST, by why a repeat of it needs no key.
var harmless = map[string][]string{
	"it stores nothing": {
		"/workflows/{name}/sample", "/workflows/{name}/sample/nodes",
		"/check", "/outline", "/preview", "/preview/check", "/preview/complete", "/instructions/improve", "/knowledge/{name}/search", "/workflows/{name}/replay",
		"/backup", "/accounts/{service}/test", "/channels/{name}/test", "/models/{name}/test", "/services/{name}/test", "/connections/form",
		"/preview/sample", "/tools/choices", "/gateways/{name}/check", "/allowances/try",
	},
	"it leads to the same state": {
		"/workflows/{name}/try", "/workflows/{name}/sample/values",
		"/runs/{id}/stop", "/workflows/{name}/activate", "/workflows/{name}/deactivate", "/knowledge/{name}/sync", "/buckets/{name}/sync",
		"/skills/{name}/sync", "/accounts/{service}/disconnect", "/accounts/{service}/connect", "/accounts/{service}/release", "/recovery/begin", "/recovery/end",
		"/users/{name}/deputy", "/republish", "/evaluations/{id}/cancel", "/evaluations/{id}/resume",
	},
	"it is refused":                        {"/workflows/{name}/design/undo", "/workflows/{name}/design/proposals/{id}", "/accounts/callback", "/me/password"},
	"nobody has the lost session's cookie": {"/session"},
	"nobody has the lost code":             {"/linked-accounts/code"},
}

func takesHeader(operation object, name string) bool {
	return slices.Contains(pick(operation["parameters"], list("name")).([]any), any(name))
}

func TestEveryPostTakesAKeyOrNeedsNone(t *testing.T) {
	var excused []string
	for _, paths := range harmless {
		excused = append(excused, paths...)
	}
	for pattern, operation := range description().operations {
		path, posts := strings.CutPrefix(pattern, "POST ")
		_, tried := makers[pattern]
		// One makes several things and the other replaces a text, so they have tests of their own.
		tried = tried || pattern == "POST /requests/answers" || pattern == "PUT /workflows/{name}"
		if keyed := takesHeader(operation, keyHeader); keyed != tried || posts && keyed == slices.Contains(excused, path) {
			t.Errorf("%s: give it a key by once and add it to makers, or say in harmless why it needs none", pattern)
		}
	}
}

// twin serves the site's database a second time, as another process would.
func (s *site) twin() *site {
	listener, other := listen(s.t, "127.0.0.1:0"), *s
	other.url = "http://" + listener.Addr().String()
	other.serve(listener)
	return &other
}

func (p *person) count(what string) int {
	if what == "runs" {
		return len(p.get("/runs").at("runs").([]any))
	}
	return len(p.get("/audit?action=" + what).at("entries").([]any))
}

// onBothDatabases runs a test whose point is how concurrent transactions meet.
func onBothDatabases(t *testing.T, test func(*testing.T)) {
	t.Run("sqlite", func(t *testing.T) {
		storetest.SQLiteOnly(t)
		test(t)
	})
	t.Run("postgres", func(t *testing.T) {
		t.Setenv(storetest.Variable, storetest.StartPostgres(t).Database(t))
		test(t)
	})
}

func TestRepeatsOnTwoNodesMakeOneThing(t *testing.T) { onBothDatabases(t, repeatOnTwoNodes) }

func repeatOnTwoNodes(t *testing.T) {
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return modeltest.Say("Done.") })
	s := newSite(t, "models: {default: {api: openai-chat, name: m, url: '"+model.URL+"'}}")
	nodes := []*person{s.admin, {site: s.twin(), token: s.admin.token, http: s.admin.http}}
	s.admin.ok("PUT /buckets/refund", "")
	s.admin.ok("PUT /knowledge/refund", "")
	s.admin.ok("PUT /users/refund", "")
	// The run asks twice, so a repeat of the first answer could give the second.
	s.admin.publish("refund", refund("refund", "true")+"    next: again\n  again: {action: shop.refund, with: {amount: 1}}\n")
	s.admin.publish("desk", "{name: desk, trigger: chat, steps: {a: {wait: 0s}}}")
	s.admin.publish("allowing", refund("allowing", "{allowances: true}"))
	s.admin.ok("PUT /gateways/refund", `{"tools": ["shop.refund"]}`)
	ended, waiting := s.admin.start("refund", `{"amount": 5}`).ID, s.admin.start("refund", `{"amount": 5}`).ID
	s.admin.ok("POST /runs/"+ended+"/stop", "")

	late := map[string]func(){}
	for pattern, m := range makers {
		line := strings.NewReplacer("{name}/chat", "desk/chat", "{name}", "refund", "/runs/{id}", "/runs/"+ended, "{id}", waiting).Replace(pattern) + m.query
		before, replies := s.admin.count(m.counted), make([]*reply, 4)
		var all sync.WaitGroup
		for i := range replies {
			all.Go(func() { replies[i] = nodes[i%2].send(line, m.body, keyHeader, "k") })
		}
		all.Wait()
		late[pattern] = func() { s.admin.ok(line, m.body, keyHeader, "k") }
		for _, r := range append(replies, s.admin.send(line, m.body, keyHeader, "k")) {
			r.is(http.StatusOK).has(m.same, replies[0].at(m.same))
		}
		if other := strings.ReplaceAll(m.body, "?", "more"); other != m.body {
			s.admin.send(line, other, keyHeader, "k").is(http.StatusUnprocessableEntity, "used for another request")
		} else if m.ifMatch {
			s.admin.send(line, m.body, keyHeader, "k", "If-Match", "*").is(http.StatusUnprocessableEntity, "used for another request")
		}
		equal(t, "what "+pattern+" has made", s.admin.count(m.counted)-before, 1)
	}

	nodes[1].stop()
	s.restart()
	runs, lines := s.admin.count("runs"), s.admin.count("")
	for _, repeat := range late {
		repeat()
	}
	equal(t, "the runs and audit lines after late repeats", []int{s.admin.count("runs"), s.admin.count("")}, []int{runs, lines})
	equal(t, "the payments", len(s.shop.Calls("refund")), 1)
}

func TestRepeatedAnswersInBulkCountOnce(t *testing.T) {
	s := newSite(t)
	s.admin.publish("refund", refund("refund", "true"))
	body := `{"answers": [{"id": "` + s.admin.start("refund", `{"amount": 5}`).Requests[0].ID + `", "decision": "deny"}]}`
	for range 2 {
		s.admin.ok("POST /requests/answers", body, keyHeader, "k").has("results.taken", []bool{true})
	}
	s.admin.ok("POST /requests/answers", body).has("results.taken", []bool{false})
	equal(t, "the audit lines", s.admin.count("request"), 1)
}

func TestARepeatedSaveUndoesNoLaterOne(t *testing.T) {
	s := newSite(t)
	etag := s.admin.ok("PUT /workflows/w", "description: First").at("etag").(string)
	s.admin.ok("PUT /workflows/w", "description: Mine", "If-Match", etag, keyHeader, "k")
	s.admin.ok("PUT /workflows/w", "description: Theirs")
	s.admin.ok("PUT /workflows/w", "description: Mine", "If-Match", etag, keyHeader, "k").has("source", "description: Theirs")
	s.admin.send("PUT /workflows/w", "description: More", "If-Match", etag, keyHeader, "k").is(http.StatusUnprocessableEntity, "used for another request")
}

func TestARefusedRequestUsesUpNoKey(t *testing.T) {
	s := newSite(t)
	s.admin.publish("echo", echo)
	s.admin.send("POST /workflows/echo/runs", "", keyHeader, "k").is(http.StatusUnprocessableEntity, "given is required")
	s.admin.ok("POST /workflows/echo/runs", `{"input": {"given": 1}}`, keyHeader, "k")
}

func TestARepeatShowsATokenThatTheDatabaseDoesNotHold(t *testing.T) {
	storetest.SQLiteOnly(t)
	s := newSite(t)
	const body = `{"user": "ci", "roles": ["requester"]}`
	issued := s.admin.ok("POST /tokens", body, keyHeader, "k")
	secret := issued.at("token").(string)
	files, _ := filepath.Glob(filepath.Join(s.dir, "pawl.db*"))
	var stored []byte
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		stored = append(stored, data...)
	}
	if !bytes.Contains(stored, []byte(auth.HashToken(secret))) || bytes.Contains(stored, []byte(strings.TrimPrefix(secret, "pawl_"))) {
		t.Error("the database should hold the token's hash, and not the token")
	}
	s.user("root", auth.Admin).send("POST /tokens", body, keyHeader, "k").is(http.StatusConflict, "shown again only")
	s.user("root", auth.Requester).send("POST /tokens", body, keyHeader, "k").is(http.StatusForbidden)
	s.admin.ok("DELETE /tokens/"+issued.at("id").(string), "")
	s.admin.send("POST /tokens", body, keyHeader, "k").is(http.StatusConflict, "has ended")
}

func TestTheClientForksOnceThoughRepliesAreLost(t *testing.T) {
	s := newSite(t)
	s.admin.publish("refund", refund("refund", "false"))
	run := s.admin.start("refund", `{"amount": 5}`)
	target, _ := url.Parse(s.url)
	var lose atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(*http.Response) error {
		if lose.Add(-1) >= 0 {
			panic(http.ErrAbortHandler)
		}
		return nil
	}
	lossy := httptest.NewServer(proxy)
	defer lossy.Close()
	client, fork := api.Remote(lossy.URL, s.admin.token), app.ResumeInput{ID: run.ID, From: "pay", Wait: app.Wait{For: 20e9}}

	lose.Store(1)
	_, err := api.Resume.Call(t.Context(), client, fork)
	must(t, err)
	equal(t, "the payments after one fork", len(s.shop.Calls("refund")), 2)

	lose.Store(3)
	_, err = api.Resume.Call(t.Context(), client, fork)
	fails(t, err, api.Unavailable, "with the idempotency key ")
	words := strings.Fields(err.Error())
	_, err = api.Resume.Call(api.WithKey(t.Context(), words[len(words)-1]), client, fork)
	must(t, err)
	equal(t, "the payments after another", len(s.shop.Calls("refund")), 3)
}
