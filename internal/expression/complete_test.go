package expression

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pawl/internal/value"
)

func typingSite(t *testing.T) *Site {
	json := &value.Field{Type: value.JSON}
	return &Site{Time: time.Date(2026, 12, 24, 12, 0, 0, 0, time.UTC), Names: []Name{
		{Name: "result", Field: json, Schema: decode(t, `{"properties": {"id": {"type": "string"},
			"lines": {"type": ["array", "null"], "items": {"anyOf": [{"type": "null"}, {"properties": {"total": {"type": "number"}}}]}}}}`).(map[string]any)},
		{Name: "amount", Field: &value.Field{Type: value.Number}, Sample: decode(t, "19.90")},
		{Name: "due", Field: &value.Field{Type: value.Date}},
		{Name: "größe", Field: &value.Field{Type: value.Text}, Sample: "XL"},
		{Name: "order", Field: json, Sample: decode(t, `{"id": "A/7", "Wished for": "a mug", "items": [{"sku": "pen", "tags": [{"tag": "new"}]}]}`)},
		{Name: "scan", Field: &value.Field{Type: value.File}},
	}}
}

func TestCompletion(t *testing.T) {
	site := typingSite(t)
	// ^ is the cursor. Each text is followed by what its first option makes of it, or by nothing if there is none.
	for typed, want := range map[string]string{
		"Dear amo^":                             "",
		"{{ amount }} amo^":                     "",
		"{{ amount ^":                           "",
		"{{ 1.^":                                "",
		`{{ "amo^`:                              "",
		"{{ größe.^":                            "",
		"{{^":                                   "{{ result^ }}",
		"{{ AMO^ and {{ due }}":                 "{{ amount^ }} and {{ due }}",
		"{{ due }} {{ grö^xx }}":                "{{ due }} {{ größe^ }}",
		"{{ not amo^ }}":                        "{{ not amount^ }}",
		"{{ 1..amo^ }}":                         "{{ 1..amount^ }}",
		"{{ upp^":                               "{{ upper(^) }}",
		"{{ upp^(größe) }}":                     "{{ upper^(größe) }}",
		"{{ uui^ }}":                            "{{ uuid()^ }}",
		"{{ order.it^ }}":                       "{{ order.items^ }}",
		"{{ order?.items[0].s^ }}":              "{{ order?.items[0].sku^ }}",
		"{{ order.wish^ }}":                     `{{ order["Wished for"]^ }}`,
		`{{ order['Wished f^'] }}`:              `{{ order["Wished for"]^ }}`,
		`{{ order["^`:                           `{{ order["Wished for"]^ }}`,
		`{{ "}} \"" + first(order.items).s^ }}`: `{{ "}} \"" + first(order.items).sku^ }}`,
		"{{ map(order.items, .s^) }}":           "{{ map(order.items, .sku^) }}",
		"{{ order.items | filter(upper(#.s^)) }}":       "{{ order.items | filter(upper(#.sku^)) }}",
		"{{ map(order.items, any(.tags, .^)) }}":        "{{ map(order.items, any(.tags, .tag^)) }}",
		"{{ let line = order.items[0]; li^ }}":          "{{ let line = order.items[0]; line^ }}",
		"{{ let line = order.items[0]; len(line.s^) }}": "{{ let line = order.items[0]; len(line.sku^) }}",
		"{{ sum(result.lines, .^) }}":                   "{{ sum(result.lines, .total^) }}",
		"{{ scan.med^ }}":                               "{{ scan.media_type^ }}",
		"{{ error().sta^ }}":                            "{{ error().status^ }}",
		"{{ due.For^ }}":                                "{{ due.Format(^) }}",
		"{{ (due - now()).Da^ }}":                       "{{ (due - now()).Days()^ }}",
	} {
		before, after, _ := strings.Cut(typed, "^")
		got, c := "", site.Complete(before, after)
		if len(c.Options) > 0 {
			o := c.Options[0]
			got = strings.TrimSuffix(before, o.Replaces) + o.Insert + "^" + o.Closing + strings.TrimPrefix(after, c.Rest)
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", typed, got, want)
		}
	}
	if call := site.Complete("{{ fixed(len([1, ", "").Call; call == nil || call.Signature != "len(value)" {
		t.Errorf("the call is %v", call)
	}
	site.Language = JavaScript
	if c := site.Complete("// it's\nconst a = order.items[0].s", ""); len(c.Options) != 2 || c.Options[0].Insert+c.Options[0].Closing != "sku" {
		t.Errorf("in code: %+v", c)
	}
}

func TestPreview(t *testing.T) {
	site := typingSite(t)
	for source, want := range map[string]string{
		"{{ amount * 2":                     "number 39.8",
		"{{ größe }} for {{ amount }}":      "text XL for 19.90",
		"{{ order.items[0].tags }}":         `list [{"tag": "new"}]`,
		"{{ day(now()) }}":                  "date 2026-12-24",
		"{{ due ?? 'never' }}":              "never",
		"{{ due }}":                         "date missing due",
		"{{ run().url }}":                   "missing run()",
		"{{ order.itms }}":                  `did you mean "items"?`,
		"{{ amont }}":                       "there is no field amont",
		"{{ repeat('é', 1000) }}":           "text " + strings.Repeat("é", 150) + "…",
		"{{ count(1..900000, # % 2 > 0) }}": "try the step to see its value",
	} {
		p := site.Preview(source)
		got := p.Type + " " + p.Problem
		if p.Value != nil {
			got += *p.Value
		} else if p.Missing != "" {
			got += "missing " + p.Missing
		}
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s gives %q, want %q", source, got, want)
		}
	}
}

func TestAnyUnfinishedTextCanBeCompleted(t *testing.T) {
	site, random := typingSite(t), rand.New(rand.NewPCG(1, 2))
	parts := append(strings.Fields(`{{ }} order . ?. .. [ ] ( ) { } " ' \ , ; | # map( let = 0 größe result`), " ", "\xff", "\n")
	for range 5000 {
		typed := []string{"{{"}
		for range random.IntN(9) {
			typed = append(typed, parts[random.IntN(len(parts))])
		}
		before := strings.Join(typed, "")
		site.Preview(before)
		for _, o := range site.Complete(before, "").Options {
			if !strings.HasSuffix(before, o.Replaces) {
				t.Fatalf("%q does not end in %q", before, o.Replaces)
			}
		}
	}
}

func TestEveryFunctionHasHelp(t *testing.T) {
	for name := range functions() {
		if Identifier(strings.TrimPrefix(name, ".")) && !Keyword(name) && helps()[name].Text == "" {
			t.Errorf("give %s a line in help.txt", name)
		}
	}
	for name, help := range helps() {
		_, list, _ := strings.Cut(strings.TrimSuffix(help.Signature, ")"), "(")
		count, fits := len(strings.FieldsFunc(list, func(r rune) bool { return r == ',' }))+strings.Count(name, "."), false
		for _, f := range functions()[name] {
			fits = fits || f.takes(count, func(int) kind { return anything | predicate })
		}
		if !fits {
			t.Errorf("no function is called as %s", help.Signature)
		}
	}
}
