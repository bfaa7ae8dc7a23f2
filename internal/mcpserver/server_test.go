package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/mcpserver"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/configured"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/testenv"
)

// connect returns a client of the newest protocol, which has no handshake. Tasks pay when they can.
func connect(t *testing.T, role auth.Role, tools string) *sdk.ClientSession {
	t.Helper()
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if r.Offers("bank_pay") && r.Turn() == 0 {
			return modeltest.Use("bank_pay", `{"amount":9007199254740993.10}`)
		}
		if strings.Contains(r.Text(), "then break") {
			return modeltest.Reply{Status: 400}
		}
		return modeltest.Say("Done.")
	})
	dir := t.TempDir()
	file := filepath.Join(dir, "pawl.yaml")
	must(t, os.WriteFile(file, fmt.Appendf(nil,
		"models: {default: {api: openai-chat, url: %q, name: m}}\nservices: {bank: {mcp: {url: %q}}}\nmcp: {tools: %s}\n",
		model.URL, mcptest.Start(t, mcptest.Tool{Name: "pay"}).URL, tools), 0o600))
	cfg, err := configured.Load(file)
	must(t, err)
	opened, err := engine.Open(t.Context(), engine.Options{Config: cfg, DataDir: dir})
	must(t, err)
	a := app.New(opened)

	ctx := auth.With(context.Background(), &auth.Caller{Name: "tester", Roles: []auth.Role{role}})
	near, far := sdk.NewInMemoryTransports()
	served := make(chan error)
	go func() { served <- mcpserver.Serve(ctx, api.Local(a), "1", far) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() {
		must(t, session.Close())
		must(t, <-served)
		must(t, opened.Close())
	})
	return session
}

var must = testenv.OK

func call(t *testing.T, session *sdk.ClientSession, tool, arguments string) (text string, refused bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "workflow_" + tool, Arguments: json.RawMessage(arguments)})
	must(t, err)
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func TestStatusWaitsForTheSummary(t *testing.T) {
	session := connect(t, auth.Developer, "[]")
	started, _ := call(t, session, "start", `{"nodes":[{"id":"a","task":"Work.","deps":null}],"file":null,"background":null}`)
	byID := fmt.Sprintf(`{"id":%q`, gjson.Get(started, "id").Str)
	const want = "succeeded: 1 of 1 tasks done, 0 failed.\n\nDone."
	if text, _ := call(t, session, "status", byID+`,"wait":600}`); gjson.Get(text, "summary").Str != want {
		t.Fatalf("after %s\ngot %s", started, text)
	}
	for _, late := range []string{"resume", "stop"} {
		if text, _ := call(t, session, late, byID+"}"); gjson.Get(text, "summary").Str != want {
			t.Errorf("%s of a plan that has succeeded: %s", late, text)
		}
	}
}

func TestAStartWithoutProgressReturnsWhenAPersonIsNeeded(t *testing.T) {
	session := connect(t, auth.Developer, "[bank.pay]")
	started, _ := call(t, session, "start", `{"nodes":[{"id":"a","task":"Pay.","tools":["bank.pay"]}],"background":false}`)
	waited, _ := call(t, session, "status", fmt.Sprintf(`{"id":%q,"wait":0.01}`, gjson.Get(started, "id").Str))
	for _, text := range []string{started, waited} {
		for _, want := range []string{`"status":"waiting"`, "pawl inbox", `"amount":9007199254740993.10`} {
			if !strings.Contains(text, want) {
				t.Errorf("no %s in %s", want, text)
			}
		}
	}
}

func TestAFailedPlanNamesItsWrites(t *testing.T) {
	session := connect(t, auth.Developer, "[{tool: bank.pay, approval: false}]")
	text, _ := call(t, session, "start", `{"nodes":[{"id":"a","task":"Pay, then break.","tools":["bank.pay"]}],"background":false}`)
	if gjson.Get(text, "writes").Raw != `["bank.pay in plan/a"]` || !strings.Contains(gjson.Get(text, "advice").Str, "workflow_resume") {
		t.Errorf("the client does not hear of the payment: %s", text)
	}
}

func TestAStartThatIsRepeatedWithItsKeyGetsTheSamePlan(t *testing.T) {
	session := connect(t, auth.Developer, "[]")
	start := func(key string) string {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{
			Meta: sdk.Meta{"pawl/idempotency-key": key}, Name: "workflow_start",
			Arguments: map[string]any{"nodes": []any{map[string]any{"id": "a", "task": "Work."}}, "background": false},
		})
		must(t, err)
		return gjson.Get(result.Content[0].(*sdk.TextContent).Text, "id").Str
	}
	if first, again, other := start("k"), start("k"), start("other"); first == "" || again != first || other == first {
		t.Errorf("got the plans %q, %q and %q", first, again, other)
	}
}

func TestRefusalsSayWhatToMend(t *testing.T) {
	session := connect(t, auth.Developer, "[bank.pay]")
	var many []string
	for i := range 129 {
		many = append(many, fmt.Sprintf(`{"id":"t%d","task":"Work."}`, i))
	}
	for _, c := range []struct{ tool, arguments, want string }{
		{"start", `{}`, "either nodes or a file"},
		{"start", `[]`, "not an object"},
		{"start", `{"tasks":[]}`, "tasks"},
		{"start", `{"nodes":"a, b"}`, "nodes"},
		{"start", `{"nodes":[]}`, "task"},
		{"start", `{"file":"plan.json","background":"no"}`, "background"},
		{"start", `{"nodes":[{"id":"a"}]}`, "say what is to be done"},
		{"start", `{"nodes":[{"id":"a","task":"x"},{"id":"a","task":"y"}]}`, "two tasks have the id"},
		{"start", `{"nodes":[{"id":"a","task":"x","deps":["nobody"]}]}`, "nobody"},
		{"start", `{"nodes":[{"id":"a","task":"x","deps":["b"]},{"id":"b","task":"y","deps":["a"]}]}`, "a → b → a"},
		{"start", `{"nodes":[{"id":"a","task":"x","tools":["bank.rob"]}]}`, "on offer are: bank.pay"},
		{"start", `{"nodes":[` + strings.Join(many, ",") + `]}`, "128"},
		{"status", `{}`, "id"},
		{"status", `{"id":"x","wait":-1}`, "wait"},
		{"status", `{"id":"nothing"}`, "no run nothing"},
		{"resume", `{"id":"nothing"}`, "no run nothing"},
		{"stop", `{"id":"nothing"}`, "no run nothing"},
	} {
		if text, refused := call(t, session, c.tool, c.arguments); !refused || !strings.Contains(text, c.want) {
			t.Errorf("%s %.100s: got %s, want a refusal with %q", c.tool, c.arguments, text, c.want)
		}
	}
}

func TestCallsActAsTheCaller(t *testing.T) {
	text, refused := call(t, connect(t, auth.Requester, "[]"), "start", `{"nodes":[{"id":"a","task":"Work."}]}`)
	if !refused || !strings.Contains(text, "developer") {
		t.Errorf("a requester got %s", text)
	}
}

func TestTheListNamesTheToolsOnOffer(t *testing.T) {
	for tools, want := range map[string]string{"[]": "Tasks have no tools", "[bank.*]": "these tools: bank.pay.", "[bank.rob]": "mend mcp.tools"} {
		session := connect(t, auth.Developer, tools)
		for range 2 {
			list, err := session.ListTools(t.Context(), nil)
			must(t, err)
			if text, _ := json.Marshal(list.Tools); strings.Count(string(text), want) != 1 {
				t.Errorf("with %s, want %q once in %s", tools, want, text)
			}
		}
	}
}
