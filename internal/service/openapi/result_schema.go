package openapi

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pawl/internal/service/rest"
	"pawl/internal/value"
)

// replies returns the outline of what an operation answers when it succeeds. It is nil unless each
// such reply is empty or is JSON with a schema.
func (d *document) replies(part object) object {
	var schemas []any
	for status, listed := range objectAt(part, "responses") {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		reply, _ := d.follow(listed)
		schema := reply["schema"] // Swagger's
		if mediaType, content := pickContent(reply); rest.IsJSON(mediaType) {
			schema = content["schema"]
		}
		if schema == nil && status != "204" {
			return nil
		} else if schema == nil {
			schema = object{"properties": object{"status": object{"type": "integer"}}}
		}
		schemas = append(schemas, schema)
	}
	// A run keeps the outline, so it must not depend on the order of a map.
	slices.SortFunc(schemas, func(a, b any) int { return bytes.Compare(value.Encode(a), value.Encode(b)) })
	return value.Outline(d.root, object{"anyOf": schemas})
}

// resultSchema describes what Client.result gives.
func (op *operation) resultSchema() json.RawMessage {
	switch {
	case op.withHeaders:
		body := object{}
		maps.Copy(body, op.replies)
		keys := object{"status": object{"type": "integer"}, "headers": object{"type": "object"}, "body": body, "next": object{"type": "object"}}
		return value.Encode(object{"type": "object", "properties": keys, "additionalProperties": false})
	case op.replies == nil:
		return nil
	}
	return value.Encode(op.replies)
}
