package trigger

import (
	"context"
	"sync"
	"time"

	"pawl/internal/delay"
	"pawl/internal/service"
	"pawl/internal/service/mail"
)

// clockSkew is how far a mail server's clock may be behind.
const clockSkew = time.Hour

// WatchReplies follows the inbox of each account from which a run awaits a reply, until ctx ends. It keeps
// no cursor: a reply reaches a run once, however often it is read.
func (k *Keeper) WatchReplies(ctx context.Context) {
	if k.Catalog.Demo(mail.Name) {
		return
	}
	var working sync.WaitGroup
	defer working.Wait()
	names, _ := k.Catalog.Accounts(mail.Name)
	for _, name := range append(names, "") { // a workflow need not name its account
		if account, err := k.Catalog.Account(mail.Name, name); err == nil && account.Watcher != nil {
			working.Go(func() { k.watchInbox(ctx, name, account.Watcher) })
		}
	}
}

// watchInbox begins again whenever a run takes up a thread whose replies may have been passed over.
func (k *Keeper) watchInbox(ctx context.Context, account string, watcher service.Watcher) {
	var lastJoined time.Time
	var stop func()
	end := func() {
		if stop != nil {
			stop()
			stop = nil
		}
	}
	defer end()
	for ; ctx.Err() == nil; delay.Sleep(ctx, time.Second) {
		since, joined, err := k.Store.Signals.Awaited(ctx, account)
		if err != nil {
			continue // the database's troubles are logged by all who use it
		}
		if since.IsZero() || joined.After(lastJoined) {
			end()
		}
		if lastJoined = joined; stop == nil && !since.IsZero() {
			stop = k.readReplies(ctx, watcher, since.Add(-clockSkew))
		}
	}
}

func (k *Keeper) readReplies(ctx context.Context, watcher service.Watcher, since time.Time) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		watcher.Watch(ctx, service.Watch{
			Since: since,
			Wants: func(head []byte) bool { return len(mail.Answered(head)) > 0 },
			Deliver: func(a service.Arrival) error {
				_, err := k.Reply(ctx, &a)
				return err
			},
			Moved: func(string) error { return nil },
			Health: func(err error) {
				if err != nil {
					k.Log.Warn("look for the replies that runs wait for", "error", k.describe(err))
				}
			},
		})
	})
	return func() {
		cancel()
		watching.Wait()
	}
}
