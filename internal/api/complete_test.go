package api_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/value"
)

func (s *site) runToEnd(workflow string, input object) {
	run := s.admin.start(workflow, string(value.Encode(input)))
	for !run.Status.Ended() {
		run = s.admin.get("/runs/" + run.ID + "?wait=20s").run()
	}
	equal(s.t, "the run's error", run.Error == nil, true)
}

func typing(source, path string, more object) string {
	more["source"], more["path"] = source, json.RawMessage(path)
	if more["edits"] == nil {
		more["edits"] = []any{}
	}
	body, _ := json.Marshal(more)
	return string(body)
}

func TestCompletionKnowsWhatEachPlaceCanRead(t *testing.T) {
	const source = `trigger: {type: poll, action: web.feed, items: "{{ result.items }}", key: "{{ item.id }}"}
fields: {total: number}
steps:
  each:
    for_each: "{{ item.rows }}"
    as: row
    steps:
      pay: {action: shop.refund, verify: {action: shop.get_order}}
  add: {code: "return {}", input: [total]}
  read: {action: shop.get_order}
flows:
  find: {params: {order id: text}, fields: {found: text}, steps: {ask: {agent: Find it.}}}`
	s := newSite(t)
	for path, want := range map[string]string{
		`["trigger", "with", "url"]`:                                "since",
		`["trigger", "key"]`:                                        "item",
		`["trigger", "when"]`:                                       "item total",
		`["steps", "each", "for_each"]`:                             "item total",
		`["steps", "each", "steps", "pay", "with", "order"]`:        "row item total",
		`["steps", "each", "steps", "pay", "result", "total"]`:      "result row item total",
		`["steps", "each", "steps", "pay", "verify", "with", "id"]`: "idempotency_key arguments row item total",
		`["steps", "read", "pages", "items"]`:                       "result arguments page item total",
		`["steps", "add", "code"]`:                                  "total",
		`["flows", "find", "steps", "ask", "agent"]`:                `input input["order id"] found`,
	} {
		var got []string
		for _, name := range s.admin.ok("POST /preview/complete", typing(source, path, object{"readable": true})).at("readable.insert").([]any) {
			if !strings.Contains(name.(string), ".") {
				got = append(got, name.(string))
			}
		}
		equal(t, path, strings.Join(got, " "), want)
	}
}

func TestAValueIsWorkedOutFromTheSampleOfItsStep(t *testing.T) {
	const source = "description: Reads.\nfields: {id: {type: text, default: x}, total: number}\ntrigger: {form: [id]}\nsteps: {read: {action: data.read, with: {format: json, text: '{{ id }}'}}}"
	s := newSite(t)
	s.admin.publish("reads", source)
	ask := func(edits ...any) *reply {
		return s.admin.ok("POST /preview/complete", typing(source, `["steps", "read", "result", "total"]`,
			object{"workflow": "reads", "before": "{{ result.value.ext", "value": "{{ len(id) }}: {{ result.value.extra * 2 }}", "edits": append([]any{}, edits...)}))
	}
	ask().has("preview.missing", "result")
	s.runToEnd("reads", object{"id": `{"extra": 1.25}`})
	ask().has("preview.value", "15: 2.5").has("options.sample", list("1.25"))
	ask(object{"op": "set", "path": list("steps", "read", "action"), "value": "shop.refund"}).has("preview.missing", "result")
}

// BenchmarkComplete types in the last of 500 steps, each of which fills a field.
func BenchmarkComplete(b *testing.B) {
	source := "description: Long.\ntrigger: {form: [rows]}\nfields:\n  rows: json\n"
	for i := range 500 {
		source += fmt.Sprintf("  field%d: {type: text, default: x}\n", i)
	}
	source += "steps:\n"
	for i := range 500 {
		source += fmt.Sprintf("  step%d:\n    action: data.read\n    with: {format: text, text: \"{{ field%d }}\"}\n    result: {field%[1]d: \"{{ result.text }}\"}\n    next: step%[3]d\n", i, max(i-1, 0), i+1)
	}
	source = strings.Replace(source, "step500", "end", 1)
	const path, text = `["steps", "step499", "with", "text"]`, "{{ rows[-1].cus"
	body := typing(source, path, object{"workflow": "long", "before": text, "value": text + "tomer }}",
		"edits": []any{object{"op": "set", "path": json.RawMessage(path), "value": text}}})
	for name, size := range map[string]int{"first": 1_000, "next": 1_000, "next,10MB": 9_900_000} {
		b.Run("keystroke="+name, func(b *testing.B) {
			s := newSite(b)
			s.admin.publish("long", source)
			row := object{"id": "A-1001", "customer": "Ada Lovelace", "amount": json.Number("19.90"), "note": strings.Repeat("x", 35)}
			rows := make([]any, size/(len(value.Encode(row))+1))
			for i := range rows {
				rows[i] = row
			}
			s.runToEnd("long", object{"rows": rows})
			s.admin.ok("POST /preview/complete", body).has("options.name", list("customer")).has("preview.value", "Ada Lovelace")
			var in app.TypingInput
			must(b, json.Unmarshal([]byte(body), &in))
			for client := s.admin.client(); b.Loop(); {
				if name == "first" { // in a text that the server has not seen
					in.Source += "#"
				}
				_, err := api.CompleteExpression.Call(b.Context(), client, in)
				must(b, err)
			}
		})
	}
}
