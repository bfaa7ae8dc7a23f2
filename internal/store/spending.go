package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"
)

// Spending keeps what counts towards the daily ceilings, for all processes.
type Spending struct{ *database }

// A Day is one in UTC, by its number since 1970.
type Day int64

const daySeconds = 24 * 60 * 60

// DayOf returns the day of a time.
func DayOf(t time.Time) Day { return Day(t.Unix() / daySeconds) }

// Start returns the day's midnight.
func (d Day) Start() time.Time { return time.Unix(int64(d)*daySeconds, 0).UTC() }

// A Spend is an amount, or a ceiling on which a zero part is no limit.
type Spend struct {
	Count  int64 // of runs or calls
	Tokens int64
	Cost   int64 // in billionths of a dollar
}

// Minus returns the difference.
func (s Spend) Minus(o Spend) Spend {
	return Spend{s.Count - o.Count, s.Tokens - o.Tokens, s.Cost - o.Cost}
}

// A Counter holds one subject's spending on one day.
type Counter struct {
	Subject string
	Day     Day
}

// ErrCeiling is the answer to a charge on a counter that has reached its ceiling.
var ErrCeiling = errors.New("the ceiling is reached")

// Charge adds an amount to a counter, unless that has reached the ceiling already.
func (s *Spending) Charge(counter Counter, amount, ceiling Spend) error {
	return s.writeAt(counter.Subject, func(ctx context.Context, tx *session) error { return charge(ctx, tx, counter, amount, ceiling) })
}

func charge(ctx context.Context, tx *session, counter Counter, amount, ceiling Spend) error {
	return tx.require(ctx, ErrCeiling, nil, `INSERT INTO spending (subject, day, count, tokens, cost) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (subject, day) DO UPDATE SET count = spending.count + $3, tokens = spending.tokens + $4, cost = spending.cost + $5
		WHERE (spending.count < $6 OR $6 = 0) AND (spending.tokens < $7 OR $7 = 0) AND (spending.cost < $8 OR $8 = 0)`,
		counter.Subject, int64(counter.Day), amount.Count, amount.Tokens, amount.Cost, ceiling.Count, ceiling.Tokens, ceiling.Cost)
}

// Reached reports whether a charge would be refused.
func (s Spend) Reached(ceiling Spend) bool {
	at := func(spent, most int64) bool { return most > 0 && spent >= most }
	return at(s.Count, ceiling.Count) || at(s.Tokens, ceiling.Tokens) || at(s.Cost, ceiling.Cost)
}

// Spent returns what is on a counter.
func (s *Spending) Spent(ctx context.Context, counter Counter) (spent Spend, err error) {
	err = s.reader.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&spent.Count, &spent.Tokens, &spent.Cost) },
		`SELECT count, tokens, cost FROM spending WHERE subject = $1 AND day = $2`, counter.Subject, int64(counter.Day))
	return spent, err
}

// Waive counts one more on a counter of waivers, and makes a run that waits at a ceiling due.
func (s *Spending) Waive(run *Run, waivers Counter, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		return cmp.Or(
			tx.do(ctx, `UPDATE runs SET queued = '', wake_at = $3 WHERE id = $1 AND queued = $2`, run.ID, string(run.Queued), time.Now().UnixMilli()),
			charge(ctx, tx, waivers, Spend{Count: 1}, Spend{}),
		)
	})
}

// atCeiling has the terms that let SQLite use the index of unfinished runs.
const atCeiling = `status = 'running' AND status <> 'succeeded' AND queued IN ('` + string(ForDailyRuns+`', '`+ForDailySpend+`', '`+ForPlanCalls) + `')`

// Waiting returns one run for each set of runs that wait at the same ceiling.
func (s *Spending) Waiting(ctx context.Context) ([]*Run, error) {
	return all(ctx, s.reader, scanRun, `SELECT `+runColumns+` FROM runs WHERE id IN
		(SELECT MIN(id) FROM runs WHERE `+atCeiling+` GROUP BY workflow, program, queued, CASE WHEN queued = $1 THEN id END)`, string(ForPlanCalls))
}

// Release makes a run from Waiting due, with all of its set, and returns their ids.
func (s *Spending) Release(first *Run) (ids []string, err error) {
	err = s.write(func(ctx context.Context, tx *session) (err error) {
		ids, err = all(ctx, tx, column[string], `UPDATE runs SET queued = '', wake_at = $1
			WHERE `+atCeiling+` AND workflow = $2 AND program = $3 AND queued = $4 AND (queued <> $5 OR id = $6) RETURNING id`,
			time.Now().UnixMilli(), first.Workflow, first.Program, string(first.Queued), string(ForPlanCalls), first.ID)
		return err
	})
	return ids, err
}

func (s *Spending) prune(now time.Time) error {
	return s.write(func(ctx context.Context, tx *session) error {
		return tx.do(ctx, `DELETE FROM spending WHERE day < $1`, int64(DayOf(now)-1))
	})
}
