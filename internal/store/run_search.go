package store

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"pawl/internal/journal"
	"pawl/internal/value"
)

// A RunFilter selects runs. Its zero parts select all.
type RunFilter struct {
	Workflow     string
	Status       journal.Status
	Test         *bool
	Since, Until time.Time         // of their start
	Fields       map[string]string // values, in any letter case
	Text         string            // a part of any field's NAME=VALUE, a whole value as it is shown, or a run's id
	// With Viewer, only the runs that they started or that had a request for one of Audience.
	Viewer   string
	Audience []string
	Named    string // the id from which on Viewer's name means them
	Before   string // a run's id
	Limit    int

	within span
}

// Runs lists runs, newest first.
func (s *Store) Runs(ctx context.Context, f RunFilter) ([]*Run, error) {
	found, bounds := []*Run{}, f.span()
	for candidate, err := range s.candidates(ctx, f) {
		if err != nil {
			return nil, err
		}
		if f.within = (span{max(candidate.from, bounds.from), min(candidate.until, bounds.until)}); f.within.from >= f.within.until {
			continue
		}
		more, err := s.visibleRuns(ctx, f)
		if found, f.Limit = append(found, more...), f.Limit-len(more); err != nil || f.Limit == 0 {
			return found, err
		}
	}
	return found, nil
}

func (f RunFilter) span() span {
	bounds := span{"", cmp.Or(f.Before, lastID)}
	if !f.Since.IsZero() {
		bounds.from = firstID(f.Since)
	}
	if !f.Until.IsZero() {
		bounds.until = min(bounds.until, firstID(f.Until))
	}
	return bounds
}

// wanted returns what a run's terms must contain: from each list, any one text. The Text's comes first.
func (f RunFilter) wanted() (wanted [][]string) {
	if f.Text != "" {
		name, text, named := strings.Cut(f.Text, "=")
		if !named {
			name, text = "", name
		}
		texts := []string{fold(f.Text)}
		for _, stored := range storedAs(text) {
			texts = append(texts, fold(strings.TrimSpace(name)+"="+stored)+"\n")
		}
		wanted = append(wanted, texts)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Fields)) {
		texts := []string{term(name, f.Fields[name]) + "\n"}
		for _, stored := range storedAs(f.Fields[name]) {
			texts = append(texts, term(name, stored)+"\n")
		}
		wanted = append(wanted, texts)
	}
	return wanted
}

// storedAs returns the other spellings that a value has in terms, if it is a number, a date, or a yes or no.
func storedAs(shown string) (stored []string) {
	if number, err := value.ParseNumber(shown); err == nil {
		stored = append(stored, spell(number))
	}
	if moment, err := value.ParseMoment(shown); err == nil {
		stored = append(stored, moment.String())
	}
	if truth, is := map[string]string{"yes": "true", "no": "false"}[fold(shown)]; is {
		stored = append(stored, truth)
	}
	return slices.DeleteFunc(stored, func(text string) bool { return fold(text) == fold(shown) })
}

func (s *Store) visibleRuns(ctx context.Context, f RunFilter) ([]*Run, error) {
	if f.Viewer == "" {
		return s.runs(ctx, f, `runs`, `id`, `TRUE`)
	}
	// Each way to see a run has an index in the right order, so each is asked by itself.
	named := f
	named.within.from = max(f.within.from, f.Named)
	found, err := s.runs(ctx, named, `runs`, `id`, `starter = ?`, f.Viewer)
	for _, who := range f.Audience {
		if err != nil {
			break
		}
		var more []*Run
		f := f
		if who == f.Viewer {
			f = named
		}
		if f.Status == "" || f.Status == journal.Waiting || f.Status == journal.Succeeded {
			more, err = s.runs(ctx, f, `audience JOIN runs ON id = run`, `run`,
				`who = ? AND request = (SELECT MIN(request) FROM audience AS same WHERE same.who = audience.who AND same.run = audience.run)`, addressee(who))
		} else { // few runs have any other status, so its index is the shorter way
			more, err = s.runs(ctx, f, `runs`, `id`, `(SELECT MIN(request) FROM audience WHERE who = ? AND run = id) IS NOT NULL`, addressee(who))
		}
		found = append(found, more...)
	}
	slices.SortFunc(found, func(a, b *Run) int { return strings.Compare(b.ID, a.ID) })
	found = slices.CompactFunc(found, func(a, b *Run) bool { return a.ID == b.ID })
	return found[:min(len(found), f.Limit)], err
}

func (s *Store) runs(ctx context.Context, f RunFilter, from, id, visible string, args ...any) ([]*Run, error) {
	var q query
	q.where(true, visible, args...)
	q.where(true, holdsNoSample)
	q.where(f.Workflow != "", `workflow = ?`, f.Workflow)
	q.where(f.Status != "", `status = ?`, string(f.Status))
	q.where(f.Status != "" && f.Status != journal.Succeeded, `status <> 'succeeded'`) // lets the partial index serve
	q.where(f.Test != nil, `test = ?`, f.Test)
	q.where(f.Test == nil || *f.Test, `evaluation = ''`)
	q.where(f.within.from != "", id+` >= ?`, f.within.from)
	q.where(f.within.until != lastID, id+` < ?`, f.within.until)
	for i, texts := range f.wanted() {
		var either []string
		if i == 0 && f.Text != "" {
			either = append(either, `id = `+q.bind(fold(f.Text)))
		}
		for _, text := range texts {
			either = append(either, `terms LIKE `+q.bind("%"+likeEscaper.Replace(text)+"%")+` ESCAPE '!'`)
		}
		q.where(true, `(`+strings.Join(either, ` OR `)+`)`)
	}
	text := `SELECT ` + runColumns + ` FROM ` + from + q.text + ` ORDER BY ` + id + ` DESC LIMIT ` + q.bind(f.Limit)
	return all(ctx, s.reader, scanRun, text, q.args...)
}

// Finds reports whether the filter's Text and Fields would find a run that had only these fields.
func (f RunFilter) Finds(id string, fields map[string]any) bool {
	terms := Terms(fields)
	for i, texts := range f.wanted() {
		byID := i == 0 && id == fold(f.Text)
		if !byID && !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(terms, text) }) {
			return false
		}
	}
	return true
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// termBytes is the longest value that a run can be found by.
const termBytes = 256

// Terms returns the text in which a search looks for a run's values.
func Terms(fields map[string]any) string {
	var terms strings.Builder
	for name, v := range fields {
		if text, isText := v.(string); !isText || len(text) <= termBytes {
			terms.WriteString(term(name, v))
		}
	}
	return terms.String() + "\n"
}

func term(name string, v any) string { return "\n" + fold(name+"="+spell(v)) }

// spell writes equal numbers alike.
func spell(v any) string {
	text := value.Format(v)
	if number, ok := v.(json.Number); ok && strings.ContainsAny(text, ".eE") {
		if exact, err := decimal.NewFromString(string(number)); err == nil {
			text = exact.String()
		}
	}
	return strings.TrimSpace(text)
}

func fold(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " "))
}
