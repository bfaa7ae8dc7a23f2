package service

import (
	"context"
	"strings"
)

// A Messenger is an account in Slack or Telegram at which Pawl also listens. Its methods may be called at once.
type Messenger interface {
	// Vendor returns Slack or Telegram.
	Vendor() string
	// Listen hands on what people send, until ctx ends or the connection fails.
	Listen(context.Context, Listener) error
	// Post sends a notice, or replaces one.
	Post(context.Context, Notice) (Posted, error)
	// Say sends a plain text, which mentions nobody and shows no preview.
	Say(ctx context.Context, to Place, text string) error
	// Fetch downloads a message's file, of at most limit bytes.
	Fetch(ctx context.Context, file Attachment, limit int) (Upload, error)
	// Whisper answers a press, so that only the one who pressed sees it.
	Whisper(ctx context.Context, press Incoming, text string) error
}

// A Listener is told what a Messenger hears.
type Listener struct {
	// Take may be called for a press and a message at once. The vendor is told that Pawl has
	// something only after Take has returned nil, and may send anything twice.
	Take func(context.Context, Incoming) error
	// Connected is called whenever the vendor has shown that the account works.
	Connected func()
}

// An Incoming is a message to the bot, or a press of one of its buttons.
type Incoming struct {
	Key string // the same in every repeat
	// Sender identifies a person, and is empty for anything else, such as another bot.
	Sender, SenderName string
	Place              Place // where an answer belongs

	Press string // the button's value

	Text      string
	Files     []Attachment
	Private   bool // only the sender and the bot are there
	Addressed bool // it is not merely overheard

	// Update is a message as Telegram gave it, with its number. No trigger can now read it from there.
	Update any
	Number int64
}

// A Place is a chat or a channel, or a thread in one.
type Place struct {
	Chat   string `json:"chat"`
	Thread string `json:"thread,omitempty"`
}

// An Attachment is a file that the vendor holds.
type Attachment struct{ ID, Name string }

// A Button is pressed to answer a request. Its Value has at most 64 bytes.
type Button struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Posted says where a notice is.
type Posted struct {
	Chat    string `json:"chat"`
	Message string `json:"message"`
}

// CutMessage returns as much of a text as has room in one message, up to the end of a line or a word where it can, and the rest.
func CutMessage(text string, room int, width func(rune) int) (first, rest string) {
	end := strings.IndexFunc(text, func(r rune) bool {
		room -= width(r)
		return room < 0
	})
	if end < 0 {
		return text, ""
	}
	for _, gap := range []string{"\n", " "} {
		if at := strings.LastIndex(text[:end], gap); at > end/2 {
			end = at
			break
		}
	}
	return text[:end], strings.TrimSpace(text[end:])
}
