package audit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// write is a statement that changes a field.
type write struct {
	ast.Stmt
	field    *typecheck.Field
	isNumber bool
	// counts says that it leaves a sign each time.
	counts bool
	// changes is the condition under which it leaves a sign, if it can absorb a repeat.
	changes string
	// unclamped is the edit that takes out its clamp, if it has one.
	unclamped *diag.Edit
	// untested is the edit that takes out an `if` around it which does the work of a clamp.
	untested *diag.Edit
}

func counts(writes []write) bool {
	return slices.ContainsFunc(writes, func(w write) bool { return w.counts })
}

// writesIn lists the statements of a behaviour's own body that change a field.
func writesIn(model *typecheck.Model, b *typecheck.Behaviour) (writes []write) {
	tests := map[ast.Stmt]*ast.If{}
	ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
		var w write
		switch s := n.(type) {
		case *ast.If:
			if s.Else == nil && len(s.Then.Stmts) == 1 {
				tests[s.Then.Stmts[0]] = s
			}
		case *ast.Assign:
			w = assignment(model, b, s)
			w.findSplitClamp(model, s, tests[s], writes)
		case *ast.ExprStmt:
			w = insertion(model, s)
		}
		if w.field != nil {
			writes = append(writes, w)
		}
		return true
	})
	return writes
}

// findSplitClamp finds a clamp that is apart from its count: `if n < 1 { n += 1 }`, or after a count `n = min(n, 1)`
// or `if n > 1 { n = 1 }`. The test is the `if` whose whole body the assignment is, or nil.
func (w *write) findSplitClamp(model *typecheck.Model, s *ast.Assign, test *ast.If, earlier []write) {
	if !w.isNumber {
		return
	}
	isTargetAndConstant := func(a, b ast.Expr) bool {
		_, aIsConstant := model.Values[a]
		_, bIsConstant := model.Values[b]
		target := s.Target.Where().Source()
		return a.Where().Source() == target && bIsConstant || b.Where().Source() == target && aIsConstant
	}
	followsCount := slices.ContainsFunc(earlier, func(e write) bool { return e.counts && e.field == w.field })
	call, isCall := ast.Unparen(s.Value).(*ast.Call)
	isClamp := isCall && isMinOrMax(model, call) && len(call.Args) == 2
	if followsCount && isClamp && isTargetAndConstant(call.Args[0].Value, call.Args[1].Value) {
		w.unclamped = &diag.Edit{Span: s.Value.Where(), Text: s.Target.Where().Source()}
	}
	if test == nil {
		return
	}
	cond, isBinary := ast.Unparen(test.Cond).(*ast.Binary)
	isOrder := isBinary && slices.Contains([]string{"<", "<=", ">", ">="}, cond.Op)
	if isOrder && isTargetAndConstant(cond.X, cond.Y) && (w.counts || followsCount && model.Values[s.Value] != 0) {
		w.Stmt = test
		w.untested = &diag.Edit{Span: test.Cond.Where(), Text: strconv.FormatBool(w.counts)}
	}
}

func assignment(model *typecheck.Model, b *typecheck.Behaviour, s *ast.Assign) write {
	w := write{Stmt: s, field: fieldOf(model, s.Target)}
	t := model.Types[s.Target]
	if w.field == nil || t == nil {
		return write{}
	}
	w.isNumber = t.Kind == machine.Range
	target := s.Target.Where().Source()
	value := "(" + s.Value.Where().Source() + ")"
	constant, isConstant := model.Values[s.Value]
	step := clampedStep(model, s.Value)
	// A sum such as `min(n, 0) + 1` need not count.
	mayClamp := func(n ast.Node) bool {
		_, isCall := n.(*ast.Call)
		_, isChoice := n.(*ast.IfExpr)
		return (isCall || isChoice) && reads(model, b, n, w.field)
	}
	switch {
	case t.Kind == machine.Set && s.Op == "+=":
		w.changes = "!(" + value + " <= " + target + ")"
	case s.Op != "=":
		w.counts = t.Kind != machine.Set
	case step != nil:
		w.changes = target + " != " + value
		w.unclamped = &diag.Edit{Span: s.Value.Where(), Text: step.Where().Source()}
	case t.Kind != machine.Set && isStep(model, s.Value) && !hasNode(s.Value, mayClamp):
		w.counts = true
	case isConstant && constant != 0, reads(model, b, s.Value, w.field):
		w.changes = target + " != " + value
	}
	return w
}

// reads reports whether a value names a field, or a behaviour's local whose first value does.
func reads(model *typecheck.Model, b *typecheck.Behaviour, value ast.Node, field *typecheck.Field) bool {
	sources := map[typecheck.Object]bool{field: true}
	isSource := func(n ast.Node) bool {
		name, ok := n.(*ast.Ident)
		return ok && sources[model.Uses[name]]
	}
	ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
		if let, ok := n.(*ast.Let); ok && let.Value != nil && hasNode(let.Value, isSource) {
			sources[model.Defs[let.Name]] = true
		}
		return true
	})
	return hasNode(value, isSource)
}

func hasNode(root ast.Node, test func(ast.Node) bool) (found bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

// insertion describes a call of `add` or `push`. Any other call is no write of interest.
func insertion(model *typecheck.Model, s *ast.ExprStmt) write {
	call, ok := s.X.(*ast.Call)
	if !ok {
		return write{}
	}
	method, ok := call.Fun.(*ast.Selector)
	if !ok || method.Name.Name != "add" && method.Name.Name != "push" {
		return write{}
	}
	w := write{Stmt: s, field: fieldOf(model, method.X)}
	if t := model.Types[method.X]; t != nil && t.Kind == machine.Set {
		w.changes = fmt.Sprintf("!((%s) in %s)", call.Args[0].Value.Where().Source(), method.X.Where().Source())
	} else {
		w.counts = true
	}
	return w
}

// fieldOf is the field of which a target is a part, or nil for a local.
func fieldOf(model *typecheck.Model, target ast.Expr) (field *typecheck.Field) {
	first := true
	ast.Inspect(target, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && first {
			first = false
			field, _ = model.Uses[name].(*typecheck.Field)
		}
		return first
	})
	return field
}

// clampedStep is the `n + 1` of `min(n + 1, 2)`, or nil if a value has no such form.
func clampedStep(model *typecheck.Model, value ast.Expr) ast.Expr {
	call, ok := ast.Unparen(value).(*ast.Call)
	if !ok || !isMinOrMax(model, call) {
		return nil
	}
	for _, arg := range call.Args {
		if isStep(model, arg.Value) {
			return arg.Value
		}
	}
	return nil
}

// isStep reports whether a value is a sum or a difference that is not constant.
func isStep(model *typecheck.Model, value ast.Expr) bool {
	_, isConstant := model.Values[value]
	binary, ok := ast.Unparen(value).(*ast.Binary)
	return ok && !isConstant && (binary.Op == "+" || binary.Op == "-")
}
