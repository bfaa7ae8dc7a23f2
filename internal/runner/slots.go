package runner

import "time"

// slots caps the runs that are advanced at once. A queued run is on disk, unowned and due; in
// memory it is only its id. While any run queues, no slot is free.
type slots struct {
	free   int
	queue  []string
	queued map[string]bool
}

func (s *slots) take() bool {
	if s.free == 0 {
		return false
	}
	s.free--
	return true
}

func (s *slots) enqueue(id string) {
	if !s.queued[id] {
		s.queued[id] = true
		s.queue = append(s.queue, id)
	}
}

// vacate hands a driver's slot on, or queues its run for one.
func (r *Runner) vacate(d *driver) {
	if d.hasSlot {
		r.slots.free++
	} else if d.state.wantsSlot() {
		r.slots.enqueue(d.id)
	}
	if len(r.slots.queue) == 0 {
		return
	}
	if r.admit(); len(r.slots.queue) == 0 {
		r.alarm.advance(time.Now()) // more may be due than the sweep took
	}
}

// admit gives the free slots to the runs that have queued longest. The caller holds r.mu.
func (r *Runner) admit() {
	s := &r.slots
	for s.free > 0 && len(s.queue) > 0 && !r.closed {
		id := s.queue[0]
		s.queue = s.queue[1:]
		delete(s.queued, id)
		r.wake(id)
	}
}

// Occupancy returns how many runs this process is advancing, and how many queue in it.
func (r *Runner) Occupancy() (active, queued int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.options.ActiveRuns - r.slots.free, len(r.slots.queue)
}
