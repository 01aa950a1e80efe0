package durable

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// hold says why an identity cannot stand for another string.
type hold struct {
	// by names the first thing that was found to hold it.
	by string
	// byRun says that a run which has not ended holds it, and forGood that a `limit` does.
	byRun, forGood bool
}

// holdings is the identities that are held.
type holdings map[identity]hold

func (h holdings) add(id identity, more hold) {
	if old, held := h[id]; held {
		more = hold{by: old.by, byRun: old.byRun || more.byRun, forGood: old.forGood || more.forGood}
	}
	h[id] = more
}

// addAll adds the identities that a value tells from those of another, or from those of its type's zero.
func (h holdings) addAll(value, initial machine.Value, why hold) {
	traces(value, initial, "", func(id identity, _ string) { h.add(id, why) })
}

// holdsOnIdentities finds what the instance remembers of each identity. The result is kept until something is logged,
// as every run that waits for an identity asks in every round.
func (t *turn) holdsOnIdentities() holdings {
	if t.holdings != nil {
		return t.holdings
	}
	h := holdings{}
	t.holdings = h
	if t.in.Seq == 0 {
		return h
	}
	for i := range t.in.Runs {
		if run := &t.in.Runs[i]; run.admitted() {
			h.addAll(t.packed(run), machine.Value{}, hold{by: "a run", byRun: true})
		}
	}
	for _, q := range t.in.Signals {
		// Its strings were given identities when it was queued, so it parses.
		input, _ := t.readInput(t.transitionNamed(q.Event.Name), q.Event.Input, scratch(t.in))
		h.addAll(input.args, machine.Value{}, hold{by: "a queued signal"})
	}
	t.addStateHolds(h)
	t.addWorldHolds(h)
	return h
}

// addStateHolds adds the identities that the tracked fields and the counters of limits hold.
func (t *turn) addStateHolds(h holdings) {
	add := func(value, initial machine.Value, why hold) {
		h.addAll(value, initial, why)
		if !value.Equal(initial) {
			t.addSubjects(h, why)
		}
	}
	current := t.in.current()
	for i, field := range t.Fields {
		initial := field.In(t.freshStates()[0])
		if slices.Contains(t.facts.Given, i) {
			// Any value is initial, so only the zero says nothing of an identity.
			h.addAll(field.In(current), machine.Value{}, hold{by: "the field " + field.Name})
		} else if !t.isWorld(i) {
			add(field.In(current), initial, hold{by: "the field " + field.Name})
		}
	}
	for _, counter := range t.Counters {
		zero := machine.NewValue(counter.Type)
		if strings.HasPrefix(counter.Name, "limit of ") {
			add(counter.In(current), zero, hold{by: "the " + counter.Name, forGood: true})
		} else if strings.HasPrefix(counter.Name, "saw(") {
			add(counter.In(current), zero, hold{by: "`" + counter.Name + "`"})
		}
	}
}

// addSubjects adds each key that is the only value of its type. The whole model then speaks of that one order, so an
// `approved` that is true is its approval, and no other order's.
func (t *turn) addSubjects(h holdings, why hold) {
	for _, transition := range t.Transitions {
		for _, i := range transition.Key {
			if key := transition.Params.Fields[i].Type; key.Kind == machine.ID && key.Count == 1 {
				h.add(identity{key.Name, 0}, why)
			}
		}
	}
}

// addWorldHolds adds the identities of which the candidate states say something else than those of a new instance do.
// A difference from one initial value would not do, as `any` and unobserved actions vary every identity's entries.
func (t *turn) addWorldHolds(h holdings) {
	for _, field := range t.worldFields() {
		why := hold{by: "the field " + field.Name}
		now := viewsOf(field, t.candidates())
		fresh := viewsOf(field, t.freshStates())
		if !maps.Equal(now.values, fresh.values) {
			t.addSubjects(h, why)
		}
		for _, views := range []fieldViews{now, fresh} {
			for id := range views.byIdentity {
				if !maps.Equal(now.byIdentity[id], fresh.byIdentity[id]) {
					h.add(id, why)
				}
			}
		}
	}
}

// freshStates is the candidate states of an instance in which nothing has been observed.
func (t *turn) freshStates() [][]uint64 {
	t.fresh.once.Do(func() {
		var states [][]uint64
		for _, state := range t.stepper.Init() {
			states = append(states, slices.Clone(state))
		}
		t.fresh.states = t.widen(states)
	})
	return t.fresh.states
}

// fieldViews is the set of a field's values in some states, and for each identity the set of what those say of it.
type fieldViews struct {
	values     map[string]bool
	byIdentity map[identity]map[string]bool
}

func viewsOf(field machine.Field, states [][]uint64) fieldViews {
	views := fieldViews{values: map[string]bool{}, byIdentity: map[identity]map[string]bool{}}
	mentions := map[identity]int{}
	for _, state := range states {
		value := field.In(state)
		text := value.String()
		if views.values[text] {
			continue
		}
		views.values[text] = true
		said := map[identity]string{}
		traces(value, machine.Value{}, "", func(id identity, what string) { said[id] += what + ";" })
		for id, what := range said {
			if views.byIdentity[id] == nil {
				views.byIdentity[id] = map[string]bool{}
			}
			views.byIdentity[id][what] = true
			mentions[id]++
		}
	}
	for id, count := range mentions {
		if count < len(views.values) {
			views.byIdentity[id][""] = true // Some value says nothing of it.
		}
	}
	return views
}

// traces visits each place where a value holds an identity, and says what it has there. A set or a map holds the
// identities in the keys at which it differs from an initial value, which is the type's zero if it has no Type.
func traces(v, initial machine.Value, path string, visit func(id identity, what string)) {
	if v.Type == nil || !v.Type.Mentions(func(t *machine.Type) bool { return t.Kind == machine.ID }) {
		return
	}
	if initial.Type == nil {
		initial = machine.NewValue(v.Type)
	}
	var zero machine.Value
	switch v.Type.Kind {
	case machine.ID:
		visit(identityOf(v), path)
	case machine.Optional:
		some, _ := v.Some()
		traces(some, zero, path, visit)
	case machine.Union:
		_, variant := v.Variant()
		traces(variant, zero, path, visit)
	case machine.Record:
		for i, field := range v.Type.Fields {
			traces(v.Field(i), initial.Field(i), path+"."+field.Name, visit)
		}
	case machine.List, machine.Bag:
		for i := range v.Len() {
			traces(v.At(i), zero, fmt.Sprint(path, "#", i), visit)
		}
	case machine.Set:
		for i := range v.Type.Elem.Count {
			if v.Has(i) != initial.Has(i) {
				traces(machine.ValueAt(v.Type.Elem, i), zero, fmt.Sprint(path, "#", i), visit)
			}
		}
	case machine.Map:
		for key, entry := range v.Entries() {
			at := fmt.Sprint(path, "#", key.Index())
			if !entry.Equal(initial.Entry(key.Index())) {
				traces(key, zero, at+"="+entry.String(), visit)
			}
			traces(entry, initial.Entry(key.Index()), at, visit)
		}
	case machine.Invalid, machine.Bool, machine.Range, machine.Enum, machine.Data:
		// These mention no identity.
	}
}
