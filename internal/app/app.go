// Package app holds Pawl's use cases, in groups.
//
// A use case takes a context that carries its caller and one plain struct, and returns one plain
// struct, so every interface is a thin face of it. It calls authorize, has the engine or the
// directory of users do the work, and returns what its caller may see of the result.
package app

import (
	"context"
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"

	"pawl/internal/config"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/identity"
	"pawl/internal/library"
	"pawl/internal/runner"
	"pawl/internal/store"
)

// An App is the use cases of one engine. It is safe for concurrent use.
type App struct {
	Runs        Runs
	Chats       Chats
	Requests    Requests
	Allowances  Allowances
	Workflows   Workflows
	Builder     Builder
	Designs     Designs
	Library     Library
	People      People
	Connections Connections
	System      System
	Evaluations Evaluations

	// These check no permission. They are for the process itself, and for what needs no caller.
	Engine   *engine.Engine
	Identity *identity.Directory

	core *core
}

// The groups of use cases.
type (
	// Runs starts, reads, stops and resumes runs.
	Runs struct{ *core }
	// Chats keeps users' conversations with workflows.
	Chats struct{ *core }
	// Requests lists and answers what runs ask of people.
	Requests struct{ *core }
	// Allowances keeps the approvals that are given ahead of time.
	Allowances struct{ *core }
	// Workflows keeps drafts and versions.
	Workflows struct{ *core }
	// Evaluations measures how often a real model gets a workflow right.
	Evaluations struct{ *core }
	// Builder checks and outlines a text, and lists what it can name. It stores nothing.
	Builder struct{ *core }
	// Designs is the chat with the design agent.
	Designs struct{ *core }
	// Library keeps knowledge, buckets, skills and library agents.
	Library struct{ *core }
	// People keeps users, sessions and tokens.
	People struct{ *core }
	// Connections keeps the services' accounts, the notification channels and the secrets.
	Connections struct{ *core }
	// System is the audit log, metrics, backups and recovery.
	System struct{ *core }
)

// core is what all groups work with.
type core struct {
	engine   *engine.Engine
	identity *identity.Directory
	store    *store.Store
	runner   *runner.Runner
	library  *library.Library
	writers  *writers
	typed    *lru.Cache[[sha256.Size]byte, *checkedText]
}

// New returns the use cases of an engine, which stays the caller's to serve and to close.
func New(e *engine.Engine) *App {
	typed, _ := lru.New[[sha256.Size]byte, *checkedText](keptTexts)
	c := &core{e, identity.New(e.Store, e.Vault, e.Snapshot().Config.Server.OIDC), e.Store, e.Runner, e.Library, &writers{}, typed}
	e.Hear = c.hear
	return &App{Runs{c}, Chats{c}, Requests{c}, Allowances{c}, Workflows{c}, Builder{c}, Designs{c}, Library{c}, People{c}, Connections{c}, System{c}, Evaluations{c}, e, c.identity, c}
}

// UseCases is any group of use cases.
type UseCases interface{ ~struct{ *core } }

// GroupOf returns an App's group of a type, so that a route can name a use case as Runs.Start.
func GroupOf[G UseCases](a *App) G { return G{a.core} }

func (a *core) limits() config.Limits { return a.engine.Snapshot().Config.Limits }

// None is the input or output of a use case that has none.
type None struct{}

// Named selects one thing by its name.
type Named struct {
	Name string `json:"name"`
}

// Identified selects one thing by its id.
type Identified struct {
	ID string `json:"id"`
}

func invalid(format string, args ...any) error { return fault.New(fault.Invalid, format, args...) }

type waitingKey struct{}

// BeforeWaiting returns a context in which a use case calls f once it has stored its input and only waits for a run.
func BeforeWaiting(ctx context.Context, f func()) context.Context {
	return context.WithValue(ctx, waitingKey{}, f)
}
