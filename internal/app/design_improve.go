package app

import (
	"context"
	"strings"

	"pawl/internal/designer"
	"pawl/internal/fault"
	"pawl/internal/workflow"
)

const maxMessageBytes = 100_000

// ImproveInput is an agent's instruction, and perhaps where it stands.
type ImproveInput struct {
	Instruction string `json:"instruction"`
	Workflow    string `json:"workflow,omitempty"`
	Step        string `json:"step,omitempty"`
}

// An Instruction is the text that an agent follows.
type Instruction struct {
	Instruction string `json:"instruction"`
}

// ImproveInstruction returns a model's rewrite of an instruction. It changes nothing.
func (a Designs) ImproveInstruction(ctx context.Context, in ImproveInput) (*Instruction, error) {
	if _, err := authorize(ctx, editWorkflows, nil); err != nil {
		return nil, err
	}
	model, err := a.designModel("the instruction", in.Instruction)
	if err != nil {
		return nil, err
	}
	var w *workflow.Workflow
	if in.Workflow != "" {
		stored, err := a.store.Workflows.Get(ctx, in.Workflow, true)
		if err != nil {
			return nil, err
		}
		draft, err := a.engine.ParsedDraft(ctx, stored.ID)
		if err != nil {
			return nil, err
		}
		w = draft.Workflow
	}
	request := designer.Improve(in.Instruction, w, in.Step)
	request.Model = model
	reply, failure, _ := a.engine.Snapshot().Models.Call(ctx, request, a.engine.Snapshot().Limits.ModelCall, func(string) {})
	if failure != nil {
		return nil, fault.New(fault.Conflict, "%s", failure.Message)
	}
	improved := designer.Improved(in.Instruction, reply.Text)
	if improved == "" {
		return nil, fault.New(fault.Conflict, "the model gave no text: try again")
	}
	return &Instruction{improved}, nil
}

// designModel returns the model named design, or else the default one, if it can be given a person's text.
func (a Designs) designModel(what, text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", invalid("%s is empty", what)
	}
	if err := fault.WithinLimit(what, len(text), maxMessageBytes); err != nil {
		return "", err
	}
	name := a.designModelName()
	return name, a.engine.Snapshot().Models.Ready(name)
}

func (a Designs) designModelName() string {
	if _, named := a.engine.Snapshot().Config.Models["design"]; named {
		return "design"
	}
	return "default"
}
