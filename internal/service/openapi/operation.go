package openapi

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"pawl/internal/config"
	"pawl/internal/service/rest"
)

// An operation is one method of one path.
type operation struct {
	name, description string
	method, path      string
	server            string
	security          []any // any one of them; nil if the document says nothing
	parameters        []parameter
	mediaType         string // of its body, if it takes one
	anyType           bool   // a file may be the body too
	needsBody         bool
	needsArguments    bool
	withHeaders       bool

	// Until the tool is made.
	schema     object
	replies    object
	translator *translator
}

// The places of a parameter, beside the specification's four.
const (
	inBody    = "body"  // a property of the body
	wholeBody = "whole" // the body itself
)

type parameter struct {
	argument string // the tool's name for it
	name, in string
	style    string
	explode  bool
	styled   bool // the document states its style or explode
	file     bool // it takes a run's file
	binary   bool // a text is then a file's content
	kind     any  // its schema's type
	fallback any  // a header's default
	json     bool // it is sent as JSON, not in a style
}

var methods = []string{"get", "head", "options", "post", "put", "patch", "delete"}

// operations reads them all. What the account supplies is no parameter.
func (d *document) operations(account *config.Account) (all []*operation, err error) {
	paths := d.paths
	for _, path := range sortedKeys(paths) {
		if !strings.HasPrefix(path, "/") {
			continue // an extension
		}
		item, err := d.follow(paths[path])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, method := range methods {
			if part := objectAt(item, method); part != nil {
				op := &operation{method: strings.ToUpper(method), path: path}
				if err := op.read(d, item, part, account); err != nil {
					return nil, fmt.Errorf("%s %s: %w", op.method, path, err)
				}
				all = append(all, op)
			}
		}
	}
	nameAll(all)
	return all, nil
}

func plainLetter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}

func plainName(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !plainLetter(r) }), "_")
}

// nameAll names an operation by its id or, if it has none of its own, by its method and path. No
// name depends on the order of the operations, since an approval follows the name.
func nameAll(all []*operation) {
	for _, rename := range []func(*operation) string{
		func(op *operation) string { return plainName(strings.ToLower(op.method) + " " + op.path) },
		func(op *operation) string { return op.name + "_" + shortHash(op.method+op.path) },
	} {
		uses := map[string]int{"": 1}
		for _, op := range all {
			uses[op.name]++
		}
		for _, op := range all {
			if uses[op.name] > 1 {
				op.name = rename(op)
			}
		}
	}
}

func (op *operation) read(d *document, item, part object, account *config.Account) error {
	op.name, op.server = plainName(textAt(part, "operationId")), server(part, item, d.root)
	op.description, op.replies = describe(op, part), d.replies(part)
	if op.security = listAt(d.root, "security"); part["security"] != nil {
		op.security = append([]any{}, listAt(part, "security")...)
	}

	t := &translator{document: d}
	op.schema = object{"type": "object", "properties": object{}, "additionalProperties": false}
	declared, err := d.parameters(item, part)
	if err != nil {
		return err
	}
	for _, name := range placeholders(op.path) {
		if declared["path "+name] == nil {
			declared["path "+name] = object{"in": "path", "name": name, "schema": object{"type": "string"}}
		}
	}
	for _, in := range []string{"path", "query", "header", "cookie"} {
		for _, key := range sortedKeys(declared) {
			if p := declared[key]; p["in"] == in && textAt(p, "name") != "" && !d.setsItself(p, account) {
				op.addParameter(t, p)
			}
		}
	}
	body, err := d.follow(part["requestBody"])
	if err != nil {
		return err
	}
	if op.method != http.MethodGet && op.method != http.MethodHead {
		op.addBody(t, body)
	}
	op.translator = t
	return t.err
}

// parameters returns those of a path and of its operation, by place and name.
func (d *document) parameters(item, part object) (map[string]object, error) {
	declared := map[string]object{}
	for _, listed := range slices.Concat(listAt(item, "parameters"), listAt(part, "parameters")) {
		p, err := d.follow(listed)
		if err != nil {
			return nil, err
		}
		declared[textAt(p, "in")+" "+textAt(p, "name")] = p
	}
	return declared, nil
}

// define adds the schemas that the operation's own refers to.
func (op *operation) define() {
	if reached := op.translator.reached(); len(reached) > 0 {
		op.schema["$defs"] = reached
	}
}

func describe(op *operation, part object) string {
	summary, more := strings.TrimSpace(textAt(part, "summary")), strings.TrimSpace(textAt(part, "description"))
	if summary != "" && !strings.HasPrefix(more, summary) {
		more = strings.TrimSpace(strings.TrimSuffix(summary, ".") + ". " + more)
	}
	if part["deprecated"] == true {
		more = strings.TrimSpace(more + " It is deprecated.")
	}
	return cmp.Or(more, op.method+" "+op.path)
}

func placeholders(path string) (names []string) {
	for _, opened := range strings.Split(path, "{")[1:] {
		name, _, _ := strings.Cut(opened, "}")
		names = append(names, name)
	}
	return names
}

// setsItself reports whether Pawl supplies a parameter, so that no caller may.
func (d *document) setsItself(p object, account *config.Account) bool {
	same := func(name string) bool { return strings.EqualFold(name, textAt(p, "name")) }
	for _, scheme := range d.schemes {
		if scheme["type"] == "apiKey" && scheme["in"] == p["in"] && same(textAt(scheme, "name")) {
			return true
		}
	}
	own := []string{"Accept", "Content-Type", "Content-Length", "Host", "Authorization", "Idempotency-Key"}
	_, inQuery := account.Query[textAt(p, "name")]
	return p["in"] == "header" && slices.ContainsFunc(append(own, sortedKeys(account.Headers)...), same) || p["in"] == "query" && inQuery
}

func (op *operation) addParameter(t *translator, declared object) {
	p := parameter{name: textAt(declared, "name"), in: textAt(declared, "in"), style: "simple"}
	if p.in == "query" || p.in == "cookie" {
		p.style = "form"
	}
	p.take(declared)
	schema := declared["schema"]
	if mediaType, content := pickContent(declared); content != nil {
		schema, p.json = content["schema"], rest.IsJSON(mediaType)
	}
	resolved, _ := t.follow(schema) // translating it reports the error
	if p.kind = resolved["type"]; p.in == "header" {
		p.fallback = resolved["default"]
	}
	required := declared["required"] == true && p.fallback == nil && !op.restatesToken(t.document, p.name)
	op.add(p, t.schema(schema), textAt(declared, "description"), required || p.in == "path")
}

// take reads the style of a parameter, or the encoding of a form's field.
func (p *parameter) take(declared object) {
	p.style = cmp.Or(textAt(declared, "style"), p.style)
	p.styled = declared["style"] != nil || declared["explode"] != nil
	p.explode = declared["explode"] == true || declared["explode"] == nil && p.style == "form"
}

// pickContent returns the media type that Pawl writes best.
func pickContent(part object) (mediaType string, content object) {
	offered := objectAt(part, "content")
	rank := func(stated string) int {
		plain, _, _ := mime.ParseMediaType(stated)
		return slices.Index([]bool{plain == "application/json", rest.IsJSON(plain), plain == rest.FormType, plain == rest.MultipartType, true}, true)
	}
	if len(offered) == 0 {
		return "", nil
	}
	stated := slices.MinFunc(sortedKeys(offered), func(a, b string) int { return rank(a) - rank(b) })
	if mediaType, _, _ = mime.ParseMediaType(stated); mediaType == "*/*" || mediaType == "application/*+json" {
		mediaType = "application/json"
	}
	content = object{}
	maps.Copy(content, objectAt(offered, stated))
	return mediaType, content
}

// addBody makes parameters of a plain object's properties, so that fixed values and limits reach them.
func (op *operation) addBody(t *translator, body object) {
	mediaType, content := pickContent(body)
	if content == nil {
		return
	}
	op.mediaType, op.needsBody, op.anyType = mediaType, body["required"] == true, objectAt(body, "content")["*/*"] != nil
	whole := parameter{name: "body", in: wholeBody}
	if !rest.IsJSON(mediaType) && mediaType != rest.FormType && mediaType != rest.MultipartType {
		whole.file, whole.binary = true, true
		op.add(whole, object{"type": []any{"string", "object"}}, "The request's body, as "+mediaType+": "+fileOrText, op.needsBody)
		return
	}
	properties, required, plain := t.flatten(content["schema"], 0)
	if !plain || len(properties) == 0 || slices.ContainsFunc(required, func(name any) bool { return properties[name.(string)] == nil }) {
		if schema, _ := t.follow(content["schema"]); mediaType == rest.MultipartType && schema["type"] != nil && schema["type"] != "object" {
			whole.file, whole.binary = true, binary(schema)
			op.add(whole, object{"type": []any{"string", "object", "array"}}, unnamedParts, op.needsBody)
			return
		}
		op.add(whole, t.schema(content["schema"]), textAt(body, "description"), op.needsBody)
		return
	}
	for _, name := range sortedKeys(properties) {
		if !t.readOnly(properties[name]) {
			p := parameter{name: name, in: inBody, style: "form"}
			encoding := objectAt(objectAt(content, "encoding"), name)
			p.take(encoding)
			p.json = rest.IsJSON(textAt(encoding, "contentType")) && !p.styled
			property, _ := t.follow(properties[name]) // translating it reports the error
			schema := t.schema(properties[name])
			p.binary = binary(property) || binary(objectAt(property, "items"))
			// Stripe's, for one, calls its file a plain string.
			if p.file = mediaType == rest.MultipartType && (p.binary || name == filePart && property["type"] == "string"); p.file {
				schema = fileSchema(property)
			}
			op.add(p, schema, "", op.needsBody && slices.Contains(required, any(name)) && !op.restatesToken(t.document, name))
		}
	}
}

// add gives a parameter its own name, or with its place in front if that is taken.
func (op *operation) add(p parameter, schema any, description string, required bool) {
	properties := objectAt(op.schema, "properties")
	taken := func(other parameter) bool { return strings.EqualFold(other.argument, p.argument) }
	for p.argument = p.name; slices.ContainsFunc(op.parameters, taken); {
		p.argument = p.in + "_" + p.argument
	}
	if o, ok := schema.(object); ok && description != "" {
		o["description"] = description
	}
	properties[p.argument], op.parameters = schema, append(op.parameters, p)
	if required {
		op.schema["required"], op.needsArguments = append(listAt(op.schema, "required"), p.argument), true
	}
}

func shortHash(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }
