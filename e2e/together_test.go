//go:build unix

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/testenv"
)

const verified = `verify: {action: bank.find, with: {key: "{{ idempotency_key }}"}, done_if: "{{ result.found }}"}`

var combined = [][2]string{
	{"desk", `trigger: {type: chat}
fields: {rows: json}
steps:
  sure: {confirm: "Pay these?", on_confirm: read}
  read: {action: data.read, with: {file: "{{ files[0] }}"}, result: {rows: "{{ result.rows }}"}, next: answer}
  answer: {agent: "Pay the {{ rows }}.", tools: [{tool: bank.pay, approval: {allowances: true}, ` + verified + `}]}`},
	{"orders", `trigger: {type: poll, every: 1s, action: http.get, with: {url: BOOK}, items: "{{ result.body.orders }}", key: "{{ item.id }}"}
fields: {cents: number}
steps:
  sum: {code: "return {cents: Math.round(item.total * 100)}", input: [item], output: [cents], next: store}
  store: {action: db.execute, with: {sql: "INSERT INTO totals VALUES ({{ cents }})"}, next: pay}
  pay: {action: bank.pay, with: {for: order}, approval: false, ` + verified + `}`},
	{"inner", `trigger: {form: [ids]}
fields: {ids: json, got: {type: number, collect: true}}
steps:
  each:
    for_each: "{{ ids }}"
    steps:
      paid: {wait: {event: paid, key: "{{ item }}"}, result: {got: "{{ result }}"}, next: pay}
      pay: {action: bank.pay, with: {for: "{{ item }}"}, approval: false, ` + verified + `}`},
	{"outer", `fields: {got: json}
steps: {call: {action: workflow.inner, with: {ids: [a, b]}, result: {got: "{{ result.fields.got }}"}}}`},
}

// bank adds a service that can find a payment by its idempotency key.
func (p *project) bank(pay func(mcptest.Call) mcptest.Reply) (bank *mcptest.Server) {
	bank = p.service("bank", mcptest.Tool{Name: "pay", Handle: pay})
	bank.Set(mcptest.Tool{Name: "find", ReadOnly: true, Handle: func(find mcptest.Call) mcptest.Reply {
		found := slices.ContainsFunc(bank.Calls("pay"), func(c mcptest.Call) bool { return c.Key == find.Arguments["key"] })
		return mcptest.Reply{Result: map[string]any{"found": found}}
	}})
	return bank
}

// repeats requires that the only run of a workflow is the same in a replay, and as a saved test.
func (p *project) repeats(name, run string) {
	p.t.Helper()
	p.pawl("replay", name, "--offline", "--strict").exits(0).says("1 the same")
	p.write(name+".yaml", p.pawl("pull", name).exits(0).stdout.String())
	p.pawl("test", p.write(name+".test.yaml", p.pawl("test", "--from", run).exits(0).stdout.String())).exits(0).says("1 passed")
}

// A chat with a file and an allowance, a poll into code into SQL, and events in a for_each in a called workflow.
func TestCapabilitiesWorkTogetherThroughAKill(t *testing.T) {
	t.Parallel()
	for _, database := range testenv.Size([]string{"SQLite"}, []string{"SQLite", "Postgres"}) {
		t.Run(database, func(t *testing.T) {
			p, shop, paying := newProject(t), "sqlite:shop.db", newGate(t)
			if database == "Postgres" {
				c := newCluster(t, "fsync=off")
				p, shop = c.project, c.postgres.Database(t)
			}
			p.configure("services", "db", map[string]any{"kind": "sql", "url": shop})
			p.model(modeltest.Turns(modeltest.Use("bank_pay", `{"for": "chat", "amount": 20}`), modeltest.Say("Paid.")))
			bank := p.bank(func(mcptest.Call) mcptest.Reply { paying.pass(); return mcptest.Reply{Result: "paid"} })
			book, token := p.orderBook(1), p.adminToken()
			var h *host
			var desk *project
			restart := func() {
				if h != nil {
					h.signal(os.Kill).wait()
				}
				h = p.host()
				h.admin, desk = api.Remote(h.URL, token), h.desk(token)
			}
			reaches := func(id string, holds func(*machine.Run) bool) (run *machine.Run) {
				t.Helper()
				h.soon("run "+id+" went on", func() bool {
					run = h.got(api.Run.Call(t.Context(), h.admin, app.RunInput{ID: id, Wait: staying}))
					return holds(run)
				})
				return run
			}
			ends := func(id string) *machine.Run {
				return reaches(id, func(r *machine.Run) bool { return r.Status.Ended() })
			}
			send := func(key string, amount int) {
				h.must(second(api.SendEvent.Call(t.Context(), h.admin, app.EventInput{Name: "paid", Key: key, Payload: amount})))
			}
			paid := func() (all []string) {
				for _, c := range bank.Calls("pay") {
					all = append(all, c.Arguments["for"].(string))
				}
				slices.Sort(all)
				return all
			}

			restart()
			h.begin(`steps: {make: {action: db.execute, with: {sql: "CREATE TABLE totals (cents INT)"}, approval: false}}`, staying)
			for _, w := range combined {
				h.save(w[0], "description: Pays.\n"+strings.Replace(w[1], "BOOK", book.URL, 1), true)
			}
			var allowance app.Allowance
			desk.pawl("allowance", "add", "desk", "--limit", "amount.at_most=30", "--json").exits(0).decode(&allowance)
			h.decide(allowance.ID, journal.Approve)
			h.soon("the first poll was made", func() bool { return book.reads.Load() > 1 })
			desk.piped("/file "+desk.write("due.csv", "order,amount\nA-1,20\n")+"\nPay it\n", "chat", "desk").exits(3)
			chat := desk.latest()
			outer := desk.run(3, "run", "outer").ID
			book.newest.Add(1)
			var order string
			h.soon("the order has a run", func() bool { order = desk.latest(); return order != outer })
			reaches(order, func(r *machine.Run) bool { return len(r.Requests) == 1 })
			if testenv.Size(false, true) { // each of the three waits
				restart()
			}

			send("b", 2)
			for _, id := range []string{chat, order} {
				h.got(api.Answer.Call(t.Context(), h.admin, app.AnswerInput{ID: id, Decision: journal.Approve}))
			}
			h.soon("three writes are under way", func() bool { return len(paid()) == 3 })
			restart()
			paying.open()
			if ends(order); testenv.Size(false, true) { // one item has ended, and the other waits
				restart()
			}
			send("a", 1)
			equal(t, "what came of them", []any{ends(chat).Answer, ends(order).Status, ends(outer).Fields["got"]}, []any{"Paid.", "succeeded", []int{1, 2}})
			for name, run := range map[string]string{"desk": chat, "orders": order, "outer": outer} {
				desk.repeats(name, run)
			}
			equal(t, "the payments", paid(), []string{"a", "b", "chat", "order"})

			// Without an idempotency key, a fork does not wait for its first commit unless its files need that.
			fork := func(id, from string) string {
				return h.got(api.Resume.Call(t.Context(), h.admin, app.ResumeInput{ID: id, From: from, Wait: staying})).ID
			}
			equal(t, "the chat's fork, which no allowance covers", h.decide(fork(chat, "read"), journal.Approve).Answer, "Paid.")
			h.decide(fork(order, "sum"), journal.Approve)
			outer = fork(outer, "call")
			send("a", 3)
			send("b", 4)
			equal(t, "the fork's events", ends(outer).Fields["got"], []int{3, 4})
			equal(t, "the payments", paid(), []string{"a", "a", "b", "b", "chat", "chat", "order", "order"})
			stored := h.begin(`{fields: {rows: json}, steps: {read: {action: db.query, with: {sql: "SELECT cents FROM totals"}, result: {rows: "{{ result.rows }}"}}}}`, staying)
			equal(t, "the rows", stored.Fields["rows"], []map[string]int{{"cents": 1999}, {"cents": 1999}})
		})
	}
}

// Its calls hold the run's id, a callback, a plan's id and an idempotency key, and one was lost and sent again.
func TestARunIsRepeatedWithWhatWasItsOwn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var bank *mcptest.Server
	bank = p.bank(func(mcptest.Call) mcptest.Reply {
		if len(bank.Calls("pay")) == 1 {
			return mcptest.Reply{Drop: true}
		}
		return mcptest.Reply{Result: "paid"}
	})
	p.model(func(r modeltest.Request) modeltest.Reply {
		switch {
		case !r.Offers("plan_start"):
			return modeltest.Use("bank_pay", `{"for": "the plan"}`)
		case r.Turn() == 0:
			return modeltest.Use("plan_start", `{"nodes": [{"id": "a", "task": "Pay.", "tools": ["bank.pay"]}]}`)
		case r.Turn() == 1:
			return modeltest.Use("ask_user", `{"question": "Go on?"}`)
		case r.Turn() == 2:
			return modeltest.Use("plan_stop", `{"id": "`+regexp.MustCompile(`\w{16}-\d+`).FindString(r.Results()[0])+`"}`)
		}
		return modeltest.Say("Called off.")
	})
	p.pawl("publish", p.write("job.yaml", `description: Pays.
fields: {amount: {type: number, default: 1}}
steps:
  sure: {confirm: "How much?", form: [amount], on_confirm: each}
  each:
    for_each: "{{ [1, 2] }}"
    concurrency: 1
    steps:
      pay:
        action: bank.pay
        with: {amount: "{{ amount }}", link: "{{ run().url }}", notify: "{{ callback('done') }}"}
        approval: false
        verify: {action: bank.find, with: {key: "not {{ idempotency_key }}"}, done_if: "{{ result.found }}"}
    next: done
  done: {wait: {event: done, timeout: 1ms}, on_timeout: think, next: think}
  think: {agent: Think., ask: true, tools: [bank.pay, plan.*]}`)).exits(0)
	run := p.run(3, "approve", p.run(3, "run", "job").ID, "--set", "amount=7")
	asked := p.run(3, "answer", run.ID, "retry").Requests
	question := asked[slices.IndexFunc(asked, func(r journal.Request) bool { return r.Kind == journal.Question })]
	equal(t, "the answer", p.run(0, "answer", question.ID, "No").Answer, "Called off.")
	p.repeats("job", run.ID)
	equal(t, "the payments", len(bank.Calls("pay")), 3)
}
