package evaluation

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/extract"
	"pawl/internal/extract/table"
	"pawl/internal/fault"
	"pawl/internal/trial"
	"pawl/internal/value"
)

// readTable makes a test of each row.
func readTable(file string, data []byte, form Form) ([]*trial.Test, error) {
	sheets, err := extract.Sheets(extract.File{Name: file, Data: data})
	if err != nil {
		return nil, err
	}
	t, err := findTable(sheets)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s: %v", file, err)
	}
	problems, known := Problems{File: file}, columnsOf(form)
	columns, taken := map[string]column{}, map[string]bool{}
	var hints table.Hints
	for _, header := range t.Header {
		name, c, err := known.find(header, form)
		if err == nil && taken[name] {
			err = fmt.Errorf("the column %s is there twice", value.Brief(header))
		}
		problems.Add(t.Line, err)
		if columns[header], taken[name] = c, name != ""; header != "" && !c.typed {
			hints.AsText = append(hints.AsText, header)
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	headers, rows, err := t.Objects(hints)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s: %s", file, tableHint.ReplaceAllString(err.Error(), ": write numbers as in 1234.5, and dates as in 2027-01-31"))
	}
	tests := make([]*trial.Test, len(rows))
	for i, row := range rows {
		line, expects := int(t.Rows[i].Line), false
		tests[i] = &trial.Test{Name: fmt.Sprintf("row %d", line), Line: line, Input: map[string]any{}, Expect: trial.Expect{Fields: map[string]any{}}}
		for _, header := range headers {
			cell := row.(map[string]any)[header]
			switch c, named := columns[header]; {
			case cell == nil || strings.TrimSpace(value.Format(cell)) == "":
			case !named && !strings.HasPrefix(header, "#"):
				problems.Add(line, fmt.Errorf("column %s has a value, but no name", header))
			case c.set != nil:
				if err := c.set(tests[i], cell); err != nil {
					problems.Add(line, fmt.Errorf("%s: %w", header, err))
				}
				expects = expects || c.expects
			}
		}
		if !expects {
			problems.Add(line, errExpectsNothing)
		}
	}
	return tests, problems.Err()
}

// tableHint is the table reader's advice, which names parameters of the tool that reads files.
var tableHint = regexp.MustCompile(`[:;] (give|mend) .*as_text.*$`)

// findTable takes the first row that has a column of expectations for the header, and all rows below it for cases.
func findTable(sheets []*table.Sheet) (*table.Table, error) {
	isExpectation := func(c table.Cell) bool {
		name := plain(c.Text)
		return strings.HasPrefix(name, "expect.") || name == "judge"
	}
	for _, sheet := range sheets {
		at := slices.IndexFunc(sheet.Rows, func(r table.Row) bool { return slices.ContainsFunc(r.Cells, isExpectation) })
		if at < 0 {
			continue
		}
		t, err := sheet.TableAt(int(sheet.Rows[at].Line))
		if err != nil {
			return nil, err
		}
		// The reader takes a sparse row for a footnote, and a gap for the table's end. No case may be lost so.
		if t.Rows = sheet.Rows[at+1:]; len(t.Rows) == 0 {
			return nil, errors.New("there are no cases below the header")
		}
		return t, nil
	}
	return nil, errors.New("no column says what is expected: add one such as expect.FIELD, expect.status, expect.answer or judge")
}
