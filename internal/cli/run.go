package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/value"
)

type runFlags struct {
	sets        []string
	input, mail string
	draft       bool
}

// on adds the flags that give values.
func (flags *runFlags) on(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&flags.sets, "set", nil, "give a field a value, as `FIELD=VALUE`; a file field takes a path")
	cmd.Flags().StringVar(&flags.input, "input", "", "read fields from a JSON `FILE`")
	cmd.Flags().StringVar(&flags.mail, "mail", "", "start from a saved mail, a .eml `FILE`")
}

func runCommand(e *env) *cobra.Command {
	var flags runFlags
	s := &runSession{env: e}
	cmd := command("run FILE|NAME", "Run a workflow file, a plan file or a published workflow", func(ctx context.Context, args []string) error {
		start := s.startStored
		if isFile(args[0]) {
			start = s.startFile
		}
		run, err := start(ctx, args[0], flags)
		if err != nil {
			return err
		}
		return s.with(ctx, run)
	})
	cmd.Example = "  pawl run refund.yaml --mail refund.eml\n  pawl run review.yaml --set change=patch.diff --json"
	flags.on(cmd)
	cmd.Flags().BoolVar(&flags.draft, "draft", false, "make a test run of the draft, or of the file: it writes nothing")
	return s.on(cmd)
}

func (s *runSession) startFile(ctx context.Context, file string, flags runFlags) (_ *machine.Run, err error) {
	in := app.StartInput{Trial: engine.Trial{Test: flags.draft}, Wait: s.first()}
	if in.Source, err = s.readSource(ctx, file); err != nil {
		return nil, err
	}
	s.keepData()
	form, err := s.checkedForm(ctx, in.Source)
	if err != nil {
		return nil, err
	}
	if in.Values, in.Mail, err = s.given(ctx, flags, form); err != nil {
		return nil, err
	}
	s.noteDemo(ctx, toolNames(s.definition))
	return call(ctx, s.env, api.Start, in)
}

func (s *runSession) startStored(ctx context.Context, name string, flags runFlags) (*machine.Run, error) {
	stored, err := call(ctx, s.env, api.Workflow, app.WorkflowInput{Name: name})
	if fault.CodeOf(err) == fault.NotFound {
		err = fault.New(fault.NotFound, "there is no file or workflow %s", name)
	}
	if err == nil && flags.draft {
		stored.Form, err = s.checkedForm(ctx, app.Source{File: stored.ID + ".yaml", Source: stored.Source})
	}
	if err != nil {
		return nil, err
	}
	in := app.RunWorkflowInput{Name: name, Trial: engine.Trial{Test: flags.draft}, Wait: s.first()}
	if in.Values, in.Mail, err = s.given(ctx, flags, stored.Form); err != nil {
		return nil, err
	}
	return call(ctx, s.env, api.RunWorkflow, in)
}

// checkedForm shows a workflow's warnings, and returns its form.
func (s *runSession) checkedForm(ctx context.Context, source app.Source) ([]engine.FormField, error) {
	checked, err := call(ctx, s.env, api.Check, source)
	if err != nil {
		return nil, err
	}
	if !checked.OK() {
		return nil, &engine.Unfit{Diagnostics: checked.Diagnostics}
	}
	aboutPublishing := func(p engine.Problem) bool { return p.Code == engine.CodeUnpublishable }
	s.log.Print(diagnosticLines(slices.DeleteFunc(checked.Diagnostics, aboutPublishing))...)
	if _, err = s.config(); err == nil {
		s.definition, err = s.parse(source)
	}
	return checked.Form, err
}

// given reads what the flags give a start.
func (e *env) given(ctx context.Context, flags runFlags, form []engine.FormField) (values engine.Values, mail []byte, err error) {
	takesMail := slices.ContainsFunc(form, func(f engine.FormField) bool { return f.Name == "message_id" && !f.Required })
	if takesMail && flags.mail+flags.input == "" && len(flags.sets) == 0 {
		e.note(screen.Warn("This run has no mail to read."), " Give it a saved one with --mail FILE.eml.")
	}
	if values, mail, err = e.fromFlags(ctx, flags, form); err == nil {
		err = e.askMissing(ctx, values, form)
	}
	return values, mail, err
}

func (e *env) fromFlags(ctx context.Context, flags runFlags, form []engine.FormField) (values engine.Values, mail []byte, err error) {
	if flags.input != "" {
		values.Input, err = e.readInput(ctx, flags.input)
	}
	if err == nil && flags.mail != "" {
		mail, err = e.readBytes(ctx, flags.mail)
	}
	if err == nil {
		values, err = e.values(ctx, values.Input, flags.sets, form)
	}
	return values, mail, err
}

// askMissing asks for the required fields that have no value yet, if there is somebody to ask.
func (e *env) askMissing(ctx context.Context, values engine.Values, form []engine.FormField) error {
	keyboard := e.keyboard()
	payload, _ := values.Input["payload"].(map[string]any) // a webhook's form is filled from it
	for _, field := range form {
		for keyboard != nil && field.Required && values.Input[field.Name] == nil && values.Typed[field.Name] == nil && payload[field.Name] == nil {
			text, err := keyboard.Ask(ctx, screen.Bold(field.Name), screen.Dim(" ("+fieldHint(field.Field)+")"), ": ")
			if errors.Is(err, io.EOF) {
				return nil // the start then names all that is missing
			} else if err != nil {
				return err
			}
			if text == "" {
				continue
			}
			if field.Type != value.File {
				_, err = field.ParseTyped(text)
			}
			if err == nil {
				err = e.give(ctx, values, field, text)
			}
			if err != nil {
				e.note(screen.Bad(err.Error()))
			}
		}
	}
	return nil
}

func fieldHint(field *value.Field) string {
	hint := string(field.Type)
	switch field.Type {
	case value.Choice:
		hint = strings.Join(field.Options, ", ")
	case value.Boolean:
		hint = "yes or no"
	case value.File:
		hint = "a file's path"
	}
	return strings.TrimPrefix(strings.TrimSuffix(field.Description, ".")+"; "+hint, "; ")
}
