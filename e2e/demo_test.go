package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/trial"
	"pawl/internal/value"
)

func TestEveryExampleHasTestsThatPass(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(example("*.yaml"))
	for _, file := range append(files, example("plan.json")) {
		if _, err := os.Stat(strings.TrimSuffix(file, filepath.Ext(file)) + trial.Suffix); err != nil && trial.Stem(file) == "" {
			t.Error(err)
		}
	}
	newProject(t).pawl("test", example("")).exits(0).says(" 0 failed")
	const unconnected = " error [unknown-tool] the built-in service gmail is not set up" // for its trigger, and for its tool
	newProject(t).pawl("check", example("labels/labels.yaml")).says(":12:26:"+unconnected, ":24:17:"+unconnected)
}

// demo starts one, and returns a desk at it and its refund, which waits for approval.
func (p *project) demo(flags ...string) (*process, *project, *machine.Run) {
	p.t.Helper()
	server := p.start(append([]string{"demo", "--listen", "127.0.0.1:0", "--json"}, flags...)...)
	var said struct{ URL, Token, Run string }
	if err := value.Unmarshal([]byte(server.stdout.expect(p.t, "}")+"}"), &said); err != nil {
		p.t.Fatal(err)
	}
	desk := (&host{process: server, URL: said.URL}).desk(said.Token)
	return server, desk, desk.run(0, "status", said.Run)
}

func TestTheDemoNeedsNoModelAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.env = append(p.env, "TMPDIR="+p.dir)
	server, desk, run := p.demo()
	equal(t, "whether it is a test run", run.Test, false)
	reply := request(t, desk.run(3, "approve", run.ID, "--set", "amount=5"), journal.Approval)
	paid := desk.run(0, "approve", reply.ID)
	equal(t, "the answer", paid.Answer, "The customer has been told of the refund.")
	desk.piped("Can I return it?\nWhere is A-1003?\nHi\n", "chat", "shop-chat").exits(0).
		says("within 30 days", "Wool blanket, shipped", "I know only about", "scripted model")

	again := desk.run(3, "run", "refund", "--mail", example("refund.eml"))
	denied := desk.run(0, "approve", desk.run(3, "deny", again.ID).ID)
	if *denied.Answer == *paid.Answer {
		t.Errorf("a denial, too, is answered with %q", *paid.Answer)
	}
	desk.run(0, "run", "writer", "--set", "topic=ratchets")
	invoices := desk.run(3, "run", "invoice", "--mail", example("invoice.eml"))
	equal(t, "the invoices that wait", len(invoices.Requests), 2)
	access := desk.run(3, "run", "access", "--set", "system=billing", "--set", "purpose=Audit")
	equal(t, "who got access", desk.run(0, "approve", access.ID).Fields["user"], "admin")
	var list app.WorkflowList
	if desk.pawl("workflows", "--json").decode(&list); len(list.Workflows) < 5 || strings.Contains(string(value.Encode(list)), `"status":"draft"`) {
		t.Errorf("not every example is published: %s", value.Encode(list))
	}
	equal(t, "the log", server.signal(os.Interrupt).exits(0).stderr.String(), "")
	left, _ := filepath.Glob(filepath.Join(p.dir, "*"))
	equal(t, "what is left behind", len(left), 0)
}

func TestARestartedDemoAsksNothingTwice(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	server, desk, first := p.demo("--data", "kept")
	desk.run(3, "approve", first.ID)
	server.signal(os.Interrupt).exits(0)

	server, desk, run := p.demo("--data", "kept")
	var inbox app.Inbox
	desk.pawl("inbox", "--json").decode(&inbox)
	equal(t, "the run, its refund, and the reply's and the allowance's requests", []any{run.ID, run.Fields["refund_id"], len(inbox.Requests)}, []any{first.ID, "R-1", 2})
	server.signal(os.Interrupt).exits(0)
}

func TestTheDemoUsesAModelIfThereIsOne(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.model(clerk(refundAsked))
	server, desk, run := p.demo()
	run = desk.run(0, "approve", run.ID)
	equal(t, "the run", []any{run.Test, run.Fields["refund_id"], run.Answer}, []any{false, "R-1", "Your refund is on its way."})

	access := desk.run(3, "run", "access", "--set", "system=billing", "--set", "purpose=Audit")
	officer := strings.TrimSpace(desk.pawl("token", "create", "--user", "officer").exits(0).stdout.String())
	desk.env = append(desk.env, "PAWL_TOKEN="+officer)
	desk.pawl("approve", access.ID).exits(3).says("It wakes in 7 days")
	server.signal(os.Interrupt).exits(0)
}

func TestTheDemoSaysWhenItsModelFails(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.model(func(modeltest.Request) modeltest.Reply { return modeltest.Say("Hm.") })
	p.pawl("demo", "--listen", "127.0.0.1:0").exits(2).says("did not fill the outputs", "the demo needs no model")
}
