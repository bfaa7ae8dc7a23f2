package library

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"pawl/internal/config"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	keyProperty   = `,"key":{"type":"string","description":"What the entry is looked up by, such as an id or an address"}`
	valueProperty = `,"value":{"description":"Any JSON value"}`
	onceProperty  = `,"once":{"type":"boolean","description":"Add it only if no entry has this key yet"}`
	listFilters   = `,"where":{"type":"object","description":"Only objects with these values, such as {\"status\": \"open\", \"amount\": {\"above\": 100}}"},
		"limit":{"type":"integer","minimum":1,"maximum":1000000000,"description":"The most entries to return; by default all"}`
)

var bucketResults = map[string]string{
	"add": `{"added":"boolean"}`, "get": `{"found":"boolean","value":"any"}`, "put": `{"replaced":"boolean"}`, "remove": `{"removed":"integer"}`,
	"list": `{"entries":[{"key":"string","value":"any","added_at":"string"}],"more":"boolean"}`,
}

// BucketKind describes the service bucket.
func (l *Library) BucketKind() *service.Kind {
	return &service.Kind{Implicit: "bucket", Own: true, New: func(setup *service.Setup) service.Service {
		b := buckets{l, &setup.Config.Limits}
		return setup.Offer(
			b.operation("add", b.add, keyProperty+valueProperty+onceProperty, `,"value"`,
				"Appends an entry to a bucket, which keeps it for later runs. Returns added, which is false if once is set and the key is not new."),
			b.operation("get", b.get, keyProperty, `,"key"`, "Returns found, and the value of a bucket's newest entry with a key."),
			b.operation("list", b.list, keyProperty+listFilters, ``,
				"Returns a bucket's entries, newest first, each with key, value and added_at; and more, which is true if limit left some out."),
			b.operation("put", b.put, keyProperty+valueProperty, `,"key","value"`, "Replaces all that a key holds in a bucket with one value. Returns replaced."),
			b.operation("remove", b.remove, keyProperty, `,"key"`, "Deletes a bucket's entries with a key. Returns removed, their number."),
		)
	}}
}

type buckets struct {
	*Library
	limits *config.Limits
}

type object = map[string]any

func (b buckets) operation(name string, run func(context.Context, *store.Collection, tool.Call) (tool.Outcome, error), properties, required, description string) service.Operation {
	reads := name == "get" || name == "list"
	return service.Operation{
		Name: name, Description: description, Bucket: true, ReadOnly: reads, Idempotent: !reads, Returns: bucketResults[name],
		Schema: `{"type":"object","properties":{"bucket":{"type":"string","description":"The bucket's name"}` + properties +
			`},"required":["bucket"` + required + `],"additionalProperties":false}`,
		Run: operate(func(ctx context.Context, call tool.Call) (tool.Outcome, error) {
			c, err := b.Store.Library.Collection(ctx, store.Bucket, tool.BucketOf(call.Arguments))
			if _, given := call.Arguments[tool.KeyParameter]; given && err == nil {
				_, err = checkedKey(keyOf(call))
			}
			if err != nil {
				return tool.Outcome{}, err
			}
			return run(ctx, c, call)
		}),
	}
}

func keyOf(call tool.Call) string { return cleanKey(textOf(call, tool.KeyParameter)) }

func (b buckets) write(c *store.Collection, call tool.Call, change Change) (store.Changed, error) {
	change.Add = []Entry{{ID: call.Key, Key: keyOf(call), Value: call.Arguments[tool.ValueParameter], Mark: call.Mark}}
	return b.Change(c, change, auditOf(call, "bucket.write", c.Name, object{}))
}

func (b buckets) add(_ context.Context, c *store.Collection, call tool.Call) (tool.Outcome, error) {
	changed, err := b.write(c, call, Change{Once: call.Arguments[tool.OnceParameter] == true})
	return service.Done(object{"added": !changed.Declined}), err
}

func (b buckets) put(_ context.Context, c *store.Collection, call tool.Call) (tool.Outcome, error) {
	changed, err := b.write(c, call, Change{Remove: []string{keyOf(call)}})
	return service.Done(object{"replaced": changed.Removed > 0}), err
}

func (b buckets) remove(_ context.Context, c *store.Collection, call tool.Call) (tool.Outcome, error) {
	changed, err := b.Change(c, Change{Remove: []string{keyOf(call)}}, auditOf(call, "bucket.remove_item", c.Name, object{}))
	return service.Done(object{"removed": json.Number(strconv.FormatInt(changed.Removed, 10))}), err
}

func (b buckets) get(ctx context.Context, c *store.Collection, call tool.Call) (tool.Outcome, error) {
	outcome := service.Done(object{"found": false, "value": nil})
	err := b.Store.Library.EachEntry(ctx, c.ID, keyOf(call), 1, func(p store.Passage) error {
		outcome.Result, outcome.Mark = object{"found": true, "value": ValueOf(p)}, p.Document.Mark
		return nil
	})
	return outcome, err
}

func (b buckets) list(ctx context.Context, c *store.Collection, call tool.Call) (tool.Outcome, error) {
	where, err := parseWhere(call.Arguments["where"])
	if err != nil {
		return tool.Outcome{}, err
	}
	limit, read := math.MaxInt32-1, math.MaxInt32
	if given, ok := call.Arguments["limit"].(json.Number); ok {
		number, _ := given.Float64() // the schema admits 10.0
		limit = int(number)
	}
	if len(where) == 0 {
		read = limit + 1
	}
	entries, more, size, mark := []any{}, false, 0, value.Mark(0)
	err = b.Store.Library.EachEntry(ctx, c.ID, keyOf(call), read, func(p store.Passage) error {
		v := ValueOf(p)
		if !where.holds(v) {
			return nil
		}
		if more = len(entries) == limit; more {
			return store.ErrEnough
		}
		entry := object{"key": nil, "value": v, "added_at": p.Document.At.Format(time.RFC3339)}
		if p.Document.Key != "" {
			entry["key"] = p.Document.Key
		}
		if size += value.Size(entry); size > b.limits.ValueBytes {
			return fault.New(fault.TooLarge, "the entries are larger than the limit of %s (limits.value_bytes in pawl.yaml): ask for fewer, with key, where or limit",
				humanize.Bytes(uint64(b.limits.ValueBytes))) //nolint:gosec // a limit is positive
		}
		entries, mark = append(entries, entry), mark|p.Document.Mark
		return nil
	})
	return tool.Outcome{Status: tool.Done, Result: object{"entries": entries, "more": more}, Mark: mark}, err
}
