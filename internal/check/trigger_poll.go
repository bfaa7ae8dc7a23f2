package check

import (
	"slices"

	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A TriggerCatalog is a Catalog whose services may offer triggers.
type TriggerCatalog interface {
	Triggers(service string) []*tool.Trigger
}

// checkPolled checks what a poll or app trigger reads. That happens before there is a run, so its
// expressions see no field, and a run does not need its tool.
func (c *checker) checkPolled(at place) {
	t := c.workflow.Trigger
	n := newNode(&workflow.Step{ID: "trigger"}, scope{frame: c.newFrame(nil)}, at, nil)
	n.beforeRun = true
	if t.Type == workflow.App {
		c.checkGiven(newUse(n, c.offered(t.On, at.in("on"))), at.in("on"))
		return
	}
	u := newUse(n, nil)
	if _, operation := tool.Split(t.Action); operation == "*" {
		c.fail(at.in("action"), "unknown-tool", "a poll calls one tool, and %s stands for several; name the one", t.Action)
	} else if t.Action != "" && !c.setting.AnyTrigger {
		c.checkToolName(t.Action, at.in("action"))
		if s := c.catalog.tools[t.Action]; s != nil {
			u.signature = s.read()
		}
	}
	c.checkReads(u, at.in("action"), "a trigger polls again and again, with no approval")
	bare := n.scope
	if n.scope = bare.with("since", &value.Field{Type: value.Date}, &carrier{}); t.Cursor != nil {
		n.scope = n.with("cursor", untyped, &carrier{})
	}
	c.checkGiven(u, at.in("action"))
	if u.signature != nil {
		c.checkBucket(u, false, at.in("action"))
	}
	n.scope = bare
	c.checkPages(u, t.Pages, nil, at.in("items"), at.in("pages"))
	if t.Pages != nil {
		c.declareItem(u.signature.result().item(t.Pages.Items))
	}
	n.scope = bare.with(workflow.ItemField, c.shaped(c.shapes[c.workflow.Fields[workflow.ItemField]]), &carrier{})
	c.typeOf(n, t.Key, at.in("key"), nil)
	if t.Key != nil && len(t.Key.Reads()) == 0 {
		c.fail(at.in("key"), "bad-value", `key must read the item, as in "{{ item.id }}"`)
	}
	c.typeOf(n, t.At, at.in("at"), nil)
	n.scope = bare.with("cursor", untyped, &carrier{}).with("items", untyped, &carrier{}).with("result", c.shaped(u.signature.result()), &carrier{})
	c.typeOf(n, t.Cursor, at.in("cursor"), nil)
}

func (c *checker) declareItem(s shape) {
	if field := c.workflow.Fields[workflow.ItemField]; field != nil {
		c.shapes[field] = s
	}
}

func (c *checker) checkGiven(u *use, at place) {
	c.checkArguments(u, c.workflow.Trigger.With, u.at.in("with"))
	c.checkRequired(u, at)
}

// offered returns the parameters of a trigger that a service offers, or nil.
func (c *checker) offered(name string, at place) *signature {
	service, _ := tool.Split(name)
	if name == "" || c.setting.AnyTrigger {
		return nil
	} else if !slices.Contains(c.catalog.services, service) {
		if slices.Contains(c.setting.BuiltIn, service) {
			c.unknownService(service, at)
		} else {
			c.fail(at, "unknown-tool", "no service is named %s; %s", service, c.suggest(service, c.catalog.services, "connect its app under that name, and write SERVICE.EVENT"))
		}
		return nil
	} else if !c.checkAccount(service, at) {
		return nil
	}
	var names []string
	if catalog, ok := c.setting.Catalog.(TriggerCatalog); ok {
		for _, trigger := range catalog.Triggers(service) {
			if names = append(names, trigger.Name); trigger.Name == name {
				c.declareItem(shapeOf(name, trigger.Item))
				return (&signature{Spec: trigger.Parameters()}).read()
			}
		}
	}
	if len(names) == 0 {
		c.fail(at, "unknown-tool", "the service %s offers no triggers; use type: poll with one of its reading tools", service)
	} else {
		c.fail(at, "unknown-tool", "no trigger is named %s; %s", name, c.suggest(name, names, "use "+listing(names, "or")))
	}
	return nil
}
