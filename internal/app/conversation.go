package app

import (
	"context"
	"strconv"

	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
)

// A Message is what a user writes in a chat.
type Message struct {
	Message      string `json:"message"`
	Conversation string `json:"conversation,omitempty"` // left out, the message begins one
	Files        []any  `json:"files,omitempty"`        // each {"name", "content" (base64), "media_type"?}
	// History stands in for the conversation's own, for a caller that keeps it. Oldest first.
	History []engine.Said `json:"history,omitzero"`
	engine.Trial
	Wait
	Key string `json:"-" header:"Idempotency-Key"`
}

// ChatInput is a message to a stored workflow, or with test to its draft.
type ChatInput struct {
	Name string `json:"name"`
	Message
}

// Send starts the run of a message.
func (a Chats) Send(ctx context.Context, in ChatInput) (*machine.Run, error) {
	caller, stored, err := a.findWorkflow(ctx, starting(in.Test), in.Name)
	if err != nil {
		return nil, err
	}
	name := in.Name
	in.Name = stored.ID
	return once(ctx, a.store, stored.ID+"\nchat "+strconv.FormatBool(in.Test), in.Key, in, func(ctx context.Context, in ChatInput) (_ *machine.Run, err error) {
		if err := a.authorizePublished(ctx, startWorkflow, name, stored); err != nil {
			return nil, err
		}
		var to engine.Partner
		if to.Program, to.Launch, err = a.storedProgram(ctx, stored, in.Trial); err != nil {
			return nil, err
		}
		return a.send(ctx, caller, to, in.Message)
	}, a.sameRun(ctx, in.Wait))
}

// ChatTextInput is a message to a workflow's text.
type ChatTextInput struct {
	Source
	Message
}

// SendToText checks a workflow, and starts the run of a message to it.
func (a Chats) SendToText(ctx context.Context, in ChatTextInput) (*machine.Run, error) {
	return once(ctx, a.store, "/chat\n", in.Key, in, func(ctx context.Context, in ChatTextInput) (*machine.Run, error) {
		caller, err := authorize(ctx, runAnything, nil)
		if err != nil {
			return nil, err
		}
		program, err := a.engine.Compile(ctx, a.engine.Parse(in.File, []byte(in.Source.Source)), in.Trial)
		if err != nil {
			return nil, err
		}
		return a.send(ctx, caller, engine.Partner{Program: program}, in.Message)
	}, a.sameRun(ctx, in.Wait))
}

func (a Chats) send(ctx context.Context, caller *auth.Caller, to engine.Partner, m Message) (*machine.Run, error) {
	to.Trial = m.Trial
	sent, err := a.engine.Chats.Send(ctx, to, engine.Message{
		Owner: caller.Person(), Sender: caller.Name, Conversation: m.Conversation, Text: m.Message, Files: m.Files, History: m.History, Receipt: receipt(ctx),
	})
	if err != nil {
		return nil, err
	}
	return m.on(ctx, sent.Watcher)
}

// ConversationsInput selects the caller's conversations with a workflow, or with test those with its draft.
type ConversationsInput struct {
	Name string `json:"name"`
	Test bool   `json:"test,omitempty"`
	Page
}

// ConversationList is a page of conversations, the one with the latest message first.
type ConversationList struct {
	Conversations []*store.Conversation `json:"conversations"`
	Next          string                `json:"next,omitempty"`
}

// List returns the caller's own conversations.
func (a Chats) List(ctx context.Context, in ConversationsInput) (list *ConversationList, err error) {
	caller, stored, err := a.findPublished(ctx, readWorkflows, in.Name)
	if err != nil {
		return nil, err
	}
	list = &ConversationList{}
	list.Conversations, list.Next, err = a.store.Conversations.Of(ctx, caller.Person(), stored.ID, in.Test, in.Cursor, in.size())
	return list, err
}

// ConversationInput selects a conversation's last exchanges.
type ConversationInput struct {
	ID string `json:"id"`
	Page
}

// Get returns one of the caller's conversations.
func (a Chats) Get(ctx context.Context, in ConversationInput) (*engine.Transcript, error) {
	caller, err := authorize(ctx, readRuns, nil)
	if err != nil {
		return nil, err
	}
	return a.engine.Chats.Read(ctx, caller.Person(), in.ID, in.Cursor, in.size())
}

// FollowChatInput selects what changes in a conversation after one of its revisions.
type FollowChatInput struct {
	ID    string `json:"id"`
	After int    `json:"after,omitempty"`
}

// Follow reports the changes in one of the caller's conversations, until ctx ends. It moves no run.
func (a Chats) Follow(ctx context.Context, in FollowChatInput, report func(runner.ChatUpdate) error) error {
	caller, err := authorize(ctx, readRuns, nil)
	if err != nil {
		return err
	}
	return a.engine.Chats.Follow(ctx, caller.Person(), in.ID, in.After, report)
}

// Delete deletes one of the caller's conversations, with its runs. An admin may delete anyone's.
func (a Chats) Delete(ctx context.Context, in Identified) (None, error) {
	caller, err := authorize(ctx, readRuns, nil)
	if err != nil {
		return None{}, err
	}
	owner := caller.Person()
	if may(caller, eraseConversations) {
		conversation, err := a.store.Conversations.Get(ctx, in.ID)
		if err != nil {
			return None{}, err
		}
		owner = conversation.Owner
	}
	return None{}, a.engine.Chats.Delete(ctx, owner, in.ID, caller.Name)
}
