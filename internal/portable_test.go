//go:build !race

package internal_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Compiling all the libraries for another system takes minutes. Their declarations are enough to
// check Pawl's own code against, and take seconds.
func TestTheCodeTypeChecksForOtherSystemsWithoutCgo(t *testing.T) {
	forEachSystem(t, func(t *testing.T, code *typed) {
		if code.packages["pawl/cmd/pawl"] == nil {
			t.Error("the program was not among the packages")
		}
	})
}

// Each system is checked once, for all the tests that need types.
var systems = map[string]func() (*typed, error){
	"windows": sync.OnceValues(func() (*typed, error) { return typeCheck("windows") }),
	"darwin":  sync.OnceValues(func() (*typed, error) { return typeCheck("darwin") }),
}

func forEachSystem(t *testing.T, test func(*testing.T, *typed)) {
	for system, checked := range systems {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			code, err := checked()
			if err != nil {
				t.Fatal(err)
			}
			test(t, code)
		})
	}
}

// typed is the code without its tests, as it is built for one system.
type typed struct {
	files    *token.FileSet
	packages map[string]*types.Package
	layers   map[string]*types.Info // of those that may import service
}

func (c *typed) lookup(path, name string) types.Type {
	return c.packages[path].Scope().Lookup(name).Type()
}

func typeCheck(system string) (*typed, error) {
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,DepOnly", "pawl/...")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=0"), os.Stderr
	output, err := list.Output()
	code := &typed{token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}, map[string]*types.Info{}}
	for packages := json.NewDecoder(bytes.NewReader(output)); err == nil && packages.More(); {
		p := listed{code: code}
		if err = packages.Decode(&p); err == nil && code.packages[p.ImportPath] == nil {
			code.packages[p.ImportPath], err = p.check()
		}
	}
	return code, err
}

// A listed package comes after all that it imports.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	DepOnly         bool

	code *typed
}

func (p listed) Import(path string) (*types.Package, error) {
	return p.code.packages[cmp.Or(p.ImportMap[path], path)], nil
}

func (p listed) check() (_ *types.Package, problems error) {
	var trees []*ast.File
	for _, name := range p.GoFiles {
		tree, err := parser.ParseFile(p.code.files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	config := types.Config{Importer: p, IgnoreFuncBodies: p.DepOnly, Error: func(err error) { problems = errors.Join(problems, err) }}
	checked, _ := config.Check(p.ImportPath, p.code.files, trees, p.info())
	return checked, problems
}

// info returns where to record the package's names, or nil if no test needs them.
func (p listed) info() *types.Info {
	layer, ours := layerOf(p.ImportPath)
	if !ours || rowOf(layer) <= rowOf("service") || strings.HasSuffix(p.ImportPath, "test") {
		return nil
	}
	if p.code.layers[layer] == nil {
		p.code.layers[layer] = &types.Info{Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{}}
	}
	return p.code.layers[layer]
}
