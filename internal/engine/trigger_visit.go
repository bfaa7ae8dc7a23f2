package engine

import (
	"context"
	"crypto/hmac"
	"errors"
	"slices"
	"strings"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// visitorPatience is how long a browser is held for the next page, before it gets one that waits.
const visitorPatience = 10 * time.Second

// replyField is the input for the answer to an agent's question.
const replyField = "your_answer"

// A Visit is all that the sender of a form may see of its run. It is read from the journal, so it is
// the same on any node. With neither Response nor Request, there is nothing yet, or nothing more if it has Ended.
type Visit struct {
	Run, Token string // which make up its address
	// Form has the words and the fields of the Request, if there is one.
	Form     *PublicForm
	Request  string
	Confirms bool // the request is a confirmation, and no question
	Response *journal.Response
	Ended    bool
	Idle     time.Duration // since the run last moved

	request *store.Request
	events  int
}

// AwaitVisit returns the visit of a form that has just been sent, once there is a page to show or that takes long.
// It is nil if there will be none.
func (t Triggers) AwaitVisit(ctx context.Context, accepted *Accepted) *Visit {
	if w := t.workflowOf(ctx, accepted); w == nil || !w.KeepsVisitor() {
		return nil
	}
	t.holdVisitor(ctx, accepted.ID, 0)
	// The run is on disk whatever fails here, and a visitor who was told of a failure would send the form again.
	if visit, _, err := t.visit(ctx, accepted.ID); err == nil && visit.Token != "" {
		return visit
	}
	return nil
}

// holdVisitor returns once the run has answered or ended, or has begun a wait that may be long.
func (t Triggers) holdVisitor(ctx context.Context, run string, after int) {
	deadline := time.Now().Add(visitorPatience)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	releases := func(e runner.Entry) bool {
		switch b := e.Data.(type) {
		case *journal.StepEnded:
			return b.Response != nil
		case *journal.TimerSet:
			return b.Until.After(deadline)
		case *journal.RequestOpened, *journal.WaitOpened:
			return true
		}
		return false
	}
	_ = t.engine.Runner.Follow(ctx, run, after, func(u runner.Update) error {
		if slices.ContainsFunc(u.Entries, releases) {
			return errors.New("released")
		}
		return nil
	})
}

// Visit returns the visit at an address, for as long as its form is public and its run is kept.
func (t Triggers) Visit(ctx context.Context, name, run, token string) (*Visit, error) {
	launch, _, err := t.engine.public(ctx, name, workflow.Form)
	if err != nil {
		return nil, err
	}
	visit, of, err := t.visit(ctx, run)
	if fault.CodeOf(err) == fault.NotFound || err == nil && (of != launch.Workflow || visit.Token == "" || !hmac.Equal([]byte(token), []byte(visit.Token))) {
		return nil, fault.New(fault.NotFound, "there is no page at this address, or no longer")
	}
	return visit, err
}

// visit also returns the id of the run's workflow.
func (t Triggers) visit(ctx context.Context, run string) (_ *Visit, of string, err error) {
	v := &Visit{Run: run}
	var asked []string
	var program string
	err = t.engine.Runner.Read(ctx, run, func(l *runner.Loaded) error {
		m := l.Machine
		v.Token, v.Response, v.Ended, asked = m.Started().VisitorToken(), m.Talk().Response(), m.Status().Ended(), m.Talk().AskedOfVisitor()
		v.Idle, v.events, of, program = time.Since(l.Run.UpdatedAt), l.Run.Seq, l.Run.Workflow, l.Run.Program
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	own, err := t.engine.Runner.Program(ctx, program)
	if err != nil {
		return nil, "", err
	}
	v.Form = publicForm(own.Workflow)
	for i := 0; i < len(asked) && v.Response == nil && v.request == nil; i++ {
		request, err := t.engine.Runner.Request(ctx, asked[i])
		if err != nil {
			return nil, "", err
		} else if request.Waiting(time.Now()) { // the run may not have taken its answer yet
			v.ask(request)
		}
	}
	return v, of, nil
}

func (v *Visit) ask(r *store.Request) {
	v.request, v.Request, v.Confirms = r, r.ID, r.Kind == journal.Confirmation
	v.Form.Description, v.Form.Fields, v.Form.Values = r.Message, nil, r.Arguments
	if !v.Confirms {
		v.Form.Fields = []FormField{{Name: replyField, Required: true, Field: &value.Field{Type: value.Text}}}
	}
	for _, input := range r.Form {
		v.Form.Fields = append(v.Form.Fields, FormField{Name: input.Name, Required: !input.Optional, Field: input.Field})
	}
}

// AnswerVisit answers a visit's Request, and returns as AwaitVisit does. A field that changed leaves out keeps its value.
func (t Triggers) AnswerVisit(ctx context.Context, v *Visit, changed Submission, declines bool) error {
	e, answer := t.engine, journal.Answer{Decision: journal.Deny, By: v.request.Starter}
	if !declines {
		fields := slices.DeleteFunc(slices.Clone(v.Form.Fields), func(f FormField) bool { return changed.Typed[f.Name] == nil && v.Form.Values[f.Name] != nil })
		if _, mistakes := e.Snapshot().readSubmission(fields, changed); len(mistakes) > 0 {
			return mistakes
		}
		if answer.Decision = journal.Approve; !v.Confirms {
			answer.Decision, answer.Text = journal.Reply, strings.Join(changed.Typed[replyField], "\n")
		} else if len(changed.Typed) > 0 {
			answer.Arguments = map[string]any{}
			for name, typed := range changed.Typed {
				answer.Arguments[name] = strings.Join(typed, "\n")
			}
		}
	}
	err := e.Runs.Answer(ctx, v.request, Answer{Answer: answer})
	if err != nil {
		// Of two clicks, the second finds it answered. Any other cause may tell of the set-up.
		if now, unread := e.Runner.Request(ctx, v.Request); unread != nil || now.Waiting(time.Now()) {
			e.Log.Error("take a visitor's answer", "request", v.Request, "error", err)
			return fault.New(fault.Conflict, "this cannot be taken just now; please try again later")
		}
	}
	e.handOver(ctx, v.Request)
	t.holdVisitor(ctx, v.Run, v.events)
	return nil
}
