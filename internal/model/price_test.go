package model

import (
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"pawl/internal/chat"
	"pawl/internal/config"
	"pawl/internal/secret"
)

func TestCost(t *testing.T) {
	openai := func(extra string) string {
		return `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}],
			"usage":{"prompt_tokens":1000,"completion_tokens":100,"prompt_tokens_details":{"cached_tokens":400}` + extra + `}}`
	}
	const anthropic = `{"type":"message","content":[{"type":"text","text":"Hi"}],"stop_reason":"end_turn",
		"usage":{"input_tokens":100,"cache_read_input_tokens":400,"cache_creation_input_tokens":500,"output_tokens":100}}`
	const gemini = `{"candidates":[{"content":{"parts":[{"text":"Hi"}]},"finishReason":"STOP"}],
		"usageMetadata":{"promptTokenCount":1000,"cachedContentTokenCount":400,"candidatesTokenCount":40,"thoughtsTokenCount":60}}`
	own := &config.Price{Input: decimal.New(1, 0), CachedInput: decimal.New(5, -1), Output: decimal.New(10, 0)}
	for _, c := range []struct {
		api, name, body string
		price           *config.Price
		want            string // "" if unpriced
	}{
		{"openai-chat", "gpt-4o", openai(`,"cost":5`), own, "0.0018"},
		{"openai-chat", "small", openai(""), &config.Price{}, "0"},
		{"openai-chat", "gpt-4o", openai(`,"cost":8.725e-05`), nil, "0.00008725"},
		{"openai-chat", "small", openai(`,"cost":0.1,"is_byok":true,"cost_details":{"upstream_inference_cost":0.2}`), nil, "0.3"},
		{"openai-chat", "small", openai(`,"cost_in_usd_ticks":1654500`), nil, "0.00016545"},
		{"openai-chat", "gpt-4o-2024-08-06", openai(""), nil, "0.003"},
		{"openai-chat", "gpt-4.1-mini", openai(""), nil, "0.00044"},
		{"openai-chat", "gpt-4o-unheard-of", openai(""), nil, ""},
		{"openai-chat", "deepseek-v4-pro", openai(""), nil, ""}, // not on DeepSeek's host
		{"anthropic", "claude-sonnet-4-5", anthropic, nil, "0.003795"},
		{"gemini", "models/gemini-2.5-flash", gemini, nil, "0.000442"},
	} {
		m := answering(t, 200, c.body).model(c.api)
		m.Name, m.Price = c.name, c.price
		usage := succeed(t, poolOf(m), hello()).Usage
		got := usage.Cost.String()
		if usage.Unpriced == 1 && usage.Cost.IsZero() {
			got = ""
		}
		if got != c.want || usage.InputTokens != 1000 || usage.CachedTokens != 400 || usage.OutputTokens != 100 {
			t.Errorf("%s: got %+v, want a cost of %q", c.name, usage, c.want)
		}
	}
}

func TestListedPrices(t *testing.T) {
	for _, c := range []struct {
		url, name string
		want      bool
	}{
		{"https://api.openai.com/v1", "gpt-5-mini", true},
		{"https://api.openai.com/v1", "gpt-unheard-of", false},
		{"https://api.deepseek.com", "deepseek-v4-pro", true},
		{"http://localhost:11434/v1", "qwen3", false},
	} {
		if got := listed(hostOf(c.url), c.name) != nil; got != c.want {
			t.Errorf("%s at %q: got %v", c.name, c.url, got)
		}
	}
}

func TestEveryListedPriceIsANumber(t *testing.T) {
	for row := range strings.Lines(priceList) {
		columns := strings.Split(strings.TrimSpace(row), "\t")
		if len(columns) != 6 {
			t.Fatalf("the row is %q", row)
		}
		for _, column := range columns[2:] {
			if price, err := decimal.NewFromString(column); err != nil || price.IsNegative() {
				t.Errorf("the row is %q", row)
			}
		}
	}
}

func TestAModelWithoutAPriceIsNotCalledUnderABudget(t *testing.T) {
	request := hello()
	request.NeedsPrice = true
	for name, priced := range map[string]bool{
		"claude-sonnet-5-5": true, "gpt-6.1-terra": true, "gemini-3.8-flash": true,
		"anthropic/claude-sonnet-5": true, // OpenRouter reports it
		"gpt-unheard-of":            false, "small": false,
	} {
		server := answering(t, 200, saying("openai-chat", "Fine."))
		m := server.model("openai-chat")
		if m.Name = name; priced {
			succeed(t, poolOf(m), request)
			continue
		}
		if failWith(t, poolOf(m), request, chat.Permanent, name, "models.default.price"); server.requests() > 0 {
			t.Errorf("%s was called", name)
		}
	}
	down, unpriced := answering(t, 503, "").model("openai-chat"), answering(t, 200, saying("openai-chat", "Fine."))
	down.Price, down.Fallback = &config.Price{}, []string{"spare"}
	pool := New(map[string]config.Model{"default": down, "spare": unpriced.model("openai-chat")}, secret.NewResolver(nil))
	if failWith(t, pool, request, chat.Passing, "models.spare.price"); unpriced.requests() > 0 {
		t.Error("the fallback was called")
	}
	for name, free := range map[string]bool{"qwen3": true, "gpt-oss:120b-cloud": false} {
		if err := poolOf(config.Model{API: "ollama", URL: "http://127.0.0.1:11434", Name: name}).Priced(""); (err == nil) != free {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTokensAreEstimatedWhenTheServerCountsNone(t *testing.T) {
	usage := succeed(t, poolOf(answering(t, 200, saying("openai-chat", "Fine.")).model("openai-chat")), hello()).Usage
	if usage.Calls != 1 || usage.InputTokens == 0 || usage.OutputTokens == 0 {
		t.Errorf("got %+v", usage)
	}
}
