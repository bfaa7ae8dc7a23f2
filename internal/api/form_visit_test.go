package api_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func (s *site) answerPage(address, request string, inputs ...string) *reply {
	s.t.Helper()
	form := url.Values{"form-copy": {request}}
	for i := 0; i < len(inputs); i += 2 {
		form.Set(inputs[i], inputs[i+1])
	}
	return s.visit("POST "+address, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
}

func lacks(t *testing.T, r *reply, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(r.text, text) {
			t.Errorf("%q is in %s", text, r.text)
		}
	}
}

func TestAFormsAddressFillsItsInputsAndSendsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.admin.publish("enquiry", enquiry)
	query := url.Values{"email": {`"><b>`}, "budget": {"1.234,50"}, "newsletter": {"no"}, "orders": {"A", "B"}, "drawings": {"x"}, "verdict": {"mine"}, "sent": {""}}
	page := s.visit("GET /forms/enquiry?"+query.Encode(), "").is(http.StatusOK, `value="&#34;&gt;&lt;b&gt;"`, `value="1.234,50"`, ">A\nB</textarea>", `"small" selected`)
	lacks(t, page, " checked", "mine", `role="alert"`)
	s.visit("GET /forms/enquiry?size=Very+Large", "").is(http.StatusOK, `"very large" selected`, " checked")
	s.hasRuns(0)
}

func TestAFormsVisitorAnswersOnlyWhatIsAddressedToThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.admin.publish("enquiry", `name: enquiry
fields: {message: text, drawings: {type: file, collect: true}, rate: {type: number, default: 1.234}, amount: number}
trigger: {type: form, form: [message, drawings]}
steps:
  review: {confirm: "Is {{ message }} right?", visitor: true, form: [rate, amount], on_confirm: staff, on_deny: end}
  staff: {confirm: Shall we?, on_confirm: pay}
  pay: {action: shop.refund, with: {amount: 5}, approval: true, next: reply}
  reply: {respond: {body: "{{ amount }} at {{ rate }}", files: ["{{ drawings[0] }}", "{{ drawings[1] }}"]}}
`)
	send := func(message string) string {
		return s.submit("form-copy", "a", "message", message, "drawings:a.png", png, "drawings:b.svg", "<svg/>", "drawings:c.txt", "kept").
			is(http.StatusSeeOther).header.Get("Location")
	}
	address := send("<A-1>")
	equal(t, "the address after a double click", send("<A-1>"), address)
	run := strings.Split(address, "/")[3]
	s.restart()
	question := copyOf(s.visit("GET "+address, "").is(http.StatusOK, "Is &lt;A-1&gt; right?", `value="1.234"`))
	s.answerPage(address, question, "rate", "1.234", "amount", "").is(http.StatusUnprocessableEntity, "Amount: This is required")
	s.answerPage(address, question, "amount", "2", "message", "other").is(http.StatusUnprocessableEntity, "no such field")
	s.answerPage(address, question, "rate", "1.234", "amount", "1.234,50").is(http.StatusSeeOther)

	for range 2 { // the confirmation for staff, and the approval
		waiting := s.visit("GET "+address, "").is(http.StatusOK, "working on it")
		lacks(t, waiting, "Shall we", "refund", "<form")
		equal(t, "the seconds to the refresh", waiting.header.Get("Refresh"), "2")
		open := fmt.Sprint(s.admin.get("/requests").at("requests.id").([]any)[0])
		s.answerPage(address, open).is(http.StatusSeeOther)
		s.admin.ok("POST /requests/"+open+"/answer?wait=20s", `{"decision": "approve"}`)
	}
	page := s.visit("GET "+address, "").is(http.StatusOK, "1234.5", " at 1.234", "Download b.svg")
	pictures := regexp.MustCompile(`<img src="([^"]+)"`).FindAllStringSubmatch(page.text, -1)
	equal(t, "the pictures", len(pictures), 1)
	equal(t, "the picture", s.visit("GET "+html.UnescapeString(pictures[0][1]), "").text, png)
	kept := s.admin.get("/runs/" + run + "/files").at("files.id").([]any)[2]
	s.visit(fmt.Sprint("GET ", address, "?name=c.txt&file=", kept), "").is(http.StatusNotFound)

	other := send("A-2")
	s.visit("GET "+strings.Replace(address, run, strings.Split(other, "/")[3], 1), "").is(http.StatusNotFound)
	s.answerPage(other, question, "amount", "1").is(http.StatusSeeOther)
	s.answerPage(other, copyOf(s.visit("GET "+other, "")), "form-decline", "yes").is(http.StatusSeeOther)
	equal(t, "the refresh of the last page", s.visit("GET "+other, "").is(http.StatusOK, "Thank you").header.Get("Refresh"), "")
}

const png = "\x89PNG\r\n\x1a\n"

func TestAChatsFileIsForItsOwnerAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.admin.publish("charts", `name: charts
trigger: {type: chat, public: true}
steps:
  sure: {confirm: Sure?, on_confirm: reply}
  reply: {respond: {files: "{{ files[0:2] }}"}}`)
	g := s.guest("charts", "a")
	path, run := g.say(`{"message": "Hi", "files": [{"name": "a.png", "content": "iVBORw0KGgo="}, {"name": "b.svg", "content": "PHN2Zy8+"}, {"name": "c.txt", "content": "UGFpZA=="}]}`)
	g.answer(path, g.question(path), "approve").is(http.StatusOK)
	s.admin.get("/runs/"+run+"/events").is(http.StatusOK, "request_answered")
	done := g.await(path, `"attachments"`)
	lacks(t, done, "notice")
	equal(t, "the pictures", strings.Count(done.text, `"picture":true`), 1)
	ids := done.at("exchanges.files.id").([]any)[0].([]any)
	file := func(i int) string { return fmt.Sprint("/file?run=", run, "&file=", ids[i]) }
	picture := g.send("GET", path+file(0), "").is(http.StatusOK)
	equal(t, "the file", list(picture.text, picture.header.Get("Content-Type")), list(png, "application/octet-stream"))
	g.send("GET", path+file(2), "").is(http.StatusNotFound)
	other := s.guest("charts", "b")
	own, _ := other.say(`{"message": "Hi"}`)
	other.send("GET", path+file(0), "").is(http.StatusNotFound)
	other.send("GET", own+file(0), "").is(http.StatusNotFound)
}

func TestAWebhooksHoldBoundsItsCallersWait(t *testing.T) {
	t.Parallel()
	s := hookSite(t, "")
	s.admin.publish("in", "name: in\ntrigger: {type: webhook, secret: hook, hold: 1ms}\nsteps: {rest: {wait: 10s, next: reply}, reply: {respond: {body: late}}}")
	s.post("{}").is(http.StatusAccepted)
}
