// Package data is the service that turns files into values, and values into files of the run.
package data

import (
	"context"
	"errors"
	"maps"
	"path/filepath"

	"pawl/internal/config"
	"pawl/internal/extract"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// Kind describes the service.
var Kind = &service.Kind{Kind: config.Kind{Name: "data"}, Implicit: "data", Own: true, New: New}

const (
	names      = `"type":"array","items":{"type":"string"}`
	readSchema = `{"type":"object","properties":{
		"file":{"type":["object","string"],"description":"A file of this run, or its name"},
		"text":{"description":"The content itself, in place of file"},
		"format":{"type":"string","enum":["text","csv","xlsx","json","ndjson","yaml","xml","feed","rss","atom","html","zip","mail","base64"],"description":"By default it is told from the file. With text, any document gives its text, and with base64 its bytes"},
		"sheet":{"type":"string","description":"The name of a workbook's sheet; by default the first"},
		"select":{"type":"string","description":"A CSS selector, for HTML"},
		"encoding":{"type":"string","description":"Such as windows-1250, for a file that is not UTF-8"},
		"header":{"type":"integer","minimum":0,"maximum":100000000,"description":"The line of a table's header, or 0 if it has none; by default it is found"},
		"decimal":{"type":"string","enum":[".",","],"description":"The decimal sign of a CSV file"},
		"dates":{"type":"string","enum":["day-first","month-first"],"description":"How a CSV file means 01/02/2027"},
		"as_text":{` + names + `,"description":"Columns to take as they are written"},
		"lists":{` + names + `,"description":"XML elements that are a list even when there is only one"}
		},"additionalProperties":false}`
	writeSchema = `{"type":"object","properties":{
		"name":{"type":"string","minLength":1,"description":"The file's name, whose ending gives the format: .csv, .tsv, .xlsx, .json, .ndjson, or any other for a text"},
		"rows":{"type":"array","items":{},"description":"A table's rows, each an object by column"},
		"value":{"description":"Any value, for JSON"},
		"text":{"type":"string","description":"The file's whole text"},
		"base64":{"type":"string","description":"The file's bytes in Base64, or a data: URL"},
		"columns":{` + names + `,"description":"The table's columns, in order. By default all: those of a table that was read first, then the others by name"},
		"sheet":{"type":"string","description":"The name of the workbook's sheet"},
		"separator":{"type":"string","enum":[",",";","|","\t"],"description":"Of a CSV file"},
		"decimal":{"type":"string","enum":[".",","],"description":"The decimal sign of a CSV file"},
		"for":{"type":"string","enum":["spreadsheet","program"],"description":"What is to open a CSV file, if that is known"}
		},"required":["name"],"additionalProperties":false}`
	resizeSchema = `{"type":"object","properties":{
		"file":{"type":["object","string"],"description":"A file of this run, or its name"},
		"width":{"type":"integer","minimum":1,"maximum":8000,"description":"The most pixels across"},
		"height":{"type":"integer","minimum":1,"maximum":8000,"description":"The most pixels down"},
		"crop":{"type":"boolean","description":"Fills exactly width and height, and cuts off the edges that do not fit"},
		"name":{"type":"string","minLength":1,"description":"The new file's name, ending in .png or .jpg"}
		},"required":["file"],"additionalProperties":false}`
)

type client struct {
	*service.Operations
	limits *config.Limits
	reader extract.Reader
}

// New returns the service.
func New(setup *service.Setup) service.Service {
	c := &client{limits: &setup.Config.Limits, reader: extract.Reader{CacheDir: filepath.Join(setup.DataDir, "cache")}}
	c.Operations = setup.Offer(service.Operation{
		Name: "read", ReadOnly: true, Derives: true, Run: run(c.read), Schema: readSchema,
		Description: "Reads a file of this run, or a text. Returns rows and columns for CSV and XLSX; value for JSON, NDJSON, YAML and XML; " +
			"items for RSS and Atom, or for HTML with select; files for a ZIP or a mail; and text for any other document.",
	}, service.Operation{
		Name: "write", ReadOnly: true, Derives: true, Run: run(write), Schema: writeSchema,
		Returns:     `{"file":"file"}`,
		Description: "Makes a file of this run from rows, a value, a text or Base64, and returns it as file. It saves and sends nothing: give the file to a tool that does.",
	}, service.Operation{
		Name: "resize", ReadOnly: true, Derives: true, Run: run(c.resize), Schema: resizeSchema,
		Returns:     `{"file":"file","width":"integer","height":"integer"}`,
		Description: "Makes a smaller or cropped copy of an image or photo, as PNG or JPEG. Returns file, width and height.",
	})
	return c
}

func (c *client) Close() error { return c.reader.Close() }

// run gives a function its settings as a struct, and the content, which may be large, as it is.
func run[Settings any](f func(context.Context, Settings, map[string]any) (map[string]any, error)) func(context.Context, tool.Call) tool.Outcome {
	return func(ctx context.Context, call tool.Call) tool.Outcome {
		var settings Settings
		rest, content := maps.Clone(call.Arguments), map[string]any{}
		for _, name := range []string{"file", "text", "rows", "value", "base64"} {
			if v, given := rest[name]; given {
				content[name] = v
				delete(rest, name)
			}
		}
		if err := value.Unmarshal(value.Encode(rest), &settings); err != nil {
			return service.Fail(tool.Rejected, "read the arguments: %v", err)
		}
		result, err := f(ctx, settings, content)
		if errors.Is(err, context.Canceled) { // by a shutdown, after which it is made again
			return service.Fail(tool.Unsent, "%v", err)
		} else if err != nil {
			return attempt.Outcome(err)
		}
		return service.Done(result)
	}
}
