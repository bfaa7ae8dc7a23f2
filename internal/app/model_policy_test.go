package app_test

import (
	"net/http"
	"testing"

	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
)

func TestAStepsRetryDoesNotRepeatWhatAPolicyStopped(t *testing.T) {
	for refusal, want := range map[string]int{"misalignment_policy_violation": 1, "not allowed": 2} {
		site := apptest.New(t, apptest.Setup{Model: func(modeltest.Request) modeltest.Reply {
			return modeltest.Reply{Status: http.StatusForbidden, Text: refusal}
		}})
		apptest.Is(t, site.Open().Play(`{name: Ask, steps: {ask: {agent: Go., retry: {attempts: 2, backoff: 1ms}}}}`), journal.Failed)
		if got := len(site.Model.Requests()); got != want {
			t.Errorf("%s: %d requests, want %d", refusal, got, want)
		}
	}
}
