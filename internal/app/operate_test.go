package app_test

import (
	"database/sql"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
)

func TestRetentionTakesEndedRunsAndLetsAWaitingOneFinish(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Config: "retention: 200ms", Tools: []mcptest.Tool{{Name: "pay"}}})
	a := site.Open()
	waiting := a.Play(`steps: {pay: {action: shop.pay}}`).ID
	ended := a.Halt(a.Play(`steps: {pay: {action: shop.pay}}`).ID).ID
	a.Engine.Serve()
	testenv.Eventually(t, "the ended run is gone", func() bool {
		_, err := a.Runs.Get(a.Ctx, app.RunInput{ID: ended})
		return fault.CodeOf(err) == fault.NotFound
	})
	apptest.Is(t, a.Decide(waiting, journal.Approve), journal.Succeeded)
}

func TestABackupMadeUnderLoadRestoresRunsFilesAndSecrets(t *testing.T) {
	storetest.SQLiteOnly(t)
	t.Setenv("PAWL_KEY", "")
	site := apptest.New(t, apptest.Setup{
		ModelKeys: "headers: {X-Token: '${secret:token}'}",
		Model: func(r modeltest.Request) modeltest.Reply {
			if r.Turn() == 0 {
				return modeltest.Use("read_file", `{"name":"note.txt"}`)
			}
			return modeltest.Say(r.Results()[0])
		},
	})
	a := site.Serve()
	_, err := a.Connections.PutSecret(a.Ctx, app.SecretInput{Name: "token", Value: "kept-secret"})
	apptest.OK(t, err)
	a.Install("busy", `{fields: {n: number}, steps: {one: {set: {n: 1}}}}`)
	a.Install("note", `{fields: {note: file}, trigger: {form: [note]}, steps: {
		ask: {confirm: "Read it?", timeout: 1d, on_confirm: read}, read: {agent: Read it., input: [note]}}}`)
	note := map[string]any{"name": "note.txt", "content": "a2VwdCBmaWxl"}
	waiting, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: "note", Values: engine.Values{Input: map[string]any{"note": note}}, Wait: apptest.Stay})
	apptest.OK(t, err)

	var load sync.WaitGroup
	busy := make(chan struct{}, 4)
	for range 4 {
		load.Go(func() {
			for range 50 {
				if _, err := a.Runs.RunWorkflow(a.Ctx, app.RunWorkflowInput{Name: "busy"}); err != nil {
					t.Error(err)
				}
				select {
				case busy <- struct{}{}:
				default:
				}
			}
		})
	}
	<-busy
	download, err := a.System.Backup(a.Ctx, app.None{})
	load.Wait()
	apptest.OK(t, err)
	data, err := io.ReadAll(download)
	apptest.OK(t, err)
	apptest.OK(t, download.Close())
	key, err := os.ReadFile(filepath.Join(site.Options.DataDir, "key"))
	apptest.OK(t, err)
	if text := string(data); strings.Contains(text, "kept-secret") || strings.Contains(text, strings.TrimSpace(string(key))) {
		t.Error("the backup gives the secret away")
	}

	site.Options.DataDir = t.TempDir()
	restored := filepath.Join(site.Options.DataDir, "pawl.db")
	apptest.OK(t, os.WriteFile(restored, data, 0o600))
	apptest.OK(t, os.WriteFile(filepath.Join(site.Options.DataDir, "key"), key, 0o600))
	run := apptest.Is(t, site.Serve().Decide(waiting.ID, journal.Approve), journal.Succeeded)
	if token := site.Model.Requests()[0].Header.Get("X-Token"); !strings.Contains(*run.Answer, "kept file") || token != "kept-secret" {
		t.Errorf("got %q, with the token %q", *run.Answer, token)
	}

	db, err := sql.Open("sqlite", restored)
	apptest.OK(t, err)
	defer db.Close()
	var torn, shrinks, uses int
	apptest.OK(t, db.QueryRow(`SELECT (SELECT COUNT(*) FROM runs) - (SELECT COUNT(DISTINCT run) FROM events),
		(SELECT auto_vacuum FROM pragma_auto_vacuum), (SELECT COUNT(*) FROM file_uses JOIN files ON id = file)`).Scan(&torn, &shrinks, &uses))
	if torn != 0 || shrinks != 2 || uses != 1 {
		t.Errorf("%d runs without events, auto_vacuum %d, %d uses of the file", torn, shrinks, uses)
	}
}

func TestOnlyAnAdminMakesABackup(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{}).Open()
	if _, err := a.System.Backup(apptest.As(t, "dev", auth.Developer), app.None{}); fault.CodeOf(err) != fault.Forbidden {
		t.Fatalf("got %v", err)
	}
}

func TestTheLogTellsARunsLifeAndNoValue(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Setup{Config: "log: {format: JSON}", Tools: []mcptest.Tool{{Name: "pay", Handle: func(mcptest.Call) mcptest.Reply {
		return mcptest.Reply{Error: "no account private-value"}
	}}}})
	const source = `steps: {pay: {action: shop.pay, with: {to: private-value}}}`
	command := site.Open()
	command.Play(source)
	if logged := command.Logged.String(); logged != "" {
		t.Errorf("a command logged %s", logged)
	}

	a := site.Serve()
	run := apptest.Is(t, a.Decide(a.Play(source).ID, journal.Approve), journal.Failed)
	apptest.OK(t, a.Close())
	var story []string
	for line := range strings.Lines(a.Logged.String()) {
		var entry struct{ Level, Msg, Run, Kind, Decision, Code string }
		apptest.OK(t, json.Unmarshal([]byte(line), &entry))
		if entry.Run != run.ID || strings.Contains(line, "private-value") {
			t.Errorf("logged %s", line)
		}
		story = append(story, entry.Level+" "+entry.Msg+" "+entry.Kind+entry.Decision+entry.Code)
	}
	const want = "INFO run started , INFO request opened approval, INFO request answered approve, WARN run ended tool"
	if got := strings.Join(story, ", "); got != want {
		t.Errorf("got %s", got)
	}
}
