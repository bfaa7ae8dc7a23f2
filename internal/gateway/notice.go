package gateway

import (
	"context"
	"net/http"
	"strings"

	"pawl/internal/service/attempt"
	"pawl/internal/service/mail"
	"pawl/internal/service/slack"
	"pawl/internal/service/telegram"
)

// A Notice is a message of Pawl's own to a channel that the operator has configured. It is no tool
// call, so no grant or approval applies: the caller must take To from the operator's settings or
// users, and never from a run.
type Notice struct {
	Key               string // a mail's Message-ID is made from it
	To                string
	Title, Text, Link string
}

// Notify makes one attempt to send a notice from an account. The caller redacts the error.
func (g *Gateway) Notify(ctx context.Context, service, account string, n Notice) error {
	from, err := g.catalog.Account(service, account)
	if err != nil {
		return err
	}
	switch from.Kind {
	case "slack":
		return slack.New(from.Setup).Notify(ctx, n.To, n.Title, n.Text, n.Link)
	case "telegram":
		return telegram.New(from.Setup).Notify(ctx, n.To, n.Title, n.Text, n.Link)
	}
	// The link comes before anything that external content could dress up as one.
	body := strings.TrimSpace(n.Link + "\n\n" + n.Text)
	_, err = mail.NewAccount(from.Setup).Send(ctx, mail.Draft{Key: n.Key, To: []string{n.To}, Subject: n.Title, Body: body})
	return err
}

// PostWebhook is Notify for a channel that is a URL.
func (*Gateway) PostWebhook(ctx context.Context, url string, header http.Header, body []byte) error {
	reply, err := attempt.Request{Method: http.MethodPost, URL: url, Header: header, Body: body}.Send(ctx)
	if err == nil && !reply.OK() {
		return reply.Fail("the webhook answered %s", reply.Status())
	}
	return err
}
