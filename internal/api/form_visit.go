package api

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/value"
)

func visitAddress(r *http.Request, v *engine.Visit) string {
	return formAddress(r) + "/" + v.Run + "/" + v.Token
}

// visitPage serves the secret address at which the sender of a form waits, is asked, and gets the answer.
func (s *Server) visitPage(w http.ResponseWriter, r *http.Request) {
	v, err := s.app.Engine.Triggers.Visit(r.Context(), r.PathValue("name"), r.PathValue("run"), r.PathValue("token"))
	switch {
	case err != nil:
		if r.Method == http.MethodGet && problemOf(r, err).Status >= http.StatusInternalServerError {
			w.Header().Set("Refresh", "10")
		}
		formPage{}.writeWith(w, r, err)
	case r.Method == http.MethodPost:
		s.answerVisit(w, r, v)
	case r.URL.Query().Has("file"):
		s.visitFile(w, r, v)
	case v.Response != nil:
		showResponse(w, r, v)
	case v.Request != "":
		questionPage(v).write(w, http.StatusOK)
	case v.Ended:
		formPage{form: v.Form, Home: formAddress(r), Sent: true}.write(w, http.StatusOK)
	default: // the longer the run has stood still, the less often
		w.Header().Set("Refresh", strconv.Itoa(min(2+int(v.Idle/(20*time.Second)), 60)))
		formPage{form: v.Form, Sent: true, Waiting: true}.write(w, http.StatusOK)
	}
}

// questionPage names its request as its copy, so that an old page cannot answer a later question.
func questionPage(v *engine.Visit) formPage {
	return formPage{form: v.Form, Copy: v.Request, Asks: true, Confirms: v.Confirms}
}

func (s *Server) answerVisit(w http.ResponseWriter, r *http.Request, v *engine.Visit) {
	page := questionPage(v)
	var changed *engine.Submission
	var err error
	// The answer is given outside submit, which holds a share of the memory for bodies.
	page.given, err = s.submit(w, r, v.Form, func(in engine.Submission) error {
		if v.Request != "" && in.Copy == v.Request {
			changed = &engine.Submission{Typed: maps.Clone(in.Typed)}
		}
		return nil
	})
	if changed != nil {
		declines := changed.Typed[declineInput] != nil
		for _, f := range v.Form.Fields { // what was shown may not read back as the same, such as 1.234
			if shown := questionPage(v).input(f).Text; shown != "" && cleaned(shown) == strings.Join(changed.Typed[f.Name], "\n") {
				delete(changed.Typed, f.Name)
			}
		}
		err = s.app.Engine.Triggers.AnswerVisit(r.Context(), v, *changed, declines)
	}
	if err != nil && v.Request != "" {
		page.writeWith(w, r, err)
		return
	}
	http.Redirect(w, r, visitAddress(r, v), http.StatusSeeOther)
}

// A formFile is a link to a file of the response.
type formFile struct {
	Name, Size, Address string
	Picture             bool
}

func showResponse(w http.ResponseWriter, r *http.Request, v *engine.Visit) {
	response, status := v.Response, http.StatusOK
	page := formPage{form: v.Form, Home: formAddress(r), Sent: true, Answer: textOf(response.Body)}
	for _, file := range response.Attachments() {
		address := visitAddress(r, v) + "?" + url.Values{"file": {file.ID}, "name": {file.Name}}.Encode()
		size := humanize.Bytes(uint64(file.Size)) //nolint:gosec // a size is not negative
		page.Files = append(page.Files, formFile{file.Name, size, address, journal.IsPicture(file)})
	}
	if response.Redirect != "" { // with another status, a browser might send the form on
		http.Redirect(w, r, response.Redirect, http.StatusSeeOther)
		return
	} else if response.Status >= http.StatusBadRequest {
		page.Problem, status = cmp.Or(page.Answer, "This was not accepted."), response.Status
	}
	page.write(w, status)
}

func (s *Server) visitFile(w http.ResponseWriter, r *http.Request, v *engine.Visit) {
	files, query := v.Response.Attachments(), r.URL.Query()
	i := slices.IndexFunc(files, func(f value.Stored) bool { return f.ID == query.Get("file") && f.Name == query.Get("name") })
	if i < 0 {
		formPage{}.writeWith(w, r, fault.New(fault.NotFound, "there is no such file"))
		return
	}
	s.respond(w, r, v.Run, &journal.Response{Status: http.StatusOK, File: &files[i]})
}
