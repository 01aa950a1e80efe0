package compare

import (
	"cmp"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

type object = typecheck.Object

// version is one side of a comparison.
type version struct {
	*typecheck.Model
	program *verify.Model
	// objects is all that the model declares but locals, in source order, and names has their names.
	objects []object
	names   map[string]bool
	// meanings is the cache of comparison.meaningOf.
	meanings map[object]string
}

func newVersion(m *verify.Model) (*version, error) {
	m, err := m.Editable()
	if err != nil {
		return nil, err
	}
	v := &version{Model: m.Checked, program: m, names: map[string]bool{}, meanings: map[object]string{}}
	for _, file := range v.Files {
		for _, name := range nodesIn[*ast.Ident](file) {
			if o := v.Defs[name]; o != nil && !is[*typecheck.Local](o) {
				v.objects = append(v.objects, o)
				v.names[name.Name] = true
			}
		}
	}
	return v, nil
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// nodesIn lists the nodes of one type in a tree, in source order.
func nodesIn[N ast.Node](root ast.Node) (found []N) {
	ast.Inspect(root, func(node ast.Node) bool {
		if n, ok := node.(N); ok {
			found = append(found, n)
		}
		return true
	})
	return found
}

// declsOf lists a version's declarations of one type.
func declsOf[D ast.Decl](v *version) (found []D) {
	for _, file := range v.Files {
		for _, decl := range file.Decls {
			if d, ok := decl.(D); ok {
				found = append(found, d)
			}
		}
	}
	return found
}

// declOf is an object's declaration, or nil if it has none of its own.
func declOf(o object) ast.Node {
	switch o := o.(type) {
	case *typecheck.Const:
		return o.Decl
	case *typecheck.TypeName:
		return o.Decl
	case *typecheck.Field:
		return o.Decl
	case *typecheck.Func:
		return o.Decl
	case *typecheck.Behaviour:
		return o.Decl
	case *typecheck.Property:
		return o.Decl
	case *typecheck.Law:
		return o.Decl
	case *typecheck.Scenario:
		return o.Decl
	}
	return nil
}

// isDefinition reports whether an object only stands for its text: a constant, a func or another name for a type.
func isDefinition(o object) bool {
	decl := declOf(o)
	return is[*ast.ConstDecl](decl) || is[*ast.FuncDecl](decl) || is[*ast.TypeDecl](decl)
}

// reach adds to a set what a node names, also through definitions.
func (v *version) reach(node ast.Node, set map[object]bool) map[object]bool {
	for _, name := range nodesIn[*ast.Ident](node) {
		if o := v.Uses[name]; o != nil && !set[o] {
			set[o] = true
			if isDefinition(o) {
				v.reach(declOf(o), set)
			}
		}
	}
	return set
}

// placeOf is where a node is. Text that was made from YAML is nowhere that a user can open.
func (v *version) placeOf(node ast.Node) report.Place {
	if pos := v.PosOf(node); !flowmind.IsYAML(pos.File) {
		return report.Place(pos)
	}
	return report.Place{}
}

func nameOf(o object) string { return o.Declared().Name }

func title(b *typecheck.Behaviour) string { return string(b.Decl.Kind) + " " + b.Name }

func within(inner, outer diag.Span) bool {
	return inner.File == outer.File && outer.Start <= inner.Start && inner.End <= outer.End
}

// oneLine is an expression or a clause without its comments and line ends.
func oneLine(text string) string {
	tokens, _ := grammar.Scan(diag.NewFile("", text))
	var b strings.Builder
	end := 0
	for _, token := range tokens {
		if token.Kind > grammar.Symbol {
			continue
		}
		if token.Start > end && end > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(token.Text)
		end = token.End()
	}
	return b.String()
}

// shown is nodes as a report quotes them.
func shown[N ast.Node](nodes ...N) string {
	var texts []string
	for _, node := range nodes {
		texts = append(texts, oneLine(node.Where().Source()))
	}
	return strings.Join(texts, "; ")
}

func firstError(problems diag.List) (message string) {
	for _, d := range problems {
		if d.Severity == diag.Error {
			message = cmp.Or(message, d.Message)
		}
	}
	return message
}
