package library

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"pawl/internal/config"
	"pawl/internal/extract"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/store"
	"pawl/internal/tool"
)

const documentProperties = `{"type":"object","additionalProperties":false,"properties":{
	"collection":{"type":"string","description":"The knowledge collection's name"},
	"name":{"type":"string","description":"The document's name, such as returns.md"}`

// KnowledgeKind describes the service knowledge.
func (l *Library) KnowledgeKind() *service.Kind {
	return &service.Kind{Implicit: "knowledge", Own: true, New: func(setup *service.Setup) service.Service {
		k := knowledge{l, &setup.Config.Limits}
		return setup.Offer(service.Operation{
			Name: "add", Idempotent: true, Run: operate(k.add),
			Returns:     `{"name":"string","passages":"integer","warning":"string"}`,
			Description: "Adds a document to a knowledge collection, which agents search. It replaces one of the same name.",
			Schema: documentProperties + `,"content":{"type":["string","object"],"description":"Its text, or ` + service.FileArgument + `"}},
				"required":["collection","name","content"]}`,
		}, service.Operation{
			Name: "remove", Idempotent: true, Run: operate(k.remove), Schema: documentProperties + `},"required":["collection","name"]}`,
			Returns:     `{"removed":"boolean"}`,
			Description: "Deletes a document from a knowledge collection. Returns removed, which is false if there was none.",
		})
	}}
}

type knowledge struct {
	*Library
	limits *config.Limits
}

// Shelve returns a knowledge collection, which it makes if need be.
func (l *Library) Shelve(ctx context.Context, name string, audit store.AuditEntry) (*store.Collection, error) {
	c, err := l.Store.Library.Collection(ctx, store.Knowledge, name)
	if fault.CodeOf(err) != fault.NotFound {
		return c, err
	}
	if err := l.Store.Library.PutCollection(store.Knowledge, name, nil, nil, audit); err != nil {
		return nil, err
	}
	return l.Store.Library.Collection(ctx, store.Knowledge, name)
}

func documentOf(call tool.Call) (collection, name string) {
	return textOf(call, "collection"), norm.NFC.String(textOf(call, "name"))
}

func (k knowledge) add(ctx context.Context, call tool.Call) (none tool.Outcome, _ error) {
	collection, name := documentOf(call)
	if err := cmp.Or(CheckName(string(store.Knowledge), collection), CheckDocumentName(name)); err != nil {
		return none, err
	}
	f, err := k.content(ctx, name, call.Arguments["content"])
	if err != nil {
		return none, err
	}
	d, err := k.prepareAs(ctx, name, f)
	if err != nil {
		return none, err
	}
	audit := auditOf(call, "knowledge.add", collection, object{"item": name})
	c, err := k.Shelve(ctx, collection, store.AuditEntry{Action: "knowledge.save", Subject: collection, Detail: audit.Detail})
	if err != nil {
		return none, err
	}
	if err := k.Put(c, d, audit); err != nil && !errors.Is(err, store.ErrRepeated) {
		return none, err
	}
	result := object{"name": name, "passages": json.Number(strconv.FormatInt(d.Passages, 10))}
	if d.Warning != "" {
		result["warning"] = d.Warning
	}
	return service.Done(result), nil
}

// content returns a file under its own name, which tells its format. A text has the document's name,
// unless that is of a format which no text is.
func (k knowledge) content(ctx context.Context, name string, given any) (extract.File, error) {
	if text, isText := given.(string); isText {
		if slices.Contains([]string{".pdf", ".docx", ".pptx"}, strings.ToLower(path.Ext(name))) {
			name = "the text"
		}
		return extract.File{Name: name, Encoding: "utf-8", Data: []byte(text)}, nil
	}
	files, err := service.Uploads(ctx, []any{given}, k.limits.FileBytes)
	if errors.Is(err, service.ErrStore) {
		return extract.File{}, err
	} else if err != nil {
		return extract.File{}, fault.New(fault.Invalid, "content is a text or a file: %v", err)
	}
	return extract.File{Name: files[0].Name, MediaType: files[0].MediaType, Data: files[0].Data}, nil
}

func (k knowledge) remove(ctx context.Context, call tool.Call) (tool.Outcome, error) {
	collection, name := documentOf(call)
	c, err := k.Store.Library.Collection(ctx, store.Knowledge, collection)
	if err != nil {
		return tool.Outcome{}, err
	}
	audit := auditOf(call, "knowledge.remove_item", collection, object{"item": name})
	switch err = k.Store.Library.RemoveDocument(c, name, audit); {
	case fault.CodeOf(err) == fault.NotFound: // an earlier attempt may have removed it
		receipt, err := k.Store.Receipt(ctx, audit.Receipt.ID)
		return service.Done(object{"removed": receipt != nil}), err
	case errors.Is(err, store.ErrRepeated):
		err = nil
	}
	return service.Done(object{"removed": true}), err
}
