package machine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// These keep an exchange, and so the cost of each later message, bounded.
const (
	keptAsides       = 20
	keptWrites       = 10
	memoryCharacters = 4000 // of a message or a reply
	detailCharacters = 600  // of a write or an aside
)

// shortWait is the longest that a message sleeps without letting the next one go first.
const shortWait = time.Minute

// Recall asks for the last exchanges of a conversation before that of a run.
type Recall struct {
	ID                int
	Conversation, Run string
	Count             int
}

func (c Recall) header() header { return header{id: c.ID} }

// A Talk is a run's part in its conversation.
type Talk struct {
	m        *Machine
	detached bool             // its agent has replied, and stays only for its plans
	history  []journal.Memory // nil until it is known
	asides   []aside
	writes   []*call
	sources  []string // of the passages that agents have read
}

// An aside is a text that was told, or else a request.
type aside struct {
	text    string
	request *request
}

// Talk returns the run's part in its conversation.
func (m *Machine) Talk() *Talk { return &m.talk }

// Conversation returns the id of the conversation that the run replies in, or "".
func (t *Talk) Conversation() string { return t.m.start.Chat.Conversation }

// owner names whose conversation it is. A run that was started in no conversation is its sender's.
func (t *Talk) owner() string {
	return cmp.Or(t.m.runMock().Owner, t.m.start.Chat.Owner, t.sender(), "run:"+t.m.shownID())
}

// handOn gives a chat that the run calls the run's own sender or conversation.
func (t *Talk) handOn(field string) journal.Write {
	if field == workflow.SenderField {
		return journal.Write{Field: field, Value: cmp.Or(t.sender(), t.owner())}
	}
	return journal.Write{Field: field, Value: cmp.Or(t.own(field), t.m.shownID())}
}

func (t *Talk) sender() string { return cmp.Or(t.own(workflow.SenderField), t.m.starter()) }

// own returns a field of the run's trigger, if that is a chat.
func (t *Talk) own(field string) string {
	if !t.m.program.Workflow.FilledByPawl(field) {
		return ""
	}
	_, held := t.m.root.fields.lookup(field)
	text, _ := held.Value.(string)
	return text
}

func (t *Talk) begin(m *Machine) {
	if t.m, t.history = m, m.start.Chat.History; m.start.Mocks != nil && m.start.Mocks.History != nil {
		t.history = m.start.Mocks.History
	}
}

// Chat returns what a fork or a replay of the run starts with: the same history, and no conversation to reply in.
func (t *Talk) Chat() journal.Chat {
	return journal.Chat{Owner: t.m.start.Chat.Owner, History: t.history}
}

func (c *chain) lacksHistory() bool {
	return c.parent == nil && c.m.talk.history == nil && c.m.talk.Conversation() != "" && c.program.Workflow.Trigger.History > 0
}

func (c *chain) recall() {
	c.command(Recall{ID: c.id, Conversation: c.m.talk.Conversation(), Run: c.m.id, Count: c.program.Workflow.Trigger.History})
}

func (c *chain) recalled(o Outcome) {
	switch {
	case c.interrupted():
	case o.Tool.Status == tool.Done:
		c.emit(&journal.Recalled{History: o.History})
	default:
		c.finish(journal.Failed, failure(codeTool, "read the conversation: %s", o.Tool.Error))
	}
}

// note follows an event that its frame has applied.
func (t *Talk) note(f frame, e journal.Event) {
	switch b := e.Body.(type) {
	case *journal.Recalled:
		t.history = append([]journal.Memory{}, b.History...)
	case *journal.Told:
		if f.(*call).pass.work.(*agent).replies() {
			t.asides = append(t.asides, aside{text: b.Message})
		}
	case *journal.ModelReplied:
		t.noteInterim(f, &b.Reply)
	case *journal.RunResumed:
		t.detached = false
	case *journal.RequestOpened:
		if r := t.m.frames[e.Seq].(*request); r.ForSender() {
			t.asides = append(t.asides, aside{request: r})
		}
	case *journal.Retrieved:
		t.noteSources(b.Text)
	case *journal.CallEnded:
		if c := f.(*call); c.name == knowledgeTool {
			t.noteSources(c.text())
		} else if c.madeWrite() {
			t.writes = latest(append(t.writes, c), keptWrites)
		}
	}
	if len(t.asides) > keptAsides {
		if i := slices.IndexFunc(t.asides, func(a aside) bool { return a.request == nil || a.request.ended() }); i >= 0 {
			t.asides = slices.Delete(t.asides, i, i+1)
		}
	}
}

// noteInterim passes on an answer that an agent gives while its plans are still at work. It answers again once they have ended.
func (t *Talk) noteInterim(f frame, reply *chat.Reply) {
	p, _ := f.(*pass)
	if p == nil {
		return
	}
	a, _ := p.work.(*agent)
	if a == nil || !a.replies() || !slices.ContainsFunc(a.plans, (*plan).running) {
		return
	}
	text := reply.Text
	if len(reply.Calls) == 1 && reply.Calls[0].Name == finishTool {
		arguments, _ := parseArguments(reply.Calls[0].Arguments)
		answer, _ := arguments["answer"].(string)
		text = cmp.Or(answer, text)
	} else if len(reply.Calls) > 0 {
		return
	}
	if t.detached = true; text != "" {
		t.asides = append(t.asides, aside{text: text})
	}
}

// Exchange returns a message's run as its sender sees it, and as later messages' agents read it.
func (t *Talk) Exchange() (journal.Exchange, journal.Memory) {
	m := t.m
	x := journal.Exchange{Run: m.id, At: m.began, Sender: m.start.Starter, Status: m.Status()}
	for _, write := range m.start.Fields {
		switch write.Field {
		case workflow.MessageField:
			x.Message, _ = write.Value.(string)
		case workflow.FilesField:
			x.Files = value.StoredIn(nil, write.Value)
		}
	}
	for _, a := range t.asides {
		x.Asides = append(x.Asides, a.view())
	}
	var mark value.Mark
	if x.Status == journal.Succeeded && m.root.pass != nil {
		x.Reply, mark = t.reply()
		x.Sources = t.cited(x.Reply)
		for _, file := range m.response.Attachments() {
			x.Attachments = append(x.Attachments, journal.Attachment{Stored: file, Picture: journal.IsPicture(file)})
		}
	}
	if x.Reply == "" && x.Attachments == nil {
		x.Notice = t.notice(x.Status)
	}
	return x, t.memory(x, mark)
}

// reply returns the answer of a run that has succeeded, or else what a respond step has said.
func (t *Talk) reply() (string, value.Mark) {
	answer, mark := t.m.root.answer()
	if a, ok := t.m.root.pass.work.(*agent); ok && a.replies() { // also with next: end
		answer, mark = a.answer, a.mark
	}
	if r := t.m.response; answer == "" && r != nil && r.Body != nil {
		return value.Format(r.Body), value.External
	}
	return answer, mark
}

func (a aside) view() journal.Aside {
	r := a.request
	if r == nil {
		return journal.Aside{Text: a.text}
	}
	view := journal.Aside{Text: r.Message, Request: r.ID, Kind: r.Kind, Open: !r.ended(), Tool: r.Tool, Arguments: r.Arguments, Form: r.Form}
	if r.Answer != nil {
		view.Decision, view.Answer = r.Answer.Decision, r.Answer.Text
	}
	return view
}

// The notices name no step, tool, person or cause, since a visitor reads them.
var notices = map[journal.Status]string{
	journal.Succeeded: "This is done.",
	journal.Failed:    "Something went wrong, so there is no answer to this message.",
	journal.Denied:    "This was not approved.",
	journal.Stopped:   "This was stopped.",
	journal.Discarded: "This chat cannot help with that.",
}

func (t *Talk) notice(status journal.Status) string {
	m := t.m
	if status == journal.Succeeded && m.root.pass != nil {
		status = m.root.pass.status // on_deny and on_error may lead to the end
	}
	if status.Ended() {
		return notices[status]
	}
	for _, id := range m.open {
		if r := m.frames[id].(*request); r.Kind == journal.Approval && !r.ForSender() {
			return "This is waiting for approval. The outcome will appear here."
		} else if !r.ForSender() {
			return "This is waiting for someone to look at it. The outcome will appear here."
		}
	}
	if len(m.open) == 0 && t.MakesWay() {
		return "This will take a while. The outcome will appear here."
	}
	return ""
}

func (t *Talk) memory(x journal.Exchange, mark value.Mark) journal.Memory {
	memory := journal.Memory{Sender: x.Sender, Message: x.Message, Reply: x.Reply, Notice: x.Notice, Mark: mark}
	for _, file := range x.Files {
		memory.Files = append(memory.Files, file.Name)
	}
	for _, file := range x.Attachments {
		memory.Reply, memory.Mark = strings.TrimSpace(memory.Reply+"\n[Attached: "+file.Name+"]"), memory.Mark|value.External
	}
	for _, a := range x.Asides {
		kept := journal.Aside{Kind: a.Kind, Text: clipped(a.Text, detailCharacters), Decision: a.Decision, Answer: clipped(a.Answer, detailCharacters)}
		memory.Asides = append(memory.Asides, kept)
	}
	for _, c := range t.writes {
		memory.Writes = append(memory.Writes, clipped(c.name+" "+string(value.Encode(c.disclosed())), detailCharacters))
	}
	if memory.Asides != nil || memory.Writes != nil {
		memory.Mark |= value.External // the message had a part in them
	}
	return Remembered(memory)
}

// disclosed returns the arguments of a write that a later agent may read: those that a model chose. What
// the workflow has fixed or filled in may be nobody's business.
func (c *call) disclosed() map[string]any {
	shown := map[string]any{}
	if c.pass.step.Agent == nil {
		return shown
	}
	for name, v := range c.current() {
		if c.spec == nil {
			shown[name] = v
		} else if _, fixed := c.binding().Fixed[name]; !fixed {
			shown[name] = v
		}
	}
	return shown
}

// Remembered cuts an exchange to what is kept of it in a history.
func Remembered(memory journal.Memory) journal.Memory {
	memory.Message, memory.Reply = clipped(memory.Message, memoryCharacters), clipped(memory.Reply, memoryCharacters)
	return memory
}

func clipped(text string, room int) string {
	if kept, rest := cut(text, room); rest != "" {
		return kept + " […]"
	}
	return text
}

// MakesWay reports whether the run takes so long that its conversation's next message is to go first.
// The pause before a call is tried again is no such wait.
func (t *Talk) MakesWay() bool {
	m := t.m
	if t.Conversation() == "" || t.detached || m.Status() != journal.Waiting {
		return t.detached
	}
	next := m.timers.next()
	return len(m.open) > 0 || next.IsZero() || next.Sub(m.last) > shortWait
}

// SourceLine begins each passage in the result of a SearchKnowledge.
const SourceLine = "Source: "

func (t *Talk) noteSources(passages string) {
	for passage := range strings.SplitSeq(passages, "\n\n") {
		head, _, _ := strings.Cut(passage, "\n")
		if source, is := strings.CutPrefix(head, SourceLine); is && strings.Contains(source, ": ") && !slices.Contains(t.sources, source) {
			t.sources = append(t.sources, source)
		}
	}
}

// cited returns the sources that were read and that a reply names: a document with those of its sections
// that are named too, or else alone.
func (t *Talk) cited(reply string) (cited []string) {
	reply = strings.ToLower(reply)
	named := func(name string) bool { return name != "" && strings.Contains(reply, strings.ToLower(name)) }
	var documents []string
	for _, source := range t.sources {
		_, place, _ := strings.Cut(source, ": ")
		document, section, _ := strings.Cut(place, " > ")
		if !named(document) {
			continue
		}
		if parts := strings.Split(section, " > "); named(parts[len(parts)-1]) {
			cited = append(cited, place)
		}
		documents = append(documents, document)
	}
	for _, document := range documents {
		if !slices.ContainsFunc(cited, func(place string) bool { return place == document || strings.HasPrefix(place, document+" > ") }) {
			cited = append(cited, document)
		}
	}
	return cited
}
