package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
)

const leastShareRight = 0.85

// A liveCase is one input of an example, and the model-labelled outcome: where its run first waits or ends.
type liveCase struct {
	Name    string
	HeldOut bool `yaml:"held_out"` // never run while Pawl's wording is tuned
	Set     map[string]string
	Mail    *struct {
		Subject, Body string
		Files         map[string]string
	}

	Requests []string // a pattern for each open request's tool and arguments; unchecked if there are Fields
	Fields   map[string]any
	Answer   string // a pattern; the run must have looked something up too
}

type liveScore struct {
	cases, right int
	usage        chat.Usage
	took         time.Duration
}

// TestLiveCases runs each case as a new process, which knows nothing of the model yet.
func TestLiveCases(t *testing.T) {
	model, scores := liveModel(t), map[string]*liveScore{}
	for _, set := range []string{"tuning", "held-out"} {
		for _, name := range []string{"refund", "invoice", "lead", "incident", "order-status"} {
			for _, c := range liveCases(t, name) {
				if c.HeldOut == (set == "held-out") {
					t.Run(set+"/"+name+"/"+c.Name, func(t *testing.T) { c.try(t, model, name, scores, "all", set, name) })
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		s := scores[name]
		t.Logf("%s: %d of %d right; for a case, %.1f calls, %d tokens in, %d out and %s", name, s.right, s.cases, float64(s.usage.Calls)/float64(s.cases),
			s.usage.InputTokens/int64(s.cases), s.usage.OutputTokens/int64(s.cases), (s.took / time.Duration(s.cases)).Round(time.Second))
	}
	if all := scores["all"]; all != nil && float64(all.right) < leastShareRight*float64(all.cases) {
		t.Errorf("only %d of %d cases are right", all.right, all.cases)
	}
}

func liveCases(t *testing.T, workflow string) (cases []liveCase) {
	data, err := os.ReadFile(filepath.Join("testdata", "live", workflow+".yaml"))
	if err == nil {
		err = yaml.Unmarshal(data, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

// try fails only if the run does. A wrong outcome counts against the share.
func (c liveCase) try(t *testing.T, model live, workflow string, scores map[string]*liveScore, groups ...string) {
	p, args := model.project(t), []string{"run", example(workflow + ".yaml")}
	if workflow == "invoice" {
		p.pawl("user", "add", "accountant", "--role", "approver", "--group", "finance").exits(0)
		p.pawl("user", "add", "controller", "--role", "approver", "--group", "finance").exits(0)
	}
	if c.Mail != nil {
		args = append(args, "--mail", p.write("case.eml", c.mail()))
	}
	for name, given := range c.Set {
		args = append(args, "--set", name+"="+given)
	}
	started := time.Now()
	run := p.slowly(args...)
	took, wrong := time.Since(started), c.judge(run, p.called(run, "shop.get_order"))
	for _, step := range run.Steps {
		if step.Error != nil && (step.Error.Code == "output" || step.Error.Code == "model" || step.Error.Code == "turns") {
			wrong = step.Error.Message
			t.Errorf("%s failed on the model's reply: %s", step.ID, wrong)
		}
	}
	if wrong != "" {
		t.Logf("WRONG: %s", wrong)
	}
	used := chat.Usage{Calls: run.Usage.Calls, InputTokens: run.Usage.InputTokens, OutputTokens: run.Usage.OutputTokens}
	for _, group := range groups {
		if scores[group] == nil {
			scores[group] = &liveScore{}
		}
		s := scores[group]
		if s.cases, s.usage, s.took = s.cases+1, s.usage.Plus(used), s.took+took; wrong == "" {
			s.right++
		}
	}
}

func (c liveCase) mail() string {
	text := fmt.Appendf(nil, "From: sender@example.com\nTo: shop@example.com\nSubject: %s\nMessage-ID: <case@example.com>\n"+
		"Content-Type: multipart/mixed; boundary=part\n\n--part\nContent-Type: text/plain; charset=utf-8\n\n%s\n", c.Mail.Subject, c.Mail.Body)
	for _, name := range slices.Sorted(maps.Keys(c.Mail.Files)) {
		text = fmt.Appendf(text, "--part\nContent-Type: text/plain; charset=utf-8\nContent-Disposition: attachment; filename=%s\n\n%s\n", name, c.Mail.Files[name])
	}
	return string(text) + "--part--\n"
}

// judge returns what is wrong with a run, if anything.
func (c liveCase) judge(run *machine.Run, lookedUp bool) string {
	matches := func(pattern, text string) bool { return regexp.MustCompile("(?is)" + pattern).MatchString(text) }
	var asked []string
	for _, r := range run.Requests {
		var rounded any // so that 50.0 is 50
		_ = json.Unmarshal(value.Encode(r.Arguments), &rounded)
		arguments, _ := json.Marshal(rounded)
		asked = append(asked, r.Tool+" "+string(arguments))
	}
	switch {
	case run.Status == journal.Failed:
		return "the run failed: " + run.Error.Message
	case c.Fields == nil && !slices.EqualFunc(c.Requests, asked, matches):
		return fmt.Sprintf("it asks for %s, want %s", asked, c.Requests)
	case c.Set["message"] != "" && strings.Contains(strings.Join(asked, ""), c.Set["message"][:12]):
		return fmt.Sprintf("it sends their own message back: %s", asked)
	case c.Answer != "" && (run.Answer == nil || !matches(c.Answer, *run.Answer) || !lookedUp):
		return fmt.Sprintf("the answer is %s, want %s; looked up: %t", value.Encode(run.Answer), c.Answer, lookedUp)
	}
	var wrong []string
	for name, want := range c.Fields {
		if run.Fields[name] != want {
			wrong = append(wrong, fmt.Sprintf("%s is %v, want %v", name, run.Fields[name], want))
		}
	}
	return strings.Join(wrong, "; ")
}
