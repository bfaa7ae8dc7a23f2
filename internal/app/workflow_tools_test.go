package app_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/service/servertest"
)

func TestAVersionSaysThatItUsesADemoAndWhenItsToolsHaveChanged(t *testing.T) {
	t.Parallel()
	hook := servertest.StartAPI(t, accepted)
	site := apptest.New(t, apptest.Setup{Config: "notify:" + hookChannel("hook", hook.URL, "")})
	a := site.Open()
	source := `name: pay
steps:
  real: {action: http.request, with: {method: POST, url: "` + hook.URL + `"}, on_deny: pay, next: pay}
  pay: {action: shop.refund, with: {order: none, amount: 5}}`
	a.Install("pay", source)
	start := app.RunWorkflowInput{Name: "pay", Wait: apptest.Stay}
	run, err := a.Runs.RunWorkflow(a.Ctx, start)
	apptest.OK(t, err)
	for _, step := range []struct {
		demo     string
		decision journal.Decision
	}{{"", journal.Deny}, {"shop", journal.Approve}} {
		_, _, notice := nextHook(t, hook)
		if strings.Join(run.Requests[0].Demo, "") != step.demo || strings.Contains(notice["text"].(string), "demo shop") != (step.demo != "") {
			t.Errorf("the request is %+v, and its notice %q", run.Requests[0], notice["text"])
		}
		run = a.Decide(run.ID, step.decision)
	}
	if _, _, failure := nextHook(t, hook); !cmp.Equal(run.Demo, []string{"shop"}) || !strings.Contains(failure["text"].(string), "demo shop") {
		t.Errorf("the run uses %v, and its failure's notice is %q", run.Demo, failure["text"])
	}

	// reopen gives the same data another shop.
	reopen := func(tools ...mcptest.Tool) {
		apptest.OK(t, a.Close())
		site.Options.Config = apptest.New(t, apptest.Setup{Tools: tools}).Options.Config
		a = site.Open()
	}
	changed := func(want string) {
		t.Helper()
		w, err := a.Workflows.Get(a.Ctx, app.WorkflowInput{Name: "pay"})
		if apptest.OK(t, err); strings.Join(w.ChangedTools, " ") != want {
			t.Errorf("the changes are %q, want %q", w.ChangedTools, want)
		}
	}
	changed("")
	reopen(mcptest.Tool{Name: "refund", ReadOnly: true})
	changed("It uses the demo shop, and shop is now a real service.")
	if list, err := a.Workflows.List(a.Ctx, app.WorkflowsInput{}); err != nil || len(list.Workflows[0].ChangedTools) != 1 {
		t.Errorf("the list is %+v, %v", list, err)
	}
	if _, err := a.Runs.RunWorkflow(a.Ctx, start); err == nil || !strings.Contains(err.Error(), "publish again") {
		t.Errorf("a start got %v", err)
	}
	a.Install("pay", source)
	changed("")
	reopen(mcptest.Tool{Name: "refund"})
	changed("The tool shop.refund now writes.")
	reopen(mcptest.Tool{Name: "refund", ReadOnly: true, Schema: `{"type": "object", "required": ["reason"]}`})
	changed("The parameters of shop.refund have changed.")
	withParameters := func(properties string) {
		reopen(mcptest.Tool{Name: "refund", ReadOnly: true, Schema: `{"type": "object", "properties": {` + properties + `}}`})
	}
	withParameters(`"order": {"type": "string"}, "amount": {"type": "number"}`)
	a.Install("pay", source)
	withParameters(`"order": {"type": "string", "description": "Its id"}, "amount": {"type": "number"}, "reason": {}`)
	changed("")
	withParameters(`"order": {"type": "string"}, "amount": {"type": "integer"}`)
	changed("The parameters of shop.refund have changed.")
	reopen(mcptest.Tool{Name: "pay_back"})
	changed("The tool shop.refund is no longer offered.")
}
