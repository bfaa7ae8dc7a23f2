package journal

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pawl/internal/value"
)

// A Chat places a run in a conversation.
type Chat struct {
	Conversation string `json:"conversation,omitempty"` // empty in a fork, whose reply goes to nobody
	Owner        string `json:"owner,omitempty"`
	// History, unless nil, came with the message, and stands in for the conversation's own.
	History []Memory `json:"history,omitzero"`
}

// Stranger reports whether a starter is no user, but someone such as visitor:ID. A user's name has no colon.
func Stranger(starter string) bool { return strings.Contains(starter, ":") }

// A Memory is an earlier exchange as an agent reads it.
type Memory struct {
	Sender  string     `json:"sender,omitempty"`
	Message string     `json:"message"`
	Files   []string   `json:"files,omitempty"` // their names
	Asides  []Aside    `json:"asides,omitempty"`
	Writes  []string   `json:"writes,omitempty"` // each with its arguments
	Reply   string     `json:"reply,omitempty"`
	Notice  string     `json:"notice,omitempty"`
	Mark    value.Mark `json:"mark,omitempty"` // of all but the message and the files, which are always external
}

// Recalled holds the exchanges before a run's own, oldest first, as they stood when its turn came.
type Recalled struct {
	History []Memory `json:"history"`
}

// An Exchange is one message and what has come of it. It holds only what the conversation's owner may see.
type Exchange struct {
	Run     string         `json:"run"`
	At      time.Time      `json:"at"`
	Sender  string         `json:"sender"`
	Message string         `json:"message"`
	Files   []value.Stored `json:"files,omitempty"`
	Status  Status         `json:"status"`
	Asides  []Aside        `json:"asides,omitempty"`
	Reply   string         `json:"reply,omitempty"`   // Markdown from a model or a step
	Sources []string       `json:"sources,omitempty"` // the passages of knowledge that the reply cites
	Notice  string         `json:"notice,omitempty"`  // Pawl's words on why there is no reply, or none yet

	Attachments []Attachment `json:"attachments,omitempty"`
}

// An Attachment is one of a run's files that goes with its reply.
type Attachment struct {
	value.Stored
	Picture bool `json:"picture,omitempty"` // a page may show it
}

// pictureBytes bounds what a page loads without being asked to.
const pictureBytes = 10_000_000

// IsPicture reports whether a page may show a file. SVG is no such picture, since it can hold scripts and links.
func IsPicture(file value.Stored) bool {
	media, _, _ := strings.Cut(strings.ToLower(file.MediaType), ";")
	return file.Size <= pictureBytes && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"}, strings.TrimSpace(media))
}

// Outcome returns the reply or the notice, for a place that shows only text.
func (x Exchange) Outcome() string {
	text := cmp.Or(x.Reply, x.Notice)
	for _, file := range x.Attachments {
		text = strings.TrimLeft(text+"\n\nThe file "+file.Name+" cannot be shown here.", "\n")
	}
	return text
}

// An Aside is something that a run has said to its sender before the reply, or has asked them.
type Aside struct {
	Text    string `json:"text"`
	Request string `json:"request,omitempty"` // its id, if it asks
	Kind    Kind   `json:"kind,omitempty"`    // an approval or a doubt only in a test run
	Open    bool   `json:"open,omitempty"`

	Tool      string         `json:"tool,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"`

	Form []Input `json:"form,omitempty"` // of a confirmation, with its values in Arguments

	Decision Decision `json:"decision,omitempty"` // that closed it
	Answer   string   `json:"answer,omitempty"`
}

// ForSender reports whether a request is one that the run's starter answers in the chat.
func (r *Request) ForSender() bool {
	theirs := len(r.By) == 0 || slices.Equal(r.By, []string{r.Starter})
	return r.Test || theirs && (r.Kind == Confirmation || r.Kind == Question)
}
