package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/app"
)

const leastShareRight = 0.85

// exampleCases returns the files of cases in examples, each with its workflow.
func exampleCases(t *testing.T) (pairs [][2]string) {
	files, _ := filepath.Glob(example("evaluations/*.*.*"))
	for _, file := range files {
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		pairs = append(pairs, [2]string{file, example(name + ".yaml")})
	}
	equal(t, "whether there are cases", len(pairs) > 0, true)
	return pairs
}

// TestLiveCases evaluates the examples with a real model.
func TestLiveCases(t *testing.T) {
	model, cases, passed := liveModel(t), 0, 0
	for _, pair := range exampleCases(t) {
		t.Run(filepath.Base(pair[0]), func(t *testing.T) {
			p, report := model.project(t), app.Evaluation{}
			p.unhurried("eval", pair[1], "--cases", pair[0], "--json").exits(0).decode(&report)
			cases, passed = cases+report.Results[0].Cases, passed+report.Results[0].Passed
			t.Log(&p.pawl("evals", "show", report.ID, "--all").stdout)
		})
	}
	if t.Logf("%d of %d cases are right", passed, cases); float64(passed) < leastShareRight*float64(cases) {
		t.Errorf("that is under %.0f%%", leastShareRight*100)
	}
}
