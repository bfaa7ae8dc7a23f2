package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/evaluation"
	"pawl/internal/store"
	"pawl/internal/value"
)

// An evalReport follows an evaluation, shows its results and turns them into an exit status.
type evalReport struct {
	*env
	pass float64
	all  bool
}

func (r *evalReport) on(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Func("pass", "exit 1 if any model passes less than this `SHARE` of the cases, such as 0.9 or 90%", func(text string) (err error) {
		number, percent := strings.CutSuffix(text, "%")
		if r.pass, err = strconv.ParseFloat(number, 64); percent {
			r.pass /= 100
		}
		if within := r.pass >= 0 && r.pass <= 1; err != nil || !within {
			return errors.New("give a share from 0 to 1, such as 0.9, or a percentage such as 90%")
		}
		return nil
	})
	cmd.Flags().BoolVar(&r.all, "all", false, "list every case that failed, and not only the first few")
	return cmd
}

func (r *evalReport) resumeCommand(v *app.Evaluation) screen.Accent {
	if r.pass > 0 {
		return r.commandLine("evals", "resume", v.ID, "--pass", fmt.Sprint(r.pass))
	}
	return r.commandLine("evals", "resume", v.ID)
}

func underWay(v *app.Evaluation) bool {
	return v.Status == store.EvaluationRunning || v.Status == app.Interrupted
}

func (r *evalReport) follow(ctx context.Context, v *app.Evaluation) error {
	if underWay(v) {
		r.note("Evaluation ", screen.Bold(v.ID), ". If this is interrupted, go on with ", r.resumeCommand(v))
	}
	for said := time.Now(); underWay(v) && ctx.Err() == nil; {
		if progress := fmt.Sprintf("%d of %d done", v.Done, v.Total); r.log.Animated() {
			r.log.Live(screen.Line{screen.Dim(progress)})
		} else if time.Since(said) > 10*time.Second {
			said = time.Now()
			r.note(progress)
		}
		next, err := call(ctx, r.env, api.Evaluation, app.EvaluationInput{ID: v.ID, Wait: app.Wait{For: value.Duration(10 * time.Second), After: v.Done}})
		if err != nil {
			return err
		}
		v = next
	}
	if r.log.Live(); ctx.Err() != nil {
		return ctx.Err()
	}
	if !v.Complete {
		r.status = exitFailed
	}
	return r.show(ctx, v)
}

func (r *evalReport) show(ctx context.Context, v *app.Evaluation) error {
	lines := []screen.Line{{screen.Bold(v.Workflow), screen.Dim(" · evaluation " + v.ID + " · "), evalStatus(v)}, {}}
	lines = append(lines, resultTable(v)...)
	if !r.json {
		cases, _, err := collect(ctx, r.env, api.EvaluationCases, 0, func(page app.Page) app.CasesInput { return app.CasesInput{ID: v.ID, Page: page} },
			func(l *app.CaseList) ([]app.ScoredCase, string) { return l.Cases, l.Next })
		if err != nil {
			return err
		}
		lines = append(lines, r.missedLines(v, cases)...)
	}
	err := r.print(v, func() { r.out.Print(lines...) })
	for _, result := range v.Results {
		if result.Unscored > 0 {
			r.warn(fmt.Sprintf("%s: %s could not be scored, and count neither way: %s", resultName(v, result), english.Plural(result.Unscored, "case", ""), result.Problem))
		}
		if result.Cases > 0 && result.Share.Share < r.pass {
			r.status = exitFailed
			r.note(screen.Bad(resultName(v, result)), fmt.Sprintf(" passed %d of %d, which is under %.4g%%.", result.Passed, result.Cases, r.pass*100))
		}
	}
	if !v.Complete && r.pass > 0 {
		r.status = exitFailed
	}
	if !v.Complete && v.Status != store.EvaluationRunning {
		r.note("Run the cases that have no score with ", r.resumeCommand(v))
	}
	return err
}

func evalStatus(v *app.Evaluation) string {
	switch {
	case v.Complete:
		return v.Status
	case v.Status == store.EvaluationFinished:
		return "finished with unscored cases"
	}
	return fmt.Sprintf("%s at %d of %d", v.Status, v.Done, v.Total)
}

// resultName names the version only where that tells results apart.
func resultName(v *app.Evaluation, r evaluation.Result) string {
	if slices.ContainsFunc(v.Results, func(other evaluation.Result) bool { return other.Version != 0 }) {
		return r.Model + " on " + r.Text()
	}
	return r.Model
}

func resultTable(v *app.Evaluation) []screen.Line {
	row := func(name any, s evaluation.Share, more ...any) screen.Line {
		share, interval := "–", "–"
		if s.Cases > 0 {
			share, interval = fmt.Sprintf("%.0f%%", s.Share*100), fmt.Sprintf("%.0f–%.0f%%", s.Interval[0]*100, s.Interval[1]*100)
		}
		return append(screen.Line{name, fmt.Sprintf("%d/%d", s.Passed, s.Cases), share, interval}, more...)
	}
	graded := func(s evaluation.Share) screen.Dim {
		if s.ModelGraded == 0 {
			return ""
		}
		return screen.Dim(fmt.Sprintf("%d model-graded by %s", s.ModelGraded, v.Judge))
	}
	lines := []screen.Line{{screen.Dim("MODEL"), screen.Dim("PASSED"), screen.Dim("SHARE"), screen.Dim("95% INTERVAL"), screen.Dim("TIME AND COST")}}
	for _, r := range v.Results {
		took := fmt.Sprintf("%.1fs a case", r.Seconds/float64(max(r.Cases, 1))) + usageText(r.Usage)
		lines = append(lines, row(screen.Bold(resultName(v, r)), r.Share, took))
		for _, part := range r.Fields {
			lines = append(lines, row("  "+part.Name, part.Share, graded(part.Share)))
		}
		if r.JudgeUsage.Calls > 0 {
			lines = append(lines, screen.Line{"", "", "", "", screen.Dim("grading" + usageText(r.JudgeUsage))})
		}
	}
	return screen.Table(lines)
}

// missedLines lists the cases that failed.
func (r *evalReport) missedLines(v *app.Evaluation, cases []app.ScoredCase) (lines []screen.Line) {
	const few = 10
	missed := 0
	for _, c := range cases {
		for _, score := range c.Scores {
			if score.Outcome != evaluation.Failed {
				continue
			}
			if missed++; missed > few && !r.all {
				continue
			}
			lines = append(lines, screen.Line{screen.Bad("FAIL "), screen.Bold(c.Name), screen.Dim("  " + resultName(v, v.Results[score.Result]) + " · run " + score.Run)})
			for _, check := range score.Checks {
				for _, failure := range check.Failures {
					lines = append(lines, screen.Line{"     ", screen.Margin("     "), failure})
				}
			}
		}
	}
	if missed > few && !r.all {
		lines = append(lines, screen.Line{"and ", missed - few, " more: ", r.commandLine("evals", "show", v.ID, "--all")})
	}
	if missed > 0 {
		lines = slices.Insert(lines, 0, screen.Line{})
	}
	return lines
}
