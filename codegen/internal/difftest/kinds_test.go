package difftest

import (
	goast "go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
)

// notGenerated has the kinds of node that no random model needs, with the reason.
var notGenerated = map[string]string{
	"BadDecl":    "it stands for a syntax error",
	"BadStmt":    "it stands for a syntax error",
	"BadExpr":    "it stands for a syntax error",
	"Intent":     "it does not change the search",
	"Connection": "only execution reads it",
}

func TestEveryKindOfNodeIsGenerated(t *testing.T) {
	generated := map[string]bool{}
	for seed := range uint64(quickSeeds) {
		file, _ := grammar.Parse(diag.NewFile(rootFile, Generate(seed)))
		for _, decl := range file.Decls {
			ast.Inspect(decl, func(n ast.Node) bool {
				if n != nil {
					generated[reflect.TypeOf(n).Elem().Name()] = true
				}
				return true
			})
		}
	}
	kinds := nodeKinds(t)
	for _, kind := range kinds {
		if !generated[kind] && notGenerated[kind] == "" {
			t.Errorf("no random model has an ast.%s: teach it to the generator and the oracle", kind)
		}
	}
	for kind := range notGenerated {
		if generated[kind] || !slices.Contains(kinds, kind) {
			t.Errorf("ast.%s needs no exception", kind)
		}
	}
}

// nodeKinds reads the names of all declarations, statements and expressions from the source of package ast.
func nodeKinds(t *testing.T) (kinds []string) {
	t.Helper()
	paths, err := filepath.Glob("../../../ast/*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			method, ok := decl.(*goast.FuncDecl)
			if ok && slices.Contains([]string{"declNode", "stmtNode", "exprNode"}, method.Name.Name) {
				receiver := method.Recv.List[0].Type.(*goast.StarExpr)
				kinds = append(kinds, receiver.X.(*goast.Ident).Name)
			}
		}
	}
	return kinds
}
