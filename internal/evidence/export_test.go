package evidence

import "slices"

// Stands reports whether every part of a value stands, beyond doubt, in a source of that name.
func (c *Corpus) Stands(v any, source string) bool {
	parts := leaves(v, false)
	return len(parts) > 0 && len(parts) <= maxParts && !slices.ContainsFunc(parts, func(part leaf) bool {
		return !slices.ContainsFunc(c.find(part, source), func(e Entry) bool { return !e.Loose })
	})
}
