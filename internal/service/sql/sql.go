// Package sql is the service that reads and writes a Postgres, MySQL or SQLite database.
//
// Each call has a connection and a transaction of its own. So nothing that a statement sets reaches
// another call, a connection that died while idle puts no write in doubt, and a write can only take
// effect in its commit.
package sql

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"pawl/internal/config"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
)

// maxConnections keeps a burst of runs from taking all of a server's.
const maxConnections = 8

// Kind describes the service.
var Kind = &service.Kind{
	Kind: config.Kind{Name: "sql", Label: "SQL database", Help: "Queries and changes PostgreSQL or MySQL.", Check: checkAccount, Settings: []config.Setting{
		{Name: "url", Label: "Address", Help: "Write postgres://USER@HOST/DATABASE or mysql://USER@HOST/DATABASE, with no option that names a file.", Required: true, Local: local},
		{Name: "password", Secret: true},
	}},
	New: newClient,
}

const urlAdvice = "write url as postgres://USER@HOST/DATABASE, mysql://USER@HOST/DATABASE or sqlite:FILE"

func checkAccount(a *config.Account) string {
	if url := strings.TrimSpace(a.Settings["url"]); url != "" && !strings.Contains(url, "${") && dialectOf(url) == nil {
		return urlAdvice
	}
	return ""
}

func dialectOf(url string) *dialect {
	switch scheme, _, _ := strings.Cut(url, ":"); scheme {
	case "postgres", "postgresql":
		return postgres
	case "mysql", "mariadb":
		return mysql
	case "sqlite":
		return sqlite
	}
	return nil
}

type client struct {
	*service.Operations
	setup *service.Setup
	slots chan struct{} // holds one for each open connection
}

const statementSchema = `{"type":"object","properties":{
	"sql":{"type":"string","minLength":1,"description":"One statement, with $1, $2, … in the place of values. The author of a step writes {{ field }} there instead, and no params"},
	"params":{"type":"array","items":{},"description":"The values of $1, $2, …. A list fills IN ($1)"}
	},"required":["sql"],"additionalProperties":false}`

func newClient(setup *service.Setup) service.Service {
	c := &client{setup: setup, slots: make(chan struct{}, maxConnections)}
	c.Operations = setup.Offer(service.Operation{
		Name: "tables", ReadOnly: true, Run: attempt.Run(c.tables),
		Returns:     `{"dialect":"string","tables":[{"name":"string","columns":["object"],"*":"any"}],"*":"any"}`,
		Description: "Describes the database: its dialect of SQL, and its tables and views with their columns, types and keys.",
		Schema:      `{"type":"object","properties":{"table":{"type":"string","description":"To describe only this one"}},"additionalProperties":false}`,
	}, service.Operation{
		Name: "query", ReadOnly: true, BindsSQL: true, Run: attempt.Run(c.query), Schema: statementSchema,
		Returns:     `{"rows":["object"],"columns":["string"]}`,
		Description: "Runs one SQL statement that only reads. Returns rows, each an object by column, and the columns in order.",
	}, service.Operation{
		Name: "execute", BindsSQL: true, Run: attempt.Run(c.execute), Schema: statementSchema,
		Returns:     `{"affected":"integer","rows":["object"],"columns":["string"],"last_id":"integer"}`,
		Description: "Runs one SQL statement that changes the database. Returns affected, the number of rows, and with RETURNING those rows.",
	}, service.Operation{
		Name: "insert", Run: attempt.Run(c.insert),
		Returns:     `{"affected":"integer"}`,
		Description: "Adds rows to a table, all of them or none. Returns affected, their number.",
		Schema: `{"type":"object","properties":{
			"table":{"type":"string","minLength":1,"description":"Its name, as tables gives it"},
			"rows":{"type":"array","items":{"type":"object","minProperties":1},"description":"Objects by column. A column that a row leaves out gets its default"}
			},"required":["table","rows"],"additionalProperties":false}`,
	})
	return c
}

// Test connects, and counts the tables.
func (c *client) Test(ctx context.Context) (string, error) {
	s, err := c.tables(ctx, tool.Call{}, tablesInput{})
	return fmt.Sprintf("%s, with %s", s.Dialect, english.Plural(len(s.Tables), "table", "")), err
}

type statementInput struct {
	SQL    string `json:"sql"`
	Params []any  `json:"params"`
}

func (c *client) query(ctx context.Context, _ tool.Call, in statementInput) (any, error) {
	r, err := c.transact(ctx, reading, func(d *dialect) ([]*statement, error) { return d.given(in, reading) })
	if err != nil {
		return nil, err
	}
	return map[string]any{"rows": r.rows, "columns": r.columns}, nil
}

func (c *client) execute(ctx context.Context, _ tool.Call, in statementInput) (any, error) {
	r, err := c.transact(ctx, writing, func(d *dialect) ([]*statement, error) { return d.given(in, writing) })
	if err != nil {
		return nil, err
	}
	out := map[string]any{"affected": r.affected}
	if len(r.columns) > 0 {
		out["rows"], out["columns"] = r.rows, r.columns
	}
	if r.lastID != 0 {
		out["last_id"] = r.lastID
	}
	return out, nil
}

type insertInput struct {
	Table string           `json:"table"`
	Rows  []map[string]any `json:"rows"`
}

func (c *client) insert(ctx context.Context, _ tool.Call, in insertInput) (any, error) {
	r, err := c.transact(ctx, writing, func(d *dialect) ([]*statement, error) { return d.inserts(in) })
	if err != nil {
		return nil, err
	}
	return map[string]any{"affected": r.affected}, nil
}
