package lsp

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// site is where the user is typing. That text seldom parses, so it is read from the tokens.
type site struct {
	cursor
	// before has the declaration's tokens up to the cursor, without the word being typed.
	before []grammar.Token
	// open indexes the brackets in before that are still open.
	open []int
	// keyword is the declaration's: block, state, invariant and so on.
	keyword string
	// startsLine says that what is typed here begins a line, and does not go on from the one before.
	startsLine bool
}

// newSite fails inside a comment or a string.
func newSite(c cursor) (*site, bool) {
	tokens, comments := grammar.Scan(c.file)
	for _, comment := range comments {
		if comment.Start < c.offset && (c.offset < comment.End || c.offset == comment.End && comment.Source()[1] == '/') {
			return nil, false
		}
	}
	end, _ := slices.BinarySearchFunc(tokens, c.offset, func(t grammar.Token, offset int) int { return t.Start - offset })
	s := &site{cursor: c, before: tokens[:end]}
	if last := s.back(0); c.offset <= last.End() && last.Text != "" {
		if last.Kind == grammar.Invalid || last.Kind == grammar.String && c.offset < last.End() {
			return nil, false
		}
		if last.Kind == grammar.Name || last.Kind == grammar.Reserved {
			s.before = tokens[:end-1]
		}
	}
	last := s.back(0)
	s.startsLine = last.Text == "" ||
		strings.Contains(c.file.Text[last.End():c.offset], "\n") && (s.afterOperand() || last.Text == "{")
	s.keepDeclaration()
	return s, true
}

func (s *site) keepDeclaration() {
	start := 0
	for _, decl := range s.tree.Decls {
		if decl.Where().Start <= s.back(0).Start {
			start = decl.Where().Start
		}
	}
	s.before = slices.DeleteFunc(s.before, func(t grammar.Token) bool { return t.Start < start })
	for i, t := range s.before {
		switch {
		case s.keyword == "" && t.Text != "fair" && t.Text != "extern":
			s.keyword = t.Text
		case t.Text == "(" || t.Text == "[" || t.Text == "{":
			s.open = append(s.open, i)
		case (t.Text == ")" || t.Text == "]" || t.Text == "}") && len(s.open) > 0:
			s.open = s.open[:len(s.open)-1]
		}
	}
}

// back is the token n places before the last, or an empty one.
func (s *site) back(n int) grammar.Token {
	if n >= len(s.before) {
		return grammar.Token{Kind: grammar.Invalid}
	}
	return s.before[len(s.before)-1-n]
}

func (s *site) afterOperand() bool {
	last := s.back(0)
	return last.Kind == grammar.Name || last.Kind == grammar.Number || last.Kind == grammar.String ||
		slices.Contains([]string{")", "]", "}", "?", "true", "false", "none", "return", "break", "continue"}, last.Text)
}

// inside is the innermost open bracket, or "".
func (s *site) inside() string {
	if len(s.open) == 0 {
		return ""
	}
	return s.before[s.open[len(s.open)-1]].Text
}

func (s *site) inBody() bool { return len(s.open) > 0 && s.before[s.open[0]].Text == "{" }

// locals lists those in scope. Where the text did not parse, a `name: Type` or `name in Type` is taken for one.
func (s *site) locals() (locals []typecheck.Object) {
	add := func(name *ast.Ident) {
		if local := s.model.Defs[name]; local != nil && name.End < s.offset {
			locals = append(locals, local)
		}
	}
	for _, node := range refactor.Enclosing(s.tree, s.back(0).Start) {
		span := node.Where()
		if span.End <= s.back(0).Start || span.End == s.back(0).End() && s.back(0).Text == "}" {
			continue
		}
		ast.Inspect(node, func(child ast.Node) bool {
			if name := localDeclaredBy(child, child == node); name != nil {
				add(name)
			}
			return child == node
		})
		if refactor.IsUnparsed(node) {
			locals = append(locals, s.guessLocals(span.Start)...)
		}
	}
	return locals
}

// localDeclaredBy is the name that a node brings into scope inside itself, or else for what follows it.
func localDeclaredBy(node ast.Node, inside bool) *ast.Ident {
	names := edit.Introduces(node)
	if inside {
		return names.Inside
	}
	return names.After
}

func (s *site) guessLocals(from int) (locals []typecheck.Object) {
	for i := 1; i+2 < len(s.before); i++ {
		name, joint := s.before[i], s.before[i+1].Text
		introduced := slices.Contains(strings.Fields("( , for choose forall exists count sum"), s.before[i-1].Text)
		if name.Start >= from && name.Kind == grammar.Name && introduced && (joint == ":" || joint == "in") {
			t := typeOf(find(s.globals(), s.before[i+2].Text))
			if joint == "in" && t != nil && t.Elem != nil {
				t = t.Elem
			}
			locals = append(locals, &typecheck.Local{Named: typecheck.Named{Name: name.Text}, Type: t})
		}
	}
	return locals
}

func (s *site) globals() []typecheck.Object {
	m := s.model
	return slices.Concat(objects(m.Fields), objects(m.Consts), objects(m.Funcs), objects(m.Behaviours), objects(m.TypeNames))
}

func find(list []typecheck.Object, name string) typecheck.Object {
	if i := slices.IndexFunc(list, func(o typecheck.Object) bool { return o.Declared().Name == name }); i >= 0 {
		return list[i]
	}
	return nil
}

// typeEndingAt is the type of the path, such as `a[i].b`, whose last token is before[last]. It may be nil.
func (s *site) typeEndingAt(last int) *machine.Type {
	if last < 0 {
		return nil
	}
	switch t := s.before[last]; {
	case t.Text == ")":
		return s.typeEndingAt(s.partner(last) - 1)
	case t.Text == "]":
		if outer := s.typeEndingAt(s.partner(last) - 1); outer != nil {
			return present(outer.Elem)
		}
	case last > 0 && s.before[last-1].Text == ".":
		if outer := s.typeEndingAt(last - 2); outer != nil {
			if i := slices.IndexFunc(outer.Fields, func(f machine.Field) bool { return f.Name == t.Text }); i >= 0 {
				return present(outer.Fields[i].Type)
			}
		}
	default:
		return present(typeOf(find(append(s.locals(), s.globals()...), t.Text)))
	}
	return nil
}

func present(t *machine.Type) *machine.Type {
	if t != nil && t.Kind == machine.Optional {
		return t.Elem
	}
	return t
}

// partner finds the bracket that before[closing] closes.
func (s *site) partner(closing int) int {
	for i, depth := closing, 0; i >= 0; i-- {
		switch s.before[i].Text {
		case ")", "]":
			depth++
		case "(", "[":
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return 0
}
