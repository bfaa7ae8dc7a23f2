package api

import (
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"time"
)

const (
	// salvageFactor is how many times its limit a refused form may be, for the texts after its files to be read.
	salvageFactor = 10
	salvageTime   = 2 * time.Minute
)

// salvage returns the texts of a form that is too large, so that its sender need not type them again. It stores no file
// and holds no more than a small body does. Unless told to read past them, it stops at the first file.
func salvage(w http.ResponseWriter, r *http.Request, limit int64, pastFiles bool) url.Values {
	media, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if media != "multipart/form-data" || r.Header.Get("Expect") != "" { // no browser waits to be asked for the body
		return nil
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(salvageTime))
	pastFiles = pastFiles && r.ContentLength <= salvageFactor*limit
	texts, source := url.Values{}, &io.LimitedReader{R: r.Body}
	parts, left := multipart.NewReader(source, parameters["boundary"]), int64(publicBodyBytes)
	for range formParts {
		source.N = partHeaderBytes
		part, err := parts.NextPart()
		if err != nil || part.FileName() != "" && !pastFiles {
			break
		}
		if source.N = r.ContentLength; part.FileName() != "" {
			_, _ = io.Copy(io.Discard, part) // a failure comes again with the next part
			continue
		}
		text, err := io.ReadAll(io.LimitReader(part, left))
		if left -= int64(len(part.FormName()) + len(text)); err != nil || left <= 0 {
			break
		}
		texts.Add(part.FormName(), string(text))
	}
	return texts
}
