package machine

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

// A Program is all that a run keeps from its start: a checked definition and the schemas of its
// tools. Its JSON is its stored form. Many runs may share one.
type Program struct {
	Workflow *workflow.Workflow    `json:"workflow"`
	Tools    map[string]*tool.Spec `json:"tools,omitempty"`
	Pins     Pins                  `json:"pins,omitzero"`
	Called   map[string]*Program   `json:"called,omitempty"` // by tool name, as they were published then
	// Focus, if set, names the only tools that a model is offered while its replies are constrained.
	Focus []string `json:"focus,omitempty"`
	// ByModel says that the whole workflow is a plan that an outside model wrote.
	ByModel bool `json:"by_model,omitempty"`

	// Proposal, if set, is the terms of an allowance, which the approval of the only step asks to sign.
	Proposal string `json:"proposal,omitempty"`

	// A plan's program has no tools or flows of its own.
	outer *Program
	plan  *plan

	// Worked out on first use.
	reading                                sync.Once
	written                                tool.Sightings
	index                                  sync.Once
	flows                                  map[string]int // by tool name
	flowSpecs                              []*tool.Spec
	findDemos                              sync.Once
	demos                                  []string
	findAsking                             sync.Once
	asking                                 bool
	findPermits                            sync.Once
	permits                                []Permit
	digest                                 sync.Once
	revision                               string
	graphs, orders, expansions, toolTables sync.Map
}

// Revision identifies a program by all that it holds. The program must not change afterwards.
func (p *Program) Revision() string {
	p.digest.Do(func() {
		sum := sha256.Sum256(journal.Marshal(p))
		p.revision = hex.EncodeToString(sum[:16])
	})
	return p.revision
}

// Known says what this version of Pawl cannot carry out in a program that was read from its stored form.
func (p *Program) Known() error {
	if p == nil || p.Workflow == nil {
		return errors.New("it holds no workflow")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Called)) {
		if err := p.Called[name].Known(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return p.Workflow.Known()
}

func remember[V any](cache *sync.Map, key any, build func() V) V {
	v, ok := cache.Load(key)
	if !ok {
		v, _ = cache.LoadOrStore(key, build())
	}
	return v.(V)
}

func (p *Program) indexFlows() {
	p.index.Do(func() {
		p.flowSpecs, p.flows = p.Workflow.FlowSpecs(), map[string]int{}
		for i, spec := range p.flowSpecs {
			p.flows[spec.Name] = i
		}
	})
}

// flow returns the flow behind a tool's name, if it is one, and the program that it belongs to.
func (p *Program) flow(name string) (*Program, *workflow.Flow) {
	if p.outer != nil {
		return p.outer.flow(name)
	}
	p.indexFlows()
	if i, ok := p.flows[name]; ok {
		return p, p.Workflow.Flows[i]
	}
	return p, nil
}

func (p *Program) spec(name string) *tool.Spec {
	owner, flow := p.flow(name)
	if flow != nil {
		return owner.flowSpecs[owner.flows[name]]
	}
	return owner.Tools[name]
}

// FindTool returns a tool that the workflow, or one that it calls, may use. It is nil if there is none.
func (p *Program) FindTool(name string) *tool.Spec {
	spec := p.spec(name)
	for _, called := range p.Called {
		if spec == nil {
			spec = called.FindTool(name)
		}
	}
	return spec
}

func (p *Program) graph(steps []*workflow.Step, start string) *workflow.Graph {
	return remember(&p.graphs, steps[0], func() *workflow.Graph { return workflow.NewGraph(steps, start) })
}

// bindings returns an agent's tools, one binding each.
func (p *Program) bindings(step *workflow.Step) []workflow.Binding {
	if p.outer != nil || len(step.Agent.Tools) == 0 {
		return step.Agent.Tools
	}
	return remember(&p.expansions, step, func() []workflow.Binding {
		p.indexFlows()
		known := slices.AppendSeq(slices.Collect(maps.Keys(p.Tools)), maps.Keys(p.flows))
		slices.Sort(known)
		return p.Workflow.Expand(step.Agent.Tools, known)
	})
}

func (p *Program) order(step *workflow.Tasks) *order {
	return remember(&p.orders, step, func() *order {
		count := len(step.Tasks)
		o := &order{deps: make([][]int, count), ancestors: make([][]int, count), needed: make([]bool, count)}
		for i, task := range step.Tasks {
			for _, id := range task.Deps {
				dep := slices.IndexFunc(step.Tasks, func(s *workflow.Step) bool { return s.ID == id })
				if !slices.Contains(o.deps[i], dep) {
					o.deps[i], o.needed[dep] = append(o.deps[i], dep), true
				}
			}
		}
		for i := range count {
			o.trace(i)
		}
		return o
	})
}

func (o *order) trace(task int) []int {
	if o.ancestors[task] == nil {
		all := slices.Clone(o.deps[task])
		for _, dep := range o.deps[task] {
			all = append(all, o.trace(dep)...)
		}
		slices.Sort(all)
		o.ancestors[task] = slices.Clone(slices.Compact(all))
	}
	return o.ancestors[task]
}
