package check

import (
	"pawl/internal/fault"
	"pawl/internal/workflow"
)

// A Shared is a kind of thing in the library. Its value is what messages call it.
type Shared string

// The kinds.
const (
	Knowledge Shared = "knowledge collection"
	Skill     Shared = "skill"
	Bucket    Shared = "bucket"
	Agent     Shared = "library agent"
)

// whereToAdd names the web app's page and the command, since a message is read in both.
var whereToAdd = map[Shared]string{
	Knowledge: "under Knowledge or with pawl knowledge add",
	Skill:     "under Skills or with pawl skill add",
	Bucket:    "under Buckets or with pawl bucket add",
	Agent:     "under Agents or with pawl agent add",
}

// A Library holds what workflows share.
type Library interface {
	// Find says why a name cannot be used, with the code NotFound if nothing has it. For a library
	// agent it returns the definition.
	Find(kind Shared, name string) (*workflow.Agent, error)
	Names(kind Shared) []string
}

func (c *checker) findShared(at place, kind Shared, name string) *workflow.Agent {
	var names []string
	if c.setting.Library != nil {
		agent, err := c.setting.Library.Find(kind, name)
		if err == nil {
			return agent
		}
		if fault.CodeOf(err) != fault.NotFound {
			c.fail(at, "bad-value", "the %s %s cannot be used: %v", kind, name, err)
			return nil
		}
		names = c.setting.Library.Names(kind)
	}
	c.fail(at, "bad-value", "no %s is named %s; %s", kind, name, c.suggest(name, names, "add it "+whereToAdd[kind]))
	return nil
}

// adopt fills in what a step's library agent brings, which is then checked as the step's own.
func (c *checker) adopt(n *node) {
	if n.Agent.Use == "" {
		return
	}
	if shared := c.findShared(n.at.in("use"), Agent, n.Agent.Use); shared != nil {
		n.Agent.Adopt(shared)
	}
}

func (c *checker) checkShared(n *node, mind *carrier) {
	a := n.Agent
	for i, name := range a.Knowledge {
		c.findShared(n.at.in("knowledge", i), Knowledge, name)
		c.outside.source(fromLibrary, &carrier{label: "the knowledge " + name}).feed(mind)
	}
	for i, name := range a.Skills {
		c.findShared(n.at.in("skills", i), Skill, name)
	}
	for _, name := range sortedKeys(a.Buckets) {
		c.findShared(n.at.in("buckets", name).key(), Bucket, name)
		c.checkKey(n, a.Buckets[name].Key, n.at.in("buckets", name, "key"))
		c.checkPrivate(name, a.Buckets[name], n.at.in("buckets", name).key())
		if a.Buckets[name].Write {
			mind.feed(c.bucket(name))
		}
		if a.Buckets[name].Read {
			c.bucket(name).feed(mind)
		}
	}
}

// bucket returns a bucket's carrier. Other workflows write to it too, so it may always hold
// external content.
func (c *checker) bucket(name string) *carrier {
	if c.buckets == nil {
		c.buckets = map[string]*carrier{}
	}
	if c.buckets[name] == nil {
		c.buckets[name] = c.outside.source(fromLibrary, &carrier{label: "the bucket " + name})
	}
	return c.buckets[name]
}
