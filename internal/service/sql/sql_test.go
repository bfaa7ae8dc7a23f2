package sql_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pawl/internal/gateway/gatewaytest"
	"pawl/internal/service/servertest"
	"pawl/internal/store"
	"pawl/internal/testenv"
	"pawl/internal/tool"
)

// One server of each kind serves all the cases, each with a database of its own.
func TestEachDatabase(t *testing.T) {
	for name, start := range map[string]func(*testing.T) server{"postgres": postgresServer, "mariadb": mariaDBServer, "sqlite": sqliteServer} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			for name, test := range map[string]func(database){
				"tables": describesTables, "parameters": bindsParameters, "values": keepsValues, "insert": insertsAllOrNone, "read-only": queryOnlyReads,
				"limits": limitsResults, "timeout": endsInTime, "commit": doubtsOnlyALostCommit, "own": refusesPawlsOwn, "burst": takesABurst,
				"password": signsIn,
			} {
				t.Run(name, func(t *testing.T) { test(s.open(t)) })
			}
		})
	}
}

func describesTables(d database) {
	d.execute("CREATE TABLE notes (item INTEGER, FOREIGN KEY (item) REFERENCES items (id))", "", `done {"affected":0}`)
	d.Want("db.tables", `{}`, `"name":"id","nullable":false,"primary_key":true`, `"name":"item","nullable":true,"references":"items"`, d.only(
		"postgres", `"type":"character varying(20)"`, "mariadb", `"type":"varchar(20)"`, "sqlite", `"type":"VARCHAR(20)"`))
	d.Want("db.tables", `{"table":"notes"}`, `"name":"notes"`, `!"name":"items"`)
	d.Want("db.tables", `{"table":"note"}`, "rejected there is no table")
	d.execute("INSERT INTO notes VALUES (9)", "", "rejected")
	account, _ := d.Account("db", "")
	if found, err := account.Test(d.Context()); err != nil || !strings.HasSuffix(found, ", with 2 tables") {
		d.Errorf("got %q, %v", found, err)
	}
}

func bindsParameters(d database) {
	d.query("SELECT name, id FROM items WHERE id = $2 OR name = $1 OR id = $2 ORDER BY id DESC; -- both", `"a",2`,
		`done {"columns":["name","id"],"rows":[{"id":2,"name":"b"},{"id":1,"name":"a"}]}`)
	d.query("SELECT id FROM items WHERE name = $1", `"a' OR '1'='1"`, `"rows":[]`)
	d.query("SELECT '$2;?' AS a /* $3; */, $1 AS b", `"\\'"`, `{"a":"$2;?","b":"\\'"}`)
	d.query("SELECT id FROM items WHERE name IN ($1) AND id NOT IN ($2)", `["a","b","\",\\"],[2,3]`, `[{"id":1}]`)
	d.query("SELECT id FROM items WHERE id IN ($1)", `[]`, `"rows":[]`)
	d.query("SELECT count(*) AS n FROM items WHERE id NOT IN ($1)", `[]`, `[{"n":2}]`)
	d.query("SELECT id FROM items WHERE $1 > $2 AND id > $3", `10,9,1.5`, `[{"id":2}]`)
	d.query("SELECT id FROM items WHERE id = ?", `1`, d.only("postgres", "does not use $1", "mariadb sqlite", `[{"id":1}]`))
	d.query("SELECT id FROM items WHERE name = $1", `0`, d.only("postgres mariadb", "rejected", "sqlite", `"rows":[]`))
	d.execute("DELETE FROM items WHERE id IN ($1)", `"1,2"`, d.only("postgres mariadb", "rejected", "sqlite", `{"affected":0}`))
	d.query("SELECT '$1'", `1`, "rejected the statement does not use $1")
	d.query("SELECT $2", `1`, "rejected the statement reads parameter 2")
	d.query("SELECT id, id FROM items", "", "rejected two columns are named id")
	d.query("SELECT nam FROM items", "", "rejected", "nam")
	d.execute("UPDATE items SET name = $1", `"a"`, `done {"affected":2}`)
	d.execute("DELETE FROM items WHERE id = $1 RETURNING id", `2`, `done {"affected":1,"columns":["id"],"rows":[{"id":2}]}`)
}

func keepsValues(d database) {
	d.execute("CREATE TABLE v (n INTEGER, big BIGINT, d DECIMAL(40,12), f DOUBLE PRECISION, b BOOLEAN, day DATE, j JSON, t TEXT, "+d.only(
		"postgres", "at TIMESTAMPTZ, bin BYTEA)", "mariadb", "at DATETIME(3), bin BLOB)", "sqlite", "at DATETIME, bin BLOB)"), "", "done")
	exact := d.only("postgres mariadb", "12345678901234567890.100000000001", "sqlite", "19.99")
	const instant = `"2026-01-02T03:04:05.5+02:00"`
	values := `9007199254740993,` + exact + `,0.1,true,"2026-01-02",{"a":[9007199254740993]},"007 é😀\\",` + instant + `,{"$base64":"AP9c"}`
	d.execute("INSERT INTO v VALUES (1, $1, $2, $3, $4, $5, $6, $7, $8, $9)", values, `done {"affected":1}`)
	d.Want("db.insert", `{"table":"v","rows":[{"n":2,"big":9007199254740993,"d":`+exact+`,"f":0.1,"b":true,"day":"2026-01-02",
		"j":{"a":[9007199254740993]},"t":"007 é😀\\","at":`+instant+`,"bin":{"$base64":"AP9c"}},{"n":3,"big":null,"t":"","bin":{"$base64":""}},
		{"n":4,"t":`+instant+`,"bin":`+d.Give("a.bin", "application/pdf", "%PDF")+`}]}`, `done {"affected":3}`)
	for _, n := range []string{"1", "2"} {
		d.query("SELECT * FROM v WHERE n = $1 AND d = $2", n+","+exact, `"big":9007199254740993,`, `"d":`+exact+",", `"f":0.1,`, `"day":"2026-01-02"`, `"t":"007 é😀\\"`, `"bin":{"$base64":"AP9c"}`,
			d.only("postgres sqlite", `"b":true`, "mariadb", `"b":1`),
			d.only("postgres sqlite", `"j":{"a":[9007199254740993]}`, "mariadb", `"j":"{\"a\":[9007199254740993]}"`),
			d.only("postgres", `"at":"2026-01-02T02:04:05.5+01:00"`, "mariadb", `"at":"2026-01-02T02:04:05.500"`, "sqlite", `"at":`+instant))
	}
	d.query("SELECT big, j, t, bin FROM v WHERE n = 3", "", `{"big":null,"bin":{"$base64":""},"j":null,"t":""}`)
	d.query("SELECT t, bin FROM v WHERE n = 4", "", `{"bin":{"$base64":"JVBERg=="},"t":`+instant+`}`)
	switch d.dialect {
	case "postgres":
		d.query(`SELECT ARRAY[[1.10, NULL], [3, 4]] AS a, $1::text[] AS b, 'NaN'::numeric AS c, timestamp '2026-01-02 03:04' AS d, '{}'::int[] AS e, $2::jsonb AS f`,
			`["a\"","NULL",""],[1]`, `{"a":[[1.10,null],[3,4]],"b":["a\"","NULL",""],"c":"NaN","d":"2026-01-02T03:04:00","e":[],"f":[1]}`)
	case "mariadb":
		d.query("SELECT $1 + $2 AS a, CAST($3 AS UNSIGNED) AS b, CAST(0.1 AS FLOAT) AS c", "0.1,0.2,18446744073709551615", `{"a":0.3,"b":18446744073709551615,"c":0.1}`)
		d.query("SELECT $1", "1e65", "rejected MySQL cannot hold")
		d.execute("UPDATE items SET name = $1", `"longer than twenty characters"`, "rejected", "too long")
		d.execute("CREATE TABLE a (id SERIAL, b BIT(9))", "", "done")
		d.execute("INSERT INTO a (b) VALUES (257)", "", `done {"affected":1,"last_id":1}`)
		d.query("SELECT b FROM a", "", `{"b":257}`)
	case "sqlite":
		d.execute("UPDATE v SET d = $1", "12345678901234567890.12", "rejected SQLite would round")
	}
}

func insertsAllOrNone(d database) {
	d.Want("db.insert", `{"table":"items","rows":[{"id":3},{"id":4,"name":"d"},{"id":1}]}`, "rejected")
	d.Want("db.insert", `{"table":"items","rows":[{"id\", name) VALUES (5, 'x') -- `+"`"+`":5}]}`, "rejected")
	d.Want("db.insert", `{"table":"items","rows":[]}`, `done {"affected":0}`)
	d.holdsItems(2)
	rows := []string{`{"id":3}`}
	for id := 4; id <= 16_000; id++ { // more than one statement holds
		rows = append(rows, fmt.Sprintf(`{"id":%d,"name":"n"}`, id))
	}
	d.Want("db.insert", `{"table":"items","rows":[`+strings.Join(rows, ",")+`]}`, `done {"affected":15998}`)
	d.query("SELECT name FROM items WHERE id = 3", "", `[{"name":"none"}]`)
	d.holdsItems(16_000)
}

func queryOnlyReads(d database) {
	file := filepath.Join(d.TempDir(), "out")
	for _, statement := range []string{
		"DELETE FROM items", "DROP TABLE items", "SELECT 1; DELETE FROM items", "SELECT 1; COMMIT; DELETE FROM items", "COMMIT", "/* */ delete FROM items",
		"WITH a AS (SELECT 1) DELETE FROM items", "WITH a AS (DELETE FROM items RETURNING id) SELECT * FROM a", "SELECT * INTO copy FROM items",
		"SET TRANSACTION READ WRITE", "SELECT set_config('transaction_read_only', 'off', false)", "SET STATEMENT tx_read_only = 0 FOR DELETE FROM items",
		"/*!50000 DELETE FROM items WHERE id IN */ (1)", "PRAGMA query_only = OFF", "PRAGMA hard_heap_limit", "PRAGMA user_version = 1", "", ";",
		"ATTACH '§' AS other", "VACUUM INTO '§'", "SELECT * FROM items INTO OUTFILE '§'", "SELECT 1 INTO/**/DUMPFILE '§'", "COPY items TO '§'",
		"LOAD DATA LOCAL INFILE '§' INTO TABLE items",
	} {
		d.query(strings.ReplaceAll(statement, "§", file), "", "rejected")
	}
	for _, statement := range []string{"COMMIT", "DELETE FROM items; SELECT 1", "ATTACH '§' AS other", "VACUUM INTO '§'", "LOAD DATA LOCAL INFILE '§' INTO TABLE items"} {
		d.execute(strings.ReplaceAll(statement, "§", file), "", "rejected")
	}
	// These pass Pawl's own look at the text, so it is the database that refuses.
	switch d.dialect {
	case "postgres":
		d.execute("CREATE FUNCTION wipe() RETURNS int AS $$ BEGIN DELETE FROM items; RETURN 1; END $$ LANGUAGE plpgsql", "", "done")
		d.query("SELECT wipe()", "", "rejected", "read-only transaction")
		d.query("EXPLAIN ANALYZE DELETE FROM items", "", "rejected", "read-only transaction")
		d.query("SELECT lo_export(1, $1)", fmt.Sprintf("%q", file), "rejected", "lo_export reaches beyond")
	case "mariadb":
		d.execute("CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM items; RETURN 1; END", "", "done")
		d.query("SELECT wipe()", "", "rejected", "READ ONLY transaction")
		d.execute("CREATE PROCEDURE twice() BEGIN SELECT 1 AS a; SELECT 2 AS b; END", "", "done")
		d.query("CALL twice()", "", "rejected query only reads")
		d.execute("CALL twice()", "", "done", `"rows":[{"a":1}]`)
	case "sqlite":
		d.execute("CREATE TRIGGER t AFTER INSERT ON items BEGIN SELECT 1; END", "", "done")
		d.execute("CREATE TRIGGER u AFTER INSERT ON items BEGIN SELECT 1; END; COMMIT", "", "rejected each call is a transaction")
		d.execute("CREATE TRIGGER u AFTER INSERT ON items BEGIN SELECT 1; END; ATTACH '"+file+"' AS other", "", "rejected another file")
		d.query("PRAGMA table_info(items)", "", `"name":"name"`)
	}
	d.holdsItems(2)
	if _, err := os.Stat(file); err == nil {
		d.Error("a statement made a file")
	}
}

func limitsResults(d database) {
	d.Project = open(d.T, d.url, "limits: {items: 3, value_bytes: 2KB}")
	d.query("SELECT a.id FROM items a, items b LIMIT 3", "", "done")
	d.query("SELECT a.id FROM items a, items b", "", "rejected the result has more than 3 rows (limits.items")
	d.query("SELECT "+d.only("postgres mariadb", "repeat('a', 3000000)", "sqlite", "zeroblob(3000000)"), "", "rejected the result is larger than 2.0 kB")
	d.execute("DELETE FROM items RETURNING '"+strings.Repeat("a", 1500)+"' AS a", "", "rejected the result is larger")
	d.holdsItems(2)
}

func endsInTime(d database) {
	slow := d.only("postgres", "SELECT 3 FROM pg_sleep(600)", "mariadb", "SELECT 3 + SLEEP(600)",
		"sqlite", "SELECT * FROM (WITH RECURSIVE c(x) AS (SELECT 3 UNION ALL SELECT 4 FROM c) SELECT x FROM c WHERE x = 3)")
	s, _ := d.Service("db", "")
	for name, statement := range map[string]string{"db.query": slow, "db.execute": "INSERT INTO items (id) " + slow} {
		ctx, cancel := context.WithTimeout(d.Context(), 300*time.Millisecond)
		if o := servertest.Call(ctx, d.T, s, name, arguments(statement, "")); o.Status != tool.Unsent || !strings.Contains(o.Error, "did not finish in time") {
			d.Errorf("%s gave %+v", name, o)
		}
		cancel()
	}
	d.holdsItems(2)
	d.execute("DROP TABLE items", "", "done") // which would wait for a statement that still runs
}

func doubtsOnlyALostCommit(d database) {
	if d.dialect != "mariadb" { // a commit that is refused is no doubt
		d.execute("CREATE TABLE notes (item INTEGER REFERENCES items (id) DEFERRABLE INITIALLY DEFERRED)", "", "done")
		d.execute("INSERT INTO notes VALUES (9)", "", "rejected")
	}
	if d.dialect == "sqlite" {
		return
	}
	insert := arguments("INSERT INTO items VALUES (3, $1)", `"the value"`)
	open(d.T, d.cutAfter("the value"), "").Want("db.execute", insert, "unsent", "nothing was changed")
	d.holdsItems(2)
	open(d.T, d.cutAfter("COMMIT"), "").Want("db.execute", insert, "unknown the commit was not answered")
	d.execute("INSERT INTO items VALUES (3, 'again')", "", "rejected") // it waits for that commit
	d.holdsItems(3)
	if d.dialect == "mariadb" {
		d.execute("CREATE TABLE old (id INTEGER PRIMARY KEY) ENGINE = MyISAM", "", "done")
		d.Want("db.insert", `{"table":"old","rows":[{"id":1},{"id":1}]}`, "unknown", "cannot roll this statement back")
		d.execute("CREATE TABLE old (id INTEGER)", "", "rejected")
		open(d.T, d.cutAfter("\x00\x00\x00\x17"), "").Want("db.execute", arguments("DROP TABLE old", ""), "unknown") // COM_STMT_EXECUTE
	}
}

func refusesPawlsOwn(d database) {
	var own *store.Store
	var err error
	var spellings []string
	switch data, other := filepath.Join(d.Dir, "data"), d.TempDir(); d.dialect {
	case "mariadb":
		return
	case "postgres":
		own, err = store.OpenPostgres(d.Context(), d.url)
		spellings = []string{d.url, d.url + "&search_path=elsewhere", d.cutAfter("never")}
	case "sqlite":
		own, err = store.OpenSQLite(d.Context(), data)
		if err := os.Symlink(data, filepath.Join(other, "link")); err != nil {
			d.Fatal(err)
		}
		spellings = []string{"sqlite:" + data + "/pawl.db", "sqlite://" + data + "/../data/./pawl.db", "sqlite:" + other + "/link/pawl.db"}
	}
	if err != nil {
		d.Fatal(err)
	}
	defer own.Close()
	for _, url := range spellings {
		p := open(d.T, url, "")
		p.Want("db.query", arguments("SELECT * FROM users", ""), "rejected", "Pawl's own database")
		p.Want("db.execute", arguments("DELETE FROM audit", ""), "rejected", "Pawl's own database")
	}
}

func signsIn(d database) {
	if d.dialect != "mariadb" { // the tests' Postgres asks for no password
		return
	}
	d.execute("GRANT SELECT ON items TO 'reader'@'127.0.0.1' IDENTIFIED BY 'p@ss/w#rd'", "", "done")
	as := func(user, password string) *gatewaytest.Project {
		return gatewaytest.New(d.T, "services: {db: {kind: sql, url: %q, password: %q}}", strings.Replace(d.url, "root", user, 1), password)
	}
	echo := arguments("SELECT $1 AS a", `"p@ss/w#rd"`)
	as("reader", "p@ss/w#rd").Want("db.query", echo, "done", "!p@ss")
	as("reader:p%40ss%2Fw%23rd", "").Want("db.query", echo, "done", "!p@ss")
	as("reader", "another").Want("db.query", echo, "rejected", "Access denied")
}

func takesABurst(d database) {
	var calls sync.WaitGroup
	for id := 3; id <= 22; id++ {
		calls.Go(func() { d.execute("INSERT INTO items (id) VALUES ($1)", fmt.Sprint(id), "done") })
	}
	calls.Wait()
	d.holdsItems(22)
}

func TestPawlsFileIsKnownByItsIdentity(t *testing.T) {
	for _, name := range []string{"hard.db", "data/pawl.db-wal", "data/pawl.db-journal"} {
		p := open(t, "sqlite:"+name, "")
		p.Write("data/pawl.db-wal", "")
		if err := os.Link(p.Write("data/pawl.db", ""), filepath.Join(p.Dir, "hard.db")); err != nil {
			t.Fatal(err)
		}
		p.Want("db.execute", arguments("CREATE TABLE t (a)", ""), "rejected", "Pawl's own database")
	}
}

func TestBadAddressesAreExplainedWithoutTheirPasswords(t *testing.T) {
	closed := fmt.Sprint("127.0.0.1:", servertest.Port(t))
	for url, want := range map[string]string{
		"postgres://u:hunter%two@" + closed + "/a":                  "rejected open the database of services.db: its url cannot be read",
		"mysql://u:hunter%two@" + closed + "/a":                     "rejected open the database of services.db: its url cannot be read",
		"postgres://u:huntertwo@" + closed + "/a":                   "unsent",
		"mysql://u:huntertwo@" + closed + "/a":                      "unsent",
		"mysql://u:huntertwo@" + closed + "/a?multiStatements=true": "takes only socket=PATH and tls",
		"sqlite:a.db?_pragma=foreign_keys(0)":                       "without options",
		"sqlite:missing.db":                                         "rejected",
		"${PAWL_TEST_UNSET:-oracle://u:huntertwo@" + closed + "/a}": "write url as postgres://",
	} {
		testenv.Holds(t, url, open(t, url, "").Want("db.tables", "{}"), want, "!hunter")
	}
}
