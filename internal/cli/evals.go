package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
)

func evalsCommand(e *env) *cobra.Command {
	report := &evalReport{env: e}
	byID := func(id string) app.Identified { return app.Identified{ID: id} }
	show := command("show ID", "Show an evaluation's report so far", func(ctx context.Context, args []string) error {
		evaluation, err := call(ctx, e, api.Evaluation, app.EvaluationInput{ID: args[0]})
		if err != nil {
			return err
		}
		return report.show(ctx, evaluation)
	})
	resume := command("resume ID", "Run the cases that have no score, after a crash, a cancellation or an outage", func(ctx context.Context, args []string) error {
		evaluation, err := call(ctx, e, api.ResumeEvaluation, byID(args[0]))
		if err != nil {
			return err
		}
		return report.follow(ctx, evaluation)
	})
	return group("evals", "List, show, resume, cancel and delete evaluations", listEvalsCommand(e), report.on(show), report.on(resume),
		change(e, "cancel ID", "End an evaluation, and keep its scores so far", "Evaluation %s has ended.", api.CancelEvaluation, byID),
		change(e, "delete ID", "Delete an evaluation and its runs", "Deleted evaluation %s.", api.RemoveEvaluation, byID))
}

func listEvalsCommand(e *env) *cobra.Command {
	var in app.EvaluationsInput
	cmd := command("list", "List evaluations, newest first", func(ctx context.Context, _ []string) error {
		return listAll(ctx, e, api.Evaluations, func(page app.Page) app.EvaluationsInput { in.Page = page; return in }, "evaluations",
			func(l *app.EvaluationList) ([]*app.Evaluation, string) { return l.Evaluations, l.Next },
			func(v *app.Evaluation) screen.Line {
				var results []string
				for _, r := range v.Results {
					results = append(results, fmt.Sprintf("%s %d/%d", resultName(v, r), r.Passed, r.Cases))
				}
				return screen.Line{v.ID, v.Workflow, evalStatus(v), humanize.Time(v.StartedAt), screen.Dim(strings.Join(results, ", "))}
			})
	})
	cmd.Flags().StringVar(&in.Workflow, "workflow", "", "only those of the workflow `NAME`")
	return cmd
}
