package app

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"pawl/internal/fault"
	"pawl/internal/value"
)

// taken refuses a new thing, with the facts by which people know the one that it would replace.
func taken(code fault.Code, what string, facts ...string) error {
	if facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }); len(facts) > 0 {
		what += " (" + strings.Join(facts, "; ") + ")"
	}
	return fault.New(code, "there is already %s", what)
}

func changed(at time.Time, by string) string {
	return strings.TrimSuffix("changed "+humanize.Time(at)+" by "+by, " by ")
}

func usedBy(workflows []string) string {
	if len(workflows) == 0 {
		return ""
	}
	return "used by " + strings.Join(workflows, ", ")
}

func described(description string) string {
	if description == "" {
		return ""
	}
	return value.Brief(description)
}
