package model

import (
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
	"github.com/shopspring/decimal"

	"pawl/internal/chat"
	"pawl/internal/config"
)

// tokens is what a provider says that a call consumed.
type tokens struct {
	input, output   int64
	cached, written int64 // the parts of the input that were read from and written to the cache
	cost            decimal.NullDecimal
}

var priceList = sync.OnceValue(embedded.GetAll)

func (c *connection) usage(t tokens) chat.Usage {
	u := chat.Usage{Calls: 1, InputTokens: max(t.input, 0), OutputTokens: max(t.output, 0)}
	u.CachedTokens = min(max(t.cached, 0), u.InputTokens)
	written := min(max(t.written, 0), u.InputTokens-u.CachedTokens)
	if t.cost.Valid && !c.fixed {
		u.Cost = t.cost.Decimal
	} else if p := c.price(); p != nil {
		u.Cost = decimal.Sum(
			p.Input.Mul(decimal.New(u.InputTokens-u.CachedTokens-written, -6)),
			p.CachedInput.Mul(decimal.New(u.CachedTokens, -6)),
			p.CacheWrite.Mul(decimal.New(written, -6)),
			p.Output.Mul(decimal.New(u.OutputTokens, -6)))
	} else {
		u.Unpriced = 1
	}
	return u
}

// price returns the operator's price, or else the listed one, or nil.
func (m *model) price(e endpoint) *config.Price {
	if m.Price != nil {
		return m.Price
	}
	if m.runsLocally(e) {
		return &config.Price{}
	}
	return listed(hostOf(e.url), strings.TrimPrefix(strings.ToLower(m.name()), "models/"))
}

// listed looks a model up under the provider at host. On any other host, such as a proxy, only the
// models that nobody but their maker serves are known.
func listed(host, name string) *config.Price {
	maker := makerOf(name)
	if maker == "" && (!strings.Contains(host, ".") || net.ParseIP(host) != nil) {
		return nil // spares a local model the loading of the list
	}
	var models []catwalk.Model
	for _, provider := range priceList() {
		if host != "" && hostOf(provider.APIEndpoint) == host {
			models = slices.Concat(provider.Models, models)
		} else if provider.ID == maker {
			models = append(models, provider.Models...)
		}
	}
	for _, form := range []func(string) string{strings.ToLower, undated} {
		if i := slices.IndexFunc(models, func(m catwalk.Model) bool { return form(m.ID) == form(name) }); i >= 0 {
			return priceOf(models[i])
		}
	}
	return nil
}

func makerOf(name string) catwalk.InferenceProvider {
	switch {
	case strings.HasPrefix(name, "claude-"):
		return catwalk.InferenceProviderAnthropic
	case strings.HasPrefix(name, "gemini-"):
		return catwalk.InferenceProviderGemini
	case strings.HasPrefix(name, "gpt-") && !strings.HasPrefix(name, "gpt-oss"),
		len(name) > 1 && name[0] == 'o' && '1' <= name[1] && name[1] <= '9':
		return catwalk.InferenceProviderOpenAI
	}
	return ""
}

func undated(name string) string {
	name = strings.ToLower(name)
	for _, layout := range []string{"-2006-01-02", "-20060102", "@20060102"} {
		cut := max(len(name)-len(layout), 0)
		if _, err := time.Parse(layout, name[cut:]); err == nil {
			return name[:cut]
		}
	}
	return name
}

func priceOf(m catwalk.Model) *config.Price {
	if m.CostPer1MIn <= 0 && m.CostPer1MOut <= 0 { // listed without a price
		return nil
	}
	// The list's two cache columns mean different things for different providers. Reading the
	// cache is always cheaper than plain input, and writing it never is.
	cached := m.CostPer1MIn
	for _, cost := range []float64{m.CostPer1MInCached, m.CostPer1MOutCached} {
		if cost > 0 {
			cached = min(cached, cost)
		}
	}
	exact := func(cost float64) decimal.Decimal { return decimal.NewFromFloat(cost).Round(8) }
	return &config.Price{
		Input: exact(m.CostPer1MIn), Output: exact(m.CostPer1MOut),
		CachedInput: exact(cached), CacheWrite: exact(max(m.CostPer1MIn, m.CostPer1MInCached)),
	}
}
