package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// smallDomain is the size up to which finishing a quantifier costs less than a branch that stops it early.
const smallDomain = 16

func (l *lowering) quantifier(e *ast.Quantifier) value {
	d := l.domainOf(e.Domain, false)
	bindTo := func(i *ir.Expr) { l.bindLocal(e.Var, l.share(d.at(i))) }
	switch e.Op {
	case "sum":
		return number(l.sum(d, func(i *ir.Expr) *ir.Expr { bindTo(i); return l.integer(e.Body) }, l.model.Types[e.Body]))
	case "count":
		return number(l.sum(d, func(i *ir.Expr) *ir.Expr { bindTo(i); return l.truth(e.Body) }, machine.BoolType))
	}
	// A forall looks for a member that makes its body false.
	found := l.accumulate(ir.Or, upTo(1), func(feed func(*ir.Expr)) {
		l.visitFrom(d, zero, func(i *ir.Expr, end *ir.Label) {
			bindTo(i)
			raises, covers := l.raises, l.covers
			var hit *ir.Expr
			with(&l.trap, l.trapOver(d), func() { hit = l.truth(e.Body) })
			if e.Op == "forall" {
				hit = ir.Not(hit)
			}
			mayFault := l.raises != raises
			switch {
			case d.sorted() && l.renames(d.elem) && mayFault:
				// Any member comes first under some renaming, and symmetry explores only one.
				l.fragile = true
				feed(hit)
			case !mayFault && (l.covers != covers || d.size.Hi <= 2*smallDomain):
				// Going on also keeps the coverage of a premise from depending on the order.
				feed(hit)
			default:
				l.ifThen(hit, func() { feed(one); l.leave(end) })
			}
		})
	})
	if e.Op == "forall" {
		found = ir.Not(found)
	}
	return boolean(found)
}

// trapOver is the trap for a quantifier's body. Only a fault tells a search to drop symmetry, so one that may depend
// on the order of identities is neither renamed to `idempotent`, nor kept quiet as it is after a step for `stable`.
func (l *lowering) trapOver(d domain) trap {
	t := l.trap
	if d.sorted() && l.renames(d.elem) {
		t.repeated = false
		t.silent = t.silent && t.site.Name == ""
	}
	return t
}

func (l *lowering) sum(d domain, term func(i *ir.Expr) *ir.Expr, t *machine.Type) *ir.Expr {
	t = plainType(t)
	within, overflows := arith.Bound("*", arith.Interval{Lo: t.Lo, Hi: t.Hi}, arith.Interval{Hi: d.size.Hi})
	if !overflows {
		return l.accumulate(ir.Add, within, func(feed func(*ir.Expr)) {
			l.visitFrom(d, zero, func(i *ir.Expr, _ *ir.Label) { feed(term(i)) })
		})
	}
	if t.Lo < 0 && t.Hi > 0 && d.sorted() && l.renames(d.elem) {
		l.noSymmetry("whether a sum over identities overflows depends on their order")
	}
	total := newWord("total")
	l.setWord(total, zero)
	l.visitFrom(d, zero, func(i *ir.Expr, _ *ir.Label) { l.setWord(total, l.arithmetic("+", word(total), term(i))) })
	return l.bind(word(total).Within(within))
}
