package diagram_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/check"
	"pawl/internal/diagram"
	"pawl/internal/workflow"
)

func canvasOf(t testing.TB, source string) *diagram.Canvas {
	doc := workflow.Parse("w.yaml", []byte(source))
	report := check.Check(t.Context(), doc, check.Setting{})
	return diagram.NewCanvas(doc.Workflow, diagram.Facts{Plan: doc.Plan, Uses: report.Uses(), Problems: report.Diagnostics})
}

func TestCanvasShowsPathsAndFields(t *testing.T) {
	canvas := canvasOf(t, `
fields: {good: boolean, text: text, count: number}
trigger: {type: webhook}
steps:
  write: {agent: Write., input: [payload], output: [text, good], next: judge}
  judge: {condition: good, rules: [{is: false, next: write}, {is: true}], otherwise: ask, rounds: 2}
  ask: {confirm: "Send {{ text }}?", on_confirm: tally}
  tally: {set: {count: 1}, on_error: nowhere}
flows:
  Echo: {fields: {text: text}, steps: {say: {set: {text: hi}}}, result: "{{ text }}"}
`)
	names := map[string]string{}
	for _, stop := range canvas.Stops {
		names[stop.ID] = "(" + strings.TrimSpace(stop.Kind+" "+stop.Text) + ")"
	}
	var got []string
	for _, way := range canvas.Ways {
		to := way.To
		if names[to] != "" {
			to = names[to]
		}
		got = append(got, fmt.Sprintf("%s → %s, %s %q", way.Path, to, way.Kind, way.Label))
	}
	for _, f := range canvas.Fields {
		got = append(got, fmt.Sprintf("%s: %v → %v, external %t", strings.TrimSpace(f.Flow+" "+f.Name), f.FilledBy, f.ReadBy, f.External))
	}
	want := []string{
		`trigger.next → write, plain ""`,
		`steps.write.next → judge, plain ""`,
		`steps.judge.rules[0].next → write, loop "is false"`,
		`steps.judge.rules[1].next → (missing target), plain "is true"`,
		`steps.judge.otherwise → ask, plain "all others"`,
		`steps.judge.on_limit → (abort), failure "round limit (2)"`,
		`steps.ask.on_confirm → tally, plain "confirmed"`,
		`steps.ask.on_deny → (denied), failure "denied"`,
		`steps.tally.next → (end), plain ""`,
		`steps.tally.on_error → (missing nowhere), failure "on error"`,
		`flows.Echo.steps → flow.echo/say, plain ""`,
		`flows.Echo.steps.say.next → (result), plain ""`,
		`count: [tally] → [], external false`,
		`good: [write] → [judge], external true`,
		`payload: [/trigger] → [write], external true`,
		`text: [write] → [ask], external true`,
		`flow.echo text: [flow.echo/say] → [flow.echo], external false`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, card := range canvas.Cards {
		if faulty := len(card.Errors) > 0; faulty != (card.ID == "tally" || card.ID == "judge") {
			t.Errorf("%s has the errors %q", card.ID, card.Errors)
		}
	}
}

func TestACardTellsItsLimitsAndWhatItUses(t *testing.T) {
	var got []string
	for _, card := range canvasOf(t, `
budget: {cost: 0.5, per_day: {runs: 1}}
accounts: {mail: sales}
toolsets: {money: [{tool: shop.refund, limits: {amount: {at_most: 100}, order: {is: A-1}}}, flow.look]}
steps:
  help: {agent: Help., tools: [money], max_calls: 3, timeout: 5m}
  tell: {action: mail.send}
flows:
  Look: {steps: {}}
`).Cards {
		got = append(got, fmt.Sprintf("%s %q %v", card.ID, card.Limits, card.Uses))
		for _, tool := range card.Tools {
			got = append(got, tool.Name+": "+tool.Limits)
		}
	}
	want := []string{
		`/trigger ["$0.5 a run" "1 run a day"] []`,
		`help ["5m" "3 tool calls"] [toolsets.money flows.Look]`, "shop.refund: amount at most 100, order is A-1", "flow.look: ",
		`tell [] [accounts.mail]`, "mail.send: ",
		`flow.look [] []`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCanvasCardsLieApartAndWithinTheirContainers(t *testing.T) {
	sources := []string{"name: blank", "[]", "steps: {a: {}, b: {tasks: {}}, c: {for_each: '', steps: {}}, d: {wait: 1s, next: d}}\nflows: {f: {}}", chain(40)}
	files, _ := filepath.Glob("../../examples/*.[yj]*")
	for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, ".test.yaml") }) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, string(source))
	}
	for _, source := range sources {
		cards := canvasOf(t, source).Cards
		for i, a := range cards {
			for _, b := range cards[i+1:] {
				if b.Within == a.Within && a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height {
					t.Errorf("%s and %s overlap", a.ID, b.ID)
				}
				if b.Within == a.ID && (b.X < 0 || b.Y < 0 || b.X+b.Width > a.Width || b.Y+b.Height > a.Height) {
					t.Errorf("%s is not within %s", b.ID, a.ID)
				}
			}
		}
	}
}

// chain returns steps in a row, each of which may also jump to the last.
func chain(count int) string {
	var source strings.Builder
	source.WriteString("fields: {n: number}\nsteps:\n")
	for i := range count {
		fmt.Fprintf(&source, "  s%d: {set: {n: %[1]d}, next: s%d, on_error: s%d}\n", i, i+1, count)
	}
	fmt.Fprintf(&source, "  s%d: {wait: 1s}\n", count)
	return source.String()
}

func BenchmarkCanvasOf500Steps(b *testing.B) {
	source := chain(499)
	for b.Loop() {
		canvasOf(b, source)
	}
}
