// Package attempt says how far a built-in service's attempt got, in a form that travels as an error.
package attempt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pawl/internal/delay"
	"pawl/internal/service"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// An Error is an attempt that did not succeed.
type Error struct {
	Status tool.Status
	Code   int // the status of the HTTP reply, if there was one
	// Wait is how long the service wants to be left alone. With Rejected, it did nothing only
	// because it was asked too often.
	Wait time.Duration
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Outcome returns that of a call which ended with an error.
func Outcome(err error) tool.Outcome {
	e := Of(err)
	return tool.Outcome{Status: e.Status, Error: err.Error(), Code: e.Code}.Postponed(e.Wait)
}

// Fail returns an *Error with a formatted cause.
func Fail(status tool.Status, format string, args ...any) error {
	return &Error{Status: status, Err: fmt.Errorf(format, args...)}
}

// Of returns the *Error in err's chain. Any other error is from before anything was sent, so
// whoever sends marks each error from then on. It is a refusal, unless it is a service.ErrStore.
func Of(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, service.ErrStore) {
		return &Error{Status: tool.Unsent, Err: err}
	}
	return &Error{Status: tool.Rejected, Err: err}
}

// InTime returns an error once the time for sending has passed.
func InTime(ctx context.Context) error {
	if service.Late(ctx) {
		return &Error{Status: tool.Unsent, Err: service.ErrLate}
	}
	return nil
}

// Run makes an operation of a function whose arguments and result are plain structs.
func Run[In, Out any](f func(context.Context, tool.Call, In) (Out, error)) func(context.Context, tool.Call) tool.Outcome {
	return func(ctx context.Context, call tool.Call) tool.Outcome {
		var in In
		if err := value.Unmarshal(value.Encode(call.Arguments), &in); err != nil {
			return service.Fail(tool.Rejected, "read the arguments: %v", err)
		}
		out, err := f(ctx, call, in)
		if err != nil {
			return Outcome(err)
		}
		result, err := value.Decode(value.Encode(out))
		if err != nil {
			return service.Fail(tool.Unusable, "keep the result: %v", err)
		}
		return service.Done(result)
	}
}

// Patiently calls send again after each refusal that asks for a short wait, while the call may
// still leave. It is for a call that is partly made; any other leaves the waiting to its run.
func Patiently(ctx context.Context, send func() error) error {
	for tries := 1; ; tries++ {
		err := send()
		e, by := Of(err), service.SendBy(ctx)
		if err == nil || e.Status != tool.Rejected || e.Wait == 0 || tries == 5 || time.Until(by) < e.Wait+time.Second {
			return err
		}
		if !delay.Sleep(ctx, e.Wait) {
			return err
		}
	}
}
