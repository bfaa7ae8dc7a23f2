package engine

import (
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"pawl/internal/delay"
	"pawl/internal/gateway"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
)

const (
	// remarkTime bounds an answer that is given on the spot.
	remarkTime = 10 * time.Second
	// keptParameter is that by which a trigger's tool takes what a listener has kept, in place of reading it from the vendor.
	keptParameter = "kept"
)

// Heard is a press or a message that a bot has got from a person.
type Heard struct {
	service.Incoming
	Bot *gateway.Bot
	// Confidential is set by Engine.Hear for a message that no trigger is to get.
	Confidential bool
}

// Bots returns the accounts in Slack and Telegram at which Pawl listens.
func (s *Snapshot) Bots() []*gateway.Bot { return s.gateway.Bots() }

func sameBots(a, b *Snapshot) bool {
	for _, bot := range append(a.Bots(), b.Bots()...) {
		if !a.Catalog.Same(b.Catalog, bot.Service) {
			return false
		}
	}
	return true
}

// listen is the leader's duty, since Telegram serves one reader of a bot at a time.
func (e *Engine) listen(ctx context.Context, s *Snapshot) {
	var listening sync.WaitGroup
	defer listening.Wait()
	for _, bot := range s.Bots() {
		listening.Go(func() { e.listenAt(ctx, bot) })
	}
}

// listenAt connects again after any error, until ctx ends.
func (e *Engine) listenAt(ctx context.Context, bot *gateway.Bot) {
	remarks := make(chan func(context.Context) error, 64)
	var remarking sync.WaitGroup
	defer remarking.Wait()
	defer close(remarks)
	remarking.Go(func() { e.remark(ctx, bot, remarks) })
	take := func(ctx context.Context, in service.Incoming) error {
		return e.take(ctx, &Heard{Incoming: in, Bot: bot}, remarks)
	}
	for failures := 0; ; failures++ {
		began := time.Now()
		err := bot.Listen(ctx, take, sync.OnceFunc(func() { e.noteListening(ctx, bot, nil) }))
		if ctx.Err() != nil {
			return
		} else if time.Since(began) > time.Minute {
			failures = 0
		}
		e.noteListening(ctx, bot, err)
		if !delay.Sleep(ctx, max(delay.Backoff(time.Second, failures, 32*time.Second), attempt.Of(err).Wait)) {
			return
		}
	}
}

func (e *Engine) noteListening(ctx context.Context, bot *gateway.Bot, failure error) {
	if failure == nil {
		e.Log.Info("listening", "account", bot.Name())
	} else {
		e.Log.Warn("not listening", "account", bot.Name(), "error", e.secrets.Redact(failure.Error()))
	}
	if err := e.Snapshot().keeper.Listening(ctx, bot, failure); err != nil && ctx.Err() == nil {
		e.Log.Error("note a chat's health", "account", bot.Name(), "error", err)
	}
}

// take returns once all that follows from a press or a message is committed.
func (e *Engine) take(ctx context.Context, in *Heard, remarks chan<- func(context.Context) error) (err error) {
	var reply string
	if in.Sender != "" {
		if reply, err = e.Hear(ctx, in); err != nil {
			return err
		}
	}
	if in.Update != nil && !in.Confidential {
		if err := e.Store.Triggers.KeepUpdate(in.Bot.Name(), in.Number, in.Update); err != nil {
			return err
		}
	}
	remark := func(ctx context.Context) error { return in.Bot.Say(ctx, in.Place, reply) }
	if in.Press != "" {
		remark = func(ctx context.Context) error { return in.Bot.Whisper(ctx, in.Incoming, reply) }
	} else if reply == "" {
		return nil
	}
	select {
	case remarks <- remark:
	default:
	}
	return nil
}

// remark gives the answers that only explain, such as a refusal. They are of no use later, and anyone
// can cause them, so they do not go through the outbox.
func (e *Engine) remark(ctx context.Context, bot *gateway.Bot, remarks <-chan func(context.Context) error) {
	for remark := range remarks {
		limited, cancel := context.WithTimeout(ctx, remarkTime)
		if err := remark(limited); err != nil && ctx.Err() == nil {
			e.Log.Warn("an answer was not sent", "account", bot.Name(), "error", e.secrets.Redact(err.Error()))
		}
		cancel()
	}
}

// withKept gives a trigger's call the updates that its account's listener has taken.
func (e *Engine) withKept(ctx context.Context, s *Snapshot, call tool.Call) (_ tool.Call, err error) {
	name, _ := tool.Split(call.Spec.Name)
	bot, deaf := s.gateway.Bot(name, call.Account)
	if deaf != nil || call.Spec.Properties()[keptParameter] == nil {
		return call, nil
	}
	number, _ := call.Arguments["offset"].(json.Number)
	offset, _ := number.Int64() // zero if there is none
	kept, err := e.Store.Triggers.Updates(ctx, bot.Name(), offset)
	call.Arguments = maps.Clone(call.Arguments)
	call.Arguments[keptParameter] = append([]any{}, kept...)
	return call, err
}
