// Package model makes one call to a model, over any of the providers' APIs.
package model

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"pawl/internal/chat"
	"pawl/internal/config"
	"pawl/internal/fault"
	"pawl/internal/secret"
)

const (
	defaultName        = config.DefaultModel
	defaultConcurrency = 256
)

// A Pool holds the configured models. It is safe for concurrent use.
type Pool struct {
	models map[string]*model
}

// New returns a pool of these models. Nothing is resolved or connected until it is needed.
func New(models map[string]config.Model, secrets *secret.Resolver) *Pool {
	return (*Pool)(nil).Next(models, secrets)
}

// Next is New for a pool that takes the place of this one, which may be nil. A model that has not changed keeps
// its sockets and what was learnt of it, and one with the same concurrency still counts the calls under way.
func (p *Pool) Next(models map[string]config.Model, secrets *secret.Resolver) *Pool {
	next := &Pool{models: make(map[string]*model, len(models))}
	for name, settings := range models {
		m := &model{Model: settings, label: name, secrets: secrets, places: make(chan struct{}, cmp.Or(settings.Concurrency, defaultConcurrency))}
		switch old := cmp.Or(p, next).models[name]; {
		case old == nil:
		case reflect.DeepEqual(old.Model, settings):
			m = old
		case old.Concurrency == settings.Concurrency:
			m.places = old.places
		}
		next.models[name] = m
	}
	if same := models[defaultName].SameAs; same != "" {
		next.models[defaultName] = next.models[same]
	}
	return next
}

// Names returns the names of the models, sorted.
func (p *Pool) Names() []string { return slices.Sorted(maps.Keys(p.models)) }

// Ready returns what keeps the named model from being called, as far as that is known without the
// network. An empty name means the default model.
func (p *Pool) Ready(name string) error {
	m, err := p.find(name)
	if err != nil {
		return err
	}
	_, err = m.connect(context.Background())
	return err
}

// Priced returns an error if the cost of the named model's calls cannot be known.
func (p *Pool) Priced(name string) error {
	m, err := p.find(name)
	if err != nil {
		return err
	}
	c, err := m.connect(context.Background())
	if err != nil {
		return err
	}
	if err := m.unpriced(c); err != nil {
		return fault.New(fault.Invalid, "model %s: %v", m.label, err)
	}
	return nil
}

// Estimate returns the usage of a call to the named model with so many input tokens, and no output.
func (p *Pool) Estimate(name string, input int64) chat.Usage {
	if m, err := p.find(name); err == nil {
		if c, err := m.connect(context.Background()); err == nil {
			return c.usage(tokens{input: input})
		}
	}
	return chat.Usage{InputTokens: input}
}

// Describe returns the API of the named model, and the provider's name for it.
func (p *Pool) Describe(name string) (api, model string) {
	m, err := p.find(name)
	if err != nil {
		return "", name
	}
	return m.API, m.name()
}

// Concurrency returns the named model's name in pawl.yaml, and how many calls it takes at once. That
// is 0 if there is no such model.
func (p *Pool) Concurrency(name string) (label string, calls int) {
	m, err := p.find(name)
	if err != nil {
		return name, 0
	}
	return m.label, cap(m.places)
}

// Call makes one attempt at the request's model and, if that fails in passing, one at each of its
// fallbacks. The usage includes that of failed attempts. An attempt queues while its model has all
// the calls that it takes at once; that time counts neither towards limit nor towards the time returned.
//
// onText, if not nil, gets the text as it arrives, also that of an attempt that goes on to fail.
func (p *Pool) Call(ctx context.Context, request chat.Request, limit time.Duration, onText func(string)) (*chat.Reply, *chat.Failure, time.Duration) {
	reply, failure, took := p.attempt(ctx, request.Model, request, limit, onText)
	if failure == nil {
		return reply, nil, took
	}
	if failure.Model = cmp.Or(request.Model, defaultName); failure.Cause != chat.Passing || request.NoFallback {
		return nil, failure, took
	}
	first, _ := p.find(request.Model)
	for _, name := range first.Fallback {
		if failure.Cause != chat.Passing || ctx.Err() != nil || took >= limit {
			break
		}
		reply, next, more := p.attempt(ctx, name, request, limit-took, onText)
		if took += more; next == nil {
			reply.Usage = reply.Usage.Plus(failure.Usage)
			return reply, nil, took
		}
		if byPolicy(next) {
			failure.Cause, failure.RetryAfter = chat.Permanent, 0
		}
		// The next try starts at the first model again, so its cause and its wait stand.
		failure.Message += "; fallback " + next.Message
		failure.Usage = failure.Usage.Plus(next.Usage)
	}
	return nil, failure, took
}

func (p *Pool) attempt(ctx context.Context, name string, request chat.Request, limit time.Duration, onText func(string)) (*chat.Reply, *chat.Failure, time.Duration) {
	m, err := p.find(name)
	if err != nil {
		return nil, fail(chat.Permanent, "%v", err), 0
	}
	select {
	case m.places <- struct{}{}:
		defer func() { <-m.places }()
	case <-ctx.Done():
		return nil, m.lost(ctx, ctx.Err()), 0
	}
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, failure := m.call(ctx, request, onText)
	return reply, failure, time.Since(started)
}

func (p *Pool) find(name string) (*model, error) {
	name = cmp.Or(name, defaultName)
	if m, ok := p.models[name]; ok {
		return m, nil
	}
	if len(p.models) == 0 && name == defaultName {
		return nil, fault.New(fault.Invalid, "no model is configured: set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, "+
			"or PAWL_MODEL=ollama/granite3.3:2b for a local model, or add models.default to pawl.yaml, or one with `pawl connect add` or in the web app")
	}
	return nil, fault.New(fault.Invalid, "no model is named %q: connect one of that name, or add models.%s to pawl.yaml (configured: %s)",
		name, name, cmp.Or(strings.Join(p.Names(), ", "), "none"))
}
