package notify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/journal"
	"pawl/internal/store"
	"pawl/internal/throttle"
)

// The events of which people are notified.
const (
	eventRequest    = "request"
	eventReminder   = "reminder"
	eventEscalation = "escalation"
	eventFailure    = "failure"
	eventTrigger    = "trigger"
	eventService    = "service"
	eventTest       = "test"
)

// Appending queues a notice of each new request that is not for a visitor, and of the run's failure.
func (c *Courier) Appending(run *store.Run, events []journal.Event) (writes []store.Write) {
	if run.Test || len(c.wakes) == 0 {
		return nil
	}
	for i, e := range events {
		n := store.Notice{At: e.At, Workflow: run.Workflow, Run: run.ID}
		if opened, ok := e.Body.(*journal.RequestOpened); ok && (!journal.Stranger(opened.Request.Starter) || !opened.Request.ForSender()) {
			n.ID, n.Event, n.Request = opened.Request.ID+"-request", eventRequest, opened.Request.ID
			writes = append(writes, c.route(n, auth.Audience(&opened.Request))...)
		} else if _, ok := e.Body.(*journal.RequestWithdrawn); ok {
			writes = append(writes, c.updates(journal.RequestID(run.ID, e.Of), "withdrawn", e.At)...)
		} else if ended, ok := e.Body.(*journal.RunEnded); ok && ended.Status == journal.Failed {
			n.ID, n.Event, n.Error = fmt.Sprintf("%s-%d-failure", run.ID, run.Seq+1+i), eventFailure, ended.Error
			writes = append(writes, c.route(n, nil)...)
		}
	}
	return writes
}

// Answering queues a notice of a reminder or an escalation. Any other answer updates the request's posts.
func (c *Courier) Answering(r *journal.Request, number int, a journal.Answer, now time.Time) ([]store.Write, error) {
	event := map[journal.Decision]string{journal.Remind: eventReminder, journal.Escalate: eventEscalation}[a.Decision]
	if r.Test || len(c.wakes) == 0 {
		return nil, nil
	} else if event == "" {
		return c.updates(r.ID, strconv.Itoa(number), now), nil
	}
	run, err := c.Store.Run(context.Background(), r.Run)
	if err != nil {
		return nil, err
	}
	n := store.Notice{ID: fmt.Sprintf("%s-%s-%d", r.ID, event, number), Event: event, At: now, Workflow: run.Workflow, Run: r.Run, Request: r.ID, Next: a.Next}
	return c.route(n, auth.Audience(r)), nil
}

// BreakerOpened queues a notice that an account's writes are being held. It is for admins, and of no workflow.
func (c *Courier) BreakerOpened(h store.ServiceHold) []store.Write {
	n := store.Notice{
		ID: fmt.Sprintf("%.8x-%d-service", sha256.Sum224(fmt.Append(nil, h.Destination)), h.OpenedAt.UnixMilli()), Event: eventService, At: h.OpenedAt,
		Service: throttle.Label(store.Destination{Service: h.Service, Account: h.Account}), Host: h.Host, Error: &journal.Error{Code: throttle.Breaker, Message: h.Problem},
	}
	return c.route(n, []string{string(auth.Admin)})
}

// route queues a notice for each channel that wants it. A request's comes with its audience.
func (c *Courier) route(n store.Notice, audience []string) (writes []store.Write) {
	takes := func(wanted []string, given ...string) bool {
		return len(wanted) == 0 || len(given) == 0 || slices.ContainsFunc(given, func(g string) bool {
			return slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, g) })
		})
	}
	for name, ch := range c.Config.Notify {
		if takes(ch.Events, n.Event) && takes(ch.Workflows, n.Workflow) && takes(ch.Audience, audience...) {
			writes = append(writes, n.Queue(name, c.Queued))
		}
	}
	return writes
}
