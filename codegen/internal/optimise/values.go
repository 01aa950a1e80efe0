package optimise

import (
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// values interns expressions, so that equal ones are the same pointer. This is value numbering by hash-consing.
//
// An interval is true only where the checks before it passed, so one computation can appear with several intervals.
// Those expressions share a class. Operands with different intervals make different classes, because a back end may
// choose its instructions by them.
type values struct {
	constants map[uint64]*ir.Expr // A constant has no class.
	classes   map[shape]*class
	classOf   map[*ir.Expr]*class
	// facts logs the changes to what is known of each class.
	facts undoLog[arith.Interval]
	// tested lists the loads at constant offsets that a branch has tested, the latest last.
	tested []*ir.Expr
	// fused remembers the results of fuse.
	fused map[*ir.Expr]*ir.Expr
}

func newValues(constants map[uint64]*ir.Expr) values {
	return values{
		constants: constants,
		classes:   map[shape]*class{},
		classOf:   map[*ir.Expr]*class{},
		fused:     map[*ir.Expr]*ir.Expr{},
	}
}

// shape is an expression without its interval. Its operands are interned.
type shape struct {
	op      ir.Op
	width   int
	v       *ir.Var
	x, y, z *ir.Expr
}

// class is the expressions that have one shape, and so one value.
type class struct {
	members []*ir.Expr
	weight  int            // the number of its nodes, as a tree
	ones    uint64         // the bits that can be set
	known   arith.Interval // what the branches taken so far say about it
	name    string         // a hint for the name of its temporary

	// These belong to the scheduler.
	uses int
	temp *ir.Var // the temporary that holds the value in the body being scheduled, or nil
}

const allBits = ^uint64(0)

// intern returns the one expression that stands for e, which may be nil.
func (v *values) intern(e *ir.Expr) *ir.Expr {
	if e != nil && e.Op == ir.Const {
		return v.constant(uint64(e.Lo))
	}
	if e == nil || v.classOf[e] != nil {
		return e
	}
	key := shape{op: e.Op, width: e.Width, v: e.Var, x: v.intern(e.X), y: v.intern(e.Y), z: v.intern(e.Z)}
	c := v.classFor(key)
	e = e.Within(ir.UpTo(c.ones))
	if e.Op == ir.Const {
		return v.intern(e)
	}
	for _, member := range c.members {
		if member.Interval == e.Interval {
			return member
		}
	}
	member := &ir.Expr{Interval: e.Interval, Op: e.Op, Width: e.Width, Var: e.Var, X: key.x, Y: key.y, Z: key.z}
	c.members = append(c.members, member)
	v.classOf[member] = c
	return member
}

func (v *values) classFor(key shape) *class {
	c := v.classes[key]
	if c != nil {
		return c
	}
	c = &class{weight: 1, ones: v.onesOf(key), known: arith.Everything}
	if key.op != ir.Load || key.x.Op != ir.Const {
		c.weight += v.weight(key.x) + v.weight(key.y) + v.weight(key.z)
	}
	v.classes[key] = c
	return c
}

// narrow interns e with an interval that it is known to lie in.
func (v *values) narrow(e *ir.Expr, known arith.Interval) *ir.Expr { return v.intern(e.Within(known)) }

func (v *values) constant(n uint64) *ir.Expr {
	e := v.constants[n]
	if e == nil {
		e = ir.Int(n)
		v.constants[n] = e
	}
	return e
}

// weight is the size as a tree of an interned expression, which may be nil.
func (v *values) weight(e *ir.Expr) int {
	switch {
	case e == nil:
		return 0
	case e.Op == ir.Const:
		return 1
	}
	return v.classOf[e].weight
}

// ones has every bit that can be set in an interned expression.
func (v *values) ones(e *ir.Expr) uint64 {
	switch {
	case e.Op == ir.Const:
		return uint64(e.Lo)
	case e.Lo < 0:
		return v.classOf[e].ones
	}
	return v.classOf[e].ones & machine.Ones(bits.Len64(uint64(e.Hi)))
}

// onesOf works out those bits from the operands. It is half of a known-bits analysis: it finds only the known zeros.
func (v *values) onesOf(s shape) uint64 {
	switch {
	case s.op == ir.Load:
		return machine.Ones(s.width)
	case s.op == ir.And:
		return v.ones(s.x) & v.ones(s.y)
	case s.op == ir.Or, s.op == ir.Xor:
		return v.ones(s.x) | v.ones(s.y)
	case s.op == ir.Select:
		return v.ones(s.y) | v.ones(s.z)
	case (s.op == ir.Shl || s.op == ir.Shr) && s.y.Lo >= 0:
		var ones uint64
		for by := s.y.Lo; by <= min(s.y.Hi, 63); by++ {
			ones |= ir.Apply(s.op, v.ones(s.x), uint64(by))
		}
		return ones
	}
	return allBits
}
