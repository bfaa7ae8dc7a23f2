package app

import (
	"context"
	"io"
	"slices"

	"pawl/internal/runner"
	"pawl/internal/value"
)

// A FileList holds the files that a run was given, fetched or made, in that order.
type FileList struct {
	Files []value.Stored `json:"files"`
}

// Files lists those of a run's files that the caller may see.
func (a Runs) Files(ctx context.Context, in Identified) (*FileList, error) {
	list := &FileList{}
	return list, a.readVisible(ctx, in.ID, func(s viewScope, loaded *runner.Loaded) error {
		list.Files = s.files(loaded)
		return nil
	})
}

// RunFileInput selects one of a run's files.
type RunFileInput struct {
	ID   string `json:"id"`
	File string `json:"file"` // its id
}

// A FileContent is a file that has yet to be read.
type FileContent struct {
	Size int64
	Copy func(to io.Writer) error
}

// File returns one of a run's files, if the caller may see it.
func (a Runs) File(ctx context.Context, in RunFileInput) (*FileContent, error) {
	list, err := a.Files(ctx, Identified{ID: in.ID})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(list.Files, func(f value.Stored) bool { return f.ID == in.File }) {
		return nil, invalid("run %s has no file %s that you may see", in.ID, value.Brief(in.File))
	}
	size, err := a.store.RunFileSize(ctx, in.ID, in.File)
	return &FileContent{size, func(to io.Writer) error { return a.store.CopyFile(ctx, to, in.File, size) }}, err
}
