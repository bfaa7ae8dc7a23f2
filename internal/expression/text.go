package expression

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"pawl/internal/value"
)

func textFunctions() table {
	return table{
		"+":           {of2(func(a, b string) string { return a + b })},
		"contains":    {of2(strings.Contains)},
		"startsWith":  {of2(strings.HasPrefix)},
		"endsWith":    {of2(strings.HasSuffix)},
		"hasPrefix":   {of2(strings.HasPrefix)},
		"hasSuffix":   {of2(strings.HasSuffix)},
		"upper":       {of1(strings.ToUpper)},
		"lower":       {of1(strings.ToLower)},
		"trim":        {of1(strings.TrimSpace), of2(trim)},
		"trimPrefix":  {of2(strings.TrimPrefix)},
		"trimSuffix":  {of2(strings.TrimSuffix)},
		"urlEncode":   {of1(escape)},
		"toBase64":    {of1(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) })},
		"fromBase64":  {{params: takes(text), result: text, run: fromBase64}},
		"len":         {of1(func(s string) json.Number { return integer(utf8.RuneCountInString(s)) })},
		"indexOf":     {position(strings.Index)},
		"lastIndexOf": {position(strings.LastIndex)},
		"split":       {{params: takes(text, text, number), optional: 1, shape: listOfText, run: split}},
		"replace":     {{params: takes(text, text, text), result: text, run: replace}},
		"repeat":      {{params: takes(text, number), result: text, run: repeat}},
		"join":        {{params: takes(list, text), optional: 1, result: text, run: join}},
		"[:]":         {{params: takes(text, number, number), optional: 1, result: text, run: sliceText}},
		"matches":     {search(boolean, func(re *regexp.Regexp, s string) any { return re.MatchString(s) })},
		"extract":     {search(text, extract)},
		"extractAll":  {extractAll()},
		"string":      {writer(value.Format)},
		"toJSON":      {writer(func(v any) string { return string(value.Encode(v)) })},
		"sha256":      {of1(func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) })},
		"fromJSON": {{params: takes(text), result: anything &^ (date | duration), run: func(e *evaluator, args []any) (any, error) {
			s := args[0].(string)
			if err := e.spend(20+len(s)/2, 4*len(s)); err != nil {
				return nil, err
			}
			return value.Decode([]byte(s))
		}}},
	}
}

func listOfText([]shape) shape { return listOf(shape{kind: text}) }

// trim is strings.Trim in linear time, whatever the characters.
func trim(s, characters string) string {
	set := map[rune]bool{}
	for _, r := range characters {
		set[r] = true
	}
	return strings.TrimFunc(s, func(r rune) bool { return set[r] })
}

func position(index func(s, part string) int) form {
	return of2(func(s, part string) json.Number {
		i := index(s, part)
		if i > 0 {
			i = utf8.RuneCountInString(s[:i])
		}
		return integer(i)
	})
}

func writer(write func(any) string) form {
	return form{params: takes(anything), result: text, run: func(e *evaluator, args []any) (any, error) {
		return write(e.plain(args[0])), nil
	}}
}

func fromBase64(_ *evaluator, args []any) (any, error) {
	data, err := base64.StdEncoding.DecodeString(args[0].(string))
	if err != nil || !utf8.Valid(data) {
		return nil, fmt.Errorf("%s is not UTF-8 text in Base64; to make a file of it, give it to data.write as base64", value.Brief(args[0]))
	}
	return string(data), nil
}

func split(e *evaluator, args []any) (any, error) {
	s, separator := args[0].(string), args[1].(string)
	most, err := whole(optional(args, 2, json.Number("-1")))
	if err != nil {
		return nil, err
	}
	count := strings.Count(s, separator) + 1
	if most >= 0 {
		count = min(count, most)
	}
	if err := e.spend(count, 32*count); err != nil {
		return nil, err
	}
	parts := make([]any, 0, count)
	for _, part := range strings.SplitN(s, separator, most) {
		parts = append(parts, part)
	}
	return parts, nil
}

// afford refuses a text that would not fit, before it is built.
func (e *evaluator) afford(bytes int) error {
	if e.built+bytes > maxBuilt {
		return e.spend(0, bytes)
	}
	return nil
}

func replace(e *evaluator, args []any) (any, error) {
	s, old, with := args[0].(string), args[1].(string), args[2].(string)
	if err := e.afford(len(s) + strings.Count(s, old)*(len(with)-len(old))); err != nil {
		return nil, err
	}
	return strings.ReplaceAll(s, old, with), nil
}

func repeat(e *evaluator, args []any) (any, error) {
	s := args[0].(string)
	times, err := whole(args[1])
	if err != nil {
		return nil, err
	}
	times = max(times, 0)
	if err := e.afford(times * len(s)); err != nil {
		return nil, err
	}
	return strings.Repeat(s, times), nil
}

func join(e *evaluator, args []any) (any, error) {
	items, separator := args[0].([]any), optional(args, 1, "")
	parts, size := make([]string, len(items)), 0
	for i, item := range items {
		if item == nil {
			return nil, wrongItem(item, text)
		}
		parts[i] = value.Format(e.plain(item))
		size += len(parts[i]) + len(separator)
	}
	if err := e.afford(size); err != nil {
		return nil, err
	}
	return strings.Join(parts, separator), nil
}

func sliceText(_ *evaluator, args []any) (any, error) {
	s := args[0].(string)
	from, to, err := bounds(args, utf8.RuneCountInString(s))
	skip := func(s string, runes int) string {
		for ; runes > 0; runes-- {
			_, size := utf8.DecodeRuneInString(s)
			s = s[size:]
		}
		return s
	}
	s = skip(s, from)
	return s[:len(s)-len(skip(s, to-from))], err
}

func search(result kind, find func(*regexp.Regexp, string) any) form {
	return form{params: takes(text, text), result: result, check: constant(1, value.Pattern), run: func(e *evaluator, args []any) (any, error) {
		s := args[0].(string)
		re, err := e.pattern(args[1].(string), s)
		if err != nil {
			return nil, err
		}
		return find(re, s), nil
	}}
}

// pattern compiles a pattern, and charges for one search of a text.
func (e *evaluator) pattern(pattern, s string) (*regexp.Regexp, error) {
	weight := patternWeight(pattern)
	if err := e.spend(weight+len(s)*(weight+16)/64, 0); err != nil {
		return nil, err
	}
	return value.Pattern(pattern)
}

// patternWeight estimates how large a pattern is once its counts, as in a{1,500}, are written out.
func patternWeight(pattern string) int {
	weight := len(pattern)
	for part := range strings.SplitSeq(pattern, "}") {
		if count, err := strconv.Atoi(part[strings.LastIndexAny(part, "{,")+1:]); err == nil {
			weight += min(max(count, 0), 1000)
		}
	}
	return weight
}

// extract returns the first match, or its first group if the pattern has one.
func extract(re *regexp.Regexp, s string) any {
	match := re.FindStringSubmatchIndex(s)
	group := 2 * min(re.NumSubexp(), 1)
	if match == nil || match[group] < 0 {
		return nil
	}
	return s[match[group]:match[group+1]]
}

// extractAll gives what extract gives, for each match.
func extractAll() form {
	return form{params: takes(text, text), shape: listOfText, check: constant(1, value.Pattern), run: func(e *evaluator, args []any) (any, error) {
		s, pattern := args[0].(string), args[1].(string)
		re, err := e.pattern(pattern, s)
		if err != nil {
			return nil, err
		}
		const matchBytes = 96
		matches := re.FindAllStringSubmatchIndex(s, (maxBuilt-e.built)/(matchBytes+16*re.NumSubexp())+1)
		found, group := []any{}, 2*min(re.NumSubexp(), 1)
		for _, match := range matches {
			if match[group] >= 0 {
				found = append(found, s[match[group]:match[group+1]])
			}
		}
		return found, e.spend(len(matches), (matchBytes+16*re.NumSubexp())*len(matches))
	}}
}
