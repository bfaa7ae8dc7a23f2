package journal

import (
	"strconv"
	"strings"

	"pawl/internal/workflow"
)

// An Item is the item of a for_each that a request is about.
type Item struct {
	Name     string `json:"name"`   // the for_each's `as`
	Number   int    `json:"number"` // counted from 1
	Value    string `json:"value"`  // on one line, and cut if it is long
	External bool   `json:"external,omitempty"`
}

// Place returns a step's path as people read it: each/0/ship is each/item 1/ship.
func Place(path string) string {
	parts := strings.Split(path, "/")
	for i := 1; i < len(parts)-1; i++ {
		// A step's id may be a number too. What follows an item, a plan or a called workflow is a
		// step, and so is what calls a workflow.
		index, err := strconv.Atoi(parts[i])
		if err == nil && index >= 0 && strconv.Itoa(index) == parts[i] && parts[i-1] != workflow.PlanStep && !isCalled(parts[i-1]) && !isCalled(parts[i+1]) {
			parts[i] = "item " + strconv.Itoa(index+1)
			i++
		}
	}
	return strings.Join(parts, "/")
}

func isCalled(part string) bool { return strings.HasPrefix(part, "workflow.") }

// FailedItems says how many items were skipped, as in "2 failed items". It is empty for none.
func FailedItems(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return "1 failed item"
	}
	return strconv.Itoa(count) + " failed items"
}
