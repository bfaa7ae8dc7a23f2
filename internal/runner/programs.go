package runner

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"pawl/internal/journal"
	"pawl/internal/machine"
)

// Many requests go through every published program, and would find none in a cache that lacks room for them all.
// So it is bounded by their stored size, which leaves room for thousands of the usual ones.
const (
	keptProgramBytes = 32 << 20
	keptPrograms     = 8 // whatever their size
)

// programs are the ones that were read last.
type programs struct {
	mu     sync.Mutex
	recent *simplelru.LRU[string, keptProgram]
	bytes  int
}

type keptProgram struct {
	*machine.Program
	bytes int
}

func newPrograms() *programs {
	p := &programs{}
	p.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ string, gone keptProgram) { p.bytes -= gone.bytes }) // its size is positive
	return p
}

func (p *programs) get(id string) *machine.Program {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept, _ := p.recent.Get(id)
	return kept.Program
}

func (p *programs) keep(id string, program *machine.Program, bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent.Remove(id) // another reader may have been quicker
	p.recent.Add(id, keptProgram{program, bytes})
	for p.bytes += bytes; p.bytes > keptProgramBytes && p.recent.Len() > keptPrograms; {
		p.recent.RemoveOldest()
	}
}

// Freeze stores a program for runs to keep, and returns its id.
func (r *Runner) Freeze(program *machine.Program) (string, error) {
	return r.store.PutProgram(journal.Marshal(program))
}

// Program returns a frozen program. New runs read it back too, so they see just what a restart would.
func (r *Runner) Program(ctx context.Context, id string) (*machine.Program, error) {
	if program := r.programs.get(id); program != nil {
		return program, nil
	}
	data, err := r.store.Program(ctx, id)
	if err != nil {
		return nil, err
	}
	program := &machine.Program{}
	if err := journal.Unmarshal(data, program); err != nil {
		return nil, fmt.Errorf("read definition %s: %w", id, err)
	}
	r.programs.keep(id, program, len(data))
	return program, nil
}
