package app

import (
	"cmp"
	"context"
	"strconv"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
)

// RunPageInput selects a page of one of a run's lists.
type RunPageInput struct {
	ID string `json:"id"`
	Page
}

// RunSteps is a page of a run's steps, in the order in which they started.
type RunSteps struct {
	Steps []machine.Step `json:"steps"`
	Next  string         `json:"next,omitempty"`
}

// Steps lists a run's steps, of which the view of a large run holds only a few.
func (a Runs) Steps(ctx context.Context, in RunPageInput) (*RunSteps, error) {
	after, err := in.afterEvent()
	if err != nil {
		return nil, err
	}
	page := &RunSteps{Steps: []machine.Step{}}
	return page, a.readVisible(ctx, in.ID, func(s viewScope, loaded *runner.Loaded) error {
		steps, next := loaded.Machine.Steps(after, in.size())
		if page.Steps = s.steps(steps); next > 0 && len(page.Steps) > 0 {
			page.Next = strconv.Itoa(next)
		}
		return nil
	})
}

// RunRequests is a page of a run's open requests, oldest first.
type RunRequests struct {
	Requests []journal.Request `json:"requests"`
	Next     string            `json:"next,omitempty"`
}

// OpenRequests lists a run's open requests, of which the view of a large run holds only a few.
func (a Runs) OpenRequests(ctx context.Context, in RunPageInput) (*RunRequests, error) {
	after, err := in.afterEvent()
	if err != nil {
		return nil, err
	}
	page := &RunRequests{Requests: []journal.Request{}}
	err = a.readVisible(ctx, in.ID, func(s viewScope, loaded *runner.Loaded) error {
		for r := range loaded.Machine.OpenRequests(after) {
			if seen, ok := s.request(&r); ok {
				page.Requests = append(page.Requests, seen)
			}
			if len(page.Requests) > in.size() {
				break
			}
		}
		return nil
	})
	page.Requests, page.Next = trim(in.Page, page.Requests, func(r journal.Request) string {
		_, seq := journal.SplitID(r.ID)
		return strconv.Itoa(seq)
	})
	return page, err
}

// afterEvent reads the cursor of a list that is in the order of a run's events.
func (p Page) afterEvent() (int, error) {
	seq, err := strconv.ParseUint(cmp.Or(p.Cursor, "0"), 10, 31)
	if err != nil {
		return 0, invalid("the cursor is not one of this list")
	}
	return int(seq), nil
}
