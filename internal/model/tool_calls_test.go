package model

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

var (
	lookTool = chat.Tool{Name: "look", Description: "Looks an order up.",
		Schema: []byte(`{"$defs":{"id":{"type":"string","minLength":2,"description":"Its number, such as A-1001"}},"properties":{"id":{"$ref":"#/$defs/id"},"all":{"type":"boolean"}},"required":["id"]}`)}
	endTool = chat.Tool{Name: "finish", Ends: true,
		Schema: []byte(`{"properties":{"fields":{"type":"object","properties":{"n":{"type":["number","null"]}},"required":["n"]},"answer":{"type":"string"}},"required":["fields"]}`)}
	usedTool = chat.Tool{Name: "used", Barred: true, Schema: []byte(`{}`)}
	tellTool = chat.Tool{Name: "tell", Optional: true, Schema: []byte(`{}`)}
)

const lookReply = `{"thought":"I need the order.","call":{"name":"look","arguments":{"id":"A-10000000000000000001"}}}`

// Where each API takes a reply's schema, as its SDK has it.
var schemaPaths = map[string]string{
	"openai-chat": "response_format.json_schema.schema", "openai-responses": "text.format.schema",
	"anthropic": "output_config.format.schema", "gemini": "generationConfig.responseJsonSchema",
}

func job(tools ...chat.Tool) chat.Request {
	request := hello()
	request.Tools, request.CallDue = tools, true
	return request
}

// A sloppy model answers in prose unless it is held to a schema. Its server may refuse either way.
type sloppy struct {
	*provider
	noTools, noSchema string // the words of a refusal
	ignores           bool
	ways              []string
}

func serveSloppy(t *testing.T, reply string) *sloppy {
	s := &sloppy{}
	s.provider = serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
		way, refusal, text := "plain", "", "It is fine."
		if body.Get("tools").Exists() {
			way, refusal = "native", s.noTools
		} else if body.Get("response_format").Exists() {
			way, refusal = "schema", s.noSchema
		}
		if s.ways = append(s.ways, way); refusal != "" {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"error":{"message":`+quoted(refusal)+`}}`)
			return
		}
		if way == "schema" && !s.ignores {
			text = reply
		}
		_, _ = io.WriteString(w, saying("openai-chat", text))
	})
	return s
}

func (s *sloppy) wasAsked(t *testing.T, ways ...string) {
	t.Helper()
	if !slices.Equal(s.ways, ways) {
		t.Errorf("the requests were %v, want %v", s.ways, ways)
	}
}

func TestAConstrainedReplyIsACall(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		p := answering(t, http.StatusOK, saying(api, lookReply))
		m := p.model(api)
		m.ToolCalls = "schema"
		request, shown := job(lookTool, endTool, tellTool, usedTool), ""
		reply, failure, _ := poolOf(m).Call(t.Context(), request, patience, func(text string) { shown += text })
		if failure != nil || len(reply.Calls) != 1 || reply.Calls[0].ID == "" || reply.Calls[0].Name+reply.Calls[0].Arguments != `look{"id":"A-10000000000000000001"}` {
			t.Fatalf("got %+v, %v", reply, failure)
		}
		if shown != "I need the order." || reply.Text != shown {
			t.Errorf("people see %q, then %q", shown, reply.Text)
		}

		succeed(t, poolOf(m), after(t, request, reply))
		if sent := p.sent().Raw; p.sent().Get("tools").Exists() || !strings.Contains(sent, strings.Trim(quoted(lookReply), `"`)) || !strings.Contains(sent, `Result of look:\ndone`) {
			t.Errorf("the conversation is not in words: %s", sent)
		}
		mentions(t, p.sent().Raw, `look {\"id\": string (Its number, such as A-####), \"all\"?: boolean}`, "Looks an order up.")
		schema := compile(t, p.sent().Get(schemaPaths[api]).Raw)
		for text, fits := range map[string]bool{
			lookReply: true,
			`{"thought":"","call":{"name":"finish","arguments":{"fields":{"n":null}}}}`:          true,
			`{"thought":"","call":{"name":"finish","arguments":{"fields":{}}}}`:                  false,
			`{"thought":"","call":{"name":"finish","arguments":{"fields":{"n":1},"answer":""}}}`: false,
			`{"thought":"","call":{"name":"look","arguments":{"id":1}}}`:                         false,
			`{"thought":"","call":{"name":"tell","arguments":{}}}`:                               false,
			`{"thought":"","call":{"name":"used","arguments":{}}}`:                               false,
			`{"thought":"Done."}`: false,
		} {
			if err := schema.Validate(decode(t, text)); (err == nil) != fits {
				t.Errorf("%s: %v", text, err)
			}
		}
	})
}

// Anthropic's structured outputs refuse an open object, and bounds on a value.
func TestAnthropicGetsAClosedSchema(t *testing.T) {
	p := answering(t, http.StatusOK, saying("anthropic", lookReply))
	m := p.model("anthropic")
	m.ToolCalls, m.Options = "schema", map[string]any{"output_config": map[string]any{"effort": "low"}}
	succeed(t, poolOf(m), job(lookTool, endTool))
	walk(p.sent().Get("output_config.format"), func(key string, value gjson.Result) {
		if strings.HasSuffix(key, "Length") || value.Get("type").Str == "object" && value.Get("additionalProperties").Raw != "false" {
			t.Errorf("%s: %s", key, value.Raw)
		}
	})
	if got := p.sent().Get("output_config.[effort,format.type]").Raw; got != `["low","json_schema"]` {
		t.Errorf("got %s", got)
	}
}

func TestASlipIsRememberedOfASmallModelOnly(t *testing.T) {
	for name, later := range map[string]string{"small": "schema", "openai/gpt-4.1": "native"} {
		s := serveSloppy(t, lookReply)
		m := s.model("openai-chat")
		m.Name = name
		pool, request := poolOf(m), job(lookTool, endTool)
		repair := after(t, request, succeed(t, pool, request))
		repair.Constrain = true
		succeed(t, pool, repair)
		if sent := s.sent(); strings.Contains(sent.Raw, "It is fine.") || sent.Get("temperature").Exists() != (name == "small") {
			t.Errorf("%s: %s", name, sent.Raw)
		}
		succeed(t, pool, request)
		s.wasAsked(t, "native", "schema", later)
	}
}

func TestOutputsWithoutToolsTakeOneCall(t *testing.T) {
	s := serveSloppy(t, "```json\n"+`{"thought":"Easy.","fields":{"n":1.10}}`+"\n```")
	reply := succeed(t, poolOf(s.model("openai-chat")), job(endTool, tellTool))
	if len(reply.Calls) != 1 || reply.Calls[0].Name+reply.Calls[0].Arguments != `finish{"fields":{"n":1.10}}` {
		t.Errorf("got %+v", reply)
	}
	s.wasAsked(t, "schema")
}

func TestAServerThatRefusesOneWayGetsTheOther(t *testing.T) {
	for _, words := range []string{
		"registry.ollama.ai/library/small:latest does not support tools", "tools param requires --jinja flag",
		`"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`, "No endpoints found that support tool use.",
	} {
		s := serveSloppy(t, lookReply)
		s.noTools = words
		m := s.model("openai-chat")
		pool, prose := poolOf(m), job(endTool, tellTool)
		prose.CallDue = false
		for _, request := range []chat.Request{job(lookTool, endTool), job(lookTool, endTool), prose} {
			succeed(t, pool, request)
		}
		s.wasAsked(t, "native", "schema", "schema", "plain")
		m.ToolCalls = "native"
		failWith(t, poolOf(m), job(lookTool, endTool), chat.Permanent, "remove models.default.tool_calls")
	}

	s := serveSloppy(t, lookReply)
	s.noSchema = "This response_format type is unavailable now"
	m := s.model("openai-chat")
	pool := poolOf(m)
	succeed(t, pool, job(endTool))
	succeed(t, pool, job(endTool))
	s.wasAsked(t, "schema", "native", "native")
	m.ToolCalls = "schema"
	failWith(t, poolOf(m), job(endTool), chat.Permanent, "remove models.default.tool_calls")

	s.noTools, s.ways = "small does not support tools", nil
	succeed(t, poolOf(s.model("openai-chat")), job(endTool))
	s.wasAsked(t, "schema", "native", "plain")
}

func TestAServerThatIgnoresSchemasGetsNativeCalls(t *testing.T) {
	s := serveSloppy(t, lookReply)
	s.ignores = true
	pool := poolOf(s.model("openai-chat"))
	for range 3 {
		if reply := succeed(t, pool, job(endTool)); reply.Text != "It is fine." {
			t.Errorf("got %+v", reply)
		}
	}
	s.wasAsked(t, "schema", "native", "schema")
}

func TestAnEmptyReplyIsASlip(t *testing.T) {
	p := answering(t, http.StatusOK, saying("openai-chat", ""))
	pool := poolOf(p.model("openai-chat"))
	for _, key := range []string{"tools", "response_format"} {
		if failWith(t, pool, job(lookTool, endTool), chat.Passing, "empty"); !p.sent().Get(key).Exists() {
			t.Errorf("there is no %s in %s", key, p.sent().Raw)
		}
	}
}

func TestALocalModelsProseIsCheckedUntilItHasMadeACall(t *testing.T) {
	const agrees = `{"thought":"No need.","call":{"name":"finish","arguments":{"fields":{"n":1}}}}`
	for _, c := range []struct {
		server, constrained, text string
		ways                      []string
	}{
		{`"system_fingerprint":"fp_ollama"`, lookReply, "I need the order.", []string{"native", "schema", "schema"}},
		{`"timings":{}`, agrees, "It has shipped.", []string{"native", "schema", "native", "schema"}},
		{`"id":"hosted"`, lookReply, "It has shipped.", []string{"native", "native"}},
	} {
		s := &sloppy{}
		s.provider = serve(t, func(w http.ResponseWriter, _ *http.Request, body gjson.Result) {
			way, text := "schema", c.constrained
			if body.Get("tools").Exists() {
				way, text = "native", "It has shipped."
			}
			s.ways = append(s.ways, way)
			_, _ = io.WriteString(w, `{`+c.server+`,"choices":[{"message":{"content":`+quoted(text)+`},"finish_reason":"stop"}],"usage":{"prompt_tokens":10}}`)
		})
		pool, request := poolOf(s.model("openai-chat")), job(lookTool, endTool)
		request.CallDue = false
		if reply := succeed(t, pool, request); reply.Text != c.text || reply.Usage.InputTokens != int64(10*len(s.ways)) {
			t.Errorf("%s: got %+v", c.server, reply)
		}
		succeed(t, pool, request)
		s.wasAsked(t, c.ways...)
	}
}
