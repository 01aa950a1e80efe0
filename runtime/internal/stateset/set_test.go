package stateset

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

// model is a set that is plainly right.
type model struct {
	numbers map[[6]uint64]uint32
	queue   []uint64
}

// add gives the same batches to a set and to the model, and compares the numbers.
func (m *model) add(t *testing.T, s *Set, pool *workerpool.Pool, cache *DuplicateCache, round ...[]uint64) {
	t.Helper()
	var batches []*Batch
	for i, states := range round {
		batches = append(batches, &Batch{States: slices.Clone(states)})
		s.Partition(batches[i], 0, cache)
	}
	if !s.Add(batches, pool) {
		t.Fatal("out of memory")
	}
	for i, states := range round {
		var want []uint32
		for state := range slices.Chunk(states, s.words) {
			var key [6]uint64
			copy(key[:], state)
			if _, known := m.numbers[key]; !known {
				m.numbers[key], m.queue = uint32(len(m.numbers)), append(m.queue, state...)
			}
			want = append(want, m.numbers[key])
		}
		if s.reportsNumbers && !slices.Equal(batches[i].Numbers, want) {
			t.Fatal("the numbers differ")
		}
	}
}

func (m *model) compare(t *testing.T, s *Set) {
	t.Helper()
	if !slices.Equal(s.Read(nil, 0, s.Len()), m.queue) {
		t.Fatalf("the queues differ: %d states, want %d", s.Len(), len(m.numbers))
	}
}

func newPair(t *testing.T, width int, numbers bool) (*Set, *model) {
	budget := NewBudget(1 << 30)
	t.Cleanup(budget.Close)
	return New(budget, width, numbers, DefaultTuning), &model{numbers: map[[6]uint64]uint32{}}
}

func TestSetIsAQueueOfFirstOccurrences(t *testing.T) {
	pool := workerpool.New(3)
	defer pool.Close()
	rounds := 50
	if testing.Short() {
		rounds = 12
	}
	for _, width := range []int{0, 1, 9, 17, 22, 34, 38, 41, 57, 64, 65, 128, 190, 250, 330} {
		for _, numbers := range []bool{false, true} {
			t.Run(fmt.Sprint(width, numbers), func(t *testing.T) {
				s, m := newPair(t, width, numbers)
				random, cache := rand.New(rand.NewPCG(1, uint64(width))), &DuplicateCache{}
				batch := func() (states []uint64) {
					for range random.IntN(4000) {
						if len(m.numbers) > 0 && random.IntN(3) == 0 {
							states = append(states, m.queue[random.IntN(len(m.numbers))*s.words:][:s.words]...)
							continue
						}
						for word := range s.words {
							states = append(states, random.Uint64()>>random.IntN(66)&machine.Ones(min(64, width-64*word)))
						}
					}
					return states
				}
				for round := range rounds {
					if round == 5 {
						s.Split(3, pool)
					}
					twice := batch()
					m.add(t, s, pool, cache, twice, batch(), twice, batch())
				}
				m.add(t, s, pool, &DuplicateCache{}, slices.Collect(slices.Chunk(m.queue, 300*s.words))...)
				m.compare(t, s)
			})
		}
	}
}

// unscramble inverts scramble on 64 bits.
func unscramble(hash uint64) uint64 {
	inverse := func(odd uint64) uint64 {
		x := odd
		for range 5 {
			x *= 2 - odd*x
		}
		return x
	}
	x := hash * inverse(oddB)
	return (x ^ x>>32) * inverse(oddA)
}

func TestStatesWithOneHomeStayDistinct(t *testing.T) {
	s, m := newPair(t, 64, false)
	var crowd, others []uint64
	for i := range uint64(200) {
		// These share their tags too, and the last ones wrap round the end of the table.
		crowd = append(crowd, unscramble(i<<7), unscramble(^(i << 7)))
	}
	for i := range uint64(20_000) {
		others = append(others, i)
	}
	m.add(t, s, nil, &DuplicateCache{}, crowd, crowd)
	if len(s.shards[0].spilled) == 0 {
		t.Error("nothing spilled")
	}
	m.add(t, s, nil, &DuplicateCache{}, others)
	m.add(t, s, nil, &DuplicateCache{}, crowd)
	m.compare(t, s)
}

func TestWideStatesWithOneHashStayDistinct(t *testing.T) {
	var crowd []uint64
	for i := range uint64(300) {
		// The second word cancels what the first left in the hash.
		crowd = append(crowd, i, fold(oddA, i))
	}
	if hashes := (&Batch{States: crowd}).hashWide(2); len(slices.Compact(hashes)) != 1 {
		t.Fatal("the hashes differ")
	}
	// The third is equal to the second, which arrives when the first has no slot yet, but itself meets that slot.
	others := make([]uint64, 2*group)
	for i := range others {
		others[i] = uint64(i)
	}
	staggered := slices.Concat(crowd[:4], others, crowd[2:4])
	for _, numbers := range []bool{false, true} {
		s, m := newPair(t, 128, numbers)
		m.add(t, s, nil, &DuplicateCache{}, staggered)
		m.add(t, s, nil, &DuplicateCache{}, slices.Concat(crowd[:400], crowd[:400]), crowd)
		m.add(t, s, nil, &DuplicateCache{}, crowd, crowd, crowd, crowd)
		m.compare(t, s)
	}
}

func TestScrambleIsABijection(t *testing.T) {
	for width := uint(16); width <= 19; width++ {
		seen := make([]bool, 1<<width)
		for state := range uint64(len(seen)) {
			seen[scramble(state, 64-width)>>(64-width)] = true
		}
		if slices.Contains(seen, false) {
			t.Errorf("two states of %d bits have one hash", width)
		}
	}
}

// Half buckets are right up to the very width at which slotsSuffice gives up, whatever the number of buckets.
func TestHashesAreRecoveredAtTheWidthLimit(t *testing.T) {
	for _, buckets := range []uint64{129, 255, 257, 1000} {
		width := 64
		for !slotsSuffice(halfBucket, 3*buckets, uint(64-width)) {
			width--
		}
		s, _ := newPair(t, width, false)
		s.rebuild(3, buckets, nil)
		sh, unit := &s.shards[1], uint64(1)<<s.unused
		var want []uint64
		for bucket := sh.first; bucket < sh.first+buckets; bucket++ {
			edge, _ := bits.Div64(bucket, 0, sh.total)
			for _, hash := range []uint64{edge&-unit - unit, edge & -unit, edge&-unit + unit} {
				if sh.home(hash) < buckets {
					want = append(want, hash)
				}
			}
		}
		added := sh.addRemainders(want, make([]uint8, len(want)))
		if got := slices.Sorted(slices.Values(sh.hashesIn(make([]uint64, len(want)), 0, buckets))); sh.size != halfBucket || added != len(want) || !slices.Equal(got, want) {
			t.Errorf("%d buckets, %d bits: added %d of %d, and recovered others", buckets, width, added, len(want))
		}
	}
}

func TestQueueSpansPages(t *testing.T) {
	s, m := newPair(t, 150, false)
	var states []uint64
	for i := range uint64(2*s.perPage + 10) {
		states = append(states, i, ^i, i%1000)
	}
	for part := range slices.Chunk(states, 3*50_000) {
		m.add(t, s, nil, &DuplicateCache{}, part)
	}
	m.compare(t, s)
}

func TestBudgetIsKeptAndGivenBack(t *testing.T) {
	const limit = 12 << 20
	budget := NewBudget(limit)
	s, b := New(budget, 60, false, DefaultTuning), &Batch{}
	for fits := true; fits; fits = s.Add([]*Batch{b}, nil) {
		b.States = b.States[:0]
		for i := range 400 {
			b.States = append(b.States, uint64(s.Len()+i))
		}
		s.Partition(b, 0, &DuplicateCache{})
	}
	if _, peak := budget.Usage(); peak > limit || s.Len() < limit/48 {
		t.Errorf("%d states took %d bytes", s.Len(), peak)
	}
	s.Seal()
	budget.Close()
	if used, _ := budget.Usage(); canMap && used != 0 {
		t.Errorf("%d bytes are still charged", used)
	}
}
