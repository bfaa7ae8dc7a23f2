package model

import (
	"encoding/json"
	"net/url"

	"github.com/tidwall/gjson"
)

// An api is one provider's wire format.
//
// The providers' SDKs are not used: their types round numbers, drop other servers' fields and are
// slow to decode and to compile.
type api interface {
	// traits says how the named model at this address wants to be addressed.
	traits(name, address string) traits
	// settings returns the keys of a request that are the same in each call, with the operator's options.
	settings(m *model, e endpoint) map[string]any
	// constraint returns the settings that hold a reply to a schema.
	constraint(schema json.RawMessage) map[string]any
	// conversation returns the other keys, as a struct.
	conversation(p *prompt) any
	// target returns where to post a request, under the endpoint's parsed address.
	target(base *url.URL, e endpoint) target
	// reader returns a function that adds each event of a stream, or one whole reply, to a.
	reader(a *answer) func(event gjson.Result)
}

// traits are the rules that a request must keep to, beyond its API's format.
type traits struct {
	maxTools int // as documented; other servers of the API may take more
	schemas  dialect
	plainIDs bool // even the model's own call ids are letters, digits, _ and - only
	gemini   bool // names start with a letter, and calls carry a signature
	deepseek bool // each reply carries reasoning_content
	mistral  bool // call ids are nine letters or digits, and the user never speaks after a tool

	identity     string // changes when pawl.yaml gives the same name to another model
	bound        bool   // thinking holds only after what came before it then
	vertex       bool   // a call has an id only if the model gave it one
	imageResults bool   // an image belongs inside its result
}

// apis holds the APIs by their names in pawl.yaml.
var apis = map[string]api{
	"openai-chat":      openaiChat{},
	"openai-responses": openaiResponses{},
	"anthropic":        anthropicMessages{},
	"gemini":           gemini{},
	"ollama":           ollama{},
}
