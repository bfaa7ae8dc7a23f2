package mail

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"pawl/internal/delay"
	"pawl/internal/service"
	"pawl/internal/value"
)

// poll returns the account's time between looks at a quiet folder, or zero if it sets none.
func (a *Account) poll() time.Duration {
	poll, _ := value.ParseDuration(a.setup.Settings["poll"]) // the configuration has checked it
	return time.Duration(poll)
}

// Begin returns the cursor after a folder's newest mail, or "" if previous is already one of that
// folder. If the server cannot be asked now, the cursor goes by the time.
func (a *Account) Begin(ctx context.Context, folder, previous string) (string, error) {
	f := &follower{Watch: service.Watch{Folder: cmp.Or(folder, inbox), Moved: func(string) error { return nil }}, account: a}
	_ = value.Unmarshal([]byte(previous), &f.at)
	name, err := f.name(ctx)
	if err != nil || f.at.Folder == name {
		return "", err
	}
	now := time.Now()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	f.session = a.join(f.Folder, cmp.Or(a.poll(), time.Minute))
	defer a.leave(f.session, f.Folder)
	if f.place(ctx) == nil {
		return f.at.String(), nil
	}
	return since(name, now).String(), nil
}

// Watch follows a folder until ctx ends, over IDLE where the server has it, and connects again
// after any error. It marks nothing as read. All watches of a folder share one connection.
func (a *Account) Watch(ctx context.Context, w service.Watch) {
	w.Folder, w.Poll = cmp.Or(w.Folder, inbox), cmp.Or(w.Poll, a.poll(), time.Minute)
	f := &follower{Watch: w, account: a}
	_ = value.Unmarshal([]byte(w.Cursor), &f.at)
	for {
		err := f.follow(ctx)
		if ctx.Err() != nil {
			return
		}
		// Gmail ends a session when its token expires. If more is wrong, the next one fails.
		if expired := a.setup.Tokens != nil && f.worked; !expired {
			w.Health(err)
		}
		f.worked = false
		pause := delay.Backoff(min(time.Second, w.Poll), min(f.failures, 8), 5*w.Poll)
		f.failures++
		if !delay.Sleep(ctx, pause) {
			return
		}
	}
}

type follower struct {
	service.Watch
	account  *Account
	session  *session
	at       cursor
	failures int
	worked   bool // this connection has read the folder to its end
}

func (f *follower) follow(ctx context.Context) error {
	f.session = f.account.join(f.Folder, f.Poll)
	defer f.account.leave(f.session, f.Folder)
	if err := f.place(ctx); err != nil {
		return err
	}
	for {
		news := f.session.news()
		if err := f.catchUp(ctx); err != nil {
			return err
		}
		f.Health(nil)
		f.worked = true
		if err := f.session.await(ctx, news); err != nil {
			return fmt.Errorf("wait for mail: %w", err)
		}
		f.failures = 0
	}
}

// name returns what a cursor calls the folder.
func (f *follower) name(ctx context.Context) (string, error) {
	user, err := f.account.user(ctx)
	return user + " " + f.Folder, err
}

// place opens the folder, and makes the cursor fit it.
func (f *follower) place(ctx context.Context) error {
	name, err := f.name(ctx)
	if err != nil {
		return err
	}
	at, moved := f.at, true
	if at.Folder == "" && !f.Since.IsZero() {
		at = since(name, f.Since)
	}
	err = f.session.do(ctx, func(m *mailbox) error {
		folder, err := f.session.open(m, f.Folder)
		switch {
		case err != nil:
			return err
		case at.Folder != name:
			var last imap.SeqSet
			if n := folder.NumMessages; n > 0 {
				last.AddRange(n-min(n, batch)+1, n)
			}
			newest, err := m.heads(last)
			at = begin(name, folder.UIDValidity, newest)
			return err
		case at.Validity != folder.UIDValidity:
			at = at.renumbered(folder.UIDValidity)
		default:
			moved = false
		}
		return nil
	})
	if err != nil || !moved {
		return err
	}
	return f.move(at)
}

// read asks something of the follower's folder. Only that holds the connection up, and never what a
// workflow does with a mail.
func read[T any](ctx context.Context, f *follower, ask func(*mailbox) (T, error)) (T, error) {
	var answer, none T
	s, folder, validity := f.session, f.Folder, f.at.Validity
	err := s.do(ctx, func(m *mailbox) (err error) {
		if err = s.turnTo(m, folder, validity); err == nil {
			answer, err = ask(m)
		}
		return err
	})
	if err != nil {
		return none, err
	}
	return answer, nil
}

func (f *follower) move(to cursor) error {
	if err := f.Moved(to.String()); err != nil {
		return err
	}
	f.at = to
	return nil
}

const batch = 100

func (f *follower) catchUp(ctx context.Context) error {
	criteria := &imap.SearchCriteria{UID: []imap.UIDSet{{{Start: f.at.UID + 1}}}}
	if !f.at.Floor.IsZero() {
		criteria.Since = f.at.Floor.AddDate(0, 0, -2) // servers compare days, each in a zone of its own
	}
	uids, err := read(ctx, f, func(m *mailbox) ([]imap.UID, error) { return m.find(criteria) })
	if err != nil {
		return err
	}
	// A range that ends in * always holds the last mail, even one below its start.
	uids = slices.DeleteFunc(uids, func(uid imap.UID) bool { return uid <= f.at.UID })
	for some := range slices.Chunk(uids, batch) {
		heads, err := read(ctx, f, func(m *mailbox) ([]stored, error) { return m.heads(imap.UIDSetNum(some...)) })
		if err != nil {
			return err
		}
		skipped := f.at
		for _, head := range heads {
			if f.at.old(head) || f.Wants != nil && !f.Wants(head.data) {
				skipped.UID = head.uid
			} else if err := f.deliver(ctx, head); err != nil {
				return err
			} else {
				skipped = f.at
			}
		}
		if skipped.UID > f.at.UID {
			if err := f.move(skipped); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *follower) deliver(ctx context.Context, head stored) error {
	limit, next := int64(f.account.setup.Config.Limits.FileBytes), f.at.past(head)
	arrival := service.Arrival{Cursor: next.String(), Raw: head.data, Size: head.size, Received: head.received, TooLarge: head.size > limit}
	if !arrival.TooLarge {
		whole, err := read(ctx, f, func(m *mailbox) ([]stored, error) {
			return m.fetch(imap.UIDSetNum(head.uid), imap.PartSpecifierNone, limit+1)
		})
		if err != nil || len(whole) == 0 {
			return err
		}
		// Exchange only estimates a mail's size.
		if arrival.TooLarge = int64(len(whole[0].data)) > limit; !arrival.TooLarge {
			arrival.Raw = whole[0].data
		}
	}
	arrival.Identity = identity(head, arrival.Raw)
	if err := f.Deliver(arrival); err != nil {
		return err
	}
	f.at, f.failures = next, 0
	return nil
}
