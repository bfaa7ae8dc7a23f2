package store

import (
	"errors"
	"time"

	"pawl/internal/journal"
)

func (t suite) TestOfConcurrentRepeatsOneIsCommitted() {
	stores, receipt := []process{t.open(), t.open()}, &Receipt{ID: "k", Request: "r"}
	refused := 0
	for _, err := range together(8, func(i int) error {
		if i < 4 {
			return stores[i%2].Log(AuditEntry{Action: "a", Receipt: receipt.For("thing")})
		}
		run := newRun()
		run.Receipt = receipt
		return second(got(stores[i%2].Create(t.Context(), run)).Append(batch(journal.Succeeded, true, &journal.RunStarted{})))
	}) {
		if errors.Is(err, ErrRepeated) {
			refused++
		}
	}
	t.equal("refused, and made", []int{refused, t.count(stores[0], "audit") + t.count(stores[0], "runs")}, []int{7, 1})
}

func (t suite) TestAReceiptLastsADayOrAsLongAsItsRun() {
	s, ctx, run := t.open(), t.Context(), newRun()
	run.Receipt = &Receipt{ID: "of a run"}
	t.start(s, run, batch(journal.Succeeded, true))
	t.ok(s.Log(AuditEntry{Receipt: &Receipt{ID: "k", Made: "first"}}))
	t.sql(s, `UPDATE receipts SET expires_at = expires_at - 23 * 3600000`)
	t.equal("within a day", got(s.Receipt(ctx, "k")).Made, "first")
	t.sql(s, `UPDATE receipts SET expires_at = expires_at - 3600000`)
	t.equal("it has expired after a day", got(s.Receipt(ctx, "k")) == nil, true)
	t.ok(s.Log(AuditEntry{Receipt: &Receipt{ID: "k", Made: "second"}}))
	t.equal("the run's", got(s.Receipt(ctx, "of a run")).Made, run.ID)
	got(s.Prune(ctx, time.Now().Add(2*time.Hour), time.Hour))
	t.equal("the receipts once the run is gone", t.count(s, "receipts"), 1)
}
