package notify

import (
	"crypto/sha256"
	"fmt"
	"time"

	"pawl/internal/auth"
	"pawl/internal/journal"
	"pawl/internal/store"
)

const eventBudget = store.BudgetEvent

// CeilingReached tells admins that a run waits at a ceiling. They hear once of each counter and limit.
func (c *Courier) CeilingReached(run *store.Run, kind store.Queued, counter store.Counter, limit string) error {
	n := store.Notice{
		ID: fmt.Sprintf("%.8x-%d-budget", sha256.Sum224([]byte(counter.Subject+limit)), counter.Day), Event: eventBudget, At: time.Now(),
		Workflow: run.Workflow, Run: run.ID, Error: &journal.Error{Code: string(kind), Message: limit},
	}
	writes := c.route(n, []string{string(auth.Admin)})
	if run.Test || len(writes) == 0 {
		return nil
	}
	return c.Store.Outbox.Add(writes, Lifetime)
}

func (m *message) ceilingText() string {
	var s sheet
	s.fact("Run", m.Run)
	s.fact("Waits because", store.Queued(m.Error.Code).Reason())
	s.fact("Ceiling", m.Error.Message)
	s.WriteString("Nothing is dropped. What waits goes on at midnight UTC, or when the ceiling is raised. To let one run go on now: pawl resume " + m.Run)
	return s.String()
}
