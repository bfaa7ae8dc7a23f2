package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pawl/examples"
	"pawl/internal/journal"
	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
)

const divideByZero = "fields: {n: {type: number, default: 0}}\nsteps: {divide: {set: {n: '{{ 1 / n }}'}}}"

// chainSite sends its notices of some events to its own webhook `in`, and those of triggers to the returned API.
func chainSite(t *testing.T, events string) (*site, *servertest.API) {
	people := servertest.StartAPI(t, servertest.Answer{Code: 200})
	s := newSite(t, "limits: {depth: 4}", `network: {allow: ["$HOST"]}`, "notify:",
		fmt.Sprintf(`  self: {webhook: "$URL/hooks/in", secret: %s, events: [%s]}`, hookSecret, events),
		fmt.Sprintf(`  people: {webhook: %q, secret: %s, events: [trigger]}`, people.URL, hookSecret))
	s.admin.ok("PUT /secrets/hook", `{"value": "`+hookSecret+`"}`)
	return s, people
}

func (s *site) publishHook(name, rest string) {
	s.admin.publish(name, "name: "+name+"\ntrigger: {type: webhook, secret: hook}\n"+rest)
}

// comesToRest waits until nothing runs and no notice waits, and compares the runs' statuses, newest first.
func (s *site) comesToRest(want string) {
	s.t.Helper()
	statuses := func() (all string) {
		for _, run := range s.admin.get("/runs").at("runs").([]any) {
			all += fmt.Sprint(run.(object)["status"], " ")
		}
		return strings.TrimSpace(all)
	}
	var got string
	testenv.Eventually(s.t, "the runs come to rest", func() bool {
		got = statuses()
		idle := strings.Count(s.admin.get("/channels").text, `"waiting":0`) == 2
		return len(got) > 2*len(want) || !strings.Contains(got, "running") && idle && got == statuses()
	})
	equal(s.t, "the runs", got, want)
}

func TestAFailureThatAFailureNoticeCausedNotifiesNoFurther(t *testing.T) {
	t.Parallel()
	s, _ := chainSite(t, "failure")
	s.publishHook("in", divideByZero)
	s.hooked("{}", withSecret...)
	s.comesToRest("failed failed")

	// The mark outlasts a relay that drops the headers, and a workflow in between.
	s.publishHook("last", divideByZero)
	s.publishHook("in", postTo(s.url+"/hooks/last", hookSecret))
	s.hooked(`{"pawl_chain": "1-failure"}`, withSecret...)
	s.comesToRest("failed succeeded failed failed")
}

func postTo(url, token string) string {
	return fmt.Sprintf("steps: {post: {action: http.request, approval: false, with: {method: POST, url: %q, headers: {Authorization: Bearer %s}}}}", url, token)
}

func TestNoChainOfRunsIsEndless(t *testing.T) {
	t.Parallel()
	t.Run("of requests' notices", func(t *testing.T) {
		s, people := chainSite(t, "request")
		s.publishHook("in", "steps: {ask: {confirm: 'Go on?', timeout: 1h}}")
		s.hooked("{}", withSecret...)
		s.comesToRest("discarded waiting waiting waiting waiting")
		equal(t, "the notice", people.Next(t).JSON["data"].(object)["title"], "The trigger of in has stopped a loop")
	})
	t.Run("of two workflows", func(t *testing.T) {
		s, _ := chainSite(t, "failure")
		s.publishHook("in", postTo(s.url+"/hooks/other", hookSecret))
		s.publishHook("other", postTo(s.url+"/hooks/in", hookSecret))
		s.hooked("{}", withSecret...)
		s.comesToRest("discarded succeeded succeeded succeeded succeeded")
	})
	t.Run("through the API", func(t *testing.T) {
		s, _ := chainSite(t, "reminder")
		s.admin.publish("again", "name: again\n"+postTo(s.url+"/api/v1/workflows/again/runs", s.admin.token))
		s.admin.start("again", "{}")
		s.comesToRest("failed succeeded succeeded succeeded")
	})
}

func TestADiscardedEventUsesUpNoKey(t *testing.T) {
	t.Parallel()
	s := hookSite(t, `key: "{{ payload.id }}", when: "{{ payload.paid }}"`)
	post := func(paid bool) string { return fmt.Sprintf(`{"id": 7, "paid": %t}`, paid) }
	equal(t, "the first", s.hooked(post(false), withSecret...).Status, journal.Discarded)
	run := s.hooked(post(true), withSecret...)
	equal(t, "the second", run.Status, journal.Succeeded)
	for _, paid := range []bool{false, true} {
		equal(t, "a repeat's run", s.hooked(post(paid), withSecret...).ID, run.ID)
	}
	s.hasRuns(2)
}

func TestAnAlertThatFiresAgainAfterItWasResolvedIsANewIncident(t *testing.T) {
	t.Parallel()
	s := hookSite(t, "")
	s.admin.ok("PUT /secrets/incidents", `{"value": "`+hookSecret+`"}`)
	source, err := examples.Files.ReadFile("incident.yaml")
	must(t, err)
	head, _, _ := strings.Cut(string(source), "\nsteps:")
	s.admin.publish("incident", head+"\nsteps: {done: {wait: 0}}")
	post := func(state, delivery string) any {
		return s.visit("POST /hooks/incident", `{"id": "7", "state": "`+state+`"}`, append([]string{"Idempotency-Key", delivery}, withSecret...)...).is(http.StatusAccepted).at("id")
	}
	first := post("firing", "a")
	equal(t, "a repeat's run", post("firing", "b"), first)
	resolved, second := post("resolved", "c"), post("firing", "d")
	equal(t, "a late copy's run", post("resolved", "c"), resolved)
	equal(t, "a repeat's run", post("firing", "e"), second)
	equal(t, "the second incident", s.admin.get(fmt.Sprint("/runs/", second, "?wait=20s")).run().Status, journal.Succeeded)
	s.hasRuns(3)
}
