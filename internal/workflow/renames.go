package workflow

import (
	"slices"
	"strings"
)

// A Name is that of a field, or the nested id of a step or flow.
type Name struct {
	Field bool
	Name  string
}

// A Rename is a field, step or flow that has got another name.
type Rename struct {
	Was Name
	To  string
}

// Follow returns what a name is after the rename.
func (r Rename) Follow(n Name) Name {
	if rest, ok := strings.CutPrefix(n.Name+"/", r.Was.Name+"/"); ok && n.Field == r.Was.Field {
		n.Name = strings.TrimSuffix(r.To+"/"+rest, "/")
	}
	return n
}

// Changes finds the renames and the new steps since an earlier text, however it was edited. A rename is a
// new name that stands where one of the same kind has gone.
func (d *Document) Changes(old *Document) (found []Rename, added []string) {
	if d.Workflow == nil || old.Workflow == nil {
		return nil, nil
	}
	was, now := old.Workflow, d.Workflow
	oldFields, fields := keysOf(old.root.get("fields")), keysOf(d.root.get("fields"))
	for from, to := range paired(oldFields, fields) {
		if a, b := was.Fields[oldFields[from]], now.Fields[fields[to]]; oldFields[from] != fields[to] && a != nil && b != nil && a.Type == b.Type {
			found = append(found, Rename{Name{true, oldFields[from]}, fields[to]})
		}
	}
	note := func(from, to string) {
		if from != to {
			found = append(found, Rename{Name{Name: from}, to})
		}
	}
	var compare func(prefix string, was, now []*Step)
	compare = func(prefix string, was, now []*Step) {
		known := map[*Step]bool{}
		for from, to := range paired(idsOf(was), idsOf(now)) {
			if a, b := was[from], now[to]; a.Kind() == b.Kind() {
				known[b] = true
				note(prefix+a.ID, prefix+b.ID)
				compare(prefix+b.ID+"/", a.Contents().Children(), b.Contents().Children())
			}
		}
		for _, step := range now {
			if !known[step] {
				added = append(added, prefix+step.ID)
			}
		}
	}
	compare("", was.Steps, now.Steps)
	oldFlows, flows := was.FlowTools(), now.FlowTools()
	for from, to := range paired(oldFlows, flows) {
		note(oldFlows[from], flows[to])
		compare(flows[to]+"/", was.Flows[from].Steps, now.Flows[to].Steps)
	}
	return found, added
}

func idsOf(steps []*Step) []string {
	ids := make([]string, len(steps))
	for i, step := range steps {
		ids[i] = step.ID
	}
	return ids
}

// paired maps the index of each old name to that of the same name, or of a new one that follows the same neighbour.
func paired(was, now []string) map[int]int {
	pairs, next := map[int]int{}, 0
	for i, name := range was {
		at := slices.Index(now, name)
		if at < 0 && next < len(now) && !slices.Contains(was, now[next]) {
			at = next
		}
		if at >= 0 {
			pairs[i], next = at, at+1
		}
	}
	return pairs
}
