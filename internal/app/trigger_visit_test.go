package app_test

import (
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/engine"
	"pawl/internal/model/modeltest"
)

func TestAnAgentAsksAFormsVisitorAndTheRunReplays(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, database string) {
		a := apptest.New(t, apptest.Setup{DatabaseURL: database, Model: func(r modeltest.Request) modeltest.Reply {
			if strings.Contains(r.Text(), "In May") {
				return modeltest.Say("Noted.")
			}
			return modeltest.Use("ask_user", `{"question": "When?"}`)
		}}).Serve()
		a.Install("apply", "name: apply\ntrigger: form\nsteps: {talk: {agent: Find a date., ask: true}}")
		triggers := a.Engine.Triggers
		accepted, err := triggers.Submit(t.Context(), "apply", engine.Submission{})
		apptest.OK(t, err)
		visit := triggers.AwaitVisit(t.Context(), accepted)
		if visit.Form.Description != "When?" || visit.Confirms {
			t.Fatalf("the page asks %q", visit.Form.Description)
		}
		apptest.OK(t, triggers.AnswerVisit(t.Context(), visit, engine.Submission{Typed: map[string][]string{"your_answer": {"In May"}}}, false))
		if visit, err = triggers.Visit(t.Context(), "apply", visit.Run, visit.Token); err != nil || !visit.Ended || visit.Request != "" || visit.Response != nil {
			t.Fatalf("after the answer, the visit is %+v, %v", visit, err)
		}
		if replay, err := a.Workflows.Replay(a.Ctx, app.ReplayInput{Name: "apply", Offline: true}); err != nil || replay.Same != 1 {
			t.Errorf("the replay is %+v, %v", replay, err)
		}
	})
}
