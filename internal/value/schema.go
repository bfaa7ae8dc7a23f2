package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct{ compiled *jsonschema.Schema }

// CompileSchema compiles a schema that stands alone: no $ref is ever loaded from a file or the
// network. An empty one admits every value.
func CompileSchema(raw json.RawMessage) (*Schema, error) {
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("true")
	}
	compiled, err := compileSchema(raw)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = summarise(invalid.Err)
	} else if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		err = fmt.Errorf("it refers to %s, which is not loaded; copy that part into $defs", Brief(strings.TrimPrefix(load.URL, schemaBase)))
	} else if missing, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		err = fmt.Errorf("it refers to %s, which does not exist", Brief(strings.TrimPrefix(missing.URL, schemaURL)))
	}
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return &Schema{compiled}, nil
}

const (
	schemaBase = "pawl:///"
	schemaURL  = schemaBase + "schema"
)

func compileSchema(raw json.RawMessage) (*jsonschema.Schema, error) {
	document, err := Decode(raw)
	if err != nil {
		return nil, err
	}
	if err := checkNumbers(document); err != nil {
		return nil, err
	}
	// A dialect of its own would have to be loaded, so such a schema is read as the newest draft.
	if object, ok := document.(map[string]any); ok && !strings.Contains(Format(object["$schema"]), "//json-schema.org/") {
		delete(object, "$schema")
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil)
	compiler.UseRegexpEngine(compileSchemaPattern)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// compileSchemaPattern prefers Go's engine, which takes linear time, to one that knows all of
// ECMAScript. A pattern that neither can read is left for the schema's owner to check.
func compileSchemaPattern(pattern string) (jsonschema.Regexp, error) {
	if re, err := regexp.Compile(pattern); err == nil {
		return re, nil
	}
	re, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return regexp.Compile("")
	}
	re.MatchTimeout = time.Second
	return backtracking{re}, nil
}

type backtracking struct{ *regexp2.Regexp }

func (b backtracking) MatchString(s string) bool {
	ok, err := b.Regexp.MatchString(s)
	return ok && err == nil
}

// Validate returns nil, or one line that says what to mend.
func (s *Schema) Validate(v any) error {
	// The validator expands every number to a fraction.
	if err := checkNumbers(v); err != nil {
		return err
	}
	return summarise(s.compiled.Validate(v))
}

// checkNumbers reports the number out of range that comes first by position and key.
func checkNumbers(v any) error {
	switch v := v.(type) {
	case json.Number:
		return CheckNumber(v)
	case []any:
		for i, item := range v {
			if err := checkNumbers(item); err != nil {
				return fmt.Errorf("%d: %w", i, err)
			}
		}
	case map[string]any:
		var first string
		var cause error
		for key, item := range v {
			if err := checkNumbers(item); err != nil && (cause == nil || key < first) {
				first, cause = key, err
			}
		}
		if cause != nil {
			return fmt.Errorf("%s: %w", place([]string{first}), cause)
		}
	}
	return nil
}

func summarise(err error) error {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	const most = 5
	lines := problems(invalid)
	slices.Sort(lines)
	if lines = slices.Compact(lines); len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return errors.New(strings.Join(lines, "; "))
}

func problems(e *jsonschema.ValidationError) (lines []string) {
	each := func(names []string, verdict string) []string {
		for _, name := range names {
			lines = append(lines, place(append(slices.Clip(e.InstanceLocation), name))+verdict)
		}
		return lines
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, " is missing")
	case *kind.AdditionalProperties:
		return each(k.Properties, " is not allowed")
	case *kind.PropertyNames: // its location is not reliable
		return []string{"the key " + Brief(k.Property) + " is not allowed"}
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return alternatives(e)
		}
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			lines = append(lines, problems(cause)...)
		}
		return lines
	}
	return []string{located(e, explain(e.ErrorKind))}
}

// alternatives reports on the one that the value came closest to, among those of its type.
func alternatives(e *jsonschema.ValidationError) []string {
	var closest []string
	var types kind.Type
	var constants kind.Enum
	for _, cause := range e.Causes {
		for len(cause.Causes) == 1 && is[*kind.Reference](cause.ErrorKind) {
			cause = cause.Causes[0]
		}
		here := len(cause.InstanceLocation) == len(e.InstanceLocation)
		if k, ok := cause.ErrorKind.(*kind.Type); ok && here {
			types.Got, types.Want = k.Got, append(types.Want, k.Want...)
		} else if k, ok := cause.ErrorKind.(*kind.Const); ok && here {
			constants.Got, constants.Want = k.Got, append(constants.Want, k.Want)
		} else if lines := problems(cause); closest == nil || len(lines) < len(closest) {
			closest = lines
		}
	}
	switch {
	case closest != nil:
		return closest
	case constants.Want != nil:
		return []string{located(e, explain(&constants))}
	}
	types.Want = slices.Compact(types.Want)
	return []string{located(e, explain(&types))}
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func explain(problem jsonschema.ErrorKind) string {
	bound := func(got *big.Rat, relation string, want *big.Rat) string {
		return fmt.Sprintf("got %s, want %s %s", exact(got), relation, exact(want))
	}
	switch k := problem.(type) {
	case *kind.Enum:
		return fmt.Sprintf("got %s, want one of %s", Brief(k.Got), Shorten(string(Encode(k.Want)), 300))
	case *kind.Const:
		return fmt.Sprintf("got %s, want %s", Brief(k.Got), Shorten(string(Encode(k.Want)), 300))
	case *kind.Pattern:
		return fmt.Sprintf("%s does not match %s", Brief(k.Got), oneLine(k.Want))
	case *kind.Format:
		return fmt.Sprintf("%s is not a valid %s", Brief(k.Got), k.Want)
	case *kind.Minimum:
		return bound(k.Got, "at least", k.Want)
	case *kind.Maximum:
		return bound(k.Got, "at most", k.Want)
	case *kind.ExclusiveMinimum:
		return bound(k.Got, "above", k.Want)
	case *kind.ExclusiveMaximum:
		return bound(k.Got, "below", k.Want)
	case *kind.MultipleOf:
		return bound(k.Got, "a multiple of", k.Want)
	case *kind.FalseSchema, *kind.Not:
		return "this value is not allowed"
	case *kind.OneOf:
		return "fits more than one of the alternatives"
	}
	return oneLine(problem.LocalizedString(message.NewPrinter(language.English)))
}

func exact(r *big.Rat) string {
	places, _ := r.FloatPrec()
	return Shorten(r.FloatString(places), 60)
}

func located(e *jsonschema.ValidationError, text string) string {
	if len(e.InstanceLocation) == 0 {
		return text
	}
	return place(e.InstanceLocation) + ": " + text
}

func place(path []string) string { return oneLine(strings.Join(path, ".")) }

func oneLine(s string) string { return strings.Join(strings.Fields(Shorten(s, 200)), " ") }
