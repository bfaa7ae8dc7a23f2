package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/journal"
	"pawl/internal/value"
)

// A search reads this many characters of each value, and of a whole request.
const searchedOfValue, searchedOfRequest = 500, 4000

// cohortOf is the same for like requests that wait for the same people.
func cohortOf(r *journal.Request) string {
	return Digest(value.Encode([]any{r.Likeness(), auth.Terms(r)}))
}

func searchTerms(r *journal.Request) string {
	texts := []string{r.ID, r.Workflow, r.Step, r.Tool, r.Starter, r.IdempotencyKey}
	for _, item := range r.Items {
		texts = append(texts, item.Value)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Arguments)) {
		texts = append(texts, name+"="+value.Format(r.Arguments[name]))
	}
	var terms strings.Builder
	for _, text := range append(texts, r.Message) {
		fmt.Fprintf(&terms, "%.*s\n", searchedOfValue, text)
	}
	return fmt.Sprintf("%.*s", searchedOfRequest, searchable(terms.String()))
}

func searchable(text string) string { return addressee(strings.ToValidUTF8(text, "")) }

func inboxRow(r *journal.Request) []any {
	return []any{r.ID, r.Likeness(), cohortOf(r), searchable(r.Workflow), searchable(r.Tool), searchTerms(r)}
}

// index keeps a request's row in the inbox for as long as it is open.
func index(ctx context.Context, tx *session, r *journal.Request, open bool) error {
	if !open {
		return tx.do(ctx, `DELETE FROM inbox WHERE id = $1`, r.ID)
	}
	return tx.do(ctx, `INSERT INTO inbox (id, likeness, cohort, workflow, tool, terms, kind, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (id) DO UPDATE SET likeness = $2, cohort = $3, workflow = $4, tool = $5, terms = $6`, append(inboxRow(r), string(r.Kind), deadline(r))...)
}

func deadline(r *journal.Request) any {
	if r.ExpiresAt == nil {
		return nil
	}
	return millis(*r.ExpiresAt)
}

// indexFormat1 fills in the rows that the migration could not, since SQL does not read a request.
func (s *Requests) indexFormat1(ctx context.Context) error {
	for {
		old, err := all(ctx, s.reader, scanRequest, `SELECT open, answers, data FROM inbox JOIN requests USING (id) WHERE likeness = '' LIMIT 500`)
		if err != nil || len(old) == 0 {
			return err
		}
		err = s.write(func(ctx context.Context, tx *session) (err error) {
			for _, r := range old {
				err = errors.Join(err, tx.do(ctx, `UPDATE inbox SET likeness = $2, cohort = $3, workflow = $4, tool = $5, terms = $6
					WHERE id = $1 AND likeness = ''`, inboxRow(&r.Request)...))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
}

// A RequestSearch narrows a list of open requests. Its zero parts select all.
type RequestSearch struct {
	Search   string       `json:"search,omitempty"` // words, each a part of a value, a message or a name
	Workflow string       `json:"workflow,omitempty"`
	Kind     journal.Kind `json:"kind,omitempty"`
	Tool     string       `json:"tool,omitempty"`
	Like     string       `json:"like,omitempty"` // a group's key
}

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func (f RequestSearch) query(now time.Time) *query {
	q := &query{}
	q.where(true, `(inbox.expires_at IS NULL OR inbox.expires_at > ?)`, millis(now))
	q.where(f.Like != "", `likeness = ?`, f.Like)
	q.where(f.Workflow != "", `inbox.workflow = ?`, searchable(f.Workflow))
	q.where(f.Kind != "", `inbox.kind = ?`, string(f.Kind))
	q.where(f.Tool != "", `tool = ?`, searchable(f.Tool))
	for word := range strings.FieldsSeq(searchable(f.Search)) {
		q.where(true, `terms LIKE ? ESCAPE '\'`, "%"+likeEscapes.Replace(word)+"%")
	}
	return q
}

func (s *Requests) search(ctx context.Context, f RequestFilter) ([]*Request, error) {
	if err := s.indexFormat1(ctx); err != nil {
		return nil, err
	}
	q := f.query(f.Now)
	q.where(true, inOrder(`inbox.id`)+` > `+inOrder(`CAST(`+q.bind(f.After)+` AS TEXT)`))
	if f.Audience != nil {
		marks := make([]string, len(f.Audience))
		for i, who := range f.Audience {
			marks[i] = q.bind(addressee(who))
		}
		q.where(true, `EXISTS (SELECT 1 FROM audience WHERE who IN (`+strings.Join(marks, ", ")+`) AND audience.open AND request = inbox.id)`)
	}
	text := `SELECT open, answers, data FROM requests WHERE id IN (SELECT id FROM inbox` + q.text + ` ORDER BY ` + inOrder(`id`) +
		` LIMIT ` + q.bind(f.Limit) + `) ORDER BY ` + inOrder(`id`)
	return all(ctx, s.reader, scanRequest, text, q.args...)
}

// A Cohort is like requests that wait for the same people, so that one of them can stand for all.
type Cohort struct {
	Newest journal.Request
	Oldest string // an id
	Count  int
}

// Cohorts counts everyone's open requests.
func (s *Requests) Cohorts(ctx context.Context, f RequestSearch, now time.Time) ([]*Cohort, error) {
	if err := s.indexFormat1(ctx); err != nil {
		return nil, err
	}
	q, group := f.query(now), `cohort`
	if f != (RequestSearch{}) {
		group = `cohort || ''` // to follow that index would be to read the table out of its order
	}
	return all(ctx, s.reader, func(rows *sql.Rows) (*Cohort, error) {
		var c Cohort
		err := rows.Scan(document{&c.Newest}, &c.Oldest, &c.Count)
		_, c.Oldest, _ = strings.Cut(c.Oldest, "/")
		return &c, err
	}, `SELECT data, oldest, size FROM (SELECT MIN(`+inOrder(`id`)+` || '/' || id) AS oldest, MAX(id) AS newest, COUNT(*) AS size FROM inbox`+q.text+` GROUP BY `+group+`) AS cohorts
		JOIN requests ON id = newest ORDER BY oldest`, q.args...)
}

// Siblings are the requests of one run that are in one cohort.
type Siblings struct {
	Behind  bool // an earlier one is still open, and then the rest is not filled in
	Decided bool // one is closed
	Open    int
}

// Siblings tells of those of an open request, which is among them.
func (s *Requests) Siblings(ctx context.Context, r *journal.Request, now time.Time) (found Siblings, err error) {
	const open = `FROM inbox AS requests WHERE cohort = $2 AND ` + requestsOfRun + ` AND (expires_at IS NULL OR expires_at > $3)`
	cohort := cohortOf(r)
	found.Behind, err = one(ctx, s.reader, "answer", column[bool], // an id ends in a number, so the shorter is the earlier
		`SELECT EXISTS (SELECT 1 `+open+` AND (LENGTH(id) < $4 OR LENGTH(id) = $4 AND id < $5))`, r.Run, cohort, millis(now), len(r.ID), r.ID)
	if err != nil || found.Behind {
		return found, err
	}
	return found, s.reader.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&found.Open, &found.Decided) },
		`SELECT COUNT(*), EXISTS (SELECT 1 FROM requests WHERE `+requestsOfRun+` AND first_cohort = $2 AND NOT open) `+open, r.Run, cohort, millis(now))
}
