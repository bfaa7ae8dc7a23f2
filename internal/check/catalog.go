package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/tool"
)

// A catalog remembers what the services have listed.
type catalog struct {
	services []string
	list     func(service string) ([]*tool.Spec, error)
	lookUp   func(name string) *tool.Spec // nil if tools can only be listed
	accounts AccountCatalog               // nil if no service has any
	listed   map[string]bool              // false if it could not be
	names    map[string][]string          // by service
	known    []string                     // every listed service's tools, sorted
	tools    map[string]*signature
}

func newCatalog(ctx context.Context, from Catalog) *catalog {
	k := &catalog{listed: map[string]bool{"flow": true}, names: map[string][]string{}, tools: map[string]*signature{}}
	if from != nil {
		k.services = from.Services()
		k.accounts, _ = from.(AccountCatalog)
		k.list = func(service string) ([]*tool.Spec, error) { return from.Tools(ctx, service) }
		if index, ok := from.(ToolIndex); ok {
			k.lookUp = func(name string) *tool.Spec { return index.Tool(ctx, name) }
		}
	}
	return k
}

func (k *catalog) add(service string, spec *tool.Spec) {
	k.names[service] = append(k.names[service], spec.Name)
	k.tools[spec.Name] = &signature{Spec: spec}
}

// find reports whether a tool is known without listing its service.
func (k *catalog) find(name string) bool {
	if k.tools[name] == nil && k.lookUp != nil {
		if spec := k.lookUp(name); spec != nil {
			k.tools[name] = &signature{Spec: spec}
		}
	}
	return k.tools[name] != nil
}

// listService reports whether a service's tools are known, and asks for them the first time.
func (c *checker) listService(service string, at place) bool {
	k := c.catalog
	if listed, tried := k.listed[service]; tried {
		return listed
	}
	if !slices.Contains(k.services, service) {
		c.unknownService(service, at)
		return false
	}
	if !c.checkAccount(service, at) {
		return false
	}
	specs, err := k.list(service)
	if k.listed[service] = err == nil; err != nil {
		c.fail(at, "unknown-tool", "the tools of the service %s cannot be listed: %v", service, err)
		return false
	}
	for _, spec := range specs {
		k.add(service, spec)
	}
	k.known = append(k.known, k.names[service]...)
	slices.Sort(k.known)
	return true
}

func (c *checker) unknownService(service string, at place) {
	if slices.Contains(c.setting.BuiltIn, service) {
		c.fail(at, "unknown-tool", "the built-in service %s is not set up; connect it, or add its settings under services in pawl.yaml", service)
		return
	}
	advice := "connect it, or add it under services in pawl.yaml, as in " + service + ": {mcp: {command: [PROGRAM]}}"
	if nearest := c.suggest(service, slices.Concat(c.catalog.services, c.setting.BuiltIn, []string{"flow"}), ""); nearest != "" {
		advice = nearest + " If not, " + advice
	}
	c.fail(at, "unknown-tool", "no service is named %s; %s", service, advice)
}

// checkAccount reports whether the workflow's account for a service exists.
func (c *checker) checkAccount(service string, at place) bool {
	account := c.workflow.Account(service)
	var err error
	if c.catalog.accounts != nil {
		err = c.catalog.accounts.CheckAccount(service, account)
	} else if account != "" {
		err = fmt.Errorf("no account named %s exists; remove it", account)
	}
	switch {
	case err == nil:
		return true
	case account == "":
		c.fail(at, "missing-account", "%v; in YAML, write accounts: {%s: NAME}", err, service)
	default:
		c.fail(at, "bad-value", "%v", err)
	}
	c.catalog.listed[service] = false
	return false
}

// checkToolName reports a tool or a wildcard that names nothing.
func (c *checker) checkToolName(name string, at place) {
	service, operation := tool.Split(name)
	switch {
	case !strings.Contains(name, "."):
		c.fail(at, "unknown-tool", "no tool or toolset is named %s; %s", name, c.adviseBareName(name))
	case c.catalog.find(name) || !c.listService(service, at) || c.catalog.tools[name] != nil:
	case len(c.catalog.names[service]) == 0 && service == "flow":
		c.fail(at, "unknown-tool", "%s names nothing, since this file has no flows; add one under flows", name)
	case len(c.catalog.names[service]) == 0 && service == "workflow":
		c.fail(at, "unknown-tool", "%s names nothing, since no workflow is published and active; publish it first", name)
	case len(c.catalog.names[service]) == 0:
		c.fail(at, "unknown-tool", "%s names nothing, since the service %s has no tools", name, service)
	case operation != "*" && service == "workflow":
		names := c.catalog.names[service]
		c.fail(at, "unknown-tool", "%s is not published and active, or its own calls are already as deep as limits.depth; %s",
			name, c.suggest(name, names, "use "+listing(names, "or")))
	case name == "mail.send" || name == "mail.reply" || name == "mail.search":
		c.fail(at, "unknown-tool", "the mail account has no %s: in pawl.yaml, send needs smtp, search needs imap, and reply needs both", operation)
	case operation != "*":
		names := c.catalog.names[service]
		c.fail(at, "unknown-tool", "no tool is named %s; %s", name, c.suggest(name, names, "use "+listing(names, "or")))
	}
}

func (c *checker) adviseBareName(name string) string {
	if slices.Contains(c.catalog.services, name) {
		return "write " + name + ".* for all the tools of that service"
	}
	if flow := "flow." + tool.Normalize(name); c.flows[flow] != nil {
		return "did you mean " + flow + "?"
	}
	return c.suggest(name, sortedKeys(c.workflow.Toolsets), "write SERVICE.OPERATION, as pawl tools lists them")
}

// checkToolsets checks the names in every toolset. Their terms are checked where they are used,
// since they read that step's fields.
func (c *checker) checkToolsets() {
	for _, name := range sortedKeys(c.workflow.Toolsets) {
		members, at := c.workflow.Toolsets[name], place{}.in("toolsets", name)
		c.checkRepeats(members, at)
		for i, member := range members {
			if _, nested := c.workflow.Toolsets[member.Tool]; nested {
				c.fail(at.in(i, "tool"), "unknown-tool", "%s is a toolset, and a toolset holds only tools; list its tools here", member.Tool)
			} else {
				c.checkToolName(member.Tool, at.in(i, "tool"))
			}
		}
	}
}
