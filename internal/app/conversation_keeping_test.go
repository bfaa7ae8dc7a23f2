package app_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/runner"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

func TestNoUserReadsAnothersConversation(t *testing.T) {
	c := newTalk(t, helpdesk, refunding)
	run := c.say("Private")
	c.replied(run)
	bob := apptest.As(t, "bob", auth.Requester, auth.Approver)
	for what, err := range map[string]error{
		"read":         errorOf(c.Chats.Get(bob, app.ConversationInput{ID: c.id})),
		"follow":       c.Chats.Follow(bob, app.FollowChatInput{ID: c.id}, nil),
		"write":        errorOf(c.Chats.Send(bob, app.ChatInput{Name: "desk", Message: app.Message{Message: "Hi", Conversation: c.id}})),
		"delete":       errorOf(c.Chats.Delete(bob, app.Identified{ID: c.id})),
		"read the run": errorOf(c.Runs.Get(bob, app.RunInput{ID: run})),
	} {
		if fault.CodeOf(err) != fault.NotFound {
			t.Errorf("%s: %v", what, err)
		}
	}
	for name, posed := range map[string]string{"sender": "ann", "conversation": c.id} {
		_, err := c.Runs.RunWorkflow(bob, app.RunWorkflowInput{Name: "desk", Values: engine.Values{Input: map[string]any{"message": "Hi", name: posed}}})
		mentions(t, fmt.Sprint(err), true, "Pawl fills in "+name)
	}
	if list, err := c.Chats.List(bob, app.ConversationsInput{Name: "desk"}); err != nil || len(list.Conversations) > 0 {
		t.Errorf("bob lists %v, %v", list, err)
	}
}

func TestAChatThatIsCalledHasItsCallersSender(t *testing.T) {
	c := newTalk(t, "", func(_ string, r modeltest.Request) modeltest.Reply {
		if r.Turn() < 2 {
			return modeltest.Use("workflow_inner", []string{`{"message": "Hi", "sender": "boss"}`, `{"message": "Hi"}`}[r.Turn()])
		}
		return modeltest.Say(strings.Join(r.Results(), " "))
	})
	c.Install("inner", "{name: inner, description: Says who., trigger: chat, fields: {who: text}, steps: {a: {set: {who: 'I am {{ sender }} in {{ conversation }}'}}}}")
	c.Install("desk", strings.Replace(helpdesk, "shop.refund", "workflow.inner", 1))
	reply := c.replied(c.say("Be the boss")).Reply
	mentions(t, reply, true, "I am ann in "+c.id)
	mentions(t, reply, false, "I am boss")
}

func TestAConversationTakesOnlySoManyStreams(t *testing.T) {
	c := newTalk(t, helpdesk, refunding)
	c.Await(c.say("Hello"))
	open := 0
	var follow func(runner.ChatUpdate) error
	follow = func(runner.ChatUpdate) error {
		if open++; open > 100 {
			return errors.New("there is no limit")
		}
		return c.Chats.Follow(c.user, app.FollowChatInput{ID: c.id}, follow)
	}
	mentions(t, fmt.Sprint(follow(runner.ChatUpdate{}), open), true, "open in 32 places", "33")
	c.replied(c.say("Again"))
}

func errorOf[T any](_ T, err error) error { return err }

func TestDeletingAConversationStopsAndDeletesItsRuns(t *testing.T) {
	gate := apptest.NewGate(t)
	c := newTalk(t, helpdesk, func(message string, r modeltest.Request) modeltest.Reply {
		if strings.Contains(message, "Slow") {
			gate.Pass()
		}
		return refunding(message, r)
	})
	runs := []string{c.say("Hello"), c.say("Refund it"), c.say("Slow"), c.say("Queued")}
	gate.Await(1)
	followed := make(chan error)
	go func() {
		followed <- c.Chats.Follow(c.user, app.FollowChatInput{ID: c.id}, func(runner.ChatUpdate) error { return nil })
	}()
	apptest.OK(t, errorOf(c.Chats.Delete(c.user, app.Identified{ID: c.id})))
	gone := []error{<-followed, errorOf(c.Chats.Get(c.user, app.ConversationInput{ID: c.id}))}
	for _, run := range runs {
		gone = append(gone, errorOf(c.Runs.Get(c.Ctx, app.RunInput{ID: run})))
	}
	if slices.ContainsFunc(gone, func(err error) bool { return fault.CodeOf(err) != fault.NotFound }) {
		t.Errorf("something is left: %v", gone)
	}
	if inbox, err := c.Requests.Inbox(c.Ctx, app.InboxInput{}); err != nil || len(inbox.Requests) > 0 {
		t.Errorf("the inbox is %v, %v", inbox, err)
	}
}

func TestRetentionCoversConversations(t *testing.T) {
	c := newTalk(t, helpdesk, refunding)
	c.Await(c.say("Old words"))
	refund := c.say("Refund it")
	c.shows(refund, "waiting for approval")
	prune := func() {
		testenv.Eventually(t, "a run is pruned", func() bool { // its driver may still hold it
			pruned, err := c.Engine.Store.Prune(t.Context(), time.Now().Add(48*time.Hour), 24*time.Hour)
			apptest.OK(t, err)
			return pruned.Runs == 1
		})
	}
	prune()
	kept, err := c.Chats.Get(c.user, app.ConversationInput{ID: c.id})
	apptest.OK(t, err)
	mentions(t, string(value.Encode(kept)), false, "Old words")
	mentions(t, string(value.Encode(kept)), true, "Refund it")
	c.Decide(refund, journal.Deny)
	if prune(); fault.CodeOf(errorOf(c.Chats.Get(c.user, app.ConversationInput{ID: c.id}))) != fault.NotFound {
		t.Error("the conversation outlasts its last run")
	}
}

func TestAForkAndAReplayReadTheSameHistoryAndReplyToNobody(t *testing.T) {
	c := newTalk(t, helpdesk, refunding)
	c.replied(c.say("The first"))
	second := c.say("The second")
	c.replied(second)
	c.replied(c.say("The third"))
	before, _ := c.Chats.Get(c.user, app.ConversationInput{ID: c.id})

	fork, err := c.Runs.Resume(c.Ctx, app.ResumeInput{ID: second, From: "answer", Wait: apptest.Stay})
	apptest.OK(t, err)
	apptest.Is(t, fork, journal.Succeeded)
	mentions(t, c.lastPrompt(), true, "The first", "The second")
	mentions(t, c.lastPrompt(), false, "The third", "Someone else")

	replay := func(offline bool) *app.Replay {
		replay, err := c.Workflows.Replay(c.Ctx, app.ReplayInput{Name: "desk", Offline: offline})
		apptest.OK(t, err)
		return replay
	}
	if r := replay(true); r.Same != 3 {
		t.Errorf("the replay is %s", value.Encode(r))
	}
	apptest.OK(t, errorOf(c.Workflows.Save(c.Ctx, app.SaveInput{Name: "desk", Source: []byte(strings.Replace(helpdesk, "trigger: chat", "trigger: {type: chat, history: 1}", 1))})))
	if r := replay(true); r.Same != 2 {
		t.Errorf("with a shorter history, only the third message is to need a model: %s", value.Encode(r))
	}
	replay(false)
	mentions(t, c.lastPrompt(), true, "The second", "The third")
	mentions(t, c.lastPrompt(), false, "The first")
	if after, _ := c.Chats.Get(c.user, app.ConversationInput{ID: c.id}); after.Revision != before.Revision {
		t.Errorf("the conversation has changed: %s", value.Encode(after))
	}
}
