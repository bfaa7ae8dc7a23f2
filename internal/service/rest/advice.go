package rest

import (
	"context"
	"errors"
	"net/http"
)

// An adviser is a service.Tokens that knows what to do about a refusal. See oauth.Source.Advise.
type adviser interface {
	Advise(context.Context, *http.Response) error
}

// advised adds the mend to the error of a request whose credentials were refused.
func (c *Client) advised(ctx context.Context, r Request, err error) error {
	e, answered := errors.AsType[*Refusal](err)
	if !answered || !r.credited() || e.Status != http.StatusUnauthorized && e.Status != http.StatusForbidden {
		return err
	}
	advice := c.setup.Refused(e.Status == http.StatusForbidden)
	if tokens, ok := r.Tokens.(adviser); ok {
		if mend := tokens.Advise(ctx, &http.Response{StatusCode: e.Status, Header: e.Header}); mend != nil {
			advice = mend.Error()
		}
	}
	e.message += " (" + advice + ")"
	return err
}
