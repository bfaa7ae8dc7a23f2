package app

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/tool"
	"pawl/internal/trial"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Trial makes a run a test run: it writes nothing, asks only its starter and skips its waits.
type Trial struct {
	Test  bool           `json:"test,omitempty"`
	Mocks *journal.Mocks `json:"mocks,omitempty"`
	// Catalog holds the tools of services that a run with mocks is to do without.
	Catalog []*tool.Spec `json:"catalog,omitempty"`
	trial.Course
}

// byHand returns the first event of a run that a person starts.
func (a *App) byHand(caller *auth.Caller, program *machine.Program, given Values, mail []byte, t Trial) (start journal.RunStarted, err error) {
	switch w := program.Workflow; {
	case !t.Test && t.Mocks != nil:
		return start, invalid("mocks go only with a test run: set test to true")
	case t.Mocks == nil && t.Catalog != nil:
		return start, invalid("a catalog goes only with mocks")
	case !t.Test && t.Course != (trial.Course{}):
		return start, invalid("event, from and until go only with a test run: set test to true")
	case t.From == "":
		start, err = a.opening(w, given, mail)
		if t.Event && fault.CodeOf(err) == fault.Invalid && (eventFields{w.Fields, start.Fields}).is(w.Trigger.When, false) {
			err = nil // as for a post to a webhook
		}
	case t.Event || mail != nil:
		return start, invalid("from leaves the trigger out, so it goes with neither event nor mail")
	default:
		start.Fields, err = a.fill(w, slices.Sorted(maps.Keys(w.Fields)), given)
	}
	start.Starter, start.ByHand, start.Test, start.Mocks = caller.Name, true, t.Test, t.Mocks
	start.Filter, start.From, start.Until = start.Filter || t.Event, t.From, t.Until
	return start, cmp.Or(err, t.Fits(program.Workflow), checkMocks(program, t.Mocks))
}

// checkMocks refuses a mock that stands for nothing. With a slip in its name, the real tool or
// model would be called in its place.
func checkMocks(program *machine.Program, mocks *journal.Mocks) error {
	if mocks == nil {
		return nil
	}
	tools, steps := map[string]bool{}, map[string]bool{"*": true, "trigger": true}
	collectNames(program, tools, steps)
	var problems []error
	unknown := func(section, name string, known map[string]bool) {
		problems = append(problems, trial.Unknown("mocks."+section, name, slices.Sorted(maps.Keys(known))))
	}
	for _, name := range slices.Sorted(maps.Keys(mocks.Tools)) {
		if !tools[name] {
			unknown("tools", name, tools)
		}
	}
	check := func(section string, paths []string) {
		for _, path := range paths {
			// The tasks of an agent's plan are not known before it runs.
			if id := path[strings.LastIndexByte(path, '/')+1:]; !steps[id] && !strings.Contains(path, "/"+workflow.PlanStep+"/") {
				unknown(section, id, steps)
			}
		}
	}
	check("models", slices.Sorted(maps.Keys(mocks.Models)))
	check("answers", slices.Sorted(maps.Keys(mocks.Answers)))
	check("now", slices.Sorted(maps.Keys(mocks.Now)))
	return errors.Join(problems...)
}

func collectNames(program *machine.Program, tools, steps map[string]bool) {
	for name, spec := range program.Tools {
		if !spec.Nested {
			tools[name] = true
		}
	}
	for step := range program.Workflow.AllSteps() {
		steps[step.ID] = true
	}
	for _, called := range program.Called {
		collectNames(called, tools, steps)
	}
}

func (a *App) recording(ctx context.Context, id string) (*machine.Recording, error) {
	loaded, err := a.runner.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return machine.Record(id, loaded.Program, a.limits(), loaded.Events)
}

// Effects are what a run asked of services and people.
type Effects struct {
	Calls    []machine.Made    `json:"calls"`
	Requests []journal.Request `json:"requests"` // closed ones too
}

// Effects lists a run's calls and requests.
func (a *App) Effects(ctx context.Context, in Identified) (*Effects, error) {
	if _, err := auth.Require(ctx, auth.Developer); err != nil {
		return nil, err
	}
	recording, err := a.recording(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return &Effects{append([]machine.Made{}, recording.Calls...), append([]journal.Request{}, recording.Asked...)}, nil
}

// A SavedTest is the text of a test file.
type SavedTest struct {
	File   string `json:"file"` // a name for it
	Source string `json:"source"`
}

// SaveAsTest writes a finished run as a test that expects the same again.
func (a *App) SaveAsTest(ctx context.Context, in Identified) (*SavedTest, error) {
	if _, err := auth.Require(ctx, auth.Developer); err != nil {
		return nil, err
	}
	loaded, err := a.runner.Load(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	program := loaded.Program
	recording, err := trial.Repeatable(in.ID, program, a.limits(), loaded.Events)
	if err != nil {
		return nil, err
	}
	input := map[string]any{}
	for _, write := range recording.Start.Fields {
		if input[write.Field] = write.Value; program.Workflow.Fields[write.Field].Type == value.File {
			input[write.Field], err = a.asUploads(ctx, write.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(input, func(_ string, v any) bool { return v == nil })
	source, err := trial.Write(recording, input, program)
	return &SavedTest{File: recording.Run.Workflow + trial.Suffix, Source: source}, err
}

func (a *App) asUploads(ctx context.Context, v any) (any, error) {
	if stored, ok := value.StoredOf(v); ok {
		data, err := a.store.File(ctx, stored.ID)
		return map[string]any{"name": stored.Name, "media_type": stored.MediaType, "content": base64.StdEncoding.EncodeToString(data)}, err
	}
	list, ok := v.([]any)
	if !ok {
		return nil, nil
	}
	uploads := make([]any, len(list))
	for i, entry := range list {
		var err error
		if uploads[i], err = a.asUploads(ctx, entry); err != nil {
			return nil, err
		}
	}
	return uploads, nil
}
