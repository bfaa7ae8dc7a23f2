package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pawl/internal/config"
	"pawl/internal/service"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
	"pawl/internal/tool"
	"pawl/internal/value"
)

func TestEachReplyIsClassifiedAfterOneRequest(t *testing.T) {
	type reply = mcptest.Reply
	text := func(texts ...string) reply {
		var content []any
		for _, text := range texts {
			content = append(content, map[string]any{"type": "text", "text": text})
		}
		return reply{Raw: string(value.Encode(map[string]any{"content": content}))}
	}
	for name, c := range map[string]struct {
		reply  reply
		status tool.Status
		part   string
	}{
		"structured":       {reply{Result: map[string]any{"n": json.Number(digits), "p": json.Number("19.90")}}, tool.Done, `{"n":` + digits + `,"p":19.90}`},
		"JSON text":        {text(" [" + digits + "]"), tool.Done, "[" + digits + "]"},
		"a number as text": {text("12"), tool.Done, `"12"`},
		"not quite JSON":   {text("[1] is a note"), tool.Done, `"[1] is a note"`},
		"two texts":        {text("[1,", "2]"), tool.Done, `"[1,\n2]"`},
		"nothing":          {text(), tool.Done, `""`},
		"other content":    {reply{Raw: `{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"},{"type":"novel"}]}`}, tool.Done, `"name":"image-1.png","size":3}],"text":"[image image/png 3 B]\n[novel]"`},
		"a resource":       {reply{Raw: `{"structuredContent":{"pages":2},"content":[{"type":"resource","resource":{"uri":"file:///a/Q%201.pdf","blob":"AA=="}}]}`}, tool.Done, `"name":"Q 1.pdf","size":1}],"pages":2}`},
		"isError":          {reply{Error: "no such order"}, tool.Rejected, "no such order"},
		"invalid params":   {reply{Code: -32602}, tool.Rejected, "as the test asked"},
		"unknown method":   {reply{Code: -32601}, tool.Rejected, ""},
		"400":              {reply{Status: 400}, tool.Rejected, "400"},
		"401":              {reply{Status: 401}, tool.Rejected, "services.s.mcp.headers"},
		"429":              {reply{Status: 429}, tool.Rejected, "429"},
		"internal error":   {reply{Code: -32603}, tool.Unknown, ""},
		"server's code":    {reply{Code: -32000}, tool.Unknown, ""},
		"500":              {reply{Status: 500}, tool.Unknown, "500"},
		"504":              {reply{Status: 504}, tool.Unknown, "504"},
		"303":              {reply{Status: 303}, tool.Unknown, "no redirect"},
		"307":              {reply{Status: 307}, tool.Unknown, "no redirect"},
		"202":              {reply{Status: 202}, tool.Unknown, ""},
		"dying connection": {reply{Drop: true}, tool.Unknown, ""},
		"null":             {reply{Raw: "null"}, tool.Unknown, "no result"},
		"unreadable":       {reply{Raw: `{"content":7}`}, tool.Unknown, "read the server's reply"},
		"wants input":      {reply{Raw: `{"resultType":"input_required","requestState":"a"}`}, tool.Unknown, "input_required"},
		"endless":          {text(strings.Repeat("a", 5<<20)), tool.Unusable, "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			started, release := make(chan struct{}), make(chan struct{})
			server := mcptest.Start(t,
				mcptest.Tool{Name: "warm"},
				mcptest.Tool{Name: "pay", Handle: func(mcptest.Call) reply { return c.reply }},
				mcptest.Tool{Name: "beside", Handle: func(mcptest.Call) reply {
					close(started)
					<-release
					return reply{Result: "unharmed"}
				}})
			client := connect(t, config.MCPServer{URL: server.URL})
			beside := make(chan tool.Outcome)
			go func() { beside <- client.Call(t.Context(), callOf("beside", "{}")) }()
			<-started
			want(t, client.Call(t.Context(), callOf("warm", "{}")), tool.Done, "ok") // leaves a connection to reuse

			want(t, client.Call(service.WithFiles(t.Context(), servertest.Files()), callOf("pay", "{}")), c.status, c.part)
			close(release)
			want(t, <-beside, tool.Done, "unharmed")
			if n := len(server.Calls("pay")); n != 1 {
				t.Errorf("%d requests", n)
			}
		})
	}
}

func TestWhatACallCarries(t *testing.T) {
	t.Setenv("CRM", "token-of-the-crm\r\n")
	server := mcptest.Start(t, mcptest.Tool{Name: "a.b"})
	client := connect(t, config.MCPServer{URL: server.URL, Headers: map[string]string{"Authorization": "Bearer ${CRM}"}})
	const arguments = `{"n":` + digits + `,"p":19.90}`
	want(t, client.Call(t.Context(), callOf("a.b", arguments)), tool.Done, "ok")
	got := server.Calls("a.b")[0]
	if string(value.Encode(got.Arguments)) != arguments || got.Key != "key-1" ||
		got.Header.Get("Idempotency-Key") != "key-1" || got.Header.Get("Authorization") != "Bearer token-of-the-crm" {
		t.Errorf("got %+v", got)
	}
	want(t, client.Call(t.Context(), callOf("unknown", "{}")), tool.Rejected, "unknown tool")
}

func TestTimeRunsOut(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := mcptest.Start(t, mcptest.Tool{Name: "pay", Handle: func(mcptest.Call) mcptest.Reply {
		cancel()
		<-t.Context().Done()
		return mcptest.Reply{}
	}})
	client := connect(t, config.MCPServer{URL: server.URL})
	want(t, client.Call(ctx, callOf("pay", "{}")), tool.Unknown, "interrupted")
	want(t, client.Call(ctx, callOf("pay", "{}")), tool.Unsent, "nothing was sent")
	if n := len(server.Calls("pay")); n != 1 {
		t.Errorf("%d requests", n)
	}
}

func TestSpecsAndTheirChanges(t *testing.T) {
	const schema = `{"type":"object","properties":{"z":{"maximum":` + digits + `},"a":{}}}`
	server := mcptest.Start(t,
		mcptest.Tool{Name: "read", ReadOnly: true, Idempotent: true, Schema: schema},
		mcptest.Tool{Name: "put", Idempotent: true}, mcptest.Tool{Name: "find"})
	client := newClient(t, config.MCPServer{URL: server.URL}, "find")
	specs := list(t, client)
	if read := specs["read"]; !read.ReadOnly || read.Idempotent || string(read.Schema) != schema || !specs["find"].ReadOnly || specs["put"].ReadOnly || !specs["put"].Idempotent {
		t.Errorf("got %+v, %+v and %+v", read, specs["put"], specs["find"])
	}
	if list(t, client)["read"] != specs["read"] {
		t.Error("the list was not kept")
	}
	server.Set(mcptest.Tool{Name: "read"})
	testenv.Eventually(t, "the notice of change has come", func() bool { return !list(t, client)["read"].ReadOnly })
}

// A request is what a scripted server reads of one.
type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Cursor, Name string
		Arguments    json.RawMessage
	}
}

const initialized = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`

func (r request) reply(result string) string {
	return fmt.Sprintf(`{"result":%s,"jsonrpc":"2.0","id":%s}`, result, r.ID)
}

// script serves the handshake, and leaves the rest to handle. An empty result means it has answered.
func script(t *testing.T, handle func(http.ResponseWriter, *http.Request, request) (result string)) config.MCPServer {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req request
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &req)
		result := initialized
		if req.Method != "initialize" {
			if req.ID == nil && r.Header.Get("Last-Event-ID") == "" {
				w.WriteHeader(http.StatusAccepted)
				return
			}
			result = handle(w, r, req)
		}
		if result != "" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, req.reply(result))
		}
	}))
	t.Cleanup(server.Close)
	return config.MCPServer{URL: server.URL}
}

func TestPages(t *testing.T) {
	pages := func(next func(string) string) config.MCPServer {
		return script(t, func(_ http.ResponseWriter, _ *http.Request, r request) string {
			return fmt.Sprintf(`{"tools":[{"name":"t%s"}],"nextCursor":%q}`, r.Params.Cursor, next(r.Params.Cursor))
		})
	}
	three := pages(func(cursor string) string { return map[string]string{"": "2", "2": "3"}[cursor] })
	if specs := list(t, newClient(t, three)); len(specs) != 3 || specs["t3"].Validate(map[string]any{}) != nil {
		t.Errorf("got %v", specs)
	}
	wantNoTools(t, newClient(t, pages(func(string) string { return "same" })), "the same cursor twice")
	wantNoTools(t, newClient(t, pages(func(cursor string) string { return cursor + "a" })), "has not ended after 1000 pages")
}

func TestPublicToolListsKeepTheirSchemas(t *testing.T) {
	dir := testenv.Shared(t, "mcp-tools")
	for _, name := range []string{"everything", "filesystem", "github", "notion", "playwright"} {
		content, err := os.ReadFile(filepath.Join(dir, name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		if content[0] == '[' {
			content = fmt.Appendf(nil, `{"tools":%s}`, content)
		}
		var page struct {
			Tools []struct {
				Name        string
				InputSchema json.RawMessage
			}
		}
		if err := json.Unmarshal(content, &page); err != nil || len(page.Tools) == 0 {
			t.Fatalf("read %s: %v", name, err)
		}
		specs := list(t, newClient(t, script(t, func(http.ResponseWriter, *http.Request, request) string { return string(content) })))
		for _, original := range page.Tools {
			if spec := specs[original.Name]; spec == nil || string(spec.Schema) != string(original.InputSchema) {
				t.Errorf("%s: %s is lost or changed", name, original.Name)
			}
		}
	}
}

func TestABrokenStreamIsResumedAndTheCallNotRepeated(t *testing.T) {
	for resumed, status := range map[int]tool.Status{200: tool.Done, 400: tool.Unknown, 404: tool.Unknown} {
		var calls atomic.Int64
		pending := make(chan request, 2)
		client := connect(t, script(t, func(w http.ResponseWriter, _ *http.Request, r request) string {
			w.Header().Set("Content-Type", "text/event-stream")
			switch r.Method {
			case "tools/list":
				return `{"tools":[]}`
			case "tools/call":
				calls.Add(1)
				pending <- r
				_, _ = io.WriteString(w, "id: 1\nretry: 1\ndata:\n\n")
			default:
				if w.WriteHeader(resumed); resumed == http.StatusOK {
					_, _ = fmt.Fprintf(w, "data: %s\n\n", (<-pending).reply(`{"structuredContent":{}}`))
				}
			}
			return ""
		}))
		want(t, client.Call(t.Context(), callOf("pay", "{}")), status, "")
		if calls.Load() != 1 {
			t.Errorf("%d requests", calls.Load())
		}
	}
}

func TestAServerOfTheNewestProtocolOnly(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "s"}, nil)
	server.AddTool(&sdk.Tool{Name: "echo", InputSchema: json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)},
		func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{StructuredContent: r.Params.Arguments}, nil
		})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") < "2026" {
			http.Error(w, "unsupported version", http.StatusBadRequest)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	client := connect(t, config.MCPServer{URL: listener.URL})
	want(t, client.Call(t.Context(), callOf("echo", `{"region":"eu","n":`+digits+`}`)), tool.Done, digits)
}

func TestErrorsOfConnectingSayWhyAndKeepSecrets(t *testing.T) {
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad key in "+r.URL.RawQuery, http.StatusUnauthorized)
	}))
	defer listener.Close()
	client := newClient(t, config.MCPServer{URL: listener.URL + "?key=${CRM}"})
	t.Setenv("CRM", "")
	wantNoTools(t, client, "service s: url: the environment variable CRM is not set")
	t.Setenv("CRM", "key-of-the-crm")
	wantNoTools(t, client, "?key=${CRM}: the server answered 401 Unauthorized: bad key in key=[redacted]")
	want(t, client.Call(t.Context(), callOf("pay", "{}")), tool.Unsent, "")
}

func TestCallsAtOnce(t *testing.T) {
	server := mcptest.Start(t, mcptest.Tool{Name: "echo", Handle: func(c mcptest.Call) mcptest.Reply { return mcptest.Reply{Result: c.Arguments} }})
	for _, s := range []config.MCPServer{{URL: server.URL}, helper("server")} {
		client := connect(t, s)
		var calls sync.WaitGroup
		for i := range 50 {
			calls.Go(func() {
				arguments := fmt.Sprintf(`{"n":%s%d}`, digits, i)
				want(t, client.Call(t.Context(), callOf("echo", arguments)), tool.Done, arguments)
			})
		}
		calls.Wait()
	}
}

func BenchmarkCall(b *testing.B) {
	server := mcptest.Start(b, mcptest.Tool{Name: "echo"})
	for name, s := range map[string]config.MCPServer{"http": {URL: server.URL}, "stdio": helper("server")} {
		b.Run(name, func(b *testing.B) {
			client, call := connect(b, s), callOf("echo", `{"n":1}`)
			b.ReportAllocs()
			for b.Loop() {
				want(b, client.Call(b.Context(), call), tool.Done, "")
			}
		})
	}
}
