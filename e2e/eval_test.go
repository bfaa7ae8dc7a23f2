package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/model/modeltest"
)

func TestAnEvaluationResumesAfterAKill(t *testing.T) {
	t.Parallel()
	p, held := newProject(t), newGate(t)
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Text(), "Product pages") { // the third case
			held.pass()
		}
		return modeltest.Use("finish", `{"fields": {"severity": "outage", "summary": "It is broken."}}`)
	})
	p.configure("models", "default", map[string]any{"api": "openai-chat", "url": model.URL, "name": "scripted", "concurrency": 1})
	evaluate := []string{"eval", example("incident.yaml"), "--cases", example("evaluations/incident.tuning.csv")}
	p.start(evaluate...).until(held.reached).signal(os.Kill).wait()
	held.open()

	var list app.EvaluationList
	p.pawl("evals", "list", "--json").exits(0).decode(&list)
	id := list.Evaluations[0].ID
	p.pawl("evals", "show", id).exits(0).says("interrupted at 2 of 6", "pawl evals resume "+id)
	p.pawl("evals", "resume", id, "--pass", "50%").exits(1).says("2/6", "10–70%", `field severity: got "outage", want "noise"`, "under 50%")
	equal(t, "the model's calls", len(model.Requests()), 7)

	var report struct {
		Results []struct {
			Model         string
			Cases, Passed int
		}
	}
	desk := p.host().signIn()
	desk.desk(desk.token("dev", auth.Developer)).pawl(append(evaluate, "--pass", "0.3", "--json")...).exits(0).decode(&report)
	equal(t, "the results", report.Results, []any{struct {
		Model         string
		Cases, Passed int
	}{"default", 6, 2}})
}

// A provider that is down also shows, at little cost, that every file of cases fits its example.
func TestAnOutageIsNoWrongAnswer(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.model(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Status: http.StatusPaymentRequired, Text: "out of credit"}
	})
	for _, pair := range exampleCases(t) {
		p.pawl("eval", pair[1], "--cases", pair[0]).exits(1).says("0/0", "could not be scored", "out of credit")
	}
}
