package throttle_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
)

func TestLimitsAndHoldsSpanNodes(t *testing.T) {
	t.Parallel()
	postgres := storetest.StartPostgres(t, "fsync=off")
	pair := func(t *testing.T, settings string, handle func(mcptest.Call) mcptest.Reply) (a, b *apptest.App) {
		site, _ := crm(t, apptest.Setup{DatabaseURL: postgres.Database(t)}, settings, handle)
		a, b = site.Serve(), site.Serve()
		a.Install("w", paying)
		return a, b
	}
	t.Run("concurrency", func(t *testing.T) {
		var calls arrivals
		step := make(chan struct{})
		a, b := pair(t, "concurrency: 3", calls.handle(func(c mcptest.Call) mcptest.Reply {
			<-step
			return done(c)
		}))
		ids := start(t, a, "w", 20)
		putAway(t, a, 17, 3)
		ids = append(ids, start(t, b, "w", 20)...)
		putAway(t, b, 37, 0)
		testenv.Eventually(t, "the second node has a place while the first has work left", func() bool {
			if b.Engine.Throttle.Loads()["crm"].UnderWay > 0 {
				return true
			}
			step <- struct{}{}
			time.Sleep(50 * time.Millisecond) // the time that a call takes
			return false
		})
		equal(t, "the first node has work left", a.Engine.Throttle.Loads()["crm"].Waiting > 0, true)
		close(step)
		allEnd(t, a, ids)
		calls.spaced(t, time.Time{}, 40, 0)
		equal(t, "calls at once", calls.most, 3)
	})
	t.Run("rate", func(t *testing.T) {
		var calls arrivals
		a, b := pair(t, "rate: 20/s", calls.handle(done))
		began := time.Now()
		allEnd(t, a, append(start(t, a, "w", 10), start(t, b, "w", 10)...))
		calls.spaced(t, began, 20, 50*time.Millisecond)
	})
	t.Run("breaker", func(t *testing.T) {
		var down atomic.Bool
		a, b := pair(t, "", failing(&down))
		for _, node := range []*apptest.App{a, b, a, b, a} {
			is(t, node.Play(paying), journal.Waiting)
		}
		testenv.Eventually(t, "the other node has heard", func() bool { return strings.Contains(b.Logged.String(), "keep failing") })
		held := b.Launch(paying)
		awaitReason(t, b, held, "keep failing")
		down.Store(false)
		_, err := a.Connections.ReleaseAccount(a.Ctx, app.AccountInput{Service: "crm"})
		ok(t, err)
		is(t, b.Until(held, "run_ended"), journal.Succeeded)
		equal(t, "doubts", doubts(t, a), 5)
	})
}
