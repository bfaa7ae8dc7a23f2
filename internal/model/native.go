package model

import (
	"encoding/json"
	"slices"

	"pawl/internal/chat"
)

// A kind says what a piece of a reply is.
type kind string

const (
	textKind kind = "text"
	callKind kind = "call"
	ownKind  kind = "own" // nothing but the provider's own keys, such as signed reasoning
)

// native is the form of chat.Reply.Native: the order of a reply's pieces, and the provider's own
// keys of each. It does not repeat the text and the calls.
type native struct {
	For    string        `json:"for"`
	Prefix string        `json:"prefix,omitempty"` // the digest of what came before, if the thinking is bound to it
	Pieces []nativePiece `json:"pieces"`
}

type nativePiece struct {
	Kind kind            `json:"kind"`
	Size int             `json:"size,omitempty"` // bytes of the reply's text
	Own  json.RawMessage `json:"own,omitempty"`
}

// A piece is a part of an earlier reply, ready to be sent back.
type piece struct {
	kind   kind
	text   string
	call   chat.Call
	own    object
	prefix string
}

func (p *prompt) native(drafts []*draft) json.RawMessage {
	if !slices.ContainsFunc(drafts, func(d *draft) bool { return len(d.own) > 0 }) {
		return nil
	}
	n := native{For: p.identity, Prefix: p.prefix}
	for _, d := range drafts {
		stored := nativePiece{Kind: d.kind}
		if d.kind == textKind {
			stored.Size = len(d.text)
		}
		if len(d.own) > 0 {
			stored.Own = json.RawMessage(d.own.String())
		}
		n.Pieces = append(n.Pieces, stored)
	}
	encoded, _ := json.Marshal(n) // every value was read as valid JSON
	return encoded
}

// pieces takes a reply apart. Only the model that gave it gets its own keys back.
func (m *model) pieces(reply *chat.Reply, identity string) []piece {
	var n native
	if len(reply.Native) == 0 || reply.Model != m.label || json.Unmarshal(reply.Native, &n) != nil || n.For != identity {
		n = native{Pieces: []nativePiece{{Kind: textKind}}}
	}
	size := 0
	for _, p := range n.Pieces {
		size += p.Size
	}
	text, calls := reply.Text, reply.Calls
	pieces := make([]piece, 0, len(n.Pieces)+len(calls))
	for _, stored := range n.Pieces {
		p := piece{kind: stored.Kind, own: parseObject(string(stored.Own)), prefix: n.Prefix}
		switch {
		case p.kind == textKind:
			cut := len(text) // once redaction has moved the cuts, the first piece takes it all
			if size == len(reply.Text) {
				cut = min(max(stored.Size, 0), cut)
			}
			p.text, text = text[:cut], text[cut:]
			if p.text == "" && len(p.own) == 0 {
				continue
			}
		case p.kind == callKind && len(calls) > 0:
			p.call, calls = calls[0], calls[1:]
		case p.kind == callKind:
			continue
		}
		pieces = append(pieces, p)
	}
	for _, call := range calls {
		pieces = append(pieces, piece{kind: callKind, call: call})
	}
	return pieces
}
