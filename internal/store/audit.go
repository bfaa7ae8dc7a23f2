package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/value"
)

// An AuditEntry is one line of the audit log. It is committed with the change that it tells of, and no
// query changes or deletes it.
type AuditEntry struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`   // empty for Pawl itself; numbered, as in ann#1, once the name has passed to another
	Action  string    `json:"action"`  // such as request.approve or workflow.publish
	Subject string    `json:"subject"` // an id or a name
	Detail  any       `json:"detail,omitempty"`
	Summary string    `json:"summary,omitempty"` // what has changed, in a few words; made from Detail for a reader

	Receipt *Receipt `json:"-"` // written only
}

func (d AuditEntry) log(ctx context.Context, tx *session) error {
	if err := d.Receipt.commit(ctx, tx); err != nil {
		return err
	}
	now := time.Now()
	actor, _ := auth.SplitNumbered(d.Actor) // the line's id says which person of that name it is
	return tx.do(ctx, `INSERT INTO audit (id, at, actor, action, subject, detail) VALUES ($1, $2, $3, $4, $5, $6)`,
		NewID(now), millis(now), actor, d.Action, d.Subject, value.Encode(d.Detail))
}

// audited commits a change together with its line in the audit log.
func (s *database) audited(d AuditEntry, apply func(ctx context.Context, tx *session) error) error {
	return s.writeAt(d.Subject, func(ctx context.Context, tx *session) error { // a request's id sorts beside its run's
		if err := apply(ctx, tx); err != nil {
			return err
		}
		return d.log(ctx, tx)
	})
}

// Log commits an audit entry that changes nothing else.
func (s *Store) Log(d AuditEntry) error { return s.write(d.log) }

// An AuditFilter selects lines of the audit log. Its zero parts select all, and letter case does not count.
type AuditFilter struct {
	Actor, Subject string
	Action         string // a whole one, or its part before the dot
	Since, Until   time.Time
	Before         string // an audit entry's id
	Limit          int
}

// AuditEntries lists the audit log, newest first.
func (s *Store) AuditEntries(ctx context.Context, f AuditFilter) ([]AuditEntry, error) {
	namesakes, err := s.Users.Namesakes(ctx)
	if err != nil {
		return nil, err
	}
	actor, from, until := namesakes.span(addressee(strings.TrimSpace(f.Actor)))
	f.Action = strings.ToLower(f.Action)
	var q query
	q.where(actor != "", `actor = ?`, actor)
	q.where(from != "", `id >= ?`, from)
	q.where(until != "", `id < ?`, until)
	q.where(f.Subject != "", `(subject = ? OR LOWER(subject) = ?)`, f.Subject, addressee(f.Subject))
	q.where(f.Action != "", `(action = ? OR action LIKE ? ESCAPE '!')`, f.Action, likeEscaper.Replace(f.Action)+".%")
	q.where(!f.Since.IsZero(), `id >= ?`, firstID(f.Since))
	q.where(!f.Until.IsZero(), `id < ?`, firstID(f.Until))
	q.where(f.Before != "", `id < ?`, f.Before)
	text := `SELECT id, at, actor, action, subject, detail FROM audit` + q.text + ` ORDER BY id DESC LIMIT ` + q.bind(f.Limit)
	return all(ctx, s.reader, func(rows *sql.Rows) (d AuditEntry, err error) {
		err = rows.Scan(&d.ID, moment{&d.At}, &d.Actor, &d.Action, &d.Subject, document{&d.Detail})
		d.Actor = namesakes.In(d.ID, d.Actor)
		return d, err
	}, text, q.args...)
}

// removeIf runs a DELETE that returns its row. Unless check is nil, it sees the row as it was
// deleted, and its error undoes the change.
func removeIf[T any](ctx context.Context, tx *session, what string, scan func(*sql.Rows) (T, error), check func(T) error, query, key string) error {
	row, err := one(ctx, tx, what, scan, query, key)
	if err != nil || check == nil {
		return err
	}
	return check(row)
}
