package app

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pawl/internal/journal"
	"pawl/internal/store"
	"pawl/internal/value"
)

// A client keeps nothing of a reply but its text. So a reply names what it leaves open, and the next request brings that back.
const (
	requestReference = "request"
	waitingReference = "run"
	outcomeReference = "outcome of run"
)

type reference struct{ kind, id, run string }

func cite(kind, id string) string { return "(" + kind + " " + id + ")" }

var referencePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\((` + requestReference + `|` + waitingReference + `|` + outcomeReference + `) ((\w{8,40})(?:-\d+)?)\)`)
})

// referencesIn returns a reply's references, the last first.
func referencesIn(reply string) (references []reference) {
	for _, found := range slices.Backward(referencePattern().FindAllStringSubmatch(reply, -1)) {
		references = append(references, reference{found[1], found[2], found[3]})
	}
	return references
}

// asking puts a confirmation or a question in words.
func asking(asked journal.Aside) string {
	parts, how := []string{asked.Text}, "Answer yes or no."
	if asked.Kind == journal.Question {
		how = "Your next message is the answer."
	} else if len(asked.Form) > 0 {
		var lines []string
		for _, input := range asked.Form {
			shown := "(empty)"
			if v := asked.Arguments[input.Name]; v != nil {
				shown = value.Format(v)
			}
			lines = append(lines, "- "+input.Name+": "+shown)
		}
		parts = append(parts, strings.Join(lines, "\n"))
		how += fmt.Sprintf(" To fill or change a value, put a line such as `%s: …` below your yes.", asked.Form[0].Name)
	}
	return strings.Join(append(parts, how+" "+cite(requestReference, asked.Request)), "\n\n")
}

func lateOutcome(x *store.Exchange) string {
	return "About your earlier message " + cite(outcomeReference, x.Run) + ": " + cmp.Or(x.Outcome(), "It is done.")
}

// endsWith allows for a client that has changed white space, and for that which prose adds.
func endsWith(reply, text string) bool {
	return strings.HasSuffix(strings.Join(strings.Fields(reply), ""), strings.Join(strings.Fields(text), ""))
}

var (
	markup  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`!\[|<[A-Za-z][A-Za-z0-9]{0,15}>?`) })
	mayLoad = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:!|<[A-Za-z0-9]{0,16})$`) })
)

// disarm makes text of what could load something, since front ends render Markdown, some with its HTML.
// Any tag can through an attribute, such as style.
func disarm(found string) string {
	if strings.HasSuffix(found, ">") && !strings.EqualFold(found, "<style>") && !strings.EqualFold(found, "<script>") {
		return found
	}
	return found[:1] + " " + found[1:]
}

// prose joins what a run says into one text that only grows, and loads no image.
type prose struct {
	say   func(string) error
	err   error
	begun bool
	held  string          // may turn out to load something
	draft strings.Builder // what the latest model call has said
}

func (p *prose) write(text string) {
	text, p.begun = p.held+text, p.begun || text != ""
	p.held = mayLoad().FindString(text)
	p.emit(text[:len(text)-len(p.held)])
}

func (p *prose) emit(text string) {
	if text != "" && p.err == nil {
		p.err = p.say(markup().ReplaceAllStringFunc(text, disarm))
	}
}

func (p *prose) close() error {
	p.emit(p.held)
	return p.err
}

func (p *prose) paragraph(text string) {
	if text == "" {
		return
	}
	if p.draft.Reset(); p.begun {
		p.write("\n\n")
	}
	p.write(text)
}

// preview passes on a piece of what a model says. What an earlier call has said cannot be taken back.
func (p *prose) preview(text string, restart bool) {
	if restart || p.draft.Len() == 0 {
		p.draft.Reset()
		text = strings.TrimLeft(text, " \t\r\n")
		p.paragraph(text)
	} else {
		p.write(text)
	}
	p.draft.WriteString(text)
}

// settle adds what the preview lacks of the reply.
func (p *prose) settle(reply string) {
	draft := p.draft.String()
	if rest, continues := strings.CutPrefix(reply, draft); continues && draft != "" {
		p.write(rest)
	} else if strings.TrimSpace(draft) != strings.TrimSpace(reply) {
		p.paragraph(reply)
	}
}
