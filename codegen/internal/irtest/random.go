// Package irtest tests back ends: it makes random programs, and says what they must do.
package irtest

import (
	"math"
	"math/rand/v2"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

const points, sites = 12, 4

// awkwardNames would break generated code that trusted them.
var awkwardNames = []string{
	"t", "next", "total", "", "func", "uint64", "w", "state", "machine", "bits", "out", "n", "reg", "_", "9 lives",
	"größe", "名前", "Raise", "a\n}\nfunc init() {", "*/ x", "\ufeff", "t2", "len",
}

type generator struct {
	*rand.Rand
	state, shared *ir.Var
	funcs         []*ir.Func

	locals    []*ir.Var
	indexes   []*ir.Expr
	labels    []*ir.Label
	recent    []*ir.Expr // used again, so that expressions repeat and share nodes
	exploring bool
	plain     bool // only what can run without a branch
}

// Random is a program, the same for each seed, with an Expand and a Steps that use every kind of statement.
func Random(seed uint64) *ir.Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.state = &ir.Var{Name: "state", Class: ir.State, Words: pick(g, 1, 1, 2, 3, 6, 10)}
	g.shared = &ir.Var{Name: "shared", Class: ir.Shared, Words: 3}
	p := &ir.Program{Schema: &machine.Schema{
		Model: g.name(), Bits: 64 * g.state.Words, Words: g.state.Words, SharedWords: g.shared.Words,
		Fields:         []machine.Field{{Name: g.name(), Type: machine.ListOf(machine.EnumOf(g.name(), g.name(), g.name()), 3)}},
		CoveragePoints: make([]machine.CoveragePoint, points),
	}}
	for range sites {
		p.Schema.CheckSites = append(p.Schema.CheckSites, machine.CheckSite{Name: g.name(), Property: -1})
	}
	for range 3 {
		g.funcs = append(g.funcs, g.function())
	}
	p.Routines[machine.Expand], p.Routines[machine.Steps] = g.function(), g.funcs[2]
	return p
}

func pick[T any](g *generator, among ...T) T { return among[g.IntN(len(among))] }

func (g *generator) name() string { return pick(g, awkwardNames...) }

func (g *generator) function() *ir.Func {
	f := &ir.Func{Name: g.name()}
	g.locals, g.recent = nil, nil
	for _, words := range []int{g.state.Words, 1, 1, 1, pick(g, 1, 2, 9)} {
		g.locals = append(g.locals, &ir.Var{Name: g.name(), Words: words})
		f.Body = append(f.Body, &ir.Stmt{Kind: ir.Clear, Var: g.locals[len(g.locals)-1]})
	}
	f.Body = append(f.Body, &ir.Stmt{Kind: ir.Copy, Var: g.locals[0], Src: g.state})
	f.Body = append(append(f.Body, g.body(3)...), g.body(2)...)
	for _, v := range g.locals[g.IntN(len(g.locals)):] {
		f.Body = append(f.Body, &ir.Stmt{Kind: ir.Event, Event: machine.EventEnd, Var: v})
	}
	return f
}

// offset is where width bits fit in v. Few places are likely, so that loads meet stores.
func (g *generator) offset(v *ir.Var, width, depth int) *ir.Expr {
	room := 64*v.Words - width
	base := min(room, pick(g, 0, 0, 2, 4, 62, 64, room, g.IntN(room+1)))
	if depth <= 0 || g.IntN(4) > 0 {
		return ir.Int(base)
	}
	stride := min((room-base)/3, pick(g, width, width, 1, 30, 64))
	return ir.Binary(ir.Add, ir.Binary(ir.Mul, g.small(depth-1), ir.Int(stride)), ir.Int(base))
}

func (g *generator) width() int { return pick(g, 1, 2, 2, 2, 4, 64, 64, 1+g.IntN(64)) }

func (g *generator) small(depth int) *ir.Expr { return ir.Binary(ir.And, g.expr(depth), ir.Int(3)) }

func (g *generator) expr(depth int) *ir.Expr {
	if len(g.recent) > 0 && g.IntN(5) == 0 {
		return pick(g, g.recent...)
	}
	e := g.freshExpr(depth)
	if len(g.indexes) == 0 && e.Size() < 20 {
		g.recent = append(g.recent[max(0, len(g.recent)-5):], e)
	}
	return e
}

func (g *generator) freshExpr(depth int) *ir.Expr {
	switch n := g.IntN(5 + 7*min(max(depth, 0), 1)); {
	case n == 0 && len(g.indexes) > 0:
		return pick(g, g.indexes...)
	case n <= 1:
		return ir.Int(pick(g, 0, 1, 1, 2, 3, 4, 7, 63, 64, -1, -4, math.MinInt64, math.MaxInt64, int64(g.Uint64())))
	case n <= 4:
		v := pick(g, g.state, g.state, g.shared, pick(g, g.locals...), pick(g, g.locals...), g.locals[0])
		width := g.width()
		return ir.LoadBits(v, g.offset(v, width, depth), width)
	case n == 5:
		return g.cond(depth - 1)
	case n == 6:
		return ir.Choose(g.cond(depth-1), g.expr(depth-1), g.expr(depth-1))
	case n == 7 && g.IntN(2) == 0:
		return ir.Unary(pick(g, ir.OnesCount, ir.BitLen, ir.TrailingZeros), g.expr(depth-1))
	case n == 7:
		guard, use := g.checked(depth - 1)
		return ir.Choose(guard, use, g.expr(0))
	}
	op := pick(g, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.And, ir.And, ir.Or, ir.Or, ir.Xor, ir.Shl, ir.Shr)
	x, y := g.expr(depth-1), g.expr(depth-1)
	if (op == ir.Div || op == ir.Rem) && y.Has(0) {
		y = ir.Binary(ir.Or, y, ir.Int(1))
	}
	return ir.Binary(op, x, y)
}

// checked is a test, and a value whose intervals hold only where it passes.
func (g *generator) checked(depth int) (guard, use *ir.Expr) {
	x := g.expr(depth)
	count := pick(g, 2, 4, 60*g.state.Words)
	use = x.Within(arith.Interval{Hi: int64(count - 1)})
	return ir.Binary(ir.Below, x, ir.Int(count)), pick(g, use, ir.LoadBits(g.state, use, 2), ir.Binary(ir.Shl, ir.Int(1), use))
}

func (g *generator) cond(depth int) *ir.Expr {
	switch n := g.IntN(8); {
	case n == 6:
		return g.compare(g.length(), g.IntN(5))
	case n == 7 && depth > 0:
		return g.compare(g.quantifier(), g.IntN(3))
	case n == 0 && depth > 0:
		return ir.Binary(pick(g, ir.And, ir.Or), g.cond(depth-1), g.cond(depth-1))
	case n == 1 && depth > 0:
		return ir.Not(g.cond(depth - 1))
	case n == 2:
		return ir.Binary(pick(g, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Below), g.expr(depth), g.expr(depth))
	}
	field := ir.LoadBits(g.state, ir.Int(2*g.IntN(3)), 2)
	return g.compare(pick(g, field, g.small(depth)), g.IntN(4))
}

func (g *generator) compare(x *ir.Expr, n int) *ir.Expr {
	sides := pick(g, [2]*ir.Expr{x, ir.Int(n)}, [2]*ir.Expr{ir.Int(n), x})
	return ir.Binary(pick(g, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Below), sides[0], sides[1])
}

// length is how the lowering measures a list that ends at its first empty cell.
func (g *generator) length() *ir.Expr {
	width := 1 + g.IntN(3)
	cells := ir.LoadBits(pick(g, g.state, g.locals[0]), ir.Int(g.IntN(2)), pick(g, width, 3*width, 63))
	used := ir.Binary(ir.Add, ir.Unary(ir.BitLen, cells), ir.Int(width-1))
	return ir.Binary(ir.Shr, ir.Binary(ir.Mul, used, ir.Int((1<<16+width-1)/width)), ir.Int(16))
}

// quantifier is an unrolled forall, exists or count.
func (g *generator) quantifier() *ir.Expr {
	join := pick(g, ir.And, ir.Or, ir.Add)
	test := pick(g, ir.Eq, ir.Ne)
	width := 1 + g.IntN(3)
	total := g.cond(0)
	for i := range 2 + g.IntN(3) {
		field := ir.LoadBits(g.state, ir.Int(pick(g, i*width, i*width, i*width, 64-width)), width)
		total = ir.Binary(join, total, ir.Binary(pick(g, test, test, test, ir.Eq), field, ir.Int(g.IntN(1<<width))))
	}
	return total
}
