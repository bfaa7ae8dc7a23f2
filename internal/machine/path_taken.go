package machine

import (
	"fmt"

	"pawl/internal/journal"
)

// PathTaken names the path by which an event ends a step, as the keys that lead to it within the step,
// such as rules/0/next. The target would not do: several paths may share it. Any other event gives "".
func (m *Machine) PathTaken(e journal.Event) string {
	switch ended, ok := e.Body.(*journal.StepEnded); {
	case !ok:
		return ""
	case ended.Spent:
		return "on_limit"
	case ended.TimedOut:
		return "on_timeout"
	case ended.Status == journal.Failed:
		return "on_error"
	case ended.Status == journal.Denied:
		return "on_deny"
	case ended.Rule > 0:
		return fmt.Sprintf("rules/%d/next", ended.Rule-1)
	}
	if r := m.stub(e.Of); r != nil {
		return r.step.Kind().Onward()
	}
	return m.frame(e.Of).(*pass).step.Kind().Onward()
}
