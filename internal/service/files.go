package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"pawl/internal/extract"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// Files is what one call has of its run's files, and where it leaves new ones.
type Files struct {
	Own     []tool.File
	Read    func(id string) ([]byte, error)
	Columns []string // see tool.Call
	Limit   int      // of the new files' bytes together
	Redact  func(string) string

	// Made is filled by Keep. The caller must store these files before it lets the outcome be known.
	Made []Upload
}

type filesKey struct{}

// WithFiles gives a call the files of its run. A service has no other way to stored files.
func WithFiles(ctx context.Context, files *Files) context.Context {
	return context.WithValue(ctx, filesKey{}, files)
}

func filesOf(ctx context.Context) *Files {
	if files, ok := ctx.Value(filesKey{}).(*Files); ok {
		return files
	}
	return &Files{}
}

// Keep makes a file of the call's run, and returns the value that stands for it in the result. The
// name may be a path from outside, and the media type may be empty. After an error the call has been
// made all the same, so its status is tool.Unusable.
func Keep(ctx context.Context, name, mediaType string, data []byte) (any, error) {
	files, size := filesOf(ctx), int64(len(data))
	for _, made := range files.Made {
		size += made.Size
	}
	if size > int64(files.Limit) {
		return nil, fmt.Errorf("the call was made, but its files are larger than the limit of %s (limits.file_bytes in pawl.yaml)", humanize.Bytes(uint64(files.Limit))) //nolint:gosec // a limit is positive
	}
	if redact := files.Redact; redact != nil {
		name, mediaType = redact(name), redact(mediaType)
		if text := redact(string(data)); text != string(data) {
			if !utf8.Valid(data) {
				return nil, fmt.Errorf("the call was made, but %s holds one of Pawl's secrets, and so is not kept", value.Brief(name))
			}
			data = []byte(text)
		}
	}
	file := NewUpload(extract.File{Name: name, MediaType: mediaType, Data: data})
	files.Made = append(files.Made, file)
	return file.Value(), nil
}

// Columns returns the names of the columns that the call's run has read, in their order.
func Columns(ctx context.Context) []string { return filesOf(ctx).Columns }

// An Upload is a run's file with its bytes.
type Upload struct {
	value.Stored
	Data []byte
}

// NewUpload describes a file from outside as a run keeps it.
func NewUpload(f extract.File) Upload {
	f = f.Labelled()
	return Upload{value.Stored{ID: store.ContentID(f.Data), Name: f.Name, MediaType: f.MediaType, Size: int64(len(f.Data))}, f.Data}
}

// ContentType returns the file's media type, which comes from outside, in a form that fits a header.
func (u Upload) ContentType() string {
	mediaType, parameters, err := mime.ParseMediaType(u.MediaType)
	if err != nil || !strings.Contains(mediaType, "/") {
		return "application/octet-stream"
	}
	return mime.FormatMediaType(mediaType, parameters)
}

// FileArgument tells a model how to name a file where a text would be taken as the content.
const FileArgument = "a file that this run was given, as an object with its id, name, media_type and size"

// IsFile reports whether v is the value of a file field, and not a record that has its keys among others.
func IsFile(v any) bool {
	stored, ok := value.StoredOf(v)
	return ok && value.Equal(v, stored.Value())
}

// HoldsFile reports whether v is a file, or a list with one.
func HoldsFile(v any) bool { return slices.ContainsFunc(Entries(v), IsFile) }

// ErrStore marks a failure to read files that is no fault of the call, which may be tried again.
var ErrStore = errors.New("read the run's files")

// Uploads reads files of the call's run, of at most limit bytes together. Each is given by its name
// or as a file field holds it, and then whole, so that an approver is not shown another file's name.
func Uploads(ctx context.Context, wanted []any, limit int) (uploads []Upload, err error) {
	files := filesOf(ctx)
	var size int64
	for _, w := range wanted {
		stored, _ := value.StoredOf(w)
		var matches []tool.File
		for _, f := range files.Own {
			if f.Stored == stored || w == f.Name {
				matches = append(matches, f)
			}
		}
		switch {
		case len(matches) == 0:
			return nil, fmt.Errorf("%s is not a file that this run was given, fetched or made", value.Brief(w))
		case slices.ContainsFunc(matches, func(f tool.File) bool { return f.ID != matches[0].ID }):
			return nil, fmt.Errorf("several files are named %s: give the file's id, name, media_type and size", value.Brief(w))
		case size+matches[0].Size > int64(limit):
			return nil, fmt.Errorf("the files are larger than the limit of %s for one call (limits.file_bytes in pawl.yaml)", humanize.Bytes(uint64(limit))) //nolint:gosec // a limit is positive
		}
		data, err := files.Read(matches[0].ID)
		if fault.CodeOf(err) == fault.NotFound { // a mock has named it
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrStore, err)
		}
		uploads, size = append(uploads, Upload{matches[0].Stored, data}), size+matches[0].Size
	}
	return uploads, nil
}

// WithUploads returns arguments with an Upload in place of each file, be it an argument or an entry
// of one. The files have at most limit bytes together.
func WithUploads(ctx context.Context, arguments map[string]any, limit int, isFile func(name string, v any) bool) (map[string]any, error) {
	var wanted []any
	var places []func(Upload)
	replaced := maps.Clone(arguments)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		list, isList := arguments[name].([]any)
		if isList {
			list = slices.Clone(list)
			replaced[name] = list
		} else if isFile(name, arguments[name]) {
			wanted, places = append(wanted, arguments[name]), append(places, func(u Upload) { replaced[name] = u })
		}
		for i, entry := range list {
			if isFile(name, entry) {
				wanted, places = append(wanted, entry), append(places, func(u Upload) { list[i] = u })
			}
		}
	}
	uploads, err := Uploads(ctx, wanted, limit)
	for i, upload := range uploads {
		places[i](upload)
	}
	return replaced, err
}

// Entries returns those of a list, and any other value as the only one.
func Entries(v any) []any {
	if list, ok := v.([]any); ok {
		return list
	}
	return []any{v}
}
