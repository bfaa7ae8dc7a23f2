package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pawl/internal/extract/table"
	"pawl/internal/fault"
	"pawl/internal/library"
	"pawl/internal/store"
	"pawl/internal/value"
)

// ExportInput selects a bucket, and says what is to open its CSV file.
type ExportInput struct {
	Name string `json:"name"`
	For  string `json:"for,omitempty"` // spreadsheet or program; by default it suits both
}

// ExportBucket returns a bucket as a CSV file.
func (a Library) ExportBucket(ctx context.Context, in ExportInput) ([]byte, error) {
	c, err := a.findCollection(ctx, store.Bucket, in.Name)
	if err == nil {
		err = checkChoice("for", in.For, table.ForSpreadsheet, table.ForProgram)
	}
	if err != nil {
		return nil, err
	}
	return a.library.Export(ctx, c, table.Dialect{For: in.For}, a.limits().FileBytes)
}

func checkChoice(name, given string, choices ...string) error {
	if given == "" || slices.Contains(choices, given) {
		return nil
	}
	return invalid(`%s is "%s", not %s`, name, strings.Join(choices, `" or "`), value.Brief(given))
}

// ImportInput is a CSV file for a bucket. Its settings are those of data.read.
type ImportInput struct {
	Name     string   `json:"name"`
	Key      string   `json:"key,omitempty"`      // the column that holds the keys
	External bool     `json:"external,omitempty"` // the file comes from outside
	Encoding string   `json:"encoding,omitempty"`
	Header   int      `json:"header,omitempty"`
	Decimal  string   `json:"decimal,omitempty"`
	Dates    string   `json:"dates,omitempty"`
	AsText   []string `json:"as_text,omitempty"`

	Data       []byte `json:"-" body:"application/octet-stream"`
	RequestKey string `json:"-" header:"Idempotency-Key"`
}

func (in ImportInput) besideJSON() []byte { return in.Data }

// Imported says what a file has brought.
type Imported struct {
	Added   int      `json:"added"`
	Skipped []string `json:"skipped,omitempty"` // titles and footnotes
}

// ImportBucket adds a CSV file's rows to a bucket, all or none.
func (a Library) ImportBucket(ctx context.Context, in ImportInput) (*Imported, error) {
	c, err := a.findCollection(ctx, store.Bucket, in.Name)
	if err = cmp.Or(err, checkChoice("decimal", in.Decimal, ".", ","), checkChoice("dates", in.Dates, table.DayFirst, table.MonthFirst),
		fault.WithinLimit("the file", len(in.Data), a.limits().FileBytes)); err != nil {
		return nil, err
	}
	change, skipped, err := library.Import{
		Data: in.Data, KeyColumn: in.Key, Encoding: in.Encoding, Header: in.Header, Mark: externalIf(in.External),
		Hints: table.Hints{Decimal: in.Decimal, Dates: in.Dates, AsText: in.AsText},
	}.Change()
	if err != nil {
		return nil, err
	}
	imported := &Imported{len(change.Add), skipped}
	return once(ctx, a.store, "/import/"+c.ID+"\n", in.RequestKey, in, func(ctx context.Context, in ImportInput) (*Imported, error) {
		_, err := a.library.Change(c, change, making(ctx, c.ID, "bucket.import", in.Name, map[string]any{"rows": imported.Added}))
		return imported, err
	}, func(string) (*Imported, error) { return imported, nil })
}
