// Package mcptest runs an MCP server on loopback that counts its calls and misbehaves on request.
package mcptest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pawl/internal/tool"
	"pawl/internal/value"
)

// A Tool is one tool of the server.
type Tool struct {
	Name        string
	Description string
	Schema      string // by default any object
	Returns     string // see tool.Returns
	ReadOnly    bool
	Idempotent  bool
	// Handle may block, and need not return before the test ends. By default the result is {"ok": true}.
	Handle func(Call) Reply
}

// A Call is one tools/call that reached the server.
type Call struct {
	Arguments map[string]any // numbers are json.Number
	Key       string         // from _meta
	Header    http.Header
}

// A Reply says how to answer a call. Set one field.
type Reply struct {
	Result any    // a string is sent as text, anything else as structured content
	Error  string // a result with isError
	Code   int    // a JSON-RPC error
	Status int    // an HTTP status; 404 means a forgotten session in MCP
	Raw    string // the JSON-RPC result, as it is
	Drop   bool   // close the connection without a word
}

// A Server is a running MCP server.
type Server struct {
	URL string

	server  *sdk.Server
	handler http.Handler

	mu    sync.Mutex
	tools map[string]Tool
	calls map[string][]Call
}

// Start starts a server that ends with the test.
func Start(t testing.TB, tools ...Tool) *Server {
	t.Helper()
	s := &Server{tools: map[string]Tool{}, calls: map[string][]Call{}}
	s.server = sdk.NewServer(&sdk.Implementation{Name: "mcptest", Version: "1"}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
	})
	s.handler = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.server }, nil)
	s.Set(tools...)

	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = listener.URL
	t.Cleanup(func() {
		_ = listener.Config.Close()
		s.Forget()
		listener.Close()
	})
	return s
}

// Set adds or replaces tools, and soon after tells the clients.
func (s *Server) Set(tools ...Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range tools {
		s.tools[t.Name] = t
		var returns any
		if t.Returns != "" {
			returns = tool.Returns(t.Returns)
		}
		s.server.AddTool(&sdk.Tool{
			OutputSchema: returns,
			Name:         t.Name,
			Description:  t.Description,
			InputSchema:  json.RawMessage(cmp.Or(t.Schema, `{"type":"object"}`)),
			Annotations:  &sdk.ToolAnnotations{ReadOnlyHint: t.ReadOnly, IdempotentHint: t.Idempotent},
		}, nil)
	}
}

// Forget drops every session, as a restart would.
func (s *Server) Forget() {
	for session := range s.server.Sessions() {
		_ = session.Close()
	}
}

// Calls returns the calls of a tool so far, those still being handled included.
func (s *Server) Calls(name string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls[name])
}

// serve answers the calls of known tools in known sessions, and leaves the rest to the SDK.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		ID     any
		Method string
		Params struct {
			Name      string
			Arguments map[string]any
			Meta      struct {
				Key string `json:"pawl/idempotency-key"`
			} `json:"_meta"`
		}
	}
	_ = value.Unmarshal(body, &request)
	call := Call{Arguments: request.Params.Arguments, Key: request.Params.Meta.Key, Header: r.Header}

	s.mu.Lock()
	tool, ok := s.tools[request.Params.Name]
	if ok = ok && request.Method == "tools/call" && s.knows(r.Header.Get("Mcp-Session-Id")); ok {
		s.calls[tool.Name] = append(s.calls[tool.Name], call)
	}
	s.mu.Unlock()
	if !ok {
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.handler.ServeHTTP(w, r)
		return
	}
	tool.reply(r.Context(), call).write(w, request.ID)
}

func (s *Server) knows(id string) bool {
	for session := range s.server.Sessions() {
		if session.ID() == id {
			return true
		}
	}
	return false
}

func (t Tool) reply(ctx context.Context, call Call) Reply {
	if t.Handle == nil {
		return Reply{Result: map[string]any{"ok": true}}
	}
	reply := make(chan Reply, 1)
	go func() { reply <- t.Handle(call) }()
	select {
	case r := <-reply:
		return r
	case <-ctx.Done():
		return Reply{Drop: true}
	}
}

func (r Reply) write(w http.ResponseWriter, id any) {
	type object = map[string]any
	response := object{"jsonrpc": "2.0", "id": id}
	text, isText := r.Result.(string)
	switch {
	case r.Drop:
		panic(http.ErrAbortHandler)
	case r.Status != 0:
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(r.Status)
		return
	case r.Code != 0:
		response["error"] = object{"code": r.Code, "message": "as the test asked"}
	case r.Raw != "":
		response["result"] = json.RawMessage(r.Raw)
	case r.Error != "" || isText:
		response["result"] = object{"isError": r.Error != "", "content": []object{{"type": "text", "text": r.Error + text}}}
	default:
		response["result"] = object{"content": []object{}, "structuredContent": r.Result}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(response) // the client may have gone
}
