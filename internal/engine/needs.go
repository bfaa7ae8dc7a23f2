package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"pawl/internal/check"
	"pawl/internal/config"
	"pawl/internal/service/mail"
	"pawl/internal/service/web"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

// A Need is something outside a workflow's file without which it cannot do its work.
type Need struct {
	Kind string `json:"kind" enum:"model,service,inbox,secret,knowledge,bucket,skill,agent,group"`
	Name string `json:"name"`
	// State is demo for a service that a stand-in plays, which is enough for a test run.
	State string `json:"state" enum:"ready,demo,missing"`
	Why   string `json:"why,omitempty"` // it is missing, or what its demo cannot do
}

// The states of a need.
const (
	NeedReady   = "ready"
	NeedDemo    = "demo"
	NeedMissing = "missing"
)

var libraryNeeds = map[check.Shared]string{check.Knowledge: "knowledge", check.Bucket: "bucket", check.Skill: "skill", check.Agent: "agent"}

// NewNeed returns a need that is met unless there is an error.
func NewNeed(kind, name string, lack error) Need {
	if lack != nil {
		return Need{kind, name, NeedMissing, lack.Error()}
	}
	return Need{Kind: kind, Name: name, State: NeedReady}
}

// Needs lists what a workflow names, and whether this process has it. It calls no model and no service.
func (e *Engine) Needs(ctx context.Context, s *Snapshot, w *workflow.Workflow) (needs []Need) {
	models, tools, shared := namedBy(w)
	for _, name := range models {
		needs = append(needs, NewNeed("model", name, s.Models.Ready(name)))
	}
	for _, service := range slices.Sorted(maps.Keys(tools)) {
		if need, outside := e.serviceNeed(ctx, s, w, service, tools[service]); outside {
			needs = append(needs, need)
		}
	}
	switch t := w.Trigger; t.Type {
	case workflow.Email:
		needs = append(needs, NewNeed("inbox", mail.Name, e.triggerLacks(ctx, s, w)))
	case workflow.Webhook:
		needs = append(needs, NewNeed("secret", t.Secret, e.triggerLacks(ctx, s, w)))
	}
	for _, kind := range slices.Sorted(maps.Keys(shared)) {
		for _, name := range shared[kind] {
			_, err := e.pinner(ctx).Find(kind, name)
			needs = append(needs, NewNeed(libraryNeeds[kind], name, err))
		}
	}
	for i := range needs {
		needs[i].Why = e.secrets.Redact(needs[i].Why)
	}
	return needs
}

// serviceNeed reports too whether the service is one that has to be set up at all.
func (e *Engine) serviceNeed(ctx context.Context, s *Snapshot, w *workflow.Workflow, service string, operations []string) (_ Need, outside bool) {
	if service == "flow" || service == workflowService {
		return Need{}, false
	}
	if s.Catalog.Demo(service) {
		need := Need{Kind: "service", Name: service, State: NeedDemo}
		if service == mail.Name && e.demo == nil {
			need.Why = "a demo mailbox serves for test runs, and publishing needs a real account"
		}
		return need, true
	}
	if accounts, err := s.Catalog.Accounts(service); err == nil && accounts == nil { // one of Pawl's own
		return Need{}, false
	}
	account, err := s.Catalog.Account(service, w.Account(service))
	switch {
	case err != nil:
	case account.Kind == web.Kind && slices.Contains(operations, "search"):
		err = web.LacksEngine(account.Setup)
	case account.Kind.ManyHosts && account.Kind.Implicit == service: // it goes to any address, with no setting
		return Need{}, false
	case account.Kind == mail.Kind: // its tools depend on its settings, and are listed without I/O
		for _, operation := range operations {
			if _, lacks := s.Catalog.Tool(ctx, service+"."+operation, account.AccountName); lacks != nil && operation != "*" {
				err = invalid("the mail account has no %s: send needs smtp, search needs imap, and reply needs both", operation)
			}
		}
	}
	return NewNeed("service", service, err), true
}

// namedBy returns a workflow's models, its tools' operations by service, and what it takes from the library.
func namedBy(w *workflow.Workflow) (models []string, tools map[string][]string, shared map[check.Shared][]string) {
	tools, shared = map[string][]string{}, map[check.Shared][]string{check.Skill: {w.Skill}}
	use := func(name string) {
		if service, operation := tool.Split(name); strings.Contains(name, ".") {
			tools[service] = append(tools[service], operation)
		}
	}
	if w.Trigger.Via != "" {
		use(w.Trigger.Via + ".send")
	}
	if use(cmp.Or(w.Trigger.On, w.Trigger.Action)); w.Trigger.Responsibility != "" {
		models = append(models, config.DefaultModel)
	}
	for step := range w.AllSteps() {
		contents := step.Contents()
		models = append(models, contents.Model)
		if contents.Call != nil {
			use(contents.Call.Tool)
		}
		for _, written := range contents.Tools {
			for _, binding := range append([]workflow.Binding{written}, w.Toolsets[written.Tool]...) {
				use(binding.Tool)
			}
		}
		if a := step.Agent; a != nil {
			shared[check.Knowledge] = append(shared[check.Knowledge], a.Knowledge...)
			shared[check.Bucket] = slices.AppendSeq(shared[check.Bucket], maps.Keys(a.Buckets))
			shared[check.Skill] = append(shared[check.Skill], a.Skills...)
			shared[check.Agent] = append(shared[check.Agent], a.Use)
		}
	}
	for kind, names := range shared {
		shared[kind] = eachOnce(names)
	}
	return eachOnce(models), tools, shared
}

func eachOnce(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}
