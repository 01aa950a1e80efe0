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

// Facts is what execution needs to know of a model beyond its schema. Numbers are indexes into the schema's lists.
type Facts struct {
	// Blocks has the footprint of each block, together with its laws.
	Blocks []Footprint
	// Keys has what decides the idempotency keys of each block.
	Keys []Keying
	// Handlers has what the binding of each block says.
	Handlers []Handling
	// Transitions has the footprint of each action, and of each flow's guard.
	Transitions []Footprint
	// Given lists the fields that start as `any` and are not `world`. An instance's first input gives their values.
	Given []int
	// Arrays lists the `data append` fields.
	Arrays []int
	// Seen lists the marks that a behaviour asks `saw` about. They steer execution as fields do.
	Seen []int
	// Steering lists the tracked fields on which what happens next may depend.
	Steering []int
	// Budgeted lists the flows that have a `budget`, to which DefaultBudget does not apply.
	Budgeted []int
	// Routing says which instance each transition goes to.
	Routing
	// Unobserved says that some action touches only the world, and so happens with no signal.
	Unobserved bool
}

// Program is a model that can be executed. It is immutable, and safe for concurrent use.
type Program struct {
	*machine.Machine
	facts Facts
	// tracked selects the bits of a state that execution knows for certain.
	tracked machine.Mask
	// dataFields is the tracked fields and counters that can hold data.
	dataFields []machine.Field
	// routes has a digest of where each transition goes.
	routes []string
	// layout is a digest of how states are packed: see Instance.Layout.
	layout   string
	steppers sync.Pool
	// fresh keeps the result of freshStates.
	fresh struct {
		once   sync.Once
		states [][]uint64
	}
}

// NewProgram takes a machine that was lowered for execution. It is for the caller to see that the model has passed.
func NewProgram(m *machine.Machine, facts Facts) *Program {
	p := &Program{Machine: m, facts: facts}
	p.steppers.New = func() any { return m.NewStepper() }
	p.routes = p.digestRoutes()
	tracked := p.trackedFields()
	p.tracked = m.MaskOf(tracked)
	for _, field := range tracked {
		if HoldsData(field.Type) {
			p.dataFields = append(p.dataFields, field)
		}
	}
	digest := sha256.New()
	describe(digest, &machine.Type{Fields: slices.Concat(m.Fields, m.Counters)})
	p.layout = hex.EncodeToString(digest.Sum(nil)[:8])
	return p
}

// trackedFields is the parts of a state that execution knows: the fields that are not `world`, the runs in flight,
// and whether each Seen mark has been made.
func (p *Program) trackedFields() (tracked []machine.Field) {
	for i, field := range p.Fields {
		if !p.isWorld(i) {
			tracked = append(tracked, field)
		}
	}
	for _, transition := range p.Transitions {
		if transition.Runs >= 0 {
			tracked = append(tracked, p.Counters[transition.Runs])
		}
	}
	for _, mark := range p.facts.Seen {
		tracked = append(tracked, p.counter("saw("+p.Marks[mark].Name+")"))
	}
	return tracked
}

// describe writes how a type is packed. Stored instances hold a digest of this text, so it must not change.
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

func (p *Program) worldFields() (fields []machine.Field) {
	for _, i := range p.World {
		fields = append(fields, p.Fields[i])
	}
	return fields
}

// counter finds one of the machine's Counters by name. The result has no Type if there is none.
func (p *Program) counter(name string) machine.Field {
	if i := machine.FieldIndex(p.Counters, name); i >= 0 {
		return p.Counters[i]
	}
	return machine.Field{}
}

// transitionNamed is the index of a flow or action, or -1.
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
