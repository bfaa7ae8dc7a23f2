package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"pawl/internal/delay"
	"pawl/internal/fault"
)

const keyHeader = "Idempotency-Key"

// resendAfter holds the pauses before a request with a key is sent again.
var resendAfter = []time.Duration{200 * time.Millisecond, time.Second}

type contextKey struct{}

// WithKey returns a context in which every call that makes something has this idempotency key.
// Without one, each such call to a server gets a new key.
func WithKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, contextKey{}, key)
}

// giveKey fills in the key of an input that takes one and has none, and returns the input's key.
func (c *Client) giveKey(ctx context.Context, e *endpoint, in any) string {
	header := e.input().header
	at := slices.IndexFunc(header, func(f field) bool { return f.name == keyHeader })
	if at < 0 {
		return ""
	}
	target := reflect.ValueOf(in).Elem().FieldByIndex(header[at].Index)
	if target.IsZero() {
		key, _ := ctx.Value(contextKey{}).(string)
		if key == "" && c.local == nil { // within one process no reply is lost
			key = rand.Text()
		}
		target.SetString(key)
	}
	return target.String()
}

// An unsent error is that of a request which has not reached the server.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

// resend sends a request again while it is not known whether it was carried out. Only its key makes that safe.
func resend(ctx context.Context, key string, send func() error) error {
	err := send()
	if _, never := errors.AsType[unsent](err); never || key == "" {
		return err
	}
	for _, pause := range resendAfter {
		if fault.CodeOf(err) != Unavailable {
			break
		}
		if !delay.Sleep(ctx, pause) {
			return ctx.Err()
		}
		err = send()
	}
	if fault.CodeOf(err) == Unavailable {
		return fmt.Errorf("%w\nIt may have been done. To be sure that it is done once, repeat it with the idempotency key %s", err, key)
	}
	return err
}
