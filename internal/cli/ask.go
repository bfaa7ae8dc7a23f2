package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/progress"
	"pawl/internal/cli/screen"
	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
)

// errLater is a person's choice not to answer now.
var errLater = errors.New("left for later")

// askAll puts each request to the person as it opens, until ctx ends.
func (s *runSession) askAll(ctx context.Context, board *progress.Board, keyboard *screen.Keyboard) {
	ask := func(open context.Context, request journal.Request) {
		if s.hasPassed(request.ID) || s.ask(ctx, open, dialog{log: s.log, keyboard: keyboard, request: request}) {
			s.passOver(request.ID)
		}
	}
	for board.Offer(ctx, ask) {
		continue
	}
	s.asks.Store(false)
}

// ask reports whether the request stays open without this person. The context open ends when the
// request is decided or changed elsewhere.
func (s *runSession) ask(ctx, open context.Context, d dialog) (passed bool) {
	defer s.log.Say()
	for {
		var run *machine.Run
		in, err := d.answer(open)
		if open.Err() != nil {
			return false
		}
		if err == nil {
			in.ID, in.Edits = d.request.ID, &d.request.Edits
			run, err = call(ctx, s.env, api.Answer, in)
		}
		switch {
		case err == nil && run.Cut.Requests != "":
			request, err := call(ctx, s.env, api.Request, app.Identified{ID: in.ID})
			return err != nil || request.Open && len(request.Signatures) > 0
		case err == nil:
			return slices.ContainsFunc(run.Requests, func(r journal.Request) bool { return r.ID == in.ID && len(r.Signatures) > 0 })
		case errors.Is(err, errLater), errors.Is(err, io.EOF):
			return true
		}
		s.note(screen.Bad(err.Error()))
		switch fault.CodeOf(err) {
		case fault.Invalid, fault.TooLarge:
		case fault.Conflict:
			return delay.Sleep(open, 2*time.Second) // unless another answer shows up in the journal soon
		default:
			return true
		}
	}
}

// A dialog gets one answer from the keyboard.
type dialog struct {
	log      *screen.Screen
	keyboard *screen.Keyboard
	request  journal.Request
}

func (d dialog) answer(ctx context.Context) (in app.AnswerInput, err error) {
	d.show(nil)
	switch d.request.Kind {
	case journal.Question:
		in.Text, err = d.keyboard.Decide(ctx, "Your answer", screen.Dim(" (Enter leaves it for later)"), ": ")
		if err == nil && in.Text == "" {
			err = errLater
		}
		return in, err
	case journal.Doubt:
		return d.settle(ctx)
	}
	return d.decide(ctx)
}

func (d dialog) show(edits map[string]any) {
	d.log.Say()
	d.log.Print(card(d.request, edits)...)
}

func (d dialog) settle(ctx context.Context) (in app.AnswerInput, err error) {
	choices, hint := []string{"done", "retry", "fail"}, " (optional)"
	if d.request.Made {
		choices = []string{"done", "fail"}
	}
	if len(d.request.Reads) > 0 {
		hint = " (without it the step fails)"
	}
	choice, err := d.choose(ctx, choices...)
	if in.Decision = journal.Decision(choice); err != nil || in.Decision != journal.Done {
		return in, err
	}
	text, err := d.keyboard.Ask(ctx, "Its result as JSON", screen.Dim(hint), ": ")
	if err == nil {
		in.Result, err = doubtResult(text)
	}
	return in, err
}

func (d dialog) decide(ctx context.Context) (in app.AnswerInput, err error) {
	editable := slices.DeleteFunc(slices.Sorted(maps.Keys(d.request.Arguments)), func(name string) bool {
		return slices.Contains(d.request.Fixed, name)
	})
	choices := []string{"approve", "deny"}
	if d.request.Tool != "" && len(editable) > 0 {
		choices = []string{"approve", "edit", "deny"}
	}
	edits := map[string]any{}
	for {
		switch choice, err := d.choose(ctx, choices...); {
		case err != nil:
			return in, err
		case choice == "approve" && d.request.Form != nil:
			in.Decision = journal.Approve
			in.Arguments, err = d.fill(ctx)
			return in, err
		case choice == "approve":
			return app.AnswerInput{Decision: journal.Approve, Arguments: edits}, nil
		case choice == "deny":
			in.Decision = journal.Deny
			in.Reason, err = d.keyboard.Ask(ctx, "Reason", screen.Dim(" (optional)"), ": ")
			return in, err
		}
		if err := d.edit(ctx, editable, edits); err != nil {
			return in, err
		}
		d.show(edits)
	}
}

func (d dialog) edit(ctx context.Context, names []string, edits map[string]any) error {
	d.log.Say(screen.Dim("Type a new value, or Enter to keep it."))
	for _, name := range names {
		current, edited := edits[name]
		if !edited {
			current = d.request.Arguments[name]
		}
		text, err := d.keyboard.Ask(ctx, "  ", screen.Margin("    ┆ "), screen.Bold(argumentName(name)), screen.Dim(" ("+screen.Brief(value.Format(current), 40)+")"), ": ")
		if err != nil {
			return err
		}
		if text != "" {
			edits[name] = text
		}
	}
	return nil
}

// choose asks until it gets one of the words, or its first letter. There is no default.
func (d dialog) choose(ctx context.Context, words ...string) (string, error) {
	words = append(words, "later")
	var question screen.Line
	for _, word := range words {
		question = append(question, "[", screen.Bold(word[:1]), "]", word[1:], ", ")
	}
	question[len(question)-1] = ": "
	for {
		typed, err := d.keyboard.Decide(ctx, question)
		if err != nil {
			return "", err
		}
		typed = strings.ToLower(typed)
		if synonym := map[string]string{"y": "approve", "yes": "approve", "n": "deny", "no": "deny"}[typed]; synonym != "" {
			typed = synonym
		}
		switch at := slices.IndexFunc(words, func(word string) bool { return typed == word || typed == word[:1] }); {
		case at == len(words)-1:
			return "", errLater
		case at >= 0:
			return words[at], nil
		}
	}
}
