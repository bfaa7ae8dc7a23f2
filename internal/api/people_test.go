package api_test

import (
	"net/http"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"pawl/internal/auth"
)

func TestRunsAndAuditLinesStayWithARemovedUser(t *testing.T) {
	s := newSite(t)
	s.admin.publish("ask", "name: ask\nsteps: {sure: {confirm: 'Sure?', timeout: 1h}}")
	first := s.user("ann", auth.Requester)
	start := func(p *person) *reply { return p.ok("POST /workflows/ask/runs?wait=20s", "", "Idempotency-Key", "k") }
	old := start(first).run()
	first.ok("POST /runs/"+first.start("ask", "{}").ID+"/stop", "")
	s.admin.ok("DELETE /users/ann", "")
	s.admin.get("/audit?actor=Ann").has("entries.actor", list("ann"))
	token := s.admin.ok("POST /tokens", `{"user": "bob", "roles": ["developer"]}`).at("id").(string)
	s.admin.ok("DELETE /tokens/"+token, "")
	s.admin.get("/audit?action=Token.Revoke").has("entries.summary", list("user: bob; roles: developer"))

	second := s.user("ann", auth.Requester)
	first.send("GET /me", "").is(http.StatusUnauthorized)
	for _, line := range list("GET /runs/"+old.ID, "GET /runs/"+old.ID+"/journal", "POST /runs/"+old.ID+"/stop", "GET /requests/"+old.Requests[0].ID) {
		second.send(line, "").is(http.StatusNotFound)
	}
	second.answer(old, `{"decision": "approve"}`).is(http.StatusForbidden)
	second.get("/requests").has("requests", list())
	second.get("/runs").has("runs", list())
	second.get("/runs?status=stopped").has("runs", list())

	own := start(second).has("starter", "ann").run()
	second.get("/runs").has("runs.id", list(own.ID))
	second.answer(own, `{"decision": "approve"}`).is(http.StatusOK).has("status", "succeeded")
	s.admin.get("/runs").has("runs.starter", list("ann", "ann#1", "ann#1"))
	s.admin.get("/runs/"+old.ID).has("starter", "ann#1")
	s.admin.get("/audit?actor=ann").has("entries.action", list("request.approve"))
	s.admin.get("/audit?actor=ann%231").has("entries.action", list("run.stop")).has("entries.actor", list("ann#1"))
}

func TestOpenRequestsKnowThePersonNotTheName(t *testing.T) {
	s := newSite(t)
	s.admin.publish("named", refund("named", "{by: [ann]}"))
	s.admin.publish("pair", refund("pair", "{by: [finance], quorum: 2}"))
	first := s.user("ann", auth.Admin, "finance")
	named, signed, started := s.admin.start("named", `{"amount": 1}`), s.admin.start("pair", `{"amount": 2}`), first.start("pair", `{"amount": 3}`)
	const approve = `{"decision": "approve"}`
	first.answer(signed, approve).is(http.StatusOK)
	s.admin.ok("DELETE /users/ann", "")

	second := s.user("ann", auth.Approver, "finance")
	second.get("/requests").has("requests.run", list(signed.ID, started.ID))
	second.answer(named, approve).is(http.StatusForbidden)
	second.answer(signed, approve).is(http.StatusOK).has("status", "succeeded")
	second.answer(started, approve).is(http.StatusOK)
	second.answer(started, approve).is(http.StatusConflict, "already approved")
	second.answer(s.admin.start("named", `{"amount": 4}`), approve).is(http.StatusOK).has("status", "succeeded")
	s.admin.get("/audit?action=request").has("entries.actor", list("ann", "ann", "ann", "ann#1"))
}

func TestOIDCKnowsThePersonBySubject(t *testing.T) {
	s, provider := withProvider(t, "roles: {requester: staff, approver: staff}")
	s.admin.publish("refund", refund("refund", "{by: [staff]}"))
	signIn := func(subject, email string) *person {
		browser := s.nobody()
		browser.signInAt(provider, &mockoidc.MockUser{Subject: subject, Email: email, Groups: list("staff")}, "/")
		return browser
	}
	run := signIn("1", "kim@example.com").start("refund", `{"amount": 1}`)

	s.admin.ok("DELETE /users/kim@example.com", "")
	back := signIn("1", "renamed@example.com")
	back.get("/runs").has("runs.id", list(run.ID))
	back.answer(run, `{"decision": "approve"}`).is(http.StatusForbidden, "started")

	s.admin.ok("DELETE /users/kim@example.com", "")
	other := signIn("2", "kim@example.com")
	other.send("POST /runs/"+run.ID+"/stop", "").is(http.StatusForbidden)
	other.answer(run, `{"decision": "approve"}`).is(http.StatusOK).has("status", "succeeded")
}
