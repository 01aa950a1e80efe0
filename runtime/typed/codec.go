// Package typed is what the package that `fgc build` writes is made of: a model's values as ordinary Go values, and
// its checks as a Go test. Users need only Option, Some and Options.
package typed

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// Codec converts between a Go type and packed values.
type Codec[T any] struct {
	Get func(machine.Value) T
	// Put overwrites a value. It returns an error if x is not in the model's type.
	Put func(v machine.Value, x T) error
	// Members is set for a record.
	Members []Member[T]
}

// Member is one field of a record's codec.
type Member[R any] struct {
	get func(machine.Value, *R)
	put func(machine.Value, *R) error
}

// Put writes the member of r into the record v, whose i-th field it is.
func (m Member[R]) Put(v machine.Value, i int, r *R) error {
	if err := m.put(v.Field(i), r); err != nil {
		return machine.Under("."+v.Type.Fields[i].Name, err)
	}
	return nil
}

func misfit(format string, args ...any) error {
	return &machine.ValueError{Problem: fmt.Sprintf(format, args...)}
}

// Bool is the codec of bool.
func Bool() Codec[bool] {
	return Codec[bool]{Get: machine.Value.Bool, Put: func(v machine.Value, x bool) error {
		v.SetCode(machine.Bit(x))
		return nil
	}}
}

// Int is the codec of a range or an enum.
func Int[T ~int | ~int64]() Codec[T] {
	return Codec[T]{Get: func(v machine.Value) T { return T(v.Int()) }, Put: func(v machine.Value, x T) error {
		if !v.SetInt(int64(x)) {
			return misfit("%d is outside %s", int64(x), v.Type)
		}
		return nil
	}}
}

// ID is the codec of an id, whose values are "Order1", "Order2" and so on.
func ID[T ~string]() Codec[T] {
	return Codec[T]{Get: func(v machine.Value) T { return T(v.String()) }, Put: func(v machine.Value, x T) error {
		digits, named := strings.CutPrefix(string(x), v.Type.Name)
		n, err := strconv.Atoi(digits)
		// Atoi also takes a sign and leading zeros, which all sort before '1'.
		if !named || err != nil || digits[0] < '1' || !v.SetInt(int64(n-1)) {
			return misfit(`%q is not one of "%s1" to "%[2]s%d"`, x, v.Type.Name, v.Type.Count)
		}
		return nil
	}}
}

// Data is the codec of `data`, whose content a model does not track.
func Data() Codec[json.RawMessage] {
	return Codec[json.RawMessage]{
		Get: func(machine.Value) json.RawMessage { return json.RawMessage("null") },
		Put: func(machine.Value, json.RawMessage) error { return nil },
	}
}

// Optional is the codec of T?.
func Optional[T any](elem Codec[T]) Codec[Option[T]] {
	return Codec[Option[T]]{
		Get: func(v machine.Value) Option[T] {
			if x, ok := v.Some(); ok {
				return Some(elem.Get(x))
			}
			return Option[T]{}
		},
		Put: func(v machine.Value, x Option[T]) error {
			v.Clear()
			if !x.Valid {
				return nil
			}
			// The element is built in the optional's own bits, which saves an allocation.
			inPlace := machine.Value{Type: v.Type.Elem, Words: v.Words, Offset: v.Offset}
			err := elem.Put(inPlace, x.Value)
			v.SetSome(inPlace)
			return err
		},
	}
}

// Slice is the codec of a set, list or bag.
func Slice[T any](elem Codec[T]) Codec[[]T] {
	return Codec[[]T]{
		Get: func(v machine.Value) (all []T) {
			for x := range v.Elements() {
				all = append(all, elem.Get(x))
			}
			return all
		},
		Put: func(v machine.Value, all []T) error {
			v.Clear()
			if len(all) == 0 {
				return nil
			}
			packed := machine.NewValue(v.Type.Elem)
			for _, x := range all {
				switch err := elem.Put(packed, x); {
				case err != nil:
					return err
				case v.Type.Kind == machine.Set && v.Has(packed.Index()):
					return misfit("%s is in the set twice", packed)
				case !v.Add(packed):
					return misfit("%d elements do not fit in %s", len(all), v.Type)
				}
			}
			return nil
		},
	}
}

// Map is the codec of a map. Get gives every key, and Put takes a missing one as its zero.
func Map[K comparable, V any](key Codec[K], elem Codec[V]) Codec[map[K]V] {
	return Codec[map[K]V]{
		Get: func(v machine.Value) map[K]V {
			all := make(map[K]V, v.Type.Key.Count)
			for k, x := range v.Entries() {
				all[key.Get(k)] = elem.Get(x)
			}
			return all
		},
		Put: func(v machine.Value, all map[K]V) error {
			v.Clear()
			if len(all) == 0 {
				return nil
			}
			packed := machine.NewValue(v.Type.Key)
			for k, x := range all {
				if err := key.Put(packed, k); err != nil {
					return err
				}
				if err := elem.Put(v.Entry(packed.Index()), x); err != nil {
					return machine.Under("["+packed.String()+"]", err)
				}
			}
			return nil
		},
	}
}

// Field is the member of a record that lies where at points.
func Field[R, T any](codec Codec[T], at func(*R) *T) Member[R] {
	return Member[R]{
		get: func(v machine.Value, r *R) { *at(r) = codec.Get(v) },
		put: func(v machine.Value, r *R) error { return codec.Put(v, *at(r)) },
	}
}

// Record is the codec of a record or of the state, with its members in the model's order.
func Record[R any](members ...Member[R]) Codec[R] {
	return Codec[R]{
		Members: members,
		Get: func(v machine.Value) (r R) {
			for i, member := range members {
				member.get(v.Field(i), &r)
			}
			return r
		},
		Put: func(v machine.Value, r R) error {
			for i, member := range members {
				if err := member.Put(v, i, &r); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// MemberName is the name of an enum's member, or its number if it is out of range.
func MemberName[T ~int](x T, names []string) string {
	if x < 0 || int(x) >= len(names) {
		return strconv.Itoa(int(x))
	}
	return names[x]
}

// ParseMember is the inverse of MemberName.
func ParseMember[T ~int](into *T, text []byte, names []string) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}
	*into = T(i)
	return nil
}
