package model

import (
	"bufio"
	"bytes"
	"io"
	"strings"
)

const maxEvent = 4 * maxReply // the last event of some APIs repeats the whole reply, escaped

// An eventScanner reads the data of server-sent events, as the HTML standard defines them. It skips
// their names and ids, since every API repeats the name in the data and none resumes a stream.
type eventScanner struct {
	lines   *bufio.Scanner
	data    []byte // of the last event, until the next scan
	started bool
	afterCR bool
}

// newEventScanner departs from the standard in one thing: it keeps a last event that no blank line follows.
func newEventScanner(stream io.Reader) *eventScanner {
	s := &eventScanner{lines: bufio.NewScanner(io.MultiReader(stream, strings.NewReader("\r\r")))}
	s.lines.Buffer(nil, maxEvent)
	s.lines.Split(s.splitLine)
	return s
}

// scan reads the next event that has data. It returns io.EOF after the last.
func (s *eventScanner) scan() error {
	s.data = s.data[:0]
	for s.lines.Scan() {
		line := s.lines.Bytes()
		if !s.started {
			line, s.started = bytes.TrimPrefix(line, []byte("\uFEFF")), true
		}
		if len(line) == 0 && len(s.data) > 0 {
			s.data = s.data[:len(s.data)-1]
			return nil
		}
		if field, value, _ := bytes.Cut(line, []byte(":")); string(field) == "data" {
			s.data = append(append(s.data, bytes.TrimPrefix(value, []byte(" "))...), '\n')
		}
		if len(s.data) > maxEvent {
			return bufio.ErrTooLong
		}
	}
	if err := s.lines.Err(); err != nil {
		return err
	}
	return io.EOF
}

// splitLine ends a line at CR, LF or both. It does not wait to see what follows a CR.
func (s *eventScanner) splitLine(data []byte, _ bool) (advance int, line []byte, err error) {
	start := 0
	if s.afterCR && bytes.HasPrefix(data, []byte("\n")) {
		start = 1
	}
	length := bytes.IndexAny(data[start:], "\r\n")
	if length < 0 {
		return 0, nil, nil
	}
	end := start + length
	s.afterCR = data[end] == '\r'
	return end + 1, data[start:end], nil
}
