package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/journal"
)

func addressee(name string) string { return strings.ToLower(strings.ReplaceAll(name, "\x00", "")) }

func address(ctx context.Context, tx *session, r *journal.Request, open bool) error {
	for _, who := range auth.Audience(r) {
		err := tx.do(ctx, `INSERT INTO audience (who, run, request, open) VALUES ($1, $2, $3, $4)
			ON CONFLICT (who, run, request) DO UPDATE SET open = excluded.open`, addressee(who), r.Run, r.ID, open)
		if err != nil {
			return err
		}
	}
	return index(ctx, tx, r, open)
}

// WasAsked reports whether a run has ever had a request that is filed under one of an audience, and
// that counts.
func (s *Requests) WasAsked(ctx context.Context, run string, audience []string, counts func(*journal.Request) bool) (bool, error) {
	errFound := errors.New("found")
	for _, who := range audience {
		err := s.reader.each(ctx, func(rows *sql.Rows) error {
			r, err := scanRequest(rows)
			if err == nil && counts(&r.Request) {
				return errFound
			}
			return err
		}, `SELECT requests.open, answers, data FROM audience JOIN requests ON id = request WHERE who = $1 AND audience.run = $2`, addressee(who), run)
		if errors.Is(err, errFound) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// A RequestFilter selects open requests.
type RequestFilter struct {
	RequestSearch
	Audience []string  // nil for everyone's
	Now      time.Time // those overdue by then are left out
	After    string    // a request's id
	Limit    int
}

// inOrder returns the SQL by which requests' ids sort: a run's 16 letters, and then a number, of which the
// shorter is the earlier. The indexes have the same expression.
func inOrder(id string) string {
	return `(SUBSTR(` + id + `, 1, 16) || CAST(LENGTH(` + id + `) AS TEXT) || SUBSTR(` + id + `, 18))`
}

// List lists open requests, those of the oldest runs first, and those of one run as they were opened.
func (s *Requests) List(ctx context.Context, f RequestFilter) ([]*Request, error) {
	if f.RequestSearch != (RequestSearch{}) {
		return s.search(ctx, f)
	}
	if f.Audience == nil {
		return all(ctx, s.reader, scanRequest, `SELECT open, answers, data FROM inbox JOIN requests ON requests.id = inbox.id
			WHERE `+inOrder(`inbox.id`)+` > `+inOrder(`CAST($1 AS TEXT)`)+` AND (inbox.expires_at IS NULL OR inbox.expires_at > $2)
			ORDER BY `+inOrder(`inbox.id`)+` LIMIT $3`, f.After, millis(f.Now), f.Limit)
	}
	var found []*Request
	for _, who := range f.Audience {
		more, err := all(ctx, s.reader, scanRequest, `SELECT requests.open, answers, data FROM audience JOIN requests ON id = request
			WHERE who = $1 AND audience.open AND `+inOrder(`request`)+` > `+inOrder(`CAST($2 AS TEXT)`)+`
			AND (expires_at IS NULL OR expires_at > $3) ORDER BY `+inOrder(`request`)+` LIMIT $4`,
			addressee(who), f.After, millis(f.Now), f.Limit)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	slices.SortFunc(found, func(a, b *Request) int {
		return cmp.Or(cmp.Compare(a.Run, b.Run), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	})
	found = slices.CompactFunc(found, func(a, b *Request) bool { return a.ID == b.ID })
	return found[:min(len(found), f.Limit)], nil
}

// Asked returns a channel that is closed when this process next opens, answers or withdraws a request.
func (s *Requests) Asked() <-chan struct{} { return s.asked.wait() }
