// Package progress shows a run as it moves: a line for each thing that is done, and below those,
// what is under way.
package progress

import (
	"context"
	"slices"
	"sync"
	"time"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/delay"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/workflow"
)

const beat = 100 * time.Millisecond

// Options say what a Board shows.
type Options struct {
	OnlyPlans  bool               // show nothing but the graph of each plan that starts
	Definition *workflow.Workflow // if it is known, tasks are listed before they start
}

// A Board follows one run from its first event. It is safe for concurrent use.
type Board struct {
	screen  *screen.Screen
	stop    context.CancelFunc
	stopped <-chan struct{}
	working sync.WaitGroup

	mu      sync.Mutex
	story   *story
	changed chan struct{} // closed and replaced at each event
	held    bool          // a question has the screen
	open    []*offer
}

// An offer is an open request.
type offer struct {
	seq      int
	request  journal.Request
	withdraw context.CancelFunc // nil until it is offered as it now stands
}

// Show starts to show a run. The caller closes the board.
func Show(ctx context.Context, client *api.Client, run string, s *screen.Screen, o Options) *Board {
	b := &Board{screen: s, story: newStory(o, s.Animated()), changed: make(chan struct{})}
	ctx, b.stop = context.WithCancel(ctx)
	b.stopped = ctx.Done()
	b.working.Go(func() {
		defer b.stop()
		// Following ends with the run, which may be about to be resumed.
		for client.Follow(ctx, app.EventsInput{ID: run, After: b.story.seq}, b.take) == nil && delay.Sleep(ctx, beat) {
			continue
		}
	})
	b.working.Go(func() {
		for delay.Sleep(ctx, beat) {
			b.draw(true)
		}
	})
	return b
}

// Close prints what is left to print.
func (b *Board) Close() {
	b.stop()
	b.working.Wait()
	if b.draw(false); b.story.said && !b.story.onlyPlans {
		b.screen.Say()
	}
}

// CatchUp returns once the board has taken this many events, or can take no more.
func (b *Board) CatchUp(events int) {
	b.await(nil, func() bool { return b.story.seq >= events })
}

// await reports whether ready, which it calls under the lock, came true in time.
func (b *Board) await(done <-chan struct{}, ready func() bool) bool {
	for {
		b.mu.Lock()
		ok, changed := ready(), b.changed
		b.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-done:
			return false
		case <-b.stopped:
			return false
		}
	}
}

// Offer waits for a request that has not been offered as it stands, and gives ask the screen for
// it. The context that ask gets ends when the request is decided or changed. Offer reports whether
// there was a request.
func (b *Board) Offer(ctx context.Context, ask func(context.Context, journal.Request)) bool {
	open, withdraw := context.WithCancel(ctx)
	defer withdraw()
	var request journal.Request
	found := ctx.Err() == nil && b.await(ctx.Done(), func() bool {
		at := slices.IndexFunc(b.open, func(o *offer) bool { return o.withdraw == nil })
		if at >= 0 {
			b.render(false)
			request, b.open[at].withdraw, b.held = b.open[at].request, withdraw, true
		}
		return at >= 0
	})
	if found {
		ask(open, request)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.held = false
	}
	return found
}

func (b *Board) take(update runner.Update) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.story.hear(update.Text)
	for _, entry := range update.Entries {
		b.story.take(entry)
		b.track(entry)
	}
	close(b.changed)
	b.changed = make(chan struct{})
	return nil
}

func (b *Board) track(entry runner.Entry) {
	switch data := entry.Data.(type) {
	case *journal.RequestOpened:
		if !data.Request.Withheld {
			b.open = append(b.open, &offer{seq: entry.Seq, request: data.Request})
		}
	case *journal.RequestAnswered, *journal.RequestWithdrawn:
		at := slices.IndexFunc(b.open, func(o *offer) bool { return o.seq == entry.Of })
		if at < 0 {
			return
		}
		o := b.open[at]
		if o.withdraw != nil {
			o.withdraw()
			o.withdraw = nil
		}
		answered, ok := data.(*journal.RequestAnswered)
		if ok {
			o.request.Take(answered.Answer)
		}
		if !ok || o.request.Answer != nil {
			b.open = slices.Delete(b.open, at, at+1)
		}
	}
}

func (b *Board) draw(live bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.held {
		b.render(live)
	}
}

func (b *Board) render(live bool) {
	b.screen.Print(b.story.lines...)
	b.story.lines = nil
	if live {
		b.screen.Live(b.story.underWay(time.Now())...)
	} else {
		b.screen.Live()
	}
}
