package designer_test

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/designer"
	"pawl/internal/fault"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/testenv"
	"pawl/internal/workflow"
	"pawl/internal/workflow/edit"
)

const summary = `{"fields": {"description": "Pays refunds.", "prompt": "Be fair."}}`

// A studio is an App whose model answers each message with the script that was given for it.
type studio struct {
	*apptest.App
	site *apptest.Site
	t    *testing.T

	mu     sync.Mutex
	script func(modeltest.Request) modeltest.Reply
	sumUp  func(modeltest.Request) modeltest.Reply
}

func newStudio(t *testing.T, databaseURL string) *studio {
	s := &studio{t: t, sumUp: func(modeltest.Request) modeltest.Reply { return modeltest.Use("finish", summary) }}
	s.site = apptest.New(t, apptest.Setup{DatabaseURL: databaseURL, Model: s.answer, Tools: []mcptest.Tool{
		{Name: "get_order", Description: "Look an order up.", ReadOnly: true, Schema: `{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`},
		{Name: "refund", Schema: `{"type":"object","properties":{"amount":{"type":"number"},"order":{"type":"string"}}}`},
	}})
	s.App = s.site.Open()
	return s
}

func (s *studio) answer(r modeltest.Request) modeltest.Reply {
	s.mu.Lock()
	script := s.script
	if strings.Contains(r.System, "Write its description") {
		script = s.sumUp
	}
	s.mu.Unlock()
	return script(r)
}

func (s *studio) will(script func(modeltest.Request) modeltest.Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// calls returns a reply of the calls that each line holds as NAME ARGUMENTS.
func calls(lines ...string) (reply modeltest.Reply) {
	for _, line := range lines {
		name, arguments, _ := strings.Cut(line, " ")
		reply = reply.And(name, arguments)
	}
	return reply
}

// does scripts one reply of calls, and returns a function that tells their results.
func (s *studio) does(lines ...string) func() string {
	var results []string
	s.will(func(r modeltest.Request) modeltest.Reply {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.Turn() == 0 && results == nil && len(lines) > 0 {
			return calls(lines...)
		}
		results = append(results, r.Results()...)
		return modeltest.Say("Done.")
	})
	return func() string {
		s.mu.Lock()
		defer s.mu.Unlock()
		return strings.Join(results, "\n")
	}
}

func (s *studio) design(design *app.Design, err error) *app.Design {
	s.t.Helper()
	apptest.OK(s.t, err)
	return design
}

// ask writes in the chat of the workflow w, and returns the turn once it is over.
func (s *studio) ask(message string) designer.Turn {
	s.t.Helper()
	turns := s.design(s.Designs.Refine(s.Ctx, app.RefineDesignInput{Name: "w", Message: message, Wait: apptest.Stay})).Turns
	return turns[len(turns)-1]
}

func (s *studio) undo(turn int) error {
	_, err := s.Designs.Undo(s.Ctx, app.UndoDesignInput{Name: "w", Turn: turn})
	return err
}

func (s *studio) save(source string) {
	s.t.Helper()
	_, err := s.Workflows.Save(s.Ctx, app.SaveInput{Name: "w", Source: []byte(source)})
	apptest.OK(s.t, err)
}

// byHand sets the value at a path with dots.
func (s *studio) byHand(path, value string) {
	s.t.Helper()
	op := edit.Op{Verb: edit.Set, Path: workflow.Path{}, Value: json.RawMessage(value)}
	for key := range strings.SplitSeq(path, ".") {
		op.Path = append(op.Path, key)
	}
	_, err := s.Workflows.Edit(s.Ctx, app.EditInput{Name: "w", Edits: []edit.Op{op}})
	apptest.OK(s.t, err)
}

func (s *studio) draft() *app.Workflow {
	s.t.Helper()
	w, err := s.Workflows.Get(s.Ctx, app.WorkflowInput{Name: "w"})
	apptest.OK(s.t, err)
	return w
}

func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	testenv.Holds(t, "the text", text, wanted...)
}

func refused(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if err == nil || fault.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal (%s) with %q", err, code, words)
	}
}
