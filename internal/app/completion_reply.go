package app

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
)

// RunFailed is the code of a completion whose run has failed.
const RunFailed fault.Code = "run-failed"

var errSettled = errors.New("the run has ended, or waits for long")

// Tell passes the reply on in pieces, until the run ends, asks, or waits for long. With live, it does so
// while the model writes. The usage is zero for a caller who may not see it.
func (c *Completion) Tell(ctx context.Context, live bool, say func(string) error) (machine.Usage, error) {
	out := &prose{say: say}
	for _, text := range c.opening {
		out.paragraph(text)
	}
	var x *store.Exchange
	err := c.chats.engine.Chats.Follow(ctx, c.caller.Person(), c.conversation, 0, func(u runner.ChatUpdate) error {
		switch {
		case u.Piece != nil && u.Piece.Run == c.Run && live:
			out.preview(u.Piece.Text, u.Piece.Restart)
		case u.Exchange != nil && u.Exchange.Run == c.Run:
			if x = u.Exchange; c.follow(x, out) {
				return errSettled
			}
		}
		return out.err
	})
	if !errors.Is(err, errSettled) {
		return machine.Usage{}, err
	}
	run, err := Runs(c.chats).Get(ctx, RunInput{ID: c.Run})
	if err != nil {
		return machine.Usage{}, err
	}
	if x.Status != journal.Failed {
		c.conclude(x, out)
	}
	// Many clients try again after any error, so a failure that follows a write never counts as told.
	if err = cmp.Or(out.close(), ctx.Err()); err == nil && x.Status.Ended() && (x.Status != journal.Failed || len(run.Writes) == 0) {
		err = c.chats.store.Receipts.Keep(toldReceipt(c.Run))
	}
	if err == nil && x.Status == journal.Failed {
		err = fault.New(RunFailed, "%s The cause is on the page of run %s.", x.Notice, c.Run)
	}
	return run.Usage, err
}

// follow passes on what the run has said meanwhile, and reports whether there is no more to wait for.
func (c *Completion) follow(x *store.Exchange, out *prose) bool {
	for _, aside := range x.Asides {
		if aside.Open && aside.Request == c.answered {
			return false // the run has yet to read the answer
		} else if aside.Request == "" && !c.said[aside.Text] {
			c.said[aside.Text] = true
			out.paragraph(aside.Text)
		}
	}
	return x.Status.Ended() || x.Notice != "" || openAside(x) != nil
}

func (c *Completion) conclude(x *store.Exchange, out *prose) {
	switch asked := openAside(x); {
	case x.Status.Ended():
		out.settle(x.Outcome())
		if len(x.Sources) > 0 {
			out.paragraph("Sources: " + strings.Join(x.Sources, "; "))
		}
		out.paragraph(c.question)
	case asked != nil:
		out.paragraph(asking(*asked))
	default:
		out.paragraph(x.Notice + " Write again later to get it. " + cite(waitingReference, x.Run))
	}
}

func openAside(x *store.Exchange) *journal.Aside {
	for i, aside := range x.Asides {
		if aside.Open {
			return &x.Asides[i]
		}
	}
	return nil
}
