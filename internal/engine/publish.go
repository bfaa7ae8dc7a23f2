package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/machine"
	"pawl/internal/service/mail"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// CodeUnpublishable is the code of a warning that does not concern a run of the file.
const CodeUnpublishable = "unpublishable"

// An obstacle is something that a file may have, and a published workflow may not.
type obstacle struct {
	at  workflow.Path
	err error
}

// Publishable refuses what a file may do and a published workflow may not. What its trigger lacks
// is for Triggers.Cursor to say.
func (e *Engine) Publishable(program *machine.Program) error {
	if found := e.obstacles(program); len(found) > 0 {
		return found[0].err
	}
	return nil
}

// Unpublishable warns of all for which a workflow that passes check would not be published. These
// are no errors, since its file can still be run.
func (e *Engine) Unpublishable(ctx context.Context, doc *workflow.Document, program *machine.Program) []Problem {
	var warnings []workflow.Diagnostic
	for _, o := range e.allObstacles(ctx, program) {
		warnings = append(warnings, warning(doc, o.at, CodeUnpublishable, "it cannot be published yet: "+e.secrets.Redact(o.err.Error())))
	}
	return append(Problems(doc, warnings), e.Unwatchable(ctx, doc)...)
}

// Obstacles says the same as Unpublishable, in a sentence each.
func (e *Engine) Obstacles(ctx context.Context, program *machine.Program) (reasons []string) {
	for _, o := range e.allObstacles(ctx, program) {
		reasons = append(reasons, e.secrets.Redact(o.err.Error()))
	}
	return reasons
}

func (e *Engine) allObstacles(ctx context.Context, program *machine.Program) []obstacle {
	found := e.obstacles(program)
	if err := e.triggerLacks(ctx, e.Snapshot(), program.Workflow); err != nil {
		found = append(found, obstacle{workflow.Path{"trigger"}, err})
	}
	return found
}

// Unwatchable warns of each name in a failure trigger that no workflow has. One may have it later.
func (e *Engine) Unwatchable(ctx context.Context, doc *workflow.Document) []Problem {
	var warnings []workflow.Diagnostic
	for i, name := range doc.Workflow.Trigger.Workflows {
		if _, err := e.Store.Workflows.Get(ctx, name, true); fault.CodeOf(err) == fault.NotFound {
			warnings = append(warnings, warning(doc, workflow.Path{"trigger", "workflows", i}, "no-workflow", "no workflow is named "+value.Brief(name)+"; mend the name, or publish that workflow"))
		}
	}
	return Problems(doc, warnings)
}

func warning(doc *workflow.Document, at workflow.Path, code, message string) workflow.Diagnostic {
	d := workflow.Diagnostic{Severity: workflow.Warning, Code: code, File: doc.File, Message: message}
	d.Line, d.Column = doc.Position(at)
	return d
}

func (e *Engine) obstacles(program *machine.Program) (found []obstacle) {
	w := program.Workflow
	var visit func(at workflow.Path, steps []*workflow.Step)
	visit = func(at workflow.Path, steps []*workflow.Step) {
		for _, step := range steps {
			at := append(slices.Clip(at), step.ID)
			if step.Confirm != nil && step.Confirm.Skip != "" {
				found = append(found, obstacle{append(at, "skip"), invalid("step %s has skip, which decides without asking: remove it to publish", step.ID)})
			}
			visit(append(slices.Clip(at), step.Kind().Nests()), step.Contents().Children())
		}
	}
	visit(workflow.Path{"steps"}, w.Steps)
	for _, flow := range w.Flows {
		visit(workflow.Path{"flows", flow.Name, "steps"}, flow.Steps)
	}
	for name, spec := range program.Tools {
		if spec.Demo && !e.InDemo() && strings.HasPrefix(name, mail.Name+".") {
			found = append(found, obstacle{workflow.Path{"steps"}, invalid("the workflow sends mail, and there is no account to send it: connect one, or add services.mail to pawl.yaml")})
			break
		}
	}
	found = append(found, obstacle{workflow.Path{"name"}, CheckName(w.Name)}, obstacle{workflow.Path{"trigger", "by"}, keepsCalledClosed(w.Trigger, program)})
	return slices.DeleteFunc(found, func(o obstacle) bool { return o.err == nil })
}

// keepsCalledClosed refuses a workflow through which people could start another whose `by` leaves them out.
func keepsCalledClosed(t workflow.Trigger, program *machine.Program) error {
	for _, name := range slices.Sorted(maps.Keys(program.Called)) {
		called := program.Called[name]
		if inner := called.Workflow.Trigger; len(inner.By) > 0 && !t.Within(inner.By) {
			return invalid("%s is only for %s, and more people could start it through this workflow: name only those in trigger.by here, or do not call it",
				name, strings.Join(inner.By, ", "))
		}
		if err := keepsCalledClosed(t, called); err != nil {
			return err
		}
	}
	return nil
}
