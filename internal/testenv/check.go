package testenv

import (
	"strings"
	"testing"
	"time"
)

// OK fails the test on an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Holds requires each text in got, and of one that starts with ! its absence.
func Holds(t testing.TB, what, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if part, absent := strings.CutPrefix(text, "!"); strings.Contains(got, part) == absent {
			t.Errorf("%s: want %q in\n%.20000s", what, text, got)
		}
	}
}

// Eventually waits for something that gives no signal, such as a goroutine's end.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
