package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pawl/internal/auth"
	"pawl/internal/value"
)

func TestTheBuilderIsToldScopesAndAccounts(t *testing.T) {
	const box = "{imap: 'imaps://$HOST', smtp: 'smtps://$HOST', user: u, password: p, address: u@example.com}" // never opened
	s := newSite(t, "services: {mail: {accounts: {default: "+box+", sales: "+box+", help: "+box+"}}}")
	for _, c := range []struct {
		head, usual string
		chosen      []string
	}{
		{"trigger: email", "default", list()},
		{"trigger: {type: email, account: help}", "help", list("mail.help")},
		{"trigger: {type: email, account: help}\naccounts: {mail: sales}", "help", list("mail.sales")},
	} {
		source := `{"source": ` + string(value.Encode(c.head+"\nsteps: {each: {for_each: '{{ attachments }}', as: file, steps: {}}}"))
		for route, rest := range map[string]string{"/outline": "}", "/preview": `, "edits": []}`, "/preview/check": `, "edits": [], "part": []}`} {
			s.admin.ok("POST "+route, source+rest).has("surroundings.accounts", c.chosen).has("surroundings.usual_accounts.mail", c.usual).
				has("surroundings.scopes.path", [][]string{{}, {"steps", "each", "steps"}})
		}
	}
}

func TestEachProblemNamesThePartThatMendsIt(t *testing.T) {
	admin := newSite(t).admin
	for source, want := range map[string]string{
		"name: blank": `[[],["steps"]]`,
		"trigger: {when: '{{ nothing }}'}\nsteps: {a: {wait: 1s}}":                                      `[[],["trigger"]]`,
		"description: x\nfields: {n: numero}\nsteps: {a: {wait: 1s}}":                                   `[["fields","n"]]`,
		"description: x\nbudget: {cost: much}\nsteps: {a: {wait: 1s}}":                                  `[[]]`,
		"description: x\ntoolsets: {set: [no.such]}\nsteps: {a: {wait: 1s}}":                            `[["toolsets","set"]]`,
		"description: x\nsteps: {a: {wait: 1s, colour: red}}":                                           `[null]`,
		"description: x\nsteps: {a: {for_each: '{{ [1] }}', steps: {b: {wait: soon}}}}":                 `[["steps","a","steps","b"]]`,
		"description: x\nsteps: {a: {action: flow.f}}\nflows: {f: {result: x, steps: {b: {wait: 1s}}}}": `[["flows","f"]]`,
	} {
		var parts []string
		for _, problem := range admin.ok("POST /outline", `{"source": `+string(value.Encode(source))+"}").at("diagnostics").([]any) {
			parts = append(parts, string(value.Encode(pick(problem, list("part")))))
		}
		slices.SortFunc(parts, func(a, b string) int { return len(a) - len(b) })
		equal(t, source, "["+strings.Join(parts, ",")+"]", want)
	}
}

func TestAnExampleSaysWhatThisServerLacks(t *testing.T) {
	s := newSite(t, "services: {mail: {smtp: 'smtps://$HOST', user: u, password: p, address: u@example.com}}") // never opened
	needs := func(name string) (all []string) {
		for _, example := range s.admin.get("/examples").at("examples").([]any) {
			for _, need := range pick(example, list("needs")).([]any) {
				if need := need.(map[string]any); pick(example, list("name")) == name && need["kind"] != "model" {
					all = append(all, fmt.Sprint(need["kind"], " ", need["name"], " ", need["state"]))
				}
			}
		}
		return all
	}
	equal(t, "refund", needs("refund"), list("service mail missing", "service shop demo", "inbox mail missing"))
	equal(t, "access", needs("access"), list("service mail ready", "group security missing"))
	equal(t, "sales", needs("sales"), list("service mail ready", "service sql missing"))
	equal(t, "search", needs("search"), list("service web missing"))
	equal(t, "labels", needs("labels"), list("service gmail missing"))
	equal(t, "papers", needs("papers"), list("service telegram missing", "knowledge papers missing"))
	equal(t, "parcel", len(needs("parcel")), 0)
	equal(t, "quote", needs("quote"), list("secret quotes missing"))
	s.admin.ok("PUT /secrets/quotes", `{"value": "a long enough secret"}`)
	equal(t, "quote with its secret", needs("quote"), list("secret quotes ready"))
}

func TestToolsComeWithTheirFormsOnRequest(t *testing.T) {
	s := newSite(t)
	s.admin.get("/tools?service=shop").has("services.forms", []any{nil})
	form := s.admin.get("/tools?service=shop&forms=true").at("services.forms").([]any)[0].(map[string]any)["shop.refund"]
	equal(t, "whether refund writes", pick(form, list("writes")), true)
}

func TestADeveloperIsToldWhichPathEachStepTook(t *testing.T) {
	s := newSite(t)
	s.admin.publish("paths", `name: paths
description: Takes each kind of path.
fields: {given: number, broken: {type: number, optional: true}}
trigger: {form: [given]}
steps:
  size: {condition: given, rules: [{below: 0, next: sign}, {below: 5, next: sign}], otherwise: sign}
  sign: {condition: given, rules: [{below: 0, next: sure}], otherwise: sure}
  sure: {confirm: "Go on?", on_confirm: really}
  really: {confirm: "Really?", on_deny: break}
  break: {set: {broken: "{{ given / (given - 1) }}"}, on_error: again}
  again: {set: {broken: 1}, next: more}
  more: {condition: given, rules: [{is: 1, next: again}], otherwise: end, rounds: 1, on_limit: end}
`)
	sam := s.user("sam", auth.Requester)
	run := sam.start("paths", `{"given": 1}`)
	sam.answer(sam.answer(run, approve).run(), `{"decision": "deny"}`).has("status", "succeeded")

	taken := func(p *person) (paths []string) {
		for _, e := range p.get("/runs/" + run.ID + "/journal").at("events").([]any) {
			if path, ok := pick(e, list("path_taken")).(string); ok {
				paths = append(paths, pick(e, list("step")).(string)+"/"+path)
			}
		}
		return paths
	}
	want := list("size/rules/1/next", "sign/otherwise", "sure/on_confirm", "really/on_deny", "break/on_error", "again/next", "more/on_limit")
	equal(t, "the paths", taken(s.admin), want)
	equal(t, "the starter's paths", len(taken(sam)), 0)
	drawn := s.admin.get("/runs/" + run.ID + "/canvas").at("ways.id").([]any)
	for _, path := range want {
		if !slices.Contains(drawn, any("/steps/"+path)) {
			t.Errorf("the canvas has no way %s among %v", path, drawn)
		}
	}
}

func TestADeveloperCanDeleteAWorkflowAsItWasListed(t *testing.T) {
	s := newSite(t)
	s.admin.publish("echo", echo)
	s.user("sam", auth.Requester).get("/workflows").has("workflows.etag", []any{nil})
	listed := func() string { return s.admin.get("/workflows").at("workflows.etag").([]any)[0].(string) }
	before := listed()
	s.admin.publish("echo", echo+"# changed\n")
	s.admin.send("DELETE /workflows/echo", "", "If-Match", before).is(http.StatusPreconditionFailed)
	s.admin.ok("DELETE /workflows/echo", "", "If-Match", listed())
}
