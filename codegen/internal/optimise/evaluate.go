package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// evaluator runs one Func symbolically, and writes out what is left to do at run time. This is online partial
// evaluation, with value numbering (values.go) and with facts learnt from the branches taken (facts.go).
//
// It walks the code once. What it knows of the variables and values is kept on undo logs, so that it can evaluate one
// arm of a branch, take back what it learnt, and evaluate the other, at a cost in proportion to what the arms changed.
type evaluator struct {
	*rewriter
	values

	// out is the body being written.
	out []*ir.Stmt
	// unreachable says that no path leads to the end of out.
	unreachable bool
	// inlined counts the nodes that inlining has added to this Func.
	inlined int

	// shared, locals and labels map the source's variables and labels to those of the output.
	shared *variable
	locals map[*ir.Var]*variable
	labels map[*ir.Label]*exit

	// memory logs the changes to the known values of words, and owners gives the word of each cell in that log.
	memory undoLog[*ir.Expr]
	owners map[**ir.Expr]*word
	// written lists the words that have been written on any path so far, in order.
	written []*word

	// tracked has the variables that the output reads while they may still change, and so need a liveness analysis.
	// It gives each one its first bit in a liveSet. trackedWords counts the bits that have been given out.
	tracked      map[*ir.Var]int
	trackedWords int

	// predicate is the condition of the branch that is being turned into arithmetic, or nil. Meanwhile stores are held
	// back, and atEntry has the temporaries that hold what the words were before the branch.
	predicate *ir.Expr
	atEntry   map[*word]*ir.Expr
}

func newEvaluator(r *rewriter) *evaluator {
	return &evaluator{
		rewriter: r,
		values:   newValues(r.constants),
		locals:   map[*ir.Var]*variable{},
		labels:   map[*ir.Label]*exit{},
		owners:   map[**ir.Expr]*word{},
		tracked:  map[*ir.Var]int{},
		atEntry:  map[*word]*ir.Expr{},
	}
}

// evaluate returns the code that is left of a Func's body.
func (e *evaluator) evaluate(body []*ir.Stmt) []*ir.Stmt {
	e.body(body)
	return e.out
}

func (e *evaluator) write(s *ir.Stmt) { e.out = append(e.out, s) }

// expr returns the interned value of an expression of the source, which may be nil.
func (e *evaluator) expr(source *ir.Expr) *ir.Expr {
	if source == nil || source.Op == ir.Const {
		return e.intern(source)
	}
	x := e.expr(source.X)
	var result *ir.Expr
	switch source.Op {
	case ir.Load:
		result = e.load(source.Var, x, source.Width)
	case ir.Select:
		result = e.choose(x, e.expr(source.Y), e.expr(source.Z))
	case ir.OnesCount, ir.BitLen, ir.TrailingZeros:
		result = ir.Unary(source.Op, x)
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr,
		ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Below:
		result = e.binary(source.Op, x, e.expr(source.Y))
	case ir.Const:
		panic("optimise: a constant has no operands")
	}
	return e.decided(e.narrow(result, source.Interval))
}

func (e *evaluator) body(body []*ir.Stmt) {
	for _, s := range body {
		if e.unreachable {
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
		cond := e.predicated(e.expr(s.X))
		if !cond.Is(0) {
			e.write(&ir.Stmt{Kind: s.Kind, ID: s.ID, X: cond, Y: e.expr(s.Y), Var: e.whole(s.Var)})
		}
	case ir.Violate:
		if e.predicate == nil {
			e.write(s)
		} else {
			e.write(&ir.Stmt{Kind: ir.If, X: e.predicate, Body: []*ir.Stmt{s}})
		}
	case ir.Keep, ir.Tag, ir.Event, ir.Poll:
		e.assertNotFlattening(s)
		e.write(&ir.Stmt{Kind: s.Kind, ID: s.ID, Event: s.Event, X: e.expr(s.X), Y: e.expr(s.Y), Var: e.whole(s.Var)})
	case ir.Pause:
		panic("optimise: the lowering left a pause in the program")
	}
}

// assertNotFlattening guards a statement that has no condition of its own, and so would run on both sides of a branch.
func (e *evaluator) assertNotFlattening(s *ir.Stmt) {
	if e.predicate != nil {
		panic("optimise: cannot flatten a branch that holds a " + s.Kind.String())
	}
}

// inlineTotal is the most nodes that are inlined into one Func. Inlining saves a call and lets counters stay in
// registers, but Go's compiler is slow on a very long function.
const inlineTotal = 3000

func (e *evaluator) call(f *ir.Func) {
	if e.branchFree {
		room := inlineTotal - e.inlined
		if cost := size(f.Body, room, false); cost <= room {
			e.inlined += cost
			e.inline(f)
			return
		}
	}
	callee := e.function(f)
	if len(callee.Body) > 0 {
		e.write(&ir.Stmt{Kind: ir.Call, Func: callee})
		e.forgetShared()
	}
}

// inline evaluates the body of f in place, with locals of its own.
func (e *evaluator) inline(f *ir.Func) {
	callers := e.locals
	e.locals = map[*ir.Var]*variable{}
	e.body(f.Body)
	e.locals = callers
}
