package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/service"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/trigger"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// CallbacksPath is where the addresses of callback() lie.
const CallbacksPath = "/callbacks/"

// mostUntaken bounds the signals that are sent to one run, and that none of its waits has taken.
const mostUntaken = 1000

// Signals takes events, callbacks and replies to the runs that wait for them.
type Signals struct{ engine *Engine }

// An Event is what a wait names.
type Event struct {
	Name    string
	Key     any // a text or a number
	Payload any
	Run     string // the only one that gets it, if set
	By      string
	Receipt *store.Receipt
}

// Send returns the runs that were waiting for an event. It is kept for those that wait later.
func (s Signals) Send(ctx context.Context, event Event) (runs []string, err error) {
	e := s.engine
	signal := &journal.Signalled{Event: event.Name, Payload: event.Payload, By: event.By, SentAt: time.Now()}
	if signal.Key, err = journal.EventKey(event.Key); err != nil {
		return nil, invalid("%v", err)
	}
	err = cmp.Or(workflow.CheckEventName(event.Name), fault.WithinLimit("the key", len(signal.Key), journal.MaxKey),
		fault.WithinLimit("the payload", value.Size(event.Payload), e.Snapshot().Limits.ValueBytes))
	if err != nil {
		return nil, err
	}
	audit := store.AuditEntry{Actor: event.By, Action: "event.send", Subject: event.Name, Detail: map[string]any{"key": signal.Key}, Receipt: event.Receipt}
	if event.Run == "" {
		runs, err = e.Store.Signals.Send(signal, audit)
	} else {
		runs, err = []string{event.Run}, s.sendTo(ctx, event.Run, store.NewID(signal.SentAt), signal, nil, audit)
	}
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		e.Runner.Wake(run)
	}
	return runs, nil
}

// sendTo also serves a run that has failed or been stopped, since it may be resumed.
func (s Signals) sendTo(ctx context.Context, run, id string, signal *journal.Signalled, files []service.Upload, audit store.AuditEntry) error {
	err := s.engine.Runner.Read(ctx, run, func(loaded *runner.Loaded) error {
		if loaded.Run.Status == journal.Succeeded || loaded.Run.Test {
			return fault.New(fault.Conflict, "run %s waits for nothing more", run)
		} else if loaded.Machine.Signals().Untaken()+loaded.Run.Posted-loaded.Run.Taken >= mostUntaken {
			return fault.New(fault.Conflict, "run %s holds %d events that none of its waits has taken", run, mostUntaken)
		}
		return nil
	})
	if err != nil {
		return err
	}
	contents := map[string][]byte{}
	for _, file := range files {
		contents[file.ID], signal.Files = file.Data, append(signal.Files, file.Stored)
	}
	return s.engine.Store.Signals.SendTo(run, id, signal, contents, audit)
}

// Callback takes a post to an address that callback() gave. A repeat is accepted, and does nothing.
func (s Signals) Callback(ctx context.Context, run, event, token string, post trigger.Post) error {
	e := s.engine
	start, err := e.Store.RunStart(ctx, value.Storable(run))
	place, own := start.CallbackPlace(event, token)
	if fault.CodeOf(err) == fault.NotFound || err == nil && !own {
		return fault.New(fault.NotFound, "there is no callback at this address")
	} else if err != nil {
		return err
	}
	delivery, err := trigger.ReadCallback(post)
	if err != nil {
		return err
	}
	id := store.Digest([]byte(token + "\n" + delivery.ID))
	if reached, err := e.Store.Signals.Reached(ctx, id); err != nil || len(reached) > 0 {
		return err
	}
	signal := &journal.Signalled{Event: event, Callback: true, CallbackPlace: place, Payload: delivery.Payload, SentAt: post.At}
	err = s.sendTo(ctx, run, id, signal, delivery.Files, store.AuditEntry{Action: "run.callback", Subject: run, Detail: map[string]any{"event": event}})
	if err != nil && !errors.Is(err, store.ErrRepeated) {
		return err
	}
	e.Runner.Wake(run)
	return nil
}

// kind describes the service event.
func (s Signals) kind() *service.Kind {
	return &service.Kind{Implicit: "event", Own: true, New: func(setup *service.Setup) service.Service {
		return setup.Offer(service.Operation{
			Name: "send", Idempotent: true, Run: s.call,
			Returns:     `{"sent":"boolean"}`,
			Description: "Sends an event to the runs that wait for it, now or later.",
			Schema: `{"type":"object","properties":{
				"name":{"type":"string","minLength":1,"description":"The event's name, as a wait has it"},
				"key":{"type":["string","number"],"description":"Which one it is about, such as an order's number"},
				"payload":{"description":"What the waiting step gets as its result"}
				},"required":["name"],"additionalProperties":false}`,
		})
	}}
}

func (s Signals) call(ctx context.Context, call tool.Call) tool.Outcome {
	run, _ := journal.SplitID(call.Key)
	_, err := s.Send(ctx, Event{
		Name: value.Format(call.Arguments["name"]), Key: call.Arguments["key"], Payload: call.Arguments["payload"],
		Receipt: (&store.Receipt{ID: "call " + call.Key}).ForRun(run),
	})
	switch {
	case err == nil, errors.Is(err, store.ErrRepeated):
		return service.Done(map[string]any{"sent": true})
	case fault.CodeOf(err) == fault.Internal:
		return service.Fail(tool.Unknown, "%v", err)
	}
	return service.Fail(tool.Rejected, "%v", err)
}
