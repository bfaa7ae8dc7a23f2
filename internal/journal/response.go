package journal

import (
	"fmt"
	"slices"
	"strings"

	"pawl/internal/value"
)

// A Response is a run's answer to whoever called its webhook or sent its form. It has at most one of
// Body, File and Redirect.
type Response struct {
	Status   int               `json:"status,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"` // by their names in lower case
	Body     any               `json:"body,omitempty"`
	File     *value.Stored     `json:"file,omitempty"`  // one of the run's
	Files    []value.Stored    `json:"files,omitempty"` // likewise, shown with the body
	Redirect string            `json:"redirect,omitempty"`
}

// String gives the status, and then what is sent.
func (r *Response) String() string {
	content := r.Redirect
	if r.File != nil {
		content = r.File.Name
	} else if r.Body != nil {
		content = value.Format(r.Body)
	}
	for _, file := range r.Files {
		content = strings.TrimSpace(content + " [" + file.Name + "]")
	}
	return strings.TrimSpace(fmt.Sprint(r.Status, " ", content))
}

// Attachments returns all files that the response gives away. The response may be nil.
func (r *Response) Attachments() []value.Stored {
	switch {
	case r == nil:
		return nil
	case r.File != nil && !slices.Contains(r.Files, *r.File):
		return append([]value.Stored{*r.File}, r.Files...)
	}
	return r.Files
}
