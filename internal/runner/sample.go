package runner

import (
	"cmp"
	"context"

	"pawl/internal/machine"
	"pawl/internal/store"
)

// sampledEvents bounds the reading of a long run, whose first steps then have samples.
const sampledEvents = 8 * foldSize

// Samples reads the values that went through a run.
func (r *Runner) Samples(ctx context.Context, run store.Run) (*machine.Samples, error) {
	program, err := r.Program(ctx, run.Program)
	if err != nil {
		return nil, err
	}
	run.Seq = min(run.Seq, sampledEvents)
	head := &Loaded{batches: r.batches(ctx, &run, 0)}
	samples, err := machine.Sampled(run.ID, program, head.Journal())
	return samples, cmp.Or(head.failure, err)
}
