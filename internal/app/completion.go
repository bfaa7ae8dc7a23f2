package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/store"
	"pawl/internal/value"
)

const completionsAddress = "/v1/chat/completions\n"

// repeatWindow is how long after a run's end the same request may still be a retry.
const repeatWindow = 15 * time.Minute

// mostPending bounds the earlier messages whose outcome one request looks up.
const mostPending = 20

// CompletionInput is a message from a client that keeps the history itself, and can show nothing but text.
type CompletionInput struct {
	Name    string
	Text    string
	Files   []any
	History []engine.Said

	Digest string // of the whole request
	Key    string // its Idempotency-Key, if it has one
	Retry  bool   // the client says that it has sent this before
}

// Models returns the chats in which the caller may write.
func (a Chats) Models(ctx context.Context) (chats []Offer, _ error) {
	for page := (Page{}); ; {
		list, err := Workflows(a).Offers(ctx, page)
		if err != nil {
			return nil, err
		}
		chats = append(chats, slices.DeleteFunc(list.Workflows, func(o Offer) bool { return !o.Chat })...)
		if page.Cursor = list.Next; page.Cursor == "" {
			return chats, nil
		}
	}
}

// Model returns one of them.
func (a Chats) Model(ctx context.Context, name string) (*Offer, error) {
	offer, err := Workflows(a).Offer(ctx, Named{Name: value.Storable(name)})
	if err == nil && !offer.Chat {
		return nil, fault.New(fault.NotFound, "%s is no chat: a model is a workflow whose trigger has the type chat", offer.ID)
	}
	return offer, err
}

// Complete answers the question with which the history ends, or else starts the run of a message. Either is on disk when it returns.
func (a Chats) Complete(ctx context.Context, in CompletionInput) (*Completion, error) {
	caller, err := authorize(ctx, startWorkflow, nil)
	if err != nil {
		return nil, err
	}
	model, err := a.Model(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	c := &Completion{chats: a, caller: caller, workflow: model.ID, said: map[string]bool{}}
	if answered, err := c.answer(ctx, in); err != nil || answered {
		return c, err
	}
	if err := c.recall(ctx, in.History); err != nil {
		return nil, err
	}
	return c, c.start(ctx, in)
}

// A Completion is what one request is told of a run.
type Completion struct {
	Run string

	chats                  Chats
	caller                 *auth.Caller
	workflow, conversation string
	answered               string          // the request that the message has answered
	opening                []string        // comes before all else
	question               string          // of an earlier message's run; it comes last
	said                   map[string]bool // the texts of the asides that the client has
}

// exchange returns nil for a run that is not one of the caller's messages to the workflow.
func (c *Completion) exchange(ctx context.Context, run string) (*store.Exchange, error) {
	x, err := c.chats.store.Conversations.Exchange(ctx, run)
	var conversation *store.Conversation
	if err == nil {
		conversation, err = c.chats.engine.Chats.Get(ctx, c.caller.Person(), x.Conversation)
	}
	if fault.CodeOf(err) == fault.NotFound || err == nil && (conversation.Workflow != c.workflow || conversation.Test) {
		return nil, nil
	}
	return &x, err
}

// answer reports whether the message answers a question. An open one has to stand in the last reply in full,
// so a model that copies a request's id cannot have a yes to something else count for it.
func (c *Completion) answer(ctx context.Context, in CompletionInput) (bool, error) {
	if len(in.History) == 0 {
		return false, nil
	}
	last := in.History[len(in.History)-1].Reply
	references := referencesIn(last)
	if len(references) == 0 || references[0].kind != requestReference {
		return false, nil
	}
	x, err := c.exchange(ctx, references[0].run)
	if x == nil || err != nil {
		return false, err
	}
	at := slices.IndexFunc(x.Asides, func(a journal.Aside) bool { return a.Request == references[0].id })
	if at < 0 || x.Asides[at].Open && !endsWith(last, asking(x.Asides[at])) {
		return false, nil
	}
	asked := x.Asides[at]
	answer, is := readAnswer(asked, in.Text)
	if !is {
		return false, nil
	}
	c.Run, c.conversation, c.answered = x.Run, x.Conversation, asked.Request
	for _, earlier := range x.Asides[:at] {
		c.said[earlier.Text] = true
	}
	if !asked.Open {
		if asked.Decision != answer.Decision {
			c.opening = []string{"That question had been closed before this answer came."}
		}
		return true, nil
	}
	if len(in.Files) > 0 {
		err = invalid("an answer cannot have files")
	} else {
		_, err = Requests(c.chats).Answer(ctx, answer)
	}
	switch {
	case fault.CodeOf(err) == fault.Invalid: // it is asked again, where a client would show an error and lose the question
		c.answered, c.opening = "", []string{"That answer was not taken: " + err.Error()}
	case err != nil && !errors.Is(err, store.ErrAnswered):
		return false, err
	}
	return true, nil
}

// recall finds what has come of the messages that the history leaves waiting, for the client and for the agent.
func (c *Completion) recall(ctx context.Context, history []engine.Said) error {
	seen, pending := map[string]bool{}, 0
	for i, said := range slices.Backward(history) {
		for _, reference := range referencesIn(said.Reply) {
			latest := !seen[reference.run]
			if seen[reference.run] = true; !latest || reference.kind == outcomeReference || pending == mostPending {
				continue
			}
			pending++
			x, err := c.exchange(ctx, reference.run)
			switch {
			case err != nil:
				return err
			case x == nil:
			case x.Status.Ended() && reference.kind == waitingReference:
				c.opening = slices.Insert(c.opening, 0, lateOutcome(x))
				history[i].Reply = cmp.Or(x.Reply, x.Notice, said.Reply)
			case openAside(x) != nil && openAside(x).Request != reference.id:
				c.question = asking(*openAside(x))
			}
		}
	}
	return nil
}

// start gives a repeat the first one's run. Clients send no key, so without one the request's digest stands in.
func (c *Completion) start(ctx context.Context, in CompletionInput) (err error) {
	key := cmp.Or(in.Key, in.Digest)
	if in.Key == "" {
		if err := c.forgetUnlessRepeated(ctx, receiptID(c.caller, completionsAddress, key), in.Retry); err != nil {
			return err
		}
	}
	c.Run, err = once(ctx, c.chats.store, completionsAddress, key, in.Digest, func(ctx context.Context, _ string) (string, error) {
		run, err := c.chats.Send(ctx, ChatInput{Name: c.workflow, Message: Message{Message: in.Text, Files: in.Files, History: append([]engine.Said{}, in.History...)}})
		if err != nil {
			return "", err
		}
		c.conversation = run.Conversation
		return run.ID, nil
	}, func(run string) (string, error) {
		x, err := c.chats.store.Conversations.Exchange(ctx, run)
		c.conversation = x.Conversation
		return run, err
	})
	return err
}

// forgetUnlessRepeated lets a request start a new run if the same one's is over, and its client has had the outcome.
func (c *Completion) forgetUnlessRepeated(ctx context.Context, id string, retry bool) error {
	s := c.chats.store
	earlier, err := s.Receipt(ctx, id)
	if earlier == nil || err != nil {
		return err
	}
	run, err := s.Run(ctx, earlier.Made)
	if err != nil || !run.Status.Ended() {
		return err
	}
	told, err := s.Receipt(ctx, toldReceipt(run.ID).ID)
	if err != nil || time.Since(run.UpdatedAt) < repeatWindow && (told == nil || retry) {
		return err
	}
	return s.Receipts.Drop(earlier)
}

// toldReceipt says that a client has had a run's outcome.
func toldReceipt(run string) *store.Receipt { return (&store.Receipt{ID: "told " + run}).ForRun(run) }

// readAnswer reports whether a message answers a question, or has done so. A confirmation takes yes or no,
// and after yes a line such as "amount: 20" for each field of its form that is to change.
func readAnswer(asked journal.Aside, text string) (AnswerInput, bool) {
	answer := AnswerInput{ID: asked.Request}
	if text = strings.TrimSpace(text); asked.Kind == journal.Question {
		answer.Decision, answer.Text = journal.Reply, text
		return answer, asked.Open || asked.Answer == text
	}
	first, rest, _ := strings.Cut(text, "\n")
	yes, err := (&value.Field{Type: value.Boolean}).Parse(strings.TrimRight(first, ".!, \r"))
	if answer.Decision = journal.Deny; err != nil || yes == false {
		return answer, err == nil
	}
	answer.Decision, answer.Arguments = journal.Approve, map[string]any{}
	for line := range strings.Lines(rest) {
		name, typed, isField := strings.Cut(strings.TrimLeft(line, "-* "), ":")
		if isField && asked.Form != nil {
			answer.Arguments[formField(asked, strings.TrimSpace(name))] = strings.TrimSpace(typed)
		} else if strings.TrimSpace(line) != "" { // it may be a condition
			return answer, false
		}
	}
	return answer, true
}

// formField returns the field that a typed name stands for. A phone begins each line with a capital.
func formField(asked journal.Aside, typed string) string {
	name := typed
	for _, input := range asked.Form {
		if input.Name == typed {
			return typed
		} else if strings.EqualFold(input.Name, typed) {
			name = input.Name
		}
	}
	return name
}
