package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"pawl/internal/cli/screen"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/value"
)

// A transcript prints a conversation as it changes.
type transcript struct {
	*env
	shown  map[string]store.Exchange // by run
	pieces string                    // of the reply that is being written

	awaited  string // the run whose answer comes before the next line
	answered string // its request that the last line has answered

	prompted bool        // a line is being read
	prompt   screen.Line // nil without a keyboard
}

func newTranscript(e *env) *transcript {
	return &transcript{env: e, shown: map[string]store.Exchange{}}
}

func (t *transcript) expect(run, answered string) {
	if _, known := t.shown[run]; !known {
		t.shown[run] = store.Exchange{Exchange: journal.Exchange{Run: run, Status: journal.Running}}
	}
	t.awaited, t.answered = run, answered
}

func (t *transcript) awaiting() bool {
	x, expected := t.shown[t.awaited]
	if !expected || slices.ContainsFunc(x.Asides, func(a journal.Aside) bool { return a.Open && a.Request == t.answered }) {
		return expected
	}
	settled := x.Status.Ended() || slices.ContainsFunc(x.Asides, func(a journal.Aside) bool { return a.Open })
	// Only a person has something else to do while a plan is at work.
	return !settled && (x.Notice == "" || t.prompt == nil && x.Status == journal.Running && len(x.Asides) > 0)
}

// asked returns the oldest request that is open.
func (t *transcript) asked() *journal.Aside {
	for _, run := range slices.Sorted(maps.Keys(t.shown)) {
		if i := slices.IndexFunc(t.shown[run].Asides, func(a journal.Aside) bool { return a.Open }); i >= 0 {
			return &t.shown[run].Asides[i]
		}
	}
	return nil
}

func (t *transcript) update(u runner.ChatUpdate) {
	if u.Exchange != nil {
		t.pieces = ""
		t.show(*u.Exchange)
		return
	}
	if t.json || t.prompted || u.Piece.Run != t.awaited {
		return
	}
	if u.Piece.Restart {
		t.pieces = ""
	}
	t.pieces += u.Piece.Text
	t.out.Live(screen.Line{screen.Margin(""), t.pieces})
}

// show prints what is new in an exchange.
func (t *transcript) show(x store.Exchange) {
	before, known := t.shown[x.Run]
	t.shown[x.Run] = x
	if x.Run == t.awaited {
		t.status = map[journal.Status]int{
			journal.Running: exitWaiting, journal.Waiting: exitWaiting, journal.Failed: exitFailed, journal.Denied: exitFailed, journal.Stopped: exitFailed,
		}[x.Status]
	}
	lines := news(before.Exchange, x.Exchange)
	for _, file := range x.Attachments[min(len(before.Attachments), len(x.Attachments)):] {
		size := humanize.Bytes(uint64(file.Size)) //nolint:gosec // a size is not negative
		lines = append(lines, screen.Line{"File: ", screen.Bold(file.Name), screen.Dim(" (" + size + "). To save it: "), t.commandLine("download", x.Run, file.ID)})
	}
	if !known || lines != nil && x.Run != t.awaited {
		lines = slices.Insert(lines, 0, screen.Line{screen.Dim("> " + screen.Brief(x.Message, 200))})
	}
	switch {
	case t.json:
		if x.Status != journal.Running || lines != nil {
			_ = t.out.JSON(x) // the screen keeps the error
		}
	case lines == nil:
		t.out.Live()
	case t.prompted && t.prompt != nil:
		t.log.Say()
		t.out.Print(lines...)
		t.log.Document("> ")
	default:
		t.out.Print(lines...)
	}
	if x.Status == journal.Failed && before.Status != journal.Failed && !t.json {
		t.note(screen.Dim("For the cause: "), t.commandLine("status", x.Run))
	}
}

func news(before, x journal.Exchange) (lines []screen.Line) {
	for _, a := range x.Asides {
		if !slices.ContainsFunc(before.Asides, func(b journal.Aside) bool { return a.Request == b.Request && a.Text == b.Text }) {
			lines = append(lines, asideLine(a))
		}
	}
	if x.Reply != "" && x.Reply != before.Reply {
		lines = append(lines, screen.Line{screen.Margin(""), x.Reply})
		if x.Sources != nil {
			lines = append(lines, screen.Line{screen.Dim("Sources: " + strings.Join(x.Sources, "; "))})
		}
	}
	if x.Notice != "" && x.Notice != before.Notice {
		lines = append(lines, screen.Line{screen.Warn(x.Notice)})
	}
	return lines
}

func asideLine(a journal.Aside) screen.Line {
	line := screen.Line{screen.Margin(""), a.Text}
	for _, input := range a.Form {
		if line = append(line, "\n  ", input.Name, ": "); a.Arguments[input.Name] != nil {
			line = append(line, value.Format(a.Arguments[input.Name]))
		}
	}
	if a.Arguments != nil && a.Form == nil {
		line = append(line, " ", string(value.Encode(a.Arguments)))
	}
	switch {
	case a.Open && a.Kind == journal.Doubt:
		return append(line, screen.Bold(" [done/retry/fail]"))
	case a.Open && a.Form != nil:
		return append(line, "\n", screen.Bold("[yes/no]"), screen.Dim(" To change a field first: /set FIELD=VALUE"))
	case a.Open && a.Kind != journal.Question:
		return append(line, screen.Bold(" [yes/no]"))
	case a.Answer != "":
		return append(line, screen.Dim(" ("+a.Answer+")"))
	case a.Decision != "":
		return append(line, screen.Dim(" ("+string(a.Decision)+")"))
	}
	return line
}
