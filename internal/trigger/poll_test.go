package trigger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/store/storetest"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

const (
	unpaged = `type: poll, action: v.list, with: {all: 1}, items: "{{ result.items }}", key: "{{ item.id }}"`
	paged   = `type: poll, action: v.list, items: "{{ result.items }}", key: "{{ item.id }}", pages: {next: {from: "{{ result.next }}"}, max: 4}`
	newest  = paged + ", order: newest_first"
)

func sqlite(t *testing.T) *store.Store {
	s, err := store.OpenSQLite(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

var errKilled = errors.New("killed")

// At each point in turn the poller dies, or stalls while another node makes a whole poll.
func TestAPollIsKilledOrOvertakenAtEachPoint(t *testing.T) {
	postgres := func(t *testing.T) *store.Store {
		s, err := store.OpenPostgres(t.Context(), storetest.StartPostgres(t).Database(t))
		must(t, err)
		t.Cleanup(func() { must(t, s.Close()) })
		return s
	}
	for name, open := range map[string]func(*testing.T) *store.Store{"SQLite": sqlite, "Postgres": postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := open(t)
			for _, c := range []story{
				{paged, "1", "4 3 2 1", "2 3 4"},
				{"type: app, on: v.mail", "1", "5 own 4 3:spam 2 1", "whole2 whole4 whole5"},
				{"type: app, on: v.update", "1", "1 2 3 4", "2 3 4"},
				{"type: app, on: v.row", "a:1 b:1 c:1", "b:2 a:1 a:1 d:1", "a:1 d:1"},
			} {
				for _, overtaken := range []bool{false, true} {
					points := 0
					for c.interrupt(t, s, points, overtaken) {
						points++
					}
					if points < 6 {
						t.Errorf("%s has only %d points", c.trigger, points)
					}
				}
			}
		})
	}
}

type story struct{ trigger, before, after, want string }

// interrupt reports whether the poll has that many points.
func (c story) interrupt(t *testing.T, s *store.Store, at int, overtaken bool) (reached bool) {
	r := newRig(t, s, c.trigger)
	r.shows(c.before, "")
	r.set(c.after)
	passed := 0
	r.point = func() {
		if passed++; passed != at+1 {
			return
		}
		if reached = true; !overtaken {
			panic(errKilled)
		}
		must(t, r.pollWith(r.another()))
	}
	func() {
		defer func() {
			if cause := recover(); cause != nil && cause != any(errKilled) {
				panic(cause)
			}
		}()
		if err := r.poll(); !errors.Is(err, store.ErrRetired) {
			must(t, err)
		}
	}()
	r.point = func() {}
	must(t, r.pollWith(r.another()))
	if got := strings.Join(r.started, " "); got != c.want {
		t.Fatalf("%s, at point %d, overtaken: %t: the runs are for %q, want %q", c.trigger, at, overtaken, got, c.want)
	}
	return reached
}

func TestWhatAPollTakesForNew(t *testing.T) {
	t.Parallel()
	s := sqlite(t)
	for name, test := range map[string]func(*testing.T){
		"the order is told from the list": func(t *testing.T) {
			r := newRig(t, s, unpaged)
			r.shows("", "")
			r.shows("10 9", "9 10")
			r.shows("y x 10 9", "x y")
			r.shows("w v", "v w")
			r.shows("v b a", "b a")
			r.shows("9 x", "")
		},
		"newest first reads only as far as the news": func(t *testing.T) {
			r := newRig(t, s, newest)
			r.shows("e d c b a", "")
			if r.shows("h g f e d c b a", "f g h"); r.reads != 2 {
				t.Errorf("%d pages were read", r.reads)
			}
			before := r.stored()
			if r.starts(""); r.reads != 1 || r.stored() != before {
				t.Errorf("a quiet poll read %d pages, and left %+v", r.reads, r.stored())
			}
			r.shows("a k j i h", "i j k") // a is pinned
		},
		"more than max pages wait until max is raised": func(t *testing.T) {
			r := newRig(t, s, newest)
			r.shows("0", "")
			r.set("9 8 7 6 5 4 3 2 1 0")
			r.fails("raise max")
			r.publish(strings.Replace(newest, "max: 4", "max: 5", 1) + ", every: 1h")
			r.starts("1 2 3 4 5 6 7 8 9")
		},
		"an old item that moves up into sight is not new": func(t *testing.T) {
			r := newRig(t, s, newest)
			r.shows("j i h g f e d c b a", "")
			r.shows("k l c b a", "l k")
			r.shows("c b a", "")
		},
		"another list is noted anew": func(t *testing.T) {
			r := newRig(t, s, unpaged)
			r.shows("a", "")
			r.publish(strings.Replace(unpaged, "all: 1", "all: 2", 1))
			r.shows("b c", "")
			r.shows("b c a", "a")
		},
		"rows are sorted, edited, inserted and removed": func(t *testing.T) {
			r := newRig(t, s, "type: app, on: v.row")
			r.shows("ann:1 bob:1", "")
			r.shows("bob:1 ann:paid", "")
			r.shows("ann:2 bob:1 ann:paid", "ann:2")
			r.shows("", "")
			r.poller = nil
			r.shows("ann:2 bob:1 ann:paid ann:1", "ann:1")
			r.shows("ann:1 ann:1 cy:1", "cy:1") // one of ann's rows was edited, and one removed
		},
		"dates order the runs, and keep old items out": func(t *testing.T) {
			r := newRig(t, s, unpaged+`, at: "{{ item.at }}"`)
			r.shows("", "")
			now := time.Now()
			r.items = []any{
				object{"id": "b", "text": "b", "at": number(int(now.Unix()) + 1)}, object{"id": "old", "text": "old", "at": "2001-01-01"},
				object{"id": "c", "text": "c", "at": number(int(now.UnixMilli()) + 3000)}, object{"id": "a", "text": "a", "at": now.Add(-time.Minute).Format(time.RFC3339)},
			}
			r.starts("a b c")
		},
		"since trails the last complete poll": func(t *testing.T) {
			r := newRig(t, s, strings.Replace(unpaged, "all: 1", `all: 1, since: "{{ since }}"`, 1))
			r.shows("", "")
			add := func(id string, after time.Duration) {
				r.items = append(r.items, object{"id": id, "text": id, "at": time.Now().Add(after).UTC().Format(time.RFC3339)})
			}
			add("old", -overlap-time.Minute)
			add("late", -overlap+time.Minute)
			r.starts("late")
			_, err := r.poller.once(t.Context(), time.Now().Add(time.Hour))
			must(t, err)
			add("behind", 0)
			add("ahead", time.Hour)
			r.starts("ahead")
		},
		"a backlog behind a cursor is noted whole, and a lost cursor is told of": func(t *testing.T) {
			r := newRig(t, s, "type: app, on: v.update")
			r.shows("1 2 3 4 5", "")
			r.shows("6", "6")
			r.outcome[""] = tool.Outcome{Status: tool.Rejected, Code: 410, Error: "gone"}
			r.fails("gone")
			clear(r.outcome)
			r.shows("7", "")
			if r.shows("8", "8"); !strings.Contains(r.stored().Refusal, "begins anew") {
				t.Errorf("its health is %+v", r.stored().TriggerHealth)
			}
		},
		"a bad item is discarded, and holds up no other": func(t *testing.T) {
			r := newRig(t, s, "type: app, on: v.mail")
			r.items = []any{object{"name": "x"}}
			r.fails("no item has a key")
			r.shows("0", "")
			r.outcome["1"], r.outcome["2"] = tool.Outcome{Status: tool.Rejected, Code: 404}, tool.Outcome{Status: tool.Rejected, Code: 401, Error: "wrong key"}
			r.set("4 3 2 :keyless 1 0")
			for range itemTries + 1 {
				r.fails("wrong key")
			}
			r.outcome["2"] = tool.Outcome{Status: tool.Unknown, Code: 500, Error: "broken"}
			for range itemTries - 1 {
				r.fails("broken")
			}
			if want := []string{"!1", "!:keyless"}; !slices.Equal(r.started, want) {
				t.Errorf("the runs so far are for %q", r.started)
			}
			if r.starts("!2 whole3 whole4"); len(r.last.Files) != 1 || string(r.last.Files[0].Data) != "4" {
				t.Errorf("the last run's files are %v", r.last.Files)
			}
		},
		"a tool that writes is not called": func(t *testing.T) {
			r := newRig(t, s, strings.Replace(unpaged, "v.list", "v.pay", 1))
			if r.fails("a trigger only reads"); r.reads != 0 {
				t.Error("it was called")
			}
		},
		"a sample is the newest item, and confirms nothing": func(t *testing.T) {
			r := newRig(t, s, "type: app, on: v.update")
			if _, err := r.Sample(t.Context(), r.workflow); fault.CodeOf(err) != fault.NotFound {
				t.Errorf("an empty list gives %v", err)
			}
			r.set("1 2")
			if item, err := r.Sample(t.Context(), r.workflow); fmt.Sprint(item, err, len(r.items), r.stored().Cursor) != "map[id:2 text:2] <nil> 2" {
				t.Errorf("the sample is %v, %v", item, err)
			}
		},
	} {
		t.Run(name, test)
	}
}

func TestOnlyOneWorkflowTakesAnAccountsUpdates(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), "type: app, on: v.update")
	_, err := r.Begin(t.Context(), r.workflow, r.stored())
	must(t, err)
	if _, err := r.Begin(t.Context(), r.workflow, store.Trigger{}); fault.CodeOf(err) != fault.Conflict {
		t.Errorf("a second one gets %v", err)
	}
}

func TestKeysAreBoundedAndThoseStillListedStay(t *testing.T) {
	defer func(kept int) { keptKeys = kept }(keptKeys)
	keptKeys = 3
	r := newRig(t, sqlite(t), unpaged)
	r.shows("stays", "")
	all := []string{digest("stays")}
	for i := range 20 {
		r.poller = nil
		r.shows(fmt.Sprint("stays ", i), fmt.Sprint(i))
		all = append(all, digest(fmt.Sprint(i)))
	}
	r.shows("17 18 19", "")
	if kept, err := r.Store.Triggers.Seen(t.Context(), r.id, all); err != nil || len(kept) > 2*keptKeys+2 {
		t.Errorf("%d keys are kept, %v", len(kept), err)
	}
	must(t, r.Store.Workflows.Remove(r.id, func(string) error { return nil }, store.AuditEntry{Action: "test"}))
	if kept, err := r.Store.Triggers.Seen(t.Context(), r.id, all); err != nil || len(kept) > 0 {
		t.Errorf("%d keys outlast their workflow, %v", len(kept), err)
	}
}

func TestAFailingPollBacksOffAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, sqlite(t), unpaged+", every: 10s")
		calls, began := make(chan string, 100), time.Now()
		r.outcome[""] = tool.Outcome{Status: tool.Rejected, Code: 401, Error: "HTTP 401"}
		seen := 0
		r.point = func() {
			if seen++; seen%2 == 1 {
				calls <- time.Since(began).String()
			} else if seen == 8 {
				clear(r.outcome)
			}
		}
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan struct{})
		go func() { defer close(ended); r.Run(ctx, func(workflow.TriggerType) bool { return true }) }()
		defer func() { stop(); <-ended }()

		time.Sleep(125 * time.Second)
		if health := r.stored().TriggerHealth; health.FailingSince.IsZero() || !strings.Contains(health.Error, "v.list: HTTP 401") || health.NextAt.Sub(began) != 150*time.Second {
			t.Errorf("while it fails: %+v", health)
		}
		time.Sleep(60 * time.Second)
		if health := r.stored().TriggerHealth; !health.FailingSince.IsZero() || health.CheckedAt.Sub(began) < 170*time.Second {
			t.Errorf("once it works: %+v", health)
		}
		var times []string
		for len(calls) > 0 {
			times = append(times, <-calls)
		}
		if got, want := strings.Join(times, " "), "0s 10s 30s 1m10s 2m30s 2m40s 2m50s 3m0s"; got != want {
			t.Errorf("it polled at %s, want %s", got, want)
		}
	})
}
