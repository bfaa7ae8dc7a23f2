package app_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/messengertest"
	"pawl/internal/testenv"
)

type written = messengertest.Written

// parrot repeats the message, and says whether it has heard of a teapot before.
func parrot(r modeltest.Request) modeltest.Reply {
	earlier, input, _ := strings.Cut(r.Messages[0].Content, "# Input\n")
	return modeltest.Say(fmt.Sprintf("<!channel> teapot=%t %s", strings.Contains(earlier, "teapot"), strings.Join(strings.Fields(input), " ")))
}

const parrotSteps = "steps: {answer: {agent: 'Help {{ sender }} with the {{ message }} and the {{ files }}.'}}"

func (r *staffRoom) chat(keys, rest string) {
	r.t.Helper()
	r.Install("desk", "name: desk\ndescription: Helps.\ntrigger: {type: chat, via: "+r.bot.Kind+", "+keys+"}\n"+rest)
}

// says writes a message, and waits for one with some texts.
func (r *staffRoom) says(w written, texts ...string) messengertest.Message {
	r.t.Helper()
	r.bot.Write(w)
	return r.bot.Await(texts...)
}

func (r *staffRoom) hasRuns(want int) {
	r.t.Helper()
	r.bot.Acknowledged()
	list, err := r.Runs.List(r.Ctx, app.RunsInput{})
	if apptest.OK(r.t, err); len(list.Runs) != want {
		r.t.Errorf("there are %d runs, want %d", len(list.Runs), want)
	}
}

func TestAChatOrAThreadIsAConversation(t *testing.T) {
	inEachMessenger(t, parrot, func(t *testing.T, r *staffRoom) {
		r.chat("public: true", parrotSteps)
		if reply := r.says(written{From: "1", Text: "My teapot <broke> & leaks"}, "teapot=false", "leaks"); reply.Chat != "1" || reply.Thread != "" {
			t.Errorf("the reply is %+v", reply)
		}
		r.bot.Repeat()
		r.says(written{From: "1", Text: "second", FileName: "receipt.txt", File: "Paid in full"}, "teapot=true", "second", "receipt.txt")
		r.says(written{From: "2", Text: "third"}, "teapot=false", "third")

		r.bot.Write(written{From: "1", Chat: "-7", Text: "overheard"})
		r.bot.Write(written{From: "1", Chat: "-7", Thread: "900", Text: "overheard"})
		r.says(written{From: "1", Chat: "-7", Thread: "900", Text: "fourth teapot", Mention: true}, "teapot=false", "fourth")
		reply := r.says(written{From: "2", Chat: "-7", Thread: "900", Text: "fifth"}, "teapot=true", "fifth")
		if reply.Chat != "-7" || reply.Thread != "900" {
			t.Errorf("the reply is %+v", reply)
		}
		if r.hasRuns(5); len(r.bot.Messages()) != 5 {
			t.Errorf("the bot has sent %+v", r.bot.Messages())
		}
	})
}

func TestRepliesKeepTheirOrderThroughARateLimit(t *testing.T) {
	long := strings.Repeat("Lorem & ipsum. ", 400)
	model := func(r modeltest.Request) modeltest.Reply { return modeltest.Say(long + parrot(r).Text) }
	inEachMessenger(t, model, func(t *testing.T, r *staffRoom) {
		r.chat("public: true, history: 0", parrotSteps)
		r.bot.Limit()
		r.bot.Write(written{From: "1", Text: "first"})
		r.says(written{From: "1", Text: "second"}, "second")
		var texts []string
		for _, m := range r.bot.Messages() {
			texts = append(texts, m.Text)
		}
		if all := strings.Join(texts, " "); strings.Count(all, long) != 2 || strings.Count(all, "first") != 1 || len(texts) != 6 {
			t.Errorf("the bot has sent %q", texts)
		}
	})
}

func TestABlockedChatHoldsUpNoOther(t *testing.T) {
	inEachMessenger(t, parrot, func(t *testing.T, r *staffRoom) {
		r.chat("public: true", parrotSteps)
		r.bot.Block("1")
		r.bot.Write(written{From: "1", Text: "first"})
		testenv.Eventually(t, "a refusal", func() bool { return strings.Contains(r.Logged.String(), "a notice was not sent") })
		r.says(written{From: "2", Text: "second"}, "second")
		r.says(written{From: "2", FileName: "big.txt", File: strings.Repeat("x", 3000)}, "not taken, since big.txt is too large")
		r.bot.Block("")
		r.bot.Await("first")
		r.hasRuns(2)
	})
}

func TestAChatHasTheHealthOfItsListener(t *testing.T) {
	t.Parallel()
	slack := messengertest.StartSlack(t)
	slack.Settings["app_token"] = "xapp-revoked"
	r := openStaffRoom(t, &slack.Server, parrot)
	r.chat("public: true", parrotSteps)
	testenv.Eventually(t, "the cause", func() bool {
		trigger, err := r.Engine.Store.Triggers.Get(t.Context(), "desk")
		return err == nil && r.Engine.Triggers.Status(trigger) == "failing" && strings.Contains(trigger.Error, "invalid_auth")
	})
}

func TestByAndPublicSayWhoMayWrite(t *testing.T) {
	inEachMessenger(t, parrot, func(_ *testing.T, r *staffRoom) {
		r.link(r.addUser("ann", auth.Requester, "sales"), "1")
		r.link(r.addUser("bob", auth.Requester), "2")
		r.chat("by: [sales]", parrotSteps)
		r.says(written{From: "9", Text: "hello"}, "This chat is for Pawl's users. Link your account at https://pawl.example/linked-accounts")
		r.says(written{From: "2", Text: "hello"}, "This chat is not for bob.")
		r.says(written{From: "1", Chat: "-7", Thread: "900", Text: "hello", Mention: true}, "hello", "ann")
		r.bot.Write(written{From: "2", Chat: "-7", Thread: "900", Text: "me too"})
		r.hasRuns(1)
	})
}

func TestAStrangerIsLimitedLikeAForm(t *testing.T) {
	t.Parallel()
	r := openStaffRoom(t, &messengertest.StartTelegram(t).Server, parrot)
	r.chat("public: true", parrotSteps)
	limit := r.Engine.Snapshot().Config.Server.FormsPerMinute
	for range 3 * limit {
		r.bot.Write(written{From: "1", Text: "again"})
	}
	r.bot.Await("too many messages")
	r.says(written{From: "2", Text: "another"}, "another")
	list, err := r.Runs.List(r.Ctx, app.RunsInput{})
	if apptest.OK(t, err); len(list.Runs) <= limit || len(list.Runs) > 2*limit {
		t.Errorf("there are %d runs at a limit of %d", len(list.Runs), limit)
	}
}

func TestASenderConfirmsAndStaffApprove(t *testing.T) {
	inEachMessenger(t, nil, func(t *testing.T, r *staffRoom) {
		r.link(r.addUser("ann", auth.Approver), "1")
		r.chat("public: true", `fields: {amount: {type: number, default: 5}}
steps:
  sure: {confirm: "Refund {{ message }}?", form: [amount], on_confirm: pay}
  pay: {action: shop.refund, with: {amount: "{{ amount }}"}, approval: true, next: done}
  done: {respond: {body: "Paid {{ amount }}."}}
`)
		prompt := r.says(written{From: "5", Chat: "-7", Thread: "900", Text: "A-1", Mention: true}, "Refund A-1?", "amount: 5")
		r.refused("6", prompt, "Confirm", "for whoever wrote the message")
		r.bot.Press("5", prompt, "Confirm")
		r.bot.Repeat()
		if closed := r.bot.Await("Refund A-1?", "Confirmed."); closed.ID != prompt.ID || len(closed.Buttons) > 0 {
			t.Errorf("the prompt has become %+v", closed)
		}
		r.bot.Await("This is waiting for approval")
		notice := r.bot.Await("desk needs approval")
		inThread := notice
		inThread.Chat, inThread.Thread = prompt.Chat, prompt.Thread
		r.refused("5", inThread, "Approve", "not linked")

		r.says(written{From: "5", Text: "A-2"}, "Refund A-2?")
		r.says(written{From: "5", Text: "No."}, "Refund A-2?", "Declined.")
		r.says(written{From: "5", Text: "A-3"}, "Refund A-3?")
		r.says(written{From: "5", Text: "Amount: lots"}, "stays open", "amount")
		r.bot.Press("1", r.says(written{From: "5", Text: "Amount: 7.50"}, "desk needs approval", "7.5"), "Approve")
		r.bot.Await("Paid 7.5")

		r.bot.Press("1", notice, "Approve")
		if outcome := r.bot.Await("Paid 5."); outcome.Chat != "-7" || outcome.Thread != "900" {
			t.Errorf("the outcome is %+v", outcome)
		}
		if r.hasRuns(3); len(r.shop.Calls("refund")) != 2 {
			t.Errorf("the refunds are %v", r.shop.Calls("refund"))
		}
		if slices.ContainsFunc(r.bot.Messages(), func(m messengertest.Message) bool { return m.Chat != "-100" && strings.Contains(m.Text, "shop.refund") }) {
			t.Errorf("a stranger has seen the request: %+v", r.bot.Messages())
		}
	})
}

func TestTheNextMessageAnswersAQuestion(t *testing.T) {
	model := func(r modeltest.Request) modeltest.Reply {
		if r.Turn() == 0 {
			return modeltest.Use("ask_user", `{"question": "Which order?"}`)
		}
		return modeltest.Say("Noted: " + r.Results()[0])
	}
	inEachMessenger(t, model, func(_ *testing.T, r *staffRoom) {
		r.chat("public: true", "steps: {answer: {agent: 'Help with the {{ message }}.', ask: true}}")
		r.says(written{From: "5", Text: "Where is it?"}, "Which order?", "Your next message here is the answer.")
		r.says(written{From: "5", Text: "A-77"}, "Noted:", "A-77")
		r.bot.Repeat()
		r.bot.Await("Which order?", "Answered.")
		r.hasRuns(1)
	})
}

func TestABotHoldsOneChat(t *testing.T) {
	t.Parallel()
	r := openStaffRoom(t, &messengertest.StartSlack(t).Server, parrot)
	r.chat("public: true", parrotSteps)
	for via, why := range map[string]string{"slack": "the workflow desk already has slack/default", "telegram": "telegram"} {
		_, err := r.Workflows.Save(r.Ctx, app.SaveInput{Name: via, Source: []byte("description: Helps.\ntrigger: {type: chat, via: " + via + "}\n" + parrotSteps)})
		apptest.OK(t, err)
		if _, err = r.Workflows.Publish(r.Ctx, app.Guarded{Name: via}); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("a chat via %s is published with %v", via, err)
		}
	}
}
