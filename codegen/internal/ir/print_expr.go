package ir

import (
	"fmt"

	"github.com/fgc/fgc/runtime/machine"
)

// longestRepeated is the most characters of a subexpression that is written out at each use within a statement.
// A longer one gets a line and a name, so that the text grows with the number of nodes and not of paths to them.
const longestRepeated = 32

// findShared counts the uses of each subexpression of a statement.
func (p *printer) findShared(s *Stmt) {
	p.uses = map[*Expr]int{}
	p.shared = map[*Expr]string{}
	p.countUses(s.X)
	p.countUses(s.Y)
}

func (p *printer) countUses(e *Expr) {
	if e == nil {
		return
	}
	p.uses[e]++
	if p.uses[e] == 1 {
		p.countUses(e.X)
		p.countUses(e.Y)
		p.countUses(e.Z)
	}
}

// expr returns the text of e. It first prints the lines that define the shared subexpressions which the text names.
func (p *printer) expr(e *Expr) string {
	if name, ok := p.shared[e]; ok {
		return name
	}
	text := p.operation(e)
	if p.uses[e] < 2 || len(text) <= longestRepeated {
		return text
	}
	name := fmt.Sprintf("$%d", len(p.shared)+1)
	p.shared[e] = name
	p.line("let %s = %s", name, text)
	return name
}

// operand is like expr, with parentheses around an infix operation. Readers then need no table of precedence.
func (p *printer) operand(e *Expr) string {
	text := p.expr(e)
	if ops[e.Op].operands == 2 && p.shared[e] == "" {
		return "(" + text + ")"
	}
	return text
}

func (p *printer) operation(e *Expr) string {
	switch e.Op {
	case Const:
		return formatConstant(e.Lo)
	case Load:
		return p.place(e.Var, e.X, e.Width)
	case Select:
		return fmt.Sprintf("select(%s, %s, %s)", p.expr(e.X), p.expr(e.Y), p.expr(e.Z))
	case OnesCount, BitLen, TrailingZeros:
		return fmt.Sprintf("%s(%s)", e.Op, p.expr(e.X))
	case Add, Mul, And, Or, Xor:
		if e.HasConstant(Add) && e.Y.Lo < 0 {
			return fmt.Sprintf("%s - %s", p.operand(e.X), formatConstant(-e.Y.Lo))
		}
		if e.X.Op == e.Op {
			// A chain of one associative operation needs no parentheses.
			return fmt.Sprintf("%s %s %s", p.expr(e.X), e.Op, p.rightOperand(e))
		}
	case Sub, Div, Rem, Shl, Shr, Eq, Ne, Lt, Le, Below:
		// These always take the general form.
	}
	return fmt.Sprintf("%s %s %s", p.operand(e.X), e.Op, p.rightOperand(e))
}

// rightOperand shows a mask that clears some bits as the complement of those bits.
func (p *printer) rightOperand(e *Expr) string {
	if e.HasConstant(And) && e.Y.Lo < 0 {
		return "~" + formatConstant(^e.Y.Lo)
	}
	return p.operand(e.Y)
}

// formatConstant uses hexadecimal for large numbers, which are nearly always masks.
func formatConstant(n int64) string {
	if -256 < n && n < 256 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%#x", uint64(n))
}

// place names width bits of v at an offset, by the innermost field that holds them wherever the offset may put them.
func (p *printer) place(v *Var, offset *Expr, width int) string {
	name := p.variable(v)
	if width == 64*v.Words {
		return name
	}
	var fields []machine.Field
	if p.holdsState(v) {
		fields = p.fields
	} else if v.Class == Shared {
		fields = registers(v.Words)
	}
	start := 0
	for {
		field, ok := fieldHolding(fields, offset.Lo-int64(start), offset.Hi-int64(start), width)
		if !ok {
			break
		}
		name += "." + identifier(field.Name)
		start += field.Offset
		if field.Type.Width == width {
			return name
		}
		fields = nil
		if field.Type.Kind == machine.Record {
			fields = field.Type.Fields
		}
	}
	if start > 0 {
		offset = Binary(Sub, offset, Int(start))
	}
	if offset.Op == Const {
		return fmt.Sprintf("%s[%d +: %d]", name, offset.Lo, width)
	}
	return fmt.Sprintf("%s[%s +: %d]", name, p.expr(offset), width)
}

// registers describes the words that routines share as fields, so that they are printed by name.
func registers(words int) []machine.Field {
	field := func(name string, first, count int) machine.Field {
		return machine.Field{Name: name, Offset: 64 * first, Type: &machine.Type{Width: 64 * count}}
	}
	return []machine.Field{
		field("idle", machine.RegIdle, 1),
		field("transitions", machine.RegTransitions, 1),
		field("flags", machine.RegFlags, 1),
		field("ask", machine.RegAsk, 1),
		field("args", machine.RegArgs, words-machine.RegArgs),
	}
}

// fieldHolding finds the field that holds width bits at every offset from first to last.
func fieldHolding(fields []machine.Field, first, last int64, width int) (machine.Field, bool) {
	for _, field := range fields {
		if int64(field.Offset) <= first && first <= last && last <= int64(field.Offset+field.Type.Width-width) {
			return field, true
		}
	}
	return machine.Field{}, false
}
