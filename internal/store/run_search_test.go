package store

import (
	"encoding/json"
	"time"

	"pawl/internal/auth"
	"pawl/internal/journal"
)

func (t suite) TestARunIsFoundByAValueAsItIsShown() {
	s, since := t.open(), time.Now().Add(-time.Hour)
	id := got(fillRuns(s.Store, since, time.Second, blockRuns+1))[0]
	fields := map[string]any{"amount": json.Number("1234.50"), "paid": true, "due": "2026-12-31"}
	changed := batch(journal.Succeeded, true, &journal.RunEnded{})
	changed.Terms, changed.Unpriced = Terms(fields), true
	t.ok(second(t.take(s, id).Append(changed)))
	for _, state := range []string{"scanned", "indexed"} {
		finds := func(f RunFilter, want bool) {
			f.Limit = 2
			found := got(s.Runs(t.Context(), f))
			t.equal(state+": "+f.Text, []bool{len(found) == 1 && found[0].ID == id, f.Finds(id, fields)}, []bool{want, want})
		}
		for text, want := range map[string]bool{
			"1234.50": true, "1,234.50": true, "1.234,5": true, "amount=1234.50": true, "Yes": true, "31 Dec 2026": true, "2026-12-31": true,
			"1234.00": false, "234.50": false, "paid=No": false, "due=1234.50": false,
		} {
			finds(RunFilter{Text: text}, want)
		}
		finds(RunFilter{Fields: map[string]string{"amount": "1234.50", "paid": "Yes", "due": "31.12.2026"}}, true)
		_, workflows, err := s.Tallies(t.Context(), TallyFilter{Since: since.Add(-time.Minute), Workflow: "w0"})
		t.ok(err)
		t.equal(state+": runs without a price", workflows[0].Unpriced, 1)
		t.ok(s.IndexRuns(t.Context(), time.Now()))
	}
	t.equal("blocks", t.count(s, "run_blocks"), 1)
}

func (t suite) TestARunsRequestsAreListedAsTheyWereOpened() {
	s, run := t.open(), newRun()
	var want []string
	opening := batch(journal.Waiting, true)
	for _, seq := range []int{9, 10, 99, 100} {
		r := journal.Request{ID: journal.RequestID(run.ID, seq), Run: run.ID, Kind: journal.Approval}
		want, opening.Events = append(want, r.ID), append(opening.Events, event(&journal.RequestOpened{Request: r}))
	}
	t.start(s, run, opening)
	for _, f := range []RequestFilter{{}, {Audience: []string{auth.Approvers}}, {RequestSearch: RequestSearch{Kind: journal.Approval}}} {
		var ids []string
		for f.Limit = 3; len(ids) < len(want); f.After = ids[len(ids)-1] {
			page := got(s.Requests.List(t.Context(), f))
			if len(page) == 0 {
				break
			}
			for _, r := range page {
				ids = append(ids, r.ID)
			}
		}
		t.equal("the order", ids, want)
	}
	t.equal("the oldest", got(s.Requests.Cohorts(t.Context(), RequestSearch{}, time.Now()))[0].Oldest, want[0])
}
