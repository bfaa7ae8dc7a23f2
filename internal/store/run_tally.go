package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Tally sums up some runs.
type Tally struct {
	Runs      int     `json:"runs"`
	Succeeded int     `json:"succeeded"`
	Failed    int     `json:"failed"`
	Cost      float64 `json:"cost"`      // in US dollars, of the model calls that have a price
	Decided   int     `json:"decided"`   // their requests that an answer or a deadline has closed
	Waited    int64   `json:"waited_ms"` // how long those were open, in all
	Unpriced  int     `json:"unpriced"`  // the runs that have called a model without a price
}

// An HourTally is of the runs that started in one hour.
type HourTally struct {
	Hour time.Time `json:"hour"`
	Tally
}

// A WorkflowTally is of the runs of one workflow.
type WorkflowTally struct {
	Workflow string `json:"workflow"`
	Tally
}

// A TallyFilter selects the runs to sum up. Test runs never count.
type TallyFilter struct {
	Since    time.Time
	Workflow string // or all
}

// Tallies sums the same runs up by hours, which count from f.Since, and by workflows. Both are in
// order, and leave out those without a run.
func (s *Store) Tallies(ctx context.Context, f TallyFilter) (hours []HourTally, workflows []WorkflowTally, err error) {
	fresh, err := s.freshBlocks(ctx, firstID(f.Since))
	if err != nil {
		return nil, nil, err
	}
	hours = []HourTally{}
	var everyHour []WorkflowTally
	for from := f.Since; ; from = from.Add(time.Hour) {
		until := firstID(from.Add(time.Hour))
		parts, err := s.tally(ctx, span{firstID(from), until}, fresh, f.Workflow)
		if err != nil {
			return nil, nil, err
		}
		hour := HourTally{Hour: from.UTC()}
		for _, part := range parts {
			hour.Tally = hour.plus(part.Tally)
		}
		if everyHour = append(everyHour, parts...); hour.Runs > 0 {
			hours = append(hours, hour)
			continue
		}
		next, err := all(ctx, s.reader, column[string], `SELECT id FROM runs WHERE id >= $1 ORDER BY id LIMIT 1`, until)
		if err != nil || len(next) == 0 {
			return hours, byWorkflow(everyHour), err
		}
		from = from.Add(max(timeOf(next[0]).Sub(from).Truncate(time.Hour)-time.Hour, 0)) // over the empty hours
	}
}

// freshBlocks returns, in order, the blocks from an id on whose tallies are up to date.
func (s *Store) freshBlocks(ctx context.Context, from string) ([]block, error) {
	var blocks []block
	var before block
	err := s.reader.each(ctx, func(rows *sql.Rows) error {
		b := block{span: span{from: before.until}}
		err := rows.Scan(&b.number, &b.until)
		if b.from != "" { // the first one starts too early
			blocks = append(blocks, b)
		}
		before = b
		return err
	}, `SELECT number, until_id FROM run_blocks WHERE until_id >= $1 ORDER BY until_id`, from)
	if err != nil {
		return nil, err
	}
	changed, err := s.blocksOf(ctx, `SELECT run FROM changed_runs`)
	stale := map[int]bool{}
	for _, b := range changed {
		stale[b.number] = true
	}
	return slices.DeleteFunc(blocks, func(b block) bool { return stale[b.number] }), err
}

// tally sums the stored tallies of the fresh blocks within a span, and counts the runs between them.
func (s *Store) tally(ctx context.Context, rest span, fresh []block, workflow string) (parts []WorkflowTally, _ error) {
	i, _ := slices.BinarySearchFunc(fresh, rest.from, func(b block, id string) int { return strings.Compare(b.from, id) })
	within := func(i int) bool { return i < len(fresh) && fresh[i].until <= rest.until }
	for ; within(i); i++ {
		first := fresh[i]
		for within(i+1) && fresh[i+1].number == fresh[i].number+1 {
			i++
		}
		counted, err := s.count(ctx, span{rest.from, first.from}, workflow)
		if err != nil {
			return nil, err
		}
		stored, err := all(ctx, s.reader, scanTally, `SELECT workflow, CAST(SUM(runs) AS BIGINT), CAST(SUM(succeeded) AS BIGINT),
				CAST(SUM(failed) AS BIGINT), SUM(cost), CAST(SUM(decided) AS BIGINT), CAST(SUM(waited) AS BIGINT), CAST(SUM(unpriced) AS BIGINT)
			FROM run_tallies WHERE block >= $1 AND block <= $2 AND $3 IN ('', workflow) GROUP BY workflow`, first.number, fresh[i].number, workflow)
		if err != nil {
			return nil, err
		}
		parts, rest.from = append(append(parts, counted...), stored...), fresh[i].until
	}
	counted, err := s.count(ctx, rest, workflow)
	return append(parts, counted...), err
}

func scanTally(rows *sql.Rows) (w WorkflowTally, err error) {
	err = rows.Scan(&w.Workflow, &w.Runs, &w.Succeeded, &w.Failed, &w.Cost, &w.Decided, &w.Waited, &w.Unpriced)
	return w, err
}

// byWorkflow sums the parts of each workflow, in the order of their names.
func byWorkflow(parts []WorkflowTally) []WorkflowTally {
	sums := map[string]Tally{}
	for _, part := range parts {
		sums[part.Workflow] = sums[part.Workflow].plus(part.Tally)
	}
	workflows := []WorkflowTally{}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		workflows = append(workflows, WorkflowTally{name, sums[name]})
	}
	return workflows
}

// everyWorkflow hops through runs_by_workflow from name to name.
const everyWorkflow = `WITH RECURSIVE names (name) AS (
	SELECT MIN(workflow) FROM runs UNION ALL SELECT (SELECT MIN(workflow) FROM runs WHERE workflow > name) FROM names WHERE name IS NOT NULL
) SELECT name FROM names`

// count returns the tallies of a span's runs and of their requests.
func (s *Store) count(ctx context.Context, runs span, workflow string) ([]WorkflowTally, error) {
	if runs.from == runs.until {
		return nil, nil
	}
	// A request's id starts with its run's, so the same bounds serve both tables.
	inSpan, args := `id >= $1 AND id < $2 AND NOT test GROUP BY workflow`, []any{runs.from, runs.until}
	// One span of named workflows lies in the index in the order of its groups, so no run is fetched or sorted.
	if workflow != "" {
		inSpan, args = `workflow = $3 AND `+inSpan, append(args, workflow)
	} else if many, err := s.outnumberWorkflows(ctx, runs); err != nil {
		return nil, err
	} else if many {
		inSpan = `workflow IN (` + everyWorkflow + `) AND ` + inSpan
	}
	return all(ctx, s.reader, scanTally, `SELECT workflow, COUNT(*), COUNT(*) FILTER (WHERE status = 'succeeded'), COUNT(*) FILTER (WHERE status = 'failed'), SUM(cost), 0, 0, 0
		FROM runs WHERE `+inSpan+`
		UNION ALL SELECT workflow, 0, 0, 0, 0, 0, 0, COUNT(*) FROM runs WHERE unpriced AND `+inSpan+`
		UNION ALL SELECT workflow, 0, 0, 0, 0, COUNT(*), CAST(SUM(waited) AS BIGINT), 0
		FROM requests WHERE waited IS NOT NULL AND `+inSpan, args...)
}

// outnumberWorkflows reports whether fetching a span's runs would cost more than a hop to every workflow,
// each of which costs about as much as four runs.
func (s *Store) outnumberWorkflows(ctx context.Context, runs span) (bool, error) {
	beyond, err := all(ctx, s.reader, column[string],
		`SELECT id FROM runs WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 1 OFFSET (SELECT 4 * COUNT(*) FROM workflows)`, runs.from, runs.until)
	return len(beyond) > 0, err
}

func (t Tally) plus(more Tally) Tally {
	return Tally{t.Runs + more.Runs, t.Succeeded + more.Succeeded, t.Failed + more.Failed, t.Cost + more.Cost, t.Decided + more.Decided, t.Waited + more.Waited, t.Unpriced + more.Unpriced}
}
