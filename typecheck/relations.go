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
	// invalid is the type of an expression whose error has been reported. It is compared by identity.
	invalid = &machine.Type{Kind: machine.Invalid}
	// anyInteger is the type that is expected where every integer will do.
	anyInteger = machine.RangeOf(math.MinInt64, math.MaxInt64)
)

// rangeOf returns the type lo..hi. Equal ranges share one, since nearly every integer expression needs a range.
func (c *checker) rangeOf(lo, hi int64) *machine.Type {
	key := arith.Interval{Lo: lo, Hi: hi}
	if c.ranges[key] == nil {
		c.ranges[key] = machine.RangeOf(lo, hi)
	}
	return c.ranges[key]
}

func valuesOf(t *machine.Type) arith.Interval { return arith.Interval{Lo: t.Lo, Hi: t.Hi} }

// optionalOf returns the type `t?`, or invalid if t is.
func optionalOf(t *machine.Type) *machine.Type {
	if t == invalid {
		return t
	}
	return machine.OptionalOf(t)
}

// present returns the type that a value of type t has when it is not none. For nil it returns nil.
func present(t *machine.Type) *machine.Type {
	if t != nil && t.Kind == machine.Optional {
		return t.Elem
	}
	return t
}

func isCollection(t *machine.Type) bool {
	return t.Kind == machine.Set || t.Kind == machine.List || t.Kind == machine.Bag
}

// collection builds a set, list or bag type, without asking whether it may hold elem. A set ignores the capacity.
func collection(kind machine.Kind, elem *machine.Type, capacity int) *machine.Type {
	if kind == machine.Set {
		return machine.SetOf(elem)
	}
	if kind == machine.List {
		return machine.ListOf(elem, capacity)
	}
	assert(kind == machine.Bag, "a collection is a set, a list or a bag")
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
		return c.joinElems(a, b, a.Elem, b.Elem, func(elem *machine.Type) *machine.Type {
			return machine.MapOf(a.Key, elem)
		})
	}
	return nil
}

// joinElems joins a and b, which hold values of the types inA and inB. It returns a or b itself if that is wide enough,
// and otherwise calls wrap to build a type around the join of inA and inB. When only one of a and b is optional, the
// other is passed as its own content, and cannot be the result.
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

// traits are facts about a type and all its parts.
type traits struct {
	depth    int           // how deeply it is nested
	hasData  bool          // some part is `data`
	broken   bool          // some part is invalid
	zeroless *machine.Type // an id that leaves the type without a zero, or nil
}

// traitsOf returns the traits of a type. They are cached, because types share their parts, and a plain walk could take
// time exponential in the length of the source.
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
	case machine.Optional, machine.Record, machine.Map, machine.Set, machine.List, machine.Bag, machine.Union:
		// These take their traits from their parts.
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
		// An optional or a collection can be empty, but a record or a map always holds its parts.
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

// needZero reports a type that has no zero. The text in what names, for the message, the thing that would take it.
// If the type has a zero, the result is an empty diagnostic.
func (u *unit) needZero(t *machine.Type, at ast.Node, what string) *diag.Diagnostic {
	id := u.traitsOf(t).zeroless
	if id == nil {
		return &diag.Diagnostic{}
	}
	d := u.errorf(NoZero, at, "%s needs a value, because id %s has no zero", what, id)
	d.Fix = advise("give it one, or use `%s?`, which starts as none", id)
	return d
}

// comparable reports a comparison of values that only their data could tell apart.
func (u *unit) comparable(t *machine.Type, at ast.Node) {
	if u.traitsOf(t).hasData {
		d := u.errorf(OpaqueData, at, "%s compares data, which the checker cannot see", quote(at))
		d.Fix = advise("test it in an extern block that returns a bool or an enum")
	}
}
