// Package file is the service that reads and writes files under one folder.
package file

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"pawl/internal/extract"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const pathSchema = `"path":{"type":"string","description":"Relative to the service's folder, with / between its parts"}`

type client struct {
	*service.Operations
	setup *service.Setup
}

// New returns the service for an account.
func New(setup *service.Setup) service.Service {
	c := &client{setup: setup}
	c.Operations = setup.Offer(service.Operation{
		Name: "read", ReadOnly: true, Run: c.read,
		Returns:     `{"path":"string","content":"any"}`,
		Description: "Reads a text file. Returns its path and content. The content of any other file is a file of this run.",
		Schema:      `{"type":"object","properties":{` + pathSchema + `},"required":["path"],"additionalProperties":false}`,
	}, service.Operation{
		Name: "list", ReadOnly: true, Run: c.at(c.list),
		Returns:     `{"entries":[{"name":"string","path":"string","type":"string","size":"integer","modified":"string"}]}`,
		Description: "Lists a folder, or the top one if path is left out. Returns entries, each with name, path, type (file or folder), size and modified.",
		Schema:      `{"type":"object","properties":{` + pathSchema + `},"additionalProperties":false}`,
	}, service.Operation{
		Name: "write", Idempotent: true, Run: c.write,
		Returns:     `{"path":"string","size":"integer"}`,
		Description: "Writes a text, or saves one of this run's files, replacing all of any file at that path and making its folders. Returns its path and size.",
		Schema: `{"type":"object","properties":{` + pathSchema + `,
			"content":{"type":["string","number","boolean","object","array"],"items":{},"description":"The file's whole text, or ` + service.FileArgument + `. Anything else is written as JSON"}
			},"required":["path","content"],"additionalProperties":false}`,
	}, service.Operation{
		Name: "append", Run: c.append,
		Returns:     `{"path":"string","size":"integer"}`,
		Description: "Adds to the end of a text file, making it and its folders if need be. Returns its path and new size.",
		Schema: `{"type":"object","properties":{` + pathSchema + `,
			"content":{"type":["string","number","boolean","object","array"],"items":{},"description":"A text. For a .csv or .tsv file also a row, as an object by column, or a list of rows. Anything else is added as a line of JSON"}
			},"required":["path","content"],"additionalProperties":false}`,
	})
	return c
}

// errUnsynced follows a write that has replaced the file, but may not outlast a power cut.
var errUnsynced = errors.New("the file was written, but not synced to disk")

// at runs an operation at the place that the call names.
func (c *client) at(operation func(place, tool.Call) (any, error)) func(context.Context, tool.Call) tool.Outcome {
	return func(ctx context.Context, call tool.Call) tool.Outcome {
		f, err := openFolder(ctx, c.setup)
		if err != nil {
			return service.Fail(tool.Rejected, "%v", err)
		}
		defer func() { _ = f.Close() }()

		var result any
		name, _ := call.Arguments["path"].(string)
		p, err := f.find(name)
		if err == nil {
			result, err = operation(p, call)
		}
		if errors.Is(err, errUnsynced) {
			return service.Fail(tool.Unknown, "%s: %v", name, err)
		} else if e, ok := errors.AsType[*fs.PathError](err); ok {
			err = e.Err // without where the folder is
		}
		if err != nil {
			return service.Fail(tool.Rejected, "%s: %v", value.Brief(name), err)
		}
		return service.Done(result)
	}
}

func (c *client) read(ctx context.Context, call tool.Call) tool.Outcome {
	return c.at(func(p place, _ tool.Call) (any, error) {
		data, err := p.readAll(c.setup.Config.Limits.FileBytes)
		if err != nil {
			return nil, err
		}
		var content any
		text, err := value.DecodeText(data)
		if content = extract.Redeclared(string(text), data); err != nil || extract.IsBinary(text) || len(text) > c.setup.Config.Limits.ValueBytes {
			content, err = service.Keep(ctx, p.name, "", data)
		}
		return map[string]any{"path": p.name, "content": content}, err
	})(ctx, call)
}

func (p place) readAll(limit int) ([]byte, error) {
	if _, err := p.regular(); err != nil {
		return nil, err
	}
	file, err := p.Open(p.real)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %s (limits.file_bytes in pawl.yaml)", humanize.Bytes(uint64(limit))) //nolint:gosec // a limit is positive
	}
	return data, err
}

func (c *client) list(p place, _ tool.Call) (any, error) {
	if info, err := p.Stat(p.real); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, errors.New("it is not a folder")
	}
	dir, err := p.Open(p.real)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	limit := c.setup.Config.Limits.Items
	names, err := dir.Readdirnames(limit + 1)
	if len(names) > limit {
		return nil, fmt.Errorf("it has more than %d entries (limits.items in pawl.yaml)", limit)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.Sort(names)

	entries := []any{}
	for _, name := range names {
		info, err := p.child(name)
		if err != nil || strings.HasPrefix(name, scratchPrefix) {
			continue // it could not be read either
		}
		kind, size := "file", info.Size()
		if info.IsDir() {
			kind, size = "folder", 0
		}
		name = strings.ToValidUTF8(name, "\ufffd")
		entries = append(entries, map[string]any{
			"name": name, "path": path.Join(p.name, name), "type": kind, "size": number(size), "modified": info.ModTime().UTC().Format(time.RFC3339),
		})
	}
	return map[string]any{"entries": entries}, nil
}

const scratchPrefix = ".pawl-writing-"

func (c *client) write(ctx context.Context, call tool.Call) tool.Outcome {
	content := call.Arguments["content"]
	data := []byte(value.Format(content))
	if service.IsFile(content) {
		files, err := service.Uploads(ctx, []any{content}, c.setup.Config.Limits.FileBytes)
		if err != nil {
			return attempt.Outcome(fmt.Errorf("content: %w", err))
		}
		data = files[0].Data
	} else if service.HoldsFile(content) {
		return service.Fail(tool.Rejected, "content is a list of files: write each by itself, as with for_each")
	}
	return c.at(func(p place, call tool.Call) (any, error) { return replace(p, call, data) })(ctx, call)
}

// writable makes the folders of a place that can take a file, and returns the one that is there, if any.
func (p place) writable(call tool.Call) (fs.FileInfo, error) {
	old, err := p.regular()
	switch {
	case strings.HasSuffix(value.Format(call.Arguments["path"]), "/"):
		return nil, errors.New("it names a folder: add the file's name")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case old != nil && old.Mode().Perm()&0o200 == 0:
		return nil, errors.New("it is read-only")
	}
	return old, p.MkdirAll(filepath.Dir(p.real), 0o777)
}

// replace leaves either the old file or the whole new one, whenever it is interrupted.
func replace(p place, call tool.Call, data []byte) (any, error) {
	old, err := p.writable(call)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(p.real)
	scratch := filepath.Join(dir, scratchPrefix+rand.Text())
	file, err := p.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	size, err := file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = p.Rename(scratch, p.real)
	}
	if err != nil {
		_ = p.Remove(scratch)
		return nil, err
	}
	if err := p.syncFolders(dir); err != nil {
		return nil, fmt.Errorf("%w: %w", errUnsynced, err)
	}
	return map[string]any{"path": p.name, "size": number(int64(size))}, nil
}

func number(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }

// Test opens the folder.
func (c *client) Test(ctx context.Context) (string, error) {
	f, err := openFolder(ctx, c.setup)
	if err != nil {
		return "", err
	}
	_, err = f.find(".")
	return "the folder is " + f.Name(), errors.Join(err, f.Close())
}
