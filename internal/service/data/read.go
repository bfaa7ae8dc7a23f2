package data

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"pawl/internal/extract"
	"pawl/internal/extract/table"
	"pawl/internal/service"
	"pawl/internal/service/mail"
	"pawl/internal/value"
)

type readSettings struct {
	Format   string   `json:"format"`
	Sheet    string   `json:"sheet"`
	Select   string   `json:"select"`
	Encoding string   `json:"encoding"`
	Header   *int     `json:"header"`
	Decimal  string   `json:"decimal"`
	Dates    string   `json:"dates"`
	AsText   []string `json:"as_text"`
	Lists    []string `json:"lists"`
}

func (c *client) read(ctx context.Context, in readSettings, content map[string]any) (map[string]any, error) {
	f, err := c.source(ctx, content)
	if err != nil {
		return nil, err
	}
	f.Encoding = cmp.Or(f.Encoding, in.Encoding)
	format := cmp.Or(extract.FormatOfName("."+in.Format), in.Format)
	if format == "" && f.MediaType == "" && (in.Header != nil || in.Decimal != "" || in.Dates != "" || in.AsText != nil) {
		format = extract.FormatCSV // which a text of one column does not show
	} else if format == "" && in.Select == "" {
		format = f.Format()
	}
	switch format {
	case "base64":
		return map[string]any{"base64": base64.StdEncoding.EncodeToString(f.Data)}, nil
	case extract.FormatZIP:
		files, err := extract.Unzip(f, c.limits.FileBytes)
		if err != nil {
			return nil, err
		}
		return keepAll(ctx, files, map[string]any{})
	case extract.FormatMail:
		m, err := mail.Read(f.Data)
		if err != nil {
			return nil, err
		}
		var files []extract.File
		for _, a := range m.Attachments {
			files = append(files, extract.File{Name: a.Name, MediaType: a.MediaType, Data: a.Data})
		}
		return keepAll(ctx, files, map[string]any{"from": m.From, "to": m.To, "subject": m.Subject, "text": m.Body})
	}
	return c.reader.Data(ctx, f, extract.Query{
		Format: format, Sheet: in.Sheet, Header: in.Header, Select: in.Select, Lists: in.Lists,
		Hints: table.Hints{Decimal: in.Decimal, Dates: in.Dates, AsText: in.AsText},
	})
}

// source takes a file or any other value under text too, since a reply's body may be any of them.
func (c *client) source(ctx context.Context, content map[string]any) (extract.File, error) {
	if len(content) != 1 {
		return extract.File{}, errors.New("give either file or text")
	}
	given, isFile := content["file"]
	if !isFile {
		given = content["text"]
	}
	text, isText := given.(string)
	if isText && (!isFile || strings.Contains(text, "\n")) { // no name has two lines
		return extract.File{Name: "the text", MediaType: typeOf(text), Encoding: "utf-8", Data: []byte(text)}, nil
	}
	if !isFile && !service.IsFile(given) && !service.HoldsFile(given) {
		return extract.File{Name: "the text", MediaType: "application/json", Data: value.Encode(given)}, nil
	}
	files, err := service.Uploads(ctx, []any{given}, c.limits.FileBytes)
	if err != nil {
		return extract.File{}, err
	}
	return extract.File{Name: files[0].Name, MediaType: files[0].MediaType, Data: files[0].Data}, nil
}

// typeOf returns the media type of a text whose content leaves no doubt.
func typeOf(text string) string {
	switch text = strings.TrimLeft(text, "\ufeff \t\r\n"); {
	case strings.HasPrefix(text, "<"):
		if sniffed := http.DetectContentType([]byte(text[:min(len(text), 512)])); strings.HasPrefix(sniffed, "text/html") && !strings.HasPrefix(text, "<!--") {
			return "text/html"
		}
		return "application/xml"
	case strings.HasPrefix(text, "{"), strings.HasPrefix(text, "["):
		if first, _, _ := strings.Cut(text, "\n"); !json.Valid([]byte(text)) && json.Valid([]byte(first)) {
			return "application/x-ndjson"
		}
		return "application/json"
	case table.IsCSV(text):
		return "text/csv"
	}
	return ""
}

func keepAll(ctx context.Context, files []extract.File, result map[string]any) (_ map[string]any, err error) {
	kept := make([]any, len(files))
	for i, f := range files {
		if kept[i], err = service.Keep(ctx, f.Name, f.MediaType, f.Data); err != nil {
			return nil, err
		}
	}
	result["files"] = kept
	return result, nil
}
