package liveness

import (
	"encoding/binary"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// duty is something that fairness can oblige. A weak duty is a run's value, or a transition with its arguments. A strong
// one is a fair mark with the block or transition, and the arguments, that make it. Numbers up to TagKey come from tags.
type duty uint32

// debt says that a state's edge with this index would discharge a duty.
type debt struct {
	duty duty
	edge int
}

// labeller says what a state's edges discharge. Nothing was cut in a graph that it is asked about, so the outcomes of
// Steps are the edges, one for one. Each result lasts until the same method is called again.
type labeller struct {
	*pass
	numbers      map[string]duty
	name         []byte
	stepped      uint32 // 1 plus the state whose outcomes are in buffer
	buffer       []machine.Outcome
	notes        []uint64
	weak, strong []debt
}

func (l *labeller) outcomes(state uint32) []machine.Outcome {
	if l.stepped != state+1 {
		l.tick()
		w := l.call(machine.Steps, int(state), int(state)+1)
		l.notes, w.Events = w.Events, l.notes
		l.buffer, l.stepped = l.m.ReadOutcomes(l.buffer, l.notes), state+1
	}
	return l.buffer
}

// The kinds of name that are numbered.
const (
	ofTransition = iota
	ofRun
	ofBlock
)

func (l *labeller) number(kind, index, mark int, value machine.Value) duty {
	l.name = binary.AppendVarint(binary.AppendUvarint(append(l.name[:0], byte(kind)), uint64(index)), int64(mark))
	for offset := 0; offset < value.Type.Width; offset += 64 {
		bits := machine.Bits(value.Words, uint64(value.Offset+offset), uint64(min(64, value.Type.Width-offset)))
		l.name = binary.AppendUvarint(l.name, bits)
	}
	number, ok := l.numbers[string(l.name)]
	if !ok {
		if l.numbers == nil {
			l.numbers = map[string]duty{}
		}
		number = duty(machine.TagKey + 1 + len(l.numbers))
		l.numbers[string(l.name)] = number
	}
	return number
}

// taker is the run, or the transition with its arguments, that takes a step, whether or not it owes it.
func (l *labeller) taker(o *machine.Outcome) duty {
	if o.PC >= 0 {
		return l.number(ofRun, o.Transition, -1, o.Run)
	}
	return l.number(ofTransition, o.Transition, -1, o.Args)
}

// making is the duty that a step would discharge by making a mark, were the mark fair.
func (l *labeller) making(o *machine.Outcome, mark int) duty {
	if o.PC >= 0 {
		return l.number(ofBlock, l.m.ProgramCounters[o.PC].Block, mark, o.CallArgs)
	}
	return l.number(ofTransition, o.Transition, mark, o.Args)
}

func (l *labeller) weakDebts(state uint32) []debt {
	l.weak = l.weak[:0]
	for i, e := range l.g.edges(state) {
		if owedStep.admits(e) {
			key := duty(e.tag & machine.TagKey)
			if key == 0 {
				key = l.taker(&l.outcomes(state)[i])
			}
			l.weak = append(l.weak, debt{key, i})
		}
	}
	return l.weak
}

func (l *labeller) strongDebts(state uint32) []debt {
	l.strong = l.strong[:0]
	if !l.fairMarks {
		return nil
	}
	for i, e := range l.g.edges(state) {
		if !owedStep.admits(e) {
			continue
		}
		outcome := &l.outcomes(state)[i]
		for _, mark := range outcome.Marks {
			if l.m.Marks[mark].Fair {
				l.strong = append(l.strong, debt{l.making(outcome, mark), i})
			}
		}
	}
	return l.strong
}

// stillOwed keeps those of the duties that a state with these debts has, and that no taken edge discharges.
func stillOwed(duties []duty, debts []debt, taken func(edge int) bool) []duty {
	// Most states have a few debts, but one with thousands must not cost their square.
	const few = 16
	if len(debts) > few && len(duties) > few {
		paid := make(map[duty]bool, len(debts))
		for _, d := range debts {
			paid[d.duty] = paid[d.duty] || taken(d.edge)
		}
		return slices.DeleteFunc(duties, func(d duty) bool { isPaid, owed := paid[d]; return isPaid || !owed })
	}
	return slices.DeleteFunc(duties, func(candidate duty) bool {
		owed := false
		for _, d := range debts {
			if d.duty == candidate {
				owed = true
				if taken(d.edge) {
					return true
				}
			}
		}
		return !owed
	})
}

func appendDuties(duties []duty, debts []debt) []duty {
	for _, d := range debts {
		duties = append(duties, d.duty)
	}
	return slices.Compact(duties)
}
