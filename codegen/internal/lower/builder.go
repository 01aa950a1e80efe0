package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// builder writes structured IR. It tracks whether the next statement can be reached, and drops it if not, so code
// that a constant switches off leaves no statements, positions or gaps behind.
type builder struct {
	out    []*ir.Stmt
	closed bool
	broken map[*ir.Label]bool
	// types has every variable that may be part of a run.
	types map[*ir.Var]*machine.Type
	// fixed marks the variables that do not change while an expression that reads them is in use.
	fixed  map[*ir.Var]bool
	pauses int
	trips  int // how often the loops around this point may go round
}

// fragment is code that has been written but not placed.
type fragment struct {
	stmts  []*ir.Stmt
	closed bool
}

var zero, one = ir.Int(0), ir.Int(1)

func add(x, y *ir.Expr) *ir.Expr       { return ir.Binary(ir.Add, x, y) }
func sub(x, y *ir.Expr) *ir.Expr       { return ir.Binary(ir.Sub, x, y) }
func and(x, y *ir.Expr) *ir.Expr       { return ir.Binary(ir.And, x, y) }
func or(x, y *ir.Expr) *ir.Expr        { return ir.Binary(ir.Or, x, y) }
func xor(x, y *ir.Expr) *ir.Expr       { return ir.Binary(ir.Xor, x, y) }
func shl(x, y *ir.Expr) *ir.Expr       { return ir.Binary(ir.Shl, x, y) }
func shr(x, y *ir.Expr) *ir.Expr       { return ir.Binary(ir.Shr, x, y) }
func eq(x, y *ir.Expr) *ir.Expr        { return ir.Binary(ir.Eq, x, y) }
func ne(x, y *ir.Expr) *ir.Expr        { return ir.Binary(ir.Ne, x, y) }
func lt(x, y *ir.Expr) *ir.Expr        { return ir.Binary(ir.Lt, x, y) }
func le(x, y *ir.Expr) *ir.Expr        { return ir.Binary(ir.Le, x, y) }
func times(x *ir.Expr, n int) *ir.Expr { return ir.Binary(ir.Mul, x, ir.Int(n)) }
func upTo(most int) arith.Interval     { return arith.Interval{Hi: int64(most)} }

func (l *lowering) emit(stmts ...*ir.Stmt) {
	if !l.closed {
		l.spend(len(stmts))
		l.out = append(l.out, stmts...)
	}
}

// capture returns what write emits, instead of emitting it.
func (l *lowering) capture(write func()) fragment {
	out, closed := l.out, l.closed
	l.out = nil
	if write != nil {
		write()
	}
	captured := fragment{l.out, l.closed}
	l.out, l.closed = out, closed
	return captured
}

func (l *lowering) splice(f fragment) {
	if !l.closed {
		l.out, l.closed = append(l.out, f.stmts...), f.closed
	}
}

func (l *lowering) ifThen(cond *ir.Expr, then func()) { l.ifElse(cond, then, nil) }

func (l *lowering) ifElse(cond *ir.Expr, then, otherwise func()) {
	switch {
	case cond.Is(1):
		l.splice(l.capture(then))
	case cond.Is(0):
		l.splice(l.capture(otherwise))
	default:
		l.branch(cond, l.capture(then), l.capture(otherwise))
	}
}

func (l *lowering) branch(cond *ir.Expr, then, otherwise fragment) {
	if len(then.stmts)+len(otherwise.stmts) > 0 {
		l.emit(&ir.Stmt{Kind: ir.If, X: cond, Body: then.stmts, Else: otherwise.stmts})
	}
	l.closed = l.closed || then.closed && otherwise.closed
}

// dispatch runs arm(n) for an n from 0 up to count, found by halving.
func (l *lowering) dispatch(n *ir.Expr, count int, arm func(int)) {
	n = l.bind(n)
	var split func(from, to int)
	split = func(from, to int) {
		if middle := (from + to) / 2; to-from > 1 {
			l.ifElse(lt(n, ir.Int(middle)), func() { split(from, middle) }, func() { split(middle, to) })
		} else if to > from {
			arm(from)
		}
	}
	split(0, count)
}

// block runs body, which may leave through the label that it is given.
func (l *lowering) block(name string, body func(end *ir.Label)) {
	label := &ir.Label{Name: name}
	l.blockAt(label, func() { body(label) })
}

func (l *lowering) blockAt(label *ir.Label, body func()) {
	inner := l.capture(body)
	if !l.broken[label] {
		l.splice(inner)
		return
	}
	l.emit(&ir.Stmt{Kind: ir.Block, Label: label, Body: inner.stmts})
}

// forever repeats body until it leaves.
func (l *lowering) forever(name string, body func(end *ir.Label)) {
	label := &ir.Label{Name: name}
	inner := l.capture(func() { body(label) })
	l.emit(&ir.Stmt{Kind: ir.Loop, Label: label, Body: inner.stmts})
	l.closed = l.closed || !l.broken[label]
}

func (l *lowering) leave(label *ir.Label) {
	if !l.closed {
		l.emit(&ir.Stmt{Kind: ir.Break, Label: label})
		l.broken[label], l.closed = true, true
	}
}

func (l *lowering) leaveIf(cond *ir.Expr, label *ir.Label) {
	l.ifThen(cond, func() { l.leave(label) })
}

// pollEvery is how many turns of a loop nest may pass with no chance to stop the search.
const pollEvery = 4096

// repeated lowers the body of a loop that goes round at most so many times.
func (l *lowering) repeated(turns int64, body func()) {
	trips := l.trips * int(min(turns, pollEvery+1))
	if trips > pollEvery {
		l.emit(&ir.Stmt{Kind: ir.Poll})
		trips = 1
	}
	with(&l.trips, trips, body)
}

// count runs body for each i from `from` up to but not including `to`, neither of which is negative.
func (l *lowering) count(from, to *ir.Expr, body func(i *ir.Expr, end *ir.Label)) {
	if l.closed || to.Hi <= from.Lo {
		return
	}
	label := &ir.Label{Name: "loop"}
	if from.Op == ir.Const && to.Is(from.Lo+1) {
		l.blockAt(label, func() { body(from, label) })
		return
	}
	from, to = l.bind(from), l.num(l.keep(number(to)))
	counter := l.variable("i", machine.RangeOf(0, to.Hi-1))
	l.fixed[counter.v] = true
	i := word(counter.v)
	pauses := l.pauses
	within := arith.Interval{Lo: max(from.Lo, 0), Hi: to.Hi - 1}
	inner := l.capture(func() { l.repeated(to.Hi-within.Lo, func() { body(i.Within(within), label) }) })
	if l.pauses == pauses {
		l.emit(&ir.Stmt{Kind: ir.For, Var: counter.v, X: from, Y: to, Label: label, Body: inner.stmts})
		return
	}
	// A run can go on from the middle of a Loop, but not of a For.
	l.setWord(counter.v, from)
	turn := l.capture(func() {
		l.leaveIf(le(to, i), label)
		l.splice(inner)
		l.setWord(counter.v, add(i, one))
	})
	l.emit(&ir.Stmt{Kind: ir.Loop, Label: label, Body: turn.stmts})
}

// each is count from zero, for a body that does not leave.
func (l *lowering) each(to *ir.Expr, body func(i *ir.Expr)) {
	l.count(zero, to, func(i *ir.Expr, _ *ir.Label) { body(i) })
}

func newWord(name string) *ir.Var { return &ir.Var{Name: name, Words: 1} }

func word(v *ir.Var) *ir.Expr { return ir.LoadBits(v, zero, 64) }

func (l *lowering) setWord(v *ir.Var, x *ir.Expr) { l.storeBits(v, zero, 64, x) }

func (l *lowering) storeBits(v *ir.Var, at *ir.Expr, width int, x *ir.Expr) {
	if width > 0 {
		l.emit(&ir.Stmt{Kind: ir.Store, Var: v, X: at.Within(upTo(64*v.Words - width)), Width: width, Y: x})
	}
}

// bind evaluates x now, so that it can be used twice or after a store.
func (l *lowering) bind(x *ir.Expr) *ir.Expr {
	if x.Op == ir.Const || x.Op == ir.Load && x.X.Op == ir.Const && l.fixed[x.Var] {
		return x
	}
	temp := newWord("t")
	l.fixed[temp] = true
	l.setWord(temp, x)
	return word(temp).Within(x.Interval)
}

// accumulate folds with op all that body feeds it. The result lies in the given interval.
func (l *lowering) accumulate(op ir.Op, within arith.Interval, body func(feed func(*ir.Expr))) *ir.Expr {
	total := newWord("total")
	l.setWord(total, zero)
	body(func(x *ir.Expr) { l.setWord(total, ir.Binary(op, word(total).Within(within), x).Within(within)) })
	l.fixed[total] = true
	return word(total).Within(within)
}

func (l *lowering) register(index int) *ir.Expr { return ir.LoadBits(l.shared, ir.Int(64*index), 64) }

func (l *lowering) setRegister(index int, x *ir.Expr) { l.storeBits(l.shared, ir.Int(64*index), 64, x) }

func (l *lowering) call(f *ir.Func) {
	if f != nil && len(f.Body) > 0 {
		l.emit(&ir.Stmt{Kind: ir.Call, Func: f})
	}
}

func (l *lowering) function(name string, body func()) *ir.Func {
	closed := l.closed
	l.closed = false
	f := &ir.Func{Name: name, Body: l.capture(body).stmts}
	l.closed = closed
	return f
}

// with gives a part of the context another value while body runs.
func with[T any](part *T, value T, body func()) {
	saved := *part
	*part = value
	body()
	*part = saved
}
