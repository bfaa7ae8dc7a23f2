package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	sqlitedriver "modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"

	"pawl/internal/fault"
)

// Moved says what Move has copied.
type Moved struct {
	Rows map[string]int64 `json:"rows"` // by table
	// Mended counts the texts with a NUL or bytes that are not UTF-8, which Postgres cannot hold.
	// Those have become U+FFFD.
	Mended int `json:"mended"`
}

// Move copies all of a data folder's database into an empty Postgres database, in one transaction.
// Then the folder refuses to be opened, since two installations would each send a waiting run's writes.
func Move(ctx context.Context, dir, url string, audit AuditEntry) (*Moved, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	from := &sqlite{dir: dir}
	if _, err := os.Stat(from.file()); errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.NotFound, "there is no database in %s: name the data folder with --data", dir)
	}
	to, err := OpenPostgres(ctx, url)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	moved := &Moved{Rows: map[string]int64{}}
	err = from.exclusively(ctx, "migrate", func() error {
		source, err := from.seize(ctx)
		if err != nil {
			return err
		}
		defer source.Close()
		target, err := pgx.ConnectConfig(ctx, to.Postgres().config)
		if err != nil {
			return err
		}
		defer target.Close(ctx)
		return pgx.BeginFunc(ctx, target, func(tx pgx.Tx) error {
			if err := moved.copyAll(ctx, source, tx); err != nil {
				return err
			}
			return from.vacate() // before the commit, so that no crash leaves both in use
		})
	})
	if err != nil {
		return nil, err
	}
	audit.Detail = moved
	return moved, to.Log(audit)
}

// seize opens the database in today's format, and keeps every other process out until it is closed.
func (d *sqlite) seize(ctx context.Context) (*sql.DB, error) {
	if err := d.vacated(); err != nil {
		return nil, err
	}
	db, err := d.connect("_pragma=locking_mode(EXCLUSIVE)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if _, err = db.ExecContext(ctx, `BEGIN EXCLUSIVE; COMMIT`); err == nil {
		err = d.prepare(ctx, db)
	}
	if e, ok := errors.AsType[*sqlitedriver.Error](err); ok && e.Code() == sqlitecodes.SQLITE_BUSY {
		err = fault.New(fault.Conflict, "%s is in use: stop `pawl serve` and every other command first", d.dir)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (d *sqlite) movedFile() string { return filepath.Join(d.dir, "moved") }

func (d *sqlite) vacate() error {
	file, err := os.Create(d.movedFile())
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, "`pawl migrate` has moved this data to Postgres. Pawl opens pawl.db only if this file is gone.")
	return errors.Join(err, file.Sync(), file.Close())
}

func (d *sqlite) vacated() error {
	if _, err := os.Stat(d.movedFile()); err != nil {
		return nil
	}
	return fault.New(fault.Conflict, "this data has moved to Postgres: set PAWL_DATABASE_URL, or delete %s if that database was never used", d.movedFile())
}

// copyAll asks the database for its tables, so that none can be forgotten.
func (m *Moved) copyAll(ctx context.Context, source *sql.DB, tx pgx.Tx) error {
	tables, err := all(ctx, &session{source: source}, column[string],
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' AND name NOT IN ('goose_db_version', 'home') ORDER BY rowid`)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0`); err != nil {
		return err
	}
	for _, table := range tables {
		if err := claimEmpty(ctx, tx, table); err != nil {
			return err
		}
	}
	for _, table := range tables {
		if m.Rows[table], err = m.copyTable(ctx, source, tx, table); err != nil {
			return fmt.Errorf("copy the table %s: %w", table, err)
		}
	}
	return nil
}

func claimEmpty(ctx context.Context, tx pgx.Tx, table string) error {
	name, used := pgx.Identifier{table}.Sanitize(), false
	_, err := tx.Exec(ctx, `LOCK TABLE `+name)
	if err == nil {
		err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+name+`)`).Scan(&used)
	}
	if used {
		return fault.New(fault.Conflict, "the Postgres database already holds Pawl's data (in %s): name an empty one, on which no server has started", table)
	}
	return err
}

func (m *Moved) copyTable(ctx context.Context, source *sql.DB, tx pgx.Tx, table string) (int64, error) {
	name := pgx.Identifier{table}
	rows, err := source.QueryContext(ctx, `SELECT * FROM `+name.Sanitize())
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	names, row, into := make([]string, len(columns)), make([]any, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		names[i], into[i] = c.Name(), &row[i]
	}
	count, err := tx.CopyFrom(ctx, name, names, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		err := rows.Scan(into...)
		for i, c := range columns {
			row[i] = m.typed(row[i], c.DatabaseTypeName())
		}
		return row, err
	}))
	if err == nil {
		_, err = tx.Exec(ctx, `ANALYZE `+name.Sanitize())
	}
	return count, err
}

// typed gives a value its column's type, which SQLite does not enforce.
func (m *Moved) typed(stored any, declared string) any {
	var text string
	switch v := stored.(type) {
	case int64:
		if declared == "BOOLEAN" {
			return v != 0
		}
		return v
	case []byte:
		if declared == "BYTEA" && v != nil {
			return v
		}
		text = string(v)
	case string:
		text = v
	default:
		return v
	}
	if declared == "BYTEA" {
		return []byte(text)
	}
	mended := strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
	if mended != text {
		m.Mended++
	}
	return mended
}
