package pack

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// IfThen runs then where cond holds.
func (b *Builder) IfThen(cond *ir.Expr, then func()) { b.IfElse(cond, then, nil) }

// IfElse branches on cond. If that is a constant, only the function for the side that is taken is called.
func (b *Builder) IfElse(cond *ir.Expr, then, otherwise func()) {
	switch {
	case cond.Is(1):
		b.Splice(b.Capture(then))
	case cond.Is(0):
		b.Splice(b.Capture(otherwise))
	default:
		b.branch(cond, b.Capture(then), b.Capture(otherwise))
	}
}

// branch joins two fragments under an If.
func (b *Builder) branch(cond *ir.Expr, then, otherwise Fragment) {
	if len(then.Stmts)+len(otherwise.Stmts) > 0 {
		b.Emit(&ir.Stmt{Kind: ir.If, X: cond, Body: then.Stmts, Else: otherwise.Stmts})
	}
	b.closed = b.closed || then.Closed && otherwise.Closed
}

// Dispatch runs arm(n), where n is known to be from 0 up to count. It finds the arm by binary search.
func (b *Builder) Dispatch(n *ir.Expr, count int, arm func(int)) {
	n = b.Bind(n)
	var split func(from, to int)
	split = func(from, to int) {
		if middle := (from + to) / 2; to-from > 1 {
			b.IfElse(Lt(n, ir.Int(middle)), func() { split(from, middle) }, func() { split(middle, to) })
		} else if to > from {
			arm(from)
		}
	}
	split(0, count)
}

// Block runs body, which may leave through the label that it is given.
func (b *Builder) Block(name string, body func(end *ir.Label)) {
	label := &ir.Label{Name: name}
	b.BlockAt(label, func() { body(label) })
}

// BlockAt runs body, which may leave through label. It writes no Block if body never does.
func (b *Builder) BlockAt(label *ir.Label, body func()) {
	inner := b.Capture(body)
	if !b.broken[label] {
		b.Splice(inner)
		return
	}
	b.Emit(&ir.Stmt{Kind: ir.Block, Label: label, Body: inner.Stmts})
}

// Reuse forgets that label has been left, so that another Block can have it.
func (b *Builder) Reuse(label *ir.Label) { b.broken[label] = false }

// Forever repeats body until it leaves.
func (b *Builder) Forever(name string, body func(end *ir.Label)) {
	label := &ir.Label{Name: name}
	inner := b.Capture(func() { body(label) })
	b.Emit(&ir.Stmt{Kind: ir.Loop, Label: label, Body: inner.Stmts})
	b.closed = b.closed || !b.broken[label]
}

// Leave jumps to the end of the statement that has label.
func (b *Builder) Leave(label *ir.Label) {
	if !b.closed {
		b.Emit(&ir.Stmt{Kind: ir.Break, Label: label})
		b.broken[label] = true
		b.closed = true
	}
}

// LeaveIf leaves where cond holds.
func (b *Builder) LeaveIf(cond *ir.Expr, label *ir.Label) {
	b.IfThen(cond, func() { b.Leave(label) })
}

// pollEvery is how many turns of a loop nest may pass with no chance to stop the search.
const pollEvery = 4096

// repeated writes the body of a loop that goes round at most so many times, with a Poll if the nest has grown long.
func (b *Builder) repeated(turns int64, body func()) {
	trips := b.trips * int(min(turns, pollEvery+1))
	if trips > pollEvery {
		b.Emit(&ir.Stmt{Kind: ir.Poll})
		trips = 1
	}
	outer := b.trips
	b.trips = trips
	body()
	b.trips = outer
}

// count runs body for each i from `from` up to but not including `to`, neither of which is negative.
func (b *Builder) count(from, to *ir.Expr, body func(i *ir.Expr, end *ir.Label)) {
	if b.closed || to.Hi <= from.Lo {
		return
	}
	label := &ir.Label{Name: "loop"}
	if from.Op == ir.Const && to.Is(from.Lo+1) {
		b.BlockAt(label, func() { body(from, label) })
		return
	}
	from = b.Bind(from)
	to = b.Num(b.Keep(Number(to)))
	counter := b.Variable("i", machine.RangeOf(0, to.Hi-1))
	b.fixed[counter.Var] = true
	i := Word(counter.Var)
	pauses := b.pauses
	within := arith.Interval{Lo: max(from.Lo, 0), Hi: to.Hi - 1}
	inner := b.Capture(func() {
		b.repeated(to.Hi-within.Lo, func() { body(i.Within(within), label) })
	})
	if b.pauses == pauses {
		b.Emit(&ir.Stmt{Kind: ir.For, Var: counter.Var, X: from, Y: to, Label: label, Body: inner.Stmts})
		return
	}
	// A run can go on from the middle of a Loop, but not of a For.
	b.SetWord(counter.Var, from)
	turn := b.Capture(func() {
		b.LeaveIf(Le(to, i), label)
		b.Splice(inner)
		b.SetWord(counter.Var, Add(i, One))
	})
	b.Emit(&ir.Stmt{Kind: ir.Loop, Label: label, Body: turn.Stmts})
}

// Each runs body for each i from zero up to but not including to.
func (b *Builder) Each(to *ir.Expr, body func(i *ir.Expr)) {
	b.count(Zero, to, func(i *ir.Expr, _ *ir.Label) { body(i) })
}

// Choose is the value of type t that then or otherwise gives. It needs no branch where both are plain arithmetic.
func (b *Builder) Choose(t *machine.Type, cond *ir.Expr, then, otherwise func() Value) Value {
	if cond.Is(1) {
		return then()
	}
	if cond.Is(0) {
		return otherwise()
	}
	var ifTrue, ifFalse Value
	yes := b.Capture(func() { ifTrue = then() })
	no := b.Capture(func() { ifFalse = otherwise() })
	if Narrow(t) && speculable(yes) && speculable(no) {
		b.Splice(yes)
		b.Splice(no)
		return Coded(t, selectOf(cond, b.Code(ifTrue), b.Code(ifFalse)))
	}
	result := b.Variable("chosen", t)
	storing := func(side Fragment, x Value) Fragment {
		return b.Capture(func() {
			b.Splice(side)
			b.Store(result, x)
		})
	}
	b.branch(cond, storing(yes, ifTrue), storing(no, ifFalse))
	return result
}

// selectOf is ir.Choose, but writes `cond || no` as an Or.
func selectOf(cond, yes, no *ir.Expr) *ir.Expr {
	if yes.Is(1) && no.IsBool() {
		return Or(cond, no)
	}
	return ir.Choose(cond, yes, no)
}

// speculable reports whether an expression's code is short and cannot fault, so that running it needlessly is cheap.
func speculable(f Fragment) bool {
	for _, s := range f.Stmts {
		if s.Kind != ir.Store {
			return false
		}
	}
	return !f.Closed && len(f.Stmts) <= 8
}
