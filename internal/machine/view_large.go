package machine

import (
	"iter"
	"maps"
	"slices"
	"time"

	"pawl/internal/journal"
	"pawl/internal/value"
)

// MostSteps is how many passes a run may have before it is Large.
const MostSteps = 500

// What an overview holds.
const (
	overviewSteps    = 20
	overviewRequests = 10
	overviewValue    = 16 << 10 // bytes of one value, with entryBytes for each entry of a list or an object
	entryBytes       = 32
)

// A Cut names the parts of a large run that its view does not hold whole. Each is the path, below the
// API's prefix, of the list that does.
type Cut struct {
	Steps    string `json:"steps,omitempty"`
	Requests string `json:"requests,omitempty"`
	Fields   string `json:"fields,omitempty"`
}

// AllCut returns the Cut of a view that holds no part of a run whole.
func AllCut(run string) Cut {
	path := "/runs/" + run
	return Cut{Steps: path + "/steps", Requests: path + "/requests", Fields: path + "/fields"}
}

// Large reports whether the run is shown by its Overview, and read in pages.
func (m *Machine) Large() bool { return m.passes > MostSteps }

// Overview is the part of View that does not grow with the run: its latest top-level steps, its
// first open requests, and its small fields. Status and wakesAt come from Status and Summary after an
// Advance, and otherwise from Standing.
func (m *Machine) Overview(status journal.Status, wakesAt time.Time) *Run {
	run, all := m.outline(status, wakesAt), AllCut(m.id)
	run.Cut = Cut{Steps: all.Steps}
	for p := m.root.pass; p != nil && len(run.Steps) < overviewSteps; p = p.previous {
		run.Steps = append(run.Steps, p.view(map[int]bool{p.id: status == journal.Waiting}))
	}
	slices.Reverse(run.Steps)
	for r := range m.OpenRequests(0) {
		if len(run.Requests) == overviewRequests || !small(r.Arguments) || !small(r.Message) {
			run.Cut.Requests = all.Requests
			break
		}
		run.Requests = append(run.Requests, r)
	}
	if r := run.Response; r != nil && !small(r.Body) { // the step's event has all of it
		run.Response = &journal.Response{Status: r.Status, Headers: r.Headers, Files: r.Files}
	}
	for name, v := range run.Fields {
		if !small(v) {
			delete(run.Fields, name)
			run.Cut.Fields = all.Fields
		}
	}
	return run
}

func small(v any) bool { return spend(overviewValue, v) >= 0 }

// spend returns what is left of a size after a value, of which it reads no more than fits.
func spend(left int, v any) int {
	var within iter.Seq[any]
	switch v := v.(type) {
	case []any:
		left, within = left-len(v)*entryBytes, slices.Values(v)
	case map[string]any:
		left, within = left-len(v)*entryBytes, maps.Values(v)
	default:
		return left - value.Size(v)
	}
	for entry := range within {
		if left < 0 {
			break
		}
		left = spend(left, entry)
	}
	return left
}

// Steps returns the passes that started after an event, up to a limit, and the event after which the
// next page starts, or 0. The last page ends with the tasks that have not started.
func (m *Machine) Steps(after, limit int) (steps []Step, next int) {
	if m.viewed.events != len(m.frames) { // the pages of one reading share this
		m.viewed.events, m.viewed.waits = len(m.frames), m.waits(journal.Root)
	}
	return m.steps(after, limit, m.viewed.waits)
}

// OpenRequests yields the open requests that were opened after an event, oldest first.
func (m *Machine) OpenRequests(after int) iter.Seq[journal.Request] {
	return func(yield func(journal.Request) bool) {
		first, _ := slices.BinarySearch(m.open, after+1)
		for _, id := range m.open[first:] {
			if !yield(m.frames[id].(*request).view()) {
				return
			}
		}
	}
}

// Requests yields all requests as they stand now, open or closed, oldest first.
func (m *Machine) Requests() iter.Seq[*journal.Request] {
	return func(yield func(*journal.Request) bool) {
		for _, f := range m.frames {
			if r, ok := f.(*request); ok && !yield(&r.Request) {
				return
			}
		}
	}
}
