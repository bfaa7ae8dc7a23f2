package engine

import (
	"cmp"
	"encoding/base64"
	"errors"
	"maps"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/service/mail"
	"pawl/internal/store"
	"pawl/internal/trigger"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// Values are what a person gives fields. A file is {"name", "content" (base64), "media_type"?}.
type Values struct {
	Input map[string]any `json:"input,omitempty"`
	// Typed holds values as people type them, and wins over Input. A collecting field takes several.
	// A number such as 12.500 is refused as ambiguous.
	Typed map[string][]string `json:"typed,omitempty"`
}

// Names lists the fields that are given, in order.
func (v Values) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(v.Input)), maps.Keys(v.Typed))
	slices.Sort(names)
	return slices.Compact(names)
}

// FormFields returns the fields that a start may fill: the form in its order, then the trigger's own, a mail's as one reads it.
func FormFields(w *workflow.Workflow) []FormField {
	fields := []FormField{}
	own := w.Trigger.Type.Fields()
	for _, name := range w.Trigger.Form {
		if field := w.Fields[name]; own[name] == nil {
			fields = append(fields, FormField{Name: name, Field: field, Required: !field.Optional && field.Default == nil})
		}
	}
	for _, name := range append([]string{"from", "to", "subject", "body"}, slices.Sorted(maps.Keys(own))...) {
		if own[name] != nil {
			fields = append(fields, FormField{Name: name, Field: w.Fields[name]})
			delete(own, name)
		}
	}
	return fields
}

// opening returns a run's first event, and names every problem with its values at once.
func (s *Snapshot) opening(w *workflow.Workflow, given Values, saved []byte) (start journal.RunStarted, err error) {
	if given, start, err = s.withEvent(w, given, saved); err != nil {
		return start, err
	}
	start.Filter = saved != nil
	start.Fields, err = s.fillForm(w, FormFields(w), given)
	return start, err
}

func (s *Snapshot) fillForm(w *workflow.Workflow, fields []FormField, given Values) ([]journal.Write, error) {
	allowed := make([]string, len(fields))
	for i, f := range fields {
		allowed[i] = f.Name
	}
	writes, err := s.fill(w, allowed, given)
	problems := []error{err}
	for _, f := range fields {
		switch {
		case slices.ContainsFunc(writes, func(w journal.Write) bool { return w.Field == f.Name }):
		case f.Required:
			problems = append(problems, fault.Required(f.Name, f.hint()))
		case !f.Optional && f.Default == nil && !f.Collect:
			writes = append(writes, journal.Write{Field: f.Name, Reason: "The start did not give it."})
		}
	}
	return writes, errors.Join(problems...)
}

func (f FormField) hint() string {
	kind := string(f.Type)
	if f.Type == value.Choice {
		kind = "one of " + strings.Join(f.Options, ", ")
	}
	return strings.TrimSuffix(kind+": "+f.Description, ": ")
}

// withEvent adds what the trigger itself would fill, where the starter has not.
func (s *Snapshot) withEvent(w *workflow.Workflow, given Values, saved []byte) (_ Values, start journal.RunStarted, err error) {
	event := map[string]any{}
	switch kind := w.Trigger.Type; {
	case saved != nil && kind != workflow.Email:
		return given, start, invalid("a mail can start only a workflow with an email trigger; that of %s is %s", w.Name, kind)
	case saved != nil:
		event, start, err = s.readMail(saved)
	case kind == workflow.Schedule:
		event = trigger.TickFields(w.Trigger, time.Now().Truncate(time.Second))
	case kind == workflow.Webhook:
		payload, _ := given.Input["payload"].(map[string]any)
		for _, name := range w.Trigger.Form {
			event[name] = payload[name]
		}
	}
	maps.Copy(event, given.Input)
	return Values{Input: event, Typed: given.Typed}, start, err
}

// readMail returns a mail's fields, and all else that it gives the start of its run.
func (s *Snapshot) readMail(saved []byte) (fields map[string]any, start journal.RunStarted, err error) {
	fields = map[string]any{}
	if err := fault.WithinLimit("the mail", len(saved), s.Config.Limits.FileBytes); err != nil {
		return fields, start, err
	}
	message, err := mail.Read(saved)
	if err != nil {
		return fields, start, err
	}
	attachments := make([]any, len(message.Attachments))
	for i, attachment := range message.Attachments {
		attachments[i] = attachment
	}
	fields["subject"], fields["body"], fields["attachments"] = message.Subject, message.Body, attachments
	for name, address := range map[string]string{"from": message.From, "to": message.To, "reply_to": message.ReplyTo, "message_id": message.ID} {
		if address != "" {
			fields[name] = address
		}
	}
	start.AutomaticSenders, start.Chain = message.AutomaticSenders, message.Chain
	switch {
	case message.Automatic != "":
		start.Discard = "The mail is automatic: " + message.Automatic
	case message.FailsDMARC:
		start.Discard = "The mail's sender may be forged: the server that received it marked it dmarc=fail in Authentication-Results."
	}
	return fields, start, nil
}

// fill reads values into writes. A field that fails still has its write, so it is not also missed.
func (s *Snapshot) fill(w *workflow.Workflow, allowed []string, given Values) ([]journal.Write, error) {
	var writes []journal.Write
	var problems []error
	size := 0
	for _, name := range given.Names() {
		if !slices.Contains(allowed, name) {
			problems = append(problems, notInForm(w, name, allowed))
			continue
		}
		write := journal.Write{Field: name}
		v, err := s.read(w.Fields[name], given.Input[name], given.Typed[name], &write.Uploads)
		if err != nil {
			problems = append(problems, fault.InField(name, err))
		}
		if v != nil || err != nil {
			write.Value = v
			writes = append(writes, write)
			size += value.Size(v)
		}
	}
	return writes, errors.Join(append(problems, fault.WithinLimit("the input", size, s.Config.Limits.ValueBytes))...)
}

func knownCode(err error) fault.Code {
	if code := fault.CodeOf(err); code != fault.Internal {
		return code
	}
	return ""
}

func notInForm(w *workflow.Workflow, name string, allowed []string) error {
	switch near := value.Nearest(name, allowed); {
	case w.Fields[name] != nil:
		return invalid("a start may not fill %s: add it to the trigger's form", name)
	case near != "":
		return invalid("there is no field %q; did you mean %s?", name, near)
	case len(allowed) == 0:
		return invalid("there is no field %q; %s takes no input", name, w.Name)
	default:
		return invalid("there is no field %q; %s takes: %s", name, w.Name, strings.Join(allowed, ", "))
	}
}

// read returns a field's value, or nil if none was given. As in a form, a blank is no value except
// in a text. The bytes of files are added to uploads.
func (s *Snapshot) read(field *value.Field, input any, typed []string, uploads *map[string][]byte) (any, error) {
	given, isList := input.([]any)
	if !isList || !field.Collect {
		given = []any{input}
	}
	if len(typed) > 0 {
		entries := 0
		given = make([]any, len(typed))
		for i, text := range typed {
			if given[i] = text; field.Type == value.JSON {
				entries += value.CountEntries(text)
			}
		}
		if err := fault.WithinEntries("it", entries, value.MaxEntries(s.Config.Limits.ValueBytes)); err != nil {
			return nil, err
		}
	}
	if len(given) > 1 && !field.Collect {
		return nil, errors.New("it is given more than once, but holds one value")
	}
	values := []any{}
	for _, v := range given {
		var err error
		switch text, isText := v.(string); {
		case v == nil, isText && field.Type != value.Text && strings.TrimSpace(text) == "":
			continue
		case field.Type == value.File:
			v, err = s.readUpload(v, uploads)
		case len(typed) > 0:
			v, err = field.ParseTyped(text)
		default:
			v, err = field.Coerce(v)
		}
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	switch {
	case field.Collect && (isList || len(values) > 0):
		return values, nil
	case len(values) == 0:
		return nil, nil
	}
	return values[0], nil
}

func (s *Snapshot) readUpload(given any, uploads *map[string][]byte) (any, error) {
	if upload, streamed := given.(Upload); streamed { // whoever took it stages its bytes
		head := make([]byte, sniffBytes)
		n, _ := upload.Content.ReadAt(head, 0)
		stored := value.Stored{ID: upload.ID, Name: upload.Name, Size: upload.Content.Size()}
		return noteUpload(stored, head[:n], nil, uploads), nil
	}
	file, attached := given.(mail.Attachment)
	if !attached {
		upload, _ := given.(map[string]any)
		content, hasContent := upload["content"].(string)
		file.Name, _ = upload["name"].(string)
		file.MediaType, _ = upload["media_type"].(string)
		var err error
		if file.Data, err = base64.StdEncoding.DecodeString(content); err != nil || !hasContent || file.Name == "" {
			return nil, errors.New(`a file is given as {"name": …, "content": its bytes in base64}`)
		}
		file.Name = path.Base(strings.ReplaceAll(file.Name, `\`, "/"))
	}
	if err := fault.WithinLimit(file.Name, len(file.Data), s.Config.Limits.FileBytes); err != nil {
		return nil, err
	}
	stored := value.Stored{ID: store.ContentID(file.Data), Name: file.Name, MediaType: file.MediaType, Size: int64(len(file.Data))}
	return noteUpload(stored, file.Data, file.Data, uploads), nil
}

// sniffBytes is as much as http.DetectContentType reads.
const sniffBytes = 512

// noteUpload adds a file to uploads, and returns its value. Its head may tell its media type.
func noteUpload(file value.Stored, head, data []byte, uploads *map[string][]byte) any {
	if *uploads == nil {
		*uploads = map[string][]byte{}
	}
	(*uploads)[file.ID] = data
	file.MediaType = cmp.Or(file.MediaType, mime.TypeByExtension(path.Ext(file.Name)), http.DetectContentType(head))
	return file.Value()
}
