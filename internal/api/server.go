package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"time"

	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/config"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/identity"
	"pawl/internal/tool"
)

const jsonMedia = "application/json"

// publicBodyBytes bounds the body of a request that needs no caller.
const publicBodyBytes = 64 << 10

// A Server is the HTTP handler of an app.
type Server struct {
	// Web answers for every path that nothing else claims.
	Web http.Handler
	// Stall is how long the sender of a large body may pause, or lag behind its pace.
	Stall time.Duration

	app         *app.App
	settings    config.Server
	mux         *http.ServeMux
	traced      http.Handler // the mux
	origins     *http.CrossOriginProtection
	signIns     *Limiter
	submissions *Limiter // of public forms and chats

	anonymous, signedIn *room
}

// NewServer returns a server of every route.
func NewServer(a *app.App, c *config.Config) *Server {
	s := &Server{app: a, settings: c.Server, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection()}
	s.signIns, s.submissions = s.NewLimiter(c.Server.SignInsPerMinute), s.NewLimiter(c.Server.FormsPerMinute)
	s.anonymous, s.signedIn, s.Stall = newRoom(), newRoom(), 30*time.Second
	s.Web = http.HandlerFunc(s.unrouted)
	if c.Server.URL != "" {
		_ = s.origins.AddTrustedOrigin(c.Server.URL) // the configuration has checked it
	}
	for _, e := range endpoints {
		s.mux.Handle(e.method+" "+Prefix+e.path, s.handler(e))
	}
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	s.mux.HandleFunc("GET /readyz", s.ready)
	s.mux.Handle("GET /metrics", s.WithToken(http.HandlerFunc(s.metrics)))
	s.mux.HandleFunc(app.HooksPath+"{name}", s.hook)
	s.mux.HandleFunc(app.HooksPath, s.unrouted)
	s.mux.HandleFunc(engine.CallbacksPath+"{run}/{event}/{token}", s.callback)
	s.mux.HandleFunc(engine.CallbacksPath, s.unrouted)
	s.mux.HandleFunc("GET "+app.FormsPath+"{name}", s.form)
	s.mux.HandleFunc("POST "+app.FormsPath+"{name}", s.form)
	s.mux.HandleFunc("GET "+app.FormsPath+"{name}/{run}/{token}", s.visitPage)
	s.mux.HandleFunc("POST "+app.FormsPath+"{name}/{run}/{token}", s.visitPage)
	s.routeVisitors()
	s.routeOpenAI()
	s.mux.HandleFunc("/api/", s.unrouted)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.Web.ServeHTTP(w, r) })
	s.traced = a.Engine.Telemetry.Traced(s.mux)
	return s
}

func (s *Server) limits() config.Limits { return s.app.Engine.Snapshot().Config.Limits }

// bodyBytes is the size of the largest body, which holds a workflow, its input, and a file in base64.
func (s *Server) bodyBytes() int64 {
	limits := s.limits()
	return int64(limits.WorkflowBytes) + int64(limits.ValueBytes) + int64(limits.FileBytes)/3*4
}

// Handle mounts a handler outside the API. It gets no caller, unless WithToken wraps it.
func (s *Server) Handle(pattern string, handler http.Handler) { s.mux.Handle(pattern, handler) }

// Every answer starts with these. A page replaces the policy with its own.
var safeHeaders = http.Header{
	"Cache-Control":           {"no-store"},
	"Content-Security-Policy": {"default-src 'none'; frame-ancestors 'none'"},
	"Referrer-Policy":         {"same-origin"},
	"X-Content-Type-Options":  {"nosniff"},
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	maps.Copy(header, safeHeaders)
	if s.secure(r) {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
	if chain := r.Header.Get(tool.ChainHeader); chain != "" {
		r = r.WithContext(engine.WithChain(r.Context(), tool.ParseChain(chain)))
	}
	s.traced.ServeHTTP(w, r)
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	if err := s.app.Engine.Ping(ctx); err != nil {
		Refuse(w, r, fault.New(Unavailable, "the database does not answer, or a newer Pawl has upgraded it, or the key of its secrets has changed"))
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

func (s *Server) unrouted(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); strings.HasPrefix(pattern, method) {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		Refuse(w, r, fault.New(fault.NotFound, "there is no such route; %s/openapi.json lists them all", Prefix))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	Refuse(w, r, fault.New(WrongMethod, "this route takes %s", strings.Join(allowed, " or ")))
}

// An exchange is one request with its answer.
type exchange struct {
	*Server
	writer  http.ResponseWriter
	request *http.Request
	ctx     context.Context // carries the caller
	body    *body           // nil if there is none
	checked time.Time       // when their credential was last found good
}

func (s *Server) handler(e *endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{Server: s, writer: w, request: r, ctx: r.Context()}
		err := x.admit(e)
		defer x.body.close()
		if err == nil {
			err = e.serve(x)
		}
		if err != nil {
			Refuse(w, r, err)
		}
	}
}

// admit does all that comes before a byte of the body is read.
func (x *exchange) admit(e *endpoint) (err error) {
	if x.origins.Check(x.request) != nil {
		return fault.New(fault.Forbidden, "a page from another origin may not send this; behind a proxy, set server.url in pawl.yaml")
	}
	if e.throttled {
		if err := x.signIns.Admit(x.writer, x.request); err != nil {
			return err
		}
	}
	limit, user := int64(publicBodyBytes), ""
	if !e.public {
		if err := x.identify(); err != nil {
			return err
		}
		caller, _ := auth.Require(x.ctx)
		limit, user = x.bodyBytes(), caller.Name
	}
	if x.request.ContentLength == 0 {
		return nil
	}
	x.body, err = x.bodyOf(x.writer, x.request, user, limit)
	x.ctx = app.BeforeWaiting(x.ctx, x.freeMemory)
	return err
}

// freeMemory lets the next body in, since all that is left goes at the pace of a run or of the client.
func (x *exchange) freeMemory() {
	if x.body != nil {
		x.body.leave()
	}
}

func (x *exchange) reply(out any) error {
	if err := x.mayStillSee(out); err != nil {
		return err
	}
	switch out := out.(type) {
	case *identity.Session:
		x.keepSession(out)
	case *app.SignedOut:
		x.setCookie(sessionCookie, "", 0)
	case interface{ ETag() string }:
		x.writer.Header().Set("ETag", `"`+out.ETag()+`"`)
	}
	x.writer.Header().Set("Content-Type", jsonMedia)
	encoder := json.NewEncoder(lateWriter{x.writer, x.freeMemory})
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(out); x.request.Context().Err() == nil {
		return err
	}
	return nil // the client has gone
}
