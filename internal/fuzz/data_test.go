package fuzz

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pawl/internal/extract"
	"pawl/internal/extract/table"
	"pawl/internal/testenv"
	"pawl/internal/value"
)

// Whatever a file holds is refused, or is a value that can be stored and read back.
func FuzzData(f *testing.F) {
	names := []string{"a.csv", "a.ndjson", "a.yaml", "a.xml", "a.rss", "a.html", "a.xlsx", "a.zip"}
	for i, content := range []string{
		"Prices\n\nitem;2025;;day\n;n;sum;\n\"a;\nb\";1.234,5;=\"07\";1/2/2027 9:30\n\nc;d\ne;1\n", "{\"a\":1.50}\r\n[]", "a: &a [1, {b: 007}]\nc: *a",
		`<?xml version="1.0" encoding="latin1"?><a b="c">d<e/><e>f</e></a>`,
		`<rss><channel><item><pubDate>2 Jan 2027 09:30 EST</pubDate><description>&lt;p>a</description></item></channel></rss>`,
		`<table><tr><td>a<td><a href="b">c</a></table>`,
		"#,##0.00 [$€-407]\n" + `<cols><col min="2" max="2" hidden="1"/></cols><row r="1"><c r="A1" t="inlineStr"><is><t>a_x000A_</t></is></c></row>` +
			`<row><c r="B2" s="1"><f>A1</f><v>1.5E3</v></c></row><mergeCell ref="A1:A2"/>`,
		string(testenv.Zip("a/b.txt", "c")),
	} {
		f.Add(uint8(i), []byte(content))
	}
	f.Fuzz(func(t *testing.T, kind uint8, content []byte) {
		file, query := extract.File{Name: names[int(kind)%len(names)], Data: content}, extract.Query{}
		switch {
		case bytes.HasPrefix(content, []byte("%PDF-")):
			return // that parser is PDFium's
		case file.Name == "a.zip":
			_, err := extract.Unzip(file, 1<<20)
			refused(t, err)
			return
		case file.Name == "a.html":
			query.Select = "tr, a"
		case file.Name == "a.xlsx":
			format, sheet, _ := strings.Cut(string(content), "\n")
			file.Data = testenv.Zip("xl/workbook.xml", `<sheet name="S" id="a"/>`, "xl/sheet.xml", sheet,
				"xl/_rels/workbook.xml.rels", `<r Id="a" Type="worksheet" Target="sheet.xml"/><r Type="styles" Target="styles.xml"/>`,
				"xl/styles.xml", `<numFmts><numFmt numFmtId="164" formatCode="`+format+`"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs>`)
			_, err := new(extract.Reader).Read(t.Context(), file)
			refused(t, err)
		}
		result, err := new(extract.Reader).Data(t.Context(), file, query)
		if refused(t, err) {
			return
		}
		if again, err := value.Decode(value.Encode(result)); err != nil || !value.Equal(again, result) {
			t.Errorf("%#v is read back as %#v, %v", result, again, err)
		}
	})
}

// A text and a number come back from a workbook as they were written.
func FuzzWorkbook(f *testing.F) {
	f.Add("=a_x0041_\x01<", "-9.50")
	f.Add("2027-03-04T09:30:00", "1e-3")
	f.Fuzz(func(t *testing.T, text, number string) {
		if text == "" || text != strings.TrimSpace(text) || strings.Contains(text, "\r") || !utf8.ValidString(text) || len(text) > 1000 || !value.IsNumber(number) {
			return
		}
		grid, err := table.NewGrid([]any{[]any{text, json.Number(number)}}, []string{"a", "b"}, nil)
		must(t, err)
		data, err := grid.XLSX("")
		must(t, err)
		result, err := new(extract.Reader).Data(t.Context(), extract.File{Data: data}, extract.Query{Header: new(1)})
		must(t, err)
		row := result["rows"].([]any)[0].(map[string]any)
		if row["a"] != text || value.CompareNumbers(json.Number(value.Format(row["b"])), json.Number(number)) != 0 {
			t.Errorf("%q and %s are read back as %q", text, number, row)
		}
	})
}
