package mail

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"pawl/internal/value"
)

const (
	// overlap is how far back a renumbered folder is read again, since mails are not quite
	// numbered in the order of their times.
	overlap = time.Hour
	// transit is how long servers keep trying to pass a mail on (RFC 5321, 4.5.4.1).
	transit = 5 * 24 * time.Hour
)

// A cursor is a place in a folder: by number, and by time for when the numbers are void.
type cursor struct {
	Folder   string   `json:"folder"`
	Validity uint32   `json:"validity"`
	UID      imap.UID `json:"uid"`

	Began  time.Time `json:"began"`          // when the newest old mail was received
	Old    []string  `json:"old,omitempty"`  // the old mails of that very second
	Newest time.Time `json:"newest"`         // when the newest mail so far was received
	Floor  time.Time `json:"floor,omitzero"` // set by a renumbering: mail from before it is old
}

func (c cursor) String() string { return string(value.Encode(c)) }

// begin returns the place after a folder's last mails.
func begin(folder string, validity uint32, last []stored) cursor {
	c := cursor{Folder: folder, Validity: validity, Newest: time.Now().UTC().Add(-overlap)}
	for _, head := range last {
		c = c.past(head)
	}
	c.Began = c.Newest
	for _, head := range last {
		if !head.received.Before(c.Began) {
			c.Old = append(c.Old, identity(head, head.data))
		}
	}
	return c
}

func (c cursor) past(mail stored) cursor {
	c.UID = mail.uid
	// A time in the future would hide the mails that come before it.
	if at := slices.MinFunc([]time.Time{mail.received, time.Now()}, time.Time.Compare); at.After(c.Newest) {
		c.Newest = at.UTC().Truncate(time.Second)
	}
	return c
}

func (c cursor) renumbered(validity uint32) cursor {
	c.Validity, c.UID = validity, 0
	c.Floor = slices.MaxFunc([]time.Time{c.Began, c.Newest.Add(-overlap)}, time.Time.Compare)
	return c
}

// old recognises old mail under a new number. The floor stays, since a folder that is being
// restored fills up for some time. A restore may also stamp every mail as just received.
func (c cursor) old(head stored) bool {
	if c.Floor.IsZero() {
		return false
	}
	sent, err := parseHeaders(head.data).Date()
	return head.received.Before(c.Floor) || err == nil && sent.Before(c.Floor.Add(-transit)) || slices.Contains(c.Old, identity(head, head.data))
}

// identity goes by the headers where there is a Message-ID, and else by the text too.
func identity(head stored, raw []byte) string {
	envelope := parseHeaders(head.data)
	key := keyHeaders(envelope)
	if failsDMARC(head.data) { // so that it does not pass for a genuine copy, which may yet come
		key = append(key, "dmarc=fail"...)
	}
	if header(envelope, "Message-ID") != "" {
		return digest(key)
	}
	if _, body, _ := bytes.Cut(raw, []byte("\r\n\r\n")); len(body) > 0 {
		return digest(append(key, digest(body)...))
	}
	return digest(fmt.Append(key, head.size))
}
