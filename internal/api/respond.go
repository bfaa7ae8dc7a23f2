package api

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"pawl/internal/journal"
	"pawl/internal/value"
)

// contentPolicy gives a run's content an origin of its own, in which nothing runs, loads or is submitted.
const contentPolicy = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

// respond sends a run's answer as the run gave it, but never as a page or a script of this origin.
func (s *Server) respond(w http.ResponseWriter, r *http.Request, run string, response *journal.Response) {
	text, isText := response.Body.(string)
	header, media := w.Header(), "text/plain; charset=utf-8"
	if response.Body != nil && !isText {
		text, media = string(value.Encode(response.Body)), jsonMedia
	}
	size, send := int64(len(text)), func(to io.Writer) error { _, err := io.WriteString(to, text); return err }
	if file := response.File; file != nil {
		var err error
		if size, send, err = s.app.Engine.Triggers.ResponseFile(r.Context(), run, file.ID); err != nil {
			Refuse(w, r, err)
			return
		}
		media = file.MediaType
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	}
	for name, text := range response.Headers {
		header.Set(name, text)
	}
	if response.Redirect != "" {
		header.Set("Location", response.Redirect)
	}
	header.Set("Content-Type", inertMedia(cmp.Or(response.Headers["content-type"], media)))
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	w.WriteHeader(response.Status)
	_ = send(w) // the client sees from the length that something is missing
}

// inertMedia replaces a media type that a page of this origin would load as its own script or style,
// or whose parts would bring headers of their own.
func inertMedia(media string) string {
	kind, parameters, err := mime.ParseMediaType(media)
	if err != nil || !strings.Contains(kind, "/") || strings.HasSuffix(kind, "script") || strings.Contains(kind, "javascript") ||
		kind == "text/css" || kind == "multipart/x-mixed-replace" {
		return "application/octet-stream"
	}
	return mime.FormatMediaType(kind, parameters)
}
