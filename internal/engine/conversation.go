package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/trigger"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// Chats keeps conversations. Each belongs to an owner, which is any name: a user's, or one with a colon such
// as visitor:ID. To another owner, a conversation does not exist. The caller has proved who the owner is.
type Chats struct{ engine *Engine }

// A Partner is the workflow that messages go to.
type Partner struct {
	Program *machine.Program
	Launch  runner.Launch // with no more than its Program, Workflow and Version
	Trial   Trial
}

// Published returns a workflow's published version, if that is an active chat. The caller decides by its trigger who may write.
func (c Chats) Published(ctx context.Context, name string) (Partner, error) {
	launch, _, err := c.engine.public(ctx, name, workflow.Chat)
	if err != nil {
		return Partner{}, err
	}
	program, err := c.engine.Runner.Program(ctx, launch.Program)
	return Partner{Program: program, Launch: launch}, err
}

// Public is Published, for a chat in which anyone may write.
func (c Chats) Public(ctx context.Context, name string) (Partner, error) {
	partner, err := c.Published(ctx, name)
	if err == nil && !partner.Program.Workflow.Trigger.Public {
		return Partner{}, notPublic(workflow.Chat)
	}
	return partner, err
}

// A Message is what someone has written.
type Message struct {
	Owner string
	// Sender is the run's starter: a user's name, or one with a colon for anyone else. It is the owner by default.
	Sender string
	// Conversation is one of the owner's, or "" to begin one.
	Conversation string
	// Sole puts it in the owner's only conversation with the workflow, as for a thread. That is begun if need be.
	Sole bool

	Text  string
	Files []any // each as in Values, or an Upload whose bytes the caller has staged
	// History, unless nil, stands in for the conversation's own.
	History []Said

	// Delivery, if set, makes the owner's later messages with the same one get the first one's run.
	Delivery string
	Receipt  *store.Receipt
}

// Said is an earlier exchange that a caller has kept.
type Said struct {
	Message string `json:"message"`
	Reply   string `json:"reply,omitempty"`
}

// Sent is a message that is on disk. The caller closes the watcher, which is its run's.
type Sent struct {
	*runner.Watcher
	Conversation string
}

// mostFiles is how many one message may bring.
const mostFiles = 20

// Send starts the run of a message.
func (c Chats) Send(ctx context.Context, to Partner, m Message) (_ *Sent, err error) {
	e, w, launch := c.engine, to.Program.Workflow, to.Launch
	switch {
	case w.Trigger.Type != workflow.Chat:
		return nil, invalid("%s is no chat: its trigger is %s", w.Name, w.Trigger.Type)
	case strings.TrimSpace(m.Text) == "" && len(m.Files) == 0:
		return nil, invalid("the message is empty")
	case len(m.Files) > mostFiles:
		return nil, fault.New(fault.TooLarge, "a message takes at most %d files", mostFiles)
	}
	conversation := store.Conversation{ID: m.Conversation, Workflow: cmp.Or(launch.Workflow, w.Name), Owner: m.Owner, Test: to.Trial.Test, Title: title(m.Text)}
	if m.Sole {
		conversation.ID = SoleConversation(conversation.Workflow, m.Owner)
	} else if m.Conversation == "" {
		conversation.ID = store.NewID(time.Now())
	}
	given := Values{Input: map[string]any{workflow.MessageField: m.Text, workflow.FilesField: m.Files}}
	if launch.Start, err = e.Runs.ByHand(cmp.Or(m.Sender, m.Owner), to.Program, given, nil, to.Trial); err != nil {
		return nil, err
	}
	launch.Start.Filter, launch.Start.Chat = true, journal.Chat{Conversation: conversation.ID, Owner: m.Owner, History: remembered(m.History, w.Trigger.History)}
	setField(&launch.Start, workflow.ConversationField, conversation.ID)
	launch.With, launch.Receipt = []store.Write{conversation.Add(m.Sole || m.Conversation == "")}, m.Receipt
	if m.Delivery != "" {
		launch.Key = trigger.Key(conversation.Workflow, "chat", m.Owner, m.Delivery)
	}
	watcher, err := e.Runs.Start(ctx, to.Program, launch)
	if code := knownCode(err); code != "" && code != fault.NotFound && journal.Stranger(launch.Start.Starter) {
		e.Log.Error("take a message", "workflow", w.Name, "error", err) // it tells of the set-up
		return nil, fault.New(fault.Conflict, "this chat cannot answer just now; please try again later")
	} else if err != nil {
		return nil, err
	}
	e.Runner.Wake(watcher.ID) // it was put away to learn whose turn it is
	if m.Delivery == "" {
		return &Sent{watcher, conversation.ID}, nil
	}
	first, err := e.Store.Conversations.Exchange(context.WithoutCancel(ctx), watcher.ID)
	if err != nil {
		watcher.Close()
		return nil, err
	}
	return &Sent{watcher, first.Conversation}, nil
}

// SoleConversation returns the id of the conversation that an owner's Sole messages to a workflow are in.
func SoleConversation(workflowID, owner string) string {
	return trigger.Key(workflowID, "conversation", owner)[:32]
}

func title(message string) string {
	return fmt.Sprintf("%.80s", value.Storable(strings.Join(strings.Fields(fmt.Sprintf("%.400s", message)), " ")))
}

// remembered takes all that a caller says of the past as external, since it may have made the replies up.
func remembered(said []Said, most int) []journal.Memory {
	if said == nil {
		return nil
	}
	history := []journal.Memory{}
	for _, s := range said[max(len(said)-most, 0):] {
		history = append(history, machine.Remembered(journal.Memory{Message: s.Message, Reply: s.Reply, Mark: value.External | value.Composed}))
	}
	return history
}

// Get returns one of an owner's conversations.
func (c Chats) Get(ctx context.Context, owner, id string) (*store.Conversation, error) {
	conversation, err := c.engine.Store.Conversations.Get(ctx, id)
	if err == nil && conversation.Owner != owner {
		return nil, store.NoConversation(id)
	}
	return conversation, err
}

// A Transcript is a conversation with its last exchanges, oldest first.
type Transcript struct {
	store.Conversation
	Exchanges []store.Exchange `json:"exchanges"`
	Next      string           `json:"next,omitempty"` // the cursor of the exchanges before these
}

// Read returns a conversation with its last exchanges before a cursor. To follow it from there, use its Revision.
func (c Chats) Read(ctx context.Context, owner, id, cursor string, limit int) (*Transcript, error) {
	conversation, err := c.Get(ctx, owner, id)
	if err != nil {
		return nil, err
	}
	exchanges, err := c.engine.Store.Conversations.Exchanges(ctx, id, cursor, limit+1)
	t := &Transcript{Conversation: *conversation, Exchanges: append([]store.Exchange{}, exchanges...)}
	if len(exchanges) > limit {
		t.Exchanges, t.Next = exchanges[1:], exchanges[1].Run
	}
	return t, err
}

// Follow reports each exchange that changes after a revision, and the text of replies as it comes. It
// returns when ctx ends, report fails or the conversation is deleted.
func (c Chats) Follow(ctx context.Context, owner, id string, revision int, report func(runner.ChatUpdate) error) error {
	if _, err := c.Get(ctx, owner, id); err != nil {
		return err
	}
	return c.engine.Runner.FollowConversation(ctx, id, revision, report)
}

// Answer answers what a run has asked its sender in a conversation, who is the answer's By. It never decides
// an approval, nor anything that is addressed to others. The caller then wakes or carries the request's run.
func (c Chats) Answer(ctx context.Context, owner, id, requestID string, answer Answer) error {
	if _, err := c.Get(ctx, owner, id); err != nil {
		return err
	}
	run, _ := journal.SplitID(requestID)
	exchange, err := c.engine.Store.Conversations.Exchange(ctx, run)
	var request *store.Request
	if err == nil {
		request, err = c.engine.Runner.Request(ctx, requestID)
	}
	switch {
	case fault.CodeOf(err) == fault.NotFound || err == nil && (exchange.Conversation != id || !request.ForSender()):
		return fault.New(fault.NotFound, "there is no question %s in this conversation", requestID)
	case err != nil:
		return err
	case request.Starter != answer.By:
		return fault.New(fault.Forbidden, "this question is for whoever wrote the message")
	}
	request.Receipt, request.Via = answer.receipt, answer.via
	return c.engine.Runs.Answer(ctx, request, answer)
}

// Delete deletes a conversation with its runs, and first stops those that have not ended.
func (c Chats) Delete(ctx context.Context, owner, id, by string) error {
	e := c.engine
	if _, err := c.Get(ctx, owner, id); err != nil {
		return err
	}
	// The conversation goes last, so that after a crash it can be deleted again.
	ctx = context.WithoutCancel(ctx)
	runs, err := e.Store.Conversations.Runs(ctx, id)
	if err == nil {
		err = c.removeRuns(ctx, runs, by)
	}
	if err == nil {
		runs, err = e.Store.Conversations.Remove(id, store.AuditEntry{Actor: by, Action: "conversation.delete", Subject: id})
	}
	if err != nil {
		return err
	}
	e.Runner.AnnounceEverywhere(id)
	return c.removeRuns(ctx, runs, by) // of messages that came meanwhile
}

func (c Chats) removeRuns(ctx context.Context, runs []string, by string) error {
	for _, run := range runs {
		err := c.stop(ctx, run, by)
		if err == nil {
			err = c.removeNotes(ctx, run, by)
		}
		if err != nil && fault.CodeOf(err) != fault.NotFound {
			return err
		}
	}
	return c.engine.Store.RemoveRuns(runs)
}

// removeNotes must come before the run is removed, since only its journal says which entries they are.
func (c Chats) removeNotes(ctx context.Context, run, by string) error {
	loaded, err := c.engine.Runner.Load(ctx, run)
	if err != nil {
		return err
	}
	library := c.engine.Store.Library
	for _, note := range loaded.Machine.Talk().Notes() {
		bucket, err := library.Collection(ctx, store.Bucket, note.Bucket)
		if err == nil {
			err = library.RemoveDocument(bucket, note.Entry, store.AuditEntry{Actor: by, Action: "bucket.remove_item", Subject: note.Bucket, Detail: map[string]any{"run": run}})
		}
		if err != nil && fault.CodeOf(err) != fault.NotFound {
			return err
		}
	}
	return nil
}

func (c Chats) stop(ctx context.Context, id, by string) error {
	run, err := c.engine.Store.Run(ctx, id)
	if err != nil || run.Status.Ended() && run.Owner == "" {
		return err
	}
	if err := c.engine.Runs.Stop(ctx, run, by); err != nil {
		return err
	}
	watcher := c.engine.Runner.Carry(id)
	defer watcher.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err = watcher.Await(ctx, func(machine.Summary) bool { return true })
	return err
}

// chatOpening fills the fields of a chat that nobody may give, since a workflow relies on who has written. A test may.
func chatOpening(start *journal.RunStarted, given Values) error {
	for _, name := range given.Names() {
		if !start.Test && (name == workflow.SenderField || name == workflow.ConversationField) {
			return invalid("Pawl fills in %s: leave it out", name)
		}
	}
	for _, write := range []journal.Write{{Field: workflow.SenderField, Value: start.Starter}, {Field: workflow.ConversationField, Value: store.NewID(time.Now())}} {
		if !slices.Contains(given.Names(), write.Field) {
			setField(start, write.Field, write.Value)
		}
	}
	return nil
}

func setField(start *journal.RunStarted, name string, v any) {
	start.Fields = append(slices.DeleteFunc(start.Fields, func(w journal.Write) bool { return w.Field == name }), journal.Write{Field: name, Value: v})
}
