package data

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pawl/internal/extract"
	"pawl/internal/extract/table"
	"pawl/internal/service"
	"pawl/internal/value"
)

type writeSettings struct {
	Name      string   `json:"name"`
	Columns   []string `json:"columns"`
	Sheet     string   `json:"sheet"`
	Separator string   `json:"separator"`
	Decimal   string   `json:"decimal"`
	For       string   `json:"for"`
}

// unwritable are the formats that a text is not, whatever it is called.
var unwritable = []string{".xlsx", ".xlsm", ".xls", ".ods", ".docx", ".doc", ".pptx", ".pdf", ".zip", ".png", ".jpg", ".jpeg", ".gif"}

func write(ctx context.Context, in writeSettings, content map[string]any) (map[string]any, error) {
	if len(content) != 1 {
		return nil, errors.New("give one of rows, value, text and base64")
	}
	data, err := encode(in, content, service.Columns(ctx))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", value.Brief(in.Name), err)
	}
	file, err := service.Keep(ctx, in.Name, "", data)
	return map[string]any{"file": file}, err
}

func encode(in writeSettings, content map[string]any, known []string) ([]byte, error) {
	if encoded, isBase64 := content["base64"].(string); isBase64 {
		return value.DecodeBase64(encoded)
	}
	v, isValue := content["value"]
	if !isValue {
		v = content["rows"]
	}
	text, isText := content["text"].(string)
	rows, isList := v.([]any)
	switch format, extension := extract.FormatOfName(in.Name), strings.ToLower(path.Ext(in.Name)); {
	case isList && (format == extract.FormatCSV || extension == ".xlsx"):
		grid, err := table.NewGrid(rows, in.Columns, known)
		if err != nil {
			return nil, err
		} else if format == extract.FormatXLSX {
			return grid.XLSX(in.Sheet)
		}
		dialect := table.Dialect{Separator: table.SeparatorOf(extension), DecimalComma: in.Decimal == ",", For: in.For}
		if in.Separator != "" {
			dialect.Separator = rune(in.Separator[0])
		}
		return grid.CSV(dialect), nil
	case isText && !slices.Contains(unwritable, extension):
		return []byte(text), nil
	case format == extract.FormatJSON, format == extract.FormatYAML: // which JSON is too
		var indented bytes.Buffer
		err := json.Indent(&indented, value.Encode(v), "", "  ")
		return append(indented.Bytes(), '\n'), err
	case format == extract.FormatNDJSON:
		var lines []byte
		for _, entry := range service.Entries(v) {
			lines = append(append(lines, value.Encode(entry)...), '\n')
		}
		return lines, nil
	}
	return nil, errors.New("rows go in a .csv, .tsv or .xlsx file, any value in a .json or .ndjson file, and a text in a text file such as .txt, .md or .html; any other file takes base64")
}
