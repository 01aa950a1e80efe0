package lower

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// A loop over identities is the one construct that can tell them apart. Its order cannot matter if it runs to its
// end, can raise nothing but a fault, and touches each variable that it writes in just one way that commutes: only
// under the loop's own variable as a key, only by adding, only by removing, or only by storing one constant.

// The ways of touching a variable that do not commute with a write.
const (
	touchRead  = "read"
	touchWrite = "write"
)

type loopTouches struct {
	*lowering
	loop    *ast.For
	ways    map[typecheck.Object]string
	mixed   map[typecheck.Object]bool
	written []typecheck.Object
	matters bool
}

func (l *lowering) orderMatters(loop *ast.For) bool {
	t := &loopTouches{lowering: l, loop: loop, ways: map[typecheck.Object]string{}, mixed: map[typecheck.Object]bool{}}
	t.walk(loop.Body, false)
	return t.matters || slices.ContainsFunc(t.written, func(root typecheck.Object) bool {
		declared := root.Declared().Ident
		local := declared.File == loop.File && declared.Start >= loop.Start && declared.End <= loop.End
		return !local && (t.mixed[root] || t.ways[root] == touchWrite)
	})
}

func (t *loopTouches) walk(root ast.Node, nested bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Return, *ast.Fail, *ast.Assert, *ast.While:
			t.matters = true
		case *ast.Break:
			t.matters = t.matters || !nested
		case *ast.Choose:
			t.matters = t.matters || n.Filter != nil || !t.model.IsType[n.Domain]
		case *ast.Either:
			t.matters = t.matters || !slices.ContainsFunc(n.Branches, func(b *ast.Branch) bool { return b.When == nil })
		case *ast.For:
			t.walk(n.Domain, nested)
			t.walk(n.Body, true)
			return false
		case *ast.Assign:
			t.touch(n.Target, nil, t.assignment(n))
			t.walk(n.Value, nested)
			return false
		case *ast.Call:
			return t.callTouches(n)
		case *ast.Binary:
			if n.Op == "in" && t.isSet(n.Y) {
				t.walk(n.X, nested)
				t.touch(n.Y, n.X, touchRead)
				return false
			}
		case *ast.Ident, *ast.Index, *ast.Selector:
			t.touch(n.(ast.Expr), nil, touchRead)
			return false
		}
		return true
	})
}

func (t *loopTouches) isSet(e ast.Expr) bool {
	return !t.model.IsType[e] && t.model.Types[e] != nil && t.model.Types[e].Kind == machine.Set
}

func (t *loopTouches) assignment(s *ast.Assign) string {
	amount := plainType(t.model.Types[s.Value])
	if n, constant := t.model.Values[s.Value]; s.Op == "=" && constant {
		return fmt.Sprint("= ", n)
	} else if s.Op != "=" && (amount.Kind == machine.Set || amount.Lo >= 0) {
		return s.Op
	}
	return touchWrite
}

func (t *loopTouches) callTouches(call *ast.Call) (descend bool) {
	switch callee := t.callee(call).(type) {
	case *typecheck.Behaviour:
		t.matters = true
	case *typecheck.Func:
		for _, field := range callee.Reads {
			t.record(field, touchRead, false)
		}
	case *typecheck.Builtin:
		method, ok := ast.Unparen(call.Fun).(*ast.Selector)
		if !ok {
			break
		}
		way, key := touchWrite, ast.Expr(nil)
		if (callee.Name == "add" || callee.Name == "remove") && plainType(t.model.Types[method.X]).Kind != machine.List {
			way = callee.Name
			if t.isSet(method.X) {
				key = call.Args[0].Value
			}
		}
		t.touch(method.X, key, way)
		for _, arg := range call.Args {
			t.walk(arg.Value, false)
		}
		return false
	}
	return true
}

// touch records a use of the path e, followed by the key last if that is not nil.
func (t *loopTouches) touch(e, last ast.Expr, way string) {
	writes, keys := way != touchRead, []ast.Expr{last}
	for {
		switch step := ast.Unparen(e).(type) {
		case *ast.Index:
			t.walk(step.Index, false)
			e, keys = step.X, append(keys, step.Index)
		case *ast.Selector:
			e, keys = step.X, append(keys, nil)
		case *ast.Ident:
			slices.Reverse(keys)
			if depth := slices.IndexFunc(keys, t.isLoopVariable); depth >= 0 {
				way = fmt.Sprint("key ", depth)
			}
			t.record(t.model.Uses[step], way, writes)
			return
		default:
			t.walk(step, false)
			return
		}
	}
}

func (t *loopTouches) isLoopVariable(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && t.model.Uses[name] == t.model.Defs[t.loop.Var]
}

func (t *loopTouches) record(root typecheck.Object, way string, writes bool) {
	if earlier, known := t.ways[root]; known && earlier != way {
		t.mixed[root] = true
	}
	t.ways[root] = way
	if writes {
		t.written = append(t.written, root)
	}
}
