// Package chat holds a conversation with a model, in no provider's form.
package chat

import (
	"encoding/json"
	"time"

	"github.com/shopspring/decimal"
)

// A Request is one call to a model.
type Request struct {
	Model      string // its name in pawl.yaml
	NeedsPrice bool   // a budget counts the cost, so a model without a price must not be called
	System     string
	Messages   []Message
	Tools      []Tool
	// CallDue says that a reply in prose will not do.
	CallDue bool
	// Constrain asks for a reply that is bound to a schema, since the model's own calls have failed.
	Constrain bool
	// Exact asks for the likeliest reply, not a varied one.
	Exact bool
	// NoFallback says that no other model may answer, since this one is being measured.
	NoFallback bool
}

// A Tool is what a model is told of a tool.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
	Ends        bool // calling it ends the conversation
	Optional    bool // the work can be done without it, so a constrained reply is not offered it
	Barred      bool // a constrained reply cannot call it in this turn
}

// A Message is a model's reply, or else the user's turn: the results of the calls in the reply
// before it, in their order, and then any text.
type Message struct {
	Reply   *Reply
	Results []Result
	Text    string
}

// A Reply is a model's whole answer to one request.
type Reply struct {
	Model string `json:"model"` // the name in pawl.yaml of the model that answered, perhaps a fallback
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// Native is what the provider needs back unchanged, such as signed reasoning. It means nothing
	// to another model.
	Native json.RawMessage `json:"native,omitempty"`
	Usage  Usage           `json:"usage"`
}

// A Call is a model's wish to use a tool.
type Call struct {
	ID        string `json:"id"` // never empty, and unique in its conversation
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // as the model wrote them: perhaps empty, perhaps broken
}

// A Result answers a Call.
type Result struct {
	CallID  string
	Name    string
	Text    string
	IsError bool
	Image   *Image // shown after the text
}

// An Image is a stored file that a model is to see: a picture, or the scanned pages of a PDF.
type Image struct {
	ID        string `json:"id"`
	MediaType string `json:"media_type"`
	Pages     []int  `json:"pages,omitempty"` // of a PDF, from 1; MediaType is that of their pictures

	// One of these is loaded just before a call.
	Data     []byte   `json:"-"`
	Rendered [][]byte `json:"-"` // for each page
}

// Pictures returns what is sent for an image, which may be nil: itself, or one for each page.
func (i *Image) Pictures() []*Image {
	if i == nil {
		return nil
	} else if i.Pages == nil {
		return []*Image{i}
	}
	pictures := make([]*Image, len(i.Rendered))
	for n, data := range i.Rendered {
		pictures[n] = &Image{ID: i.ID, MediaType: i.MediaType, Data: data}
	}
	return pictures
}

// Usage counts what model calls consumed.
type Usage struct {
	Calls        int             `json:"model_calls"`
	InputTokens  int64           `json:"input_tokens"`            // cached ones included
	OutputTokens int64           `json:"output_tokens"`           // reasoning included
	CachedTokens int64           `json:"cached_tokens,omitempty"` // input read from the provider's cache
	Cost         decimal.Decimal `json:"cost,omitzero"`           // in US dollars, of the priced calls
	Unpriced     int             `json:"unpriced_calls,omitempty"`
}

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		Calls:        u.Calls + v.Calls,
		InputTokens:  u.InputTokens + v.InputTokens,
		OutputTokens: u.OutputTokens + v.OutputTokens,
		CachedTokens: u.CachedTokens + v.CachedTokens,
		Cost:         u.Cost.Add(v.Cost),
		Unpriced:     u.Unpriced + v.Unpriced,
	}
}

// Tokens returns the tokens that count towards a budget.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// A Cause says why a model call gave no reply, and so what to do next.
type Cause string

// The causes.
const (
	Passing   Cause = "passing"   // overload, a lost connection, a broken stream: try again
	CutOff    Cause = "cut-off"   // the reply hit the token limit
	TooLong   Cause = "too-long"  // the conversation does not fit the model's window
	Permanent Cause = "permanent" // a wrong key or name, a refused request: trying again is no use
)

// A Failure is a model call that gave no reply.
type Failure struct {
	Model      string        `json:"model,omitempty"` // the name in pawl.yaml of the one that was asked first
	Cause      Cause         `json:"cause"`
	Message    string        `json:"message"` // for people; names the setting to mend, if there is one
	RetryAfter time.Duration `json:"retry_after,omitempty"`
	Usage      Usage         `json:"usage,omitzero"` // a failed call may still cost
	Refusal    Refusal       `json:"-"`              // zero unless the provider answered with an error
}

// A Refusal is a provider's error without Pawl's advice, for deciding what to try next. It is not stored.
type Refusal struct {
	Kind RefusalKind
	Said string // the provider's words, redacted
}

// A RefusalKind marks the refusals that change how the model is asked.
type RefusalKind int

// The kinds.
const (
	Unexplained RefusalKind = iota + 1 // of no known cause
	UnreadCall                         // the server could not read the model's call
)

func (f *Failure) Error() string { return f.Message }
