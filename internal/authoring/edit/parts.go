package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// Part is something in a file that an operation can name.
type Part struct {
	ast.Node
	// Kind is its keyword, or field, member, local or mark.
	Kind string
	// Name is empty for one that its keyword names, such as `intent`. Parent is set for `Job.tries`.
	Name, Parent string
	Ident        *ast.Ident
}

// The kinds of part that are no declarations.
const (
	Field  = "field"
	member = "member"
	local  = "local"
	mark   = "mark"
)

// String names the part so that no other is meant.
func (p Part) String() string { return strings.TrimSpace(p.Kind + " " + p.qualified()) }

func (p Part) qualified() string { return strings.TrimPrefix(p.Parent+"."+p.Name, ".") }

// IsDeclaration reports whether the part is at the top of its file.
func (p Part) IsDeclaration() bool {
	_, is := p.Node.(ast.Decl)
	return is
}

func newPart(node ast.Node, kind string, name *ast.Ident, parent string) Part {
	p := Part{Node: node, Kind: kind, Ident: name, Parent: parent}
	if name != nil {
		p.Name = name.Name
	}
	return p
}

// Declared describes a declaration.
func Declared(decl ast.Decl) Part {
	kind, name := "", (*ast.Ident)(nil)
	switch d := decl.(type) {
	case *ast.Import:
		if d.Path != nil {
			return Part{Node: d, Kind: "import", Name: d.Path.Value}
		}
	case *ast.BadDecl:
		kind, name = "broken", d.Name
	case *ast.ModelDecl:
		kind, name = "model", d.Name
	case *ast.ConstDecl:
		kind, name = "const", d.Name
	case *ast.TypeDecl:
		kind, name = "type", d.Name
	case *ast.EnumDecl:
		kind, name = "enum", d.Name
	case *ast.IDDecl:
		kind, name = "id", d.Name
	case *ast.RecordDecl:
		kind, name = "record", d.Name
	case *ast.FuncDecl:
		kind, name = "func", d.Name
	case *ast.Behaviour:
		kind, name = string(d.Kind), d.Name
	case *ast.Property:
		kind, name = d.Keyword, d.Name
	case *ast.Law:
		kind, name = "law", d.Name
	case *ast.Scenario:
		kind, name = "scenario", d.Name
	case *ast.Connection:
		kind, name = "connection", d.Name
	case *ast.Bound:
		kind = d.Keyword
	case *ast.StateDecl:
		kind = "state"
	case *ast.Intent:
		kind = "intent"
	case *ast.FairMark:
		var names []string
		for _, name := range d.Names {
			names = append(names, name.Name)
		}
		return Part{Node: d, Kind: "fair mark", Name: strings.Join(names, ", ")}
	}
	return newPart(decl, kind, name, "")
}

// Parts lists a file's declarations, each followed by what it declares inside.
func Parts(file *ast.File) (parts []Part) {
	marks := map[string]bool{}
	for _, decl := range file.Decls {
		whole := Declared(decl)
		parts = append(parts, whole)
		ast.Inspect(decl, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.EnumDecl:
				for _, name := range n.Members {
					parts = append(parts, newPart(name, member, name, whole.Name))
				}
			case *ast.Field:
				parts = append(parts, newPart(n, Field, n.Name, whole.Name))
			case *ast.Param, ast.Stmt:
				names := Introduces(n)
				if name := cmp.Or(names.Inside, names.After); name != nil {
					parts = append(parts, newPart(name, local, name, whole.Name))
				}
				if name := names.Mark; name != nil && !marks[name.Name] {
					marks[name.Name] = true
					parts = append(parts, newPart(name, mark, name, ""))
				}
			}
			return true
		})
	}
	return parts
}

// rank says how well a name fits the part, from 0 for not at all.
func (p Part) rank(name string) int {
	switch {
	case name == p.String() || p.Kind == Field && p.Parent == "" && name == "state."+p.Name:
		return 5
	case name == p.qualified() && (p.Kind == "model" || p.Kind == mark || p.Kind == "fair mark"):
		return 3
	case name == p.qualified():
		return 4
	case p.Kind == "model" && name == p.Kind || p.Kind != local && name == p.Name:
		return 1
	}
	return 0
}

// Find finds the one part that a name means: `Pay`, `Job.tries`, or with its kind `scenario Pay`.
func Find(file *ast.File, name string) (Part, error) {
	name = strings.Join(strings.Fields(strings.ReplaceAll(name, `"`, "")), " ")
	var best []Part
	var names, declared []string
	top := 1
	for _, p := range Parts(file) {
		if rank := p.rank(name); rank > top {
			best, top = []Part{p}, rank
		} else if rank == top {
			best = append(best, p)
		}
		names = append(names, p.qualified(), p.String())
		if p.IsDeclaration() && p.Name != "" {
			declared = append(declared, p.Name)
		}
	}
	if len(best) == 1 {
		return best[0], nil
	} else if len(best) > 1 {
		return Part{}, ambiguous(name, best)
	} else if near := diag.Nearest(name, names); near != "" {
		return Part{}, fmt.Errorf("the file declares no %s; did you mean %s?", name, near)
	}
	return Part{}, fmt.Errorf("the file declares no %s, and an import is edited in its own file; it has %s", name, some(declared))
}

func ambiguous(name string, parts []Part) error {
	var choices []string
	for _, p := range parts {
		choices = append(choices, fmt.Sprintf("%q on line %d", p.String(), lineOf(p)))
	}
	return fmt.Errorf("%s may be %s; name one with its kind", name, some(choices))
}

func lineOf(node ast.Node) int { return node.Where().File.LineOf(node.Where().Start) }

// some joins the first few of a list.
func some(texts []string) string {
	const most = 20
	if len(texts) > most {
		texts = append(slices.Clip(texts[:most]), fmt.Sprintf("and %d more", len(texts)-most))
	} else if len(texts) == 0 {
		return "none"
	}
	return strings.Join(texts, ", ")
}
