package apps

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A pageRequest asks for a further page.
type pageRequest struct {
	query, json object
	link        *url.URL
}

// request makes a step's request, for each of its pages, and returns the last reply.
func (c *call) request(e *env, s *step) (object, error) {
	if s.Pages == nil {
		reply, _, err := c.exchange(e, s, pageRequest{})
		return reply, err
	}
	number, err := typed[json.Number](e, s.Pages.Limit, "a number")
	if err != nil {
		return nil, err
	}
	float, _ := number.Float64() // zero if there is none
	limit, most, items := int(min(float, 1e9)), cmp.Or(s.Pages.Max, tool.DefaultPages), []any{}
	for page, next := 1, (&pageRequest{}); ; page++ {
		reply, from, err := c.exchange(e, s, *next)
		if err != nil {
			return nil, err
		}
		inner := e.with(object{"reply": reply, "page": integer(page), "count": integer(len(items))})
		found, err := inner.list(s.Pages.Items)
		if err != nil {
			return nil, err
		}
		items = append(items, found...)
		inner.names["count"] = integer(len(items))
		switch next, err = c.nextPage(inner, s.Pages, from); {
		case err != nil:
			return nil, err
		case limit > 0 && len(items) >= limit:
			reply["items"], reply["more"] = items[:limit], len(items) > limit || next != nil
			return reply, nil
		case next == nil:
			reply["items"], reply["more"] = items, false
			return reply, nil
		case page == most:
			return nil, fmt.Errorf("%s has more than the limit of %d pages for this: ask for less", c.file.Title, most)
		}
	}
}

// nextPage returns nil after the last one.
func (c *call) nextPage(e *env, p *pages, from *url.URL) (*pageRequest, error) {
	holds, err := e.holds(p.While)
	if !holds || err != nil {
		return nil, err
	}
	next, err := e.value(cmp.Or(p.Query, p.JSON, p.Link))
	if err != nil || blank(next) {
		return nil, err
	}
	if p.Link != nil {
		link, err := from.Parse(value.Format(next))
		if err != nil || c.baseOf(link) == nil {
			return nil, fmt.Errorf("%s gave a next page that is not at the app's own address, so it is not read", c.file.Title)
		}
		return &pageRequest{link: link}, nil
	}
	over, _ := next.(object)
	if p.Query != nil {
		return &pageRequest{query: over}, nil
	}
	return &pageRequest{json: over}, nil
}

func blank(v any) bool {
	if o, ok := v.(object); ok {
		return !slices.ContainsFunc(slices.Collect(maps.Values(o)), func(v any) bool { return !blank(v) })
	}
	return v == nil || v == any("")
}

func (c *call) build(e *env, s *step, next pageRequest) (r rest.Request, err error) {
	r = rest.Request{Header: http.Header{}, Writes: c.changes(s), Key: c.made.Key + e.position, Chain: c.made.Chain, Credentials: c.headers, Keys: c.keys}
	if c.way.OAuth != nil {
		r.Tokens, r.TokenHeader = c.setup.Tokens, c.way.OAuth.Header
	}
	r.Method, _ = s.request()
	if r.URL = next.link; r.URL == nil {
		if r.URL, err = c.address(e, s, next.query); err != nil {
			return r, err
		}
	}
	if err := c.setBody(&r, e, s, next.json); err != nil {
		return r, err
	}
	if r.Base = c.baseOf(r.URL); r.Base != nil {
		err = e.setHeaders(r.Header, c.file.Headers)
	}
	return r, cmp.Or(err, e.setHeaders(r.Header, s.Headers))
}

func (c *call) address(e *env, s *step, over object) (u *url.URL, err error) {
	_, path := s.request()
	common := c.file.Query
	if s.At == atLink {
		link, err := e.need(path)
		if err != nil {
			return nil, err
		}
		if u, err = rest.ParseURL(value.Format(link)); err != nil {
			return nil, err
		}
		common = nil // a link is complete
	} else {
		text, err := e.path(path)
		if err != nil {
			return nil, err
		}
		u = rest.Below(c.bases[s.At], c.path+text)
	}
	query, err := e.object(common)
	own, ownErr := e.object(s.Query)
	pairs := rest.Pairs("", tool.Overlay(tool.Overlay(query, own), over))
	if u.RawQuery != "" {
		pairs = slices.Insert(pairs, 0, u.RawQuery)
	}
	u.RawQuery = strings.Join(pairs, "&")
	return u, cmp.Or(err, ownErr)
}

func (c *call) setBody(r *rest.Request, e *env, s *step, over object) error {
	written := cmp.Or(s.JSON, s.Form, s.Multipart, s.Related, s.Body)
	if written == nil {
		return nil
	}
	evaluate := e.need
	if _, isObject := written.Source().(object); isObject {
		evaluate = e.value // all its entries may be left out
	}
	v, err := evaluate(written)
	if err != nil {
		return err
	} else if v == nil {
		v = object{}
	}
	fields, _ := v.(object)
	if over != nil {
		v = tool.Overlay(fields, over)
	}
	var mediaType string
	switch written {
	case s.JSON:
		mediaType, r.Body = "application/json", value.Encode(v)
	case s.Form:
		mediaType, r.Body = rest.FormType, []byte(strings.Join(rest.Pairs("", fields), "&"))
	case s.Multipart:
		r.SetMultipart(c.formParts(fields))
		return nil
	case s.Related:
		mediaType, r.Body = c.related(service.Entries(v))
	default:
		mediaType, r.Body = c.content(v)
	}
	r.Header.Set("Content-Type", mediaType)
	return nil
}

// upload returns the file that a value stands for, if the call was given it or has made it.
func (c *call) upload(v any) (service.Upload, bool) {
	stored, _ := value.StoredOf(v)
	upload, found := c.files[stored.ID]
	upload.Name, upload.MediaType = stored.Name, stored.MediaType
	return upload, found && service.IsFile(v)
}

// formParts puts the files in their places. Any other list or object is sent as JSON.
func (c *call) formParts(fields object) object {
	parts := object{}
	for name, v := range fields {
		var files []any
		for _, entry := range service.Entries(v) {
			if upload, isFile := c.upload(entry); isFile {
				files = append(files, upload)
			}
		}
		if files != nil {
			parts[name] = files
		} else if v != nil {
			parts[name] = value.Format(v)
		}
	}
	return parts
}

// content returns a file's bytes, a text, or else JSON.
func (c *call) content(v any) (mediaType string, data []byte) {
	if upload, isFile := c.upload(v); isFile {
		return upload.ContentType(), upload.Data
	} else if text, isText := v.(string); isText {
		return "text/plain; charset=utf-8", []byte(text)
	}
	return "application/json; charset=utf-8", value.Encode(v)
}

// related writes a multipart/related body (RFC 2387). Writing to a buffer cannot fail.
func (c *call) related(parts []any) (mediaType string, data []byte) {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	for _, v := range parts {
		mediaType, data := c.content(v)
		part, _ := w.CreatePart(textproto.MIMEHeader{"Content-Type": {mediaType}})
		_, _ = part.Write(data)
	}
	_ = w.Close()
	return "multipart/related; boundary=" + w.Boundary(), body.Bytes()
}

// exchange makes one request, and returns its reply and where that came from.
func (c *call) exchange(e *env, s *step, next pageRequest) (reply object, from *url.URL, err error) {
	if c.requests++; c.requests > maxRequests {
		return nil, nil, fmt.Errorf("one call makes at most %d requests: ask for less", maxRequests)
	}
	r, err := c.build(e, s, next)
	if err != nil {
		return nil, nil, err
	}
	send := func() error {
		reply, err = c.send(e, s, r)
		return err
	}
	// The run's own wait would begin the call anew, and might never get as far.
	if ctx := c.ctx; c.changed > 0 || c.requests > 1 && c.effect == effectRead {
		if by, limited := ctx.Deadline(); limited && service.SendBy(ctx).IsZero() {
			ctx = service.WithSendBy(ctx, by)
		}
		err = attempt.Patiently(ctx, send)
	} else {
		err = send()
	}
	if r.Writes && (err == nil || attempt.Of(err).Status == tool.Unusable) {
		c.changed++
	}
	c.doubtful = r.Writes && err != nil
	return reply, r.URL, err
}
