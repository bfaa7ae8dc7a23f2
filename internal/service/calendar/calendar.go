// Package calendar lists and creates events over CalDAV (RFC 4791).
package calendar

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"strings"
	"time"

	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A Service is one calendar.
type Service struct {
	*service.Operations
	setup *service.Setup
}

const eventShape = `{"uid":"string","title":"string","start":"string","end":"string","all_day":"boolean",
	"location":"string","description":"string","repeats":"boolean","free":"boolean"}`

// New returns the service.
func New(setup *service.Setup) *Service {
	s := &Service{setup: setup}
	s.Operations = setup.Offer(service.Operation{
		Name: "list", ReadOnly: true, Run: attempt.Run(s.list),
		Returns:     `{"events":[` + eventShape + `],"more":"boolean","unreadable":["string"]}`,
		Description: "Lists the events that touch a period, earliest first. A repeating event is listed at each of its times. An all-day event has its first and last day as start and end.",
		Schema: `{"type":"object","properties":{
			"from":{"type":"string","description":"A day such as 2026-12-31, or a time such as 2026-12-31T09:00:00+01:00. Now by default"},
			"to":{"type":"string","description":"A time, or a day, which is included. A week after from by default"},
			"limit":{"type":"integer","minimum":1,"maximum":1000,"description":"100 by default"}
			},"additionalProperties":false}`,
	}, service.Operation{
		// The event's address comes from the call's key, so a second attempt finds the first.
		Name: "create", Idempotent: true, Run: attempt.Run(s.create),
		Returns:     eventShape,
		Description: "Adds an event to the calendar. It invites nobody.",
		Schema: `{"type":"object","properties":{
			"title":{"type":"string","minLength":1},
			"start":{"type":"string","description":"A time such as 2026-12-31T09:00:00+01:00, or a day for an all-day event"},
			"end":{"type":"string","description":"A time, or the last day of an all-day event. By default an event lasts an hour, or its one day"},
			"description":{"type":"string"},
			"location":{"type":"string"}
			},"required":["title","start"],"additionalProperties":false}`,
	})
	return s
}

// Test checks that the address is a calendar.
func (s *Service) Test(ctx context.Context) (string, error) {
	found, err := s.query(ctx, "PROPFIND", "0", `<propfind xmlns="DAV:"><prop><resourcetype/><displayname/></prop></propfind>`)
	if err != nil {
		return "", err
	}
	if len(found) == 0 || found[0].Calendar == nil {
		return "", fmt.Errorf("%s.url is not the address of one calendar: copy that from the calendar's settings", s.setup.Path)
	}
	return "found the calendar " + cmp.Or(strings.Join(found[0].Names, ""), found[0].Href), nil
}

// A resource is one response of a multistatus.
type resource struct {
	Href     string    `xml:"href"`
	Names    []string  `xml:"propstat>prop>displayname"`
	Calendar *struct{} `xml:"propstat>prop>resourcetype>calendar"`
	Data     []string  `xml:"propstat>prop>calendar-data"`
	Status   string    `xml:"status"`
}

func (s *Service) query(ctx context.Context, method, depth, body string) ([]resource, error) {
	header := http.Header{"Depth": {depth}, "Content-Type": {"application/xml; charset=utf-8"}}
	reply, err := s.request(ctx, method, "", header, xml.Header+body)
	if err != nil {
		return nil, err
	}
	if reply.Status != http.StatusMultiStatus {
		return nil, s.refusal(reply)
	}
	var answer struct {
		Resources []resource `xml:"response"`
	}
	if reply.Cut {
		return nil, attempt.Fail(tool.Unknown, "the calendar's reply broke off, or is larger than limits.file_bytes: ask for a shorter period")
	}
	if err := xml.Unmarshal(reply.Body, &answer); err != nil {
		return nil, attempt.Fail(tool.Unknown, "read the calendar's reply: %w", err)
	}
	return answer.Resources, nil
}

func (s *Service) refusal(reply *rest.Reply) error {
	if reply.Status == http.StatusUnauthorized {
		return reply.Fail("the calendar answered %s (%s)", reply.StatusLine(), s.setup.Refused(false))
	}
	if reply.Status/100 == 3 {
		return fmt.Errorf("the calendar has moved: write its new address, %s, as its url", reply.Header.Get("Location"))
	}
	return reply.Fail("the calendar answered %s: %s", reply.StatusLine(), value.Brief(string(reply.Body)))
}

// request asks for the calendar, or for a name within it.
func (s *Service) request(ctx context.Context, method, name string, header http.Header, body string) (*rest.Reply, error) {
	url, err := s.setup.Get(ctx, "url")
	basic, basicErr := s.setup.BasicAuth(ctx)
	if err := cmp.Or(err, basicErr); err != nil {
		return nil, err
	}
	if basic != "" {
		header.Set("Authorization", basic)
	}
	return rest.Single{
		Method: method, URL: strings.TrimSuffix(url, "/") + "/" + name, Header: header, Body: []byte(body),
		Reach: s.setup.Reach, Tokens: s.setup.Tokens, Limit: s.setup.Config.Limits.FileBytes,
	}.Send(ctx)
}

// home returns the zone of days, of times that name none, and of results.
func (s *Service) home(ctx context.Context) (*time.Location, error) {
	name, err := s.setup.Get(ctx, "timezone")
	if err != nil {
		return nil, err
	}
	return time.LoadLocation(name)
}

// moment reads an argument. A time without an offset is taken only if the operator has set a zone.
func (s *Service) moment(name, text string, home *time.Location) (value.Moment, error) {
	m, err := value.ParseMoment(text)
	if err == nil {
		return m, nil
	}
	if wall, notWall := value.ParseMoment(text + "Z"); notWall == nil && s.setup.Settings["timezone"] != "" {
		return value.Moment{Time: named(home).instant(wall.Time)}, nil
	}
	return m, fmt.Errorf("%s: %w", name, err)
}
