package e2e

import (
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"pawl/internal/app"
	"pawl/internal/engine"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
)

const (
	keptKey     = "VGhpcyBrZXkgb3BlbnMgdGVzdCBkYXRhLCBhbG9uZS4="
	keptSecret  = "a secret from long ago"
	endOfLedger = "the end of the ledger"
)

// A kept project is the world around data that a release wrote.
type kept struct {
	*project
	bank    *mcptest.Server
	scripts *modeltest.Server
	notices transcript

	db    *sql.DB
	url   string // empty on SQLite
	token string // the requester rita's, from back then
	visit string // the path of the page that a form's visitor was sent to
}

func newKept(t *testing.T) *kept {
	k := &kept{project: newProject(t)}
	k.bank = mcptest.Start(t, mcptest.Tool{Name: "pay"}, mcptest.Tool{Name: "send"}, mcptest.Tool{Name: "hang"}, mcptest.Tool{Name: "look", ReadOnly: true})
	k.configure("services", "bank", map[string]any{"mcp": map[string]any{"url": k.bank.URL, "headers": map[string]any{"Authorization": "${secret:bank}"}}})
	k.scripts = k.model(keptModel)
	k.configure("embedding", "name", "scripted")
	k.configure("embedding", "url", k.listen(embedMoney))
	k.configure("notify", "pager", map[string]any{"secret": keptKey, "events": []string{"failure"}, "webhook": k.listen(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(&k.notices, r.Body)
	})})
	return k
}

func (k *kept) must(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

func (k *kept) listen(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	k.t.Cleanup(server.Close)
	return server.URL
}

// keptModel goes on with each conversation from where it was left. An agent's instruction is one word.
func keptModel(r modeltest.Request) modeltest.Reply {
	is := func(word string) bool { return strings.Contains(r.Text(), word) }
	pay := func(what string) modeltest.Reply { return modeltest.Use("workflow_pay", `{"for": "`+what+`"}`) }
	switch turn := r.Turn(); {
	case r.Offers("ask_user") && turn == 1:
		return pay("question")
	case is("CHAT") && turn == 0 && !is("Thanks"):
		return modeltest.Use("bank_pay", `{"for": "chat"}`)
	case is("TOOLS") && turn == 2:
		return pay("tools")
	case is("SHORTEN") && turn == 2:
		return pay("shortened")
	case is("REPAIR") && turn == 1:
		return pay("repair")
	case is("REPAIR") && r.Offers("finish"):
		return modeltest.Use("finish", `{"fields": {"wish": "a kettle"}}`)
	case is("LIBRARY") && turn == 0:
		return pay("library").And("read_file", `{"name": "order.txt"}`).And("read_skill", `{"name": "refunds"}`).
			And("search_knowledge", `{"query": "parcel"}`).And("search_bucket", `{"bucket": "notes", "key": "A-10"}`)
	}
	return modeltest.Say("Done.")
}

// heard returns the last request of the agent with this instruction.
func (k *kept) heard(word string) string {
	for _, r := range slices.Backward(k.scripts.Requests()) {
		if strings.Contains(r.Text(), word) {
			return r.Text()
		}
	}
	return ""
}

// post delivers the event that started the run of hook, and returns the id that it gets.
func (k *kept) post(h *host) string {
	request, err := http.NewRequest(http.MethodPost, h.URL+app.HooksPath+"hook", strings.NewReader(`{"id": "event-1"}`))
	k.must(err)
	request.Header = http.Header{"Authorization": {"Bearer " + keptSecret}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	k.must(err)
	defer response.Body.Close()
	var accepted engine.Accepted
	k.must(json.NewDecoder(response.Body).Decode(&accepted))
	return accepted.ID
}

// embedMoney is an embedding model that knows only whether a text is about refunds.
func embedMoney(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	var data []any
	for i, text := range request.Input {
		vector := []int{0, 1}
		if strings.Contains(text, "Refunds") || strings.Contains(text, "money") {
			vector = []int{1, 0}
		}
		data = append(data, map[string]any{"index": i, "embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}
