package explore

// Symmetry reduction over scalarsets (Ip and Dill). Two states that differ only by a renaming of identities get the
// same canonical form, and no others do.
//
// Each type's identities are sorted by signature. That settles it unless some signatures tie. Tied identities fall
// into classes, within which any swap leaves the state as it is; Symmetry.Separable says that each tie is one
// class. Otherwise the canonical form is the least state over all the ways to arrange the classes within their
// ties. Their number is a multinomial, usually 1, where trying every order would be a factorial. To stop after the
// sort would be quicker, but the count of states would then depend on the order of the search.

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// signChunk is how many states are signed at a time. Signatures can be many times the size of their states.
const signChunk = 256

// canonicaliser is one thread's memory for making canonical forms. Identities are counted over all types, one type
// after another, and an identity's place is its number in that count after sorting.
type canonicaliser struct {
	*machine.Machine
	worker     *machine.Worker
	signatures []uint64

	// These are indexed by place.
	typeStart   []int // the first place of the same type
	order       []int // the identity that sorting put here
	class       []int // the first place of the same class, which stands for the class
	nextInClass []int // the next place of the same class
	arrangement []int // the class that the arrangement being tried puts here
	cursor      []int // for a place that stands for a class, its first member that is not yet arranged

	ties   []tie    // the ties that have more than one class
	sorted []uint64 // the state after sorting, to which each arrangement is applied
}

// tie is the places from from up to to, whose identities have the same type and signature.
type tie struct{ from, to int }

// newCanonicaliser returns nil, which changes no state, for a machine without symmetry.
func newCanonicaliser(m *machine.Machine) *canonicaliser {
	if m.Symmetry == nil {
		return nil
	}
	var typeStart []int
	for _, size := range m.Symmetry.Sizes {
		first := len(typeStart)
		for range size {
			typeStart = append(typeStart, first)
		}
	}
	perPlace := func() []int { return padded(make([]int, len(typeStart))) }
	c := &canonicaliser{
		Machine:     m,
		worker:      newPaddedWorker(m),
		typeStart:   typeStart,
		order:       perPlace(),
		class:       perPlace(),
		nextInClass: perPlace(),
		arrangement: perPlace(),
		cursor:      perPlace(),
		sorted:      padded(make([]uint64, m.Words)),
	}
	c.worker.Out = padded(c.sorted)
	return c
}

// apply puts states in canonical form, in place.
func (c *canonicaliser) apply(states []uint64) {
	if c == nil {
		return
	}
	identities := len(c.order)
	for chunk := range slices.Chunk(states, signChunk*c.Words) {
		c.sign(chunk)
		for i := range len(chunk) / c.Words {
			state := chunk[i*c.Words:][:c.Words]
			c.canonicalise(state, c.signatures[i*identities:][:identities])
		}
	}
}

// sign sets c.signatures to those of some states.
func (c *canonicaliser) sign(states []uint64) {
	permuted := c.worker.Out
	c.worker.Out = c.signatures[:0]
	c.Routines[machine.Sign](c.worker, states)
	c.signatures = c.worker.Out
	c.worker.Out = permuted
}

func (c *canonicaliser) canonicalise(state, signatures []uint64) {
	moved := c.sort(signatures)
	if moved {
		for place, identity := range c.order {
			c.rename(identity, place)
		}
		copy(state, c.permute(state))
	}
	if c.Symmetry.Separable {
		return
	}
	c.findTies(state, signatures)
	if len(c.ties) > 0 {
		c.minimise(state)
	}
}

// sort sorts each type's signatures, sets c.order, and reports whether any identity moved. It is an insertion sort,
// since a step leaves most identities in order.
func (c *canonicaliser) sort(signatures []uint64) (moved bool) {
	order := c.order[:len(signatures)]
	for identity, signature := range signatures {
		place := identity
		first := c.typeStart[identity]
		for ; place > first && signatures[place-1] > signature; place-- {
			signatures[place] = signatures[place-1]
			order[place] = order[place-1]
			moved = true
		}
		signatures[place] = signature
		order[place] = identity
	}
	return moved
}

// rename makes the following calls of permute move an identity to a place.
func (c *canonicaliser) rename(identity, place int) {
	c.worker.Reg[machine.RegArgs+identity] = uint64(place - c.typeStart[place])
}

// permute returns a state with its identities renamed, which is valid until the next call.
func (c *canonicaliser) permute(state []uint64) []uint64 {
	c.worker.Poll()
	c.worker.Out = c.worker.Out[:0]
	c.Routines[machine.Permute](c.worker, state)
	return c.worker.Out
}

// findTies sets c.class for a sorted state, and lists in c.ties the ties that have several classes.
func (c *canonicaliser) findTies(state, signatures []uint64) {
	c.ties = c.ties[:0]
	for place := range signatures {
		c.rename(place, place)
	}
	for from := 0; from < len(signatures); {
		c.class[from] = from
		severalClasses := false
		to := from + 1
		for ; to < len(signatures) && signatures[to] == signatures[from] && c.typeStart[to] == c.typeStart[from]; to++ {
			c.class[to] = c.classOf(state, from, to)
			severalClasses = severalClasses || c.class[to] != from
		}
		if severalClasses {
			c.ties = append(c.ties, tie{from, to})
		}
		from = to
	}
}

// classOf returns the first place of a tie with which a place can be swapped, which may be itself. Being swappable is
// an equivalence, so one member of each earlier class is enough to try.
func (c *canonicaliser) classOf(state []uint64, tieStart, place int) int {
	for first := tieStart; first < place; first++ {
		if c.class[first] == first && c.swappable(state, first, place) {
			return first
		}
	}
	return place
}

// swappable reports whether swapping two identities leaves a state as it is. No other may be renamed at the time.
func (c *canonicaliser) swappable(state []uint64, a, b int) bool {
	c.rename(a, b)
	c.rename(b, a)
	same := slices.Equal(c.permute(state), state)
	c.rename(a, a)
	c.rename(b, b)
	return same
}

// minimise replaces a sorted state by the least of its arrangements.
func (c *canonicaliser) minimise(state []uint64) {
	copy(c.sorted, state)
	for _, t := range c.ties {
		for place := t.from; place < t.to; place++ {
			// The last member of a class points at itself, and that link is never followed.
			c.nextInClass[place] = place + 1 + slices.Index(c.class[place+1:t.to], c.class[place])
		}
		arrangement := c.arrangement[t.from:t.to]
		copy(arrangement, c.class[t.from:t.to])
		slices.Sort(arrangement)
	}
	for more := true; more; more = c.nextArrangement() {
		c.renameByArrangement()
		candidate := c.permute(c.sorted)
		if slices.Compare(candidate, state) < 0 {
			copy(state, candidate)
		}
	}
}

// renameByArrangement deals each class's members, in order, to the places that the arrangement gives the class.
func (c *canonicaliser) renameByArrangement() {
	for _, t := range c.ties {
		for place := t.from; place < t.to; place++ {
			c.cursor[place] = place
		}
		for place := t.from; place < t.to; place++ {
			class := c.arrangement[place]
			member := c.cursor[class]
			c.rename(member, place)
			c.cursor[class] = c.nextInClass[member]
		}
	}
}

// nextArrangement advances the ties as an odometer does its digits, and reports false once all have wrapped round.
func (c *canonicaliser) nextArrangement() bool {
	for _, t := range c.ties {
		if nextPermutation(c.arrangement[t.from:t.to]) {
			return true
		}
	}
	return false
}

// nextPermutation steps to the next distinct order, lexicographically, or wraps round to the ascending one and
// reports false.
func nextPermutation(items []int) bool {
	pivot := len(items) - 2
	for pivot >= 0 && items[pivot] >= items[pivot+1] {
		pivot--
	}
	if pivot >= 0 {
		larger := len(items) - 1
		for items[larger] <= items[pivot] {
			larger--
		}
		items[pivot], items[larger] = items[larger], items[pivot]
	}
	slices.Reverse(items[pivot+1:])
	return pivot >= 0
}
