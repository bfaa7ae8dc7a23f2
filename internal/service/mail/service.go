package mail

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A Service offers an account's operations as tools.
type Service struct {
	*service.Operations
	account *Account
}

const (
	addressesType = `"type":["string","array"],"items":{"type":"string"}`
	contentSchema = `
		"body":{"type":"string","description":"Plain text"},
		"format":{"type":"string","enum":["text","markdown"],"description":"With markdown, the body is also sent as HTML"},
		"attachments":{"type":["string","object","array"],"items":{"type":["string","object"]},"description":"Files that this run was given, each by its name"}`
)

// sentShape has the note of the demo mailbox too.
const sentShape = `{"message_id":"string","recipients":["string"],"note":"string"}`

func sendOperation(run func(context.Context, tool.Call) tool.Outcome) service.Operation {
	return service.Operation{
		Name: "send", Run: run, Description: "Sends a new mail, to all its recipients or to none.",
		Returns: sentShape,
		Schema: `{"type":"object","properties":{
			"to":{` + addressesType + `,"description":"One or more mail addresses"},
			"cc":{` + addressesType + `},"bcc":{` + addressesType + `},
			"subject":{"type":"string"},` + contentSchema + `
			},"required":["to","subject","body"],"additionalProperties":false}`,
	}
}

func replyOperation(run func(context.Context, tool.Call) tool.Outcome) service.Operation {
	return service.Operation{
		Name: "reply", Run: run, Description: "Answers a mail in the mailbox, or follows up one that a run has sent, in its thread and under its subject.",
		Returns: sentShape,
		Schema: `{"type":"object","properties":{
			"message_id":{"type":"string","minLength":1,"description":"The message_id of the mail to answer"},
			"to":{` + addressesType + `,"description":"That mail's reply_to: its Reply-To address, or else its sender. Of a sent mail, its recipients. Any other is refused"},
			"cc":{` + addressesType + `,"description":"Others who sent or received that mail"},` + contentSchema + `
			},"required":["message_id","to","body"],"additionalProperties":false}`,
	}
}

func searchOperation(run func(context.Context, tool.Call) tool.Outcome) service.Operation {
	return service.Operation{
		Name: "search", Run: run, ReadOnly: true, Schema: searchSchema,
		Returns: `{"total":"integer","unsearched":"integer","mails":[{"message_id":"string","from":"string","to":"string","reply_to":"string",
			"subject":"string","received_at":"string","body":"string","attachments":["any"],"cut":"boolean"}]}`,
		Description: "Finds the mails that meet all given conditions, newest first, each with its text. It marks nothing as read.",
	}
}

// New returns the service. It sends if the account has smtp, searches if it has imap, and replies
// if it has both.
func New(setup *service.Setup) *Service {
	a := NewAccount(setup)
	sends, reads := setup.Settings["smtp"] != "", setup.Settings["imap"] != ""
	var operations []service.Operation
	if sends {
		operations = append(operations, sendOperation(attempt.Run(a.send)))
	}
	if sends && reads {
		operations = append(operations, replyOperation(attempt.Run(a.reply)))
	}
	if reads {
		operations = append(operations, searchOperation(attempt.Run(a.search)))
	}
	return &Service{setup.Offer(operations...), a}
}

// Test signs in to each of the account's servers.
func (s *Service) Test(ctx context.Context) (string, error) {
	var found []string
	if s.account.setup.Settings["imap"] != "" {
		m, err := s.account.mailbox(ctx, patience)
		if err != nil {
			return "", err
		}
		defer m.Close()
		folder, err := m.open(inbox)
		if err != nil {
			return "", err
		}
		found = append(found, fmt.Sprintf("can read the inbox, which holds %d mails", folder.NumMessages))
	}
	if s.account.setup.Settings["smtp"] != "" {
		r, err := s.account.relay(ctx)
		if err != nil {
			return "", err
		}
		r.leave()
		found = append(found, "can send through "+r.link.host)
	}
	return strings.Join(found, "; "), nil
}

// several is an argument for which a single item may stand.
type several[T any] []T

func (s *several[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return value.Unmarshal(data, (*[]T)(s))
}

type sendInput struct {
	MessageID   string          `json:"message_id"`
	To          several[string] `json:"to"`
	Cc          several[string] `json:"cc"`
	Bcc         several[string] `json:"bcc"`
	Subject     string          `json:"subject"`
	Body        string          `json:"body"`
	Format      string          `json:"format"`
	Attachments several[any]    `json:"attachments"`
}

func (a *Account) send(ctx context.Context, call tool.Call, in sendInput) (*Sent, error) {
	d, err := a.draft(ctx, call, in)
	if err != nil {
		return nil, err
	}
	return a.Send(ctx, d)
}

func (a *Account) draft(ctx context.Context, call tool.Call, in sendInput) (Draft, error) {
	d, err := in.draft(call)
	if err == nil {
		d.Attachments, err = a.attach(ctx, in.Attachments)
	}
	return d, err
}

// draft returns the mail without its attachments.
func (in sendInput) draft(call tool.Call) (d Draft, err error) {
	for name, given := range map[string][]string{"cc": in.Cc, "bcc": in.Bcc} {
		if strings.Join(given, "") != "" && call.Approved == nil && guarded(call, "to") && !guarded(call, name) {
			return d, fmt.Errorf("the workflow restricts to, so %s needs a person's approval or a restriction of its own", name)
		}
	}
	return Draft{Key: call.Key, To: in.To, Cc: in.Cc, Bcc: in.Bcc, Subject: in.Subject, Body: in.Body, Markdown: in.Format == "markdown"}, nil
}

// guarded reports whether the workflow fixes or tests a parameter.
func guarded(call tool.Call, parameter string) bool {
	b := call.Grant.Find(call.Spec.Name)
	if b == nil {
		return false
	}
	_, fixed := b.Fixed[parameter]
	return fixed || slices.ContainsFunc(slices.Concat(b.Limits, b.Approval.Unless), func(t tool.Test) bool { return t.Parameter == parameter })
}

func (a *Account) attach(ctx context.Context, wanted []any) (attachments []Attachment, _ error) {
	files, err := service.Uploads(ctx, wanted, a.setup.Config.Limits.FileBytes)
	if err != nil {
		return nil, fmt.Errorf("attachments: %w", err)
	}
	for _, file := range files {
		attachments = append(attachments, Attachment{file.Name, file.MediaType, file.Data})
	}
	return attachments, nil
}
