package app

import (
	"maps"
	"slices"

	"pawl/internal/value"
)

// checkTyped refuses an edit whose text was read as a number that its typist may not have meant.
func (in AnswerInput) checkTyped(edited map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(in.Arguments)) {
		if _, typed := in.Arguments[name].(string); typed && !in.DecimalPoint {
			if err := value.CheckTyped(edited[name]); err != nil {
				return invalid("the edit is refused, and request %s stays open: %s: %v", in.ID, name, err)
			}
		}
	}
	return nil
}
