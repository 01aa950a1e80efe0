package jinja

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

func mustBeDict(v Value) *Dict {
	dict, ok := v.(*Dict)
	if !ok {
		failf("expected an object, found %s", TypeName(v))
	}
	return dict
}

func asTuple(v Value) Tuple {
	if tuple, ok := v.(Tuple); ok {
		return tuple
	}
	return Tuple{v}
}

func items(c call) Value {
	c.spendEach(size(c.subject), 4*stepCost)
	pairs := List{}
	for key, value := range mustBeDict(c.subject).All() {
		pairs = append(pairs, Tuple{key, value})
	}
	return pairs
}

func rangeFunction(c call) Value {
	bounds := []Value{c.args[0], c.arg(1, nil), c.arg(2, fromInt(1))}
	if bounds[1] == nil {
		bounds[0], bounds[1] = fromInt(0), bounds[0]
	}
	mustBeSmall(bounds[0])
	mustBeSmall(bounds[1])
	direction := big.NewInt(int64(mustBeSmall(bounds[2]))).Sign()
	if direction == 0 {
		failf("the step of a range cannot be 0")
	}
	list := List{}
	for n := c.arithmetic("+", bounds[0], false); c.order(bounds[1], n) == direction; n = c.arithmetic("+", n, bounds[2]) {
		c.spend(2 * stepCost)
		list = append(list, n)
	}
	return list
}

// follow looks up a path such as "user.emails.0". No path gives v itself.
func (e *env) follow(v, path Value) Value {
	if path == nil {
		return v
	}
	for part := range strings.SplitSeq(e.text(path), ".") {
		var key Value = part
		if index, err := strconv.Atoi(part); err == nil {
			key = fromInt(index)
		}
		e.spend(stepCost)
		v = e.item(defined(v), key, "an element")
	}
	return v
}

// pluck follows a path from each element of the subject.
func (c call) pluck(path Value) []Value {
	values := slices.Clone(c.iterate(c.subject))
	for i, v := range values {
		values[i] = defined(c.follow(v, path))
	}
	return values
}

// sortKeys are what the elements of the subject are compared by. Jinja ignores case unless told not to.
func (c call) sortKeys(caseSensitive bool, path Value) []Value {
	keys := c.pluck(path)
	for i, key := range keys {
		if text, ok := key.(string); ok {
			c.touch(text)
			if !caseSensitive {
				keys[i] = strings.ToLower(text)
			}
		}
	}
	return keys
}

func (c call) sorted(reverse, caseSensitive bool, path Value) Value {
	elements := c.iterate(c.subject)
	keys := c.sortKeys(caseSensitive, path)
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		if reverse {
			i, j = j, i
		}
		return c.order(keys[i], keys[j])
	})
	sorted := make(List, len(order))
	for i, from := range order {
		sorted[i] = elements[from]
	}
	return sorted
}

func sortFilter(c call) Value { return c.sorted(c.flag(0), c.flag(1), c.arg(2, nil)) }

func dictSortFilter(c call) Value {
	by := slices.Index([]string{"key", "value"}, mustBeText(c.arg(1, "key")))
	if by < 0 {
		failf("`dictsort` sorts by key or by value")
	}
	c.subject = items(c)
	return c.sorted(c.flag(2), c.flag(0), fromInt(by))
}

func extreme(sign int) func(call) Value {
	return func(c call) Value {
		keys, best := c.sortKeys(c.flag(0), c.arg(1, nil)), 0
		if len(keys) == 0 {
			return undefined{"an empty list has no least or greatest element"}
		}
		for i := 1; i < len(keys); i++ {
			if c.order(keys[i], keys[best]) == sign {
				best = i
			}
		}
		return c.iterate(c.subject)[best]
	}
}

func uniqueFilter(c call) Value {
	elements, first := c.iterate(c.subject), &Dict{}
	c.spendEach(len(elements), 4*stepCost)
	for i, key := range c.sortKeys(c.flag(0), c.arg(1, nil)) {
		if _, seen := first.Get(key); !seen {
			first.Set(key, elements[i])
		}
	}
	return List(first.values)
}

func sumFilter(c call) Value {
	total := c.arg(1, fromInt(0))
	for _, v := range c.pluck(c.arg(0, nil)) {
		total = c.binary("+", total, v)
	}
	return total
}

// delegate is the builtin that the arguments name, with the rest of them bound to it.
func (c call) delegate(kind string, table map[string]builtin, args []Value) func(Value) Value {
	name := mustBeText(args[0])
	b := find(kind, table, name)
	names := make([]string, len(args)-1)
	for key := range c.named.All() {
		names = append(names, key.(string))
	}
	values := slices.Concat(args[1:], c.named.values)
	return func(v Value) Value {
		c.spendEach(4+len(values), stepCost)
		return c.apply(name, b, v, names, values)
	}
}

func mapFilter(c call) Value {
	path, byAttribute := c.named.Get("attribute")
	convert := func(v Value) Value {
		v = c.follow(v, path)
		if fallback, ok := c.named.Get("default"); ok && sameType(v, undefined{}) {
			return fallback
		}
		return v
	}
	if len(c.args) > 0 {
		convert = c.delegate("filter", filters(), c.args)
	} else if !byAttribute {
		failf("`map` needs a filter's name or `attribute=`")
	}
	mapped := List{}
	for _, v := range c.iterate(c.subject) {
		mapped = append(mapped, defined(convert(v)))
	}
	return mapped
}

func selection(keep, byAttribute bool) func(call) Value {
	return func(c call) Value {
		var path Value
		args, test := c.args, defined
		if byAttribute {
			path, args = args[0], args[1:]
		}
		if len(args) > 0 {
			test = c.delegate("test", predicates(), args)
		}
		return List(slices.DeleteFunc(slices.Clone(c.iterate(c.subject)), func(v Value) bool {
			return Truth(test(c.follow(v, path))) != keep
		}))
	}
}

func countMethod(c call) Value {
	if text, ok := c.subject.(string); ok {
		return fromInt(strings.Count(text, mustBeText(c.args[0])))
	}
	count := 0
	for _, v := range c.iterate(c.subject) {
		if c.equal(v, c.args[0], 0) {
			count++
		}
	}
	return fromInt(count)
}
