package typecheck

import (
	"cmp"
	"math"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

var (
	invalid    = &machine.Type{Kind: machine.Invalid}
	anyInteger = machine.RangeOf(math.MinInt64, math.MaxInt64)
)

// rangeOf shares the type of equal ranges, since nearly every integer expression needs one.
func (c *checker) rangeOf(lo, hi int64) *machine.Type {
	key := arith.Interval{Lo: lo, Hi: hi}
	if c.ranges[key] == nil {
		c.ranges[key] = machine.RangeOf(lo, hi)
	}
	return c.ranges[key]
}

func valuesOf(t *machine.Type) arith.Interval { return arith.Interval{Lo: t.Lo, Hi: t.Hi} }

func optionalOf(t *machine.Type) *machine.Type {
	if t == invalid {
		return t
	}
	return machine.OptionalOf(t)
}

// present is what a value of type t is when it is not none. It keeps nil.
func present(t *machine.Type) *machine.Type {
	if t != nil && t.Kind == machine.Optional {
		return t.Elem
	}
	return t
}

func isCollection(t *machine.Type) bool {
	return t.Kind == machine.Set || t.Kind == machine.List || t.Kind == machine.Bag
}

func collection(kind machine.Kind, elem *machine.Type, capacity int) *machine.Type {
	switch kind {
	case machine.Set:
		return machine.SetOf(elem)
	case machine.List:
		return machine.ListOf(elem, capacity)
	}
	return machine.BagOf(elem, capacity)
}

// join is the least type that holds the values of both, or nil if there is none. A value converts to exactly
// the types that its own can be joined with.
func (c *checker) join(a, b *machine.Type) *machine.Type {
	switch {
	case a == b:
		return a
	case a == invalid || b == invalid:
		return invalid
	case a.Kind == machine.Optional || b.Kind == machine.Optional:
		return c.joinElems(a, b, present(a), present(b), optionalOf)
	case a.Kind != b.Kind:
		return nil
	case a.Kind == machine.Range:
		return c.rangeOf(min(a.Lo, b.Lo), max(a.Hi, b.Hi))
	case machine.Identical(a, b):
		return a
	case isCollection(a):
		return c.joinElems(a, b, a.Elem, b.Elem, func(elem *machine.Type) *machine.Type {
			return collection(a.Kind, elem, max(a.Cap, b.Cap))
		})
	case a.Kind == machine.Map && machine.Identical(a.Key, b.Key):
		return c.joinElems(a, b, a.Elem, b.Elem, func(elem *machine.Type) *machine.Type { return machine.MapOf(a.Key, elem) })
	}
	return nil
}

// joinElems joins two types by what they hold. It returns one of them where that is enough.
func (c *checker) joinElems(a, b, inA, inB *machine.Type, wrap func(*machine.Type) *machine.Type) *machine.Type {
	switch elem := c.join(inA, inB); {
	case elem == nil || elem == invalid:
		return elem
	case a != inA && elem == inA && a.Cap >= b.Cap:
		return a
	case b != inB && elem == inB && b.Cap >= a.Cap:
		return b
	default:
		return wrap(elem)
	}
}

// traits are facts about all the parts of a type.
type traits struct {
	depth           int
	hasData, broken bool
	zeroless        *machine.Type // the id that leaves the type without a zero
}

func (c *checker) traitsOf(t *machine.Type) traits {
	switch t.Kind {
	case machine.Invalid:
		return traits{broken: true}
	case machine.Data:
		return traits{hasData: true}
	case machine.ID:
		return traits{zeroless: t}
	case machine.Bool, machine.Range, machine.Enum:
		return traits{}
	}
	all, known := c.traits[t]
	if known {
		return all
	}
	include := func(part *machine.Type) {
		inner := c.traitsOf(part)
		all.depth = max(all.depth, inner.depth+1)
		all.hasData = all.hasData || inner.hasData
		all.broken = all.broken || inner.broken
		if t.Kind == machine.Record || t.Kind == machine.Map {
			all.zeroless = cmp.Or(all.zeroless, inner.zeroless)
		}
	}
	if t.Elem != nil {
		include(t.Elem)
	}
	for _, field := range t.Fields {
		include(field.Type)
	}
	c.traits[t] = all
	return all
}

// needZero reports a type that has no zero. what names the thing that would take it.
func (u *unit) needZero(t *machine.Type, at ast.Node, what string) *diag.Diagnostic {
	id := u.traitsOf(t).zeroless
	if id == nil {
		return &diag.Diagnostic{}
	}
	d := u.errorf(NoZero, at, "%s needs a value, because id %s has no zero", what, id)
	d.Fix = advise("give it one, or use `%s?`, which starts as none", id)
	return d
}

// comparable reports values that would be told apart by their data.
func (u *unit) comparable(t *machine.Type, at ast.Node) {
	if u.traitsOf(t).hasData {
		u.errorf(OpaqueData, at, "%s compares data, which the checker cannot see", quote(at)).Fix =
			advise("test it in an extern block that returns a bool or an enum")
	}
}

// spell names a type for a message.
func spell(t *machine.Type) string {
	if t.Kind == machine.Range && (t.Lo == t.Hi || t == anyInteger) {
		return "an integer"
	}
	return t.String()
}
