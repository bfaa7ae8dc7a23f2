package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/trial"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func testCommand(e *env) *cobra.Command {
	var junit, only, from string
	cmd := command("test [FILE…]", "Run the tests in *.test.yaml files, by default all below this folder", func(ctx context.Context, args []string) error {
		if from != "" {
			return e.saveAsTest(ctx, from)
		}
		files, err := testFiles(args)
		if err != nil {
			return err
		}
		report := trial.Report{Tests: []trial.Result{}}
		record := func(result trial.Result) {
			if report.Add(result); !e.json {
				e.out.Print(resultLines(result)...)
			}
		}
		for _, file := range files {
			if err := e.testFile(ctx, file, only, record); err != nil {
				return err
			}
		}
		if len(report.Tests) == 0 {
			return fault.New(fault.NotFound, "no test has %q in its name", only)
		}
		if junit != "" {
			if err := os.WriteFile(junit, report.JUnit(), 0o644); err != nil {
				return fault.New(fault.Invalid, "write the JUnit report: %v", err)
			}
		}
		if report.Failed > 0 {
			e.status = max(e.status, exitFailed)
		}
		return e.print(report, func() { e.out.Say(report.Passed, " passed, ", report.Failed, " failed") })
	})
	cmd.Example = "  pawl test refund.test.yaml --junit report.xml\n  pawl test --from RUN > refund.saved.test.yaml"
	cmd.Flags().StringVar(&junit, "junit", "", "also write a JUnit report to this `FILE`")
	cmd.Flags().StringVar(&only, "name", "", "only tests with this `TEXT` in their name")
	cmd.Flags().StringVar(&from, "from", "", "print a finished `RUN` as a test file, and run nothing")
	return cmd
}

func (e *env) saveAsTest(ctx context.Context, run string) error {
	saved, err := call(ctx, e, api.SaveAsTest, app.Identified{ID: run})
	if err != nil {
		return err
	}
	return e.print(saved, func() { e.out.File(saved.Source) })
}

// testFiles takes test files, workflows that have one beside them, and folders.
func testFiles(args []string) (files []string, err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	for _, root := range args {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fault.New(fault.Invalid, "%v", err)
			case entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
				return fs.SkipDir
			case entry.IsDir():
			case trial.Stem(path) != "":
				files = append(files, path)
			case path == root:
				files = append(files, testsOf(path)...)
			}
			return nil
		}))
	}
	if err == nil && len(files) == 0 {
		err = fault.New(fault.NotFound, "there is no *%s file for %s; pawl test --from RUN writes one from a run", trial.Suffix, strings.Join(args, ", "))
	}
	slices.Sort(files)
	return slices.Compact(files), err // `pawl test *.yaml` names each twice
}

func (e *env) readSuite(ctx context.Context, file string) (*trial.Suite, error) {
	text, err := e.readText(ctx, file)
	if err != nil {
		return nil, err
	}
	return trial.Read(file, []byte(text))
}

// A subject is the workflow that a file's tests run.
type subject struct {
	source  app.Source
	fields  map[string]*value.Field
	catalog []*tool.Spec
	dir     string // which the tests' paths start from
}

func (e *env) subjectOf(ctx context.Context, file string, suite *trial.Suite) (s subject, err error) {
	s.dir = filepath.Dir(file)
	if s.source, err = e.readSource(ctx, workflowOf(file, suite)); err != nil {
		return s, err
	}
	definition, err := e.parse(s.source)
	if err != nil {
		return s, err
	}
	s.fields = definition.Fields
	for _, name := range suite.Catalog {
		tools, err := e.readCatalog(ctx, within(s.dir, name))
		if err != nil {
			return s, err
		}
		s.catalog = append(s.catalog, tools...)
	}
	return s, nil
}

func (e *env) readCatalog(ctx context.Context, file string) ([]*tool.Spec, error) {
	text, err := e.readText(ctx, file)
	if err != nil {
		return nil, err
	}
	return engine.ReadCatalog(file, []byte(text))
}

// testFile reports a file or workflow that is wrong as one failed test, so that the others still run.
func (e *env) testFile(ctx context.Context, file, only string, record func(trial.Result)) error {
	err := e.testSuite(ctx, file, only, record)
	failures := []string{}
	if unfit, ok := errors.AsType[*engine.Unfit](err); ok {
		for _, p := range unfit.Diagnostics {
			if p.Severity == workflow.Error {
				failures = append(failures, fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message))
			}
		}
	} else if fault.CodeOf(err) == fault.Invalid {
		failures, e.status = strings.Split(err.Error(), "\n"), exitInvalid
	} else {
		return err
	}
	record(trial.Result{File: file, Line: 1, Name: "the file cannot run", Failures: failures})
	return nil
}

func (e *env) testSuite(ctx context.Context, file, only string, record func(trial.Result)) error {
	suite, err := e.readSuite(ctx, file)
	if err != nil {
		return err
	}
	under, err := e.subjectOf(ctx, file, suite)
	if err != nil {
		return err
	}
	for _, test := range suite.Tests {
		if !strings.Contains(test.Name, only) {
			continue
		}
		if test.Judge != "" {
			e.warn(test.Name + ": its judge is left out, since only pawl eval grades one")
		}
		result, began := trial.Result{File: file, Line: test.Line, Name: test.Name}, time.Now()
		result.Run, result.Failures, err = e.runTest(ctx, under, test)
		if _, unfit := errors.AsType[*engine.Unfit](err); !unfit && fault.CodeOf(err) == fault.Invalid {
			result.Failures = []string{err.Error()} // its own input or mocks
		} else if err != nil {
			return err
		}
		result.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
		record(result)
	}
	return nil
}

func workflowOf(file string, suite *trial.Suite) string {
	if suite.Workflow != "" {
		return within(filepath.Dir(file), suite.Workflow)
	}
	stem := trial.Stem(file)
	for _, name := range []string{stem, withoutExtension(stem)} { // refund.late.test.yaml tests refund.yaml too
		for _, extension := range []string{".yaml", ".yml", ".json"} {
			if _, err := os.Stat(name + extension); err == nil {
				return name + extension
			}
		}
	}
	return stem + ".yaml"
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// testsOf returns the test files beside a workflow.
func testsOf(workflowFile string) (files []string) {
	dir := filepath.Dir(workflowFile)
	entries, _ := os.ReadDir(dir) // one that cannot be read has none
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if trial.Stem(file) != "" && workflowOf(file, &trial.Suite{}) == filepath.Clean(workflowFile) {
			files = append(files, file)
		}
	}
	return files
}

// startOf reads the files that a test names.
func (e *env) startOf(ctx context.Context, under subject, test *trial.Test) (app.StartInput, error) {
	mail, err := test.LoadFiles(under.fields, func(path string) ([]byte, error) { return e.readBytes(ctx, within(under.dir, path)) })
	return app.StartInput{
		Source: under.source, Values: engine.Values{Input: test.Input}, Mail: mail,
		Trial: engine.Trial{Test: true, Mocks: &test.Mocks, Catalog: under.catalog, Course: test.Course},
	}, err
}

func (e *env) runTest(ctx context.Context, under subject, test *trial.Test) (id string, failures []string, err error) {
	in, err := e.startOf(ctx, under, test)
	if err = cmp.Or(err, test.Expect.Fit(under.fields)); err != nil {
		return "", nil, err
	}
	wait := app.Wait{For: value.Duration(soon)}
	in.Wait = wait
	run, err := call(ctx, e, api.Start, in)
	// A step without a mock asks the real model, which may be slow or have to be tried again.
	for err == nil && ctx.Err() == nil && !run.AtCeiling && (run.Status == journal.Running || !run.WakesAt.IsZero()) {
		wait.After = run.Events
		run, err = call(ctx, e, api.Run, app.RunInput{ID: run.ID, Wait: wait})
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", nil, err
	}
	if err := e.whole(ctx, run); err != nil {
		return "", nil, err
	}
	effects, err := call(ctx, e, api.Effects, app.Identified{ID: run.ID})
	if err != nil {
		return "", nil, err
	}
	if !run.Status.Ended() {
		_, err = call(ctx, e, api.Stop, app.RunInput{ID: run.ID})
	}
	return run.ID, test.Expect.Verify(run, effects.Calls, effects.Requests), err
}

func resultLines(r trial.Result) []screen.Line {
	if len(r.Failures) == 0 {
		return []screen.Line{{screen.Good("ok   "), r.Name, screen.Dim("  " + r.File)}}
	}
	lines := []screen.Line{{screen.Bad("FAIL "), screen.Bold(r.Name), screen.Dim("  " + r.Place())}}
	for _, failure := range r.Failures {
		lines = append(lines, screen.Line{"     ", screen.Margin("     "), failure})
	}
	return lines
}

// within returns the file that a test file in dir names, which may have been written on Windows.
func within(dir, name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
