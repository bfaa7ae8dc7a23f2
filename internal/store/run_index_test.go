package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pawl/internal/journal"
	"pawl/internal/store/storetest"
)

// fillRuns stores ended runs without journals, one after another from a time on.
func fillRuns(s *Store, from time.Time, every time.Duration, count int) (ids []string, _ error) {
	random := rand.New(rand.NewPCG(1, 2))
	const columns = `(id, workflow, status, terms, started_at, program, version, test, starter, updated_at, summary, cost, seq, epoch, posted, taken)`
	for first := 0; first < count; first += 200 {
		var rows []string
		for i := first; i < min(first+200, count); i++ {
			at, status := from.Add(time.Duration(i)*every), map[bool]string{true: "failed", false: "succeeded"}[i%50 == 0]
			terms := Terms(map[string]any{"order": fmt.Sprint("A-", 1000000+i), "from": fmt.Sprintf("c%x@shop.example", random.Uint32()), "kind": "refund"})
			ids = append(ids, encodeID(tickAt(at), 4))
			rows = append(rows, fmt.Sprintf(`('%s', 'w%d', '%s', '%s', %d, 'p', 1, FALSE, 'ann', %[5]d, '{}', 0.25, 1, 1, 0, 0)`, ids[i], i%3, status, terms, at.UnixMilli()))
		}
		_, err := s.db.ExecContext(context.Background(), `INSERT INTO runs `+columns+` VALUES `+strings.Join(rows, ","))
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// fillWorkflows stores drafts.
func fillWorkflows(s *Store, count int) error {
	_, err := s.db.ExecContext(context.Background(), fmt.Sprintf(`INSERT INTO workflows (id, version, active, design, name, description, starts_on, hash, saved_by, saved_at, source)
		WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
		SELECT 'w' || n, 0, FALSE, '', '', '', '', '', '', 0, '' FROM numbers`, count))
	return err
}

func (t suite) TestTalliesAreTheSameAmongManyWorkflows() {
	s, since := t.open(), time.Now().Add(-time.Hour)
	got(fillRuns(s.Store, since, time.Second, 6))
	for _, workflows := range []int{0, 10} {
		if workflows > 0 {
			t.ok(fillWorkflows(s.Store, workflows))
		}
		t.equal("by workflow", byWorkflow(got(s.count(t.Context(), span{"", lastID}, ""))), []WorkflowTally{
			{"w0", Tally{Runs: 2, Succeeded: 1, Failed: 1, Cost: 0.5}}, {"w1", Tally{Runs: 2, Succeeded: 2, Cost: 0.5}}, {"w2", Tally{Runs: 2, Succeeded: 2, Cost: 0.5}},
		})
	}
}

func (t suite) TestTheIndexOfRunsChangesNoAnswer() {
	s, ctx, since := t.open(), t.Context(), time.Now().Add(-24*time.Hour).Truncate(time.Hour).Add(4*time.Minute)
	onTheHour := since.Add(56 * time.Minute)
	for number := range segmentBlocks - 2 { // so that few runs reach a second segment
		t.sql(s, fmt.Sprintf(`INSERT INTO run_blocks VALUES (%d, '%s')`, number, encodeID(uint64(number+1), 0)))
	}
	ids := got(fillRuns(s.Store, since, 4*time.Second, 4*blockRuns+30))
	filters := []RunFilter{
		{Text: "a-1000007"}, {Text: "1001500"}, {Text: "A-1002060"}, {Text: "051"}, {Text: "77"}, {Text: "refund"}, {Text: "nowhere"}, {Text: ids[700]},
		{Text: "Ærø"}, {Text: "late"}, {Text: "00", Before: ids[1030]}, {Text: "refund", Until: since.Add(time.Hour), Status: journal.Failed},
		{Fields: map[string]string{"order": "A-1000600", "kind": "Refund"}}, {Fields: map[string]string{"amount": "19.90"}},
		{Text: "100051", Viewer: "ann", Named: ids[513], Audience: []string{"ann"}},
	}
	same := func(when string) {
		t.Helper()
		for _, f := range filters {
			f.Limit = 20
			indexed := got(s.Runs(ctx, f))
			f.within = f.span()
			t.equal(fmt.Sprintf("%s, %+v", when, f), indexed, got(s.visibleRuns(ctx, f)))
		}
		for _, f := range []TallyFilter{{Since: since}, {Since: onTheHour}, {Since: since.Add(20 * time.Minute), Workflow: "w1"}} {
			hours, workflows, err := s.Tallies(ctx, f)
			t.ok(err)
			t.equal(when, workflows, byWorkflow(got(s.count(ctx, span{firstID(f.Since), lastID}, f.Workflow))))
			for _, hour := range hours {
				var want Tally
				for _, part := range got(s.count(ctx, span{firstID(hour.Hour), firstID(hour.Hour.Add(time.Hour))}, f.Workflow)) {
					want = want.plus(part.Tally)
				}
				t.equal(when, hour.Tally, want)
			}
		}
	}
	indexed := func(when string) {
		t.Helper()
		same(when)
		t.ok(s.IndexRuns(ctx, time.Now()))
		same(when + ", indexed")
		t.equal("changes left", t.count(s, "changed_runs"), 0)
	}
	indexed("new runs")
	t.equal("blocks", t.count(s, "run_blocks"), segmentBlocks+2)
	var scanned []span
	for candidate, err := range s.candidates(ctx, RunFilter{Text: "a-1000600"}) {
		t.ok(err)
		scanned = append(scanned, candidate)
	}
	t.equal("scanned for a rare value", scanned, []span{{firstID(onTheHour.Add(time.Hour)), lastID}, {ids[blockRuns], firstID(onTheHour)}})
	t.equal("blocks with fresh tallies", len(got(s.freshBlocks(ctx, ids[1]))), 3)

	resumed := batch(journal.Succeeded, true, &journal.RunEnded{})
	resumed.Terms = Terms(map[string]any{"city": "Ærø", "amount": json.Number("19.9")})
	t.ok(second(t.take(s, ids[600]).Append(resumed)))
	late := newRun()
	late.StartedAt = since.Add(5000 * time.Second)
	late.ID = encodeID(tickAt(late.StartedAt), 8)
	first := batch(journal.Failed, true)
	first.Terms = Terms(map[string]any{"note": "late"})
	t.start(s, late, first)
	indexed("changed runs")
	t.equal("found by a new value", got(s.Runs(ctx, RunFilter{Text: "ærø", Limit: 2}))[0].ID, ids[600])

	t.sql(s, fmt.Sprintf(`DELETE FROM runs WHERE id < '%s' AND id NOT IN ('%s', '%s')`, ids[2*blockRuns], ids[0], ids[blockRuns]))
	t.equal("pruned", got(s.Prune(ctx, time.Now(), time.Since(since.Add(4*(2*blockRuns+9)*time.Second)))).Runs > 2, true)
	indexed("pruned runs")
	t.equal("segments with filters", slices.Compact(got(all(ctx, s.reader, column[int], `SELECT segment FROM run_filters`))), []int{1})
}

func (t suite) TestBlocksEndOnTheHalfHourOnlyWhereRunsAreMany() {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	at := func(minutes int) string { return encodeID(tickAt(noon.Add(time.Duration(minutes)*time.Minute)), 4) }
	t.equal("across one", endAtGrain(at(25), at(35)), firstID(noon.Add(TallyGrain)))
	t.equal("from one", endAtGrain(firstID(noon), at(10)), at(10))
	t.equal("across two", endAtGrain(at(25), at(65)), at(65))
}

// BenchmarkManyRuns searches and sums a week's 2.5 million runs, without and with their index.
func BenchmarkManyRuns(b *testing.B) {
	for name, open := range map[string]func(*testing.B) (*Store, error){
		"SQLite": func(b *testing.B) (*Store, error) { return OpenSQLite(b.Context(), b.TempDir()) },
		"Postgres": func(b *testing.B) (*Store, error) {
			return OpenPostgres(b.Context(), storetest.StartPostgres(b).Database(b))
		},
	} {
		b.Run(name, func(b *testing.B) {
			const count, week = 2_500_000, 7 * 24 * time.Hour
			s, ctx, since := got(open(b)), b.Context(), time.Now().Add(-week-time.Hour).Truncate(TallyGrain)
			defer s.Close()
			got(fillRuns(s, since, week/count, count))
			got(s.db.ExecContext(ctx, `ANALYZE`))
			for _, state := range []string{"scanned", "indexed"} {
				b.Run("search/"+state, func(b *testing.B) {
					for b.Loop() {
						if found := got(s.Runs(ctx, RunFilter{Text: "1234567", Limit: 50})); len(found) == 0 {
							b.Fatal("not found")
						}
					}
				})
				b.Run("stats/"+state, func(b *testing.B) {
					for b.Loop() {
						if _, _, err := s.Tallies(ctx, TallyFilter{Since: since}); err != nil {
							b.Fatal(err)
						}
					}
				})
				began := time.Now()
				if err := s.IndexRuns(ctx, began); err != nil {
					b.Fatal(err)
				}
				b.Log("indexing took", time.Since(began))
			}
		})
	}
}

// BenchmarkStatsOfManyWorkflows sums a week's 50,000 runs of 1,000 workflows.
func BenchmarkStatsOfManyWorkflows(b *testing.B) {
	const count, week = 50_000, 7 * 24 * time.Hour
	s, ctx, since := got(OpenSQLite(b.Context(), b.TempDir())), b.Context(), time.Now().Add(-week-time.Hour).Truncate(TallyGrain)
	defer s.Close()
	got(fillRuns(s, since, week/count, count))
	got(s.db.ExecContext(ctx, `UPDATE runs SET workflow = 'w' || (rowid % 1000)`))
	if err := cmp.Or(fillWorkflows(s, 1000), s.IndexRuns(ctx, time.Now())); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, workflows, err := s.Tallies(ctx, TallyFilter{Since: since}); len(workflows) != 1000 {
			b.Fatal(len(workflows), err)
		}
	}
}
