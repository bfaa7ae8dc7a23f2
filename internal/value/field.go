package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Coerce returns one value, or one entry of a collecting field, in its canonical form. Strings are
// read as people type them.
func (f *Field) Coerce(v any) (any, error) {
	v, err := coerce(f.Type, v)
	switch {
	case err != nil:
		return nil, err
	case f.Type == Choice:
		return f.option(v.(string))
	case f.Type == JSON && len(f.Schema) > 0:
		f.compile.Do(func() { f.compiled, f.compileErr = CompileSchema(f.Schema) })
		if f.compileErr != nil {
			return nil, f.compileErr
		}
		if err := f.compiled.Validate(v); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// coerce does the part of Coerce that needs only the type.
func coerce(t Type, v any) (any, error) {
	if v == nil {
		return nil, errors.New("there is no value")
	}
	switch t {
	case Text, Choice:
		switch v.(type) {
		case string:
			return v, nil
		case json.Number, bool:
			return Format(v), nil
		}
		return nil, fmt.Errorf("%s is not text", Brief(v))
	case Number:
		switch n := v.(type) {
		case json.Number:
			return v, CheckNumber(n)
		case string:
			return ParseNumber(n)
		}
		return nil, fmt.Errorf("%s is not a number", Brief(v))
	case Boolean:
		return coerceBoolean(v)
	case Date:
		s, ok := v.(string)
		if !ok {
			return nil, notDate(v)
		}
		s = trim(s)
		if _, ok := parseISO(s); ok {
			return s, nil
		}
		m, err := ParseMoment(s)
		return m.String(), err
	case File:
		stored, ok := StoredOf(v)
		if !ok {
			return nil, fmt.Errorf("%s is not a stored file", Brief(v))
		}
		return stored.Value(), nil
	}
	return v, checkDepth(v, maxFieldDepth)
}

func coerceBoolean(v any) (any, error) {
	switch v.(type) {
	case bool:
		return v, nil
	case string, json.Number:
		switch strings.ToLower(trim(Format(v))) {
		case "true", "yes", "y", "on", "1":
			return true, nil
		case "false", "no", "n", "off", "0":
			return false, nil
		}
	}
	return nil, fmt.Errorf("%s is neither yes nor no; write true or false", Brief(v))
}

func (f *Field) option(text string) (any, error) {
	like := f.optionsLike(text)
	if slices.Contains(like, text) {
		return text, nil
	}
	switch len(like) {
	case 1:
		return like[0], nil
	case 0:
		return nil, fmt.Errorf("%s is not one of %s%s", Brief(text), Shorten(strings.Join(f.Options, ", "), 400), Suggest(text, f.Options))
	}
	return nil, fmt.Errorf("%s is ambiguous: write exactly %s", Brief(text), strings.Join(like, " or "))
}

func (f *Field) optionsLike(text string) []string {
	f.fold.Do(func() {
		f.folded = make(map[string][]string, len(f.Options))
		for _, option := range f.Options {
			key := Fold(option)
			f.folded[key] = append(f.folded[key], option)
		}
	})
	return f.folded[Fold(text)]
}

// Fold returns the form in which a choice is matched: spacing, letter case and the encoding of
// accents make no difference.
func Fold(text string) string {
	text = strings.Join(strings.Fields(trim(text)), " ")
	if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(text)))
}

// ParseTyped is Parse for a form or a prompt, where a point may group thousands. A form shows the
// field's default, so that is taken as it stands.
func (f *Field) ParseTyped(text string) (any, error) {
	v, err := f.Parse(text)
	if err != nil || f.Type != Number {
		return v, err
	}
	if defaults, _ := f.Default.([]any); v == f.Default || slices.Contains(defaults, v) {
		return v, nil
	}
	return v, CheckTyped(v)
}

// Parse reads one value from text. A json field takes JSON.
func (f *Field) Parse(text string) (any, error) {
	if f.Type != JSON {
		return f.Coerce(text)
	}
	v, err := Decode([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", Brief(text), err)
	}
	return f.Coerce(v)
}

// Entries returns what assigning v adds to a collecting field. A list is spread, except on a json
// field, where it is one entry.
func (f *Field) Entries(v any) ([]any, error) {
	_, spread := v.([]any)
	return f.entries(v, spread && f.Type != JSON)
}

// AllEntries is Entries for all that a collecting field has held, so a list is spread on a json field too.
func (f *Field) AllEntries(v any) ([]any, error) {
	_, spread := v.([]any)
	return f.entries(v, spread)
}

func (f *Field) entries(v any, spread bool) ([]any, error) {
	list, _ := v.([]any)
	if !spread {
		list = []any{v}
	}
	entries := make([]any, len(list))
	for i, item := range list {
		var err error
		if entries[i], err = f.Coerce(item); err != nil {
			if spread {
				err = fmt.Errorf("entry %d: %w", i+1, err)
			}
			return nil, err
		}
	}
	return entries, nil
}

// Value returns the file as a field holds it.
func (s Stored) Value() any {
	return map[string]any{"id": s.ID, "name": s.Name, "media_type": s.MediaType, "size": json.Number(strconv.FormatInt(s.Size, 10))}
}

// StoredOf returns the file that v describes, if it describes one.
func StoredOf(v any) (Stored, bool) {
	object, _ := v.(map[string]any)
	id, _ := object["id"].(string)
	name, named := object["name"].(string)
	mediaType, typed := object["media_type"].(string)
	number, _ := object["size"].(json.Number)
	if id == "" || !named || !typed {
		return Stored{}, false
	}
	size, err := number.Int64()
	if err != nil || size < 0 {
		return Stored{}, false
	}
	return Stored{ID: id, Name: name, MediaType: mediaType, Size: size}, true
}

// StoredIn appends all that looks like a file in a value.
func StoredIn(found []Stored, v any) []Stored {
	if stored, ok := StoredOf(v); ok {
		return append(found, stored)
	}
	switch v := v.(type) {
	case []any:
		for _, entry := range v {
			found = StoredIn(found, entry)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = StoredIn(found, v[key])
		}
	}
	return found
}
