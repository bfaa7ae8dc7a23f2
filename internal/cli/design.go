package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/progress"
	"pawl/internal/cli/screen"
	"pawl/internal/designer"
	"pawl/internal/fault"
	"pawl/internal/value"
)

// A designing is one call of pawl design.
type designing struct {
	*env
	skill, name, in, accept, decline string
	undo                             int
	background                       bool
}

func designCommand(e *env) *cobra.Command {
	d := &designing{env: e}
	cmd := command("design [REQUEST]", "Have an agent draft a workflow, or refine one in its design chat", d.run)
	cmd.Example = `  pawl design "Answer refund mail; finance approves each payment" --skill refunds
  pawl design --in refunds "Pay at most 200"
  pawl design --in refunds              # show the chat
  pawl design --in refunds --undo 2`
	flags := cmd.Flags()
	flags.StringVar(&d.skill, "skill", "", "the `NAME` of the skill to follow")
	flags.StringVar(&d.name, "name", "", "the new workflow's `NAME` (default the skill's, or the request's first words)")
	flags.StringVar(&d.in, "in", "", "use the design chat of the workflow `NAME`")
	flags.IntVar(&d.undo, "undo", 0, "take back the edits of the `TURN` with this number")
	flags.StringVar(&d.accept, "accept", "", "make the edit of the `PROPOSAL`, which turns an approval off")
	flags.StringVar(&d.decline, "decline", "", "drop the `PROPOSAL`")
	flags.BoolVar(&d.background, "background", false, "do not wait for the agent; a server carries on")
	cmd.MarkFlagsMutuallyExclusive("name", "in")
	cmd.MarkFlagsMutuallyExclusive("undo", "accept", "decline")
	return cmd
}

func (d *designing) run(ctx context.Context, args []string) (err error) {
	var design *app.Design
	switch decides := d.undo != 0 || d.accept+d.decline != ""; {
	case decides && (d.in == "" || len(args) > 0):
		return fault.New(fault.Invalid, "--undo, --accept and --decline go with --in NAME, and without a request")
	case decides:
		return d.decide(ctx)
	case len(args) > 0 && d.in == "":
		d.keepData()
		if design, err = call(ctx, d.env, api.StartDesign, app.StartDesignInput{Request: args[0], Skill: d.skill, Name: d.name}); err == nil && !d.json {
			d.note("Generating ", screen.Bold(design.ID), ".")
		}
	case len(args) > 0:
		design, err = call(ctx, d.env, api.RefineDesign, app.RefineDesignInput{Name: d.in, Message: args[0], Skill: d.skill})
	case d.in != "":
		design, err = call(ctx, d.env, api.Design, app.DesignInput{Name: d.in})
	default:
		return fault.New(fault.Invalid, "pawl design needs a REQUEST, or --in NAME")
	}
	if err == nil && design.Working && !d.background {
		design, err = d.await(ctx, design)
	}
	if err != nil {
		return err
	}
	shown := design.Turns
	if len(args) > 0 {
		shown = shown[len(shown)-1:]
		d.status = map[string]int{"working": exitWaiting, "failed": exitFailed, "stopped": exitFailed}[shown[0].Status]
	}
	return d.print(design, func() { d.show(design, shown) })
}

// await stays until the agent is done. After an interruption it returns the design as last seen.
func (d *designing) await(ctx context.Context, design *app.Design) (*app.Design, error) {
	client, err := d.client(ctx)
	if err != nil {
		return nil, err
	}
	if d.log.Terminal() && !d.json {
		defer progress.Show(ctx, client, design.Turns[len(design.Turns)-1].Run, d.log, progress.Options{}).Close()
	}
	for design.Working {
		now, err := call(ctx, d.env, api.Design, app.DesignInput{Name: design.ID, Wait: app.Wait{For: value.Duration(soon)}})
		if ctx.Err() != nil {
			break
		}
		if design = now; err != nil {
			return nil, err
		}
	}
	return design, nil
}

func (d *designing) decide(ctx context.Context) (err error) {
	var design *app.Design
	said := "The edits of turn " + strconv.Itoa(d.undo) + " are undone."
	switch {
	case d.accept != "":
		said = "Accepted. The draft has the edit now."
		design, err = call(ctx, d.env, api.DecideProposal, app.ProposalInput{Name: d.in, ID: d.accept, Decision: "accept"})
	case d.decline != "":
		said = "Declined."
		design, err = call(ctx, d.env, api.DecideProposal, app.ProposalInput{Name: d.in, ID: d.decline, Decision: "decline"})
	default:
		design, err = call(ctx, d.env, api.UndoDesign, app.UndoDesignInput{Name: d.in, Turn: d.undo})
	}
	if err != nil {
		return err
	}
	sumsUp := design.Working && design.Turns[len(design.Turns)-1].SumsUp
	if sumsUp && !d.background {
		if design, err = d.await(ctx, design); err != nil {
			return err
		}
	}
	return d.print(design, func() {
		if d.out.Say(said); sumsUp {
			d.show(design, design.Turns[len(design.Turns)-1:])
		}
	})
}

func (d *designing) show(design *app.Design, turns []designer.Turn) {
	here := func(words ...string) screen.Accent {
		return d.commandLine(append([]string{"design", "--in", shellWord(design.ID)}, words...)...)
	}
	for _, t := range turns {
		d.out.Say(screen.Bold(strconv.Itoa(t.Number)+". "+t.By+": "), screen.Margin("  "), t.Message)
		if t.Diff != "" {
			d.out.Document("\n" + t.Diff + "\n")
		}
		if t.Reply != "" {
			d.out.Say(t.Reply)
		}
		switch {
		case t.UndoneBy != "":
			d.out.Say(screen.Dim("Undone by " + t.UndoneBy + "."))
		case t.Status == "failed", t.Status == "stopped":
			d.out.Say(screen.Warn(strings.TrimSuffix("The turn is "+t.Status+": "+t.Error, ": ")))
		}
		for _, p := range t.Proposals {
			d.out.Say(screen.Warn("Proposal "+p.ID+" ("+p.Status+"): "), screen.Margin("  "), strings.Join(p.Effects, "; "))
			if p.Status == "open" {
				d.out.Document(strings.TrimPrefix(p.Reason+"\n", "\n") + p.Diff)
				d.out.Say("To make this edit: ", here("--accept", p.ID))
			}
		}
		d.out.Print(nil)
	}
	switch {
	case design.Working:
		d.out.Say("The agent is not done. A server carries on, or else: ", here())
	case design.Status == "draft", design.Status == "modified":
		d.out.Say("To refine it: ", here(`"…"`))
		d.out.Say("To publish it: ", d.commandLine("publish", shellWord(design.ID)))
	default:
		d.out.Say(design.Name, " is ", design.Status, ". To go on: ", here(`"…"`))
	}
}
