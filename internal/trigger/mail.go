package trigger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pawl/internal/fault"
	"pawl/internal/service/mail"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

func (k *Keeper) account(w *workflow.Workflow) (*mail.Account, error) {
	if k.Catalog.Demo(mail.Name) {
		return nil, fault.New(fault.Invalid, "an email trigger needs a mail account with imap: add one under services.mail in pawl.yaml")
	}
	account, err := k.Catalog.Account(mail.Name, cmp.Or(w.Trigger.Account, w.Accounts[mail.Name]))
	switch {
	case err != nil:
		return nil, fault.New(fault.Invalid, "the trigger's account: %v", err)
	case account.Settings["imap"] == "":
		return nil, fault.New(fault.Invalid, "an email trigger reads mail over IMAP: set %s.imap in pawl.yaml", account.Path)
	}
	return mail.NewAccount(account.Setup), nil
}

func (l *live) watch(ctx context.Context, w *workflow.Workflow) error {
	account, err := l.account(w)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	account.Watch(ctx, mail.Watch{
		Folder: w.Trigger.Folder, Cursor: l.stored.Cursor, Poll: account.Poll(),
		Deliver: func(a mail.Arrival) error {
			return l.fire(ctx, Event{Key: a.Identity, Checkpoint: l.checkpoint(a.Cursor, time.Time{}), Mail: &a})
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
