package calendar

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	dayLayout  = "20060102"
	wallLayout = "20060102T150405"
	utcLayout  = wallLayout + "Z"
	day        = 24 * time.Hour
)

type createInput struct {
	Title       string `json:"title"`
	Start       string `json:"start"`
	End         string `json:"end"`
	Description string `json:"description"`
	Location    string `json:"location"`
}

func (s *Service) create(ctx context.Context, call tool.Call, in createInput) (*event, error) {
	home, err := s.home(ctx)
	if err != nil {
		return nil, err
	}
	start, end, err := s.span(in, home)
	if err != nil {
		return nil, err
	}
	e := &event{UID: "pawl-" + call.Key, Title: in.Title, Description: in.Description, Location: in.Location}
	times := []string{"DTSTART:" + start.Time.UTC().Format(utcLayout), "DTEND:" + end.Time.UTC().Format(utcLayout)}
	if start.Day {
		end.Time = end.Time.Add(day) // iCalendar names the day after the last
		times = []string{"DTSTART;VALUE=DATE:" + start.Time.Format(dayLayout), "DTEND;VALUE=DATE:" + end.Time.Format(dayLayout)}
	}
	e.schedule(start.Time, end.Time, start.Day, home)

	header := http.Header{"If-None-Match": {"*"}, "Content-Type": {"text/calendar; charset=utf-8"}}
	reply, err := s.request(ctx, http.MethodPut, e.UID+".ics", header, e.encode(times))
	if err != nil {
		return nil, err
	}
	if !reply.OK() && reply.Status != http.StatusPreconditionFailed { // which says that an earlier attempt made it
		return nil, s.refusal(reply)
	}
	return e, nil
}

func (s *Service) span(in createInput, home *time.Location) (start, end value.Moment, err error) {
	if start, err = s.moment("start", in.Start, home); err != nil {
		return start, end, err
	}
	if end = start; in.End != "" {
		end, err = s.moment("end", in.End, home)
	} else if !start.Day {
		end.Time = start.Time.Add(time.Hour)
	}
	switch {
	case err != nil:
	case start.Day != end.Day:
		err = errors.New("start and end are both days, or both times")
	case end.Time.Before(start.Time), !start.Day && end.Time.Equal(start.Time):
		err = errors.New("end must come after start")
	}
	return start, end, err
}

// encode writes an event as RFC 5545 says.
func (e *event) encode(times []string) string {
	lines := append([]string{
		"BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Pawl//Pawl//EN", "BEGIN:VEVENT", "UID:" + e.UID, "DTSTAMP:" + time.Now().UTC().Format(utcLayout),
	}, times...)
	for _, text := range [][2]string{{"SUMMARY", e.Title}, {"DESCRIPTION", e.Description}, {"LOCATION", e.Location}} {
		if text[1] != "" {
			lines = append(lines, text[0]+":"+escape(text[1]))
		}
	}
	var out strings.Builder
	for _, line := range append(lines, "END:VEVENT", "END:VCALENDAR") {
		for len(line) > 74 {
			end := 74
			for !utf8.RuneStart(line[end]) {
				end--
			}
			out.WriteString(line[:end] + "\r\n ")
			line = line[end:]
		}
		out.WriteString(line + "\r\n")
	}
	return out.String()
}

// escape also takes Unicode's line breaks for new lines, since some servers split lines at them.
func escape(text string) string {
	text = strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\r\n", `\n`, "\n", `\n`, "\r", `\n`, "\u2028", `\n`, "\u2029", `\n`).Replace(text)
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\ufffd"))
}

func unescape(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\;`, ";", `\,`, ",", `\n`, "\n", `\N`, "\n").Replace(text)
}
