package evaluation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/trial"
	"pawl/internal/value"
)

// A column says what its cells mean for a test.
type column struct {
	set     func(t *trial.Test, cell any) error // nil for notes
	expects bool
	typed   bool // its cells are numbers or dates, spelled as elsewhere in the table
}

type columns map[string]column

var statuses = &value.Field{Type: value.Choice, Options: []string{"succeeded", "waiting", "failed", "discarded", "denied"}}

// columnsOf returns the columns that a workflow's cases may have. A field goes before anything else of its name.
func columnsOf(form Form) columns {
	text := func(expects bool, set func(*trial.Test, string)) column {
		return column{expects: expects, set: func(t *trial.Test, cell any) error {
			set(t, strings.TrimSpace(value.Format(cell)))
			return nil
		}}
	}
	name := text(false, func(t *trial.Test, s string) { t.Name = s })
	all := columns{
		"case": name, "name": name, "note": {}, "notes": {},
		"judge":                  text(true, func(t *trial.Test, s string) { t.Judge = s }),
		"expect.answer":          text(true, func(t *trial.Test, s string) { t.Expect.Answer = &s }),
		"expect.answer_contains": text(true, func(t *trial.Test, s string) { t.Expect.AnswerContains = s }),
		"expect.answer_matches":  text(true, func(t *trial.Test, s string) { t.Expect.AnswerMatches = s }),
		"expect.status": {expects: true, set: func(t *trial.Test, cell any) error {
			status, err := statuses.Coerce(cell)
			t.Expect.Status = journal.Status(value.Format(status))
			return err
		}},
	}
	if form.Mail {
		all["mail"] = text(false, func(t *trial.Test, s string) { t.Mail = s })
	}
	for name, field := range form.Fields {
		typed := !field.Collect && (field.Type == value.Number || field.Type == value.Date)
		if slices.Contains(form.Inputs, name) {
			all[name] = column{typed: typed, set: func(t *trial.Test, cell any) (err error) {
				t.Input[name], err = cellValue(field, cell)
				return err
			}}
		}
		all["expect."+name] = column{typed: typed, expects: true, set: func(t *trial.Test, cell any) (err error) {
			if t.Expect.Fields[name] = nil; value.Fold(value.Format(cell)) != "null" || field.Type == value.Choice && hasOption(field, "null") {
				t.Expect.Fields[name], err = cellValue(field, cell)
			}
			return err
		}}
	}
	return all
}

func hasOption(field *value.Field, option string) bool {
	_, err := field.Coerce(option)
	return err == nil
}

// cellValue reads a cell as its field takes it. One that collects has an entry on each line.
func cellValue(field *value.Field, cell any) (any, error) {
	text, isText := cell.(string)
	read := func(text string) (any, error) {
		if field.Type == value.File {
			return strings.TrimSpace(text), nil
		}
		return field.ParseTyped(text)
	}
	switch {
	case !isText:
		return field.Coerce(cell)
	case !field.Collect:
		return read(text)
	}
	entries := []any{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		entry, err := read(line)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// plain is a header without what people type differently: letter case, and spaces for underscores.
func plain(header string) string {
	return strings.NewReplacer(" . ", ".", ". ", ".", " .", ".", " ", "_").Replace(value.Fold(header))
}

// find returns the column that a header stands for, and its name.
func (all columns) find(header string, form Form) (string, column, error) {
	if header == "" || strings.HasPrefix(header, "#") {
		return "", column{}, nil
	}
	names := slices.Sorted(maps.Keys(all))
	if c, exact := all[header]; exact {
		return header, c, nil
	} else if at := slices.IndexFunc(names, func(name string) bool { return plain(name) == plain(header) }); at >= 0 {
		return names[at], all[names[at]], nil
	}
	if name := plain(header); form.Fields[name] != nil {
		return "", column{}, fmt.Errorf("a start may not fill %s; did you mean expect.%[1]s?", name)
	} else if name == "mail" {
		return "", column{}, fmt.Errorf("the column %s goes only with an email trigger", value.Brief(header))
	}
	inputs := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, "expect.") })
	return "", column{}, fmt.Errorf("there is no use for the column %s%s", value.Brief(header), cmp.Or(value.Suggest(plain(header), names),
		": the columns are "+strings.Join(inputs, ", ")+" and expect.FIELD; one that begins with # is left out"))
}

// Header returns the first line of a CSV file with the usual columns.
func (f Form) Header() string {
	names := append([]string{"case"}, f.Inputs...)
	if f.Mail {
		names = []string{"case", "mail"}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Fields)) {
		if !slices.Contains(f.Inputs, name) {
			names = append(names, "expect."+name)
		}
	}
	for _, name := range []string{"expect.answer_contains", "judge"} {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",") + "\r\n"
}
