package apptest

import (
	"sync"
	"testing"
	"time"
)

// A Gate holds a server's calls up until the test lets them go.
type Gate struct {
	t       testing.TB
	arrived chan struct{}
	open    chan struct{}
	once    sync.Once
}

// NewGate returns a closed gate, which opens by itself when the test ends.
func NewGate(t testing.TB) *Gate {
	return &Gate{t: t, arrived: make(chan struct{}, 1<<20), open: make(chan struct{})}
}

// Pass returns once the gate is open.
func (g *Gate) Pass() {
	g.arrived <- struct{}{}
	select {
	case <-g.open:
	case <-g.t.Context().Done():
	}
}

// Await returns once n more calls have arrived.
func (g *Gate) Await(n int) {
	g.t.Helper()
	limit := time.After(patience)
	for ; n > 0; n-- {
		select {
		case <-g.arrived:
		case <-limit:
			g.t.Fatalf("%d calls never came", n)
		}
	}
}

// Open lets every call go, now and later.
func (g *Gate) Open() { g.once.Do(func() { close(g.open) }) }
