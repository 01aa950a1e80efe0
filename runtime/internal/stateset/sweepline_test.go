package stateset

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/fgc/fgc/runtime/internal/workerpool"
	"github.com/fgc/fgc/runtime/machine"
)

func TestEvictedStatesAreNeverAddedAgain(t *testing.T) {
	pool := workerpool.New(3)
	defer pool.Close()
	const rounds, noise = 200, 8
	for _, c := range []struct {
		width int
		drift ProgressMeasure
	}{{17, ProgressMeasure{8, 9, false}}, {64, ProgressMeasure{55, 9, true}}, {130, ProgressMeasure{60, 9, false}}, {330, ProgressMeasure{319, 9, true}}} {
		for _, numbers := range []bool{false, true} {
			t.Run(fmt.Sprint(c, numbers), func(t *testing.T) {
				s, m := newPair(t, c.width, numbers)
				against := c.drift
				against.Falling = !against.Falling
				s.OfferMeasures([]ProgressMeasure{{0, noise, false}, against, c.drift})
				s.tryAt = 2000
				random := rand.New(rand.NewPCG(2, uint64(c.width)))
				around := func(readings ...uint64) (states []uint64) {
					for range 400 {
						state, reading := make([]uint64, s.words), readings[random.IntN(len(readings))]
						if state[0] = random.Uint64N(1 << noise); c.drift.Falling {
							reading ^= machine.Ones(c.drift.Width)
						}
						machine.SetBits(state, uint64(c.drift.Offset), uint64(c.drift.Width), reading)
						states = append(states, state...)
					}
					return states
				}
				for round := range uint64(rounds) {
					if round == rounds/2 {
						s.Split(3, pool)
					}
					m.add(t, s, pool, &DuplicateCache{}, around(round, round+1), around(round+1))
				}
				if s.evicted < s.Len()/2 {
					t.Fatalf("%d of %d states were evicted", s.evicted, s.Len())
				}
				// First the very sweep line, and then all that lies behind it.
				m.add(t, s, pool, &DuplicateCache{}, around(rounds), around(s.line))
				if s.evicted != 0 {
					t.Errorf("%d states are still evicted", s.evicted)
				}
				m.add(t, s, pool, &DuplicateCache{}, append([]uint64{}, m.queue...))
				m.compare(t, s)
			})
		}
	}
}
