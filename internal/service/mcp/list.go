package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	maxPages = 1000
	// Over HTTP a server may have no stream for its notices, or lose one.
	remoteListAge = time.Minute
)

// A listing is the server's tools at one moment.
type listing struct {
	specs   []*tool.Spec
	changes int64
	made    time.Time
}

// listed returns the listing if it is still current. A nil session has none.
func (s *session) listed() *listing {
	if s == nil || s.gone.Load() {
		return nil
	}
	list := s.list.Load()
	if list == nil || list.changes != s.changes.Load() || s.options.Server.URL != "" && time.Since(list.made) > remoteListAge {
		return nil
	}
	return list
}

func (s *session) tools(ctx context.Context) ([]*tool.Spec, error) {
	if list := s.listed(); list != nil {
		return list.specs, nil
	}
	// Counting first makes a change in the middle of the listing outdate it.
	list := &listing{specs: []*tool.Spec{}, changes: s.changes.Load(), made: time.Now()}
	names := map[string]bool{}
	for cursors := []string{""}; ; {
		page, err := s.sdk.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursors[len(cursors)-1]})
		if err != nil {
			return nil, fmt.Errorf("list tools: %w", err)
		}
		for _, t := range page.Tools {
			if t.Name != "" && !names[t.Name] {
				names[t.Name] = true
				list.specs = append(list.specs, s.options.spec(t))
			}
		}
		switch {
		case page.NextCursor == "":
			s.list.Store(list)
			return list.specs, nil
		case slices.Contains(cursors, page.NextCursor):
			return nil, errors.New("list tools: the server gave the same cursor twice, so its list would never end")
		case len(cursors) == maxPages:
			return nil, fmt.Errorf("list tools: the server's list has not ended after %d pages", maxPages)
		}
		cursors = append(cursors, page.NextCursor)
	}
}

// readPage keeps each schema as it was written. It leaves out the page's time to live, so the SDK
// never answers from its own cache.
func readPage(result json.RawMessage) (*sdk.ListToolsResult, error) {
	var wire struct {
		Tools []struct {
			sdk.Tool
			InputSchema json.RawMessage `json:"inputSchema"`
		} `json:"tools"`
		NextCursor string `json:"nextCursor"`
	}
	if err := json.Unmarshal(result, &wire); err != nil {
		return nil, fmt.Errorf("read the reply: %w", err)
	}
	page := &sdk.ListToolsResult{NextCursor: wire.NextCursor}
	for _, t := range wire.Tools {
		if len(t.InputSchema) == 0 || t.InputSchema[0] != '{' {
			t.InputSchema = json.RawMessage(`{"type":"object"}`)
		}
		t.Tool.InputSchema = t.InputSchema
		page.Tools = append(page.Tools, &t.Tool)
	}
	return page, nil
}

// spec redacts too, since descriptions and schemas reach journals and prompts.
func (o *Options) spec(t *sdk.Tool) *tool.Spec {
	name := o.Name + "." + t.Name
	spec := &tool.Spec{
		Name:        name,
		Description: o.Secrets.Redact(t.Description),
		Schema:      t.InputSchema.(json.RawMessage),
		ReadOnly:    slices.Contains(o.ReadOnly, t.Name) || slices.Contains(o.ReadOnly, name),
		Demo:        o.Demo,
	}
	if text := string(spec.Schema); o.Secrets.Redact(text) != text {
		schema, _ := value.Decode(spec.Schema) // it came out of valid JSON
		spec.Schema = value.Encode(o.Secrets.RedactValue(schema))
	}
	if outline := value.Outline(t.OutputSchema, t.OutputSchema); outline != nil {
		spec.Result = value.Encode(o.Secrets.RedactValue(outline))
	}
	if hints := t.Annotations; hints != nil {
		spec.ReadOnly = spec.ReadOnly || hints.ReadOnlyHint
		// The hint speaks of writes. A reading tool's would be no promise if it came to write.
		spec.Idempotent = hints.IdempotentHint && !spec.ReadOnly
	}
	return spec
}
