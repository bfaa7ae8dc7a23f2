package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"pawl/internal/fault"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

// Catalog is the tools that workflows can use.
type Catalog struct {
	Services []Service `json:"services"`
}

// A Service is a source of tools.
type Service struct {
	Name     string       `json:"name"`
	Accounts []string     `json:"accounts"`
	Tools    []*tool.Spec `json:"tools"`
	Error    string       `json:"error,omitempty"` // why it could not be listed

	Triggers []Offered `json:"triggers,omitempty"`

	Forms map[string]tool.Form `json:"forms,omitempty"` // by tool, if they were asked for
}

// Tools lists the tools of one service, or of all. Each of the chosen accounts, as SERVICE.ACCOUNT,
// takes the place of its service's default. A service that does not answer troubles no other.
func (e *Engine) Tools(ctx context.Context, only string, chosenAccounts []string) (*Catalog, error) {
	s := e.Acquire()
	defer s.Release()
	names := e.toolbox(s).Services()
	if only != "" {
		if !slices.Contains(names, only) {
			return nil, fault.New(fault.NotFound, "there is no service %s; there are: %s", only, strings.Join(names, ", "))
		}
		names = []string{only}
	}
	chosen := &workflow.Workflow{Accounts: map[string]string{}}
	for _, each := range chosenAccounts {
		service, account, ok := strings.Cut(each, ".")
		if !ok {
			return nil, invalid("write an account as SERVICE.ACCOUNT, not %q", each)
		}
		chosen.Accounts[service] = account
	}
	catalog := &Catalog{Services: make([]Service, len(names))}
	var listing sync.WaitGroup
	for i, name := range names {
		listing.Go(func() {
			tools, err := toolsOf{e.toolbox(s), chosen}.Tools(ctx, name)
			accounts, _ := s.Catalog.Accounts(name) // Pawl's own services have none
			catalog.Services[i] = Service{Name: name, Accounts: append([]string{}, accounts...), Tools: append([]*tool.Spec{}, tools...)}
			catalog.Services[i].Triggers = offers(toolsOf{e.toolbox(s), chosen}.Triggers(name))
			if err != nil {
				catalog.Services[i].Error = err.Error()
			}
		})
	}
	listing.Wait()
	return catalog, nil
}

// A toolbox is the services' tools together with the published workflows, which differ from one listing to the next.
type toolbox struct {
	*Snapshot
	engine *Engine
	listed map[string]callable // the published workflows, as it first saw them
}

func (e *Engine) toolbox(s *Snapshot) toolbox { return toolbox{s, e, map[string]callable{}} }

func (t toolbox) Services() []string {
	return slices.Sorted(slices.Values(append(t.Catalog.Services(), workflowService)))
}

func (t toolbox) Tools(ctx context.Context, service string) ([]*tool.Spec, error) {
	if service == workflowService {
		return t.workflowTools(ctx)
	}
	return t.Catalog.Tools(ctx, service, "")
}

// toolsOf is the toolbox as a workflow's accounts have it.
type toolsOf struct {
	toolbox
	workflow *workflow.Workflow
}

func (t toolsOf) Tools(ctx context.Context, service string) ([]*tool.Spec, error) {
	if account := t.workflow.Account(service); account != "" {
		return t.Catalog.Tools(ctx, service, account)
	}
	return t.toolbox.Tools(ctx, service)
}

func (t toolsOf) Triggers(service string) []*tool.Trigger {
	offered, _ := t.Catalog.Triggers(service, t.workflow.Account(service)) // listing its tools tells of an error
	return offered
}

func (t toolsOf) CheckAccount(service, account string) error {
	_, err := t.Catalog.Account(service, account)
	if account == "" && fault.CodeOf(err) == fault.NotFound { // one of Pawl's own
		return nil
	}
	return err
}
