package journal

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/fault"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func TestEveryEventHasAStoredForm(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "event.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	known := []string{"Event", "Body", "Status", "Error", "Write"}
	var events []Event
	for i, name := range slices.Sorted(maps.Keys(bodies)) {
		known = append(known, bodies[name].Elem().Name())
		events = append(events, Event{Seq: 7 + i, At: noon, Of: i, Body: NewBody(name)})
	}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok && !slices.Contains(known, spec.Name.Name) {
			t.Errorf("%s has no stored name", spec.Name)
		}
	}
	roundTrip(t, events)
}

func roundTrip(t *testing.T, events []Event) {
	t.Helper()
	data, err := Encode(events)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Decode(nil, events[0].Seq, data)
	if diff := cmp.Diff(events, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestValuesSurviveStorage(t *testing.T) {
	var writes []Write
	for _, v := range []any{json.Number("9007199254740993"), json.Number("1.10"), false, "", "a\nb\r<\u2028é", []any{}, map[string]any{"a": nil}, nil} {
		writes = append(writes, Write{Field: "f", Value: v})
	}
	roundTrip(t, []Event{
		{Seq: 1, At: noon.Add(time.Millisecond), Body: &StepEnded{Writes: writes}},
		{Seq: 2, At: noon, Body: &RequestAnswered{Answer: Answer{Decision: Approve, Arguments: map[string]any{}}}},
	})
}

func TestWhatCannotBeStoredOrReadIsNamed(t *testing.T) {
	if _, err := Encode([]Event{{Seq: 3, Body: Told{}}}); err == nil || !strings.Contains(err.Error(), "event 3") {
		t.Errorf("a body that is no pointer: %v", err)
	}
	for _, line := range []string{
		"later_event 1 0 {}", "told 1 0", "told x 0 {}", "told 1 x {}", `told 1 0 {"message":`, "\n",
		"format 3\n", "format x\n", `told 1 0 {"to": "x"}`, `request_answered 1 0 {"decision": "allow"}`, `call_ended 1 0 {"status": "later"}`,
		`request_opened 1 0 {"request": {"kind": "poll"}}`, `branch_started 1 0 {"plan": {"steps": [{"id": "a"}]}}`,
	} {
		if _, err := Decode(nil, 4, []byte("told 1 0 {}\n"+line)); err == nil || !strings.HasPrefix(err.Error(), "read event 5: ") {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestVet(t *testing.T) {
	later := new(noon.Add(time.Second))
	for name, c := range map[string]struct {
		request Request
		answer  Answer
		want    fault.Code
	}{
		"in time":             {Request{Kind: Approval, ExpiresAt: later}, Answer{Decision: Approve}, ""},
		"at the deadline":     {Request{Kind: Approval, ExpiresAt: &noon}, Answer{Decision: Approve}, fault.Conflict},
		"the deadline itself": {Request{Kind: Approval, ExpiresAt: &noon}, Answer{Decision: Expire}, ""},
		"decided":             {Request{Kind: Approval, ExpiresAt: &noon, Answer: &Answer{Decision: Deny}}, Answer{Decision: Expire}, fault.Conflict},
		"a doubt expiring":    {Request{Kind: Doubt}, Answer{Decision: Expire}, fault.Invalid},
		"a doubt approved":    {Request{Kind: Doubt}, Answer{Decision: Approve}, fault.Invalid},
		"a blank reply":       {Request{Kind: Question}, Answer{Decision: Reply, Text: " \n"}, fault.Invalid},
		"a second signature":  {Request{Kind: Approval, Signatures: []string{"bob"}}, Answer{Decision: Approve, By: "bob"}, fault.Conflict},
		"a signer's edit":     {Request{Kind: Approval, Signatures: []string{"bob"}}, Answer{Decision: Approve, By: "bob", Arguments: map[string]any{}}, ""},
		"a signer's denial":   {Request{Kind: Approval, Signatures: []string{"bob"}}, Answer{Decision: Deny, By: "bob"}, ""},
	} {
		if err := c.request.Vet(c.answer, noon); (err == nil) != (c.want == "") || err != nil && fault.CodeOf(err) != c.want {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAnEditVoidsEarlierSignatures(t *testing.T) {
	r, edited := Request{Quorum: 2}, map[string]any{"to": "b"}
	r.Take(Answer{Decision: Approve, By: "bob"})
	r.Take(Answer{Decision: Approve, By: "sue", Arguments: edited})
	if r.Answer != nil {
		t.Fatal("a signature for other arguments was counted")
	}
	last := Answer{Decision: Approve, By: "bob"}
	r.Take(last)
	if diff := cmp.Diff(Request{Quorum: 2, Arguments: edited, Signatures: []string{"sue", "bob"}, Edits: 1, Answer: &last}, r); diff != "" {
		t.Error(diff)
	}
}

func TestSplitID(t *testing.T) {
	for id, want := range map[string]int{RequestID("abc", 12): 12, "abc": 0, "abc-x": 0} {
		if run, seq := SplitID(id); run != "abc" || seq != want {
			t.Errorf("%s: %s, %d", id, run, seq)
		}
	}
}
