package config

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/secret"
)

const (
	openAIChat = "openai-chat"
	ollamaAPI  = "ollama"
)

type provider struct {
	name        string
	apis        []string // the first is preferred
	url         string
	urlVariable string
	keyVariable string
	model       string
}

// The first whose key is set gives the default model.
var providers = []provider{
	{"openai", []string{"openai-responses", openAIChat}, "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", "gpt-5.6-terra"},
	{"anthropic", []string{"anthropic"}, "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "claude-sonnet-5"},
	{"gemini", []string{"gemini"}, "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", "gemini-3.7-flash"},
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// complete fills in the address and key of a model that has no URL. The provider's two variables
// belong together: its key goes to no URL from the file, and no key from the file to its URL.
func (p provider) complete(m *Model) {
	if m.Key != "" {
		m.URL = p.url
		return
	}
	m.URL = cmp.Or(secret.Literal(env(p.urlVariable)), p.url)
	m.KeySetting, m.URLSetting = p.keyVariable, p.urlVariable
	if m.URL == p.url || env(p.keyVariable) != "" { // a server of one's own may need no key
		m.Key = "${" + p.keyVariable + "}"
	}
}

// environmentModel returns the model that the environment chooses, or nil.
func environmentModel() (*Model, error) {
	choice := env("PAWL_MODEL")
	vendor, name, _ := strings.Cut(choice, "/")
	if strings.EqualFold(vendor, "ollama") && name != "" {
		return &Model{API: ollamaAPI, URL: ollamaURL(env("OLLAMA_HOST")), Name: name, NameSetting: "PAWL_MODEL", URLSetting: "OLLAMA_HOST"}, nil
	}
	i := slices.IndexFunc(providers, func(p provider) bool {
		return strings.EqualFold(vendor, p.name) || choice == "" && env(p.keyVariable) != ""
	})
	if i < 0 && choice != "" {
		return nil, fault.New(fault.Invalid, "PAWL_MODEL is %q: write PROVIDER/NAME, such as ollama/qwen3, where the provider is ollama, openai, anthropic or gemini", choice)
	}
	if i < 0 {
		return nil, nil
	}
	p := providers[i]
	m := &Model{API: p.apis[0], Name: cmp.Or(name, p.model), NameSetting: "PAWL_MODEL"}
	p.complete(m)
	if slices.Contains(p.apis, openAIChat) && strings.TrimRight(m.URL, "/") != p.url {
		m.API = openAIChat // the one API that all compatible servers have
	}
	return m, nil
}

// ollamaURL reads OLLAMA_HOST as Ollama does: a URL, or a host, a port or both.
func ollamaURL(host string) string {
	if !strings.Contains(host, "://") {
		u := url.URL{Host: strings.TrimRight(host, "/")}
		if net.ParseIP(host) != nil {
			u.Host = "[" + host + "]"
		}
		name := u.Hostname()
		if name == "" || net.ParseIP(name).IsUnspecified() { // where the server listens, not where it is
			name = "127.0.0.1"
		}
		host = "http://" + net.JoinHostPort(name, cmp.Or(u.Port(), "11434"))
	}
	return secret.Literal(strings.TrimSuffix(strings.TrimRight(host, "/"), "/v1")) + "/v1"
}
