// Package conformance runs the client scenarios of MCP's conformance suite against Pawl's client.
package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pawl/internal/config"
	"pawl/internal/secret"
	"pawl/internal/service/configured"
	"pawl/internal/service/oauth"
	"pawl/internal/service/oauth/oauthtest"
	"pawl/internal/store"
	"pawl/internal/testenv"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// The suite starts this program once for each scenario, with the server's URL.
func TestMain(m *testing.M) {
	scenario := os.Getenv("MCP_CONFORMANCE_SCENARIO")
	if scenario == "" {
		os.Exit(m.Run())
	}
	if err := play(scenario, os.Args[len(os.Args)-1]); err != nil {
		log.Fatal(err)
	}
}

// The suite fails if a scenario fails that exceptions.yaml does not list, or if a listed one passes.
func TestClientScenarios(t *testing.T) {
	suite := filepath.Join(testenv.NodeModule(t, "@modelcontextprotocol/conformance"), "dist", "index.js")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// With the exceptions, a scenario by itself is judged as in the suite: by its checks, not by how its client exits.
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), node(t), append([]string{suite, "client", "--command", `"` + self + `"`, "--timeout", "180000", "--expected-failures", "exceptions.yaml"}, args...)...)
		cmd.Env = append(os.Environ(), "PAWL_CONFORMANCE_DIR="+t.TempDir())
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	output, err := run("--suite", "all")
	_, summary, summed := strings.Cut(output, "SUITE SUMMARY")
	// The suite runs all scenarios at once. On a busy machine its servers then mistime a pause or drop a
	// connection, so one that fails there must pass by itself.
	_, unexpected, _ := strings.Cut(summary, "Unexpected failures")
	if !strings.Contains(summary, "Stale") {
		for _, failed := range regexp.MustCompile(`✗ ([\w/-]+)`).FindAllStringSubmatch(unexpected, -1) {
			if output, err = run("--scenario", failed[1]); err != nil {
				break
			}
		}
	}
	if err != nil || !summed {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Log(summary)
}

func node(t *testing.T) string {
	for _, path := range []string{"node", filepath.Join(testenv.Root(), "bin", "node", "bin", "node")} {
		var major int
		version, _ := exec.Command(path, "--version").Output()
		if _, _ = fmt.Sscanf(string(version), "v%d", &major); major >= 22 {
			return path
		}
	}
	testenv.Missing(t, "the suite needs Node 22 or later, in PATH or under bin/node")
	return ""
}

type object = map[string]any

// given is what a scenario tells its client.
type given struct {
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	Calls        []struct {
		Name      string
		Arguments object
	} `json:"toolCalls"`
}

// play does what an operator would: it follows the advice in each error, and tries again.
func play(scenario, server string) error {
	var g given
	_ = value.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &g) // most have none
	service, allowed := object{"mcp": object{"url": server}}, []any{}
	switch {
	case scenario == "auth/basic-cimd":
		service["oauth"] = object{"client_id": "https://conformance-test.local/client-metadata.json"}
	case strings.Contains(scenario, "client-credentials"):
		service["oauth"] = object{"grant": config.ClientCredentials, "client_id": g.ClientID, "client_secret": g.ClientSecret}
	case g.ClientID != "":
		service["oauth"] = object{"client_id": g.ClientID, "client_secret": g.ClientSecret}
	}
	dir, err := os.MkdirTemp(os.Getenv("PAWL_CONFORMANCE_DIR"), "")
	if err != nil {
		return err
	}
	private := regexp.MustCompile(`(?:127\.0\.0\.1|\[::1\]):(\d+) is not a public address`)
	for signIns, signIn := 0, false; ; {
		err := try(dir, object{"services": object{"s": service}, "network": object{"allow": allowed}}, signIn, g)
		switch match := private.FindStringSubmatch(fmt.Sprint(err)); {
		case match != nil && len(allowed) < 3:
			allowed = append(allowed, "localhost:"+match[1])
		case strings.Contains(fmt.Sprint(err), "pawl account connect") && signIns < 3:
			signIn, signIns = true, signIns+1
		default:
			return err
		}
	}
}

// try stands for one start of Pawl, which calls every tool.
func try(dir string, settings object, signIn bool, g given) (err error) {
	ctx, file := context.Background(), filepath.Join(dir, config.DefaultFile)
	if err := os.WriteFile(file, value.Encode(settings), 0o600); err != nil {
		return err
	}
	cfg, err := configured.Load(file)
	if err != nil {
		return err
	}
	db, err := store.OpenSQLite(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	catalog, err := configured.Catalog(cfg, secret.NewResolver(secret.NewVault(db.Secrets, filepath.Join(dir, "key"))), dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, catalog.Close()) }()

	if account, _ := catalog.Account("s", ""); signIn {
		if err := connect(ctx, oauth.Of(account.Setup)); err != nil {
			return err
		}
	}
	client, _ := catalog.Service("s", "")
	specs, err := client.Tools(ctx)
	for _, call := range calls(specs, g) {
		if outcome := client.Call(ctx, call); outcome.Status != tool.Done {
			err = errors.Join(err, errors.New(outcome.Error))
		}
	}
	return err
}

func connect(ctx context.Context, tokens *oauth.Source) error {
	address, err := tokens.Begin(ctx, "", "http://127.0.0.1:7296/callback")
	if err != nil {
		return err
	}
	back, err := oauthtest.Consent(address)
	if err != nil {
		return err
	}
	return tokens.Finish(ctx, "", oauth.AnswerIn(back.Query()))
}

func calls(specs []*tool.Spec, g given) (calls []tool.Call) {
	for _, call := range g.Calls {
		calls = append(calls, tool.Call{Spec: &tool.Spec{Name: "s." + call.Name}, Arguments: call.Arguments})
	}
	if calls != nil {
		return calls
	}
	for _, spec := range specs {
		call := tool.Call{Spec: spec, Arguments: object{}}
		switch spec.Name {
		case "s.add_numbers":
			call.Arguments = object{"a": json.Number("5"), "b": json.Number("3")}
		case "s.json_schema_echo":
			call.Arguments["schema"], _ = value.Decode(specs[0].Schema)
		}
		calls = append(calls, call)
	}
	return calls
}
