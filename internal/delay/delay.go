// Package delay holds the waits of loops that poll, or try again.
package delay

import (
	"context"
	"time"
)

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Backoff returns first, doubled for each earlier failure, but no more than most.
func Backoff(first time.Duration, failures int, most time.Duration) time.Duration {
	for ; failures > 0 && first < most; failures-- {
		first *= 2
	}
	return min(first, most)
}
