package engine

import (
	"context"
	"slices"
	"strconv"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/sample"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// Samples finds the real values around a draft's steps, and tries a step alone. Each sample is read
// from a run: the workflow's last, or a test run that is kept for it.
type Samples struct {
	engine *Engine
	read   *lru.Cache[string, *machine.Samples] // by run and last event
}

func newSamples(e *Engine) Samples {
	read, _ := lru.New[string, *machine.Samples](64)
	return Samples{e, read}
}

// A history is what a workflow's samples are found by.
type history struct {
	kept    []store.Sample // newest first
	renames []store.Rename
}

func (s Samples) history(ctx context.Context, id string) (h history, err error) {
	if h.kept, err = s.engine.Store.Samples.List(ctx, id); err == nil {
		h.renames, err = s.engine.Store.Samples.Renames(ctx, id)
	}
	return h, err
}

// follow returns what a name of some time is now.
func (h history) follow(name workflow.Name, then time.Time) workflow.Name {
	for _, r := range h.renames {
		if r.At.After(then) {
			name = r.Follow(name)
		}
	}
	return name
}

func (h history) nameOf(kept store.Sample) workflow.Name { return h.follow(kept.Of, kept.At()) }

func followed[V any](h history, then time.Time, fields bool, byName map[string]V) map[string]V {
	out := make(map[string]V, len(byName))
	for name, v := range byName {
		if now := h.follow(workflow.Name{Field: fields, Name: name}, then).Name; now != name {
			out[now] = v
		} else if _, taken := out[name]; !taken { // by one that was renamed to it
			out[name] = v
		}
	}
	return out
}

// Around returns the values around a site of a workflow's draft.
func (s Samples) Around(ctx context.Context, id string, site workflow.Site) (*sample.Sample, error) {
	h, err := s.history(ctx, id)
	if err != nil {
		return nil, err
	}
	sources, err := s.last(ctx, h, store.RunFilter{Workflow: id})
	if err != nil {
		return nil, err
	}
	for _, kept := range h.kept {
		of := h.nameOf(kept)
		leads := slices.ContainsFunc(site.Before, func(e workflow.Earlier) bool { return e.ID == of.Name })
		if of.Field && site.Fields[of.Name] == nil || !of.Field && of.Name != site.ID && !leads {
			continue
		}
		source, err := s.kept(ctx, kept, of)
		if fault.CodeOf(err) == fault.NotFound { // a later try has just replaced it
			continue
		} else if err != nil {
			return nil, err
		}
		source.Passes = withFields(h, source.Passes, source.At)
		sources = append(sources, source)
	}
	slices.SortStableFunc(sources, func(a, b *sample.Source) int { return b.At.Compare(a.At) })
	around := sample.Around(site, sources)
	if around.Pass == nil && site.Step != nil {
		around.Take(s.real(ctx, h, id, site))
	}
	return around, nil
}

// real returns a step's pass in the last run that was no test, if there is one to be had.
func (s Samples) real(ctx context.Context, h history, id string, site workflow.Site) (*machine.Sample, *sample.Source) {
	sources, _ := s.last(ctx, h, store.RunFilter{Workflow: id, Test: new(false)})
	return sample.Latest(site.ID, site.Step, sources)
}

// last returns the newest run that a filter finds, if any. One that the trigger's filters discarded is only the last resort.
func (s Samples) last(ctx context.Context, h history, filter store.RunFilter) ([]*sample.Source, error) {
	filter.Limit = 20
	runs, err := s.engine.Store.Runs(ctx, filter)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	run := runs[max(0, slices.IndexFunc(runs, func(r *store.Run) bool { return r.Status != journal.Discarded }))]
	samples, err := s.of(ctx, run)
	if err != nil {
		return nil, err
	}
	source, then := &sample.Source{Run: run.ID, Samples: *samples}, run.StartedAt
	if run.Version > 0 {
		if version, err := s.engine.Store.Workflows.Version(ctx, run.Workflow, run.Version); err == nil {
			then = version.At
		}
	}
	source.Fields, source.Inputs = followed(h, then, true, source.Fields), followed(h, then, false, source.Inputs)
	source.Passes = withFields(h, followed(h, then, false, source.Passes), then)
	return []*sample.Source{source}, nil
}

// withFields returns passes whose fields have the names of today.
func withFields(h history, passes map[string]*machine.Sample, then time.Time) map[string]*machine.Sample {
	out := make(map[string]*machine.Sample, len(passes))
	for id, pass := range passes {
		out[id] = new(*pass)
		out[id].Fills = followed(h, then, true, pass.Fills)
	}
	return out
}

// kept returns the one sample that a run is kept for, under a name.
func (s Samples) kept(ctx context.Context, kept store.Sample, as workflow.Name) (*sample.Source, error) {
	run, err := s.engine.Store.Run(ctx, kept.Run)
	if err != nil {
		return nil, err
	}
	samples, err := s.of(ctx, run)
	if err != nil {
		return nil, err
	}
	source := &sample.Source{Run: run.ID, ByHand: true, Samples: machine.Samples{Start: samples.Start, At: samples.At}}
	if as.Field {
		source.Fields = map[string]value.Cell{as.Name: samples.Fields[kept.Of.Name]}
	} else if pass := samples.Passes[samples.Start.From]; pass != nil {
		source.Passes = map[string]*machine.Sample{as.Name: pass}
	}
	return source, nil
}

func (s Samples) of(ctx context.Context, run *store.Run) (*machine.Samples, error) {
	key := run.ID + " " + strconv.Itoa(run.Seq)
	if samples, ok := s.read.Get(key); ok {
		return samples, nil
	}
	samples, err := s.engine.Runner.Samples(ctx, *run)
	if err == nil {
		s.read.Add(key, samples)
		time.AfterFunc(5*time.Minute, func() { s.read.Remove(key) }) // it may be large
	}
	return samples, err
}

// Forget deletes all that has been tried and given for a workflow.
func (s Samples) Forget(ctx context.Context, id string) error {
	kept, err := s.engine.Store.Samples.List(ctx, id)
	if err != nil {
		return err
	}
	return s.engine.Store.Samples.Remove(kept)
}

// supersede deletes the samples of whose step or field there is a newer one.
func (s Samples) supersede(ctx context.Context, id string) error {
	h, err := s.history(ctx, id)
	if err != nil {
		return err
	}
	seen := map[workflow.Name]bool{}
	return s.engine.Store.Samples.Remove(slices.DeleteFunc(h.kept, func(kept store.Sample) bool {
		newest := !seen[h.nameOf(kept)]
		seen[h.nameOf(kept)] = true
		return newest
	}))
}

// Renames lists what saving a text renames in a workflow's draft. That includes a new step which was tried under another id.
func (s Samples) Renames(ctx context.Context, id string, doc *workflow.Document) []workflow.Rename {
	draft, err := s.engine.Store.Workflows.Draft(ctx, id)
	if err != nil || doc.Workflow == nil {
		return nil
	}
	old := s.engine.ParseStored(id, draft.Source)
	renames, added := doc.Changes(old)
	kept, _ := s.engine.Store.Samples.List(ctx, id)
	at := slices.IndexFunc(kept, func(k store.Sample) bool { return !k.Of.Field })
	if len(added) != 1 || at < 0 || kept[at].At().Before(draft.At) {
		return renames
	}
	tried := kept[at].Of
	step := doc.Workflow.Site(added[0]).Step
	if step == nil || old.Workflow.Site(tried.Name).Step != nil || doc.Workflow.Site(tried.Name).Step != nil {
		return renames
	}
	if run, err := s.engine.Runner.Load(ctx, kept[at].Run); err == nil && run.Program.Workflow.Steps[0].Kind() == step.Kind() {
		renames = append(renames, workflow.Rename{Was: tried, To: added[0]})
	}
	return renames
}
