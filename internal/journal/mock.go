package journal

import (
	"bytes"
	"encoding/json"
	"time"

	"pawl/internal/value"
)

// Mocks stand in for the world in a test run. Each list is used in order, and its last entry repeats.
type Mocks struct {
	Tools   map[string]Replies[ToolMock]   `json:"tools,omitempty"`   // by tool
	Models  map[string]Replies[ModelMock]  `json:"models,omitempty"`  // by step; see machine's keys
	Answers map[string]Replies[AnswerMock] `json:"answers,omitempty"` // likewise
	Waits   map[string]Replies[WaitMock]   `json:"waits,omitempty"`   // likewise
	Now     map[string]Replies[time.Time]  `json:"now,omitempty"`     // likewise: what now() gives
	Starter string                         `json:"starter,omitempty"` // what starter() gives
	Request *HookRequest                   `json:"request,omitempty"` // what request() gives
	History []Memory                       `json:"history,omitempty"` // a chat's earlier exchanges
	Seed    string                         `json:"seed,omitempty"`    // from which uuid() and code's random numbers follow
	Run     RunMock                        `json:"run,omitzero"`

	Knowledge map[string]string `json:"knowledge,omitempty"` // by collection: what any search of it finds

	// Recorded mocks come from a run that is replayed. They stand only for the very same calls,
	// and a write that has none is still commanded, for the replay to notice.
	Recorded bool `json:"-"`
}

// A RunMock fixes the names and addresses that Pawl makes anew for each run.
type RunMock struct {
	ID        string                     `json:"id,omitempty"`
	URL       string                     `json:"url,omitempty"`
	Owner     string                     `json:"owner,omitempty"`     // of the conversation, where that is not the sender
	Callbacks map[string]string          `json:"callbacks,omitempty"` // by event, or by event and place
	Plans     map[string]Replies[string] `json:"plans,omitempty"`     // by step: the ids of the plans that its agent starts
}

// Replies is a list, which may be written as its one entry.
type Replies[T any] []T

// UnmarshalJSON takes a list or one entry.
func (r *Replies[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = append(append([]byte("["), data...), ']')
	}
	return strictly(data, (*[]T)(r))
}

func strictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// A ToolMock is how one attempt at a call ends.
type ToolMock struct {
	When   map[string]any `json:"when,omitzero"` // only for calls with these arguments
	Result any            `json:"result"`
	Echo   bool           `json:"echo,omitempty"` // the result also holds the call's arguments
	// Declared makes the result up from the keys that the tool declares.
	Declared bool   `json:"declared,omitempty"`
	Error    string `json:"error,omitempty"`  // the service refuses
	Status   int    `json:"status,omitempty"` // with Error: by this HTTP status
	Lost     bool   `json:"lost,omitempty"`   // no reply comes, which on a write is a doubt
	// IdempotencyKey, with Lost, is the key that the write was sent with, and that its verify reads.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
	// BucketMark is that of a bucket's entries in Result. Without it they are external.
	BucketMark *value.Mark `json:"bucket_mark,omitempty"`
}

// UnmarshalJSON takes any value that is not of this form as the result.
func (m *ToolMock) UnmarshalJSON(data []byte) error {
	type plain ToolMock
	var result struct{ Status json.RawMessage } // one without an error is the result's own
	if bytes.HasPrefix(data, []byte("{")) && string(data) != "{}" && strictly(data, (*plain)(m)) == nil && (m.Lost || m.IdempotencyKey == "") &&
		(m.Error != "" || json.Unmarshal(data, &result) == nil && result.Status == nil) {
		return nil
	}
	*m = ToolMock{}
	return value.Unmarshal(data, &m.Result)
}

// A ModelMock is one reply of a model. Fields or NoValue make it a call of finish, with Text as the answer.
type ModelMock struct {
	When    map[string]any    `json:"when,omitzero"` // only while fields have these values; nil for an empty one
	Text    string            `json:"text,omitempty"`
	Calls   Replies[MockCall] `json:"calls,omitempty"`
	Fields  map[string]any    `json:"fields,omitempty"`
	NoValue map[string]any    `json:"no_value,omitempty"`
	Error   string            `json:"error,omitempty"` // the call fails for good

	Basis string `json:"-"` // a recorded reply stands only for a pass that has this basis
}

// A MockCall is a mocked model's wish to use a tool.
type MockCall struct {
	Tool string `json:"tool"`
	With any    `json:"with,omitempty"` // a text is passed on as it is, however broken
}

// UnmarshalJSON takes a text as a plain reply.
func (m *ModelMock) UnmarshalJSON(data []byte) error {
	type plain ModelMock
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &m.Text)
	}
	return strictly(data, (*plain)(m))
}

// An AnswerMock answers one request.
type AnswerMock struct {
	Tool      string         `json:"tool,omitempty"` // only for requests about this tool
	When      map[string]any `json:"when,omitzero"`  // and with these arguments
	Decision  Decision       `json:"decision,omitempty"`
	Text      string         `json:"text,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"` // the approver's changes
	Result    any            `json:"result,omitempty"`
}

// UnmarshalJSON takes a text as a decision, or as the reply to a question.
func (m *AnswerMock) UnmarshalJSON(data []byte) error {
	type plain AnswerMock
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &m.Text)
	}
	return strictly(data, (*plain)(m))
}
