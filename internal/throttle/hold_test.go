package throttle_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/journal"
	"pawl/internal/service/mcp/mcptest"
	"pawl/internal/store"
	"pawl/internal/testenv"
	"pawl/internal/throttle"
)

func holds(t *testing.T, a *apptest.App, service string) (all []throttle.Hold) {
	list, err := a.Connections.Accounts(a.Ctx, app.None{})
	ok(t, err)
	for _, account := range list.Accounts {
		if account.Service == service {
			all = append(all, account.Holds...)
		}
	}
	return all
}

func failing(down *atomic.Bool) func(mcptest.Call) mcptest.Reply {
	down.Store(true)
	return func(c mcptest.Call) mcptest.Reply {
		if down.Load() && c.Arguments["reads"] == nil {
			return mcptest.Reply{Status: http.StatusServiceUnavailable}
		}
		return done(c)
	}
}

func doubts(t *testing.T, a *apptest.App) int { return census(t, a).Requests[journal.Doubt].Count }

func TestABreakerKeepsWritesUnsentUntilAProbeGetsThrough(t *testing.T) {
	t.Parallel()
	notices := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body strings.Builder
		_ = r.Write(&body)
		notices <- body.String()
	}))
	defer hook.Close()
	var down atomic.Bool
	channel := fmt.Sprintf("notify: {ops: {webhook: %q, secret: %s, events: [service]}}", hook.URL, strings.Repeat("A", 32))
	site, server := crm(t, apptest.Setup{Config: channel}, "concurrency: 1", failing(&down))
	a := site.Serve()
	a.Install("w", paying)
	start(t, a, "w", 200)
	if notice := <-notices; !strings.Contains(notice, "service.held") || !strings.Contains(notice, "pawl account release crm") {
		t.Errorf("the notice is %s", notice)
	}
	putAway(t, a, 195, 0)
	equal(t, "doubts", doubts(t, a), 5)
	is(t, a.Play(`steps: {look: {action: crm.look, with: {reads: true}}}`), journal.Succeeded)

	// Each restart finds the probe due.
	restart := func() {
		_, err := a.Engine.Store.Throttles.ChangeHold(store.Destination{Service: "crm", Account: "default"}, func(h *store.ServiceHold) []store.Write {
			h.ProbeAt = time.Now()
			return nil
		})
		ok(t, err)
		ok(t, a.Close())
		a = site.Serve()
	}
	restart()
	testenv.Eventually(t, "a probe has failed", func() bool { return doubts(t, a) == 6 })
	late := start(t, a, "w", 1)[0]
	awaitReason(t, a, late, "writes to crm keep failing")
	putAway(t, a, 195, 0)
	equal(t, "writes", len(server.Calls("pay")), 6)
	if h := holds(t, a, "crm"); len(h) != 1 || h[0].Cause != throttle.Breaker || !strings.Contains(h[0].Error, "503") || time.Until(h[0].Until) < 16*time.Second {
		t.Errorf("the holds are %+v", h)
	}
	scrape := httptest.NewRecorder()
	a.Engine.Telemetry.Metrics().ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/", nil))
	for _, line := range []string{`pawl_service_held{account="default",reason="breaker",service="crm"} 1`, `pawl_runs_queued{reason="service"} 195`} {
		equal(t, line, strings.Contains(scrape.Body.String(), line), true)
	}

	down.Store(false)
	restart()
	allEnd(t, a, []string{late})
	equal(t, "writes, doubts, holds and further notices", fmt.Sprint(len(server.Calls("pay")), doubts(t, a), holds(t, a, "crm"), len(notices)), "201 6 [] 0")
}

func TestOnlyFailuresInARowOpenABreaker(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	site, _ := crm(t, apptest.Setup{}, "", failing(&down))
	a := site.Open()
	for i := range 9 {
		down.Store(i != 4)
		a.Play(paying)
	}
	equal(t, "doubts and holds", fmt.Sprint(doubts(t, a), holds(t, a, "crm")), "8 []")
}

func TestRetryAfterHoldsTheCallsToOneHostAcrossARestart(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	var until atomic.Pointer[time.Time]
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch n := requests.Add(1); {
		case n == 1:
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusServiceUnavailable)
		case n == 4:
			until.Store(new(time.Now().Add(time.Second)))
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case n == 5 && time.Now().Before(*until.Load()):
			t.Error("a call came before its time")
		}
	}))
	defer busy.Close()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer other.Close()
	site := apptest.New(t, apptest.Setup{Config: fmt.Sprintf("network: {allow: [%q, %q]}", busy.Listener.Addr(), other.Listener.Addr())})
	get := func(url string) string { return `steps: {get: {action: http.get, with: {url: "` + url + `"}}}` }
	post := `steps: {post: {action: http.request, approval: false, with: {method: POST, url: "` + busy.URL + `"}}}`
	a := site.Serve()
	first := a.Launch(get(busy.URL))
	awaitReason(t, a, first, "http has asked for a pause")
	ok(t, a.Close())

	a = site.Serve()
	second := a.Launch(post)
	putAway(t, a, 2, 0)
	is(t, a.Play(get(other.URL)), journal.Succeeded)
	equal(t, "requests", requests.Load(), 1)
	if h := holds(t, a, "http"); len(h) != 1 || "http://"+h[0].Host != busy.URL || time.Until(h[0].Until) < 59*time.Minute {
		t.Errorf("the holds are %+v", h)
	}
	_, err := site.Open().Connections.ReleaseAccount(a.Ctx, app.AccountInput{Service: "http"})
	ok(t, err)
	allEnd(t, a, []string{first, second})

	is(t, a.Play(post), journal.Succeeded) // a 429 proves that the write was not made
	equal(t, "requests", requests.Load(), 5)
}
