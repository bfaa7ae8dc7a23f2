package trigger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/service/mail"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

func init() {
	sources[workflow.Email] = source{lacks: (*Keeper).lacksMailbox, begin: (*Keeper).beginMail, run: (*live).watch}
}

func (k *Keeper) lacksMailbox(_ context.Context, w *workflow.Workflow) error {
	_, err := k.watcher(w)
	return err
}

func (k *Keeper) watcher(w *workflow.Workflow) (service.Watcher, error) {
	if k.Catalog.Demo(mail.Name) {
		return nil, fault.New(fault.Invalid, "an email trigger needs a mail account with imap: connect one, or add services.mail to pawl.yaml")
	}
	account, err := k.Catalog.Account(mail.Name, cmp.Or(w.Trigger.Account, w.Accounts[mail.Name]))
	if err != nil {
		return nil, fault.New(fault.Invalid, "the trigger's account: %v", err)
	}
	if account.Watcher != nil {
		return account.Watcher, nil
	}
	return nil, fault.New(fault.Invalid, "an email trigger reads mail over IMAP: set %s.imap %s", account.Path, account.Where())
}

func (k *Keeper) beginMail(ctx context.Context, w *workflow.Workflow, previous store.Trigger) (string, error) {
	watcher, err := k.watcher(w)
	if err != nil {
		return "", err
	}
	return watcher.Begin(ctx, w.Trigger.Folder, previous.Cursor)
}

func (l *live) watch(ctx context.Context, w *workflow.Workflow) error {
	watcher, err := l.watcher(w)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watcher.Watch(ctx, service.Watch{
		Folder: w.Trigger.Folder, Cursor: l.stored.Cursor,
		Deliver: func(a service.Arrival) error {
			if taken, err := l.Reply(ctx, &a); err != nil {
				return err
			} else if taken {
				return l.move(l.checkpoint(a.Cursor, time.Time{}))
			}
			return l.fire(ctx, Event{Key: a.Identity, Checkpoint: l.checkpoint(a.Cursor, time.Time{}), At: a.Received, Mail: &a})
		},
		Moved: func(cursor string) error { return l.move(l.checkpoint(cursor, time.Time{})) },
		Health: func(err error) {
			if errors.Is(err, store.ErrRetired) {
				stop(err)
			} else {
				l.report(ctx, l.stored.Activation, err)
			}
		},
	})
	return context.Cause(ctx)
}
