package workflow

import (
	"slices"
	"sync"
)

// CodeNoDescription is the code of the one problem that is about a key which is not written.
const CodeNoDescription = "no-description"

const noSteps = "the workflow has no steps; " + addAStep

// PartFinder returns a function that gives the path of the part which holds a problem that names no step.
// That is nil if the problem is of the file as a whole, and [steps] if it is that there are none.
func (d *Document) PartFinder() func(Diagnostic) Path {
	type placed struct {
		Part
		path Path
	}
	// The innermost come first, since a flow has the places of its fields too.
	parts := sync.OnceValue(func() (all []placed) {
		add := func(path ...any) { all = append(all, placed{d.Part(path), append(Path{}, path...)}) }
		members := func(at slot, path ...any) {
			for _, key := range keysOf(at) {
				add(append(slices.Clip(path), key)...)
			}
		}
		for _, flow := range d.Workflow.Flows {
			members(d.root.get("flows").get(flow.Name).get("fields"), "flows", flow.Name, "fields")
			add("flows", flow.Name)
		}
		members(d.root.get("fields"), "fields")
		members(d.root.get("toolsets"), "toolsets")
		add("trigger")
		add()
		return all
	})
	return func(problem Diagnostic) Path {
		if problem.Message == noSteps {
			return Path{"steps"}
		}
		for _, part := range parts() {
			within, ok := part.Locate(problem)
			switch whole := len(part.path) == 0; {
			case !ok, problem.Code == CodeNoDescription && !whole && part.Step == "": // it is reported at the first key
			case whole && problem.Code != CodeNoDescription && len(within) == 0:
				return nil
			default:
				return part.path
			}
		}
		return nil
	}
}

// OnlyInText reports whether a problem is with something that no form shows.
func (d Diagnostic) OnlyInText() bool {
	return d.Code == codeUnknownKey || d.Code == codeDuplicate || d.Code == codeSyntax
}
