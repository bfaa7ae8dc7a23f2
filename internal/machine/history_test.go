package machine_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/tool"
)

func TestALongHistoryListsTheLatestWritesAndCountsTheRest(t *testing.T) {
	d := newDriver(t, compile(t, `
fields: {list: json}
trigger: {form: [list]}
steps:
  each:
    for_each: "{{ list }}"
    on_item_error: skip
    steps: {pay: {action: shop.refund, with: {amount: "{{ item }}"}, approval: false}}
    next: last
  last: {action: shop.refund, with: {amount: 1}}`))
	var items []any
	for i := range 30 {
		items = append(items, json.Number(strconv.Itoa(i)))
	}
	inherited := []journal.Precedent{{Tool: "shop.refund"}, {Tool: "shop.other"}, {Tool: "shop.refund"}}
	d.start(&journal.RunStarted{Fields: []journal.Write{{Field: "list", Value: items}}, Origin: journal.Origin{Writes: inherited}})
	settle := func() { d.settle(func(machine.Work) {}) }

	// The service refuses every odd amount, while later calls are under way.
	for settle(); len(d.flights) > 0; settle() {
		f, outcome := d.flights[0], done("paid")
		if amount, _ := f.command.(machine.CallTool).Call.Arguments["amount"].(json.Number).Int64(); amount%2 == 1 {
			outcome.Tool = tool.Outcome{Status: tool.Rejected, Error: "no"}
		}
		d.land(f, outcome)
	}
	check := func(kind journal.Kind) {
		t.Helper()
		r := d.m.View().Requests[0]
		var amounts []string
		for _, w := range r.History.Writes {
			amounts = append(amounts, string(w.Arguments["amount"].(json.Number)))
		}
		if diff := cmp.Diff([]any{kind, "10 12 14 16 18 20 22 24 26 28", 7}, []any{r.Kind, strings.Join(amounts, " "), r.History.MoreWrites}); diff != "" {
			t.Error(diff)
		}
	}
	check(journal.Approval)

	d.must(d.answer(d.requests[0], journal.Answer{Decision: journal.Approve}))
	settle()
	d.land(d.flights[0], machine.Outcome{Tool: tool.Outcome{Status: tool.Unknown}})
	settle()
	check(journal.Doubt) // its own write is no precedent
}
