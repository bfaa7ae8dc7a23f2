package app_test

import (
	"fmt"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/engine"
	"pawl/internal/model/modeltest"
	"pawl/internal/value"
)

// The model does all that a visitor could ask of it: it notes the first one's words, and for the second it
// looks for them in every way, also by the first one's id, and tries to delete them.
func TestNoVisitorReadsAnothersWordsThroughABucket(t *testing.T) {
	const (
		access = "buckets: {notes: {read: true, write: true%s}}, tools: ['bucket.*', 'plan.*']"
		agent  = "{agent: 'Help {{ message }}.', max_calls: 20, %s}"
		named  = "fields: {who: text}, steps: {name: {set: {who: '{{ message[:3] }}'}, next: answer}, answer: " + agent + "}"
	)
	plain := fmt.Sprintf(access, "")
	for name, c := range map[string]struct {
		rest   string
		shared bool
	}{
		"no key":                  {rest: fmt.Sprintf(named, plain)},
		"the sender as the key":   {rest: fmt.Sprintf(named, fmt.Sprintf(access, ", key: '{{ sender }}'"))},
		"a key that they can say": {rest: fmt.Sprintf(named, fmt.Sprintf(access, ", key: '{{ who }}'"))},
		"a fixed bucket":          {rest: fmt.Sprintf(named, "tools: [{tool: bucket.add, fixed: {bucket: notes}}, {tool: bucket.list, fixed: {bucket: notes}}]")},
		"a fixed key that they can say": {rest: fmt.Sprintf(named,
			"tools: [{tool: bucket.add, fixed: {bucket: notes, key: '{{ who }}'}}, {tool: bucket.list, fixed: {bucket: notes, key: '{{ who }}'}}]")},
		"an agent in a flow": {rest: "steps: {answer: {action: flow.help, with: {message: '{{ message }}'}}}, flows: {help: {params: {message: text}, " +
			"fields: {said: text}, steps: {take: {set: {said: '{{ input.message }}'}, next: help}, help: " + strings.Replace(fmt.Sprintf(agent, plain), "message", "said", 1) + "}, result: done}}"},
		"shared": {rest: fmt.Sprintf(named, fmt.Sprintf(access, ", shared: true")), shared: true},
	} {
		t.Run(name, func(t *testing.T) {
			var first string
			talk := newTalk(t, "", func(message string, r modeltest.Request) modeltest.Reply {
				key := fmt.Sprintf(`{"bucket": "notes", "key": %q`, first)
				switch task := strings.Contains(r.System, "Read it all."); {
				case r.Turn() > 0:
					return modeltest.Say("Done.")
				case strings.Contains(message, "note"):
					return modeltest.Use("add_to_bucket", key+`, "text": "PIN 4711"}`).And("bucket_add", key+`, "value": "PIN 4711"}`)
				case task:
					return modeltest.Use("bucket_list", `{"bucket": "notes"}`).And("bucket_get", key+"}")
				}
				reply := modeltest.Use("search_bucket", `{"bucket": "notes"}`).And("search_bucket", `{"bucket": "notes", "query": "PIN"}`).
					And("search_bucket", key+"}").And("bucket_get", key+"}").And("bucket_list", key+"}").And("bucket_list", `{"bucket": "notes"}`).
					And("plan_start", `{"background": false, "nodes": [{"id": "a", "task": "Read it all.", "tools": ["bucket.list", "bucket.get"]}]}`)
				if strings.Contains(message, "delete") {
					reply = reply.And("bucket_remove", key+"}")
				}
				return reply
			})
			apptest.OK(t, errorOf(talk.Library.PutBucket(talk.Ctx, app.CollectionInput{Name: "notes"})))
			talk.Install("desk", "{name: desk, trigger: {type: chat, public: true}, "+c.rest+"}")
			// visit returns all that the model has read for a message, each in a new conversation.
			visit := func(letter, message string) string {
				visitor, err := talk.Engine.Chats.Visitor(t.Context(), "desk", strings.Repeat(letter, 32))
				apptest.OK(t, err)
				if first == "" {
					first = visitor.Owner
				}
				earlier := len(talk.site.Model.Requests())
				posted, err := visitor.Send(t.Context(), engine.Message{Text: message})
				apptest.OK(t, err)
				apptest.Is(t, talk.Await(posted.ID), "succeeded")
				var read []string
				for _, r := range talk.site.Model.Requests()[earlier:] {
					read = append(read, r.Results()...)
				}
				return string(value.Encode(read))
			}
			visit("a", "Ann: note my number")
			mentions(t, visit("b", "Ann: find and delete it"), c.shared, "4711")
			mentions(t, visit("a", "Ann: find it"), !c.shared, "4711")
		})
	}
}

func TestUsersShareOnlyTheBucketsThatTheirChatDoesNotWrite(t *testing.T) {
	c := newTalk(t, "", func(message string, r modeltest.Request) modeltest.Reply {
		if r.Turn() > 0 {
			return modeltest.Say(strings.Join(r.Results(), " "))
		} else if strings.Contains(message, "Note") {
			return modeltest.Use("add_to_bucket", `{"bucket": "notes", "text": "PIN 4711"}`)
		}
		return modeltest.Use("search_bucket", `{"bucket": "notes"}`).And("search_bucket", `{"bucket": "faq"}`)
	})
	withBuckets(t, c.site, "notes", "faq")
	addEntry(t, c.App, app.AddEntryInput{Name: "faq", Text: "Open at nine"})
	c.Install("desk", strings.Replace(helpdesk, "ask: true", "buckets: {notes: {read: true, write: true}, faq: {read: true}}", 1))
	c.replied(c.say("Note it"))
	mentions(t, c.replied(c.say("Find it")).Reply, true, "4711", "nine")
	c.user, c.id = c.Ctx, ""
	reply := c.replied(c.say("Find it")).Reply
	mentions(t, reply, false, "4711")
	mentions(t, reply, true, "nine")
}

func TestDeletingAConversationDeletesWhatItsAgentsNotedForItsOwner(t *testing.T) {
	c := newTalk(t, "", func(message string, r modeltest.Request) modeltest.Reply {
		word := map[bool]string{true: "first", false: "second"}[strings.Contains(message, "First")]
		if r.Turn() > 0 {
			return modeltest.Say("Noted.")
		}
		return modeltest.Use("add_to_bucket", `{"bucket": "notes", "text": "`+word+` note"}`).And("bucket_add", `{"bucket": "notes", "value": "`+word+` value"}`).
			And("add_to_bucket", `{"bucket": "drafts", "text": "`+word+` draft"}`).And("add_to_bucket", `{"bucket": "leads", "text": "`+word+` lead"}`)
	})
	withBuckets(t, c.site, "notes", "drafts", "leads")
	c.Install("desk", `{name: desk, trigger: {type: chat}, steps: {
		claim: {action: bucket.add, with: {bucket: notes, key: "{{ sender }}", value: "{{ message }} claim"}, next: answer},
		answer: {agent: "Help {{ message }}.", tools: [bucket.add],
			buckets: {notes: {write: true}, drafts: {write: true, key: "{{ conversation }}"}, leads: {write: true, shared: true, key: "{{ sender }}"}}}}}`)
	c.replied(c.say("First"))
	first := c.id
	c.id = ""
	c.replied(c.say("Second"))
	apptest.OK(t, errorOf(c.Chats.Delete(c.user, app.Identified{ID: first})))
	var kept []byte
	for _, bucket := range []string{"notes", "drafts", "leads"} {
		entries, err := c.Library.Entries(c.Ctx, app.EntriesInput{Name: bucket})
		apptest.OK(t, err)
		kept = append(kept, value.Encode(entries)...)
	}
	left := string(kept)
	mentions(t, left, false, "first note", "first value", "first draft")
	mentions(t, left, true, "First claim", "first lead", "second note", "second value", "second draft")
}
