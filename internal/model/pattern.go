package model

import (
	"regexp"
	"slices"
	"strings"
)

// lookAround matches the start of a look-ahead or look-behind, which OpenAI and llama.cpp refuse.
var lookAround = regexp.MustCompile(`\(\?(<|\\u003c)?[=!]`)

// dropLookAround removes the patterns of s that look around, and the rules that would refuse more
// without them. The gateway still checks them.
func dropLookAround(s *object) {
	has := func(key string) bool { return lookAround.MatchString(s.get(key)) }
	for _, key := range []string{"pattern", "not"} {
		if has(key) {
			s.take(key)
		}
	}
	if has("if") {
		*s = slices.DeleteFunc(*s, func(m member) bool { return m.key == "if" || m.key == "then" || m.key == "else" })
	}
	if has("oneOf") { // more than one branch may match now
		s.fill(member{"anyOf", s.take("oneOf")})
	}
	if slices.ContainsFunc(parseObject(s.get("patternProperties")), func(m member) bool { return lookAround.MatchString(m.key) }) {
		*s = slices.DeleteFunc(*s, func(m member) bool { return m.key != "properties" && strings.HasSuffix(m.key, "Properties") })
	}
}
