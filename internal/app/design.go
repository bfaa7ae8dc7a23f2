package app

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"

	"pawl/internal/auth"
	"pawl/internal/designer"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/value"
	"pawl/internal/workflow"
	"pawl/internal/workflow/edit"
)

// A Design is a workflow with its design chat.
type Design struct {
	ListedWorkflow
	Draft   string          `json:"draft_etag"` // it changes with each edit
	Working bool            `json:"working"`    // the agent is at work on the last turn
	Turns   []designer.Turn `json:"turns"`      // the latest ones, oldest first
	Next    string          `json:"next,omitempty"`
}

// StartDesignInput asks for a new workflow.
type StartDesignInput struct {
	Request string `json:"request"`
	Skill   string `json:"skill,omitempty"`
	Name    string `json:"name,omitempty"` // by default the skill's, or the request's first words
	Wait
	Key string `json:"-" header:"Idempotency-Key"`
}

// Start registers a workflow as generating, and has the design agent draft it in the background.
func (a Designs) Start(ctx context.Context, in StartDesignInput) (*Design, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	message, err := a.designMessage(ctx, "the request", in.Request, in.Skill)
	if err != nil {
		return nil, err
	}
	message.Generates = true
	message.Workflow, err = once(ctx, a.store, "/designs\n", in.Key, in, a.registerFreeName, func(name string) (string, error) { return name, nil })
	if err != nil {
		return nil, err
	}
	// A repeat sends the message too, since a crash may have come just before this. Only one is taken.
	design, err := a.sendDesign(ctx, message, in.Wait)
	if in.Key != "" && fault.CodeOf(err) == fault.Conflict {
		return a.Get(ctx, DesignInput{Name: message.Workflow, Wait: in.Wait})
	}
	return design, err
}

func (a Designs) registerFreeName(ctx context.Context, in StartDesignInput) (string, error) {
	stem := cmp.Or(in.Name, in.Skill, firstWords(in.Request))
	for n := 1; ; n++ {
		name := strings.TrimSuffix(stem+"-"+strconv.Itoa(n), "-1")
		if err := a.register(ctx, name, in.Skill); in.Name != "" || fault.CodeOf(err) != fault.Conflict {
			return name, err
		}
	}
}

var word = regexp.MustCompile(`[\pL\pM\pN]{1,20}`)

func firstWords(request string) string {
	return cmp.Or(strings.ToLower(strings.Join(word.FindAllString(request, 4), "-")), "workflow")
}

// register makes a draft that has only a name and a skill.
func (a Designs) register(ctx context.Context, name, skill string) error {
	if err := engine.CheckName(name); err != nil {
		return err
	}
	ops := []edit.Op{{Verb: edit.Set, Path: workflow.Path{"name"}, Value: value.Encode(name)}}
	if skill != "" {
		ops = append(ops, edit.Op{Verb: edit.Set, Path: workflow.Path{"skill"}, Value: value.Encode(skill)})
	}
	source, err := edit.Apply([]byte("name: new\n"), ops...)
	if err != nil {
		return err
	}
	if _, err = a.store.Workflows.Get(ctx, name, true); fault.CodeOf(err) == fault.NotFound {
		err = a.store.Workflows.SaveDraft(name, engine.EditionOf(auth.Name(ctx), name, a.engine.ParseStored(name, source), source), store.Absent, making(ctx, name, "design.start", name, nil))
		if fault.CodeOf(err) != fault.Stale {
			return err
		}
	} else if err != nil {
		return err
	}
	return fault.New(fault.Conflict, "a workflow is already called %s: choose another name, or write in its design chat", name)
}

func (a Designs) designMessage(ctx context.Context, what, text, skill string) (m designer.Message, err error) {
	m = designer.Message{Text: strings.TrimSpace(text), By: auth.Name(ctx)}
	if m.Model, err = a.designModel(what, text); err != nil || skill == "" {
		return m, err
	}
	if m.Skill, err = a.engine.UsableSkill(ctx, skill); err == nil {
		m.Instructions, err = a.library.ReadSkill(ctx, m.Skill.Revision, "")
	}
	return m, err
}

func (a Designs) sendDesign(ctx context.Context, m designer.Message, wait Wait) (*Design, error) {
	watcher, err := a.engine.Designer.Send(ctx, m)
	if err == nil {
		_, err = wait.on(ctx, watcher)
	}
	if err != nil {
		return nil, err
	}
	return a.Get(ctx, DesignInput{Name: m.Workflow})
}

// RefineDesignInput is a message for a workflow's design chat.
type RefineDesignInput struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	Skill   string `json:"skill,omitempty"` // by default the draft's
	Wait
	Key string `json:"-" header:"Idempotency-Key"`
}

// Refine sets the design agent to work on any workflow's draft. It takes one message at a time.
func (a Designs) Refine(ctx context.Context, in RefineDesignInput) (*Design, error) {
	return once(ctx, a.store, "/design/"+in.Name+"\n", in.Key, in, a.refineDesign, func(string) (*Design, error) {
		return a.Get(ctx, DesignInput{Name: in.Name, Wait: in.Wait})
	})
}

func (a Designs) refineDesign(ctx context.Context, in RefineDesignInput) (*Design, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	draft, err := a.engine.ParsedDraft(ctx, stored.ID)
	if err != nil {
		return nil, err
	}
	if w := draft.Workflow; w != nil {
		in.Skill = cmp.Or(in.Skill, w.Skill)
	}
	message, err := a.designMessage(ctx, "the message", in.Message, in.Skill)
	if err != nil {
		return nil, err
	}
	message.Workflow, message.Receipt = stored.ID, receipt(ctx)
	return a.sendDesign(ctx, message, in.Wait)
}

// DesignInput selects a workflow's design chat. Its next page holds older turns.
type DesignInput struct {
	Name string `json:"name"`
	Page
	Wait // for the agent to finish
}

// Get returns a workflow's design chat, which all developers share.
func (a Designs) Get(ctx context.Context, in DesignInput) (*Design, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	below, err := strconv.Atoi(cmp.Or(in.Cursor, strconv.Itoa(math.MaxInt32)))
	if err != nil {
		return nil, invalid("the cursor is not that of a design chat")
	}
	design := &Design{}
	if design.Turns, err = a.engine.Designer.Turns(ctx, stored.ID, below, in.size()); err != nil {
		return nil, err
	}
	namesakes, err := a.store.Users.Namesakes(ctx)
	if err != nil {
		return nil, err
	}
	for i, turn := range design.Turns {
		design.Turns[i].By = namesakes.In(turn.Run, turn.By)
	}
	if n := len(design.Turns); n > 0 {
		last := design.Turns[n-1]
		if design.Working = last.Status == "working"; design.Working && in.For > 0 {
			if _, err := in.on(ctx, a.runner.Carry(last.Run)); err != nil {
				return nil, err
			}
			return a.Get(ctx, DesignInput{Name: stored.ID, Page: in.Page})
		}
		if first := design.Turns[0].Number; first > 1 {
			design.Next = strconv.Itoa(first)
		}
	}
	// The draft is read last, so that it is never older than the turns.
	if stored, err = a.store.Workflows.Get(ctx, stored.ID, true); err != nil {
		return nil, err
	}
	design.ListedWorkflow, design.Draft = listed(stored, &stored.Draft, true), stored.Draft.Hash
	return design, nil
}

// UndoDesignInput selects a turn of a design chat.
type UndoDesignInput struct {
	Name string `json:"name"`
	Turn int    `json:"turn"`
}

// Undo takes back the agent's edits of one turn. Later edits stay, and refuse it if they touch the same values.
func (a Designs) Undo(ctx context.Context, in UndoDesignInput) (*Design, error) {
	stored, err := a.developing(ctx, in.Name)
	if err == nil {
		err = a.engine.Designer.Undo(ctx, stored.ID, in.Turn, auth.Name(ctx))
	}
	if err != nil {
		return nil, err
	}
	return a.sumUp(ctx, stored.ID, "Turn "+strconv.Itoa(in.Turn)+" is undone")
}

// sumUp has the description and the prompt follow an undo or a decision, and returns the chat. The
// turn starts even if its model is not ready, so that the chat shows what is left to do.
func (a Designs) sumUp(ctx context.Context, id, why string) (*Design, error) {
	m := designer.Message{Workflow: id, Text: why + ": bring the description and the prompt up to date.", By: auth.Name(ctx), Model: a.designModelName()}
	if err := a.engine.Designer.SumUp(ctx, m); err != nil {
		return nil, err
	}
	return a.Get(ctx, DesignInput{Name: id})
}

// ProposalInput decides a proposal of the design agent.
type ProposalInput struct {
	Name     string `json:"name"`
	ID       string `json:"id"`
	Decision string `json:"decision" enum:"accept,decline"`
}

// DecideProposal makes or drops an edit that turns an approval off.
func (a Designs) DecideProposal(ctx context.Context, in ProposalInput) (*Design, error) {
	stored, err := a.developing(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	if in.Decision != "accept" && in.Decision != "decline" {
		return nil, invalid("decision is accept or decline, not %s", value.Brief(in.Decision))
	}
	if err := a.engine.Designer.Decide(ctx, stored.ID, in.ID, in.Decision == "accept", auth.Name(ctx)); err != nil {
		return nil, err
	}
	return a.sumUp(ctx, stored.ID, "Proposal "+in.ID+" is decided")
}
