// Package storetest starts a Postgres server for a test, from the installed programs.
package storetest

import (
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"pawl/internal/testenv"
)

// Variable names the variable that moves the application's tests from SQLite to a server's URL.
const Variable = "PAWL_TEST_POSTGRES"

// Shared returns the URL of a new database on the server that Variable names, or else nothing.
func Shared(t testing.TB) string {
	t.Helper()
	if os.Getenv(Variable) == "" {
		return ""
	}
	server, err := url.Parse(os.Getenv(Variable))
	must(t, err)
	return newDatabase(t, *server)
}

// SQLiteOnly skips a test that would get a database from Shared.
func SQLiteOnly(t testing.TB) {
	t.Helper()
	if os.Getenv(Variable) != "" {
		t.Skip("it holds only on SQLite")
	}
}

// A Postgres is a server that listens only on a socket in its own folder.
type Postgres struct {
	bin, dir string
	settings []string
	process  *exec.Cmd
}

// StartPostgres starts a server that ends with the test. Each setting is NAME=VALUE.
func StartPostgres(t testing.TB, settings ...string) *Postgres {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		testenv.Missing(t, "Postgres is not installed: initdb is not in PATH or /usr/lib/postgresql")
	}
	// The test's own folder is closed to other users, and too long for a socket's name.
	dir, err := os.MkdirTemp("", "pawl-pg-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, handOver(dir))

	initdb, err := filepath.EvalSymlinks(found[len(found)-1]) // the other programs lie beside it
	must(t, err)

	p := &Postgres{bin: filepath.Dir(initdb), dir: dir, settings: settings}
	if output, err := p.command("initdb", "-U", "pawl", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	t.Cleanup(p.Crash)
	p.Start(t)
	return p
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, name), append([]string{"-D", filepath.Join(p.dir, "data")}, args...)...)
	cmd.Dir, cmd.SysProcAttr = p.dir, unprivileged()
	return cmd
}

// Start returns once the server answers.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	args := []string{"-k", p.dir, "-p", "5432", "-c", "listen_addresses=", "-c", "max_connections=300"}
	for _, setting := range p.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(p.dir, "log"))
	must(t, err)
	defer log.Close()
	p.process = p.command("postgres", args...)
	p.process.Stderr = log
	must(t, p.process.Start())
	for deadline := time.Now().Add(time.Minute); execute(t, p.url(), `SELECT 1`) != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			t.Fatalf("Postgres does not answer:\n%s", said)
		}
	}
}

func (p *Postgres) stop(signal os.Signal) {
	if p.process != nil && p.process.Process != nil {
		_ = p.process.Process.Signal(signal)
		_ = p.process.Wait()
	}
}

// Crash ends the server at once, with no checkpoint.
func (p *Postgres) Crash() { p.stop(syscall.SIGQUIT) }

// Restart ends every connection, and returns once the server answers again.
func (p *Postgres) Restart(t testing.TB) {
	t.Helper()
	p.stop(os.Interrupt)
	p.Start(t)
}

// Database makes an empty database, and returns its URL.
func (p *Postgres) Database(t testing.TB) string {
	t.Helper()
	return newDatabase(t, p.url())
}

// Dump backs a database up as docs/backup.md says. Each call of restore makes a new database of
// that moment, and returns its URL.
func (p *Postgres) Dump(t testing.TB, database string) (restore func() string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "pawl.dump")
	run := func(name string, args ...string) {
		if output, err := exec.Command(filepath.Join(p.bin, name), args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, output)
		}
	}
	run("pg_dump", "--format", "custom", "--exclude-table-data", "river_job", "--exclude-table-data", "river_leader", "--file", file, database)
	return func() string {
		restored := p.Database(t)
		run("pg_restore", "--no-owner", "--single-transaction", "--dbname", restored, file)
		return restored
	}
}

func newDatabase(t testing.TB, server url.URL) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	must(t, execute(t, server, `CREATE DATABASE `+name))
	server.Path = "/" + name
	return server.String()
}

func (p *Postgres) url() url.URL {
	return url.URL{Scheme: "postgres", User: url.User("pawl"), Path: "/postgres", RawQuery: "port=5432&host=" + url.QueryEscape(p.dir)}
}

func execute(t testing.TB, server url.URL, statement string) error {
	conn, err := pgx.Connect(t.Context(), server.String())
	if err != nil {
		return err
	}
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	return err
}

var must = testenv.OK
