package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pawl/internal/engine"
	"pawl/internal/evaluation"
	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// EvaluateInput starts an evaluation of a workflow's text, or of a stored workflow.
type EvaluateInput struct {
	Source
	Workflow string   `json:"workflow,omitempty"`
	Versions []int    `json:"versions,omitempty"` // of Workflow, with 0 for its draft, which is the default
	Models   []string `json:"models,omitempty"`   // each takes the place of all of the workflow's own
	Judge    string   `json:"judge,omitempty"`    // the model that grades, if not the default one

	Cases    *evaluation.File  `json:"cases,omitempty"`     // a CSV, XLSX or test file
	Files    []evaluation.File `json:"files,omitempty"`     // the mails and other files that it names
	FromRuns int               `json:"from_runs,omitempty"` // in place of Cases: how many of the newest runs in which people decided a call

	Key string `json:"-" header:"Idempotency-Key"`
}

// Start checks the workflow, the models and every case, and starts an evaluation.
func (a Evaluations) Start(ctx context.Context, in EvaluateInput) (*Evaluation, error) {
	return once(ctx, a.store, "/evaluations\n", in.Key, in, a.start, func(id string) (*Evaluation, error) { return a.Get(ctx, EvaluationInput{ID: id}) })
}

func (a Evaluations) start(ctx context.Context, in EvaluateInput) (*Evaluation, error) {
	caller, err := authorize(ctx, evaluate, nil)
	switch {
	case err != nil:
		return nil, err
	case (in.Workflow == "") == (in.Source.Source == ""):
		return nil, invalid("give either a stored workflow or a source")
	case in.Workflow == "" && len(in.Versions) > 0:
		return nil, invalid("only a stored workflow has versions: give its name in place of a file")
	case (in.Cases == nil) == (in.FromRuns == 0):
		return nil, invalid("give either a file of cases, or a number of runs to make them from")
	case in.FromRuns < 0 || in.FromRuns > evaluation.MaxCases:
		return nil, invalid("an evaluation takes 1 to %d runs", evaluation.MaxCases)
	case len(in.Models) > evaluation.MaxCandidates || len(in.Versions) > evaluation.MaxCandidates:
		return nil, invalid("an evaluation takes at most %d combinations of model and version", evaluation.MaxCandidates)
	case slices.Contains(in.Models, ""):
		return nil, invalid("a model's name is empty")
	}
	now := time.Now()
	n := engine.NewEvaluation{
		ID: store.NewID(now), Models: in.Models,
		Plan: evaluation.Plan{Judge: cmp.Or(in.Judge, "default"), Starter: caller.Name, StartedAt: now.UTC().Truncate(time.Millisecond)},
	}
	draft, err := a.texts(ctx, in, &n)
	if err != nil {
		return nil, err
	}
	trial, err := a.cases(ctx, in, &n, draft)
	for i := range n.Texts {
		if n.Texts[i].Program == nil && err == nil {
			n.Texts[i].Program, err = a.engine.Compile(ctx, draft, trial)
		}
	}
	if err != nil {
		return nil, err
	}
	n.Audit = making(ctx, n.ID, "evaluation.start", n.ID, map[string]any{"workflow": n.Workflow, "cases": len(n.Cases)})
	if err := a.engine.Evaluations.Start(ctx, n); err != nil {
		return nil, err
	}
	return a.Get(ctx, EvaluationInput{ID: n.ID})
}

// texts adds the workflow's texts. It returns the draft or file among them, which cannot be compiled before the cases' mocks are known.
func (a Evaluations) texts(ctx context.Context, in EvaluateInput, n *engine.NewEvaluation) (draft *workflow.Document, err error) {
	if in.Workflow == "" {
		n.Texts = []engine.Evaluated{{Hash: store.Digest([]byte(in.Source.Source))}}
		if draft = a.engine.Parse(in.File, []byte(in.Source.Source)); draft.Workflow != nil {
			n.Workflow = Runs(a).runsKey(ctx, draft.Workflow.Name, true)
		}
		return draft, nil
	}
	stored, err := a.store.Workflows.Get(ctx, in.Workflow, true)
	if err != nil {
		return nil, err
	}
	if n.Workflow = stored.ID; len(in.Versions) == 0 {
		in.Versions = []int{0}
	}
	for _, number := range in.Versions {
		if number == 0 {
			edition, err := a.store.Workflows.Draft(ctx, stored.ID)
			if err != nil {
				return nil, err
			}
			draft, n.Texts = a.engine.ParseStored(stored.ID, edition.Source), append(n.Texts, engine.Evaluated{Hash: edition.Hash})
			continue
		}
		version, err := a.store.Workflows.Version(ctx, stored.ID, number)
		if err != nil {
			return nil, err
		}
		program, err := a.runner.Program(ctx, version.Program)
		if err != nil {
			return nil, err
		}
		n.Texts = append(n.Texts, engine.Evaluated{Version: number, Hash: version.Hash, Program: program})
	}
	return draft, nil
}

// cases adds the cases, and returns the terms on which the draft is checked.
func (a Evaluations) cases(ctx context.Context, in EvaluateInput, n *engine.NewEvaluation, draft *workflow.Document) (t engine.Trial, err error) {
	var versions []*workflow.Workflow
	for _, text := range n.Texts {
		if text.Program != nil {
			versions = append(versions, text.Program.Workflow)
		} else if err := parsed(draft); err != nil {
			return t, err
		} else {
			versions = append(versions, draft.Workflow)
		}
	}
	if in.Cases == nil {
		n.Cases, err = a.decided(ctx, n.Workflow, in.FromRuns)
		return t, err
	}
	n.Plan.Source = cmp.Or(in.Cases.Name, "cases.csv")
	set, err := evaluation.Read(n.Plan.Source, in.Cases.Content, engine.FormOf(versions...), evaluation.Among(in.Files))
	if err != nil {
		return t, err
	}
	n.Cases = set.Cases
	return engine.TrialOf(set, evaluation.Among(in.Files))
}

// parsed refuses a text whose fields cannot be relied on.
func parsed(doc *workflow.Document) error {
	if checked := (engine.Checked{Diagnostics: engine.Problems(doc, doc.Diagnostics)}); !checked.OK() {
		return &engine.Unfit{Diagnostics: checked.Diagnostics}
	}
	return nil
}

// decided makes cases of a workflow's newest runs in which people decided a call.
func (a Evaluations) decided(ctx context.Context, workflow string, count int) (cases []*evaluation.Case, _ error) {
	for before, bytes := "", 0; len(cases) < count; {
		ids, err := a.store.Evaluations.DecidedRuns(ctx, workflow, before, count-len(cases))
		if err != nil {
			return nil, err
		} else if len(ids) == 0 {
			break
		}
		for _, before = range ids {
			c, err := a.caseOf(ctx, before)
			if err != nil && fault.CodeOf(err) != fault.NotFound { // the retention may just have taken it
				return nil, err
			} else if c != nil {
				cases, bytes = append(cases, c), bytes+len(value.Encode(c))
			}
			if bytes > evaluation.MaxBytes {
				return nil, fault.New(fault.TooLarge, "these runs hold more data than an evaluation takes: ask for at most %d", len(cases)-1)
			}
		}
	}
	if cases == nil {
		return nil, invalid("nobody has approved, edited or denied a call in a real run of %s, so there is nothing to make cases from", workflow)
	}
	return cases, nil
}

func (a Evaluations) caseOf(ctx context.Context, run string) (*evaluation.Case, error) {
	loaded, err := a.runner.Load(ctx, run)
	if err != nil {
		return nil, err
	}
	recording, err := machine.Record(run, loaded.Program, a.engine.Snapshot().Limits, loaded.Events)
	if err != nil {
		return nil, err
	}
	input, err := Runs(a).portable(ctx, loaded, recording)
	if err != nil {
		return nil, err
	}
	return evaluation.FromRun(recording, input, loaded.Program), nil
}
