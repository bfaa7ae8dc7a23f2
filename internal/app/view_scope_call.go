package app

import (
	"context"
	"slices"

	"pawl/internal/evidence"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
)

// addCall tells someone who may read a request how its call ended. Only a developer gets the error's
// text, and the evidence from what approvers cannot see.
func (s viewScope) addCall(request *Request, m *machine.Machine) {
	more, outcome := machine.CallOf(m, request.ID)
	if s.as == machine.Developer {
		request.Evidence = request.Evidence.With(more)
	} else {
		outcome.Error = machine.BareError(outcome.Error)
	}
	if a := request.Answer; a != nil && (a.Decision == journal.Approve || a.Decision == journal.Retry) && !request.Held && outcome.Status != "" {
		request.Outcome = &outcome
	}
}

// withFirstTimes adds to a run's open requests what only the store knows.
func withFirstTimes(ctx context.Context, seen *machine.Run, from *runner.Runner) (*machine.Run, error) {
	if len(seen.Requests) == 0 {
		return seen, nil
	}
	run := *seen
	run.Requests = slices.Clone(seen.Requests)
	for i, r := range run.Requests {
		if len(evidence.Recipients(r.Arguments)) == 0 {
			continue
		}
		stored, err := from.Request(ctx, r.ID)
		if fault.CodeOf(err) == fault.NotFound {
			continue
		} else if err != nil {
			return nil, err
		}
		if stored.Edits == r.Edits {
			run.Requests[i].FirstTime = stored.FirstTime
		}
	}
	return &run, nil
}
