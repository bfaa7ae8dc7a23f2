package app

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pawl/internal/store"
	"pawl/internal/value"
)

// summarized are the keys of a line's detail that say what was changed, or for whom.
var summarized = []string{"user", "label", "roles", "groups", "version", "item", "changed", "method", "deputy"}

// summaryOf says in a few words what a line's action and subject do not. The detail has all of it.
func summaryOf(d store.AuditEntry) string {
	detail, _ := d.Detail.(map[string]any)
	var parts []string
	if was, changed := detail["was"].(map[string]any); changed {
		for _, name := range slices.Sorted(maps.Keys(was)) {
			parts = append(parts, name+": "+cmp.Or(inWords(was[name]), "none")+" → "+cmp.Or(inWords(detail[name]), "none"))
		}
	} else {
		for _, name := range summarized {
			if text := inWords(detail[name]); text != "" && text != d.Subject {
				parts = append(parts, name+": "+text)
			}
		}
	}
	if detail["new_password"] == true {
		parts = append(parts, "a new password")
	}
	return strings.Join(parts, "; ")
}

func inWords(v any) string {
	list, isList := v.([]any)
	if !isList && v != nil {
		return value.Format(v)
	}
	texts := make([]string, len(list))
	for i, entry := range list {
		texts[i] = value.Format(entry)
	}
	return strings.Join(texts, ", ")
}
