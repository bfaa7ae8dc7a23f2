package model

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/chat"
)

// Claude before version 5 binds no thinking, and may insist on getting all of it back.
var olderClaude = regexp.MustCompile(`claude-(3|[a-z]+-4)`)

// bindsThinking reports whether the named model may refuse thinking that it wrote after other
// instructions, tools or messages than it is sent now.
func bindsThinking(name string) bool {
	return strings.Contains(name, "claude") && !olderClaude.MatchString(name)
}

// dropStaleThinking removes the thinking of each reply that was written after something else than
// now comes before it, and notes the digest that the next reply will be bound to. The digest covers
// the thinking that is kept, because leaving some out is a change too.
func (p *prompt) dropStaleThinking() {
	digest := sha256.New()
	add := func(texts ...string) {
		for _, text := range texts {
			_, _ = fmt.Fprintf(digest, "%d:%s", len(text), text)
		}
	}
	sum := func() string { return hex.EncodeToString(digest.Sum(nil)[:12]) }
	add(p.system)
	for _, tool := range p.tools {
		add(tool.Name, tool.Description, string(tool.Schema))
	}
	for i := range p.turns {
		t, prefix := &p.turns[i], sum()
		t.pieces = slices.DeleteFunc(t.pieces, func(p piece) bool { return p.kind == ownKind && p.prefix != prefix })
		for _, piece := range t.pieces {
			add(string(piece.kind), piece.text, piece.call.ID, piece.call.Name, piece.call.Arguments, piece.own.String())
		}
		for _, result := range t.results {
			add(result.CallID, fmt.Sprint(result.IsError), result.Text)
		}
		for _, image := range t.images {
			add(string(image.Data))
		}
		add(t.text)
	}
	p.prefix = sum()
}

// withoutThinking returns a request without what the model signed, and whether there was any. It is
// the last resort, for a model under another name or a change that a proxy made.
func withoutThinking(request chat.Request) (_ chat.Request, changed bool) {
	request.Messages = slices.Clone(request.Messages)
	for i, message := range request.Messages {
		if message.Reply != nil && len(message.Reply.Native) > 0 {
			reply := *message.Reply
			reply.Native, changed = nil, true
			request.Messages[i].Reply = &reply
		}
	}
	return request, changed
}
