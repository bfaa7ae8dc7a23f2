package api_test

import (
	"net/http"
	"testing"

	"pawl/internal/auth"
)

func triggered(name, trigger string) string {
	return "name: " + name + "\ndescription: Asks.\ntrigger: " + trigger + "\nsteps: {sure: {confirm: 'Sure?', timeout: 1h}}"
}

func TestOnlyDevelopersStartAnEventsWorkflowByHand(t *testing.T) {
	s := newSite(t)
	s.admin.ok("PUT /secrets/hook", `{"value": "a long secret of the webhook"}`)
	s.admin.publish("hook", triggered("hook", "{type: webhook, secret: hook}"))
	s.admin.publish("nightly", triggered("nightly", "{type: schedule, every: 1d}"))
	s.admin.publish("page", triggered("page", "form"))
	sam, dev := s.user("sam", auth.Requester), s.user("dev", auth.Developer)
	for _, name := range list("hook", "nightly") {
		sam.send("POST /workflows/"+name+"/runs", "").is(http.StatusForbidden, "only a developer")
		sam.send("GET /offers/"+name, "").is(http.StatusForbidden)
		dev.ok("POST /workflows/"+name+"/runs", "")
	}
	sam.get("/offers").has("workflows.id", list("page"))
	dev.get("/offers").has("workflows.id", list("hook", "nightly", "page"))
	sam.ok("POST /workflows/page/runs", "")
}

func TestByNamesWhoStartsAWorkflowAndHidesItFromOthers(t *testing.T) {
	s := newSite(t)
	s.admin.publish("nightly", triggered("nightly", "{type: schedule, every: 1d, by: [Finance]}"))
	s.admin.publish("page", triggered("page", "{type: form, by: [fay]}"))
	sam, fay := s.user("sam", auth.Requester), s.user("fay", auth.Requester, "finance")
	for _, name := range list("nightly", "page") {
		for _, line := range list("POST /workflows/"+name+"/runs", "GET /offers/"+name, "GET /workflows/"+name) {
			sam.send(line, "").is(http.StatusNotFound, "there is no workflow "+name)
			fay.ok(line, "")
		}
	}
	for _, path := range list("/workflows", "/offers") {
		sam.get(path).has("workflows", list())
		fay.get(path).has("workflows.id", list("nightly", "page"))
	}
	s.user("ada", auth.Approver, "finance").send("POST /workflows/nightly/runs", "").is(http.StatusForbidden)
	for _, method := range list("GET ", "POST ") {
		response := s.nobody().open(method+s.url+"/forms/page", "")
		equal(t, method+"of the public page", response.StatusCode, http.StatusNotFound)
		must(t, response.Body.Close())
	}

	run := "POST /runs/" + fay.start("nightly", "{}").ID
	fay.ok(run+"/stop", "")
	fay.ok(run+"/resume?wait=20s", "")
	s.admin.ok("PUT /users/fay", `{"groups": []}`)
	fay.ok(run+"/stop", "")
	fay.send(run+"/resume", "").is(http.StatusForbidden, "no longer")

	s.admin.ok("POST /workflows/page/deactivate", "")
	sam.send("POST /workflows/page/runs", "").is(http.StatusNotFound)
	for _, by := range list("[]", "", `"{{ starter() }}"`) {
		s.admin.ok("PUT /workflows/odd", triggered("odd", "{by: "+by+"}")).is(http.StatusOK, `"code":"bad-value"`)
	}
}

func TestACallDoesNotOpenAWorkflowToMorePeople(t *testing.T) {
	s := newSite(t)
	s.admin.publish("pay", triggered("pay", "{by: [finance, ops]}"))
	calling := func(name, trigger, called string) *reply {
		s.admin.ok("PUT /workflows/"+name, "name: "+name+"\ntrigger: "+trigger+"\nsteps: {call: {action: workflow."+called+"}}")
		return s.admin.send("POST /workflows/"+name+"/publish", "")
	}
	for _, open := range list("manual", "form", "{by: [finance, sam]}") {
		calling("outer", open, "pay").is(http.StatusUnprocessableEntity, "workflow.pay is only for finance, ops")
	}
	calling("outer", "{by: [Ops]}", "pay").is(http.StatusOK)
	calling("nightly", "{type: schedule, every: 1d}", "pay").is(http.StatusOK)
	calling("further", "manual", "nightly").is(http.StatusUnprocessableEntity, "workflow.pay is only for")
}
