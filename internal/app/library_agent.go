package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pawl/internal/auth"
	"pawl/internal/check"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

// An Agent is a library agent.
type Agent struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Model       string           `json:"model"`
	Source      string           `json:"source"`
	Hash        string           `json:"etag"`
	UpdatedBy   string           `json:"updated_by"`
	UpdatedAt   time.Time        `json:"updated_at"`
	UsedBy      []string         `json:"used_by,omitzero"`     // published workflows; left out of lists
	Diagnostics []engine.Problem `json:"diagnostics,omitzero"` // the warnings, when it is saved
}

// ETag identifies the text.
func (g *Agent) ETag() string { return g.Hash }

func agentOf(stored *store.Agent) Agent {
	g := Agent{Name: stored.Name, Source: text(stored.Source), Hash: stored.Hash, UpdatedBy: stored.By, UpdatedAt: stored.At}
	if w := workflow.ParseAgent(stored.Name, stored.Source).Workflow; w != nil {
		g.Description, g.Model = w.Description, w.Steps[0].Agent.Model
	}
	return g
}

// AgentList is a page of library agents.
type AgentList struct {
	Agents []Agent `json:"agents"`
	Next   string  `json:"next,omitempty"`
}

// Agents lists the library agents.
func (a Library) Agents(ctx context.Context, in Page) (*AgentList, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	stored, err := a.store.Library.Agents(ctx)
	list := &AgentList{Agents: []Agent{}}
	stored, list.Next = byName(in, stored, func(g *store.Agent) string { return g.Name })
	for _, g := range stored {
		list.Agents = append(list.Agents, agentOf(g))
	}
	return list, err
}

// Agent returns a library agent.
func (a Library) Agent(ctx context.Context, in Named) (*Agent, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	stored, err := a.store.Library.Agent(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	g := agentOf(stored)
	g.UsedBy, err = a.engine.UsedBy(ctx, check.Agent, in.Name)
	return &g, err
}

// AgentInput is a library agent to save.
type AgentInput struct {
	Name   string `json:"name"`
	Source []byte `json:"-" body:"application/yaml"`
	Guard
}

// PutAgent checks a library agent and stores it. One with errors is an *Unfit.
func (a Library) PutAgent(ctx context.Context, in AgentInput) (*Agent, error) {
	_, err := authorize(ctx, editLibrary, nil)
	if err = cmp.Or(err, checkSharedName(check.Agent, in.Name)); err != nil {
		return nil, err
	}
	doc := workflow.ParseAgent(in.Name, in.Source)
	if doc.Workflow != nil {
		doc.Workflow.Accounts = a.standInAccounts()
	}
	checked, _ := a.engine.Check(ctx, doc)
	// Its fields are those of each workflow that uses it, and are checked there.
	checked.Diagnostics = slices.DeleteFunc(checked.Diagnostics, func(p engine.Problem) bool { return p.Code == "unknown-field" || p.Code == "no-description" })
	for i := range checked.Diagnostics {
		checked.Diagnostics[i].Step = ""
	}
	if !checked.OK() {
		return nil, &engine.Unfit{Diagnostics: checked.Diagnostics}
	}
	old, missing := a.Agent(ctx, Named{in.Name})
	if missing == nil && in.onlyNew() {
		return nil, taken(fault.Stale, "a library agent called "+in.Name, described(old.Description), changed(old.UpdatedAt, old.UpdatedBy), usedBy(old.UsedBy))
	}
	stored := &store.Agent{Name: in.Name, Hash: store.Digest(in.Source), By: auth.Name(ctx), At: time.Now(), Source: in.Source}
	if err := a.store.Library.PutAgent(stored, in.expects(missing == nil), auditEntry(ctx, "agent.save", in.Name, map[string]any{"etag": stored.Hash})); err != nil {
		return nil, err
	}
	g, err := a.Agent(ctx, Named{in.Name})
	if err == nil {
		g.Diagnostics = checked.Diagnostics
	}
	return g, err
}

// standInAccounts picks an account where a service has no default, since that choice is each workflow's.
func (a Library) standInAccounts() map[string]string {
	accounts, catalog := map[string]string{}, a.engine.Snapshot().Catalog
	for _, service := range catalog.Services() {
		if _, err := catalog.Account(service, ""); err != nil {
			if names, _ := catalog.Accounts(service); len(names) > 0 {
				accounts[service] = names[0]
			}
		}
	}
	return accounts
}

// RemoveAgent deletes a library agent. Runs and versions keep their copy of it.
func (a Library) RemoveAgent(ctx context.Context, in RemoveInput) (*Named, error) {
	if err := a.removable(ctx, check.Agent, in); err != nil {
		return nil, err
	}
	guard := func(hash string) error { return in.check("the agent "+in.Name, hash) }
	return &Named{in.Name}, a.store.Library.RemoveAgent(in.Name, guard, auditEntry(ctx, "agent.remove", in.Name, nil))
}
