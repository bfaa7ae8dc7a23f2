// Package fuzz fuzzes the parsers that Pawl has of its own. They are in one package, so that one
// instrumented build serves them all: see `make fuzz`.
//
// No input may cause a panic, or take the ten seconds after which Go's fuzzer gives up on it.
package fuzz

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // the same zones on every machine

	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/service/configured"
	"pawl/internal/testenv"
	"pawl/internal/trial"
	"pawl/internal/value"
	"pawl/internal/workflow"
	"pawl/internal/workflow/edit"
)

var workflows = []string{
	`name: refund # pays back
fields:
  kind: {type: choice, options: [refund, question]}
  amount: {type: number, default: 1.50}
trigger: email
steps:
  read:
    agent: >
      Read {{ body }}.
    output: [kind, amount]
    tools:
      - tool: flow.look
        fixed: {id: '{{ subject }}'}
    next: route

  route:
    condition: kind
    rules:
    - {is: refund, next: sure}
    otherwise: end
  sure: {confirm: "Pay {{ amount * 2 }}?", on_deny: read, rounds: 2}
flows:
  look:
    description: |
      Looks.
    params: {id: text}
    steps: {nap: {wait: 1s}}
    result: "{{ input.id }}"
`,
	`x-a: &a {agent: Think., retry: {attempts: 2}}
fields: {all: {type: number, collect: true}, data: {type: json, schema: {type: array}, default: [1]}}
trigger: {type: schedule, cron: 0 9 * * 1}
steps:
  each: {for_each: "{{ data }}", steps: {add: {set: {all: "{{ item }}"}}}, next: both}
  both:
    tasks:
      one: *a
      two:
        <<: *a
        deps: [one]
`,
	"{\r\n\t\"steps\": {\"a\": {\"agent\": \"Say \\ud83d\\ude00\", \"next\": \"b\"}, \"b\": {\"wait\": 3}}\r\n}",
	`[{"id": "a", "task": "Look."}, {"id": "b", "task": "Tell.", "deps": ["a"]}]`,
}

func FuzzWorkflow(f *testing.F) {
	for _, source := range workflows {
		f.Add([]byte(source))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		doc := workflow.Parse("a.yaml", source)
		report := check.Check(t.Context(), doc, check.Setting{Models: []string{"default"}})
		for _, d := range report.Diagnostics {
			if doc.Excerpt(d); d.Line < 1 || d.Line > len(source)+1 || d.Column < 1 || d.Code == "" || d.Message == "" {
				t.Errorf("a problem has no place or no words: %+v", d)
			}
		}
		switch {
		case !report.OK():
		case doc.Workflow == nil:
			t.Error("there is neither a workflow nor an error")
		default:
			survivesJSON(t, doc.Workflow) // as a run keeps it
		}
	})
}

func survivesJSON[T any](t *testing.T, v *T) {
	t.Helper()
	stored, err := json.Marshal(v)
	must(t, err)
	back := new(T)
	must(t, value.Unmarshal(stored, back))
	again, err := json.Marshal(back)
	if must(t, err); !bytes.Equal(stored, again) {
		t.Errorf("%s is read back as %s", stored, again)
	}
}

var must = testenv.OK

// refused reports whether there is an error, which has to be one for people.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && fault.CodeOf(err) == fault.Internal {
		t.Errorf("bad input is taken for a fault of Pawl's: %v", err)
	}
	return err != nil
}

func FuzzEdit(f *testing.F) {
	for _, source := range workflows {
		for _, op := range []string{
			`{"op":"add","path":["steps","new"],"value":{"agent":"a: b\nc"}}`,
			`{"op":"rename","path":["fields","amount"],"to":"sum"}`,
			`{"op":"remove","path":["steps","route"]}`,
			`{"op":"set","path":["steps","both","tasks","two","agent"],"value":"#"}`,
			`{"op":"connect","path":["steps","a","on_error"],"to":"b"}`,
			`{"op":"disconnect","path":[1,"deps"],"to":"a"}`,
			`{"op":"move","path":["steps","read"],"index":1}`,
		} {
			f.Add([]byte(source), []byte(op))
		}
	}
	f.Fuzz(func(t *testing.T, source, written []byte) {
		var op edit.Op
		if json.Unmarshal(written, &op) != nil {
			return
		}
		edited, err := edit.Apply(source, op)
		if refused(t, err) {
			return
		}
		if again, err := edit.Apply(edited); err != nil || !bytes.Equal(again, edited) {
			t.Errorf("no edit at all turns %q into %q (%v)", edited, again, err)
		}
	})
}

// Whatever text is typed into the builder comes back from the file, and changes nothing else.
func FuzzEditedText(f *testing.F) {
	for i, text := range []string{"a: b # c", "two\n  lines\n\n", "yes", "\t\"é\u2028"} {
		f.Add([]byte(workflows[i%3]), text)
	}
	f.Fuzz(func(t *testing.T, source []byte, text string) {
		before := workflow.Parse("a.yaml", source)
		if text = strings.ToValidUTF8(text, "?"); len(before.Diagnostics) > 0 || before.Plan {
			return
		}
		edited, err := edit.Apply(source, edit.Op{Verb: edit.Set, Path: workflow.Path{"description"}, Value: value.Encode(text)})
		if err != nil {
			t.Fatalf("%q cannot be edited: %v", source, err)
		}
		after := workflow.Parse("a.yaml", edited)
		if len(after.Diagnostics) > 0 {
			t.Fatalf("%q has the problems %+v", edited, after.Diagnostics)
		}
		before.Workflow.Description = text
		if got, want := value.Encode(after.Workflow), value.Encode(before.Workflow); !bytes.Equal(got, want) {
			t.Errorf("%q means %s, want %s", edited, got, want)
		}
	})
}

func FuzzTestFile(f *testing.F) {
	f.Add([]byte(`mocks:
  tools: {shop.refund: [{result: {id: 1}}, {error: no}]}
  models: {read: [Hello., {output: {a: 1.10}}]}
tests:
  - name: pays
    input: {a: [1, null]}
    mocks: {answers: {pay: approve}}
    expect: {status: succeeded, fields: {a: 2}, path: [read, pay]}
`))
	f.Add([]byte(`{"tests": [{"mail": "a.eml", "expect": {}}]}`))
	f.Fuzz(func(t *testing.T, source []byte) {
		suite, err := trial.Read("a.test.yaml", source)
		if refused(t, err) {
			return
		}
		if len(suite.Tests) == 0 || slices.ContainsFunc(suite.Tests, func(test *trial.Test) bool { return test.Name == "" || test.Line < 1 }) {
			t.Errorf("a test is missing, or has no name or line: %s", value.Encode(suite))
		}
		for _, test := range suite.Tests {
			survivesJSON(t, &test.Mocks) // as they go into a journal
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add([]byte(`models:
  default: &m {api: anthropic, name: small, key: "${secret:key}", price: {input: 1, output: 2.5}, options: {a: [1]}}
  other: {<<: *m, fallback: [default]}
services:
  shop: {mcp: {command: shop --demo, env: {A: "${B:-c}"}}, read_only: [look]}
network: {allow: ["127.0.0.1:9000"]}
limits: {value_bytes: 1.5MB, tool_call: 5m, steps: 10}
server: {listen: "127.0.0.1:8080"}
retention: 30d
`))
	f.Add([]byte("\xef\xbb\xbflog:\r\n  level: Warn\r\n"))
	file := filepath.Join(f.TempDir(), "pawl.yaml")
	f.Fuzz(func(t *testing.T, source []byte) {
		must(t, os.WriteFile(file, source, 0o600))
		c, err := configured.Load(file)
		if refused(t, err) {
			return
		}
		if l := c.Limits; min(l.WorkflowBytes, l.Steps, l.Nesting, l.ValueBytes, l.FileBytes, l.Items, l.Depth, l.ActiveRuns) < 1 || min(l.ToolCall, l.ModelCall) < 1 {
			t.Errorf("a limit lets nothing through: %+v", l)
		}
	})
}

func FuzzCron(f *testing.F) {
	for _, line := range []string{"30 2 * * *", "*/15 1-3 L 3,oct sun", "0 0 29 2 *", "0 9 * * 5#3", "@weekly"} {
		f.Add(line, uint8(len(line)), uint32(1_800_000_000))
	}
	zones := []string{"UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"}
	f.Fuzz(func(t *testing.T, line string, zone uint8, from uint32) {
		cron, err := workflow.ParseCron(line, zones[int(zone)%len(zones)])
		if err != nil {
			return
		}
		for at, n := time.Unix(int64(from), 0), 0; n < 4; n++ {
			next := cron.Next(at)
			if next.IsZero() {
				return // a fifth Monday in February is decades away
			}
			if !next.After(at) {
				t.Fatalf("%q goes from %v back to %v", line, at, next)
			}
			if between := at.Add(next.Sub(at) / 2); !cron.Next(between).Equal(next) {
				t.Fatalf("%q comes at %v after %v, but at %v after %v", line, next, at, cron.Next(between), between)
			}
			at = next
		}
	})
}
