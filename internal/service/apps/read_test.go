package apps_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/service/apps"
	"pawl/internal/testenv"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow/syntax"
)

// documented returns the example in docs/app-files.md.
func documented(t *testing.T) string {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "app-files.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "## Write an app file\n\n```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

func TestTheDocumentedFileWorks(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(documented(t), "\n", "\r\n")
	s := start(t, vendor{app: saved, settings: "key: the-secret-key", serve: func(r *request) response {
		switch {
		case r.Header.Get("Authorization") != "Bearer the-secret-key":
			return reply(401, nil)
		case r.Route == "GET /api/me":
			return ok(`{"name": "Ada"}`)
		case r.Route == "POST /api/contacts":
			return reply(201, tool.Overlay(r.JSON, object{"id": 3}))
		case r.Query.Get("after") == "2":
			return ok(`{"data": [{"id": 1, "full_name": "Al", "email": null}], "next": null}`)
		}
		return ok(`{"data": [{"id": 2, "full_name": "Bo", "email": "bo@example.com"}], "next": "2"}`)
	}})
	s.tested("signed in as Ada")
	s.gives("add_contact", `{"name": "Cy"}`, `{"id": 3, "name": "Cy"}`)
	s.gives("find_contacts", `{}`, `{"contacts": [{"id": 2, "name": "Bo", "email": "bo@example.com"}, {"id": 1, "name": "Al"}], "more": false}`)
	same(t, s.poll("new_contact", `{}`, nil).Keys, `["2", "1"]`)
	s.once("/contacts", reply(403, `{"message": "No."}`)).fails("find_contacts", `{}`, tool.Rejected, "Acme CRM answered 403 No: give the key the right to contacts")
}

func TestFaultsHaveTheirPlaces(t *testing.T) {
	example := documented(t)
	// Each fault is reported on the line of its new text.
	for _, c := range [][3]string{
		{"rate: 5/s", "rates: 5/s", "unknown key rates: did you mean rate?"},
		{"rate: 5/s", "rate: fast", "is not a rate"},
		{"rate: 5/s", "rate: @", ""},
		{"rate: 5/s", "title: Again", "title is already set on line 2"},
		{"url: https://crm.example/api", "url: crm.example", "is not a URL that starts with"},
		{"needs: [key]", "needs: [kee]", "there is no setting kee: did you mean key?"},
		{"effect: write", "effect: writes", "did you mean write?"},
		{`"{{ args.search }}"`, `"{{ args.serach }}"`, "args.serach is not known here: did you mean search?"},
		{`"{{ args.search }}"`, `"{{ settings.key }}"`, "settings.key is not known here"},
		{`"{{ args.search }}"`, `"{{ reply.body }}"`, "reply is not known here"},
		{`"{{ args.search }}"`, `"{{ args.search + }}"`, "ends too early"},
		{`limit: "{{ args.limit }}"`, `limit: {{ args.limit }}`, "put quotes around"},
		{"{{ contact(reply.body) }}", "{{ contakt(reply.body) }}", "there is no function contakt; did you mean contact(…)?"},
		{"{{ contact(reply.body) }}", "{{ contact(reply.bdy) }}", "did you mean body?"},
		{"{{ contact(reply.body) }}", "{{ contact(reply.body, 1) }}", "contact cannot take"},
		{"  contact(c):", "  len(c):", "there is a function len already"},
		{"- get: /contacts", "- get: contacts", "a path starts with /"},
		{"- get: /contacts", "- delete: /contacts", "may only get and post"},
		{"{post: /contacts, json", "{post: /contacts, form: {}, json", "a request has one body"},
		{"{get: /contacts, query: {after: \"{{ args.after }}\"}}", "{tool: add_contact}", "add_contact writes"},
		{"limit: {type: integer, default: 50", "limit: {type: integer, default: many", "limit: "},
		{"search: {type: string, optional: true}", "search: {type: text}", "search: "},
		{"search: {type: string, optional: true}", "search: {type: string, optinal: true}", "did you mean optional?"},
		{"returns: {contacts: [*contact], more: boolean}", "returns: {contacts: [*contact]}", "returns more"},
		{"next: string}", "next: strng}", "did you mean string?"},
		{"tool: contacts_page", "tool: contact_page", "did you mean contacts_page?"},
		{"{{ result.contacts }}", "{{ result.contact }}", "did you mean contacts?"},
		{"url: https://crm.example/api", "url: 127.0.0.1:8080/api", "is not a URL that starts with"},
		{"- get: /contacts", "- get: /contacts?q={{ args.search }}", "write its parameters under query"},
		{"- get: /contacts", "- get: /contacts/{search}", "has two braces"},
		{"{get: /contacts, query", "{get: /contacts, harmless: false, query", "give the tool effect: write"},
		{"effect: read", "effect: write", "give it harmless: false"},
		{"name: {type: string}", "name: {type: string, required: true}", "is required unless"},
		{`next: {after:`, `next: {aftr:`, "contacts_page has no aftr: did you mean after?"},
		{"{{ item.id }}", "{{ item.full_name }}", "item.full_name is not known here"},
		{"every: 5m", "every: often", "write a time"},
	} {
		line := strings.Count(example[:strings.Index(example, c[0])], "\n") + 1
		_, problems := apps.Read([]byte(strings.Replace(example, c[0], c[1], 1)))
		found := false
		for _, p := range problems {
			found = found || p.Line == line && strings.Contains(p.Message, c[2])
		}
		if !found {
			t.Errorf("%s on line %d: %v", c[1], line, problems)
		}
	}
	for text, want := range map[string]string{
		"": "name is missing",
		strings.Replace(example, ", secret: true", "", 1):            "give the credential secret: true",
		strings.Replace(example, "secret: true", "secret: false", 1): "[]",
		"- a":                                "write keys with values",
		strings.Repeat("#", apps.MaxBytes+1): "at most 1.0 MB",
		ownHead + "tools: {a: {description: A, effect: read, steps: [{tool: b}], result: 1, returns: any}, b: {description: B, effect: read, steps: [{tool: a}], result: 1, returns: any}}": "a calls itself",
	} {
		if _, problems := apps.Read([]byte(text)); !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("%.20s: %v", text, problems)
		}
	}
}

func TestTheSchemaTakesWhatReadTakes(t *testing.T) {
	schema, err := value.CompileSchema(apps.Schema())
	if err != nil {
		t.Fatal(err)
	}
	slack, _ := os.ReadFile("builtin/slack.app.yaml")
	for text, valid := range map[string]bool{
		documented(t): true, string(slack): true,
		strings.Replace(documented(t), "effect: write", "effect: writes", 1): false,
		strings.Replace(documented(t), "  pages:", "  page:", 1):             false,
	} {
		file, _ := syntax.Read(text, apps.MaxBytes)
		if err := schema.Validate(file.Root.Plain()); (err == nil) != valid {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}
