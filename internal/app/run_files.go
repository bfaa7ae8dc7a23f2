package app

import (
	"context"

	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/service"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// withRunFiles lets a call read its run's files.
func (a *App) withRunFiles(ctx context.Context, call tool.Call) context.Context {
	run, _ := journal.SplitID(call.Key)
	return service.WithFiles(ctx, func() ([]service.RunFile, error) {
		loaded, err := a.runner.Load(ctx, run)
		if err != nil {
			return nil, err
		}
		return a.runFiles(ctx, loaded), nil
	})
}

// runFiles returns the files that a run was started with. Whatever else looks like a file, such as a
// payload or a model's output, may be made up and name another run's.
func (a *App) runFiles(ctx context.Context, loaded *runner.Loaded) (files []service.RunFile) {
	start := loaded.Events[0].Body.(*journal.RunStarted)
	for _, write := range start.Fields {
		if field := loaded.Program.Workflow.Fields[write.Field]; field == nil || field.Type != value.File {
			continue
		}
		entries, _ := write.Value.([]any)
		for _, v := range append([]any{write.Value}, entries...) {
			if stored, ok := value.StoredOf(v); ok {
				files = append(files, service.RunFile{Stored: stored, Read: func() ([]byte, error) { return a.store.File(ctx, stored.ID) }})
			}
		}
	}
	return files
}

// RunFileInput selects one of the files that a run was started with.
type RunFileInput struct {
	ID   string `json:"id"`
	File string `json:"file"` // its id
}

// RunFile returns the bytes of one of a run's files, if the caller may see it.
func (a *App) RunFile(ctx context.Context, in RunFileInput) ([]byte, error) {
	s, loaded, err := a.loadVisible(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	for _, file := range a.runFiles(ctx, loaded) {
		if file.ID == in.File && s.opens(loaded, file.ID) {
			return file.Read()
		}
	}
	return nil, invalid("run %s was not started with a file %s that you may see", in.ID, value.Brief(in.File))
}
