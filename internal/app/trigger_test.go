package app_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mail/mailtest"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
)

func onBothDatabases(t *testing.T, test func(t *testing.T, database string)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { t.Parallel(); test(t, "") })
	t.Run("Postgres", func(t *testing.T) { t.Parallel(); test(t, storetest.StartPostgres(t).Database(t)) })
}

func triggered(name, trigger string) string {
	return "name: " + name + "\ntrigger: {" + trigger + "}\nsteps: {done: {wait: 0}}"
}

// runsOf waits for a workflow to have at least some runs, and returns them all, oldest first.
func runsOf(t *testing.T, a *apptest.App, workflow string, least int) (runs []*machine.Run) {
	t.Helper()
	var list *app.RunList
	testenv.Eventually(t, fmt.Sprint(workflow, " has ", least, " runs"), func() bool {
		var err error
		list, err = a.Runs.List(a.Ctx, app.RunsInput{Workflow: workflow})
		apptest.OK(t, err)
		return len(list.Runs) >= least
	})
	for _, run := range slices.Backward(list.Runs) {
		runs = append(runs, a.Await(run.ID))
	}
	return runs
}

func triggerOnce(t *testing.T, a *apptest.App, workflow, what string, holds func(app.Trigger) bool) (trigger app.Trigger) {
	t.Helper()
	testenv.Eventually(t, "the trigger "+what, func() bool {
		list, err := a.Workflows.Triggers(a.Ctx, app.TriggersInput{Workflow: workflow})
		apptest.OK(t, err)
		trigger = list.Triggers[0]
		return holds(trigger)
	})
	return trigger
}

func healthy(t app.Trigger) bool { return t.Status == "healthy" }

func fieldOfEach(runs []*machine.Run, name string) (values []string) {
	for _, run := range runs {
		values = append(values, fmt.Sprint(run.Fields[name]))
	}
	return values
}

// On SQLite every server keeps the triggers, so there they race for each tick.
func TestEachTickStartsOneRunAcrossServersAndRepublishing(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, database string) {
		site := apptest.New(t, apptest.Setup{DatabaseURL: database})
		servers := []*apptest.App{site.Serve(), site.Serve(), site.Serve()}
		a := servers[0]
		for i, server := range servers {
			server.Install("tick", triggered("tick", "type: schedule, every: 1s, overlap: allow"))
			runsOf(t, a, "tick", i+1)
		}
		_, err := a.Workflows.Deactivate(a.Ctx, app.Named{Name: "tick"})
		apptest.OK(t, err)
		ticks := fieldOfEach(runsOf(t, a, "tick", 3), "scheduled_at")
		a.Install("clock", triggered("clock", "type: schedule, every: 1s"))
		runsOf(t, a, "clock", 2)
		if after := fieldOfEach(runsOf(t, a, "tick", 3), "scheduled_at"); !cmp.Equal(ticks, slices.Compact(after)) {
			t.Errorf("the ticks were %v when it was deactivated, and the distinct ones are now %v", ticks, after)
		}
	})
}

func TestTicksThatPassWhilePawlIsDown(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{})
	a := site.Serve()
	var due time.Time
	for _, name := range []string{"once", "skip"} {
		a.Install(name, triggered(name, "type: schedule, every: 1s, missed: "+name))
		triggerOnce(t, a, name, "works", healthy)
	}
	apptest.OK(t, a.Close())
	a = site.Open()
	before := map[string]int{}
	for _, name := range []string{"once", "skip"} {
		before[name], due = len(runsOf(t, a, name, 0)), triggerOnce(t, a, name, "works", healthy).NextAt
	}
	time.Sleep(time.Until(due.Add(1100 * time.Millisecond))) // the time that Pawl is down
	for name := range before {
		a.Install(name, triggered(name, "type: schedule, every: 1h, missed: "+name))
	}
	a.Engine.Serve()
	for name, more := range map[string]int{"once": 1, "skip": 0} {
		trigger := triggerOnce(t, a, name, "has gone on", func(t app.Trigger) bool {
			return time.Until(t.NextAt) > 50*time.Minute && (more == 1 || strings.Contains(t.Refusal, "missed"))
		})
		if got := len(runsOf(t, a, name, 0)) - before[name]; got != more {
			t.Errorf("%s has %d more runs: %+v", name, got, trigger)
		}
	}
}

func TestATickIsSkippedWhileTheLastRunHasNotEnded(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{}).Serve()
	a.Install("slow", "name: slow\nfields: {note: text}\ntrigger: {type: schedule, every: 1s, form: [note]}\nsteps: {rest: {wait: 1h}}")
	trigger := triggerOnce(t, a, "slow", "skips a tick", func(t app.Trigger) bool { return t.Refusal != "" })
	runs := runsOf(t, a, "slow", 1)
	if len(runs) != 1 || !strings.Contains(trigger.Refusal, runs[0].ID+" had not ended") || trigger.LastRun != runs[0].ID || !healthy(trigger) {
		t.Fatalf("%d runs, and %+v", len(runs), trigger)
	}
	a.Halt(runs[0].ID)
	runsOf(t, a, "slow", 2)
}

func inboxOf(imap *mailtest.IMAP) string {
	return fmt.Sprintf("services: {mail: {address: %s, password: '${secret:mail}', imap: %q}}\n", mailtest.Address, imap.URL)
}

func storeMailPassword(t *testing.T, a *apptest.App, password string) {
	t.Helper()
	_, err := a.Connections.PutSecret(a.Ctx, app.SecretInput{Name: "mail", Value: password})
	apptest.OK(t, err)
}

func titled(subject string, headers ...string) string {
	return strings.Join(append(headers, "From: customer@example.com", "Subject: "+subject, "Message-ID: <"+subject+"@example.com>", "", "Text."), "\n")
}

func TestEachMailStartsOneRunAcrossServersRestartsAndRenumbering(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, database string) {
		imap := mailtest.Dovecot(t)
		client := imap.Client(t)
		apptest.OK(t, client.Create("Orders", nil).Wait())
		deliver := func(subjects ...string) {
			for _, subject := range subjects {
				imap.File(t, "Orders", titled(subject), time.Now())
			}
		}
		site := apptest.New(t, apptest.Setup{Config: inboxOf(imap), DatabaseURL: database})
		a, source := site.Open(), triggered("orders", "type: email, folder: Orders")
		storeMailPassword(t, a, mailtest.Password)
		deliver("old")
		a.Install("orders", source)
		deliver("early") // before any server runs
		first, second := site.Serve(), site.Serve()
		runsOf(t, a, "orders", 1)
		deliver("b", "c")
		a.Install("orders", source)
		deliver("d")
		runsOf(t, a, "orders", 4)
		apptest.OK(t, first.Close())
		deliver("e")
		runsOf(t, a, "orders", 5)
		apptest.OK(t, second.Close())

		// The folder is restored from a backup, under new numbers.
		apptest.OK(t, client.Delete("Orders").Wait())
		apptest.OK(t, client.Create("Orders", nil).Wait())
		deliver("old", "early", "b", "c", "d", "e", "f")
		site.Serve()
		triggerOnce(t, a, "orders", "has read the last mail", func(trigger app.Trigger) bool { return a.Read(trigger.LastRun).Fields["subject"] == "f" })
		got := slices.Sorted(slices.Values(fieldOfEach(runsOf(t, a, "orders", 6), "subject")))
		if diff := cmp.Diff([]string{"b", "c", "d", "e", "early", "f"}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestMailThatCannotOrShouldNotRunIsListedAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	imap := mailtest.Dovecot(t)
	a := apptest.New(t, apptest.Setup{Config: inboxOf(imap) + "limits: {file_bytes: 5000, value_bytes: 1000}", Model: func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Text(), "furniture") {
			return modeltest.Say("NO: It is an advertisement.")
		} else if strings.Contains(r.Text(), "unjudged") {
			return modeltest.Reply{Status: 401}
		}
		return modeltest.Say("YES")
	}}).Serve()
	storeMailPassword(t, a, mailtest.Password)
	a.Install("orders", triggered("orders", `type: email, when: "{{ subject != 'private' }}", responsibility: Mail about an order`))
	mails := []struct{ raw, reason string }{
		{titled("huge") + strings.Repeat("\nmore", 2000), "larger than the limit of 5.0 kB"},
		{titled("long") + strings.Repeat("\nmore", 400), "larger than the limit of 1.0 kB"},
		{"Just some words.\n", "this is not a mail"},
		{titled("away", "Auto-Submitted: auto-replied"), "automatic reply"},
		{titled("private"), "when does not hold"},
		{titled("furniture"), "It is an advertisement."},
		{titled("unjudged"), ""},
		{titled("order"), ""},
	}
	for i, m := range mails {
		imap.Deliver(t, m.raw)
		run := runsOf(t, a, "orders", i+1)[i]
		if m.reason == "" {
			apptest.Is(t, run, journal.Succeeded)
		} else if apptest.Is(t, run, journal.Discarded); !strings.Contains(*run.Reason, m.reason) {
			t.Errorf("mail %d was discarded since: %s", i, *run.Reason)
		}
	}
	runs := runsOf(t, a, "orders", len(mails))
	if got := fieldOfEach(runs[:2], "subject"); !cmp.Equal(got, []string{"huge", "long"}) {
		t.Errorf("the refused mails are listed as %v", got)
	}
	apptest.Is(t, a.Continue(runs[5].ID), journal.Succeeded)
}

func TestMailThatComesWhileThePasswordIsWrongIsNotLost(t *testing.T) {
	t.Parallel()
	imap := mailtest.Dovecot(t)
	imap.File(t, "", titled("old"), time.Now().Add(-time.Minute))
	a := apptest.New(t, apptest.Setup{Config: inboxOf(imap)}).Serve()
	storeMailPassword(t, a, "not the password")
	a.Install("orders", triggered("orders", "type: email"))
	imap.Deliver(t, titled("new"))
	failing := triggerOnce(t, a, "orders", "fails", func(t app.Trigger) bool { return t.Status == "failing" })
	if !strings.Contains(failing.Error, "refused the sign-in") {
		t.Error(failing.Error)
	}
	storeMailPassword(t, a, mailtest.Password)
	triggerOnce(t, a, "orders", "works", healthy)
	if got := fieldOfEach(runsOf(t, a, "orders", 1), "subject"); !cmp.Equal(got, []string{"new"}) {
		t.Error(got)
	}
}

func TestPublishingNeedsWhatTheTriggerNeedsAndRunningAFileDoesNot(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{}).Open()
	for source, words := range map[string]string{
		triggered("w", "type: email"):                   "services.mail",
		triggered("w", "type: webhook"):                 "a webhook needs a secret",
		triggered("w", "type: webhook, secret: absent"): "pawl secret add absent",
		"name: w\nsteps: {a: {action: mail.send, with: {to: a@example.com, subject: s, body: b}, approval: false}}": "no account to send it",
	} {
		_, err := a.Workflows.Save(a.Ctx, app.SaveInput{Name: "w", Source: []byte(source)})
		apptest.OK(t, err)
		if _, err = a.Workflows.Publish(a.Ctx, app.Guarded{Name: "w"}); fault.CodeOf(err) != fault.Invalid || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
		apptest.Is(t, a.Play(source), journal.Succeeded)
	}
	for trigger, words := range map[string]string{
		"type: schedule, cron: 0 9 * *":          "minute, hour, day, month and weekday",
		"type: schedule, cron: 0 9 30 2 *":       "no time that ever comes",
		"type: webhook, key: id":                 "differs between events",
		"type: webhook, key: '{{ paylaod.id }}'": "did you mean payload",
	} {
		if _, err := a.Runs.Start(a.Ctx, app.StartInput{Source: app.Source{Source: triggered("w", trigger)}}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
