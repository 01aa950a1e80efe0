package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// domain is what a loop, quantifier, choice or parameter ranges over: the candidates from 0 up to size that are members.
type domain struct {
	elem   *machine.Type
	size   *ir.Expr
	member func(i *ir.Expr) *ir.Expr // nil if all are
	at     func(i *ir.Expr) value
	// sequence is the list or bag, whose members may repeat.
	sequence *value
	// set is the set, whose bits say which candidates are members.
	set *value
}

// sorted reports whether the order of the members comes from their values.
func (d domain) sorted() bool { return d.sequence == nil || d.sequence.t.Kind == machine.Bag }

func (l *lowering) valuesOf(t *machine.Type) domain {
	l.checkCombinations(t.Count, t.String()+" has too many values to try each")
	d := domain{elem: t, size: ir.Int(t.Count), at: func(i *ir.Expr) value { return l.valueAt(t, i) }}
	if !t.Keyable {
		d.member = func(i *ir.Expr) *ir.Expr { return l.isValue(t, i) }
	}
	return d
}

// members is the domain of a collection that does not change while it is in use.
func (l *lowering) members(c value) domain {
	switch c.t.Kind {
	case machine.Map:
		return l.valuesOf(c.t.Key)
	case machine.Set:
		d := l.valuesOf(c.t.Elem)
		d.set, d.member = &c, func(i *ir.Expr) *ir.Expr { return l.bits(c, i, 1) }
		return d
	default:
		return domain{elem: c.t.Elem, size: l.length(c), at: func(i *ir.Expr) value { return l.cell(c, i) }, sequence: &c}
	}
}

// distinct leaves out repeats.
func (l *lowering) distinct(d domain) domain {
	if d.sequence != nil {
		d.member = func(i *ir.Expr) *ir.Expr { return l.isFirst(*d.sequence, i) }
	}
	return d
}

// domainOf evaluates a domain. With snapshot, it is as it is now whatever is stored or called later.
func (l *lowering) domainOf(e ast.Expr, snapshot bool) (d domain) {
	e = ast.Unparen(e)
	defer l.point(e)()
	if l.model.IsType[e] {
		return l.valuesOf(l.model.Types[e])
	}
	if r, ok := e.(*ast.Range); ok {
		return l.rangeDomain(r)
	}
	if literal, ok := e.(*ast.SetLit); ok && l.model.Types[e].Kind == machine.Set && !narrow(l.model.Types[e]) {
		return l.members(l.sparseSet(literal))
	}
	c := l.plain(l.expr(e))
	if snapshot && c.t.Kind != machine.Map {
		return l.members(l.copyOf("domain", c))
	}
	return l.members(l.share(c))
}

// sparseSet is a set literal as a bag without repeats, since a bit for each value of {1, 1000000} would be wasteful.
func (l *lowering) sparseSet(literal *ast.SetLit) value {
	elems := l.operands(literal.Elems...)
	bag := l.fresh("domain", machine.BagOf(l.model.Types[literal].Elem, len(elems)))
	for _, x := range elems {
		x = l.share(l.convert(x, bag.t.Elem))
		l.ifThen(ir.Not(l.occurs(bag, x)), func() { l.appendToRoom(bag, x) })
	}
	return bag
}

func (l *lowering) rangeDomain(r *ast.Range) domain {
	bounds := l.operands(r.Lo, r.Hi)
	first := l.num(l.copyOf("first", l.plain(bounds[0])))
	end := l.num(l.plain(bounds[1]))
	span, overflows := arith.Bound("-", end.Interval, first.Interval)
	if overflows || span.Hi >= machine.Huge {
		l.refuse("this range may have too many values to try each; give its bounds narrower types")
	}
	size := l.bind(add(sub(end, first), ir.Bool(!r.Exclusive)))
	size = ir.Choose(lt(size, zero), zero, size).Within(upTo(int(max(size.Hi, 0))))
	if size.Op == ir.Const {
		l.checkCombinations(int(size.Lo), "this range has too many values to try each")
	}
	elem := machine.RangeOf(first.Lo, max(first.Lo, end.Hi-int64(machine.Bit(r.Exclusive))))
	return domain{elem: elem, size: size, at: func(i *ir.Expr) value { return coded(elem, sub(add(first, i), ir.Int(elem.Lo))) }}
}

// visitFrom runs body for each member from a candidate on.
func (l *lowering) visitFrom(d domain, from *ir.Expr, body func(i *ir.Expr, end *ir.Label)) {
	// A run cannot wait in the middle of a scan.
	if d.set != nil && d.set.t.Width > smallDomain && from.Is(0) && (l.run == nil || l.inBlock) {
		l.scanBits(*d.set, body)
		return
	}
	l.count(from, d.size, func(i *ir.Expr, end *ir.Label) {
		member := one
		if d.member != nil {
			member = d.member(i)
		}
		l.ifThen(member, func() { body(i, end) })
	})
}

// scanBits runs body for each bit that is set, skipping the others a word at a time.
func (l *lowering) scanBits(set value, body func(i *ir.Expr, end *ir.Label)) {
	padded := l.variable("members", set.t)
	rest := newWord("rest")
	l.store(padded, set)
	l.block("scan", func(end *ir.Label) {
		l.each(ir.Int(padded.v.Words), func(n *ir.Expr) {
			l.setWord(rest, ir.LoadBits(padded.v, times(n, 64), 64))
			l.forever("bits", func(emptied *ir.Label) {
				l.leaveIf(eq(word(rest), zero), emptied)
				i := l.bind(add(times(n, 64), ir.Unary(ir.TrailingZeros, word(rest))).Within(upTo(set.t.Width - 1)))
				l.setWord(rest, and(word(rest), sub(word(rest), one)))
				l.repeated(64, func() { body(i, end) })
			})
		})
	})
}

func (l *lowering) visit(d domain, body func(member value, end *ir.Label)) {
	l.visitFrom(d, zero, func(i *ir.Expr, end *ir.Label) { body(d.at(i), end) })
}

// isIn is `x in e`.
func (l *lowering) isIn(x value, e ast.Expr) *ir.Expr {
	e = ast.Unparen(e)
	if l.callsBlock(e) {
		x = l.keep(x)
	}
	if l.model.IsType[e] {
		return l.holds(x, l.model.Types[e], func(value) *ir.Expr { return one })
	}
	var elems []ast.Expr
	switch e := e.(type) {
	case *ast.Range:
		bounds := l.operands(e.Lo, e.Hi)
		n, underEnd := l.bind(l.num(l.plain(x))), le
		if e.Exclusive {
			underEnd = lt
		}
		return and(le(l.num(l.plain(bounds[0])), n), underEnd(n, l.num(l.plain(bounds[1]))))
	case *ast.SetLit:
		elems = e.Elems
	case *ast.ListLit:
		elems = e.Elems
	default:
		if c := l.plain(l.expr(e)); c.t.Kind != machine.Map {
			return l.contains(c, x)
		} else {
			return l.holds(x, c.t.Key, func(value) *ir.Expr { return one })
		}
	}
	elem := plainType(l.model.Types[e]).Elem
	candidates := l.operands(elems...)
	for i, candidate := range candidates {
		candidates[i] = l.convert(candidate, elem)
	}
	return l.holds(x, elem, func(x value) *ir.Expr {
		x, found := l.share(x), zero
		for _, candidate := range candidates {
			found = l.bind(or(found, l.equal(x, candidate)))
		}
		return found
	})
}
