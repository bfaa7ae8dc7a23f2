package machine

import (
	"regexp"
	"slices"
	"sync"

	"pawl/internal/expression"
	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// argumentMark returns where one of a call's arguments came from.
func (c *call) argumentMark(name string) (mark value.Mark) {
	if slices.Contains(c.external, name) {
		mark = value.External
	}
	binding := c.binding()
	_, given := c.arguments[name]
	_, fixed := binding.Fixed[name]
	if slices.Contains(binding.Composed, name) || given && !fixed && c.pass.step.Agent != nil {
		mark |= value.Composed
	}
	return mark
}

// argumentsMark returns the mark of a call's arguments taken together.
func (c *call) argumentsMark() value.Mark {
	mark := markIfAny(c.external)
	if c.pass.step.Agent != nil || len(c.binding().Composed) > 0 {
		mark |= value.Composed
	}
	return mark
}

func (c *call) provenance() (from tool.Provenance) {
	if !c.spec.Fetches {
		return from
	}
	from.URL, from.Headers = c.argumentMark(tool.URLParameter), c.argumentMark(tool.HeadersParameter)
	if address, _ := c.current()[tool.URLParameter].(string); from.URL != 0 {
		from.Known = c.pass.chain.program.urls().Has(address) || c.m.program.urls().Has(address) || c.m.urls().Has(address)
	}
	return from
}

// urls returns those that the author wrote. A plan's text is a model's.
func (p *Program) urls() *tool.Sightings {
	if p.outer != nil {
		return p.outer.urls()
	}
	p.reading.Do(func() {
		written, _ := value.Decode(value.Encode(p.Workflow)) // its stored form
		p.written.Add(written)
	})
	return &p.written
}

// An exchange is a call that reached a service or a person, in the journal's order, or the search
// that opened a pass.
type exchange struct {
	call     *call
	answered bool
	passages string
}

// noteExchange only lists the call, so a run that fetches nothing reads no reply for URLs.
func (c *call) noteExchange(e journal.Event) {
	ended, _ := e.Body.(*journal.CallEnded)
	outward := c.spec != nil && !c.spec.Nested || c.name == askTool || c.name == knowledgeTool
	if outward && (ended == nil || ended.Status == journal.Succeeded || ended.Status == journal.Failed) {
		answered := ended != nil && ended.Status == journal.Succeeded && ended.Mark&value.Composed == 0
		c.m.unread = append(c.m.unread, exchange{call: c, answered: answered})
	}
}

// urls returns those in the start's input and in the replies so far.
func (m *Machine) urls() *tool.Sightings {
	if m.sighted == nil {
		m.sighted = &tool.Sightings{}
		for _, w := range m.start.Fields {
			if m.isInput(w) {
				m.sighted.Add(w.Value)
			}
		}
	}
	for _, x := range m.unread {
		m.sighted.Add(x.passages)
		if c := x.call; c != nil && c.spec != nil {
			m.sighted.Sent(c.current(), c.spec.Fetches)
		}
		if x.answered {
			m.sighted.Add(x.call.result)
		}
	}
	m.unread = nil
	return m.sighted
}

// isInput tells the start's input from what a fork took over from its first run's steps.
func (m *Machine) isInput(w journal.Write) bool {
	trigger := m.program.Workflow.Trigger
	filled := slices.Contains(trigger.Form, w.Field) || trigger.Type.Fields()[w.Field] != nil
	return w.Mark&value.Composed == 0 && (m.start.Fork == "" || w.Mark == 0 || filled)
}

var upToPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:https?://)?(?:[^/?#{]|\{\{[^{}]*\}\})+[/?#]|^/`)
})

// host returns the host of a URL, if nothing marked goes into that part of it.
func (e env) host(address *expression.Template) string {
	source, _ := address.Source().(string)
	start, err := expression.Parse(upToPath().FindString(source))
	if err != nil {
		return ""
	}
	if address, mark, err := start.EvalURL(e); err == nil && mark == 0 {
		return tool.Host(value.Format(address))
	}
	return ""
}
