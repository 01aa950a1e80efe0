package typecheck

import (
	"slices"

	"github.com/fgc/fgc/ast"
)

// effectSet says how one declaration touches each field, callee and mark. The zero value is an empty set.
type effectSet map[Object]effect

// effect is a set of ways to touch an object. All but the last correspond to a list in Effects.
type effect uint8

const (
	read      effect = 1 << iota // a field is read
	written                      // a field is written
	called                       // a behaviour is called
	made                         // a mark is made, by `mark` or `fail`
	seen                         // a mark is asked for, by `saw`
	escapes                      // a failure is not caught
	inherited                    // a callee's effects have already been added
)

func (s *effectSet) add(object Object, how effect) {
	if *s == nil {
		*s = effectSet{}
	}
	(*s)[object] |= how
}

func addAll[T Object](s *effectSet, objects []T, how effect) {
	for _, object := range objects {
		s.add(object, how)
	}
}

// maxEffects bounds the work on effects, which a long chain of calls makes quadratic.
const maxEffects = 1_000_000

// spend counts some work on effects against maxEffects, and reports whether the total is still within it. Only the
// first excess is an error.
func (u *unit) spend(work int, at ast.Node) bool {
	if u.effectsMerged <= maxEffects {
		u.effectsMerged += work
		if u.effectsMerged > maxEffects {
			u.errorf(TooLarge, at, "the model's calls reach more than %d fields, blocks and marks in all", maxEffects)
		}
	}
	return u.effectsMerged <= maxEffects
}

// inherit adds a callee's effects to the caller's. It leaves out the failures, since each call may catch other ones.
func (u *unit) inherit(callee Object, from *Effects, at ast.Node) {
	if u.touched[callee]&inherited != 0 {
		return
	}
	work := len(from.Reads) + len(from.Writes) + len(from.Calls) + len(from.Makes) + len(from.Sees)
	if !u.spend(work, at) {
		return
	}
	u.touched.add(callee, inherited)
	addAll(&u.touched, from.Reads, read)
	addAll(&u.touched, from.Writes, written)
	addAll(&u.touched, from.Calls, called)
	addAll(&u.touched, from.Makes, made)
	addAll(&u.touched, from.Sees, seen)
}

// effects lists what the declaration has touched, in source order.
func (u *unit) effects() (all Effects) {
	orders := make([]int, 0, len(u.touched))
	for object := range u.touched {
		orders = append(orders, u.facts[object].order)
	}
	slices.Sort(orders)
	for _, order := range orders {
		object := u.objects[order]
		how := u.touched[object]
		listIf(how&read, &all.Reads, object)
		listIf(how&written, &all.Writes, object)
		listIf(how&called, &all.Calls, object)
		listIf(how&made, &all.Makes, object)
		listIf(how&seen, &all.Sees, object)
		listIf(how&escapes, &all.Fails, object)
	}
	return all
}

// listIf appends an object to a list unless how is empty.
func listIf[T Object](how effect, list *[]T, object Object) {
	if how != 0 {
		*list = append(*list, object.(T))
	}
}
