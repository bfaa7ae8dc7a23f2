package trial

import (
	"maps"
	"strings"

	"go.yaml.in/yaml/v4"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// Repeatable records as much of an ended run as a test can play again. A stop came from outside, in
// the middle of a step, so that step is left out.
func Repeatable(id string, program *machine.Program, limits machine.Limits, events []journal.Event) (*machine.Recording, error) {
	r, err := machine.Record(id, program, limits, events)
	switch {
	case err != nil:
		return nil, err
	case !r.Run.Status.Ended():
		return nil, fault.New(fault.Conflict, "run %s is %s; a test is made from one that has ended", id, r.Run.Status)
	case r.Run.Status == journal.Discarded && r.Start.Discard != "":
		return nil, fault.New(fault.Conflict, "run %s does not keep what its mail was discarded for: save the mail as a file, and name that in a test under mail", id)
	case r.Run.Status != journal.Stopped, r.Run.Reason == nil: // only a person's stop gives a reason
		return r, nil
	}
	events, until := machine.BeforeLastStep(program, events)
	if r, err = machine.Record(id, program, limits, events); err == nil {
		r.Start = new(*r.Start)
		r.Run.Status, r.Start.Until = journal.Stopped, until
	}
	return r, err
}

// Write returns a test file that plays a recorded run again and expects the same of it.
func Write(r *machine.Recording, input map[string]any, program *machine.Program) (string, error) {
	run := r.Run
	test := &Test{Name: "run " + run.ID, Input: input, Mocks: *r.Mocks, Expect: Expect{
		Status: run.Status, Path: Path(run), Fields: maps.Clone(run.Fields), Answer: run.Answer, Response: run.Response,
		Calls: append([]machine.Made{}, made(r.Calls)...),
	}}
	if run.Error != nil {
		test.Expect.Error = run.Error.Code
	}
	definition := string(value.Encode(program))
	if !strings.Contains(definition, "now(") && !strings.Contains(definition, "Date(") {
		test.Mocks.Now = nil
	}
	if !strings.Contains(definition, "starter(") {
		test.Mocks.Starter = ""
	}
	if !strings.Contains(definition, "run(") && len(program.Called) == 0 { // a called chat has the run's id as its conversation
		test.Mocks.Run.ID, test.Mocks.Run.URL = "", ""
	}
	if !strings.Contains(definition, "bucket") {
		test.Mocks.Run.Owner = ""
	}
	if !strings.Contains(definition, "request(") {
		test.Mocks.Request = nil
	}
	if !strings.Contains(definition, "uuid(") && !strings.Contains(definition, "random(") {
		test.Mocks.Seed = ""
	}
	// Only a run that the filters ended needs them: any other passed them, or was started anyway.
	filtered := r.Start.Filter && len(run.Steps) == 0 && run.Status != journal.Stopped
	if test.Event, test.From, test.Until = filtered, r.Start.From, r.Start.Until; !filtered {
		test.Mocks.Models = maps.Clone(test.Mocks.Models)
		delete(test.Mocks.Models, "trigger")
	}
	for _, write := range r.Start.Fields {
		if value.Equal(run.Fields[write.Field], write.Value) {
			delete(test.Expect.Fields, write.Field)
		}
	}
	for name := range run.NoValue {
		test.Expect.Fields[name] = nil
	}
	for i := range test.Expect.Calls {
		if call := &test.Expect.Calls[i]; call.Status == journal.Succeeded {
			call.Status = ""
		}
	}

	tree, err := syntax.Read(string(value.Encode(Suite{Tests: []*Test{test}})), aliasBytes)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString("# Saved from a run. Read it before you share it: it holds that run's data.\n")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = encoder.Encode(inBlocks(tree.Root))
	return text.String(), err
}

// inBlocks lays a value out as people write YAML: on one line where it is short.
func inBlocks(n *syntax.Node) *yaml.Node {
	const short = 72
	out := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	switch n.Kind {
	case syntax.Text:
		out.Tag = "!!str"
	case syntax.Null:
		out.Value = "null"
	case syntax.List:
		out.Kind = yaml.SequenceNode
	case syntax.Map:
		out.Kind = yaml.MappingNode
	}
	for _, e := range n.Entries {
		if e.Key != nil {
			out.Content = append(out.Content, inBlocks(e.Key))
		}
		out.Content = append(out.Content, inBlocks(e.Value))
	}
	if !n.Scalar() && len(n.JSON()) <= short {
		out.Style = yaml.FlowStyle
	}
	return out
}
