package apps

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"pawl/internal/service"
)

// Telegram finds mentions and addresses even in plain text, and counts in UTF-16, which no expression can.

const maxEntities = 100 // Telegram ignores further ones

func telegramParts(args []any) (any, error) {
	limit, _ := strconv.Atoi(textOf(args[1]))
	most, _ := strconv.Atoi(textOf(args[2]))
	return split(textOf(args[0]), max(limit, 1), min(most, maxRequests)), nil
}

func telegramShield(args []any) (any, error) {
	return shield(textOf(args[0]), args[1] == any(true)), nil
}

// units counts in UTF-16, as entities do.
func units(text string) int { return len(utf16.Encode([]rune(text))) }

// clean drops what Telegram drops before it looks for mentions and addresses, and which could hide one from shield.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		if '\u2028' <= r && r <= '\u202e' || strings.ContainsRune("\r\u030a\u0333\u033f", r) {
			return -1
		}
		return r
	}, text)
}

// split cuts a text into at most so many parts.
func split(text string, limit, most int) (parts []any) {
	for text = strings.TrimSpace(clean(text)); text != "" && len(parts) < most; {
		first, rest := service.CutMessage(text, limit, func(rune) int { return 1 })
		parts, text = append(parts, strings.TrimSpace(first)), rest
	}
	return parts
}

func entity(kind string, offset, length int) any {
	return object{"type": kind, "offset": integer(offset), "length": integer(length)}
}

// live matches the words in which Telegram might find a mention, a command, a domain or an address.
var live = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\S*(@\w|/[A-Za-z]|\B/\w|://|[^\s.]\.\pL[\pL\pM]|\d\.\d+\.\d+\.\d)\S*`)
})

// wholeAddress matches a word that Telegram takes for one address, so that an @ in its path is no mention.
var wholeAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[(<\["']*https?://([a-z0-9]{1,30}(-[a-z0-9]{1,30})?\.)+[a-z]{2,30}/[\w/@%.~?&=#+-]*[)>\]"'.,;:!]*$`)
})

func clickable(word string) bool {
	return (strings.Contains(word, "https://") || strings.Contains(word, "http://")) &&
		(!strings.Contains(word, "@") || wholeAddress().MatchString(word))
}

// shield marks such words as code. Telegram finds them even in plain text, but not within code.
func shield(text string, links bool) []any {
	entities := []any{}
	for _, match := range live().FindAllStringIndex(text, -1) {
		word := text[match[0]:match[1]]
		if !links || !clickable(word) {
			entities = append(entities, entity("code", units(text[:match[0]]), units(word)))
		}
	}
	if len(entities) > maxEntities {
		return []any{entity("pre", 0, units(text))}
	}
	return entities
}
