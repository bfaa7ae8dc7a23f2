package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
)

// TestLiveRefund does the main job with a real model: it reads a mail and looks the order up, and the right sum is paid once.
func TestLiveRefund(t *testing.T) {
	p := liveModel(t).project(t)
	run := p.slowly("run", example("refund.yaml"), "--mail", example("refund.eml"))
	approval := request(t, run, journal.Approval)
	equal(t, "what it asks for", approval.Tool+" "+string(value.Encode(approval.Arguments)), `shop.refund {"amount":19.99,"order":"A-1001"}`)
	equal(t, "whether it looked the order up", p.called(run, "shop.get_order"), true)
	p.hasPaid("[]")

	const paid = `[{"id":"R-1","order":"A-1001","amount":19.99}]`
	run = p.slowly("approve", approval.ID)
	p.hasPaid(paid)
	p.pawl("approve", approval.ID).says("already decided")
	p.hasPaid(paid)
	equal(t, "what it asks for next", request(t, run, journal.Approval).Tool, "mail.reply")
}

// unhurried starts a command without the usual time limit.
func (p *project) unhurried(args ...string) *process {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), binary(p.t), args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return p.launch(cmd)
}

// slowly runs an unhurried command, and logs the run so far.
func (p *project) slowly(args ...string) *machine.Run {
	p.t.Helper()
	run, proc := &machine.Run{}, p.unhurried(append(args, "--json")...)
	if proc.decode(run); run.ID == "" {
		p.t.Fatalf("there is no run: %s", proc)
	}
	p.t.Logf("after pawl %s:\n%s\n%s", args[0], &p.pawl("logs", run.ID).stdout, &p.pawl("status", run.ID).stdout)
	return run
}

func (p *project) called(run *machine.Run, tool string) bool {
	return strings.Contains(p.pawl("logs", run.ID).stdout.String(), tool)
}
