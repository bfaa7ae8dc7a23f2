package api_test

import (
	"net/http"
	"testing"

	"pawl/internal/auth"
)

func TestARunSaysWhatItWillTryAgainAsFarAsItsViewerMayKnow(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.admin.publish("flaky", `steps: {look: {code: 'throw new Error("key hunter2 is refused")', retry: {attempts: 2, backoff: 1h}}}`)
	starter := s.user("ann", auth.Requester)
	run := starter.start("flaky", "{}")
	equal(t, "what its starter sees", []any{run.Retry.Error.Step, run.Retry.Error.Message, run.Retry.At}, []any{"look", "it could not be completed", run.WakesAt})
	starter.get("/runs").has("runs.retry.error.message", list("it could not be completed"))
	s.admin.get("/runs/"+run.ID).is(http.StatusOK, "hunter2")
	s.admin.get("/runs").is(http.StatusOK, "hunter2")
	equal(t, "whether a stopped run tries again", starter.ok("POST /runs/"+run.ID+"/stop?wait=20s", "").run().Retry != nil, false)
}
