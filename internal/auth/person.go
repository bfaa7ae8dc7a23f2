package auth

import (
	"strconv"
	"strings"
)

// Numbered returns the name of one person among those who have had a name, such as ann#2. No user
// or group can be called so.
func Numbered(name string, number int) string { return name + "#" + strconv.Itoa(number) }

// SplitNumbered undoes Numbered. For a plain name, the number is 0.
func SplitNumbered(numbered string) (name string, number int) {
	name, digits, _ := strings.Cut(numbered, "#")
	if number, err := strconv.Atoi(digits); err == nil && number > 0 {
		return name, number
	}
	return numbered, 0
}

// Person identifies the caller for good: no earlier or later user of their name has the same.
func (c *Caller) Person() string {
	if c.Since == "" {
		return c.Name
	}
	return Numbered(c.Name, c.Number)
}

// In returns the caller as a run knows them. A name in a run (its starter, a `by`, a signature)
// means whoever had that name when the run started, so a later user of it goes by Person there.
// Call it before comparing the caller's name with one in a run, or writing it into one.
func (c *Caller) In(run string) *Caller {
	if run >= c.Since {
		return c
	}
	later := *c
	later.Name, later.Since = c.Person(), ""
	return &later
}
