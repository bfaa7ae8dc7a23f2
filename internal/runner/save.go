package runner

import (
	"errors"
	"time"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/throttle"
	"pawl/internal/value"
)

// A save is an append that is under way.
type save struct {
	store.Batch
	then  []machine.Command // performed once it has committed, and never if it fails
	spent []*throttle.Place // released once it has committed

	leaves       bool   // its key's queue
	conversation string // whose exchange it changes, if any
}

// nextSave takes all unsaved events and the commands that wait for them, or returns nil if there is
// nothing to save yet. It releases the run only while nothing is under way, since the next owner
// would take a write without an outcome for a doubt.
func (d *driver) nextSave() *save {
	if d.saving != nil {
		return nil
	}
	m, now := d.machine, time.Now()
	next := store.RunState{Status: m.Status(), UpdatedAt: now, WakeAt: m.Due()}
	quiet := d.pending == 0 && len(d.held) == 0
	release := quiet && (d.leaving() || d.atCeiling() || m.Idle() && !d.lingers(next.WakeAt, now))
	gated := len(d.places.awaited) > 0
	if !release && len(d.events) == 0 && len(d.held) == 0 && d.taken == d.run.Taken && next.Status == d.run.Status && !d.hasNewReason() {
		return nil
	}
	switch recheck := now.Add(recheckAfter); {
	case release && d.atCeiling() && !d.leaving():
		next.WakeAt = nextTry(next, gated)
	case release && (!m.Idle() || gated && d.leaving()) || d.nudges > 0: // it stays due, so nobody takes it for settled
		next.WakeAt = now
	case release && gated && (next.WakeAt.IsZero() || recheck.Before(next.WakeAt)):
		next.WakeAt = recheck
	}
	summary := m.Summary()
	next.Summary, next.Terms = value.Encode(summary), store.Terms(m.Scalars())
	next.Unpriced = summary.Usage.Unpriced > 0
	if cost := summary.Usage.Cost; cost != nil {
		next.Cost, _ = cost.Float64() // the machine wrote it
	}
	s := &save{Batch: store.Batch{Events: d.events, RunState: next, Taken: d.taken, Release: release}, then: d.held, spent: d.places.spent}
	d.queueing(s)
	d.keepExchange(s)
	if m.Large() {
		status := next.Status
		if gated && status == journal.Waiting { // as its journal reads, which says nothing of the gate
			status = journal.Running
		}
		s.With = append(s.With, store.KeepView(m.Seq(), m.Overview(status, summary.WakesAt)))
	}
	d.events, d.held, d.places.spent, d.places.parks = nil, nil, nil, release && !d.leaving()
	return s
}

// append rides out a few seconds of a failing database, all of an outage and, in a server, all of a
// full disk, since the batch may hold the only record of a write's outcome. A commit whose answer
// was lost makes the next try find the run lost.
func (d *driver) append(b store.Batch, insist bool) (int, error) {
	const patience = 10 // pauses, of 6 seconds in all
	for pauses, pause := 0, 50*time.Millisecond; ; pauses, pause = pauses+1, min(2*pause, time.Second) {
		posted, err := d.hold.Append(b)
		switch {
		case err == nil, !insist, errors.Is(err, store.ErrLost):
			return posted, err
		case pauses < patience, errors.Is(err, store.ErrUnreachable):
		case !errors.Is(err, store.ErrUnwritable) || !d.serves():
			return posted, err
		case pauses == patience:
			d.options.Log.Error("run waits for the disk", "run", d.id, "error", err)
		}
		select {
		case <-time.After(pause):
		case <-d.closing:
			insist = false
		}
	}
}

// saved does what had to wait for a commit: it tells observers and whoever started the run, performs
// the held commands, and wakes the watchers. Those of a released run are woken by retire.
func (d *driver) saved(posted int, err error) error {
	s := d.saving
	if err != nil {
		return err
	}
	d.saving = nil
	releaseAll(s.spent)
	d.run.RunState, d.run.Taken = s.RunState, s.Taken
	d.run.Seq, d.run.Bytes = d.run.Seq+len(s.Events), d.hold.Bytes()
	d.weigh()
	d.passTurn(s)
	if s.conversation != "" {
		d.AnnounceEverywhere(s.conversation)
	}
	if d.observe != nil {
		d.observe(s.Events)
	}
	d.machine.Compact()
	if d.created != nil {
		d.created <- nil
		d.created = nil
	} else if peers := d.options.Peers; peers != nil {
		peers.Moved(d.id)
	}
	for _, command := range s.then {
		d.perform(command)
	}
	d.state.on(d.inputOf(s, posted))
	if d.state.gaveUp() {
		return nil
	}
	d.Announce(d.id)
	if posted > d.taken {
		return d.readMail()
	}
	return nil
}

func (d *driver) inputOf(s *save, posted int) input {
	release := s.Release && posted == s.Taken // the store keeps the owner if a letter has come
	switch {
	case release && d.mustQueue() && !d.machine.Idle():
		return savedYield
	case release:
		return savedRelease
	case s.Status == journal.Running:
		return savedRunning
	}
	return savedResting
}
