package machine

import (
	"slices"

	"pawl/internal/tool"
)

// Demos returns the services, in order, whose built-in demos the workflow uses, or one that it
// calls does. The caller must not change the list.
func (p *Program) Demos() []string {
	p.findDemos.Do(func() {
		for name, spec := range p.Tools {
			if service, _ := tool.Split(name); spec.Demo {
				p.demos = append(p.demos, service)
			}
		}
		for _, called := range p.Called {
			p.demos = append(p.demos, called.Demos()...)
		}
		slices.Sort(p.demos)
		p.demos = slices.Compact(p.demos)
	})
	return p.demos
}

// demosOf returns the demos that a request is about. A real call must never pass for a demo's, so
// a request about a service's tool names no other service.
func (p *pass) demosOf(toolName string) []string {
	service, _ := tool.Split(toolName)
	switch spec := p.chain.program.spec(toolName); {
	case spec == nil || spec.Nested:
		return p.m.program.Demos()
	case spec.Demo:
		return []string{service}
	}
	return nil
}
