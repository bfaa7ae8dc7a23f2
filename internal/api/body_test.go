package api_test

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pawl/internal/api"
	"pawl/internal/auth"
	"pawl/internal/testenv"
)

const urlEncoded = "application/x-www-form-urlencoded"

func TestBodiesOfTooManyEntriesAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.admin.publish("enquiry", strings.NewReplacer("  verdict:", "  extra: {type: json, optional: true}\n  verdict:", "drawings]", "drawings, extra]").Replace(enquiry))
	s.admin.ok("PUT /secrets/hook", `{"value": "a secret of some length"}`)
	s.admin.publish("hook", "description: Takes.\ntrigger: {type: webhook, secret: hook}\nsteps: {done: {wait: 0}}")
	zeros := func(n int) string { return "[" + strings.Repeat("0,", n-1) + "0]" }
	const large, form, million = http.StatusRequestEntityTooLarge, "limit of 10,000 entries", "limit of 1,000,000 entries"

	s.submit("email", "a", "message", "b", "orders", strings.Repeat("x\r\n", 9_999)).is(large, form)
	s.submit("email", "a", "message", "b", "extra", zeros(10_000)).is(large, form)
	s.submit(strings.Fields(strings.Repeat("orders x ", 1001))...).is(large, "limit of 1,000 entries")
	s.submit("email", "a", "message", "b", strings.Repeat("n", 20_000), "x").is(large, "The header of a part")
	s.visit("POST /forms/enquiry", strings.Repeat("orders=x&", 10_001), "Content-Type", urlEncoded).is(large, form)
	s.admin.send("POST /workflows/enquiry/runs", `{"input": {"extra": `+zeros(1_000_001)+`}}`).is(large, million)
	s.admin.send("POST /workflows/enquiry/runs", `{"typed": {"email": ["a"], "message": ["b"], "extra": ["`+zeros(1_000_001)+`"]}}`).is(large, million)
	for body, media := range map[string]string{
		zeros(1_000_001): "application/json", strings.Repeat("0\n", 1_000_001): "application/x-ndjson", "payload=" + zeros(1_000_001): urlEncoded,
	} {
		s.visit("POST /hooks/hook", body, "Authorization", "Bearer a secret of some length", "Content-Type", media).is(large, million)
	}
	mail := base64.StdEncoding.EncodeToString([]byte("From: a@example.com\n" + strings.Repeat("A: b\n", 200_000) + "\nHello"))
	s.admin.send("POST /runs", `{"source": "trigger: {type: email}\nsteps: {done: {wait: 0}}", "mail": "`+mail+`"}`).is(http.StatusUnprocessableEntity, "limit of 200,000 entries")
	s.hasRuns(0)

	s.submit("email", "a", "message", "b", "orders", strings.Repeat("x\r\n", 9_998)).is(http.StatusSeeOther)
	equal(t, "the entries at the limit", len(s.newestFields()["orders"].([]any)), 9_998)
}

// A sender has announced a body, and has been told to go on or refused.
type sender struct {
	net.Conn
	t       testing.TB
	replies *bufio.Reader
	first   http.Response
}

func announce(t testing.TB, url, path string, size int, header string) *sender {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: pawl\r\nContent-Type: %s\r\nContent-Length: %d\r\nExpect: 100-continue\r\n%s\r\n\r\n", path, urlEncoded, size, header)
	must(t, err)
	s := &sender{Conn: conn, t: t, replies: bufio.NewReader(conn)}
	s.first = s.reply()
	return s
}

func (s *sender) reply() http.Response {
	s.t.Helper()
	response, err := http.ReadResponse(s.replies, nil) //nolint:bodyclose // its connection ends with the test
	must(s.t, err)
	return *response
}

func (s *sender) is(status int) *sender {
	s.t.Helper()
	equal(s.t, "the first reply", s.first.StatusCode, status)
	if status == http.StatusTooManyRequests {
		equal(s.t, "Retry-After", s.first.Header.Get("Retry-After"), "5")
	}
	return s
}

func TestLargeBodiesAreBoundedForEachClientAndForAll(t *testing.T) {
	t.Parallel()
	s := newSite(t, "limits: {upload_bytes: 800kB}", "server: {trusted_proxies: [127.0.0.1/32]}")
	s.admin.publish("enquiry", enquiry)
	s.admin.publish("refund", refund("refund", "{}"))
	waiting := s.admin.start("refund", `{"amount": 5}`)
	from := func(client int) *sender {
		return announce(t, s.url, "/forms/enquiry", 100_000, fmt.Sprint("X-Forwarded-For: 192.0.2.", client))
	}
	var last *sender
	for client := range 4 {
		from(client).is(http.StatusContinue)
		last = from(client).is(http.StatusContinue)
		from(client).is(http.StatusTooManyRequests)
	}
	from(5).is(http.StatusTooManyRequests)

	s.submit("email", "a", "message", "A small one needs no room.").is(http.StatusSeeOther)
	s.admin.ok("POST /workflows/enquiry/runs", `{"input": {"email": "a", "message": "`+strings.Repeat("x", 900_000)+`"}}`)
	greedy := "Authorization: Bearer " + s.admin.token
	announce(t, s.url, api.Prefix+"/runs", 150_000, "Authorization: Bearer "+s.user("dev", auth.Developer).token).is(http.StatusContinue)
	testenv.Eventually(t, "the last request has given its room back", func() bool {
		return announce(t, s.url, api.Prefix+"/runs", 150_000, greedy).first.StatusCode == http.StatusContinue
	})
	announce(t, s.url, api.Prefix+"/runs", 150_000, greedy).is(http.StatusTooManyRequests)
	s.admin.answer(waiting, `{"decision": "approve"}`).is(http.StatusOK)

	_, err := io.WriteString(last, ("email=a&message=" + strings.Repeat("x", 100_000))[:100_000])
	must(t, err)
	equal(t, "the reply to a whole one", last.reply().StatusCode, http.StatusSeeOther)
	from(5).is(http.StatusContinue)
}

func TestAStalledSenderLosesItsRoom(t *testing.T) {
	t.Parallel()
	s := newSite(t, "limits: {upload_bytes: 100kB}")
	s.admin.publish("enquiry", enquiry)
	handler := api.NewServer(s.app, s.app.Engine.Snapshot().Config)
	handler.Stall = 50 * time.Millisecond
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for range 2 {
		stalled := announce(t, server.URL, "/forms/enquiry", 100_000, "Accept: */*").is(http.StatusContinue)
		equal(t, "the reply", stalled.reply().StatusCode, http.StatusRequestTimeout)
	}
}

func TestABodyOfUnknownLengthTakesRoomAsItGrows(t *testing.T) {
	t.Parallel()
	s := newSite(t, "limits: {upload_bytes: 800kB}")
	s.admin.publish("enquiry", enquiry)
	post := func(size int) int {
		body := io.MultiReader(strings.NewReader("email=a&message=" + strings.Repeat("x", size)))
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/forms/enquiry", body)
		must(t, err)
		request.Header.Set("Content-Type", urlEncoded)
		response, err := http.DefaultTransport.RoundTrip(request)
		must(t, err)
		must(t, response.Body.Close())
		return response.StatusCode
	}
	equal(t, "alone", post(300_000), http.StatusSeeOther)
	announce(t, s.url, "/forms/enquiry", 100_000, "Accept: */*").is(http.StatusContinue)
	equal(t, "beside another", post(110_000), http.StatusTooManyRequests)
}
