package api

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"

	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/runner"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow/edit"
)

// The codes that only a server gives.
const (
	WrongMethod fault.Code = "wrong-method"
	RateLimited fault.Code = "rate-limited"
	TooSlow     fault.Code = "too-slow"
	Unavailable fault.Code = "unavailable" // for now: the server is shutting down, or cannot be reached
)

const problemMedia = "application/problem+json"

var statuses = map[fault.Code]int{
	fault.Invalid:         http.StatusUnprocessableEntity,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Stale:           http.StatusPreconditionFailed,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.Internal:        http.StatusInternalServerError,
	WrongMethod:           http.StatusMethodNotAllowed,
	RateLimited:           http.StatusTooManyRequests,
	TooSlow:               http.StatusRequestTimeout,
	Unavailable:           http.StatusServiceUnavailable,
}

// ProblemDetails is an error as RFC 9457 has it.
type ProblemDetails struct {
	Title       string           `json:"title"`
	Status      int              `json:"status"`
	Detail      string           `json:"detail"`
	Code        fault.Code       `json:"code"`
	Reason      string           `json:"reason,omitempty"`      // of a refused edit: Detail, without which edit it was
	Diagnostics []engine.Problem `json:"diagnostics,omitempty"` // of a workflow that does not pass check
	// Fields says what is wrong with each of the values that are refused. Detail says it too.
	Fields map[string]string `json:"fields,omitempty"`
}

// problemOf logs an error that is not for people, and shows nothing of it.
func problemOf(r *http.Request, err error) ProblemDetails {
	p := ProblemDetails{Code: fault.CodeOf(err), Detail: err.Error()}
	switch {
	case p.Code != fault.Internal:
	case errors.Is(err, runner.ErrClosed), errors.Is(err, context.Canceled), r.Context().Err() != nil:
		p.Code, p.Detail = Unavailable, "the server is shutting down: try again shortly"
	case errors.Is(err, store.ErrUnreachable):
		p.Code, p.Detail = Unavailable, "the database does not answer: try again shortly"
	case errors.Is(err, store.ErrUnwritable):
		slog.Error("serve a request", "method", r.Method, "path", r.URL.Path, "error", err)
		p.Code, p.Detail = Unavailable, store.ErrUnwritable.Error()+": try again once the operator has seen to it"
	default:
		slog.Error("serve a request", "method", r.Method, "path", r.URL.Path, "error", err)
		p.Detail = "something went wrong on the server; its log says what"
	}
	p.Status = statuses[p.Code]
	if _, ok := errors.AsType[malformed](err); ok || p.Status == 0 {
		p.Status = http.StatusBadRequest
	}
	if unfit, ok := errors.AsType[*engine.Unfit](err); ok {
		p.Diagnostics = unfit.Diagnostics
	}
	if refusal, ok := errors.AsType[*edit.Refusal](err); ok {
		p.Reason = refusal.Reason.Error()
	}
	if p.Code == fault.Invalid || p.Code == fault.TooLarge {
		p.Fields = fault.Mistakes(err)
	}
	p.Title = http.StatusText(p.Status)
	return p
}

// err undoes problemOf.
func (p ProblemDetails) err() error {
	if len(p.Diagnostics) > 0 {
		return &engine.Unfit{Diagnostics: p.Diagnostics}
	}
	return &fault.Error{Code: p.Code, Message: p.Detail}
}

// Refuse answers a request with an error, as a problem.
func Refuse(w http.ResponseWriter, r *http.Request, err error) {
	p := problemOf(r, err)
	switch p.Code {
	case fault.Unauthenticated:
		w.Header().Set("WWW-Authenticate", cmp.Or(w.Header().Get("WWW-Authenticate"), `Bearer realm="pawl"`))
	case Unavailable:
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", problemMedia)
	w.WriteHeader(p.Status)
	_, _ = w.Write(append(value.Encode(p), '\n'))
}
