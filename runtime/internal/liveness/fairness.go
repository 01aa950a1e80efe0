package liveness

import (
	"encoding/binary"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// constraint numbers a fairness constraint. It is enabled in a state that has an edge that takes it.
//
// A fair cycle must take each weak constraint that is enabled in all of its states, and each strong one that is
// enabled in any. A weak constraint is a run's value, or a fair transition with its arguments. A strong one is a fair
// mark, with the block or transition that makes it and their arguments.
//
// Numbers up to TagKey come from the tags of edges, and the rest from a labeller.
type constraint uint32

// enabling says that a state's edge with some index takes a constraint.
type enabling struct {
	constraint constraint
	edge       int
}

// labeller says which constraints a state's edges take. Where the tags do not say, it asks the Steps routine. Each
// slice that it returns is valid until the same method is called again.
type labeller struct {
	*pass
	numbers map[string]constraint // by name
	name    []byte                // scratch for number

	// The outcomes of the last state that was stepped, and the trace events that they point into.
	stepped uint32
	buffer  []machine.Outcome
	events  []uint64

	weak, strong []enabling
}

// outcomes returns the labelled steps of a state. Nothing was cut in a graph that is asked about, so they are its
// edges, one for one.
func (l *labeller) outcomes(state uint32) []machine.Outcome {
	if l.stepped != state {
		l.tick()
		w := l.call(machine.Steps, int(state), int(state)+1)
		l.events, w.Events = w.Events, l.events
		l.buffer = l.m.ReadOutcomes(l.buffer, l.events)
		l.stepped = state
		if len(l.buffer) != len(l.g.edges(state)) {
			panic("liveness: a state's labelled steps are not its edges")
		}
	}
	return l.buffer
}

// A constraint belongs to one of these.
const (
	ofTransition = iota
	ofRun
	ofBlock
)

// noMark is the mark of a weak constraint.
const noMark = -1

// number returns the same constraint whenever it is given the same owner, index, mark and value.
func (l *labeller) number(owner byte, index, mark int, value machine.Value) constraint {
	l.name = append(l.name[:0], owner)
	l.name = binary.AppendUvarint(l.name, uint64(index))
	l.name = binary.AppendVarint(l.name, int64(mark))
	for offset := 0; offset < value.Type.Width; offset += 64 {
		width := min(64, value.Type.Width-offset)
		bits := machine.Bits(value.Words, uint64(value.Offset+offset), uint64(width))
		l.name = binary.AppendUvarint(l.name, bits)
	}
	number, known := l.numbers[string(l.name)]
	if !known {
		number = constraint(machine.TagKey + 1 + len(l.numbers))
		l.numbers[string(l.name)] = number
	}
	return number
}

// weakConstraint is the constraint that a step takes, or would take if its transition were fair.
func (l *labeller) weakConstraint(o *machine.Outcome) constraint {
	if o.PC >= 0 {
		return l.number(ofRun, o.Transition, noMark, o.Run)
	}
	return l.number(ofTransition, o.Transition, noMark, o.Args)
}

// strongConstraint is the constraint that a step takes by making a mark, or would take if the mark were fair.
func (l *labeller) strongConstraint(o *machine.Outcome, mark int) constraint {
	if o.PC >= 0 {
		return l.number(ofBlock, l.m.ProgramCounters[o.PC].Block, mark, o.CallArgs)
	}
	return l.number(ofTransition, o.Transition, mark, o.Args)
}

// weakIn lists the weak constraints that a state enables, once for each edge that takes them.
func (l *labeller) weakIn(state uint32) []enabling {
	l.weak = l.weak[:0]
	for i, e := range l.g.edges(state) {
		if !l.takes.admits(e) {
			continue
		}
		c := constraint(e.tag & machine.TagKey)
		if c == 0 {
			// The key did not fit in the tag.
			c = l.weakConstraint(&l.outcomes(state)[i])
		}
		l.weak = append(l.weak, enabling{c, i})
	}
	return l.weak
}

// strongIn lists the strong constraints that a state enables, once for each edge that takes them.
func (l *labeller) strongIn(state uint32) []enabling {
	if !l.fairMarks {
		return nil
	}
	l.strong = l.strong[:0]
	for i, e := range l.g.edges(state) {
		if !fairStep.admits(e) {
			continue
		}
		outcome := &l.outcomes(state)[i]
		for _, mark := range outcome.Marks {
			if l.m.Marks[mark].Fair {
				l.strong = append(l.strong, enabling{l.strongConstraint(outcome, mark), i})
			}
		}
	}
	return l.strong
}

// keepStarved keeps, in place, those of some weak constraints that a state enables and that no chosen edge takes.
func keepStarved(constraints []constraint, enabled []enabling, chosen func(edge int) bool) []constraint {
	// Most states enable a few constraints, but one with thousands must not cost their square.
	const few = 16
	if len(enabled) > few && len(constraints) > few {
		taken := make(map[constraint]bool, len(enabled))
		for _, e := range enabled {
			taken[e.constraint] = taken[e.constraint] || chosen(e.edge)
		}
		return slices.DeleteFunc(constraints, func(c constraint) bool {
			isTaken, isEnabled := taken[c]
			return isTaken || !isEnabled
		})
	}
	return slices.DeleteFunc(constraints, func(c constraint) bool {
		isEnabled := false
		for _, e := range enabled {
			if e.constraint != c {
				continue
			}
			if chosen(e.edge) {
				return true
			}
			isEnabled = true
		}
		return !isEnabled
	})
}

// noEdge chooses no edge, so that keepStarved keeps all that is enabled.
func noEdge(int) bool { return false }

// appendConstraints appends the constraints of a list, without the repeats that stand together.
func appendConstraints(constraints []constraint, enabled []enabling) []constraint {
	for _, e := range enabled {
		constraints = append(constraints, e.constraint)
	}
	return slices.Compact(constraints)
}
