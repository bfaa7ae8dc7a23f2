package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"pawl/internal/cli/progress"
	"pawl/internal/cli/screen"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	maxSteps   = 200 // past these, nested steps that succeeded are only counted
	valueWidth = 60
	indent     = screen.Margin("  ")
)

// whole fills in what the view of a large run leaves out.
func (e *env) whole(ctx context.Context, run *machine.Run) error {
	client, err := e.client(ctx)
	if err != nil {
		return err
	}
	return client.Whole(ctx, run)
}

func (e *env) printRun(ctx context.Context, run *machine.Run) error {
	if err := e.whole(ctx, run); err != nil {
		return err
	}
	return e.print(run, func() { e.out.Print(e.runLines(run, true)...) })
}

func (e *env) runLines(run *machine.Run, withSteps bool) []screen.Line {
	kind := " · run "
	if run.Test {
		kind = " · test run "
	}
	lines := []screen.Line{{
		screen.Bold(run.Workflow), " ", progress.Tint(run.Status, string(run.Status)), screen.Warn(label("with", journal.FailedItems(run.FailedItems))),
		screen.Dim(kind + run.ID + usageText(run.Usage)),
	}}
	if len(run.Demo) > 0 {
		lines = append(lines, screen.Line{screen.Warn("It uses " + tool.DescribeDemos(run.Demo...) + ".")})
	}
	section := func(title string, body ...screen.Line) {
		if len(body) > 0 {
			lines = append(append(lines, nil, screen.Line{screen.Dim(title)}), body...)
		}
	}
	if withSteps {
		section("Steps", stepLines(run.Steps)...)
	}
	section("Fields", fieldLines(run)...)
	if run.Response != nil {
		section("Response", screen.Line{"  ", indent, run.Response.String()})
	}
	if run.Answer != nil {
		section("Answer", screen.Line{"  ", indent, strings.TrimSpace(*run.Answer)})
	}
	if run.Reason != nil {
		section("Reason", screen.Line{"  ", indent, *run.Reason})
	}
	if run.Error != nil {
		section("Error"+label("in", journal.Place(run.Error.Step)), screen.Line{"  ", indent, screen.Bad(run.Error.Message), screen.Dim(" [" + run.Error.Code + "]")})
	}
	lines = append(lines, e.requestLines(run.Requests)...)
	lines = append(lines, e.waitLines(run.Waits)...)
	if run.RetryHeld {
		lines = append(lines, nil, screen.Line{screen.Warn("Not sent yet:"), " the call that was answered with retry waits until the run is resumed."})
	}
	if run.Retry != nil {
		lines = append(lines, nil, retryLine(run.Retry))
	}
	if run.Queued != "" {
		lines = append(lines, nil, screen.Line{screen.Warn("Queued:"), " " + run.Queued + "."})
		if run.AtCeiling {
			lines = append(lines, screen.Line{"It goes on at midnight UTC, or when the ceiling is raised. A developer can let it go on now:"}, screen.Line{"  ", e.commandLine("resume", run.ID)})
		}
	} else if len(run.Waits) > 0 && run.Status == journal.Waiting && (run.WakesAt.IsZero() || run.WakesAt.After(time.Now())) {
		return lines
	} else if hint := resumeHint(run, time.Now()); hint != "" {
		lines = append(lines, nil, screen.Line{hint}, screen.Line{"  ", e.commandLine("resume", run.ID)})
	} else if run.Status == journal.Waiting && run.WakesAt.After(time.Now()) {
		lines = append(lines, nil, screen.Line{"It wakes " + progress.When(run.WakesAt) + "."})
	}
	return lines
}

func retryLine(r *machine.Retry) screen.Line {
	what := journal.Place(r.Error.Step) + label("→", r.Tool)
	return screen.Line{screen.Warn(what + " has failed, and its next try is due " + progress.When(r.At) + ":"), " ", r.Error.Message}
}

func resumeHint(run *machine.Run, now time.Time) string {
	overdue := slices.ContainsFunc(run.Requests, func(r journal.Request) bool { return r.Overdue(now) })
	switch {
	case run.SeenAs == machine.Approver:
		return "" // it is not theirs to resume
	case run.Error != nil && run.Error.Code == "rounds":
		return "" // it would only reach the limit again
	case run.Status == journal.Failed, run.Status == journal.Stopped:
		return "To go on from where it ended:"
	case run.Status == journal.Discarded:
		return "To start it anyway:"
	case run.Status.Ended():
		return ""
	case run.Status == journal.Running:
		return "If no other process is carrying it on:"
	case overdue, !run.WakesAt.IsZero() && run.WakesAt.Before(now):
		return "Its time has come, and nothing has carried it on. To do so:"
	case !run.WakesAt.IsZero():
		return "It wakes " + progress.When(run.WakesAt) + ". To carry it on then:"
	}
	return ""
}

func usageText(u machine.Usage) string {
	if u.Calls == 0 {
		return ""
	}
	text := fmt.Sprintf(" · %s, %s tokens", english.Plural(u.Calls, "model call", ""), humanize.Comma(u.InputTokens+u.OutputTokens))
	if u.Cost != nil && u.Unpriced > 0 {
		text += ", at least $" + u.Cost.String()
	} else if u.Cost != nil {
		text += ", $" + u.Cost.String()
	}
	return text
}

func stepLines(steps []machine.Step) []screen.Line {
	var lines []screen.Line
	for _, step := range steps {
		routine := len(steps) > maxSteps && step.Status == journal.Succeeded && strings.Contains(step.ID, "/")
		if routine || len(lines) == maxSteps {
			continue
		}
		detail := string(step.Status)
		if step.Error != nil {
			detail = screen.Brief(step.Error.Message, valueWidth)
		} else if step.Status == journal.Succeeded {
			detail = progress.Took(step.EndedAt.Sub(step.StartedAt)) + label("with", journal.FailedItems(step.FailedItems))
		}
		lines = append(lines, screen.Line{screen.Line{"  ", progress.Sign(step.Status), " ", journal.Place(step.ID)}, screen.Dim(detail)})
	}
	if lines = screen.Table(lines); len(lines) < len(steps) {
		lines = append(lines, screen.Line{screen.Dim("  and " + humanize.Comma(int64(len(steps)-len(lines))) + " more, which --json lists")})
	}
	return lines
}

func fieldLines(run *machine.Run) (lines []screen.Line) {
	for _, name := range slices.Sorted(maps.Keys(run.Fields)) {
		if list, isList := run.Fields[name].([]any); !isList || len(list) > 0 {
			lines = append(lines, screen.Line{"  " + name, screen.Brief(fieldText(run.Fields[name]), valueWidth)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(run.NoValue)) {
		lines = append(lines, screen.Line{"  " + name, screen.Dim(screen.Brief("no value: "+run.NoValue[name], valueWidth))})
	}
	return screen.Table(lines)
}

// fieldText shows files by their names.
func fieldText(v any) string {
	entries, isList := v.([]any)
	if !isList {
		entries = []any{v}
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		file, isFile := value.StoredOf(entry)
		if !isFile {
			return value.Format(v)
		}
		names[i] = file.Name + " (" + humanize.Bytes(uint64(file.Size)) + ")" //nolint:gosec // StoredOf admits no negative size
	}
	return strings.Join(names, ", ")
}
