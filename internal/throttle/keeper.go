package throttle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"pawl/internal/delay"
	"pawl/internal/store"
)

const (
	// lookEvery bounds how often the store is read for other processes' sake.
	lookEvery = 100 * time.Millisecond
	// idleAfter is how long a pool must be unused to be forgotten, with its lease.
	idleAfter = 30 * time.Second
)

func (t *Throttle) askStore() {
	select {
	case t.kick <- struct{}{}:
	default:
	}
}

// A keeper does a throttle's work in the store, on one goroutine.
type keeper struct {
	*Throttle
	buriedAt time.Time // when it last looked for the leases of dead processes
}

func (t *Throttle) keep(ctx context.Context, changed <-chan struct{}) {
	k := keeper{Throttle: t}
	var again <-chan time.Time
	for idle, last := time.Tick(idleAfter), time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-idle:
			k.complain(ctx, k.forgetIdle())
			continue
		case <-changed:
			changed, again = nil, time.After(time.Until(last.Add(lookEvery)))
			continue
		case <-t.holdEnds():
		case <-t.kick:
		case <-again:
		}
		changed, again, last = t.options.Store.Changed(), nil, time.Now()
		unsettled, err := k.sync(ctx)
		if k.complain(ctx, err); err != nil {
			delay.Sleep(ctx, time.Second) // whatever asked may ask again at once
		}
		if unsettled || err != nil {
			again = time.After(lookEvery)
		}
	}
}

func (k *keeper) complain(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		k.options.Log.Warn("agree on the services' limits", "error", err)
	}
}

// holdEnds returns a channel for when the next pause ends or probe is due, or nil. It first lets
// those calls go whose time has come, so that no moment falls between two looks.
func (t *Throttle) holdEnds() <-chan time.Time {
	t.mu.Lock()
	defer t.unlock()
	var times []time.Time
	for _, h := range t.holds {
		times = append(times, h.Until, h.ProbeAt)
	}
	now := time.Now()
	t.dispatchAll()
	if times = slices.DeleteFunc(times, now.After); len(times) == 0 {
		return nil
	}
	return time.After(time.Until(slices.MinFunc(times, time.Time.Compare)))
}

// sync brings memory and the store into agreement. It reports whether places are being shared with
// another process, and so need another look soon.
func (k *keeper) sync(ctx context.Context) (unsettled bool, err error) {
	if err := cmp.Or(k.readHolds(ctx), k.claimProbes()); err != nil {
		return false, err
	}
	k.mu.Lock()
	pools := slices.DeleteFunc(slices.Collect(maps.Values(k.pools)), func(p *pool) bool { return !p.leased })
	k.unlock()
	if len(pools) == 0 {
		return false, nil
	}
	if time.Since(k.buriedAt) > time.Second {
		k.buriedAt = time.Now()
		if err := k.store.EndDeadLeases(ctx); err != nil {
			return false, err
		}
	}
	leases, err := k.store.Leases(ctx)
	if err != nil {
		return false, err
	}
	for _, pool := range pools {
		shared, err := k.lease(pool, leases[pool.name])
		if err = cmp.Or(err, k.reserve(pool)); err != nil {
			return false, err
		}
		unsettled = unsettled || shared
	}
	return unsettled, nil
}

// lease gives up the places that others are owed, and takes those that are free. A process alone
// takes them all, and then commits nothing more.
func (k *keeper) lease(pool *pool, leases []store.Lease) (unsettled bool, err error) {
	own := slices.IndexFunc(leases, func(l store.Lease) bool { return l.Own })
	if own < 0 {
		own, leases = len(leases), append(leases, store.Lease{Own: true})
	}
	stored, othersHave := leases[own], -leases[own].Places
	for _, l := range leases {
		othersHave += l.Places
	}

	k.mu.Lock()
	bid := store.Bid{Pool: pool.name, Limit: pool.pace.Concurrency}
	bid.Wanted = min(max(pool.peak, pool.inUse+pool.queue.Len()), bid.Limit)
	leases[own].Wanted = bid.Wanted
	bid.UpTo = bid.Limit - owedToOthers(leases, bid.Limit, time.Now())
	// Memory goes down before the store does, and up after it.
	pool.places = min(pool.places, bid.UpTo, stored.Places)
	bid.Keep = max(pool.places, pool.inUse)
	pool.peak, pool.lacking = 0, pool.lacking && pool.queue.Len() > 0
	k.unlock()

	shared := len(leases) > 1
	places := max(bid.Keep, min(bid.UpTo, bid.Limit-othersHave))
	if places != stored.Places || bid.Wanted != stored.Wanted && (shared || stored.Places == 0) {
		if places, err = k.store.Lease(bid); err != nil {
			return false, err
		}
	}
	k.mu.Lock()
	defer k.unlock()
	pool.places = min(places, bid.UpTo, pool.pace.Concurrency)
	k.dispatch(pool)
	return shared || places != bid.Limit, nil
}

// owedToOthers shares a limit out evenly, giving no process more than it wants. What cannot be
// divided goes round by the second.
func owedToOthers(leases []store.Lease, limit int, now time.Time) (owed int) {
	first := int(now.Unix() % int64(len(leases)))
	leases = slices.Concat(leases[first:], leases[:first])
	slices.SortStableFunc(leases, func(a, b store.Lease) int { return a.Wanted - b.Wanted })
	for i, l := range leases {
		left := len(leases) - i
		share := min(l.Wanted, (limit+left-1)/left)
		if limit -= share; !l.Own {
			owed += share
		}
	}
	return owed
}

// reserve gets a pool its next turns, if a call waits for one.
func (k *keeper) reserve(pool *pool) error {
	k.mu.Lock()
	was := pool.turns
	k.unlock()
	if !was.wanted {
		return nil
	}
	// A changed rate owes nothing to the old one.
	from, err := k.store.Reserve(fmt.Sprint(pool.name, " ", was.interval), was.next, was.length())
	k.mu.Lock()
	defer k.unlock()
	if err == nil && pool.turns.interval == was.interval {
		pool.turns = turns{interval: was.interval, next: from, until: from.Add(was.length())}
		pool.turns.expires = pool.turns.until.Add(max(time.Since(from), 0))
		k.dispatch(pool)
	}
	return err
}

// forgetIdle keeps a crawl of many hosts from filling the memory.
func (k *keeper) forgetIdle() error {
	var leased []string
	k.mu.Lock()
	for key, pool := range k.pools {
		if !pool.touched && pool.inUse == 0 && pool.queue.Len() == 0 {
			if delete(k.pools, key); pool.leased {
				leased = append(leased, pool.name)
			}
		}
		pool.touched = false
	}
	k.unlock()
	if leased == nil {
		return nil
	}
	return k.store.EndLeases(leased)
}
