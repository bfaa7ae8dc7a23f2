package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"pawl/internal/extract"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
)

// A Reply is a server's answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	URL    *url.URL // after any redirects
	Cut    bool     // Body is only the beginning, which only a Single request allows
}

// A Refusal is a reply that is no success, with the start of its body. It is the cause of an *attempt.Error.
type Refusal struct {
	*Reply
	message string
}

func (r *Refusal) Error() string { return r.message }

// RetryAfter returns how long a 429 or a 503 asks its client to wait, but at least a second, or 0 if
// it does not say. A date goes by the server's own clock, if that is given.
func RetryAfter(code int, header http.Header) time.Duration {
	if code != http.StatusTooManyRequests && code != http.StatusServiceUnavailable {
		return 0
	}
	after := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second)
	}
	at, err := http.ParseTime(after)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(at.Sub(now), time.Second)
}

const maxErrorBody = 64 << 10 // the gateway redacts this, and then cuts it shorter

func (r Request) read(resp *http.Response, limit string, maxBytes int) (*Reply, error) {
	reply := &Reply{Status: resp.StatusCode, Header: resp.Header, URL: resp.Request.URL}
	if !reply.OK() && (reply.Status != http.StatusNotModified || r.Writes) {
		reply.Body, _ = io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status is what counts
		_ = reply.decompress(maxErrorBody)
		return nil, r.refusal(reply)
	}
	var err error
	switch reply.Body, err = io.ReadAll(io.LimitReader(resp.Body, int64(maxBytes)+1)); {
	case len(reply.Body) > maxBytes:
		return nil, reply.unusable(fmt.Errorf("the request was made, but its reply is larger than the limit of %s (limits.%s in pawl.yaml)", humanize.Bytes(uint64(maxBytes)), limit))
	case err != nil:
		return nil, reply.Fail("read the reply of %s: %v", r.URL.Host, err)
	}
	if err := reply.decompress(maxBytes); err != nil {
		return nil, reply.unusable(fmt.Errorf("the request was made, but %w", err))
	}
	return reply, nil
}

func (r Request) refusal(reply *Reply) error {
	cause := &Refusal{reply, reply.URL.Host + " answered " + reply.StatusLine()}
	e := &attempt.Error{Status: tool.Unknown, Code: reply.Status, Wait: RetryAfter(reply.Status, reply.Header), Err: cause}
	passing := e.Code == http.StatusTooManyRequests || e.Code == http.StatusRequestTimeout
	if e.Code/100 == 4 && (r.Writes || !passing) {
		e.Status = tool.Rejected
	}
	if location := reply.Header.Get("Location"); e.Code/100 == 3 && location != "" {
		cause.message += ", leading to " + location + ", where a write is not followed"
	} else if text, _ := reply.Text(); strings.TrimSpace(text) != "" {
		cause.message += ": " + strings.TrimSpace(text)
	}
	return e
}

// OK reports whether the status is one of success.
func (r *Reply) OK() bool { return r.Status/100 == 2 }

// StatusLine returns the status in words, such as 404 Not Found.
func (r *Reply) StatusLine() string {
	return strings.TrimSpace(fmt.Sprint(r.Status, " ", http.StatusText(r.Status)))
}

// Fail returns the error of a reply that is no success. Only a 4xx proves that nothing was done.
func (r *Reply) Fail(format string, args ...any) error {
	e := &attempt.Error{Status: tool.Unknown, Code: r.Status, Err: fmt.Errorf(format, args...)}
	if r.Status/100 == 4 {
		e.Status = tool.Rejected
	}
	if e.Wait = RetryAfter(r.Status, r.Header); r.Status == http.StatusTooManyRequests {
		e.Wait = max(e.Wait, time.Second)
	}
	return e
}

// decompress undoes a Content-Encoding that net/http has left, as it does if the caller asked for one.
func (r *Reply) decompress(limit int) error {
	plain, err := extract.Decompress(r.Header, r.Body, limit)
	if err == nil {
		r.Body = plain
	}
	return err
}

// Headers returns the headers as a result has them, by their names in lower case.
func (r *Reply) Headers() map[string]any {
	headers := make(map[string]any, len(r.Header))
	for name, values := range r.Header {
		headers[strings.ToLower(name)] = strings.ToValidUTF8(strings.Join(values, ", "), "\ufffd")
	}
	return headers
}

// Link returns the address that the Link header (RFC 8288) gives for a relation such as next, or nil.
func (r *Reply) Link(relation string) *url.URL {
	for _, link := range strings.Split(strings.Join(r.Header.Values("Link"), ","), "<")[1:] {
		address, parameters, _ := strings.Cut(link, ">")
		for parameter := range strings.SplitSeq(strings.ToLower(parameters), ";") {
			name, text, _ := strings.Cut(parameter, "=")
			if strings.TrimSpace(name) == "rel" && slices.Contains(strings.Fields(strings.Trim(text, `", `)), relation) {
				u, _ := r.URL.Parse(address) // one that cannot be read leads nowhere
				return u
			}
		}
	}
	return nil
}

// File returns the body under the name that its server or its address gives it.
func (r *Reply) File() extract.File {
	_, disposition, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	return extract.File{
		Name: cmp.Or(disposition["filename"], path.Base(r.URL.Path)), Data: r.Body,
		MediaType: cmp.Or(r.Header.Get("Content-Type"), http.DetectContentType(r.Body)),
	}
}

// MediaType returns the body's type, in lower case and without parameters.
func (r *Reply) MediaType() string {
	mediaType, _, _ := mime.ParseMediaType(r.File().MediaType)
	return mediaType
}

// IsJSON reports whether a media type is JSON.
func IsJSON(mediaType string) bool {
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}

// Text returns the body in UTF-8. Of one that is no text it returns a short description, and false.
func (r *Reply) Text() (string, bool) {
	text, err := r.File().Text()
	if err != nil {
		return fmt.Sprintf("[%s %s]", r.MediaType(), humanize.Bytes(uint64(len(r.Body)))), false
	}
	return text, true
}

// Value returns the body as its type says. Nothing is lost of one that does not fit its type: it is
// its text, or else a file of the call's run, as is a text of more than textBytes.
func (r *Reply) Value(ctx context.Context, textBytes int) (any, error) {
	keep := func(f extract.File) (any, error) { return service.Keep(ctx, f.Name, f.MediaType, f.Data) }
	v, err := r.File().Body(keep)
	if fault.CodeOf(err) == fault.Invalid {
		if v, err = r.File().Text(); err != nil {
			v, err = keep(r.File())
		}
	}
	if text, _ := v.(string); len(text) > textBytes {
		v, err = keep(r.File())
	}
	return v, r.unusable(err)
}

// Keep returns the body as a file of the call's run, byte for byte.
func (r *Reply) Keep(ctx context.Context) (any, error) {
	f := r.File()
	v, err := service.Keep(ctx, f.Name, f.MediaType, f.Data)
	return v, r.unusable(err)
}

func (r *Reply) unusable(err error) error {
	if err == nil {
		return nil
	}
	return &attempt.Error{Status: tool.Unusable, Code: r.Status, Err: errors.New(err.Error())} // without the code of a fault in the call
}
