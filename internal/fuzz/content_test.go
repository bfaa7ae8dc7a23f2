package fuzz

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"pawl/internal/chat"
	"pawl/internal/config"
	"pawl/internal/extract"
	"pawl/internal/model"
	"pawl/internal/secret"
	"pawl/internal/service/mail"
	"pawl/internal/testenv"
)

func FuzzMail(f *testing.F) {
	f.Add([]byte("From: =?iso-8859-1?q?B=FCro?= <a@example.com>\nTo: b@example.com, c@example.com\nAuto-Submitted: no\nSubject: Hello\n\nText."))
	f.Add([]byte(strings.ReplaceAll(`From: a@example.com
Message-ID: <1@example.com>
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

<p>Caf=E9</p>
--b
Content-Type: text/csv; charset=utf-16
Content-Disposition: attachment; filename*=utf-8''..%2F%C3%A9.csv
Content-Transfer-Encoding: base64

//5hAA==
--b
Content-Type: message/rfc822

Subject: Inner

Text.
--b--
`, "\n", "\r\n")))
	// A winmail.dat with one attachment, whose name is a MAPI property.
	f.Add([]byte("Subject: a\nContent-Type: application/ms-tnef\n\n\x78\x9f\x3e\x22\x00\x00\x02\x02\x90\x06\x00\x00\x00\x00\x00\x00\x00" +
		"\x02\x05\x90\x06\x00\x14\x00\x00\x00\x01\x00\x00\x00\x1e\x00\x07\x37\x01\x00\x00\x00\x02\x00\x00\x00a\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		m, err := mail.Read(raw)
		if refused(t, err) {
			return
		}
		lines := []string{m.From, m.To, m.ReplyTo, m.Subject, m.ID}
		for _, a := range m.Attachments {
			if lines = append(lines, a.Name, a.MediaType); strings.Trim(a.Name, ".") == "" || strings.ContainsAny(a.Name, `/\`) {
				t.Errorf("an attachment is named %q", a.Name)
			}
		}
		if all := strings.Join(lines, " "); m.ID == "" || strings.ContainsAny(all, "\r\n") || !utf8.ValidString(all+m.Body+m.Automatic) {
			t.Errorf("the id is missing, a header has two lines, or a text is not UTF-8: %q, %q", lines, m.Body)
		}
		if again, _ := mail.Read(raw); !reflect.DeepEqual(again, m) {
			t.Errorf("the mail is read as %+v, and then as %+v", m, again)
		}
	})
}

func FuzzDocument(f *testing.F) {
	names := []string{"a.md", "a.csv", "a.html", "a.docx", "a.pptx", "a.eml"}
	for i, content := range []string{
		"\xff\xfe#\x00 \x00\xe9\x00", "sep=;\r\nPrices\r\nitem;price\r\n\"a;\nb\";1,5\r\n",
		`<meta charset="latin1"><title>a</title><h1>b</h1><table><tr><td colspan="2">c<ul><li><a href="d">e</a></ul></table>` +
			`<style>@media screen{p>.a:not(b)::before,i{content:"\20ac";font:0/0 a!important}}</style><ol type=i reversed><li class=a style="margin:0 1em">1<sup>2</sup></ol>`,
		`<w:p><w:pPr><w:pStyle w:val="Heading1"/><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>a</w:t><w:br/></w:r></w:p>` +
			`<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:r><w:t>b</w:t></w:r></w:p></w:tc></w:tr></w:tbl>` +
			`<p><r><fldChar fldCharType="begin"/><instrText>HYPERLINK "a"</instrText><fldChar fldCharType="separate"/><sym font="Symbol" char="F0B3"/><footnoteReference id="1"/></r><oMath><rad><e/></rad></oMath></p>`,
		`<sp><txBody><p><pPr lvl="1"><buAutoNum type="romanLcPeriod"/></pPr><r><rPr baseline="1" strike="sngStrike"/><t>1</t></r></p></txBody></sp>` +
			`<graphicFrame><graphic><graphicData><tbl><tr><tc vMerge="1"/></tr></tbl></graphicData></graphic></graphicFrame>`,
		"Subject: a\nContent-Type: message/rfc822\n\nSubject: b\nContent-Type: text/plain; format=flowed\n\n> c \n> d",
	} {
		f.Add(uint8(i), []byte(content))
	}
	f.Fuzz(func(t *testing.T, kind uint8, content []byte) {
		name := names[int(kind)%len(names)]
		if name == "a.docx" {
			content = testenv.Zip("word/document.xml", "<document><body>"+string(content)+"</body></document>", "word/numbering.xml", wordNumbering)
		} else if name == "a.pptx" {
			content = testenv.Zip("_rels/.rels", `<r><Relationship Type="officeDocument" Target="ppt/a.xml"/></r>`,
				"ppt/a.xml", `<r><sldIdLst><sldId r:id="b"/></sldIdLst></r>`, "ppt/_rels/a.xml.rels", `<r><Relationship Id="b" Target="b.xml"/></r>`,
				"ppt/b.xml", "<sld><cSld><spTree>"+string(content)+"</spTree></cSld></sld>")
		} else if bytes.HasPrefix(content, []byte("%PDF-")) {
			return // that parser is PDFium's
		}
		text, err := new(extract.Reader).Read(t.Context(), extract.File{Name: name, Data: content})
		if !refused(t, err) && (!utf8.ValidString(text.Markdown) || strings.ContainsAny(text.Markdown, "\x00\r\x1b")) {
			t.Errorf("the text is not clean: %q", text.Markdown)
		}
	})
}

const wordNumbering = `<n><abstractNum><lvl ilvl="1"><numFmt val="lowerLetter"/><lvlText val="%1.%2"/></lvl></abstractNum><num numId="1"/></n>`

// Whatever a provider sends is a failure, or a reply that can be stored and sent back to it.
func FuzzModelStream(f *testing.F) {
	apis := []string{"openai-chat", "openai-responses", "anthropic", "gemini"}
	for i, events := range [][]string{{
		`{"choices":[{"delta":{"content":"a","tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":"{\"a\""}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":5}}`, "[DONE]",
	}, {
		`{"type":"response.output_text.delta","delta":"a"}`,
		`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c","name":"f","arguments":"{}"}}`,
		`{"type":"response.completed","response":{"status":"completed","usage":{"input_tokens":5,"output_tokens":1}}}`,
	}, {
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"a","signature":"s"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c","name":"f","input":{}}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"a\":1}"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":1}}`,
	}, {
		`{"candidates":[{"content":{"parts":[{"text":"a"},{"functionCall":{"name":"f","args":{"a":1}},"thoughtSignature":"s"}]}}]}`,
		`{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":5}}`,
	}} {
		f.Add(uint8(i), "data: "+strings.Join(events, "\n\ndata: ")+"\n\n")
	}
	var response atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent, _ := io.ReadAll(r.Body); !json.Valid(sent) {
			http.Error(w, "the request is not JSON", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, response.Load().(string))
	}))
	f.Cleanup(server.Close)
	models := map[string]config.Model{}
	for _, api := range apis {
		models[api] = config.Model{API: api, URL: server.URL, Name: "small", Key: "a test key"}
	}
	pool := model.New(models, secret.NewResolver(nil))

	f.Fuzz(func(t *testing.T, api uint8, stream string) {
		response.Store(stream)
		request := chat.Request{Model: apis[int(api)%len(apis)], Messages: []chat.Message{{Text: "Hello."}}}
		reply, failure, _ := pool.Call(t.Context(), request, time.Minute, func(string) {})
		if failure != nil {
			return
		}
		stored, err := json.Marshal(reply)
		must(t, err)
		must(t, json.Unmarshal(stored, reply))
		if u := reply.Usage; u.InputTokens < 0 || u.OutputTokens < 0 {
			t.Errorf("the reply gives tokens back to the budget: %+v", u)
		}
		next, ids := chat.Message{Text: "Go on."}, map[string]bool{"": true}
		for _, call := range reply.Calls {
			if ids[call.ID] {
				t.Errorf("a call has no id of its own: %s", stored)
			}
			ids[call.ID], next.Results = true, append(next.Results, chat.Result{CallID: call.ID, Name: call.Name, Text: "done"})
		}
		request.Messages = append(request.Messages, chat.Message{Reply: reply}, next)
		if _, failure, _ := pool.Call(t.Context(), request, time.Minute, nil); failure != nil {
			t.Errorf("the conversation cannot go on after %s: %v", stored, failure)
		}
	})
}
