package apps

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pawl/internal/expression"
	"pawl/internal/extract"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/mail"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// newLibrary returns the functions that app files have beside those of workflows.
func newLibrary() *expression.Library {
	l := &expression.Library{}
	pure := func(name string, count int, f func(args []any) (any, error)) {
		l.Add(name, count, func(_ expression.Env, args []any) (any, error) { return f(args) })
	}
	inCall := func(name string, count int, f func(c *call, args []any) (any, error)) {
		l.Add(name, count, func(e expression.Env, args []any) (any, error) {
			own, _ := e.(*env)
			if own == nil || own.call == nil {
				return nil, errors.New(name + " works only in a tool")
			}
			v, err := f(own.call, args)
			own.call.raised = err
			return v, err
		})
	}
	pure("typeOf", 1, func(args []any) (any, error) { return typeOf(args[0]), nil })
	pure("asList", 1, func(args []any) (any, error) { return asList(args[0]), nil })
	pure("replacePattern", 3, replacePattern)
	pure("columnName", 1, columnName)
	pure("instantIn", 2, instantIn)
	pure("urlSafe", 1, func(args []any) (any, error) {
		return strings.NewReplacer("+", "-", "/", "_").Replace(textOf(args[0])), nil
	})
	pure("htmlText", 1, func(args []any) (any, error) { return extract.HTMLText(textOf(args[0])) })
	pure("markdownHTML", 1, func(args []any) (any, error) { return string(mail.MarkdownToHTML([]byte(textOf(args[0])))), nil })
	pure("readMail", 1, readMail)
	pure("telegramParts", 3, telegramParts)
	pure("telegramShield", 2, telegramShield)
	inCall("fail", 1, func(_ *call, args []any) (any, error) { return nil, errors.New(textOf(args[0])) })
	inCall("base64Of", 1, (*call).base64Of)
	inCall("textFile", 3, (*call).textFile)
	inCall("filePart", 3, (*call).filePart)
	inCall("keepFile", 3, (*call).keepFile)
	inCall("composeMail", 1, (*call).composeMail)
	inCall("mailFiles", 1, (*call).mailFiles)
	return l
}

func textOf(v any) string {
	if v == nil {
		return ""
	}
	return value.Format(v)
}

func typeOf(v any) string {
	switch v.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case object:
		return "object"
	}
	return "null"
}

func asList(v any) []any {
	if v == nil {
		return []any{}
	}
	return service.Entries(v)
}

func replacePattern(args []any) (any, error) {
	pattern, err := value.Pattern(textOf(args[1]))
	if err != nil {
		return nil, err
	}
	text, with := textOf(args[0]), textOf(args[2])
	if matches := len(pattern.FindAllStringIndex(text, -1)); matches*len(with)+strings.Count(with, "$")*len(text) > 64<<20 {
		return nil, errors.New("it builds more than 64 MB")
	}
	return pattern.ReplaceAllString(text, with), nil
}

// columnName gives a spreadsheet's letters for a column, counted from 1.
func columnName(args []any) (any, error) {
	n, err := strconv.Atoi(textOf(args[0]))
	if err != nil || n < 1 {
		return nil, fmt.Errorf("%s is not the number of a column", value.Brief(args[0]))
	}
	var name string
	for ; n > 0; n = (n - 1) / 26 {
		name = string(rune('A'+(n-1)%26)) + name
	}
	return name, nil
}

// instantIn reads a date as people type it. A day, or a time without an offset, is on the zone's clock.
func instantIn(args []any) (any, error) {
	zone, err := value.Zone(strings.TrimSpace(textOf(args[1])))
	if err != nil {
		return nil, err
	}
	m, err := value.ParseMoment(textOf(args[0]))
	local := m.Day
	if err != nil {
		var again error
		if m, again = value.ParseMoment(textOf(args[0]) + " Z"); again != nil {
			return nil, err
		}
		local = true
	}
	if t := m.Time; local {
		m.Time = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
	}
	return m.Time.In(zone).Format(time.RFC3339), nil
}

// decode reads Base64 in either alphabet, with or without padding.
func decode(v any) ([]byte, error) { return value.DecodeBase64(textOf(v)) }

func (c *call) base64Of(args []any) (any, error) {
	_, data := c.content(args[0])
	return base64.StdEncoding.EncodeToString(data), nil
}

// textFile makes a file for a request to carry. The run does not keep it.
func (c *call) textFile(args []any) (any, error) {
	upload := service.NewUpload(extract.File{Data: []byte(textOf(args[2]))})
	upload.Name, upload.MediaType = textOf(args[0]), textOf(args[1])
	c.files[upload.ID] = upload
	return upload.Value(), nil
}

// filePart is textFile for some bytes of a file, as an upload in several requests needs.
func (c *call) filePart(args []any) (any, error) {
	whole, isFile := c.upload(args[0])
	from, fromErr := strconv.Atoi(textOf(args[1]))
	to, toErr := strconv.Atoi(textOf(args[2]))
	if !isFile || cmp.Or(fromErr, toErr) != nil || from < 0 || to < from || to > len(whole.Data) {
		return nil, fmt.Errorf("%s has no bytes from %s to %s", value.Brief(args[0]), textOf(args[1]), textOf(args[2]))
	}
	return c.textFile([]any{whole.Name, "application/octet-stream", string(whole.Data[from:to])})
}

func (c *call) keepFile(args []any) (any, error) {
	data, err := decode(args[2])
	if err != nil {
		return nil, err
	}
	return c.keepBytes(textOf(args[0]), textOf(args[1]), data)
}

func (c *call) keepBytes(name, mediaType string, data []byte) (any, error) {
	v, err := service.Keep(c.ctx, name, mediaType, data)
	if err != nil {
		return nil, &attempt.Error{Status: tool.Unusable, Err: err}
	}
	return v, nil
}

func (c *call) composeMail(args []any) (any, error) {
	fields, _ := args[0].(object)
	var attachments []mail.Attachment
	for _, v := range asList(fields["attachments"]) {
		upload, isFile := c.upload(v)
		if !isFile {
			return nil, fmt.Errorf("%s is not a file of this call", value.Brief(v))
		}
		attachments = append(attachments, mail.Attachment{Name: upload.Name, MediaType: upload.MediaType, Data: upload.Data})
	}
	var original []byte
	var err error
	if fields["answers"] != nil {
		original, err = decode(fields["answers"])
	}
	data, composeErr := mail.Compose(c.made, fields, attachments, original)
	return base64.StdEncoding.EncodeToString(data), cmp.Or(err, composeErr)
}

func parseMail(v any) (*mail.Message, error) {
	raw, err := decode(v)
	if err != nil {
		return nil, err
	}
	return mail.Read(raw)
}

func readMail(args []any) (any, error) {
	m, err := parseMail(args[0])
	if err != nil {
		return nil, err
	}
	attachments := []any{}
	for _, a := range m.Attachments {
		attachments = append(attachments, object{"name": a.Name, "media_type": a.MediaType, "size": integer(len(a.Data))})
	}
	return object{
		"from": m.From, "to": m.To, "cc": m.Cc, "reply_to": m.ReplyTo, "subject": m.Subject, "body": m.Body, "message_id": m.ID,
		"automatic": m.Automatic != "", "attachments": attachments,
	}, nil
}

func (c *call) mailFiles(args []any) (any, error) {
	m, err := parseMail(args[0])
	if err != nil {
		return nil, err
	}
	files := make([]any, len(m.Attachments))
	for i, a := range m.Attachments {
		if files[i], err = c.keepBytes(a.Name, a.MediaType, a.Data); err != nil {
			return nil, err
		}
	}
	return files, nil
}
