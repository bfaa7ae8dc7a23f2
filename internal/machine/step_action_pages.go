package machine

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A listing is what the pages of an action have given so far. It is worked out from their calls, and
// so need not be journaled.
type listing struct {
	asked []map[string]any // the arguments of each page that is in items
	items []any
	size  int
	mark  value.Mark
}

// turnPage follows a page that has arrived: it asks for the next, or ends the step.
func (a *action) turnPage() {
	paging, list := a.step.Action.Pages, &a.listing
	for _, c := range a.pages[len(list.asked):] {
		items, mark, err := paging.ItemsOf(a.pageEnv(len(list.asked)))
		if err != nil {
			a.fail(failure(codeExpression, "page %d: %v", len(list.asked)+1, err))
			return
		}
		list.asked, list.items = append(list.asked, c.current()), append(list.items, items...)
		list.size, list.mark = list.size+value.Size(items), list.mark|mark|c.mark
	}
	if list.size > a.m.limits.ValueBytes {
		if failed := a.m.fits("the list of all pages", list.items); failed != nil {
			a.fail(failed)
			return
		}
	}
	switch next, mark, err := paging.After(a.call.spec, a.pageEnv(len(a.pages)-1), list.asked); {
	case errors.Is(err, tool.ErrPagesLeft):
		a.fail(failure(codeTooLarge, "%s: %v", a.call.name, err))
	case errors.Is(err, tool.ErrSamePage):
		a.fail(a.call.toolError(err.Error(), 0))
	case err != nil:
		a.fail(failure(codeExpression, "page %d: %v", len(list.asked), err))
	case next == nil:
		a.keep(a.call, list.result(len(list.asked)))
	default:
		a.openPage(next, mark)
	}
}

func (a *action) pageEnv(index int) env {
	c, numbered := a.pages[index], a.chain.fields.layer().bind("page", anyJSON, value.Cell{Value: json.Number(strconv.Itoa(index + 1))})
	given := numbered.layer().bind("arguments", anyJSON, value.Cell{Value: c.current(), Mark: c.argumentsMark()})
	return a.envOf(given.layer().bind("result", anyJSON, value.Cell{Value: c.result, Mark: c.mark}), a.now)
}

// openPage grants the call anew, since what changes from page to page is no longer fixed. The limits stay.
func (a *action) openPage(arguments map[string]any, mark value.Mark) {
	first, binding := a.pages[0], a.grant[0]
	binding.Fixed, binding.Composed = maps.Clone(binding.Fixed), slices.Clip(binding.Composed)
	if first.spec.Fetches && binding.Host == "" && first.argumentMark(tool.URLParameter) == 0 {
		binding.Host = tool.Host(value.Format(first.arguments[tool.URLParameter]))
	}
	maps.DeleteFunc(binding.Fixed, func(name string, v any) bool { return !value.Equal(v, arguments[name]) })
	external := slices.Clone(first.external)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if value.Equal(first.current()[name], arguments[name]) {
			continue
		}
		if !slices.Contains(external, name) {
			external = append(external, externalIf(mark, name)...)
		}
		if mark&value.Composed != 0 && !slices.Contains(binding.Composed, name) {
			binding.Composed = append(binding.Composed, name)
		}
	}
	a.emit(&journal.Granted{Grant: tool.Grant{binding}})
	a.emit(&journal.CallOpened{Tool: first.name, Arguments: arguments, External: external})
}
