package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// listingPatience is how long the reader of a workflow waits for its services to list their tools.
const listingPatience = 2 * time.Second

// A listing returns a service's tools as they are now, for one workflow.
type listing func(program *machine.Program, service string) ([]*tool.Spec, error)

// ChangedTools says how the tools of a published version have changed under it, a sentence for
// each change. It goes by the configuration alone, and asks no service.
func (s *Snapshot) ChangedTools(program *machine.Program) []string {
	return s.changedTools(program, nil)
}

func (s *Snapshot) changedTools(program *machine.Program, list listing) (changes []string) {
	byService := map[string][]*tool.Spec{}
	for _, name := range slices.Sorted(maps.Keys(program.Tools)) {
		service, _ := tool.Split(name)
		if called := program.Called[name]; called != nil {
			for _, change := range s.changedTools(called, list) {
				changes = append(changes, "In "+name+", which must be published first: "+change)
			}
		} else if spec := program.Tools[name]; !spec.Nested {
			byService[service] = append(byService[service], spec)
		}
	}
	for _, service := range slices.Sorted(maps.Keys(byService)) {
		pinned := byService[service]
		switch _, err := s.Catalog.Accounts(service); {
		case err != nil:
			changes = append(changes, "The service "+service+" is no longer set up.")
		case pinned[0].Demo && !s.Catalog.Demo(service):
			changes = append(changes, "It uses the demo "+service+", and "+service+" is now a real service.")
		case !pinned[0].Demo && s.Catalog.Demo(service):
			changes = append(changes, "It uses a real service "+service+", and now there is only the demo.")
		case list != nil && !pinned[0].Demo:
			if live, err := list(program, service); err == nil { // one that is down has not changed
				changes = append(changes, differences(pinned, live)...)
			}
		}
	}
	return changes
}

func differences(pinned, live []*tool.Spec) (changes []string) {
	for _, was := range pinned {
		switch i := slices.IndexFunc(live, func(s *tool.Spec) bool { return s.Name == was.Name }); {
		case i < 0:
			changes = append(changes, "The tool "+was.Name+" is no longer offered.")
		case live[i].Writes() && !was.Writes():
			changes = append(changes, "The tool "+was.Name+" now writes.")
		case live[i].Writes() && was.Idempotent && !live[i].Idempotent:
			changes = append(changes, "The tool "+was.Name+" is no longer safe to repeat.")
		case !value.Equal(rulesOf(was, was), rulesOf(live[i], was)):
			changes = append(changes, "The parameters of "+was.Name+" have changed.")
		}
	}
	return changes
}

// rulesOf returns a tool's schema for the parameters that a version knows, without their descriptions. A new
// optional parameter or new wording changes none of its calls.
func rulesOf(spec, pinned *tool.Spec) map[string]any {
	rules, parameters := map[string]any{}, map[string]any{}
	maps.Copy(rules, spec.Resolved())
	for name := range pinned.Properties() {
		parameters[name] = spec.Properties()[name]
		if schema, described := parameters[name].(map[string]any); described {
			schema = maps.Clone(schema)
			delete(schema, "description")
			parameters[name] = schema
		}
	}
	rules["properties"] = parameters
	return rules
}

// ChangedLiveTools is ChangedTools with what the services say now, as far as they answer soon.
func (e *Engine) ChangedLiveTools(ctx context.Context, program *machine.Program) []string {
	ctx, cancel := context.WithTimeout(ctx, listingPatience)
	defer cancel()
	s := e.Acquire()
	defer s.Release()
	return s.changedTools(program, func(p *machine.Program, service string) ([]*tool.Spec, error) {
		return s.Catalog.Tools(ctx, service, p.Workflow.Account(service))
	})
}

// outgrownDemo refuses a version whose runs could only fail, since its demo has become a real service.
func (s *Snapshot) outgrownDemo(program *machine.Program) error {
	for _, service := range program.Demos() {
		if !s.Catalog.Demo(service) {
			return fault.New(fault.Conflict, "%s was published with the demo %s, and %[2]s is now a real service: publish again", program.Workflow.Name, service)
		}
	}
	return nil
}
