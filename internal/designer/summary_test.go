package designer_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/fault"
	"pawl/internal/model/modeltest"
	"pawl/internal/value"
)

var rule = regexp.MustCompile(`Rule[A-Z]`)

// sumsUpRules has the model keep every rule that it is told of, but RuleP once a proposal is declined.
// It calls meanwhile before each answer.
func (s *studio) sumsUpRules(meanwhile func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sumUp = func(r modeltest.Request) modeltest.Reply {
		meanwhile()
		rules := slices.Compact(slices.Sorted(slices.Values(rule.FindAllString(r.Text(), -1))))
		if strings.Contains(r.Text(), "A proposal is declined") && !regexp.MustCompile(`so far: .*RuleP`).MatchString(r.Text()) {
			rules = slices.DeleteFunc(rules, func(name string) bool { return name == "RuleP" })
		}
		text := strings.Join(rules, " ") + "."
		return modeltest.Use("finish", string(value.Encode(map[string]any{"fields": map[string]any{"description": text, "prompt": text}})))
	}
}

func (s *studio) addsField(name string, more ...string) {
	s.does(append(more, `draft_set_field {"name": "`+strings.ToLower(name)+`", "type": "text"}`)...)
}

func (s *studio) settled() *app.Design {
	s.t.Helper()
	return s.design(s.Designs.Get(s.Ctx, app.DesignInput{Name: "w", Wait: apptest.Stay}))
}

func TestTheSummaryFollowsAnUndo(t *testing.T) {
	t.Parallel()
	s := newStudio(t, "")
	s.save(greeter)
	s.sumsUpRules(func() {})
	for _, name := range []string{"RuleA", "RuleB", "RuleC"} {
		s.addsField(name)
		s.ask(name)
	}
	apptest.OK(t, s.undo(1))
	if last := s.settled().Turns[3]; !last.SumsUp || last.Status != "done" {
		t.Errorf("the last turn is %+v", last)
	}
	has(t, s.draft().Source, "description: RuleB RuleC.", "prompt: RuleB RuleC.", "!rulea", "ruleb", "rulec")
	refused(t, s.undo(4), fault.Conflict, "only summed")

	// While the model hangs, nothing undone is left, and a message need not wait.
	reached, release := make(chan bool, 2), make(chan bool)
	s.sumsUpRules(func() { reached <- true; <-release })
	apptest.OK(t, s.undo(2))
	<-reached
	has(t, s.draft().Source, "!RuleB")
	s.sumsUpRules(func() {})
	s.does()
	s.ask("Is that all?")
	close(release)
	has(t, s.draft().Source, "description: RuleC.")
}

func TestTheSummaryDropsADeclinedProposal(t *testing.T) {
	t.Parallel()
	for _, early := range []bool{false, true} { // after the turn, and while its summary is written
		s := newStudio(t, "")
		decline := func() {
			if _, err := s.Designs.DecideProposal(s.Ctx, app.ProposalInput{Name: "w", ID: "2-1", Decision: "decline"}); err != nil {
				t.Error(err)
			}
		}
		s.save(greeter)
		s.sumsUpRules(func() {})
		s.addsField("RuleA")
		s.ask("RuleA")
		if early {
			s.sumsUpRules(sync.OnceFunc(decline))
		}
		s.addsField("RuleB", `draft_bind_tool {"step": "greet", "tool": "shop.refund", "approval": false}`)
		if s.ask("RuleB and RuleP"); !early {
			has(t, s.draft().Description, "RuleP")
			decline()
		}
		s.settled()
		has(t, s.draft().Source, "description: RuleA RuleB.", "prompt: RuleA RuleB.")
	}
}
