// Package web serves the built web app from inside the binary.
package web

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
)

// The build has compressed each file that is served.
//
//go:embed all:dist
var dist embed.FS

// Styles may be inline because the components and the editor write their own. No rule in them can
// reach another host.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Not mime.TypeByExtension: on Windows the registry can make a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Handler serves the app's assets, and its page for every other path.
func Handler() http.Handler { return http.HandlerFunc(serve) }

func serve(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "this is a page; the API is under /api/v1", http.StatusMethodNotAllowed)
		return
	}
	name, caching := "/index.html", "no-cache"
	if strings.HasPrefix(r.URL.Path, "/assets/") {
		name, caching = r.URL.Path, "public, max-age=31536000, immutable" // the name holds a hash
	} else if strings.HasPrefix(r.URL.Path, "/visitor/") { // the scripts of public chats
		name = r.URL.Path
	}
	body, err := dist.ReadFile("dist" + name + ".gz")
	// Clients probe /.well-known for ways to sign in, and would take the page for an answer.
	if err != nil || strings.HasPrefix(r.URL.Path, "/.") {
		http.NotFound(w, r)
		return
	}
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
	} else if body, err = decompress(body); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	header.Set("Cache-Control", caching)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Content-Security-Policy", policy)
	header.Set("Content-Type", mediaTypes[path.Ext(name)])
	header.Set("Vary", "Accept-Encoding")
	_, _ = w.Write(body)
}

func decompress(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
