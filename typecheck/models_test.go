package typecheck_test

import (
	"path/filepath"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

func glob(t testing.TB, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		found, err := filepath.Glob(pattern)
		if err != nil || len(found) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		paths = append(paths, found...)
	}
	return paths
}

func goodModels(t testing.TB) []string {
	return glob(t, "../testdata/cases/*.flow", "../bench/models/*.flow", "testdata/*.flow")
}

func check(source string, opts typecheck.Options) (*typecheck.Model, diag.List) {
	file, syntax := grammar.Parse(diag.NewFile("test.flow", source))
	model, problems := typecheck.Check([]*ast.File{file}, opts)
	return model, append(syntax, problems...).Sorted()
}

func mustCheck(t *testing.T, source string, opts typecheck.Options) *typecheck.Model {
	t.Helper()
	model, problems := check(source, opts)
	if len(problems) > 0 {
		t.Fatalf("%s\n%s", source, problems.Text(false))
	}
	requireFullTables(t, model)
	return model
}

func TestGoodModelsCheckUnderEachScenario(t *testing.T) {
	for _, path := range goodModels(t) {
		names := []string{""}
		for i := 0; i < len(names); i++ {
			model, problems := load.Model(path, typecheck.Options{Scenario: names[i]}, nil)
			if len(problems) > 0 {
				t.Fatalf("scenario %q:\n%s", names[i], problems.Text(false))
			}
			requireFullTables(t, model)
			if i == 0 {
				for _, scenario := range model.Scenarios {
					names = append(names, scenario.Name)
				}
			} else if model.Scenario.Name != names[i] {
				t.Errorf("%s: chose scenario %s, want %s", path, model.Scenario.Name, names[i])
			}
		}
	}
}

// requireFullTables holds a model without errors to what the lowering relies on: each name is resolved, and each
// expression has a valid type, which holds its value.
func requireFullTables(t *testing.T, model *typecheck.Model) {
	t.Helper()
	untyped := map[ast.Node]bool{}
	visit := func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.ModelDecl, *ast.Import, *ast.Intent, *ast.Connection, *ast.StringLit:
			return false
		case *ast.Scenario:
			for _, arg := range n.With {
				untyped[arg.Name] = true
			}
			return model.Scenario != nil && model.Scenario.Decl == n
		case *ast.Clause:
			return n.Keyword != "via" && n.Keyword != "on crash"
		case *ast.ExprStmt:
			for e := n.X; e != nil; {
				untyped[e] = true
				paren, ok := e.(*ast.Paren)
				if e = nil; ok {
					e = paren.X
				}
			}
		case *ast.Defer:
			untyped[n.Call] = true
		case *ast.Call:
			untyped[n.Fun] = true
		case *ast.Ident:
			if model.ObjectOf(n) == nil && !untyped[n] {
				t.Errorf("%s: %s is not resolved", n.Location(), n.Name)
			}
			return false
		}
		if e, ok := node.(ast.Expr); ok && !untyped[e] {
			value, constant := model.Values[e]
			switch typ := model.Types[e]; {
			case typ == nil || typ.Kind == machine.Invalid:
				t.Errorf("%s: %s has no type", e.Where().Location(), e.Where().Source())
			case constant && (value < typ.Lo || value > typ.Hi || typ.Kind > machine.ID):
				t.Errorf("%s: %s is %d, outside %s", e.Where().Location(), e.Where().Source(), value, typ)
			}
		}
		return true
	}
	for _, file := range model.Files {
		ast.Inspect(file, visit)
	}
}
