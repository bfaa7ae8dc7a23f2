package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// InboxInput selects open requests.
type InboxInput struct {
	InboxFilter
	Page
	// Wait up to this long for a page other than Seen, or if that is empty, for one that is not empty.
	Wait value.Duration `json:"-" query:"wait"`
	Seen string         `json:"seen,omitempty"` // the `state` of an earlier answer
}

// Inbox is a page of open requests, those of the oldest runs first.
type Inbox struct {
	Requests []journal.Request `json:"requests"`
	Next     string            `json:"next,omitempty"`
	State    string            `json:"state,omitempty"`
}

// inboxPause keeps a waiting inbox from being read again for every commit of a busy server.
const inboxPause = 25 * time.Millisecond

// Inbox lists the open requests that the caller can answer. An admin sees them all.
func (a Requests) Inbox(ctx context.Context, in InboxInput) (*Inbox, error) {
	caller, err := authorize(ctx, readRequests, nil)
	if err != nil {
		return nil, err
	}
	if err := in.check(); err != nil {
		return nil, err
	}
	up := time.After(time.Duration(in.Wait))
	for {
		here, elsewhere := a.store.Requests.Asked(), a.store.Changed()
		inbox, err := a.inbox(ctx, caller, in.InboxFilter, in.Page)
		if err != nil || in.Wait <= 0 || inbox.State != in.Seen {
			return inbox, err
		}
		select {
		case <-here:
		case <-elsewhere:
		case <-up:
			return inbox, nil
		case <-ctx.Done():
			return inbox, nil
		}
		time.Sleep(inboxPause)
	}
}

func (a Requests) inbox(ctx context.Context, caller *auth.Caller, wanted InboxFilter, page Page) (*Inbox, error) {
	filter := store.RequestFilter{RequestSearch: wanted.RequestSearch, Now: time.Now(), After: page.Cursor, Limit: page.size() + 1}
	if !wanted.everyones(caller) {
		filter.Audience = caller.Addresses()
	}
	inbox := &Inbox{Requests: []journal.Request{}}
	for len(inbox.Requests) <= page.size() {
		open, err := a.store.Requests.List(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, r := range open {
			if listed, err := a.inInbox(ctx, caller, wanted, &r.Request); err != nil {
				return nil, err
			} else if listed {
				inbox.Requests = append(inbox.Requests, r.Request)
			}
			filter.After = r.ID
		}
		if len(open) < filter.Limit {
			break
		}
	}
	inbox.Requests, inbox.Next = trim(page, inbox.Requests, func(r journal.Request) string { return r.ID })
	var state []any
	for _, r := range inbox.Requests {
		state = append(state, r.ID, r.Edits, len(r.Signatures), len(r.By))
	}
	if len(state) > 0 {
		inbox.State = store.Digest(value.Encode(state))
	}
	return inbox, nil
}

// A Request is a request, open or closed, as one caller sees it.
type Request struct {
	journal.Request
	Open bool `json:"open"`
	// Refusal says why the caller cannot answer it, if they cannot.
	Refusal string `json:"refusal,omitempty"`
	// RetryRefusal says why they cannot answer a doubt with retry, although they can answer it otherwise.
	RetryRefusal string `json:"retry_refusal,omitempty"`
	// Held says that a doubt's run has ended, so that a retry is sent only when the run is resumed.
	Held bool `json:"held,omitempty"`
	// Outcome says how its call has ended, once it was allowed to go.
	Outcome *machine.CallOutcome `json:"outcome,omitempty"`
	// DeputyOf is the user in whose place the caller would answer.
	DeputyOf string `json:"deputy_of,omitempty"`
	// Warning is why a call needs a closer look than others.
	Warning string `json:"warning,omitempty"`
	// Purpose and Parameters are what its tool says of itself, and of each of the arguments.
	Purpose    string             `json:"purpose,omitempty"`
	Parameters []engine.FormField `json:"parameters"`
}

// Get returns a request, as far as the caller may see it.
func (a Requests) Get(ctx context.Context, in Identified) (*Request, error) {
	s, run, stored, err := a.visibleRequest(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	closed := stored.Vet(journal.Answer{Decision: stored.Kind.Decisions()[1]}, time.Now())
	request := &Request{Open: closed == nil, Parameters: []engine.FormField{}}
	if err := cmp.Or(closed, s.caller.MayAnswer(&stored.Request, "")); err != nil {
		request.Refusal = err.Error()
	} else if err := s.caller.MayAnswer(&stored.Request, journal.Retry); err != nil {
		request.RetryRefusal = err.Error()
	}
	request.DeputyOf, _ = s.caller.SignsFor(&stored.Request, "")
	if request.Request, _ = s.request(&stored.Request); request.Withheld {
		if closed != nil {
			request.Refusal = "request " + in.ID + " is closed" // the store's words quote the answer
		}
		return request, nil
	}
	request.Warning = stored.Warning()
	if stored.Tool != "" || stored.Evidence != nil {
		err := a.runner.Read(ctx, run.ID, func(loaded *runner.Loaded) error {
			current, held := loaded.Machine.Request(in.ID)
			if request.Open || stored.Kind == journal.Doubt {
				request.History, request.Held = current.History, held
			}
			s.addCall(request, loaded.Machine)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if stored.Form != nil {
		for _, input := range stored.Form {
			request.Parameters = append(request.Parameters, engine.FormField{Name: input.Name, Field: input.Field, Required: !input.Optional})
		}
		return request, nil
	}
	program, err := a.runner.Program(ctx, run.Program)
	if err != nil {
		return nil, err
	}
	spec := cmp.Or(program.FindTool(stored.Tool), &tool.Spec{})
	request.Purpose = spec.Description
	for _, name := range slices.Sorted(maps.Keys(stored.Arguments)) {
		request.Parameters = append(request.Parameters, engine.FormField{Name: name, Field: spec.FieldFor(name, stored.Arguments[name])})
	}
	return request, nil
}

// Fields returns the fields behind a request, with the values that they had then.
func (a Requests) Fields(ctx context.Context, in Identified) (*RunFields, error) {
	s, run, stored, err := a.visibleRequest(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	fields := &RunFields{Fields: []machine.Field{}}
	if !s.reads(&stored.Request) {
		return fields, nil
	}
	return fields, a.runner.Read(ctx, run.ID, func(loaded *runner.Loaded) error {
		fields.Fields = append(fields.Fields, loaded.Machine.Sources(loaded.Journal(), in.ID)[in.ID]...)
		return nil
	})
}

// visibleRequest returns a request of which the caller may see anything. Any other does not exist, for them.
func (a Requests) visibleRequest(ctx context.Context, id string) (s viewScope, run *store.Run, request *store.Request, err error) {
	runID, _ := journal.SplitID(id)
	if s, run, err = a.visibleRun(ctx, runID); err == nil {
		request, err = a.runner.Request(ctx, id)
	}
	if err == nil && s.as == machine.Approver && !s.reads(&request.Request) || fault.CodeOf(err) == fault.NotFound {
		err = fault.New(fault.NotFound, "there is no request %s", id)
	}
	return s, run, request, err
}
