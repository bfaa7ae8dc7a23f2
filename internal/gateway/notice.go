package gateway

import (
	"context"
	"net/http"

	"pawl/internal/egress"
	"pawl/internal/service"
	"pawl/internal/service/rest"
)

// Notify makes one attempt to send a notice from an account. The caller redacts the error.
func (g *Gateway) Notify(ctx context.Context, name, account string, n service.Notice) error {
	from, err := g.catalog.Account(name, account)
	if err != nil {
		return err
	}
	return from.Kind.Notify(ctx, from.Setup, n)
}

// PostWebhook is Notify for a channel that is a URL.
func (*Gateway) PostWebhook(ctx context.Context, reach egress.Reach, url string, header http.Header, body []byte) error {
	reply, err := rest.Single{Method: http.MethodPost, URL: url, Reach: reach, Header: header, Body: body}.Send(ctx)
	if err == nil && !reply.OK() {
		return reply.Fail("the webhook answered %s", reply.StatusLine())
	}
	return err
}
