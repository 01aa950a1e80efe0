package edit

import (
	"strings"

	"github.com/fgc/fgc/ast"
)

// ChecksChanged names the properties, laws, contracts, scenarios and bounds of one text that another does not have
// word for word, and likewise the funcs and constants on which they rest.
func ChecksChanged(before, after *ast.File) (names []string) {
	if before == after {
		return nil
	}
	kept := map[string]int{}
	eachCheck(after, func(_, words string) { kept[words]++ })
	eachCheck(before, func(name, words string) {
		kept[words]--
		if kept[words] < 0 {
			names = append(names, name)
		}
	})
	return names
}

func eachCheck(file *ast.File, visit func(name, words string)) {
	var checks []ast.Node
	definitions := map[string]Part{}
	for _, decl := range file.Decls {
		part := Declared(decl)
		if part.Kind == "func" || part.Kind == "const" {
			definitions[part.Name] = part
		}
		owner := part.String()
		ast.Inspect(decl, func(node ast.Node) bool {
			name := checkName(node, owner)
			if name != "" {
				visit(name, name+wordsOf(node))
				// A scenario names the constants that it overrides.
				if part.Kind != "scenario" {
					checks = append(checks, node)
				}
			}
			return name == ""
		})
	}
	for i := 0; i < len(checks); i++ {
		ast.Inspect(checks[i], func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && definitions[name.Name].Node != nil {
				used := definitions[name.Name]
				delete(definitions, name.Name)
				visit(used.String(), wordsOf(used))
				checks = append(checks, used.Node)
			}
			return true
		})
	}
}

func wordsOf(node ast.Node) string { return strings.Join(strings.Fields(node.Where().Source()), "") }

// checkName names a node that says what must hold, or how much is explored. It is "" for any other node.
func checkName(node ast.Node, owner string) string {
	switch n := node.(type) {
	case ast.Decl:
		switch n.(type) {
		case *ast.Property, *ast.Law, *ast.Scenario, *ast.Bound:
			return owner
		case *ast.BadDecl, *ast.Behaviour, *ast.Connection, *ast.ConstDecl, *ast.EnumDecl, *ast.FairMark,
			*ast.FuncDecl, *ast.IDDecl, *ast.Import, *ast.Intent, *ast.ModelDecl, *ast.RecordDecl, *ast.StateDecl,
			*ast.TypeDecl:
			// These are not checks themselves, though a behaviour may hold some.
		}
	case ast.Stmt:
		switch n.(type) {
		case *ast.Assert:
			return "assert in " + owner
		case *ast.Assign, *ast.BadStmt, *ast.Body, *ast.Break, *ast.Choose, *ast.Continue, *ast.Defer,
			*ast.Either, *ast.Expect, *ast.ExprStmt, *ast.Fail, *ast.For, *ast.Given, *ast.If, *ast.Let, *ast.Mark,
			*ast.Match, *ast.Return, *ast.Try, *ast.While:
			// These check nothing, apart from an expect, which counts as part of its scenario.
		}
	case *ast.Clause:
		if n.Keyword == ast.ClauseRequires || n.Keyword == ast.ClauseEnsures || n.Keyword == ast.ClauseIdempotent {
			return string(n.Keyword) + " of " + owner
		}
	}
	return ""
}
