package difftest

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

func arithmetic(op string, a, b int64) value {
	check(b != 0 || op != "/" && op != "%")
	apply := map[string]func(z, a, b *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	}[op]
	result := apply(new(big.Int), big.NewInt(a), big.NewInt(b))
	check(result.IsInt64())
	return integer(result.Int64())
}

func (x *interpreter) binary(e *ast.Binary) value {
	switch e.Op {
	case "&&":
		return boolean(x.holds(e.X) && x.holds(e.Y))
	case "||":
		return boolean(x.holds(e.X) || x.holds(e.Y))
	case "implies":
		return boolean(!x.holds(e.X) || x.holds(e.Y))
	case "==", "!=":
		return boolean(x.eval(e.X).equal(x.eval(e.Y)) == (e.Op == "=="))
	case "in":
		if r, ok := ast.Unparen(e.Y).(*ast.Range); ok {
			return boolean(x.inRange(x.some(e.X).n, r))
		}
		if x.IsType[e.Y] {
			return boolean(belongs(x.sought(e.X, x.Types[e.Y]), x.Types[e.Y]))
		}
		member := x.sought(e.X, x.typeOf(e.Y).Elem)
		return boolean(x.some(e.Y).find(member) >= 0)
	}
	a, b := x.some(e.X), x.some(e.Y)
	if x.typeOf(e.X).Kind == machine.Set {
		return setOperation(e.Op, a, b)
	}
	switch order := cmp.Compare(a.n, b.n); e.Op {
	case "<", "<=":
		return boolean(order < 0 || order == 0 && e.Op == "<=")
	case ">", ">=":
		return boolean(order > 0 || order == 0 && e.Op == ">=")
	}
	return arithmetic(e.Op, a.n, b.n)
}

func (x *interpreter) inRange(n int64, r *ast.Range) bool {
	lo, hi := x.some(r.Lo).n, x.some(r.Hi).n
	return lo <= n && (n < hi || n == hi && !r.Exclusive)
}

func setOperation(op string, a, b value) value {
	if op == ">=" {
		return setOperation("<=", b, a)
	}
	if op == "|" {
		return collect(machine.Set, slices.Concat(a.items, b.items))
	}
	kept := slices.DeleteFunc(slices.Clone(a.items), func(v value) bool { return (b.find(v) >= 0) != (op == "&") })
	if op == "<=" {
		return boolean(len(kept) == 0)
	}
	return value{items: kept}
}

func (x *interpreter) domain(e ast.Expr) (members []value) {
	if x.IsType[e] {
		return valuesOf(x.Types[e])
	}
	r, ok := ast.Unparen(e).(*ast.Range)
	if !ok {
		if whole := x.some(e); x.typeOf(e).Kind != machine.Map {
			return whole.items
		}
		return valuesOf(x.typeOf(e).Key)
	}
	lo, hi := x.some(r.Lo).n, x.some(r.Hi).n
	for n := lo; n < hi; n++ {
		x.burn(10)
		members = append(members, integer(n))
	}
	if lo <= hi && !r.Exclusive {
		members = append(members, integer(hi))
	}
	return members
}

func (x *interpreter) quantify(e *ast.Quantifier) (total value) {
	for _, member := range x.domain(e.Domain) {
		x.bind(e.Var, member)
		body := x.some(e.Body)
		if e.Op == "forall" && body.n == 0 || e.Op == "exists" && body.n != 0 {
			return body
		}
		total = arithmetic("+", total.n, body.n)
	}
	if e.Op == "forall" {
		return boolean(true)
	}
	return total
}
