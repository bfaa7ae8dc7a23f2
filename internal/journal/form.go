package journal

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/value"
)

// An Input is a field that a person fills or corrects as they confirm. Its value is among the request's Arguments.
type Input struct {
	Name string `json:"name"`
	*value.Field
}

// Fill returns the values of a confirmation's form with a person's changes put in, or names all that
// is wrong with them. Text is read as people type it. A blank, or nil, empties its field.
func (r *Request) Fill(changes map[string]any) (map[string]any, error) {
	filled, names := map[string]any{}, make([]string, len(r.Form))
	var problems []error
	for i, input := range r.Form {
		names[i] = input.Name
		v, err := r.Arguments[input.Name], error(nil)
		if change, changed := changes[input.Name]; changed {
			v, err = input.read(change)
		}
		switch {
		case err != nil:
			problems = append(problems, fault.InField(input.Name, err))
		case v != nil:
			filled[input.Name] = v
		case !input.Optional:
			problems = append(problems, fault.Required(input.Name, ""))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if !slices.Contains(names, name) {
			problems = append(problems, fmt.Errorf("the form has no field %s%s", value.Brief(name), value.Suggest(name, names)))
		}
	}
	return filled, errors.Join(problems...)
}

func (i Input) read(given any) (any, error) {
	switch text, typed := given.(string); {
	case given == nil, typed && strings.TrimSpace(text) == "":
		return nil, nil
	case typed:
		return i.Parse(text)
	}
	return i.Coerce(given)
}
