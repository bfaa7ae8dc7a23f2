package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/sample"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Try is a wish to sample one site of a draft.
type Try struct {
	Workflow string // its id
	Document *workflow.Document
	Site     workflow.Site
	By       string
}

// Give keeps values, or a saved mail, as the samples of their fields. The trigger adds what it would.
func (s Samples) Give(ctx context.Context, t Try, given Values, mail []byte) error {
	snapshot, w := s.engine.Snapshot(), t.Document.Workflow
	idle, names := w.Idle(t.Site), slices.Sorted(maps.Keys(t.Site.Fields))
	if typed := given.Typed["payload"]; len(typed) == 1 && w.Trigger.Type == workflow.Webhook { // its form is filled from it
		if payload, err := value.Decode([]byte(typed[0])); err == nil {
			input := map[string]any{}
			maps.Copy(input, given.Input)
			input["payload"], given = payload, Values{input, maps.Clone(given.Typed)}
			delete(given.Typed, "payload")
		}
	}
	var err error
	if mail != nil || t.Site.ID == "" || given.Input["payload"] != nil && t.Site.Flow == "" {
		if given, _, err = snapshot.withEvent(w, given, mail); err != nil {
			return err
		}
	}
	writes, err := snapshot.fill(idle, names, given)
	if err != nil {
		return err
	} else if len(writes) == 0 {
		return invalid("no value was given")
	}
	var held []workflow.Name
	for _, write := range writes {
		held = append(held, workflow.Name{Field: true, Name: write.Field})
	}
	if _, err = s.run(ctx, t, &machine.Program{Workflow: idle}, journal.RunStarted{Fields: writes}, held...); err != nil {
		return err
	}
	return s.supersede(ctx, t.Workflow)
}

// Alone returns the program of a site's step by itself. The error is an *Unfit if that has errors.
func (s Samples) Alone(ctx context.Context, doc *workflow.Document, site workflow.Site) (*machine.Program, error) {
	checked, program := s.engine.Check(ctx, doc.Alone(site))
	trigger := doc.Part(workflow.Path{"trigger"})
	checked.Diagnostics = slices.DeleteFunc(checked.Diagnostics, func(p Problem) bool {
		_, within := trigger.Locate(p.Diagnostic)
		return within && p.Step == "" || p.Severity != workflow.Error
	})
	if !checked.OK() {
		return program, &Unfit{checked.Diagnostics}
	}
	return program, nil
}

// Try makes a test run of one step, from the values before it, and returns them with what came of it.
// A try that gives nothing leaves the earlier sample.
func (s Samples) Try(ctx context.Context, t Try) (*sample.Sample, error) {
	program, err := s.Alone(ctx, t.Document, t.Site)
	if err != nil {
		return nil, err
	}
	site := t.Site
	around, err := s.Around(ctx, t.Workflow, site)
	if err != nil {
		return nil, err
	}
	start, err := s.opening(ctx, site, around)
	if err != nil {
		return nil, err
	}
	start.From, start.Mocks = site.Step.ID, mocksOfTry(program, around)
	of := workflow.Name{Name: site.ID}
	run, err := s.run(ctx, t, program, start, of)
	if err != nil {
		return nil, err
	}
	kept := store.Sample{Run: run.ID, Of: of}
	source, err := s.kept(ctx, kept, of)
	if err != nil {
		return nil, err
	}
	pass := cmp.Or(source.Passes[site.ID], &machine.Sample{Error: unfinished(run), At: run.UpdatedAt})
	if around.Take(pass, source); !sample.Gave(pass) {
		source.Run = ""
		return around, s.engine.Store.Samples.Remove([]store.Sample{kept})
	}
	return around, s.supersede(ctx, t.Workflow)
}

func unfinished(run *machine.Run) *journal.Error {
	if len(run.Requests) > 0 {
		return &journal.Error{Message: "it needs a person's answer, which only a test run of the workflow can wait for"}
	}
	return cmp.Or(run.Error, &journal.Error{Message: cmp.Or(run.Queued, "it did not finish")})
}

// opening starts a run with the fields of a sample. Their marks come along, and so do their files.
func (s Samples) opening(ctx context.Context, site workflow.Site, around *sample.Sample) (start journal.RunStarted, err error) {
	start.Uploads = map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(around.Fields)) {
		v, mark := around.Fields[name], around.Marks[name]
		if field := site.Fields[name]; field.Collect { // a start adds to its default
			preset, _ := field.Default.([]any)
			if entries, _ := v.([]any); len(entries) >= len(preset) && value.Equal(entries[:len(preset)], append([]any{}, preset...)) {
				v = entries[len(preset):]
			}
		}
		start.Fields = append(start.Fields, journal.Write{Field: name, Value: v, Mark: mark})
		for _, file := range value.StoredIn(nil, v) {
			for _, source := range around.Used { // a file that none of them has is made up, or gone
				if _, has := start.Uploads[file.ID]; has {
					break
				}
				data, err := s.engine.Store.RunFile(ctx, source.Run, file.ID)
				if err == nil {
					start.Uploads[file.ID], start.Files = data, append(start.Files, tool.File{Stored: file, Mark: mark})
				} else if fault.CodeOf(err) != fault.NotFound {
					return start, err
				}
			}
		}
	}
	return start, nil
}

// mocksOfTry mocks every write. Whoever tries a step approves those, and what the step itself would ask
// them. What an agent wants to read with an approval is not approved unseen.
func mocksOfTry(program *machine.Program, around *sample.Sample) *journal.Mocks {
	mocks := &journal.Mocks{Tools: map[string]journal.Replies[journal.ToolMock]{}, Answers: map[string]journal.Replies[journal.AnswerMock]{}}
	tools, steps := map[string]bool{}, map[string]bool{}
	collectNames(program, tools, steps)
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if spec := program.FindTool(name); spec.Writes() {
			mock := journal.ToolMock{Declared: true}
			if spec.Result == nil && around.Tool == name { // what it gave before is all that is known of it
				mock = journal.ToolMock{Result: around.Result}
			}
			mocks.Tools[name] = append(mocks.Tools[name], mock)
			mocks.Answers["*"] = append(mocks.Answers["*"], journal.AnswerMock{Tool: name, Decision: journal.Approve})
		}
	}
	for step := range program.Workflow.AllSteps() {
		if step.Agent == nil {
			mocks.Answers[step.ID] = journal.Replies[journal.AnswerMock]{{Decision: journal.Approve}}
		}
	}
	for _, source := range around.Used {
		mocks.Request = cmp.Or(source.Start.Request, mocks.Request)
	}
	return mocks
}

// run makes a test run that holds samples, and returns it as it was when it ended or could not go on.
func (s Samples) run(ctx context.Context, t Try, program *machine.Program, start journal.RunStarted, holds ...workflow.Name) (*machine.Run, error) {
	e := s.engine
	start.Test, start.ByHand, start.Starter = true, true, t.By
	watcher, err := e.Runs.Start(ctx, program, runner.Launch{Workflow: t.Workflow, Start: start, With: []store.Write{e.Store.Samples.Holding(t.Workflow, holds...)}})
	if err != nil {
		return nil, err
	}
	defer watcher.Close()
	run, err := watcher.Await(ctx, func(s machine.Summary) bool { return s.Open == 0 && !s.WakesAt.IsZero() })
	if err != nil || run.Status.Ended() {
		return run, err
	}
	// Nobody is left to see it on, since no list shows it.
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := e.Runs.Stop(lasting, &store.Run{ID: run.ID}, t.By); err != nil {
		return nil, err
	}
	e.Runner.Wake(run.ID)
	_, err = watcher.Await(lasting, func(machine.Summary) bool { return true })
	return run, cmp.Or(ctx.Err(), err)
}
