package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	lite "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"pawl/internal/delay"
	"pawl/internal/fault"
)

// ErrUnreachable marks the errors of an outage. A write that got one may have been made.
var ErrUnreachable = errors.New("the database does not answer")

// ErrUnwritable marks the errors of a disk that takes nothing until the operator sees to it.
var ErrUnwritable = errors.New("the database's disk is full, read-only or failing")

type patienceKey struct{}

// Patient returns a context whose reads wait for the end of an outage, for as long as ctx lasts.
func Patient(ctx context.Context) context.Context { return context.WithValue(ctx, patienceKey{}, ctx) }

// Outwait reports whether something that failed with err is to be tried again, after a pause, since
// its context is patient.
func Outwait(ctx context.Context, err error) bool {
	if !errors.Is(err, ErrUnreachable) {
		return false
	}
	limit, patient := ctx.Value(patienceKey{}).(context.Context)
	return patient && delay.Sleep(limit, retry)
}

// explain gives the driver's errors that callers can act on their meaning.
func explain(err error) error {
	if err == nil {
		return nil
	}
	state := stateOf(err)
	if state == "22021" { // character_not_in_repertoire
		return fault.New(fault.Invalid, "a name or text holds a NUL, or bytes that are not UTF-8")
	}
	if unwritable(err) {
		return fmt.Errorf("%w: %w", ErrUnwritable, err)
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	broken := slices.ContainsFunc([]error{io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone, pgconn.ErrConnClosed},
		func(cause error) bool { return errors.Is(err, cause) })
	// The classes of a failed connection and of a server that ends the session, and a transaction that idled too long.
	ended := strings.HasPrefix(state, "08") || strings.HasPrefix(state, "57P") || state == "25P03"
	if connecting || network || broken || ended {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return err
}

func unwritable(err error) bool {
	if e, ok := errors.AsType[*lite.Error](err); ok {
		primary := e.Code() & 0xff
		return slices.Contains([]int{codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN}, primary)
	}
	// disk_full, and read_only_sql_transaction, which is how hosted servers answer when theirs is nearly full.
	return stateOf(err) == "53100" || stateOf(err) == "25006"
}

func deadlocked(err error) bool { return stateOf(err) == "40P01" }

func stateOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}
