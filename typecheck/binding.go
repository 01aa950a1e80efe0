package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// binding checks the form of `via` and `using`. Which handlers exist, and what they take, is for the executor to say.
func (h *header) binding(clause *ast.Clause) {
	h.requireExtern(clause)
	for _, name := range clause.Names {
		if connection, ok := resolveAs[*Connection](h.checker, name, "connection", h.connections); ok {
			h.self.Using = append(h.self.Using, connection)
		}
	}
	if clause.Value == nil || is[*ast.BadExpr](clause.Value) {
		return
	}
	call, ok := clause.Value.(*ast.Call)
	if !ok || call.Piped || !isDottedName(call.Fun) {
		h.errorf(BadBinding, clause.Value, "a binding names a handler and its arguments, as in `via http(url: \"...\")`")
		return
	}
	h.self.Via = call
	for _, arg := range h.settings(call.Args) {
		texts := []ast.Expr{arg.Value}
		if list, ok := arg.Value.(*ast.ListLit); ok {
			texts = list.Elems
		}
		for _, text := range texts {
			h.text(text)
		}
	}
}

// isDottedName reports whether e has the form `a` or `a.b.c`.
func isDottedName(e ast.Expr) bool {
	if selector, ok := e.(*ast.Selector); ok {
		return isDottedName(selector.X)
	}
	return is[*ast.Ident](e)
}

// settings returns the arguments that have a name not used before, and reports the others.
func (u *unit) settings(args []*ast.Arg) (good []*ast.Arg) {
	given := map[string]bool{}
	for _, arg := range args {
		switch {
		case arg.Name == nil:
			u.errorf(BadBinding, arg, "this needs a name, as in `name: \"text\"`")
		case given[arg.Name.Name]:
			u.errorf(Duplicate, arg.Name, "%s is given twice", arg.Name.Name)
		default:
			given[arg.Name.Name] = true
			good = append(good, arg)
		}
	}
	return good
}

// text returns the value of a string literal, and reports any other expression.
func (u *unit) text(e ast.Expr) string {
	if text, ok := e.(*ast.StringLit); ok {
		return text.Value
	}
	if e != nil && !is[*ast.BadExpr](e) {
		u.errorf(BadBinding, e, "%s must be text in quotes", quote(e))
	}
	return ""
}

// connectionDecl checks the form of a connection. Which settings it may have is for the executor to say.
func (u *unit) connectionDecl(self *Connection) {
	self.Settings = map[string]string{}
	for _, setting := range u.settings(self.Decl.Settings) {
		self.Settings[setting.Name.Name] = u.text(setting.Value)
	}
}

// requireExtern reports a clause that is about a call to the outside, on a block that makes none.
func (h *header) requireExtern(clause *ast.Clause) {
	if !h.self.Decl.Extern {
		d := h.errorf(BadBinding, keywordOf(clause, string(clause.Keyword)), "only an extern block takes `%s`",
			clause.Keyword)
		d.Fix = diag.Replace(keywordOf(h.self.Decl, "block"), "extern block")
	}
}
