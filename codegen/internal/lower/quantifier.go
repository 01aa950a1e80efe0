package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// quantifier evaluates forall, exists, count and sum.
func (c *context) quantifier(e *ast.Quantifier) pack.Value {
	d := c.domainOf(e.Domain, false)
	switch e.Op {
	case "sum":
		return pack.Number(c.sum(e, d, c.integer, c.model.Types[e.Body]))
	case "count":
		return pack.Number(c.sum(e, d, c.truth, machine.BoolType))
	case "exists":
		return pack.Boolean(c.someMember(e, d, true))
	case "forall":
		return pack.Boolean(ir.Not(c.someMember(e, d, false)))
	default:
		panic("lower: unknown quantifier " + e.Op)
	}
}

// someMember tests whether some member of d gives the quantifier's body the wanted truth value.
func (c *context) someMember(e *ast.Quantifier, d pack.Domain, wanted bool) *ir.Expr {
	return c.b.Accumulate(ir.Or, pack.UpTo(1), func(feed func(*ir.Expr)) {
		c.b.Visit(d, func(member pack.Value, end *ir.Label) {
			c.bindLocal(e.Var, c.b.Share(member))
			violationsBefore := c.checkSites.written
			coversBefore := c.coverage.written
			hit := c.withTrap(c.trapOver(d)).truth(e.Body)
			if !wanted {
				hit = ir.Not(hit)
			}
			mayFault := c.checkSites.written != violationsBefore
			covers := c.coverage.written != coversBefore
			switch {
			case mayFault && c.group.Reorders(d):
				// Any member comes first under some renaming, and symmetry explores only one. So all are evaluated.
				c.group.Fragile = true
				feed(hit)
			case !mayFault && (covers || d.Size.Hi <= 2*pack.SmallDomain):
				// Going on is cheaper than a branch, and keeps the coverage of a premise from depending on the order.
				feed(hit)
			default:
				c.b.IfThen(hit, func() {
					feed(pack.One)
					c.b.Leave(end)
				})
			}
		})
	})
}

// trapOver is the trap for a quantifier's body. Only a fault tells a search to drop symmetry, so one that may depend
// on the order of identities is neither renamed to `idempotent`, nor kept quiet as it is after a step for `stable`.
func (c *context) trapOver(d pack.Domain) trap {
	t := c.trap
	if c.group.Reorders(d) {
		t.repeated = false
		t.silent = t.silent && t.site.Name == ""
	}
	return t
}

// sum adds up the quantifier's body over d. The function evaluate gives a term, which has type t.
func (c *context) sum(e *ast.Quantifier, d pack.Domain, evaluate func(ast.Expr) *ir.Expr, t *machine.Type) *ir.Expr {
	eachTerm := func(use func(term *ir.Expr)) {
		c.b.Visit(d, func(member pack.Value, _ *ir.Label) {
			c.bindLocal(e.Var, c.b.Share(member))
			use(evaluate(e.Body))
		})
	}
	t = pack.PlainType(t)
	within, mayOverflow := arith.Bound("*", arith.Interval{Lo: t.Lo, Hi: t.Hi}, arith.Interval{Hi: d.Size.Hi})
	if !mayOverflow {
		return c.b.Accumulate(ir.Add, within, eachTerm)
	}
	if t.Lo < 0 && t.Hi > 0 && c.group.Reorders(d) {
		c.group.Disable("whether a sum over identities overflows depends on their order")
	}
	total := pack.NewWord("total")
	c.b.SetWord(total, pack.Zero)
	eachTerm(func(term *ir.Expr) { c.b.SetWord(total, c.b.Arithmetic("+", pack.Word(total), term)) })
	return c.b.Bind(pack.Word(total).Within(within))
}
