// Package durable executes a checked model, one event at a time. It is pure: an instance and an event go in, and a
// new instance, log entries and calls to make come out. It reads no clock, file or network, so that the same events
// always give the same log. Every rule of execution is here, and a host only keeps this order:
//
//  1. Apply an event.
//  2. Commit the new Instance and the Entries, sealed by a Chain, together.
//  3. Only then make the Calls, with Invoke, and apply the event that each returns.
//  4. Apply Lost for a call whose maker has died, and Proceed while the instance is Ready.
//
// Package engine does that on SQLite, and package compile makes a Program from source.
package durable

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/fgc/fgc/runtime/machine"
)

// The limits of execution.
const (
	// DefaultBudget is the number of calls after which a run freezes, if its flow has no budget.
	DefaultBudget = 100_000
	// MaxPayload bounds, in bytes, a run's input and a handler's reply.
	MaxPayload = 16 << 20
	// MaxOpen bounds the runs of one instance that have not ended, and its queued signals.
	MaxOpen = 1000
	// MaxName bounds, in bytes, an identity and the name of an instance.
	MaxName = 1024
)

// Facts is what execution needs to know of a model beyond its schema.
type Facts struct {
	// Blocks has the footprint of each block with its laws, and Transitions that of each action and of each flow's guard.
	Blocks, Transitions []Footprint
	// Given is the fields that start as `any`, `world` ones aside.
	Given []int
	// Arrays is the `data append` fields.
	Arrays []int
	// Seen is the marks that a behaviour asks `saw` about.
	Seen []int
	// Budgeted is the flows that have a budget, and Shared those that can run twice and read what runs write.
	Budgeted, Shared []int
	// Unobserved says that some action touches only the world, and so happens with no signal.
	Unobserved bool
}

// Footprint is what a step touches: indexes of fields, and for a Seen mark its index plus the number of fields.
type Footprint struct{ Reads, Writes []int }

func (f Footprint) conflicts(other Footprint) bool {
	return overlap(f.Writes, other.Reads) || overlap(f.Writes, other.Writes) || overlap(f.Reads, other.Writes)
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// Program is a model that can be executed. It is immutable, and safe for concurrent use.
type Program struct {
	*machine.Machine
	facts Facts
	// known masks the bits of a state that execution knows for certain.
	known    []uint64
	carriers []machine.Field // the parts of a state that can hold data
	layout   string
	steppers sync.Pool
}

// NewProgram takes a machine that was lowered for execution. It is for the caller to see that the model has passed.
func NewProgram(m *machine.Machine, facts Facts) *Program {
	p := &Program{Machine: m, facts: facts, known: make([]uint64, m.Words)}
	p.steppers.New = func() any { return m.NewStepper() }
	var known []machine.Field
	for i, field := range m.Fields {
		if !p.isWorld(i) {
			known = append(known, field)
		}
	}
	for _, transition := range m.Transitions {
		if transition.Runs >= 0 {
			known = append(known, m.Counters[transition.Runs])
		}
	}
	for _, mark := range facts.Seen {
		known = append(known, p.counter("saw("+m.Marks[mark].Name+")"))
	}
	for _, field := range known {
		for bit := field.Offset; bit < field.Offset+field.Type.Width; bit++ {
			p.known[bit/64] |= 1 << (bit % 64)
		}
		if HoldsData(field.Type) {
			p.carriers = append(p.carriers, field)
		}
	}
	digest := sha256.New()
	describe(digest, &machine.Type{Fields: slices.Concat(m.Fields, m.Counters)})
	p.layout = hex.EncodeToString(digest.Sum(nil)[:8])
	return p
}

// describe spells how a type is packed.
func describe(w io.Writer, t *machine.Type) {
	if t == nil {
		return
	}
	fmt.Fprint(w, "(", t.Kind, t.Width, t.Counted)
	describe(w, t.Elem)
	for _, field := range t.Fields {
		fmt.Fprint(w, field.Name, field.Offset)
		describe(w, field.Type)
	}
	fmt.Fprint(w, ")")
}

// HoldsData reports whether a type is `data`, or has some inside.
func HoldsData(t *machine.Type) bool {
	return t != nil && (t.Kind == machine.Data || HoldsData(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f machine.Field) bool { return HoldsData(f.Type) }))
}

func (p *Program) isWorld(field int) bool { return slices.Contains(p.World, field) }

// counter has no Type if the machine has none of that name.
func (p *Program) counter(name string) machine.Field {
	if i := machine.FieldIndex(p.Counters, name); i >= 0 {
		return p.Counters[i]
	}
	return machine.Field{}
}

// agree reports whether two states differ only in what execution does not track.
func (p *Program) agree(a, b []uint64) bool {
	for i, mask := range p.known {
		if (a[i]^b[i])&mask != 0 {
			return false
		}
	}
	return true
}

func (p *Program) transitionNamed(name string) int {
	return slices.IndexFunc(p.Transitions, func(m machine.Transition) bool { return m.Name == name })
}

// transition finds a flow or an action. An empty name stands for the only one.
func (p *Program) transition(name string, flow bool) (int, error) {
	kind := "action"
	if flow {
		kind = "flow"
	}
	var names []string
	for _, m := range p.Transitions {
		if m.Flow == flow {
			names = append(names, m.Name)
		}
	}
	switch {
	case slices.Contains(names, name):
		return p.transitionNamed(name), nil
	case len(names) == 0:
		return 0, badInput("%s has no %s", p.Model, kind)
	case name != "":
		return 0, badInput("%s has no %s called %s: it has %s", p.Model, kind, name, strings.Join(names, ", "))
	case len(names) > 1:
		return 0, badInput("name the %s: %s has %s", kind, p.Model, strings.Join(names, ", "))
	}
	return p.transitionNamed(names[0]), nil
}
