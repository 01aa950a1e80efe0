package jinja

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/diag"
)

// node is a compiled expression. It may give an undefined.
type node func(*env) Value

// env is the state of one evaluation.
type env struct {
	scopes []*Dict // the innermost last
	work   int
	out    strings.Builder
	escape Escaper
	// safe has the strings that `safe`, `escape` and `urlencode` have made.
	safe map[identity]safety
}

func newEnv(names *Dict) *env {
	if names == nil {
		names = &Dict{}
	}
	return &env{scopes: []*Dict{names, {}}}
}

// spend is called before the work or the allocation that it pays for.
func (e *env) spend(units int) {
	if units > maxWork-e.work {
		failf("the evaluation passed its limit on time and size")
	}
	e.work += units
}

// spendEach pays for count things without overflowing.
func (e *env) spendEach(count, units int) {
	e.spend(min(max(count, 0), maxWork+1) * units)
}

// touch pays for one pass over a string or a collection.
func (e *env) touch(v Value) {
	if text, ok := v.(string); ok {
		e.spend(len(text))
	} else {
		e.spendEach(size(v), stepCost)
	}
}

func (e *env) repeat(text string, times int) string {
	e.spendEach(times, len(text))
	return strings.Repeat(text, max(times, 0))
}

func checkDepth(depth int) {
	if depth > MaxDepth {
		failf("nesting is deeper than %d levels", MaxDepth)
	}
}

// value evaluates a node that must be defined.
func (e *env) value(n node) Value {
	e.spend(stepCost)
	return defined(n(e))
}

func (e *env) values(nodes []node) []Value {
	values := make([]Value, len(nodes))
	for i, n := range nodes {
		values[i] = e.value(n)
	}
	return values
}

func defined(v Value) Value {
	if missing, ok := v.(undefined); ok {
		failf("%s", missing.why)
	}
	return v
}

func (e *env) lookUp(name string) Value {
	e.spend(len(name))
	for _, scope := range slices.Backward(e.scopes) {
		if v, ok := scope.Get(name); ok {
			return v
		}
	}
	e.spend(4 * stepCost)
	return undefined{fmt.Sprintf("`%s` is undefined", name)}
}

// suggest offers the name that was most likely meant.
func suggest(name string, names []string) string {
	if near := diag.Nearest(name, names); near != "" {
		return fmt.Sprintf("; did you mean `%s`?", near)
	}
	return ""
}

// iterate lists what a for loop would see.
func (e *env) iterate(v Value) []Value {
	e.spendEach(size(v), stepCost)
	switch v := v.(type) {
	case *Dict:
		return v.opened().keys
	case string:
		return listOf(strings.Split(v, ""))
	}
	elements, ok := sequence(v)
	if !ok {
		failf("%s has no elements", TypeName(v))
	}
	return elements
}

func listOf(texts []string) List {
	list := make(List, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// item is both x[key] and x.key. whose names x in a message.
func (e *env) item(x, key Value, whose string) Value {
	e.touch(key)
	if dict, ok := x.(*Dict); ok {
		if v, found := dict.Get(key); found {
			return v
		}
	} else if i, isIndex := small(key); isIndex && size(x) > 0 {
		elements, isSequence := sequence(x)
		if !isSequence {
			elements = e.iterate(x)
		}
		if i < 0 {
			i += len(elements)
		}
		if 0 <= i && i < len(elements) {
			return elements[i]
		}
	}
	e.spend(4 * stepCost)
	return undefined{fmt.Sprintf("%s is %s with no %.60s", whose, TypeName(x), e.repr(key))}
}

// slice is x[start:stop:step], where a bound may be nil.
func (e *env) slice(x Value, bounds []Value) Value {
	if _, ok := x.(*Dict); ok {
		failf("an object cannot be sliced")
	}
	elements, step := e.iterate(x), 1
	if bounds[2] != nil {
		step = mustBeSmall(bounds[2])
	}
	if step == 0 {
		failf("the step of a slice cannot be 0")
	}
	lowest, highest := 0, len(elements)
	ends := [2]int{lowest, highest}
	if step < 0 {
		lowest, highest = -1, len(elements)-1
		ends = [2]int{highest, lowest}
	}
	for i, bound := range bounds[:2] {
		if bound != nil {
			ends[i] = mustBeSmall(bound)
			if ends[i] < 0 {
				ends[i] += len(elements)
			}
			ends[i] = min(max(ends[i], lowest), highest)
		}
	}
	var picked []Value
	for i := ends[0]; step > 0 && i < ends[1] || step < 0 && i > ends[1]; i += step {
		picked = append(picked, elements[i])
	}
	return like(x, picked)
}
