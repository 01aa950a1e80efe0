package source

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// A loop over identities is the one statement that can tell them apart. Its order cannot matter if it runs to its end,
// can violate nothing but by a fault, and accesses each variable that it writes in just one way that commutes: only
// under the loop's own variable as a key, only by adding, only by removing, or only by storing one constant.
//
// A wrong "cannot matter" leaves symmetry on, and can be a false pass. So the analysis lists what it allows, and
// anything else makes the order matter.

// access is a way of using a variable. Two accesses commute if they are equal and are not arbitrary writes.
// Besides these two there are "add", "remove", "+=", "-=", "= N" for a constant, and "key N" for the loop's variable
// as the N-th step of a path.
type access string

const (
	read  access = "read"
	write access = "write"
)

// loopAnalysis collects the accesses of one loop's body.
type loopAnalysis struct {
	*Facts
	loop *ast.For
	// accesses has the latest access to each variable, and mixed marks those with accesses of several kinds.
	accesses map[typecheck.Object]access
	mixed    map[typecheck.Object]bool
	written  []typecheck.Object
	// disallowed says that the body holds something that is not known to commute.
	disallowed bool
}

// OrderMatters reports whether the effect of a loop may depend on the order of its turns.
func (f *Facts) OrderMatters(loop *ast.For) bool {
	a := &loopAnalysis{Facts: f, loop: loop, accesses: map[typecheck.Object]access{}, mixed: map[typecheck.Object]bool{}}
	a.stmt(loop.Body, false)
	return a.disallowed || slices.ContainsFunc(a.written, a.conflicts)
}

// conflicts reports whether two turns may interfere through a variable that the loop writes.
func (a *loopAnalysis) conflicts(variable typecheck.Object) bool {
	declared := variable.Declared().Ident
	insideLoop := declared.File == a.loop.File && declared.Start >= a.loop.Start && declared.End <= a.loop.End
	return !insideLoop && (a.mixed[variable] || a.accesses[variable] == write)
}

// stmt records the accesses of s. With nested, s lies in an inner loop.
func (a *loopAnalysis) stmt(s ast.Stmt, nested bool) {
	allowed := false
	switch s := s.(type) {
	case *ast.Body, *ast.Let, *ast.ExprStmt, *ast.If, *ast.Match, *ast.Try, *ast.Continue, *ast.Mark:
		// These commute if their parts do.
		allowed = true
	case *ast.For:
		allowed = true
		nested = true
	case *ast.Break:
		allowed = nested
	case *ast.Choose:
		// A choice that may have no candidate is a violation that is not a fault.
		allowed = s.Filter == nil && a.model.IsType[s.Domain]
	case *ast.Either:
		allowed = slices.ContainsFunc(s.Branches, func(b *ast.Branch) bool { return b.When == nil })
	case *ast.Assign:
		a.path(s.Target, nil, a.assignment(s))
		a.expr(s.Value)
		return
	case *ast.Return, *ast.Fail, *ast.Assert, *ast.While, *ast.Defer, *ast.Given, *ast.Expect, *ast.BadStmt:
		// These may end the loop early, or call a block, or cannot stand in a loop.
	}
	if allowed {
		a.children(s, nested)
	} else {
		a.disallowed = true
	}
}

// children records the accesses of the statements and expressions directly inside parent.
func (a *loopAnalysis) children(parent ast.Node, nested bool) {
	ast.Inspect(parent, func(n ast.Node) bool {
		if n == parent {
			return true
		}
		switch n := n.(type) {
		case ast.Stmt:
			a.stmt(n, nested)
		case ast.Expr:
			a.expr(n)
		default:
			// An arm, a branch, a catch or an argument only groups other nodes.
			return true
		}
		return false
	})
}

// expr records the accesses of e.
func (a *loopAnalysis) expr(e ast.Expr) {
	allowed := false
	switch e := e.(type) {
	case *ast.Ident, *ast.Index, *ast.Selector:
		a.path(e, nil, read)
		return
	case *ast.Call:
		a.call(e)
		return
	case *ast.Binary:
		if e.Op == "in" && a.isSet(e.Y) {
			a.expr(e.X)
			a.path(e.Y, e.X, read)
			return
		}
		allowed = true
	case *ast.IntLit, *ast.BoolLit, *ast.NoneLit, *ast.StringLit, *ast.SetLit, *ast.ListLit, *ast.Paren, *ast.Unary,
		*ast.IfExpr, *ast.Quantifier, *ast.Range, *ast.OptionalType, *ast.MapType, *ast.CollectionType:
		// These have no effect but those of their parts.
		allowed = true
	case *ast.BadExpr:
		// A checked model has none.
	}
	if allowed {
		a.children(e, false)
	} else {
		a.disallowed = true
	}
}

func (a *loopAnalysis) isSet(e ast.Expr) bool {
	return !a.model.IsType[e] && a.model.Types[e] != nil && a.model.Types[e].Kind == machine.Set
}

// assignment classifies s. Amounts that may be negative do not commute, as a sum may leave its range on the way.
func (a *loopAnalysis) assignment(s *ast.Assign) access {
	if n, constant := a.model.Values[s.Value]; s.Op == "=" && constant {
		return access(fmt.Sprint("= ", n))
	}
	amount := a.plainTypeOf(s.Value)
	if (s.Op == "+=" || s.Op == "-=") && (amount.Kind == machine.Set || amount.Lo >= 0) {
		return access(s.Op)
	}
	return write
}

// plainTypeOf is the type of e, without the optional around it.
func (a *loopAnalysis) plainTypeOf(e ast.Expr) *machine.Type {
	t := a.model.Types[e]
	if t.Kind == machine.Optional {
		return t.Elem
	}
	return t
}

// pureBuiltins is the builtin functions that only read their arguments.
var pureBuiltins = []string{"len", "unique", "min", "max", "old", "saw"}

// call records the accesses of a call. That of a block or a proc is not allowed.
func (a *loopAnalysis) call(call *ast.Call) {
	callee := a.Callee(call)
	_, allowed := callee.(*typecheck.TypeName)
	if function, ok := callee.(*typecheck.Func); ok {
		for _, field := range function.Reads {
			a.record(field, read, false)
		}
		allowed = true
	}
	if builtin, ok := callee.(*typecheck.Builtin); ok {
		if selector, isMethod := ast.Unparen(call.Fun).(*ast.Selector); isMethod {
			a.method(builtin.Name, selector.X, call.Args)
			allowed = true
		} else {
			allowed = slices.Contains(pureBuiltins, builtin.Name)
		}
	}
	a.disallowed = a.disallowed || !allowed
	for _, arg := range call.Args {
		a.expr(arg.Value)
	}
}

// method records what a method does to its receiver. Only adding to a set or bag, and removing from one, commute.
func (a *loopAnalysis) method(name string, receiver ast.Expr, args []*ast.Arg) {
	kind := a.plainTypeOf(receiver).Kind
	commutes := (name == "add" || name == "remove") && (kind == machine.Set || kind == machine.Bag)
	switch {
	case !commutes:
		a.path(receiver, nil, write)
	case a.isSet(receiver):
		a.path(receiver, args[0].Value, access(name))
	default:
		a.path(receiver, nil, access(name))
	}
}

// path records an access to a chain of indexes and selectors, followed by the key last if that is not nil.
func (a *loopAnalysis) path(e, last ast.Expr, how access) {
	writes := how != read
	keys := []ast.Expr{last}
	for {
		e = ast.Unparen(e)
		if index, ok := e.(*ast.Index); ok {
			a.expr(index.Index)
			keys = append(keys, index.Index)
			e = index.X
		} else if selector, ok := e.(*ast.Selector); ok {
			keys = append(keys, nil)
			e = selector.X
		} else {
			break
		}
	}
	root, ok := e.(*ast.Ident)
	if !ok {
		a.expr(e)
		return
	}
	slices.Reverse(keys)
	if depth := slices.IndexFunc(keys, a.isLoopVariable); depth >= 0 {
		how = access(fmt.Sprint("key ", depth))
	}
	a.record(a.model.Uses[root], how, writes)
}

func (a *loopAnalysis) isLoopVariable(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && a.model.Uses[name] == a.model.Defs[a.loop.Var]
}

// record adds one access to a variable.
func (a *loopAnalysis) record(variable typecheck.Object, how access, writes bool) {
	if earlier, known := a.accesses[variable]; known && earlier != how {
		a.mixed[variable] = true
	}
	a.accesses[variable] = how
	if writes {
		a.written = append(a.written, variable)
	}
}
