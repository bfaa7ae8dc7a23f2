package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pawl/internal/delay"
)

// On Postgres an owner is alive while one session of its own holds an advisory lock. The server
// ends that session when the process dies, or has been silent for the lease. A process can lose the
// session and live on, so only its epoch keeps it from appending.
const (
	lease     = 15 * time.Second
	heartbeat = time.Second
	patience  = 10 * time.Second // for one answer of the server
	stall     = 5 * time.Second  // for the next statement of a transaction
	retry     = 200 * time.Millisecond
	// gracePeriod is how long the others get to come back after an outage, before they count as dead.
	gracePeriod = 5 * time.Second
)

// absent is an SQL condition on the owner that an expression gives.
func absent(owner string) string {
	return `pg_try_advisory_xact_lock_shared(hashtextextended(` + owner + `, 0))`
}

// evict ends the sessions that a frozen or cut-off process has left, and so frees its locks.
var evict = fmt.Sprintf(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE datname = current_database() AND usename = session_user AND application_name ~ '^%s[A-Z2-7]{26}$'
	AND application_name <> current_setting('application_name') AND state_change < now() - interval '%d ms' AND %s`,
	sessionPrefix, lease.Milliseconds(), absent(fmt.Sprintf(`substr(application_name, %d)`, len(sessionPrefix)+1)))

func (d *Postgres) join(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, d.config)
	if err != nil {
		return nil, err
	}
	version := conn.PgConn().ParameterStatus("server_version")
	if major, err := strconv.Atoi(strings.Split(version, ".")[0]); err == nil && major < oldestPostgres {
		return nil, errors.Join(fmt.Errorf("it is Postgres %s, and Pawl needs %d or later", version, oldestPostgres), conn.Close(ctx))
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err = conn.Exec(ctx, fmt.Sprint(`SET idle_session_timeout = `, lease.Milliseconds())); err == nil {
		_, err = conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended($1, 0))`, d.owner)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	d.present.Store(true)
	return conn, nil
}

func (d *Postgres) stayPresent(ctx context.Context, conn *pgx.Conn) {
	for {
		if conn != nil {
			d.attend(ctx, conn)
			d.present.Store(false)
		}
		if !delay.Sleep(ctx, retry) {
			return
		}
		d.rejoined.Store(new(time.Now()))
		if conn, _ = d.join(ctx); conn != nil {
			d.returned.send()
		}
	}
}

// attend keeps the session busy until it fails or ctx ends.
func (d *Postgres) attend(ctx context.Context, conn *pgx.Conn) {
	defer conn.Close(ctx)
	ask := func(statement string) error {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		_, err := conn.Exec(ctx, statement)
		return err
	}
	for delay.Sleep(ctx, heartbeat) {
		// Only a closed connection ends the presence; a refused eviction does not.
		if err := ask(evict); conn.IsClosed() {
			if pgconn.Timeout(err) {
				d.lines.cut()
			}
			return
		}
	}
	_ = ask(`SELECT pg_advisory_unlock_all()`) // the server takes a moment to notice a closed connection
}

// Returned returns a channel that is closed when this process next has the database back after an outage.
func (d *Postgres) Returned() <-chan struct{} { return d.returned.wait() }

func (*Postgres) enlist(context.Context, string) error { return nil } // it has, on opening

func (*Postgres) certain() bool { return false }

// A restart of the server takes everyone's lock, so only a process that has had its own for a
// while can tell.
func (d *Postgres) alive(ctx context.Context, owner string) (bool, error) {
	var dead bool
	err := d.db.QueryRowContext(ctx, `SELECT `+absent("$1")+` AND NOT `+absent("$2"), owner, d.owner).Scan(&dead)
	rejoined := d.rejoined.Load()
	return !dead || rejoined != nil && time.Since(*rejoined) < gracePeriod, explain(err)
}

// lines are a process's open connections. When the server vanishes without a word, as in a
// failover, whoever waits on one would otherwise wait for a quarter of an hour.
type lines struct{ open sync.Map }

type line struct {
	net.Conn
	lines *lines
}

func (l *line) Close() error {
	l.lines.open.Delete(l)
	return l.Conn.Close()
}

func (ls *lines) track(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		l := &line{conn, ls}
		ls.open.Store(l, nil)
		return l, nil
	}
}

// cut lists the lines before it closes one. Whoever waited on that dials again at once, and the
// new line must stay.
func (ls *lines) cut() {
	var silent []*line
	for l := range ls.open.Range {
		silent = append(silent, l.(*line))
	}
	for _, l := range silent {
		_ = l.Close()
	}
}
