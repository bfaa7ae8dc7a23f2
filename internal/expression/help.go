package expression

import (
	_ "embed"
	"strings"
	"sync"
)

// Help says how a function is called, and what it gives.
type Help struct {
	Signature string `json:"signature"` // an argument with ? may be left out
	Text      string `json:"text"`
}

//go:embed help.txt
var helpText string

// helps has the help of each function, by its name in functions.
var helps = sync.OnceValue(func() map[string]Help {
	all := map[string]Help{}
	for line := range strings.Lines(helpText) {
		signature, text, _ := strings.Cut(line, "  ")
		name, _, _ := strings.Cut(signature, "(")
		all[name] = Help{strings.TrimPrefix(signature, "."), strings.TrimSpace(text)}
	}
	return all
})
