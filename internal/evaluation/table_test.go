package evaluation_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pawl/internal/evaluation"
	"pawl/internal/extract/table"
	"pawl/internal/value"
)

var form = evaluation.Form{Mail: true, Inputs: []string{"order_id", "scan"}, Fields: map[string]*value.Field{
	"order_id": {Type: value.Text}, "scan": {Type: value.File}, "amount": {Type: value.Number},
}}

func read(name, data string) string {
	set, err := evaluation.Read(name, []byte(data), form, evaluation.Among([]evaluation.File{{Name: "a.txt", Content: []byte("A")}}))
	if err != nil {
		return err.Error()
	}
	var cases []string
	for _, c := range set.Cases {
		cases = append(cases, string(value.Encode([]any{c.Input, c.Expect.Fields}))+string(c.SavedMail))
	}
	return strings.Join(cases, " ")
}

func TestATableReadsTheSameHoweverItIsSaved(t *testing.T) {
	grid, _ := table.NewGrid([]any{[]any{"007", json.Number("1234.5")}, []any{nil, "null"}}, []string{"order_id", "expect.amount"}, nil)
	workbook, _ := grid.XLSX("Cases")
	for name, data := range map[string]string{
		"plain.csv":  "order_id,expect.amount\n007,1234.5\n,null\n",
		"excel.csv":  "\ufeffOrder ID;Expect.Amount ;# by\r\n007;1.234,5;x\r\n;;\r\n;NULL;\r\n",
		"titled.csv": "Our cases,,\n\norder_id,expect.amount,\n007,\"1,234.5\",\n\n\n,null,\n",
		"utf16.txt":  "\xff\xfe" + strings.Join(strings.Split("order_id\texpect.amount\n007\t1234.5\n\tnull\n", ""), "\x00") + "\x00",
		"book.xlsx":  string(workbook),
	} {
		if got, want := read(name, data), `[{"order_id":"007"},{"amount":1234.5}] [{},{"amount":null}]`; got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}

func TestWhatATableSays(t *testing.T) {
	for data, want := range map[string]string{
		"mail,scan,judge\na.txt,a.txt,Fine":        `[{"scan":{"content":"QQ==","name":"a.txt"}},{}]A`,
		"scan,judge\nx/a.txt,Fine\ny/a.txt,Fine":   `c.csv:3: "x/a.txt" and "y/a.txt" cannot be told apart`,
		"mail,judge\nb.eml,Fine":                   `c.csv:2: the file "b.eml" was not sent`,
		"order_id,expect.amuont\n1,2":              `c.csv:1: there is no use for the column "expect.amuont"; did you mean expect.amount?`,
		"colour,expect.amount\nred,2":              `"colour": the columns are case, judge, mail,`,
		"amount,judge\n1,Fine":                     "did you mean expect.amount?",
		"order_id,amount\n1,2":                     "no column says what is expected",
		"order_id,expect.amount":                   "there are no cases",
		"judge,Judge\na,b":                         "is there twice",
		"order_id,expect.amount\n1,2\n2,":          "c.csv:3: this case expects nothing",
		"order_id,expect.amount\n1,2\n2,lots":      "c.csv:3: expect.amount:",
		"order_id,expect.status\n1,done":           "c.csv:2: expect.status:",
		"order_id;expect.amount\n1;1,200":          "is ambiguous: write numbers as in",
		"order_id,,expect.amount\n1,stray,2":       "c.csv:2: column B has a value, but no name",
		"judge\n" + strings.Repeat("Fine\n", 2001): "at most 2000",
	} {
		if got := read("c.csv", data); !strings.Contains(got, want) {
			t.Errorf("%.60q gives %.200s, want %s", data, got, want)
		}
	}
}
