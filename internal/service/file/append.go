package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/lockedfile"

	"pawl/internal/extract"
	"pawl/internal/extract/table"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// startBytes of a file tell its header, and how it is spelled.
const startBytes = 256 << 10

func (c *client) append(ctx context.Context, call tool.Call) tool.Outcome {
	content := call.Arguments["content"]
	switch name := value.Format(call.Arguments["path"]); extract.FormatOfName(name) {
	case extract.FormatXLSX, extract.FormatZIP:
		return service.Fail(tool.Rejected, "nothing can be added to the end of %s: use a .csv file for a table that grows", value.Brief(name))
	case extract.FormatJSON:
		if _, isText := content.(string); !isText {
			return service.Fail(tool.Rejected, "%s can hold only one value: use a .ndjson file for a list that grows", value.Brief(name))
		}
	}
	if service.IsFile(content) {
		files, err := service.Uploads(ctx, []any{content}, c.setup.Config.Limits.FileBytes)
		if err == nil {
			content, err = extract.File{MediaType: files[0].MediaType, Data: files[0].Data}.Text()
		}
		if err != nil {
			return attempt.Outcome(fmt.Errorf("content: %w", err))
		}
	}
	return c.at(func(p place, call tool.Call) (any, error) {
		if _, err := p.writable(call); err != nil {
			return nil, err
		}
		lock, err := p.lock(ctx)
		if err != nil {
			return nil, err
		}
		defer func() { _ = lock.Close() }()
		if service.Late(ctx) {
			return nil, service.ErrLate
		}
		size, err := p.extend(lock.File, content, service.Columns(ctx))
		return map[string]any{"path": p.name, "size": number(size)}, err
	})(ctx, call)
}

// lock opens the file, and keeps out every other append, from any process, until it is closed.
func (p place) lock(ctx context.Context) (*lockedfile.File, error) {
	for {
		made, err := p.OpenFile(p.real, os.O_WRONLY|os.O_CREATE, 0o666) // through the folder, which no link leaves
		if err != nil {
			return nil, err
		}
		_ = made.Close()
		file, err := openLocked(ctx, filepath.Join(p.Name(), p.real))
		if err != nil {
			return nil, err
		}
		held, err := file.Stat()
		if current, _ := p.Stat(p.real); err == nil && os.SameFile(held, current) {
			return file, nil
		}
		if err = errors.Join(err, file.Close()); err != nil { // otherwise it was replaced meanwhile
			return nil, err
		}
	}
}

func openLocked(ctx context.Context, path string) (*lockedfile.File, error) {
	var file *lockedfile.File
	opened := make(chan error)
	go func() {
		var err error
		file, err = lockedfile.OpenFile(path, os.O_RDWR, 0)
		select {
		case opened <- err:
		case <-ctx.Done():
			if err == nil {
				_ = file.Close()
			}
		}
	}()
	select {
	case err := <-opened:
		return file, err
	case <-ctx.Done():
		return nil, errors.New("another program has kept it locked for all of the call's time")
	}
}

// extend adds all of the content to a locked file or nothing, and returns the new size.
func (p place) extend(file *os.File, content any, columns []string) (int64, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	start, last := make([]byte, min(size, startBytes)), []byte{'\n'}
	if _, err = file.ReadAt(start, 0); err == nil && size > 0 {
		_, err = file.ReadAt(last, size-1)
	}
	if err != nil {
		return 0, err
	}
	if end := bytes.LastIndexByte(start, '\n'); size > startBytes && end > 0 { // so that it ends in a whole line
		start = start[:end+1]
	} else if size > startBytes { // or at least a whole character
		start = start[:bytes.LastIndexFunc(start, func(r rune) bool { return r < utf8.RuneSelf })+1]
	}
	data, err := addition(p.name, start, last[0], content, columns)
	if err != nil {
		return 0, err
	}
	if _, err := file.Write(data); err != nil {
		if undo := file.Truncate(size); undo != nil {
			return 0, fmt.Errorf("%w: %w", errUnsynced, err)
		}
		return 0, err
	}
	if err := errors.Join(file.Sync(), p.syncFolders(filepath.Dir(p.real))); err != nil {
		return 0, fmt.Errorf("%w: %w", errUnsynced, err)
	}
	return size + int64(len(data)), nil
}

// addition returns the bytes that add content to a file with this start and this last byte. In a
// file of records, each stands on a line of its own.
func addition(name string, start []byte, last byte, content any, columns []string) (data []byte, err error) {
	format := extract.FormatOfName(name)
	if extract.IsBinary(start) {
		return nil, errors.New("it is not a text in UTF-8, so nothing can be added to its end")
	}
	lineEnd := "\n"
	if bytes.Contains(start, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	existing := strings.TrimPrefix(string(start), "\ufeff")
	text, isText := content.(string)
	rows := service.Entries(content)
	dialect := table.Dialect{LineEnd: lineEnd, Separator: table.SeparatorOf(path.Ext(name))}
	switch {
	case isText && format == extract.FormatCSV:
		if data, err = table.AppendCSVText(existing, text, dialect); err != nil {
			return nil, err
		}
	case isText:
		data = []byte(text)
	case format == extract.FormatCSV:
		if !slices.ContainsFunc(rows, isRow) && len(rows) > 0 { // the cells of one row
			rows = []any{rows}
		}
		if data, err = table.AppendCSV(existing, rows, columns, dialect); err != nil {
			return nil, err
		}
		if len(start) > 0 {
			data = bytes.TrimPrefix(data, []byte("\ufeff"))
		}
	case format == extract.FormatNDJSON:
		for _, row := range rows {
			data = append(append(data, value.Encode(row)...), lineEnd...)
		}
	default:
		data = value.Encode(content)
	}
	if !utf8.Valid(start) && utf8.RuneCount(data) < len(data) {
		return nil, errors.New("it is not in UTF-8, and would have two encodings: save it as UTF-8")
	}
	if len(data) == 0 || isText && format != extract.FormatCSV && format != extract.FormatNDJSON {
		return data, nil
	}
	if last != '\n' && existing != "" {
		data = append([]byte(lineEnd), data...)
	}
	if !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, lineEnd...)
	}
	return data, nil
}

func isRow(v any) bool {
	switch v.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
