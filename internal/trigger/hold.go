package trigger

import (
	"encoding/json"
	"time"

	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// holdRecheck is the time between looks at the run that holds ticks back.
const holdRecheck = time.Second

// A Hold stands for the ticks of a schedule that came while an earlier run waited for a person.
// It lasts until that run ends.
type Hold struct {
	Run   string    `json:"run"`
	Since time.Time `json:"since"` // the first of the ticks
	Last  time.Time `json:"last"`  // and the last
}

// HoldOf returns what blocks a trigger, or nil.
func HoldOf(t store.Trigger) *Hold {
	var p place
	if t.Kind != string(workflow.Schedule) || value.Unmarshal([]byte(t.Cursor), &p) != nil {
		return nil
	}
	return p.Held
}

func waitsForPerson(run *store.Run) bool {
	var summary machine.Summary
	return json.Unmarshal(run.Summary, &summary) == nil && summary.Open > 0
}

// hold tells people first, so that a crash cannot keep it from them. They hear of one hold once.
func (l *live) hold(p place) error {
	cause := fault.New(store.TriggerBlocked, "run %s waits for a person, and the schedule starts no other until it has ended: answer its request, or stop it", p.Held.Run)
	if err := l.Unhealthy(l.stored.Workflow, p.Held.Since, cause); err != nil {
		return err
	}
	return l.move(l.checkpointAt(p))
}
