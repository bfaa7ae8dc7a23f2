package mail_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"pawl/internal/fault"
	"pawl/internal/service/mail"
	"pawl/internal/testenv"
)

const head = "From: Customer <customer@example.com>\nTo: help@example.com\n"

func read(t *testing.T, raw string) *mail.Message {
	t.Helper()
	m, err := mail.Read([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func file(t *testing.T, dir, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestPublicMail(t *testing.T) {
	dir := testenv.Shared(t, "mail")
	var index []struct {
		File, Kind, Subject string
		Filenames           []string
		HasID               bool `json:"has_message_id"`
	}
	if err := json.Unmarshal(file(t, dir, "index.json"), &index); err != nil || len(index) == 0 {
		t.Fatalf("read the index: %v", err)
	}
	// Where the index misreads a name, or lists one from inside an attached mail.
	names := map[string][]string{
		"mikel-attachment_message_rfc822.eml":           {"ForwardedMessage.eml"},
		"mikel-attachment_with_base64_encoded_name.eml": {"This is a test.pdf"},
		"mikel-attachment_with_unquoted_name.eml":       {"This is a test.txt"},
	}
	texts := map[string]string{
		"mikel-japanese_iso_2022.eml":                            "すみません。",
		"mikel-japanese_shift_jis.eml":                           "あいうえお",
		"mikel-ks_c_5601-1987.eml":                               "스티해",
		"mikel-raw_email.eml":                                    "제 이름은",
		"mikel-content_transfer_encoding_with_8bits.eml":         "Can't read this email?",
		"mikel-raw_email_with_mimepart_without_content_type.eml": "WARNING MESSAGE ONLY",
		"sisimai-rfc3834-05.eml":                                 "zukünftig",
	}
	textless := []string{
		"mikel-attachment_message_rfc822_inline_image.eml", "mikel-attachment_only_email.eml",
		"mikel-attachment_with_quoted_filename.eml", "mikel-bad_date_header.eml", "mikel-japanese_attachment_long_name.eml",
	}
	kinds := map[string]string{"bounce": "it is a bounce", "auto-reply": "it is an automatic reply"}

	for _, want := range index {
		t.Run(want.File, func(t *testing.T) {
			m := read(t, string(file(t, dir, want.File)))
			if m.Subject != strings.TrimSpace(want.Subject) || !strings.Contains(m.From, "@") || strings.HasSuffix(m.ID, "@no-id.invalid") == want.HasID {
				t.Errorf("subject %q, from %q, id %q", m.Subject, m.From, m.ID)
			}
			if kind, _, _ := strings.Cut(m.Automatic, ":"); kind != kinds[want.Kind] {
				t.Errorf("a mail of kind %s gave %q", want.Kind, m.Automatic)
			}
			if (m.Body == "") != slices.Contains(textless, want.File) || !strings.Contains(m.Body, texts[want.File]) || strings.Contains(m.Body, "<html") {
				t.Errorf("body %q", m.Body)
			}
			if want.Kind == "bounce" {
				return // its reports have no names
			}
			got := []string{}
			for _, a := range m.Attachments {
				got = append(got, a.Name)
				if len(a.Data) == 0 {
					t.Errorf("%s is empty", a.Name)
				}
			}
			if corrected, ok := names[want.File]; ok {
				want.Filenames = corrected
			}
			if diff := cmp.Diff(want.Filenames, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAMailReadsTheSameHoweverItIsSaved(t *testing.T) {
	const clean = head + "Subject: Größe\nMessage-ID: <1@example.com>\nContent-Type: text/plain; charset=utf-8\n\nZu groß.\nFrom here on.\n"
	want := &mail.Message{From: "customer@example.com", To: "help@example.com", ReplyTo: "customer@example.com",
		Subject: "Größe", Body: "Zu groß.\nFrom here on.", ID: "1@example.com"}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, raw := range map[string]string{
		"clean":       clean,
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(clean, "\n", "\r"),
		"CR, mbox":    strings.ReplaceAll("From customer@example.com Mon Jan  5 10:00:00 2026\n"+clean, "\n", "\r"),
		"BOM":         "\ufeff" + clean,
		"UTF-16":      wide,
		"mbox":        "\ufeffFrom customer@example.com Mon Jan  5 10:00:00 2026\n" + clean,
		"blank lines": "\r\n\n" + clean,
		"Latin-1":     strings.NewReplacer("ö", "\xf6", "ß", "\xdf", "utf-8", "iso-8859-1").Replace(clean),
		"no charset":  strings.NewReplacer("ö", "\xf6", "ß", "\xdf", "; charset=utf-8", "").Replace(clean),
		"no type":     strings.Replace(clean, "Content-Type: text/plain; charset=utf-8\n", "", 1),
	} {
		if diff := cmp.Diff(want, read(t, raw)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestBodies(t *testing.T) {
	long := strings.Repeat("Please send the money back to the card that I paid with. ", 8) + "It was 5 €."
	for _, c := range []struct{ rest, want string }{
		{"Content-Type: text/plain; charset=ISO-8859-2\n\nZa\xbf\xf3\xb3\xe6", "Zażółć"},
		{"Content-Type: text/html\n\n<style>p{}</style><p>Caf&eacute; &amp; tea</p>", "Café & tea"},
		{"Content-Type: text/plain; charset=utf-8\n\na\xffb\x00", "a\ufffdb"},
		{"Content-Type: text/plain\n\n" + long, long},
		{"\n" + long, long},
	} {
		if got := read(t, head+c.rest).Body; got != c.want {
			t.Errorf("%q gave %q", c.rest, got)
		}
	}
}

func attach(headers, content string) string {
	return head + "Content-Type: multipart/mixed; boundary=b\n\n--b\n\ntext\n--b\n" + headers +
		"\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(content)) + "\n--b--\n"
}

func TestAFileNameIsDecodedAndNeverAPath(t *testing.T) {
	for parameter, want := range map[string]string{
		`filename="../../notes.txt"`:                             "notes.txt",
		`filename="C:\\Users\\me\\scan.pdf"`:                     "scan.pdf",
		`filename=".."`:                                          "attachment-1",
		`filename="=?utf-8?Q?a=2Fb=0Ac.pdf?="`:                   "b c.pdf",
		`filename*=utf-8''%C3%A4.pdf`:                            "ä.pdf",
		`filename*=ISO-8859-2''%BF%F3%B3w.pdf`:                   "żółw.pdf",
		`filename*0*=iso-8859-1''gr%FC; filename*1*=n%2Fb%E4.md`: "bä.md",
	} {
		files := read(t, attach("Content-Type: application/pdf\nContent-Disposition: attachment; "+parameter, "\x00\xff")).Attachments
		if len(files) != 1 || files[0].Name != want || !bytes.Equal(files[0].Data, []byte{0, 0xff}) {
			t.Errorf("%s gave %q", parameter, files)
		}
	}
}

func TestALongFileNameIsCutToFitAFileSystem(t *testing.T) {
	files := read(t, attach("Content-Type: application/pdf\nContent-Disposition: attachment; filename="+strings.Repeat("請", 100)+".pdf", "x")).Attachments
	if len(files) != 1 || files[0].Name != strings.Repeat("請", 83)+".pdf" {
		t.Errorf("got %q", files)
	}
}

func TestATextFileOfNoStatedCharsetKeepsItsBytes(t *testing.T) {
	for _, end := range []string{"€", "\x80"} {
		content := strings.Repeat("item;price;the note on the item\r\n", 20) + end
		files := read(t, attach("Content-Type: text/csv\nContent-Disposition: attachment; filename=a.csv", content)).Attachments
		if len(files) != 1 || string(files[0].Data) != content {
			t.Errorf("got %q", files)
		}
	}
}

func TestXMLKeepsTheEncodingThatItNames(t *testing.T) {
	const content = `<?xml version="1.0" encoding="ISO-8859-1"?><to>M` + "\xfc" + `ller</to>`
	files := read(t, attach("Content-Type: text/xml; charset=iso-8859-1; name=invoice.xml", content)).Attachments
	if len(files) != 1 || string(files[0].Data) != content {
		t.Errorf("got %q", files)
	}
}

func TestAutomatic(t *testing.T) {
	for header, want := range map[string]bool{
		"Auto-Submitted: auto-generated":                                       false,
		"Auto-Submitted: auto-generated\nIn-Reply-To: <thread@example.com>":    false,
		"Auto-Submitted: auto-generated\nReferences: <pawl.1@example.com>":     true,
		"Auto-Submitted: auto-generated\nSubject: Automatic reply: Your order": true,
		"Auto-Submitted: auto-generated\nPrecedence: auto_reply":               true,
		"Auto-Submitted: auto-generated\nX-Pawl-Sent: yes":                     true,
		"Auto-Submitted: auto-generated\nReturn-Path: <>":                      true,
		"Auto-Submitted: Auto-Replied; a=b":                                    true,
		"X-Autoreply: yes":                                                     true,
		"Return-Path: <>":                                                      true,
		"Auto-Submitted: no (by hand)":                                         false,
		"Precedence: bulk":                                                     false,
		"X-Auto-Response-Suppress: All":                                        false,
		"Subject: Automatic reply is broken":                                   false,
	} {
		if got := read(t, head+header+"\n\ntext").Automatic; (got != "") != want {
			t.Errorf("%s gave %q", header, got)
		}
	}
}

func TestWhatIsNoMailIsRefused(t *testing.T) {
	for _, raw := range []string{"", " \n", "Please refund my order.\n", "%PDF-1.7\n", `{"from": "a"}`, "name: refund\nsteps: {}\n", "\xd0\xcf\x11\xe0"} {
		if _, err := mail.Read([]byte(raw)); fault.CodeOf(err) != fault.Invalid || !strings.Contains(err.Error(), "not a mail") {
			t.Errorf("%q gave %v", raw, err)
		}
	}
}

func TestADamagedMailGivesValidTextOrAnError(t *testing.T) {
	whole := attach("Content-Type: text/html; name*=iso-8859-1''%E4.html", "<p>ä</p>")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		damaged := []byte(whole)
		damaged[random.IntN(len(whole))] = byte(random.Uint32())
		m, err := mail.Read(damaged[:len(whole)-random.IntN(40)])
		if err != nil {
			continue
		}
		texts := []string{m.From, m.To, m.Subject, m.Body, m.ID}
		for _, a := range m.Attachments {
			texts = append(texts, a.Name, a.MediaType)
		}
		if !utf8.ValidString(strings.Join(texts, " ")) {
			t.Fatalf("%q", texts)
		}
	}
}
