package app_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/evaluation"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/value"
)

const evaluated = `name: claims
description: Pays a claim.
fields: {claim: text, amount: number, letter: text}
trigger: {form: [claim]}
steps:
  read: {agent: Read the claim., input: [claim], output: [amount, letter], next: pay}
  pay: {action: shop.pay, with: {amount: "{{ amount }}"}, next: tell}
  tell: {action: shop.tell, with: {text: "{{ letter }}"}}
`

var claimed = regexp.MustCompile(`claim of (\d+)`)

func claimOf(r modeltest.Request) string { return claimed.FindStringSubmatch(r.Text())[1] }

func finishClaim(amount, letter string) modeltest.Reply {
	return modeltest.Use("finish", fmt.Sprintf(`{"fields": {"amount": %s, "letter": %q}}`, amount, letter))
}

// grading answers as the judge, who fails what is rude.
func grading(r modeltest.Request) (_ modeltest.Reply, asked bool) {
	verdict := map[bool]string{true: "fail", false: "pass"}[strings.Contains(r.Text(), "go away")]
	return modeltest.Use("finish", `{"fields": {"reason": "By its tone.", "verdict": "`+verdict+`"}}`), strings.Contains(r.Text(), "criterion")
}

func claimCases(rows ...string) *evaluation.File {
	return &evaluation.File{Name: "cases.csv", Content: []byte("claim,expect.amount,judge\n" + strings.Join(rows, "\n"))}
}

func ended(t *testing.T, a *apptest.App, started *app.Evaluation, err error) *app.Evaluation {
	t.Helper()
	apptest.OK(t, err)
	report, err := a.Evaluations.Get(a.Ctx, app.EvaluationInput{ID: started.ID, Wait: app.Wait{For: apptest.Stay.For, After: started.Total}})
	apptest.OK(t, err)
	return report
}

func evaluate(t *testing.T, a *apptest.App, in app.EvaluateInput) *app.Evaluation {
	t.Helper()
	started, err := a.Evaluations.Start(a.Ctx, in)
	return ended(t, a, started, err)
}

func resume(t *testing.T, a *apptest.App, id string) *app.Evaluation {
	t.Helper()
	resumed, err := a.Evaluations.Resume(a.Ctx, app.Identified{ID: id})
	return ended(t, a, resumed, err)
}

// hasScores compares the status and every share in a report.
func hasScores(t *testing.T, report *app.Evaluation, want string) {
	t.Helper()
	text := []byte(report.Status)
	for _, r := range report.Results {
		text = fmt.Appendf(text, "; %s %s %d/%d, %d unscored", r.Model, r.Text(), r.Passed, r.Cases, r.Unscored)
		for _, part := range r.Fields {
			text = fmt.Appendf(text, ", %s %d/%d%s", part.Name, part.Passed, part.Cases, strings.Repeat("*", part.ModelGraded))
		}
	}
	got := string(text)
	if got != want {
		t.Errorf("the report is\n%s, want\n%s\n%s", got, want, value.Encode(report))
	}
}

func TestAnEvaluationComparesModelsAndTouchesNothing(t *testing.T) {
	var down atomic.Bool
	small := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch claim := claimOf(r); {
		case claim == "3" && down.Load():
			return modeltest.Reply{Status: http.StatusUnauthorized, Text: "the key has expired"}
		case claim == "2":
			return finishClaim("20", "Please go away now.")
		default:
			return finishClaim(claim, "We have paid you.")
		}
	})
	site := apptest.New(t, apptest.Setup{
		Tools:  []mcptest.Tool{{Name: "pay"}, {Name: "tell"}},
		Config: "models:\n  default: {api: openai-chat, name: m, url: '" + modeltest.Start(t, rightClaims).URL + "'}\n  small: {api: openai-chat, name: m, url: '" + small.URL + "'}",
	})
	a := site.Open()
	a.Install("claims", strings.Replace(evaluated, "shop.pay,", "shop.pay, approval: false,", 1))
	_, err := a.Workflows.Save(a.Ctx, app.SaveInput{Name: "claims", Source: []byte(evaluated)})
	apptest.OK(t, err)

	down.Store(true)
	report := evaluate(t, a, app.EvaluateInput{
		Workflow: "claims", Models: []string{"default", "small"},
		Cases: claimCases("claim of 1,1,", "claim of 2,2,The letter is polite", "claim of 3,3,"),
	})
	const right = "finished; default draft 3/3, 0 unscored, status 3/3, amount 3/3, judge 1/1*; "
	hasScores(t, report, right+"small draft 1/2, 1 unscored, status 2/2, amount 1/2, judge 0/1*")
	if r := report.Results[1]; r.Interval != [2]float64{0.0945, 0.9055} || !strings.Contains(r.Problem, "expired") || r.JudgeUsage.Calls != 1 || report.Complete {
		t.Errorf("the small model's result is %s", value.Encode(r))
	}
	down.Store(false)
	hasScores(t, resume(t, a, report.ID), right+"small draft 2/3, 0 unscored, status 3/3, amount 2/3, judge 0/1*")
	if calls := len(small.Requests()); calls != 4 {
		t.Errorf("the small model was called %d times, want once for each case and once more", calls)
	}

	// A write that needs no approval holds a case as one that does.
	versions := evaluate(t, a, app.EvaluateInput{Workflow: "claims", Versions: []int{1, 0}, Cases: &evaluation.File{Name: "a.yaml", Content: []byte(`tests:
  - {input: {claim: claim of 5}, mocks: {models: {read: ignored}}, expect: {status: waiting, requests: {tool: shop.pay, arguments: {amount: 5}}}}
  - {input: {claim: claim of 6}, mocks: {tools: {shop.pay: {}}}, expect: {called: {tool: shop.pay}, fields: {letter: {$matches: PAID}}}}`)}})
	hasScores(t, versions, "finished; default v1 2/2, 0 unscored, status 2/2, requests 1/1, letter 1/1, called 1/1; default draft 1/2, 0 unscored, status 2/2, requests 1/1, letter 1/1, called 0/1")

	runs, err := a.Runs.List(a.Ctx, app.RunsInput{})
	apptest.OK(t, err)
	inbox, err := a.Requests.Inbox(a.Ctx, app.InboxInput{})
	apptest.OK(t, err)
	if len(runs.Runs)+len(inbox.Requests)+len(writesAt(site)) > 0 {
		t.Errorf("there are the runs %v, the requests %v and the calls %v", runs.Runs, inbox.Requests, writesAt(site))
	}

	cases, err := a.Evaluations.Cases(a.Ctx, app.CasesInput{ID: report.ID, Page: app.Page{Limit: 1, Cursor: "1"}})
	apptest.OK(t, err)
	run := apptest.Is(t, a.Read(cases.Cases[0].Scores[0].Run), journal.Stopped)
	if len(cases.Cases) != 1 || cases.Next != "2" || run.Fields["claim"] != "claim of 2" {
		t.Errorf("the second page is %s", value.Encode(cases))
	}
	_, err = a.Evaluations.Remove(a.Ctx, app.Identified{ID: report.ID})
	apptest.OK(t, err)
	if _, err := a.Engine.Store.Run(a.Ctx, run.ID); fault.CodeOf(err) != fault.NotFound {
		t.Errorf("a deleted evaluation's run gives %v", err)
	}
	for age, left := range []int{1, 0} { // without a retention, and with one
		_, err = a.Engine.Store.Prune(a.Ctx, time.Now().Add(2*time.Hour), time.Duration(age)*time.Hour)
		apptest.OK(t, err)
		if list, err := a.Evaluations.List(a.Ctx, app.EvaluationsInput{Workflow: "claims"}); err != nil || len(list.Evaluations) != left {
			t.Errorf("a retention of %dh leaves %s, %v", age, value.Encode(list), err)
		}
	}
}

func writesAt(site *apptest.Site) []mcptest.Call {
	return append(site.Shop.Calls("pay"), site.Shop.Calls("tell")...)
}

func rightClaims(r modeltest.Request) modeltest.Reply {
	if verdict, asked := grading(r); asked {
		return verdict
	}
	return finishClaim(claimOf(r), "We have paid you.")
}

func TestCasesFromWhatPeopleDecided(t *testing.T) {
	var amounts atomic.Pointer[map[string]string]
	amounts.Store(&map[string]string{})
	site := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{{Name: "pay"}, {Name: "tell"}}, Model: func(r modeltest.Request) modeltest.Reply {
		if _, asked := grading(r); asked || (*amounts.Load())[claimOf(r)] == "" {
			return rightClaims(r)
		}
		return finishClaim((*amounts.Load())[claimOf(r)], "Your money is on its way.")
	}})
	a := site.Open()
	a.Install("claims", evaluated)
	start := func(claim string) *app.RunWorkflowInput {
		in := &app.RunWorkflowInput{Name: "claims", Wait: apptest.Stay}
		in.Input = map[string]any{"claim": "claim of " + claim}
		return in
	}
	for claim, answer := range map[string]app.AnswerInput{
		"1": {Decision: journal.Approve}, "2": {Decision: journal.Approve, Arguments: map[string]any{"amount": 20}}, "3": {Decision: journal.Deny}, "4": {},
	} {
		run, err := a.Runs.RunWorkflow(a.Ctx, *start(claim))
		if apptest.OK(t, err); answer.Decision == "" {
			continue
		}
		answer.ID, answer.Wait = run.Requests[0].ID, apptest.Stay
		_, err = a.Requests.Answer(a.Ctx, answer)
		if apptest.OK(t, err); claim == "1" {
			a.Decide(run.ID, journal.Approve)
		}
	}
	calls, in := len(writesAt(site)), app.EvaluateInput{Workflow: "claims", FromRuns: 10}
	hasScores(t, evaluate(t, a, in), "finished; default draft 1/3, 0 unscored, status 3/3, shop.pay 1/3, shop.tell 1/1")
	amounts.Store(&map[string]string{"1": "1", "2": "20", "3": "30"}) // with a letter in other words
	hasScores(t, evaluate(t, a, in), "finished; default draft 3/3, 0 unscored, status 3/3, shop.pay 3/3, shop.tell 1/1*")
	if len(writesAt(site)) != calls {
		t.Errorf("the shop got %v", writesAt(site))
	}
}

func TestOneServerTakesAnEvaluationOver(t *testing.T) {
	gates := map[string]*apptest.Gate{"2": apptest.NewGate(t), "3": apptest.NewGate(t)}
	site := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{{Name: "pay"}, {Name: "tell"}}, ModelKeys: "concurrency: 1", Model: func(r modeltest.Request) modeltest.Reply {
		if gate := gates[claimOf(r)]; gate != nil {
			gate.Pass()
		}
		return rightClaims(r)
	}})
	first := site.Open()
	started, err := first.Evaluations.Start(first.Ctx, app.EvaluateInput{
		Source: app.Source{Source: evaluated}, Cases: claimCases("claim of 1,1,", "claim of 2,2,", "claim of 3,3,", "claim of 4,4,"),
	})
	apptest.OK(t, err)
	gates["2"].Await(1)
	apptest.OK(t, first.Close())
	gates["2"].Open()

	a, b := site.Serve(), site.Serve()
	gates["3"].Await(1)
	cancelled, err := b.Evaluations.Cancel(b.Ctx, app.Identified{ID: started.ID})
	apptest.OK(t, err)
	hasScores(t, cancelled, "cancelled; default draft 2/2, 0 unscored, status 2/2, amount 2/2")
	gates["3"].Open()
	hasScores(t, resume(t, a, started.ID), "finished; default draft 4/4, 0 unscored, status 4/4, amount 4/4")
	var claims []string
	for _, r := range site.Model.Requests() {
		claims = append(claims, claimOf(r))
	}
	if asked := strings.Join(claims, ""); asked != "122334" {
		t.Errorf("the model was asked about the claims %s, want only those twice that were cut off", asked)
	}
}
