package optimise

import (
	"math/bits"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// values interns expressions, so that equal ones are the same pointer.
//
// An interval is true only where the checks before it passed, so one computation can appear with several. They share
// a class. The operands' intervals are part of a class's shape, because a back end may rely on them.
type values struct {
	constants map[uint64]*ir.Expr // which have no class
	classes   map[shape]*class
	classOf   map[*ir.Expr]*class
	facts     trail[arith.Interval]
	tested    []*ir.Expr // the fields that facts have been about, latest last
	fused     map[*ir.Expr]*ir.Expr
}

type shape struct {
	op      ir.Op
	width   int
	v       *ir.Var
	x, y, z *ir.Expr
}

type class struct {
	members []*ir.Expr
	weight  int            // its nodes, as a tree
	ones    uint64         // the bits that can be set
	known   arith.Interval // what the branches taken so far say about it
	name    string

	uses int
	temp *ir.Var // that holds it, in the scope being scheduled
}

const allBits = ^uint64(0)

func (v *values) intern(e *ir.Expr) *ir.Expr {
	if e != nil && e.Op == ir.Const {
		return v.constant(uint64(e.Lo))
	}
	if e == nil || v.classOf[e] != nil {
		return e
	}
	key := shape{op: e.Op, width: e.Width, v: e.Var, x: v.intern(e.X), y: v.intern(e.Y), z: v.intern(e.Z)}
	c := v.classes[key]
	if c == nil {
		c = &class{weight: 1, ones: v.onesOf(key), known: arith.Everything}
		if e.Op != ir.Load || key.x.Op != ir.Const {
			c.weight += v.weight(key.x) + v.weight(key.y) + v.weight(key.z)
		}
		v.classes[key] = c
	}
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
	c.members, v.classOf[member] = append(c.members, member), c
	return member
}

func (v *values) constant(n uint64) *ir.Expr {
	e := v.constants[n]
	if e == nil {
		e = ir.Int(n)
		v.constants[n] = e
	}
	return e
}

func (v *values) weight(e *ir.Expr) int {
	switch {
	case e == nil:
		return 0
	case e.Op == ir.Const:
		return 1
	}
	return v.classOf[e].weight
}

// ones has every bit that e can have.
func (v *values) ones(e *ir.Expr) uint64 {
	switch {
	case e.Op == ir.Const:
		return uint64(e.Lo)
	case e.Lo < 0:
		return v.classOf[e].ones
	}
	return v.classOf[e].ones & machine.Ones(bits.Len64(uint64(e.Hi)))
}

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

// trail records changes to cells so that they can be taken back.
type trail[T comparable] []change[T]

type change[T comparable] struct {
	cell  *T
	value T
}

func (t *trail[T]) set(cell *T, value T) {
	if *cell != value {
		*t = append(*t, change[T]{cell, *cell})
		*cell = value
	}
}

// rewind takes back all but the first mark changes. It returns each cell that they touched, once, with its last value.
func (t *trail[T]) rewind(mark int) (last []change[T]) {
	undone := (*t)[mark:]
	seen := map[*T]bool{}
	for _, c := range undone {
		if !seen[c.cell] {
			seen[c.cell] = true
			last = append(last, change[T]{c.cell, *c.cell})
			*c.cell = c.value
		}
	}
	*t = (*t)[:mark]
	return last
}

func (t *trail[T]) replay(changes []change[T]) {
	for _, c := range changes {
		t.set(c.cell, c.value)
	}
}
