package e2e

import (
	"strings"
	"testing"

	"pawl/internal/app"
)

// TestLiveDesign has a real model turn a sentence into a draft that passes check. It logs what that lacks.
func TestLiveDesign(t *testing.T) {
	model := liveModel(t)
	for _, c := range []struct {
		name, request string
		wanted        []string
	}{
		{"refund", "A person enters an order id and an amount, and the shop refunds that amount.", []string{"action: shop.refund"}},
		{"digest", "Sum up each incoming mail in one sentence and send that to team@example.com.", []string{"type: email", "agent:", "action: mail.send", "team@example.com"}},
		{"answer", "Someone types a question and an order id; look the order up and write an answer.", []string{"action: shop.get_order", "agent:"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, design := model.project(t), &app.Design{}
			proc := p.unhurried("design", c.request, "--name", c.name, "--json")
			if proc.decode(design); len(design.Turns) == 0 {
				t.Fatalf("there is no turn: %s", proc)
			}
			source := p.pawl("pull", c.name).exits(0).stdout.String()
			t.Logf("%s\n%s", &p.pawl("logs", design.Turns[0].Run).stdout, source)
			p.pawl("check", p.write("draft.yaml", source)).exits(0)
			for _, part := range c.wanted {
				if !strings.Contains(source, part) {
					t.Logf("WRONG: it lacks %q", part)
				}
			}
			equal(t, "its status", design.Status, "draft")
			p.hasPaid("[]")
		})
	}
}
