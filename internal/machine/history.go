package machine

import (
	"slices"
	"time"

	"pawl/internal/journal"
)

// shownPrecedents bounds each list of a request's history, or a long for_each would grow with the
// square of its items.
const shownPrecedents = 10

// A past lists a run's denials and writes as they are folded in.
type past struct {
	denials []journal.Precedent
	writes  []sentWrite
}

// A sentWrite is a call with the time of its first attempt.
type sentWrite struct {
	*call
	at time.Time
}

func (r *request) noteDenial(at time.Time) {
	if a := r.Answer; r.Kind != journal.Question && (a.Decision == journal.Deny || a.Decision == journal.Expire) {
		r.m.past.denials = append(r.m.past.denials, journal.Precedent{
			Run: r.Run, Step: r.Step, At: at, Tool: r.Tool, Arguments: r.Arguments, For: r.By, By: a.By, Reason: a.Text,
		})
	}
}

func (c *call) noteWrite(at time.Time) {
	if !c.sent {
		c.sent, c.m.past.writes = true, append(c.m.past.writes, sentWrite{c, at})
	}
}

func (w sentWrite) precedent() journal.Precedent {
	return journal.Precedent{
		Run: w.m.id, Step: w.pass.path(), At: w.at, Tool: w.name, Arguments: w.current(), For: w.binding().Approval.By,
		Unsure: !w.wrote(),
	}
}

// Origin returns what a fork of this run inherits.
func (m *Machine) Origin() journal.Origin {
	inherited := m.start.Origin
	origin := journal.Origin{
		Starters: slices.Clone(inherited.Starters), Denials: slices.Concat(inherited.Denials, m.past.denials), Writes: slices.Clone(inherited.Writes),
	}
	if starter := m.start.Starter; starter != "" && !slices.Contains(origin.Starters, starter) {
		origin.Starters = append(origin.Starters, starter)
	}
	for _, w := range m.past.writes {
		if w.mayHaveWritten() {
			origin.Writes = append(origin.Writes, w.precedent())
		}
	}
	return origin
}

// history returns the denials of a request's step and the writes with its tool, as they stand now.
// The asker is the frame that the request belongs to, whose own write is no precedent.
func (m *Machine) history(r *journal.Request, asker *node) (h journal.History) {
	if r.Kind == journal.Question {
		return h
	}
	// The lists are filled from the newest entry backwards.
	add := func(list *[]journal.Precedent, more *int, read func() journal.Precedent) {
		if len(*list) == shownPrecedents {
			*more++
			return
		}
		p := read()
		if len(p.For) > 0 && !slices.Equal(p.For, r.By) {
			p.Arguments, p.Reason, p.Withheld = nil, "", true
		}
		*list = slices.Insert(*list, 0, p)
	}
	for _, denials := range [][]journal.Precedent{m.past.denials, m.start.Origin.Denials} {
		for _, p := range slices.Backward(denials) {
			if p.Step == r.Step {
				add(&h.Denials, &h.MoreDenials, func() journal.Precedent { return p })
			}
		}
	}
	for _, w := range slices.Backward(m.past.writes) {
		if w.name == r.Tool && w.base() != asker && w.mayHaveWritten() {
			add(&h.Writes, &h.MoreWrites, w.precedent)
		}
	}
	for _, p := range slices.Backward(m.start.Origin.Writes) {
		if p.Tool == r.Tool {
			add(&h.Writes, &h.MoreWrites, func() journal.Precedent { return p })
		}
	}
	return h
}
