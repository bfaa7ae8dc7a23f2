package runner

import (
	"strconv"
	"testing"

	"pawl/internal/machine"
)

func TestProgramsAreKeptByTheirSize(t *testing.T) {
	for bytes, want := range map[int]int{4 << 10: 5000, 1 << 20: 32, 9 << 20: keptPrograms} {
		p := newPrograms()
		for i := range 10_000 { // each twice
			p.keep(strconv.Itoa(i/2), &machine.Program{}, bytes)
		}
		if kept := p.recent.Len(); kept != want || p.get("4999") == nil {
			t.Errorf("of %d bytes each, %d are kept; want the newest %d", bytes, kept, want)
		}
	}
}
