package check_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestScopesSayWhatEachPlaceCanRead(t *testing.T) {
	_, report := run("w.yaml", `
name: w
trigger: webhook
fields:
  sizes: {type: choice, options: [s, m], collect: true}
  amount: number
steps:
  each:
    for_each: "{{ sizes }}"
    as: size
    steps:
      inner:
        for_each: "{{ payload.rows }}"
        steps:
          note: {set: {amount: 1}}
flows:
  look up:
    params: {when: date, order id: text}
    fields: {found: text}
    steps:
      find: {set: {found: x}}
    result: "{{ found }}"
`)
	var got []string
	for _, scope := range report.Scopes() {
		got = append(got, fmt.Sprint(scope.Path, " nested=", scope.Nested))
		for _, n := range scope.Names {
			got = append(got, fmt.Sprint("  ", n.Name, " ", n.Shape, " declared=", n.Declared))
		}
	}
	want := []string{
		" nested=false",
		"  payload {json [] false} declared=false",
		"  sizes {choice [s m] true} declared=true",
		"  amount {number [] false} declared=true",
		"steps.each.steps nested=true",
		"  size {choice [s m] false} declared=false",
		"steps.each.steps.inner.steps nested=true",
		"  item {json [] false} declared=false",
		"flows.look up nested=false",
		"  found {text [] false} declared=true",
		"  input {json [] false} declared=false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
