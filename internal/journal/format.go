package journal

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"pawl/internal/fault"
	"pawl/internal/value"
)

// Format is the version of all that this Pawl stores: tables, journals, requests and programs.
// It reads every earlier one.
const Format = 2

// A stored record begins with a line that names its format, except in format 1. That line is
// neither JSON nor an event, so the first release, which ignores unknown keys, cannot read past it.
const formatWord = "format "

var formatLine = formatWord + strconv.Itoa(Format) + "\n"

// TooNew is the error for data of a later format than Format.
func TooNew(format int64) error {
	return fault.New(fault.Conflict, "a newer Pawl wrote it (format %d; this one reads up to %d): upgrade Pawl", format, Format)
}

// cutFormat returns data without the line that names its format, if it has one.
func cutFormat(data []byte) ([]byte, error) {
	rest, found := bytes.CutPrefix(data, []byte(formatWord))
	if !found {
		return data, nil
	}
	number, rest, _ := bytes.Cut(rest, []byte("\n"))
	format, err := strconv.ParseInt(string(number), 10, 64)
	switch {
	case err != nil || format < 2:
		return nil, fmt.Errorf("%.40q is no format", number)
	case format > Format:
		return nil, TooNew(format)
	}
	return rest, nil
}

// Marshal returns the stored form of a program or a request.
func Marshal(record any) []byte { return append([]byte(formatLine), value.Encode(record)...) }

// Unmarshal reads what Marshal stored, in any format up to this one. An unknown key is an error,
// since it may be a limit or an approval.
func Unmarshal(data []byte, into any) error {
	data, err := cutFormat(data)
	if err == nil {
		err = value.UnmarshalStrict(data, into)
	}
	if err != nil {
		return err
	}
	return knownWords(into)
}

// knownWords refuses the values that a reader would otherwise take for its default case.
func knownWords(record any) error {
	switch r := record.(type) {
	case interface{ Known() error }:
		return r.Known()
	case *RequestOpened:
		return knownWords(&r.Request)
	case *Request:
		return among("kind of request", r.Kind, Approval, Confirmation, Question, Doubt)
	case *RequestAnswered:
		return among("decision", r.Decision, Approve, Deny, Reply, Done, Retry, Fail, Expire, Remind, Escalate)
	case *BranchStarted:
		if r.Plan != nil {
			return r.Plan.Known()
		}
	case *RunEnded:
		return knownStatus(r.Status)
	case *BranchEnded:
		return knownStatus(r.Status)
	case *StepEnded:
		return knownStatus(r.Status)
	case *CallEnded:
		return knownStatus(r.Status)
	}
	return nil
}

func knownStatus(s Status) error {
	return among("status", s, Succeeded, Failed, Denied, Stopped, Discarded, Skipped, Refused)
}

// among lets a word be left out.
func among[T ~string](what string, word T, known ...T) error {
	if word == "" || slices.Contains(known, word) {
		return nil
	}
	return fmt.Errorf("%.40q is no %s that this version of Pawl knows", word, what)
}
