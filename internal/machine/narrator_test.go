package machine_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const indent = "    "

// A narrator puts events, commands and views into a transcript's words.
type narrator struct {
	driver *driver
	lines  []string
	plan   string // the id of the newest
}

var (
	fenceCode = regexp.MustCompile(`(</?external-[0-9a-f]{4})[0-9a-f]{8}>`)
	longRun   = regexp.MustCompile(`x{40,}|y{40,}|é{40,}`)
)

func (n *narrator) say(format string, args ...any) {
	text := fenceCode.ReplaceAllString(fmt.Sprintf(format, args...), "$1>")
	text = longRun.ReplaceAllStringFunc(text, func(run string) string {
		letter, _ := utf8.DecodeRuneInString(run)
		return fmt.Sprintf("<%d%c>", utf8.RuneCountInString(run), letter)
	})
	for line := range strings.SplitSeq(text, "\n") {
		if line = strings.TrimRight(line, " "); line != "" {
			n.lines = append(n.lines, indent+line)
		}
	}
}

func (n *narrator) narrate(work machine.Work) {
	for _, e := range work.Events {
		if text := n.event(e); text != "" {
			step, _ := n.driver.m.Describe(e)
			n.say("%s: %s", cmp.Or(step, "run"), flat(text))
		}
	}
	for _, command := range work.Commands {
		n.command(command)
	}
}

// event leaves out what only repeats the story's own line, or is plain from the next event.
func (n *narrator) event(e journal.Event) string {
	_, name := n.driver.m.Describe(e)
	switch b := e.Body.(type) {
	case *journal.StepEnded:
		return words(string(b.Status), writes(b.Writes), labelled("answer", b.Answer), marked(b.Mark), problem(b.Error), labelled("→", b.Next))
	case *journal.RunEnded:
		return words(string(b.Status), labelled("reason", b.Reason), problem(b.Error))
	case *journal.BranchStarted:
		if b.Plan != nil {
			n.plan = journal.RequestID(runID, e.Seq)
			return words("plan", n.plan, "starts", marked(b.Mark))
		}
	case *journal.BranchEnded:
		if b.Status == journal.Stopped {
			return "plan stopped"
		}
	case *journal.CallEnded:
		if b.Status != journal.Succeeded {
			return words(name, string(b.Status), marked(b.Mark))
		}
	case *journal.RequestOpened:
		return n.request(b.Request)
	case *journal.RequestAnswered:
		if b.Decision == journal.Expire {
			return "expired"
		}
		if b.Decision == journal.Remind || b.Decision == journal.Escalate {
			return b.String()
		}
	case *journal.TimerSet:
		return words("sleeps", n.until(b.Until), problem(b.Retry))
	case *journal.StepFailing:
		return words("will fail", problem(b.Error))
	case *journal.Told, *journal.Shortened:
		return e.Type() + " " + string(value.Encode(b))
	case *journal.RequestWithdrawn, *journal.RunResumed, *journal.PlanResumed, *journal.StepAdmitted:
		return e.Type()
	}
	return ""
}

func (n *narrator) request(r journal.Request) string {
	text := words("asks", string(r.Kind), r.ID, r.Tool, string(value.Encode(r.Arguments)))
	if r.Tool == "" {
		text = words("asks", string(r.Kind), r.ID, fmt.Sprintf("%q", r.Message))
	}
	text = words(text, list("fixed", r.Fixed), list("external", r.External), list("by", r.By))
	for _, item := range r.Items {
		text += fmt.Sprintf(" (item %d: %s %s)", item.Number, item.Name, item.Value)
	}
	if why, ok := strings.CutPrefix(r.Message, "Call "+r.Tool+"? "); ok {
		text += " (" + why + ")"
	}
	if r.Quorum > 1 {
		text += fmt.Sprint(" quorum ", r.Quorum)
	}
	if r.ExpiresAt != nil {
		text += " within " + n.until(*r.ExpiresAt)
	}
	return text
}

func (n *narrator) command(command machine.Command) {
	switch c := command.(type) {
	case machine.CallModel:
		n.say("CALL model %s", words(cmp.Or(c.Step, "trigger"), strings.TrimPrefix(c.Request.Model, "default"), timeout(c.Timeout, defaults.ModelCall),
			map[bool]string{true: "constrained"}[c.Request.Constrain]))
		for _, offer := range c.Request.Tools {
			if offer.Barred && c.Request.Constrain {
				n.say("  (not %s)", offer.Name)
			}
		}
		if messages := c.Request.Messages; len(messages) > 1 {
			n.message(messages[len(messages)-1])
		}
	case machine.CallTool:
		verb, key := "CALL", ""
		if c.Call.Writes {
			verb, key = "WRITE", "key "+c.Call.Key
		}
		if verdict, err := tool.Decide(c.Call); verdict != tool.Allow {
			n.driver.t.Errorf("the gateway would not make %+v: %v", c.Call, err)
		}
		n.say("%s", words(verb, c.Call.Spec.Name, string(value.Encode(c.Call.Arguments)), key, timeout(c.Timeout, defaults.ToolCall)))
	case machine.ReadFile:
		n.say("READ %s", c.File.ID)
	case machine.Cancel:
		step, _ := n.driver.m.Describe(n.driver.events[c.ID-1])
		n.say("CANCEL %s", cmp.Or(step, "trigger"))
	default:
		n.say("%s", libraryCommand(c))
	}
}

func (n *narrator) message(m chat.Message) {
	if m.Reply != nil {
		n.say("  (a reply with %d calls)", len(m.Reply.Calls))
	}
	for _, r := range m.Results {
		outcome := map[bool]string{true: " error"}[r.IsError]
		n.say("  %s%s: %s", r.Name, outcome, flat(r.Text))
		if r.Image != nil {
			n.say("  (the image %s)", r.Image.ID)
		}
	}
	n.say("  %s", strings.ReplaceAll(m.Text, "\n", "\n  "))
}

func (n *narrator) prompt(r chat.Request) {
	for _, m := range r.Messages {
		n.message(m)
	}
}

func (n *narrator) offer(r chat.Request) {
	n.message(chat.Message{Text: r.System})
	for _, t := range r.Tools {
		n.say("tool %s %s", t.Name, t.Schema)
	}
}

func (n *narrator) view() {
	run := n.driver.m.View()
	n.say("%s", flat(words(string(run.Status), labelled("answer", deref(run.Answer)), labelled("reason", deref(run.Reason)), problem(run.Error), journal.FailedItems(run.FailedItems))))
	if len(run.Fields)+len(run.NoValue) > 0 {
		n.say("%s", words("fields", string(value.Encode(run.Fields)), list("external", run.External)))
	}
	if len(run.NoValue) > 0 {
		n.say("no value %s", value.Encode(run.NoValue))
	}
	var steps, requests []string
	for _, step := range run.Steps {
		steps = append(steps, strings.TrimSuffix(step.ID+":"+string(step.Status), ":succeeded"))
	}
	for _, r := range run.Requests {
		requests = append(requests, r.ID)
	}
	n.say("%s", words(list("steps", steps), list("open", requests)))
	if run.Usage.Calls > 0 {
		n.say("usage %s", value.Encode(run.Usage))
	}
}

func (n *narrator) until(t time.Time) string { return value.Duration(t.Sub(n.driver.now)).String() }

func timeout(given, usual time.Duration) string {
	if given == usual {
		return ""
	}
	return "within " + given.String()
}

func writes(all []journal.Write) string {
	var parts []string
	for _, w := range all {
		parts = append(parts, words(w.Field+"="+string(value.Encode(w.Value)), labelled("because", w.Reason), marked(w.Mark)))
	}
	return words(parts...)
}

func problem(err *journal.Error) string {
	if err == nil {
		return ""
	}
	return "[" + words(err.Code, labelled("in", err.Step)) + ": " + err.Message + "]"
}

func marked(mark value.Mark) string {
	return map[value.Mark]string{value.External: "(external)"}[mark&value.External]
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + " " + text
}

func list(label string, names []string) string { return labelled(label, strings.Join(names, ", ")) }

func flat(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }

func deref(text *string) string { return *cmp.Or(text, new("")) }

func words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
