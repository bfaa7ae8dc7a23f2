package api

import (
	"cmp"
	"crypto/rand"
	"errors"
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
	copyInput = "form-copy"
	trapInput = "form-trap"
)

// echoBytes bounds what a refused submission gets back, since its sender may be slow to read that.
const echoBytes = 1 << 20

// form serves a public form. Another site's page may post to it, since it acts as nobody.
func (s *Server) form(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	form, err := s.app.Engine.Triggers.Form(r.Context(), name)
	page := formPage{form: form, Sent: r.URL.Query().Has("sent")}
	if err == nil && r.Method == http.MethodPost {
		page.Sent = false
		var run *engine.Accepted
		if run, page.given, err = s.submit(w, r, name, form); err == nil {
			s.answerForm(w, r, form, run)
			return
		}
	}
	status := http.StatusOK
	if err != nil {
		problem := problemOf(r, err)
		if status = problem.Status; !errors.As(err, &page.mistakes) {
			page.Problem = sentence(problem.Detail)
		}
	}
	page.Copy = cmp.Or(page.given.Copy, rand.Text())
	page.write(w, status)
}

// answerForm shows the run's response. A reload sends the same copy of the form, and gets the same again.
func (s *Server) answerForm(w http.ResponseWriter, r *http.Request, form *engine.PublicForm, run *engine.Accepted) {
	switch response := s.app.Engine.Triggers.Response(r.Context(), run); {
	case response != nil && response.Redirect != "": // with another status, a browser might send the form on
		http.Redirect(w, r, response.Redirect, http.StatusSeeOther)
	case response != nil && response.File != nil:
		s.respond(w, r, run, &journal.Response{Status: http.StatusOK, File: response.File})
	case response != nil && response.Status >= http.StatusBadRequest:
		text := cmp.Or(textOf(response.Body), "This was not accepted.")
		formPage{form: form, Sent: true, Problem: text}.write(w, response.Status)
	case response != nil && response.Body != nil:
		formPage{form: form, Sent: true, Answer: textOf(response.Body)}.write(w, http.StatusOK)
	default: // so that reloading sends nothing
		http.Redirect(w, r, app.FormsPath+url.PathEscape(r.PathValue("name"))+"?sent", http.StatusSeeOther)
	}
}

func textOf(body any) string {
	if body == nil {
		return ""
	}
	return strings.TrimSpace(value.Format(body))
}

// submit starts a form's run, and returns what to show again if that fails.
func (s *Server) submit(w http.ResponseWriter, r *http.Request, name string, form *engine.PublicForm) (run *engine.Accepted, _ engine.Submission, _ error) {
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
		return nil, in, cmp.Or(limited, err)
	}
	defer b.close()
	texts, files, unreadErr := b.form(textBytes)
	in, size, err := submission(form, texts)
	in.Files = files
	if err = cmp.Or(limited, unreadErr, err); err == nil {
		run, err = s.app.Engine.Triggers.Submit(r.Context(), name, in)
	}
	if size > echoBytes {
		in.Typed = nil
	}
	return run, in, err
}

// submission also returns the size of the texts. It counts their entries before it makes any.
func submission(form *engine.PublicForm, texts url.Values) (in engine.Submission, size int, err error) {
	in = engine.Submission{Copy: texts.Get(copyInput), Spam: texts.Get(trapInput) != "", Typed: map[string][]string{}}
	entries := 0
	for name, given := range texts {
		for _, text := range given {
			if size += len(name) + len(text); name != copyInput && name != trapInput {
				in.Typed[name] = append(in.Typed[name], strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\ufffd")))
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
