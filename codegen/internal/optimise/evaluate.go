package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// evaluator runs one Func symbolically, and writes out what is left to do at run time.
type evaluator struct {
	*pass
	values
	out     []*ir.Stmt
	closed  bool // the next statement cannot be reached
	inlined int  // nodes

	shared  *variable
	locals  map[*ir.Var]*variable
	labels  map[*ir.Label]*exit
	memory  trail[*ir.Expr]
	owners  map[**ir.Expr]*word
	written []*word // on any path so far
	// tracked gives each variable that is read while it may still change its first bit in a liveSet.
	tracked      map[*ir.Var]int
	trackedWords int

	// when is the condition of the branch being turned into arithmetic, or nil. Stores are held back meanwhile, and
	// atEntry has what was read of the variables as they were before it.
	when    *ir.Expr
	atEntry map[*word]*ir.Expr
}

func newEvaluator(p *pass) *evaluator {
	return &evaluator{
		pass:   p,
		values: values{constants: p.constants, classes: map[shape]*class{}, classOf: map[*ir.Expr]*class{}, fused: map[*ir.Expr]*ir.Expr{}},
		locals: map[*ir.Var]*variable{}, labels: map[*ir.Label]*exit{}, owners: map[**ir.Expr]*word{},
		tracked: map[*ir.Var]int{}, atEntry: map[*word]*ir.Expr{},
	}
}

func (e *evaluator) write(s *ir.Stmt) { e.out = append(e.out, s) }

// capture returns what evaluate writes, instead of writing it, and whether its end cannot be reached.
func (e *evaluator) capture(evaluate func()) (body []*ir.Stmt, closed bool) {
	outer := e.out
	e.out = nil
	evaluate()
	body, closed = e.out, e.closed
	e.out, e.closed = outer, false
	return body, closed
}

func (e *evaluator) expr(source *ir.Expr) *ir.Expr {
	if source == nil || source.Op == ir.Const {
		return e.intern(source)
	}
	var result *ir.Expr
	switch x := e.expr(source.X); source.Op {
	case ir.Load:
		result = e.load(source.Var, x, source.Width)
	case ir.Select:
		result = e.choose(x, e.expr(source.Y), e.expr(source.Z))
	case ir.OnesCount, ir.BitLen, ir.TrailingZeros:
		result = ir.Unary(source.Op, x)
	default:
		result = e.binary(source.Op, x, e.expr(source.Y))
	}
	return e.decided(e.intern(result.Within(source.Interval)))
}

func (e *evaluator) body(body []*ir.Stmt) {
	for _, s := range body {
		if e.closed {
			return
		}
		e.statement(s)
	}
}

func (e *evaluator) statement(s *ir.Stmt) {
	switch s.Kind {
	case ir.Store:
		e.store(s)
	case ir.Clear, ir.Copy:
		e.fill(s)
	case ir.If:
		e.conditional(s)
	case ir.Block:
		e.block(s.Label, func() { e.body(s.Body) })
	case ir.Loop, ir.For, ir.Explore:
		e.loop(s)
	case ir.Break:
		e.leave(s.Label)
	case ir.Call:
		e.call(s.Func)
	case ir.Resume:
		candidate := &ir.Var{Name: s.Var.Name, Words: 1}
		e.write(&ir.Stmt{Kind: ir.Resume, ID: s.ID, Var: candidate})
		e.set(e.variable(s.Var).word(0), e.wordAt(candidate, 0))
	case ir.Emit, ir.Cover:
		if cond := e.provided(e.expr(s.X)); !cond.Is(0) {
			e.write(&ir.Stmt{Kind: s.Kind, ID: s.ID, X: cond, Y: e.expr(s.Y), Var: e.whole(s.Var)})
		}
	case ir.Violate:
		if e.when == nil {
			e.write(s)
		} else {
			e.write(&ir.Stmt{Kind: ir.If, X: e.when, Body: []*ir.Stmt{s}})
		}
	default:
		e.write(&ir.Stmt{Kind: s.Kind, ID: s.ID, Event: s.Event, X: e.expr(s.X), Y: e.expr(s.Y), Var: e.whole(s.Var)})
	}
}

// Inlining saves a call and lets counters stay in registers, but a compiler is slow on a very long function.
const inlineTotal = 3000

func (e *evaluator) call(f *ir.Func) {
	cost := inlineTotal + 1
	if e.branchFree {
		cost = size(f.Body, inlineTotal-e.inlined, false)
	}
	if e.inlined+cost <= inlineTotal {
		outer := e.locals
		e.locals = map[*ir.Var]*variable{}
		e.inlined = e.inlined + cost
		e.body(f.Body)
		e.locals = outer
	} else if f = e.function(f); len(f.Body) > 0 {
		e.write(&ir.Stmt{Kind: ir.Call, Func: f})
		e.forgetShared()
	}
}

func (e *evaluator) forgetShared() {
	if e.shared != nil {
		e.forget(e.shared.all...)
	}
}
