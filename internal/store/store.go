// Package store keeps runs and all else in SQLite or Postgres.
//
// Each query is written once, in SQL that both take. What differs is behind dialect.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pressly/goose/v3"

	"pawl/internal/journal"
)

//go:embed migrations/*.sql
var migrations embed.FS

// A dialect is what differs between the databases.
type dialect interface {
	// begin is the statement that opens a writing transaction.
	begin() string
	// prepare migrates the database and calls checkHome, under the lock of migrations.
	prepare(ctx context.Context, db *sql.DB) error
	// identity returns a text that differs in a copy of the database.
	identity(ctx context.Context, q querier) (string, error)
	// exclusively runs f while nobody else does under that name.
	exclusively(ctx context.Context, name string, f func() error) error
	// enlist shows this process as alive until close, or until it dies.
	enlist(ctx context.Context, owner string) error
	alive(ctx context.Context, owner string) (bool, error)
	// certain reports whether an owner that is not alive is also sure to be dead.
	certain() bool
	// changes returns a number that differs whenever another process may have committed, and how
	// often to ask.
	changes(ctx context.Context, writer *session) (int64, time.Duration)
	// committed is told of each commit of this process.
	committed()
	// pipeline returns nil where a statement costs no round trip.
	pipeline(conn *sql.Conn) *pipeline
	// shrink gives the space of deleted rows back, as far as that needs no long lock.
	shrink(ctx context.Context, s *Store) error
	// snapshot returns a copy of the whole database as it was at one moment.
	snapshot(ctx context.Context, db *sql.DB) (*Snapshot, error)
	close() error
}

// A querier is a database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// A Store is one process's connection to the database. Its own methods keep runs, and its fields
// keep the rest. It is safe for concurrent use.
type Store struct {
	*database
	Mailbox   *Mailbox
	Requests  *Requests
	Outbox    *Outbox
	Workflows *Workflows
	Triggers  *Triggers
	Designs   *Designs
	Samples   *Samples
	Library   *Library
	Users     *Users
	Secrets   *Secrets
	Throttles *Throttles
	Spending  *Spending
	Signals   *Signals
	Receipts  *Receipts

	Connections   *Connections
	Gateways      *Gateways
	Conversations *Conversations
	Allowances    *Allowances
	Evaluations   *Evaluations
}

// A database is what all parts of a Store share.
type database struct {
	db      *sql.DB
	dialect dialect
	reader  *session
	writer  *writer
	hooks   []Hook
	indexed atomic.Value  // the id up to which this process knows runs to be indexed
	locks   chan struct{} // see Exclusively
	staging chan struct{} // see chunksAtOnce

	owner     string // this process
	enlisting sync.Mutex
	enlisted  bool
}

func open(ctx context.Context, db *sql.DB, d dialect) (*Store, error) {
	err := d.exclusively(ctx, "migrate", func() error { return d.prepare(ctx, db) })
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	shared := &database{db: db, dialect: d, reader: &session{source: db}, writer: startWriter(db, d), owner: rand.Text(), locks: make(chan struct{}, maxLocks)}
	shared.staging = make(chan struct{}, chunksAtOnce)
	s := &Store{
		database: shared, Mailbox: &Mailbox{shared}, Outbox: &Outbox{shared}, Triggers: &Triggers{database: shared}, Designs: &Designs{shared},
		Library: &Library{shared}, Users: &Users{database: shared}, Secrets: &Secrets{shared}, Requests: &Requests{database: shared},
		Throttles: &Throttles{shared},
	}
	s.Spending, s.Connections = &Spending{shared}, &Connections{database: shared}
	s.Conversations = &Conversations{shared}
	s.Signals, s.Receipts = &Signals{shared, s}, &Receipts{shared}
	s.Allowances = &Allowances{shared}
	s.Gateways = &Gateways{shared}
	s.Evaluations = &Evaluations{shared}
	s.Workflows = &Workflows{database: shared, triggers: s.Triggers}
	s.Samples = &Samples{shared, s}
	return s, nil
}

func migrate(ctx context.Context, db *sql.DB, name goose.Dialect) error {
	files, _ := fs.Sub(migrations, "migrations")
	provider, err := goose.NewProvider(name, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
	case stored > known:
		err = journal.TooNew(stored)
	case stored < known:
		_, err = provider.Up(ctx)
	}
	return err
}

// checkFormat fails if a newer Pawl has upgraded the database since this one opened it.
func (s *Store) checkFormat(ctx context.Context) error {
	var stored int64
	if err := s.db.QueryRowContext(ctx, `SELECT MAX(version_id) FROM goose_db_version`).Scan(&stored); err != nil {
		return explain(err)
	}
	if stored > journal.Format {
		return journal.TooNew(stored)
	}
	return nil
}

// Ping says why the database cannot take this process's work now, if it cannot.
func (s *Store) Ping(ctx context.Context) error {
	if err := s.checkFormat(ctx); err != nil {
		return err
	}
	if d := s.Postgres(); d != nil && !d.present.Load() {
		return ErrUnreachable
	}
	return nil
}

// Close waits for the writes that are under way.
func (s *Store) Close() error {
	s.writer.stop()
	return errors.Join(s.dialect.close(), s.db.Close())
}

// Changed returns a channel that is closed when another process may next have written.
func (s *Store) Changed() <-chan struct{} { return s.writer.changed.wait() }

// millis is a time's stored form. The zero time is NULL.
func millis(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMilli()
}

// moment scans a stored time.
type moment struct{ into *time.Time }

func (m moment) Scan(stored any) error {
	if ms, ok := stored.(int64); ok {
		*m.into = time.UnixMilli(ms).UTC()
	}
	return nil
}

// document scans stored JSON, strictly.
type document struct{ into any }

func (d document) Scan(stored any) error {
	data, _ := stored.([]byte)
	return journal.Unmarshal(data, d.into)
}
