package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/value"
)

// An Answer decides a request. Its Arguments are only those that it changes, and text among them is
// read as people type it.
type Answer struct {
	journal.Answer
	// DecimalPoint reads a text such as "12.500" as 12.5. Otherwise it is refused as ambiguous.
	DecimalPoint bool
	// Edits, if set, is the number of the request's edits that an approval is for.
	Edits *int

	receipt *store.Receipt // of one that is given in a messenger
	via     string
}

// Answer checks an answer and stores it. If another came first, the error is store.ErrAnswered.
func (r Runs) Answer(ctx context.Context, request *store.Request, given Answer) error {
	e, answer := r.engine, given.Answer
	if answer.Decision == journal.Retry {
		answer.Quorum = request.Quorum
	}
	size := len(answer.Text) + value.Size(answer.Result) + value.Size(answer.Arguments)
	if err := cmp.Or(request.Vet(answer, time.Now()), fault.WithinLimit("the answer", size, e.Snapshot().Limits.ValueBytes)); err != nil {
		return err
	}
	if given.Edits != nil && *given.Edits != request.Edits && answer.Decision == journal.Approve {
		return fault.New(fault.Conflict, "the arguments of request %s have been edited since you read them: look again", request.ID)
	}
	if request.Form != nil && answer.Decision == journal.Approve {
		var err error
		if answer.Arguments, err = given.fill(&request.Request); err != nil {
			return err
		}
	}
	edits := answer.Arguments != nil && request.Form == nil
	if !edits && e.readyForAll(ctx, request.Run) {
		return e.Store.Requests.Answer(request, answer, time.Now())
	}
	err := e.Runner.Read(ctx, request.Run, func(loaded *runner.Loaded) (err error) {
		if edits {
			if answer.Arguments, err = loaded.Machine.Edit(&request.Request, given.Arguments); err != nil {
				return err
			}
			if err := given.checkTyped(request.ID, answer.Arguments); err != nil {
				return err
			}
			if value.Equal(answer.Arguments, request.Arguments) {
				answer.Arguments = nil
			}
		}
		if loaded.Run.Status.Ended() {
			return nil
		}
		return e.ready(loaded, "")
	})
	if err != nil {
		return err
	}
	return e.Store.Requests.Answer(request, answer, time.Now())
}

// fill returns all values of a confirmation's form, or nil if none has changed.
func (given Answer) fill(request *journal.Request) (map[string]any, error) {
	filled, err := request.Fill(given.Arguments)
	if err != nil {
		return nil, fault.Restate("request "+request.ID+" stays open", err)
	}
	if len(filled)+len(request.Arguments) == 0 || value.Equal(filled, request.Arguments) {
		return nil, nil
	}
	return filled, given.checkTyped(request.ID, filled)
}

// checkTyped refuses an edit whose text was read as a number that its typist may not have meant.
func (given Answer) checkTyped(request string, edited map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(given.Arguments)) {
		if _, typed := given.Arguments[name].(string); typed && !given.DecimalPoint {
			if err := value.CheckTyped(edited[name]); err != nil {
				return fault.Restate("the edit is refused, and request "+request+" stays open", fault.InField(name, err))
			}
		}
	}
	return nil
}
