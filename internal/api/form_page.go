package api

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"pawl/internal/engine"
	"pawl/internal/value"
)

var (
	//go:embed form.html
	formHTML string
	//go:embed form.css
	formCSS string

	formTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("form").Parse(formHTML)) })
)

// A formPage is a public form as it is shown: new, with its mistakes, sent, waiting, asking further, or not there.
type formPage struct {
	form     *engine.PublicForm // nil if there is none
	given    engine.Submission
	mistakes engine.Mistakes

	Copy    string
	Sent    bool
	Answer  string // the run's, in place of the thanks
	Problem string
	Home    string     // the address of the empty form
	Files   []formFile // with the answer

	Waiting        bool // for the answer or a question
	Asks, Confirms bool // it is a further page, which can be declined; and that of a confirmation

	Title, Description string
	Inputs             []formInput
	Summary            []formInput // those with a mistake
	Style              template.CSS
}

type formInput struct {
	engine.FormField
	Label, Widget, Complete string
	Text, Mistake           string
	Chosen                  map[string]bool
	Again                   bool // its file must be chosen again
}

// writeWith writes the page with what has gone wrong, if anything has.
func (p formPage) writeWith(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusOK
	if err != nil {
		problem := problemOf(r, err)
		if status = problem.Status; !errors.As(err, &p.mistakes) {
			p.Problem = sentence(problem.Detail)
		}
	}
	p.write(w, status)
}

// write lets other sites frame the page, which holds no script and acts as nobody.
func (p formPage) write(w http.ResponseWriter, status int) {
	p.Title, p.Style = cmp.Or(p.Title, "Form"), template.CSS(formCSS)
	if p.form != nil {
		p.Title, p.Description = label(p.form.Name), p.form.Description
		unplaced := maps.Clone(p.mistakes)
		for _, f := range p.form.Fields {
			input := p.input(f)
			if p.Inputs = append(p.Inputs, input); input.Mistake != "" {
				p.Summary = append(p.Summary, input)
			}
			delete(unplaced, f.Name)
		}
		if len(unplaced) > 0 {
			p.Problem = unplaced.Error()
		}
	}
	p.Sent = p.Sent && p.form != nil
	targets := "'self'"
	if p.form != nil && p.form.Redirects { // browsers hold a submission's redirects to this too
		targets += " https: http:"
	}
	sum := sha256.Sum256([]byte(formCSS))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; img-src 'self'; form-action "+targets+"; base-uri 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = formTemplate().Execute(w, p) // only the client can fail it, by leaving
}

// Open reports whether there is a form to fill in.
func (p formPage) Open() bool { return p.form != nil && !p.Sent }

func (p formPage) input(f engine.FormField) formInput {
	typed := p.given.Typed[f.Name]
	if initial := p.form.Values[f.Name]; p.given.Typed == nil && initial != nil {
		defaults, several := initial.([]any)
		if !several || !f.Collect {
			defaults = []any{initial}
		}
		for _, v := range defaults {
			if f.Type == value.JSON {
				v = string(value.Encode(v))
			}
			typed = append(typed, value.Format(v))
		}
	}
	input := formInput{
		FormField: f, Label: label(f.Name), Widget: widget(f), Complete: autocomplete[strings.ToLower(f.Name)],
		Text: strings.Join(typed, "\n"), Mistake: sentence(p.mistakes[f.Name]), Chosen: map[string]bool{}, Again: len(p.given.Files[f.Name]) > 0,
	}
	for _, text := range typed {
		input.Chosen[text] = true
	}
	return input
}

var autocomplete = map[string]string{
	"name": "name", "first_name": "given-name", "last_name": "family-name", "company": "organization",
	"email": "email", "phone": "tel", "city": "address-level2", "country": "country-name", "website": "url",
}

// shortTexts end the names of the text fields that get one line.
var shortTexts = []string{"name", "company", "city", "country", "website", "url", "subject", "title", "topic", "id", "number", "code", "order"}

// widget chooses a field's control. A text's goes by the last word of its name.
func widget(f engine.FormField) string {
	word := strings.ToLower(f.Name[strings.LastIndexByte(f.Name, '_')+1:])
	switch {
	case f.Type == value.File:
		return "file"
	case f.Type == value.Choice && f.Collect:
		return "checkboxes"
	case f.Collect:
		return "lines"
	case f.Type == value.Choice:
		return "select"
	case f.Type == value.Boolean:
		return "checkbox"
	case f.Type == value.Number: // as text, since type=number refuses 1.234,50
		return "decimal"
	case f.Type == value.Date:
		return "date"
	case f.Type == value.JSON:
	case word == "email":
		return "email"
	case word == "phone":
		return "tel"
	case slices.Contains(shortTexts, word):
		return "text"
	}
	return "textarea"
}

func label(name string) string {
	return sentence(strings.NewReplacer("_", " ", "-", " ").Replace(name))
}

func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
