package api

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"pawl/internal/app"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/value"
)

// The page's own inputs. No field's name has a hyphen.
const (
	copyInput    = "form-copy"
	trapInput    = "form-trap"
	declineInput = "form-decline"
)

// echoBytes bounds what a refused submission gets back, since its sender may be slow to read that.
const echoBytes = 1 << 20

// form serves a public form. Another site's page may post to it, since it acts as nobody.
func (s *Server) form(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	form, err := s.app.Engine.Triggers.Form(r.Context(), name)
	page := formPage{form: form, Home: formAddress(r), Sent: r.URL.RawQuery == "sent"}
	if err == nil && r.Method == http.MethodPost {
		page.Sent = false
		var run *engine.Accepted
		page.given, err = s.submit(w, r, form, func(in engine.Submission) (err error) {
			run, err = s.app.Engine.Triggers.Submit(r.Context(), name, in)
			return err
		})
		if err == nil {
			s.answerForm(w, r, run)
			return
		}
	} else if err == nil && !page.Sent {
		prefill(form, r.URL.Query())
	}
	page.Copy = cmp.Or(page.given.Copy, rand.Text())
	page.writeWith(w, r, err)
}

func formAddress(r *http.Request) string { return app.FormsPath + url.PathEscape(r.PathValue("name")) }

// prefill has a form's inputs start with a query's values. It passes over other names, such as a campaign's.
func prefill(form *engine.PublicForm, query url.Values) {
	for _, f := range form.Fields {
		if f.Type == value.File || !query.Has(f.Name) {
			continue
		}
		one := value.Field{Type: f.Type, Options: f.Options}
		var entries []any
		for _, text := range query[f.Name] {
			var entry any = cleaned(text)
			// A box, a list or a calendar shows a value only in its standard spelling.
			if parsed, err := one.Parse(cleaned(text)); err == nil && f.Type != value.Text && f.Type != value.Number {
				entry = parsed
			}
			entries = append(entries, entry)
		}
		if form.Values[f.Name] = entries; !f.Collect {
			form.Values[f.Name] = entries[0]
		}
	}
}

func cleaned(text string) string {
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\ufffd"))
}

// answerForm shows the run's response if that has come, and else leads to the visitor's page. A reload sends the
// same copy of the form, and gets the same again.
func (s *Server) answerForm(w http.ResponseWriter, r *http.Request, run *engine.Accepted) {
	switch v := s.app.Engine.Triggers.AwaitVisit(r.Context(), run); {
	case v == nil || v.Response == nil && v.Ended: // so that reloading sends nothing
		http.Redirect(w, r, formAddress(r)+"?sent", http.StatusSeeOther)
	case v.Response == nil || v.Response.Files != nil:
		http.Redirect(w, r, visitAddress(r, v), http.StatusSeeOther)
	case v.Response.File != nil:
		s.respond(w, r, v.Run, &journal.Response{Status: http.StatusOK, File: v.Response.File})
	default:
		showResponse(w, r, v)
	}
}

func textOf(body any) string {
	if body == nil {
		return ""
	}
	return strings.TrimSpace(value.Format(body))
}

// submit hands a posted form to take, and returns what to show again if that fails.
func (s *Server) submit(w http.ResponseWriter, r *http.Request, form *engine.PublicForm, take func(engine.Submission) error) (engine.Submission, error) {
	textBytes, limited := int64(s.limits().ValueBytes), s.submissions.Admit(w, r)
	limit := textBytes
	if limited != nil {
		limit = publicBodyBytes // enough to give back what was typed
	} else if slices.ContainsFunc(form.Fields, func(f engine.FormField) bool { return f.Type == value.File }) {
		limit += int64(s.limits().FileBytes)
	}
	b, err := s.bodyOf(w, r, "", limit)
	if err != nil {
		var in engine.Submission
		if texts := salvage(w, r, limit, limited == nil); len(texts) > 0 {
			in, _, _ = submission(form, texts)
		}
		if limit > textBytes {
			err = fault.New(fault.TooLarge, "the files are larger than the limit of %s", humanize.Bytes(uint64(s.limits().FileBytes)))
		}
		return in, cmp.Or(limited, err)
	}
	defer b.close()
	texts, files, unreadErr := b.form(textBytes)
	in, size, err := submission(form, texts)
	in.Files = files
	if err = cmp.Or(limited, unreadErr, err); err == nil {
		err = take(in)
	}
	if size > echoBytes {
		in.Typed = nil
	}
	return in, err
}

// submission also returns the size of the texts. It counts their entries before it makes any.
func submission(form *engine.PublicForm, texts url.Values) (in engine.Submission, size int, err error) {
	in = engine.Submission{Copy: texts.Get(copyInput), Spam: texts.Get(trapInput) != "", Typed: map[string][]string{}}
	entries := 0
	for name, given := range texts {
		for _, text := range given {
			if size += len(name) + len(text); name != copyInput && name != trapInput {
				in.Typed[name] = append(in.Typed[name], cleaned(text))
				entries++
			}
		}
	}
	for _, f := range form.Fields {
		typed := in.Typed[f.Name]
		for _, text := range typed {
			if f.Type == value.JSON {
				entries += value.CountEntries(text)
			} else if f.Collect {
				entries += strings.Count(text, "\n")
			}
		}
		if err := fault.WithinEntries("the form", entries, formEntries); err != nil {
			return in, size, err
		}
		switch {
		case widget(f) == "checkbox" && len(typed) == 0 && (in.Copy != "" || f.Required):
			in.Typed[f.Name] = []string{"false"} // a browser says nothing of an empty box
		case widget(f) == "lines" && len(typed) == 1:
			in.Typed[f.Name] = strings.Split(typed[0], "\n")
		}
	}
	return in, size, nil
}
