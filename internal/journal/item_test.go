package journal

import "testing"

func TestPlaceTellsItemsFromNumberedSteps(t *testing.T) {
	for path, want := range map[string]string{
		"each/0/ship":               "each/item 1/ship",
		"1/0/2":                     "1/item 1/2",
		"each/0/2/check":            "each/item 1/2/check",
		"each/0/2/4/ship":           "each/item 1/2/item 5/ship",
		"think/plan/2/lookup/get":   "think/plan/2/lookup/get",
		"call/workflow.pay/1/0/pay": "call/workflow.pay/1/item 1/pay",
		"all/2/workflow.pay/pay":    "all/2/workflow.pay/pay",
		"all/01/check":              "all/01/check",
	} {
		if got := Place(path); got != want {
			t.Errorf("%s reads as %s, want %s", path, got, want)
		}
	}
}
