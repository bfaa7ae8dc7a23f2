// Package check finds everything that can be known about a workflow before it runs.
//
// One walk over the steps checks names and types, and notes what each step reads and fills. Two
// analyses then work on those notes: which fields are surely filled where, and where external
// content can travel.
package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Catalog lists the services and their tools.
type Catalog interface {
	Services() []string
	Tools(ctx context.Context, service string) ([]*tool.Spec, error)
}

// An AccountCatalog is a Catalog whose services have accounts.
type AccountCatalog interface {
	// CheckAccount says why a service cannot be used with this account, or with none named.
	CheckAccount(service, account string) error
}

// A ToolIndex is a Catalog that finds some tools more cheaply than it lists them.
type ToolIndex interface {
	// Tool returns one as Tools would list it, or nil to have its service listed.
	Tool(ctx context.Context, name string) *tool.Spec
}

// A Setting is what exists around a workflow.
type Setting struct {
	Catalog    Catalog  // nil if there is no service
	Library    Library  // nil if it is empty
	BuiltIn    []string // the services that need no more than their settings
	Models     []string // the names in pawl.yaml
	AnyBucket  bool     // tools have mocks, so the bucket of one need not exist
	AnyModel   bool     // mocks reply, so a model need not be among them
	AnyTrigger bool     // a test gives the item, so what its trigger polls need not exist
}

// A Report is the result of a check.
type Report struct {
	// Diagnostics are sorted by place, and include the parser's.
	Diagnostics []workflow.Diagnostic `json:"diagnostics"`
	// Tools holds every service's tool that a step can reach.
	Tools map[string]*tool.Spec `json:"-"`

	checker *checker
}

// Uses lists where each field is read and filled.
func (r Report) Uses() []workflow.Use {
	r.checker.outside.follow()
	uses := make([]workflow.Use, len(r.checker.uses))
	for i, u := range r.checker.uses {
		uses[i] = workflow.Use{Step: u.step, Field: u.field, Fills: u.stored != nil, External: u.declared.External || u.stored != nil && u.stored.external}
	}
	return uses
}

type fieldUse struct {
	step, field string
	declared    *value.Field
	stored      *carrier // nil if it is read
}

// OK reports whether the workflow may run.
func (r Report) OK() bool {
	return !slices.ContainsFunc(r.Diagnostics, func(d workflow.Diagnostic) bool { return d.Severity == workflow.Error })
}

// Check reports every problem of a document at once. It calls no model and no tool.
func Check(ctx context.Context, doc *workflow.Document, setting Setting) Report {
	c := &checker{
		shapes:      map[*value.Field]shape{},
		doc:         doc,
		workflow:    doc.Workflow,
		setting:     setting,
		catalog:     newCatalog(ctx, setting.Catalog),
		diagnostics: append([]workflow.Diagnostic{}, doc.Diagnostics...),
		said:        map[workflow.Diagnostic]bool{},
		reached:     map[string]*tool.Spec{},
		flows:       map[string]*frame{},
	}
	if c.workflow != nil {
		c.checkWorkflow()
	}
	slices.SortStableFunc(c.diagnostics, func(a, b workflow.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return Report{Diagnostics: c.diagnostics, Tools: c.reached, checker: c}
}

type checker struct {
	doc      *workflow.Document
	workflow *workflow.Workflow
	setting  Setting
	buckets  map[string]*carrier
	catalog  *catalog
	flows    map[string]*frame // by tool name
	outside  outside

	diagnostics []workflow.Diagnostic
	said        map[workflow.Diagnostic]bool
	reached     map[string]*tool.Spec
	shapes      map[*value.Field]shape // of the names whose keys are declared
	uses        []fieldUse
	entrances   []*node // of each body, for Scopes
	sites       []site
	audiences   []audience
	compared    int // names, in looking for the nearest
}

func (c *checker) checkWorkflow() {
	w, top := c.workflow, place{}
	if strings.TrimSpace(w.Description) == "" && !c.doc.Plan {
		c.warn(top.in("name"), workflow.CodeNoDescription, "the workflow has no description; add one that tells people and agents what it is for")
	}
	if w.Skill != "" {
		c.findShared(top.in("skill"), Skill, w.Skill)
	}
	for _, service := range sortedKeys(w.Accounts) {
		c.checkAccount(service, top.in("accounts", service))
	}
	flows := c.declareFlows()
	c.checkToolsets()
	c.checkMain()
	c.checkFlows(flows)
	c.outside.settle()
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
