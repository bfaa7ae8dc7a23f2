package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

// A pinner shows the library to one check, and pins what that check asks for.
type pinner struct {
	engine *Engine
	ctx    context.Context
	pins   machine.Pins
	agents map[string]*workflow.Agent
	mocked map[string]string // the knowledge that a test run does without
}

func (p *pinner) Find(kind check.Shared, name string) (*workflow.Agent, error) {
	pin := func(pins *map[string]machine.Pin, revision, description string) {
		if *pins == nil {
			*pins = map[string]machine.Pin{}
		}
		(*pins)[name] = machine.Pin{Revision: revision, Description: description}
	}
	switch kind {
	case check.Skill:
		skill, err := p.engine.UsableSkill(p.ctx, name)
		if err == nil {
			pin(&p.pins.Skills, skill.Revision, skill.Description)
		}
		return nil, err
	case check.Agent:
		if p.agents[name] != nil { // all steps get one revision
			return p.agents[name], nil
		}
		stored, err := p.engine.Store.Library.Agent(p.ctx, name)
		if err != nil {
			return nil, err
		}
		w := workflow.ParseAgent(name, stored.Source).Workflow
		if w == nil {
			return nil, errors.New("its text cannot be read: save it again")
		}
		pin(&p.pins.Agents, stored.Hash, "")
		p.agents[name] = w.Steps[0].Agent
		return p.agents[name], nil
	}
	if _, mocked := p.mocked[name]; mocked && kind == check.Knowledge {
		pin(&p.pins.Knowledge, "", "")
		return nil, nil
	}
	c, err := p.engine.Store.Library.Collection(p.ctx, store.CollectionKind(kind), name)
	if err == nil && kind == check.Bucket {
		pin(&p.pins.Buckets, "", c.Description)
	} else if err == nil {
		pin(&p.pins.Knowledge, "", "")
	}
	return nil, err
}

// Names serves only to suggest one, so it passes over errors.
func (p *pinner) Names(kind check.Shared) (names []string) {
	switch kind {
	case check.Skill:
		skills, _ := p.engine.Store.Library.Skills(p.ctx)
		for _, skill := range skills {
			names = append(names, skill.Name)
		}
	case check.Agent:
		agents, _ := p.engine.Store.Library.Agents(p.ctx)
		for _, agent := range agents {
			names = append(names, agent.Name)
		}
	default:
		collections, _ := p.engine.Store.Library.Collections(p.ctx, store.CollectionKind(kind))
		for _, c := range collections {
			names = append(names, c.Name)
		}
	}
	return names
}

func (e *Engine) pinner(ctx context.Context) *pinner {
	return &pinner{engine: e, ctx: ctx, agents: map[string]*workflow.Agent{}}
}

// UsableSkill returns a skill that has a good revision.
func (e *Engine) UsableSkill(ctx context.Context, name string) (*store.Skill, error) {
	k, err := e.Store.Library.Skill(ctx, name)
	if err == nil && k.Revision == "" {
		return nil, fault.New(fault.Conflict, "no sync of %s has succeeded yet: %s", name, k.Problem)
	}
	return k, err
}

// UsedBy lists the published workflows that use something.
func (e *Engine) UsedBy(ctx context.Context, kind check.Shared, name string) ([]string, error) {
	return e.publishedWhere(ctx, func(p *machine.Program) bool { return uses(p, kind, name) })
}

func (e *Engine) publishedWhere(ctx context.Context, holds func(*machine.Program) bool) ([]string, error) {
	workflows, err := e.Store.Workflows.List(ctx)
	users := []string{}
	for _, w := range workflows {
		if w.Published.Number == 0 {
			continue
		}
		program, err := e.Runner.Program(ctx, w.Published.Program)
		if err != nil {
			return nil, err
		}
		if holds(program) {
			users = append(users, w.Published.Name)
		}
	}
	return users, err
}

func uses(p *machine.Program, kind check.Shared, name string) bool {
	_, pinned := map[check.Shared]map[string]machine.Pin{
		check.Skill: p.Pins.Skills, check.Agent: p.Pins.Agents, check.Bucket: p.Pins.Buckets, check.Knowledge: p.Pins.Knowledge,
	}[kind][name]
	return pinned || slices.ContainsFunc(slices.Collect(maps.Values(p.Called)), func(called *machine.Program) bool { return uses(called, kind, name) })
}
