package mail_test

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/jhillyerd/enmime/v2"

	"pawl/internal/service"
	"pawl/internal/service/mail"
	"pawl/internal/service/mail/mailtest"
	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
	"pawl/internal/tool"
	"pawl/internal/value"
)

func TestMarkdownIsSentAsTextAndHTML(t *testing.T) {
	s, server := sender(t, mailtest.SMTPOptions{})
	const body = "**Größe**\nnext <b>line</b>\n\n| a |\n|---|\n| 1 |\n\n![chart](https://example.com/c.png) [go](javascript:x)\n\n<script>x</script>"
	file := service.Upload{Stored: value.Stored{ID: "1", Name: "a.csv", MediaType: "text/csv", Size: 1}, Data: []byte("a")}
	for _, attachments := range [][]any{{}, {"a.csv"}} {
		arguments := map[string]any{"to": "a@example.com", "subject": "s", "body": body, "format": "markdown", "attachments": attachments}
		expect(t, servertest.Call(service.WithFiles(t.Context(), servertest.Files(file)), t, s, "mail.send", arguments), tool.Done, "")
		got, err := enmime.ReadEnvelope(bytes.NewReader(server.Next(t).Raw))
		if err != nil || strings.ReplaceAll(got.Text, "\r", "") != body || len(got.Attachments) != len(attachments) {
			t.Fatalf("got %+v, %v", got, err)
		}
		testenv.Holds(t, "the HTML", got.HTML, "<strong>Größe</strong><br>", "next &lt;b&gt;line", "<td>1</td>",
			`<a href="https://example.com/c.png">chart</a>`, "&lt;script&gt;x", "!<img", "!javascript:")
	}
}

func TestAFoundMailsAttachmentsAreFiles(t *testing.T) {
	t.Parallel()
	mailbox := mailtest.Dovecot(t)
	line := bytes.Repeat([]byte{0, 1, 255}, 19)
	mailbox.Deliver(t, head+"Subject: Scan\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the scan.\n--b\nContent-Type: application/pdf; name=scan.pdf\n"+
		"Content-Transfer-Encoding: base64\n\n"+strings.Repeat(base64.StdEncoding.EncodeToString(line)+"\n", 15_000)+"--b--\n")
	setup, files := account(t, "imap: %q", mailbox.URL), servertest.Files()
	search := func() string {
		return value.Format(servertest.Call(service.WithFiles(t.Context(), files), t, mail.New(setup), "mail.search", `{}`))
	}
	testenv.Holds(t, "the result", search(), `"name":"scan.pdf","size":855000}`, "!cut")
	setup.Config.Limits.FileBytes = 1_100_000
	testenv.Holds(t, "past the limit", search(), `search for fewer","name":"scan.pdf"}`, `"cut":true`)
	if len(files.Made) != 1 || !bytes.Equal(files.Made[0].Data, bytes.Repeat(line, 15_000)) {
		t.Errorf("%d files were kept, or not the whole one", len(files.Made))
	}
}
