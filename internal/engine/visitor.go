package engine

import (
	"context"
	"io"
	"slices"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/trigger"
)

// visitorSecret is the least length of one: 128 random bits in hex.
const visitorSecret = 32

// A Visitor is someone in a public chat.
type Visitor struct {
	// Owner stands for their secret, which it does not reveal. It differs from chat to chat.
	Owner string
	Partner

	chats Chats
}

// Visitor returns who is in a public chat with a secret. Their browser has made that up, so a
// visitor who has not written costs no row, and needs no cookie.
func (c Chats) Visitor(ctx context.Context, name, secret string) (*Visitor, error) {
	partner, err := c.Public(ctx, name)
	if err != nil {
		return nil, err
	}
	if len(secret) < visitorSecret {
		return nil, fault.New(fault.Unauthenticated, "a visitor sends a random secret of at least %d characters as Pawl-Visitor", visitorSecret)
	}
	return &Visitor{"visitor:" + trigger.Key(partner.Launch.Workflow, "visitor", secret)[:32], partner, c}, nil
}

// Posted names a message's run, and its conversation.
type Posted struct {
	ID           string `json:"id"`
	Conversation string `json:"conversation"`
}

// Send starts the run of the visitor's message.
func (v *Visitor) Send(ctx context.Context, m Message) (*Posted, error) {
	m.Owner = v.Owner
	sent, err := v.chats.Send(ctx, v.Partner, m)
	if err != nil {
		return nil, v.discreet(ctx, err)
	}
	defer sent.Close()
	return &Posted{sent.ID, sent.Conversation}, nil
}

// Answer answers what a run has asked the visitor, and carries it on.
func (v *Visitor) Answer(ctx context.Context, conversation, request string, answer journal.Answer) error {
	answer.By = v.Owner
	if err := v.chats.Answer(ctx, v.Owner, conversation, request, Answer{Answer: answer}); err != nil {
		return v.discreet(ctx, err)
	}
	v.chats.engine.handOver(ctx, request)
	return nil
}

// handOver carries on the run of a request that has been answered, and returns once that has taken the answer.
// The answer is on disk, whatever fails here.
func (e *Engine) handOver(ctx context.Context, request string) {
	run, _ := journal.SplitID(request)
	watcher := e.Runner.Carry(run)
	defer watcher.Close()
	noLonger, cancel := context.WithCancel(ctx)
	cancel()
	_, _ = watcher.Await(noLonger, func(machine.Summary) bool { return false })
}

// File returns a file that goes with a reply in one of the visitor's conversations.
func (v *Visitor) File(ctx context.Context, conversation, run, id string) (int64, func(io.Writer) error, error) {
	if _, err := v.chats.Get(ctx, v.Owner, conversation); err != nil {
		return 0, nil, err
	}
	e := v.chats.engine
	x, err := e.Store.Conversations.Exchange(ctx, run)
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return 0, nil, err
	} else if x.Conversation != conversation || !slices.ContainsFunc(x.Attachments, func(f journal.Attachment) bool { return f.ID == id }) {
		return 0, nil, fault.New(fault.NotFound, "there is no such file in this conversation")
	}
	return e.Triggers.ResponseFile(ctx, run, id)
}

// discreet tells the trigger's health, and not a stranger, what the server's set-up lacks.
func (v *Visitor) discreet(ctx context.Context, refusal error) error {
	e := v.chats.engine
	lack := e.readyFor(v.Program, v.Program.Workflow.Steps)
	if lack == nil || fault.CodeOf(refusal) == fault.NotFound {
		return refusal
	}
	e.Snapshot().keeper.Refused(ctx, v.Launch.Workflow, lack)
	return fault.New(fault.Conflict, "this chat is out of order for now: try again later")
}
