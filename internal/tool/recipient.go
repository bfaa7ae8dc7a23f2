package tool

import (
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// Warning says why a call needs approval whatever its binding says, or returns "".
func (c Call) Warning() string {
	if c.Loops || c.mailsAutomaticSender() {
		return "It goes to the sender of an automatic mail, so it could start a mail loop."
	}
	return c.Leak()
}

// mailsAutomaticSender goes by the parameters' names, so it covers the mail tools of MCP servers too.
func (c Call) mailsAutomaticSender() bool {
	if !c.Writes || len(c.AutomaticSenders) == 0 {
		return false
	}
	for name, argument := range c.Arguments {
		name = strings.ToLower(name)
		addresses := name == "to" || name == "cc" || name == "bcc" || strings.Contains(name, "recipient")
		if addresses && NamesAddress(argument, c.AutomaticSenders) {
			return true
		}
	}
	return false
}

// NamesAddress reports whether a value holds one of some mail addresses, however that is spelled.
func NamesAddress(v any, addresses []string) (found bool) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;:<>()", r) }
	eachText(v, func(text string) {
		for word := range strings.FieldsFuncSeq(text, separates) {
			for _, address := range addresses {
				found = found || mailbox(word) == mailbox(address)
			}
		}
	})
	return found
}

// mailbox returns an address without quotes, letter case or a +tag, and with its domain in ASCII.
func mailbox(address string) string {
	local, domain, _ := strings.Cut(strings.ToLower(strings.NewReplacer(`"`, "", `\`, "").Replace(address)), "@")
	local, _, _ = strings.Cut(local, "+")
	if ascii, err := idna.Lookup.ToASCII(domain); err == nil {
		domain = ascii
	}
	return local + "@" + strings.TrimSuffix(domain, ".")
}
