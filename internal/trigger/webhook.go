package trigger

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"pawl/internal/delay"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/service"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

func init() {
	sources[workflow.Webhook] = source{lacks: (*Keeper).lacksSecret, run: (*live).checkSecret}
}

// A Post is a request to a webhook.
type Post struct {
	Method string
	// Origin and Target make the address that the sender called: its scheme and host, and its path and query as they came.
	Origin, Target string
	At             time.Time
	Header         http.Header
	// Body reads the body. It is not called for a request that is refused on its headers.
	Body func() ([]byte, error)
	// Limit bounds the body once it is unpacked.
	Limit int
}

// A Delivery is a post that came from someone who has the secret.
type Delivery struct {
	ID      string // the same when the sender tries again; empty if it gives none
	Payload any
	Form    bool             // Payload is a form, whose values a person may have typed
	Files   []service.Upload // those that Payload names
	Request *journal.HookRequest
	Answer  *Answer // nil if the sender takes the run's id
}

// An Answer is what a vendor wants to be told, with the status 200.
type Answer struct {
	MediaType, Body string
	Handshake       bool // the post only tests the address, and starts no run
}

// WrongMethod refuses a post by a method that is not among these.
type WrongMethod []string

func (m WrongMethod) Error() string { return "this webhook takes " + strings.Join(m, " or ") }

// Chain returns the chain in the body of a notice, for when a relay has dropped the headers.
func (d *Delivery) Chain() tool.Chain {
	payload, _ := d.Payload.(map[string]any)
	chain, _ := payload["pawl_chain"].(string)
	return tool.ParseChain(chain)
}

func (k *Keeper) lacksSecret(ctx context.Context, w *workflow.Workflow) error {
	_, err := k.secret(ctx, w.Trigger)
	return err
}

// checkSecret notices when a webhook's secret goes away. Its posts come through the API.
func (l *live) checkSecret(ctx context.Context, w *workflow.Workflow) error {
	for ; ctx.Err() == nil; delay.Sleep(ctx, recheck) {
		if _, err := l.secret(ctx, w.Trigger); err != nil {
			return err
		}
		l.report(ctx, l.stored.Activation, nil)
	}
	return nil
}

func (k *Keeper) secret(ctx context.Context, t workflow.Trigger) (string, error) {
	if t.Secret == "" {
		return "", fault.New(fault.Invalid, "a webhook needs a secret: store one with `pawl secret add NAME`, and write secret: NAME in the trigger")
	}
	secret, err := k.Secrets.Secret(ctx, "${secret:"+t.Secret+"}")
	if fault.CodeOf(err) == fault.NotFound {
		err = fault.New(fault.Invalid, "%v", err)
	}
	return secret, err
}

// secrets returns those that a sender may have. Deleting the old one ends a rotation. The error has no
// code, so that it is not shown to the sender.
func (k *Keeper) secrets(ctx context.Context, t workflow.Trigger) ([]string, error) {
	secret, err := k.secret(ctx, t)
	secrets := []string{secret}
	if err == nil && t.OldSecret != "" {
		if secret, err = k.Secrets.Secret(ctx, "${secret:"+t.OldSecret+"}"); fault.CodeOf(err) == fault.NotFound {
			err = nil
		}
		secrets = append(secrets, secret)
	}
	if err != nil {
		return nil, errors.New(err.Error())
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" }), nil
}

// Receive checks who sent a post, and reads it.
func (k *Keeper) Receive(ctx context.Context, t workflow.Trigger, p Post) (*Delivery, error) {
	if methods := t.HookMethods(); !slices.Contains(methods, p.Method) {
		return nil, WrongMethod(methods)
	}
	secrets, err := k.secrets(ctx, t)
	if err != nil {
		return nil, err
	}
	by, c, err := verify(t, p, secrets)
	if err != nil {
		return nil, err
	}
	d := &Delivery{ID: usualID(c), Request: k.request(t, p)}
	if err := d.read(p, c.body); err != nil {
		return nil, err
	}
	payload, _ := d.Payload.(map[string]any)
	if by.id != nil {
		d.ID = by.id(c, payload)
	}
	if by.answer != nil {
		d.Answer = by.answer(c, payload)
	}
	return d, nil
}
