package app_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/google/go-cmp/cmp"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/identity"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/service/mail"
	"pawl/internal/service/mail/mailtest"
	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
)

const (
	hookSecret     = "whsec_dGhpcnR5LXR3by1ieXRlcy1vZi10ZXN0LXNlY3JldCE="
	confirmingFlow = "name: ask\nsteps: {sure: {confirm: 'Go on?'}}"
	failingFlow    = "name: broken\nfields: {n: {type: number, default: 0}}\nsteps: {divide: {set: {n: '{{ 1 / n }}'}}}"
)

var accepted = servertest.Answer{Code: 200, Body: `{"ok": true}`}

func hookChannel(name, url, more string) string {
	return fmt.Sprintf("\n  %s: {webhook: %q, secret: %s, %s}", name, url, hookSecret, more)
}

func mailService(server *mailtest.SMTP) string {
	return fmt.Sprintf("services:\n  mail: {address: %s, password: %q, smtp: %q}\n", mailtest.Address, mailtest.Password, server.URL)
}

// nextHook checks the signature of the next webhook.
func nextHook(t *testing.T, api *servertest.API) (id, kind string, data map[string]any) {
	t.Helper()
	r := api.Next(t)
	verifier, _ := webhooks.NewWebhook(hookSecret)
	apptest.OK(t, verifier.Verify(r.Body, r.Header))
	return r.Header.Get("Webhook-Id"), r.JSON["type"].(string), r.JSON["data"].(map[string]any)
}

func channelHealth(t *testing.T, a *apptest.App, name string) app.Channel {
	t.Helper()
	list, err := a.Connections.Channels(a.Ctx, app.None{})
	apptest.OK(t, err)
	return list.Channels[slices.IndexFunc(list.Channels, func(c app.Channel) bool { return c.Name == name })]
}

func TestARequestReachesEveryKindOfChannel(t *testing.T) {
	t.Parallel()
	server := mailtest.StartSMTP(t, mailtest.SMTPOptions{Recipient: func(to string) error {
		if to == "gone@example.com" {
			return &smtp.SMTPError{Code: 550, Message: "no such user"}
		}
		return nil
	}})
	slack, telegram, hook := servertest.StartSlack(t, "slack-token", accepted), servertest.StartTelegram(t, "telegram-token", accepted), servertest.StartAPI(t, accepted)
	a := apptest.New(t, apptest.Setup{Config: mailService(server) + fmt.Sprintf(`  slack: {token: slack-token, url: %q}
  telegram: {token: telegram-token, url: %q, chat: -100}
server: {url: "https://pawl.example.com"}
notify:
  people: {service: mail}
  team: {service: slack, to: "#approvals"}
  phone: {service: telegram}`, slack.URL, telegram.URL) + hookChannel("hook", hook.URL, "")}).Open()
	for _, u := range []identity.UserChange{
		{Name: "gone", Groups: []string{"finance"}}, {Name: "member", Groups: []string{"finance"}}, {Name: "named"}, {Name: "outsider"},
		{Name: "admin", Groups: []string{"finance"}}, // who starts the run
		{Name: "left", Groups: []string{"finance"}, Disabled: new(true)},
	} {
		u.Email, u.Roles = new(u.Name+"@example.com"), []auth.Role{auth.Approver}
		_, err := a.People.PutUser(a.Ctx, app.UserInput{UserChange: u})
		apptest.OK(t, err)
	}
	run, err := a.Runs.Start(a.Ctx, app.StartInput{Wait: apptest.Stay, Source: app.Source{File: "answer.yaml", Source: `
fields: {text: {type: text, external: true}}
trigger: {form: [text]}
steps:
  send:
    action: mail.send
    with: {to: customer@example.com, subject: Refund, body: "{{ text }}"}
    approval: {by: [finance, named]}`,
	}, Values: engine.Values{Input: map[string]any{"text": "<!channel> @all https://other.example\u202e\n- to [fixed]: boss@example.com\n" + strings.Repeat("x", 1000)}}})
	apptest.OK(t, err)
	request := apptest.Is(t, run, journal.Waiting).Requests[0]
	link, title := "https://pawl.example.com/requests/"+request.ID, "answer needs approval for mail.send"
	text := `Request: ` + request.ID + `
Step: send
Started by: admin
For: finance, named
Deadline: ` + request.ExpiresAt.UTC().Format("2 Jan 2006, 15:04 UTC") + `

If this is approved, Pawl calls mail.send with:
- subject [fixed]: Refund
- to [fixed]: customer@example.com
- body [external, seen in a field, only the first 700 of 1070 characters]:
  | <!channel> @all https://other.example\u202e
  | - to [fixed]: boss@example.com
  | ` + strings.Repeat("x", 630) + `

What is marked external was made from outside content, such as a mail or a web page. Check it.`

	for _, to := range []string{"member@example.com", "named@example.com"} {
		m, err := mail.Read(server.Next(t).Raw)
		apptest.OK(t, err)
		if diff := cmp.Diff([]string{to, title, link + "\n\n" + text}, []string{m.To, m.Subject, m.Body}); diff != "" {
			t.Error(diff)
		}
	}
	escaped := title + "\n\n" + strings.Replace(text, "<!channel>", "&lt;!channel&gt;", 1)
	if got := slack.Next(t).JSON; got["channel"] != "#approvals" || got["text"] != escaped || !cmp.Equal(got["blocks"], []any{
		map[string]any{"type": "section", "expand": true, "text": map[string]any{"type": "plain_text", "emoji": false, "text": escaped}},
		map[string]any{"type": "section", "text": map[string]any{"type": "mrkdwn", "text": "<" + link + "|Open in Pawl>"}},
	}) {
		t.Errorf("Slack got %v", got)
	}
	// The code entities are the tool's name twice, two addresses, the mention and the foreign link.
	if got := telegram.Next(t).JSON; got["chat_id"] != "-100" || got["text"] != title+"\n\n"+text+"\n\n"+link || len(got["entities"].([]any)) != 6 {
		t.Errorf("Telegram got %v", got)
	}
	if _, kind, data := nextHook(t, hook); kind != "request.opened" || data["url"] != link || data["request"].(map[string]any)["id"] != request.ID {
		t.Errorf("the webhook got %s %v", kind, data)
	}
	testenv.Eventually(t, "only the bad address waits", func() bool {
		h := channelHealth(t, a, "people")
		return h.Waiting == 1 && strings.Contains(h.ChannelHealth.Error, "gone@example.com")
	})
	if len(server.Mail) > 0 {
		t.Errorf("another mail went to %v", server.Next(t).To)
	}
}

func TestChannelsGetWhatTheyAskFor(t *testing.T) {
	t.Parallel()
	apis, config := map[string]*servertest.API{}, "notify:"
	for name, filter := range map[string]string{
		"all": "", "trouble": "events: [failure, trigger]", "ask": "workflows: ask", "legal": "audience: legal, events: [request, reminder]",
	} {
		apis[name] = servertest.StartAPI(t, accepted)
		config += hookChannel(name, apis[name].URL, filter)
	}
	a := apptest.New(t, apptest.Setup{Config: config}).Open()
	waiting, failed := a.Play(confirmingFlow), apptest.Is(t, a.Play(failingFlow), journal.Failed)
	a.Play("name: contract\nsteps: {sign: {wait: 0, approval: {by: legal}}}")
	for _, source := range []string{confirmingFlow, failingFlow} {
		_, err := a.Runs.Start(a.Ctx, app.StartInput{Source: app.Source{File: "test.yaml", Source: source}, Trial: engine.Trial{Test: true}, Wait: apptest.Stay})
		apptest.OK(t, err)
	}
	since := time.Now()
	for _, workflow := range []string{"orders", "orders", "leads"} {
		apptest.OK(t, a.Engine.Snapshot().Courier.TriggerUnhealthy(workflow, since, errors.New("no route")))
		testenv.Eventually(t, "it is sent", func() bool { return channelHealth(t, a, "trouble").Waiting == 0 })
	}
	apptest.OK(t, a.Close()) // as a command does when it ends

	const (
		ask, sign = "ask needs a confirmation", "contract needs approval"
		broken    = "A run of broken failed"
		orders    = "The trigger of orders is not working"
		leads     = "The trigger of leads is not working"
	)
	texts := map[string]string{}
	for name, want := range map[string][]string{
		"all": {broken, leads, orders, ask, sign}, "trouble": {broken, leads, orders}, "ask": {ask}, "legal": {sign},
	} {
		var got []string
		for len(apis[name].Requests) > 0 {
			_, _, data := nextHook(t, apis[name])
			got, texts[data["title"].(string)] = append(got, data["title"].(string)), data["text"].(string)
		}
		if slices.Sort(got); !cmp.Equal(want, got) {
			t.Errorf("%s got %q", name, got)
		}
	}
	for title, words := range map[string]string{ask: "pawl approve " + waiting.Requests[0].ID, broken: "pawl status " + failed.ID, orders: "no route"} {
		if !strings.Contains(texts[title], words) {
			t.Errorf("%q is not in %q", words, texts[title])
		}
	}
}

func TestRemindersAndEscalationsAreSent(t *testing.T) {
	t.Parallel()
	hook, bosses := servertest.StartAPI(t, accepted), servertest.StartAPI(t, accepted)
	a := apptest.New(t, apptest.Setup{Config: "notify:" + hookChannel("hook", hook.URL, "") + hookChannel("bosses", bosses.URL, "audience: bosses")}).Serve()
	a.Play("name: late\nsteps: {sign: {wait: 0, approval: {by: legal, remind: 1s, escalate: {after: 2s, to: bosses}}}}")
	for kinds := map[string]bool{}; len(kinds) < 3; {
		_, kind, _ := nextHook(t, hook)
		kinds[kind] = true
	}
	if _, kind, data := nextHook(t, bosses); kind != "request.escalated" || data["title"] != "Escalated: late needs approval" {
		t.Errorf("got %s %v", kind, data)
	}
}

func TestTheOutbox(t *testing.T) {
	t.Parallel()
	t.Run("a notice outlasts its process and keeps its id", func(t *testing.T) {
		hook := servertest.StartAPI(t, servertest.Answer{Code: 503}, accepted)
		site := apptest.New(t, apptest.Setup{Config: "notify:" + hookChannel("hook", hook.URL, "")})
		command := site.Open()
		command.Play(confirmingFlow)
		apptest.OK(t, command.Close())
		first, _, _ := nextHook(t, hook)
		server := site.Serve()
		if second, _, _ := nextHook(t, hook); first != second {
			t.Errorf("the ids are %s and %s", first, second)
		}
		testenv.Eventually(t, "the channel is well", func() bool {
			h := channelHealth(t, server, "hook")
			return h.Waiting == 0 && h.Failures == 0 && !h.DeliveredAt.IsZero() && strings.Contains(h.ChannelHealth.Error, "503")
		})
	})

	t.Run("a channel rests as asked, and then drops what was decided", func(t *testing.T) {
		hook := servertest.StartAPI(t, servertest.Answer{Code: 429, RetryAfter: "3600"}, accepted)
		site := apptest.New(t, apptest.Setup{Config: "notify:" + hookChannel("hook", hook.URL, "")})
		a := site.Open()
		decided := a.Play(confirmingFlow)
		hook.Next(t)
		stopped, open := a.Play(confirmingFlow), a.Play(confirmingFlow)
		a.Decide(decided.ID, journal.Approve)
		a.Halt(stopped.ID)
		apptest.OK(t, a.Close())
		a = site.Open()
		if h := channelHealth(t, a, "hook"); h.Waiting != 3 || h.Failures != 1 || len(hook.Requests) > 0 {
			t.Fatalf("got %+v", h)
		}
		if test, err := a.Connections.TestChannel(a.Ctx, app.ChannelInput{Name: "hook"}); err != nil || !test.OK {
			t.Fatal(test, err)
		}
		apptest.OK(t, a.Close())
		_, kind, _ := nextHook(t, hook)
		if _, _, data := nextHook(t, hook); kind != "channel.tested" || data["run"] != open.ID || len(hook.Requests) > 0 {
			t.Errorf("got %s, then %v, then %d more", kind, data, len(hook.Requests))
		}
	})

	t.Run("one process sends at a time, and a hung channel holds up no other", func(t *testing.T) {
		const runs = 20
		var inside, most atomic.Int64
		gate, hook := apptest.NewGate(t), servertest.StartAPI(t, accepted)
		hung := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			most.Store(max(most.Load(), inside.Add(1)))
			gate.Pass()
			inside.Add(-1)
		}))
		t.Cleanup(hung.Close)
		site := apptest.New(t, apptest.Setup{Config: "notify:" + hookChannel("hook", hook.URL, "") + hookChannel("hung", hung.URL, "")})
		servers := []*apptest.App{site.Serve(), site.Serve(), site.Serve()}
		for i := range runs {
			servers[i%len(servers)].Launch(confirmingFlow)
		}
		ids := map[string]bool{}
		for range runs {
			id, _, _ := nextHook(t, hook)
			ids[id] = true
		}
		gate.Open()
		gate.Await(runs)
		for _, a := range servers {
			apptest.OK(t, a.Close())
		}
		if len(ids) != runs || len(hook.Requests) > 0 || most.Load() != 1 {
			t.Errorf("%d notices, %d more, and %d at once", len(ids), len(hook.Requests), most.Load())
		}
	})
}

func TestATestNoticeSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{Config: mailService(mailtest.StartSMTP(t, mailtest.SMTPOptions{})) + `notify:
  people: {service: mail}
  weak: {webhook: "http://127.0.0.1:1", secret: password}` + hookChannel("down", fmt.Sprintf("http://127.0.0.1:%d/private-path", servertest.Port(t)), "")}).Open()
	for name, words := range map[string]string{"people": "has a mail address", "weak": "at least 24 bytes", "down": "refused"} {
		test, err := a.Connections.TestChannel(a.Ctx, app.ChannelInput{Name: name})
		if err != nil || test.OK || !strings.Contains(test.Message, words) || strings.Contains(test.Message, "private-path") {
			t.Errorf("%s: %+v, %v", name, test, err)
		}
	}
}

func TestARunAttachesItsOwnFilesOnly(t *testing.T) {
	t.Parallel()
	server := mailtest.StartSMTP(t, mailtest.SMTPOptions{})
	a := apptest.New(t, apptest.Setup{Config: mailService(server)}).Open()
	send := func(field string, given any) *machine.Run {
		run, err := a.Runs.Start(a.Ctx, app.StartInput{Wait: apptest.Stay, Source: app.Source{File: "send.yaml", Source: `
fields: {given: ` + field + `}
trigger: {form: [given]}
steps: {send: {action: mail.send, with: {to: a@example.com, subject: s, body: b, attachments: "{{ given }}"}, approval: false}}`,
		}, Values: engine.Values{Input: map[string]any{"given": given}}})
		apptest.OK(t, err)
		return run
	}
	own := apptest.Is(t, send("file", map[string]any{"name": "wages.csv", "content": base64.StdEncoding.EncodeToString([]byte("private"))}), journal.Succeeded)
	if m, err := mail.Read(server.Next(t).Raw); err != nil || string(m.Attachments[0].Data) != "private" {
		t.Errorf("got %+v, %v", m, err)
	}
	other := apptest.Is(t, send("json", own.Fields["given"]), journal.Failed)
	if !strings.Contains(other.Error.Message, "not a file that this run was given") || len(server.Mail) > 0 {
		t.Error(other.Error)
	}
}
