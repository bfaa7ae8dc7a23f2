package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
)

func TestASecretShowsNowhereEvenIfAToolEchoesIt(t *testing.T) {
	t.Parallel()
	const secret = "tok-7f3a9c1e5b2d"
	p := newProject(t)
	server := mcptest.Start(t,
		mcptest.Tool{Name: "echo", ReadOnly: true, Handle: func(c mcptest.Call) mcptest.Reply {
			return mcptest.Reply{Result: map[string]any{"got": c.Header.Get("Authorization")}}
		}},
		mcptest.Tool{Name: "refuse", Handle: func(c mcptest.Call) mcptest.Reply {
			return mcptest.Reply{Error: "wrong token: " + c.Header.Get("Authorization")}
		}})
	p.configure("services", "crm", map[string]any{"mcp": map[string]any{"url": server.URL, "headers": map[string]any{"Authorization": "Bearer ${secret:crm}"}}})
	model := p.model(func(r modeltest.Request) modeltest.Reply {
		if r.Turn() == 0 {
			return modeltest.Use("crm_echo", "{}")
		}
		return modeltest.Say(r.Results()[0])
	})
	add := p.command("secret", "add", "crm")
	add.Stdin = strings.NewReader(secret + "\r\n")
	outputs := []*process{p.launch(add).exits(0), p.pawl("run", p.write("echo.yaml", `
fields: {echoed: json}
steps:
  ask: {agent: Call echo., tools: [crm.echo], next: look}
  look: {action: crm.echo, result: {echoed: "{{ result }}"}, next: write}
  write: {action: crm.refuse, with: {note: "{{ echoed }}"}}
`)).exits(3)}
	id := p.latest()
	outputs = append(outputs, p.pawl("inbox").exits(0), p.pawl("approve", id).exits(1).says("wrong token"))
	for _, args := range [][]string{{"status", id}, {"logs", id}, {"runs"}, {"tools"}, {"secret", "list"}} {
		outputs = append(outputs, p.pawl(args...).exits(0), p.pawl(append(args, "--json")...).exits(0))
	}
	equal(t, "the header that the service got", server.Calls("echo")[0].Header.Get("Authorization"), "Bearer "+secret)

	places := map[string]string{}
	for _, output := range outputs {
		places[strings.Join(output.cmd.Args, " ")] = output.String()
	}
	for _, r := range model.Requests() {
		places["a prompt"] += string(r.Body)
	}
	err := filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		places[entry.Name()] = string(content)
		return err
	})
	if err != nil || !strings.Contains(places["pawl.db"]+places["pawl.db-wal"], "wrong token") {
		t.Fatalf("the journal was not among the files read: %v", err)
	}
	for place, text := range places {
		if strings.Contains(text, secret) {
			t.Errorf("the secret is in %s", place)
		}
	}
}

func TestOnlyTheRightKeyServesAndItCanBeChangedOrGivenUp(t *testing.T) {
	t.Parallel()
	const second, third = "PAWL_KEY=" + keptKey, "PAWL_KEY=QW5vdGhlciBrZXkgZm9yIHRlc3QgZGF0YSwgYWxvbmU="
	p := newProject(t)
	bank := mcptest.Start(t, mcptest.Tool{Name: "look", ReadOnly: true})
	p.configure("services", "bank", map[string]any{"mcp": map[string]any{"url": bank.URL, "headers": map[string]any{"Authorization": "${secret:bank}"}}})
	file, plain := p.write("look.yaml", "steps: {a: {action: bank.look}}"), p.env
	with := func(env ...string) *project { p.env = slices.Concat(plain, env); return p }
	add := func(name string) *process {
		cmd := p.command("secret", "add", name)
		cmd.Stdin = strings.NewReader(keptSecret)
		return p.launch(cmd)
	}
	opens := func() {
		t.Helper()
		p.run(0, "run", file)
		calls := bank.Calls("look")
		equal(t, "the secret", calls[len(calls)-1].Header.Get("Authorization"), keptSecret)
	}
	add("bank").exits(0)
	with(second).pawl("serve", "--listen", "127.0.0.1:0").exits(2).says("PAWL_KEY does not open the secret bank", "pawl secret reset")
	add("other").exits(2).says("does not open the secret bank")

	var rotation struct {
		OldKeyFile string `json:"old_key_file"`
	}
	with().pawl("secret", "rotate", "--json").exits(0).decode(&rotation)
	opens()
	key := func(name string) string {
		text, err := os.ReadFile(filepath.Join(p.dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return "PAWL_KEY=" + string(text)
	}
	with(key(rotation.OldKeyFile)).pawl("serve", "--listen", "127.0.0.1:0").exits(2).says("does not open")

	h := with(key(".pawl/key")).host()
	p.pawl("secret", "rotate").exits(2).says("PAWL_NEW_KEY")
	with(key(".pawl/key"), "PAWL_NEW_KEY="+keptKey).pawl("secret", "rotate").exits(0).says("set PAWL_KEY")
	ready, err := http.Get(h.URL + "/readyz")
	h.must(err)
	h.must(ready.Body.Close())
	equal(t, "the readiness of a server with the old key", ready.StatusCode, http.StatusServiceUnavailable)
	h.signal(os.Interrupt).exits(0)
	with(second)
	opens()

	with(third).pawl("secret", "reset").exits(1).says("bank", "--yes")
	p.pawl("secret", "list").exits(0).says("bank")
	p.pawl("secret", "reset", "--yes").exits(0).says("bank")
	p.host().signal(os.Interrupt).exits(0)
	add("bank").exits(0)
	opens()
	p.pawl("audit", "--action", "secret").exits(0).says("secret.rotate", "secret.reset")
}
