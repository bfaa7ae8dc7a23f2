package designer

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

var (
	//go:embed design.yaml
	definition []byte
	//go:embed guide.md
	guide string
)

const (
	// Runs is the workflow under which design runs are listed. No stored one has a slash in its name.
	Runs       = "pawl/design"
	designStep = "design"
	reviewStep = "review"
	recalled   = 20 // turns, beside the first
)

// guideOn returns the guide's section on a tool. It is that tool's description, so a model reads
// only of the tools that it is offered.
func guideOn(name string) string {
	_, rest, _ := strings.Cut(guide, "\n## "+name+"\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	return strings.TrimSpace(section)
}

// A Message is what a person asks of the design agent.
type Message struct {
	Workflow, Text, By string
	Model              string
	Skill              *store.Skill   // nil if there is none to follow
	Instructions       string         // the skill's
	Generates          bool           // the workflow has just been registered
	Receipt            *store.Receipt // to commit with the turn

	sumsUp bool
}

// Send starts the turn of a message, and returns once that is on disk. The caller closes the watcher.
func (d *Designer) Send(ctx context.Context, m Message) (*runner.Watcher, error) {
	earlier, err := d.earlier(ctx, m.Workflow)
	if err != nil {
		return nil, err
	}
	t := &turn{&store.DesignTurn{Workflow: m.Workflow, Number: 1, Generates: m.Generates}, record{Message: m.Text, By: m.By, At: time.Now().UTC(), SumsUp: m.sumsUp}}
	if len(earlier) > 0 {
		if m.Generates {
			return nil, fault.New(fault.Conflict, "the design of %s has already begun", m.Workflow)
		}
		last := earlier[len(earlier)-1]
		t.Number = last.Number + 1
		if err := d.makeWay(ctx, last, m); err != nil {
			return nil, err
		}
	}
	if m.Skill != nil {
		t.Skill = m.Skill.Name
	}
	draft, err := d.Store.Workflows.Draft(ctx, m.Workflow)
	if err != nil {
		return nil, err
	}
	now := d.Host.Inspect(ctx, m.Workflow, draft.Source)
	if now.Workflow == nil {
		return nil, fault.New(fault.Conflict, "the draft cannot be read, so the agent cannot edit it; mend it first: %s", problems(now))
	}
	if m.sumsUp && now.empty() {
		return nil, fault.New(fault.Conflict, "the draft has no step to sum up")
	}
	program, err := d.program(ctx, m)
	if err != nil {
		return nil, err
	}
	available := d.available(ctx)
	if now.empty() {
		available += d.focus(ctx, program)
	}
	launch := runner.Launch{Workflow: Runs, With: []store.Write{t.encoded().Opening()}, Receipt: m.Receipt, Start: journal.RunStarted{Starter: m.By, Fields: []journal.Write{
		{Field: "message", Value: m.Text},
		{Field: "chat", Value: conversation(earlier)},
		{Field: "skill", Value: cmp.Or(m.Instructions, "There is none.")},
		{Field: "available", Value: available},
		{Field: "draft", Value: shown(now)},
	}}}
	if launch.Program, err = d.Runner.Freeze(program); err != nil {
		return nil, err
	}
	return d.Runner.Start(ctx, launch)
}

// makeWay refuses a message while the last turn is at work. One that only sums up gives way to a
// person's message, whose turn then does that too.
func (d *Designer) makeWay(ctx context.Context, last Turn, m Message) error {
	switch {
	case last.Status != "working":
		return nil
	case last.SumsUp && !m.sumsUp:
		return d.Host.Stop(ctx, last.Run, m.By)
	}
	return fault.New(fault.Conflict, "the design agent is still at work on %s's message: wait for it, or stop run %s", last.By, last.Run)
}

// earlier returns the first turn, which holds the request, and the latest ones.
func (d *Designer) earlier(ctx context.Context, workflow string) ([]Turn, error) {
	turns, err := d.Turns(ctx, workflow, math.MaxInt32, recalled)
	if err != nil || len(turns) == 0 || turns[0].Number == 1 {
		return turns, err
	}
	first, err := d.Turns(ctx, workflow, 2, 1)
	return append(first, turns...), err
}

func conversation(turns []Turn) string {
	var text strings.Builder
	for _, t := range turns {
		if t.SumsUp {
			continue
		}
		fmt.Fprintf(&text, "%s wrote: %s\n", t.By, t.Message)
		if t.Reply != "" {
			fmt.Fprintf(&text, "The design agent replied: %s\n", t.Reply)
		}
		if t.Status != "done" {
			text.WriteString("That work was not finished, so it may still have to be done.\n")
		}
		if t.UndoneBy != "" {
			text.WriteString("Those edits were undone, so that message no longer holds.\n")
		}
		for _, p := range t.Proposals {
			text.WriteString(proposalLine(p.Status, p.Effects))
		}
		text.WriteString("\n")
	}
	return cmp.Or(strings.TrimSpace(text.String()), "This is the first message.")
}

func proposalLine(status string, effects []string) string {
	return fmt.Sprintf("A proposal is %s: %s\n", status, strings.Join(effects, "; "))
}

func (d *Designer) available(ctx context.Context) string {
	lines, library := []string{"Services: " + strings.Join(d.Host.Services(), ", ")}, d.Host.Library(ctx)
	for _, kind := range []struct {
		check.Shared
		key string
	}{{check.Knowledge, "knowledge"}, {check.Skill, "skills"}, {check.Bucket, "buckets"}, {check.Agent, "use"}} {
		if names := library.Names(kind.Shared); len(names) > 0 {
			lines = append(lines, "For an agent's "+kind.key+": "+strings.Join(slices.Sorted(slices.Values(names)), ", "))
		}
	}
	return strings.Join(lines, "\n")
}

// ownTools is the catalog in which the design run is checked.
type ownTools struct{ *Designer }

func (o ownTools) Services() []string { return []string{Service} }

func (o ownTools) Tools(ctx context.Context, _ string) ([]*tool.Spec, error) {
	return o.tools.Tools(ctx)
}

func (d *Designer) program(ctx context.Context, m Message) (*machine.Program, error) {
	doc := workflow.Parse("design.yaml", definition)
	report := check.Check(ctx, doc, check.Setting{Catalog: ownTools{d}, Models: []string{"default"}})
	if !report.OK() {
		return nil, fmt.Errorf("check the design agent: %v", report.Diagnostics)
	}
	program := &machine.Program{Workflow: doc.Workflow, Tools: report.Tools}
	for step := range doc.Workflow.AllSteps() {
		if step.Agent != nil {
			step.Agent.Model = m.Model
		}
	}
	if m.sumsUp {
		doc.Workflow.Trigger.Next = reviewStep
	}
	// The guide shows expressions, which the parser would take for inputs.
	agent := doc.Workflow.Steps[0].Agent
	if agent.Instruction, _, _ = strings.Cut(guide, "\n## "); m.Skill != nil {
		agent.Skills = []string{m.Skill.Name}
		program.Pins.Skills = map[string]machine.Pin{m.Skill.Name: {Revision: m.Skill.Revision, Description: "You have its instructions already. Read only the other files that they name."}}
	}
	return program, nil
}
