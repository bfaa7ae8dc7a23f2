package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"pawl/internal/journal"
)

// A Run is what the store knows of a run without reading its journal.
type Run struct {
	ID        string
	Program   string
	Workflow  string // the id of a stored workflow, or else the name in the file
	Version   int
	Test      bool
	Starter   string
	Key       string // no two runs have the same, unless it is empty
	StartedAt time.Time
	Restored  int      // its last event before it may have gone on in a database that is lost, or 0
	With      []Write  // written only: committed with its first events
	Receipt   *Receipt // likewise, of the request that starts it

	Evaluation string // that it is a case of. Lists leave it out, and its requests are not stored

	Files  map[string][]byte // written only: the files that it starts with, by ContentID
	Origin string            // likewise: the run that it is a fork of, whose files it keeps too

	RunState
	Seq    int // of its last event
	Bytes  int // of its journal
	Owner  string
	Epoch  int
	Posted int // the number of its last letter
	Taken  int // and of the last one that its journal reflects
}

// RunState is what an append changes about a run.
type RunState struct {
	Status    journal.Status
	Queued    Queued
	Because   string // why it is queued, where it can say more than Queued does
	Summary   json.RawMessage
	Terms     string  // written only; see Terms
	Cost      float64 // written only; in US dollars
	Unpriced  bool    // written only; Cost lacks a call of a model without a price
	UpdatedAt time.Time
	WakeAt    time.Time // zero if only a letter can move it
}

// WhyQueued says to a person what the run queues for, if anything.
func (s RunState) WhyQueued() string { return cmp.Or(s.Because, s.Queued.Reason()) }

const runColumns = `id, program, workflow, version, test, starter, started_at, status, summary, updated_at, wake_at,
	seq, COALESCE(owner, ''), epoch, posted, taken, restored, queued, queued_because, bytes, evaluation`

func scanRun(rows *sql.Rows) (*Run, error) {
	var r Run
	return &r, rows.Scan(&r.ID, &r.Program, &r.Workflow, &r.Version, &r.Test, &r.Starter, moment{&r.StartedAt},
		&r.Status, (*[]byte)(&r.Summary), moment{&r.UpdatedAt}, moment{&r.WakeAt}, &r.Seq, &r.Owner, &r.Epoch, &r.Posted, &r.Taken, &r.Restored, &r.Queued, &r.Because, &r.Bytes, &r.Evaluation)
}

// Run returns one run.
func (s *Store) Run(ctx context.Context, id string) (*Run, error) {
	return one(ctx, s.reader, "run "+id, scanRun, `SELECT `+runColumns+` FROM runs WHERE id = $1`, id)
}

// RunByKey returns the run that was started under a key.
func (s *Store) RunByKey(ctx context.Context, key string) (*Run, error) {
	return one(ctx, s.reader, "run with that key", scanRun, `SELECT `+runColumns+` FROM runs WHERE start_key = $1`, key)
}

// Events returns a run's events after the given one.
func (s *Store) Events(ctx context.Context, run string, after int) ([]journal.Event, error) {
	return s.EventsUntil(ctx, run, after, math.MaxInt)
}

// EventsUntil returns a run's events after one, and up to another.
func (s *Store) EventsUntil(ctx context.Context, run string, after, until int) (events []journal.Event, err error) {
	err = s.reader.each(ctx, func(rows *sql.Rows) (err error) {
		var first int
		var data sql.RawBytes
		if err = rows.Scan(&first, &data); err == nil {
			events, err = journal.DecodeRange(events, first, data, after, until)
		}
		return err
	}, `SELECT seq, data FROM events
		WHERE run = $1 AND seq >= (SELECT MAX(seq) FROM events WHERE run = $1 AND seq <= $2) AND seq <= $3 ORDER BY seq`, run, after+1, until)
	if err != nil {
		return nil, err
	}
	return events, nil
}

// A query collects the conditions of a search.
type query struct {
	text string
	args []any
}

func (q *query) bind(arg any) string {
	q.args = append(q.args, arg)
	return "$" + strconv.Itoa(len(q.args))
}

// where adds a condition if it applies. Each ? in it takes the next argument.
func (q *query) where(applies bool, condition string, args ...any) {
	if !applies {
		return
	}
	for _, arg := range args {
		condition = strings.Replace(condition, "?", q.bind(arg), 1)
	}
	if q.text == "" {
		q.text = " WHERE " + condition
	} else {
		q.text += " AND " + condition
	}
}
