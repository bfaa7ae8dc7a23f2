package designer

import (
	"context"
	"math"
	"slices"

	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
	"pawl/internal/workflow/edit"
)

// A summary is a draft's description and prompt, which a model writes from the chat after each turn.
// When something that it sums up no longer holds, it goes back at once to what it was before that,
// and a turn that only sums up then writes it anew.
type summary [2]string

var summaryKeys = summary{"description", "prompt"}

func summaryOf(source []byte) summary {
	if w := workflow.Parse("draft.yaml", source).Workflow; w != nil {
		return summary{w.Description, w.Prompt}
	}
	return summary{}
}

// in returns a text with this summary in place of its own.
func (s summary) in(source []byte) ([]byte, error) {
	var ops []edit.Op
	for i, was := range summaryOf(source) {
		if path := (workflow.Path{summaryKeys[i]}); was != s[i] && s[i] == "" {
			ops = append(ops, edit.Op{Verb: edit.Unset, Path: path})
		} else if was != s[i] {
			ops = append(ops, edit.Op{Verb: edit.Set, Path: path, Value: value.Encode(s[i])})
		}
	}
	if len(ops) == 0 {
		return source, nil
	}
	return edit.Apply(source, ops...)
}

// before returns the summary as it was before some turns. What a person has written since stays.
func (s summary) before(turns ...*turn) summary {
	for _, t := range slices.Backward(turns) {
		for _, stretch := range slices.Backward(t.Stretches) {
			s = s.replaced(summaryOf(stretch.After), summaryOf(stretch.Before))
		}
	}
	return s
}

func (s summary) replaced(from, to summary) summary {
	for i := range s {
		if s[i] == from[i] {
			s[i] = to[i]
		}
	}
	return s
}

// since returns the turns after a number, oldest first.
func (d *Designer) since(ctx context.Context, workflow string, number int) (turns []*turn, err error) {
	for below := math.MaxInt32; below > number+1; {
		page, err := d.Store.Designs.Turns(ctx, workflow, below, recalled)
		if err != nil || len(page) == 0 {
			return turns, err
		}
		for _, stored := range page {
			if below = stored.Number; below > number {
				t, err := decoded(stored, nil)
				if err != nil {
					return nil, err
				}
				turns = slices.Insert(turns, 0, t)
			}
		}
	}
	return turns, nil
}

// takeBack undoes a turn's edits, and what later turns have made of its summary.
func (r *revision) takeBack(later []*turn) (err error) {
	if r.source, err = summaryOf(r.source).before(later...).in(r.source); err != nil {
		return err
	}
	exact := !slices.ContainsFunc(later, func(t *turn) bool { return t.SumsUp || t.stands() })
	for _, stretch := range slices.Backward(r.Stretches) {
		// Where the summary has been changed since, the stretch counts as having left it alone.
		now, was, after := summaryOf(r.source), summaryOf(stretch.Before), summaryOf(stretch.After)
		for i := range was {
			if now[i] != after[i] && was[i] != after[i] {
				was[i], exact = after[i], exact && now[i] == was[i]
			}
		}
		before, err := was.in(stretch.Before)
		if err != nil {
			return err
		}
		if r.source, err = edit.Carry(r.source, stretch.After, before); err != nil {
			return err
		}
	}
	if !exact {
		r.Reversals++
	}
	return nil
}

// forget takes back what has been summed up since a turn began, since that may tell of its declined proposal.
func (r *revision) forget(later []*turn) (err error) {
	turns := append([]*turn{r.turn}, later...)
	if slices.ContainsFunc(turns, func(t *turn) bool { return t.SumsUp || len(t.Stretches) > 0 }) {
		r.Reversals++
		r.source, err = summaryOf(r.source).before(turns...).in(r.source)
	}
	return err
}

// stands reports whether the draft has edits that a turn's message asked for.
func (t *turn) stands() bool {
	return !t.SumsUp && len(t.Stretches) > 0 && t.UndoneBy == "" || slices.ContainsFunc(t.Proposals, func(p *proposal) bool { return p.Status == accepted })
}

// reversals counts those of a whole chat, and reports whether the summary has yet to follow any.
func (d *Designer) reversals(ctx context.Context, workflow string) (count int, due bool, err error) {
	turns, err := d.since(ctx, workflow, 0)
	followed := 0
	for _, t := range turns {
		count, followed = count+t.Reversals, max(followed, t.Follows)
	}
	return count, count > followed && slices.ContainsFunc(turns, (*turn).stands), err
}

// SumUp starts a turn that only writes the summary anew, if that is due. The message says why.
func (d *Designer) SumUp(ctx context.Context, m Message) error {
	if _, due, err := d.reversals(ctx, m.Workflow); err != nil || !due {
		return err
	}
	m.sumsUp = true
	watcher, err := d.Send(ctx, m)
	if err == nil {
		watcher.Close()
	} else if fault.CodeOf(err) == fault.Conflict { // the turn that is at work, or the next, finds it due
		return nil
	}
	return err
}

// A basis is what a summary is written from, beside the turn's own message.
type basis struct {
	standing, outline string
	reversals         int
	due               bool
}

func (d *Designer) basisOf(ctx context.Context, t *turn, w *workflow.Workflow) (b basis, err error) {
	earlier, err := d.earlier(ctx, t.Workflow)
	if err != nil {
		return b, err
	}
	b.standing = conversation(slices.DeleteFunc(earlier, func(e Turn) bool { return e.Number >= t.Number || e.UndoneBy != "" }))
	b.outline = outline(w)
	for _, p := range t.Proposals {
		b.outline += proposalLine(p.Status, texts(p.Effects))
	}
	b.reversals, b.due, err = d.reversals(ctx, t.Workflow)
	return b, err
}

// result returns a basis as the run's actions do.
func (b basis) result(state string) map[string]any {
	return map[string]any{"state": state, "standing": b.standing, "outline": b.outline, "basis": store.Digest([]byte(b.standing + b.outline))}
}

// describe writes the summary, unless what it was written from has changed meanwhile.
func (d *Designer) describe(ctx context.Context, call tool.Call) (any, error) {
	t, now, err := d.inspectTurn(ctx, call)
	if err != nil || now.empty() {
		return basis{}.result("unchanged"), err
	}
	b, err := d.basisOf(ctx, t, now.Workflow)
	if err != nil {
		return nil, err
	}
	// A run that the first release began names no basis.
	if seen, named := call.Arguments["basis"]; named && t.Done[call.Key] == "" && seen != b.result("")["basis"] {
		return b.result("changed"), nil
	}
	_, err = d.editing(func(r *revision, arguments map[string]any) (string, error) {
		r.Follows = b.reversals
		return planner((*plan).describe).edit(r, arguments)
	}, editReport)(ctx, call)
	return b.result("unchanged"), err
}
