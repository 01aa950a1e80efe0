package machine

import (
	"encoding/binary"
	"iter"
	"slices"
)

// StateSet holds distinct states in the order in which they were added. It is for small searches, which can afford a
// Go map. The zero value is empty.
type StateSet struct {
	states [][]uint64
	index  map[string]int
	key    []byte // reused, so that looking up a state allocates nothing
}

// Add copies a state into the set, unless it is there. It returns the state's index, and whether it is new.
func (s *StateSet) Add(state []uint64) (index int, added bool) {
	s.key = s.key[:0]
	for _, word := range state {
		s.key = binary.LittleEndian.AppendUint64(s.key, word)
	}
	if index, found := s.index[string(s.key)]; found {
		return index, false
	}
	if s.index == nil {
		s.index = map[string]int{}
	}
	index = len(s.states)
	s.index[string(s.key)] = index
	s.states = append(s.states, slices.Clone(state))
	return index, true
}

// States lists the states by index.
func (s *StateSet) States() [][]uint64 { return s.states }

// Len is the number of states.
func (s *StateSet) Len() int { return len(s.states) }

// Walk yields each state with its index, including those that are added meanwhile. A loop over it that adds each
// state's successors is therefore a breadth-first search, with the set as its queue.
func (s *StateSet) Walk() iter.Seq2[int, []uint64] {
	return func(yield func(int, []uint64) bool) {
		for i := 0; i < len(s.states); i++ {
			if !yield(i, s.states[i]) {
				return
			}
		}
	}
}

// Mask selects the bits of a state that an observer can see.
type Mask []uint64

// MaskOf selects some fields and counters.
func (s *Schema) MaskOf(fields []Field) Mask {
	mask := make(Mask, s.Words)
	for _, field := range fields {
		for bit := field.Offset; bit < field.Offset+field.Type.Width; bit++ {
			mask[bit/64] |= 1 << (bit % 64)
		}
	}
	return mask
}

// Agree reports whether two states have the same selected bits.
func (m Mask) Agree(a, b []uint64) bool {
	for i, selected := range m {
		if (a[i]^b[i])&selected != 0 {
			return false
		}
	}
	return true
}

// Project returns a copy of a state in which all other bits are zero.
func (m Mask) Project(state []uint64) []uint64 {
	projected := make([]uint64, len(m))
	for i, selected := range m {
		projected[i] = state[i] & selected
	}
	return projected
}
