package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"pawl/internal/config"
	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/secret"
	"pawl/internal/service/configured"
	"pawl/internal/store"
	"pawl/internal/value"
)

// followPause follows each look at the stored connections, since a busy database changes all the time.
const followPause = 100 * time.Millisecond

// A StoredConnection is one that an admin has set up.
type StoredConnection struct {
	*config.Stored
	By string
	At time.Time

	revision int64
}

// ETag differs after each change.
func (c StoredConnection) ETag() string { return strconv.FormatInt(c.revision, 36) }

// storedSet is all of them at one moment, oldest first.
type storedSet struct {
	stamp int64
	all   []StoredConnection
}

func (set storedSet) find(id config.ID) int {
	return slices.IndexFunc(set.all, func(c StoredConnection) bool { return c.ID == id })
}

// with returns the set with a connection put in, or removed if it has no settings.
func (set storedSet) with(c *config.Stored) storedSet {
	all := slices.Clone(set.all)
	switch i := set.find(c.ID); {
	case i < 0:
		all = append(all, StoredConnection{Stored: c})
	case c.Settings == nil:
		all = slices.Delete(all, i, i+1)
	default:
		all[i].Stored = c
	}
	return storedSet{all: all}
}

// merge lays the connections under the file's configuration, and has secrets redact their credentials.
func (set storedSet) merge(ctx context.Context, file *config.Config, secrets *secret.Resolver) (*config.Config, map[config.ID]error) {
	if len(set.all) == 0 {
		return file, nil
	}
	kinds, all := configured.ConfigKinds(), make([]*config.Stored, len(set.all))
	for i, c := range set.all {
		all[i] = c.Stored
		for _, credential := range kinds.Redactable(c.Stored) {
			_, _ = secrets.Secret(ctx, secret.Literal(credential)) // a literal always expands
		}
	}
	return file.With(all, kinds, file.Allowed(ctx, secrets))
}

// readStored reads the connections with their credentials. A snapshot holds those values, so that a call
// which is under way can never join a new key to an old address. Those in known are not read again.
func (e *Engine) readStored(ctx context.Context, known storedSet) (storedSet, error) {
	for {
		rows, err := e.Store.Connections.List(ctx)
		if err != nil || len(rows) == 0 {
			return storedSet{}, err
		}
		var set storedSet
		for _, row := range rows {
			c := StoredConnection{By: row.By, At: row.At, revision: row.Revision}
			if i := slices.IndexFunc(known.all, func(k StoredConnection) bool { return k.revision == row.Revision }); i >= 0 {
				c = known.all[i]
			} else if c.Stored, err = e.unseal(ctx, row); err != nil {
				return storedSet{}, err
			}
			set.stamp, set.all = set.stamp+row.Revision, append(set.all, c)
		}
		if stamp, err := e.Store.Connections.Stamp(ctx); err != nil || stamp == set.stamp { // or a secret may be of a later change
			return set, err
		}
	}
}

// unseal fails only if the database does. What else is wrong shows when the connection is merged.
func (e *Engine) unseal(ctx context.Context, row store.Connection) (*config.Stored, error) {
	c := &config.Stored{ID: config.ID{Section: config.Section(row.Section), Name: row.Name}, Credentials: map[string]string{}}
	if value.Unmarshal(row.Settings, &c.Settings) != nil || c.Settings == nil {
		c.Settings = map[string]any{}
	}
	for _, name := range c.OwnSecrets() {
		if credential, err := e.Vault.Get(ctx, name); err == nil {
			c.Credentials[name] = credential
		} else if fault.CodeOf(err) == fault.Internal {
			return nil, err
		}
	}
	return c, nil
}

// Current returns the settings with every change to a connection that any process has made by now. Snapshot
// is cheaper, and may lag by a moment.
func (e *Engine) Current(ctx context.Context) (*Snapshot, error) {
	stamp, err := e.Store.Connections.Stamp(ctx)
	if s := e.Snapshot(); err != nil || stamp == s.stored.stamp {
		return s, err
	}
	e.reconfiguring.Lock()
	defer e.reconfiguring.Unlock()
	old := e.Snapshot()
	if stamp == old.stored.stamp { // another caller was first
		return old, nil
	}
	stored, err := e.readStored(ctx, old.stored)
	if err == nil && stored.stamp != old.stored.stamp {
		err = e.replace(ctx, old.file, stored)
	}
	return e.Snapshot(), err
}

// caughtUp reports whether newer settings than these have taken their place, after a look at the database.
func (e *Engine) caughtUp(ctx context.Context, with *Snapshot) bool {
	now, _ := e.Current(ctx) // the old settings serve while the database is out of reach
	return now != with
}

// followStored keeps the snapshot up to date with other processes' changes, until ctx ends.
func (e *Engine) followStored(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		changed := e.Store.Changed()
		_, err := e.Current(ctx)
		if err != nil && !failing && ctx.Err() == nil && !errors.Is(err, store.ErrUnreachable) {
			e.Log.Error("read the connections", "error", err)
		}
		var again <-chan time.Time
		if failing = err != nil; failing {
			again = time.After(time.Second)
		}
		select {
		case <-ctx.Done():
		case <-again:
		case <-changed:
			delay.Sleep(ctx, followPause)
		}
	}
}

// Stored returns the stored connections, oldest first, also those that are not in use. Callers do not change them.
func (s *Snapshot) Stored() []StoredConnection { return s.stored.all }

// Problem says why a stored connection is not in use, unless that is because pawl.yaml has one of its name.
func (s *Snapshot) Problem(id config.ID) error { return s.problems[id] }

// logProblems tells of those that the snapshot before did not have, which may be nil.
func (e *Engine) logProblems(s, before *Snapshot) {
	for id, problem := range s.problems {
		if before == nil || before.problems[id] == nil {
			e.Log.Warn("a stored connection is not in use: mend it with `pawl connect change`", "connection", id.String(), "error", problem)
		}
	}
}
