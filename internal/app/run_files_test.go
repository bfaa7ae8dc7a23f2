package app_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
	"pawl/internal/gateway/gatewaytest"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/testenv"
	"pawl/internal/trial"
	"pawl/internal/value"
)

const picture = "\x89PNG\r\n\x1a\n"

// fileSite has a server that returns a picture for any path, which also ends the picture.
func fileSite(t *testing.T, script func(modeltest.Request) modeltest.Reply) (*apptest.Site, *gatewaytest.Server) {
	server := gatewaytest.Serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, picture+r.URL.Path) })
	return apptest.New(t, apptest.Setup{Model: script, Config: fmt.Sprintf("services: {http: {url: %q}}", server.URL)}), server
}

func wantFiles(ctx context.Context, t *testing.T, a *apptest.App, run, want string) {
	t.Helper()
	list, err := a.Runs.Files(ctx, app.Identified{ID: run})
	apptest.OK(t, err)
	var names []string
	for _, f := range list.Files {
		names = append(names, f.Name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the files are %q, want %q", got, want)
	}
}

func TestAFetchedFileOutlastsItsProcessAndGoesToAFork(t *testing.T) {
	t.Parallel()
	site, server := fileSite(t, nil)
	a := site.Open()
	a.Install("relay", strings.ReplaceAll(`description: Passes a picture on.
fields: {kept: file, sent: file}
steps:
  peek: {action: http.get, with: {url: $URL/unseen}, next: keep}
  keep: {action: http.get, with: {url: $URL/kept}, result: {kept: "{{ result.body }}"}, next: fetch}
  fetch: {action: http.get, with: {url: $URL/sent}, result: {sent: "{{ result.body }}"}, next: send}
  send: {action: http.request, with: {method: PUT, url: $URL/reply, body: "{{ sent }}"}, approval: {by: [clerks]}}`, "$URL", server.URL))
	starter, approver := apptest.As(t, "starter", auth.Requester), auth.With(t.Context(), &auth.Caller{Name: "clerk", Roles: []auth.Role{auth.Approver}, Groups: []string{"clerks"}})
	run, err := a.Runs.RunWorkflow(starter, app.RunWorkflowInput{Name: "relay", Wait: apptest.Stay})
	apptest.OK(t, err)
	server.Got(3)
	wantFiles(a.Ctx, t, a, run.ID, "unseen.png kept.png sent.png")
	wantFiles(starter, t, a, run.ID, "kept.png sent.png")
	wantFiles(approver, t, a, run.ID, "sent.png")
	apptest.OK(t, a.Close())

	a = site.Open()
	approve := func(id string) {
		ended, err := a.Requests.Answer(approver, app.AnswerInput{ID: id, Decision: journal.Approve, Wait: apptest.Stay})
		apptest.OK(t, err)
		apptest.Is(t, ended, journal.Succeeded)
		server.Got(1, "Content-Type: image/png", "/sent")
	}
	approve(run.ID)
	fork, err := a.Runs.Resume(a.Ctx, app.ResumeInput{ID: run.ID, From: "send", Wait: apptest.Stay})
	apptest.OK(t, err)
	approve(fork.ID)

	replay, err := a.Workflows.Replay(a.Ctx, app.ReplayInput{Name: "relay"})
	if err != nil || replay.Same != 1 || replay.Different != 0 {
		t.Errorf("the replay: %s, %v", value.Encode(replay), err)
	}
	saved, err := a.Runs.SaveAsTest(a.Ctx, app.Identified{ID: run.ID})
	apptest.OK(t, err)
	testenv.Holds(t, "the saved test", saved.Source, trial.FileKey+":", "iVBORw0KGgo")
}

func TestAMockCannotNameAnotherRunsFile(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{}).Open()
	made := a.Play(`{fields: {f: file}, steps: {make: {action: data.write, with: {name: a.txt, text: Private}, result: {f: "{{ result.file }}"}}}}`)
	if len(made.External) > 0 {
		t.Errorf("a file of the author's own text is external")
	}
	in := app.StartInput{Wait: apptest.Stay, Source: app.Source{File: "test.yaml", Source: `fields: {f: file, said: text}
steps:
  fetch: {action: http.get, with: {url: "https://example.com"}, result: {f: "{{ result.body }}"}, next: read}
  read: {action: data.read, with: {file: "{{ f }}"}, result: {said: "{{ result.text }}"}}`}}
	for body, want := range map[string]string{value.Format(made.Fields["f"]): "in this run", `{"$file": {"name": "b.txt", "content": "TWluZQ=="}}`: `"said":"Mine"`} {
		in.Test, in.Mocks = true, &journal.Mocks{}
		apptest.OK(t, value.Unmarshal([]byte(`{"tools": {"http.get": {"body": `+body+`}}}`), in.Mocks))
		run, err := a.Runs.Start(a.Ctx, in)
		apptest.OK(t, err)
		testenv.Holds(t, "the run", value.Format(run), want, "!Private")
	}
}

func TestAnAgentReadsAndSeesWhatItsToolsReturn(t *testing.T) {
	t.Parallel()
	site, server := fileSite(t, modeltest.Turns(
		modeltest.Use("http_get", `{}`).And("data_write", `{"name": "sums.xlsx", "rows": [{"sum": 9.50}]}`),
		modeltest.Use("read_file", `{"name": "chart.png"}`).And("read_file", `{"name": "sums.xlsx"}`),
		modeltest.Use("finish", `{"fields": {"report": "sums.xlsx"}, "answer": "Done."}`)))
	run := site.Open().Play(`{fields: {report: file}, steps: {work: {agent: Work., output: [report], tools: [data.write, {tool: http.get, fixed: {url: "` + server.URL + `/chart"}}]}}}`)
	apptest.Is(t, run, journal.Succeeded)
	requests := site.Model.Requests()
	testenv.Holds(t, "what the model got", string(requests[len(requests)-1].Body), "call read_file with its name", "data:image/png;base64,iVBORw0KGgo", "sum: 9.50")
	if file, _ := value.StoredOf(run.Fields["report"]); file.Name != "sums.xlsx" || !slices.Contains(run.External, "report") {
		t.Errorf("got %s", value.Encode(run))
	}
}

func TestColumnsKeepTheirOrderThroughCode(t *testing.T) {
	t.Parallel()
	a := apptest.New(t, apptest.Setup{}).Open()
	run := apptest.Is(t, a.Play(`fields: {rows: json, shaped: json, f: file}
steps:
  read: {action: data.read, with: {text: "zip;item\n007;Mug"}, result: {rows: "{{ result.rows }}"}, next: shape}
  shape: {code: "return {shaped: rows.map(r => ({...r, count: 2}))}", input: [rows], output: [shaped], next: write}
  write: {action: data.write, with: {name: a.csv, rows: "{{ shaped }}"}, result: {f: "{{ result.file }}"}}`), journal.Succeeded)
	file, _ := value.StoredOf(run.Fields["f"])
	content, err := a.Runs.File(a.Ctx, app.RunFileInput{ID: run.ID, File: file.ID})
	apptest.OK(t, err)
	var got strings.Builder
	if err := content.Copy(&got); got.String() != "zip,item,count\r\n\"007\",Mug,2\r\n" {
		t.Errorf("got %q, %v", &got, err)
	}
}
