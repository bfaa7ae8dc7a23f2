package cli

import (
	"pawl/internal/cli/screen"
	"pawl/internal/journal"
	"pawl/internal/value"
)

// historyLines warns of what was denied or written before a request. As on the rest of its card,
// Pawl's own words come first in a row.
func historyLines(r journal.Request) (lines []screen.Line) {
	for _, note := range r.History.Notes(r.Run) {
		lines = append(lines, screen.Line{bar, screen.Margin("│ ┆ "), screen.Warn(note.Text)})
		if len(note.Arguments) > 0 {
			lines = append(lines, screen.Line{bar, screen.Margin("│   ┆ "), "  with ", screen.Brief(value.Format(note.Arguments), detailWidth)})
		}
		if note.Reason != "" {
			lines = append(lines, screen.Line{bar, screen.Margin("│   ┆ "), "  reason: ", argumentValue(note.Reason)})
		}
	}
	return lines
}
