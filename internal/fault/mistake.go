package fault

import (
	"fmt"
	"maps"
)

// A mistake is an error that a form can show at one of its inputs.
type mistake struct {
	error
	field, words string
}

func (m mistake) Unwrap() error { return m.error }

// InField returns an Invalid error about a field's value, unless the cause has a code of its own.
func InField(field string, cause error) error {
	code := CodeOf(cause)
	if code == Internal {
		code = Invalid
	}
	return mistake{New(code, "%s: %v", field, cause), field, cause.Error()}
}

// About is InField for words that go on from the field's name, such as "is too high".
func About(field, format string, args ...any) error {
	words := fmt.Sprintf(format, args...)
	return mistake{New(Invalid, "%s %s", field, words), field, "this " + words}
}

// Required returns the error of a field that lacks a value. A hint, if given, says what it takes.
func Required(field, hint string) error {
	if hint != "" {
		hint = " (" + hint + ")"
	}
	return mistake{New(Invalid, "%s is required%s", field, hint), field, "this is required"}
}

// Restate returns an Invalid error that has a preamble before the cause's words, and keeps its Mistakes.
func Restate(preamble string, cause error) error {
	return restated{New(Invalid, "%s: %v", preamble, cause), cause}
}

type restated struct {
	error
	cause error
}

func (r restated) Unwrap() []error { return []error{r.error, r.cause} }

// Mistakes returns what err says of single fields, by their names, which the words leave out.
func Mistakes(err error) map[string]string {
	found := map[string]string{}
	switch err := err.(type) { //nolint:errorlint // errors.As would stop at the first
	case mistake:
		found[err.field] = err.words
	case interface{ Unwrap() error }:
		return Mistakes(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			maps.Copy(found, Mistakes(inner))
		}
	}
	return found
}
