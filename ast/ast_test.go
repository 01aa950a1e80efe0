package ast_test

import (
	goast "go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
)

// These two models use the whole language. The first need only parse. The second is a valid model, which the tests of
// the typechecker, the formatter, the editor and the generator all read.
const (
	parsedModel  = "../grammar/testdata/everything.flow"
	checkedModel = "../typecheck/testdata/everything.flow"
)

// declaredKinds reads the source of package ast. It returns the name of each type of node, and each constant of a
// keyword type in the form of keywordKind.
func declaredKinds(t *testing.T) (nodes, keywords []string) {
	paths, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range goast.Preorder(file) {
			if spec, ok := node.(*goast.TypeSpec); ok && embedsSpan(spec.Type) && spec.Name.Name != "Comment" {
				nodes = append(nodes, spec.Name.Name)
			}
			if spec, ok := node.(*goast.ValueSpec); ok && len(spec.Values) == 1 {
				typeName, typed := spec.Type.(*goast.Ident)
				literal, isLiteral := spec.Values[0].(*goast.BasicLit)
				if typed && isLiteral && literal.Kind == token.STRING {
					keywords = append(keywords, typeName.Name+" "+literal.Value)
				}
			}
		}
	}
	if !slices.Contains(nodes, "While") || !slices.Contains(keywords, keywordKind(reflect.ValueOf(ast.Flow))) {
		t.Fatalf("the source of package ast was misread: %v %v", nodes, keywords)
	}
	return nodes, keywords
}

func keywordKind(value reflect.Value) string {
	return value.Type().Name() + " " + strconv.Quote(value.String())
}

func embedsSpan(typ goast.Expr) bool {
	record, ok := typ.(*goast.StructType)
	return ok && slices.ContainsFunc(record.Fields.List, func(field *goast.Field) bool {
		selector, ok := field.Type.(*goast.SelectorExpr)
		return ok && field.Names == nil && selector.Sel.Name == "Span"
	})
}

// usedKinds parses a model, and returns the types of its nodes and keywords under the names that declaredKinds gives.
func usedKinds(t *testing.T, path string) map[string]reflect.Type {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	tree, problems := grammar.Parse(diag.NewFile(path, string(text)))
	if len(problems) > 0 {
		t.Fatal(problems.Text(false))
	}
	used := map[string]reflect.Type{}
	ast.Inspect(tree, func(node ast.Node) bool {
		value := reflect.ValueOf(node).Elem()
		used[value.Type().Name()] = value.Type()
		for i := range value.NumField() {
			if field := value.Field(i); field.Kind() == reflect.String {
				used[keywordKind(field)] = field.Type()
			}
		}
		return true
	})
	return used
}

func TestEverythingUsesTheWholeLanguage(t *testing.T) {
	nodes, keywords := declaredKinds(t)
	for _, path := range []string{parsedModel, checkedModel} {
		used := usedKinds(t, path)
		for _, kind := range slices.Concat(nodes, keywords) {
			// A Bad node stands for a syntax error. The valid model is copied by tests, so it stays one file.
			exempt := strings.HasPrefix(kind, "Bad") || kind == "Import" && path == checkedModel
			if used[kind] == nil && !exempt {
				t.Errorf("%s has no ast.%s: add one, so that every tool is tested on it", path, kind)
			}
		}
	}
}

func TestInspectVisitsEveryField(t *testing.T) {
	types := usedKinds(t, parsedModel)
	types["BadDecl"] = reflect.TypeFor[ast.BadDecl]()
	types["BadStmt"] = reflect.TypeFor[ast.BadStmt]()
	types["BadExpr"] = reflect.TypeFor[ast.BadExpr]()
	nodes, _ := declaredKinds(t)
	for _, name := range append(nodes, "File") {
		if types[name] == nil {
			t.Errorf("ast.%s cannot be tested until %s has one", name, parsedModel)
			continue
		}
		parent := reflect.New(types[name])
		unvisited := map[ast.Node]string{}
		for i := range types[name].NumField() {
			if child := putChild(parent.Elem().Field(i)); child != nil {
				unvisited[child] = types[name].Field(i).Name
			}
		}
		ast.Inspect(parent.Interface().(ast.Node), func(node ast.Node) bool {
			delete(unvisited, node)
			return true
		})
		for _, field := range unvisited {
			t.Errorf("Inspect does not visit %s.%s: add it in ast/inspect.go", name, field)
		}
	}
}

// putChild stores a new node in a field and returns it. It returns nil if the field holds no nodes.
func putChild(field reflect.Value) ast.Node {
	if field.Kind() == reflect.Slice {
		field.Set(reflect.MakeSlice(field.Type(), 1, 1))
		return putChild(field.Index(0))
	}
	if field.Kind() == reflect.Struct || !field.Type().Implements(reflect.TypeFor[ast.Node]()) {
		return nil
	}
	candidates := []ast.Node{&ast.BadDecl{}, &ast.BadStmt{}, &ast.BadExpr{}}
	if field.Kind() == reflect.Pointer {
		candidates = []ast.Node{reflect.New(field.Type().Elem()).Interface().(ast.Node)}
	}
	for _, child := range candidates {
		if reflect.TypeOf(child).AssignableTo(field.Type()) {
			field.Set(reflect.ValueOf(child))
			return child
		}
	}
	panic("no node fits a field of type " + field.Type().String())
}
