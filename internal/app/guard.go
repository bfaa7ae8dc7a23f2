package app

import (
	"cmp"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/store"
)

// A Guard keeps a change from overwriting one that its caller has not seen.
type Guard struct {
	IfMatch     string `json:"-" header:"If-Match"`      // the ETag that was read, or * for any
	IfNoneMatch string `json:"-" header:"If-None-Match"` // * to make a new one only
}

func (g Guard) besideJSON() []byte { return []byte(g.IfMatch + "\n" + g.IfNoneMatch) }

// expects returns the ETag that the thing must have, store.Absent, or "" for any.
func (g Guard) expects(exists bool) string {
	switch {
	case g.onlyNew():
		return store.Absent
	case g.IfMatch == "*" && exists:
		return ""
	case g.IfMatch != "":
		return cmp.Or(strings.Trim(strings.TrimPrefix(g.IfMatch, "W/"), `"`), "?")
	}
	return ""
}

// check holds the guard against a thing's ETag, which is empty if there is no such thing. The
// caller sees to it that the thing stays so until its change is committed.
func (g Guard) check(what, etag string) error {
	switch want := g.expects(etag != ""); {
	case want == "", want == cmp.Or(etag, store.Absent):
		return nil
	case want == store.Absent:
		return fault.New(fault.Stale, "%s already exists; nothing was saved", what)
	case etag == "":
		return fault.New(fault.Stale, "%s has been removed since you read it; nothing was saved", what)
	}
	return store.Stale(what)
}

func (g Guard) onlyNew() bool { return g.IfNoneMatch == "*" }

// A Removal selects a workflow or a user to delete.
type Removal struct {
	Name string `json:"name"`
	Guard
}
