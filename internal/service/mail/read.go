// Package mail reads, watches, searches and sends mail.
package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"
	"golang.org/x/net/html/charset"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pawl/internal/fault"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A Message is a mail as a workflow sees it. All its texts are valid UTF-8.
type Message struct {
	From        string // the bare address
	To          string // bare addresses, with ", " between them
	ReplyTo     string // likewise, where a reply goes: Reply-To, or else From
	Subject     string
	Body        string // plain text, with \n for line ends
	ID          string // the Message-ID without its brackets, or a stand-in; a reply names the mail by it
	Attachments []Attachment

	Automatic string // why it is a bounce, an automatic reply or Pawl's own; empty for any other
	// AutomaticSenders are the addresses at which an answer would reach the program that sent it, if one did.
	AutomaticSenders []string
	FailsDMARC       bool       // by the word of the server that received it
	Chain            tool.Chain // of the notice that it answers
}

// An Attachment is a file that came with a mail. A text in a stated charset is converted to UTF-8.
type Attachment struct {
	Name      string // never empty, and never a path
	MediaType string
	Data      []byte
}

// Read reads one mail as it travels or as it is saved in an .eml file.
func Read(raw []byte) (*Message, error) {
	raw, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, notMail(err.Error())
	}
	raw = bytes.TrimLeft(raw, " \t\r\n")
	// Classic Mac OS ended lines with CR alone.
	if end := bytes.IndexAny(raw, "\r\n"); end >= 0 && raw[end] == '\r' && !bytes.HasPrefix(bytes.TrimLeft(raw[end:], "\r"), []byte("\n")) {
		raw = bytes.ReplaceAll(bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\r")), []byte("\r"), []byte("\r\n"))
	}
	if line, rest, _ := bytes.Cut(raw, []byte("\n")); bytes.HasPrefix(line, []byte("From ")) && !bytes.HasPrefix(line, []byte("From :")) {
		raw = rest
	}
	if len(raw) == 0 {
		return nil, notMail("it is empty")
	}
	if !regexp.MustCompile(`^[\w.-]+ ?:`).Match(raw) {
		return nil, notMail("it does not start with headers such as From: and Subject:")
	}

	envelope, err := parse(raw)
	if err != nil {
		return nil, notMail(value.Storable(err.Error()))
	}
	if len(envelope.GetHeaderValues("From"))+len(envelope.GetHeaderValues("To"))+len(envelope.GetHeaderValues("Subject")) == 0 {
		return nil, notMail("it has no From, To or Subject header")
	}

	m := &Message{
		To:          strings.Join(addresses(envelope, "To"), ", "),
		Subject:     header(envelope, "Subject"),
		Body:        strings.TrimSpace(strings.ReplaceAll(value.Storable(envelope.Text), "\r\n", "\n")),
		ID:          messageID(envelope),
		ReplyTo:     strings.Join(replyAddresses(envelope), ", "),
		Attachments: attachments(envelope.Root),
	}
	if from := addresses(envelope, "From"); len(from) > 0 {
		m.From = from[0]
	}
	m.Automatic, m.FailsDMARC, m.Chain = automatic(envelope, m.From), failsDMARC(raw), chainIn(answered(envelope))
	if m.Automatic != "" || submitted(envelope) != "" {
		senders := slices.Concat(addresses(envelope, "From"), addresses(envelope, "Reply-To"), messageIDs(header(envelope, "Return-Path")))
		m.AutomaticSenders = slices.Compact(senders)
	}
	return m, nil
}

// standIn ends the id of a mail that has no Message-ID.
const standIn = "@no-id.invalid"

func messageID(envelope *enmime.Envelope) string {
	written := header(envelope, "Message-ID")
	if ids := messageIDs(written); len(ids) > 0 {
		return ids[0]
	}
	return cmp.Or(strings.Trim(written, "<> "), digest(keyHeaders(envelope))+standIn)
}

// messageIDs returns what stands between angle brackets, without the comments around them.
func messageIDs(line string) []string {
	var ids []string
	for _, piece := range strings.Split(line, "<")[1:] {
		if id, _, closed := strings.Cut(piece, ">"); closed && strings.TrimSpace(id) != "" {
			ids = append(ids, strings.TrimSpace(id))
		}
	}
	return ids
}

// keyHeaders returns the headers that tell mails apart, and that no server changes.
func keyHeaders(envelope *enmime.Envelope) []byte {
	var key []byte
	for _, name := range []string{"Message-ID", "From", "To", "Date", "Subject"} {
		key = fmt.Appendln(key, strings.Fields(strings.ToValidUTF8(envelope.Root.Header.Get(name), "")))
	}
	return key
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

func replyAddresses(envelope *enmime.Envelope) []string {
	if to := addresses(envelope, "Reply-To"); len(to) > 0 {
		return to
	}
	return addresses(envelope, "From")
}

// parseHeaders reads a mail's head alone. One that cannot be read counts as empty.
func parseHeaders(head []byte) *enmime.Envelope {
	envelope, _ := parse([]byte("Subject:\n\n")) // the head itself may announce parts that are not there
	fields, _ := enmime.ReadHeader(bufio.NewReader(bytes.NewReader(head)), lenient{})
	maps.Copy(envelope.Root.Header, fields)
	envelope.Root.ContentType, _, _, _ = parseMediaType(fields.Get("Content-Type"))
	return envelope
}

type lenient struct{}

func (lenient) AddError(string, string, ...any)   {}
func (lenient) AddWarning(string, string, ...any) {}

func parse(raw []byte) (*enmime.Envelope, error) {
	parser := enmime.NewParser(
		// No guessing of charsets: it takes English UTF-8 with one € for Latin-1.
		enmime.DisableCharacterDetection(true),
		enmime.MinCharsetDetectRunes(math.MaxInt),
		enmime.SetCustomParseMediaType(parseMediaType),
		enmime.MultipartWOBoundaryAsSinglePart(true),
		// Sloppy base64 gives the bytes up to the fault, not an empty part.
		enmime.SetReadPartErrorPolicy(func(_ *enmime.Part, err error) bool { return enmime.IsBase64CorruptInputError(err) }),
	)
	root, err := parser.ReadParts(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	for _, p := range root.DepthMatchAll(func(p *enmime.Part) bool { return p.FileName == "" }) {
		p.ContentType = cmp.Or(p.ContentType, "text/plain") // as MIME says; enmime would leave it out
		if p.ContentType == "text/plain" && p.Charset == "" {
			p.Content = []byte(unlabelled(string(p.Content), ""))
		}
	}
	return parser.EnvelopeFromPart(root)
}

// parseMediaType ignores the label us-ascii, which is also the default: it stands on much UTF-8. It also
// keeps XML from being converted, since that names its own encoding and may be signed.
func parseMediaType(line string) (string, map[string]string, []string, error) {
	mediaType, parameters, invalid, err := mediatype.Parse(line)
	if strings.EqualFold(parameters["charset"], "us-ascii") || mediaType == "text/xml" {
		delete(parameters, "charset")
	}
	return mediaType, parameters, invalid, err
}

// unlabelled reads what is not UTF-8 in the charset of contentType, or else as Windows-1252.
func unlabelled(text, contentType string) string {
	if !utf8.ValidString(text) {
		legacy, _, _ := charset.DetermineEncoding(nil, contentType)
		text, _ = legacy.NewDecoder().String(text)
	}
	return text
}

func notMail(cause string) error {
	return fault.New(fault.Invalid, "this is not a mail: %.300s (save the message from your mail program as an .eml file)", cause)
}

// header returns a header on one line. Old programs write it unencoded, in the body's charset.
func header(envelope *enmime.Envelope, name string) string {
	text := unlabelled(envelope.GetHeader(name), envelope.GetHeader("Content-Type"))
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, value.Storable(text)))
}

// addresses returns nothing for a header that it cannot parse, since a reply may go where it says.
func addresses(envelope *enmime.Envelope, name string) []string {
	list, _ := envelope.AddressList(name)
	bare := make([]string, len(list))
	for i, address := range list {
		bare[i] = value.Storable(address.Address)
	}
	return bare
}

// attachments returns, in their order, the parts that are not the mail's text.
func attachments(root *enmime.Part) []Attachment {
	parts := root.DepthMatchAll(func(p *enmime.Part) bool {
		text := slices.Contains([]string{"text/plain", "text/html"}, p.ContentType)
		return p.FirstChild == nil && !strings.HasPrefix(p.ContentType, "multipart/") &&
			(!text || p.Disposition == "attachment" || p.FileName != "" && p != root)
	})
	var files []Attachment
	for i, p := range parts {
		files = append(files, Attachment{
			Name:      cmp.Or(FileName(cmp.Or(legacyName(p), p.FileName)), fmt.Sprintf("attachment-%d", i+1)),
			MediaType: value.Storable(cmp.Or(p.ContentType, "application/octet-stream")),
			Data:      p.Content,
		})
	}
	return files
}

// legacyName reads a name in the form of RFC 2231 (name*=CHARSET…), of which the standard library, and so
// enmime, takes only UTF-8. Under that label the library hands over the bytes.
func legacyName(p *enmime.Part) string {
	for _, place := range [][2]string{{"Content-Disposition", "filename"}, {"Content-Type", "name"}} {
		line := p.Header.Get(place[0])
		match := labelledName().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		_, parameters, err := mime.ParseMediaType(strings.Replace(line, match[0], match[1]+"utf-8'", 1))
		if legacy, _ := charset.Lookup(match[2]); err == nil && legacy != nil {
			name, _ := legacy.NewDecoder().String(parameters[place[1]])
			return name
		}
	}
	return ""
}

var labelledName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(name\*(?:0\*)?="?)([\w-]+)'`) })

// FileName keeps the last element of a name, without what a file system or a reader could mistake.
func FileName(name string) string {
	name = value.Storable(name[strings.LastIndexAny(name, `/\`)+1:])
	const longest = 255 // bytes, on most file systems; the end stays, since it tells the type
	name = strings.ToValidUTF8(name[max(len(name)-longest, 0):], "")
	return strings.Trim(strings.Map(func(r rune) rune {
		if r == ':' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '_'
		}
		return r
	}, name), ". ")
}
