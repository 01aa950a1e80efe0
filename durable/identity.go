package durable

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// A model has a few identities, and the world has any number of strings. An identity of which the instance remembers
// nothing is as good as new, so it can stand for another string. It keeps its old one until it is needed.

// identity is one value of an id type.
type identity struct {
	typeName string
	code     uint64
}

func identityOf(v machine.Value) identity { return identity{v.Type.Name, v.Code()} }

// recycler finds identities for the new strings of one input or reply, once all have a name.
type recycler struct {
	turn *turn
	// met has the identities that the text has used so far.
	met map[identity]bool
	// short is the type that had none left, and mayFree says that a run's end may free one.
	short   *machine.Type
	mayFree bool
}

// recycling returns a codec that parses as the one given does, and may also reuse identities.
func (t *turn) recycling(c codec) codec {
	if t.rules.reusesIdentities() {
		c.recycler = &recycler{turn: t, met: map[identity]bool{}}
	}
	return c
}

// meet keeps an identity from being given to another string of the same text. A nil recycler does nothing.
func (r *recycler) meet(v machine.Value) {
	if r != nil {
		r.met[identityOf(v)] = true
	}
}

// spare finds an identity that nothing holds. Otherwise the text says what holds them, for an error.
func (r *recycler) spare(t *machine.Type, name string) (spare machine.Value, found bool, holders string) {
	if r == nil {
		return spare, false, ""
	}
	holds := r.turn.holdsOnIdentities()
	var reasons []string
	spare, found = machine.FreeIdentity(t, name, 0, func(code uint64) bool {
		id := identity{t.Name, code}
		_, held := holds[id]
		return held || r.met[id]
	})
	if found {
		return spare, true, ""
	}
	r.short = t
	for id, h := range holds {
		if id.typeName == t.Name {
			r.mayFree = r.mayFree || h.byRun && !h.forGood
			reasons = append(reasons, h.by)
		}
	}
	if len(reasons) == 0 {
		return spare, false, ""
	}
	slices.Sort(reasons)
	return spare, false, ", and they are held by " + strings.Join(slices.Compact(reasons), " and ")
}

// isMisaddressed reports whether an event comes by its key to an instance that has had only signals for another key,
// as when one was mistyped and sent here by hand. If the whole model speaks of one order, what those signals left is
// not this order's, and must neither count for it nor keep it out. So the instance begins again.
func (t *turn) isMisaddressed() bool {
	home := t.event.Home
	if !t.in.NoRunYet || home == nil || home.KeyType == "" {
		return false
	}
	subjects := holdings{}
	t.addSubjects(subjects, hold{})
	_, isSubject := subjects[identity{home.KeyType, 0}]
	name, named := t.in.Names[home.KeyType][0]
	return isSubject && named && t.nameOfKey(home.KeyType, name) != home.Name
}
