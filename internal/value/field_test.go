package value

import (
	"encoding/json"
	"math"
	"strings"
	"sync"
	"testing"
	"time"
)

func parses(t *testing.T, f *Field, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		got, err := f.Parse(text)
		expect(t, text, got, err, want)
		if err == nil {
			again, err := f.Coerce(got)
			expect(t, got, again, err, want)
		}
	}
}

func TestNumbersAsTyped(t *testing.T) {
	parses(t, &Field{Type: Number}, map[string]string{
		"19.90": "19.90", "9007199254740993": "9007199254740993", "1.234": "1.234", "1E3": "1E3", " \u00a042\r\n": "42",
		"1.234,50": "1234.50", "1,234.50": "1234.50", "1 234,5": "1234.5", "1\u202f234,567": "1234.567", "1'234.5": "1234.5",
		"1,234,567": "1234567", "1.234.567": "1234567", "12,34,567.00": "1234567.00", "1 234": "1234",
		"19,9": "19.9", "0,125": "0.125", "1234,567": "1234.567", "1,5E+3": "1.5E+3",
		"+5": "5", "−5,5": "-5.5", ".5": "0.5", "007": "7", "１２": "12",
		"1,234":       "error: write 1234 or 1.2340",
		"-12,345":     "error: write -12345 or -12.345",
		"1e999999999": "error: out of range", strings.Repeat("9", 1001): "error: out of range",
	})
	for _, text := range []string{"", "-", ".", "abc", "NaN", "0x10", "1,2,3", "1.2.3", "1 2", "12 34,5", "1.234,567.8", "--1", "€5", "5%", "10²", "1e", "e5", "31.12.2026"} {
		parses(t, &Field{Type: Number}, map[string]string{text: "error: is not a number"})
	}
}

func TestDatesAsTyped(t *testing.T) {
	date := &Field{Type: Date}
	for _, text := range []string{
		"2026-12-31", " 2026-12-31\r\n", "31.12.2026", "31. 12. 2026", "31/12/2026", "12/31/2026", "31-12-2026", "2026/12/31", "20261231",
		"31 December 2026", "dec 31st, 2026", "31-Dec-2026", "Thursday, 31 Dec 2026",
	} {
		parses(t, date, map[string]string{text: `"2026-12-31"`})
	}
	for _, text := range []string{
		"2026-12-31T21:30:00+01:00", "2026-12-31 21:30 +0100", "2026-12-31t21:30:00+01", "31.12.2026, 21:30 UTC+1",
		"Thu, 31 Dec 2026 21:30:00 +0100 (CET)", "Dec 31, 2026 at 9:30 PM +01:00",
	} {
		parses(t, date, map[string]string{text: `"2026-12-31T21:30:00+01:00"`})
	}
	parses(t, date, map[string]string{
		"3.4.2026": `"2026-04-03"`, "03/03/2026": `"2026-03-03"`, "1 Sept 2026": `"2026-09-01"`, "1 August 2026": `"2026-08-01"`,
		"2026-12-31T09:30:00.500Z": `"2026-12-31T09:30:00.500Z"`,
		"2026-12-31 09:30 utc":     `"2026-12-31T09:30:00Z"`,
		"03/04/2026":               "error: write 2026-04-03 or 2026-03-04",
		"31.12.26":                 "error: four digits",
		"2026-12-31T09:30":         "error: no offset",
		"2026-12-31 09:30 CST":     "error: no offset",
		"2026-02-30":               "error: no such day",
		"13/13/2026":               "error: no such day",
		"2026-12-31T25:00:00Z":     "error: not a date",
		"tomorrow":                 "error: not a date",
	})
	if got, err := ParseDate("31.12.2026"); err != nil || !got.Equal(time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOtherTypesAsTyped(t *testing.T) {
	parses(t, &Field{Type: Boolean}, map[string]string{" Yes ": "true", "off": "false", "TRUE": "true", "0": "false", "": "error: neither", "2": "error: neither"})
	parses(t, &Field{Type: Text}, map[string]string{" 007\r\n": `" 007\r\n"`, "": `""`})
	parses(t, &Field{Type: JSON}, map[string]string{`{"a": 1.50}`: `{"a":1.50}`, `"1"`: `"1"`, "null": "error: no value", "hello": "error: not JSON: line 1, column 1"})
	parses(t, &Field{Type: Choice, Options: []string{"Café au lait", "refund", "mb", "MB"}}, map[string]string{
		" REFUND ": `"refund"`, "CAFE\u0301  au\u00a0lait": `"Café au lait"`, "MB": `"MB"`,
		"Mb": "error: write exactly mb or MB", "refnd": "error: did you mean refund?",
	})
}

func TestCoerceAcrossTypes(t *testing.T) {
	file := Stored{ID: "f1", Name: "a.pdf", MediaType: "application/pdf", Size: 3}
	for _, c := range []struct {
		to   Type
		v    any
		want string
	}{
		{Text, json.Number("19.90"), `"19.90"`}, {Text, true, `"true"`}, {Text, []any{}, "error: a list is not text"}, {Text, nil, "error: no value"},
		{Number, true, "error: not a number"}, {Date, json.Number("2026"), "error: not a date"}, {JSON, "[1]", `"[1]"`},
		{File, file.Value(), `{"id":"f1","media_type":"application/pdf","name":"a.pdf","size":3}`}, {File, "a.pdf", "error: not a stored file"},
	} {
		got, err := (&Field{Type: c.to}).Coerce(c.v)
		expect(t, c.v, got, err, c.want)
	}
	if got, ok := StoredOf(file.Value()); !ok || got != file {
		t.Errorf("got %v", got)
	}
}

func TestEntries(t *testing.T) {
	for _, c := range []struct {
		of          Type
		given, want string
	}{
		{Number, `"1,5"`, `[1.5]`}, {Number, `[1, "2"]`, `[1,2]`}, {Number, `[]`, `[]`}, {Number, `[1, null]`, "error: entry 2: "}, {JSON, `[1, 2]`, `[[1,2]]`},
	} {
		got, err := (&Field{Type: c.of, Collect: true}).Entries(decode(t, c.given))
		expect(t, c.given, got, err, c.want)
	}
}

func TestFieldSchemaIsSharedSafely(t *testing.T) {
	f := &Field{Type: JSON, Schema: json.RawMessage(`{"required":["id"]}`)}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { parses(t, f, map[string]string{`{"id":1}`: `{"id":1}`, `{}`: "error: id is missing"}) })
	}
	group.Wait()
}

func TestJSONSchema(t *testing.T) {
	choice := &Field{Type: Choice, Options: []string{"a"}, Collect: true, Description: "Kinds"}
	expect(t, "choice", choice.JSONSchema(), nil, `{"description":"Kinds","items":{"enum":["a"],"type":"string"},"type":"array"}`)
	expect(t, "json", (&Field{Type: JSON}).JSONSchema(), nil, `{}`)

	tree := &Field{Type: JSON, Collect: true, Schema: json.RawMessage(`{
		"$id": "https://a.test/tree", "type": "object", "$defs": {"a/b": {"type": "integer"}},
		"properties": {"definitions": {"$ref": "#/$defs/a~1b", "minimum": 1}, "child": {"$ref": "#"}, "link": {"const": {"$ref": "x"}}}}`)}
	expect(t, "tree", tree.JSONSchema()["items"], nil,
		`{"properties":{"child":{"type":"object"},"definitions":{"minimum":1,"type":"integer"},"link":{"const":{"$ref":"x"}}},"type":"object"}`)
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"90s": `"1m30s"`, "1h30m": `"1h30m"`, "3d": `"3d"`, "2w": `"2w"`, "10d": `"10d"`, " 3 Days ": `"3d"`, "1.5h": `"1h30m"`, "0": `"0s"`,
		"1 day, 2 hours and 250ms": `"1d2h250ms"`,
		"":                         "error: not a length", "30": "error: a unit", "-1s": "error: not a length", "1 month": "error: not a length", "1h30": "error: not a length",
		"3M": "error: ambiguous", "99999999999999999999d": "error: too long", "100000d 100000d": "error: too long",
	} {
		got, err := ParseDuration(text)
		expect(t, text, got.String(), err, want)
	}
	for _, d := range []Duration{1, 1_000_001, math.MaxInt64} {
		if got, err := ParseDuration(d.String()); got != d || err != nil {
			t.Errorf("%s came back as %s, %v", d, got, err)
		}
	}
}
