package api_test

import (
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
)

const enquiry = `name: enquiry
description: Ask us <anything>.
fields:
  email: {type: text, description: Where we can reach you}
  message: text
  budget: {type: number, optional: true}
  size: {type: choice, options: [small, "very large"], default: small}
  newsletter: {type: boolean, default: true}
  orders: {type: text, collect: true, optional: true}
  drawings: {type: file, collect: true, optional: true}
  verdict: {type: text, optional: true, description: Not for the public}
trigger: {type: form, form: [email, message, budget, size, newsletter, orders, drawings]}
steps: {done: {wait: 0}}
`

// submit posts as a browser does. Inputs come as name, value; a name with a colon is a file's input and name.
func (s *site) submit(inputs ...string) *reply {
	s.t.Helper()
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for i := 0; i < len(inputs); i += 2 {
		if input, name, isFile := strings.Cut(inputs[i], ":"); isFile {
			part, _ := form.CreateFormFile(input, name)
			_, _ = fmt.Fprint(part, inputs[i+1])
		} else {
			must(s.t, form.WriteField(input, inputs[i+1]))
		}
	}
	must(s.t, form.Close())
	return s.visit("POST /forms/enquiry", body.String(), "Content-Type", form.FormDataContentType())
}

func copyOf(page *reply) string {
	return regexp.MustCompile(`name="form-copy" value="([\w-]+)"`).FindStringSubmatch(page.text)[1]
}

func (s *site) newestFields() object {
	s.t.Helper()
	return s.admin.get(fmt.Sprint("/runs/", s.admin.get("/runs").at("runs.id").([]any)[0])).run().Fields
}

func TestAFormThatIsSentTwiceStartsOneRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.admin.ok("PUT /workflows/enquiry", enquiry)
	s.visit("GET /forms/enquiry", "").is(http.StatusNotFound)
	s.admin.publish("enquiry", enquiry)
	page := s.visit("GET /forms/enquiry", "").is(http.StatusOK, "Ask us &lt;anything&gt;.", `<label for="field-email">`, `value="small" selected`, " checked>")
	if strings.Contains(page.text, "Not for the public") {
		t.Error("the page shows a field that is not in the form")
	}
	inputs := []string{
		"form-copy", copyOf(page), "form-trap", "", "email", " a@example.com ", "message", "Two\r\nlines", "budget", "9007199254740993",
		"size", "very large", "orders", "A-1\r\n\r\nA-2", `drawings:C:\plans\mug.txt`, "A mug", "drawings:", "",
	}
	var clicks sync.WaitGroup
	for range 2 {
		clicks.Go(func() { equal(t, "the next page", s.submit(inputs...).header.Get("Location"), "/forms/enquiry?sent") })
	}
	clicks.Wait()
	s.visit("GET /forms/enquiry?sent", "").is(http.StatusOK, "Thank you")
	s.hasRuns(1)
	fields := s.newestFields()
	equal(t, "the file", pick(fields, list("drawings", "name")), list("mug.txt"))
	delete(fields, "drawings")
	equal(t, "the fields", fields, object{
		"email": "a@example.com", "message": "Two\nlines", "budget": json.Number("9007199254740993"), "size": "very large",
		"newsletter": false, "orders": list("A-1", "A-2"),
	})

	s.submit(append(inputs, "newsletter", "true")...).is(http.StatusSeeOther) // after going back, and changing it
	s.visit("POST /forms/enquiry", "email=b%40example.com&message=Hi", "Content-Type", "application/x-www-form-urlencoded", "Origin", "https://shop.example").is(http.StatusSeeOther)
	s.hasRuns(3)
}

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := newSite(t, "server: {forms_per_minute: 6}", "limits: {file_bytes: 1000, value_bytes: 3000}")
	s.admin.publish("enquiry", enquiry)
	typed, kept := []string{"email", `"><b>`, "message", "</textarea>Hello", "size", "very large"}, []string{
		`value="&#34;&gt;&lt;b&gt;"`, "&lt;/textarea&gt;Hello</textarea>", `value="very large" selected`,
	}
	s.submit(append(typed, "budget", "1,234", "drawings:a.txt", "x")...).
		is(http.StatusUnprocessableEntity, append(kept, `value="1,234"`, `href="#field-budget"`, `aria-invalid="true"`, "ambiguous", "Choose the file again")...)
	s.submit(append(typed, "verdict", "pay")...).is(http.StatusUnprocessableEntity, append(kept, "verdict: the form has no such field")...)
	s.submit(append(typed, "drawings:big.txt", strings.Repeat("x", 1001))...).is(http.StatusUnprocessableEntity, append(kept, "larger than the limit of 1.0 kB")...)
	s.submit("email", " ").is(http.StatusUnprocessableEntity, "Email: This is required", "Message: This is required")
	s.submit(append(typed, "drawings:huge.txt", strings.Repeat("x", 5000), "budget", "7")...).
		is(http.StatusRequestEntityTooLarge, append(kept, `value="7"`, "files are larger than the limit of 1.0 kB")...)
	s.submit(append(typed, "form-trap", "https://example.net")...).is(http.StatusSeeOther)
	s.admin.get("/triggers").is(http.StatusOK, "dropped as spam")
	s.hasRuns(0)

	for range 6 { // the minute may have turned
		if r := s.submit(typed...); r.status != http.StatusSeeOther {
			equal(t, "Retry-After", r.is(http.StatusTooManyRequests, kept...).header.Get("Retry-After"), "60")
			return
		}
	}
	t.Error("there is no limit")
}
