package app_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/engine"
	"pawl/internal/journal"
)

// The difference between the two is what a small code step adds to a run.
func BenchmarkCodeStep(b *testing.B) {
	const steps = 50
	for kind, step := range map[string]string{"set": `set: {n: "{{ n + 1 }}"}`, "code": `code: "return {n: n + 1}", input: n, output: n`} {
		b.Run(kind, func(b *testing.B) {
			var source strings.Builder
			source.WriteString("fields: {n: {type: number, default: 0}}\nsteps:\n")
			for i := range steps {
				fmt.Fprintf(&source, "  s%d: {%s, next: s%d}\n", i, step, i+1)
			}
			fmt.Fprintf(&source, "  s%d: {wait: 0}\n", steps)
			a := apptest.New(b, apptest.Setup{}).Open()
			a.Install("steps", source.String())
			for b.Loop() {
				run, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: "steps", Wait: apptest.Stay})
				apptest.OK(b, err)
				apptest.Is(b, run, journal.Succeeded)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*steps), "µs/step")
		})
	}
}

// Run it under /usr/bin/time -v, with -benchtime 1x, for the memory.
func BenchmarkRowsThroughCode(b *testing.B) {
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			csv := []byte("id,name,amount,due\n")
			for i := range rows {
				csv = fmt.Appendf(csv, "%d,Customer %[1]d,%d.25,2026-01-%02d\n", i, i%1000, i%28+1)
			}
			upload := map[string]any{"csv": map[string]any{"name": "rows.csv", "content": base64.StdEncoding.EncodeToString(csv)}}
			a := apptest.New(b, apptest.Setup{}).Open()
			a.Install("rows", `
fields: {csv: file, rows: json, sheet: file}
trigger: {form: [csv]}
steps:
  read: {action: data.read, with: {file: "{{ csv }}"}, result: {rows: "{{ result.rows }}"}, next: shape}
  shape: {code: "return {rows: rows.map(r => ({...r, gross: r.amount * 1.19}))}", input: rows, output: rows, next: write}
  write: {action: data.write, with: {name: out.xlsx, rows: "{{ rows }}"}, result: {sheet: "{{ result.file }}"}}
`)
			for b.Loop() {
				run, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: "rows", Values: engine.Values{Input: upload}, Wait: apptest.Stay})
				apptest.OK(b, err)
				apptest.Is(b, run, journal.Succeeded)
			}
		})
	}
}
