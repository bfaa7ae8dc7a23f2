package model

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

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

// plus adds up the requests of one call, on the APIs that report no cost.
func (t tokens) plus(u tokens) tokens {
	return tokens{input: t.input + u.input, output: t.output + u.output, cached: t.cached + u.cached, written: t.written + u.written}
}

// priceList is written by scripts/prices, which describes its columns.
//
//go:embed prices/list.tsv
var priceList string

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

// unpriced returns an error unless the cost of a call will be known.
func (m *model) unpriced(c *connection) error {
	if c.price() != nil {
		return nil
	}
	for _, host := range []string{"openrouter.ai", "api.x.ai"} { // they report each cost, also through a proxy
		if hostOf(c.url) == host || !m.isOllama(c.url) && strings.Contains(priceList, "\n"+host+"\t"+c.name+"\t") {
			return nil
		}
	}
	return fmt.Errorf("budget.cost cannot be kept, because %s has no known price: set %s, or use budget.tokens", c.name, m.setting("price"))
}

// listed looks a model up under the provider at host. On any other host, such as a proxy, only the
// models that nobody but their maker serves are known.
func listed(host, name string) *config.Price {
	for _, form := range []func(string) string{strings.ToLower, undated} {
		for _, seller := range []string{host, makerOf(name)} {
			for row := range strings.Lines(priceList) {
				if row, sells := strings.CutPrefix(row, seller+"\t"); sells {
					if columns := strings.Split(strings.TrimSpace(row), "\t"); form(columns[0]) == form(name) {
						column := func(i int) decimal.Decimal { return decimal.RequireFromString(columns[i]) }
						return &config.Price{Input: column(1), Output: column(2), CachedInput: column(3), CacheWrite: column(4)}
					}
				}
			}
		}
	}
	return nil
}

func makerOf(name string) string {
	switch {
	case strings.HasPrefix(name, "claude-"):
		return "anthropic"
	case strings.HasPrefix(name, "gemini-"):
		return "gemini"
	case strings.HasPrefix(name, "gpt-") && !strings.HasPrefix(name, "gpt-oss"),
		len(name) > 1 && name[0] == 'o' && '1' <= name[1] && name[1] <= '9':
		return "openai"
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
