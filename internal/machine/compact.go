package machine

import (
	"maps"
	"slices"
	"time"

	"pawl/internal/journal"
	"pawl/internal/workflow"
)

// A stub stands for a frame of an item that has succeeded. Nothing takes such an item up again, so
// the stub holds only what views and errors tell of it.
type stub struct {
	path, tool string // as Describe gives them
	each       *pass  // the item's for_each

	// Of a pass.
	step           *workflow.Step
	started, ended int64 // in Unix milliseconds
	unusual        *Step // its view, unless the above make that

	wrote, unclear bool // of a call
}

// Compact lets go of the items that have succeeded, if the run has grown enough since the last time.
// The run goes on and is viewed as before, but Fork and Origin need a machine that was never compacted.
func (m *Machine) Compact() {
	const least, share = 2048, 32 // it reads all frames, so its pauses grow with the run
	if len(m.frames) >= len(m.stubs)+max(least, len(m.frames)/share) {
		m.compact()
	}
}

// mustBeWhole stops a caller that would miss the writes of compacted items.
func (m *Machine) mustBeWhole() {
	if m.stubs != nil {
		panic("the machine is compacted: this needs one from Load")
	}
}

func (m *Machine) compact() {
	unfinished := map[*chain]bool{} // a write or a doubt may outlast its item
	for _, f := range m.frames {
		if f == nil || f.base().ended() {
			continue
		}
		for above := range f.base().lineage() {
			if c, ok := above.(*chain); ok && c.status == journal.Succeeded {
				unfinished[c] = true
			}
		}
	}
	m.stubs = append(m.stubs, make([]*stub, len(m.frames)-len(m.stubs))...)
	var loops []*forEach
	branches := map[*pass]*stub{} // the items of one for_each share theirs
	for id, f := range m.frames {
		if f == nil {
			continue
		}
		p, _ := f.(*pass)
		if p != nil && p.step.ForEach != nil {
			loops = append(loops, p.work.(*forEach))
		}
		item, each := f.base().item()
		if _, asks := f.(*request); asks || item == nil || item.status != journal.Succeeded || unfinished[item] || p != nil && p.unstarted() != nil {
			continue
		}
		if f != item {
			m.stubs[id] = m.stubOf(f, each)
		} else if m.stubs[id] = branches[each]; m.stubs[id] == nil {
			branches[each] = m.stubOf(f, each)
			m.stubs[id] = branches[each]
		}
		f.base().clearAlarm()
		delete(m.gated, id)
		m.frames[id] = nil
	}
	for _, each := range loops {
		each.gather()
	}
	m.queue = slices.DeleteFunc(slices.Clone(m.queue), func(f frame) bool { return f.base().compacted() })
	m.past.forget()
	maps.DeleteFunc(m.trail, func(_ int, read []source) bool { return len(read) == 0 || read[0].reader.compacted() })
	if len(m.unread) > 0 {
		m.urls()
	}
}

// item returns the innermost item that the frame is or belongs to, and its for_each.
func (n *node) item() (*chain, *pass) {
	for f := range n.lineage() {
		if owner, ok := f.base().parent.(*pass); ok && owner.step.ForEach != nil {
			if c, ok := f.(*chain); ok {
				return c, owner
			}
		}
	}
	return nil, nil
}

func (n *node) compacted() bool { return n.m.frames[n.id] == nil }

func (m *Machine) stubOf(f frame, each *pass) *stub {
	r := &stub{each: each}
	r.path, r.tool = f.base().describe()
	switch f := f.(type) {
	case *call:
		r.wrote, r.unclear = f.madeWrite(), f.unclear
		if of := m.stub(f.pass.id); of != nil {
			r.path = of.path // so that they share its bytes
		}
	case *pass:
		r.step, r.started, r.ended = f.step, f.started.UnixMilli(), f.finished.UnixMilli()
		if view := f.view(nil); view != r.view() {
			r.unusual = new(view)
		}
	}
	return r
}

func (m *Machine) stub(id int) *stub {
	if id < len(m.stubs) {
		return m.stubs[id]
	}
	return nil
}

func (r *stub) view() Step {
	if r.unusual != nil {
		return *r.unusual
	}
	return Step{ID: r.path, Status: journal.Succeeded, StartedAt: time.UnixMilli(r.started).UTC(), EndedAt: time.UnixMilli(r.ended).UTC()}
}

// gather leaves one of each stretch of compacted items, which takes over the entries of the others.
func (f *forEach) gather() {
	var first *chain
	for i, item := range f.items {
		switch {
		case item == nil:
		case !item.compacted():
			first = nil
		case first == nil:
			first = item
		default:
			first.fields.absorb(item.fields, false)
			f.items[i] = nil
		}
	}
}

// forget only counts the compacted writes that no history will show again.
func (p *past) forget() {
	for name, calls := range p.writes {
		var kept []*call
		later := 0 // of those that are sure to stay listed
		for _, c := range slices.Backward(calls) {
			if !c.compacted() {
				kept = append(kept, c)
			} else if later++; later <= shownPrecedents+1 {
				kept = append(kept, c)
			}
		}
		slices.Reverse(kept)
		if p.forgotten == nil {
			p.forgotten = map[string]int{}
		}
		p.writes[name], p.forgotten[name] = kept, p.forgotten[name]+len(calls)-len(kept)
	}
}
