package model

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

// serveClaude signs its thinking with all that came before it, and refuses a block whose signature
// no longer fits, as Anthropic's "Preserved thinking" describes. Cache marks do not count.
func serveClaude(t *testing.T) (p *provider, refusals *int) {
	refusals = new(int)
	return serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
		prefix := body.Get("system").Raw + body.Get("tools").Raw
		sign := func() string {
			return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(prefix, `,"cache_control":{"type":"ephemeral"}`, ""))))
		}
		for _, block := range body.Get("messages.#.content|@flatten").Array() {
			if block.Get("type").Str == "thinking" && block.Get("signature").Str != sign() {
				*refusals++
				refuse(w, http.StatusBadRequest, "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.")
				return
			}
			prefix += block.Raw
		}
		_, _ = io.WriteString(w, `{"type":"message","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"","signature":"`+sign()+`"},`+
			`{"type":"tool_use","id":"c1","name":"look","input":{}}]}`)
	}), refusals
}

func TestThinkingIsDroppedAfterARewrite(t *testing.T) {
	for name, c := range map[string]struct {
		rewrite func(*chat.Request)
		kept    int // of three
	}{
		"nothing":          {func(*chat.Request) {}, 3},
		"the instructions": {func(r *chat.Request) { r.System += " Really." }, 0},
		"the tools":        {func(r *chat.Request) { r.Tools = append(r.Tools, chat.Tool{Name: "read_file"}) }, 0},
		"a result":         {func(r *chat.Request) { r.Messages[4].Results[0].Text = "shortened" }, 2},
		"lost thinking":    {func(r *chat.Request) { r.Messages[3].Reply.Native = nil }, 1},
		"stored in format 1": {func(r *chat.Request) {
			for _, i := range []int{1, 3, 5} {
				stored := parseObject(string(r.Messages[i].Reply.Native))
				stored.take("prefix")
				r.Messages[i].Reply.Native = json.RawMessage(stored.String())
			}
		}, 0},
	} {
		server, refusals := serveClaude(t)
		m := server.model("anthropic")
		m.Name = "claude-sonnet-5-5"
		pool, request := poolOf(m), hello()
		request.Tools = []chat.Tool{{Name: "look"}}
		for range 3 {
			request = after(t, request, succeed(t, pool, request))
		}
		c.rewrite(&request)
		for _, want := range []int{c.kept, c.kept + 1} { // what it thinks after the rewrite holds
			request = after(t, request, succeed(t, pool, request))
			if got := strings.Count(server.sent().Raw, `"signature"`); got != want || *refusals > 0 {
				t.Errorf("%s: %d blocks went back, want %d; %d refusals", name, got, want, *refusals)
			}
		}
	}
}

func TestThinkingIsDroppedWhenAModelUnderAnotherNameRefusesIt(t *testing.T) {
	server, refusals := serveClaude(t)
	pool := poolOf(server.model("anthropic"))
	request := after(t, hello(), succeed(t, pool, hello()))
	request.System = "Be long."
	stored := slices.Clone(request.Messages[1].Reply.Native)
	if succeed(t, pool, request); *refusals != 1 || !slices.Equal(stored, request.Messages[1].Reply.Native) {
		t.Errorf("%d refusals, and the caller's reply holds %s", *refusals, request.Messages[1].Reply.Native)
	}
}

func TestOlderClaudeGetsAllItsThinkingBack(t *testing.T) {
	for name, want := range map[string]bool{
		"claude-haiku-4-5": false, "anthropic/claude-sonnet-4.5": false, "deepseek-v4-pro": false,
		"anthropic.claude-opus-5-5": true, "anthropic/claude-fable-5.1": true,
	} {
		if bindsThinking(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
