package api

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/trigger"
	"pawl/internal/value"
)

// hook answers once the run is on disk, or has responded. A repeat gets the first one's id or response.
func (s *Server) hook(w http.ResponseWriter, r *http.Request) {
	accepted, err := s.takePost(w, r)
	if err != nil {
		Refuse(w, r, err)
		return
	}
	switch response := s.app.Engine.Triggers.Response(r.Context(), accepted); {
	case response != nil:
		s.respond(w, r, accepted.ID, response)
	case accepted.Answer != nil:
		w.Header().Set("Content-Type", cmp.Or(accepted.Answer.MediaType, "text/plain"))
		_, _ = io.WriteString(w, accepted.Answer.Body)
	default:
		w.Header().Set("Content-Type", jsonMedia)
		w.WriteHeader(http.StatusAccepted)
		_, _ = w.Write(append(value.Encode(accepted), '\n'))
	}
}

// postOf returns a request from outside, whose body is read on demand and kept until done.
func (s *Server) postOf(w http.ResponseWriter, r *http.Request) (post trigger.Post, done func()) {
	limit := int64(s.limits().ValueBytes)
	var b *body
	post = trigger.Post{Method: r.Method, Origin: s.origin(r), Target: r.URL.RequestURI(), At: time.Now(), Header: r.Header, Limit: int(limit)}
	post.Body = func() (data []byte, err error) {
		if b, err = s.bodyOf(w, r, "", limit); err != nil {
			return nil, err
		}
		if data, err = b.whole(); err == nil && r.Header.Get("Content-Encoding") != "" {
			err = b.enter(weight(limit)) // which it may unpack to
		}
		return data, err
	}
	return post, func() { b.close() }
}

// takePost has given up the body's memory when it returns, so a caller who is held keeps nobody out.
func (s *Server) takePost(w http.ResponseWriter, r *http.Request) (*engine.Accepted, error) {
	post, done := s.postOf(w, r)
	defer done()
	accepted, err := s.app.Engine.Triggers.Hook(r.Context(), r.PathValue("name"), post)
	if allowed, ok := errors.AsType[trigger.WrongMethod](err); ok {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		err = fault.New(WrongMethod, "%v", err)
	} else if errors.Is(err, trigger.ErrBasic) {
		w.Header().Set("WWW-Authenticate", `Basic realm="pawl"`)
	}
	return accepted, err
}
