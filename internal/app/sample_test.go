package app_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/engine"
	"pawl/internal/journal"
	"pawl/internal/sample"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
)

const sampled = `description: Pays each row of a sheet.
fields: {sheet: file, rows: json, note: text, paid: {type: text, collect: true}, lines: {type: json, collect: true}, report: file}
trigger: {type: manual, form: [sheet]}
steps:
  read: {action: data.read, with: {file: "{{ sheet }}"}, next: each}
  each:
    for_each: "{{ rows }}"
    as: row
    steps:
      look: {action: shop.look, with: {id: "{{ row.Order }}"}, result: {note: "{{ fromJSON(result).note }}"}, next: pay}
      pay: {action: shop.pay, with: {order: "{{ row.Order }}", why: "{{ note }}"}, approval: false, result: {paid: "{{ result.id }}", lines: "{{ row }}"}}
    next: write
  write: {action: data.write, with: {name: paid.csv, rows: "{{ rows }}"}, result: {report: "{{ result.file }}"}, next: again}
  again: {action: data.read, with: {file: "{{ report }}"}, next: broken}
  broken: {action: shop.nothing}
`

var mapped = strings.Replace(sampled, `"{{ sheet }}"}`, `"{{ sheet }}"}, result: {rows: "{{ result.rows }}"}`, 1)

func sheet(text string) engine.Values {
	return engine.Values{Input: map[string]any{"sheet": map[string]any{"name": "in.csv", "content": base64.StdEncoding.EncodeToString([]byte(text))}}}
}

func leaves(nodes []sample.Node) (text string) {
	for _, n := range nodes {
		text += fmt.Sprintf("%s:%s=%s; %s", n.Expression, n.Type, n.Text, leaves(n.Nodes))
	}
	return text
}

func TestSamples(t *testing.T) {
	t.Parallel()
	lastPaid := make(chan struct{})
	site := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{
		{Name: "look", ReadOnly: true, Handle: func(call mcptest.Call) mcptest.Reply {
			if call.Arguments["id"] == "B-1" { // the first item ends after others
				<-lastPaid
			}
			return mcptest.Reply{Result: ` {"note": "broken"}`}
		}},
		{Name: "pay", Returns: `{"id":"string","order":"string"}`, Handle: func(call mcptest.Call) mcptest.Reply {
			if call.Arguments["order"] == "B-3" {
				close(lastPaid)
			}
			return mcptest.Reply{Result: map[string]any{"id": "R-1", "order": call.Arguments["order"]}}
		}},
	}})
	a, at := site.Open(), func(step string) app.StepInput { return app.StepInput{Name: "w", Step: step} }
	save := func(source string) {
		t.Helper()
		_, err := a.Workflows.Save(a.Ctx, app.SaveInput{Name: "w", Source: []byte(source)})
		apptest.OK(t, err)
	}
	want := func(s *app.StepSample, err error) func(...string) {
		return func(parts ...string) {
			t.Helper()
			apptest.OK(t, err)
			got := fmt.Sprintf("from=%s mocked=%t error=%s; %s", s.From, s.Mocked, s.Error, leaves(append(s.Inputs, s.Result...)))
			for _, part := range parts {
				if absent, not := strings.CutPrefix(part, "!"); strings.Contains(got, absent) == not {
					t.Errorf("want %s in %s", part, got)
				}
			}
		}
	}
	try := func(step string, given engine.Values) func(...string) {
		return want(a.Workflows.Try(a.Ctx, app.TryInput{StepInput: at(step), Values: given}))
	}
	show := func(step string) func(...string) { return want(a.Workflows.Sample(a.Ctx, at(step))) }

	// Only the step has to be right. What is mapped later needs no other try.
	save(strings.Replace(sampled, "fromJSON(result).note", "result", 1))
	show("each/pay")("from=schema", "result.id:text=; result.order:text=;")
	try("read", sheet("Order,Unit Price\nA-1,2.50\nA-2,3\n"))("from=try", `result.rows[0]["Unit Price"]:number=2.50`)
	working := strings.Replace(mapped, "fromJSON(result).note", "result.note", 1)
	save(working)
	try("each/look", engine.Values{})("row:json=2 keys", "result.note:text=broken")
	try("each/pay", engine.Values{})("mocked=true error=;", "note:text=broken", "result.id:text=test-id", "result.order:text=A-1", "!why")
	if reads, writes := len(site.Shop.Calls("look")), len(site.Shop.Calls("pay")); reads != 1 || writes != 0 {
		t.Errorf("the shop saw %d reads and %d writes", reads, writes)
	}
	if _, err := a.Workflows.Try(a.Ctx, app.TryInput{StepInput: at("broken")}); err == nil || !strings.Contains(err.Error(), "shop.nothing") {
		t.Errorf("trying a step that has errors: %v", err)
	}

	// Samples and their files outlast the retention, and follow renames. A try that fails leaves them.
	try("write", engine.Values{})("result.file:file=paid.csv")
	_, err := a.Engine.Store.Prune(t.Context(), time.Now().Add(48*time.Hour), time.Hour)
	apptest.OK(t, err)
	renamed := strings.NewReplacer("each:\n", "loop:\n", "next: each", "next: loop", "sheet", "upload").Replace(working)
	save(renamed)
	show("loop/pay")("from=try", "upload:file=in.csv", "note:text=broken")
	try("again", engine.Values{})("result.rows[1]:json=2 keys")
	failing := at("again")
	failing.Source = strings.Replace(renamed, `file: "{{ report }}"`, `text: "{", format: json`, 1)
	want(a.Workflows.Try(a.Ctx, app.TryInput{StepInput: failing}))("!error=;")
	show("again")("error=;", "result.rows:json=2 items")

	// So does the try of a new step that gets another id before it is saved.
	unsaved := at("set")
	unsaved.Source = renamed + "  set: {set: {note: '{{ rows[1].Order }}'}}\n"
	want(a.Workflows.Try(a.Ctx, app.TryInput{StepInput: unsaved}))("note:text=A-2")
	save(strings.Replace(unsaved.Source, "  set:", "  named:", 1))
	show("named")("from=try", "note:text=A-2")

	// A later run takes their place, and is the only one that is listed.
	a.Install("w", strings.NewReplacer(", next: broken", "", "  broken: {action: shop.nothing}\n", "").Replace(working))
	run, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: "w", Values: sheet("Order\nB-1\nB-2\nB-3\n"), Wait: apptest.Stay})
	apptest.OK(t, err)
	apptest.Is(t, run, journal.Succeeded)
	save(renamed)
	show("loop/pay")("from=run mocked=false", "result.id:text=R-1", "result.order:text=B-1", "row:json=1 key", "paid:text=;")
	show("write")("paid:text=3 items", "lines:json=3 items")
	if runs, _ := a.Engine.Store.Runs(t.Context(), store.RunFilter{Limit: 10}); len(runs) != 1 {
		t.Errorf("%d runs are listed", len(runs))
	}

	kept, _ := a.Engine.Store.Samples.List(t.Context(), "w")
	_, err = a.Workflows.Delete(a.Ctx, app.Removal{Name: "w"})
	apptest.OK(t, err)
	for _, one := range kept {
		if _, err := a.Engine.Store.Run(t.Context(), one.Run); err == nil {
			t.Errorf("the sample of %v has outlived its workflow", one.Of)
		}
	}
	if len(kept) != 7 {
		t.Errorf("the samples were %v", kept)
	}
}

func TestNoMockInventsAKey(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{Tools: []mcptest.Tool{{Name: "pay", Returns: `{"id":"string"}`}}}).Open()
	source := app.Source{Source: `{fields: {refund_id: text}, steps: {pay: {action: shop.pay, with: {refund_id: x}, approval: false, result: {refund_id: "{{ result.refund_id }}"}}}}`}
	checked, err := a.Builder.Check(a.Ctx, source)
	apptest.OK(t, err)
	if said := fmt.Sprint(checked.Diagnostics); !checked.OK() || !strings.Contains(said, "shop.pay never gives result.refund_id") {
		t.Errorf("check says %s", said)
	}
	for _, mock := range []journal.ToolMock{{Declared: true}, {Echo: true}, {Result: map[string]any{"refund_id": "R-1"}}} {
		mocks := &journal.Mocks{Tools: map[string]journal.Replies[journal.ToolMock]{"shop.pay": {mock}}}
		run, err := a.Runs.Start(a.Ctx, app.StartInput{Source: source, Trial: engine.Trial{Test: true, Mocks: mocks}, Wait: apptest.Stay})
		apptest.OK(t, err)
		if run.Error == nil || !strings.Contains(run.Error.Message, "refund_id") {
			t.Errorf("with %+v the test ends as %s: %v", mock, run.Status, run.Error)
		}
	}
}

// BenchmarkSample opens a result of 10 MB, in a process that has not read it before, and again.
func BenchmarkSample(b *testing.B) {
	site := apptest.New(b, apptest.Setup{})
	a, step := site.Open(), app.StepInput{Name: "w", Step: "read"}
	_, err := a.Workflows.Save(a.Ctx, app.SaveInput{Name: "w", Source: []byte(mapped)})
	apptest.OK(b, err)
	row := "A-1001,customer@example.com,Ceramic mug with a blue handle,19.99\n" // 105 bytes as JSON
	tried, err := a.Workflows.Try(a.Ctx, app.TryInput{StepInput: step, Values: sheet("Order,Email,Item,Total\n" + strings.Repeat(row, 100_000))})
	apptest.OK(b, err)
	open := func(a *apptest.App) {
		if s, err := a.Workflows.Sample(a.Ctx, step); err != nil || !strings.Contains(leaves(s.Result), "100000 items") {
			b.Fatal(err, tried.Error)
		}
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			fresh := site.Open()
			b.StartTimer()
			open(fresh)
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			open(a)
		}
	})
}
