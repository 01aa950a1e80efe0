package gogen

import (
	"fmt"
	"go/token"
	"math"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/runtime/machine"
)

// term is a Go expression, and how tightly it binds.
type term struct {
	code       *jen.Statement
	precedence int
}

func atom(code *jen.Statement) term { return term{code, token.HighestPrec} }

// atLeast puts t in parentheses if it binds less tightly than a precedence.
func (t term) atLeast(precedence int) *jen.Statement {
	if t.precedence < precedence {
		return jen.Parens(t.code)
	}
	return t.code
}

func infix(x term, op token.Token, y term) term {
	return term{x.atLeast(op.Precedence()).Op(op.String()).Add(y.atLeast(op.Precedence() + 1)), op.Precedence()}
}

func number(n uint64) term {
	if n < 256 {
		return atom(jen.Lit(int(n)))
	}
	return atom(jen.Id(fmt.Sprintf("%#x", n)))
}

// helper calls a function of package machine.
func helper(name string, arguments ...jen.Code) term {
	return atom(jen.Qual(machinePath, name).Call(arguments...))
}

var operators = [...]token.Token{
	ir.Add: token.ADD, ir.Sub: token.SUB, ir.Mul: token.MUL, ir.Div: token.QUO, ir.Rem: token.REM,
	ir.And: token.AND, ir.Or: token.OR, ir.Xor: token.XOR, ir.Shl: token.SHL, ir.Shr: token.SHR,
	ir.Eq: token.EQL, ir.Ne: token.NEQ, ir.Lt: token.LSS, ir.Le: token.LEQ, ir.Below: token.LSS,
}

var counters = [...]string{ir.OnesCount: "OnesCount64", ir.BitLen: "Len64", ir.TrailingZeros: "TrailingZeros64"}

// typed is e where Go would take a bare constant for an int.
func (f *function) typed(e *ir.Expr) *jen.Statement {
	if e.Op == ir.Const {
		return jen.Uint64().Call(f.value(e).code)
	}
	return f.value(e).code
}

// value is e as a uint64.
func (f *function) value(e *ir.Expr) term {
	switch e.Op {
	case ir.Const:
		return number(uint64(e.Lo))
	case ir.Load:
		return f.load(e)
	case ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Below:
		return helper("Bit", f.truth(e).code)
	case ir.Select:
		return helper("Select", f.test(e.X).code, f.value(e.Y).code, f.value(e.Z).code)
	case ir.OnesCount, ir.BitLen, ir.TrailingZeros:
		return atom(jen.Uint64().Call(jen.Qual("math/bits", counters[e.Op]).Call(f.value(e.X).code)))
	case ir.Shl, ir.Shr:
		return f.shift(e)
	case ir.Div, ir.Rem:
		return f.division(e)
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return f.wrapping(e)
	}
	panic("gogen: cannot translate " + e.Op.String())
}

// division uses Go's unsigned operator only where it agrees with the signed one and cannot panic.
func (f *function) division(e *ir.Expr) term {
	x := f.value(e.X)
	y := f.value(e.Y)
	switch {
	case e.Y.Op == ir.Const && e.Y.Lo > 0 && e.X.Lo >= 0:
		return infix(x, operators[e.Op], y)
	case e.Op == ir.Div:
		return helper("Quotient", x.code, y.code)
	}
	return helper("Remainder", x.code, y.code)
}

// wrapping is an operation that is the same on signed and unsigned words. It avoids writing huge constants.
func (f *function) wrapping(e *ir.Expr) term {
	x := f.value(e.X)
	negative := e.Y.Op == ir.Const && e.Y.Lo < 0
	switch {
	case negative && e.Op == ir.Add && e.Y.Lo != math.MinInt64:
		return infix(x, token.SUB, number(uint64(-e.Y.Lo)))
	case negative && e.Op == ir.And:
		return infix(x, token.AND_NOT, number(^uint64(e.Y.Lo)))
	case e.Op == ir.And && e.Y.Op == ir.Xor && e.Y.Y.Is(-1):
		return infix(x, token.AND_NOT, f.value(e.Y.X))
	}
	return infix(x, operators[e.Op], f.value(e.Y))
}

func (f *function) shift(e *ir.Expr) term {
	x := f.value(e.X)
	by := f.value(e.Y)
	if e.X.Op == ir.Const {
		x = atom(f.typed(e.X))
	}
	if e.Y.Op != ir.Const && e.Y.Lo >= 0 && e.Y.Hi < 64 {
		// The mask costs nothing, and saves Go's test for a shift past the word.
		by = infix(by, token.AND, number(63))
	}
	return infix(x, operators[e.Op], by)
}

// element is the word of v that a field is, if its offset is computed and it is a whole one. Otherwise it is nil.
func (f *function) element(v *ir.Var, offset *ir.Expr, width int) *jen.Statement {
	if width < 64 || offset.Op != ir.Shl || !offset.Y.Is(6) {
		return nil
	}
	return f.variable(v).Index(jen.Min(f.value(offset.X).code, jen.Lit(v.Words-1)))
}

// peek loads at an offset that varies. Go inlines no call of machine.Peek into a large function, so where the offset
// is short enough to repeat, its body is written out.
func (f *function) peek(e *ir.Expr) term {
	const short = 10
	if e.X.Size() > short || e.Width == 64 || e.Var.Words == 1 {
		return helper("Peek", f.slice(e.Var), f.value(e.X).code, jen.Lit(e.Width))
	}
	word := func(index term) term {
		return atom(f.variable(e.Var).Index(jen.Min(index.code, jen.Lit(e.Var.Words-1))))
	}
	offset := func(op token.Token, n uint64) term { return infix(f.value(e.X), op, number(n)) }
	low := infix(word(offset(token.SHR, 6)), token.SHR, offset(token.AND, 63))
	// The next word moves left by 64 - offset%64. Doing that in two shifts keeps each below 64.
	next := infix(offset(token.SHR, 6), token.ADD, number(1))
	high := infix(word(next), token.SHL, number(1))
	high = infix(high, token.SHL, infix(offset(token.AND, 63), token.XOR, number(63)))
	return infix(infix(low, token.OR, high), token.AND, number(machine.Ones(e.Width)))
}

func (f *function) load(e *ir.Expr) term {
	if element := f.element(e.Var, e.X, e.Width); element != nil {
		return atom(element)
	}
	if e.X.Op != ir.Const {
		return f.peek(e)
	}
	field := atom(f.word(e.Var, int(e.X.Lo/64)))
	shift := int(e.X.Lo % 64)
	if shift+e.Width > 64 {
		panic("gogen: a load at a constant offset spans two words")
	}
	if shift > 0 {
		field = infix(field, token.SHR, number(uint64(shift)))
	}
	if shift+e.Width < 64 {
		field = infix(field, token.AND, number(machine.Ones(e.Width)))
	}
	return field
}

// truth is the truth value e as a bool, for a branch. A search's code has one branch for a whole conjunction, since
// its parts are harder to predict than it is.
func (f *function) truth(e *ir.Expr) term {
	parts := connected(nil, e.Op, e)
	if len(parts) == 1 || e.Op == ir.And && optimise.IsHot(f.routineID) || repeats(parts) {
		return f.test(e)
	}
	connective := token.LAND
	if e.Op == ir.Or {
		connective = token.LOR
	}
	whole := f.truth(parts[0])
	for _, part := range parts[1:] {
		whole = infix(whole, connective, f.truth(part))
	}
	return whole
}

// connected lists the truth values that a chain of And or of Or joins.
func connected(parts []*ir.Expr, op ir.Op, e *ir.Expr) []*ir.Expr {
	if e.Op != op || op != ir.And && op != ir.Or || !e.X.IsBool() || !e.Y.IsBool() {
		return append(parts, e)
	}
	return connected(connected(parts, op, e.X), op, e.Y)
}

// repeats reports whether two parts test the same thing, which go vet would take for a slip.
func repeats(parts []*ir.Expr) bool {
	seen := map[string]bool{}
	for _, part := range parts {
		if part.HasConstant(ir.Eq) || part.HasConstant(ir.Ne) {
			part = part.X
		}
		seen[key(part)] = true
	}
	return len(seen) < len(parts)
}

// key is a string that two expressions share exactly if they are the same computation.
func key(e *ir.Expr) string {
	switch {
	case e == nil:
		return ""
	case e.Op == ir.Const:
		return fmt.Sprint(e.Lo)
	}
	return fmt.Sprintf("(%d %p %d %s %s %s)", e.Op, e.Var, e.Width, key(e.X), key(e.Y), key(e.Z))
}

// test is the truth value e as a bool, with no && or ||, so that computing it takes no branch.
func (f *function) test(e *ir.Expr) term {
	switch {
	case e.Op == ir.Const:
		return atom(jen.Lit(e.Lo != 0))
	case !e.Op.IsComparison():
		return infix(f.value(e), token.NEQ, number(0))
	case (e.Op == ir.Lt || e.Op == ir.Le) && (e.X.Lo < 0 || e.Y.Lo < 0):
		return infix(f.signed(e.X), operators[e.Op], f.signed(e.Y))
	case e.X.Op == ir.Const && e.Op != ir.Eq && e.Op != ir.Ne:
		// People write the constant last.
		mirrored := token.GTR
		if e.Op == ir.Le {
			mirrored = token.GEQ
		}
		return infix(f.value(e.Y), mirrored, f.value(e.X))
	}
	return infix(f.value(e.X), operators[e.Op], f.value(e.Y))
}

func (f *function) signed(e *ir.Expr) term {
	if e.Op == ir.Const {
		return atom(jen.Id(fmt.Sprint(e.Lo)))
	}
	return atom(jen.Int64().Call(f.value(e).code))
}
