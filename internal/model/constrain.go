package model

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"pawl/internal/chat"
)

// A constrained reply is one JSON object, which the server holds to a schema:
//
//	{"thought": "…", "call": {"name": "shop_get_order", "arguments": {"id": "A-1"}}}
//
// Where the only tool is the one that ends the conversation, its arguments stand in place of call.
// The thought comes first, so that a small model has reasoned before it commits itself.
const thoughtSchema = `{"type":"string","maxLength":400}`

const (
	// noCall stands for an earlier reply in prose. A small model would repeat what it made up there.
	noCall = "(a reply that called no tool)"
	// Without this, it often makes the same call again.
	afterResults = "That call is done. Finish now, unless your instruction needs a different call."
)

// constrain rewrites a prompt with tools as one without, whose reply must fit p.format.
func (p *prompt) constrain() {
	tools := slices.DeleteFunc(p.tools, func(t chat.Tool) bool { return t.Optional })
	p.tools = nil
	if len(tools) == 1 && tools[0].Ends {
		p.onlyTool = tools[0].Name
	}
	for i := range p.turns {
		p.turns[i] = p.inWords(p.turns[i])
	}
	if p.onlyTool != "" && !p.callDue {
		return // prose will do
	}

	form := object{{"thought", thoughtSchema}}
	var rules strings.Builder
	if p.onlyTool != "" {
		arguments := argumentsSchema(tools[0])
		form.fill(parseObject(parseObject(arguments).get("properties"))...)
		rules.WriteString("\n# Your reply\nReply with one line of JSON, which stands for your call of " + p.onlyTool + ":\n" +
			`{"thought": "one short sentence of reasoning", ` + sketch(gjson.Parse(arguments))[1:])
	} else {
		rules.WriteString("\n# Tools\n")
		var calls []string
		for _, tool := range tools {
			arguments := argumentsSchema(tool)
			if !tool.Barred {
				calls = append(calls, closedObject(object{{"name", `{"type":"string","enum":[` + quoted(tool.Name) + `]}`}, {"arguments", arguments}}))
			}
			rules.WriteString("- " + tool.Name + " " + sketch(gjson.Parse(arguments)) + "\n  " + tool.Description + "\n")
		}
		form.set("call", `{"anyOf":`+jsonList(calls)+"}")
		rules.WriteString("\n# Your reply\nEach reply is one line of JSON that calls one tool, whose result you then get:\n" +
			`{"thought": "one short sentence: what you know, and what to do next", "call": {"name": "the tool", "arguments": {…}}}`)
	}
	p.system = maskExamples(p.system + rules.String())
	p.format, p.exact = json.RawMessage(typed(closedObject(form))), true
}

var exampleID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)((?:such as|e\.g\.|for example)[,:]? "?[a-z]+[-_]?)(\d{3,})`)
})

// maskExamples turns "such as A-1001" into "such as A-####". Where its input names no order, a
// small model would take the example, which may be a real one.
func maskExamples(text string) string {
	return exampleID().ReplaceAllStringFunc(text, func(example string) string {
		parts := exampleID().FindStringSubmatch(example)
		return parts[1] + strings.Repeat("#", len(parts[2]))
	})
}

// argumentsSchema returns a tool's schema in a form that can stand inside another. A small model
// fills whatever it may, so the tool that ends the conversation is left only what it requires.
func argumentsSchema(tool chat.Tool) string {
	text := string(tool.Schema)
	schema := parseObject((&references{document: text, room: maxInlined}).inline(text, []string{"#"}, 0))
	schema.take("$schema")
	if !tool.Ends {
		return schema.String()
	}
	var required object
	for _, name := range gjson.Parse(schema.get("required")).Array() {
		required.set(name.Str, parseObject(schema.get("properties")).get(name.Str))
	}
	return closedObject(required)
}

// typed names every type where a schema allows any value. llama.cpp and Ollama would take it for an object, or refuse it.
func typed(text string) string {
	s := parseObject(text)
	if !isObject(text) {
		return text
	}
	eachSubschema(s, typed)
	if !slices.ContainsFunc(s, func(m member) bool {
		return slices.Contains(combinators, m.key) || slices.Contains([]string{"type", "enum", "const", "properties", "items"}, m.key)
	}) {
		s.set("type", `["string","number","boolean","object","array","null"]`)
	}
	return s.String()
}

// closedObject returns the schema of an object with all these properties and no others.
func closedObject(properties object) string {
	names := make([]string, len(properties))
	for i, m := range properties {
		names[i] = quoted(m.key)
	}
	return `{"type":"object","properties":` + properties.String() + `,"required":` + jsonList(names) + `,"additionalProperties":false}`
}

// sketch shows a schema in a third of its tokens. A server enforces the schema, but need not show it.
func sketch(schema gjson.Result) string {
	var parts []string
	text := cmp.Or(schema.Get("const").Raw, strings.Trim(strings.NewReplacer(`"`, "", ",", " | ").Replace(schema.Get("type").Raw), "[]"), "any")
	switch branches := slices.Concat(schema.Get("anyOf").Array(), schema.Get("oneOf").Array(), schema.Get("allOf").Array()); {
	case schema.Get("enum").Exists():
		for _, option := range schema.Get("enum").Array() {
			parts = append(parts, option.Raw)
		}
		text = strings.Join(parts, " | ")
	case schema.Get("properties").Exists():
		required := schema.Get("required").Array()
		for name, property := range schema.Get("properties").ForEach {
			if !slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }) {
				name.Raw += "?"
			}
			parts = append(parts, name.Raw+": "+sketch(property))
		}
		text = "{" + strings.Join(parts, ", ") + "}"
	case len(branches) > 0:
		for _, branch := range branches {
			parts = append(parts, sketch(branch))
		}
		text = strings.Join(parts, " | ")
	case schema.Get("items").Exists():
		text = "[" + sketch(schema.Get("items")) + ", …]"
	}
	if description := schema.Get("description").Str; description != "" {
		text += " (" + description + ")"
	}
	return text
}

// inWords returns a turn as a server without tools takes it.
func (p *prompt) inWords(t turn) turn {
	var lines []string
	for _, result := range t.results {
		lines = append(lines, "Result of "+result.Name+":\n"+resultText(result))
	}
	if len(t.results) > 0 && t.text == "" {
		t.text = afterResults
	}
	if len(t.pieces) == 0 {
		return turn{text: strings.TrimSpace(strings.Join(append(lines, t.text), "\n\n")), images: t.images}
	}
	said := ""
	for _, piece := range t.pieces {
		said += piece.text
	}
	for _, piece := range t.pieces {
		if piece.kind != callKind {
			continue
		}
		reply := object{{"thought", quoted(said)}}
		if piece.call.Name == p.onlyTool {
			reply.fill(parseObject(compact(piece.call.Arguments))...)
		} else {
			reply.set("call", object{{"name", quoted(piece.call.Name)}, {"arguments", compact(piece.call.Arguments)}}.String())
		}
		lines, said = append(lines, reply.String()), ""
	}
	return turn{pieces: []piece{{kind: textKind, text: cmp.Or(strings.Join(lines, "\n"), noCall)}}}
}

func compact(text string) string { return gjson.Get(text, "@ugly").Raw }

// unwrap turns the text of a constrained reply into its thought and its call, and reports whether it
// had that form.
func (p *prompt) unwrap(a *answer) bool {
	if a.firstCall() != nil {
		return false
	}
	var said []byte
	for _, d := range a.drafts {
		if d.kind == textKind {
			said = append(said, d.text...)
		}
	}
	text := string(said)
	// A server that ignores the schema lets the model put a code fence round the object.
	text = text[:strings.LastIndex(text, "}")+1]
	text = text[max(strings.Index(text, "{"), 0):]
	if !isObject(text) {
		return false
	}
	reply := parseObject(text)
	thought := gjson.Parse(reply.take("thought")).Str
	name, arguments := p.onlyTool, reply.String()
	if call := gjson.Parse(reply.get("call")); call.IsObject() {
		name, arguments = call.Get("name").Str, argumentsOf(call.Get("arguments"))
	}
	if name == "" {
		return false
	}
	a.drafts = []*draft{{kind: textKind, text: []byte(thought)}, {kind: callKind, name: name, text: []byte(arguments)}}
	return true
}
