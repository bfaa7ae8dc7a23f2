package config

import (
	"cmp"
	"slices"
	"strings"

	"pawl/internal/secret"
)

// Webhook is the kind of a channel that posts to a URL.
const Webhook = "webhook"

// A Provider is an API of models, as a form offers it.
type Provider struct {
	API, Name, Label, Help string
	Steps                  []string // to get a key
}

// Providers has a row for each api.
var Providers = []Provider{
	{"openai-responses", "openai", "OpenAI", "GPT models.", []string{"Open https://platform.openai.com/api-keys.", "Create a secret key, and paste it here."}},
	{"anthropic", "anthropic", "Anthropic", "Claude models.", []string{"In the Claude Console, open API keys under Settings.", "Create a key, and paste it here."}},
	{"gemini", "gemini", "Google Gemini", "Gemini models.", []string{"Open https://aistudio.google.com/apikey.", "Create an API key, and paste it here."}},
	{ollamaAPI, ollamaAPI, "Ollama", "A model on a machine of your own. It needs no key.", []string{"Start Ollama with `ollama serve`.", "Get a model with `ollama pull NAME`."}},
	{openAIChat, "compatible", "OpenAI-compatible", "vLLM, llama.cpp, OpenRouter, Groq, Mistral and other servers of the Chat Completions API.", nil},
}

// ModelSettings describes the keys of a model with an api, but for api itself.
func ModelSettings(api string) []Setting {
	name := Setting{Name: "name", Label: "Model", Help: "The provider's name for the model.", Required: true, Incidental: true}
	key := Setting{Name: "key", Label: "API key", Secret: true}
	address := Setting{Name: "url", Label: "Address", URL: true}
	if i := slices.IndexFunc(providers, func(p provider) bool { return p.apis[0] == api }); i >= 0 {
		name.Help, name.Suggested = "The provider's name for the model, such as "+providers[i].model+".", providers[i].model
		key.Required, address.Advanced, address.Help = true, true, "By default "+providers[i].url+"."
	} else if api == ollamaAPI {
		key.Advanced, address.Help = true, "As the server reaches it. By default "+ollamaURL("")+"."
	} else {
		address.Required, address.Help = true, "It usually ends in /v1."
	}
	dollars := func(name, label string) Setting {
		return Setting{Name: name, Label: label, Help: "Dollars per million tokens.", Type: Number}
	}
	extra := headers
	extra.Advanced = true
	return append([]Setting{name, key, address, extra}, tuning(
		Setting{Name: "fallback", Label: "Fallbacks", Help: "Other models, to try in turn when this one fails.", Type: List},
		Setting{Name: "max_tokens", Label: "Longest reply", Help: "In tokens.", Type: Number},
		Setting{Name: "window", Label: "Context window", Help: "In tokens.", Type: Number},
		Setting{Name: "concurrency", Label: "Calls at once", Type: Number},
		Setting{Name: "price", Within: tuning(
			dollars("input", "Price of input"), dollars("output", "Price of output"),
			dollars("cached_input", "Price of cached input"), dollars("cache_write", "Price of writing to the cache"))},
		Setting{Name: "options", Label: "Options", Help: "Added to each request, such as temperature.", Type: Object},
		Setting{Name: "tool_calls", Label: "Tool calls", Help: "Pawl chooses unless this is set.", Choices: []string{"native", "schema"}},
	)...)
}

// ChannelSettings describes the keys of a channel that posts to a webhook, or else sends through a service.
func ChannelSettings(webhook bool) []Setting {
	own := []Setting{
		{Name: "service", Label: "Service", Help: "The mail account or chat app that sends the notices. Connect it first.", Required: true},
		{Name: "to", Label: "To", Help: "Mail addresses, or a channel or chat. Without any, mail goes to the users whom it concerns.", Type: List, Incidental: true},
		{Name: "account", Label: "Account", Help: "If the service has several.", Advanced: true},
	}
	if webhook {
		own = []Setting{
			{Name: Webhook, Label: "Address", URL: true, Required: true, KeyInPath: true},
			{Name: "secret", Label: "Signing secret", Help: "Make one with `openssl rand -base64 32`.", Secret: true, Required: true},
		}
	}
	return append(own, tuning(
		Setting{Name: "events", Label: "Events", Help: "All, if none is chosen.", Type: List, Choices: events},
		Setting{Name: "workflows", Label: "Workflows", Help: "All, if none is named.", Type: List},
		Setting{Name: "audience", Label: "Audience", Help: "Only the requests for these users or groups.", Type: List},
	)...)
}

// tuning marks settings that few need, and that send nothing elsewhere.
func tuning(settings ...Setting) []Setting {
	for i := range settings {
		settings[i].Advanced, settings[i].Incidental = true, true
	}
	return settings
}

var headers = Setting{Name: "headers", Label: "Headers", Help: "Sent with each request, such as Authorization.", Type: Map, Secret: true}

// common describes the keys that mean the same in each kind that has them.
var common = []Setting{
	headers,
	{Name: "query", Label: "Query parameters", Help: "Added to each address, such as a key.", Type: Map, Secret: true, Advanced: true},
	{Name: "credentials", Label: "Credentials", Help: "By the names of the document's security schemes.", Type: Map, Secret: true},
	{Name: "read_only", Label: "Tools that only read", Help: "They need no approval.", Type: List, Advanced: true, Incidental: true},
	{Name: "with_headers", Label: "Tools that return headers", Help: "Their results have the reply's headers too. * stands for all.", Type: List, Advanced: true, Incidental: true},
	{Name: "oauth", Within: slices.Concat([]Setting{
		{Name: "client_id", Label: "OAuth client ID", Incidental: true},
		{Name: "client_secret", Label: "OAuth client secret", Secret: true},
		{Name: "authorize_url", Label: "OAuth address for signing in", URL: true, Advanced: true},
		{Name: "token_url", Label: "OAuth address for tokens", URL: true, Advanced: true},
	}, tuning(
		Setting{Name: "scopes", Label: "OAuth scopes", Type: List},
		Setting{Name: "grant", Label: "OAuth grant", Choices: []string{AuthorizationCode, ClientCredentials}},
		Setting{Name: "parameters", Label: "OAuth parameters", Help: "Added to the request to sign in, such as audience.", Type: Map},
		Setting{Name: "redirect_url", Label: "OAuth redirect for the command line", Help: "On loopback, if the provider wants the exact one.", URL: true},
	))},
	{Name: MCP, Within: []Setting{
		{Name: "url", Label: "Address", Help: "Of a remote MCP server.", URL: true, Required: true, KeyInPath: true},
		{Name: "headers", Label: "Headers", Help: "Such as Authorization. Without that one, the server may ask for a sign-in.", Type: Map, Secret: true},
		{Name: "command", FileOnly: true}, {Name: "args", FileOnly: true}, {Name: "env", FileOnly: true}, {Name: "dir", FileOnly: true},
	}},
}

var pace = tuning(
	Setting{Name: "concurrency", Label: "Calls at once", Type: Number},
	Setting{Name: "rate", Label: "Rate", Help: "The most calls, such as 5/s or 100/min."},
)

// Described completes the description of a service's settings. One that is named like a credential is
// taken for one, so that a slip in a kind's table shows nobody's key.
func Described(settings []Setting) []Setting {
	all := slices.Clone(settings)
	for i, s := range all {
		if shared := named(common, s.Name); shared.Type != "" || shared.Within != nil {
			shared.Required, shared.Advanced = s.Required, shared.Advanced || s.Advanced
			shared.Label, shared.Help = cmp.Or(s.Label, shared.Label), cmp.Or(s.Help, shared.Help)
			s = shared
		}
		s.Secret = s.Secret || secret.IsCredential(s.Name)
		s.Label = cmp.Or(s.Label, strings.ToUpper(s.Name[:1])+strings.ReplaceAll(s.Name[1:], "_", " "))
		all[i] = s
	}
	return append(all, pace...)
}

// named returns a setting's description. One that has none is a destination.
func named(settings []Setting, name string) Setting {
	if i := slices.IndexFunc(settings, func(s Setting) bool { return s.Name == name }); i >= 0 {
		return settings[i]
	}
	return Setting{Name: name}
}

// IsDestination reports whether a change to the setting may send credentials elsewhere.
func (s Setting) IsDestination() bool { return !s.Secret && !s.Incidental && !s.Preset }

// Inline reports whether a Document's value is its text, and not a file's name or a URL. No ${…} is filled in there.
func Inline(text string) bool {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	return strings.HasPrefix(text, "{") || strings.ContainsAny(text, "\r\n")
}
