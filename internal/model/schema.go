package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

const (
	maxCachedSchemas = 2048
	maxSchemaDepth   = 64
	maxInlined       = 256 << 10 // bytes that references may add to one schema
)

var combinators = []string{"allOf", "anyOf", "oneOf"}

// A dialect says what an API demands of a tool's schema, beyond what they all do: valid JSON
// Schema 2020-12, items in each array, and at the top an object with properties and no combinator.
//
// An adapted schema accepts at least what the original does. The gateway checks a call against the
// original.
type dialect int

const (
	openDialect dialect = iota
	plainKeys           // top-level property names are letters, digits and _.- only
	plainRefs           // a $ref stands alone, points into $defs and forms no loop
	noRefs              // no $ref at all
	fewKeywords         // no $ref, and only the keywords that Ollama reads
)

// A schemaCache holds one model's adapted schemas, by their original text.
type schemaCache struct {
	mu      sync.RWMutex
	adapted map[schemaKey]json.RawMessage
}

type schemaKey struct {
	text string
	dialect
}

func (c *schemaCache) adapt(schema json.RawMessage, d dialect) (json.RawMessage, error) {
	c.mu.RLock()
	adapted, ok := c.adapted[schemaKey{string(schema), d}]
	c.mu.RUnlock()
	if ok {
		return adapted, nil
	}
	var compact bytes.Buffer
	if len(schema) > 0 && json.Compact(&compact, schema) != nil {
		return nil, errors.New("its schema is not valid JSON")
	}
	adapted = json.RawMessage(adaptSchema(compact.String(), d))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.adapted == nil || len(c.adapted) >= maxCachedSchemas {
		c.adapted = map[schemaKey]json.RawMessage{}
	}
	c.adapted[schemaKey{string(schema), d}] = adapted
	return adapted, nil
}

func adaptSchema(text string, d dialect) string {
	refs := &references{document: text, room: maxInlined}
	// Flattening takes away what a reference into a top-level combinator points at.
	intoBranch := slices.ContainsFunc(combinators, func(key string) bool { return strings.Contains(text, `"#/`+key+"/") })
	if d >= plainRefs || intoBranch {
		if inlined := refs.inline(text, []string{"#"}, 0); d >= noRefs || refs.irregular {
			text = inlined
		}
	}
	root := refs.flatten(parseObject(text), 0)
	root.set("type", `"object"`)
	root.fill(member{"properties", "{}"})
	if d == plainKeys {
		describeOddKeys(&root)
	}
	text = root.String()
	modern := parseObject(modernize(text, 0))
	if d >= plainRefs || modern.String() != text { // it may name a draft that no longer fits
		modern.take("$schema")
	}
	if d == fewKeywords {
		return simplify(modern.String(), 0)
	}
	return modern.String()
}

// eachSubschema replaces each schema directly inside s.
func eachSubschema(s object, replace func(string) string) {
	for i, m := range s {
		switch m.key {
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			named := parseObject(m.value)
			for j := range named {
				named[j].value = replace(named[j].value)
			}
			s[i].value = named.String()
		case "items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames",
			"unevaluatedItems", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			if !strings.HasPrefix(m.value, "[") {
				s[i].value = replace(m.value)
				continue
			}
			var list []string
			for _, item := range gjson.Parse(m.value).Array() {
				list = append(list, replace(item.Raw))
			}
			s[i].value = jsonList(list)
		}
	}
}

// modernize rewrites the forms that the APIs refuse, most of them from older drafts.
func modernize(text string, depth int) string {
	s := parseObject(text)
	if len(s) == 0 {
		return text
	}
	if depth > maxSchemaDepth {
		return "{}"
	}
	dropLookAround(&s)
	if strings.HasPrefix(s.get("items"), "[") {
		s.set("prefixItems", s.take("items"))
		if rest := s.take("additionalItems"); strings.HasPrefix(rest, "{") {
			s.set("items", rest)
		}
	}
	for _, bound := range [][2]string{{"exclusiveMinimum", "minimum"}, {"exclusiveMaximum", "maximum"}} {
		if flag := s.get(bound[0]); flag == "true" && s.get(bound[1]) != "" {
			s.set(bound[0], s.take(bound[1]))
		} else if flag == "true" || flag == "false" {
			s.take(bound[0])
		}
	}
	if !strings.HasPrefix(s.get("required"), "[") {
		s.take("required")
	}
	if strings.Contains(s.get("type"), `"array"`) {
		s.fill(member{"items", "{}"})
	}
	eachSubschema(s, func(inner string) string { return modernize(inner, depth+1) })
	return s.String()
}

// describeOddKeys moves the properties whose names Anthropic refuses into the description.
func describeOddKeys(root *object) {
	var plain, odd object
	for _, m := range parseObject(root.get("properties")) {
		if m.key == "" || len(m.key) > maxToolName || strings.ContainsFunc(m.key, func(r rune) bool { return r != '.' && isUnsafe(r) }) {
			odd = append(odd, m)
		} else {
			plain = append(plain, m)
		}
	}
	if len(odd) > 0 {
		root.set("properties", plain.String())
		root.take("additionalProperties")
		describe(root, "Further properties: "+odd.String())
	}
}

func describe(s *object, note string) {
	s.set("description", quoted(strings.TrimSpace(gjson.Parse(s.get("description")).Str+"\n"+note)))
}

// references follows the $refs of one schema.
type references struct {
	document  string
	room      int
	irregular bool // one of them breaks the rules of plainRefs
}

// target returns what a reference points at, or nothing if that is not in the document.
func (r *references) target(ref string) object {
	pointer, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil || pointer != "" && pointer[0] != '/' {
		return nil
	}
	value := gjson.Parse(r.document)
	for _, step := range strings.Split(pointer, "/")[1:] {
		value = value.Get(gjson.Escape(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")))
	}
	r.room -= len(value.Raw) + len(ref)
	return parseObject(value.Raw)
}

// inline replaces each reference with its target. Where a loop closes, only the type remains.
func (r *references) inline(text string, open []string, depth int) string {
	s := parseObject(text)
	if len(s) == 0 {
		return text
	}
	if depth > maxSchemaDepth {
		return "{}"
	}
	s.take("$defs")
	s.take("definitions")
	if ref := gjson.Parse(s.take("$ref")).Str; ref != "" {
		if r.room < 0 {
			r.irregular = true
			return s.String()
		}
		target, loops := r.target(ref), slices.Contains(open, ref)
		r.irregular = r.irregular || loops || len(s) > 0 || target == nil || !strings.HasPrefix(ref, "#/$defs/") || strings.Count(ref, "/") > 2
		if loops {
			target = slices.DeleteFunc(target, func(m member) bool { return m.key != "type" })
			describe(&s, "Has the same form as the value that it is nested in.")
		}
		s.fill(target...)
		return r.inline(s.String(), append(slices.Clip(open), ref), depth+1)
	}
	eachSubschema(s, func(inner string) string { return r.inline(inner, open, depth+1) })
	return s.String()
}

// flatten turns a reference or combinators at the top of a schema into one list of properties.
func (r *references) flatten(s object, depth int) object {
	if depth > maxSchemaDepth || r.room < 0 {
		return nil
	}
	if ref := gjson.Parse(s.take("$ref")).Str; ref != "" {
		s.fill(r.target(ref)...)
		return r.flatten(s, depth+1)
	}
	for _, key := range []string{"not", "enum", "const"} {
		s.take(key)
	}
	for _, key := range combinators {
		var branches []object
		for _, branch := range gjson.Parse(s.take(key)).Array() {
			branches = append(branches, r.flatten(parseObject(branch.Raw), depth+1))
		}
		if len(branches) > 0 {
			absorb(&s, branches, key == "allOf")
		}
	}
	return s
}

// absorb gives s the properties of its branches. What only some branches require is described.
func absorb(s *object, branches []object, all bool) {
	var offered object
	var choices []string
	required := gjson.Parse(s.get("required")).Array()
	for _, branch := range branches {
		for _, m := range parseObject(branch.get("properties")) {
			if earlier := offered.get(m.key); earlier != "" && earlier != m.value {
				m.value = `{"anyOf":` + jsonList([]string{earlier, m.value}) + "}"
			}
			offered.set(m.key, m.value)
		}
		if names := branch.get("required"); all {
			required = append(required, gjson.Parse(names).Array()...)
		} else if names != "" {
			choices = append(choices, names)
		}
	}
	properties := parseObject(s.get("properties"))
	properties.fill(offered...)
	s.set("properties", properties.String())
	var names []string
	for _, name := range required {
		if name.Type == gjson.String && !slices.Contains(names, name.Raw) {
			names = append(names, name.Raw)
		}
	}
	if len(names) > 0 {
		s.set("required", jsonList(names))
	}
	if len(choices) > 0 {
		describe(s, "Give one of these sets of properties: "+strings.Join(choices, " or "))
	}
}
