package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func calling(name, callee string) string {
	return "name: " + name + "\nsteps:\n  call: {action: workflow." + callee + "}\n"
}

const clerkUser = "name: pay\nsteps:\n  answer: {agent: Answer., use: clerk}\n"

func TestOnlyWhatWasReviewedIsPublished(t *testing.T) {
	dev := newSite(t).admin
	dev.ok("PUT /agents/clerk", "agent: Be kind.")
	dev.publish("inner", "name: inner\nsteps: {a: {wait: 0s}}")
	source := clerkUser + "  call: {action: workflow.inner}\n"
	dev.publish("pay", source)
	for what, change := range map[string]func(){
		"the draft":         func() { dev.ok("PUT /workflows/pay", source+"# more") },
		"the agent":         func() { dev.ok("PUT /agents/clerk", "agent: Be idle.") },
		"a called workflow": func() { dev.publish("inner", "name: inner\nsteps: {a: {wait: 1s}}") },
		"the version":       func() { dev.ok("POST /workflows/pay/publish", "") },
	} {
		seen := dev.get("/workflows/pay/publish").header.Get("ETag")
		dev.send("POST /workflows/pay/replay", "", "If-Match", seen).is(http.StatusOK)
		change()
		for _, action := range []string{"replay", "publish"} {
			equal(t, action+" after a change of "+what, dev.send("POST /workflows/pay/"+action, "", "If-Match", seen).status, http.StatusPreconditionFailed)
		}
	}
	dev.ok("PUT /agents/clerk", "agent: Be brief.")
	review := dev.get("/workflows/pay/publish").is(http.StatusOK, "The library agent clerk has changed.").has("version", 3)
	dev.ok("POST /workflows/pay/publish", "", "If-Match", review.header.Get("ETag")).has("version", 3)
}

func TestAReviewForeseesWhetherAnExampleIsPublished(t *testing.T) {
	dev, obstructed := newSite(t).admin, 0
	for _, name := range dev.get("/examples").at("examples.name").([]any) {
		path := "/workflows/" + name.(string)
		dev.ok("POST /workflows", `{"example": "`+name.(string)+`"}`)
		review := dev.get(path + "/publish")
		severities, _ := review.at("diagnostics.severity").([]any)
		obstacles := len(review.at("obstacles").([]any))
		fit := obstacles == 0 && !slices.Contains(severities, "error")
		obstructed += obstacles
		equal(t, "whether "+path+" is published", dev.send("POST "+path+"/publish", "").status == http.StatusOK, fit)
	}
	equal(t, "whether any example lacks an account", obstructed > 0, true)
}

func TestRepublishingGoesFromCalledWorkflowsToTheirCallers(t *testing.T) {
	dev := newSite(t).admin
	dev.ok("PUT /agents/clerk", "agent: Be kind.")
	dev.publish("pay", clerkUser)
	dev.publish("desk", calling("desk", "pay"))
	dev.publish("apex", calling("apex", "desk"))
	dev.publish("loop", "name: loop\nsteps: {a: {wait: 0s}}")
	dev.publish("loop", calling("loop", "loop"))
	dev.get("/republish").has("workflows", list())
	dev.get("/workflows/pay/callers").has("callers", list("apex", "desk"))
	dev.get("/workflows/loop/callers").has("callers", list())

	dev.ok("PUT /agents/clerk", "agent: Be idle.")
	dev.ok("PUT /workflows/desk", "# not ready")
	dev.get("/workflows?search=apex").is(http.StatusOK, "The library agent clerk, which desk uses, has changed.")
	dev.get("/workflows/apex/publish").has("outdated.via", list("desk"))
	dev.get("/republish?workflows=desk").has("workflows.id", list("pay", "desk"))
	seen := dev.get("/republish").has("workflows.id", list("pay", "desk", "apex")).header.Get("ETag")
	dev.ok("PUT /agents/clerk", "agent: Be brief.")
	dev.send("POST /republish", "", "If-Match", seen).is(http.StatusPreconditionFailed)
	dev.ok("POST /republish", "", "If-Match", dev.get("/republish").header.Get("ETag")).has("workflows.version", []int{2, 2, 2})
	dev.ok("POST /republish", "").has("workflows", list())
	dev.get("/workflows/desk").has("source", "# not ready").has("status", "modified")
	dev.get("/workflows/desk?version=2").has("source", calling("desk", "pay"))

	dev.publish("pay", strings.Replace(clerkUser, "steps:", "fields: {amount: number}\ntrigger: {form: [amount]}\nsteps:", 1))
	dev.ok("POST /republish", "").is(http.StatusOK, "amount", "it calls desk, which must be published first").has("workflows.version", []int{2, 2})
}

func TestANewThingReplacesNothing(t *testing.T) {
	dev := newSite(t).admin
	for _, c := range []struct{ line, first, second, names string }{
		{"PUT /agents/clerk", "agent: A.\ndescription: Looks up.", "agent: B.", "Looks up."},
		{"PUT /workflows/pay", "description: Pays.", "description: Other.", "Pays."},
		{"PUT /buckets/notes", `{"description": "Cases."}`, `{}`, "Cases."},
		{"PUT /knowledge/book", `{"description": "Rules."}`, `{}`, "0 documents"},
		{"POST /knowledge/book/documents?document=a.md", "First.", "Second.", "a.md (6 B"},
		{"POST /skills", `{"name": "s", "files": {"SKILL.md": "RG8gaXQu"}}`, `{"name": "s", "files": {"SKILL.md": "RG8gbm90"}}`, "from an upload"},
		{"PUT /secrets/key", `{"value": "first value"}`, `{"value": "second value"}`, "called key"},
	} {
		dev.ok(c.line, c.first, "If-None-Match", "*")
		dev.send(c.line, c.second, "If-None-Match", "*").is(http.StatusPreconditionFailed, "there is already", c.names)
		dev.ok(c.line, c.second)
	}
}

func TestNoRouteHidesAName(t *testing.T) {
	for route := range rules {
		before, after, named := strings.Cut(route, "{name}")
		hides := regexp.MustCompile("^" + regexp.QuoteMeta(before) + `[^{/]+` + regexp.QuoteMeta(after) + "$")
		for other := range rules {
			if named && hides.MatchString(other) {
				t.Errorf("%s takes a name away from %s", other, route)
			}
		}
	}
}
