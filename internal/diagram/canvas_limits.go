package diagram

import (
	"fmt"
	"strings"

	"pawl/internal/workflow"
)

// argumentLimits says what a tool's calls must keep to.
func argumentLimits(binding workflow.Binding) string {
	var tests []string
	for _, test := range binding.Limits {
		tests = append(tests, test.Parameter+" "+inWords(test.Comparison))
	}
	return strings.Join(tests, ", ")
}

// A limit is a format for an amount, and does not hold if that is zero.
type limit struct {
	format string
	amount any
}

func holding(limits ...limit) (words []string) {
	for _, l := range limits {
		if amount := fmt.Sprint(l.amount); amount != "" && amount != "0" && amount != "0s" {
			words = append(words, fmt.Sprintf(l.format, amount))
		}
	}
	return words
}

func counted(count int64, noun string) limit {
	if count != 1 {
		noun += "s"
	}
	return limit{"%s " + noun, count}
}

func stepLimits(step *workflow.Step) []string {
	limits := []limit{{"%s", step.Timeout}}
	switch {
	case step.Agent != nil && step.Agent.Tools != nil:
		limits = append(limits, counted(int64(step.Agent.MaxCalls), "tool call"))
	case step.Confirm != nil:
		limits = append(limits, limit{"%s to answer", step.Confirm.Timeout})
	case step.ForEach != nil:
		limits = append(limits, limit{"%s at once", step.ForEach.Concurrency})
	case step.Tasks != nil:
		limits = append(limits, limit{"%s at once", step.Tasks.Concurrency})
	}
	return holding(limits...)
}

func runLimits(w *workflow.Workflow) []string {
	b, runs := w.Budget, counted(w.Budget.PerDay.Runs, "run")
	runs.format += " a day"
	return holding(
		limit{"$%s a run", b.Cost}, limit{"%s tokens a run", b.Tokens}, limit{"%s a run", b.Time},
		runs, limit{"$%s a day", b.PerDay.Cost}, limit{"%s tokens a day", b.PerDay.Tokens}, limit{"%s at once", w.Concurrency.Limit},
	)
}
