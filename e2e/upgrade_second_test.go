//go:build unix

package e2e

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/journal"
	"pawl/internal/service/mail/mailtest"
	"pawl/internal/store/storetest"
	"pawl/internal/value"
)

// One run at each kind of wait and request that came with format 2. Those that wait for a value pay for it.
var secondWaits = []keptRun{
	{"event", journal.Waiting, "", "event"},
	{"early", journal.Waiting, "confirmation", "early"}, // its event has come before its wait
	{"letter", journal.Running, "", "letter"},           // a write was under way, and an event in its mailbox
	{"callback", journal.Waiting, "", "callback"},
	{"reply", journal.Waiting, "", "reply"},
	{"code", journal.Waiting, "confirmation", "code"}, // between two such steps
	{"quote", journal.Waiting, "approval", "quote"},   // a webhook that has answered its caller
	{"page", journal.Waiting, "confirmation", "page"},
	{"chat", journal.Waiting, "approval", "chat"},
	{"allowed", journal.Waiting, "", "allowed"}, // on a timer, before a call that an allowance covers
	{"allowance for quote", journal.Waiting, "approval", ""},
	{"gateway/support", journal.Waiting, "approval", "gateway"},
	{"stored", journal.Waiting, "approval", "stored"}, // through a stored connection
	{"held", journal.Running, "", "held"},             // by a Retry-After
	{"queue", journal.Running, "", "ahead behind"},    // behind a run with its concurrency key
	{"ceiling", journal.Running, "", "ceiling"},
	{"large", journal.Waiting, "approval", "large"}, // with 500 steps, and a file in chunks
}

func TestTheSecondVersionsDataFolderOpensWhole(t *testing.T) {
	t.Parallel()
	k := newKept(t)
	k.openFolder(k.unzip("second-version-sqlite.zip"))
	k.secondOpensWhole()
}

func TestTheSecondVersionsPostgresDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	k := newKept(t)
	k.openDump(storetest.StartPostgres(t, "fsync=off").Database(t), k.unzip("second-version-postgres.zip"))
	k.secondOpensWhole()
}

func (k *kept) secondOpensWhole() {
	t := k.t
	imap, smtp := mailtest.Dovecot(t), mailtest.StartSMTP(t, mailtest.SMTPOptions{})
	k.configure("services", "mail", map[string]any{"address": mailtest.Address, "password": mailtest.Password, "imap": imap.URL, "smtp": smtp.URL})
	k.replace("connections", "settings", regexp.MustCompile(`http://[^"]+`), func(string) string { return k.bank.URL })
	k.keepsEveryRow()
	runs := k.find(secondWaits)
	k.pawl("runs", "--field", "word=edoc").exits(0).says(runs["code"].ID) // by the index
	k.pawl("bucket", "list", "notes", "--key", "limit").exits(0).says("9007199254740993.1")
	k.pawl("try", "draft", "renamed", "--show").exits(0).says("the ledger of long ago")

	// Whatever each run waits for comes about.
	h := k.serve()
	k.pawl("signal", "payment", "--key", "A-1", "--payload", `{"for": "event"}`).exits(0)
	callback, err := url.Parse(value.Format(runs["callback"].Fields["word"]))
	k.must(err)
	k.body(http.PostForm(h.URL+callback.RequestURI(), url.Values{"for": {"callback"}}))
	imap.Deliver(t, "From: sales@example.com\nMessage-ID: <reply@example.com>\nIn-Reply-To: <"+value.Format(runs["reply"].Fields["word"])+">\nSubject: reply\n\nYes.\n")
	page := url.Values{"word": {"page"}}
	for _, hidden := range regexp.MustCompile(`type="hidden" name="([^"]+)" value="([^"]*)"`).FindAllStringSubmatch(k.body(http.Get(h.URL+k.visit)), -1) {
		page.Set(hidden[1], hidden[2])
	}
	holds(t, "the visitor's last page", k.body(http.PostForm(h.URL+k.visit, page)), "Thank you, page.")
	k.pawl("publish", "ceiling").exits(0) // the draft has no limit
	k.pawl("bucket", "write", "orders", "polled", "--key", "3").exits(0)
	h.finishAll(secondWaits, runs)

	// Repeats find what was done, and counts go on.
	equal(t, "the answer to a repeated post", h.deliver("once", "{}"), "201 "+value.Format(runs["quote"].Fields["word"]))
	rita := api.Remote(h.URL, k.token)
	call, err := api.CallGateway.Call(t.Context(), rita, app.GatewayCallInput{Name: "support", Tool: "bank_pay", Arguments: map[string]any{"for": "gateway"}})
	h.must(err)
	holds(t, "the repeated call", string(value.Encode(call)), runs["gateway/support"].ID, "succeeded")
	h.desk(k.token).piped("Thanks", "chat", "chat", "--conversation", runs["chat"].Conversation).exits(0)
	holds(t, "the chat's history", k.heard("Thanks"), "Hello", "Pay me back")
	k.pawl("allowance", "list").exits(0).says("calls 2 of 5")
	equal(t, "the large file", k.pawl("download", runs["large"].ID, "ledger.txt", "-o", "-").exits(0).stdout.String() == strings.Repeat("A line.\n", 70_000), true)
	k.pawl("evals", "resume", k.texts(`SELECT id FROM evaluations`)[0]).says("2/2")
	equal(t, "what the model heard of the case that had its score", k.heard("quick case"), "")

	h.soon("the poll and the failure trigger have paid", func() bool {
		return len(k.texts(`SELECT id FROM runs WHERE status = 'succeeded' AND workflow IN ('poll', 'alarm')`)) >= 3 // one of them long ago
	})
	k.notices.expect(t, k.texts(`SELECT MAX(id) FROM runs WHERE workflow = 'failed'`)[0])
	k.paidOnce(secondWaits, "polled", "alarm")
	equal(t, "the repeats of the mail, and of the write that was under way", []int{len(smtp.Mail), len(k.bank.Calls("hang"))}, []int{0, 0})
}

// body returns that of a response, which must be a success.
func (k *kept) body(response *http.Response, err error) string {
	k.t.Helper()
	k.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if k.must(err); response.StatusCode >= http.StatusBadRequest {
		k.t.Fatalf("%s: %s", response.Status, body)
	}
	return string(body)
}
