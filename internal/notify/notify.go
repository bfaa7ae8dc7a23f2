// Package notify tells people of requests and failures. It sends what the store's outbox holds, at
// least once. Nothing that it sends is a credential: a button counts only by who presses it.
package notify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pawl/internal/config"
	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/gateway"
	"pawl/internal/journal"
	"pawl/internal/secret"
	"pawl/internal/service/attempt"
	"pawl/internal/service/mail"
	"pawl/internal/store"
	"pawl/internal/tool"
)

const (
	sendTime  = 30 * time.Second // for one attempt
	closeTime = 10 * time.Second // for all that is due when the process ends
	// Lifetime is how long a notice is tried.
	Lifetime = 3 * 24 * time.Hour
)

// Options hold what a Courier works with.
type Options struct {
	Config  *config.Config
	Store   *store.Store
	Gateway *gateway.Gateway
	Secrets *secret.Resolver
	Log     *slog.Logger
}

// A Courier empties the outbox, each channel on its own.
type Courier struct {
	Options
	wakes map[string]chan struct{} // by channel
	bots  map[string]*gateway.Bot  // of the channels that have one

	starting sync.Once
	working  sync.WaitGroup
	closing  chan struct{}
	abort    context.CancelFunc
	next     atomic.Pointer[Courier] // see HandOver
	serving  *sync.Map               // a mutex by channel, shared with the couriers before and after
}

// New returns a courier for the configured channels, which makes notices as a store.Hook. Sending
// begins with the first Queued.
func New(o Options) *Courier {
	c := &Courier{Options: o, wakes: map[string]chan struct{}{}, closing: make(chan struct{}), abort: func() {}, serving: &sync.Map{}}
	c.bots = map[string]*gateway.Bot{}
	for name, ch := range o.Config.Notify {
		c.wakes[name] = make(chan struct{}, 1)
		if bot, err := o.Gateway.Bot(ch.Service, ch.Account); err == nil {
			c.bots[name] = bot
		}
	}
	for _, bot := range o.Gateway.Bots() { // each has a channel for its conversations
		c.wakes[bot.Name()], c.bots[bot.Name()] = make(chan struct{}, 1), bot
	}
	return c
}

// Queued has every channel look at the outbox. From then on it sends notices, whichever process made
// them, until Close.
func (c *Courier) Queued() {
	if next := c.next.Load(); next != nil {
		next.Queued()
		return
	}
	c.start()
	for _, wake := range c.wakes {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

func (c *Courier) start() {
	c.starting.Do(func() {
		var ctx context.Context
		ctx, c.abort = context.WithCancel(context.Background())
		for name := range c.wakes {
			c.working.Go(func() { c.serve(ctx, name) })
		}
	})
}

// HandOver takes the place of Close when the channels change. It leaves every notice to a courier that
// is not yet in use, but for those that are being sent, which Wait waits for.
func (c *Courier) HandOver(next *Courier) {
	next.serving = c.serving
	c.next.Store(next)
	started := true
	c.starting.Do(func() { started = false })
	close(c.closing)
	if started {
		next.Queued()
	}
}

// Wait returns once a courier that has handed over sends nothing more.
func (c *Courier) Wait() {
	c.working.Wait()
	c.abort()
}

// Close sends what is due, for a short while, and leaves the rest in the outbox.
func (c *Courier) Close() {
	c.starting.Do(func() {})
	close(c.closing)
	defer time.AfterFunc(closeTime, c.abort).Stop()
	c.Wait()
}

func (c *Courier) serve(ctx context.Context, name string) {
	// A claim keeps only other processes off, so the courier before this one has to finish first.
	lock, _ := c.serving.LoadOrStore(name, &sync.Mutex{})
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	for last := false; ctx.Err() == nil && c.next.Load() == nil; {
		changed := c.Store.Changed()
		claim, next, err := c.Store.Outbox.Claim(ctx, name, 2*sendTime)
		if claim != nil {
			if err = c.take(ctx, name, claim); err == nil {
				continue
			}
		}
		if err != nil && ctx.Err() == nil {
			c.Log.Error("use the outbox", "channel", name, "error", err)
			next, changed = time.Now().Add(5*time.Second), nil
		}
		if last {
			return
		}
		select {
		case <-c.wakes[name]:
		case <-changed:
		case <-time.After(time.Until(cmp.Or(next, time.Now().Add(time.Minute)))):
		case <-c.closing:
			last = true
		}
	}
}

var errNobody = errors.New("nobody whom it is for has a mail address: give users one, or the channel a `to`")

// take ends a claim. Its error is the store's.
func (c *Courier) take(ctx context.Context, name string, claim *store.Claim) error {
	switch claim.Event {
	case eventUpdate:
		return c.update(ctx, name, claim)
	case eventReply:
		return c.reply(ctx, name, claim)
	}
	m, err := c.read(ctx, claim.Notice)
	if err != nil {
		return c.failed(name, claim, err)
	}
	if m == nil {
		return claim.Replace()
	}
	if held, err := c.holdBack(ctx, name, claim, m); held {
		return err
	}
	to := []string{claim.To}
	if claim.To == "" {
		if to, err = c.recipients(ctx, name, m.request); err != nil {
			return c.failed(name, claim, err)
		}
	}
	// The program that started the run might answer a notice with another mail.
	if to = slices.DeleteFunc(to, func(address string) bool { return tool.NamesAddress(address, m.origin.start.AutomaticSenders) }); len(to) == 0 {
		return claim.Replace()
	}
	if len(to) > 1 { // so that one bad address keeps it from nobody else, and nobody gets it twice
		copies := make([]store.Notice, len(to))
		for i := range copies {
			copies[i] = claim.Notice
			copies[i].ID, copies[i].To = fmt.Sprint(claim.ID, "-", i+1), to[i]
		}
		return claim.Replace(copies...)
	}
	if c.bots[name] != nil && m.request != nil {
		return c.show(ctx, name, claim, to[0], m)
	}
	if err := c.send(ctx, name, to[0], m); err != nil {
		return c.failed(name, claim, err)
	}
	return claim.Delivered()
}

// failed tries again even after a refusal, since the operator may yet mend a token or an address.
func (c *Courier) failed(name string, claim *store.Claim, cause error) error {
	problem, e := c.describe(cause), attempt.Of(cause)
	c.Log.Warn("a notice was not sent", "channel", name, "notice", claim.ID, "error", problem)
	// The channel rests only briefly, so that one notice which always fails holds up no others.
	now, asked := time.Now(), min(e.Wait, 24*time.Hour)
	again := max(delay.Backoff(time.Second, claim.Attempts, time.Hour), asked)
	pause := max(delay.Backoff(time.Second, claim.Failures, time.Minute), asked)
	if errors.Is(cause, errNobody) || errors.Is(cause, mail.ErrRecipient) || claim.Event == eventReply && e.Status == tool.Rejected && asked == 0 {
		pause = 0
	}
	return claim.Failed(problem, now.Add(again), now.Add(pause), now.Add(-Lifetime))
}

func (c *Courier) describe(err error) string {
	return fmt.Sprintf("%.1000s", printable(c.Secrets.Redact(err.Error())))
}

// Test is Try, after which the notices that wait follow if it works.
func (c *Courier) Test(ctx context.Context, name string) ([]string, error) {
	to, err := c.Try(ctx, name)
	if err != nil {
		return nil, err
	}
	defer c.Queued()
	return to, c.Store.Outbox.ChannelWorks(name)
}

// Try sends a test notice at once, and returns to whom. It leaves the outbox alone.
func (c *Courier) Try(ctx context.Context, name string) ([]string, error) {
	now := time.Now()
	m := &message{Notice: store.Notice{ID: store.NewID(now) + "-test", Event: eventTest, At: now}}
	recipients, err := c.recipients(ctx, name, nil)
	for _, to := range recipients {
		err = errors.Join(err, c.send(ctx, name, to, m))
	}
	if err != nil {
		return nil, errors.New(c.describe(err))
	}
	return slices.DeleteFunc(recipients, func(to string) bool { return to == "" }), nil
}

// TriggerUnhealthy notes that a workflow's trigger has been failing, blocked or in a loop since a time.
// Further reports with the same time make no further notice within the Lifetime.
func (c *Courier) TriggerUnhealthy(workflow string, since time.Time, cause error) error {
	code := string(fault.CodeOf(cause))
	if code != store.TriggerBlocked && code != store.TriggerLoop {
		code = "trigger"
	}
	n := store.Notice{
		ID: fmt.Sprintf("%.8x-%d-%s", sha256.Sum224([]byte(workflow)), since.Unix(), code), Event: eventTrigger, At: since, Workflow: workflow,
		Error: &journal.Error{Code: code, Message: c.describe(cause)},
	}
	return c.Store.Outbox.Add(c.route(n, nil), Lifetime)
}
