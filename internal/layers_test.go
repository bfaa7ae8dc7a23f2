package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A package imports only from the rows above its own. A folder's subfolders count as part of it.
var rows = [][]string{
	{"fault", "fair", "delay", "testenv"},
	{"value", "sqltext"},
	{"expression", "sandbox", "evidence"},
	{"tool", "chat"},
	{"workflow", "allowance"},
	{"check", "diagram"},
	{"journal"},
	{"machine"},
	{"auth", "trial", "sample"},
	{"store"},
	{"secret", "egress", "extract"},
	{"config", "evaluation"},
	{"model"},
	{"service"},
	{"library", "throttle"},
	{"gateway"},
	{"runner"},
	{"telemetry", "notify", "trigger", "cluster", "designer"},
	{"engine", "identity"},
	{"app"},
	{"api", "demo"},
	{"mcpserver"},
	{"cli"},
}

func rowOf(layer string) int {
	return slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, layer) })
}

func TestPackagesImportOnlyFromRowsAbove(t *testing.T) {
	for _, f := range sources(t) {
		if rowOf(f.layer) < 0 {
			t.Errorf("%s: give %s a row", f.path, f.layer)
			continue
		}
		for _, imported := range f.imports {
			if layer, ours := layerOf(imported); ours && layer != f.layer && rowOf(layer) >= rowOf(f.layer) {
				t.Errorf("%s imports %s, which is not in a row above it", f.path, imported)
			}
		}
	}
}

func TestTheEngineKnowsNoUsers(t *testing.T) {
	for _, f := range sources(t) {
		for _, imported := range f.imports {
			if layer, _ := layerOf(imported); f.layer == "engine" && (layer == "auth" || layer == "identity") {
				t.Errorf("%s imports %s: decide that in package app", f.path, imported)
			}
		}
	}
}

func TestUseCasesLeaveRolesToAuthorize(t *testing.T) {
	roles := []string{"auth.Require", "auth.Admin", "auth.Developer", "auth.Approver", "auth.Requester"}
	for _, f := range sources(t) {
		if path.Dir(f.path) != "app" || f.path == "app/authorize.go" {
			continue
		}
		for node := range ast.Preorder(f.tree) {
			if name := qualified(node); slices.Contains(roles, name) {
				t.Errorf("%s uses %s: add an action to app/authorize.go", f.path, name)
			}
		}
	}
}

// The machine, and all of Pawl that it rests on.
var pure = []string{"machine", "journal", "workflow", "tool", "chat", "expression", "evidence", "sqltext", "value", "fault"}

// What the machine itself may import beside those.
var machineImports = []string{
	"bytes", "cmp", "container/heap", "crypto/sha256", "encoding/base64", "encoding/hex", "encoding/json", "errors", "fmt", "iter", "maps", "math",
	"regexp", "slices", "strconv", "strings", "sync", "time", "unicode", "unicode/utf8", "github.com/shopspring/decimal",
}

var (
	impureImports = []string{
		"context", "crypto/rand", "database/sql", "hash/maphash", "io/fs", "log", "log/slog", "math/rand", "math/rand/v2",
		"net", "net/http", "os", "os/exec", "runtime", "syscall",
	}
	impureNames = []string{
		"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc", "time.Tick", "time.NewTimer", "time.NewTicker",
		"time.Local", "sync.WaitGroup", "fmt.Print", "fmt.Printf", "fmt.Println",
	}
)

func TestTheMachineIsPure(t *testing.T) {
	for _, f := range sources(t) {
		if !slices.Contains(pure, f.layer) {
			continue
		}
		for _, imported := range f.imports {
			allowed := !slices.Contains(impureImports, imported)
			if layer, ours := layerOf(imported); ours {
				allowed = slices.Contains(pure, layer)
			} else if f.layer == "machine" {
				allowed = slices.Contains(machineImports, imported)
			}
			if !allowed {
				t.Errorf("%s imports %s, which is not known to be free of I/O, clocks and randomness", f.path, imported)
			}
		}
		for node := range ast.Preorder(f.tree) {
			if _, starts := node.(*ast.GoStmt); starts {
				t.Errorf("%s starts a goroutine", f.path)
			}
			if name := qualified(node); slices.Contains(impureNames, name) {
				t.Errorf("%s uses %s", f.path, name)
			}
		}
	}
}

type source struct {
	path, layer string
	imports     []string
	tree        *ast.File
}

// sources parses the code for every operating system, without its tests.
func sources(t *testing.T) []source {
	t.Helper()
	var files []source
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if name = filepath.ToSlash(name); err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		f := source{path: name}
		f.layer, _, _ = strings.Cut(name, "/")
		if f.tree, err = parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution); err != nil {
			return err
		}
		for _, spec := range f.tree.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			f.imports = append(f.imports, imported)
		}
		files = append(files, f)
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("read %d files: %v", len(files), err)
	}
	return files
}

func layerOf(imported string) (layer string, ours bool) {
	rest, ours := strings.CutPrefix(imported, "pawl/internal/")
	layer, _, _ = strings.Cut(rest, "/")
	return layer, ours
}

// qualified returns a name such as time.Now, or nothing if the node is not one.
func qualified(node ast.Node) string {
	if selector, ok := node.(*ast.SelectorExpr); ok {
		if pkg, ok := selector.X.(*ast.Ident); ok {
			return pkg.Name + "." + selector.Sel.Name
		}
	}
	return ""
}
