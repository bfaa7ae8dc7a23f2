package api

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"pawl/internal/app"
)

const bytesMedia = "application/octet-stream"

// fileBytes names the answer in the OpenAPI document.
type fileBytes struct{}

// The routes that the web app's forms, inspector and charts read.
var (
	_ = route("offer", "GET /offers/{name}", "Read a workflow's start form", app.Workflows.Offer)
	_ = route("stats", "GET /stats", "Count runs, failures, waiting time and cost", app.Runs.Stats)
)

// The routes of a run's files.
var (
	RunFiles = route("runFiles", "GET /runs/{id}/files", "List the files that a run was given, fetched or made", app.Runs.Files)
	RunFile  = &Route[app.RunFileInput, []byte]{
		handle[app.RunFileInput, fileBytes]("runFile", "GET /runs/{id}/file", "Download one of a run's files", runFile, bytesMedia),
		func(a *app.App, ctx context.Context, in app.RunFileInput) ([]byte, error) {
			file, err := a.Runs.File(ctx, in)
			if err != nil {
				return nil, err
			}
			content := bytes.NewBuffer(make([]byte, 0, file.Size))
			err = file.Copy(content)
			return content.Bytes(), err
		},
	}
)

func runFile(x *exchange, in app.RunFileInput) error {
	file, err := x.app.Runs.File(x.ctx, in)
	if err != nil {
		return err
	}
	x.download(file.Size, file.Copy)
	return nil
}

// download never gives the file's own media type, or a browser might show what a stranger sent.
func (x *exchange) download(size int64, send func(io.Writer) error) {
	x.writer.Header().Set("Content-Type", bytesMedia)
	x.writer.Header().Set("Content-Disposition", "attachment")
	x.writer.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	_ = send(x.writer) // the client sees that it is short
}
