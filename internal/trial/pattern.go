package trial

import (
	"slices"

	"pawl/internal/fault"
	"pawl/internal/value"
)

// patternKey is the one key of an object that expects a field or an argument to match a regular expression.
const patternKey = "$matches"

func patternOf(want any) string {
	object, _ := want.(map[string]any)
	pattern, _ := object[patternKey].(string)
	return pattern
}

// matches looks for a pattern in any letter case, and across lines.
func matches(text, pattern string) bool {
	compiled, err := value.Pattern("(?is)" + pattern)
	return err == nil && compiled.MatchString(text)
}

func (e *Expect) checkPatterns() error {
	patterns, objects := []string{e.AnswerMatches}, []map[string]any{e.Fields}
	for _, call := range slices.Concat(e.Calls, e.Called) {
		objects = append(objects, call.Arguments)
	}
	for _, request := range e.Requests {
		objects = append(objects, request.Arguments)
	}
	for _, object := range objects {
		for _, want := range object {
			patterns = append(patterns, patternOf(want))
		}
	}
	for _, pattern := range patterns {
		if _, err := value.Pattern(pattern); err != nil {
			return fault.New(fault.Invalid, "expect: %v", err)
		}
	}
	return nil
}
