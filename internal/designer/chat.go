package designer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow/edit"
)

// A turn is a stored turn with its data read.
type turn struct {
	*store.DesignTurn
	record
}

type record struct {
	Message   string            `json:"message"`
	By        string            `json:"by"`
	At        time.Time         `json:"at"`
	Skill     string            `json:"skill,omitempty"`
	Reply     string            `json:"reply,omitempty"`
	Closed    bool              `json:"closed,omitempty"`
	Done      map[string]string `json:"done,omitempty"` // what each call was told, by its key
	Stretches []change          `json:"stretches,omitempty"`
	Proposals []*proposal       `json:"proposals,omitempty"`
	UndoneBy  string            `json:"undone_by,omitempty"`

	SumsUp bool `json:"sums_up,omitempty"` // it only writes the summary
	// Reversals counts the undos and decisions on this turn after which the summary had to be written
	// anew. Follows is how many the whole chat had when this turn wrote it.
	Reversals int `json:"reversals,omitempty"`
	Follows   int `json:"follows,omitempty"`
}

// A change leads from one text of a draft to another. A stretch is a change that holds the agent's
// edits between two edits by hand.
type change struct {
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

func (c change) diff() string {
	before, _ := value.DecodeText(c.Before) // both have been edited, and so read
	after, _ := value.DecodeText(c.After)
	return udiff.Unified("before", "after", string(before), string(after))
}

type proposal struct {
	change
	Effects   []effect `json:"effects"`
	Reason    string   `json:"reason,omitempty"`
	Status    string   `json:"status"`
	DecidedBy string   `json:"decided_by,omitempty"`
}

// How a proposal stands.
const (
	open      = "open"
	accepted  = "accepted"
	declined  = "declined"
	withdrawn = "withdrawn"
)

func decoded(stored *store.DesignTurn, err error) (*turn, error) {
	if err != nil {
		return nil, err
	}
	t := &turn{DesignTurn: stored}
	return t, json.Unmarshal(stored.Data, &t.record)
}

func (t *turn) encoded() *store.DesignTurn {
	t.Data = value.Encode(t.record)
	return t.DesignTurn
}

func (t *turn) working() bool { return t.Status != "" && !t.Status.Ended() }

// A Turn is one message of a design chat, with what the agent made of it.
type Turn struct {
	Number    int        `json:"number"`
	Message   string     `json:"message"`
	By        string     `json:"by"`
	At        time.Time  `json:"at"`
	Run       string     `json:"run"` // follow its events, or stop it, as any other
	Status    string     `json:"status" enum:"working,done,failed,stopped"`
	Reply     string     `json:"reply"`
	Error     string     `json:"error,omitempty"`
	Diff      string     `json:"diff"` // unified; of the agent's edits alone, so far
	UndoneBy  string     `json:"undone_by,omitempty"`
	Proposals []Proposal `json:"proposals"`
	SumsUp    bool       `json:"sums_up,omitempty"` // Pawl began it after an undo or a decision, to write the description and the prompt anew
}

// A Proposal is an edit that would turn an approval off, weaken it, or steer a write that has none.
// Only a person can make it.
type Proposal struct {
	ID        string   `json:"id"`
	Effects   []string `json:"effects"`          // in Pawl's words
	Reason    string   `json:"reason,omitempty"` // in the agent's
	Diff      string   `json:"diff"`
	Status    string   `json:"status" enum:"open,accepted,declined,withdrawn"`
	DecidedBy string   `json:"decided_by,omitempty"`
}

// Turns returns the last turns below a number, oldest first.
func (d *Designer) Turns(ctx context.Context, workflow string, below, limit int) ([]Turn, error) {
	stored, err := d.Store.Designs.Turns(ctx, workflow, below, limit)
	turns := make([]Turn, 0, len(stored))
	for _, each := range slices.Backward(stored) {
		t, err := decoded(each, nil)
		if err != nil {
			return nil, err
		}
		turns = append(turns, d.view(ctx, t))
	}
	return turns, err
}

func (d *Designer) view(ctx context.Context, t *turn) Turn {
	v := Turn{Number: t.Number, Message: t.Message, By: t.By, At: t.At, Run: t.Run, Reply: t.Reply, UndoneBy: t.UndoneBy, SumsUp: t.SumsUp, Proposals: []Proposal{}}
	switch {
	case t.working():
		v.Status = "working"
	case t.Closed:
		v.Status = "done"
	case t.Status == journal.Stopped:
		v.Status = "stopped"
	default:
		v.Status, v.Error = "failed", "the run did not finish"
		var summary machine.Summary
		if json.Unmarshal(t.Summary, &summary) == nil && summary.Error != nil {
			v.Error = strings.TrimPrefix(summary.Error.Message, Service+".close: ")
		}
		v.Reply, _ = d.reply(ctx, t.Run) // the retention may have taken the run
	}
	for _, stretch := range t.Stretches {
		v.Diff += stretch.diff()
	}
	for i, p := range t.Proposals {
		v.Proposals = append(v.Proposals, Proposal{fmt.Sprintf("%d-%d", t.Number, i+1), texts(p.Effects), p.Reason, p.diff(), p.Status, p.DecidedBy})
	}
	return v
}

// reply returns what the agent has said in a run.
func (d *Designer) reply(ctx context.Context, run string) (string, error) {
	loaded, err := d.Runner.Load(ctx, run)
	if err != nil {
		return "", err
	}
	var answers []string
	for _, step := range loaded.Machine.View().Steps {
		if step.ID == designStep && step.Answer != "" {
			answers = append(answers, step.Answer)
		}
	}
	return strings.Join(slices.Compact(answers), "\n\n"), nil
}

func (d *Designer) turn(ctx context.Context, workflow string, number int) (*turn, error) {
	found, err := d.Store.Designs.Turns(ctx, workflow, min(number, math.MaxInt32)+1, 1)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || found[0].Number != number {
		return nil, fault.New(fault.NotFound, "the design chat of %s has no turn %d", workflow, number)
	}
	return decoded(found[0], nil)
}

// Undo takes a turn's edits back, and keeps all others.
func (d *Designer) Undo(ctx context.Context, workflow string, number int, by string) error {
	find := func() (*turn, error) { return d.turn(ctx, workflow, number) }
	_, err := d.revise(ctx, find, store.AuditEntry{Actor: by, Action: "design.undo"}, func(r *revision) error {
		switch {
		case r.working():
			return fault.New(fault.Conflict, "the agent is still at work on turn %d: wait for it, or stop run %s", number, r.Run)
		case r.UndoneBy != "":
			return fault.New(fault.Conflict, "%s has already undone turn %d", r.UndoneBy, number)
		case r.SumsUp:
			return fault.New(fault.Conflict, "turn %d only summed the others up: undo one of those, or edit the description and the prompt", number)
		case len(r.Stretches) == 0:
			return fault.New(fault.Conflict, "turn %d changed nothing", number)
		}
		later, err := d.since(ctx, workflow, number)
		if err != nil {
			return err
		}
		if err := r.takeBack(later); err != nil {
			return fault.New(fault.Conflict, "turn %d cannot be undone: %v; take that change back first", number, err)
		}
		for _, p := range r.Proposals {
			if p.Status == open {
				p.Status, p.DecidedBy = withdrawn, by
			}
		}
		r.UndoneBy = by
		return nil
	})
	return err
}

// Decide accepts or declines a proposal. The first decision holds.
func (d *Designer) Decide(ctx context.Context, workflow, id string, accept bool, by string) error {
	missing := fault.New(fault.NotFound, "the design chat of %s has no proposal %s", workflow, value.Brief(id))
	var number, place int
	if _, err := fmt.Sscanf(id, "%d-%d", &number, &place); err != nil || id != fmt.Sprintf("%d-%d", number, place) {
		return missing
	}
	audit, status := store.AuditEntry{Actor: by, Action: "design.decline"}, declined
	if accept {
		audit.Action, status = "design.accept", accepted
	}
	_, err := d.revise(ctx, func() (*turn, error) { return d.turn(ctx, workflow, number) }, audit, func(r *revision) error {
		if place < 1 || place > len(r.Proposals) {
			return missing
		}
		p := r.Proposals[place-1]
		if p.Status != open {
			return fault.New(fault.Conflict, "proposal %s was already %s by %s", id, p.Status, p.DecidedBy)
		}
		if p.Status, p.DecidedBy = status, by; !accept {
			later, err := d.since(ctx, workflow, number)
			return cmp.Or(err, r.forget(later))
		}
		source, err := edit.Carry(r.source, p.Before, p.After)
		// What is accepted must do no more than what was shown.
		unshown := func(e effect) bool { return !slices.Contains(p.Effects, e) }
		if err != nil || slices.ContainsFunc(r.weakened(r.source, source), unshown) {
			return fault.New(fault.Conflict, "what proposal %s is about has been changed since: decline it and ask again, or make the change by hand", id)
		}
		r.source = source
		r.Reversals++
		return nil
	})
	return err
}
