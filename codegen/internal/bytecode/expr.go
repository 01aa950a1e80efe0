package bytecode

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

var opcodes = [...]opcode{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opMul, ir.Div: opDiv, ir.Rem: opRem,
	ir.And: opAnd, ir.Or: opOr, ir.Xor: opXor, ir.Shl: opShl, ir.Shr: opShr,
	ir.Eq: opEq, ir.Ne: opNe, ir.Lt: opLt, ir.Le: opLe, ir.Below: opBelow, ir.Select: opSelect,
	ir.OnesCount: opOnesCount, ir.BitLen: opBitLen, ir.TrailingZeros: opTrailingZeros,
}

// value returns the word that holds e, which may be nil, once the instructions that it adds have run.
func (c *compiler) value(e *ir.Expr) uint32 {
	if e == nil {
		return c.constant(0)
	}
	in := c.operation(e)
	if in.op == opMove {
		return in.a
	}
	in.d = c.temporary()
	c.add(in)
	return in.d
}

// operation adds the instructions for e's operands, and returns its own with no destination.
func (c *compiler) operation(e *ir.Expr) instruction {
	switch {
	case e.Op == ir.Const:
		return instruction{op: opMove, a: c.constant(uint64(e.Lo))}
	case e.Op == ir.Load:
		return c.load(e)
	case e.Op == ir.And && e.X.Op == ir.Shr:
		return instruction{op: opShiftedField, a: c.value(e.X.X), b: c.value(e.X.Y), c: c.value(e.Y)}
	case e.Op == ir.Or && e.X.Op == ir.And:
		return instruction{op: opInsert, a: c.value(e.X.X), b: c.value(e.X.Y), c: c.value(e.Y)}
	case e.Op == ir.Eq:
		return c.masked(opMaskedEq, e.X, e.Y)
	case e.Op == ir.Ne:
		return c.masked(opMaskedNe, e.X, e.Y)
	}
	if opcodes[e.Op] == opMove {
		panic("bytecode: there is no opcode for " + e.Op.String())
	}
	return instruction{op: opcodes[e.Op], a: c.value(e.X), b: c.value(e.Y), c: c.value(e.Z)}
}

// wordOf returns the word of the frame and the shift of a field, if it lies within one word that is known.
func (c *compiler) wordOf(v *ir.Var, offset *ir.Expr, width int) (word uint32, shift int, ok bool) {
	shift = int(offset.Lo & 63)
	ok = offset.Op == ir.Const && shift+width <= 64 && uint64(offset.Lo)/64 < uint64(v.Words)
	return c.variable(v) + uint32(offset.Lo/64), shift, ok
}

func (c *compiler) load(e *ir.Expr) instruction {
	word, shift, ok := c.wordOf(e.Var, e.X, e.Width)
	switch {
	case ok && e.Width == 64:
		return instruction{op: opMove, a: word}
	case ok:
		return instruction{op: opField, a: word, b: uint32(shift), c: c.constant(machine.Ones(e.Width))}
	case e.Var.Words == 1:
		return instruction{op: opShiftedField, a: c.variable(e.Var), b: c.value(e.X), c: c.constant(machine.Ones(e.Width))}
	}
	return instruction{op: opPeek, a: c.variable(e.Var), b: c.value(e.X), c: uint32(e.Var.Words), e: uint32(e.Width)}
}

// masked compares x with y. A field is compared with a constant where it lies, which saves extracting it.
func (c *compiler) masked(op opcode, x, y *ir.Expr) instruction {
	if x.Op == ir.Load && y.Op == ir.Const && uint64(y.Lo) <= machine.Ones(x.Width) {
		if word, shift, ok := c.wordOf(x.Var, x.X, x.Width); ok {
			want := c.constant(uint64(y.Lo) << shift)
			mask := c.constant(machine.Ones(x.Width) << shift)
			return instruction{op: op, a: word, b: want, c: mask}
		}
	}
	if x.Op == ir.And {
		return instruction{op: op, a: c.value(x.X), b: c.value(y), c: c.value(x.Y)}
	}
	return instruction{op: op, a: c.value(x), b: c.value(y), c: c.constant(machine.Ones(64))}
}

// jumpIf adds to pending the jumps that are taken when the truth value e is want.
func (c *compiler) jumpIf(e *ir.Expr, want bool, pending jumps) jumps {
	var in instruction
	switch {
	case (e.Op == ir.And || e.Op == ir.Or) && e.X.IsBool() && e.Y.IsBool():
		if want == (e.Op == ir.Or) {
			// Either operand is enough to jump.
			pending = c.jumpIf(e.X, want, pending)
			return c.jumpIf(e.Y, want, pending)
		}
		// Both operands must agree, so the first may skip the test of the second.
		decided := c.jumpIf(e.X, !want, nil)
		pending = c.jumpIf(e.Y, want, pending)
		c.land(decided)
		return pending
	case e.Op == ir.Eq && e.X.IsBool() && e.Y.Is(0):
		return c.jumpIf(e.X, !want, pending)
	case e.Op == ir.Eq && want, e.Op == ir.Ne && !want:
		in = c.masked(opJumpEq, e.X, e.Y)
	case e.Op == ir.Eq, e.Op == ir.Ne:
		in = c.masked(opJumpNe, e.X, e.Y)
	case e.Op == ir.Lt && want:
		in = instruction{op: opJumpLt, a: c.value(e.X), b: c.value(e.Y)}
	case e.Op == ir.Lt:
		in = instruction{op: opJumpLe, a: c.value(e.Y), b: c.value(e.X)}
	case e.Op == ir.Le && want:
		in = instruction{op: opJumpLe, a: c.value(e.X), b: c.value(e.Y)}
	case e.Op == ir.Le:
		in = instruction{op: opJumpLt, a: c.value(e.Y), b: c.value(e.X)}
	case want:
		in = c.masked(opJumpNe, e, ir.Int(0))
	default:
		in = c.masked(opJumpEq, e, ir.Int(0))
	}
	return append(pending, c.add(in))
}
