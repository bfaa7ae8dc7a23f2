package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// How deep lists and objects may nest. Both are far below what Unmarshal takes, so a value that was
// let in can be wrapped, stored and read back.
const (
	maxFieldDepth  = 500
	maxDecodeDepth = 1000
)

// Decode reads one JSON value, with exact numbers.
func Decode(data []byte) (any, error) {
	var v any
	if err := Unmarshal(data, &v); err != nil {
		return nil, err
	}
	if err := checkDepth(v, maxDecodeDepth); err != nil {
		return nil, err
	}
	return v, nil
}

func checkDepth(v any, limit int) error {
	if deeper(v, limit) {
		return fmt.Errorf("lists and objects are nested more than %d deep", limit)
	}
	return nil
}

func deeper(v any, limit int) bool {
	switch v := v.(type) {
	case []any:
		return limit == 0 || slices.ContainsFunc(v, func(item any) bool { return deeper(item, limit-1) })
	case map[string]any:
		for _, item := range v {
			if limit > 0 && deeper(item, limit-1) {
				return true
			}
		}
		return limit == 0
	}
	return false
}

// Unmarshal is json.Unmarshal with exact numbers, and with the line and column in its errors.
func Unmarshal(data []byte, into any) error { return unmarshal(data, into, false) }

// UnmarshalStrict also refuses a key for which a struct has no field.
func UnmarshalStrict(data []byte, into any) error { return unmarshal(data, into, true) }

func unmarshal(data []byte, into any, strict bool) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if strict {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(int(syntax.Offset)-1, 0)
		return errorAt(data, at, fmt.Errorf("%w%s", err, slip(data[:at], data[at:])))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errorAt(data, int(mismatch.Offset)-1, err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(data, len(data), errors.New("the JSON ends too early"))
	}
	if err != nil {
		return err
	}
	if rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return errorAt(data, len(data)-len(rest), errors.New("more text follows the JSON value"))
	}
	return nil
}

// slip names the usual reasons why JSON that a person wrote or pasted cannot be read from rest on.
func slip(before, rest []byte) string {
	before = bytes.TrimSpace(before)
	switch r, _ := utf8.DecodeRune(rest); {
	case (r == '}' || r == ']') && bytes.HasSuffix(before, []byte(",")):
		return "; JSON takes no comma after the last entry"
	case bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")):
		return "; JSON takes no comments"
	case bytes.HasPrefix(rest, []byte("```")):
		return "; remove the fence of the Markdown code block"
	case strings.ContainsRune("'‘’“”„", r):
		return `; JSON takes only straight double quotes (")`
	case r == '\u00a0':
		return "; this is a no-break space, so type a plain one"
	}
	return ""
}

func errorAt(data []byte, offset int, cause error) error {
	before := data[:max(0, min(offset, len(data)))]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("line %d, column %d: %w", line, column, cause)
}

// DecodeText turns a file's bytes into UTF-8, as its byte-order mark says.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decode text: %w", err)
	}
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return nil, errorAt(text, i, errors.New("the text is not UTF-8; save the file as UTF-8"))
		}
		i += size
	}
	return text, nil
}

// Storable returns text that both databases can hold: UTF-8, and without NUL.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "")
}

// Encode returns compact JSON with sorted keys and no HTML escaping. A nil list or object is written
// as an empty one.
func Encode(v any) []byte { return Append(make([]byte, 0, 64), v) }

// Append is Encode onto the end of b.
func Append(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case json.Number:
		if IsNumber(string(v)) {
			return append(b, v...)
		}
	case string:
		return appendString(b, v)
	case []any:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = Append(b, item)
		}
		return append(b, ']')
	case map[string]any:
		b = append(b, '{')
		keys := make([]string, 0, 16) // on the stack, for each row of a table
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		for i, key := range keys {
			if i > 0 {
				b = append(b, ',')
			}
			b = Append(append(appendString(b, key), ':'), v[key])
		}
		return append(b, '}')
	}
	return appendMarshalled(b, v)
}

func appendString(b []byte, s string) []byte {
	for _, r := range s {
		if r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError || r == '\u2028' || r == '\u2029' {
			return appendMarshalled(b, s)
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

// appendMarshalled writes what JSON cannot hold, such as NaN, as text.
func appendMarshalled(b []byte, v any) []byte {
	buffer := bytes.NewBuffer(b)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return appendString(b, fmt.Sprint(v))
	}
	return buffer.Bytes()[:buffer.Len()-1]
}

// Format returns a string as it is, and anything else as JSON.
func Format(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number:
		return string(v)
	}
	return string(Encode(v))
}

// Brief shows a value in a message: on one line, and short however large the value is.
func Brief(v any) string {
	switch v := v.(type) {
	case string:
		return strconv.Quote(Shorten(v, 60))
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	}
	return Shorten(Format(v), 60)
}

// Shorten cuts a text of more than limit bytes at the end of a character, and adds an ellipsis.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

// Equal reports whether two values are the same at every depth. Numbers are compared by value.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case nil, bool, string:
		return a == b
	case json.Number:
		b, ok := b.(json.Number)
		return ok && CompareNumbers(a, b) == 0
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	}
	return false
}

// Size returns about how many bytes a value takes as JSON.
func Size(v any) int {
	size := 2
	switch v := v.(type) {
	case nil, bool:
		return 4
	case json.Number:
		return len(v)
	case Moment, Duration:
		return 24
	case string:
		size += len(v)
	case []any:
		for _, item := range v {
			size += Size(item) + 1
		}
	case map[string]any:
		for key, item := range v {
			size += len(key) + Size(item) + 4
		}
	default:
		return len(Encode(v))
	}
	return size
}
