package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/store/storetest"
	"pawl/internal/value"
)

// A keptRun is what is expected of the run of the workflow of that name. `pawl pull` shows its steps.
// Most have made one write before they came to them, and those of format 1 have filled a field.
type keptRun struct {
	name   string
	status journal.Status
	asks   string // the kinds of its open requests
	pays   string // what reaches the bank afterwards
}

// These are in all the kept data: one at every kind of request and timer.
var keptWaits = []keptRun{
	{"approval", journal.Waiting, "approval", "approval"}, // with one of two signatures
	{"confirmation", journal.Waiting, "confirmation", "confirmation"},
	{"doubt", journal.Waiting, "doubt", "doubt"},
	{"question", journal.Waiting, "question", "question"},
	{"nested", journal.Waiting, "approval approval question question", "one two question question"},
	{"plan", journal.Waiting, "approval", "plan"},
	{"stopped", journal.Stopped, "", "stopped"},
	{"wait", journal.Waiting, "", "wait"},
	{"called", journal.Waiting, "", "wait"},
	{"backoff", journal.Waiting, "", "backoff"},
	{"overload", journal.Waiting, "", "overload"},
	{"deadline", journal.Waiting, "approval", "deadline"},
	{"silence", journal.Waiting, "confirmation", "silence"},
	{"escalation", journal.Waiting, "approval", "escalation"},
}

// These are only in the data of the server that was killed.
var keptMidway = []keptRun{
	{"gate", journal.Waiting, "approval", "gate"},
	{"failed", journal.Failed, "", "failed"},
	{"delegated", journal.Waiting, "approval approval", "by-flow by-workflow"}, // an agent's calls of both
	{"background", journal.Waiting, "approval", "plan"},
	{"tools", journal.Running, "", "tools"},         // the model was asked after a read and a write
	{"repair", journal.Running, "", "repair"},       // after a prompt to fill its output
	{"shortened", journal.Running, "", "shortened"}, // after its conversation was too long
	{"library", journal.Waiting, "confirmation", "library"},
	{"crash", journal.Running, "approval", "letter"}, // a write was under way, and an answer in its mailbox
	{"hook", journal.Waiting, "approval", "hook"},
}

func TestTheFirstVersionsBackupIsFinished(t *testing.T) {
	t.Parallel()
	k := newKept(t)
	k.openFolder(map[string][]byte{"pawl.db": k.read("first-version.db")})
	k.finishRuns(keptWaits)
}

func TestTheFirstVersionsDataFolderOpensWhole(t *testing.T) {
	t.Parallel()
	k := newKept(t)
	k.openFolder(k.unzip("first-version-sqlite.zip"))
	k.opensWhole()
}

func TestTheFirstVersionsPostgresDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	k := newKept(t)
	k.openDump(storetest.StartPostgres(t, "fsync=off").Database(t), k.unzip("first-version-postgres.zip"))
	k.opensWhole()
}

func (k *kept) opensWhole() {
	t := k.t
	k.keepsEveryRow()
	k.pawl("knowledge", "search", "handbook", "money").exits(0).says("five days") // by its vector alone
	k.pawl("bucket", "search", "notes", "toaster").exits(0).says("Wants a toaster.")
	k.pawl("skill", "show", "refunds", "SKILL.md").exits(0).says("never more than 500")
	k.pawl("agent", "show", "clerk").exits(0).says("LIBRARY")
	k.pawl("user", "list").exits(0).says("first", "finance", "rita@example.com")
	k.pawl("audit", "--action", "request").exits(0).says("first", "request.approve")
	k.pawl("versions", "pay").exits(0).says("admin")
	k.pawl("design", "--in", "refunds").exits(0).says("It looks the order up, then refunds.")

	h, runs := k.finishRuns(slices.Concat(keptWaits, keptMidway))
	equal(t, "the repaired output", runs["repair"].Fields["wish"], "a kettle")
	equal(t, "the repeats of the write that was under way", len(k.bank.Calls("hang")), 0)
	holds(t, "what the library's agent read", k.heard("LIBRARY"), "One kettle", "within 30 days", "never more than 500", "Wants a toaster.")
	holds(t, "what the agent had heard before", k.heard("TOOLS"), "the ledger of long ago")
	if heard := k.heard("SHORTEN"); strings.Count(heard, endOfLedger) != 1 {
		t.Errorf("of two long results just the last is to be whole: %s", heard)
	}
	k.notices.expect(t, runs["failed"].ID)

	// An old token still is its user's, and the old keys still find their runs.
	rita := api.Remote(h.URL, k.token)
	again, err := api.RunWorkflow.Call(t.Context(), rita, app.RunWorkflowInput{Name: "gate", Key: "once"})
	h.must(err)
	equal(t, "the run of a repeated start", again.ID, runs["gate"].ID)
	equal(t, "the run of a repeated post", k.post(h), runs["hook"].ID)
}

// keepsEveryRow lets Pawl open the data, which must have rows in every table.
func (k *kept) keepsEveryRow() {
	before := k.rows()
	if before["home"] > 0 { // it would make this copy a restored database, and is written anew
		k.must(second(k.db.Exec(`DELETE FROM home`)))
	}
	k.pawl("workflows").exits(0).says("refunds")
	after := k.rows()
	for table, n := range before {
		if n == 0 || after[table] != n {
			k.t.Errorf("the table %s had %d rows, and has %d after the upgrade", table, n, after[table])
		}
	}
	k.prune() // what the runs need is to outlast that
}

// prune deletes the files and programs that nothing is known to use.
func (k *kept) prune() {
	open, where := store.OpenPostgres, k.url
	if k.url == "" {
		open, where = store.OpenSQLite, k.folder()
	}
	s, err := open(k.t.Context(), where)
	k.must(err)
	k.must(second(s.Prune(k.t.Context(), time.Now().Add(time.Hour), 0)))
	k.must(s.Close())
}

// finishRuns serves format 1's data, sees each run to its end, and checks that every payment is made once.
func (k *kept) finishRuns(cases []keptRun) (*host, map[string]*machine.Run) {
	runs := k.find(cases)
	k.pawl("knowledge", "search", "handbook", "parcel").exits(0).says("within 30 days")
	h := k.serve()
	h.finishAll(cases, runs)
	for name, run := range runs {
		equal(k.t, "the field of "+name, value.Format(run.Fields["sum"]), "9007199254740993.1")
	}
	k.run(0, "run", "pay", "--set", "for=today")
	h.stderr.expect(k.t, "workflow=tick")
	k.paidOnce(cases, "today")
	return h, runs
}

// find returns the newest run of each workflow, which must be as it was left.
func (k *kept) find(cases []keptRun) map[string]*machine.Run {
	runs := map[string]*machine.Run{}
	for _, c := range cases {
		var id string
		k.must(k.db.QueryRow(`SELECT MAX(id) FROM runs WHERE workflow = $1`, c.name).Scan(&id))
		run := k.run(0, "status", id)
		var asks []string
		for _, r := range run.Requests {
			asks = append(asks, string(r.Kind))
		}
		slices.Sort(asks)
		equal(k.t, "what "+c.name+" asks", strings.Join(asks, " "), c.asks)
		equal(k.t, "the status of "+c.name, run.Status, c.status)
		runs[c.name] = run
	}
	return runs
}

func (k *kept) serve() *host {
	h := k.host()
	response, err := http.Post(h.URL+api.Prefix+"/session", "application/json", strings.NewReader(`{"name": "admin", "password": "a long password"}`))
	h.must(err)
	h.must(response.Body.Close())
	equal(k.t, "signing in with the old password", response.StatusCode, http.StatusOK)
	h.admin = api.Remote(h.URL, strings.TrimSpace(k.pawl("token", "create", "--user", "admin").exits(0).stdout.String()))
	return h
}

func (h *host) finishAll(cases []keptRun, runs map[string]*machine.Run) {
	signer := api.Remote(h.URL, h.token("second", auth.Approver))
	for _, c := range cases {
		if c.status.Ended() {
			_, err := api.Resume.Call(h.t.Context(), h.admin, app.ResumeInput{ID: runs[c.name].ID, Wait: app.Wait{For: value.Duration(time.Second)}})
			h.must(err)
		}
		run := h.finish(runs[c.name], signer)
		equal(h.t, "the end of "+c.name, []any{run.Status, run.Error}, []any{journal.Succeeded, nil})
	}
}

// paidOnce requires that the bank has had the runs' payments and some others, and nothing more.
func (k *kept) paidOnce(cases []keptRun, want ...string) {
	for _, c := range cases {
		want = append(want, strings.Fields(c.pays)...)
	}
	var paid []string
	for _, call := range k.bank.Calls("pay") {
		paid = append(paid, value.Format(call.Arguments["for"]))
		equal(k.t, "the secret", call.Header.Get("Authorization"), keptSecret)
		if amount, given := call.Arguments["amount"]; given {
			equal(k.t, "the amount", value.Format(amount), "9007199254740993")
		}
	}
	slices.Sort(paid)
	slices.Sort(want)
	equal(k.t, "the payments", paid, want)
	equal(k.t, "the repeats of the doubted write", len(k.bank.Calls("send")), 0)
}

// look brings a run up to date, once it rests.
func (h *host) look(run *machine.Run) *machine.Run {
	h.t.Helper()
	for {
		now, err := api.Run.Call(h.t.Context(), h.admin, app.RunInput{ID: run.ID, Wait: app.Wait{For: value.Duration(time.Second)}})
		h.must(err)
		if *run = *now; run.Status != journal.Running {
			return run
		}
	}
}

// finish says yes to whatever a run asks of a person, and leaves the rest to the clock.
func (h *host) finish(run *machine.Run, signer *api.Client) *machine.Run {
	h.t.Helper()
	open := func(r journal.Request) bool {
		return !r.Overdue(time.Now().Add(time.Minute)) && (len(r.EscalateTo) == 0 || r.Escalated)
	}
	for end := time.Now().Add(patience); !h.look(run).Status.Ended() && time.Now().Before(end); {
		i := slices.IndexFunc(run.Requests, open)
		if i < 0 {
			_, err := api.Run.Call(h.t.Context(), h.admin, app.RunInput{ID: run.ID, Wait: app.Wait{For: value.Duration(time.Minute), After: run.Events}})
			h.must(err)
			continue
		}
		r, client := run.Requests[i], h.admin
		if len(r.By) > 0 {
			client = signer
		}
		_, err := api.Answer.Call(h.t.Context(), client, app.AnswerInput{ID: r.ID, Decision: r.Kind.Decisions()[0], Text: "Yes."})
		h.must(err)
	}
	return run
}
