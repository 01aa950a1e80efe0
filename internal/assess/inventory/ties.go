package inventory

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	flow "github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// ties is what the directives say: //fgc:field Model.name, //fgc:block Model.Name and //fgc:init Model.
type ties struct {
	model *typecheck.Model
	fset  *token.FileSet

	fields   map[*types.Var][]*typecheck.Field
	blocks   map[*ast.FuncDecl][]*typecheck.Behaviour
	inits    map[*ast.FuncDecl]bool
	problems []error
}

func newTies(model *typecheck.Model, fset *token.FileSet) *ties {
	return &ties{
		model: model, fset: fset, fields: map[*types.Var][]*typecheck.Field{},
		blocks: map[*ast.FuncDecl][]*typecheck.Behaviour{}, inits: map[*ast.FuncDecl]bool{},
	}
}

// subject is what a comment is about.
type subject struct {
	names    []*ast.Ident
	function *ast.FuncDecl
}

func subjects(file *ast.File) map[*ast.CommentGroup]subject {
	all := map[*ast.CommentGroup]subject{}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.FuncDecl:
			all[n.Doc] = subject{function: n}
		case *ast.Field:
			all[n.Doc] = subject{names: n.Names}
			all[n.Comment] = subject{names: n.Names}
		case *ast.ValueSpec:
			all[n.Doc] = subject{names: n.Names}
			all[n.Comment] = subject{names: n.Names}
		case *ast.GenDecl:
			if n.Tok == token.VAR && len(n.Specs) == 1 {
				all[n.Doc] = subject{names: n.Specs[0].(*ast.ValueSpec).Names}
			}
		}
	}
	return all
}

func (t *ties) readTies(p *packages.Package) {
	for _, file := range p.Syntax {
		about := subjects(file)
		for _, group := range file.Comments {
			for _, c := range group.List {
				// A directive that was written with a space would otherwise be lost in silence.
				text, isDirective := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(c.Text, "//")), "fgc:")
				words := strings.Fields(strings.ReplaceAll(text, ",", " "))
				if !isDirective || len(words) == 0 || text[0] == ' ' {
					continue
				}
				if problem := t.tie(p.TypesInfo, words[0], words[1:], about[group]); problem != "" {
					t.problems = append(t.problems, fmt.Errorf("%s: %s", report.Style{}.Where(t.place(c.Pos())), problem))
				}
			}
		}
	}
}

func (t *ties) tie(info *types.Info, verb string, targets []string, s subject) (problem string) {
	switch {
	case verb != "field" && verb != "block" && verb != "init" || len(targets) == 0:
		return "want //fgc:field MODEL.FIELD, //fgc:block MODEL.BLOCK or //fgc:init MODEL"
	case verb == "field" && len(s.names) == 0:
		return "//fgc:field must be on a struct's named field, or on a variable"
	case verb != "field" && s.function == nil:
		return "//fgc:" + verb + " must be directly above a function"
	}
	for _, target := range targets {
		model, name, dotted := strings.Cut(target, ".")
		switch {
		case dotted == (verb == "init"):
			return fmt.Sprintf("want //fgc:field %s.FIELD, //fgc:block %[1]s.BLOCK or //fgc:init %[1]s", t.model.Name)
		case model != t.model.Name:
		case verb == "init":
			t.inits[s.function] = true
		case verb == "block":
			i := slices.IndexFunc(t.model.Behaviours, func(b *typecheck.Behaviour) bool {
				return b.Name == name && (b.Decl.Kind == flow.Block || b.Decl.Kind == flow.Action)
			})
			if i < 0 {
				return model + " has no block or action " + name
			}
			t.blocks[s.function] = append(t.blocks[s.function], t.model.Behaviours[i])
		default:
			i := slices.IndexFunc(t.model.Fields, func(f *typecheck.Field) bool { return f.Name == name })
			if i < 0 {
				return model + " has no field " + name
			}
			for _, ident := range s.names {
				v, ok := info.Defs[ident].(*types.Var)
				if !ok {
					return ident.Name + " is no field or variable"
				}
				t.fields[v] = append(t.fields[v], t.model.Fields[i])
			}
		}
	}
	return ""
}

// account says which block explains that a function, which may be nil, writes a field, or else why none does.
func (t *ties) account(function *ast.FuncDecl, field *typecheck.Field) (by, problem string) {
	var writers, others []string
	for _, b := range t.blocks[function] {
		if slices.Contains(b.Writes, field) {
			writers = append(writers, b.Name)
		} else {
			others = append(others, b.Name)
		}
	}
	switch {
	case len(writers) > 0:
		return strings.Join(writers, ", "), ""
	case t.inits[function]:
		return "init", ""
	case len(others) > 0:
		return "", "the model's " + strings.Join(others, " or ") + " does not write it"
	}
	return "", "it is tied to no block"
}
