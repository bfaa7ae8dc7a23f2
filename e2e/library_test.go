package e2e

import (
	"bytes"
	"database/sql"
	"encoding/base64"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/model/modeltest"
	"pawl/internal/testenv"
)

func lastText(model *modeltest.Server) string {
	return model.Requests()[len(model.Requests())-1].Text()
}

func TestKnowledgeIsSearchedInEveryRunAndOnRequest(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	model := p.model(modeltest.Turns(modeltest.Use("search_knowledge", `{"query": "送料 \"OR* (%"}`), modeltest.Say("Done.")))
	file := p.write("help.yaml", "fields: {question: text}\ntrigger: {form: [question]}\nsteps: {help: {agent: Help., input: [question], knowledge: [policy]}}")
	p.pawl("check", file).exits(1).says("policy")
	p.pawl("knowledge", "add", "policy", p.write("returns.md", "# Returns\n## Deadline\nParcels go back within 14 days."),
		p.write("送料.html", "<h1>配送</h1><p>送料は全国一律500円です。</p><script>hidden()</script>"), p.write("prices.csv", "item;price\nkettle;19,99\n"),
		p.write("photo.pdf", "\x89PNG\r\n\x1a\n")).exits(2).says("returns.md: added", "photo.pdf cannot be read: it is an image")

	p.run(0, "run", file, "--set", "question=When must I return a parcel?")
	first := model.Requests()[0].Text()
	holds(t, "the first request", first, "Source: policy: returns.md > Returns > Deadline\nParcels go back within 14 days.")
	holds(t, "the second", strings.TrimPrefix(lastText(model), first), "Source: policy: 送料.html > 配送\n送料は全国一律500円です。")
	equal(t, "whether the first had that too", strings.Contains(first, "500円"), false)

	p.pawl("knowledge", "add", "policy", p.write("returns.md", "Parcels go back within 30 days.")).exits(0).says("replaced")
	p.run(0, "run", file, "--set", "question=What does a kettle cost, and can the parcel go back?")
	holds(t, "the next run", lastText(model), "within 30 days", "19,99")
	equal(t, "whether it saw the old text", strings.Contains(lastText(model), "14 days"), false)
}

func TestSearchIsHybridWhileTheEmbeddingModelAnswers(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var down atomic.Bool
	embedder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			embedMoney(w, r)
		}
	}))
	t.Cleanup(embedder.Close)
	search := func(query string) *process { return p.pawl("knowledge", "search", "k", query, "--limit", "1").exits(0) }
	p.pawl("knowledge", "add", "k", p.write("a.txt", "Refunds take five days."), p.write("b.txt", "We ship on Mondays.")).exits(0)
	search("money").says("Nothing was found.")
	p.configure("embedding", "name", "scripted")
	p.configure("embedding", "url", embedder.URL)
	search("money").says("five days")
	down.Store(true)
	search("shipping").says("searched by words alone", "Mondays")
}

func TestReadFileExtractsTextAndHandsOverImages(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var picture bytes.Buffer
	apptest.OK(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	model := p.model(modeltest.Turns(modeltest.Use("read_file", `{"name": "order.html"}`).And("read_file", `{"name": "damage.png"}`).
		And("read_file", `{"name": "old.rtf"}`).And("read_file", `{"name": "pawl.yaml"}`), modeltest.Say("Seen.")))
	file := p.write("read.yaml", "fields: {files: {type: file, collect: true}}\ntrigger: {form: [files]}\nsteps: {read: {agent: Read., input: [files]}}")
	p.run(0, "run", file, "--set", "files="+p.write("order.html", "<h1>Order</h1><p>One <b>kettle</b></p>"),
		"--set", "files="+p.write("damage.png", picture.String()), "--set", "files="+p.write("old.rtf", `{\rtf1 Hello}`))
	holds(t, "the results", lastText(model), "# Order\n\nOne kettle", "old.rtf cannot be read", `none of your input files or results is named "pawl.yaml"`)
	holds(t, "the request", string(model.Requests()[1].Body), "data:image/png;base64,"+base64.StdEncoding.EncodeToString(picture.Bytes()))
}

func TestAnAgentSeesAScanAndKnowledgeRefusesIt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	scan, err := filepath.Abs("../internal/extract/testdata/documents/scan-stamp.pdf")
	apptest.OK(t, err)
	model := p.model(modeltest.Turns(modeltest.Use("read_file", `{"name": "scan-stamp.pdf"}`), modeltest.Say("Seen.")))
	p.run(0, "run", p.write("read.yaml", "fields: {scan: file}\ntrigger: {form: [scan]}\nsteps: {read: {agent: Read., input: [scan]}}"), "--set", "scan="+scan)
	holds(t, "the request", string(model.Requests()[1].Body), "These pages are scanned, and follow as images: [1].", "data:image/jpeg;base64,/9j/")
	p.pawl("knowledge", "add", "k", scan).exits(2).says("as a scanned one does")
}

func TestASkillIsKeptUpToDateAndAVersionKeepsItsRevision(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	git := p.repository()
	git.commit("SKILL.md", refundSkill)
	model := p.model(modeltest.Turns(modeltest.Use("read_skill", `{"name": "refunds"}`), modeltest.Say("Read.")))
	file := p.write("pay.yaml", "description: Pays.\nskill: refunds\nsteps: {pay: {agent: Pay.}}")
	p.pawl("skill", "add", git.URL, "--name", "refunds").exits(1).says("refuses access", "cannot be used")
	p.pawl("run", file).exits(1).says("no sync of refunds has succeeded")
	p.pawl("design", "Pay.", "--skill", "refunds").exits(1).says("no sync of refunds has succeeded")
	p.pawl("skill", "add", git.URL, "--name", "refunds", "--secret", "git", "--ref", "main").exits(0)
	p.pawl("publish", file).exits(0)

	p.configure("skills", "sync", "1s")
	server := p.host()
	git.commit("SKILL.md", strings.Replace(refundSkill, "500", "900", 1))
	testenv.Eventually(t, "the server has the new revision", func() bool {
		return strings.Contains(p.pawl("skill", "show", "refunds", "SKILL.md").stdout.String(), "900")
	})
	server.signal(os.Interrupt).exits(0)
	git.down.Store(true)
	p.pawl("skill", "sync", "refunds").exits(1).says("503", "is at revision")

	p.run(0, "run", "pay")
	holds(t, "what the first version reads", lastText(model), "more than 500")
	p.pawl("versions", "pay").exits(0).says("The skill refunds has changed")
	p.pawl("publish", "pay").exits(0)
	p.run(0, "run", "pay")
	holds(t, "what the second reads", lastText(model), "more than 900")
	p.pawl("skill", "remove", "refunds").exits(1).says("used by the published pay")
}

func TestALibraryAgentBringsItsToolsLimitAndKnowledge(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	shop := shopOf(p)
	model := p.model(modeltest.Turns(modeltest.Use("shop_get_order", `{}`).And("shop_get_order", `{}`), modeltest.Say("Done.")))
	p.pawl("knowledge", "add", "policy", p.write("policy.txt", "Every order has a number.")).exits(0)
	p.pawl("agent", "add", "clerk", p.write("clerk.yaml", "agent: Be a clerk.\ntools: [shop.get_ordr]")).exits(1).says("did you mean shop.get_order")
	p.pawl("agent", "add", "clerk", p.write("clerk.yaml", "agent: Be a clerk.\ntools: [shop.get_order]\nmax_calls: 1\nknowledge: [policy]")).exits(0)
	p.pawl("publish", p.write("help.yaml", "description: Helps.\nsteps: {help: {use: clerk, agent: Find the order.}}")).exits(0)
	p.pawl("agent", "add", "clerk", p.write("clerk.yaml", "agent: Be idle.")).exits(0).says("help keeps its copy")
	p.run(0, "run", "help")
	holds(t, "what it saw", lastText(model), "Be a clerk.\n\nFind the order.", "Every order has a number.", "1 calls are used up")
	equal(t, "the calls", len(shop.Calls("get_order")), 1)
	p.pawl("versions", "help").exits(0).says("agent clerk has changed")
}

// crashAfter runs a command, and kills it once a query finds a write that the run's journal has not recorded.
func (p *project) crashAfter(written string, args ...string) {
	db, err := sql.Open("sqlite", filepath.Join(p.dir, ".pawl", "pawl.db")+"?_pragma=busy_timeout(60000)")
	apptest.OK(p.t, err)
	_, err = db.Exec(`CREATE TRIGGER crash BEFORE INSERT ON events WHEN EXISTS (` + written + `) BEGIN SELECT RAISE(ABORT, 'crash'); END`)
	apptest.OK(p.t, err)
	proc := p.start(args...)
	testenv.Eventually(p.t, "the write has landed", func() bool { return db.QueryRow(written).Scan(new(int)) == nil })
	_ = proc.cmd.Process.Kill() // it may have given up already
	proc.wait()
	_, err = db.Exec(`DROP TRIGGER crash`)
	apptest.OK(p.t, err)
	apptest.OK(p.t, db.Close())
}

func TestABucketWriteLandsOnceAcrossACrashAndKeepsItsMark(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	writes := modeltest.Turns(modeltest.Use("add_to_bucket", `{"bucket": "notes", "key": "A-1", "text": "Wants a kettle."}`), modeltest.Say("Noted."))
	reads := modeltest.Turns(modeltest.Use("search_bucket", `{"bucket": "notes", "key": "A-1"}`).And("add_to_bucket", `{"bucket": "notes", "text": "More."}`),
		modeltest.Use("finish", `{"fields": {"wish": "a kettle"}}`))
	model := p.model(func(r modeltest.Request) modeltest.Reply {
		if r.Offers("add_to_bucket") {
			return writes(r)
		}
		return reads(r)
	})
	p.pawl("bucket", "add", "notes").exits(0)
	p.pawl("bucket", "write", "notes", "Wants a toaster.", "--key", "A-10").exits(0)
	writer := p.write("write.yaml", "fields: {mail: {type: text, external: true}}\ntrigger: {form: [mail]}\nsteps: {a: {agent: Note., input: [mail], buckets: {notes: {write: true}}}}")
	p.crashAfter(`SELECT 1 FROM documents WHERE entry_key = 'A-1'`, "run", writer, "--set", "mail=A kettle, please.")
	p.run(0, "resume", p.latest())

	run := p.run(0, "run", p.write("read.yaml", "fields: {wish: text}\nsteps: {a: {agent: Recall., output: [wish], buckets: {notes: {read: true}}}}"))
	equal(t, "the external fields", run.External, []string{"wish"})
	holds(t, "what the reader saw", lastText(model), "Wants a kettle.", `no tool named "add_to_bucket"`)
	equal(t, "whether it saw another key", strings.Contains(lastText(model), "toaster"), false)
	var list app.EntryList
	p.pawl("bucket", "list", "notes", "--json").exits(0).decode(&list)
	equal(t, "the entries", len(list.Entries), 2)
}
