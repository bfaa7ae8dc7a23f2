package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/trigger"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A PublicForm is all that anyone may see of a workflow with a form trigger.
type PublicForm struct {
	Name, Description string
	Fields            []FormField
	Values            map[string]any // that its inputs start with
	Redirects         bool           // its answer may lead to another site
}

// Form returns a published form.
func (t Triggers) Form(ctx context.Context, name string) (*PublicForm, error) {
	_, w, err := t.engine.public(ctx, name, workflow.Form)
	if err != nil {
		return nil, err
	}
	return publicForm(w), nil
}

func publicForm(w *workflow.Workflow) *PublicForm {
	redirects := slices.ContainsFunc(w.Responses(), func(r *workflow.Respond) bool { return r.Redirect != nil })
	form := &PublicForm{w.Name, w.Description, FormFields(w), map[string]any{}, redirects}
	for _, f := range form.Fields {
		form.Values[f.Name] = f.Default
	}
	return form
}

// An Upload is a file that someone has sent.
type Upload struct {
	Name    string
	ID      string // its store.ContentID
	Content *io.SectionReader
}

// A Submission is a form as someone has filled it in.
type Submission struct {
	Typed map[string][]string
	Files map[string][]Upload
	// Copy tells apart the copies of the page. One copy sent twice with the same values starts one run.
	Copy string
	Spam bool // it was filled in where no person would
}

// Mistakes say what is wrong with a submission, by field.
type Mistakes map[string]string

func (m Mistakes) Error() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		lines = append(lines, name+": "+m[name])
	}
	return strings.Join(lines, "\n")
}

// Unwrap gives the error its code.
func (Mistakes) Unwrap() error { return invalid("the form has mistakes") }

// Submit starts a run for a submitted form. Its sender is to learn nothing of the run but its Visit.
func (t Triggers) Submit(ctx context.Context, name string, in Submission) (*Accepted, error) {
	launch, w, err := t.engine.public(ctx, name, workflow.Form)
	if err != nil {
		return nil, err
	}
	if in.Spam {
		t.engine.Snapshot().keeper.Refused(ctx, launch.Workflow, errors.New("a submission filled in the field that people do not see, and was dropped as spam"))
		return &Accepted{}, nil
	}
	given, mistakes := t.engine.Snapshot().readSubmission(FormFields(w), in)
	if len(mistakes) > 0 {
		return nil, mistakes
	}
	if launch.Start, err = t.engine.Snapshot().opening(w, given, nil); err != nil {
		return nil, err
	}
	if w.KeepsVisitor() {
		launch.Start.Visitor, launch.Start.Secret = true, rand.Text()
	}
	if in.Copy != "" {
		launch.Key = trigger.Key(launch.Workflow, "form", in.Copy, store.Digest(value.Encode(launch.Start.Fields)))
	}
	for _, file := range slices.Concat(slices.Collect(maps.Values(in.Files))...) {
		if err := t.engine.Store.StageFile(ctx, file.ID, file.Content); err != nil {
			return nil, err
		}
	}
	id, err := t.engine.acceptPost(ctx, w, launch)
	return &Accepted{ID: id, program: launch.Program, keyed: launch.Key != ""}, err
}

// readSubmission stores nothing, so that a refused submission leaves no file behind.
func (s *Snapshot) readSubmission(fields []FormField, in Submission) (Values, Mistakes) {
	given, mistakes := Values{Input: map[string]any{}, Typed: map[string][]string{}}, Mistakes{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(in.Typed)), maps.Keys(in.Files)) {
		if !slices.ContainsFunc(fields, func(f FormField) bool { return f.Name == name }) {
			mistakes[fmt.Sprintf("%.80s", name)] = "the form has no such field"
		}
	}
	for _, f := range fields {
		typed := slices.DeleteFunc(slices.Clone(in.Typed[f.Name]), func(text string) bool { return strings.TrimSpace(text) == "" })
		files := in.Files[f.Name]
		var err error
		switch {
		case len(typed)+len(files) == 0:
			if f.Required {
				err = errors.New("this is required")
			}
		case f.Type == value.File && len(typed) == 0:
			given.Input[f.Name], err = s.uploads(f.Field, files)
		case f.Type == value.File:
			err = errors.New("this takes a file")
		case len(files) > 0:
			err = errors.New("this takes no file")
		default:
			given.Typed[f.Name] = typed
			_, err = s.read(f.Field, nil, typed, new(map[string][]byte))
		}
		if err != nil {
			mistakes[f.Name] = err.Error()
		}
	}
	return given, mistakes
}

func (s *Snapshot) uploads(field *value.Field, files []Upload) (any, error) {
	list := make([]any, len(files))
	for i, file := range files {
		if err := fault.WithinLimit(file.Name, int(file.Content.Size()), s.Config.Limits.FileBytes); err != nil {
			return nil, err
		}
		list[i] = file
	}
	switch {
	case field.Collect:
		return list, nil
	case len(list) > 1:
		return nil, errors.New("this takes one file")
	}
	return list[0], nil
}
