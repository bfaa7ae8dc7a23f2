package trial

import (
	"cmp"
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/value"
)

// FileKey is the one key of an object that stands for a file in a tool's mock.
const FileKey = "$file"

// ReplaceInResults returns mocks in whose results each object has given way to what replace
// returns for it, unless that is nil.
func ReplaceInResults(mocks journal.Mocks, replace func(map[string]any) any) *journal.Mocks {
	var visit func(any) any
	visit = func(v any) any {
		switch v := v.(type) {
		case []any:
			v = slices.Clone(v)
			for i := range v {
				v[i] = visit(v[i])
			}
			return v
		case map[string]any:
			if other := replace(v); other != nil {
				return other
			}
			v = maps.Clone(v)
			for key := range v {
				v[key] = visit(v[key])
			}
			return v
		}
		return v
	}
	mocks.Tools = maps.Clone(mocks.Tools)
	for name, replies := range mocks.Tools {
		mocks.Tools[name] = slices.Clone(replies)
		for i, reply := range replies {
			mocks.Tools[name][i].Result = visit(reply.Result)
		}
	}
	mocks.Waits = maps.Clone(mocks.Waits)
	for step, replies := range mocks.Waits {
		mocks.Waits[step] = slices.Clone(replies)
		for i, reply := range replies {
			mocks.Waits[step][i].Result = visit(reply.Result)
		}
	}
	return &mocks
}

// LoadFiles puts the files that a test names in the place of their paths, and returns its mail.
func (t *Test) LoadFiles(fields map[string]*value.Field, read func(path string) ([]byte, error)) (mail []byte, err error) {
	upload := func(given any) any {
		name, isPath := given.(string)
		if !isPath || name == "" {
			return given
		}
		data, unread := read(name)
		err = cmp.Or(err, unread)
		return map[string]any{"name": path.Base(strings.ReplaceAll(name, `\`, "/")), "content": base64.StdEncoding.EncodeToString(data)}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Input)) {
		switch entries, isList := t.Input[name].([]any); {
		case fields[name] == nil || fields[name].Type != value.File:
		case !isList:
			t.Input[name] = upload(t.Input[name])
		default:
			for i := range entries {
				entries[i] = upload(entries[i])
			}
			if len(entries) == 1 && !fields[name].Collect {
				t.Input[name] = entries[0]
			}
		}
	}
	t.Mocks = *ReplaceInResults(t.Mocks, func(object map[string]any) any {
		if _, isPath := object[FileKey].(string); !isPath {
			return nil
		}
		return map[string]any{FileKey: upload(object[FileKey])}
	})
	switch {
	case t.Mail == "" || err != nil:
		return nil, err
	case strings.Contains(t.Mail, "\n"): // no path has a line break, and every mail has
		return []byte(t.Mail), nil
	}
	return read(t.Mail)
}
