package internal_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// What may be done with a service without the gateway. None of it sends a message or calls a tool.
var besideTheGateway = []string{
	// Listing tools, and trying an account.
	"(*service.Catalog).Tools", "(*service.Operations).Tools", "service/configured.Unconfigured", "(service.Account).Test",
	// Preparing what is handed to a gateway.
	"service.WithFiles", "(*service.Setup).Offer",
	// The email trigger.
	"(*service/mail.Account).Begin", "(*service/mail.Account).Watch",
	// Connecting an account.
	"(*service/oauth.Source).Begin", "(*service/oauth.Source).Finish", "(*service/oauth.Source).Status", "(*service/oauth.Source).Disconnect",
	// The demo shop's own process.
	"service/shop.Serve",
}

// Whatever reaches outside takes a context. So any such function of a service counts as a send
// unless it is listed above, and so does any that hands out a Service.
func TestOnlyTheGatewayCallsAService(t *testing.T) {
	code := typeCheck(t)
	service := code.lookup(t, "pawl/internal/service", "Service").Underlying().(*types.Interface)
	context := code.lookup(t, "context", "Context")
	sends := func(f *types.Signature) bool {
		return f.Params().Len() > 0 && types.Identical(f.Params().At(0).Type(), context) ||
			f.Results().Len() > 0 && types.Implements(f.Results().At(0).Type(), service)
	}
	used, inGateway := map[string]bool{}, 0
	for layer, info := range code.layers {
		for id, object := range info.Uses {
			f, isFunc := object.(*types.Func)
			if !isFunc || f.Pkg() == nil || !sends(f.Signature()) {
				continue
			}
			switch name := strings.Replace(f.FullName(), "pawl/internal/", "", 1); {
			case !strings.HasPrefix(f.Pkg().Path()+"/", "pawl/internal/service/"):
			case layer == "gateway":
				inGateway++
			case slices.Contains(besideTheGateway, name):
				used[name] = true
			default:
				t.Errorf("%s uses %s: go through the gateway", code.files.Position(id.Pos()), name)
			}
		}
	}
	if inGateway == 0 {
		t.Error("this test does not recognise even the gateway's use of a service")
	}
	for _, name := range besideTheGateway {
		if !used[name] {
			t.Errorf("%s is no longer used beside the gateway: take it off the list", name)
		}
	}
}

func TestEveryCommandIsPerformed(t *testing.T) {
	code := typeCheck(t)
	command := code.lookup(t, "pawl/internal/machine", "Command").(*types.Named)
	performed := map[types.Object]bool{}
	for _, info := range code.layers {
		for node := range info.Implicits { // holds each case of a switch such as c := command.(type)
			if clause, ok := node.(*ast.CaseClause); ok {
				for _, each := range clause.List {
					if name, ok := each.(*ast.SelectorExpr); ok {
						performed[info.Uses[name.Sel]] = true
					}
				}
			}
		}
	}
	scope, commands := command.Obj().Pkg().Scope(), 0
	for _, name := range scope.Names() {
		c, isType := scope.Lookup(name).(*types.TypeName)
		if !isType || types.IsInterface(c.Type()) || !types.Implements(c.Type(), command.Underlying().(*types.Interface)) {
			continue
		}
		if commands++; !performed[c] {
			t.Errorf("nothing performs machine.%s: give it a case in the runner's World", name)
		}
	}
	if commands == 0 {
		t.Error("this test recognises no command")
	}
}

// typed is the code of the layers that may import service, as it is built for this system.
type typed struct {
	files    *token.FileSet
	importer types.Importer
	layers   map[string]*types.Info
}

func (c *typed) lookup(t *testing.T, path, name string) types.Type {
	t.Helper()
	pkg, err := c.importer.Import(path)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.Scope().Lookup(name).Type()
}

func typeCheck(t *testing.T) *typed {
	t.Helper()
	code, err := typeCheckOnce()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// Imports are read from the build cache, so that only Pawl's own code is checked from source.
var typeCheckOnce = sync.OnceValues(func() (*typed, error) {
	list := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Dir,GoFiles,Export", "pawl/internal/cli")
	list.Stderr = os.Stderr
	output, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	exports := map[string]string{}
	code := &typed{files: token.NewFileSet(), layers: map[string]*types.Info{}}
	code.importer = importer.ForCompiler(code.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); { // each package follows its imports
		var pkg struct {
			ImportPath, Dir, Export string
			GoFiles                 []string
		}
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		exports[pkg.ImportPath] = pkg.Export
		if layer, ours := layerOf(pkg.ImportPath); ours && rowOf(layer) > rowOf("service") {
			if err := code.check(layer, pkg.ImportPath, pkg.Dir, pkg.GoFiles); err != nil {
				return nil, err
			}
		}
	}
	return code, nil
})

func (c *typed) check(layer, path, dir string, names []string) (err error) {
	trees := make([]*ast.File, len(names))
	for i, name := range names {
		if trees[i], err = parser.ParseFile(c.files, filepath.Join(dir, name), nil, parser.SkipObjectResolution); err != nil {
			return err
		}
	}
	if c.layers[layer] == nil {
		c.layers[layer] = &types.Info{Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{}}
	}
	_, err = (&types.Config{Importer: c.importer}).Check(path, c.files, trees, c.layers[layer])
	return err
}
