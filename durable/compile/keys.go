package compile

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/typecheck"
)

// keyingOf works out what decides the idempotency keys of a block's calls. A failure is unclear if the text lets it
// follow a write. The states would not do to tell, since a write may store what a field holds already.
func keyingOf(model *typecheck.Model, block *typecheck.Behaviour) (keying durable.Keying) {
	for _, param := range block.Key {
		keying.Params = append(keying.Params, slices.Index(block.Params, param))
	}
	walk := &writeWalk{Model: model}
	walk.after(block.Decl.Body, false)
	for _, mark := range block.Fails {
		// A timeout never shows that nothing happened, even where the model has no field for the effect.
		if mark.Name == "timeout" || slices.Contains(walk.unclear, mark.Name) {
			keying.Unclear = append(keying.Unclear, mark.Index)
		}
	}
	return keying
}

// writeWalk finds the failures of a block that may follow a write to a field.
type writeWalk struct {
	*typecheck.Model
	unclear []string
}

// after reports whether a field may have been written when control goes on from a statement, given whether one may
// have been before it.
func (w *writeWalk) after(stmt ast.Stmt, written bool) bool {
	switch s := stmt.(type) {
	case *ast.Body:
		for _, inner := range s.Stmts {
			written = w.after(inner, written)
		}
		return written
	case *ast.If:
		written = written || w.writes(s.Cond)
		then := w.after(s.Then, written)
		return w.after(s.Else, written) || then
	case *ast.Match:
		written = written || w.writes(s.Subject)
		some := false
		for _, arm := range s.Arms {
			some = w.after(arm.Body, written) || some
		}
		return some || written
	case *ast.Either:
		some := false
		for _, branch := range s.Branches {
			some = w.after(branch.Body, written) || some
		}
		return some
	case *ast.For:
		return w.afterLoop(s, s.Body, written)
	case *ast.While:
		return w.afterLoop(s, s.Body, written)
	case *ast.Fail:
		if written {
			w.unclear = append(w.unclear, s.Name.Name)
		}
		return false
	case *ast.Return:
		return false
	case *ast.Let, *ast.Assign, *ast.ExprStmt, *ast.Assert, *ast.Choose, *ast.Mark, *ast.Break, *ast.Continue:
		return written || w.writes(s)
	case *ast.BadStmt, *ast.Try, *ast.Defer, *ast.Given, *ast.Expect:
		panic("compile: a block has a statement that the typechecker refuses there")
	}
	return written // There is no statement, as after an `if` with no `else`.
}

// afterLoop takes any write in a loop to come before all of it, as it may in an earlier round.
func (w *writeWalk) afterLoop(loop ast.Stmt, body *ast.Body, written bool) bool {
	written = written || w.writes(loop)
	w.after(body, written)
	return written
}

// writes reports whether a node has an assignment to a field in it, or a method of one. Every method changes its receiver.
func (w *writeWalk) writes(node ast.Node) (found bool) {
	ast.Inspect(node, func(n ast.Node) bool {
		if stmt, ok := n.(ast.Stmt); ok && w.isField(targetOf(stmt)) {
			found = true
		}
		if call, ok := n.(*ast.Call); ok && w.isField(call.Fun) {
			found = true
		}
		return !found
	})
	return found
}

// targetOf is what a statement itself stores to, or nil.
func targetOf(stmt ast.Stmt) ast.Expr {
	switch s := stmt.(type) {
	case *ast.Assign:
		return s.Target
	case *ast.BadStmt, *ast.Body, *ast.Let, *ast.ExprStmt, *ast.If, *ast.For, *ast.While, *ast.Break, *ast.Continue,
		*ast.Assert, *ast.Match, *ast.Either, *ast.Choose, *ast.Mark, *ast.Return, *ast.Fail, *ast.Try, *ast.Defer,
		*ast.Given, *ast.Expect:
		// These write to a field only through a statement or a method inside them.
	}
	return nil
}

// isField reports whether a path such as `orders[o].items` begins at a state field. The path may be nil.
func (w *writeWalk) isField(path ast.Expr) bool {
	_, isField := w.Uses[rootOf(path)].(*typecheck.Field)
	return isField
}

// rootOf is the name at which a path begins.
func rootOf(path ast.Expr) (root *ast.Ident) {
	ast.Inspect(path, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && root == nil {
			root = name
		}
		return root == nil
	})
	return root
}
