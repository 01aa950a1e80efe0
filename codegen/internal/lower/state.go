package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// idle tests that no run is in flight. The runs are the top of the state, and an empty bag is all zeros.
func (c *context) idle() *ir.Expr {
	for _, tr := range c.transitions {
		if tr.runs.Type != nil {
			allRuns := pack.BitsType(c.schema.Bits - tr.runs.Offset)
			return c.b.IsZero(pack.Part(c.view.now, ir.Int(tr.runs.Offset), allRuns))
		}
	}
	return pack.One
}

// stateBits is the lowest bits of a state, as one value.
func stateBits(state pack.Value, width int) pack.Value {
	return pack.Part(state, pack.Zero, pack.BitsType(width))
}

// copyState overwrites one whole state with another.
func (c *context) copyState(to, from pack.Value) {
	c.b.Emit(&ir.Stmt{Kind: ir.Copy, Var: to.Var, Src: from.Var})
}

// register reads one of the worker's registers.
func (c *context) register(index int) *ir.Expr {
	return ir.LoadBits(c.layout.shared, ir.Int(64*index), 64)
}

// setRegister writes one of the worker's registers.
func (c *context) setRegister(index int, x *ir.Expr) {
	c.b.StoreBits(c.layout.shared, ir.Int(64*index), 64, x)
}

// addToRegister adds n to a register that counts.
func (c *context) addToRegister(register int, n *ir.Expr) {
	c.setRegister(register, pack.Add(c.register(register), n))
}

// flagFair is a bit of RegFlags, beside the flags of a TagEnd. It says that a fair step is possible.
const flagFair = 1 << 2

// setFlag sets a bit of RegFlags where cond holds.
func (c *context) setFlag(flag int, cond *ir.Expr) {
	c.setRegister(machine.RegFlags, pack.Or(c.register(machine.RegFlags), pack.Times(cond, flag)))
}

// hasFlag tests whether any of the given bits of RegFlags is set.
func (c *context) hasFlag(flag int) *ir.Expr {
	return pack.Ne(pack.And(c.register(machine.RegFlags), ir.Int(flag)), pack.Zero)
}

// loadArgs copies the arguments, a record of type t, from the registers to args.
func (c *context) loadArgs(args []pack.Value, t *machine.Type) {
	for i, arg := range pack.FieldsOf(c.layout.registerArgs(t)) {
		c.b.Store(args[i], arg)
	}
}

// tag appends a word to the routine's tags.
func (c *context) tag(x *ir.Expr) { c.b.Emit(&ir.Stmt{Kind: ir.Tag, X: x}) }
