package sql_test

import (
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

const sqliteService = "services: {db: {kind: sql, url: 'sqlite:test.db'}}"

const filled = `name: people
fields: {row: json, found: json, note: {type: text, optional: true}}
steps:
  make: {action: db.execute, with: {sql: "CREATE TABLE people (id INTEGER, name TEXT, note TEXT, other TEXT)"}, approval: false, next: fill}
  fill:
    action: db.insert
    with: {table: people, rows: [{id: 1, name: "O'B_!en"}, {id: 2, name: "O'Bx!en"}, {id: 3, name: "O'B_!en"}]}
    approval: false
    next: read
  read:
    action: db.query
    with: {sql: "SELECT substr(name, 1, 5) AS start, note FROM people WHERE id = 1"}
    result: {row: "{{ result.rows[0] }}"}
    next: last
`

func TestAnApproverSeesTheStatementAndEditsOnlyItsParameters(t *testing.T) {
	a := apptest.New(t, apptest.Setup{Config: sqliteService}).Open()
	run := apptest.Is(t, a.Play(filled+`  last:
    action: db.execute
    with:
      sql: UPDATE people SET note = {{ row.note }}, other = {{ note }} WHERE name LIKE '{{ row.start }}%' AND id IN {{ [1, 2] }} RETURNING id, note
    result: {found: "{{ result.rows }}"}`), journal.Waiting)
	r := run.Requests[0]
	testenv.Holds(t, "the request", value.Format(r), `"fixed":["sql"]`, `"external":["params"]`,
		`"arguments":{"params":[null,null,"O'B!_!!%",[1,2]],"sql":"UPDATE people SET note = $1, other = $2 WHERE name LIKE $3 ESCAPE '!' AND id IN ($4) RETURNING id, note"}`)

	answer := app.AnswerInput{ID: r.ID, Decision: journal.Approve, Arguments: map[string]any{"sql": "DELETE FROM people"}, Wait: apptest.Stay}
	if _, err := a.Requests.Answer(a.Ctx, answer); err == nil {
		t.Fatal("the statement could be edited")
	}
	answer.Arguments = map[string]any{"params": `["edited", null, "O'B!_!!%", [1, 2]]`}
	_, err := a.Requests.Answer(a.Ctx, answer)
	apptest.OK(t, err)
	run = apptest.Is(t, a.Await(run.ID), journal.Succeeded)
	testenv.Holds(t, "the run", value.Format(run), `"found":[{"id":1,"note":"edited"}]`, `"external":["found","row"]`)
}

func TestAMissingValueIsNotNullAndAListIsNotText(t *testing.T) {
	for statement, want := range map[string]string{
		"SELECT {{ row.nte }}":              "row.nte is empty",
		"SELECT 1 IN ('{{ [row.start] }}')": "cannot stand in quotes",
	} {
		a := apptest.New(t, apptest.Setup{Config: sqliteService}).Open()
		run := apptest.Is(t, a.Play(filled+`  last: {action: db.query, with: {sql: "`+statement+`"}}`), journal.Failed)
		testenv.Holds(t, statement, run.Error.Message, want)
	}
}

func TestAnAgentCannotChangeTheParametersOfAFixedStatement(t *testing.T) {
	a := apptest.New(t, apptest.Setup{Config: sqliteService, Model: func(r modeltest.Request) modeltest.Reply {
		if r.Turn() == 0 {
			return modeltest.Use("db_query", `{"params": ["O'Bx!"]}`)
		}
		return modeltest.Say(r.Results()[0])
	}}).Open()
	run := apptest.Is(t, a.Play(filled+`  last:
    agent: Look.
    tools: [{tool: db.query, fixed: {sql: "SELECT id FROM people WHERE substr(name, 1, 5) = {{ row.start }}"}}]`), journal.Succeeded)
	testenv.Holds(t, "what the agent read", *run.Answer, `[{"id":1},{"id":3}]`)
}

func TestCheckSaysHowToWriteAStatement(t *testing.T) {
	a := apptest.New(t, apptest.Setup{Config: sqliteService}).Open()
	for with, want := range map[string]string{
		`sql: "SELECT * FROM {{ row.start }}"`:                   "cannot name a table or column",
		`sql: "{{ row.start }}"`:                                 "cannot be the statement",
		`sql: "SELECT {{ row.start }}", params: [1]`:             "remove params",
		`sql: "DELETE FROM people WHERE name = {{ row.start }}"`: "external content can steer params of db.execute",
	} {
		report, err := a.Builder.Check(a.Ctx, app.Source{Source: filled + "  last: {action: db.execute, approval: false, with: {" + with + "}}"})
		apptest.OK(t, err)
		testenv.Holds(t, with, value.Format(report), want)
	}
}
