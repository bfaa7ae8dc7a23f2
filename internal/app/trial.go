package app

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"slices"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/tool"
	"pawl/internal/trial"
	"pawl/internal/value"
)

// Effects are what a run asked of services and people.
type Effects struct {
	Calls    []machine.Made    `json:"calls"`
	Requests []journal.Request `json:"requests"` // closed ones too
}

// Effects lists a run's calls and requests.
func (a Runs) Effects(ctx context.Context, in Identified) (*Effects, error) {
	if _, err := authorize(ctx, inspectRuns, nil); err != nil {
		return nil, err
	}
	recording, err := a.engine.Runs.Recording(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return &Effects{append([]machine.Made{}, recording.Calls...), append([]journal.Request{}, recording.Asked...)}, nil
}

// A SavedTest is the text of a test file.
type SavedTest struct {
	File   string `json:"file"` // a name for it
	Source string `json:"source"`
}

// SaveAsTest writes a finished run as a test that expects the same again.
func (a Runs) SaveAsTest(ctx context.Context, in Identified) (*SavedTest, error) {
	if _, err := authorize(ctx, inspectRuns, nil); err != nil {
		return nil, err
	}
	loaded, err := a.runner.Load(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	program := loaded.Program
	recording, err := trial.Repeatable(in.ID, program, a.engine.Snapshot().Limits, loaded.Events)
	if err != nil {
		return nil, err
	}
	input, err := a.portable(ctx, loaded, recording)
	if err != nil {
		return nil, err
	}
	source, err := trial.Write(recording, input, program)
	return &SavedTest{File: recording.Run.Workflow + trial.Suffix, Source: source}, err
}

// portable returns a run's input, with its files written out there and in the recording's mocks.
func (a Runs) portable(ctx context.Context, loaded *runner.Loaded, recording *machine.Recording) (_ map[string]any, err error) {
	input, id := map[string]any{}, loaded.Run.ID
	for _, write := range recording.Start.Fields {
		if input[write.Field] = write.Value; loaded.Program.Workflow.Fields[write.Field].Type == value.File {
			input[write.Field], err = a.asUploads(ctx, id, write.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	recording.Mocks = trial.ReplaceInResults(*recording.Mocks, func(object map[string]any) any {
		stored, _ := value.StoredOf(object)
		if !slices.ContainsFunc(loaded.Machine.Files(), func(f tool.File) bool { return f.Stored == stored }) {
			return nil
		}
		upload, unread := a.asUploads(ctx, id, object)
		err = cmp.Or(err, unread)
		return map[string]any{trial.FileKey: upload}
	})
	maps.DeleteFunc(input, func(_ string, v any) bool { return v == nil })
	return input, err
}

func (a Runs) asUploads(ctx context.Context, run string, v any) (any, error) {
	if stored, ok := value.StoredOf(v); ok {
		data, err := a.store.RunFile(ctx, run, stored.ID)
		return map[string]any{"name": stored.Name, "media_type": stored.MediaType, "content": base64.StdEncoding.EncodeToString(data)}, err
	}
	list, ok := v.([]any)
	if !ok {
		return nil, nil
	}
	uploads := make([]any, len(list))
	for i, entry := range list {
		var err error
		if uploads[i], err = a.asUploads(ctx, run, entry); err != nil {
			return nil, err
		}
	}
	return uploads, nil
}
