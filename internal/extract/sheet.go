package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/extract/table"
)

func readCSV(source string) (Text, error) {
	sheet, err := table.ReadCSV(source)
	if err != nil {
		return Text{}, err
	}
	var w tableWriter
	err = w.write(sheet)
	return w.text(), err
}

func readXLSX(data []byte) (Text, error) {
	book, err := table.OpenXLSX(data)
	if err != nil {
		return Text{}, err
	}
	var w tableWriter
	for _, name := range book.Sheets {
		sheet, err := book.Sheet(name)
		if err != nil {
			return Text{}, err
		}
		if len(book.Sheets) > 1 && len(sheet.Rows) > 0 {
			w.WriteString("# " + oneLine(name) + "\n\n")
		}
		if err := w.write(sheet); err != nil {
			return Text{}, err
		}
	}
	return w.text(), nil
}

// Sheets returns the cells of a workbook, or of any other file as CSV.
func Sheets(f File) (sheets []*table.Sheet, err error) {
	defer func() { err = unreadable(f.Name, err) }()
	if !table.IsXLSX(f.Data) {
		source, err := decode(f)
		if err != nil {
			return nil, err
		}
		sheet, err := table.ReadCSV(source)
		return []*table.Sheet{sheet}, err
	}
	book, err := table.OpenXLSX(f.Data)
	if err != nil {
		return nil, err
	}
	for _, name := range book.Sheets {
		sheet, err := book.Sheet(name)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, sheet)
	}
	return sheets, nil
}

// A tableWriter writes each row as a paragraph of "header: value" lines, so that any passage of a
// long table can be understood by itself.
type tableWriter struct {
	strings.Builder
	warnings []string
}

func (w *tableWriter) text() Text {
	return Text{Markdown: w.String(), Warning: strings.Join(w.warnings[:min(len(w.warnings), 3)], "; ")}
}

func (w *tableWriter) write(sheet *table.Sheet) error {
	for _, t := range sheet.Tables() {
		if t.Unclear != "" {
			w.warnings = append(w.warnings, strings.TrimSpace(fmt.Sprintf("%s %s, so the rows were read without labels", sheet.Name, t.Unclear)))
		}
		err := w.writeRows(sheet, t.Above, nil)
		if len(t.Rows) == 0 {
			w.WriteString(literal(strings.Join(slices.DeleteFunc(t.Header, func(name string) bool { return name == "" }), ", ")) + "\n\n")
		}
		if err = errors.Join(err, w.writeRows(sheet, t.Rows, t.Header), w.writeRows(sheet, t.Below, nil)); err != nil {
			return errTooLarge
		}
	}
	return nil
}

func (w *tableWriter) writeRows(sheet *table.Sheet, rows []table.Row, header []string) error {
	for _, row := range rows {
		before, separator := w.Len(), ""
		for i, cell := range sheet.Shown(row) {
			if w.Len() > maxText {
				return errTooLarge
			}
			if cell = oneLine(cell); cell == "" {
				continue
			}
			if i < len(header) && header[i] != "" {
				cell = header[i] + ": " + cell
			}
			if separator != ", " {
				cell = literal(cell)
			}
			w.WriteString(separator + cell)
			if separator = "\n"; header == nil {
				separator = ", "
			}
		}
		if w.Len() > before {
			w.WriteString("\n\n")
		}
	}
	return nil
}
