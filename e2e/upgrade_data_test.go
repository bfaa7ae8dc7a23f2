package e2e

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// The first release's binary wrote testdata/first-version*, and the second's second-version*. They never
// change. The database is a `pawl backup`. Each archive holds what a killed server left (its data folder,
// or a pg_dump of its database), and what a requester had been given.

// keptAge is how old the data is whenever a test opens it: its timers have passed, and the requests
// with the default deadline are still open.
const keptAge = time.Hour

func (k *kept) folder() string { return filepath.Join(k.dir, ".pawl") }

func (k *kept) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	k.must(err)
	return data
}

func (k *kept) unzip(name string) map[string][]byte {
	data, files := k.read(name), map[string][]byte{}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	k.must(err)
	for _, file := range archive.File {
		files[file.Name], err = fs.ReadFile(archive, file.Name)
		k.must(err)
	}
	k.token, k.visit = string(files["token"]), string(files["visit"])
	return files
}

func (k *kept) attach(driver, source string) {
	var err error
	k.db, err = sql.Open(driver, source)
	k.must(err)
	k.t.Cleanup(func() { _ = k.db.Close() })
}

func (k *kept) openFolder(files map[string][]byte) {
	k.must(os.Mkdir(k.folder(), 0o700))
	for name, data := range files {
		k.write(filepath.Join(".pawl", name), string(data))
	}
	if files["key"] == nil {
		k.env = append(k.env, "PAWL_KEY="+keptKey)
	}
	// With a write-ahead log, a backup stands for the database that it was taken of.
	k.attach("sqlite", filepath.Join(k.folder(), "pawl.db")+"?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(OFF)")
	k.setClock(keptAge)
}

func (k *kept) openDump(url string, files map[string][]byte) {
	conn, err := pgx.Connect(k.t.Context(), url)
	k.must(err)
	k.must(second(conn.Exec(k.t.Context(), string(files["dump.sql"]))))
	k.must(conn.Close(k.t.Context()))
	k.url, k.env = url, append(k.env, "PAWL_DATABASE_URL="+url, "PAWL_KEY="+keptKey)
	k.attach("pgx", url)
	by := k.setClock(keptAge).Seconds()
	k.must(second(k.db.Exec(`UPDATE river_job SET scheduled_at = scheduled_at + make_interval(secs => $1)`, by)))
	k.must(second(k.db.Exec(`UPDATE river_leader SET expires_at = expires_at + make_interval(secs => $1)`, by)))
}

var (
	timeColumn = regexp.MustCompile(`(^at|_at|since|_until|_from)$`)
	storedTime = regexp.MustCompile(`(?m)^\w+ \d+ \d{13} |\d{4}-\d\d-\d\dT[\d:.]+Z`) // of an event, or in JSON
	withTimes  = []string{"events.data", "letters.data", "requests.data", "outbox.data", "runs.summary", "triggers.place", "allowances.data", "run_views.data"}
)

// columns returns the type of each TABLE.COLUMN that is Pawl's own.
func (k *kept) columns() map[string]string {
	query := `SELECT t.name || '.' || c.name || ' ' || c.type FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'`
	if k.url != "" {
		query = `SELECT table_name || '.' || column_name || ' ' || data_type FROM information_schema.columns WHERE table_schema = 'public'`
	}
	types := map[string]string{}
	for _, found := range k.texts(query) {
		name, kind, _ := strings.Cut(strings.ToLower(found), " ")
		if library, _, _ := strings.Cut(name, "_"); !slices.Contains([]string{"goose", "river", "sqlite"}, library) {
			types[name] = kind
		}
	}
	return types
}

// rows counts those of each table.
func (k *kept) rows() map[string]int {
	rows := map[string]int{}
	for name := range k.columns() {
		if table, _, _ := strings.Cut(name, "."); rows[table] == 0 {
			var n int
			k.must(k.db.QueryRow(`SELECT COUNT(*) FROM ` + table).Scan(&n))
			rows[table] = n
		}
	}
	return rows
}

// setClock fixes the clock as the data sees it. A binary's own cannot be set, so every stored time
// moves by the same amount, which it returns. All other bytes stay.
func (k *kept) setClock(age time.Duration) time.Duration {
	var written int64
	k.must(k.db.QueryRow(`SELECT MAX(updated_at) FROM runs`).Scan(&written))
	by := (time.Since(time.UnixMilli(written)) - age).Truncate(time.Second)
	shift := func(found string) string {
		if at, err := time.Parse(time.RFC3339, found); err == nil {
			return at.Add(by).Format(time.RFC3339Nano)
		}
		words := strings.Fields(found)
		at, _ := strconv.ParseInt(words[2], 10, 64)
		return fmt.Sprintf("%s %s %d ", words[0], words[1], at+by.Milliseconds())
	}
	for name, kind := range k.columns() {
		switch table, column, _ := strings.Cut(name, "."); {
		case slices.Contains(withTimes, name):
			k.replace(table, column, storedTime, shift)
		case kind == "bigint" && timeColumn.MatchString(column) && table != "renames": // those are compared with ids, which stay
			k.must(second(k.db.Exec(fmt.Sprintf(`UPDATE %s SET %s = %[2]s + $1`, table, column), by.Milliseconds())))
		}
	}
	return by
}

// replace changes each match of a pattern in a column.
func (k *kept) replace(table, column string, pattern *regexp.Regexp, with func(string) string) {
	binary := k.columns()[table+"."+column] == "bytea"
	for _, old := range k.texts(`SELECT ` + column + ` FROM ` + table) {
		args := []any{pattern.ReplaceAllStringFunc(old, with), old}
		if binary {
			args = []any{[]byte(args[0].(string)), []byte(old)}
		}
		k.must(second(k.db.Exec(fmt.Sprintf(`UPDATE %s SET %s = $1 WHERE %[2]s = $2`, table, column), args...)))
	}
}

func (k *kept) texts(query string) (texts []string) {
	rows, err := k.db.Query(query)
	k.must(err)
	defer rows.Close()
	for rows.Next() {
		var text string
		k.must(rows.Scan(&text))
		texts = append(texts, text)
	}
	k.must(rows.Err())
	return texts
}
