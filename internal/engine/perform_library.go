package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"pawl/internal/chat"
	"pawl/internal/extract"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/library"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/value"
)

// How much of the library one call shows a model.
const (
	ShownPassages = 5
	shownEntries  = 10
	maxImageBytes = 20_000_000
)

const nothingFound = "Nothing was found."

// useLibrary performs a command that reads a file or uses the library.
func (w world) useLibrary(ctx context.Context, command machine.Command, o *machine.Outcome) (err error) {
	switch c := command.(type) {
	case machine.ReadFile:
		o.Tool.Result, o.Image, err = w.readFile(ctx, c.Run, c.File)
	case machine.ReadSkill:
		o.Tool.Result, err = w.engine.Library.ReadSkill(ctx, c.Revision, c.File)
	case machine.SearchKnowledge:
		o.Tool.Result, err = w.passages(ctx, c)
	case machine.SearchBucket:
		o.Tool.Result, o.Mark, err = w.entries(ctx, c)
	case machine.AddToBucket:
		run, _ := journal.SplitID(c.Entry)
		entry := library.Entry{ID: c.Entry, Key: c.Key, Value: c.Text, Mark: c.Mark}
		for again := true; again; again = store.Outwait(ctx, err) { // the entry's id keeps it from being added twice
			o.Tool.Result, err = "Added.", w.engine.Library.Write(ctx, c.Bucket, entry, store.AuditEntry{Action: "bucket.write", Subject: c.Bucket, Detail: map[string]any{"run": run}})
		}
	default:
		err = fmt.Errorf("%T is no command that this version of Pawl knows", c)
	}
	return err
}

func (w world) readFile(ctx context.Context, run string, file value.Stored) (string, *chat.Image, error) {
	data, err := w.engine.Store.RunFile(ctx, run, file.ID)
	if err != nil {
		return "", nil, err
	}
	if mediaType := extract.ImageType(data); mediaType != "" {
		return "", &chat.Image{ID: file.ID, MediaType: mediaType}, fault.WithinLimit("the image", len(data), maxImageBytes)
	}
	text, err := w.engine.Library.Read(ctx, extract.File{Name: file.Name, MediaType: file.MediaType, Data: data})
	if text.Scanned != nil {
		return text.Markdown, &chat.Image{ID: file.ID, MediaType: "image/jpeg", Pages: text.Scanned}, nil
	}
	return text.WithNote(), nil, err
}

// loadImages gives a request's images their bytes, which no journal holds.
func (w world) loadImages(ctx context.Context, request chat.Request) *chat.Failure {
	for _, message := range request.Messages {
		for i, result := range message.Results {
			if result.Image == nil {
				continue
			}
			image, err := *result.Image, error(nil)
			if image.Pages != nil {
				image.Rendered, err = w.engine.Library.PageImages(ctx, image.ID, image.Pages)
			} else {
				image.Data, err = w.engine.Store.File(ctx, image.ID)
			}
			if err != nil {
				return &chat.Failure{Cause: chat.Passing, Message: "load an image: " + err.Error()}
			}
			message.Results[i].Image = &image
		}
	}
	return nil
}

func (w world) passages(ctx context.Context, c machine.SearchKnowledge) (string, error) {
	result, err := w.engine.Library.Search(ctx, library.Query{Kind: store.Knowledge, Collections: c.Collections, Text: c.Query, Hint: c.Hint, Limit: ShownPassages})
	if err != nil {
		return "", err
	}
	var shown []string
	for _, found := range result.Passages {
		shown = append(shown, machine.SourceLine+found.Source()+"\n"+found.Text)
	}
	return cmp.Or(strings.Join(shown, "\n\n"), nothingFound), nil
}

func (w world) entries(ctx context.Context, c machine.SearchBucket) (text string, mark value.Mark, err error) {
	entries, older, err := w.engine.Library.FindEntries(ctx, library.EntryQuery{Bucket: c.Bucket, Key: c.Key, Text: c.Query, WithinKey: c.Held, Below: library.Newest, Limit: shownEntries})
	if err != nil {
		return "", 0, err
	}
	var shown []string
	for _, entry := range entries {
		d := entry.Document
		head := "Entry of " + d.At.Format(time.RFC3339)
		if d.Key != "" {
			head += fmt.Sprintf(", key %q", d.Key)
		}
		shown, mark = append(shown, head+"\n"+entry.Text), mark|d.Mark
	}
	if older {
		shown = append(shown, "There are older entries, which a query can find.")
	}
	return cmp.Or(strings.Join(shown, "\n\n"), nothingFound), mark, nil
}
