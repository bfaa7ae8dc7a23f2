package apps

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// maxCause bounds a vendor's words in a message.
const maxCause = 1000

// send returns a reply as templates read it, unless it is a refusal.
func (c *call) send(e *env, s *step, r rest.Request) (object, error) {
	var own []string
	for _, name := range sortedKeys(c.bases) {
		own = append(own, c.bases[name].String())
	}
	if r.Base != nil && c.pace.Wait(c.ctx) != nil {
		return nil, attempt.Fail(tool.Unsent, "the call has no time left for its next request to %s", c.file.Title)
	}
	do := c.rest.Do
	if s.Download != nil || s.Large || s.Base64 {
		do = c.rest.Download
	}
	got, err := do(c.ctx, r, own...)
	if refused, answered := errors.AsType[*rest.Refusal](err); answered {
		got = refused.Reply
	} else if failed := attempt.Of(err); failed.Status == tool.Unknown && failed.Code == 0 {
		return nil, fmt.Errorf("%s gave no reply: %w", c.file.Title, err)
	} else if err != nil {
		return nil, err
	}

	reply := object{"status": integer(got.Status), "headers": got.Headers()}
	if link := got.Link("next"); link != nil {
		reply["link"] = link.String()
	}
	isFile := (s.Download != nil || s.Base64) && got.OK()
	if !isFile {
		if reply["body"], err = value.Decode(bytes.TrimPrefix(got.Body, []byte("\ufeff"))); err != nil || s.Text {
			reply["text"], _ = got.Text()
		}
	}
	e = e.with(object{"reply": reply})
	unreadable := !isFile && !s.Text && err != nil && len(bytes.TrimSpace(got.Body)) > 0
	switch rule := c.match(e, s, isFile); {
	case rule != nil && rule.As == classAccepted:
	case rule != nil || !got.OK() || unreadable:
		return nil, c.refused(e, cmp.Or(rule, &refusal{As: usualClass(got.Status)}), got)
	case isFile && s.Base64:
		reply["base64"] = base64.StdEncoding.EncodeToString(got.Body)
	case isFile:
		return reply, c.keep(e, s, got, reply)
	}
	return reply, nil
}

// match returns the first refusal whose condition holds, or nil. One that cannot be evaluated does not
// hold, since an error's body may be anything. The file's own say nothing about a download that succeeded.
func (c *call) match(e *env, s *step, isFile bool) *refusal {
	rules := s.Refusals
	if !isFile && (!s.Text || s.At != atLink) {
		rules = slices.Concat(rules, c.file.Refusals)
	}
	for _, rule := range rules {
		if holds, _ := e.holds(rule.When); holds {
			return rule
		}
	}
	return nil
}

// usualClass goes by the status alone. Only a 4xx proves that nothing was done.
func usualClass(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return classKey
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return classRate
	case status/100 == 4:
		return classRefused
	}
	return classUnknown
}

func (c *call) refused(e *env, rule *refusal, got *rest.Reply) error {
	status := got.StatusLine()
	cause, _ := e.text(c.file.Cause)
	switch body, _ := got.Text(); {
	case cause != "" && got.OK():
	case cause != "":
		cause = fmt.Sprint(got.Status, " ", cause)
	case got.OK():
		cause = strings.TrimSuffix(status+" and no result: "+strings.TrimSpace(body), ": ")
	default:
		cause = strings.TrimSuffix(status+": "+strings.TrimSpace(body), ": ")
	}
	message := fmt.Sprintf("%s answered %.*s", c.file.Title, maxCause, c.setup.Secrets.Redact(cause)) // redacted before it is cut
	say, _ := e.text(rule.Say)
	if mend := c.mend(rule.As); say == "" || rule.As != classScope {
		say = strings.Trim(mend+"; "+say, "; ")
	} else if c.way.OAuth != nil {
		say += "; " + mend
	}
	if say != "" {
		message = strings.TrimSuffix(message, ".") + ": " + say
	}

	failure := &attempt.Error{Status: tool.Rejected, Code: got.Status, Wait: rest.RetryAfter(got.Status, got.Header), Err: errors.New(message)}
	switch rule.As {
	case classUnknown:
		failure.Status = tool.Unknown
	case classRate:
		text, _ := e.text(rule.Wait)
		seconds, _ := strconv.ParseFloat(text, 64) // zero if there is none
		stated := time.Duration(min(max(seconds, 0), 1e6) * float64(time.Second))
		failure.Wait = max(rest.RetryAfter(http.StatusTooManyRequests, got.Header), stated, time.Second)
	default:
		failure.Wait = 0
	}
	return failure
}

// keep makes the body a file of the run.
func (c *call) keep(e *env, s *step, got *rest.Reply, reply object) error {
	given, err := e.object(s.Download)
	if err == nil {
		f := got.File()
		name, _ := given["name"].(string)
		mediaType, _ := given["media_type"].(string)
		reply["file"], err = service.Keep(c.ctx, cmp.Or(name, f.Name), cmp.Or(mediaType, f.MediaType), f.Data)
	}
	if err != nil {
		return &attempt.Error{Status: tool.Unusable, Code: got.Status, Err: err}
	}
	return nil
}
