package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/engine"
	"pawl/internal/evaluation"
	"pawl/internal/fault"
	"pawl/internal/workflow"
)

func evalCommand(e *env) *cobra.Command {
	var in app.EvaluateInput
	var cases string
	var versions []string
	report := &evalReport{env: e}
	cmd := command("eval FILE|NAME", "Measure how often real models get a workflow right", func(ctx context.Context, args []string) (err error) {
		for _, version := range versions {
			number, err := strconv.Atoi(strings.TrimPrefix(version, "v"))
			if version != "draft" && (err != nil || number < 1) {
				return fault.New(fault.Invalid, "--version takes a version's number or draft, not %q", version)
			}
			in.Versions = append(in.Versions, number)
		}
		if !isFile(args[0]) {
			in.Workflow = args[0]
		} else if in.Source, err = e.readSource(ctx, args[0]); err != nil {
			return err
		} else {
			e.keepData()
		}
		if cases != "" {
			if err := e.attachCases(ctx, &in, cases); err != nil {
				return err
			}
		}
		started, err := call(ctx, e, api.Evaluate, in)
		if err != nil {
			return err
		}
		return report.follow(ctx, started)
	})
	cmd.Example = "  pawl eval refund.yaml --cases cases.csv --model default --model local --pass 0.9\n  pawl eval refund --from-runs 200 --version 3 --version draft"
	cmd.Flags().StringVar(&cases, "cases", "", "read the cases from a CSV, XLSX or test `FILE`")
	cmd.Flags().IntVar(&in.FromRuns, "from-runs", 0, "make the cases from the newest `N` runs in which people decided a call")
	cmd.Flags().StringArrayVar(&in.Models, "model", nil, "try the model `NAME` in every step; repeat it to compare")
	cmd.Flags().StringArrayVar(&versions, "version", nil, "try this `NUMBER` of a stored workflow, or draft; repeat it to compare (default draft)")
	cmd.Flags().StringVar(&in.Judge, "judge", "", "the model `NAME` that grades criteria in words (by default the one named default)")
	cmd.MarkFlagsOneRequired("cases", "from-runs")
	cmd.MarkFlagsMutuallyExclusive("cases", "from-runs")
	return report.on(cmd)
}

// attachCases reads the cases here too, to learn which files they name. Those lie beside them, where a server cannot look.
func (e *env) attachCases(ctx context.Context, in *app.EvaluateInput, file string) error {
	data, err := e.readBytes(ctx, file)
	if err != nil {
		return err
	}
	in.Cases = &evaluation.File{Name: filepath.Base(displayName(file)), Content: data}
	versions, err := e.evaluated(ctx, in)
	if err != nil {
		return err
	}
	read := func(name string) ([]byte, error) {
		at := slices.IndexFunc(in.Files, func(f evaluation.File) bool { return f.Name == name })
		if at >= 0 {
			return in.Files[at].Content, nil
		}
		data, err := e.readBytes(ctx, within(filepath.Dir(file), name))
		if err == nil {
			in.Files = append(in.Files, evaluation.File{Name: name, Content: append([]byte{}, data...)})
		}
		return data, err
	}
	set, err := evaluation.Read(displayName(file), data, engine.FormOf(versions...), read)
	if err == nil {
		_, err = engine.TrialOf(set, read)
	}
	return err
}

// evaluated returns the definitions that an evaluation is of.
func (e *env) evaluated(ctx context.Context, in *app.EvaluateInput) (versions []*workflow.Workflow, _ error) {
	if in.Workflow == "" {
		definition, err := e.parse(in.Source)
		return []*workflow.Workflow{definition}, err
	}
	numbers := in.Versions
	if numbers == nil {
		numbers = []int{0}
	}
	for _, number := range numbers {
		stored, err := call(ctx, e, api.Workflow, app.WorkflowInput{Name: in.Workflow, Version: number})
		if err != nil {
			return nil, err
		}
		if stored.Source == "" {
			return nil, fault.New(fault.Forbidden, "an evaluation takes the role developer")
		}
		definition, err := e.parse(app.Source{File: stored.ID + ".yaml", Source: stored.Source})
		if err != nil {
			return nil, err
		}
		versions = append(versions, definition)
	}
	return versions, nil
}
