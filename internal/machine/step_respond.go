package machine

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pawl/internal/journal"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

func init() {
	works[workflow.RespondKind] = func(p *pass) work { return respond{instant{p}} }
}

// headerBytes bounds a response's headers and its redirect. A proxy in front may take no more than 4 kB in all.
const headerBytes = 3000

// mostAttachments is how many files one response may show.
const mostAttachments = 20

type respond struct{ instant }

func (r respond) apply(e journal.Event) {
	if ended, ok := e.Body.(*journal.StepEnded); ok && ended.Response != nil {
		r.m.response = ended.Response
	}
}

// advance does nothing once the run has answered, or in a called workflow, whose caller is a step.
func (r respond) advance() {
	ended := &journal.StepEnded{Status: journal.Succeeded, Next: r.step.Next}
	if r.m.response == nil && r.chain.program == r.m.program {
		var err error
		if ended.Response, err = r.compose(r.step.Respond); err != nil {
			r.fail(failure(codeExpression, "%v", err))
			return
		}
		if failed := r.m.fits("the body", ended.Response.Body); failed != nil {
			r.fail(failed)
			return
		}
	}
	r.emit(ended)
}

func (r respond) compose(step *workflow.Respond) (response *journal.Response, err error) {
	response = &journal.Response{Status: 200}
	if response.Headers, err = r.headers(step.Headers); err != nil {
		return nil, err
	}
	if step.Body != nil {
		if err := r.addBody(response); err != nil {
			return nil, fmt.Errorf("body: %w", err)
		}
	}
	if step.Files != nil {
		if response.Files, err = r.files(); err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
	}
	if step.Redirect != nil {
		v, _, err := step.Redirect.EvalURL(r.env().in("", "redirect"))
		if err == nil {
			response.Redirect, err = workflow.RedirectAddress(v)
		}
		if err != nil {
			return nil, fmt.Errorf("redirect: %w", err)
		}
		response.Status = 303
	}
	if step.Status != nil {
		v, _, err := step.Status.Eval(r.env().in("", "status"))
		if err == nil {
			response.Status, err = workflow.ResponseStatus(v, response.Body != nil || response.File != nil, step.Redirect != nil)
		}
		if err != nil {
			return nil, fmt.Errorf("status: %w", err)
		}
	}
	size := len(response.Redirect)
	for name, text := range response.Headers {
		size += len(name) + len(text)
	}
	if size > headerBytes {
		return nil, fmt.Errorf("the headers and the redirect would have %d bytes; the limit is %d", size, headerBytes)
	}
	return response, nil
}

// headers leaves out one that is blank.
func (r respond) headers(assignments []workflow.Assignment) (headers map[string]string, err error) {
	for _, a := range assignments {
		name := workflow.HeaderName(a.Name)
		v, _, err := a.Value.Eval(r.env().in("", name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		text := strings.TrimSpace(value.Format(v))
		switch {
		case text == "":
			continue
		case strings.ContainsFunc(text, unicode.IsControl):
			return nil, fmt.Errorf("%s: a header cannot hold a line break or a control character, and %s does", name, value.Brief(text))
		case headers == nil:
			headers = map[string]string{}
		}
		headers[name] = text
	}
	return headers, nil
}

// addBody takes a value for a file only if the run has that file, since a caller can send what looks like one.
func (r respond) addBody(response *journal.Response) (err error) {
	body, e := r.step.Respond.Body, r.env().in("", "body")
	if media, _, _ := strings.Cut(strings.ToLower(response.Headers["content-type"]), ";"); strings.HasSuffix(strings.TrimSpace(media), "xml") || strings.Contains(media, "html") {
		response.Body, _, err = body.EvalMarkup(e)
	} else {
		response.Body, _, err = body.Eval(e)
	}
	if stored, ok := value.StoredOf(response.Body); ok && len(r.m.ownFiles(value.Cell{Value: response.Body})) > 0 {
		response.Body, response.File = nil, &stored
	}
	return err
}

// files refuses all that is not a file of the run. It passes over what is empty, and repeats.
func (r respond) files() (files []value.Stored, err error) {
	v, _, err := r.step.Respond.Files.Eval(r.env().in("", "files"))
	for left := []any{v}; len(left) > 0 && err == nil; {
		v, left = left[0], left[1:]
		list, several := v.([]any)
		switch stored, ok := value.StoredOf(v); {
		case several || v == nil:
			left = slices.Concat(list, left)
		case !ok || len(r.m.ownFiles(value.Cell{Value: v})) == 0:
			err = fmt.Errorf("%s is not one of the run's files", value.Brief(v))
		case slices.Contains(files, stored):
		case len(files) == mostAttachments:
			err = fmt.Errorf("an answer shows at most %d files", mostAttachments)
		default:
			files = append(files, stored)
		}
	}
	return files, err
}
